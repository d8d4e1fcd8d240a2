//! `meshgrid`, which broadcasts each of its vectors along every other axis.

use super::Rank;
use super::adjoint::{give, give_summed, shaped};
use super::backs::{First, Seed, linear};
use super::tangents::{relisted, repeated};
use super::views::axes_of;
use crate::data::{Differentiable, Tangent, TangentOf};
use crate::linear::adjoint::sink::Sink;
use crate::tape::Tape;
use ndarray::{Array, Array1, ArrayView, Ix1, Ix2, Ix3, Ix4, Ix5, Ix6, MeshIndex};

/// What `meshgrid` gives. Its own trait has no public name.
pub trait Grids: Differentiable {
    /// The adjoint of the vectors.
    type Vectors: Tangent;

    fn back<'t>(
        &self,
        indexing: MeshIndex,
        tape: &'t Tape,
    ) -> First<'t, Self::Tangent, Self::Vectors>;
}

/// The shape from which vector number `at` is broadcast to `shape`.
fn line<D: Rank>(shape: &D, at: usize, indexing: MeshIndex) -> D {
    let own = if at < 2 && indexing == MeshIndex::XY { 1 - at } else { at };
    axes_of(shape, |axis| if axis == own { shape[axis] } else { 1 })
}

fn pull<G: Tangent, D: Rank>(seed: Array<G, D>, vector: &mut Array1<G>, line: &D, shape: &D) {
    let (Some(seed), mut sum) = (shaped(seed, shape), Array::lazy_zero()) else { return };
    give_summed(Sink::Lazy(&mut sum), line, seed);
    give::<G, Ix1>(Sink::Lazy(vector), relisted(sum));
}

fn push<G: Tangent, D: Rank>(vector: &Array1<G>, line: &D, shape: &D) -> Array<G, D> {
    repeated(Sink::Lazy(&mut relisted(vector.clone())), line, shape)
        .unwrap_or_else(Array::lazy_zero)
}

macro_rules! grids {
    ($($D:ident: $(($at:tt $life:lifetime))+;)*) => {$(
        impl<$($life,)+ A: Differentiable> Grids for ($(ArrayView<$life, A, $D>,)+) {
            type Vectors = ($(grids!(@vector $at),)+);

            fn back<'t>(&self, indexing: MeshIndex, tape: &'t Tape) -> First<'t, Self::Tangent, Self::Vectors> {
                let shape = self.0.raw_dim();
                First::new(tape, linear!(
                    |seed: TangentOf<Self>, vectors: Sink<Self::Vectors>| {
                        let vectors = vectors.open(())?;
                        $(pull(seed.$at, &mut vectors.$at, &line(&shape, $at, indexing), &shape);)+
                    },
                    {
                        let vectors = vectors.open(())?;
                        ($(push(&vectors.$at, &line(&shape, $at, indexing), &shape),)+)
                    }
                ))
            }
        }
    )*};
    (@vector $at:tt) => { Seed<A, Ix1> };
}

grids! {
    Ix2: (0 'a) (1 'b);
    Ix3: (0 'a) (1 'b) (2 'c);
    Ix4: (0 'a) (1 'b) (2 'c) (3 'd);
    Ix5: (0 'a) (1 'b) (2 'c) (3 'd) (4 'e);
    Ix6: (0 'a) (1 'b) (2 'c) (3 'd) (4 'e) (5 'f);
}
