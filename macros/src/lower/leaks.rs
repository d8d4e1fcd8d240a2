//! Has rustc confirm that a call which runs as it was written cannot keep a varied value.

use super::Lowering;
use crate::analysis::{Leak, Store};
use crate::names::{self, code};
use crate::syntax::shapes::{self, anchor, unparenthesised};
use crate::vocabulary::methods::{self, Method};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Expr, ExprMethodCall, ExprPath};

impl Lowering<'_> {
    /// A statement that never runs.
    pub(super) fn leak(&self, expr: &Expr, leak: &Leak) -> TokenStream {
        let span = anchor(expr);
        let (rt, state) = (names::runtime(span), names::local("leak", span));
        let carries = match &leak.carriers {
            Some(places) => {
                code!(span => #rt::Shut #(.and(#rt::question(&#places).holds_floats()))*)
            }
            None => code!(span => #rt::Open),
        };
        let has_no_derivative = match expr {
            Expr::MethodCall(call) => self.is_unannotated_method(call),
            Expr::Call(call) => match unparenthesised(&call.func) {
                Expr::Path(path) if self.facts.variable(&call.func).is_none() => {
                    Vec::from_iter(is_unannotated_function(path, span))
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        let stores = leak.stores.iter().map(|store| self.keeps_nothing(&state, store));
        let recalls = leak.recalls.iter().map(|&(span, ref function)| {
            let unless = function.as_ref().and_then(|it| is_unannotated_function(it, span));
            let (state, unless) = (names::local("leak", span), unless.into_iter());
            code!(span, rt => #rt::recalls_nothing(#state #(.only_if(#unless))*);)
        });
        code!(span => if false {
            loop {}
            use #rt::{Iterable as _, Unanswered as _};
            let #state = #carries #(.only_if(#has_no_derivative))*;
            #(#stores)*
            #(#recalls)*
        })
    }

    /// Nothing is asked of `store` if `leak` is shut.
    fn keeps_nothing(&self, leak: &Ident, store: &Store) -> TokenStream {
        let &Store { ref place, span, variable, is_strict, .. } = store;
        let variable = &self.facts.variables[variable];
        let is_generic = self.function.generics_in_scope().type_params().next().is_some()
            || self.function.owner.as_ref().is_some_and(|owner| owner.self_type.is_none());
        let (may_borrow, case) = (variable.form.is_mutable(), names::local("case", span));
        let demand = match is_strict {
            true => quote!(Strict),
            false => quote!(Lenient::<#may_borrow, #is_generic>),
        };
        code!(span, rt => {
            let #case = (#leak, #rt::tiers(&#place).sharing(), #rt::#demand);
            #rt::keeps_nothing(#case);
        })
    }

    /// Each is shut if the method is one whose code has been checked, or is a library's.
    fn is_unannotated_method(&self, call: &ExprMethodCall) -> Vec<TokenStream> {
        let ExprMethodCall { receiver, method, args, .. } = call;
        if !self.can_repeat(receiver) {
            return Vec::new();
        }
        let span = method.span();
        let (step, fallback) =
            (names::local("step", span), Ident::new("__PbLacks", names::at(span)));
        let annotated = |companion: Ident| {
            code!(span, rt => {
                use #rt::steps::*;
                trait #fallback { fn #companion(self: &mut Self) -> #rt::Lacking { loop {} } }
                impl<__PbAny: ?::core::marker::Sized> #fallback for __PbAny {}
                let #step = #rt::first_step(&(#receiver));
                (*#step.place()).#companion().is_unannotated()
                    .only_if((*#step.next_step().place()).#companion().is_unannotated())
            })
        };
        let is_known = !matches!(self.facts.method(call), Method::Unknown | Method::Interior)
            || methods::is_of_iterators(method, args.len());
        let of_container =
            is_known.then(|| code!(span, rt => #rt::question(&(#receiver)).unless_container()));
        let root = self.facts.variable(shapes::root(receiver));
        let mut parameters = self.function.parameters.iter().zip(&self.facts.parameters);
        let is_bounded = parameters.any(|(it, &id)| it.abstract_type && Some(id) == root);
        let bounded = is_bounded.then(|| names::bounded_receiver(method));
        let companions = [names::receiver(method)].into_iter().chain(bounded);
        companions.map(annotated).chain(of_container).collect()
    }
}

/// Shut if the function has a struct beside it.
fn is_unannotated_function(path: &ExprPath, span: Span) -> Option<TokenStream> {
    let is_free = !shapes::is_associated(path)
        && !shapes::is_constructor(&path.path)
        && !shapes::is_standard(&path.path)
        && !shapes::may_be_entry_point(&path.path);
    let (bare, callee) = (shapes::imported(&path.path), Ident::new("__PbCallee", names::at(span)));
    is_free.then(|| {
        code!(span, rt => {
            type #callee = #rt::NoCompanion;
            { use #bare as #callee; #rt::about::<#callee>().is_unannotated() }
        })
    })
}
