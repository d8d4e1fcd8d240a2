//! Checks of derivatives that are written by hand.

use super::checker::Checker;
use super::{Options, Report};
use crate::data::{Differentiable, Perturb, Source, perturbed};
use crate::drivers::listing::{Listing, tangent_from};
use alloc::borrow::ToOwned;
use alloc::vec;
use core::borrow::Borrow;

/// Checks the `gradient` of the sum of the outputs of `function`, at `x`.
///
/// `x` is any differentiable data: a float, a slice, an array, a tuple of them, or a type with the
/// derive. The gradient is anything of the same shape, such as a tangent or another such value.
///
/// ```
/// let report = pullback::check::gradient(|x| x.sin(), |x| x.cos(), &0.3_f64);
/// report.assert_passed();
/// ```
pub fn gradient<X, Y, G>(
    function: impl FnMut(&X) -> Y,
    gradient: impl FnOnce(&X) -> G,
    x: &X,
) -> Report
where
    X: Differentiable + ToOwned<Owned: Perturb> + ?Sized,
    Y: Differentiable,
    G: Differentiable,
{
    gradient_with(function, gradient, x, Options::new())
}

/// As [`gradient`], with options.
pub fn gradient_with<X, Y, G>(
    mut function: impl FnMut(&X) -> Y,
    gradient: impl FnOnce(&X) -> G,
    x: &X,
    options: Options,
) -> Report
where
    X: Differentiable + ToOwned<Owned: Perturb> + ?Sized,
    Y: Differentiable,
    G: Differentiable,
{
    let (mut checker, gradient) = (checker(x, options), gradient(x));
    let sum = &mut |mut source: Source, listing: &mut Listing| {
        listing.push_sum(&function(perturbed(x, &mut source).borrow()));
    };
    checker.gradient(sum, &mut |_, listing| listing.push(&gradient));
    checker.report()
}

/// Checks a vector-Jacobian product at `x`. `vjp` maps `x`, and a seed in the shape of the value of
/// `function`, to a gradient in the shape of `x`.
///
/// ```
/// let polar = |x: &[f64; 2]| (x[0] * x[1].cos(), x[0] * x[1].sin());
/// let vjp = |x: &[f64; 2], (a, b): (f64, f64)| {
///     let (sin, cos) = x[1].sin_cos();
///     [a * cos + b * sin, x[0] * (b * cos - a * sin)]
/// };
/// pullback::check::vjp(polar, vjp, &[2.0, 0.3]).assert_passed();
/// ```
pub fn vjp<X, Y, G>(
    function: impl FnMut(&X) -> Y,
    vjp: impl FnMut(&X, Y::Tangent) -> G,
    x: &X,
) -> Report
where
    X: Differentiable + ToOwned<Owned: Perturb> + ?Sized,
    Y: Differentiable,
    G: Differentiable,
{
    vjp_with(function, vjp, x, Options::new())
}

/// As [`vjp`], with options.
pub fn vjp_with<X, Y, G>(
    mut function: impl FnMut(&X) -> Y,
    mut vjp: impl FnMut(&X, Y::Tangent) -> G,
    x: &X,
    options: Options,
) -> Report
where
    X: Differentiable + ToOwned<Owned: Perturb> + ?Sized,
    Y: Differentiable,
    G: Differentiable,
{
    let (mut checker, value) = (checker(x, options), function(x));
    checker.reverse(
        &mut |mut source, listing| listing.push(&function(perturbed(x, &mut source).borrow())),
        None,
        &mut |source, listing| listing.push(&vjp(x, tangent_from(&value, source))),
    );
    checker.report()
}

/// Checks a `jacobian` at `x`: an `Array2` or a list of rows, with a row for each float of the value
/// of `function` and a column for each float of `x`.
///
/// ```
/// let function = |x: &[f64; 2]| [x[0] * x[1], x[1].exp()];
/// let jacobian = |x: &[f64; 2]| [[x[1], x[0]], [0.0, x[1].exp()]];
/// pullback::check::jacobian(function, jacobian, &[2.0, 0.3]).assert_passed();
/// ```
pub fn jacobian<X, Y, J>(
    function: impl FnMut(&X) -> Y,
    jacobian: impl FnOnce(&X) -> J,
    x: &X,
) -> Report
where
    X: Differentiable + ToOwned<Owned: Perturb> + ?Sized,
    Y: Differentiable,
    J: Differentiable,
{
    jacobian_with(function, jacobian, x, Options::new())
}

/// As [`jacobian`], with options.
pub fn jacobian_with<X, Y, J>(
    mut function: impl FnMut(&X) -> Y,
    jacobian: impl FnOnce(&X) -> J,
    x: &X,
    options: Options,
) -> Report
where
    X: Differentiable + ToOwned<Owned: Perturb> + ?Sized,
    Y: Differentiable,
    J: Differentiable,
{
    let mut checker = checker(x, options);
    checker.matrix(
        &mut |mut source, listing| listing.push(&function(perturbed(x, &mut source).borrow())),
        &Listing::of(|listing| listing.push(&jacobian(x))),
    );
    checker.report()
}

fn checker<X: Differentiable + ?Sized>(x: &X, options: Options) -> Checker {
    Checker::new(options, vec!["x"], Listing::of(|listing| listing.push(x)))
}
