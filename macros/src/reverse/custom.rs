//! The sweeps of a function whose derivative the user gave with `rule = ..`.

use super::entry::grouped;
use super::signature::{Signature, data_of};
use super::sweeps::Sweeps;
use crate::ir::Body;
use crate::names::{self, code};
use crate::syntax::shapes::anchor;
use proc_macro2::TokenStream;
use quote::quote;
use syn::Expr;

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
    // A closure gets the types of its parameters from here, and so does the one that it returns.
    let declaration = match rule {
        Expr::Closure(_) => code!(span =>
            let #given: fn(#(#types),*) -> (#output, _);
            if false {
                loop {}
                #rt::Custom::<#seed_type, #gradient_type, _>::expect(#given(#(#arguments),*).1);
            }
            #given = #rule;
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
