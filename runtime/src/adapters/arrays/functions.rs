//! Stand-ins for ndarray's free functions, as `rules::functions` has for the standard library's.

use super::adjoint::{add, from_list, shaped};
use super::backs::{First, Fixed, Of, Seed, linear};
use super::constructors::listed;
use super::grids::Grids;
use super::headers::lens_of_slice;
use super::linalg::{Updated, updated};
use super::products::{KroneckerProduct, kronecker};
use super::reshapes::Fallible;
use super::tangents::relisted;
use super::views::{Loan, Still};
use super::{Rank, Scalar, pool};
use crate::data::{Differentiable, Tangent};
use crate::linear::adjoint::lens::Lent;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{Cast, carry, cast};
use crate::linear::sweep::{Back2, record2};
use crate::linear::twins::call::Call;
use crate::tape::Tape;
use ndarray::{
    Array, Array0, Array1, Array2, Array3, ArrayRef1, ArrayRef2, ArrayView, ArrayView1, ArrayView2,
    ArrayViewMut1, Axis, Dimension, Ix0, Ix1, Ix2, Ix3, MeshIndex, RemoveAxis, ShapeError, Slice,
};

/// These settle the generic arguments of a function that is not the one being called.
type A = f64;
type D = Ix1;
const N: usize = 0;
const M: usize = 0;
type Vectors = (&'static ArrayRef1<A>, &'static ArrayRef1<A>);
type Meshed = (ArrayView2<'static, A>, ArrayView2<'static, A>);

macro_rules! functions {
    ($(
        $name:ident[$($lifetime:lifetime)?][$($generics:tt)*]($($argument:ident: $Argument:ty),+) -> $Output:ty,
        $Back:ty, |$function:pat_param, $call:ident| $body:block
    )*) => {
        stand_ins!($($name[$($lifetime)?]($($Argument),+) -> $Output;)*);

        $(
            impl $name {
                #[track_caller]
                #[allow(clippy::too_many_arguments)] // It has three more than the function.
                pub fn twin<'t, $($lifetime,)? $($generics)*>(
                    self,
                    $function: fn($($Argument),+) -> $Output,
                    $($argument: $Argument,)+
                    $call: Call<'t>,
                ) -> ($Output, $Back) $body
            }
        )*
    };
}

fn nested<'t, S: Tangent, G: Tangent>(length: usize, tape: &'t Tape) -> First<'t, S, [G]>
where
    [G]: Cast<S>,
{
    First::new(
        tape,
        linear!(
            |seed, list: Sink<[G]>| cast(list.open(length), seed),
            list.open(length)?.cast_forwards(S::lazy_zero())
        ),
    )
}

type Joined<'t, A, D, E> = Back2<'t, Fallible<Seed<A, E>>, Fixed, [Seed<A, D>]>;

/// The parts lie one after another along `axis` of the result, with these lengths.
fn joined<'t, G: Tangent, D: Rank, E: Rank>(
    result: Option<E>,
    axis: Axis,
    lengths: &'t [usize],
    tape: &'t Tape,
) -> Back2<'t, Fallible<Array<G, E>>, Fixed, [Array<G, D>]> {
    let Some(shape) = tape.own(result) else { return record2(tape, |_, _| None) };
    let ranges = move || {
        lengths.iter().scan(0, |end, length| {
            *end += length;
            Some(Slice::from(*end - length..*end))
        })
    };
    record2(
        tape,
        linear!(
            |seed: Fallible<_>, (_, parts): (_, Sink<[Array<G, D>]>)| {
                let seed = shaped(seed.ok()?, shape)?;
                for (part, range) in parts.open(lengths.len())?.iter_mut().zip(ranges()) {
                    part.add_adjoint(from_list(pool::list(&seed.slice_axis(axis, range))));
                }
                pool::recycle(seed);
            },
            {
                let mut all = pool::filled(shape.clone(), G::lazy_zero());
                for (part, range) in parts.copied().into_iter().zip(ranges()) {
                    add(&mut all.slice_axis_mut(axis, range), relisted(part));
                }
                Ok(all)
            }
        ),
    )
}

