//! Products with the Jacobian and the Hessian.

use super::following::Following;
use super::listing::tangent_from;
use super::{Arguments, Context, Driver, Entry, Layout, Parameters, Primal, PullbackOf, Request};
use crate::data::Source;
use crate::linear::sweep::{Borrowed, Curvature, Discarding, Floats, Way, sweep};
use crate::tape::{Noting, Tape};
use alloc::vec::Vec;
use core::marker::PhantomData;

/// A pullback whose sinks are all parts of one lazy `X`.
pub trait Linear<G, X>: Fn(Way<G>, &mut X) -> Option<G> {}

impl<G, X, F: Fn(Way<G>, &mut X) -> Option<G>> Linear<G, X> for F {}

#[inline(always)]
pub(super) fn linear<P: Parameters, G: Floats>(
    back: impl PullbackOf<P, G>,
) -> impl Linear<G, P::Gradient> + Copy {
    move |way: Way<G>, gradient: &mut P::Gradient| sweep(back, way, P::lazy_sinks(gradient))
}

/// The second derivative of a function's outputs, weighted by a seed.
pub struct Hessian<G: Floats, X: Floats> {
    pub(super) curvature: Borrowed,
    seed: Discarding<G>,
    /// Zeros in the shapes of the arguments.
    pub(super) zero: Discarding<X>,
}

impl<G: Floats, X: Floats> Hessian<G, X> {
    /// Also returns the gradient.
    #[inline]
    pub fn new(second_partials: Vec<f64>, seed: G, zero: X, sweep: impl Linear<G, X>) -> (Self, X) {
        let (curvature, mut gradient) = (Borrowed::new(second_partials), X::blank());
        sweep(Way::Pull(seed.clone(), Some(&*curvature)), &mut gradient);
        let gradient = zero.clone().plus(gradient);
        (Hessian { curvature, seed: Discarding(seed), zero: Discarding(zero) }, gradient)
    }

    /// Its product with `direction`, and the gradient for `seed`, in the shapes of the arguments.
    pub fn times(&self, direction: X, seed: Option<G>, sweep: impl Linear<G, X>) -> X {
        let product = if self.curvature.has_kinks() {
            self.on_pieces(direction, seed, &sweep)
        } else {
            let seed = seed.unwrap_or_else(G::blank);
            let (tangent, product) = along(&self.curvature, direction, seed, sweep);
            tangent.discard_floats();
            product
        };
        self.zero.0.clone().plus(product)
    }

    /// What is of first order keeps the rules' own slopes, and so takes a sweep of its own.
    #[cold]
    fn on_pieces(&self, direction: X, seed: Option<G>, sweep: &dyn Linear<G, X>) -> X {
        let (curvature, pieces) = (&*self.curvature, self.curvature.follow());
        let following =
            Following { curvature, pieces, seed: &self.seed.0, zero: &self.zero.0, sweep };
        let (product, mut gradient) = (following.product(direction), X::blank());
        let Some(seed) = seed else { return product };
        sweep(Way::Pull(seed, None), &mut gradient);
        product.plus(gradient)
    }
}

/// The tangents of the value and of the gradient, along `direction`. The second also has the
/// gradient for `seed`.
#[inline]
fn along<G: Floats, X: Floats>(
    curvature: &Curvature,
    mut direction: X,
    seed: G,
    sweep: impl Linear<G, X>,
) -> (G, X) {
    let (second_order, mut product) = (Some(curvature), X::blank());
    let tangent = curvature.along(|| sweep(Way::Push(second_order), &mut direction));
    direction.discard_floats();
    sweep(Way::Pull(seed, second_order), &mut product);
    (tangent.unwrap_or_else(G::blank), product)
}

/// What a driver of second order holds while the twin runs: the second derivatives that it notes, and
/// zeros in the shapes of the arguments.
pub struct Noted<'t, X> {
    pub(super) second_partials: Noting<'t>,
    pub(super) zero: X,
}

impl<'t, X: Floats> Noted<'t, X> {
    #[inline(always)]
    pub(super) fn start(tape: &'t Tape, zero: X) -> Self {
        Noted { second_partials: tape.start_second_partials(), zero }
    }

