//! Arithmetic entry by entry, with the formulas for floats. An operand of one entry is repeated.

use super::applied::{Of, applied};
use super::bilinear::entries;
use super::data::Storage;
use super::dense::{Entries, Kept, Operand, count};
use crate::data::Real;
use crate::data::cascade::Cascade;
use crate::dense::rule::{Rule, Sizes, Sums, Tangents};
use crate::linear::twins::call::Call;
use crate::scalar::operators::{Formula, Primitive, Seed, ZeroTest, op};
use core::marker::PhantomData;
use nalgebra::allocator::{Allocator, SameShapeAllocator};
use nalgebra::constraint::{SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::{DefaultAllocator, Dim, Matrix, MatrixSum, OMatrix, RealField};

#[derive(Clone, Copy)]
pub struct Each<Op, A, B> {
    pub(super) left: Option<A>,
    pub(super) right: Option<B>,
    pub(super) operator: PhantomData<Op>,
}

pub type EachOf<'t, F, Op, A, B> = Each<Op, Kept<'t, F, A>, Kept<'t, F, B>>;

/// An operator that needs neither operand.
pub type Additive<F, Op> = Each<Op, Absent<F>, Absent<F>>;

#[derive(Clone, Copy)]
pub struct Absent<F>(core::convert::Infallible, PhantomData<F>);

impl<F> AsRef<[F]> for Absent<F> {
    fn as_ref(&self) -> &[F] {
        match self.0 {}
    }
}

impl<F: Copy> Entries<F> for Absent<F> {}

#[inline(always)]
pub fn additive<F, Op>() -> Additive<F, Op> {
    Each { left: None, right: None, operator: PhantomData }
}

#[inline(always)]
pub fn each<'t, F, Op: Formula, A: Operand<F>, B: Operand<F>>(
    left: &A,
    right: &B,
    call: Call<'t>,
) -> EachOf<'t, F, Op, A, B> {
    // What curves in the right operand alone has that in each of its slopes.
    let keeps_right = call.wants(0) || Op::curves(true, false);
    Each {
        left: call.wants(1).then(|| left.kept(call.tape)),
        right: keeps_right.then(|| right.kept(call.tape)),
        operator: PhantomData,
    }
}

#[inline(always)]
fn position<F>(entries: &[F], at: usize) -> usize {
    if entries.len() == 1 { 0 } else { at }
}

#[inline(always)]
fn entry<F: Copy>(entries: Option<&[F]>, at: usize) -> Option<F> {
    entries.map(|entries| entries[position(entries, at)])
}

#[inline(always)]
fn entry_mut<F>(entries: &mut [F], at: usize) -> &mut F {
    &mut entries[position(entries, at)]
}

impl<Op: Formula, A, B> Each<Op, A, B> {
    /// What the operator on floats is given for entry `at`.
    #[inline(always)]
    fn seed<F: Real, G>(&self, [_, left, right]: Sizes, at: usize, seed: G) -> Seed<G, F, F>
    where
        A: AsRef<[F]>,
        B: AsRef<[F]>,
    {
        let (a, b) = (entry(entries(&self.left, left), at), entry(entries(&self.right, right), at));
        (seed, a.map(|a| Op::keep(a, b.unwrap_or_default())), b, ZeroTest::Mask)
    }
}

impl<F: Real, Op: Formula, A: Entries<F>, B: Entries<F>> Rule<F> for Each<Op, A, B> {
    // The operator tests each entry for itself.
    const SCALES: bool = false;

    #[inline(always)]
    fn pull(&self, sizes: Sizes, seed: &[F], [mut left, mut right]: Sums<F>) {
        // An array's `map` is not inlined, which hides that a short sum needs neither.
        let mut first = Cascade::new(seed.len() / count(sizes[1]).max(1));
        let mut second = Cascade::new(seed.len() / count(sizes[2]).max(1));
        for (at, &term) in seed.iter().enumerate() {
            let a = left.as_deref_mut().map(|sums| entry_mut(sums, at));
            let b = right.as_deref_mut().map(|sums| entry_mut(sums, at));
            <F as Primitive<Op>>::pull(self.seed(sizes, at, term), a, b);
            first.end_turn(seed.len() - 1 - at, left.as_deref_mut());
            second.end_turn(seed.len() - 1 - at, right.as_deref_mut());
        }
    }

    #[inline(always)]
    fn push(&self, sizes: Sizes, [da, db]: Tangents<F>, result: &mut [F]) {
        for (at, result) in result.iter_mut().enumerate() {
            let tangents = [entry(da, at).unwrap_or_default(), entry(db, at).unwrap_or_default()];
            *result += <F as Primitive<Op>>::push(self.seed(sizes, at, ()), tangents, None);
        }
    }

    #[inline(always)]
    fn curves(&self) -> bool {
        Op::curves(self.left.is_some(), self.right.is_some())
    }

    #[inline(always)]
    fn hvp(&self, sizes: Sizes, seed: &[F], [da, db]: Tangents<F>, [left, right]: [&mut [F]; 2]) {
        for (at, &seed) in seed.iter().enumerate() {
            let tangents = [entry(da, at).unwrap_or_default(), entry(db, at).unwrap_or_default()];
            let ((), kept, b, test) = self.seed(sizes, at, ());
            let [first, second] =
                Op::curved(seed, tangents, kept.unwrap_or_default(), b.unwrap_or_default(), test);
            *entry_mut(left, at) += first;
            *entry_mut(right, at) += second;
        }
    }
}

twins! {
    Elementwise<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> for Matrix<F, R, C, S>, |m, value, call| {
        differentiable_add_scalar = add_scalar(; term: F) -> OMatrix<F, R, C>
            where [DefaultAllocator: Allocator<R, C>] => Additive<F, op::Add> = additive();
        differentiable_scale = scale(; factor: F) -> OMatrix<F, R, C>
            where [F: RealField, DefaultAllocator: Allocator<R, C>]
            => EachOf<'t, F, op::Mul, Matrix<F, R, C, S>, F> = each(m, &factor, call);
        differentiable_unscale = unscale(; divisor: F) -> OMatrix<F, R, C>
            where [F: RealField, DefaultAllocator: Allocator<R, C>]
            => EachOf<'t, F, op::Div, Matrix<F, R, C, S>, F> = each(m, &divisor, call);

        differentiable_component_mul = component_mul['o, R2: Dim, C2: Dim, S2: Storage<F, R2, C2>]
            (; other: &'o Matrix<F, R2, C2, S2>) -> MatrixSum<F, R, C, R2, C2> where [
                DefaultAllocator: SameShapeAllocator<R, C, R2, C2>,
                ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>
            ] => EachOf<'t, F, op::Mul, Matrix<F, R, C, S>, Matrix<F, R2, C2, S2>> = each(m, other, call);
        differentiable_component_div = component_div['o, R2: Dim, C2: Dim, S2: Storage<F, R2, C2>]
            (; other: &'o Matrix<F, R2, C2, S2>) -> MatrixSum<F, R, C, R2, C2> where [
                F: RealField,
                DefaultAllocator: SameShapeAllocator<R, C, R2, C2>,
                ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>
            ] => EachOf<'t, F, op::Div, Matrix<F, R, C, S>, Matrix<F, R2, C2, S2>> = each(m, other, call);
    }
}
