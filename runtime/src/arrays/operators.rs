//! Operators on arrays and their assigning forms, by the formulas of their elements.

#![allow(refining_impl_trait)] // An opaque pullback would keep the operands borrowed.

use super::adjoint::{add_summed, give, give_summed, is_wanted, shaped, target};
use super::backs::{Back2, record2};
use super::kept::Kept;
use super::sides::{Side, SideSlot};
use super::{ArraySink, Rank, Scalar, Storage, pool};
use crate::adjoint::slot::Sink;
use crate::data::{Differentiable, Whole};
use crate::rules::call::Call;
use crate::rules::operators::{Assignment, Operator, Overloaded, Unary, op};
use crate::rules::{complex_operators, operators};
use crate::tape::Tape;
use core::marker::PhantomData;
use ndarray::{Array, ArrayBase, ArrayRef, ArrayView, DataMut, DataOwned, Dimension, Zip};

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

/// What the reverse sweep has of an operation.
struct Record<'t, A, L, R> {
    shapes: &'t (L, R),
    wanted: [bool; 2],
    left: Option<Kept<'t, A, L>>,
    right: Option<Kept<'t, A, R>>,
}

impl<A, L, R> Clone for Record<'_, A, L, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, L, R> Copy for Record<'_, A, L, R> {}

/// Whether a wanted slope reads the left operand, and the right one.
fn needs<Op: Arithmetic>(call: Call) -> [bool; 2] {
    [0, 1].map(|read| (0..2).any(|side| call.wants(side) && Op::READS[side][read]))
}

/// The operands that one slope reads, broadcast to the shape of the result.
type Read<'a, A, D> = [Option<ArrayView<'a, A, D>>; 2];

impl<'t, A: Scalar, L: Rank, R: Rank> Record<'t, A, L, R> {
    fn new(shapes: (L, R), call: Call<'t>) -> Self {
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

    fn pull<Op: Arithmetic, D: Rank>(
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

/// ndarray's own panic names neither shape.
#[track_caller]
fn expect_broadcast(left: &[usize], right: &[usize]) {
    let fits = left.iter().rev().zip(right.iter().rev()).all(|(&a, &b)| a == b || a == 1 || b == 1);
    assert!(fits, "the shapes {left:?} and {right:?} do not broadcast");
}

type Operated<'t, A, D, L, R> =
    Back2<'t, Array<A, D>, <L as Differentiable>::Slot, <R as Differentiable>::Slot>;

#[track_caller]
fn operate<
    't,
    Op: Arithmetic,
    A: Scalar,
    L: Side<A>,
    R: Side<A>,
    S: DataOwned<Elem = A>,
    D: Rank,
>(
    left: L,
    right: R,
    plain: fn(L, R) -> ArrayBase<S, D>,
    call: Call<'t>,
) -> (ArrayBase<S, D>, Operated<'t, A, D, L, R>) {
    let ([keeps_left, keeps_right], tape) = (needs::<Op>(call), call.tape);
    let is_moved = keeps_left && L::is_owned() || keeps_right && R::is_owned();
    let (mut record, fresh) = left.with_array(|a| {
        right.with_array(|b| {
            let both =
                a.as_slice().zip(b.as_slice()).filter(|_| is_moved && a.shape() == b.shape());
            let fresh = both.map(|(left, right)| {
                let mut values = pool::with_capacity(left.len());
                values.extend(left.iter().zip(right).map(|(&a, &b)| Op::apply(a, b)));
                values
            });
            (Record::new((a.raw_dim(), b.raw_dim()), call), fresh)
        })
    });
    let (first, second) = record.shapes;
    expect_broadcast(first.slice(), second.slice());
    // The operator would reuse the memory of an operand that has to be kept.
    let value = if let Some(values) = fresh {
        record.left = keeps_left.then(|| left.into_kept(tape));
        record.right = keeps_right.then(|| right.into_kept(tape));
        let shape = super::views::axes_of(&D::zeros(first.ndim()), |axis| first[axis]);
        ArrayBase::from_shape_vec(shape, values).expect("there is one element for each index")
    } else {
        record.left = keeps_left.then(|| left.with_array(|it| Kept::of(it, tape)));
        record.right = keeps_right.then(|| right.with_array(|it| Kept::of(it, tape)));
        plain(left, right)
    };
    let back = reverse::<Op, A, D, L::Slot, R::Slot>(record, value.raw_dim(), tape);
    (value, back)
}

fn reverse<
    't,
    Op: Arithmetic,
    A: Scalar,
    D: Rank,
    L: SideSlot<A> + ?Sized,
    R: SideSlot<A> + ?Sized,
>(
    record: Record<'t, A, L::Dim, R::Dim>,
    shape: D,
    tape: &'t Tape,
) -> Back2<'t, Array<A, D>, L, R> {
    let shape = tape.own(shape);
    record2(tape, move |seed, (left, right)| {
        if let Some(seed) = shaped(seed, shape) {
            L::as_array(left, |left| {
                R::as_array(right, |right| record.pull::<Op, D>(seed, left, right))
            });
        }
    })
}

macro_rules! operator {
    ([$($generics:tt)*] $Left:ty, $Right:ty) => {
        #[diagnostic::do_not_recommend]
        impl<'r, Op: Arithmetic, A: Scalar, $($generics)*, O, E: Rank> Operator<Op, $Right, ArrayBase<O, E>> for $Left
        where
            O: Storage<Elem = A> + DataOwned,
        {
            #[inline]
            #[track_caller]
            fn differentiable_operator<'t>(
                self,
                right: $Right,
                plain: fn(Self, $Right) -> ArrayBase<O, E>,
                call: Call<'t>,
            ) -> (
                ArrayBase<O, E>,
                Overloaded<Operated<'t, A, E, Self, $Right>, Self::Saved, <$Right as Differentiable>::Saved, false>,
                Self::Saved,
                <$Right as Differentiable>::Saved,
            ) {
                let (value, back) = operate::<Op, A, _, _, O, E>(self, right, plain, call);
                (value, Overloaded(back, PhantomData), Default::default(), Default::default())
            }
        }
    };
}

type Negated<'t, A, D, Slot> =
    Overloaded<&'t dyn Fn(Array<A, D>, (Sink<'_, Slot>,)), (), Whole, true>;

