//! The updates in `ndarray::linalg`. Each is linear in any one factor, so a term of second order
//! is what a seed gives when another factor is replaced by its tangent.

use super::adjoint::{full, give, open_unless_zero};
use super::kept::Kept;
use super::products::Product;
use super::tangents::{put, relisted, times, times_conjugate};
use super::{ArraySink, Rank, Scalar, pool};
use crate::data::cascade::total;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Back5, Way, record5};
use crate::linear::twins::call::Call;
use ndarray::{Array, Array2, ArrayRef, ArrayRef2, Dimension, Ix2};

fn inner<A: Scalar, D: Dimension>(seed: &ArrayRef<A, D>, values: &ArrayRef<A, D>) -> A {
    total(seed.iter().zip(values).map(|(&g, &x)| times_conjugate(g, x)))
}

pub(super) type Updated<'t, A, D> =
    Back5<'t, (), A, ArrayRef2<A>, ArrayRef<A, D>, A, ArrayRef<A, D>>;

type Sinks<'a, A, D> =
    (Sink<'a, A>, ArraySink<'a, A, Ix2>, ArraySink<'a, A, D>, Sink<'a, A>, ArraySink<'a, A, D>);

/// Those of second order, for each argument.
type Terms<A, D> = (A, Array2<A>, Array<A, D>, A, Array<A, D>);

/// What the sweeps have of `c = alpha a b + beta c`.
struct Update<'t, A, D> {
    alpha: A,
    beta: A,
    factors: Product<'t, A, Ix2, D>,
    /// `a b`, if `alpha` is varied.
    product: Option<Kept<'t, A, D>>,
    /// `c`, if `beta` is.
    earlier: Option<Kept<'t, A, D>>,
    shape: &'t D,
}

impl<A: Scalar, D: Rank> Update<'_, A, D> {
    /// The seed of `a b`, if that was multiplied by `factor`.
    fn scaled(&self, seed: &ArrayRef<A, D>, factor: A) -> Array2<A> {
        let mut scaled = pool::shaped(self.factors.shape(), pool::list(seed));
        scaled.mapv_inplace(|g| times_conjugate(g, factor));
        scaled
    }

    fn pull(&self, (by_alpha, by_a, by_b, by_beta, by_c): Sinks<A, D>) {
        let Some(mut seed) = open_unless_zero(by_c, self.shape).filter(|seed| !seed.is_empty())
        else {
            return;
        };
        for (sink, values) in [(by_alpha, self.product), (by_beta, self.earlier)] {
            if let Some((sink, values)) = sink.open(()).zip(values) {
                sink.add_adjoint(inner(&seed, &values.view()));
            }
        }
        let scaled = self.scaled(&seed, self.alpha);
        self.factors.pull_matrix(scaled.view().into(), by_a, by_b);
        pool::recycle(scaled);
        seed.mapv_inplace(|g| times(self.beta.conjugate(), g));
    }

    fn sweep(&self, way: Way<()>, (mut alpha, mut a, mut b, mut beta, mut c): Sinks<A, D>) {
        match way {
            Way::Pull((), second_order) => {
                let terms: Option<Terms<A, D>> =
                    second_order.and_then(|it| it.exchange_whole(&c.copied()));
                self.pull((
                    alpha.reborrow(),
                    a.reborrow(),
                    b.reborrow(),
                    beta.reborrow(),
                    c.reborrow(),
                ));
                let Some(terms) = terms else { return };
                carry(alpha.open(()), terms.0);
                give(a, terms.1);
                give(b, terms.2);
                carry(beta.open(()), terms.3);
                give(c, terms.4);
            }
            Way::Push(second_order) => {
                let (d_alpha, d_beta) = (alpha.copied(), beta.copied());
                let tangents = self.factors.tangents(a, b);
                let d_product = full(relisted(self.factors.push_matrix(&tangents)), self.shape);
                let mut dc = full(c.copied(), self.shape);
                if let Some(curvature) = second_order {
                    curvature.make_whole_terms(|seed: &Array<A, D>| -> Terms<A, D> {
                        let seed = full(seed.clone(), self.shape);
                        let (mut by_a, mut by_b) =
                            self.factors.terms(self.scaled(&seed, self.alpha), &tangents);
                        let scaled = self.scaled(&seed, d_alpha);
                        self.factors.pull_matrix(
                            scaled.view().into(),
                            Sink::Lazy(&mut by_a),
                            Sink::Lazy(&mut by_b),
                        );
                        let by_c = seed.mapv(|g| times(d_beta.conjugate(), g));
                        (inner(&seed, &d_product), by_a, by_b, inner(&seed, &dc), by_c)
                    });
                }
                dc.zip_mut_with(&d_product, |dc, &it| {
                    *dc = times(self.beta, *dc) + times(it, self.alpha)
                });
                for (tangent, values) in [(d_alpha, self.product), (d_beta, self.earlier)] {
                    if let Some(values) = values.filter(|_| !tangent.is_zero()) {
                        dc.zip_mut_with(&values.view(), |dc, &it| {
                            dc.add_adjoint(times(tangent, it))
                        });
                    }
                }
                put(c, Some(dc));
            }
        }
    }
}

/// For `c = alpha a b + beta c`, before it runs. `product` is `a b`, if `alpha` is varied.
pub(super) fn updated<'t, A: Scalar, D: Rank>(
    [alpha, beta]: [A; 2],
    (a, b, c): (&ArrayRef2<A>, &ArrayRef<A, D>, &ArrayRef<A, D>),
    product: Option<Array<A, D>>,
    call: Call<'t>,
) -> Updated<'t, A, D> {
    let tape = call.tape;
    let factors = Product::new(a, b, [call.wants(1), call.wants(2)], tape);
    let (product, earlier) =
        (product.map(|it| Kept::of(it, tape)), call.wants(3).then(|| Kept::of(c, tape)));
    let shape = tape.own(c.raw_dim());
    record5(tape, move |way, sinks| {
        Update { alpha, beta, factors, product, earlier, shape }.sweep(way, sinks);
        None
    })
}
