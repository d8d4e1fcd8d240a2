//! Products. Each is a sum of terms `value[o] += weight * left[i] * right[j]`, and each of its
//! derivatives is that sum with one of the three as its target.

use super::applied::{Of, Rule, Sizes, Sums, Tangents, applied};
use super::data::Storage;
use super::dense::{Entries, Kept, Operand, Size, count};
use super::lists::{Factor, add_product};
use crate::data::Real;
use crate::rules::call::Call;
use crate::rules::zeros::{add_scaled, dot, times};
use core::marker::PhantomData;
use nalgebra::allocator::{Allocator, SameShapeAllocator};
use nalgebra::constraint::{DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::{ClosedSubAssign, DefaultAllocator, Dim, Matrix, MatrixSum, OMatrix, U1, U2};

pub const VALUE: usize = 0;
pub const LEFT: usize = 1;
pub const RIGHT: usize = 2;

pub trait Form: Copy {
    /// Adds to the entries of `TARGET`, given those of the other two in their order. It may allocate
    /// only if some size `is_dynamic`.
    fn contract<const TARGET: usize, F: Real>(
        sizes: Sizes,
        is_dynamic: bool,
        given: [&[F]; 2],
        sum: &mut [F],
    );
}

/// Each term gives its positions in the value and in the two operands, and its weight.
macro_rules! forms {
    ($($Name:ident for $k:ident in $range:expr => $([$at:expr, $weight:expr]),+;)*) => {$(
        #[derive(Clone, Copy)]
        pub struct $Name;

        impl Form for $Name {
            #[inline(always)]
            fn contract<const TARGET: usize, F: Real>(_: Sizes, _: bool, [x, y]: [&[F]; 2], sum: &mut [F]) {
                let [first, second] = [[LEFT, RIGHT], [VALUE, RIGHT], [VALUE, LEFT]][TARGET];
                for $k in $range {$(
                    sum[$at[TARGET]] += F::from_widened($weight) * times(x[$at[first]], y[$at[second]]);
                )+}
            }
        }
    )*};
}

forms! {
    Perp for k in 0..2 => [[0, k, 1 - k], [1.0, -1.0][k]];
    Cross for k in 0..3 => [[k, (k + 1) % 3, (k + 2) % 3], 1.0], [[k, (k + 2) % 3, (k + 1) % 3], -1.0];
}

#[derive(Clone, Copy)]
pub struct Dot;

impl Form for Dot {
    #[inline(always)]
    fn contract<const TARGET: usize, F: Real>(_: Sizes, _: bool, [x, y]: [&[F]; 2], sum: &mut [F]) {
        match TARGET {
            VALUE => sum[0] += dot(x, y),
            _ => add_scaled(sum, x[0], y),
        }
    }
}

/// The product of matrices, of which the left may be transposed first.
#[derive(Clone, Copy)]
pub struct Product<const TRANSPOSES: bool = false>;

impl<const TRANSPOSES: bool> Form for Product<TRANSPOSES> {
    #[inline(always)]
    fn contract<const TARGET: usize, F: Real>(
        sizes: Sizes,
        is_dynamic: bool,
        [x, y]: [&[F]; 2],
        sum: &mut [F],
    ) {
        let [value, left, right] = sizes;
        let (first, second, size) = match TARGET {
            VALUE => (Factor(x, left, TRANSPOSES), Factor(y, right, false), value),
            LEFT if TRANSPOSES => (Factor(y, right, false), Factor(x, value, true), left),
            LEFT => (Factor(x, value, false), Factor(y, right, true), left),
            _ => (Factor(y, left, !TRANSPOSES), Factor(x, value, false), right),
        };
        add_product(sum, size, [first, second], is_dynamic);
    }
}

/// Each operand is kept if the other is varied.
#[derive(Clone, Copy)]
pub struct Bilinear<P, A, B> {
    pub(super) form: PhantomData<P>,
    pub(super) left: Option<A>,
    pub(super) right: Option<B>,
}

pub type BilinearOf<'t, F, P, A, B> = Bilinear<P, Kept<'t, F, A>, Kept<'t, F, B>>;

#[inline(always)]
pub fn bilinear<'t, F, P, A: Operand<F>, B: Operand<F>>(
    left: &A,
    right: &B,
    call: Call<'t>,
) -> BilinearOf<'t, F, P, A, B> {
    let (left, right) =
        (call.wants(1).then(|| left.kept(call.tape)), call.wants(0).then(|| right.kept(call.tape)));
    Bilinear { form: PhantomData, left, right }
}

