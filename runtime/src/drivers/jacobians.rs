//! Jacobians, from any number of sweeps over one record.

use super::products::{Linear, linear};
use super::{
    Arguments, Context, Driver, Entry, Layout, Names, Parameters, Primal, PullbackOf, Request,
};
use crate::linear::sweep::{Discarding, Floats, Way};
use alloc::vec::Vec;
use core::marker::PhantomData;

/// Where the entries of a matrix go, row by row.
pub trait Entries {
    /// `None` if it has another length, which it cannot change.
    fn of_shape(&mut self, rows: usize, columns: usize) -> Option<&mut [f64]>;
    fn length(&self) -> usize;
}

impl Entries for [f64] {
    #[inline]
    fn of_shape(&mut self, rows: usize, columns: usize) -> Option<&mut [f64]> {
        (rows.checked_mul(columns) == Some(self.len())).then_some(self)
    }

    fn length(&self) -> usize {
        self.len()
    }
}

impl Entries for Vec<f64> {
    #[inline]
    fn of_shape(&mut self, rows: usize, columns: usize) -> Option<&mut [f64]> {
        *self = alloc::vec![0.0; rows.checked_mul(columns)?];
        Some(self)
    }

    fn length(&self) -> usize {
        self.len()
    }
}

/// The tangent in the shape of `zero` whose float number `at` is 1.
#[inline]
pub(super) fn unit<G: Floats>(zero: &G, at: usize) -> G {
    let (mut unit, mut numbers) = (zero.clone(), 0..);
    unit.set(&mut || f64::from(numbers.next() == Some(at)));
    unit
}

#[inline]
pub(super) fn write<'a>(mut line: impl Iterator<Item = &'a mut f64>, tangent: impl Floats) {
    // Adding zero turns the negative zero of a lazy tangent into a positive one.
    tangent.visit(&mut |float| line.next().into_iter().for_each(|it| *it = float + 0.0));
    tangent.discard_floats();
}

/// It gives the number of rows.
pub struct Jacobian<'a, E: ?Sized>(PhantomData<&'a E>);

#[inline(always)]
pub fn for_jacobian_into<P: Layout, G>(entries: &mut [f64]) -> Request<Jacobian<'_, [f64]>, P, G> {
    Request((entries, true))
}

impl<'a, E: ?Sized> Entry for Jacobian<'a, E> {
    type Input<P: Layout, G> = (&'a mut E, bool);
    type Output<X: 'static, G: 'static> = usize;
}

impl<'t, E: Entries + ?Sized> Driver<'t> for Jacobian<'_, E> {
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
        Context { input: (entries, may_push), tape, names }: Context<'t, Self, P, V::Tangent>,
        gradient: Self::Prepared<P>,
        value: &V,
        back: impl PullbackOf<P, V::Tangent> + 't,
    ) -> usize {
        let seed = Discarding(value.tangent_of(0.0));
        let (rows, columns, length) = (seed.0.count(), gradient.0.count(), entries.length());
        let Some(entries) = entries.of_shape(rows, columns) else {
            wrong_length(names, length, [rows, columns])
        };
        if may_push && columns < rows {
            by_columns(&seed.0, &gradient.0, linear(back), entries);
        } else if columns > 0 {
            for (at, row) in entries.chunks_exact_mut(columns).enumerate() {
                let mut lazy = P::Gradient::blank();
                linear(back)(Way::Pull(unit(&seed.0, at), None), &mut lazy);
                write(row.iter_mut(), gradient.0.clone().plus(lazy));
            }
        }
        if tape.refusal.get().is_some() {
            tape.expect_no_refusal(&entries.iter().copied().find(|it| it.is_nan()).unwrap_or(0.0));
        }
        rows
    }
}

#[cold]
#[track_caller]
fn wrong_length(names: Names, length: usize, [rows, columns]: [usize; 2]) -> ! {
    let function = names.function();
    panic!(
        "the Jacobian of `{function}` has shape [{rows}, {columns}], but its slice has shape [{length}]"
    )
}

/// `seed` and `gradient` are zeros.
fn by_columns<G: Floats, X: Floats>(
    seed: &G,
    gradient: &X,
    sweep: impl Linear<G, X>,
    entries: &mut [f64],
) {
    let columns = gradient.count();
    for at in 0..columns {
        let tangent = sweep(Way::Push(None), &mut Discarding(unit(gradient, at)).0);
        let tangent = seed.clone().plus(tangent.unwrap_or_else(G::blank));
        write(entries[at..].iter_mut().step_by(columns), tangent);
    }
}
