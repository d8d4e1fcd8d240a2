//! `lerp`, as the sum of two scalings.

use super::applied::{Of, applied};
use super::data::Storage;
use super::dense::Operand;
use super::elementwise::{Each, EachOf};
use crate::data::slot::Slot;
use crate::data::{Real, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Curvature, Pullback, SecondOrder, supports};
use crate::linear::twins::call::Call;
use crate::linear::twins::wrappers::wrapper;
use crate::scalar::operators::op;
use core::marker::PhantomData;
use nalgebra::allocator::Allocator;
use nalgebra::{DefaultAllocator, Dim, Matrix, OVector, U1};

/// The start times `1 - t`, and the end times `t`.
#[derive(Clone, Copy)]
pub struct Blend<Start, End>(Start, End);

wrapper! {
    Blend<Start, End>['a, F: Real, G: Tangent, A: Slot, B: Slot, Start, End] where [
        Start: for<'b> Pullback<G, (Sink<'b, A>, Sink<'b, F>)>,
        End: for<'b> Pullback<G, (Sink<'b, B>, Sink<'b, F>)>
    ]
    |Blend(first, second), seed: G, (mut start, mut end, mut t): (Sink<'a, A>, Sink<'a, B>, Sink<'a, F>), second_order| {
        let mut rest = F::lazy_zero();
        second.pull_with(seed.clone(), (end.reborrow(), t.reborrow()), second_order);
        first.pull_with(seed, (start.reborrow(), Sink::Exact(&mut rest)), second_order);
        carry(t.open(()), -rest);
    } forwards {
        let mut sum = first.push(seed, (start.reborrow(), Sink::Exact(&mut -t.copied())), second_order);
        sum.add_adjoint(second.push(G::lazy_zero(), (end.reborrow(), t.reborrow()), second_order));
        sum
    }
}

type Scaled<'t, F, V, A> = Of<F, EachOf<'t, F, op::Mul, A, F>, V, A, F>;

#[inline(always)]
fn scaled<'t, F: Real, V: Operand<F>, A: Operand<F>>(
    value: &V,
    vector: &A,
    factor: F,
    call: Call<'t>,
) -> Scaled<'t, F, V, A> {
    let (left, right) = (call.wants(2).then(|| vector.kept(call.tape)), Some([factor]));
    applied(Each { left, right, operator: PhantomData }, value, vector, &factor)
}

extension! {
    Interpolation<F: Real, D: Dim, S: Storage<F, D, U1>> for Matrix<F, D, U1, S> {
        fn differentiable_lerp['t, S2: Storage<F, D, U1>](&self, end: &Matrix<F, D, U1, S2>, t: F, call: Call<'t>) -> (
            OVector<F, D>,
            Blend<Scaled<'t, F, OVector<F, D>, Matrix<F, D, U1, S>>, Scaled<'t, F, OVector<F, D>, Matrix<F, D, U1, S2>>>,
        ) where [F: nalgebra::ClosedSubAssign, DefaultAllocator: Allocator<D>, OVector<F, D>: Operand<F>] {
            let value = self.lerp(end, t);
            let back = Blend(scaled(&value, self, F::one() - t, call), scaled(&value, end, t, call));
            (value, back)
        }
    }
}
