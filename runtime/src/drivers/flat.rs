//! What an optimiser needs: any differentiable value as a list of floats, and steps along it.
//!
//! Floats come in the order of fields and elements. Nothing here allocates, except for a map, and
//! to give an `Rc` or an `Arc` that is shared its own copy.

use super::expect_shape;
use crate::data::{Differentiable, Perturb};

/// The number of floats in a value or a tangent, skipped fields aside.
///
/// ```
/// assert_eq!(pullback::count_floats(&(vec![1.0, 2.0], 7, Some(3.0_f32))), 3);
/// ```
pub fn count_floats<T: Differentiable + ?Sized>(value: &T) -> usize {
    let mut count = 0;
    value.visit_floats(&mut |_, _| count += 1);
    count
}

/// Copies the floats of a value or a tangent into `floats`. A value and its tangent have the same
/// order.
///
/// ```
/// let mut floats = [0.0; 3];
/// pullback::flatten(&(vec![1.0, 2.0], 7, Some(3.0_f32)), &mut floats);
/// assert_eq!(floats, [1.0, 2.0, 3.0]);
/// ```
///
/// # Panics
/// If the length of `floats` is not [`count_floats`] of the value. Nothing is changed then.
#[track_caller]
pub fn flatten<T: Differentiable + ?Sized>(value: &T, floats: &mut [f64]) {
    expect_length(value, floats);
    let mut at = 0;
    value.visit_floats(&mut |float, _| {
        floats[at] = float;
        at += 1;
    });
}

/// The inverse of [`flatten`]: replaces the floats of `value`, and keeps the rest of it.
///
/// ```
/// let mut value = (vec![0.0; 2], 7, Some(0.0_f32));
/// pullback::unflatten(&mut value, &[1.0, 2.0, 3.0]);
/// assert_eq!(value, (vec![1.0, 2.0], 7, Some(3.0)));
/// ```
///
/// # Panics
/// If the length of `floats` is not [`count_floats`] of the value, or if a field borrows its
/// floats. Nothing is changed then.
#[track_caller]
pub fn unflatten<T: Perturb + ?Sized>(value: &mut T, floats: &[f64]) {
    expect_length(value, floats);
    expect_writable(value);
    let mut at = 0;
    value.perturb_floats(&mut |_| {
        at += 1;
        floats[at - 1]
    });
}

/// Does `value += scale * along`, where `along` is a tangent of the value. The value may be a
/// tangent too.
///
/// ```
/// let mut x = (vec![1.0, 2.0], 3.0);
/// let dx = (vec![2.0, 4.0], -2.0);
/// pullback::step(&mut x, -0.5, &dx);
/// assert_eq!(x, (vec![0.0, 0.0], 4.0));
/// ```
///
/// # Panics
/// If the two differ in a length or a variant, or if a field borrows its floats. Nothing is changed
/// then.
#[inline]
#[track_caller]
pub fn step<T: Perturb + ?Sized>(value: &mut T, scale: f64, along: &T::Slot) {
    expect_shape(value, along, "the tangent to add");
    expect_writable(value);
    value.step_floats(scale, along);
}

#[track_caller]
fn expect_length<T: Differentiable + ?Sized>(value: &T, floats: &[f64]) {
    let (needed, given) = (count_floats(value), floats.len());
    assert!(needed == given, "the slice has length {given}, but the value has {needed} floats");
}

/// A pass that changes nothing, so that a field which cannot be written panics first.
#[inline]
fn expect_writable<T: Perturb + ?Sized>(value: &mut T) {
    value.perturb_floats(&mut |float| float);
}