    #[inline(always)]
    pub(super) fn hessian<G: Floats>(
        self,
        seed: G,
        sweep: impl Linear<G, X>,
    ) -> (Hessian<G, X>, X) {
        Hessian::new(self.second_partials.finish(), seed, self.zero, sweep)
    }
}

pub struct Hvp<'a>(PhantomData<&'a ()>);

/// `seed` gives the weights of the outputs, which otherwise are ones.
#[inline]
pub fn for_hvp<'a, P: Layout, G>(
    direction: P::Gradient,
    seed: Option<Source<'a>>,
) -> Request<Hvp<'a>, P, G> {
    Request((direction, seed))
}

impl<'a> Entry for Hvp<'a> {
    type Input<P: Layout, G> = (P::Gradient, Option<Source<'a>>);
    type Output<X: 'static, G: 'static> = X;
}

impl<'t, 'a> Driver<'t> for Hvp<'a> {
    type Prepared<P: Parameters> = Noted<'t, P::Gradient>;

    #[inline]
    fn prepare<P: Parameters, G>(
        context: &Context<'t, Self, P, G>,
        arguments: impl Arguments<P>,
    ) -> Self::Prepared<P> {
        Noted::start(context.tape, arguments.zeros())
    }

    #[inline]
    fn finish<P: Parameters, V: Primal>(
        Context { input: (direction, seed), .. }: Context<'t, Self, P, V::Tangent>,
        noted: Self::Prepared<P>,
        value: &V,
        back: impl PullbackOf<P, V::Tangent> + 't,
    ) -> P::Gradient {
        let sweep = linear(back);
        let seed = seed.map_or_else(|| value.tangent_of(1.0), |seed| tangent_from(value, seed));
        let (hessian, gradient) = noted.hessian(seed, sweep);
        gradient.discard_floats();
        hessian.times(direction, None, sweep)
    }
}

pub struct NestedGradient<'t>(PhantomData<&'t ()>);

/// For the twins of `grad` and `value_and_grad`. It gives the gradient, and `along` for this
/// record. The Hessian is symmetric, so that product serves both ways.
#[inline(always)]
pub fn for_nested_gradient<'t, P: Layout, G>() -> Request<NestedGradient<'t>, P, G> {
    Request(())
}

impl<'t> Entry for NestedGradient<'t> {
    type Input<P: Layout, G> = ();
    type Output<X: 'static, G: 'static> = (X, &'t dyn Fn(X, G) -> (G, X));
}

impl<'t> Driver<'t> for NestedGradient<'t> {
    type Prepared<P: Parameters> = Noted<'t, P::Gradient>;

    #[inline(always)]
    fn prepare<P: Parameters, G>(
        context: &Context<'t, Self, P, G>,
        arguments: impl Arguments<P>,
    ) -> Self::Prepared<P> {
        Noted::start(context.tape, arguments.zeros())
    }

    #[inline(always)]
    fn finish<P: Parameters, V: Primal>(
        Context { tape, .. }: Context<'t, Self, P, V::Tangent>,
        noted: Self::Prepared<P>,
        value: &V,
        back: impl PullbackOf<P, V::Tangent> + 't,
    ) -> Self::Output<P::Gradient, V::Tangent> {
        let sweep = linear(back);
        let (hessian, gradient) = noted.hessian(value.tangent_of(1.0), sweep);
        if hessian.curvature.has_kinks() {
            let hessian = tape.own(hessian);
            let product = move |mut direction: P::Gradient, seed| {
                let product = hessian.on_pieces(direction.clone(), Some(seed), &sweep);
                let tangent = sweep(Way::Push(None), &mut direction);
                direction.discard_floats();
                (tangent.unwrap_or_else(Floats::blank), product)
            };
            return (gradient, tape.keep(product));
        }
        let parked = hessian.curvature.park(tape);
        let product = move |direction, seed| {
            parked.with(|curvature| along(curvature, direction, seed, sweep))
        };
        (gradient, tape.keep(product))
    }
}

/// The end of `jvp`: the `lazy` tangent that the forward twin gave, in the shape of its value.
#[inline]
#[track_caller]
pub fn pushed_tangent<V: Primal>(
    value: &V,
    lazy: V::Tangent,
    direction: impl Floats,
    tape: &Tape,
) -> V::Tangent {
    direction.discard_floats();
    let tangent = value.tangent_of(0.0).plus(lazy);
    tape.expect_no_refusal(&tangent);
    tangent
}
