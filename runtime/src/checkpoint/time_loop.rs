//! A loop that keeps a few of its states, and records one step at a time as it is swept.

use super::copies::{Kept, Repeatable};
use super::fingerprint::Fingerprint;
use super::schedule::{Schedule, stride};
use crate::adjoint::slot::{NoDerivative, Sink, Slot};
use crate::data::Differentiable;
use crate::rules::call::Call;
use crate::sweep::{Pullback, Pushed, Supports, Swept, Way, sweep};
use crate::tape::Tape;
use alloc::vec::Vec;
use core::borrow::BorrowMut;
use core::ops::Range;

/// Calls `step(state, parameters, at)` for each `at` in `0..steps`. Its derivative keeps a few
/// states and runs steps again, where that of a `for` loop would record them all.
///
/// `step` is the path of a `#[differentiable]` function or method, and `steps` is a number or a
/// [`Schedule`]. The state and the parameters are cloned, so they cannot hold a borrow or a cell.
///
/// ```
/// use pullback::{checkpoint_loop, prelude::*};
///
/// #[differentiable]
/// fn grow(amount: &mut f64, rate: &f64, _year: usize) {
///     *amount *= 1.0 + rate;
/// }
///
/// #[differentiable]
/// fn savings(mut amount: f64, rate: f64) -> f64 {
///     checkpoint_loop(grow, &mut amount, &rate, 3);
///     amount
/// }
///
/// assert_eq!(savings::grad(10.0, 1.0), (8.0, 120.0));
/// ```
///
/// # Panics
/// The derivative panics if steps that run again do not arrive at the bits that they first did.
pub fn checkpoint_loop<S: ?Sized, P: ?Sized>(
    step: fn(&mut S, &P, usize),
    state: &mut S,
    parameters: &P,
    steps: impl Into<Schedule>,
) {
    (0..steps.into().steps).for_each(|at| step(state, parameters, at));
}

#[doc(hidden)]
#[allow(non_camel_case_types)]
pub struct checkpoint_loop {}

type Sweep<S, P, A, B> = fn(Call<'_>, &mut S, &P, usize, Way<'_, ()>, Sink<'_, A>, Sink<'_, B>);

/// A step, and a function that records it and sweeps that record. `A` and `B` are the slots of the
/// state and the parameters.
pub struct Step<S: ?Sized, P: ?Sized, A: Slot + ?Sized, B: Slot + ?Sized>(
    pub fn(&mut S, &P, usize),
    pub Sweep<S, P, A, B>,
);

#[inline(always)]
pub fn sweep_step<const ORDER: u8, Sinks>(
    back: impl Pullback<(), Sinks> + Supports<ORDER>,
    way: Way<()>,
    sinks: Sinks,
) {
    sweep(back, way, sinks);
}

