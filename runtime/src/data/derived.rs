//! What `#[derive(Differentiable)]` calls.

use super::part::Field;
use super::slot::Opaque;
use super::{Differentiable, Tangent, TangentOf};
use alloc::boxed::Box;

#[diagnostic::on_unimplemented(
    message = "cannot differentiate a field of type `{Self}`",
    label = "this type has no derivative",
    note = "if it is a type of yours, put `#[derive(Differentiable)]` on it",
    note = "if the field is meant to be a constant, put `#[differentiable(skip)]` on it"
)]
pub trait DifferentiableField {}

#[diagnostic::do_not_recommend]
impl<T: Differentiable + ?Sized> DifferentiableField for T {}

pub fn differentiable_field<T: DifferentiableField + ?Sized>() {}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate through a field of a type that has `#[differentiable(as = ..)]`",
    label = "its derivative is that of the representation",
    note = "do this in a function that has a custom rule"
)]
pub trait WrappedField {}

/// No field has this key. With no impl at all, rustc would rule the step out before it saw the key.
#[diagnostic::do_not_recommend]
impl WrappedField for Field<{ u64::MAX }, { u64::MAX }> {}

/// Gives the checks of a type's fields a place with that type's generics.
pub trait CheckedFields {
    fn check_fields();
}

/// A field as the derived impls see it: itself if it is differentiable, and else `()`.
pub trait Member<const DIFFERENTIABLE: bool> {
    type Seen: Differentiable + ?Sized;
    fn seen(&self) -> &Self::Seen;
}

impl<T: Differentiable + ?Sized> Member<true> for T {
    type Seen = T;
    #[inline]
    fn seen(&self) -> &T {
        self
    }
}

impl<T: ?Sized> Member<false> for T {
    type Seen = ();
    #[inline]
    fn seen(&self) -> &() {
        &()
    }
}

pub type MemberTangent<T, const DIFFERENTIABLE: bool> =
    TangentOf<<T as Member<DIFFERENTIABLE>>::Seen>;

/// A field of a tangent as the reverse sweep sees it.
pub trait Reach<const DIFFERENTIABLE: bool> {
    type Part;
    fn reach(&mut self) -> &mut Self::Part;
}

impl<A> Reach<true> for A {
    type Part = A;
    #[inline(always)]
    fn reach(&mut self) -> &mut A {
        self
    }
}

impl Reach<false> for () {
    type Part = Opaque;
    #[inline]
    fn reach(&mut self) -> &mut Opaque {
        Box::leak(Box::new(Opaque))
    }
}

#[inline]
pub fn nothing() -> &'static mut () {
    // A value of no size is never allocated.
    Box::leak(Box::new(()))
}

/// Adds adjoints of two variants. A value has one variant, so one of them is zero.
pub fn add_other_variant<A: Tangent>(sum: &mut A, term: A) {
    let mut is_zero = true;
    term.visit_floats(&mut |entry, _| is_zero &= entry == 0.0);
    A::discard_adjoint(if is_zero { term } else { core::mem::replace(sum, term) });
}

#[inline]
pub fn scale<A: Tangent>(tangent: &mut A, factor: f64) {
    tangent.perturb_floats(&mut |entry| entry * factor);
}
