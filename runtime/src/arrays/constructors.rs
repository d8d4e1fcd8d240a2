//! Arrays made of numbers, vectors and slices.

use super::adjoint::{from_list, give, into_list, shaped, total_of};
use super::backs::{Back2, Back3, First, Fixed, Of, Seed, record2, record3};
use super::headers::lens_of_slice;
use super::reshapes::Fallible;
use super::views::axes_of;
use super::{Rank, Storage, pool};
use crate::adjoint::lens::{Lens, Lent};
use crate::adjoint::part::Part;
use crate::adjoint::slot::Sink;
use crate::adjoint::transfer::{Carry, Cast, carry};
use crate::data::{Differentiable, Real, Tangent, TangentOf};
use crate::rules::call::Call;
use crate::rules::conversions::{Collection, Standard};
use crate::tape::Tape;
use ndarray::{
    Array, Array1, ArrayBase, ArrayRef, ArrayView, ArrayViewMut, DataMut, DataOwned, Ix1, Ix2, Ix3,
    Ix4, Ix5, Ix6, ShapeBuilder, ShapeError, StrideShape,
};
use num_traits::Zero;

/// The shape and the strides of an array that was laid over a list.
fn layout<A, D: Rank>(array: &ArrayRef<A, D>) -> (D, D) {
    let shape = array.raw_dim();
    let strides = axes_of(&shape, |axis| array.strides()[axis].cast_unsigned());
    (shape, strides)
}

/// `array` is the result, over a list of `length` elements.
fn laid_over<'t, A: Differentiable, D: Rank>(
    array: Option<&ArrayRef<A, D>>,
    length: usize,
    tape: &'t Tape,
) -> Back2<'t, Fallible<Seed<A, D>>, Fixed, [A::Tangent]> {
    let strided =
        array.filter(|array| !array.is_standard_layout()).map(|array| tape.own(layout(array)));
    record2(tape, move |seed: Fallible<Seed<A, D>>, (_, list): (_, Sink<'_, [A::Tangent]>)| {
        let Ok(seed) = seed else { return };
        let Some((shape, strides)) = strided else { return give_list(list, length, seed) };
        let Some((seed, list)) = shaped(seed, shape).zip(list.open(length)) else { return };
        // Strides may overlap, so a view of positions stands in for a mutable one of the list.
        let positions = Vec::from_iter(0..length);
        let positions = ArrayView::from_shape(shape.clone().strides(strides.clone()), &positions);
        let positions = positions.expect("the array had that layout");
        positions.iter().zip(seed).for_each(|(&at, term)| list[at].add_adjoint(term));
    })
}

/// Adds the elements of a seed to the adjoint of a list of `length`.
pub(super) fn give_list<G: Tangent, D: Rank>(
    list: Sink<'_, [G]>,
    length: usize,
    seed: Array<G, D>,
) {
    match list {
        Sink::Lazy(list) if list.is_empty() => *list = into_list(seed),
        list => super::lists::as_array(list, length, |list| give(list, from_list(into_list(seed)))),
    }
}

type FromList<'t, A, D> = Back2<'t, Fallible<Seed<A, D>>, Fixed, [TangentOf<A>]>;

