//! How a rule says that one float of its result has a kink at the point in hand.

use crate::data::zeros::times;
use alloc::boxed::Box;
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
    /// The least absolute value. Each input is two arguments: itself and its negation. It stands in
    /// for the rule.
    LeastSize,
    /// The first of two arguments times the slope of its side. Above, it also has `product` times
    /// both, which the rule's second derivatives lack. It stands in for the rule.
    Corner { below: f64, above: f64, product: f64 },
    /// The value itself jumps, and is that of the side where its one argument has the factor's sign.
    Jump,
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
    /// Another of the same function of floats.
    next: Option<Box<Kink>>,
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
        Kink::of_terms(shape, terms.collect())
    }

    fn of_terms(shape: Shape, terms: Vec<(usize, KinkInput, f64)>) -> Self {
        Kink { shape, output: 0, factor: 1.0, terms, normal: Vec::new(), next: None }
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

    /// The largest absolute value of some inputs, or with a `sign` of -1 the smallest.
    pub fn size(inputs: impl IntoIterator<Item = usize>, sign: f64) -> Self {
        let both_signs = inputs.into_iter().flat_map(|input| [[(input, 1.0)], [(input, -1.0)]]);
        Kink::new(if sign > 0.0 { Shape::Largest } else { Shape::LeastSize }, both_signs)
    }

    /// Where the slope by one input changes.
    pub fn corner(input: usize, slopes: [f64; 2]) -> Self {
        Kink::curved_corner(input, slopes, (input, 0.0))
    }

    /// The rule's second derivatives are those of the piece below. The one above also has `product`
    /// times `input` times `other`.
    pub fn curved_corner(
        input: usize,
        [below, above]: [f64; 2],
        (other, product): (impl Into<KinkInput>, f64),
    ) -> Self {
        let arguments = [input.into(), other.into()].map(|input: KinkInput| [(input, 1.0)]);
        Kink::new(Shape::Corner { below, above, product }, arguments)
    }

    /// Where the value changes with the sign of an input, and is that of this `side`.
    pub fn jump(input: usize, side: f64) -> Self {
        Kink::new(Shape::Jump, [[(input, 1.0)]]).times(side)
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

    /// Both, for a function of floats to note.
    pub(crate) fn and(self, next: Option<Kink>) -> Self {
        Kink { next: next.map(Box::new), ..self }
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
        let mut floats = Vec::from(match self.shape {
            Shape::Largest => [0.0; 4],
            Shape::Length => [1.0; 4],
            Shape::Root => [2.0; 4],
            Shape::LeastSize => [3.0; 4],
            Shape::Jump => [4.0; 4],
            Shape::Corner { below, above, product } => [5.0, below, above, product],
        });
        floats.extend([self.factor, self.terms.len() as f64]);
        floats
            .extend(self.terms.iter().flat_map(|&(to, from, it)| [to as f64, from.at as f64, it]));
        floats.extend(self.next.iter().flat_map(|next| next.encoded()));
        floats
    }

    /// Takes the first from `floats`.
    pub(super) fn decoded(floats: &mut &[f64]) -> Option<Self> {
        let (&[shape, below, above, product, factor, count], rest) = floats.split_first_chunk()?;
        let corner = Shape::Corner { below, above, product };
        let shapes =
            [Shape::Largest, Shape::Length, Shape::Root, Shape::LeastSize, Shape::Jump, corner];
        let terms;
        (terms, *floats) = rest.split_at(3 * count as usize);
        let term = |&[to, from, weight]: &[f64; 3]| (to as usize, (from as usize).into(), weight);
        let terms = terms.as_chunks().0.iter().map(term).collect();
        Some(Kink::of_terms(shapes[shape as usize], terms).times(factor))
    }
}
