//! What `grad` and the other entry points do, written once for all functions.
//!
//! rustc checks every entry point of every annotated function, whether or not it is called. So each
//! only makes a [`Request`], and one hidden function takes that through a call of the twin:
//!
//! ```text
//! let (started, call) = request.start(tape, (x, (), &y), "f;x;y");
//! let (value, back) = twin(x, steps, y, call);
//! let output = started.finish(&value, back);
//! ```
//!
//! Throughout, `P` stands for the parameters, `X` for their gradient, and `G` for the tangent of the
//! value.

#[cfg(feature = "argmin")]
pub mod argmin;
pub mod checkpoint;
pub mod custom;
mod directional;
pub mod flat;
mod following;
mod gradients;
pub mod implicit;
mod jacobians;
pub mod lanes;
pub mod listing;
#[cfg(feature = "std")]
pub mod marker;
#[cfg(feature = "ndarray")]
mod matrices;
#[cfg(feature = "rayon")]
pub mod parallel;
mod parameters;
mod primal;
mod products;
mod requirements;
mod tuples;

pub use directional::{Grouped, Provides, for_nested_jvp};
pub(crate) use gradients::pull;
pub use gradients::{for_grad_into, for_gradient, with_pullback};
pub use jacobians::for_jacobian_into;
#[cfg(feature = "ndarray")]
pub use matrices::{Matrix, for_hessian, for_jacobian, matrices, square};
pub use parameters::{Arguments, Layout, Parameter, Parameters, Undifferentiated};
pub(crate) use primal::expect_shape;
pub use primal::{Primal, Viewable, given_tangent};
pub use products::{for_hvp, for_nested_gradient, pushed_tangent};
pub use requirements::*;
pub use tuples::{Gradients, regrouped};

use crate::linear::sweep::{Floats, Pullback};
use crate::linear::twins::call::Call;
use crate::tape::Tape;

/// For messages: the function's name, and after each `;` that of a differentiable parameter. rustc
/// checks one literal sooner than a list.
#[derive(Clone, Copy)]
pub struct Names(&'static str);

impl Names {
    fn function(self) -> &'static str {
        self.0.split(';').next().unwrap_or_default()
    }

    pub(crate) fn parameters(self) -> impl Iterator<Item = &'static str> {
        self.0.split(';').skip(1)
    }
}

/// What a driver takes and gives, whichever tape it runs on.
///
/// `P` and `G` are not parameters of the trait, since rustc may fail to normalise a generic slot in
/// a bound.
pub trait Entry: Sized {
    type Input<P: Layout, G>;
    type Output<X: 'static, G: 'static>;
}

/// Makes its output from one call of a twin.
pub trait Driver<'t>: Entry {
    type Prepared<P: Parameters>;

    /// Sees the arguments before the twin takes them.
    #[track_caller]
    fn prepare<P: Parameters, G>(
        context: &Context<'t, Self, P, G>,
        arguments: impl Arguments<P>,
    ) -> Self::Prepared<P>;

    /// The bits for the twin's [`Call`].
    #[inline(always)]
    fn wanted<P: Parameters, G>(_: &Context<'t, Self, P, G>) -> u64 {
        !0
    }

    #[track_caller]
    fn finish<P: Parameters, V: Primal>(
        context: Context<'t, Self, P, V::Tangent>,
        prepared: Self::Prepared<P>,
        value: &V,
        back: impl PullbackOf<P, V::Tangent> + 't,
    ) -> Self::Output<P::Gradient, V::Tangent>;
}

pub struct Request<D: Entry, P: Layout, G>(pub(crate) D::Input<P, G>);

pub struct Context<'t, D: Entry, P: Parameters, G> {
    pub(crate) input: D::Input<P, G>,
    pub(crate) tape: &'t Tape,
    pub(crate) names: Names,
}

pub struct Started<'t, D: Driver<'t>, P: Parameters, G>(Context<'t, D, P, G>, D::Prepared<P>);

impl<'t, D: Driver<'t>, P: Parameters, G> Request<D, P, G> {
    #[inline(always)]
    #[track_caller]
    pub fn start<M>(
        self,
        tape: &'t Tape,
        arguments: impl Arguments<P>,
        names: &'static str,
    ) -> (Started<'t, D, P, G>, Call<'t, M>) {
        let context = Context { input: self.0, tape, names: Names(names) };
        let (prepared, call) =
            (D::prepare(&context, arguments), Call::new(tape, D::wanted(&context)));
        (Started(context, prepared), call)
    }
}

impl<'t, D: Driver<'t>, P: Parameters, G: Floats> Started<'t, D, P, G> {
    #[inline(always)]
    #[track_caller]
    pub fn finish(
        self,
        value: &impl Primal<Tangent = G>,
        back: impl PullbackOf<P, G> + 't,
    ) -> D::Output<P::Gradient, G> {
        D::finish(self.0, self.1, value, back)
    }
}

/// The pullback of a function whose parameters are `P`.
pub trait PullbackOf<P: Parameters, G>: for<'a> Pullback<G, P::Sinks<'a>> {}

impl<P: Parameters, G, B: for<'a> Pullback<G, P::Sinks<'a>>> PullbackOf<P, G> for B {}

impl Tape {
    /// A forward sweep cannot know whether a solution will be used, so one that is refused gets a
    /// tangent of NaN. This panics if that may have reached the result.
    #[inline]
    #[track_caller]
    pub fn expect_no_refusal(&self, result: &impl Floats) {
        if let Some(refusal) = self.refusal.get() {
            let mut has_nan = false;
            result.visit(&mut |float| has_nan |= float.is_nan());
            if has_nan {
                refusal.raise();
            }
        }
    }
}
