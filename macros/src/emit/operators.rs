//! Writes an operator that keeps what its derivative needs.

use super::primal::Primal;
use crate::ir::*;
use crate::library::operators::Arithmetic;
use crate::names::{self, code, tape};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

impl Primal<'_> {
    pub(super) fn operator(
        &self,
        call: &CallOp,
        operator: &Operation,
        operands: &[TokenStream],
    ) -> TokenStream {
        let (&CallOp { pullback, ref wanted, span, .. }, kept) = (call, operator.kept);
        let (first, last) = (&operands[0], &operands[operands.len() - 1]);
        let [left, right, value, back] =
            ["left", "right", "value", "back"].map(|name| names::local(name, span));
        let (names, notes) = ([0, 1].map(kept_name), self.statements(&operator.notes));
        let saves = kept.iter().zip(&names).filter_map(|(slot, name)| {
            slot.filter(|&slot| self.usage.uses(slot)).map(|slot| quote!(#slot = #name;))
        });
        if call.float.is_some()
            && self.fused.is_none()
            && !operator.has_temporaries
            && let Symbol::Binary(op) = operator.symbol
        {
            let saved = |side: usize, value: TokenStream| match kept[side]
                .filter(|&it| self.usage.uses(it))
            {
                Some(slot) => quote!(({ #slot = #value; #slot })),
                None => value,
            };
            let right = saved(1, last.clone());
            // Of a dividend the derivative needs the quotient.
            match operator.rule {
                _ if !notes.is_empty() => {}
                Arithmetic::Div => return saved(0, quote!((#first #op #right))),
                _ => {
                    let left = saved(0, first.clone());
                    return quote!((#left #op #right));
                }
            }
        }
        let check = self.check(pullback);
        let pushed = self.fused.map(|fused| fused.pushed_at_once(pullback, self.opening(pullback)));
        let then = quote!(#(#saves)* #notes #check #pushed);
        if call.float.is_some() {
            return on_floats(operator, [first, last], then, span);
        }
        let (rt, rule) = (names::runtime(span), operator.rule);
        let (call, curving) = (self.shared_call(wanted, span), self.curving(span));
        let in_turn = self.fused.is_some() && self.tables[pullback].frame != FUNCTION;
        let on_turn = in_turn.then(tape).into_iter();
        let call = quote!(#call #(.on(#on_turn))* #curving);
        let binary =
            code!(span => <_ as #rt::Operator<#rt::op::#rule, _, _>>::differentiable_operator);
        // rustc checks a closure far more slowly than a path.
        let plain = |closure: TokenStream, is_assigning: bool| match operator.is_settled {
            true => {
                let (name, method) = rule.method(is_assigning, names::at(span));
                code!(span => ::core::ops::#name::#method)
            }
            false => closure,
        };
        let twin = match &operator.symbol {
            Symbol::Unary(op) => {
                code!(span => #binary(#first, #rt::UNARY_OPERAND, |#left, _| #op #left, #call))
            }
            Symbol::Binary(op) => {
                let plain = plain(code!(span => |#left, #right| #left #op #right), false);
                code!(span => #binary(#first, #last, #plain, #call))
            }
            Symbol::Assigning(op) => {
                let plain = plain(code!(span => |#left, #right| *#left #op #right), true);
                let rules = match operator.is_on_view {
                    true => code!(span => #rt::ViewAssignment),
                    false => code!(span => #rt::Assignment),
                };
                code!(span => match (#last,) {
                    (#right,) => <_ as #rules<#rt::op::#rule, _>>::differentiable_operator(
                        &mut #first, #right, #plain, #call,
                    ),
                })
            }
        };
        code!(span => (match (#twin) { (#value, #back, #(#names),*) => { #pullback = #back; #then #value } }))
    }

    fn shared_call(&self, wanted: &Wanted, span: Span) -> Ident {
        let mut known = self.wanted.borrow_mut();
        let number = known.iter().position(|known| known == wanted).unwrap_or(known.len());
        if number == known.len() {
            known.push(wanted.clone());
        }
        names::numbered("call", number, span)
    }

    /// Declares the `Call`s that the code which has been filled shares.
    pub fn shared_calls(&self) -> TokenStream {
        let (here, tape) = (Span::call_site(), tape());
        let declare = |(number, wanted): (usize, &Wanted)| {
            let call = names::numbered("call", number, here);
            code!(here, rt => let #call = <#rt::Call>::new(#tape, #wanted);)
        };
        self.wanted.borrow().iter().enumerate().map(declare).collect()
    }
}

/// The operator as it was written. `then` may name what is kept of its operands.
fn on_floats(
    operator: &Operation,
    [first, last]: [&TokenStream; 2],
    then: TokenStream,
    span: Span,
) -> TokenStream {
    let [left, right] = [0, 1].map(kept_name);
    let [value, place] = ["value", "place"].map(|name| names::local(name, span));
    // Of a dividend the derivative needs the quotient.
    let is_quotient = operator.rule == Arithmetic::Div;
    match &operator.symbol {
        Symbol::Unary(op) if then.is_empty() => quote!((#op #first)),
        Symbol::Binary(op) | Symbol::Assigning(op) if then.is_empty() => quote!((#first #op #last)),
        Symbol::Unary(op) => code!(span => (match #op #first { #value => { #then #value } })),
        Symbol::Binary(op) if is_quotient => code!(span => (match (#first, #last) {
            (#left, #right) => { let #left = #left #op #right; #then #left }
        })),
        Symbol::Binary(op) => {
            code!(span => (match (#first, #last) { (#left, #right) => { #then #left #op #right } }))
        }
        Symbol::Assigning(op) => {
            let [read, write] = [quote!(let #left = *#place;), quote!(*#place #op #right;)];
            let both = if is_quotient { [write, read] } else { [read, write] };
            code!(span => (match (#last, &mut #first) { (#right, #place) => { #(#both)* #then } }))
        }
    }
}
