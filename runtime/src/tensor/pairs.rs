//! Functions of two elements, with broadcasting both ways.

use super::broadcast::{Broadcast, common_shape, expect_common_shape};
use super::flat::{Buffer, Flat, dim};
use super::primitive::{n, times};
use crate::adjoint::slot::Sink;
use crate::arrays::Tensor;
use crate::data::Real;
use crate::rules::floats::FloatRules;
use crate::sweep::Pullback;
use ndarray::{Array, DimMax};

/// How two operands fill the shape of the result.
struct Pair(Broadcast, Broadcast);

impl Pair {
    fn new(a: &[usize], b: &[usize], shape: &[usize]) -> Self {
        Pair(Broadcast::new(a, shape), Broadcast::new(b, shape))
    }

    fn apply<F: Real>(&self, a: Buffer<F>, b: &[F], f: impl Fn(F, F) -> F) -> Buffer<F> {
        let mut y = self.0.spread_owned(a);
        y.iter_mut().zip(&*self.1.spread(b)).for_each(|(a, &b)| *a = f(*a, b));
        y
    }

    /// `term` maps an adjoint and the two operands to what one of them gains.
    fn terms<F: Real>(
        &self,
        a: &[F],
        b: &[F],
        seed: &[F],
        term: impl Fn(F, F, F) -> F,
    ) -> Buffer<F> {
        let mut terms = self.0.spread(a);
        for ((a, &b), &d) in terms.iter_mut().zip(&*self.1.spread(b)).zip(seed) {
            *a = term(d, *a, b);
        }
        terms
    }
}

/// The adjoints of the arguments of a method of floats, whose rule knows the kinks.
#[inline(always)]
fn by_rule<F: Real>(
    seed: F,
    (_, back): (F, impl for<'a> Pullback<F, (Sink<'a, F>, Sink<'a, F>)>),
) -> (F, F) {
    let (mut da, mut db) = (F::zero(), F::zero());
    back.pull(seed, (Sink::Exact(&mut da), Sink::Exact(&mut db)));
    (da, db)
}

macro_rules! pairs {
    ($(
        $(#[$doc:meta])* $name:ident($a:ident, $b:ident): $value:expr,
        |$d:ident, $call:pat_param| $pull:expr;
    )*) => {$(
        primitive! {
            $(#[$doc])*
            pub fn $name<F: Real, D, E, O>(
                $a: impl Tensor<Elem = F, Dim = D>,
                $b: impl Tensor<Elem = F, Dim = E>,
            ) -> Array<F, O> where [D: DimMax<E, Output = O>] {
                first(call) { let kept = Flat::of(&$a).keep(call); }
                value(y) {
                    let ($a, $b) = (Flat::of($a), Flat::of($b));
                    let shape = expect_common_shape($a.shape(), $b.shape());
                    let pair = Pair::new($a.shape(), $b.shape(), &shape);
                    let y = pair.apply($a.into_buffer(), &$b, |$a, $b| $value).shaped(dim(&shape));
                }
                save(call) { let (pair, $b, $call) = (call.tape.own(pair), $b.keep(call), call); }
                pullback(seed => da, db) {
                    da.give(|| pair.0.sum_owned(pair.terms(kept, $b, &seed, |$d, $a, $b| $pull.0)));
                    db.give(|| pair.1.sum_owned(pair.terms(kept, $b, &seed, |$d, $a, $b| $pull.1)));
                }
            }
        }
    )*};
}

pairs! {
    /// [`f64::max`] of each pair, with broadcasting. A tie gives half of the gradient to each.
    maximum(a, b): a.max(b), |d, call| by_rule(d, a.differentiable_max(b, call));
    /// [`f64::min`] of each pair, with broadcasting. A tie gives half of the gradient to each.
    minimum(a, b): a.min(b), |d, call| by_rule(d, a.differentiable_min(b, call));
    /// [`f64::powf`] of each pair, with broadcasting.
    pow(base, exponent): base.powf(exponent),
        |d, call| by_rule(d, base.differentiable_powf(exponent, call));
    /// [`f64::atan2`] of each pair, with broadcasting.
    atan2(y, x): y.atan2(x), |d, call| by_rule(d, y.differentiable_atan2(x, call));
    /// `x` above 0, and else `slopes * x`, with broadcasting.
    prelu(x, slopes): if x > n(0.0) { x } else { x * slopes },
        |d, _| if x > n(0.0) { (d, n(0.0)) } else { (times(d, slopes), times(d, x)) };
}

primitive! {
    /// `a` where `mask` is true and `b` elsewhere, with all three broadcast. What is not taken gets
    /// a gradient of exactly 0, so a NaN there poisons nothing.
    pub fn select<F: Real, M, D, E, O>(
        mask: impl Tensor<Elem = bool, Dim = M>,
        a: impl Tensor<Elem = F, Dim = D>,
        b: impl Tensor<Elem = F, Dim = E>,
    ) -> Array<F, O> where [D: DimMax<E, Output: DimMax<M, Output = O>>] {
        value(y) {
            let (mask, a, b) = (mask.as_array(), Flat::of(a), Flat::of(b));
            let shape = shape_of_choice(mask.shape(), a.shape(), b.shape());
            let pair = Pair::new(a.shape(), b.shape(), &shape);
            let to_shape = Broadcast::new(mask.shape(), &shape);
            let mask = to_shape.spread_owned(Buffer::collect(mask.iter().copied()));
            let mut y = pair.0.spread_owned(a.into_buffer());
            for ((a, &b), &takes_a) in y.iter_mut().zip(&*pair.1.spread(&b)).zip(&*mask) {
                *a = if takes_a { *a } else { b };
            }
            let y = y.shaped(dim(&shape));
        }
        save(call) { let (pair, mask) = (call.tape.own(pair), mask.keep(call)); }
        pullback(seed => (), da, db) {
            da.give(|| pair.0.sum_owned(masked(&seed, mask, true)));
            db.give(|| pair.1.sum_owned(masked(&seed, mask, false)));
        }
    }
}

#[track_caller]
fn shape_of_choice(mask: &[usize], a: &[usize], b: &[usize]) -> Vec<usize> {
    match common_shape(mask, &expect_common_shape(a, b)) {
        Some(shape) => shape,
        None => panic!("a mask of shape {mask:?} does not broadcast with shapes {a:?} and {b:?}"),
    }
}

fn masked<F: Real>(seed: &[F], mask: &[bool], taken: bool) -> Buffer<F> {
    Buffer::collect(seed.iter().zip(mask).map(|(&d, &it)| if it == taken { d } else { n(0.0) }))
}
