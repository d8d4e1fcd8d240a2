//! The numbers that sum up a matrix, or compare two.

use super::applied::{Of, applied};
use super::data::{Owned, Storage};
use super::defined::{Defined, defined};
use super::dense::{Entries, Fixed, Operand};
use super::elementwise::{Additive, additive};
use super::formulas::{Evaluation, Gradient};
use super::jets::{Jet, Table, sign};
use super::linear::Entry;
use super::norms::{Norm, This};
use super::wrappers::Composed;
use crate::data::zeros::times;
use crate::data::{Differentiable, Real};
use crate::dense::reductions::{Moment, Product, Reduction};
use crate::dense::rule::{Rule, Sizes, Sums, Tangents};
use crate::dense::sums::add_to;
use crate::linear::sweep::Kink;
use crate::linear::twins::call::Call;
use crate::scalar::operators::op;
use nalgebra::constraint::{DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::{Dim, Matrix, RealField};

/// The entry that nalgebra's fold ends with: the first on a tie, and the later one beside a NaN.
#[inline]
fn extreme<'a, 't, F: Real, I: Iterator<Item = &'a F>>(
    entries: impl Fn() -> I,
    (is_max, by_size): (bool, bool),
    call: Call<'t>,
) -> Extreme<'t> {
    let (all, sign) =
        (|| entries().map(|it| it.widened()).enumerate(), if is_max { 1.0 } else { -1.0 });
    let key = |x: f64| (if by_size { x.abs() } else { x }) * sign;
    let found = all().reduce(|best, next| if key(best.1) >= key(next.1) { best } else { next });
    let (at, entry) = found.unwrap_or((0, 0.0));
    let (weight, is_flat) =
        (|x: f64| if by_size { x.signum() } else { 1.0 }, by_size && entry == 0.0);
    let kink = call.curves().then(|| {
        let ties = Vec::from_iter(all().filter(|&(_, x)| key(x) == key(entry)));
        match (ties.len(), is_flat) {
            (1, true) => Some(Kink::norm([at])),
            (2.., true) => Some(Kink::size(ties.iter().map(|&(at, _)| at), sign)),
            (2.., false) => Some(
                Kink::largest(ties.iter().map(|&(at, x)| [(at, sign * weight(x))])).times(sign),
            ),
            _ => None,
        }
    });
    let entry = Entry((found.is_some() && !is_flat).then_some((at, weight(entry))));
    Extreme(entry, kink.flatten().map(|kink| call.tape.own(kink)))
}

#[derive(Clone, Copy)]
pub struct Extreme<'t>(Entry, Option<&'t Kink>);

impl<F: Real> Rule<F> for Extreme<'_> {
    const SCALES: bool = false;
    const HAS_KINKS: bool = true;

    #[inline(always)]
    fn pull(&self, sizes: Sizes, seed: &[F], sums: Sums<F>) {
        self.0.pull(sizes, seed, sums);
    }

    #[inline(always)]
    fn push(&self, sizes: Sizes, tangents: Tangents<F>, result: &mut [F]) {
        self.0.push(sizes, tangents, result);
    }

    fn kinks(&self, _: Sizes) -> Vec<Kink> {
        Vec::from_iter(self.1.cloned())
    }
}

twins! {
    Extremes<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> for Matrix<F, R, C, S>, |m, value, call| {
        differentiable_max = max() -> F where [F: RealField] => Extreme<'t> = extreme(|| m.iter(), (true, false), call);
        differentiable_min = min() -> F where [F: RealField] => Extreme<'t> = extreme(|| m.iter(), (false, false), call);
        differentiable_amax = amax() -> F where [F: RealField] => Extreme<'t> = extreme(|| m.iter(), (true, true), call);
        differentiable_amin = amin() -> F where [F: RealField] => Extreme<'t> = extreme(|| m.iter(), (false, true), call);
        differentiable_variance = variance() -> F where [F: RealField]
            => Reduced<Moment<F>, This<'t, F, R, C, S>> = Reduced(Moment(F::zero()), m.kept(call.tape));
        differentiable_product = product() -> F
            => Reduced<Product, This<'t, F, R, C, S>> = Reduced(Product, m.kept(call.tape));
    }
}

/// A [`Reduction`] of the entries that it keeps.
#[derive(Clone, Copy)]
pub struct Reduced<R, A>(R, A);

impl<F: Real, R: Reduction<F>, A: Entries<F>> Rule<F> for Reduced<R, A> {
    fn pull(&self, _: Sizes, seed: &[F], [sum, _]: Sums<F>) {
        add_to(sum.unwrap_or_default(), &self.0.pulled(seed[0], self.1.as_ref()));
    }

    fn push(&self, _: Sizes, [tangent, _]: Tangents<F>, result: &mut [F]) {
        result[0] += self.0.pushed(self.1.as_ref(), tangent.unwrap_or_default());
    }

    fn curves(&self) -> bool {
        true
    }

    fn hvp(&self, _: Sizes, seed: &[F], [tangent, _]: Tangents<F>, [sum, _]: [&mut [F]; 2]) {
        add_to(sum, &self.0.curved(seed[0], self.1.as_ref(), tangent.unwrap_or_default()));
    }
}

