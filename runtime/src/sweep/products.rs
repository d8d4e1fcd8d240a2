//! Jacobians and Hessians, from any number of sweeps over one record.

use super::curvature::{Borrowed, Parked};
use super::floats::{Discarding, Floats};
use super::{Curvature, Pullback, Way};
use crate::tape::Tape;
use alloc::vec::Vec;

/// A pullback whose sinks are all parts of one lazy `X`.
pub trait Linear<G, X>: Fn(Way<G>, &mut X) -> Option<G> {}

impl<G, X, F: Fn(Way<G>, &mut X) -> Option<G>> Linear<G, X> for F {}

/// Tells a closure the types of its parameters. `gradient` has zeros in the shapes of the arguments.
#[inline(always)]
pub fn linear<G, X, F: Fn(Way<G>, &mut X) -> Option<G>>(_seed: &G, _gradient: &X, sweep: F) -> F {
    sweep
}

#[inline(always)]
pub fn sweep<G: Floats, Sinks>(
    pullback: impl Pullback<G, Sinks>,
    way: Way<G>,
    sinks: Sinks,
) -> Option<G> {
    match way {
        Way::Pull(seed, bend) => pullback.pull_with(seed, sinks, bend),
        Way::Push(bend) => return Some(pullback.push(G::blank(), sinks, bend)),
    }
    None
}

/// The second derivative of a function's outputs, weighted by a seed.
pub struct Hessian<X: Floats> {
    curvature: Borrowed,
    /// Zeros in the shapes of the arguments.
    zero: Discarding<X>,
}

impl<X: Floats> Hessian<X> {
    /// Also returns the gradient.
    #[inline]
    pub fn new<G>(seconds: Vec<f64>, seed: G, zero: X, sweep: impl Linear<G, X>) -> (Self, X) {
        let (curvature, mut gradient) = (Borrowed::new(seconds), X::blank());
        sweep(Way::Pull(seed, Some(&*curvature)), &mut gradient);
        let gradient = zero.clone().plus(gradient);
        (Hessian { curvature, zero: Discarding(zero) }, gradient)
    }

    /// As [`along`], in the shapes of the arguments.
    pub fn along<G: Floats>(&self, direction: X, seed: G, sweep: impl Linear<G, X>) -> (G, X) {
        let (tangent, product) = along(&self.curvature, direction, seed, sweep);
        (tangent, self.zero.0.clone().plus(product))
    }

    /// For the twin of a gradient, whose adjoints may be lazy.
    #[inline]
    pub fn park(self, tape: &Tape) -> Parked<'_> {
        self.curvature.park(tape)
    }
}

impl Parked<'_> {
    #[inline]
    pub fn along<G: Floats, X: Floats>(
        self,
        direction: X,
        seed: G,
        sweep: impl Linear<G, X>,
    ) -> (G, X) {
        self.with(|curvature| along(curvature, direction, seed, sweep))
    }
}

/// The tangents of the value and of the gradient, along `direction`. The second also has the
/// gradient for `seed`.
#[inline]
fn along<G: Floats, X: Floats>(
    curvature: &Curvature,
    mut direction: X,
    seed: G,
    sweep: impl Linear<G, X>,
) -> (G, X) {
    let (bend, mut product) = (Some(curvature), X::blank());
    let tangent = curvature.along(|| sweep(Way::Push(bend), &mut direction));
    direction.discard_floats();
    sweep(Way::Pull(seed, bend), &mut product);
    (tangent.unwrap_or_else(G::blank), product)
}

#[cfg(feature = "ndarray")]
pub use matrices::*;

#[cfg(feature = "ndarray")]
mod matrices {
    use super::*;
    use ndarray::{Array2, ArrayViewMut1, s};

    pub type Matrix = Array2<f64>;

    /// The tangent in the shape of `zero` whose float number `at` is 1.
    fn unit<G: Floats>(zero: &G, at: usize) -> G {
        let (mut unit, mut numbers) = (zero.clone(), 0..);
        unit.set(&mut || f64::from(numbers.next() == Some(at)));
        unit
    }

    fn write(mut line: ArrayViewMut1<f64>, tangent: impl Floats) {
        let mut entries = line.iter_mut();
        // Adding zero turns the negative zero of a lazy tangent into a positive one.
        tangent.visit(&mut |float| entries.next().into_iter().for_each(|it| *it = float + 0.0));
        tangent.discard_floats();
    }

    /// One block for each of `widths`. A forward sweep gives a column, and a reverse one a row.
    pub fn jacobian<G: Floats, X: Floats, const N: usize>(
        (seed, gradient): (G, X),
        widths: [usize; N],
        may_push: bool,
        sweep: impl Linear<G, X>,
    ) -> [Array2<f64>; N] {
        let (Discarding(seed), Discarding(gradient)) = &(Discarding(seed), Discarding(gradient));
        let mut all = Array2::zeros((seed.count(), gradient.count()));
        if may_push && all.ncols() < all.nrows() {
            for (at, column) in all.columns_mut().into_iter().enumerate() {
                let tangent = sweep(Way::Push(None), &mut Discarding(unit(gradient, at)).0);
                write(column, seed.clone().plus(tangent.unwrap_or_else(G::blank)));
            }
        } else {
            for (at, row) in all.rows_mut().into_iter().enumerate() {
                let mut lazy = X::blank();
                sweep(Way::Pull(unit(seed, at), None), &mut lazy);
                write(row, gradient.clone().plus(lazy));
            }
        }
        let mut end = 0;
        widths.map(|width| {
            end += width;
            all.slice(s![.., end - width..end]).as_standard_layout().into_owned()
        })
    }

    impl<X: Floats> Hessian<X> {
        pub fn matrix<G: Floats>(&self, sweep: impl Linear<G, X>) -> Array2<f64> {
            let mut all = Array2::zeros([self.zero.0.count(); 2]);
            for (at, row) in all.rows_mut().into_iter().enumerate() {
                write(row, self.along(unit(&self.zero.0, at), G::blank(), &sweep).1);
            }
            all
        }
    }
}
