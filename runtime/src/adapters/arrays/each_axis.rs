//! The views whose slices a closure chooses. It runs once, and the adjoint is cut as it said.

use super::Rank;
use super::selections::Cuts;
use super::views::{View, ViewMut, borrowed, viewed};
use super::walk::Walk;
use crate::data::Differentiable;
use crate::linear::twins::call::{Call, Writes};
use ndarray::{ArrayRef, ArrayView, ArrayViewMut, AxisDescription, Slice};

fn noting(
    mut choose: impl FnMut(AxisDescription) -> Slice,
    slices: &mut Vec<Slice>,
) -> impl FnMut(AxisDescription) -> Slice {
    move |axis| {
        let slice = choose(axis);
        slices.push(slice);
        slice
    }
}

extension! {
    EachAxis<A: Differentiable, D: Rank> for ArrayRef<A, D> {
        fn differentiable_slice_each_axis['t, F: FnMut(AxisDescription) -> Slice](&self, choose: F, call: Call<'t>)
            -> (ArrayView<'_, A, D>, View<'t, A, D, D, Cuts<'t>>)
        {
            let mut slices = Vec::new();
            let view = self.slice_each_axis(noting(choose, &mut slices));
            let slices = call.tape.own(slices);
            (view, viewed(self.raw_dim(), call.tape, Cuts(slices)))
        }

        fn differentiable_slice_each_axis_mut['t, F: FnMut(AxisDescription) -> Slice](
            &mut self, choose: F, call: Call<'t, Writes>
        ) -> (ArrayViewMut<'_, A, D>, ViewMut<'t, A, D, D, Cuts<'t>>) {
            let (memory, mut slices) = (Walk::of_memory(self), Vec::new());
            let view = self.slice_each_axis_mut(noting(choose, &mut slices));
            let slices = call.tape.own(slices);
            (view, borrowed(memory, call.tape, Cuts(slices)))
        }
    }
}