/// `x` over its norm of order `p`, and the reciprocal of that. Both are 0 at the origin.
fn normalised(x: &Jet, p: f64) -> [Jet; 2] {
    // So that no power overflows.
    let largest = x.value.largest();
    let share = if largest == 0.0 { 0.0 } else { 1.0 / largest };
    let over = x.scaled(share).power(p).sum().power(-1.0 / p).scaled(share);
    [x.each(&over), over]
}

fn lp_norm(x: Table, p: f64, curves: bool) -> Evaluation {
    let slope = move |x: f64, _| {
        [times(sign(x), x.abs().powf(p - 1.0)), times(p - 1.0, x.abs().powf(p - 2.0))]
    };
    let zeros = (0..x.entries.len()).filter(|&at| x.entries[at] == 0.0);
    // No function is smooth across the kink of any other order.
    let kinks = match curves {
        true if p == 1.0 => zeros.map(|at| Kink::norm([at])).collect(),
        true if p == 2.0 && x.largest() == 0.0 => vec![Kink::norm(zeros)],
        _ => Vec::new(),
    };
    let gradient = Gradient(move |x: &[Jet]| vec![normalised(&x[0], p)[0].map(&slope)]);
    Evaluation::of(gradient, x).with_kinks(kinks)
}

/// Between parallel vectors, it is the length of the difference in how their directions turn.
fn kink_of_angle(vectors: &[(Table, bool)], is_acute: bool) -> Option<Kink> {
    let [[a, over_a], [b, over_b]] =
        [0, 1].map(|at| normalised(&vectors[at].0.clone().into(), 2.0).map(|it| it.value.entries));
    let (sign, count) = (if is_acute { 1.0 } else { -1.0 }, a.len());
    let weights = [*over_a.first()?, -sign * over_b.first()?];
    let varied = (0..2).filter(|&side| vectors[side].1).enumerate();
    let turn = |at| varied.clone().map(move |(number, side)| (number * count + at, weights[side]));
    let is_parallel = a.iter().zip(&b).all(|(a, b)| *a == sign * b);
    is_parallel.then(|| Kink::length((0..count).map(turn)).across(a).times(sign))
}

/// By the shorter chord, since the slope of `acos` loses its digits near 0 and a half turn.
fn angle(vectors: Vec<(Table, bool)>, is_acute: bool, curves: bool) -> Evaluation {
    let away = move |[a, over]: &[Jet; 2], [b, _]: &[Jet; 2]| {
        let chord = b.clone().plus(if is_acute { -1.0 } else { 1.0 }, a);
        normalised(&(a.each(&a.dot(&chord)) - chord), 2.0)[0].each(over)
    };
    let gradient = move |x: &[Jet]| {
        let [a, b] = [0, 1].map(|at| normalised(&x[at], 2.0));
        vec![away(&a, &b), away(&b, &a)]
    };
    if vectors.iter().any(|(vector, _)| vector.largest() == 0.0) {
        return Evaluation::default();
    }
    let kink = curves.then(|| kink_of_angle(&vectors, is_acute)).flatten();
    Evaluation::new(Box::new(Gradient(gradient)), vectors).with_kinks(Vec::from_iter(kink))
}

type Distance<'t, F, R, C, S, B> = Composed<
    Of<F, Additive<F, op::Sub>, Matrix<F, R, C, S>, Matrix<F, R, C, S>, B>,
    Of<F, Norm<F, This<'t, F, R, C, S>>, F, Matrix<F, R, C, S>>,
    Owned<F, R, C, S>,
>;

bounded! {
    Reductions[R: Dim, C: Dim, S: Storage<F, R, C>][R, C, S] for Matrix<F, R, C, S> where [] {
        fn differentiable_lp_norm['t](&self, p: i32, call: Call<'t>) -> (F, Defined<'t, F, (Owned<F, R, C, S>, Fixed)>) {
            (self.lp_norm(p), defined(call, lp_norm(Table::of(self), p.into(), call.curves())))
        }

        fn differentiable_angle['t, R2: Dim, C2: Dim, S2: Storage<F, R2, C2>](&self, other: &Matrix<F, R2, C2, S2>, call: Call<'t>)
            -> (F, Defined<'t, F, (Owned<F, R, C, S>, Owned<F, R2, C2, S2>)>)
            where [ShapeConstraint: DimEq<R, R2> + DimEq<C, C2>]
        {
            let value = self.angle(other);
            let vectors = vec![(Table::of(self), call.wants(0)), (Table::of(other), call.wants(1))];
            (value, defined(call, angle(vectors, value.widened() < 1.5, call.curves())))
        }

        fn differentiable_metric_distance['t, R2: Dim, C2: Dim, S2: Storage<F, R2, C2>](&self, other: &Matrix<F, R2, C2, S2>, call: Call<'t>)
            -> (F, Distance<'t, F, R, C, S, Matrix<F, R2, C2, S2>>)
            where [ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>]
        {
            let (value, mut difference) = (self.metric_distance(other), self.filled_tangent(0.0));
            for ((to, &a), &b) in difference.iter_mut().zip(self).zip(other) {
                *to = a - b;
            }
            let norm = applied(Norm::new(difference.kept(call.tape), value), &value, self, &());
            (value, Composed::new(applied(additive(), self, self, other), norm))
        }
    }
}