type Sinks<'a, A, B> = (Sink<'a, NoDerivative>, Sink<'a, A>, Sink<'a, B>, Sink<'a, NoDerivative>);
type Back<'t, A, B> = Swept<&'t dyn Fn(Way<()>, Sinks<'_, A, B>) -> Option<()>, 1>;

#[doc(hidden)]
#[allow(clippy::type_complexity)] // The first argument spells out the function.
impl checkpoint_loop {
    pub fn twin<'t, S, P, A, B, N>(
        self,
        _: fn(fn(&mut S, &P, usize), &mut S, &P, N),
        step: Step<S, P, A, B>,
        state: &mut S,
        parameters: &P,
        steps: N,
        call: Call<'t>,
    ) -> ((), Back<'t, A, B>)
    where
        S: Differentiable + Repeatable<Kept: BorrowMut<S>> + ?Sized + 'static,
        P: Repeatable + ?Sized + 'static,
        A: Slot + ?Sized,
        B: Slot + ?Sized,
        N: Into<Schedule>,
    {
        let run = call.tape.own(Run::first(step, state, parameters, steps.into()));
        let wanted = 1 | call.wanted_as(2, 1);
        let back = move |way: Way<()>, (_, state, parameters, _): Sinks<A, B>| {
            let mut scratch = A::zero();
            let mut sinks = match state {
                Sink::None => (Sink::Lazy(&mut scratch), parameters),
                state => (state, parameters),
            };
            let mut sweep = |state: &mut S, at, way| {
                let (tape, parameters) = (Tape::default(), run.parameters.shared());
                let call = Call::new(&tape, wanted);
                run.step.1(
                    call,
                    state,
                    parameters,
                    at,
                    way,
                    sinks.0.reborrow(),
                    sinks.1.reborrow(),
                );
            };
            match way {
                Way::Pull(..) => run.backwards(|state, at| sweep(state, at, Way::Pull((), None))),
                Way::Push(_) => run.forwards(|state, at| sweep(state, at, Way::Push(None))),
            }
            None
        };
        ((), Swept(call.tape.keep(back)))
    }

    pub fn forward_twin<S, P, A, B, N>(
        self,
        _: fn(fn(&mut S, &P, usize), &mut S, &P, N),
        step: Step<S, P, A, B>,
        state: &mut S,
        parameters: &P,
        steps: N,
        (call, (_, of_state, mut of_parameters, _)): (Call, Sinks<A, B>),
    ) -> ((), Pushed<()>)
    where
        S: ?Sized,
        P: ?Sized,
        A: Slot + ?Sized,
        B: Slot + ?Sized,
        N: Into<Schedule>,
    {
        let (mut of_state, wanted) = (of_state, 1 | call.wanted_as(2, 1));
        for at in 0..steps.into().steps {
            let (tape, sinks) = (Tape::default(), (of_state.reborrow(), of_parameters.reborrow()));
            let call = Call::new(&tape, wanted);
            step.1(call, state, parameters, at, Way::Push(None), sinks.0, sinks.1);
        }
        ((), Pushed(()))
    }
}

/// The state before the step of this number.
struct Snapshot<S: Repeatable + ?Sized>(usize, Kept<S>);

/// What the first run of the loop leaves for any number of sweeps.
struct Run<S: Repeatable + ?Sized, P: Repeatable + ?Sized, A: Slot + ?Sized, B: Slot + ?Sized> {
    step: Step<S, P, A, B>,
    parameters: Kept<P>,
    schedule: Schedule,
    /// Each snapshot, with the steps up to the next, and the state that those arrived at.
    legs: Vec<(Kept<S>, Range<usize>, Fingerprint)>,
}

/// Where the snapshot after that at the start of `steps` goes, or their end if there is none.
fn next_stop(steps: &Range<usize>, snapshots: usize) -> usize {
    match (steps.len(), snapshots) {
        (..=2, _) | (_, 1) => steps.end,
        (count, _) => steps.start + stride(count, snapshots),
    }
}

impl<S, P, A: Slot + ?Sized, B: Slot + ?Sized> Run<S, P, A, B>
where
    S: Differentiable + Repeatable<Kept: BorrowMut<S>> + ?Sized,
    P: Repeatable + ?Sized,
{
    fn first(step: Step<S, P, A, B>, state: &mut S, parameters: &P, schedule: Schedule) -> Self {
        let (mut legs, mut left) = (Vec::new(), 0..schedule.steps);
        while !left.is_empty() {
            let (start, stop) =
                (Kept::of(state), next_stop(&left, schedule.snapshots - legs.len()));
            (left.start..stop).for_each(|at| step.0(state, parameters, at));
            legs.push((start, left.start..stop, Fingerprint::default().with(state)));
            left.start = stop;
        }
        Run { step, parameters: Kept::of(parameters), schedule, legs }
    }

    fn advanced(&self, start: &Kept<S>, steps: Range<usize>) -> Kept<S> {
        let mut state = start.again();
        steps.for_each(|at| self.step.0(state.mutable(), self.parameters.shared(), at));
        state
    }

    fn expect_arrival(state: &Kept<S>, arrival: Fingerprint) {
        let again = Fingerprint::default().with(state.shared());
        arrival.expect_again(again, "the step of a `checkpoint_loop`");
    }

    /// Gives `visit` the state before each step, from the last to the first.
    fn backwards(&self, mut visit: impl FnMut(&mut S, usize)) {
        let mut later: Vec<Snapshot<S>> = Vec::new();
        for (earlier, (start, steps, arrival)) in self.legs.iter().enumerate().rev() {
            for last in steps.clone().rev() {
                later.pop_if(|Snapshot(at, _)| *at > last);
                let mut state = loop {
                    let (at, state) = later.last().map_or((steps.start, start), |it| (it.0, &it.1));
                    let snapshots = self.schedule.snapshots - earlier - later.len();
                    let stop = next_stop(&(at..last + 1), snapshots).min(last);
                    let state = self.advanced(state, at..stop);
                    if stop == last {
                        break state;
                    }
                    later.push(Snapshot(stop, state));
                };
                // The step itself is run for this, since its twin may round otherwise.
                if last + 1 == steps.end {
                    Self::expect_arrival(&self.advanced(&state, last..steps.end), *arrival);
                }
                visit(state.mutable(), last);
            }
            later.clear();
        }
    }

    /// As [`Self::backwards`], from the first to the last.
    fn forwards(&self, mut visit: impl FnMut(&mut S, usize)) {
        for (start, steps, arrival) in &self.legs {
            let mut state = start.again();
            for at in steps.clone() {
                visit(state.again().mutable(), at);
                self.step.0(state.mutable(), self.parameters.shared(), at);
            }
            Self::expect_arrival(&state, *arrival);
        }
    }
}
