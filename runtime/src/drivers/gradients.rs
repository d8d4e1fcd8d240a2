//! The drivers of reverse mode.

use super::{
    Arguments, Context, Driver, Entry, Layout, Names, Parameters, Primal, PullbackOf, Request,
};
use crate::data::slot::Slot;
use crate::linear::sweep::Discarding;
use crate::tape::{Lease, Reverse, Tape, recorded};
use alloc::boxed::Box;
use core::fmt;
use core::marker::PhantomData;

/// Adds the gradient for `seed` to the buffers.
#[inline(always)]
pub(crate) fn pull<P: Parameters, G>(
    back: impl PullbackOf<P, G>,
    seed: G,
    mut buffers: P::Buffers<'_>,
) {
    let mut scratch = P::scratch();
    back.pull(seed, P::sinks(&mut buffers, &mut scratch));
    P::flush(buffers, scratch);
}

#[inline(always)]
#[track_caller]
fn expect_seed<V: Primal>(value: &V, seed: &V::Tangent, names: Names) {
    let role = fmt::from_fn(move |f| write!(f, "the seed of `{}`", names.function()));
    value.expect_shape(V::Slot::view(seed), role);
}

pub struct Gradient;

/// With no seed, that is all ones.
#[inline(always)]
pub fn for_gradient<P: Layout, G>(seed: Option<G>) -> Request<Gradient, P, G> {
    Request(seed)
}

impl Entry for Gradient {
    type Input<P: Layout, G> = Option<G>;
    type Output<X: 'static, G: 'static> = X;
}

impl<'t> Driver<'t> for Gradient {
    type Prepared<P: Parameters> = P::Gradient;

    #[inline(always)]
    fn prepare<P: Parameters, G>(
        _: &Context<'t, Self, P, G>,
        arguments: impl Arguments<P>,
    ) -> Self::Prepared<P> {
        arguments.zeros()
    }

    #[inline(always)]
    fn finish<P: Parameters, V: Primal>(
        context: Context<'t, Self, P, V::Tangent>,
        mut gradient: Self::Prepared<P>,
        value: &V,
        back: impl PullbackOf<P, V::Tangent> + 't,
    ) -> P::Gradient {
        let seed = match context.input {
            Some(seed) => {
                expect_seed(value, &seed, context.names);
                seed
            }
            None => value.tangent_of(1.0),
        };
        pull(back, seed, P::buffers(&mut gradient));
        gradient
    }
}

pub struct Accumulate<'a>(PhantomData<&'a ()>);

#[inline(always)]
pub fn for_grad_into<'a, P: Layout, G>(buffers: P::Buffers<'a>) -> Request<Accumulate<'a>, P, G> {
    Request(buffers)
}

impl<'a> Entry for Accumulate<'a> {
    type Input<P: Layout, G> = P::Buffers<'a>;
    type Output<X: 'static, G: 'static> = ();
}

impl<'t, 'a> Driver<'t> for Accumulate<'a> {
    type Prepared<P: Parameters> = ();

    #[inline(always)]
    fn prepare<P: Parameters, G>(context: &Context<'t, Self, P, G>, arguments: impl Arguments<P>) {
        arguments.expect_shapes(&context.input, context.names, 0);
    }

    #[inline(always)]
    fn wanted<P: Parameters, G>(context: &Context<'t, Self, P, G>) -> u64 {
        !P::unwanted(&context.input, 0)
    }

    #[inline(always)]
    fn finish<P: Parameters, V: Primal>(
        context: Context<'t, Self, P, V::Tangent>,
        (): (),
        value: &V,
        back: impl PullbackOf<P, V::Tangent> + 't,
    ) {
        pull(back, value.tangent_of(1.0), context.input);
    }
}

/// All of the entry point `pullback`. `regroup` gives a gradient the type that users know.
#[inline]
pub fn with_pullback<V, P: Layout, G, Y>(
    drive: impl for<'t> FnOnce(&'t Tape, Request<Keep<'t, Y>, P, G>) -> (V, Reverse<'t, G, Y>),
    regroup: fn(P::Gradient) -> Y,
) -> (V, Box<dyn Fn(G) -> Y>) {
    recorded(move |tape, lease| drive(tape, Request((lease, regroup))))
}

/// Gives a reverse sweep that may run any number of times.
pub struct Keep<'t, Y>(PhantomData<(&'t (), Y)>);

impl<'t, Y> Entry for Keep<'t, Y> {
    type Input<P: Layout, G> = (Lease<'t>, fn(P::Gradient) -> Y);
    type Output<X: 'static, G: 'static> = Reverse<'t, G, Y>;
}

impl<'t, Y: 'static> Driver<'t> for Keep<'t, Y> {
    type Prepared<P: Parameters> = Discarding<P::Gradient>;

    #[inline]
    fn prepare<P: Parameters, G>(
        _: &Context<'t, Self, P, G>,
        arguments: impl Arguments<P>,
    ) -> Self::Prepared<P> {
        Discarding(arguments.zeros())
    }

    #[inline]
    fn finish<P: Parameters, V: Primal>(
        Context { input: (lease, regroup), names, .. }: Context<'t, Self, P, V::Tangent>,
        zero: Self::Prepared<P>,
        value: &V,
        back: impl PullbackOf<P, V::Tangent> + 't,
    ) -> Self::Output<P::Gradient, V::Tangent> {
        let blank = Discarding(value.tangent_of(0.0));
        lease.reverse(move |seed| {
            expect_seed(&blank.0, &seed, names);
            let mut gradient = zero.0.clone();
            pull(back, seed, P::buffers(&mut gradient));
            regroup(gradient)
        })
    }
}
