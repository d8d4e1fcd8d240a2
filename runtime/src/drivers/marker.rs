//! The gradient at an intermediate value.

use super::expect_shape;
use crate::data::slot::{NoDerivative, Slot};
use crate::data::{Differentiable, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{Carry, carry};
use crate::linear::sharing::Comparable;
use crate::linear::sweep::{Back2, Floats, Way, is_auditing, record2};
use crate::linear::twins::call::Call;
use core::cell::Cell;
use std::sync::{Arc, Mutex, PoisonError};

thread_local! {
    static HAS_TRIAL_SEEDS: Cell<bool> = const { Cell::new(false) };
}

/// Runs a reverse sweep from a seed that is not the caller's, whose adjoints no marker may see.
pub(crate) fn with_trial_seeds<R>(sweep: impl FnOnce() -> R) -> R {
    with_trial_seeds_if(true, sweep)
}

pub(crate) fn has_trial_seeds() -> bool {
    HAS_TRIAL_SEEDS.get()
}

pub(crate) fn with_trial_seeds_if<R>(are_trials: bool, sweep: impl FnOnce() -> R) -> R {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            HAS_TRIAL_SEEDS.set(self.0);
        }
    }
    let _restore = Restore(HAS_TRIAL_SEEDS.replace(are_trials));
    sweep()
}

fn expect_callers_seed() {
    assert!(
        !has_trial_seeds(),
        "cannot differentiate a marker inside a parallel sum, or the equation of a root or a \
         fixed point; mark the value outside"
    );
}

/// Marks values inside a differentiable function, to read or to change the gradient by each.
///
/// `G` is the type of that gradient. Clones of a marker share what it has read.
///
/// ```
/// use pullback::{Marker, prelude::*};
///
/// #[differentiable(wrt(x))]
/// fn loss(x: f64, hidden: &Marker<f64>) -> f64 {
///     hidden.mark(x * x).powi(3)
/// }
///
/// let hidden = Marker::new();
/// assert_eq!(loss::grad(2.0, &hidden), 192.0);
/// assert_eq!(hidden.take(), [48.0]);
/// ```
pub struct Marker<G, Action = Reading<G>> {
    action: Action,
    gradient: core::marker::PhantomData<fn(G)>,
}

/// The action of [`Marker::new`].
pub struct Reading<G>(Arc<Mutex<Vec<G>>>);

/// The action of [`Marker::changing`].
pub struct Changing<G>(Arc<dyn Fn(&mut G) + Send + Sync>);

impl<G> Clone for Marker<G> {
    fn clone(&self) -> Self {
        Marker { action: Reading(self.action.0.clone()), gradient: self.gradient }
    }
}

impl<G> Clone for Marker<G, Changing<G>> {
    fn clone(&self) -> Self {
        Marker { action: Changing(self.action.0.clone()), gradient: self.gradient }
    }
}

impl<G> Default for Marker<G> {
    fn default() -> Self {
        Marker { action: Reading(Arc::default()), gradient: core::marker::PhantomData }
    }
}

impl<G, Action> Marker<G, Action> {
    /// Returns `value`. One that is constant, or that no result depends on, is not marked.
    #[inline]
    pub fn mark<T: Differentiable<Tangent = G>>(&self, value: T) -> T {
        value
    }
}

impl<G: Tangent> Marker<G> {
    /// A marker that keeps the gradients until they are taken.
    pub fn new() -> Self {
        Marker::default()
    }

    /// The gradients that have arrived since the last call. Those of one sweep are in the order in
    /// which their values were marked.
    pub fn take(&self) -> Vec<G> {
        let mut arrived = self.action.0.lock().unwrap_or_else(PoisonError::into_inner);
        arrived.drain(..).rev().collect()
    }

    #[doc(hidden)]
    pub fn differentiable_mark<'t, T>(
        &self,
        value: T,
        call: Call<'t>,
    ) -> (T, Back2<'t, G, NoDerivative, T::Slot>)
    where
        T: Differentiable<Tangent = G, Slot: Carry<G>>,
    {
        let (this, zero) = call.tape.own((self.clone(), value.filled_tangent(0.0)));
        let extent = value.slot_extent();
        let back = record2(call.tape, move |way, (_, sink): (_, Sink<T::Slot>)| {
            let Way::Pull(seed, second_order) = way else { return Some(sink.copied()) };
            expect_callers_seed();
            if second_order.is_none() && !is_auditing() {
                let mut arrived = this.action.0.lock().unwrap_or_else(PoisonError::into_inner);
                arrived.push(zero.clone().plus(seed.copy()));
            }
            carry(sink.open(extent), seed);
            None
        });
        (value, back)
    }
}

type Changed<'t, G, S> = &'t dyn Fn(G, (Sink<'_, NoDerivative>, Sink<'_, S>));

impl<G: Tangent> Marker<G, Changing<G>> {
    /// A marker that lets `change` rewrite each gradient on its way back. That is no derivative, so
    /// a function with `forward` or `order = 2` cannot use one.
    ///
    /// ```
    /// use pullback::{Marker, prelude::*};
    ///
    /// #[differentiable]
    /// fn loss(x: f64) -> f64 {
    ///     let clip = Marker::changing(|gradient: &mut f64| *gradient = gradient.clamp(-1.0, 1.0));
    ///     100.0 * clip.mark(x * x)
    /// }
    ///
    /// assert_eq!(loss::grad(2.0), 4.0);
    /// ```
    pub fn changing(change: impl Fn(&mut G) + Send + Sync + 'static) -> Self {
        Marker { action: Changing(Arc::new(change)), gradient: core::marker::PhantomData }
    }

    #[doc(hidden)]
    pub fn differentiable_mark<'t, T>(
        &self,
        value: T,
        call: Call<'t>,
    ) -> (T, Changed<'t, G, T::Slot>)
    where
        T: Differentiable<Tangent = G, Slot: Carry<G>>,
    {
        let (this, zero) = call.tape.own((self.clone(), value.filled_tangent(0.0)));
        let extent = value.slot_extent();
        let back = move |seed: G, (_, sink): (Sink<NoDerivative>, Sink<T::Slot>)| {
            expect_callers_seed();
            let mut gradient = zero.clone().plus(seed);
            if !is_auditing() {
                this.action.0(&mut gradient);
            }
            expect_shape(zero, &gradient, "the gradient that a marker changed");
            carry(sink.open(extent), gradient);
        };
        (value, call.tape.keep(back))
    }
}

/// It keeps gradients, and none of the values that it is given.
impl<G, Action> Comparable for Marker<G, Action> {}
impl<G, Action> Comparable for &Marker<G, Action> {}