macro_rules! operators {
    ($([$($generics:tt)*] $Array:ty;)*) => {$(
        operator!([$($generics)*, R: Side<A>] $Array, R);
        operator!([$($generics)*] A, $Array);

        #[diagnostic::do_not_recommend]
        impl<'r, A: Scalar, $($generics)*, O: Storage<Elem = A>> Operator<op::Neg, Unary, ArrayBase<O, D>> for $Array {
            #[inline]
            fn differentiable_operator<'t>(
                self,
                right: Unary,
                plain: fn(Self, Unary) -> ArrayBase<O, D>,
                _: Call<'t>,
            ) -> (ArrayBase<O, D>, Negated<'t, A, D, Self::Slot>, (), Whole) {
                (plain(self, right), Overloaded(&negate::<A, D, Self::Slot>, PhantomData), (), Whole)
            }
        }
    )*};
}

operators! {
    [S: Storage<Elem = A>, D: Rank] ArrayBase<S, D>;
    [S: Storage<Elem = A>, D: Rank] &'r ArrayBase<S, D>;
    [D: Rank] &'r ArrayRef<A, D>;
}

fn negate<A: Scalar, D: Rank, S: SideSlot<A, Dim = D> + ?Sized>(
    seed: Array<A, D>,
    (sink,): (Sink<'_, S>,),
) {
    S::as_array(sink, |sink| give(sink, -seed));
}

fn reverse_update<
    't,
    Op: Arithmetic,
    A: Scalar,
    L: SideSlot<A> + ?Sized,
    R: SideSlot<A> + ?Sized,
>(
    record: Record<'t, A, L::Dim, R::Dim>,
    tape: &'t Tape,
) -> Back2<'t, (), L, R> {
    let shape = &record.shapes.0;
    record2(tape, move |(), (left, right)| {
        L::as_array(left, |left| {
            let Some(mut seed) = super::adjoint::open_unless_zero(left, shape) else { return };
            R::as_array(right, |right| {
                if record.wanted[1] && is_wanted(&right) {
                    record.pull_right::<Op, L::Dim>(&seed, right);
                }
            });
            record.read::<Op, L::Dim>(0, shape, |read| scale::<Op, A, L::Dim, 0>(&mut seed, read));
        });
    })
}

macro_rules! assignments {
    ($([$($generics:tt)*] $Array:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<Op: Arithmetic, A: Scalar, $($generics)* D: Rank, R: Side<A>> Assignment<Op, R> for $Array {
            #[inline]
            #[track_caller]
            fn differentiable_operator<'t>(&mut self, right: R, plain: fn(&mut Self, R), call: Call<'t>)
                -> ((), Overloaded<Back2<'t, (), Self::Slot, R::Slot>, (), R::Saved, false>, (), R::Saved)
            {
                let mut record = Record::new((self.raw_dim(), right.with_array(|it| it.raw_dim())), call);
                let [keeps_left, keeps_right] = needs::<Op>(call);
                record.left = keeps_left.then(|| Kept::of(self.view(), call.tape));
                record.right = keeps_right.then(|| right.with_array(|it| Kept::of(it, call.tape)));
                plain(self, right);
                let back = reverse_update::<Op, A, Self::Slot, R::Slot>(record, call.tape);
                ((), Overloaded(back, PhantomData), (), Default::default())
            }
        }
    )*};
}

assignments! {
    [S: Storage<Elem = A> + DataMut,] ArrayBase<S, D>;
    [] ArrayRef<A, D>;
}
