//! How a rule says that one float of its result has a kink at the point in hand.

use crate::data::zeros::times;
use alloc::vec;
use alloc::vec::Vec;

/// One float of a call's operands. A bare position is in the first.
#[derive(Clone, Copy)]
pub struct KinkInput {
    pub operand: usize,
    pub at: usize,
}

impl From<usize> for KinkInput {
    fn from(at: usize) -> Self {
        KinkInput { operand: 0, at }
    }
}

/// A function of some arguments that are all zero at the kink.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// It stands in for the rule.
    Largest,
    /// It is added to the rule, whose own slope is 0.
    Length,
    /// The square root of its one argument. It stands in for the rule.
    Root,
}

/// Nearby, the float `output` moves as `factor` times its shape, whose arguments are linear in the
/// inputs.
#[derive(Clone)]
pub struct Kink {
    pub(super) shape: Shape,
    pub(super) output: usize,
    pub(super) factor: f64,
    /// An argument, and the weight that an input has in it.
    terms: Vec<(usize, KinkInput, f64)>,
    /// A unit vector, along which the arguments are then made zero. Empty if there is none.
    normal: Vec<f64>,
}

impl Kink {
    /// Each argument is a weighted sum.
    #[cold]
    #[inline(never)]
    fn new<I: Into<KinkInput>>(
        shape: Shape,
        arguments: impl IntoIterator<Item: IntoIterator<Item = (I, f64)>>,
    ) -> Self {
        let terms = arguments.into_iter().enumerate().flat_map(|(argument, terms)| {
            terms.into_iter().map(move |(input, weight)| (argument, input.into(), weight))
        });
        Kink { shape, output: 0, factor: 1.0, terms: terms.collect(), normal: Vec::new() }
    }

    /// A tie for the largest of some weighted sums.
    pub fn largest<I: Into<KinkInput>>(
        sums: impl IntoIterator<Item: IntoIterator<Item = (I, f64)>>,
    ) -> Self {
        Kink::new(Shape::Largest, sums)
    }

    /// A tie of inputs for the largest, or with a `sign` of -1 for the smallest.
    pub fn tie(inputs: impl IntoIterator<Item: Into<KinkInput>>, sign: f64) -> Self {
        Kink::largest(inputs.into_iter().map(|input| [(input, sign)])).times(sign)
    }

    /// Where the slope by one input changes.
    pub fn corner(input: impl Into<KinkInput>, below: f64, above: f64) -> Self {
        let (input, sign) = (input.into(), if above < below { -1.0 } else { 1.0 });
        Kink::largest([above, below].map(|slope| [(input, sign * slope)])).times(sign)
    }

    /// The length of a vector of weighted sums.
    pub fn length<I: Into<KinkInput>>(
        sums: impl IntoIterator<Item: IntoIterator<Item = (I, f64)>>,
    ) -> Self {
        Kink::new(Shape::Length, sums)
    }

    /// The length of a vector of inputs. Of one, it is the absolute value.
    pub fn norm(inputs: impl IntoIterator<Item = usize>) -> Self {
        Kink::length(inputs.into_iter().map(|input| [(input, 1.0)]))
    }

    /// The square root of `weight` times an input.
    pub fn root(input: impl Into<KinkInput>, weight: f64) -> Self {
        Kink::new(Shape::Root, [[(input, weight)]])
    }

    pub fn of(self, output: usize) -> Self {
        Kink { output, ..self }
    }

    pub fn times(self, factor: f64) -> Self {
        Kink { factor: self.factor * factor, ..self }
    }

    /// For the length of only the part that is at right angles to a unit vector.
    pub fn across(self, normal: Vec<f64>) -> Self {
        Kink { normal, ..self }
    }

    /// The same, with other names for the inputs.
    pub fn renamed(mut self, rename: impl Fn(usize) -> KinkInput) -> Self {
        self.terms.iter_mut().for_each(|(_, input, _)| *input = rename(input.at));
        self
    }

    pub(super) fn count(&self) -> usize {
        self.terms.last().map_or(0, |&(argument, ..)| argument + 1)
    }

    /// The tangents of the arguments.
    pub(super) fn rates(&self, tangent: impl Fn(KinkInput) -> f64) -> Vec<f64> {
        let mut rates = vec![0.0; self.count()];
        for &(argument, input, weight) in &self.terms {
            rates[argument] += times(tangent(input), weight);
        }
        self.projected(rates)
    }

    /// The transpose of [`Self::rates`], on `seed` times `slopes`.
    pub(super) fn spread(&self, seed: f64, slopes: &[f64], mut add: impl FnMut(KinkInput, f64)) {
        let slopes = self.projected(slopes.to_vec());
        for &(argument, input, weight) in &self.terms {
            add(input, times(seed, slopes[argument] * weight));
        }
    }

    fn projected(&self, mut vector: Vec<f64>) -> Vec<f64> {
        let along: f64 = vector.iter().zip(&self.normal).map(|(&a, &b)| times(a, b)).sum();
        vector.iter_mut().zip(&self.normal).for_each(|(it, &normal)| *it -= times(along, normal));
        vector
    }

    /// For a function of floats, which has one output and no `normal`.
    pub(super) fn encoded(&self) -> Vec<f64> {
        let terms = self.terms.iter().flat_map(|&(to, from, it)| [to as f64, from.at as f64, it]);
        [f64::from(self.shape as u8), self.factor].into_iter().chain(terms).collect()
    }

    pub(super) fn decoded(floats: &[f64]) -> Option<Self> {
        let (&[shape, factor], terms) = floats.split_first_chunk()?;
        let term = |&[to, from, weight]: &[f64; 3]| (to as usize, (from as usize).into(), weight);
        Some(Kink {
            shape: [Shape::Largest, Shape::Length, Shape::Root][shape as usize],
            output: 0,
            factor,
            terms: terms.as_chunks().0.iter().map(term).collect(),
            normal: Vec::new(),
        })
    }
}
