//! The compiler behind `pullback::differentiable`. `docs/architecture.md` describes its passes.

mod analysis;
mod errors;
mod expand;
mod inline;
mod ir;
#[cfg(test)]
mod listings;
mod lower;
mod names;
mod reverse;
mod syntax;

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
/// | `f::check(args)` | a report that compares the gradient with central differences |
///
/// A parameter is differentiable unless its type is made of integers, `bool`, `char` and strings.
///
/// | option | effect |
/// | --- | --- |
/// | `wrt(a, b)` | only these parameters are differentiable |
/// | `name = Other` | the entry points are `Other::grad` and so on, if `f` also names a module |
/// | `#[differentiable(skip)]` on a parameter | that parameter is a constant |
#[proc_macro_attribute]
pub fn differentiable(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::expand(options.into(), item.into()).into()
}
