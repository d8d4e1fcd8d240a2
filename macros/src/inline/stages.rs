//! The stages of a chain: what each adapter does to one item, and the state that it keeps.

use super::Inliner;
use super::chain::{Chain, Mapping, Stage};
use super::closures::borrows_apart;
use super::loops::{Body, State};
use crate::names::code;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

impl Inliner<'_> {
    /// The statements that map `item`, and the names that then make it up.
    fn map(
        &mut self,
        mapping: &Mapping,
        item: TokenStream,
        span: Span,
    ) -> Option<(TokenStream, TokenStream)> {
        let value = match mapping {
            Mapping::Function(function) => self.apply(function, &[item])?,
            Mapping::Cloned => code!(span => #item.clone()),
            Mapping::Sides(sides) => {
                let mut names = [(); 2].map(|()| self.fresh("item", span).into_token_stream());
                let mut statements = quote!(let (#(#names),*) = #item;);
                for (name, mappings) in names.iter_mut().zip(sides) {
                    for mapping in mappings {
                        let (more, next) = self.map(mapping, name.clone(), span)?;
                        statements.extend(more);
                        *name = next;
                    }
                }
                return Some((statements, quote!((#(#names),*))));
            }
        };
        let next = self.fresh("item", span);
        Some((quote!(let #next = #value;), next.into_token_stream()))
    }

    pub(super) fn stage(
        &mut self,
        inner: &Chain,
        stage: &Stage,
        outer: &mut State,
        span: Span,
        body: Body,
    ) -> Option<TokenStream> {
        let some = code!(span => ::core::option::Option::Some);
        let [next, state, step] = ["item", "state", "step"].map(|name| self.fresh(name, span));
        let stop = self.fresh_label(span);
        let each = |this: &mut Inliner, item: TokenStream| {
            let (named, passed) = match stage {
                Stage::Map(mapping) => this.map(mapping, item.clone(), span)?,
                Stage::Enumerate => (TokenStream::new(), quote!((#step, #item))),
                Stage::Skip(_) | Stage::StepBy(_) | Stage::Take(_) => {
                    (TokenStream::new(), item.clone())
                }
                Stage::Filter(test) | Stage::TakeWhile(test) | Stage::SkipWhile(test)
                    if borrows_apart(test, &item) =>
                {
                    (TokenStream::new(), item.clone())
                }
                _ => (quote!(let #next = #item;), next.to_token_stream()),
            };
            let rest = body(this, passed.clone())?;
            let mut of = |function, arguments: &[TokenStream]| this.apply(function, arguments);
            let (owned, lent) = ([item.clone()], [quote!(&#passed)]);
            Some(match stage {
                Stage::Map(_) => quote!(#named #rest),
                Stage::Filter(function)
                | Stage::TakeWhile(function)
                | Stage::SkipWhile(function)
                | Stage::Inspect(function) => {
                    let test = of(function, &lent)?;
                    match stage {
                        Stage::Filter(_) => code!(span => #named if #test { #rest }),
                        Stage::TakeWhile(_) => {
                            code!(span => #named #state = #test; if !#state { break #stop; } #rest)
                        }
                        Stage::SkipWhile(_) => {
                            code!(span => #named #state = #state && #test; if !#state { #rest })
                        }
                        _ => quote!(#named #test; #rest),
                    }
                }
                Stage::FilterMap(function) => {
                    let value = of(function, &owned)?;
                    code!(span => if let #some(#next) = #value { #rest })
                }
                Stage::MapWhile(function) | Stage::Scan(_, function) => {
                    let scanned = matches!(stage, Stage::Scan(..)).then(|| quote!(&mut #state));
                    let value =
                        of(function, &scanned.into_iter().chain(owned).collect::<Vec<_>>())?;
                    code!(span => let #some(#next) = #value else { break #stop }; #rest)
                }
                Stage::Flatten => code!(span => for #next in #item { #rest }),
                Stage::FlatMap(function) => {
                    let items = of(function, &owned)?;
                    code!(span => for #next in #items { #rest })
                }
                Stage::Enumerate => code!(span => let #step = #state; #state += 1; #rest),
                Stage::Skip(_) => code!(span => if #state > 0 { #state -= 1; } else { #rest }),
                Stage::StepBy(_) => {
                    code!(span => if #state > 0 { #state -= 1; } else { #state = #step - 1; #rest })
                }
                Stage::Take(_) => {
                    code!(span => #state -= 1; { #rest } if #state == 0 { break #stop; })
                }
            })
        };
        let leaves = outer.leaves;
        outer.leaves &= stage.keeps_all();
        let run = self.run(inner, outer, span, &each)?;
        outer.leaves = leaves;
        match stage {
            Stage::Enumerate => outer.count(&state, quote!(0)),
            Stage::Skip(count) | Stage::Take(count) => outer.count(&state, count),
            Stage::StepBy(by) => {
                let check = code!(span => let #step: usize = #by; let _ = (0..0).step_by(#step););
                outer.declarations.extend(check);
                outer.count(&state, quote!(0));
            }
            Stage::SkipWhile(_) | Stage::TakeWhile(_) => outer.keep(&state, true),
            Stage::Scan(first, _) => outer.keep(&state, first),
            _ => {}
        }
        Some(match stage {
            Stage::Take(_) => quote!(#stop: { if #state == 0 { break #stop; } #run };),
            Stage::TakeWhile(_) => quote!(#stop: { if !#state { break #stop; } #run };),
            Stage::MapWhile(_) | Stage::Scan(..) => quote!(#stop: { #run };),
            _ => run,
        })
    }
}