extension! {
    Constructors<S: Storage, D: Rank> for ArrayBase<S, D> {
        fn differentiable_from_shape_vec['t](shape: impl Into<StrideShape<D>>, list: Vec<S::Elem>, call: Call<'t>)
            -> (Result<ArrayBase<S, D>, ShapeError>, FromList<'t, S::Elem, D>) where [S: DataOwned]
        {
            let length = list.len();
            let array = ArrayBase::from_shape_vec(shape, list);
            let back = laid_over(array.as_deref().ok(), length, call.tape);
            (array, back)
        }

        fn differentiable_from_elem['t](shape: impl ShapeBuilder<Dim = D>, element: S::Elem, call: Call<'t>)
            -> (ArrayBase<S, D>, Back2<'t, Seed<S::Elem, D>, Fixed, TangentOf<S::Elem>>)
            where [S: DataOwned, S::Elem: Clone]
        {
            let back = record2(call.tape, |seed: Seed<S::Elem, D>, (_, element)| {
                carry(element.open(()), total_of(&seed));
                pool::recycle(seed);
            });
            (ArrayBase::from_elem(shape, element), back)
        }
    }
}

extension! {
    SharedConstructor<A: Differentiable, D: Rank> for ArrayView<'_, A, D> {
        fn differentiable_from_shape['a, 't](shape: impl Into<StrideShape<D>>, list: &'a [A], call: Call<'t>)
            -> (Result<ArrayView<'a, A, D>, ShapeError>, FromList<'t, A, D>)
        {
            let array = ArrayView::from_shape(shape, list);
            let back = laid_over(array.as_deref().ok(), list.len(), call.tape);
            (array, back)
        }
    }
}

type LentList<'t, A, D> =
    Lent<Back2<'t, (), Fixed, [TangentOf<A>]>, Lens<'t, [TangentOf<A>], Of<A, D>, true>>;

extension! {
    MutableConstructor<A: Differentiable, D: Rank> for ArrayViewMut<'_, A, D> {
        fn differentiable_from_shape['a, 't](shape: impl Into<StrideShape<D>>, list: &'a mut [A], call: Call<'t>)
            -> (Result<ArrayViewMut<'a, A, D>, ShapeError>, LentList<'t, A, D>)
        {
            let length = list.len();
            let array = ArrayViewMut::from_shape(shape, list);
            let lens = array.as_ref().map_or_else(|_| Lens::default(), |array| {
                let (shape, strides) = call.tape.own(layout(array));
                lens_of_slice(call.tape, length, move |list| {
                    let list = list.into_slice().expect("it was made of a slice");
                    let shape = shape.clone().strides(strides.clone());
                    ArrayViewMut::from_shape(shape, list).expect("the array had that layout")
                })
            });
            (array, Lent(record2(call.tape, |(), _| {}), lens))
        }
    }
}

type FromItems<'t, A> = First<'t, Seed<A, Ix1>, [TangentOf<A>]>;

