//! The sweeps through an operator on arrays, by the formulas of their elements.

use super::adjoint::{add_summed, full, give_summed, is_wanted, open_unless_zero, target};
use super::kept::Kept;
use super::tangents::{conjugate, repeated};
use super::{ArraySink, Rank, Scalar, pool};
use crate::data::Tangent;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::SecondOrder;
use crate::linear::twins::call::Call;
use crate::scalar::operators::op;
use crate::scalar::{complex_operators, operators};
use ndarray::{Array, ArrayRef, ArrayView, Zip};

pub trait Arithmetic: operators::Formula + complex_operators::Formula + 'static {
    /// Whether the slope by each operand reads the left one, and the right one.
    const READS: [[bool; 2]; 2];
    /// The seed goes to the right operand as it is. It goes so to the left if that reads nothing.
    const ADDS: bool = false;

    fn apply<A: Scalar>(left: A, right: A) -> A;
}

macro_rules! arithmetic {
    ($($Op:ident $symbol:tt $reads:expr $(, $adds:literal)?;)*) => {$(
        impl Arithmetic for op::$Op {
            const READS: [[bool; 2]; 2] = $reads;
            $(const ADDS: bool = $adds;)?

            #[inline(always)]
            fn apply<A: Scalar>(left: A, right: A) -> A {
                left $symbol right
            }
        }
    )*};
}

arithmetic! {
    Add + [[false, false], [false, false]], true;
    Sub - [[false, false], [false, false]];
    Mul * [[false, true], [true, false]];
    Div / [[false, true], [true, true]];
    Rem % [[false, false], [true, true]];
}

/// What the sweeps have of an operation.
pub(super) struct Record<'t, A, L, R> {
    pub(super) shapes: &'t (L, R),
    wanted: [bool; 2],
    pub(super) left: Option<Kept<'t, A, L>>,
    pub(super) right: Option<Kept<'t, A, R>>,
}

impl<A, L, R> Clone for Record<'_, A, L, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, L, R> Copy for Record<'_, A, L, R> {}

/// Whether a wanted slope reads the left operand, and the right one.
pub(super) fn needs<Op: Arithmetic>(call: Call) -> [bool; 2] {
    [0, 1].map(|read| (0..2).any(|side| call.wants(side) && Op::READS[side][read]))
}

/// The operands that one slope reads, broadcast to the shape of the result.
type Read<'a, A, D> = [Option<ArrayView<'a, A, D>>; 2];

impl<'t, A: Scalar, L: Rank, R: Rank> Record<'t, A, L, R> {
    pub(super) fn new(shapes: (L, R), call: Call<'t>) -> Self {
        let wanted = [call.wants(0), call.wants(1)];
        Record { shapes: call.tape.own(shapes), wanted, left: None, right: None }
    }

    fn read<Op: Arithmetic, D: Rank>(self, side: usize, shape: &D, run: impl FnOnce(Read<A, D>)) {
        let left = self.left.filter(|_| Op::READS[side][0]).map(Kept::view);
        let right = self.right.filter(|_| Op::READS[side][1]).map(Kept::view);
        run([
            left.as_ref().and_then(|left| left.broadcast(shape.clone())),
            right.as_ref().and_then(|right| right.broadcast(shape.clone())),
        ]);
    }

    /// Adds to the right operand's adjoint, and leaves the seed as it is.
    fn pull_right<Op: Arithmetic, D: Rank>(self, seed: &ArrayRef<A, D>, sink: ArraySink<A, R>) {
        let shape = &self.shapes.1;
        if Op::ADDS && (seed.len() != shape.size() || !matches!(sink, Sink::Lazy(_))) {
            return add_summed(sink, shape, seed);
        }
        self.read::<Op, D>(1, &seed.raw_dim(), |read| {
            let slices = read.each_ref().map(|it| it.as_ref().map(|it| it.as_slice()));
            let is_dense = slices.iter().all(|it| !matches!(it, Some(None)));
            let is_open = !matches!(&sink, Sink::Exact(it) if !it.is_standard_layout())
                && !matches!(&sink, Sink::Lazy(it) if !it.is_standard_layout());
            match seed.as_slice().filter(|seed| is_dense && is_open && seed.len() == shape.size()) {
                Some(seed) => {
                    let Some((mut sum, adds)) = target(sink, shape) else { return };
                    let [a, b] = slices.map(|it| it.flatten().unwrap_or(seed));
                    let sum = sum.as_slice_mut().expect("its layout is standard").iter_mut();
                    let terms =
                        (seed.iter().zip(a).zip(b)).map(|((&g, &a), &b)| term::<Op, A, 1>(g, a, b));
                    match adds {
                        true => sum.zip(terms).for_each(|(sum, term)| *sum = *sum + term),
                        false => sum.zip(terms).for_each(|(sum, term)| *sum = term),
                    }
                }
                None => {
                    let mut copy = pool::copy(seed);
                    scale::<Op, A, D, 1>(&mut copy, read);
                    give_summed(sink, shape, copy);
                }
            }
        });
    }

