//! A loop that keeps a few of its states, and records one step at a time as it is swept.

use super::audit::{Audited, audit_sink, audits_step};
use super::copies::{Kept, Repeatable};
use super::fingerprint::Fingerprint;
use super::schedule::{Schedule, stride};
use crate::data::Differentiable;
use crate::data::slot::{NoDerivative, Slot};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Pullback, Pushed, Supports, Swept, Way, auditing, sweep};
use crate::linear::twins::call::Call;
use crate::tape::Tape;
use alloc::vec::Vec;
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
/// The derivative panics if steps that run again do not arrive where they first did.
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

type StepBack<'b, A, B> = &'b dyn Fn(Way<()>, Sink<A>, Sink<B>);
/// Is given the state after a step, and the pullback of that step.
type Visit<'v, S, A, B> = &'v mut dyn FnMut(&S, StepBack<A, B>);
type Record<S, P, A, B> = fn(Call<'_>, &mut S, &P, usize, Visit<S, A, B>);

/// A step, and a function that records it. `A` and `B` are the slots of the state and the
/// parameters.
pub struct Step<S: ?Sized, P: ?Sized, A: Slot + ?Sized, B: Slot + ?Sized>(
    pub fn(&mut S, &P, usize),
    pub Record<S, P, A, B>,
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
        S: Differentiable + Repeatable + ?Sized + 'static,
        P: Repeatable + ?Sized + 'static,
        A: Slot<Owned: Audited> + ?Sized,
        B: Slot<Owned: Audited> + ?Sized,
        N: Into<Schedule>,
    {
        let wanted = 1 | call.wanted_as(2, 1);
        let run = call.tape.own_foreign(Run::first(step, state, parameters, steps.into(), wanted));
        let back = move |way: Way<()>, (_, state, mut parameters, _): Sinks<A, B>| {
            let mut scratch = A::zero();
            let mut state = match state {
                Sink::None => Sink::Lazy(&mut scratch),
                state => state,
            };
            let mut sweep = |before: &mut S, at, is_pull: bool| {
                run.again(before, at, &mut |_, back| {
                    let way = if is_pull { Way::Pull((), None) } else { Way::Push(None) };
                    back(way, state.reborrow(), parameters.reborrow());
                });
            };
            match way {
                Way::Pull(..) => run.backwards(|state, at| sweep(state, at, true)),
                Way::Push(_) => run.forwards(|state, at| sweep(state, at, false)),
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
            step.1(Call::new(&Tape::default(), wanted), state, parameters, at, &mut |_, back| {
                back(Way::Push(None), of_state.reborrow(), of_parameters.reborrow());
            });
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
    wanted: u64,
    /// Of each step that is audited, by its number.
    slopes: Vec<(usize, Fingerprint)>,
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

impl<S, P, A, B> Run<S, P, A, B>
where
    S: Differentiable + Repeatable + ?Sized,
    P: Repeatable + ?Sized,
    A: Slot<Owned: Audited> + ?Sized,
    B: Slot<Owned: Audited> + ?Sized,
{
    fn first(
        step: Step<S, P, A, B>,
        state: &mut S,
        parameters: &P,
        schedule: Schedule,
        wanted: u64,
    ) -> Self {
        let (mut legs, mut slopes, mut left) = (Vec::new(), Vec::new(), 0..schedule.steps);
        while !left.is_empty() {
            let (start, stop) =
                (Kept::of(state), next_stop(&left, schedule.snapshots - legs.len()));
            for at in left.start..stop {
                Self::advance(&step, wanted, state, parameters, at, |call, state, back| {
                    slopes.push((at, Self::slopes(call, state, back)));
                });
            }
            legs.push((start, left.start..stop, Fingerprint::default().with(state)));
            left.start = stop;
        }
        Run { step, parameters: Kept::of(parameters), schedule, wanted, slopes, legs }
    }

    /// Takes a step, and shows its record if it is one that is audited.
    fn advance(
        step: &Step<S, P, A, B>,
        wanted: u64,
        state: &mut S,
        parameters: &P,
        at: usize,
        mut audit: impl FnMut(Call, &S, StepBack<A, B>),
    ) {
        if !audits_step(at) {
            return step.0(state, parameters, at);
        }
        let tape = Tape::default();
        let call = Call::new(&tape, wanted);
        step.1(call, state, parameters, at, &mut |state, back| audit(call, state, back));
    }

    fn slopes(call: Call, state: &S, back: StepBack<A, B>) -> Fingerprint {
        let mut adjoints = (A::Owned::audit_seed(state.filled_tangent(0.0)), B::zero());
        let sinks = (Sink::Lazy(&mut adjoints.0), audit_sink(call, 1, &mut adjoints.1));
        auditing(|| back(Way::Pull((), None), sinks.0, sinks.1));
        adjoints.1.noted_in(adjoints.0.noted_in(Fingerprint::default()))
    }

    /// Records a step for a sweep.
    fn again(&self, state: &mut S, at: usize, visit: Visit<S, A, B>) {
        let tape = Tape::default();
        let call = Call::new(&tape, self.wanted);
        self.step.1(call, state, &self.parameters.shared(), at, &mut |state, back| {
            if let Ok(found) = self.slopes.binary_search_by_key(&at, |it| it.0) {
                self.slopes[found].1.expect_again(
                    Self::slopes(call, state, back),
                    "the step of a `checkpoint_loop` had other slopes",
                    || Fingerprint::default().with(state),
                );
            }
            visit(state, back);
        });
    }

    fn advanced(&self, start: &Kept<S>, steps: Range<usize>) -> Kept<S> {
        let (mut kept, parameters) = (start.again(), self.parameters.shared());
        for at in steps {
            Self::advance(
                &self.step,
                self.wanted,
                &mut kept.mutable(),
                &parameters,
                at,
                |_, _, _| {},
            );
        }
        kept
    }

    fn expect_arrival(start: &Kept<S>, state: &Kept<S>, arrival: Fingerprint) {
        let of = |state: &Kept<S>| Fingerprint::default().with(&*state.shared());
        let what = "the step of a `checkpoint_loop` gave another result";
        arrival.expect_again(of(state), what, || of(start));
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
                    Self::expect_arrival(start, &self.advanced(&state, last..steps.end), *arrival);
                }
                visit(&mut state.mutable(), last);
            }
            later.clear();
        }
    }

    /// As [`Self::backwards`], from the first to the last.
    fn forwards(&self, mut visit: impl FnMut(&mut S, usize)) {
        for (start, steps, arrival) in &self.legs {
            let mut state = start.again();
            for at in steps.clone() {
                let next = self.advanced(&state, at..at + 1);
                visit(&mut state.mutable(), at);
                state = next;
            }
            Self::expect_arrival(start, &state, *arrival);
        }
    }
}