extension! {
    VectorConstructors<S: Storage> for ArrayBase<S, Ix1> {
        fn differentiable_from_vec['t](list: Vec<S::Elem>, call: Call<'t>)
            -> (ArrayBase<S, Ix1>, FromItems<'t, S::Elem>) where [S: DataOwned]
        {
            let length = list.len();
            (ArrayBase::from_vec(list), First::new(call.tape, move |seed, list| give_list(list, length, seed)))
        }

        fn differentiable_from_iter['t](items: impl IntoIterator<Item = S::Elem>, call: Call<'t>)
            -> (ArrayBase<S, Ix1>, FromItems<'t, S::Elem>) where [S: DataOwned]
        {
            Self::differentiable_from_vec(items.into_iter().collect(), call)
        }

        fn differentiable_linspace['t, F: Real](start: F, end: F, count: usize, call: Call<'t>)
            -> (ArrayBase<S, Ix1>, Back3<'t, Array1<F>, F, F, Fixed>) where [S: DataOwned<Elem = F>]
        {
            let back = record3(call.tape, move |seed: Array1<F>, (start, end, _)| {
                let (all, by_step) = moments(&seed);
                let by_end = by_step / F::from_widened((count.max(2) - 1) as f64);
                carry(start.open(()), all - by_end);
                carry(end.open(()), by_end);
            });
            (ArrayBase::linspace(start, end, count), back)
        }

        fn differentiable_range['t, F: Real](start: F, end: F, step: F, call: Call<'t>)
            -> (ArrayBase<S, Ix1>, Back3<'t, Array1<F>, F, F, F>) where [S: DataOwned<Elem = F>]
        {
            let back = record3(call.tape, |seed: Array1<F>, (start, _, step)| {
                let (all, by_step) = moments(&seed);
                carry(start.open(()), all);
                carry(step.open(()), by_step);
            });
            (ArrayBase::range(start, end, step), back)
        }
    }
}

/// The sum of the elements, and that of each times its position.
fn moments<F: Real>(seed: &Array1<F>) -> (F, F) {
    let add = |sum: F, (at, &term): (usize, &F)| sum + term * F::from_widened(at as f64);
    (total_of(seed), seed.iter().enumerate().fold(F::lazy_zero(), add))
}

fn diagonal<G: Tangent>(seed: Array<G, Ix2>, side: usize) -> Array1<G> {
    shaped(seed, &Ix2(side, side)).map_or_else(Array::lazy_zero, |seed| pool::copy(&seed.diag()))
}

extension! {
    MatrixConstructors<S: Storage> for ArrayBase<S, Ix2> {
        fn differentiable_from_diag['t](vector: &ArrayRef<S::Elem, Ix1>, call: Call<'t>)
            -> (ArrayBase<S, Ix2>, First<'t, Seed<S::Elem, Ix2>, Of<S::Elem, Ix1>>)
            where [S: DataOwned + DataMut, S::Elem: Clone + Zero]
        {
            let side = vector.len();
            let back = First::new(call.tape, move |seed, sink| give(sink, diagonal(seed, side)));
            (ArrayBase::from_diag(&vector.view()), back)
        }

        fn differentiable_from_diag_elem['t](side: usize, element: S::Elem, call: Call<'t>)
            -> (ArrayBase<S, Ix2>, Back2<'t, Seed<S::Elem, Ix2>, Fixed, TangentOf<S::Elem>>)
            where [S: DataOwned + DataMut, S::Elem: Clone + Zero]
        {
            let back = record2(call.tape, move |seed, (_, element)| {
                carry(element.open(()), total_of(&diagonal(seed, side)));
            });
            (ArrayBase::from_diag_elem(side, element), back)
        }
    }
}

impl<G, D> Standard for Array<G, D> {}

impl<A> Collection<A> for Array1<A> {
    #[inline]
    fn from_items(items: Vec<A>) -> Self {
        Array::from_vec(items)
    }
}

/// `From` keeps the elements in row-major order, whatever nest of lists they come from.
macro_rules! nests {
    ($($D:ty: [$($N:ident)*] $Item:ty, |$item:ident| $flat:expr;)*) => {$(
        nests!(@one $D, [$($N)*] Vec<$Item>, |$item| $flat);
        nests!(@one $D, [$($N)*] [$Item], |$item| $flat);
        nests!(@one $D, [$($N)* COUNT] [$Item; COUNT], |$item| $flat);
    )*};
    (@one $D:ty, [$($N:ident)*] $List:ty, |$item:ident| $flat:expr) => {
        impl<G: Tangent, $(const $N: usize),*> Cast<Array<G, $D>> for $List {
            fn cast(&mut self, seed: Array<G, $D>) {
                let mut terms = into_list(seed).into_iter();
                for at in 0.. {
                    if terms.len() == 0 {
                        break;
                    }
                    let $item = core::slice::from_mut(<Self as Part<usize>>::part(self, at));
                    $flat.iter_mut().zip(&mut terms).for_each(|(sum, term)| sum.add_adjoint(term));
                }
            }

            fn cast_forwards(&mut self, _: Array<G, $D>) -> Array<G, $D> {
                let $item = &mut self[..];
                super::adjoint::from_list($flat.to_vec())
            }
        }
    };
}

nests! {
    Ix1: [] G, |it| it;
    Ix2: [A] [G; A], |it| it.as_flattened_mut();
    Ix3: [A B] [[G; A]; B], |it| it.as_flattened_mut().as_flattened_mut();
    Ix4: [A B C] [[[G; A]; B]; C], |it| it.as_flattened_mut().as_flattened_mut().as_flattened_mut();
    Ix5: [A B C D] [[[[G; A]; B]; C]; D],
        |it| it.as_flattened_mut().as_flattened_mut().as_flattened_mut().as_flattened_mut();
    Ix6: [A B C D E] [[[[[G; A]; B]; C]; D]; E], |it| {
        it.as_flattened_mut().as_flattened_mut().as_flattened_mut().as_flattened_mut().as_flattened_mut()
    };
}

macro_rules! same_elements {
    ($($Adjoint:ident),*) => {$(
        impl<G: Tangent, D: Rank> Cast<Array<G, D>> for $Adjoint<G, D> {
            fn cast(&mut self, seed: Array<G, D>) {
                self.carry(seed);
            }

            fn cast_forwards(&mut self, blank: Array<G, D>) -> Array<G, D> {
                self.fetch(blank)
            }
        }
    )*};
}

same_elements!(Array, ArrayRef);
