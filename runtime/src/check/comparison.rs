//! Compares the entries of a Jacobian with differences.

use super::differences::{Estimate, Output};
use super::directions::{Direction, dot, finite_size, random};
use super::ladder::Ladder;
use super::options::Options;
use crate::drivers::listing::{Listing, Run};
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;
#[allow(unused_imports)] // Beside `std`, floats have these methods of their own.
use num_traits::Float as _;

/// What was compared with what.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Reverse mode with differences of the function.
    Reverse,
    /// Forward mode with reverse mode.
    Forward,
    /// Second derivatives with differences of the gradient.
    Second,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Kind,
    /// `None` for a random sum of the outputs.
    pub output: Option<usize>,
    /// More than one for a random direction.
    pub inputs: Range<usize>,
    pub claimed: f64,
    pub estimate: Estimate,
}

impl Entry {
    pub fn error(&self) -> f64 {
        (self.claimed - self.estimate.slope).abs()
    }

    pub fn passed(&self) -> bool {
        self.estimate.admits(self.claimed)
    }

    /// Above 1 for an entry that fails.
    pub fn badness(&self) -> f64 {
        match self.error() {
            0.0 => 0.0,
            error if error.is_finite() => error / self.estimate.tolerance,
            _ => f64::INFINITY,
        }
    }
}

/// The rows of a Jacobian that a check looks at: all of them, or one random sum.
pub struct Rows {
    count: usize,
    weights: Option<Vec<f64>>,
}

impl Rows {
    pub fn new(count: usize, options: Options) -> Self {
        let weights = |seed: u64| (0..count).map(|at| random(!seed, at)).collect();
        Rows { count, weights: options.seed.filter(|_| count > 1).map(weights) }
    }

    pub fn seeds(&self) -> impl Iterator<Item = Vec<f64>> {
        let one_hot = |row| (0..self.count).map(|at| f64::from(at == row)).collect();
        let rows = 0..if self.weights.is_some() { 0 } else { self.count };
        rows.map(one_hot).chain(self.weights.clone())
    }

    /// NaN for outputs that are not those of the point.
    pub fn select(&self, mut outputs: Vec<f64>) -> Vec<f64> {
        if outputs.len() != self.count {
            outputs = vec![f64::NAN; self.count];
        }
        match &self.weights {
            Some(weights) => vec![dot(weights, &outputs)],
            None => outputs,
        }
    }
}

/// A function at a point.
pub struct Comparison<'a, 'f> {
    pub kind: Kind,
    pub options: Options,
    pub point: &'a Listing,
    pub value: &'a Listing,
    pub rows: &'a Rows,
    pub function: Run<'f>,
}

impl Comparison<'_, '_> {
    /// `claims` gives the slope of each row along a direction. `reach` is, for each row, the size
    /// of what the inputs contribute to it.
    pub fn entries(
        &mut self,
        reach: &[f64],
        claims: &mut dyn FnMut(&Direction) -> Vec<f64>,
    ) -> Vec<Entry> {
        let values = match self.rows.weights {
            Some(_) => vec![norm(self.value.floats.iter().copied())],
            None => self.value.floats.clone(),
        };
        let output = |(value, &reach)| Output { value, size: finite_size(value).max(reach) };
        let outputs = Vec::from_iter(values.into_iter().zip(reach).map(output));
        let columns: Vec<Range<usize>> = match self.options.seed {
            Some(_) => self.point.parts.iter().map(|(_, range)| range.clone()).collect(),
            None => (0..self.point.floats.len()).map(|at| at..at + 1).collect(),
        };
        let sizes = self.point.floats.iter().map(|float| float.abs());
        let least = sizes.filter(|&size| size > 0.0).fold(1.0, f64::min);
        let mut column = |inputs| self.column(inputs, &outputs, least, claims);
        let mut entries = Vec::new();
        for inputs in columns.into_iter().filter(|inputs| !inputs.is_empty()) {
            let found = column(inputs);
            let culprit = found.first().and_then(|entry| narrowed(entry, &mut column));
            entries.extend(found.into_iter().chain(culprit));
        }
        entries
    }

    fn column(
        &mut self,
        inputs: Range<usize>,
        outputs: &[Output],
        least: f64,
        claims: &mut dyn FnMut(&Direction) -> Vec<f64>,
    ) -> Vec<Entry> {
        let Comparison { kind, options, point, value, rows, .. } = *self;
        let direction = Direction::new(point, inputs.clone(), options.seed.unwrap_or(0));
        let epsilon = point.epsilon(inputs.clone()).max(value.epsilon(0..value.floats.len()));
        let mut change = |step| {
            let mut moved =
                Listing::floats_of(self.function, &direction.moved(&point.floats, step));
            for (new, old) in moved.iter_mut().zip(&value.floats) {
                // An infinity that stays, as in a mask, has no slope.
                *new = if new == old { 0.0 } else { *new - old };
            }
            rows.select(moved)
        };
        let mut ladder = Ladder::new(&mut change, options, epsilon, &direction, least);
        let entry = |(row, (claimed, &output)): (usize, (f64, &Output))| Entry {
            kind,
            output: rows.weights.is_none().then_some(row),
            inputs: inputs.clone(),
            claimed,
            estimate: ladder.estimate(row, output, claimed),
        };
        claims(&direction).into_iter().zip(outputs).enumerate().map(entry).collect()
    }
}

/// Halves a direction that failed, down to as few inputs as still fail.
fn narrowed(entry: &Entry, column: &mut impl FnMut(Range<usize>) -> Vec<Entry>) -> Option<Entry> {
    let Range { start, end } = entry.inputs;
    if entry.passed() || end - start < 2 {
        return None;
    }
    let middle = start.midpoint(end);
    let mut halves = [start..middle, middle..end].into_iter().flat_map(&mut *column);
    let half = halves.find(|half| !half.passed())?;
    narrowed(&half, column).or(Some(half))
}

/// Of the terms that are finite, without overflow.
pub fn norm(terms: impl Iterator<Item = f64>) -> f64 {
    terms.map(finite_size).fold(0.0, f64::hypot)
}
