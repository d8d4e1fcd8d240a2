//! Checks the stack in what may be a part of a recursion, or may have large arrays in its frame.

use super::pullbacks::is_erased;
use super::signature::Signature;
use crate::ir::{Adjoint, AdjointOrigin, Body, CallKind, Pin};
use crate::names::{self, code};
use crate::syntax::Function;
use crate::types::{Sequence, Ty};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::Lit;

/// Whether it calls nothing but operators and the methods of floats.
pub fn is_leaf(body: &Body) -> bool {
    body.tables.calls().all(|call| call.kind != CallKind::Other)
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
    let (span, checks) = (signature.function.ident.span(), checks_stack(signature, body));
    let size = size_of_arrays(signature.function, body);
    if !checks && size.is_none() {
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
    let inline = super::twin::forced();
    let work = |statements: TokenStream| code!(span => #inline move || { #statements });
    let (mut run, rt) = (quote!(#(#arguments)* #statements), names::runtime(span));
    if checks {
        let work = work(run);
        run = code!(span => #rt::with_stack(#work));
    }
    if size.is_some() {
        let (work, arrays) = (work(run), arrays());
        run = code!(span => let #arrays = #rt::kind(); #rt::with_room(#arrays, #work));
    }
    run
}

fn arrays() -> Ident {
    names::local("arrays", Span::call_site())
}

/// If the function may make a large array, a statement that tells how large its adjoints are.
pub fn size_of_arrays(function: &Function, body: &Body) -> Option<TokenStream> {
    /// A type nests once for each.
    const MOST: usize = 16;
    let kind = |adjoint: &Adjoint| match (adjoint.origin, &adjoint.ty) {
        (
            AdjointOrigin::Zero(Some(Pin::Witness(kind))),
            Ty::Unknown | Ty::Sequence(Sequence::Array, _),
        ) => Some(quote!(#kind)),
        _ => None,
    };
    let (here, arrays) = (Span::call_site(), arrays());
    let (named, unnamed): (Vec<_>, Vec<_>) =
        body.tables.adjoints.iter().partition(|it| !it.temporary);
    let kinds = named.into_iter().chain(unnamed).filter_map(kind).take(MOST);
    let all = kinds.reduce(|all, kind| code!(here, rt => #rt::both(#all, #kind)))?;
    has_large_array(&function.body).then(|| code!(here, rt => #rt::same_kind(#arrays, #all);))
}

/// A sweep of such a function.
pub fn with_room(sweep: TokenStream) -> TokenStream {
    let arrays = arrays();
    code!(Span::call_site(), rt => #rt::with_room(#arrays, #[inline(always)] || { #sweep });)
}

fn has_large_array(body: &syn::Block) -> bool {
    const SMALL: usize = 512;
    fn length(expr: &syn::Expr) -> Option<usize> {
        let syn::Expr::Repeat(repeat) = expr else { return Some(1) };
        let syn::Expr::Lit(syn::ExprLit { lit: Lit::Int(count), .. }) = &*repeat.len else {
            return None;
        };
        count.base10_parse::<usize>().ok()?.checked_mul(length(&repeat.expr)?)
    }
    struct Finder(bool);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &syn::Expr) {
            self.0 |= length(expr).is_none_or(|length| length > SMALL);
            syn::visit::visit_expr(self, expr);
        }
    }
    let mut finder = Finder(false);
    syn::visit::Visit::visit_block(&mut finder, body);
    finder.0
}