/// The entries of an operand, if it was kept. The optimiser then knows how many there are.
#[inline(always)]
pub fn entries<F>(kept: &Option<impl AsRef<[F]>>, size: Size) -> Option<&[F]> {
    kept.as_ref().map(|kept| &kept.as_ref()[..count(size)])
}

#[inline(always)]
fn pull<P: Form, F: Real>(
    sizes: Sizes,
    is_dynamic: bool,
    seed: &[F],
    [a, b]: Tangents<F>,
    [left, right]: Sums<F>,
) {
    if let (Some(b), Some(left)) = (b, left) {
        P::contract::<LEFT, F>(sizes, is_dynamic, [seed, b], left);
    }
    if let (Some(a), Some(right)) = (a, right) {
        P::contract::<RIGHT, F>(sizes, is_dynamic, [seed, a], right);
    }
}

impl<F: Real, P: Form, A: Entries<F>, B: Entries<F>> Rule<F> for Bilinear<P, A, B> {
    #[inline(always)]
    fn pull(&self, sizes: Sizes, seed: &[F], sums: Sums<F>) {
        let kept = [entries(&self.left, sizes[LEFT]), entries(&self.right, sizes[RIGHT])];
        pull::<P, F>(sizes, A::IS_DYNAMIC || B::IS_DYNAMIC, seed, kept, sums);
    }

    #[inline(always)]
    fn push(&self, sizes: Sizes, [da, db]: Tangents<F>, result: &mut [F]) {
        if let (Some(da), Some(b)) = (da, entries(&self.right, sizes[RIGHT])) {
            P::contract::<VALUE, F>(sizes, A::IS_DYNAMIC || B::IS_DYNAMIC, [da, b], result);
        }
        if let (Some(a), Some(db)) = (entries(&self.left, sizes[LEFT]), db) {
            P::contract::<VALUE, F>(sizes, A::IS_DYNAMIC || B::IS_DYNAMIC, [a, db], result);
        }
    }

    #[inline(always)]
    fn curves(&self) -> bool {
        self.left.is_some() && self.right.is_some()
    }

    #[inline(always)]
    fn hvp(&self, sizes: Sizes, seed: &[F], tangents: Tangents<F>, [left, right]: [&mut [F]; 2]) {
        pull::<P, F>(
            sizes,
            A::IS_DYNAMIC || B::IS_DYNAMIC,
            seed,
            tangents,
            [Some(left), Some(right)],
        );
    }
}

macro_rules! products {
    ($($twin:ident = $method:ident -> $Output:ty where [$($bounds:tt)*] => $Form:ty;)*) => {
        twins! {
            Products<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> for Matrix<F, R, C, S>, |m, value, call| {$(
                $twin = $method['o, R2: Dim, C2: Dim, S2: Storage<F, R2, C2>](; other: &'o Matrix<F, R2, C2, S2>) -> $Output
                    where [$($bounds)*]
                    => BilinearOf<'t, F, $Form, Matrix<F, R, C, S>, Matrix<F, R2, C2, S2>> = bilinear(m, other, call);
            )*}
        }
    };
}

products! {
    differentiable_dot = dot -> F where [ShapeConstraint: DimEq<R, R2> + DimEq<C, C2>] => Dot;
    differentiable_perp = perp -> F where [
        F: ClosedSubAssign,
        ShapeConstraint: SameNumberOfRows<R, U2> + SameNumberOfColumns<C, U1>
            + SameNumberOfRows<R2, U2> + SameNumberOfColumns<C2, U1>
    ] => Perp;
    differentiable_cross = cross -> MatrixSum<F, R, C, R2, C2> where [
        F: ClosedSubAssign,
        DefaultAllocator: SameShapeAllocator<R, C, R2, C2>,
        ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>
    ] => Cross;
    differentiable_tr_mul = tr_mul -> OMatrix<F, C, C2>
        where [DefaultAllocator: Allocator<C, C2>, ShapeConstraint: SameNumberOfRows<R, R2>]
        => Product<true>;
}
