//! Values of any type as lists of `f64`, so that the checker is compiled only once.

use super::Primal;
use crate::data::{Differentiable, Shape, Source};
use crate::linear::sweep::Floats;
use alloc::vec::Vec;
use core::ops::Range;

/// Calls something on arguments that are built from a source, and lists its results.
pub type Run<'a> = &'a mut dyn FnMut(Source, &mut Listing);

/// As [`Run`], with a first source for a seed.
pub type SeededRun<'a> = &'a mut dyn FnMut(Source, Source, &mut Listing);

/// The floats of some values, one after the other.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub(crate) floats: Vec<f64>,
    /// Of the type of each float.
    pub(crate) epsilons: Vec<f64>,
    /// The shape of each value, and where its floats are.
    pub(crate) parts: Vec<(Shape, Range<usize>)>,
    only_floats: bool,
}

impl Listing {
    pub(crate) fn of(list: impl FnOnce(&mut Listing)) -> Self {
        let mut listing = Listing::default();
        list(&mut listing);
        listing
    }

    pub(crate) fn run(run: Run, given: &[f64]) -> Self {
        Listing::default().filled(run, given)
    }

    /// Spares the shapes, which cost more than most functions.
    pub(crate) fn floats_of(run: Run, given: &[f64]) -> Vec<f64> {
        Listing { only_floats: true, ..Listing::default() }.filled(run, given).floats
    }

    /// For a linear map, which is given `scale` times its argument.
    pub(crate) fn scaled_run(run: Run, given: &[f64], scale: f64) -> Self {
        let mut listing = Listing::run(run, &scaled(given, scale));
        listing.floats = scaled(&listing.floats, scale.recip());
        listing
    }

    fn filled(mut self, run: Run, given: &[f64]) -> Self {
        let mut given = given.iter();
        run(&mut |float| given.next().copied().unwrap_or(float), &mut self);
        self
    }

    pub fn push_primal(&mut self, value: &(impl Primal + ?Sized)) {
        value.list_floats(self);
    }

    pub(crate) fn push<T: Differentiable + ?Sized>(&mut self, value: &T) {
        let start = self.floats.len();
        value.visit_floats(&mut |float, _| self.floats.push(float));
        if !self.only_floats {
            value.visit_floats(&mut |_, epsilon| self.epsilons.push(epsilon));
            self.parts.push((value.shape_of_floats(), start..self.floats.len()));
        }
    }

    /// Lists one float, of the precision of its terms.
    pub(crate) fn push_sum<T: Differentiable>(&mut self, value: &T) {
        let (mut sum, mut coarsest) = (0.0, 0.0);
        value.visit_floats(&mut |float, epsilon| {
            (sum, coarsest) = (sum + float, epsilon.max(coarsest))
        });
        self.push(&sum);
        self.epsilons.last_mut().into_iter().for_each(|epsilon| *epsilon = coarsest);
    }

    /// The coarsest precision in a range of the floats.
    pub(crate) fn epsilon(&self, range: Range<usize>) -> f64 {
        self.epsilons[range].iter().copied().fold(f64::EPSILON, f64::max)
    }

    /// The value that the float `at` belongs to.
    pub(crate) fn part_of(&self, at: usize) -> usize {
        self.parts.partition_point(|(_, range)| range.end <= at)
    }
}

/// A zero keeps its sign.
pub(crate) fn scaled(floats: &[f64], scale: f64) -> Vec<f64> {
    floats.iter().map(|&float| if float == 0.0 { float } else { float * scale }).collect()
}

/// A tangent in the shape of `value`.
pub fn tangent_from<T: Primal + ?Sized>(value: &T, source: Source) -> T::Tangent {
    let mut tangent = value.tangent_of(0.0);
    tangent.set(&mut || source(0.0));
    tangent
}
