//! Copies and conversions. Each keeps the entries in column-major order.

use super::data::{Buffer, Owned, Storage};
use super::dense::open;
use crate::adapters::standard::conversions::Standard;
use crate::data::slot::Slot;
use crate::data::{Differentiable, Real, Tangent, TangentOf};
use crate::linear::adjoint::lens::{Lens, Lent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::Cast;
use crate::linear::twins::call::{Call, Takes, Writes};
use crate::linear::twins::casts::Converted;
use crate::linear::twins::functions::Identity;
use nalgebra::allocator::Allocator;
use nalgebra::{DefaultAllocator, Dim, IsContiguous, Matrix, OMatrix};

/// A tangent that lists floats.
trait List<F> {
    /// Those that are there.
    fn listed(&self) -> &[F];
    /// At least so many, unless its length is fixed.
    fn padded(&mut self, count: usize) -> &mut [F];
}

macro_rules! lists {
    ($([$($generics:tt)*] $List:ty: |$this:ident, $count:pat_param| $listed:expr, $padded:expr;)*) => {$(
        impl<F: Real, $($generics)*> List<F> for $List {
            #[inline(always)]
            fn listed(&self) -> &[F] {
                let $this = self;
                $listed
            }

            #[inline(always)]
            fn padded(&mut self, $count: usize) -> &mut [F] {
                let $this = self;
                $padded
            }
        }
    )*};
}

lists! {
    [] [F]: |all, _| all, all;
    [] Vec<F>: |all, count| all, <[F]>::fit(all, count);
    [const N: usize] [F; N]: |all, _| all, all;
    [const M: usize, const N: usize] [[F; M]; N]: |all, _| all.as_flattened(), all.as_flattened_mut();
    [R: Dim, C: Dim, S: Buffer<F, R, C>] Matrix<F, R, C, S>: |all, count| all.as_slice(), {
        all.data.grow(count);
        all.as_mut_slice()
    };
}

#[inline(always)]
fn add<F: Real, G: Real>(sum: &mut (impl List<F> + ?Sized), terms: &(impl List<G> + ?Sized)) {
    let terms = terms.listed();
    let pairs = sum.padded(terms.len()).iter_mut().zip(terms);
    pairs.for_each(|(sum, term)| *sum += F::from_widened(term.widened()));
}

macro_rules! casts {
    ($([$($generics:tt)*] $Source:ty => $Seed:ty, $G:ty;)*) => {$(
        impl<F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>, $($generics)*> Cast<$Seed> for $Source {
            #[inline(always)]
            fn cast(&mut self, seed: $Seed) {
                add::<F, $G>(self, &seed);
                seed.discard_adjoint();
            }

            #[inline(always)]
            fn cast_forwards(&mut self, mut blank: $Seed) -> $Seed {
                add::<$G, F>(&mut blank, self);
                blank
            }
        }
    )*};
}

casts! {
    [G: Real, R2: Dim, C2: Dim, S2: Buffer<G, R2, C2>] Matrix<F, R, C, S> => Matrix<G, R2, C2, S2>, G;
    [] [F] => Matrix<F, R, C, S>, F;
    [] Vec<F> => Matrix<F, R, C, S>, F;
    [] Matrix<F, R, C, S> => Vec<F>, F;
    [const N: usize] [F; N] => Matrix<F, R, C, S>, F;
    [const N: usize] Matrix<F, R, C, S> => [F; N], F;
    [const M: usize, const N: usize] [[F; M]; N] => Matrix<F, R, C, S>, F;
    [const M: usize, const N: usize] Matrix<F, R, C, S> => [[F; M]; N], F;
}

impl<F, R, C, S> Standard for Matrix<F, R, C, S> {}

extension! {
    Copies<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> for Matrix<F, R, C, S> {
        fn differentiable_into_owned(self, _: Call<Takes>) -> (OMatrix<F, R, C>, Identity<Owned<F, R, C, S>>)
        where [DefaultAllocator: Allocator<R, C>] {
            (self.into_owned(), Identity::new())
        }

        fn differentiable_clone_owned(&self, _: Call) -> (OMatrix<F, R, C>, Identity<Owned<F, R, C, S>>)
        where [DefaultAllocator: Allocator<R, C>] {
            (self.clone_owned(), Identity::new())
        }

        fn differentiable_cast[G: Real](self, _: Call<Takes>)
            -> (OMatrix<G, R, C>, Converted<Owned<F, R, C, S>, TangentOf<OMatrix<G, R, C>>, ()>)
        where [DefaultAllocator: Allocator<R, C>, OMatrix<G, R, C>: Differentiable] {
            (self.map(|entry| G::from_widened(entry.widened())), Converted::new(()))
        }
    }
}

pullback! {
    /// For a method that gives no float, or gives a `&mut`.
    Measured<G, A: ?Sized>() where [G: Tangent, A: Slot] |seed: G, _: A| {} forwards { seed }
}

extension! {
    Measures<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> for Matrix<F, R, C, S> {
        fn differentiable_len(&self, _: Call) -> (usize, Measured<(), Owned<F, R, C, S>>) {
            (self.len(), Measured::new())
        }

        fn differentiable_shape(&self, _: Call) -> ((usize, usize), Measured<((), ()), Owned<F, R, C, S>>) {
            (self.shape(), Measured::new())
        }
    }
}

extension! {
    Slices<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> for Matrix<F, R, C, S> {
        fn differentiable_as_slice(&self, _: Call) -> (&[F], Converted<Owned<F, R, C, S>, Vec<F>, ()>)
        where [S: IsContiguous] {
            (self.as_slice(), Converted::new(()))
        }

        fn differentiable_as_mut_slice['t](&mut self, call: Call<'t, Writes>)
            -> (&mut [F], Lent<Measured<(), Owned<F, R, C, S>>, Lens<'t, Owned<F, R, C, S>, [F], false>>)
        where [S: nalgebra::RawStorageMut<F, R, C> + IsContiguous] {
            let dims = self.shape_generic();
            let lens = Lens::new(call.tape, move |all| open::<F, Owned<F, R, C, S>>(all, dims));
            (self.as_mut_slice(), Lent(Measured::new(), lens))
        }
    }
}
