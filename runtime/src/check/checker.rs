//! Takes a function through the checks of each mode that it has.

use super::comparison::{Comparison, Entry, Kind, Rows, norm};
use super::differences::{Estimate, Finding};
use super::directions::{Direction, finite_size, random};
use super::options::Options;
use super::report::Report;
use crate::data::{Shape, Source};
use crate::drivers::listing::{Listing, Run, SeededRun, scaled};
use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
#[allow(unused_imports)] // Beside `std`, floats have these methods of their own.
use num_traits::Float as _;

/// Seeds and tangents are multiplied by these, and the results divided again, since 1 would pass a
/// rule that ignores them. Powers of two change no digit.
const SEED: f64 = -0.5;
const TANGENT: f64 = -0.25;

pub struct Checker {
    options: Options,
    report: Report,
}

impl Checker {
    /// `point` lists the differentiable arguments, which have these `names`.
    pub(super) fn new(options: Options, names: Vec<&'static str>, point: Listing) -> Self {
        let report = Report {
            names,
            point,
            value: Listing::default(),
            entries: Vec::new(),
            faults: Vec::new(),
            has_wrong_shape: false,
            is_directional: options.seed.is_some(),
        };
        Checker { options, report }
    }

    /// `pull` maps a seed to a gradient, and `value` lists the value that came with it, if one did.
    pub(super) fn reverse(
        &mut self,
        function: Run,
        value: Option<&dyn Fn(&mut Listing)>,
        pull: Run,
    ) {
        self.rows(function, value, pull, SEED);
        let (count, options) = (self.report.value.floats.len(), self.options);
        if let Some(row) = self.failure(Kind::Reverse).map(|entry| entry.output.unwrap_or(0)) {
            let seed = Rows::new(count, options).seeds().nth(row).unwrap_or_default();
            self.expect_linear(pull, &seed, 0, "the gradient is not proportional to its seed");
        }
    }

    /// As [`Self::reverse`], for one output and a `gradient` that takes no seed.
    pub(super) fn gradient(&mut self, function: Run, gradient: Run) {
        self.rows(function, None, gradient, 1.0);
    }

    fn rows(&mut self, function: Run, value: Option<&dyn Fn(&mut Listing)>, pull: Run, scale: f64) {
        self.report.value = Listing::run(function, &self.report.point.floats);
        let fits = value.is_none_or(|value| self.expect_value(&Listing::of(value).floats));
        let rows = Rows::new(self.report.value.floats.len(), self.options);
        let mut gradient =
            |seed: Vec<f64>| self.fitted(Listing::scaled_run(pull, &seed, scale), fits);
        let gradients = Vec::from_iter(rows.seeds().map(&mut gradient));
        if gradients.is_empty() && gradient(Vec::new()).iter().any(|entry| entry.abs() > 0.0) {
            self.fault("the value has no floats, but its gradient is not zero".into());
        }
        self.compare(function, &rows, &gradients);
        if scale != 1.0
            && fits
            && self.failure(Kind::Reverse).is_none()
            && !self.is_additive(pull, rows.seeds().zip(gradients), 0)
        {
            self.fault("the gradient for a sum of seeds is not the sum of their gradients".into());
        }
    }

    /// `jacobian` lists one value: a matrix of outputs by inputs.
    pub(super) fn matrix(&mut self, function: Run, jacobian: &Listing) {
        self.report.value = Listing::run(function, &self.report.point.floats);
        let [height, width] = [&self.report.value, &self.report.point].map(|it| it.floats.len());
        let (shape, _) = &jacobian.parts[0];
        let mut floats = jacobian.floats.clone();
        if *shape == Shape::Matrix(height, width) {
            floats = (0..floats.len()).map(|at| floats[at / width + at % width * height]).collect();
        } else if !shape.is_matrix(height, width) {
            self.wrong_shape(format!(
                "the Jacobian has shape {shape}, but needs shape [{height}, {width}]: \
                 outputs by inputs"
            ));
            floats = vec![f64::NAN; height * width];
        }
        let rows = Rows::new(height, self.options);
        let mut gradients = vec![Vec::new(); rows.seeds().count()];
        for at in 0..width {
            let column = floats.iter().skip(at).step_by(width).copied().collect();
            gradients.iter_mut().zip(rows.select(column)).for_each(|(row, it)| row.push(it));
        }
        self.compare(function, &rows, &gradients);
    }

