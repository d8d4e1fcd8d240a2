//! Where `F(x, p) = 0`, `dx` is `-(dF/dx)^-1 (dF/dp) dp`. Both factors come from one record of `F`.

use super::jacobian::{Claim, Equation, Inverse};
use super::vectors::add_scaled;
use super::{fixed_point, root};
use crate::data::slot::{ConstantParameter, Slot};
use crate::data::{Captures, Data, Differentiable, Perturb, Tangent};
use crate::drivers::flat::unflatten;
#[cfg(feature = "std")]
use crate::drivers::marker::with_trial_seeds;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Floats, Pullback, Pushed, Swept, Way};
use crate::linear::twins::call::Call;
use crate::linear::twins::closures::{Back, Recorder, back, called};
use crate::tape::refusal::{Fault, Refusal};
use alloc::vec::Vec;
use core::panic::Location;

type Sinks<'a> = (Sink<'a, ConstantParameter>, Sink<'a, Captures>);
type Solved<'t, G> = Swept<&'t dyn Fn(Way<G>, Sinks<'_>) -> Option<G>, 1>;

fn floats_of(value: &impl Differentiable) -> Vec<f64> {
    let mut floats = Vec::new();
    value.visit_floats(&mut |float, _| floats.push(float));
    floats
}

fn holding<T: Perturb + Clone>(shape: &T, floats: &[f64]) -> T {
    let mut value = shape.clone();
    unflatten(&mut value, floats);
    value
}

/// One call of the user's closure. `G` is the tangent of the unknown, and `H` that of the result.
struct Record<'t, G: Tangent, H: Tangent> {
    back: back!('t, H, G),
    /// Zeros in the shapes of those two.
    shapes: &'t (G, H),
    /// The residual is the closure's result less its argument.
    is_fixed_point: bool,
}

impl<G: Tangent, H: Tangent> Clone for Record<'_, G, H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Tangent, H: Tangent> Copy for Record<'_, G, H> {}

impl<G: Tangent, H: Tangent> Record<'_, G, H> {
    fn residual(&self, mut result: Vec<f64>, argument: &[f64]) -> Vec<f64> {
        if self.is_fixed_point {
            add_scaled(&mut result, -1.0, argument);
        }
        result
    }

    fn pushed(&self, captures: Sink<Captures>, unknown: Sink<G>) -> Vec<f64> {
        let tangent = self.back.push(H::zero(), (captures, unknown), None);
        floats_of(&self.shapes.1.clone().plus(tangent))
    }

    fn sweep(
        &self,
        inverse: &Result<Inverse, Fault>,
        way: Way<G>,
        mut captures: Sink<Captures>,
    ) -> Result<Option<G>, Fault> {
        let solve = |right: Vec<f64>, transposed| {
            let negated = Vec::from_iter(right.into_iter().map(|float| -float));
            inverse.as_ref().map_err(|fault| *fault)?.solve(self, &negated, transposed)
        };
        let Way::Pull(seed, _) = way else {
            if captures.reborrow().open(()).is_none_or(|tangent| tangent.is_zero()) {
                return Ok(None);
            }
            return Ok(Some(holding(
                &self.shapes.0,
                &solve(self.pushed(captures, Sink::None), false)?,
            )));
        };
        let seed = floats_of(&self.shapes.0.clone().plus(seed));
        if seed.iter().any(|&float| float != 0.0) {
            self.back.pull(holding(&self.shapes.1, &solve(seed, true)?), (captures, Sink::None));
        }
        Ok(None)
    }
}

impl<G: Tangent, H: Tangent> Equation for Record<'_, G, H> {
    fn transposed_times(&self, weights: &[f64]) -> Vec<f64> {
        let (seed, mut adjoint) = (holding(&self.shapes.1, weights), G::zero());
        with_trial_seeds(|| self.back.pull(seed, (Sink::None, Sink::Exact(&mut adjoint))));
        self.residual(floats_of(&self.shapes.0.clone().plus(adjoint)), weights)
    }

    fn times(&self, direction: &[f64]) -> Vec<f64> {
        let mut tangent = holding(&self.shapes.0, direction);
        self.residual(self.pushed(Sink::None, Sink::Exact(&mut tangent)), direction)
    }
}

#[track_caller]
fn solved<'t, X: Data + Perturb + Clone, R: Differentiable>(
    solution: &X,
    closure: impl Fn((X,), Recorder<'_, 't, back!('t, R::Tangent, X::Tangent)>) -> R,
    is_fixed_point: bool,
    call: Call<'t>,
) -> Solved<'t, X::Tangent> {
    let record_at = |point: X| {
        let (result, back) = called(&closure, (point,), call.tape);
        let shapes = call.tape.own((solution.filled_tangent(0.0), result.filled_tangent(0.0)));
        (result, Record { back, shapes, is_fixed_point })
    };
    let ((result, record), point) = (record_at(solution.clone()), floats_of(solution));
    let mut epsilon = f64::EPSILON;
    solution.visit_floats(&mut |_, own| epsilon = epsilon.max(own));
    result.visit_floats(&mut |_, own| epsilon = epsilon.max(own));
    let claim = Claim {
        residual: record.residual(floats_of(&result), &point),
        point,
        epsilon,
        elsewhere: &|point, weights| {
            record_at(holding(solution, point)).1.transposed_times(weights)
        },
    };
    let inverse = call.tape.own(Inverse::checked(&record, &claim));
    let (name, location) =
        (if is_fixed_point { "fixed point" } else { "root" }, Location::caller());
    Swept(call.tape.keep(move |way: Way<_>, (_, captures): Sinks| {
        let pulls = matches!(way, Way::Pull(..));
        record.sweep(inverse, way, captures).unwrap_or_else(|fault| {
            let refusal = Refusal { name, location, fault };
            if pulls {
                refusal.raise();
            }
            call.tape.refusal.set(Some(refusal));
            Some(record.shapes.0.filled_tangent(f64::NAN))
        })
    }))
}

macro_rules! twins {
    ($($function:ident<X $(, $R:ident)?> -> $Result:ident, $is_fixed_point:literal;)*) => {$(
        #[doc(hidden)]
        impl $function {
            #[track_caller]
            pub fn twin<'t, X: Data + Perturb + Clone, $($R: Differentiable)?>(
                self,
                _: fn(X, fn(X) -> $Result) -> X,
                solution: X,
                closure: impl Fn((X,), Recorder<'_, 't, back!('t, $Result::Tangent, X::Tangent)>) -> $Result,
                call: Call<'t>,
            ) -> (X, Solved<'t, X::Tangent>) {
                let back = solved(&solution, closure, $is_fixed_point, call);
                (solution, back)
            }

            #[track_caller]
            pub fn forward_twin<'t, X: Data + Perturb + Clone, $($R: Differentiable)?>(
                self,
                _: fn(X, fn(X) -> $Result) -> X,
                solution: X,
                closure: impl Fn((X,), Recorder<'_, 't, back!('t, $Result::Tangent, X::Tangent)>) -> $Result,
                (call, sinks): (Call<'t>, Sinks),
            ) -> (X, Pushed<X::Tangent>) {
                let back = solved(&solution, closure, $is_fixed_point, call);
                (solution, Pushed(back.push(X::Tangent::zero(), sinks, None)))
            }
        }
    )*};
}

twins! {
    root<X, R> -> R, false;
    fixed_point<X> -> X, true;
}

/// There are no markers to warn.
#[cfg(not(feature = "std"))]
fn with_trial_seeds<R>(sweep: impl FnOnce() -> R) -> R {
    sweep()
}