functions! {
    arr0[][A: Differentiable](element: A) -> Array0<A>, First<'t, Seed<A, Ix0>, A::Tangent>, |function, call| {
        let back = First::new(call.tape, linear!(
            |seed: Seed<A, Ix0>, sink: Sink<A::Tangent>| carry(sink.open(()), seed.into_scalar()),
            ndarray::arr0(sink.copied())
        ));
        (function(element), back)
    }
    arr1[][A: Differentiable](list: &[A]) -> Array1<A>, First<'t, Seed<A, Ix1>, [A::Tangent]>, |function, call| {
        (function(list), listed(list.len(), call.tape))
    }
    aview1['a][A: Differentiable](list: &'a [A]) -> ArrayView1<'a, A>,
    First<'t, Seed<A, Ix1>, [A::Tangent]>, |function, call| {
        (function(list), listed(list.len(), call.tape))
    }
    aview_mut1['a][A: Differentiable](list: &'a mut [A]) -> ArrayViewMut1<'a, A>,
    Loan<'t, [A::Tangent], Of<A, Ix1>>, |function, call| {
        let lens = lens_of_slice(call.tape, list.len(), |list| list);
        (function(list), Lent(Still::of(()), lens))
    }
    arr2[][A: Differentiable, const N: usize](rows: &[[A; N]]) -> Array2<A>,
    First<'t, Seed<A, Ix2>, [[A::Tangent; N]]>, |function, call| {
        (function(rows), nested(rows.len(), call.tape))
    }
    aview2['a][A: Differentiable, const N: usize](rows: &'a [[A; N]]) -> ArrayView2<'a, A>,
    First<'t, Seed<A, Ix2>, [[A::Tangent; N]]>, |function, call| {
        (function(rows), nested(rows.len(), call.tape))
    }
    arr3[][A: Differentiable, const N: usize, const M: usize](planes: &[[[A; M]; N]]) -> Array3<A>,
    First<'t, Seed<A, Ix3>, [[[A::Tangent; M]; N]]>, |function, call| {
        (function(planes), nested(planes.len(), call.tape))
    }
    concatenate['a][A: Differentiable, D: Rank + RemoveAxis](axis: Axis, parts: &[ArrayView<'a, A, D>])
        -> Result<Array<A, D>, ShapeError>, Joined<'t, A, D, D>, |function, call|
    {
        let value = function(axis, parts);
        let lengths = parts.iter().map(|part| part.shape().get(axis.0).copied().unwrap_or(0));
        let back = joined(value.as_ref().ok().map(|it| it.raw_dim()), axis, call.tape.collect(lengths), call.tape);
        (value, back)
    }
    stack['a][A: Differentiable, D: Rank](axis: Axis, parts: &[ArrayView<'a, A, D>])
        -> Result<Array<A, <D as Dimension>::Larger>, ShapeError>, Joined<'t, A, D, D::Larger>, |function, call|
    {
        let value = function(axis, parts);
        let lengths = call.tape.collect(parts.iter().map(|_| 1));
        let back = joined(value.as_ref().ok().map(|it| it.raw_dim()), axis, lengths, call.tape);
        (value, back)
    }
    meshgrid[][Vectors: Differentiable<Slot = Meshed::Vectors>, Meshed: Grids](vectors: Vectors, indexing: MeshIndex)
        -> Meshed, First<'t, Meshed::Tangent, Meshed::Vectors>, |function, call|
    {
        let value = function(vectors, indexing);
        let back = value.back(indexing, call.tape);
        (value, back)
    }
    kron[][A: Scalar](a: &ArrayRef2<A>, b: &ArrayRef2<A>) -> Array2<A>,
    KroneckerProduct<'t, A>, |function, call| {
        (function(a, b), kronecker(a, b, call))
    }
    general_mat_mul[][A: Scalar](alpha: A, a: &ArrayRef2<A>, b: &ArrayRef2<A>, beta: A, c: &mut ArrayRef2<A>)
        -> (), Updated<'t, A, Ix2>, |function, call|
    {
        let back = updated([alpha, beta], (a, b, c), call.wants(0).then(|| a.dot(b)), call);
        (function(alpha, a, b, beta, c), back)
    }
    general_mat_vec_mul[][A: Scalar](alpha: A, a: &ArrayRef2<A>, x: &ArrayRef1<A>, beta: A, y: &mut ArrayRef1<A>)
        -> (), Updated<'t, A, Ix1>, |function, call|
    {
        let back = updated([alpha, beta], (a, x, y), call.wants(0).then(|| a.dot(x)), call);
        (function(alpha, a, x, beta, y), back)
    }
}
