//! The derivative of the payload of an `Err`.
//!
//! Most error types have no derivative, yet a `Result` must be differentiable whatever its error.
//! So the payload's adjoint takes its type where the payload is made or used.

use super::cascade::longest_run_of;
use super::recursion::with_stack;
use super::{Captures, Tangent};
use alloc::boxed::Box;
use core::any::Any;
use core::fmt::Debug;

/// The tangent of the error in a `Result`. The default is zero, and entry points give no other.
#[derive(Debug, Default)]
pub struct ErrorTangent(Option<Box<dyn Erased>>);

trait Erased: Any + Debug + Send + Sync {
    fn duplicate(&self) -> Box<dyn Erased>;
    fn equals(&self, other: &dyn Any) -> bool;
    fn add_to(self: Box<Self>, sum: &mut ErrorTangent);
    fn discard(self: Box<Self>);
    fn is_zero(&self) -> bool;
    fn is_narrow(&self) -> bool;
    fn fits_in(&self, floats: usize) -> bool;
    #[cfg(feature = "rayon")]
    fn scaled(&self, factor: f64) -> Box<dyn Erased>;
}

// The adjoints of closures that capture one another nest as deeply as they do.
impl<A: Tangent> Erased for A {
    fn duplicate(&self) -> Box<dyn Erased> {
        with_stack(|| Box::new(self.clone()))
    }
    fn equals(&self, other: &dyn Any) -> bool {
        with_stack(|| other.downcast_ref() == Some(self))
    }
    fn add_to(self: Box<Self>, sum: &mut ErrorTangent) {
        with_stack(|| sum.typed::<A>().add_adjoint(*self));
    }
    fn discard(self: Box<Self>) {
        with_stack(|| self.discard_adjoint());
    }
    fn is_zero(&self) -> bool {
        let mut is_zero = true;
        self.visit_floats(&mut |float, _| is_zero &= float == 0.0);
        is_zero
            && <dyn Any>::downcast_ref(self).is_none_or(|it| with_stack(|| Captures::is_zero(it)))
    }
    fn is_narrow(&self) -> bool {
        longest_run_of::<A>() < usize::MAX
    }
    fn fits_in(&self, floats: usize) -> bool {
        self.has_at_most(floats)
    }
    #[cfg(feature = "rayon")]
    fn scaled(&self, factor: f64) -> Box<dyn Erased> {
        Box::new(crate::data::scaled(self, factor))
    }
}

impl ErrorTangent {
    pub(crate) fn typed<A: Tangent>(&mut self) -> &mut A {
        let erased: &mut dyn Any = &mut **self.0.get_or_insert_with(|| Box::new(A::lazy_zero()));
        erased.downcast_mut().expect(
            "cannot differentiate through an error that `?` converted to another type; \
             convert it in a `match`",
        )
    }

    #[cfg(feature = "rayon")]
    pub(super) fn if_typed<A: Tangent>(&mut self) -> Option<&mut A> {
        <dyn Any>::downcast_mut(self.0.as_deref_mut()?)
    }

    #[cfg(feature = "rayon")]
    pub(crate) fn scaled(&self, factor: f64) -> Self {
        ErrorTangent(self.0.as_deref().map(|adjoint| adjoint.scaled(factor)))
    }

    pub(super) fn is_zero(&self) -> bool {
        self.0.as_deref().is_none_or(Erased::is_zero)
    }

    /// Whether it may hold a float that is less precise than `f64`.
    pub(super) fn is_narrow(&self) -> bool {
        self.0.as_deref().is_some_and(Erased::is_narrow)
    }

    /// Unlike `has_at_most`, it looks into the adjoint of a closure.
    #[cfg(feature = "rayon")]
    pub(super) fn each_has_at_most(&self, floats: usize) -> bool {
        match self.0.as_deref().and_then(|it| <dyn Any>::downcast_ref::<Captures>(it)) {
            Some(closure) => with_stack(|| closure.each_has_at_most(floats)),
            None => self.has_at_most(floats),
        }
    }

    pub(super) fn has_at_most(&self, floats: usize) -> bool {
        self.0.as_deref().is_none_or(|adjoint| adjoint.fits_in(floats))
    }

    pub(crate) fn add_adjoint(&mut self, mut term: Self) {
        if let Some(term) = term.0.take() {
            term.add_to(self);
        }
    }
}

impl Drop for ErrorTangent {
    #[inline]
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Erased::discard);
    }
}

impl Clone for ErrorTangent {
    fn clone(&self) -> Self {
        ErrorTangent(self.0.as_deref().map(Erased::duplicate))
    }
}

impl PartialEq for ErrorTangent {
    fn eq(&self, other: &Self) -> bool {
        match (self.0.as_deref(), other.0.as_deref()) {
            (Some(this), Some(other)) => this.equals(other),
            (this, other) => this.is_none() && other.is_none(),
        }
    }
}

/// Whether it holds floats that no visitor sees, as those of an `Err` or of a closure. What is
/// left of an adjoint once its floats are zero still shows in a sum.
pub(crate) fn hides_floats<A: Tangent>(adjoint: &A) -> bool {
    A::MAY_HIDE_FLOATS && {
        let mut rest = adjoint.clone();
        rest.perturb_floats(&mut |_| 0.0);
        let mut double = rest.clone();
        double.add_adjoint(rest.clone());
        double != rest
    }
}

#[cfg(feature = "rayon")]
pub(crate) fn scaled<A: Tangent>(adjoint: &A, factor: f64) -> A {
    assert!(
        factor == 1.0 || !hides_floats(adjoint),
        "cannot differentiate a parallel sum by a number inside an `Err`; take it out first"
    );
    let mut product = adjoint.clone();
    product.perturb_floats(&mut |float| if float == 0.0 { 0.0 } else { float * factor });
    product
}