    /// `push` maps a direction to the value and its tangent. It follows [`Self::reverse`].
    pub fn forward(&mut self, push: Run) {
        let count = self.report.value.floats.len();
        let (rows, reverse) = (Rows::new(count, self.options), self.report.entries.clone());
        let mut pushed = Vec::new();
        for column in reverse.chunk_by(|a, b| a.inputs == b.inputs) {
            let mut value = Listing::floats_of(push, &scaled(&self.along(&column[0]), TANGENT));
            let tangent = scaled(&value.split_off(count.min(value.len())), TANGENT.recip());
            pushed.push((&column[0], tangent.clone()));
            self.expect_value(&value);
            let entry = |(entry, claimed): (&Entry, f64)| {
                // The differences may be NaN where both modes are right.
                let tolerance = finite_size(entry.estimate.tolerance);
                let estimate =
                    Estimate { slope: entry.claimed, tolerance, finding: Finding::Smooth };
                Entry { kind: Kind::Forward, claimed, estimate, ..entry.clone() }
            };
            self.report.entries.extend(column.iter().zip(rows.select(tangent)).map(entry));
        }
        if let Some(given) = self.failure(Kind::Forward).map(|entry| self.along(entry)) {
            self.expect_linear(
                push,
                &given,
                count,
                "the tangent is not proportional to those given",
            );
        } else if !self.is_additive(
            push,
            pushed.into_iter().map(|(entry, it)| (self.along(entry), it)),
            count,
        ) {
            self.fault(
                "the tangent along a sum of directions is not the sum of their tangents".into(),
            );
        }
    }

    /// `product` maps a direction to the derivative of `gradient` along it. Both are of one sum of
    /// the outputs, which is random if there are several.
    pub fn second(&mut self, gradient: SeededRun, product: SeededRun) {
        let (options, point, count) =
            (self.options, &self.report.point, self.report.value.floats.len());
        let seeded = |run: SeededRun, source: Source, listing: &mut Listing| {
            let mut weights = (0..).map(|at| if count == 1 { 1.0 } else { random(1, at) });
            run(&mut |_| SEED * weights.next().unwrap_or_default(), source, listing);
            listing.floats = scaled(&listing.floats, SEED.recip());
        };
        let gradient: Run = &mut |source, listing| seeded(gradient, source, listing);
        let product: Run = &mut |source, listing| seeded(product, source, listing);
        let value = &Listing::run(gradient, &point.floats);
        let rows = &Rows::new(value.floats.len(), options);
        let mut product = |along: &[f64]| {
            rows.select(scaled(
                &Listing::floats_of(product, &scaled(along, TANGENT)),
                TANGENT.recip(),
            ))
        };
        // The terms of a gradient cancel at a minimum. With random signs, they show their size.
        let scrambled =
            point.floats.iter().enumerate().map(|(at, x)| finite_size(*x) * random(0, at));
        let reach =
            Vec::from_iter(product(&Vec::from_iter(scrambled)).into_iter().map(finite_size));
        let entries =
            Comparison { kind: Kind::Second, options, point, value, rows, function: gradient }
                .entries(&reach, &mut |along| product(&self.tangent(along)));
        self.report.entries.extend(entries);
    }

    pub fn report(self) -> Report {
        self.report
    }

    fn tangent(&self, direction: &Direction) -> Vec<f64> {
        direction.moved(&vec![0.0; self.report.point.floats.len()], 1.0)
    }

    /// The tangent that an entry is the slope along.
    fn along(&self, entry: &Entry) -> Vec<f64> {
        let seed = self.options.seed.unwrap_or(0);
        self.tangent(&Direction::new(&self.report.point, entry.inputs.clone(), seed))
    }

    fn failure(&self, kind: Kind) -> Option<&Entry> {
        self.report.entries.iter().find(|entry| entry.kind == kind && !entry.passed())
    }

    /// Explains a failure, if the floats of `map` from `start` on do not scale with those `given`.
    fn expect_linear(&mut self, map: Run, given: &[f64], start: usize, fault: &str) {
        let [one, other] = [1.0, SEED].map(|scale| Listing::scaled_run(map, given, scale).floats);
        let size = norm(one.iter().skip(start).copied());
        if one.iter().zip(other).skip(start).any(|(a, b)| (a - b).abs() > size / 16.0) {
            self.fault(fault.into());
        }
    }

