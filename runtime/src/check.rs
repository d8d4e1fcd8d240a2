//! Compares a gradient with central differences.

use core::fmt::{self, Display, Formatter};

/// What `f::check` found: the gradient of the sum of the outputs, beside central differences.
///
/// Its `Display` names the worst entry.
#[derive(Clone, Debug)]
#[must_use = "a report does not panic by itself: assert that it passed"]
pub struct Report {
    entries: Vec<Entry>,
    /// That of a rule and that of its function, if they differ.
    values: Option<[f64; 2]>,
}

#[derive(Clone, Debug)]
struct Entry {
    parameter: &'static str,
    position: usize,
    gradient: f64,
    estimate: f64,
    tolerance: f64,
}

impl Entry {
    fn error(&self) -> f64 {
        (self.gradient - self.estimate).abs()
    }

    /// Above 1 for an entry that fails.
    fn badness(&self) -> f64 {
        match self.error() {
            0.0 => 0.0,
            error if error.is_finite() => error / self.tolerance,
            _ => f64::INFINITY,
        }
    }
}

impl Report {
    /// The largest absolute difference: 0 if there are no entries, and NaN if any is NaN.
    pub fn max_error(&self) -> f64 {
        self.entries.iter().map(Entry::error).max_by(f64::total_cmp).unwrap_or(0.0)
    }

    /// Whether every entry agrees as closely as differences in this precision can tell.
    pub fn passed(&self) -> bool {
        self.values.is_none() && self.entries.iter().all(|entry| entry.badness() <= 1.0)
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let verdict = if self.passed() { "passed" } else { "FAILED" };
        write!(out, "{verdict}, {} entries", self.entries.len())?;
        if let Some([rule, function]) = self.values {
            write!(out, "; a rule gives the value {rule:.8e}, and the function {function:.8e}")?;
        }
        match self.entries.iter().max_by(|a, b| a.badness().total_cmp(&b.badness())) {
            Some(Entry { parameter, position, gradient, estimate, .. }) => write!(
                out,
                "; the worst is entry {position} of `{parameter}`: \
                 gradient {gradient:.8e}, differences {estimate:.8e}"
            ),
            None => Ok(()),
        }
    }
}

/// Collects the gradient, and then estimates each of its entries.
#[derive(Default)]
pub struct Checker {
    entries: Vec<Entry>,
    epsilon: f64,
    /// The sum of the outputs that came with the gradient.
    value: f64,
}

impl Checker {
    /// A visitor for the gradient by one parameter.
    pub fn gradient(&mut self, parameter: &'static str) -> impl FnMut(f64, f64) {
        let first = self.entries.len();
        move |gradient, epsilon| {
            let position = self.entries.len() - first;
            self.entries.push(Entry {
                parameter,
                position,
                gradient,
                estimate: 0.0,
                tolerance: 0.0,
            });
            self.epsilon = self.epsilon.max(epsilon);
        }
    }

    /// A visitor for the function's value, which may be coarser than its inputs.
    pub fn output(&mut self) -> impl FnMut(f64, f64) {
        |output, epsilon| {
            self.value += output;
            self.epsilon = self.epsilon.max(epsilon);
        }
    }

    /// `evaluate` passes each input through its first argument, and each output to its second.
    pub fn run(
        mut self,
        mut evaluate: impl FnMut(&mut dyn FnMut(f64) -> f64, &mut dyn FnMut(f64, f64)),
    ) -> Report {
        let epsilon = self.epsilon;
        for (target, entry) in self.entries.iter_mut().enumerate() {
            // Fourth-order differences, whose errors balance at a step near the fifth root of the
            // epsilon. A shorter one keeps clear of kinks, and the tolerance allows for its noise.
            let mut step = 0.0;
            let mut size: f64 = 0.0;
            let mut sum_at = |steps: f64| {
                let (mut seen, mut sum) = (0, 0.0);
                let mut change = |input: f64| {
                    seen += 1;
                    if seen - 1 != target {
                        return input;
                    }
                    step = step_for(input, epsilon);
                    input + steps * step
                };
                evaluate(&mut change, &mut |output, _| {
                    sum += output;
                    size += output.abs() / 4.0;
                });
                sum
            };
            let (near, far) = (sum_at(1.0) - sum_at(-1.0), sum_at(2.0) - sum_at(-2.0));
            entry.estimate = (8.0 * near - far) / (12.0 * step);
            let noise = 32.0 * epsilon * size / step;
            entry.tolerance = epsilon.powf(0.4) * entry.estimate.abs() + noise;
        }
        // A custom rule computes the value too, and may get it wrong.
        let (mut value, mut size) = (0.0, 0.0);
        evaluate(&mut |input| input, &mut |output, _| {
            (value, size) = (value + output, size + output.abs())
        });
        let differs = (value - self.value).abs() > epsilon.sqrt() * size;
        Report { entries: self.entries, values: differs.then_some([self.value, value]) }
    }
}

/// A power of two, so that adding it to an input of any precision is all but exact.
fn step_for(input: f64, epsilon: f64) -> f64 {
    (epsilon.cbrt() * input.abs().max(1.0)).log2().floor().exp2()
}
