//! Jacobians and Hessians as ndarray's matrices.

use super::jacobians::{Jacobian, unit, write};
use super::products::{Noted, linear};
use super::{Arguments, Context, Driver, Entry, Layout, Parameters, Primal, PullbackOf, Request};
use crate::linear::sweep::{Discarding, Floats};
use alloc::vec::Vec;
use ndarray::{Array2, ArrayBase, Ix2, OwnedRepr, s};

/// `Array2<f64>`, without the projection that rustc would resolve at each mention.
pub type Matrix = ArrayBase<OwnedRepr<f64>, Ix2, f64>;

/// Cuts a matrix with so many `rows` into parts that have so many columns.
pub fn matrices<const N: usize>(entries: Vec<f64>, rows: usize, widths: [usize; N]) -> [Matrix; N] {
    let all = Array2::from_shape_vec((rows, widths.iter().sum()), entries);
    let (mut all, mut end) = (all.expect("each float of the arguments has a column"), 0);
    widths.map(|width| {
        end += width;
        match N {
            1 => core::mem::replace(&mut all, Array2::zeros((0, 0))),
            _ => all.slice(s![.., end - width..end]).as_standard_layout().into_owned(),
        }
    })
}

pub struct JacobianMatrices<const N: usize>;

/// For a function of `N` differentiable parameters.
#[inline]
pub fn for_jacobian<const N: usize, P: Layout, G>(
    may_push: bool,
) -> Request<JacobianMatrices<N>, P, G> {
    Request(may_push)
}

impl<const N: usize> Entry for JacobianMatrices<N> {
    type Input<P: Layout, G> = bool;
    type Output<X: 'static, G: 'static> = [Matrix; N];
}

impl<'t, const N: usize> Driver<'t> for JacobianMatrices<N> {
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
        Context { input: may_push, tape, names }: Context<'t, Self, P, V::Tangent>,
        zero: Self::Prepared<P>,
        value: &V,
        back: impl PullbackOf<P, V::Tangent> + 't,
    ) -> [Matrix; N] {
        let (mut widths, mut entries) = ([0; N], Vec::new());
        let mut unset = widths.iter_mut();
        P::count_floats(&zero.0, &mut |count| unset.next().into_iter().for_each(|it| *it = count));
        let context = Context { input: (&mut entries, may_push), tape, names };
        let rows = Jacobian::<Vec<f64>>::finish::<P, V>(context, zero, value, back);
        matrices(entries, rows, widths)
    }
}

pub fn square(entries: Vec<f64>) -> Matrix {
    let side = entries.len().isqrt();
    let [all] = matrices(entries, side, [side]);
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
            write(row.into_iter(), hessian.times(unit(&hessian.zero.0, at), None, sweep));
        }
        // If the function itself has a kink, each row has followed a piece of its own.
        if hessian.curvature.has_kinks() {
            all = Array2::from_shape_fn(all.dim(), |(i, j)| all[[i, j]].midpoint(all[[j, i]]));
        }
        all
    }
}
