//! Copies of some of an array's elements.

use super::Rank;
use super::adjoint::{give, open, open_unless_zero, shaped};
use super::backs::{First, Moves, Of, Seed, linear};
use crate::adapters::standard::clones::only_if_copied;
use crate::data::cascade::Cascade;
use crate::data::{Differentiable, Tangent};
use crate::linear::twins::call::Call;
use ndarray::{Array, ArrayRef, Axis, RemoveAxis};
use num_traits::Zero;

type Gathered<'t, A, D> = (Array<A, D>, First<'t, Seed<A, D>, Of<A, D>>);
type Selected<'t, A, D> = (Array<A, D>, Moves<'t, First<'t, Seed<A, D>, Of<A, D>>, 3>);

macro_rules! gathers {
    ($($twin:ident = $triangle:ident),*) => {
        extension! {
            Gathers<A: Differentiable, D: Rank> for ArrayRef<A, D> {
                // It touches only what was selected.
                fn differentiable_select['t](&self, axis: Axis, indices: &[usize], call: Call<'t>)
                    -> Selected<'t, A, D> where [A: Clone, D: RemoveAxis]
                {
                    only_if_copied::<A>();
                    let value = self.select(axis, indices);
                    let (shape, selected, along) = call.tape.own((self.raw_dim(), value.raw_dim(), [axis.index()]));
                    let indices = call.tape.collect(indices.iter().copied());
                    let back = First::new(call.tape, linear!(|seed, sink| {
                        let (seed, mut sum) = (shaped(seed, selected)?, open(sink, shape)?);
                        let mut cascade = Cascade::with_width(indices.len(), seed.len() / indices.len());
                        for (turn, (term, &at)) in seed.axis_iter(axis).zip(indices).enumerate().rev() {
                            let add = |sum: &mut A::Tangent, term: &A::Tangent| sum.add_adjoint(term.clone());
                            sum.index_axis_mut(axis, at).zip_mut_with(&term, add);
                            cascade.end_turn(turn, Some(&mut *sum));
                        }
                        super::pool::recycle(seed);
                    }, open_unless_zero(sink, shape)?.select(axis, indices)));
                    (value, Moves(back, [shape.slice(), along, indices]))
                }

                $(fn $twin['t](&self, offset: isize, call: Call<'t>) -> Gathered<'t, A, D>
                    where [A: Clone + Zero, A::Tangent: Zero]
                {
                    only_if_copied::<A>();
                    let shape = call.tape.own(self.raw_dim());
                    // ndarray recurses without end on some column-major arrays.
                    let back = First::new(call.tape, linear!(
                        |seed, sink| give(sink, shaped::<A::Tangent, D>(seed, shape)?.as_standard_layout().$triangle(offset)),
                        open_unless_zero(sink, shape)?.as_standard_layout().$triangle(offset)
                    ));
                    (self.$triangle(offset), back)
                })*
            }
        }
    };
}

gathers!(differentiable_triu = triu, differentiable_tril = tril);
