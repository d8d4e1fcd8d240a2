//! Places as expressions of the reverse sweep, each an `Option<&mut _>` into an adjoint.

use crate::ir::*;
use crate::names::{self, code};
use crate::types::{Sequence, Ty};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

/// What to do with a place. Under a pointer it is repeated for each site, whose types may differ.
pub type Use<'a> = &'a dyn Fn(TokenStream) -> TokenStream;

pub fn visit(tables: &Tables, place: &Place, span: Span, finish: Use) -> TokenStream {
    Visitor { tables, moves_root: false, span }.visit(place, finish)
}

/// As [`visit`], for a result that outlives the local which holds the parameter's adjoint.
pub fn visit_once(tables: &Tables, place: &Place, span: Span, finish: Use) -> TokenStream {
    Visitor { tables, moves_root: true, span }.visit(place, finish)
}

/// Whether the lender of a view is still as the call left it.
pub fn holds(View { unless, .. }: &View, span: Span) -> TokenStream {
    let rt = names::runtime(span);
    code!(span => true #(&& !#rt::writes(#unless))*)
}

/// One step from `whole`.
pub fn descend(
    whole: TokenStream,
    key: impl ToTokens,
    hook: Option<impl ToTokens>,
    span: Span,
) -> TokenStream {
    match hook {
        Some(hook) => code!(span, rt => #rt::Hook::follow(#hook, #whole, #key)),
        None => code!(span, rt => #rt::part(#whole, #key)),
    }
}

/// The float at the end of `steps` from `whole`, which is the adjoint of a `ty`. That of a slice has
/// its length only if it `is_sink`.
pub fn spelled(
    mut whole: TokenStream,
    ty: &Ty,
    is_sink: bool,
    steps: &[Step],
) -> Option<TokenStream> {
    let is_slice = |ty: &Ty| matches!(ty, Ty::Sequence(Sequence::Slice, _));
    let mut has_length = is_sink && matches!(ty, Ty::Ref { target, .. } if is_slice(target));
    let (mut ty, mut offset) = (ty.peeled(), Key::number(0));
    for step @ Step { part, hook, span, .. } in steps {
        let (Ty::Sequence(kind, element), None) = (ty, hook) else { return None };
        has_length |= *kind == Sequence::Array;
        match part {
            Part::Range(start, _) if has_length && start.kind == KeyKind::Usize => {
                offset = offset.plus(start)
            }
            _ if part.narrows() && offset.is_zero() => {
                whole = code!(*span, rt => (*#rt::Part::part(&mut #whole, #step)));
                has_length = true;
            }
            Part::Element(key) if key.kind == KeyKind::Usize => {
                let at = std::mem::replace(&mut offset, Key::number(0)).plus(key);
                whole = match has_length {
                    true => code!(*span => #whole[#at]),
                    false => code!(*span, rt => (*#rt::element(&mut #whole, #at))),
                };
                (ty, has_length) = (element.peeled(), false);
            }
            _ => return None,
        }
    }
    ty.float().map(|_| whole)
}

#[derive(Clone, Copy)]
struct Visitor<'a> {
    tables: &'a Tables,
    moves_root: bool,
    span: Span,
}

impl Visitor<'_> {
    fn visit(self, place: &Place, finish: Use) -> TokenStream {
        let keys: Vec<TokenStream> = place.directions();
        self.visit_with(place, &keys, finish)
    }

    fn visit_with(self, place: &Place, keys: &[TokenStream], finish: Use) -> TokenStream {
        let Visitor { tables, moves_root, span } = self;
        let descend = |root: TokenStream| {
            let mut keys = keys.iter().skip(usize::from(matches!(place.root, Root::Pointer(..))));
            let part = |whole, step: &Step| {
                let (key, hook) = (keys.next(), step.hook.and_then(|_| keys.next()));
                match &step.view {
                    None => descend(whole, key, hook, step.span),
                    Some(View { own, .. })
                        if moves_root
                            && let AdjointOrigin::Zero(Some(Pin::Witness(kind))) =
                                tables[*own].origin =>
                    {
                        code!(span, rt => #rt::Viewed::find(#hook, #whole, #kind))
                    }
                    Some(view @ View { own, .. }) => {
                        let holds = holds(view, span);
                        code!(span, rt => #rt::Viewed::follow(#hook, #holds, #whole, &mut #own))
                    }
                }
            };
            finish(place.steps.iter().fold(root, part))
        };
        let pointer = match place.root {
            Root::Adjoint(adjoint) => {
                let name = names::numbered("d", adjoint.0, span);
                return descend(match tables[adjoint].origin {
                    AdjointOrigin::Sink if moves_root => quote!(#name),
                    AdjointOrigin::Sink => code!(span, rt => #rt::reborrow(&mut #name)),
                    _ => code!(span, rt => #rt::Some(&mut #name)),
                });
            }
            Root::Pointer(pointer, _) => pointer,
        };
        let state = &keys[0];
        let windowed = |site: TokenStream| match tables[pointer].is_windowed() {
            true => descend(code!(span, rt => #rt::part(#site, #state.1.span))),
            false => descend(site),
        };
        let arms = tables[pointer].sites.iter().enumerate().map(|(number, site)| {
            let count = site.iter().flat_map(Place::directions).count();
            let name =
                |at| names::local(&format!("key{}_{at}", pointer.0), span).into_token_stream();
            let names: Vec<TokenStream> = (0..count).map(name).collect();
            let body = match site.as_ref().filter(|site| !tables.roots(site).is_empty()) {
                Some(site) => self.visit_with(site, &names, &windowed),
                // The other sites decide the type.
                None if !tables.roots(place).is_empty() => code!(span, rt => #rt::absent()),
                None => windowed(code!(span, rt => #rt::None::<&mut #rt::Opaque>)),
            };
            let pattern = choice(tables, pointer, number, quote!((#(#names,)*)), span);
            quote!(#pattern => #body,)
        });
        quote!(match #state.0 { #(#arms)* })
    }
}

/// The value, or the pattern, that says a pointer points at site `number` with these keys.
pub fn choice(
    tables: &Tables,
    pointer: PointerId,
    number: usize,
    keys: TokenStream,
    span: Span,
) -> TokenStream {
    bisected(number, tables[pointer].sites.len(), keys, span)
}

/// Halving the `count` sites keeps the type shallow.
fn bisected(number: usize, count: usize, keys: TokenStream, span: Span) -> TokenStream {
    let half = count / 2;
    let (side, inner) = match half {
        0 => return keys,
        _ if number < half => (quote!(This), bisected(number, half, keys, span)),
        _ => (quote!(Later), bisected(number - half, count - half, keys, span)),
    };
    code!(span, rt => #rt::Choice::#side(#inner))
}
