//! The pullback of a method that has a [`Formula`](super::formulas::Formula), for any seed and any sinks.

use super::applied::Applied;
use super::data::Buffer;
use super::dense::{Dense, Fixed, count};
use super::formulas::Evaluation;
use crate::data::part::{Part, Payload};
use crate::data::slot::Slot;
use crate::data::{ErrorTangent, Real, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Curvature, Pullback, SecondOrder, supports};
use crate::linear::twins::call::Call;
use core::marker::PhantomData;
use nalgebra::{DVector, Dim, Dyn, Matrix, U1};

/// Moves entries between the parts of some tangents and one list.
pub struct Cursor {
    counts: std::vec::IntoIter<usize>,
    all: DVector<f64>,
    at: usize,
    /// It adds to the tangents. Otherwise it reads them.
    pub adds: bool,
    pub is_forward: bool,
    /// The program has used the vectors of a decomposition.
    pub has_vectors: bool,
    /// The results have a NaN that the zero rule could swallow.
    pub hides_nan: bool,
}

impl Cursor {
    fn new(counts: Vec<usize>, given: Option<DVector<f64>>, is_forward: bool) -> Self {
        let (adds, total) = (given.is_some(), counts.iter().sum());
        let all = given.filter(|it| it.len() == total).unwrap_or_else(|| DVector::zeros(total));
        Cursor {
            counts: counts.into_iter(),
            all,
            at: 0,
            adds,
            is_forward,
            has_vectors: false,
            hides_nan: false,
        }
    }

    /// How many entries the next part has.
    pub fn count(&self) -> usize {
        self.counts.as_slice().first().copied().unwrap_or(0)
    }

    /// Goes past the next part, of which a missing tail is zero.
    pub fn meet<F: Real>(&mut self, entries: &mut [F]) {
        let count = self.counts.next().unwrap_or(0);
        for (entry, listed) in
            entries.iter_mut().zip(&mut self.all.as_mut_slice()[self.at..][..count])
        {
            match self.adds {
                true => *entry += F::from_widened(*listed),
                false => *listed = entry.widened(),
            }
        }
        self.at += count;
    }

    pub fn skip(&mut self, parts: usize) {
        (0..parts).for_each(|_| self.meet::<f64>(&mut []));
    }
}

/// Tangents that are some lists of floats.
pub trait Parts {
    const COUNT: usize = 1;
    fn visit(&mut self, cursor: &mut Cursor);
}

macro_rules! parts {
    ($([$($generics:tt)*] $Type:ty, $count:expr, |$this:pat_param, $cursor:ident| $visit:expr;)*) => {$(
        impl<$($generics)*> Parts for $Type {
            const COUNT: usize = $count;

            fn visit(&mut self, $cursor: &mut Cursor) {
                let $this = self;
                $visit;
            }
        }
    )*};
}

parts! {
    [] Fixed, 0, |_, cursor| cursor.skip(0);
    [F: Real] F, 1, |float, cursor| cursor.meet(core::slice::from_mut(float));
    [F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>] Matrix<F, R, C, S>, 1,
        |matrix, cursor| cursor.meet(matrix.entries(cursor.count()));
    [A: Parts + Tangent] Option<A>, 1, |option, cursor| match option {
        Some(part) => part.visit(cursor),
        None if cursor.adds && cursor.count() > 0 => option.part(Payload).visit(cursor),
        None => cursor.skip(1),
    };
    [A: Parts + Tangent] Result<A, ErrorTangent>, 1, |result, cursor| if cursor.count() > 0 {
        result.part(Payload).visit(cursor);
    };
    [A: Parts + Slot] Sink<'_, A>, A::COUNT, |sink, cursor| match sink.reborrow().open(()) {
        Some(part) => part.visit(cursor),
        None => cursor.skip(A::COUNT),
    };
}

