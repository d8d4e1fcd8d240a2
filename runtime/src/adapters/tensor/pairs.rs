//! Functions of two elements, with broadcasting both ways.

use super::broadcast::{Broadcast, common_shape, expect_common_shape};
use super::flat::{Buffer, Flat, dim};
use super::kinks;
use super::primitive::n;
use crate::adapters::arrays::Tensor;
use crate::data::Real;
use crate::data::wide::wide;
use crate::linear::sweep::{Kink, KinkInput, SecondPartials};
use crate::linear::twins::call::Call;
use crate::scalar::floats::FloatRules;
use crate::scalar::partials::{Partials, hvp, note, triangle};
use crate::tape::Tape;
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

    /// Each of `factors` times the partial by operand `AT`. `rule` is that of a method of floats,
    /// which knows the kinks.
    fn terms<const AT: usize, F: Real>(
        &self,
        ([a, b], tape): ([&[F]; 2], &Tape),
        factors: &[F],
        rule: impl Fn(F, F, Call) -> (F, Partials<F, 2>),
    ) -> Buffer<F> {
        if factors.is_empty() {
            return Buffer::empty();
        }
        let mut terms = self.0.spread(a);
        for ((a, &b), &factor) in terms.iter_mut().zip(&*self.1.spread(b)).zip(factors) {
            *a = rule(*a, b, Call::new(tape, 1 << AT)).1.term(AT, factor);
        }
        terms
    }

    /// Runs `rule` on each pair, and shows what it notes for second order.
    fn noted<F: Real, R>(
        &self,
        ([a, b], tape): ([&[F]; 2], &Tape),
        rule: impl Fn(F, F, Call) -> R,
        mut read: impl FnMut(usize, SecondPartials),
    ) {
        let noting = tape.start_second_partials();
        for (&a, &b) in self.0.spread(a).iter().zip(&*self.1.spread(b)) {
            rule(a, b, Call::new(tape, !0).curving());
        }
        let all = noting.finish();
        SecondPartials::each_of(&all, triangle(2))
            .enumerate()
            .for_each(|(at, noted)| read(at, noted));
    }

    /// The terms of second order for each operand.
    fn curved<F: Real, R>(
        &self,
        point: ([&[F]; 2], &Tape),
        seed: &[F],
        [ta, tb]: [&[F]; 2],
        rule: impl Fn(F, F, Call) -> R,
    ) -> [Buffer<F>; 2] {
        let tangents = [self.0.spread_lazy(ta), self.1.spread_lazy(tb)];
        let (mut for_a, mut for_b) = (Buffer::zeros(seed.len()), Buffer::zeros(seed.len()));
        self.noted(point, rule, |at, noted| {
            let tangent = |side: usize| tangents[side].get(at).copied().unwrap_or_default();
            [for_a[at], for_b[at]] = hvp(noted, seed[at], [tangent(0), tangent(1)]);
        });
        [self.0.sum_owned(for_a), self.1.sum_owned(for_b)]
    }

    fn kinks<F: Real, R>(
        &self,
        point @ ([a, b], _): ([&[F]; 2], &Tape),
        rule: impl Fn(F, F, Call) -> R,
    ) -> Vec<Kink> {
        let (mut found, pairs) = (Vec::new(), [self.0.spread(a), self.1.spread(b)]);
        // Each is at a tie or at zero.
        if pairs[0].iter().zip(&*pairs[1]).any(|(a, b)| a == b || a.is_zero()) {
            let positions = [(&self.0, a), (&self.1, b)]
                .map(|(broadcast, list)| broadcast.spread_owned(Buffer::collect(0..list.len())));
            self.noted(point, rule, |output, noted| {
                let input = |operand: usize| KinkInput { operand, at: positions[operand][output] };
                found.extend(noted.kinks().map(|kink| kink.renamed(input).of(output)));
            });
        }
        found
    }
}

macro_rules! pairs {
    ($($(#[$doc:meta])* $name:ident($a:ident, $b:ident): $value:expr, $rule:path;)*) => {$(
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
                save(call) {
                    let (pair, point) = (call.tape.own(pair), ([kept, $b.keep(call)], call.tape));
                    let ties = kinks::kept(call, || pair.kinks(point, $rule));
                }
                pullback(seed => da, db) {
                    da.give(|| pair.0.sum_owned(pair.terms::<0, _>(point, &seed, $rule)));
                    db.give(|| pair.1.sum_owned(pair.terms::<1, _>(point, &seed, $rule)));
                }
                push(ta, tb) {
                    let by_a = pair.terms::<0, _>(point, &pair.0.spread_lazy(ta), $rule);
                    by_a.plus(pair.terms::<1, _>(point, &pair.1.spread_lazy(tb), $rule))
                }
                curve(seed, [ta, tb] => da, db) {
                    let [for_a, for_b] = pair.curved(point, &seed, [ta, tb], $rule);
                    da.give(|| for_a);
                    db.give(|| for_b);
                }
                kinks(ties)
            }
        }
    )*};
}

pairs! {
    /// [`f64::max`] of each pair, with broadcasting. A tie gives half of the gradient to each.
    maximum(a, b): a.max(b), F::partials_of_max;
    /// [`f64::min`] of each pair, with broadcasting. A tie gives half of the gradient to each.
    minimum(a, b): a.min(b), F::partials_of_min;
    /// [`f64::powf`] of each pair, with broadcasting.
    pow(base, exponent): base.powf(exponent), F::differentiable_powf;
    /// [`f64::atan2`] of each pair, with broadcasting.
    atan2(y, x): y.atan2(x), F::differentiable_atan2;
    /// `x` above 0, and else `slopes * x`, with broadcasting.
    prelu(x, slopes): leak(x, slopes), differentiable_leak;
}

#[inline(always)]
fn leak<F: Real>(x: F, slope: F) -> F {
    if x > n(0.0) { x } else { x * slope }
}

#[inline(always)]
fn differentiable_leak<F: Real>(x: F, slope: F, call: Call) -> (F, Partials<F, 2>) {
    let is_above = x > n(0.0);
    if call.curves() {
        let kink = x.is_zero().then(|| Kink::curved_corner(0, [slope.widened(), 1.0], (1, -1.0)));
        note(call, &[0.0, f64::from(!is_above)].map(wide), 2, kink);
    }
    (leak(x, slope), Partials(if is_above { [n(1.0), n(0.0)] } else { [slope, x] }))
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
        push((), ta, tb) {
            masked(&pair.0.spread_lazy(ta), mask, true)
                .plus(masked(&pair.1.spread_lazy(tb), mask, false))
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