    /// Whether the floats of `map` from `start` on follow from its `known` arguments and results, for
    /// a sum of them all and for its negative. One at a time would pass a rule that overwrites.
    fn is_additive(
        &self,
        map: Run,
        known: impl Iterator<Item = (Vec<f64>, Vec<f64>)>,
        start: usize,
    ) -> bool {
        let [mut given, mut sum, mut sizes]: [Vec<f64>; 3] = Default::default();
        let add = |total: &mut Vec<f64>, terms: &[f64], weigh: &dyn Fn(f64) -> f64| {
            total.resize(total.len().max(terms.len()), 0.0);
            total.iter_mut().zip(terms).for_each(|(total, &term)| *total += weigh(term));
        };
        for (at, (argument, result)) in known.enumerate() {
            let weight = random(2, at) / 4.0;
            add(&mut given, &argument, &|it| weight * it);
            add(&mut sum, &result, &|it| weight * it);
            add(&mut sizes, &result, &|it| (weight * it).abs());
        }
        let Report { point, value, .. } = &self.report;
        let epsilon =
            point.epsilon(0..point.floats.len()).max(value.epsilon(0..value.floats.len()));
        // Terms that cancel inside the function leave more noise than any result shows.
        let noise = epsilon.sqrt() * sizes.iter().copied().map(finite_size).fold(1.0, f64::max);
        given.is_empty()
            || [1.0, -1.0].into_iter().all(|sign| {
                let found = Listing::scaled_run(map, &given, sign).floats.into_iter().skip(start);
                !found
                    .zip(&sum)
                    .zip(&sizes)
                    .any(|((found, sum), size)| (found - sum).abs() > size / 16.0 + noise)
            })
    }

    fn compare(&mut self, function: Run, rows: &Rows, gradients: &[Vec<f64>]) {
        let (options, Report { point, value, .. }) = (self.options, &self.report);
        // Terms that cancel leave an output more noise than its own size accounts for.
        let reach = |row: &Vec<f64>| norm(row.iter().zip(&point.floats).map(|(d, x)| d * x));
        let reach = Vec::from_iter(gradients.iter().map(reach));
        self.report.entries =
            Comparison { kind: Kind::Reverse, options, point, value, rows, function }
                .entries(&reach, &mut |along| {
                    gradients.iter().map(|row| along.slope(row)).collect()
                });
    }

    /// With NaN for each part that has the wrong shape.
    fn fitted(&mut self, found: Listing, seed_fits: bool) -> Vec<f64> {
        let mut gradient = vec![f64::NAN; self.report.point.floats.len()];
        for (at, (shape, floats)) in found.parts.iter().enumerate().filter(|_| seed_fits) {
            let (name, (needed, range)) = (self.report.names[at], &self.report.point.parts[at]);
            if shape == needed {
                gradient[range.clone()].copy_from_slice(&found.floats[floats.clone()]);
            } else {
                self.wrong_shape(format!(
                    "the gradient by `{name}` has shape {shape}, but needs shape {needed}"
                ));
            }
        }
        gradient
    }

    /// A custom rule computes the value too, and may get it wrong. Returns whether its size is right.
    fn expect_value(&mut self, given: &[f64]) -> bool {
        let Report { point, value, .. } = &self.report;
        let (count, needed) = (given.len(), value.floats.len());
        if count != needed {
            self.wrong_shape(format!("a rule gives {count} floats, and the function {needed}"));
            return false;
        }
        let epsilon = point.epsilon(0..point.floats.len()).max(value.epsilon(0..count));
        let size = value.floats.iter().copied().map(finite_size).fold(0.0, f64::max);
        let agree = |a: f64, b: f64| {
            a == b || (a - b).abs() <= epsilon.sqrt() * size || a.is_nan() && b.is_nan()
        };
        if let Some((rule, function)) =
            given.iter().zip(&value.floats).find(|(a, b)| !agree(**a, **b))
        {
            self.fault(format!(
                "a rule gives the value {rule:.8e}, and the function {function:.8e}"
            ));
        }
        true
    }

    fn wrong_shape(&mut self, fault: String) {
        self.report.has_wrong_shape = true;
        self.fault(fault);
    }

    fn fault(&mut self, fault: String) {
        if !self.report.faults.contains(&fault) {
            self.report.faults.push(fault);
        }
    }
}
