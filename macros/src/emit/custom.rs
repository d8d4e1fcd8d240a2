//! The sweeps of a function whose derivative the user gave with `rule = ..`.

use super::entries::grouped;
use super::signature::{Signature, data_of};
use super::sweeps::Sweeps;
use crate::ir::Body;
use crate::names::{self, code};
use crate::syntax::shapes::anchor;
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprTuple, Pat, parse_quote};

/// The rule takes the function's arguments, and returns what `f::pullback` does.
pub fn sweeps(signature: &Signature, body: &Body, rule: &Expr) -> Sweeps {
    let (function, span) = (signature.function, anchor(rule));
    let (rt, tape) = (names::runtime(span), names::tape());
    let [given, value, adjoint, zeros] =
        ["rule", "value", "adjoint", "zeros"].map(|name| names::local(name, span));
    let (mut tangents, mut parts, mut shapes, mut carries) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (position, parameter) in function.parameters.iter().enumerate() {
        if let (Some(data), Some(sink)) = (&signature.parameters[position], body.sinks[position]) {
            let (part, argument) =
                (names::numbered("gradient", position, span), data_of(parameter));
            tangents.push(data.tangent());
            shapes.push(quote!(#rt::Differentiable::filled_tangent(#argument, 0.0)));
            carries.push(quote!(#rt::carry(#sink, #part);));
            parts.push(quote!(#part));
        }
    }
    let (seed_type, output) = (signature.output.tangent(), &function.output);
    let [gradient_type, gradient, shape] =
        [tangents, parts, shapes].map(|list| grouped(list.into_iter()));
    let types = function.parameters.iter().map(|parameter| &parameter.ty);
    let arguments: Vec<_> = function.parameters.iter().map(|parameter| &parameter.ident).collect();
    let (seed, role) = (body.result, format!("the gradient from the rule of `{}`", function.ident));
    let mut rule = rule.clone();
    TypedSeed(&seed_type).visit_expr_mut(&mut rule);
    // A closure gets the types of its parameters from here.
    let declaration = match rule {
        Expr::Closure(_) => code!(span =>
            let #given: fn(#(#types),*) -> (#output, _) = #rule;

        ),
        _ => code!(span => let #given = #rule;),
    };
    Sweeps {
        items: TokenStream::new(),
        declarations: quote!(let #adjoint;),
        forward: code!(span => {
        #declaration
                    let #zeros = #shape;
                    let (#value, #given) = #given(#(#arguments),*);
                    #adjoint = #tape.own(#rt::Custom::<#seed_type, #gradient_type, _>::new(#given, #rt::Differentiable::filled_tangent(&#value, 0.0), #zeros));
                    #value
                }),
        backward: code!(span => if let #rt::Some(#gradient) = #adjoint.pull(#seed, #role) { #(#carries)* }),
    }
}

/// Gives the seed its type in `(value, |seed| ..)`, where rustc would learn it too late.
struct TypedSeed<'a>(&'a TokenStream);

impl VisitMut for TypedSeed<'_> {
    fn visit_expr_tuple_mut(&mut self, tuple: &mut ExprTuple) {
        let is_pair = tuple.elems.len() == 2;
        match tuple.elems.last_mut() {
            Some(Expr::Closure(closure)) if is_pair => {
                for seed in closure.inputs.iter_mut().filter(|it| !matches!(it, Pat::Type(_))) {
                    let ty = self.0;
                    *seed = Pat::Type(parse_quote!(#seed: #ty));
                }
            }
            _ => visit_mut::visit_expr_tuple_mut(self, tuple),
        }
    }
}
