//! The derivative of `jvp`, for a differentiable function that calls it.

use super::products::{Hessian, Linear, Noted, linear};
use super::{
    Answer, Arguments, Context, Driver, Entry, Layout, Parameters, Primal, PullbackOf, Request,
};
use crate::data::Tangent;
use crate::data::slot::{Opaque, Slot};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Floats, Way};
use alloc::vec::Vec;
use core::marker::PhantomData;

pub struct NestedJvp<'t>(PhantomData<&'t ()>);

/// It gives the tangent of the value, and what the twin's pullback needs.
#[inline]
pub fn for_nested_jvp<'t, P: Layout, G>(direction: P::Gradient) -> Request<NestedJvp<'t>, P, G> {
    Request(direction)
}

impl<'t> Entry for NestedJvp<'t> {
    type Input<P: Layout, G> = P::Gradient;
    type Output<X: 'static, G: 'static> = (G, &'t Directional<G, X>, &'t dyn Linear<G, X>);
}

impl<'t> Driver<'t> for NestedJvp<'t> {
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
        Context { input: direction, tape, .. }: Context<'t, Self, P, V::Tangent>,
        Noted { second_partials, zero }: Self::Prepared<P>,
        value: &V,
        back: impl PullbackOf<P, V::Tangent> + 't,
    ) -> Self::Output<P::Gradient, V::Tangent> {
        let (zeros, sweep) = ((value.tangent_of(0.0), zero), linear(back));
        let directional =
            Directional { second_partials: second_partials.finish(), zeros, direction };
        let tangent = directional.tangent(directional.direction.clone(), sweep);
        (tangent, tape.own(directional), tape.keep(sweep))
    }
}

/// A function's value, and the tangent of that along a direction.
pub struct Directional<G, X> {
    second_partials: Vec<f64>,
    /// Zeros in the shapes of the value and of the arguments.
    zeros: (G, X),
    direction: X,
}

impl<G: Floats, X: Floats> Directional<G, X> {
    fn tangent(&self, mut direction: X, sweep: impl Linear<G, X>) -> G {
        self.zeros.0.clone().plus(sweep(Way::Push(None), &mut direction).unwrap_or_else(G::blank))
    }

    /// From the seeds of the value and of its tangent, the adjoints of the arguments and of the
    /// direction.
    pub fn pull(&self, (of_value, of_tangent): (G, G), sweep: impl Linear<G, X>) -> (X, X) {
        let (hessian, by_direction) =
            Hessian::new(self.second_partials.clone(), of_tangent, self.zeros.1.clone(), &sweep);
        (hessian.times(self.direction.clone(), Some(of_value), sweep), by_direction)
    }

    /// The transpose of [`Self::pull`]. Second order weights the outputs by one seed, so each float
    /// of the value takes sweeps of its own.
    pub fn push(&self, (of_arguments, of_direction): (X, X), sweep: impl Linear<G, X>) -> (G, G) {
        let mut steps = Vec::new();
        self.zeros.1.clone().plus(of_arguments.clone()).visit(&mut |step| steps.push(step));
        let (mut products, mut outputs) = (self.zeros.0.clone(), 0..);
        products.set(&mut || {
            let (output, mut numbers, mut seed) = (outputs.next(), 0.., self.zeros.0.clone());
            seed.set(&mut || f64::from(numbers.next() == output));
            let (mut steps, mut product) = (steps.iter(), 0.0);
            self.pull((G::blank(), seed), &sweep).0.visit(&mut |slope| {
                // A zero tangent contributes nothing, even where the slope is infinite.
                product +=
                    steps.next().filter(|step| **step != 0.0).map_or(0.0, |step| step * slope);
            });
            product
        });
        (self.tangent(of_arguments, &sweep), self.tangent(of_direction, &sweep).plus(products))
    }
}

/// The slot of the tangents of several parameters is `G`, if each of them is differentiable.
pub trait Provides<G> {
    type Slot;
}

impl<G> Provides<G> for Answer<true> {
    type Slot = G;
}

impl<G> Provides<G> for Answer<false> {
    type Slot = Opaque;
}

/// What [`Provides`] gave, as a sink for those tangents.
pub trait Grouped<G>: Slot {
    fn add(sink: Sink<Self>, tangents: G);
    fn copied(sink: Sink<Self>) -> G;
}

impl<G: Tangent> Grouped<G> for G {
    fn add(sink: Sink<G>, tangents: G) {
        carry(sink.open(()), tangents);
    }

    fn copied(sink: Sink<G>) -> G {
        sink.copied()
    }
}

impl<G> Grouped<G> for Opaque {
    fn add(_: Sink<Opaque>, _: G) {}

    fn copied(_: Sink<Opaque>) -> G {
        unreachable!("a call of `jvp` with such a parameter does not compile")
    }
}
