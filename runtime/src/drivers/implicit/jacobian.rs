//! Inverts the Jacobian of an equation by its unknown, once that is known to be safe.

use super::gmres;
use super::vectors::{add_scaled, dot, length, scattered};
use crate::dense::lu::Lu;
use crate::tape::refusal::Fault;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::OnceCell;
#[allow(unused_imports)] // Beside `std`, floats have these methods of their own.
use num_traits::Float as _;

/// Up to this many unknowns, the matrix is formed at once.
const SMALL: usize = 100;
/// Up to this many, it is formed if GMRES fails.
const LARGEST_MATRIX: usize = 4096;

/// The record of an equation at one point.
pub trait Equation {
    fn transposed_times(&self, weights: &[f64]) -> Vec<f64>;
    /// Only forward mode calls this.
    fn times(&self, direction: &[f64]) -> Vec<f64>;
}

pub struct Inverse {
    count: usize,
    epsilon: f64,
    factors: OnceCell<Lu<f64>>,
}

/// A point that is said to solve an equation.
pub struct Claim<'a> {
    pub point: Vec<f64>,
    pub residual: Vec<f64>,
    /// That of the least precise type of float in the point.
    pub epsilon: f64,
    pub elsewhere: Elsewhere<'a>,
}

/// Records the equation at another point, and multiplies weights by its transposed Jacobian.
type Elsewhere<'a> = &'a dyn Fn(&[f64], &[f64]) -> Vec<f64>;

impl Inverse {
    /// Unless the claim fails, or the solution has no derivative.
    pub fn checked(equation: &dyn Equation, claim: &Claim) -> Result<Self, Fault> {
        let Claim { ref point, ref residual, epsilon, .. } = *claim;
        let inverse = Inverse { count: point.len(), epsilon, factors: OnceCell::new() };
        if residual.len() != point.len() {
            let (unknowns, equations) = (point.len(), residual.len());
            return Err(Fault::Counts { unknowns, equations });
        }
        if !length(point).is_finite() || !length(residual).is_finite() {
            return Err(Fault::NotFinite);
        }
        let seed = scattered(point.len());
        if point.len() > SMALL {
            let weights = gmres::solve(|it| equation.transposed_times(it), &seed, epsilon);
            let fault = weights.map(|weights| {
                // The seed times Newton's step, which is about as large as that step is long.
                let distance = dot(&weights, residual);
                let step: Vec<f64> = seed.iter().map(|entry| entry * distance).collect();
                inverse.fault(equation, claim, (&seed, &weights), (&step, distance.abs()))
            });
            match fault {
                Some(None) => return Ok(inverse),
                Some(Some(fault)) if point.len() > LARGEST_MATRIX => return Err(fault),
                _ => {}
            }
        }
        let factors = inverse.factors(equation)?;
        let (weights, step) = (factors.divided(true, &seed), factors.divided(false, residual));
        match inverse.fault(equation, claim, (&seed, &weights), (&step, length(&step))) {
            Some(fault) => Err(fault),
            None => Ok(inverse),
        }
    }

    /// `weights` solve the transposed system for `seed`, and `step` leads to a better solution.
    fn fault(
        &self,
        equation: &dyn Equation,
        Claim { point, elsewhere, .. }: &Claim,
        (seed, weights): (&[f64], &[f64]),
        (step, distance): (&[f64], f64),
    ) -> Option<Fault> {
        // The second term is for a solution of zero, which gives no scale.
        let tolerance = self.epsilon.powf(0.375);
        let allowed = tolerance * length(point) + tolerance * tolerance;
        if distance > allowed {
            return Some(Fault::Unconverged { distance, allowed });
        }
        // Whether a gradient would be the same, to within `part` of it, after such a step.
        let is_steady = |step: &[f64], part: f64| {
            let mut other = point.clone();
            add_scaled(&mut other, -1.0, step);
            let mut miss = elsewhere(&other, weights);
            add_scaled(&mut miss, -1.0, seed);
            let change = self.try_solve(equation, &miss, true);
            length(weights).is_finite()
                && change.is_some_and(|change| length(&change) <= part * length(weights))
        };
        // Rounding can make the residual zero this far from a double root.
        let blur = point.iter().zip(seed).map(|(x, entry)| x * entry * self.epsilon.sqrt());
        let is_regular =
            is_steady(step, tolerance.sqrt()) && is_steady(&Vec::from_iter(blur), 0.25);
        (!is_regular).then_some(Fault::Singular)
    }

    fn factors(&self, equation: &dyn Equation) -> Result<&Lu<f64>, Fault> {
        if let Some(factors) = self.factors.get() {
            return Ok(factors);
        }
        if self.count > LARGEST_MATRIX {
            return Err(Fault::Stalled);
        }
        let row = |at: usize| {
            let mut unit = vec![0.0; self.count];
            unit[at] = 1.0;
            equation.transposed_times(&unit)
        };
        let factors = Lu::of_rows(self.count, row).ok_or(Fault::Singular)?;
        Ok(self.factors.get_or_init(|| factors))
    }

    fn try_solve(
        &self,
        equation: &dyn Equation,
        right: &[f64],
        transposed: bool,
    ) -> Option<Vec<f64>> {
        match (self.factors.get(), transposed) {
            (Some(factors), _) => Some(factors.divided(transposed, right)),
            (None, true) => gmres::solve(|it| equation.transposed_times(it), right, self.epsilon),
            (None, false) => gmres::solve(|it| equation.times(it), right, self.epsilon),
        }
    }

    pub fn solve(
        &self,
        equation: &dyn Equation,
        right: &[f64],
        transposed: bool,
    ) -> Result<Vec<f64>, Fault> {
        if let Some(solution) = self.try_solve(equation, right, transposed) {
            return Ok(solution);
        }
        self.factors(equation)?;
        self.solve(equation, right, transposed)
    }
}
