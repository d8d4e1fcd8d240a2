//! Proves that a method of a float is the library's.
//!
//! With `std` it is inherent, and nothing is found before it. Without, it comes from a trait, which
//! has to be `Float`: any other is ambiguous with that one.

use super::sites::Treatment;
use crate::hir::visit::{self, Visit};
use crate::hir::{Block, ExprMethodCall, Stmt};
use crate::names::code;
use crate::types::{Float, Ty};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::Item;

/// The calls on known floats, for each of which one proof serves the whole function.
pub struct FloatMethods {
    calls: Vec<(Float, Ident, usize)>,
    /// An inner block has an item, which may bring a trait into scope.
    has_scopes: bool,
}

impl Visit<'_> for FloatMethods {
    fn visit_stmt(&mut self, statement: &Stmt) {
        self.has_scopes |= matches!(statement, Stmt::Item(item) if matches!(**item, Item::Use(_) | Item::Trait(_) | Item::Macro(_)));
        visit::visit_stmt(self, statement);
    }
}

impl FloatMethods {
    pub fn new(body: &Block) -> Self {
        let mut methods = FloatMethods { calls: Vec::new(), has_scopes: false };
        visit::visit_block(&mut methods, body);
        methods
    }

    /// Notes `call`, if it needs no other proof.
    pub fn covers(&mut self, call: &ExprMethodCall, receiver: &Ty, treatment: Treatment) -> bool {
        let is_covered = treatment == Treatment::Twinned && !self.has_scopes;
        let Some(float) = receiver.float().filter(|_| is_covered && call.name.is_float_method())
        else {
            return false;
        };
        let noted = (float, call.method.clone(), call.args.len());
        self.calls.extend((!self.calls.contains(&noted)).then_some(noted));
        true
    }

    pub fn proofs(&self, span: Span) -> Option<TokenStream> {
        let call = |(float, method, arguments): &(Float, Ident, usize)| {
            lookup(code!(method.span(), rt => #rt::any_value::<#float>()), method, *arguments)
        };
        let calls = self.calls.iter().map(call);
        (!self.calls.is_empty()).then(|| unambiguous(calls.collect(), span))
    }
}

/// The same for a receiver of unknown type, which `step` stands for. `exempt` has every method.
pub fn unless_other(
    step: &Ident,
    exempt: TokenStream,
    call: &ExprMethodCall,
) -> Option<TokenStream> {
    let span = call.method.span();
    let receiver = code!(span => (*#step.float_or(#exempt).place()));
    call.name
        .is_float_method()
        .then(|| unambiguous(lookup(receiver, &call.method, call.args.len()), span))
}

fn lookup(receiver: impl ToTokens, method: &Ident, arguments: usize) -> TokenStream {
    let blanks = vec![code!(method.span(), rt => #rt::any_value()); arguments];
    code!(method.span() => #receiver.#method(#(#blanks),*);)
}

fn unambiguous(calls: TokenStream, span: Span) -> TokenStream {
    code!(span, rt => { use #rt::Float as _; #calls })
}
