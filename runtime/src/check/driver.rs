//! The check of an annotated function.

use super::checker::Checker;
use super::options::Options;
use crate::drivers::listing::{Listing, Run, tangent_from};
use crate::drivers::{
    Arguments, Context, Driver, Entry, Layout, Parameters, Primal, PullbackOf, Request, pull,
};
use crate::linear::sweep::Discarding;
use core::marker::PhantomData;

pub struct Check<'a>(PhantomData<&'a ()>);

/// Checks reverse mode against `function`. Other modes follow on the `Checker` that it gives.
pub fn for_check<'a, P: Layout, G>(
    options: Options,
    function: Run<'a>,
) -> Request<Check<'a>, P, G> {
    Request((options, function))
}

impl<'a> Entry for Check<'a> {
    type Input<P: Layout, G> = (Options, Run<'a>);
    type Output<X: 'static, G: 'static> = Checker;
}

impl<'t, 'a> Driver<'t> for Check<'a> {
    type Prepared<P: Parameters> = (Listing, Discarding<P::Gradient>);

    fn prepare<P: Parameters, G>(
        _: &Context<'t, Self, P, G>,
        arguments: impl Arguments<P>,
    ) -> Self::Prepared<P> {
        (Listing::of(|listing| arguments.list_parts(listing)), Discarding(arguments.zeros()))
    }

    fn finish<P: Parameters, V: Primal>(
        Context { input: (options, function), names, .. }: Context<'t, Self, P, V::Tangent>,
        (point, zero): Self::Prepared<P>,
        value: &V,
        back: impl PullbackOf<P, V::Tangent> + 't,
    ) -> Checker {
        let mut checker = Checker::new(options, names.parameters().collect(), point);
        checker.reverse(function, Some(&|it| value.list_floats(it)), &mut |source, listing| {
            let mut gradient = Discarding(zero.0.clone());
            pull(back, tangent_from(value, source), P::buffers(&mut gradient.0));
            P::list_parts(&gradient.0, listing);
        });
        checker
    }
}