    pub(super) fn pull<Op: Arithmetic, D: Rank>(
        self,
        mut seed: Array<A, D>,
        left: ArraySink<A, L>,
        right: ArraySink<A, R>,
    ) {
        let shape = seed.raw_dim();
        match [self.wanted[0] && is_wanted(&left), self.wanted[1] && is_wanted(&right)] {
            [true, both] => {
                if both {
                    self.pull_right::<Op, D>(&seed, right);
                }
                self.read::<Op, D>(0, &shape, |read| scale::<Op, A, D, 0>(&mut seed, read));
                give_summed(left, &self.shapes.0, seed);
            }
            [false, true] => {
                self.read::<Op, D>(1, &shape, |read| scale::<Op, A, D, 1>(&mut seed, read));
                give_summed(right, &self.shapes.1, seed);
            }
            [false, false] => pool::recycle(seed),
        }
    }

    /// As `pull`, for an assigning operator.
    pub(super) fn pull_in_place<Op: Arithmetic>(
        self,
        left: ArraySink<A, L>,
        right: ArraySink<A, R>,
    ) {
        let shape = &self.shapes.0;
        let Some(mut seed) = open_unless_zero(left, shape) else { return };
        if self.wanted[1] && is_wanted(&right) {
            self.pull_right::<Op, L>(&seed, right);
        }
        self.read::<Op, L>(0, shape, |read| scale::<Op, A, L, 0>(&mut seed, read));
    }

    /// `None` unless the operator curves in its varied operands. Then both have been kept.
    pub(super) fn heeded<Op: Arithmetic>(self, second_order: SecondOrder) -> SecondOrder {
        second_order.filter(|_| Op::curves(self.wanted[1], self.wanted[0]))
    }

    /// Adds the terms of second order, which have the shape of the result.
    pub(super) fn add_terms<D: Rank>(
        self,
        [first, second]: [Array<A, D>; 2],
        left: ArraySink<A, L>,
        right: ArraySink<A, R>,
    ) {
        give_summed(left, &self.shapes.0, first);
        give_summed(right, &self.shapes.1, second);
    }

    pub(super) fn push<Op: Arithmetic, D: Rank>(
        self,
        shape: &D,
        left: ArraySink<A, L>,
        right: ArraySink<A, R>,
        second_order: SecondOrder,
    ) -> Option<Array<A, D>> {
        let tangents = [
            self.wanted[0].then(|| repeated(left, &self.shapes.0, shape)).flatten(),
            self.wanted[1].then(|| repeated(right, &self.shapes.1, shape)).flatten(),
        ];
        if let Some((curvature, (a, b))) =
            self.heeded::<Op>(second_order).zip(self.left.zip(self.right))
        {
            curvature.make_whole_terms(|seed: &Array<A, D>| {
                let zeros = || pool::filled(shape.clone(), A::lazy_zero());
                let [mut da, mut db] = tangents.clone().map(|it| it.unwrap_or_else(zeros));
                let seed = full(seed.clone(), shape);
                let all = Zip::from(&mut da).and(&mut db).and(&seed);
                all.and_broadcast(a.view()).and_broadcast(b.view()).for_each(
                    |da, db, &g, &a, &b| {
                        [*da, *db] = A::curved::<Op>(g, [*da, *db], a, b);
                    },
                );
                [da, db]
            });
        }
        let terms = tangents.into_iter().enumerate().filter_map(|(side, tangent)| {
            let mut term = tangent?;
            conjugate(&mut term);
            self.read::<Op, D>(side, shape, |read| match side {
                0 => scale::<Op, A, D, 0>(&mut term, read),
                _ => scale::<Op, A, D, 1>(&mut term, read),
            });
            conjugate(&mut term);
            Some(term)
        });
        terms.reduce(|mut sum, term| {
            sum.add_adjoint(term);
            sum
        })
    }
}

/// What one element of the seed gives an operand. An operand that it does not read may be anything.
#[inline(always)]
fn term<Op: Arithmetic, A: Scalar, const SIDE: usize>(seed: A, left: A, right: A) -> A {
    A::terms::<Op>(seed, left, right)[SIDE]
}

/// Turns a seed into the terms for one operand.
fn scale<Op: Arithmetic, A: Scalar, D: Rank, const SIDE: usize>(
    seed: &mut ArrayRef<A, D>,
    read: Read<A, D>,
) {
    let term = term::<Op, A, SIDE>;
    match read {
        [None, None] if SIDE == 0 || Op::ADDS => {}
        [None, None] => seed.mapv_inplace(|g| term(g, g, g)),
        [Some(a), Some(b)] => {
            Zip::from(seed).and(a).and(b).for_each(|g, &a, &b| *g = term(*g, a, b))
        }
        [Some(only), None] | [None, Some(only)] => match only.first() {
            Some(&x) if only.strides().iter().all(|&stride| stride == 0) => {
                seed.mapv_inplace(|g| term(g, x, x));
            }
            _ => seed.zip_mut_with(&only, |g, &x| *g = term(*g, x, x)),
        },
    }
}
