//! The compiler behind `pullback::differentiable`. `docs/architecture.md` describes its passes.

#![forbid(unsafe_code)]

mod activity;
mod ad;
mod derive;
mod emit;
mod errors;
mod expand;
mod hir;
mod inline;
mod ir;
mod items;
mod lanes;
mod library;
mod limits;
#[cfg(test)]
mod listings;
mod lower;
mod names;
mod opt;
mod proofs;
#[cfg(test)]
mod survey;
mod syntax;
mod tables;
#[cfg(test)]
mod testing;
mod types;

use proc_macro::TokenStream;

/// Writes the derivative of a function, and leaves the function as it is.
///
/// Beside `fn f` it defines, in the type namespace:
///
/// | call | returns |
/// | --- | --- |
/// | `f::grad(args)` | the gradient: one entry per differentiable parameter, bare if there is one |
/// | `f::value_and_grad(args)` | `(value, gradient)` |
/// | `f::vjp(args, seed)` | `(value, gradient)`, for a seed shaped like the value |
/// | `f::pullback(args)` | `(value, closure)`; the closure maps any seed to a gradient |
/// | `f::grad_into(args, sinks)` | the value, having added the gradient into each `Some(buffer)` |
/// | `f::jacobian(args)` | one matrix per parameter, with a row for each float of the value |
/// | `f::jvp(args, tangents)` | `(value, tangent)`, with `forward` |
/// | `f::jacobian_into(args, entries)` | the value, having written one matrix to the slice, with `forward` |
/// | `f::hvp(args, direction)`, `f::hessian(args)` | the product and the matrix, with `order = 2` |
/// | `f::check(args)` | a report that compares the derivatives with central differences |
/// | `f::check_with(args, options)` | the same, with a step, tolerances, or along a random direction |
///
/// On an `impl` block, a trait or an inline module, it covers everything inside. A method `m` gets
/// the siblings `m_grad`, `m_value_and_grad` and so on. Every `impl` of an annotated trait needs
/// the attribute too.
///
/// A parameter is differentiable unless its type is made of integers, `bool`, `char` and strings,
/// or is bounded by `Write` or by a trait whose name contains `Rng`. The entry points treat closures
/// and iterators as constants.
///
/// | option | effect |
/// | --- | --- |
/// | `wrt(a, b)` | only these parameters are differentiable |
/// | `forward` | adds forward mode |
/// | `order = 2` | adds forward mode and second order, and lets a differentiable function call `f::grad` and `f::jvp` |
/// | `checkpoint` | a call keeps copies of its arguments in place of its record, and runs again when it is swept |
/// | `relaxed` | loops that run in lanes may use elementary functions within 1 ulp, and add their terms in another order |
/// | `explain` | a warning says why a loop, or the directions of a Jacobian, do not run in lanes |
/// | `trace_nan` | the first adjoint that is not finite panics, with its operation and line |
/// | `name = Other` | the entry points are `Other::grad` and so on, if `f` also names a module |
/// | `equivalent = expression` | other Rust that means the same, and is differentiated in place of the body |
/// | `rule = path` or a closure | your own derivative: it takes the arguments, and returns what `f::pullback` would |
/// | `skip`, on an item inside an annotated one | that item gets no derivative |
/// | `skip`, on a parameter or a type parameter | it is a constant |
#[proc_macro_attribute]
pub fn differentiable(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::expand(options.into(), item.into()).into()
}

/// The attribute with `trace_nan`, which the runtime's feature `trace-nan` gives the other's name.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn traced(options: TokenStream, item: TokenStream) -> TokenStream {
    let options = proc_macro2::TokenStream::from(options);
    expand::expand(quote::quote!(trace_nan, #options), item.into()).into()
}

/// Makes a struct or an enum `Name` differentiable, and defines `NameTangent` beside it.
///
/// The tangent has the same fields and variants. It is `Debug`, `Clone` and `PartialEq`, and can be
/// added, subtracted, negated, scaled by an `f64`, and compared by the macros of `approx`.
///
/// | in `#[differentiable(..)]` | on | effect |
/// | --- | --- | --- |
/// | `skip` | a field | the field is a constant, of any type |
/// | `boxed` | a field | its tangent is boxed, for a recursion that an alias hides |
/// | `tangent = Other` | the type | names the tangent type |
/// | `add_assign` | the type | `x += dx` and `x -= dx` take a tangent |
/// | `as = Type` | the type | differentiates a wrapper through `From` conversions to and from `Type` |
#[proc_macro_derive(Differentiable, attributes(differentiable))]
pub fn derive_differentiable(item: TokenStream) -> TokenStream {
    derive::expand(item.into()).into()
}

/// Lets the runtime's own items have the hidden names that annotated ones get.
#[doc(hidden)]
#[proc_macro]
pub fn hidden_names(code: TokenStream) -> TokenStream {
    proofs::definitions::hidden_names(code.into()).into()
}

/// Differentiates the runtime's equivalent definitions.
#[doc(hidden)]
#[proc_macro]
pub fn definitions(code: TokenStream) -> TokenStream {
    names::find_library();
    tables::definitions(code.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Gives a library's methods the derivatives of those definitions.
#[doc(hidden)]
#[proc_macro]
pub fn equivalents(code: TokenStream) -> TokenStream {
    names::find_library();
    tables::equivalents(code.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn swizzles(letters: TokenStream) -> TokenStream {
    names::find_library();
    let letters = syntax::fragments::spelled_out(letters.into());
    tables::swizzles(letters).unwrap_or_else(syn::Error::into_compile_error).into()
}
