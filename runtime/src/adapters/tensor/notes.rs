//! What a twin notes of each argument, and how its sweeps then see that one's sink.

use super::flat::Buffer;
use crate::adapters::arrays::{ArraySink, Rank, Scalar, adjoint, pool};
use crate::data::Real;
use crate::data::slot::NoDerivative;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::KinkInput;
use crate::linear::twins::call::Call;
use core::ops::Deref;
use core::slice;
use ndarray::{ArrayRef, ArrayViewMutD};

/// The shape of an array argument, unless that is a constant.
pub struct ArrayNote<'t, D>(Option<&'t D>);

impl<D> Clone for ArrayNote<'_, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D> Copy for ArrayNote<'_, D> {}

impl<'t, D: Rank> ArrayNote<'t, D> {
    #[inline]
    pub fn new<F>(call: Call<'t>, position: usize, x: &ArrayRef<F, D>) -> Self {
        ArrayNote(call.wants(position).then(|| call.tape.own(x.raw_dim())))
    }

    #[inline]
    pub fn is_wanted(self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub fn open<F: Scalar>(self, sink: ArraySink<'t, F, D>) -> Adjoint<'t, F, D> {
        Adjoint(self.0.filter(|_| adjoint::is_wanted(&sink)).map(|shape| (sink, shape)))
    }

    pub fn tangent<F: Scalar>(self, sink: ArraySink<'t, F, D>) -> Listed<'t, F> {
        match self.0.and_then(|shape| adjoint::open_unless_zero(sink, shape)) {
            Some(view) if !view.is_standard_layout() => Listed::Copied(pool::list(&view).into()),
            view => Listed::Lent(view.and_then(|view| view.into_slice()).unwrap_or_default()),
        }
    }

    /// Adds those of `terms` that are for this `operand`.
    pub fn gain<F: Scalar>(
        self,
        sink: ArraySink<'t, F, D>,
        operand: usize,
        terms: &[(KinkInput, F)],
    ) {
        let own = terms.iter().filter(|(input, _)| input.operand == operand);
        self.open(sink).add(|sums| own.for_each(|&(input, term)| sums[input.at].add_adjoint(term)));
    }

    pub fn read<F>(self, tangent: &[F]) -> &[F] {
        tangent
    }
}

#[derive(Clone, Copy)]
pub struct FloatNote(bool);

impl FloatNote {
    #[inline]
    pub fn new(call: Call, position: usize) -> Self {
        FloatNote(call.wants(position))
    }

    #[inline]
    pub fn is_wanted(self) -> bool {
        self.0
    }

    #[inline]
    pub fn open<F: Scalar>(self, sink: Sink<'_, F>) -> Option<&mut F> {
        sink.open(()).filter(|_| self.0)
    }

    pub fn tangent<F: Real>(self, sink: Sink<'_, F>) -> Listed<'_, F> {
        let tangent = self.open(sink).filter(|tangent| !tangent.is_zero());
        Listed::Lent(tangent.map_or(&[], |tangent| slice::from_ref(tangent)))
    }

    pub fn gain<F: Scalar>(self, sink: Sink<'_, F>, operand: usize, terms: &[(KinkInput, F)]) {
        let Some(sum) = self.open(sink) else { return };
        let own = terms.iter().filter(|(input, _)| input.operand == operand);
        own.for_each(|&(_, term)| sum.add_adjoint(term));
    }

    pub fn read<F: Real>(self, tangent: &[F]) -> F {
        tangent.first().copied().unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
pub struct NoNote;

impl NoNote {
    #[inline]
    pub fn new(_: Call) -> Self {
        NoNote
    }

    #[inline]
    pub fn is_wanted(self) -> bool {
        false
    }

    #[inline]
    pub fn open(self, _: Sink<'_, NoDerivative>) {}

    pub fn tangent<F>(self, _: Sink<'_, NoDerivative>) -> Listed<'static, F> {
        Listed::Lent(&[])
    }

    pub fn gain<F>(self, _: Sink<'_, NoDerivative>, _: usize, _: &[(KinkInput, F)]) {}

    pub fn read<F>(self, _: &[F]) {}
}

/// The adjoint of an array argument. For a constant, the closures that it is given do not run.
pub struct Adjoint<'a, F: Scalar, D: Rank>(Option<(ArraySink<'a, F, D>, &'a D)>);

impl<'a, F: Scalar, D: Rank> Adjoint<'a, F, D> {
    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// As a constant if the `factor` of the term to come is a lazy zero.
    #[inline]
    pub fn by(self, factor: &[F]) -> Self {
        Adjoint(self.0.filter(|_| !factor.is_empty()))
    }

    /// Adds a term, whose elements are in row-major order. An empty one is zero.
    #[inline]
    pub fn give(self, term: impl FnOnce() -> Buffer<F>) {
        if let Some((sink, shape)) = self.0
            && let term = term()
            && !term.is_empty()
        {
            adjoint::give(sink, term.shaped(shape.clone()));
        }
    }

    /// Lets `add` add to the elements, in row-major order.
    pub fn add(self, add: impl FnOnce(&mut [F])) {
        let Some(mut sum) = self.view() else { return };
        if let Some(sum) = sum.as_slice_mut() {
            return add(sum);
        }
        let mut term = Buffer::zeros(sum.len());
        add(&mut term);
        sum.iter_mut().zip(&*term).for_each(|(sum, &term)| sum.add_adjoint(term));
    }

    pub fn view(self) -> Option<ArrayViewMutD<'a, F>> {
        self.0.and_then(|(sink, shape)| Some(adjoint::open(sink, shape)?.into_dyn()))
    }
}

/// An argument's tangent in row-major order, or nothing if it is plain that it is zero.
pub enum Listed<'a, F: 'static> {
    Lent(&'a [F]),
    Copied(Buffer<F>),
}

impl<F> Deref for Listed<'_, F> {
    type Target = [F];

    fn deref(&self) -> &[F] {
        match self {
            Listed::Lent(list) => list,
            Listed::Copied(list) => list,
        }
    }
}
