//! The functions that call a closure for each entry, in column-major order.

use super::data::{Owned, Storage};
use super::dense::Dense;
use crate::adapters::standard::calls::{Callee, noted};
use crate::data::part::part;
use crate::data::{Captures, Real, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Back2, Back3, Swept, Way, record2, record3};
use crate::linear::twins::call::Call;
use crate::linear::twins::closures::{Back, Recorder, back, called};
use crate::tape::Turns;
use core::iter::Copied;
use nalgebra::allocator::Allocator;
use nalgebra::iter::MatrixIter;
use nalgebra::{DefaultAllocator, Dim, Matrix, OMatrix};

/// Sweeps through the calls that made the entries of a `G`. `sweep` is given the closure, the number
/// of a call, and the way through it.
#[inline]
fn each_call<F: Real, G: Dense<F> + Tangent>(
    way: Way<G>,
    closure: Sink<Captures>,
    count: usize,
    mut sweep: impl FnMut(Sink<Captures>, usize, Way<F>) -> Option<F>,
) -> Option<G> {
    let mut callee = Callee::new(closure, None);
    match way {
        Way::Pull(mut seed, second_order) => {
            for (at, &entry) in seed.entries(count).iter().enumerate().rev() {
                sweep(callee.parts().0, at, Way::Pull(entry, second_order));
            }
            seed.discard_adjoint();
            None
        }
        Way::Push(second_order) => {
            let mut result = G::lazy_zero();
            for (at, entry) in result.entries(count).iter_mut().enumerate() {
                *entry = sweep(callee.parts().0, at, Way::Push(second_order))
                    .unwrap_or_else(F::lazy_zero);
            }
            Some(result)
        }
    }
}

/// Entry `at` of an argument, as the argument of a closure.
#[inline]
fn entry<'a, F: Real>(all: &'a mut Sink<impl Dense<F>>, at: usize) -> Sink<'a, F> {
    let entry = part(all.reborrow().open(()).map(|all| all.entries(at + 1)), at);
    entry.map_or(Sink::None, Sink::Exact)
}

/// The pullback of a call of `from_fn`'s closure.
pub type Entry<'t, F> = back!('t, F, (), ());
pub type Tabulated<'t, G> = Swept<&'t dyn Fn(Way<G>, (Sink<'_, Captures>,)) -> Option<G>>;

#[inline]
pub fn tabulated<'t, F: Real, G: Dense<F> + Tangent>(
    build: impl FnOnce(&mut dyn FnMut(usize, usize) -> F) -> G,
    mut entry: impl FnMut((usize, usize), Recorder<'_, 't, Entry<'t, F>>) -> F,
    call: Call<'t>,
) -> (G, Tabulated<'t, G>) {
    let mut calls = Turns::new(call.tape, 0);
    let value =
        build(&mut |i, j| noted(called(&mut entry, (i, j), call.tape), |back| calls.push(back)));
    let calls = calls.finish();
    let back = call.tape.keep(move |way: Way<G>, (closure,): (Sink<Captures>,)| {
        each_call(way, closure, calls.len(), |closure, at, way| {
            calls[at].0?(way, (closure, Sink::None, Sink::None))
        })
    });
    (value, Swept(back))
}

extension! {
    Mappings<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> for Matrix<F, R, C, S> {
        fn differentiable_map['t, G: Real, E: FnMut((F,), Recorder<'_, 't, back!('t, G, F)>) -> G](&self, f: E, call: Call<'t>)
            -> (OMatrix<G, R, C>, Back2<'t, OMatrix<G, R, C>, Owned<F, R, C, S>, Captures>)
            where [DefaultAllocator: Allocator<R, C>, OMatrix<G, R, C>: Dense<G> + Tangent]
        {
            let (mut f, mut calls) = (f, Turns::new(call.tape, self.len()));
            let value = self.map(|x| noted(called(&mut f, (x,), call.tape), |back| calls.push(back)));
            let calls = calls.finish();
            let back = record2(call.tape, move |way, (mut all, closure): (Sink<Owned<F, R, C, S>>, _)| {
                each_call(way, closure, calls.len(), |closure, at, way| calls[at].0?(way, (closure, entry(&mut all, at))))
            });
            (value, back)
        }

        fn differentiable_zip_map['t, G: Real, S2: Storage<F, R, C>, E: FnMut((F, F), Recorder<'_, 't, back!('t, G, F, F)>) -> G](
            &self, other: &Matrix<F, R, C, S2>, f: E, call: Call<'t>
        ) -> (OMatrix<G, R, C>, Back3<'t, OMatrix<G, R, C>, Owned<F, R, C, S>, Owned<F, R, C, S2>, Captures>)
            where [DefaultAllocator: Allocator<R, C>, OMatrix<G, R, C>: Dense<G> + Tangent]
        {
            let (mut f, mut calls) = (f, Turns::new(call.tape, self.len()));
            let value = self.zip_map(other, |x, y| noted(called(&mut f, (x, y), call.tape), |back| calls.push(back)));
            let calls = calls.finish();
            let back = record3(call.tape, move |way, (mut left, mut right, closure): (Sink<Owned<F, R, C, S>>, Sink<Owned<F, R, C, S2>>, _)| {
                each_call(way, closure, calls.len(), |closure, at, way| {
                    calls[at].0?(way, (closure, entry(&mut left, at), entry(&mut right, at)))
                })
            });
            (value, back)
        }
    }
}

extension! {
    TotalledEntries<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> for Matrix<F, R, C, S> {
        fn items_of_total(&self) -> Copied<MatrixIter<'_, F, R, C, S>> {
            self.iter().copied()
        }
    }
}
