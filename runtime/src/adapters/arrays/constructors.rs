//! Arrays made of numbers, vectors and slices.

use super::adjoint::{from_list, give, into_list, open_unless_zero, shaped, total_of};
use super::backs::{First, Fixed, Of, Seed, linear};
use super::headers::lens_of_slice;
use super::reshapes::Fallible;
use super::tangents::relisted;
use super::views::axes_of;
use super::{Rank, Storage, pool};
use crate::adapters::standard::clones::only_if_copied;
use crate::adapters::standard::conversions::{Collection, Standard};
use crate::data::part::Part;
use crate::data::zeros::times;
use crate::data::{Differentiable, Real, Tangent, TangentOf};
use crate::linear::adjoint::lens::{Lens, Lent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{Carry, Cast, carry};
use crate::linear::sweep::{Back2, Back3, record2, record3};
use crate::linear::twins::call::Call;
use crate::tape::Tape;
use ndarray::{
    Array, Array1, Array2, ArrayBase, ArrayRef, ArrayView, ArrayViewMut, DataMut, DataOwned, Ix1,
    Ix2, Ix3, Ix4, Ix5, Ix6, ShapeBuilder, ShapeError, StrideShape, aview0,
};
use num_traits::Zero;

const LAID: &str = "the array had that layout";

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
    let Some(array) = array else { return record2(tape, |_, _| None) };
    if array.is_standard_layout() {
        // A view may leave out the end of its slice.
        let count = array.len();
        return record2(
            tape,
            linear!(
                |seed: Fallible<_>, (_, list): (_, Sink<[A::Tangent]>)| give_list(
                    list,
                    count,
                    seed.ok()?
                ),
                Ok(from_list(list.open(count)?[..count].to_vec()))
            ),
        );
    }
    let layout = tape.own(layout(array));
    let strided = move || layout.0.clone().strides(layout.1.clone());
    record2(
        tape,
        linear!(
            |seed: Fallible<_>, (_, list): (_, Sink<[A::Tangent]>)| {
                let (seed, list) = (shaped(seed.ok()?, &layout.0)?, list.open(length)?);
                // Strides may overlap, so a view of positions stands in for a mutable one of the list.
                let positions = Vec::from_iter(0..length);
                let positions = ArrayView::from_shape(strided(), &positions).expect(LAID);
                positions.iter().zip(seed).for_each(|(&at, term)| list[at].add_adjoint(term));
            },
            Ok(pool::copy(&ArrayView::from_shape(strided(), list.open(length)?).expect(LAID)))
        ),
    )
}

/// For a vector with the elements of a list of `length`.
pub(super) fn listed<'t, G: Tangent>(length: usize, tape: &'t Tape) -> First<'t, Array1<G>, [G]> {
    First::new(tape, linear!(|seed, list| give_list(list, length, seed), from_list(list.copied())))
}

/// Adds the elements of a seed to the adjoint of a list of `length`.
fn give_list<G: Tangent, D: Rank>(list: Sink<'_, [G]>, length: usize, seed: Array<G, D>) {
    match list {
        Sink::Lazy(list) if list.is_empty() => *list = into_list(seed),
        list => super::lists::as_array(list, length, |list| give(list, relisted(seed))),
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
            only_if_copied::<S::Elem>();
            let array = ArrayBase::from_elem(shape, element);
            let count = array.len();
            let back = record2(call.tape, linear!(|seed: Seed<S::Elem, D>, (_, element): (_, Sink<TangentOf<S::Elem>>)| {
                carry(element.open(()), total_of(&seed));
                pool::recycle(seed);
            }, from_list(vec![element.copied(); count])));
            (array, back)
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
                    ArrayViewMut::from_shape(shape, list).expect(LAID)
                })
            });
            (array, Lent(record2(call.tape, |_, _| None), lens))
        }
    }
}

type FromItems<'t, A> = First<'t, Seed<A, Ix1>, [TangentOf<A>]>;

