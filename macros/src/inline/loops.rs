//! A chain as loops. Each item is pushed through the stages before the next is made, as Rust does.

use super::Inliner;
use super::chain::{Chain, Shape, Stage};
use super::closures::closure_of;
use crate::names::code;
use crate::syntax::macros::mentioned_names;
use crate::syntax::shapes::{anchor, bound_names};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprForLoop, Item, Lifetime, parse_quote};

/// Given an item, writes the statements that consume it. They use the item once.
pub(super) type Body<'b> = &'b dyn Fn(&mut Inliner, TokenStream) -> Option<TokenStream>;

impl Inliner<'_> {
    pub(super) fn drive(&mut self, chain: &Chain, span: Span, body: Body) -> Option<TokenStream> {
        let some = code!(span => ::core::option::Option::Some);
        let item = self.fresh("item", span).into_token_stream();
        Some(match chain {
            Chain::Head(head, shape) => {
                let pattern = self.pattern(shape, span);
                let body = body(self, pattern.clone())?;
                code!(span => for #pattern in #head { #body })
            }
            Chain::Once(value) => {
                let body = body(self, item.clone())?;
                quote!({ let #item = #value; #body })
            }
            Chain::Repeat(value) => {
                let body = body(self, code!(span => #item.clone()))?;
                quote!({ let #item = #value; loop { #body } })
            }
            Chain::FromFn(next) => {
                let (next, body) = (self.apply(next, &[])?, body(self, item.clone())?);
                code!(span => while let #some(#item) = #next { #body })
            }
            Chain::Successors(first, next) => {
                let state = self.fresh("state", span);
                let (next, body) =
                    (self.apply(next, &[quote!(&#item)])?, body(self, item.clone())?);
                code!(span =>
                    {
                        let mut #state = #first;
                        while let #some(#item) = #state { #state = #next; #body }
                    }
                )
            }
            Chain::Then(first, second) => {
                [self.drive(first, span, body)?, self.drive(second, span, body)?]
                    .into_iter()
                    .collect()
            }
            Chain::Stage(inner, stage, span) => self.stage(inner, stage, *span, body)?,
        })
    }

    fn pattern(&mut self, shape: &Shape, span: Span) -> TokenStream {
        match shape {
            Shape::Single => self.fresh("item", span).into_token_stream(),
            Shape::Pair(pair) => {
                let [left, right] = pair.each_ref().map(|side| self.pattern(side, span));
                quote!((#left, #right))
            }
        }
    }

    fn stage(
        &mut self,
        inner: &Chain,
        stage: &Stage,
        span: Span,
        body: Body,
    ) -> Option<TokenStream> {
        let some = code!(span => ::core::option::Option::Some);
        let [next, state, step] = ["item", "state", "step"].map(|name| self.fresh(name, span));
        let stop = self.fresh_label(span);
        let each = |this: &mut Inliner, item: TokenStream| {
            let passed = match stage {
                Stage::FlatMap(function) => return this.flat_map(function, item, span, body),
                Stage::MapSides(_) => quote!((#state, #step)),
                Stage::Enumerate => quote!((#step, #next)),
                _ => next.to_token_stream(),
            };
            let rest = body(this, passed)?;
            let mut of = |function, arguments: &[TokenStream]| this.apply(function, arguments);
            let (owned, lent) = ([item.clone()], [quote!(&#next)]);
            let named = quote!(let #next = #item;);
            Some(match stage {
                Stage::Map(function) => {
                    let value = of(function, &owned)?;
                    quote!(let #next = #value; #rest)
                }
                Stage::MapSides(sides) => {
                    let mut side = |at: usize, name| {
                        sides[at]
                            .iter()
                            .try_fold(quote!(#name), |item, function| of(function, &[item]))
                    };
                    let (left, right) = (side(0, &state)?, side(1, &step)?);

                    quote!(
                        let (#state, #step) = #item; let #state = #left; let #step = #right; #rest
                    )
                }
                Stage::Filter(function)
                | Stage::TakeWhile(function)
                | Stage::SkipWhile(function)
                | Stage::Inspect(function) => {
                    let test = of(function, &lent)?;
                    match stage {
                        Stage::Filter(_) => code!(span => #named if #test { #rest }),
                        Stage::TakeWhile(_) => {
                            code!(span => #named if !#test { break #stop; } #rest)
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
                Stage::Flatten | Stage::FlatMap(_) => code!(span => for #next in #item { #rest }),
                Stage::Cloned => code!(span => let #next = #item.clone(); #rest),
                Stage::Enumerate => {
                    code!(span => #named let #step = #state; #state += 1; #rest)
                }
                Stage::Skip(_) => {
                    code!(span => #named if #state > 0 { #state -= 1; } else { #rest })
                }
                Stage::StepBy(_) => {
                    code!(span =>
                        #named if #state > 0 { #state -= 1; } else { #state = #step - 1; #rest }
                    )
                }
                Stage::Take(_) => {
                    code!(span => #named #state -= 1; { #rest } if #state == 0 { break #stop; })
                }
            })
        };
        let run = self.drive(inner, span, &each)?;
        let start = match stage {
            Stage::Enumerate => quote!(let mut #state = 0_usize;),
            Stage::Skip(count) => quote!(let mut #state: usize = #count;),
            Stage::StepBy(by) => {
                code!(span =>
                    let #step: usize = #by; let _ = (0..0).step_by(#step); let mut #state = 0_usize;
                )
            }
            Stage::Take(count) => {
                quote!(let mut #state: usize = #count; if #state == 0 { break #stop; })
            }
            Stage::SkipWhile(_) => quote!(let mut #state = true;),
            Stage::Scan(first, _) => quote!(let mut #state = #first;),
            Stage::TakeWhile(_) | Stage::MapWhile(_) => TokenStream::new(),
            _ => return Some(run),
        };
        Some(quote!(#stop: { #start #run };))
    }

    /// The inner chain may borrow the closure's parameter, so what follows goes inside its scope.
    fn flat_map(
        &mut self,
        function: &Expr,
        item: TokenStream,
        span: Span,
        body: Body,
    ) -> Option<TokenStream> {
        let inner = closure_of(function)
            .filter(|closure| closure.inputs.len() == 1 && self.is_transparent(function, closure));
        let chain = inner
            .filter(|closure| self.keeps_order(tail(&closure.body), &[]))
            .and_then(|closure| Some((&closure.inputs[0], Chain::parse(tail(&closure.body))?)));
        let next = self.fresh("item", span).into_token_stream();
        let rest = body(self, next.clone())?;
        let Some((pattern, chain)) = chain else {
            let items = self.apply(function, &[item])?;
            return Some(code!(span => for #next in #items { #rest }));
        };
        let mut later = Vec::new();
        mentioned_names(rest.clone(), &mut later);
        let hides = bound_names(pattern)
            .iter()
            .any(|name| later.contains(&name.to_string()) && !self.is_bound_later(name, function));
        let run = self
            .drive(&chain, span, &|_, given| Some(quote!(let #next = #given; #rest)))
            .filter(|_| !hides)?;
        Some(quote!(let #pattern = #item; #run))
    }

    /// Whether `name`, in the stages after `function`, can only mean a variable of their own.
    fn is_bound_later(&self, name: &Ident, function: &Expr) -> bool {
        let (name, nodes) = (name.to_string(), self.facts.nodes(function));
        !self.facts.declares(&name, &(self.facts.function..nodes.start))
            && self.facts.declares(&name, &(nodes.end..self.rewriting.end))
    }

    /// A `for` over a chain that its head cannot follow by itself.
    pub(super) fn for_loop(&mut self, repeat: &ExprForLoop) -> Option<TokenStream> {
        let chain = Chain::parse(&repeat.expr)?;
        let (pattern, label, span) = (&repeat.pat, &repeat.label, anchor(&repeat.expr));
        if let Chain::Head(head, _) = &chain {
            let body = &repeat.body;
            return matches!(&*repeat.expr, Expr::Call(_))
                .then(|| code!(span => #label for #pattern in #head #body));
        }
        let (all, turn) = (self.fresh_label(span), self.fresh_label(span));
        let mut jumps = Jumps {
            own: label.as_ref().map(|label| label.name.clone()),
            all: &all,
            turn: &turn,
            depth: 0,
            hidden: false,
        };
        let mut body = repeat.body.clone();
        jumps.visit_block_mut(&mut body);
        let run = self.drive(&chain, span, &|_, item| {
            Some(quote!(#turn: { let #pattern = #item; #body };))
        })?;
        (!jumps.hidden && self.keeps_order(&repeat.expr, &[])).then(|| quote!(#all: { #run }))
    }
}

/// The expression of a block that is nothing else.
fn tail(body: &Expr) -> &Expr {
    match body {
        Expr::Block(block)
            if let [syn::Stmt::Expr(only, None)] = &block.block.stmts[..]
                && block.label.is_none() =>
        {
            tail(only)
        }
        body => body,
    }
}

pub(super) fn has_token(tokens: TokenStream, texts: &[&str]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_token(group.stream(), texts),
        token => texts.contains(&token.to_string().as_str()),
    })
}

/// Points a loop's own `break`s and `continue`s at the blocks that replace it.
struct Jumps<'a> {
    own: Option<Lifetime>,
    all: &'a Lifetime,
    turn: &'a Lifetime,
    depth: usize,
    /// A macro holds a jump that cannot be redirected.
    hidden: bool,
}

impl VisitMut for Jumps<'_> {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.hidden |= has_token(call.tokens.clone(), &["break", "continue"]);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_own = |label: &Option<Lifetime>| {
            label.as_ref().map_or(self.depth == 0, |label| Some(label) == self.own.as_ref())
        };
        let target = match expr {
            Expr::Break(jump) if is_own(&jump.label) => self.all,
            Expr::Continue(jump) if is_own(&jump.label) => self.turn,
            _ => {
                let (Expr::Loop(syn::ExprLoop { label, .. })
                | Expr::While(syn::ExprWhile { label, .. })
                | Expr::ForLoop(ExprForLoop { label, .. })) = expr
                else {
                    return visit_mut::visit_expr_mut(self, expr);
                };
                let own = self.own.clone();
                self.own.take_if(|own| label.as_ref().is_some_and(|label| label.name == *own));
                self.depth += 1;
                visit_mut::visit_expr_mut(self, expr);
                (self.own, self.depth) = (own, self.depth - 1);
                return;
            }
        };
        *expr = parse_quote!(break #target);
    }
}
