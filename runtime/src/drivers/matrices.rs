//! Jacobians and Hessians, from any number of sweeps over one record.

use super::products::{Linear, Noted, linear};
use super::{Arguments, Context, Driver, Entry, Layout, Parameters, Primal, PullbackOf, Request};
use crate::linear::sweep::{Discarding, Floats, Way};
use ndarray::{Array2, ArrayBase, ArrayViewMut1, Ix2, OwnedRepr, s};

/// `Array2<f64>`, without the projection that rustc would resolve at each mention.
pub type Matrix = ArrayBase<OwnedRepr<f64>, Ix2, f64>;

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

pub struct Jacobian<const N: usize>;

/// For a function of `N` differentiable parameters.
#[inline]
pub fn for_jacobian<const N: usize, P: Layout, G>(may_push: bool) -> Request<Jacobian<N>, P, G> {
    Request(may_push)
}

impl<const N: usize> Entry for Jacobian<N> {
    type Input<P: Layout, G> = bool;
    type Output<X: 'static, G: 'static> = [Matrix; N];
}

impl<'t, const N: usize> Driver<'t> for Jacobian<N> {
    type Prepared<P: Parameters> = Discarding<P::Gradient>;

    #[inline]
    fn prepare<P: Parameters, G>(
        _: &Context<'t, Self, P, G>,
        arguments: impl Arguments<P>,
    ) -> Self::Prepared<P> {
        Discarding(arguments.zeros())
    }

    #[inline]
    fn finish<P: Parameters, V: Primal>(
        Context { input: may_push, tape, .. }: Context<'t, Self, P, V::Tangent>,
        zero: Self::Prepared<P>,
        value: &V,
        back: impl PullbackOf<P, V::Tangent> + 't,
    ) -> [Matrix; N] {
        let all = jacobian(&Discarding(value.tangent_of(0.0)).0, &zero.0, may_push, linear(back));
        tape.expect_no_refusal(&all);
        let (mut widths, mut end) = ([0; N], 0);
        let mut unset = widths.iter_mut();
        P::count_floats(&zero.0, &mut |count| unset.next().into_iter().for_each(|it| *it = count));
        widths.map(|width| {
            end += width;
            all.slice(s![.., end - width..end]).as_standard_layout().into_owned()
        })
    }
}

/// `seed` and `gradient` are zeros. A forward sweep gives a column, and a reverse one a row.
fn jacobian<G: Floats, X: Floats>(
    seed: &G,
    gradient: &X,
    may_push: bool,
    sweep: impl Linear<G, X>,
) -> Matrix {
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
    all
}

pub struct HessianMatrix;

#[inline]
pub fn for_hessian<P: Layout, G>() -> Request<HessianMatrix, P, G> {
    Request(())
}

impl Entry for HessianMatrix {
    type Input<P: Layout, G> = ();
    type Output<X: 'static, G: 'static> = Matrix;
}

impl<'t> Driver<'t> for HessianMatrix {
    type Prepared<P: Parameters> = Noted<'t, P::Gradient>;

    #[inline]
    fn prepare<P: Parameters, G>(
        context: &Context<'t, Self, P, G>,
        arguments: impl Arguments<P>,
    ) -> Self::Prepared<P> {
        Noted::start(context.tape, arguments.zeros())
    }

    #[inline]
    fn finish<P: Parameters, V: Primal>(
        _: Context<'t, Self, P, V::Tangent>,
        noted: Self::Prepared<P>,
        value: &V,
        back: impl PullbackOf<P, V::Tangent> + 't,
    ) -> Matrix {
        let sweep = linear(back);
        let (hessian, gradient) = noted.hessian(value.tangent_of(1.0), sweep);
        gradient.discard_floats();
        let mut all = Array2::zeros([hessian.zero.0.count(); 2]);
        for (at, row) in all.rows_mut().into_iter().enumerate() {
            write(row, hessian.times(unit(&hessian.zero.0, at), None, sweep));
        }
        // If the function itself has a kink, each row has followed a piece of its own.
        if hessian.curvature.has_kinks() {
            all = Array2::from_shape_fn(all.dim(), |(i, j)| all[[i, j]].midpoint(all[[j, i]]));
        }
        all
    }
}
