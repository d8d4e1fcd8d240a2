//! The sweeps of a function whose derivative the user gave with `rule = ..`.

use super::entries::grouped;
use super::signature::{Signature, data_of};
use super::sweeps::Sweeps;
use crate::hir::shapes::anchor;
use crate::ir::Body;
use crate::names::{self, code};
use crate::syntax::options::Modes;
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprTuple, Pat, parse_quote};

/// The rule takes the function's arguments, and returns its value and a closure for each mode.
pub fn sweeps(signature: &Signature, body: &Body, rule: &Expr) -> Sweeps {
    let (function, span) = (signature.function, anchor(&rule.clone().into()));
    let (rt, tape) = (names::runtime(span), names::tape());
    let [given, value, adjoint, zeros] =
        ["rule", "value", "adjoint", "zeros"].map(|name| names::local(name, span));
    let [mut tangents, mut parts, mut shapes, mut carries, mut copies]: [Vec<TokenStream>; 5] =
        Default::default();
    for (position, parameter) in function.parameters.iter().enumerate() {
        if let (Some(data), Some(sink)) = (&signature.parameters[position], body.sinks[position]) {
            let (part, argument) =
                (names::numbered("gradient", position, span), data_of(parameter));
            tangents.push(data.tangent());
            shapes.push(quote!(#rt::Differentiable::filled_tangent(#argument, 0.0)));
            carries.push(quote!(#rt::carry(#sink, #part);));
            copies.push(quote!(#rt::copy(#sink)));
            parts.push(quote!(#part));
        }
    }
    let (seed_type, output) = (signature.output.tangent(), &function.output);
    let [gradient_type, gradient, shape, direction] =
        [tangents, parts, shapes, copies].map(|list| grouped(list.into_iter()));
    let types = function.parameters.iter().map(|parameter| &parameter.ty);
    let arguments: Vec<_> = function.parameters.iter().map(|parameter| &parameter.ident).collect();
    let (seed, name) = (body.result, function.ident.to_string());
    let mut rule = rule.clone();
    let (seed_alone, gradient_alone, both) =
        ([&seed_type], [&gradient_type], [&seed_type, &gradient_type]);
    TypedSeeds(&[&seed_alone[..], &gradient_alone, &both][..=function.modes.order().into()])
        .visit_expr_mut(&mut rule);
    // A closure gets the types of its parameters from here.
    let declaration = match (rule, function.modes) {
        (rule @ Expr::Closure(_), Modes::Reverse) => {
            code!(span => let #given: fn(#(#types),*) -> (#output, _) = #rule;)
        }
        (rule @ Expr::Closure(_), _) => code!(span => let #given: fn(#(#types),*) -> _ = #rule;),
        (rule, _) => code!(span => let #given = #rule;),
    };
    let ([second_order, curvature], order) = (
        ["second_order", "curvature"].map(|name| names::local(name, span)),
        function.modes.order(),
    );
    let pull =
        |pull: TokenStream| code!(span => if let #rt::Some(#gradient) = #pull { #(#carries)* });
    let terms = (function.modes == Modes::Second)
        .then(|| code!(span => #adjoint.make_terms(&#zeros, #second_order);));
    let push = code!(span => let #zeros = #adjoint.full(#direction); #terms #seed = #adjoint.push(#zeros););
    Sweeps {
        items: body
            .items
            .iter()
            .filter_map(|it| {
                if let crate::ir::Stmt::Leaf(item) = it { Some(item.clone()) } else { None }
            })
            .collect(),
        declarations: quote!(let #adjoint;),
        primal: code!(span => {
            #declaration
            let #zeros = #shape;
            let (#value, #given) = #rt::Rule::<#order>::split(#given(#(#arguments),*));
            let #value: #output = #value;
            let #zeros = (#rt::Differentiable::filled_tangent(&#value, 0.0), #zeros);
            #adjoint = #tape.own_foreign(#rt::Custom::<#seed_type, #gradient_type, _>::new(#given, #zeros, #name));
            #value
        }),
        record: TokenStream::new(),
        pull: pull(code!(span => #adjoint.pull(#seed))),
        push: if function.modes > Modes::Reverse { push } else { TokenStream::new() },
        curved: pull(code!(span => #adjoint.pull_curved(#seed, #curvature))),
    }
}

/// Gives each closure in `(value, |seed| .., ..)` the types of its parameters, which rustc would
/// learn too late.
struct TypedSeeds<'a>(&'a [&'a [&'a TokenStream]]);

impl VisitMut for TypedSeeds<'_> {
    fn visit_expr_tuple_mut(&mut self, tuple: &mut ExprTuple) {
        if !matches!(tuple.elems.last(), Some(Expr::Closure(_))) {
            return visit_mut::visit_expr_tuple_mut(self, tuple);
        }
        for (closure, types) in tuple.elems.iter_mut().skip(1).zip(self.0) {
            let Expr::Closure(closure) = closure else { continue };
            for (input, ty) in closure.inputs.iter_mut().zip(*types) {
                if !matches!(input, Pat::Type(_)) {
                    *input = Pat::Type(parse_quote!(#input: #ty));
                }
            }
        }
    }
}
