//! The list of the items that the blocks of a loop have collected.

use super::team::pass_over;
use crate::data::slot::Slot;
use crate::data::{Differentiable, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Back1, Way, record1};
use crate::linear::twins::call::Call;

pub fn joined<T: Send>(mut blocks: Vec<Vec<T>>) -> Vec<T> {
    if blocks.len() == 1 {
        return blocks.remove(0);
    }
    let count = blocks.iter().map(Vec::len).sum();
    let mut all = Vec::with_capacity(count);
    let mut room = all.spare_capacity_mut();
    let parts = blocks.into_iter().map(|block| (front(&mut room, block.len()), block));
    pass_over(count * size_of::<T>(), parts, |(room, block)| {
        room.iter_mut().zip(block).for_each(|(slot, item)| _ = slot.write(item));
    });
    #[allow(unsafe_code)]
    // SAFETY: the parts cover that many slots, and each has been filled from a block as long.
    unsafe {
        all.set_len(count)
    };
    all
}

/// Takes away the first `length` items, or as many as there are.
fn front<'a, T>(all: &mut &'a mut [T], length: usize) -> &'a mut [T] {
    all.split_off_mut(..length.min(all.len())).unwrap_or_default()
}

#[allow(non_camel_case_types)]
pub struct joined {}

type Joined<'t, G> = Back1<'t, Vec<G>, Vec<Vec<G>>>;

impl joined {
    #[allow(clippy::type_complexity)] // The first argument spells out the function.
    pub fn twin<'t, T: Differentiable + Send>(
        self,
        _: fn(Vec<Vec<T>>) -> Vec<T>,
        blocks: Vec<Vec<T>>,
        call: Call<'t>,
    ) -> (Vec<T>, Joined<'t, T::Tangent>) {
        let lengths = call.tape.copy(&Vec::from_iter(blocks.iter().map(Vec::len)));
        let back = record1(
            call.tape,
            move |way: Way<Vec<T::Tangent>>, (blocks,): (Sink<Vec<Vec<T::Tangent>>>,)| {
                let blocks = blocks.open(())?;
                blocks.resize_with(lengths.len(), Vec::new);
                match (way, &mut blocks[..]) {
                    (Way::Pull(seed, _), [only]) => only.add_adjoint(seed),
                    (Way::Pull(mut seed, _), blocks) => {
                        let (bytes, mut rest) = (size_of_val(&seed[..]), &mut seed[..]);
                        let parts = lengths.iter().map(|&length| front(&mut rest, length));
                        pass_over(bytes, parts.zip(blocks), |(part, block)| {
                            block.add_adjoint(part.take())
                        });
                        seed.discard_adjoint();
                    }
                    (Way::Push(_), blocks) => {
                        let mut all = blocks.to_vec();
                        all.iter_mut()
                            .zip(lengths)
                            .for_each(|(block, &length)| _ = <[_]>::fit(block, length));
                        return Some(joined(all));
                    }
                }
                None
            },
        );
        (joined(blocks), back)
    }
}
