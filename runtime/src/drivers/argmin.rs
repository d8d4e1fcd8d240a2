//! A differentiable function as a problem for the solvers of [argmin](https://docs.rs/argmin).

use crate::dense::lu::Lu;
use crate::{Differentiable, count_floats, flatten};
use argmin::core::{CostFunction, Error, Gradient};
use argmin_math::{ArgminDot, ArgminInv};
use std::sync::{Arc, Mutex, PoisonError};

/// A function of a `Vec<f64>` to minimise. It has argmin's `CostFunction` and `Gradient`, and after
/// [`with_hvp`](Self::with_hvp) its `Hessian`.
pub struct Problem<F, H = ()> {
    value_and_grad: F,
    hvp: H,
    /// A line search asks for the cost and the gradient at each point, one after the other.
    latest: Mutex<Option<Evaluation>>,
}

#[derive(Clone)]
struct Evaluation {
    point: Vec<f64>,
    cost: f64,
    gradient: Vec<f64>,
}

impl<G: Differentiable, F: Fn(&[f64]) -> (f64, G)> Problem<F> {
    /// `value_and_grad` gives the cost at a point, and its gradient. That may be of any type that has
    /// as many floats as the point, in the order of [`flatten`].
    ///
    /// It is not called again for the point that it was last called for.
    pub fn new(value_and_grad: F) -> Self {
        Problem { value_and_grad, hvp: (), latest: Mutex::new(None) }
    }

    /// `hvp` maps a point and a direction to the Hessian's product with that.
    pub fn with_hvp<P: Differentiable, H: Fn(&[f64], &[f64]) -> P>(
        self,
        hvp: H,
    ) -> Problem<F, Arc<H>> {
        Problem { value_and_grad: self.value_and_grad, hvp: Arc::new(hvp), latest: self.latest }
    }
}

impl<G: Differentiable, F: Fn(&[f64]) -> (f64, G), H> Problem<F, H> {
    fn at(&self, point: &[f64]) -> Evaluation {
        // It is not held during the call, so that a solver's threads do not wait for one another.
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let is_here = |known: &&Evaluation| {
            known.point.iter().map(|it| it.to_bits()).eq(point.iter().map(|it| it.to_bits()))
        };
        if let Some(known) = latest().as_ref().filter(is_here) {
            return known.clone();
        }
        let (cost, gradient) = (self.value_and_grad)(point);
        let gradient = listed(&gradient, point, "the gradient");
        latest().insert(Evaluation { point: point.to_vec(), cost, gradient }).clone()
    }
}

fn listed(tangent: &impl Differentiable, point: &[f64], role: &str) -> Vec<f64> {
    let (given, needed) = (count_floats(tangent), point.len());
    assert!(given == needed, "{role} has {given} floats, but the point has {needed}");
    let mut floats = vec![0.0; needed];
    flatten(tangent, &mut floats);
    floats
}

impl<G: Differentiable, F: Fn(&[f64]) -> (f64, G), H> CostFunction for Problem<F, H> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, Error> {
        Ok(self.at(point).cost)
    }
}

impl<G: Differentiable, F: Fn(&[f64]) -> (f64, G), H> Gradient for Problem<F, H> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, point: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(self.at(point).gradient)
    }
}

impl<F, H> argmin::core::Hessian for Problem<F, Arc<H>> {
    type Param = Vec<f64>;
    type Hessian = Hessian<H>;

    fn hessian(&self, point: &Vec<f64>) -> Result<Hessian<H>, Error> {
        Ok(Hessian { point: point.clone(), hvp: self.hvp.clone(), factors: None })
    }
}

/// The Hessian of a [`Problem`] at one point, or its inverse. A product calls `hvp` once, and forms
/// no matrix. Inverting calls it once for each float, and fails if the matrix is singular.
pub struct Hessian<H> {
    point: Vec<f64>,
    hvp: Arc<H>,
    /// Those of the Hessian, if this is its inverse.
    factors: Option<Arc<Lu<f64>>>,
}

impl<H> Clone for Hessian<H> {
    fn clone(&self) -> Self {
        let Hessian { point, hvp, factors } = self;
        Hessian { point: point.clone(), hvp: hvp.clone(), factors: factors.clone() }
    }
}

impl<P: Differentiable, H: Fn(&[f64], &[f64]) -> P> ArgminDot<Vec<f64>, Vec<f64>> for Hessian<H> {
    fn dot(&self, direction: &Vec<f64>) -> Vec<f64> {
        let (given, needed) = (direction.len(), self.point.len());
        assert!(given == needed, "the direction has {given} floats, but the point has {needed}");
        match &self.factors {
            Some(factors) => factors.divided(false, direction),
            None => listed(&(self.hvp)(&self.point, direction), &self.point, "the product"),
        }
    }
}

impl<P: Differentiable, H: Fn(&[f64], &[f64]) -> P> ArgminInv<Self> for Hessian<H> {
    fn inv(&self) -> Result<Self, Error> {
        if self.factors.is_some() {
            return Ok(Hessian { factors: None, ..self.clone() });
        }
        let all = 0..self.point.len();
        let row = |at| self.dot(&all.clone().map(|it| f64::from(it == at)).collect::<Vec<_>>());
        let factors = Lu::of_rows(all.len(), row);
        let factors =
            factors.ok_or_else(|| Error::msg("the Hessian is singular, or not finite"))?;
        Ok(Hessian { factors: Some(Arc::new(factors)), ..self.clone() })
    }
}
