//! What a signature shows that a function with `checkpoint` cannot do. Bounds check the rest.

use super::options::Modes;
use super::roles::Role;
use super::{Function, Passing, types};
use crate::errors::Errors;
use crate::library::arrays::Alias;
use proc_macro2::Span;
use syn::Type;

/// `option` is where `checkpoint` is written.
pub fn can_run_again(
    function: &Function,
    has_body: bool,
    option: Span,
    errors: &mut Errors,
) -> bool {
    let mut found = Errors::default();
    if !has_body {
        found.refuse_at(option, "a declaration as a checkpoint; put the option on each `impl`");
    }
    if function.rule.is_some() {
        found.refuse_at(option, "a rule as a checkpoint; its closure keeps only what it captures");
    }
    if function.modes == Modes::Second {
        found.refuse_at(option, "a checkpoint to second order; remove it, or `order = 2`");
    }
    for parameter in &function.parameters {
        let is_view =
            parameter.passing == Passing::Value && Alias::of(&parameter.ty) == Some(Alias::View);
        if !matches!(parameter.role, Role::Data) {
            let message = "a checkpoint with a closure or an iterator, of which it can keep no \
                copy; pass the data, and name the function in the body";
            found.refuse(&parameter.ident, message);
        } else if borrows(parameter.data_type()) && !is_view {
            let message = "a checkpoint whose copy of this would still borrow; pass owned data, \
                a `&` or `&mut` to that, or an `ArrayView`";
            found.refuse(&parameter.ty, message);
        }
    }
    if !matches!(function.result, Role::Data) || borrows(&function.output) {
        let message =
            "a checkpoint that returns a borrow, a closure or an iterator; return owned data";
        found.refuse(&function.output, message);
    }
    let is_possible = found.is_empty();
    errors.append(found);
    is_possible
}

/// Whether it shows a lifetime other than `'static`.
fn borrows(ty: &Type) -> bool {
    struct Finder(bool);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_type_reference(&mut self, reference: &syn::TypeReference) {
            self.0 |= reference.lifetime.is_none();
            syn::visit::visit_type_reference(self, reference);
        }
        fn visit_lifetime(&mut self, lifetime: &syn::Lifetime) {
            self.0 |= lifetime.ident != "static";
        }
    }
    let mut finder = Finder(false);
    syn::visit::Visit::visit_type(&mut finder, types::bare(ty));
    finder.0
}
