//! Refuses, in our words, the call of a method that needs a twin and has none.
//!
//! No fallback for a twin could come last in lookup, since it would be found before a dereference.
//! So the [walk](super::methods) over a method's companions has to show that there is none.

use super::sites::key;
use crate::ir::{Body, Of, Probed};
use crate::library::paths::unraw;
use crate::library::{Fact, Method, Name, spelling};
use crate::names::{self, code};
use crate::syntax::Function;
use crate::syntax::roles::Role;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use std::collections::{BTreeMap, HashMap};
use syn::parse_quote;

pub struct Missing<'a> {
    function: &'a Ident,
    /// The calls of methods' twins, each with what its gate probes.
    calls: HashMap<String, Option<&'a [Probed]>>,
    /// The trait that has the message for each name.
    refusals: BTreeMap<String, TokenStream>,
    checks: TokenStream,
}

impl<'a> Missing<'a> {
    pub fn new(function: &'a Function, body: &'a Body) -> Self {
        let mut calls = HashMap::new();
        let mut bodies = Vec::from_iter(has_bounds_of_twin(function).then_some(body));
        while let Some(body) = bodies.pop() {
            bodies.extend(body.tables.closures.iter().map(|closure| &closure.body));
            for twin in body.tables.calls().filter_map(|call| call.twin()) {
                if let Of::Method { name, .. } = &twin.of {
                    calls.insert(key(name), twin.gate.as_ref().map(|gate| &gate.probed[..]));
                }
            }
        }
        Missing { function: &function.ident, calls, refusals: BTreeMap::new(), checks: quote!() }
    }

    /// Whether a twin of `method` is called, and would have a companion.
    pub fn covers(&self, method: &Ident, arguments: usize) -> bool {
        let name = Name::of(method);
        // The rules for these may be on another receiver than the one written, or have no companion.
        let is_apart = name.is(Fact::Consumer)
            || name.is(Fact::Adaptor(arguments))
            || matches!(name, Name::to_f32 | Name::to_f64)
            || !matches!(name.class(arguments), Method::Unknown | Method::Pure | Method::Mutator);
        let has_companion = !(name.is(Fact::Ruled) && is_apart
            || name.is(Fact::Draws)
            || spelling::is_nested_entry(method));
        has_companion && self.calls.contains_key(&key(method))
    }

    /// There are witnesses of what lookup has found, and of the call's `arguments`.
    pub fn check(
        &mut self,
        method: &Ident,
        outcome: &Ident,
        arguments: &[Option<Ident>],
        is_reference: bool,
    ) {
        let (span, name) = (method.span(), unraw(method));
        let lack = names::local("lack", span);
        let pointee = |step: TokenStream, is_reference: bool| match is_reference {
            true => code!(span => #step.next_step()),
            false => step,
        };
        let mut refused = pointee(code!(span => #lack.receiver()), is_reference);
        if let Some(probed) = self.calls[&key(method)] {
            let gates = probed.iter().filter_map(|&Probed { position, is_reference }| {
                let step = match position.checked_sub(1) {
                    Some(at) => {
                        let witness = arguments.get(at)?.as_ref()?;
                        code!(span => #lack.argument(#witness))
                    }
                    None => code!(span => #lack.receiver()),
                };
                Some(pointee(step, is_reference))
            });
            refused = code!(span, rt => #rt::Shut #(.and(#gates.gate().state_of_gate()))*.needing(#refused));
        }
        let refused = code!(span, rt => #rt::unless_mistyped(0, #refused));
        // rustc prints the path of a trait unless its name is unique.
        let function = unraw(self.function);
        let refusal = format_ident!("derivative_of_{name}_in_{function}", span = span);
        let question = match Name::of(method).is(Fact::Ruled) {
            true => code!(span => lack_of_ruled),
            false => code!(span => lack),
        };
        self.checks.extend(code!(span => let #lack = #outcome.#question();));
        // With the user's own span, an error says nothing of the macro.
        self.checks.extend(quote_spanned!(span=> refusals::#refusal::of((#refused,).0);));
        self.refusals.entry(name).or_insert_with(|| declaration(&refusal, method, arguments.len()));
    }

    /// A block for after the body, by when rustc has inferred the types of the arguments.
    pub fn checks(&self) -> Option<TokenStream> {
        let (refusals, checks) = (self.refusals.values(), &self.checks);
        // In a module, no item of the user's hides the namespace `diagnostic`.
        (!checks.is_empty())
            .then(|| code!(self.function.span(), rt => { use #rt::lacks::*; mod refusals { #(#refusals)* } #checks }))
    }
}

/// Under the twin's bounds, lookup may find what it does not under the user's.
fn has_bounds_of_twin(function: &Function) -> bool {
    let generics = function.generics_in_scope();
    let is_closure =
        |name: &Ident| Role::of_parameter(&parse_quote!(#name), &generics).callable().is_some();
    let is_in_trait = function.owner.as_ref().is_some_and(|it| it.self_type.is_none());
    function.shares_bounds()
        || !is_in_trait && generics.type_params().all(|it| is_closure(&it.ident))
}

fn declaration(refusal: &Ident, method: &Ident, arguments: usize) -> TokenStream {
    let (name, (more, given)) =
        (unraw(method), if arguments > 0 { (", ..", "..") } else { ("", "") });
    let message = format!("cannot differentiate the method `{name}` of `{{Self}}`");
    let foreign = format!(
        "if it is another crate's, call a function like this one in its place:\n    \
        #[differentiable(equivalent = /* the same value, from operations that have derivatives */)]\n    \
        fn {method}(it: &{{Self}}{more}) -> .. {{{{ it.{method}({given}) }}}}"
    );
    code!(method.span(), rt =>
        #[diagnostic::on_unimplemented(
            message = #message,
            label = "it has no derivative",
            note = "if it is yours, put `#[differentiable]` on its `impl` block, and on its trait if it has one",
            note = #foreign,
            note = "if the values are meant to be constants here, use `stop_gradient`"
        )]
        pub trait #refusal {
            fn of(_: #rt::Witness<Self>) {}
        }
        #[diagnostic::do_not_recommend]
        impl #refusal for #rt::End {}
    )
}
