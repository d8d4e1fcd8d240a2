//! The methods that apply a function of floats to each element, by that function's own rule.

use super::adjoint::give;
use super::backs::First;
use super::kinks::with_kinks;
use super::lists::Listing;
use super::walk::Walk;
use super::{ArraySink, Rank, pool};
use crate::data::Real;
use crate::data::cascade::total;
use crate::data::wide::{Wide, wide};
use crate::kernels;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::sweep::{Curvature, Kink, Pullback, SecondOrder, supports, sweep};
use crate::linear::twins::call::Call;
use crate::scalar::floats::FloatRules;
use crate::scalar::partials::{Partials, Slopes as _, note};
use ndarray::{Array, ArrayRef};

/// The partials at each element, by it and then by the method's numbers.
pub struct Slopes<'t, F, D, const N: usize> {
    walk: &'t Walk<D>,
    partials: &'t [Partials<F, N>],
}

impl<F, D, const N: usize> Clone for Slopes<'_, F, D, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, D, const N: usize> Copy for Slopes<'_, F, D, N> {}

supports!([F, D, const N: usize] Slopes<'_, F, D, N>);

macro_rules! arities {
    ($($count:literal: $($number:ident $F:ident $at:literal)*;)*) => {$(
        impl<'a, F: Real, D: Rank> Pullback<Array<F, D>, (ArraySink<'a, F, D>, $(Sink<'a, $F>,)*)>
            for Slopes<'_, F, D, $count>
        {
            fn pull(self, seed: Array<F, D>, (array, $($number,)*): (ArraySink<'a, F, D>, $(Sink<'a, $F>,)*)) {
                let mut terms = self.walk.list(seed);
                $(if let Some(number) = $number.open(()) {
                    carry(Some(number), total(terms.iter().zip(self.partials).map(|(&g, it)| it.term($at, g))));
                })*
                terms.iter_mut().zip(self.partials).for_each(|(g, it)| *g = it.term(0, *g));
                if !terms.is_empty() {
                    give(array, self.walk.restore(terms));
                }
            }

            fn push(self, _: Array<F, D>, (array, $($number,)*): (ArraySink<'a, F, D>, $(Sink<'a, $F>,)*), second_order: SecondOrder) -> Array<F, D> {
                let mut tangents = self.walk.list(array.copied());
                tangents.resize(self.partials.len(), F::lazy_zero());
                for (tangent, partials) in tangents.iter_mut().zip(self.partials) {
                    *tangent = partials.pushed([*tangent, $($number.copied()),*], second_order);
                }
                self.walk.restore(tangents)
            }

            fn pull_curved(
                self,
                seed: Array<F, D>,
                (array, $(mut $number,)*): (ArraySink<'a, F, D>, $(Sink<'a, $F>,)*),
                curvature: &Curvature,
            ) {
                let mut seeds = self.walk.list(seed);
                seeds.resize(self.partials.len(), F::lazy_zero());
                for (seed, partials) in seeds.iter_mut().zip(self.partials).rev() {
                    let terms = partials.curved_terms(*seed, curvature);
                    *seed = terms[0];
                    $(carry($number.reborrow().open(()), terms[$at]);)*
                }
                give(array, self.walk.restore(seeds));
            }
        }
    )*};
}

arities! {
    1: ;
    2: first F 1;
    3: first F 1 second F 2;
}

type Each<'t, F, D, const N: usize = 1> = (Array<F, D>, Slopes<'t, F, D, N>);

/// `run` turns a copy of the elements into the results, and returns the partials.
#[inline]
fn in_bulk<'t, F: Real, D: Rank, const N: usize>(
    array: &ArrayRef<F, D>,
    call: Call<'t>,
    run: impl FnOnce(&mut [F]) -> &'t [Partials<F, N>],
) -> Each<'t, F, D, N> {
    let walk = call.tape.own(array.walk_to_map());
    let mut values = pool::list(&walk.arrange(array.view()));
    let partials = run(&mut values);
    (walk.results(values), Slopes { walk, partials })
}

#[inline]
fn each<'t, F: Real, D: Rank, const N: usize>(
    array: &ArrayRef<F, D>,
    call: Call<'t>,
    rule: impl Fn(F) -> (F, Partials<F, N>),
) -> Each<'t, F, D, N> {
    in_bulk(array, call, |values| {
        call.tape.collect(values.iter_mut().map(|value| {
            let partials;
            (*value, partials) = rule(*value);
            partials
        }))
    })
}

fn slopes<'t, F: Real>(at: &[F], call: Call<'t>, slope: impl Fn(F) -> F) -> &'t [Partials<F, 1>] {
    call.tape.collect(at.iter().map(|&x| Partials([slope(x)])))
}

/// For a function whose slopes did not come from its rule. `second` is given a result and its slope.
#[inline]
fn with_second_partials<'t, F: Real, D: Rank>(
    (values, back): Each<'t, F, D>,
    call: Call<'t>,
    second: impl Fn(F, Wide) -> Wide,
) -> Each<'t, F, D> {
    if call.curves() {
        for (&y, partials) in back.walk.arrange(values.view()).iter().zip(back.partials) {
            note(call, &[second(y, wide(partials.0[0]))], 1, None);
        }
    }
    (values, back)
}