macro_rules! tuples {
    ($(($($part:ident $A:ident)+))*) => {
        parts!($([$($A: Parts),+] ($($A,)+), 0 $(+ $A::COUNT)+, |($($part,)+), cursor| { $($part.visit(cursor);)+ };)*);
    };
}
tuples!((a A) (a A b B) (a A b B c C) (a A b B c C d D) (a A b B c C d D e E));

type Flat<'g> = Applied<f64, &'g Evaluation, DVector<f64>, DVector<f64>, Fixed>;

impl Evaluation {
    fn cursor(&self, of_inputs: bool, given: Option<DVector<f64>>, is_forward: bool) -> Cursor {
        let outputs = self.outputs.iter().map(|&size| count(size));
        Cursor::new(
            if of_inputs { self.inputs.clone() } else { outputs.collect() },
            given,
            is_forward,
        )
    }

    fn flat(&self) -> Flat<'_> {
        let outputs = self.outputs.iter().map(|&size| count(size)).sum();
        Applied { rule: self, dims: ((Dyn(outputs), U1), (Dyn(self.inputs.iter().sum()), U1), ()) }
    }

    fn pull_parts(&self, seed: &mut dyn FnMut(&mut Cursor), second_order: SecondOrder) -> Cursor {
        let (mut cursor, mut sum) = (self.cursor(false, None, false), DVector::lazy_zero());
        seed(&mut cursor);
        if cursor.has_vectors && self.formula.iter().any(|it| it.doubts(cursor.all.as_slice())) {
            cursor.all.fill(f64::NAN);
        }
        self.flat().pull_with(cursor.all, (Sink::Lazy(&mut sum), Sink::None), second_order);
        self.cursor(true, Some(sum), false)
    }

    fn push_parts(&self, given: &mut dyn FnMut(&mut Cursor), second_order: SecondOrder) -> Cursor {
        let mut cursor = self.cursor(true, None, true);
        given(&mut cursor);
        let sinks = (Sink::Lazy(&mut cursor.all), Sink::None);
        let result = self.flat().push(DVector::lazy_zero(), sinks, second_order);
        let hides_nan = self.formula.iter().any(|it| it.hides_nan())
            && result.iter().any(|entry| entry.is_nan());
        Cursor { hides_nan, ..self.cursor(false, Some(result), true) }
    }
}

/// `G` is the seed, and `A` a tuple of the slots.
pub struct Defined<'t, G, A>(&'t Evaluation, PhantomData<fn(G, A)>);

impl<G, A> Clone for Defined<'_, G, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G, A> Copy for Defined<'_, G, A> {}

/// `evaluation` has an argument for each part of the call's that has floats, in their order.
pub fn defined<G, A, M>(call: Call<'_, M>, evaluation: Evaluation) -> Defined<'_, G, A> {
    Defined(call.tape.own(evaluation), PhantomData)
}

supports!([G, A] Defined<'_, G, A>);

macro_rules! pullbacks {
    ($(($($A:ident)+))*) => {$(
        impl<'a, G: Parts + Tangent, $($A: Parts + Slot),+> Pullback<G, ($(Sink<'a, $A>,)+)> for Defined<'_, G, ($($A,)+)> {
            fn pull(self, seed: G, sinks: ($(Sink<'a, $A>,)+)) {
                self.pull_with(seed, sinks, None);
            }

            fn pull_curved(self, seed: G, sinks: ($(Sink<'a, $A>,)+), curvature: &Curvature) {
                self.pull_with(seed, sinks, Some(curvature));
            }

            fn pull_with(self, mut seed: G, mut sinks: ($(Sink<'a, $A>,)+), second_order: SecondOrder) {
                sinks.visit(&mut self.0.pull_parts(&mut |cursor| seed.visit(cursor), second_order));
                seed.discard_adjoint();
            }

            fn push(self, mut result: G, mut sinks: ($(Sink<'a, $A>,)+), second_order: SecondOrder) -> G {
                result.visit(&mut self.0.push_parts(&mut |cursor| sinks.visit(cursor), second_order));
                result
            }
        }
    )*};
}
pullbacks!((A) (A B) (A B C) (A B C D) (A B C D E));