extension! {
    VectorConstructors<S: Storage> for ArrayBase<S, Ix1> {
        fn differentiable_from_vec['t](list: Vec<S::Elem>, call: Call<'t>)
            -> (ArrayBase<S, Ix1>, FromItems<'t, S::Elem>) where [S: DataOwned]
        {
            let back = listed(list.len(), call.tape);
            (ArrayBase::from_vec(list), back)
        }

        fn differentiable_from_iter['t](items: impl IntoIterator<Item = S::Elem>, call: Call<'t>)
            -> (ArrayBase<S, Ix1>, FromItems<'t, S::Elem>) where [S: DataOwned]
        {
            Self::differentiable_from_vec(items.into_iter().collect(), call)
        }

        fn differentiable_linspace['t, F: Real](start: F, end: F, count: usize, call: Call<'t>)
            -> (ArrayBase<S, Ix1>, Back3<'t, Array1<F>, F, F, Fixed>) where [S: DataOwned<Elem = F>]
        {
            let back = record3(call.tape, linear!(|seed: Array1<F>, (start, end, _): (Sink<F>, Sink<F>, _)| {
                let (all, by_step) = moments(&seed);
                let by_end = by_step / F::from_widened((count.max(2) - 1) as f64);
                carry(start.open(()), all - by_end);
                carry(end.open(()), by_end);
            }, Array::linspace(start.copied(), end.copied(), count)));
            (ArrayBase::linspace(start, end, count), back)
        }

        fn differentiable_range['t, F: Real](start: F, end: F, step: F, call: Call<'t>)
            -> (ArrayBase<S, Ix1>, Back3<'t, Array1<F>, F, F, F>) where [S: DataOwned<Elem = F>]
        {
            let array = ArrayBase::range(start, end, step);
            let count = array.len();
            let back = record3(call.tape, linear!(|seed: Array1<F>, (start, _, step): (Sink<F>, _, Sink<F>)| {
                let (all, by_step) = moments(&seed);
                carry(start.open(()), all);
                carry(step.open(()), by_step);
            }, Array::from_shape_fn(count, |at| start.copied() + times(step.copied(), F::from_widened(at as f64)))));
            (array, back)
        }
    }
}

/// The sum of the elements, and that of each times its position.
fn moments<F: Real>(seed: &Array1<F>) -> (F, F) {
    let terms = seed.iter().enumerate().map(|(at, term)| times(term.widened(), at as f64));
    (total_of(seed), F::from_widened(terms.sum()))
}

fn diagonal<G: Tangent>(seed: Array<G, Ix2>, side: usize) -> Array1<G> {
    shaped(seed, &Ix2(side, side)).map_or_else(Array::lazy_zero, |seed| pool::copy(&seed.diag()))
}

/// `entries` are broadcast.
fn on_diagonal<G: Tangent, D: Rank>(entries: &ArrayRef<G, D>, side: usize) -> Array2<G> {
    let mut matrix = pool::filled(Ix2(side, side), G::lazy_zero());
    matrix.diag_mut().assign(entries);
    matrix
}

extension! {
    MatrixConstructors<S: Storage> for ArrayBase<S, Ix2> {
        fn differentiable_from_diag['t](vector: &ArrayRef<S::Elem, Ix1>, call: Call<'t>)
            -> (ArrayBase<S, Ix2>, First<'t, Seed<S::Elem, Ix2>, Of<S::Elem, Ix1>>)
            where [S: DataOwned + DataMut, S::Elem: Clone + Zero]
        {
            only_if_copied::<S::Elem>();
            let side = vector.len();
            let back = First::new(call.tape, linear!(
                |seed, sink| give(sink, diagonal(seed, side)),
                on_diagonal(&open_unless_zero(sink, &Ix1(side))?, side)
            ));
            (ArrayBase::from_diag(&vector.view()), back)
        }

        fn differentiable_from_diag_elem['t](side: usize, element: S::Elem, call: Call<'t>)
            -> (ArrayBase<S, Ix2>, Back2<'t, Seed<S::Elem, Ix2>, Fixed, TangentOf<S::Elem>>)
            where [S: DataOwned + DataMut, S::Elem: Clone + Zero]
        {
            only_if_copied::<S::Elem>();
            let back = record2(call.tape, linear!(
                |seed, (_, element): (_, Sink<TangentOf<S::Elem>>)| carry(element.open(()), total_of(&diagonal(seed, side))),
                on_diagonal(&aview0(&element.copied()), side)
            ));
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
                from_list($flat.to_vec())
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