macro_rules! methods {
    (
        each { $($twin:ident($($number:ident),*): $count:literal;)* }
        smooth { $($smooth:ident)* }
        flat { $($flat:ident = $method:ident;)* }
        $($others:tt)*
    ) => {
        extension! {
            ElementwiseRules<F: Real, D: Rank> for ArrayRef<F, D> {
                $(fn $twin['t](&self, $($number: F,)* call: Call<'t>) -> Each<'t, F, D, $count> {
                    each(self, call, |x| x.$twin($($number,)* call))
                })*
                $(fn $smooth['t](&self, call: Call<'t>) -> Each<'t, F, D> {
                    let rule = |x: F, call| {
                        let (value, back) = x.$smooth(call);
                        (value, Partials([back.slope(0)]))
                    };
                    match call.curves() {
                        true => each(self, call, |x| rule(x, call)),
                        // With flags that are constants, the loop has no branch.
                        false => each(self, call, |x| rule(x, Call::new(call.tape, !0))),
                    }
                })*
                $(fn $flat['t](&self, _: Call<'t>) -> (Array<F, D>, First<'t, Array<F, D>, ArrayRef<F, D>>) {
                    (self.$method(), First::nothing())
                })*
                $($others)*
            }
        }
    };
}

methods! {
    each {
        differentiable_abs(): 1;
        differentiable_powf(exponent): 2;
        differentiable_log(base): 2;
        differentiable_abs_sub(other): 2;
        differentiable_hypot(other): 2;
        differentiable_clamp(low, high): 3;
    }
    smooth {
        differentiable_fract differentiable_recip differentiable_sqrt differentiable_cbrt
        differentiable_exp2 differentiable_exp_m1 differentiable_log2 differentiable_log10
        differentiable_sin differentiable_cos differentiable_tan
        differentiable_asin differentiable_acos differentiable_atan
        differentiable_sinh differentiable_cosh
        differentiable_asinh differentiable_acosh differentiable_atanh
        differentiable_to_degrees differentiable_to_radians
    }
    flat {
        differentiable_floor = floor;
        differentiable_ceil = ceil;
        differentiable_round = round;
        differentiable_trunc = trunc;
    }

    fn differentiable_signum['t](&self, call: Call<'t>) -> (Array<F, D>, First<'t, Array<F, D>, ArrayRef<F, D>>) {
        let mut back = First::nothing();
        if call.curves() && self.iter().any(F::is_zero) {
            let zeros = self.iter().enumerate().filter(|(_, x)| x.is_zero());
            let jumps = zeros.map(|(at, x)| Kink::jump(at, x.signum().widened()).of(at));
            back = with_kinks(back, jumps.collect(), (self.len(), Array::zeros(self.raw_dim())), call.tape);
        }
        (self.signum(), back)
    }

    fn differentiable_powi['t](&self, exponent: i32, call: Call<'t>)
        -> (Array<F, D>, First<'t, Array<F, D>, ArrayRef<F, D>>)
    {
        let (value, back) = each(self, call, |x| {
            let (power, slope) = x.differentiable_powi(exponent, call);
            (power, slope.partials())
        });
        (value, First::new(call.tape, move |way, sink| sweep(back, way, (sink,))))
    }

    fn differentiable_pow2['t](&self, call: Call<'t>) -> Each<'t, F, D> {
        with_second_partials(each(self, call, |x| (x * x, Partials([x + x]))), call, |_, _| wide(2.0))
    }

    fn differentiable_exp['t](&self, call: Call<'t>) -> Each<'t, F, D> {
        let all = in_bulk(self, call, |values| {
            kernels::exp(values);
            slopes(values, call, |y| y)
        });
        with_second_partials(all, call, |_, d| d)
    }

    fn differentiable_ln['t](&self, call: Call<'t>) -> Each<'t, F, D> {
        let all = in_bulk(self, call, |values| {
            let slopes = slopes(values, call, F::recip);
            kernels::ln(values);
            slopes
        });
        with_second_partials(all, call, |_, d| -d * d)
    }

    fn differentiable_ln_1p['t](&self, call: Call<'t>) -> Each<'t, F, D> {
        let all = in_bulk(self, call, |values| {
            let slopes = slopes(values, call, |x| (x + F::one()).recip());
            kernels::ln_1p(values);
            slopes
        });
        with_second_partials(all, call, |_, d| -d * d)
    }

    // `1 - tanh²` would cancel in the tails.
    fn differentiable_tanh['t](&self, call: Call<'t>) -> Each<'t, F, D> {
        let all = in_bulk(self, call, |values| {
            let mut decays = pool::with_capacity(values.len());
            decays.extend(values.iter().map(|x| -x.abs()));
            kernels::exp(&mut decays);
            let slopes = slopes(&decays, call, |it| ((it + it) / (it * it + F::one())).powi(2));
            pool::recycle_list(decays);
            kernels::tanh(values);
            slopes
        });
        with_second_partials(all, call, |y, d| -(d + d) * y)
    }
}
