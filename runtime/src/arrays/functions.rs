//! Stand-ins for ndarray's free functions, as `rules::functions` has for the standard library's.

use super::adjoint::{from_list, open, open_unless_zero, shaped};
use super::backs::{Back2, Back5, First, Fixed, Of, Seed, record2, record5};
use super::constructors::give_list;
use super::headers::lens_of_slice;
use super::kept::Kept;
use super::products::{Factor, pull_product};
use super::reshapes::Fallible;
use super::views::Loan;
use super::{Rank, Scalar, pool};
use crate::adjoint::lens::Lent;
use crate::adjoint::slot::Sink;
use crate::adjoint::transfer::{carry, cast};
use crate::data::{Differentiable, Tangent};
use crate::rules::call::Call;
use crate::tape::Tape;
use ndarray::{
    Array, Array0, Array1, Array2, Array3, ArrayRef, ArrayRef1, ArrayRef2, ArrayView, ArrayView1,
    ArrayView2, ArrayViewMut1, Axis, Dimension, Ix0, Ix1, Ix2, Ix3, RemoveAxis, ShapeError, Slice,
    Zip,
};

/// These settle the generic arguments of a function that is not the one being called.
type A = f64;
type D = Ix1;
const N: usize = 0;
const M: usize = 0;

macro_rules! functions {
    ($(
        $name:ident[$($lifetime:lifetime)?][$($generics:tt)*]($($argument:ident: $Argument:ty),+) -> $Output:ty,
        $Back:ty, |$function:pat_param, $call:ident| $body:block
    )*) => {
        pub trait Namesake {$(
            #[inline(always)]
            fn $name<$($lifetime,)? G>(_standard: fn($($Argument),+) -> $Output, written: G) -> G {
                written
            }
        )*}

        impl<S> Namesake for S {}

        $(
            #[allow(non_camel_case_types)]
            pub struct $name {}

            impl $name {
                #[inline(always)]
                pub fn $name<F>(_standard: F, written: F) -> F {
                    written
                }

                #[track_caller]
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

fn listed<'t, G: Tangent>(length: usize, tape: &'t Tape) -> First<'t, Array1<G>, [G]> {
    First::new(tape, move |seed, list| give_list(list, length, seed))
}

fn nested<'t, S, G: Tangent>(length: usize, tape: &'t Tape) -> First<'t, S, [G]>
where
    [G]: crate::adjoint::transfer::Cast<S>,
{
    First::new(tape, move |seed, list: Sink<'_, [G]>| cast(list.open(length), seed))
}

type Joined<'t, A, D, E> = Back2<'t, Fallible<Seed<A, E>>, Fixed, [Seed<A, D>]>;

/// The parts lie one after another along `axis` of the result, with these lengths.
fn joined<'t, G: Tangent, D: Rank, E: Rank>(
    result: Option<E>,
    axis: Axis,
    lengths: &'t [usize],
    tape: &'t Tape,
) -> Back2<'t, Fallible<Array<G, E>>, Fixed, [Array<G, D>]> {
    let shape = tape.own(result);
    record2(tape, move |seed: Fallible<_>, (_, parts): (_, Sink<'_, [Array<G, D>]>)| {
        let seed = seed.ok().zip(shape.as_ref()).and_then(|(seed, shape)| shaped(seed, shape));
        let Some((seed, parts)) = seed.zip(parts.open(lengths.len())) else { return };
        let mut start = 0;
        for (part, length) in parts.iter_mut().zip(lengths) {
            let term = pool::list(&seed.slice_axis(axis, Slice::from(start..start + length)));
            part.add_adjoint(from_list(term));
            start += length;
        }
        pool::recycle(seed);
    })
}

fn inner<A: Scalar, D: Dimension>(seed: &ArrayRef<A, D>, values: &ArrayRef<A, D>) -> A {
    Zip::from(seed).and(values).fold(A::lazy_zero(), |sum, &g, &x| sum + g * x.conjugate())
}

type Updated<'t, A, D> = Back5<'t, (), A, ArrayRef2<A>, ArrayRef<A, D>, A, ArrayRef<A, D>>;

/// For `c = alpha a b + beta c`, before it runs. `product` is `a b`, if `alpha` is varied.
fn updated<'t, A: Scalar, D: Rank>(
    [alpha, beta]: [A; 2],
    (a, b, c): (&ArrayRef2<A>, &ArrayRef<A, D>, &ArrayRef<A, D>),
    product: Option<Array<A, D>>,
    call: Call<'t>,
) -> Updated<'t, A, D> {
    let (tape, wanted) = (call.tape, [call.wants(1), call.wants(2)]);
    let (left, right) = (Factor::new(a, 0, wanted, tape), Factor::new(b, 1, wanted, tape));
    let (product, earlier) =
        (product.map(|it| Kept::of(it, tape)), call.wants(3).then(|| Kept::of(c, tape)));
    let (shape, rows) = (tape.own(c.raw_dim()), a.nrows());
    record5(
        tape,
        move |(), (by_alpha, by_a, by_b, by_beta, by_c): (Sink<'_, A>, _, _, Sink<'_, A>, _)| {
            let Some(mut seed) = open_unless_zero(by_c, shape).filter(|seed| !seed.is_empty())
            else {
                return;
            };
            for (sink, values) in [(by_alpha, product), (by_beta, earlier)] {
                if let Some((sink, values)) = sink.open(()).zip(values) {
                    sink.add_adjoint(inner(&seed, &values.view()));
                }
            }
            let mut scaled = pool::shaped(Ix2(rows, seed.len() / rows), pool::list(&seed));
            scaled.mapv_inplace(|g| g * alpha.conjugate());
            pull_product(scaled.view(), (left, by_a), (right, by_b));
            pool::recycle(scaled);
            seed.mapv_inplace(|g| if beta.is_zero() { beta } else { g * beta.conjugate() });
        },
    )
}

functions! {
    arr0[][A: Differentiable](element: A) -> Array0<A>, First<'t, Seed<A, Ix0>, A::Tangent>, |function, call| {
        let back = First::new(call.tape, |seed: Seed<A, Ix0>, sink: Sink<'_, A::Tangent>| carry(sink.open(()), seed.into_scalar()));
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
        (function(list), Lent(First::nothing(), lens))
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
    kron[][A: Scalar](a: &ArrayRef2<A>, b: &ArrayRef2<A>) -> Array2<A>,
    Back2<'t, Array2<A>, ArrayRef2<A>, ArrayRef2<A>>, |function, call| {
        let (value, left, right) = (function(a, b), Kept::of(a, call.tape), Kept::of(b, call.tape));
        let shape = value.raw_dim();
        let back = record2(call.tape, move |seed, (by_a, by_b)| {
            let (Some(seed), a, b) = (shaped(seed, &shape), left.view(), right.view()) else { return };
            let blocks = || seed.exact_chunks(b.raw_dim());
            if let Some(by_a) = open(by_a, &a.raw_dim()) {
                Zip::from(by_a).and(blocks()).for_each(|sum: &mut A, block| sum.add_adjoint(inner(&block, &b)));
            }
            if let Some(mut by_b) = open(by_b, &b.raw_dim()) {
                Zip::from(a).and(blocks()).for_each(|a, block| by_b.scaled_add(a.conjugate(), &block));
            }
        });
        (value, back)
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
