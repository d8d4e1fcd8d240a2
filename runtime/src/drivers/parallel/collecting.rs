//! The list of the items that the blocks of a loop have collected.

use crate::data::{Differentiable, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Back1, Way, record1};
use crate::linear::twins::call::Call;
use crate::tape::pool;

pub fn joined<T>(blocks: Vec<Vec<T>>) -> Vec<T> {
    let count: usize = blocks.iter().map(Vec::len).sum();
    let mut blocks = blocks.into_iter();
    let mut all = blocks.next().unwrap_or_default();
    all.reserve_exact(count - all.len());
    blocks.for_each(|block| all.extend(block));
    all
}

#[allow(non_camel_case_types)]
pub struct joined {}

type Joined<'t, G> = Back1<'t, Vec<G>, Vec<Vec<G>>>;

impl joined {
    #[allow(clippy::type_complexity)] // The first argument spells out the function.
    pub fn twin<'t, T: Differentiable>(
        self,
        _: fn(Vec<Vec<T>>) -> Vec<T>,
        blocks: Vec<Vec<T>>,
        call: Call<'t>,
    ) -> (Vec<T>, Joined<'t, T::Tangent>) {
        let lengths = call.tape.copy(&Vec::from_iter(blocks.iter().map(Vec::len)));
        let back = record1(call.tape, move |way, (blocks,): (Sink<Vec<Vec<T::Tangent>>>,)| {
            let blocks = blocks.open(())?;
            blocks.resize_with(lengths.len(), Vec::new);
            let Way::Pull(mut seed, _): Way<Vec<T::Tangent>> = way else {
                let mut all = pool::with_capacity(lengths.iter().sum());
                for (block, &length) in blocks.iter().zip(lengths) {
                    let end = all.len() + length;
                    all.extend_from_slice(block);
                    all.resize_with(end, Tangent::lazy_zero);
                }
                return Some(all);
            };
            let mut start: usize = lengths.iter().sum();
            for (block, &length) in blocks.iter_mut().zip(lengths).skip(1).rev() {
                start -= length;
                let mut part = pool::with_capacity(length);
                part.extend(seed.drain(start.min(seed.len())..));
                block.add_adjoint(part);
            }
            blocks.first_mut()?.add_adjoint(seed);
            None
        });
        (joined(blocks), back)
    }
}
