//! Checks the stack in what may be a part of a recursion.

use super::pullbacks::is_erased;
use super::signature::Signature;
use crate::ir::{Body, CallKind, CallOp, Op};
use crate::names::code;
use proc_macro2::TokenStream;
use quote::quote;

/// Whether it calls nothing but operators and the methods of floats.
pub fn is_leaf(body: &Body) -> bool {
    let mut ops = body.tables.segments.iter().flat_map(|segment| &segment.ops);
    !ops.any(|op| matches!(op, Op::Call(CallOp { kind: CallKind::Other, .. })))
}

pub fn may_call_back(body: &Body) -> bool {
    body.may_recurse || !is_leaf(body)
}

/// A type cannot contain itself, so each recursion passes through a twin closure or through a
/// function whose pullback is erased.
pub fn checks_stack(signature: &Signature, body: &Body) -> bool {
    may_call_back(body) && is_erased(signature, body)
}

/// The statements of a twin, with the check if it needs one.
pub fn guarded(signature: &Signature, body: &Body, statements: TokenStream) -> TokenStream {
    if !checks_stack(signature, body) {
        return statements;
    }
    // A closure would drop the arguments in the order in which it first names them.
    let arguments = signature.function.parameters.iter().map(|parameter| {
        let (ident, mutability) =
            (&parameter.ident, parameter.role.callable().map(|_| quote!(mut)));
        if ident == "self" {
            quote!(let _ = &#ident;)
        } else {
            quote!(let #mutability #ident = #ident;)
        }
    });
    code!(signature.function.ident.span(), rt => #rt::with_stack(
        #[cfg_attr(not(debug_assertions), inline(always))]
        move || { #(#arguments)* #statements }
    ))
}
