//! The methods that move and add entries.

use super::applied::{Of, applied};
use super::data::Storage;
use super::dense::{Operand, Size, count};
use crate::data::Real;
use crate::data::cascade::Cascade;
use crate::data::zeros::add_scaled;
use crate::dense::buffer::with_zeros;
use crate::dense::rule::{Rule, Sizes, Sums, Tangents};
use crate::dense::sums::Broadcast;
use crate::linear::twins::call::Call;
use nalgebra::allocator::Allocator;
use nalgebra::{
    Const, DefaultAllocator, Dim, DimAdd, DimNameAdd, DimNameSum, DimSum, Matrix, Matrix3, OMatrix,
    OVector, Point, RealField, U1, U3, Vector2, Vector3,
};

/// Visits the rows and columns of a matrix in column-major order.
#[inline(always)]
pub fn for_cells([rows, columns]: Size, mut visit: impl FnMut(usize, usize)) {
    for j in 0..columns {
        for i in 0..rows {
            visit(i, j);
        }
    }
}

/// Each entry reads `Name(fields) |value's size, operand's size| for cell in size { terms }`. A term
/// `to, from, weight` says that an entry of the value has so much of one of the operand.
macro_rules! maps {
    ($(
        $(#[$doc:meta])*
        $Name:ident $(($field:ident: $Field:ty))? |$value:pat_param, $operand:pat_param|
        for ($i:pat_param, $j:pat_param) in $size:expr => $([$to:expr, $from:expr, $weight:expr] $(if $test:expr)?),+;
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $Name $((pub(super) $Field))?;

        impl $Name {
            #[inline(always)]
            fn terms<F: Real>(self, [value, operand, _]: Sizes, mut visit: impl FnMut(usize, usize, F)) {
                $(let $field = self.0;)?
                let ($value, $operand) = (value, operand);
                let at = |[i, j]: [usize; 2], [rows, _]: Size| i + j * rows;
                for_cells($size, #[inline(always)] |$i, $j| {$(
                    if true $(&& $test)? {
                        visit(at($to, value), at($from, operand), F::from_widened($weight));
                    }
                )+});
            }
        }

        impl<F: Real> Rule<F> for $Name {
            const SCALES: bool = false;

            #[inline(always)]
            fn pull(&self, sizes: Sizes, seed: &[F], [sum, _]: Sums<F>) {
                let Some(sum) = sum else { return };
                let mut cascade = Cascade::new(seed.len() / sum.len().max(1));
                self.terms(sizes, #[inline(always)] |to, from, weight: F| {
                    sum[from] += weight * seed[to];
                    cascade.end_turn(1, Some(&mut *sum));
                });
                cascade.end_turn(0, Some(sum));
            }

            #[inline(always)]
            fn push(&self, sizes: Sizes, [tangent, _]: Tangents<F>, result: &mut [F]) {
                let Some(tangent) = tangent else { return };
                self.terms(sizes, #[inline(always)] |to, from, weight: F| result[to] += weight * tangent[from]);
            }
        }
    )*};
}

maps! {
    Negated |size, _| for (i, j) in size => [[i, j], [i, j], -1.0];
    Transposed |size, _| for (i, j) in size => [[i, j], [j, i], 1.0];
    /// The block whose first entry is at this row and column.
    Block(start: [usize; 2]) |size, _| for (i, j) in size => [[i, j], [start[0] + i, start[1] + j], 1.0];
    /// The operand is the first block of a matrix that is otherwise constant.
    Padded |_, size| for (i, j) in size => [[i, j], [i, j], 1.0];
    Repeated |size, _| for (i, j) in size => [[i, j], [0, 0], 1.0];
    /// As a vector, or summed.
    Diagonal |[rows, _], [side, _]| for (k, _) in [side, 1] => [[k.min(rows - 1), 0], [k, k], 1.0];
    /// Of a vector, or of one number.
    OnDiagonal |[rows, columns], [length, _]| for (k, _) in [rows.min(columns), 1] =>
        [[k, k], [k.min(length - 1), 0], 1.0];
    ByColumns |size @ [rows, _], _| for (i, j) in size => [[i, j], [i + j * rows, 0], 1.0];
    ByRows |size @ [_, columns], _| for (i, j) in size => [[i, j], [i * columns + j, 0], 1.0];
    LowerTriangle |size, _| for (i, j) in size => [[i, j], [i, j], 1.0] if i >= j;
    UpperTriangle |size, _| for (i, j) in size => [[i, j], [i, j], 1.0] if i <= j;
    TransposedLower |size, _| for (i, j) in size => [[i, j], [j, i], 1.0] if i <= j;
    TransposedUpper |size, _| for (i, j) in size => [[i, j], [j, i], 1.0] if i >= j;
    /// The entry at this position times a weight, if there is one.
    Entry(found: Option<(usize, f64)>) |_, _| for (_, _) in [usize::from(found.is_some()), 1] =>
        [[0, 0], [found.unwrap_or_default().0, 0], found.unwrap_or_default().1];
    /// The symmetric matrix that has this lower triangle.
    Mirrored |size, _| for (i, j) in size => [[i, j], [i.max(j), i.min(j)], 1.0];
    Skew |_, size| for (k, _) in size =>
        [[(k + 2) % 3, (k + 1) % 3], [k, 0], 1.0], [[(k + 1) % 3, (k + 2) % 3], [k, 0], -1.0];
}

/// Along each axis that the value has but one entry on.
#[derive(Clone, Copy)]
pub struct Summed;

// Column-major order is the row-major order of the transpose.
impl<F: Real> Rule<F> for Summed {
    const SCALES: bool = false;

    #[inline(always)]
    fn pull(&self, [[m, n], [rows, columns], _]: Sizes, seed: &[F], [sum, _]: Sums<F>) {
        let Some(sum) = sum else { return };
        Broadcast { small: &[n, m], large: &[columns, rows] }.give_spread(seed, sum, true);
    }

    #[inline(always)]
    fn push(
        &self,
        [[m, n], [rows, columns], _]: Sizes,
        [tangent, _]: Tangents<F>,
        result: &mut [F],
    ) {
        let broadcast = Broadcast { small: &[n, m], large: &[columns, rows] };
        broadcast.add_sums(tangent.unwrap_or_default(), result);
    }
}

/// That sum over its count.
#[derive(Clone, Copy)]
pub struct Averaged;

#[inline(always)]
fn share<F: Real>([value, operand, _]: Sizes) -> F {
    F::from_widened(count(value) as f64 / count(operand) as f64)
}

impl<F: Real> Rule<F> for Averaged {
    const SCALES: bool = false;

    #[inline(always)]
    fn pull(&self, sizes: Sizes, seed: &[F], sums: Sums<F>) {
        with_zeros(seed.len(), |scaled| {
            add_scaled(scaled, share(sizes), seed);
            Summed.pull(sizes, scaled, sums);
        });
    }

    #[inline(always)]
    fn push(&self, sizes: Sizes, tangents: Tangents<F>, result: &mut [F]) {
        with_zeros(result.len(), |sums| {
            Summed.push(sizes, tangents, sums);
            add_scaled(result, share(sizes), sums);
        });
    }
}

twins! {
    Rearrangements<F: Real, R: Dim, C: Dim, S: Storage<F, R, C>> for Matrix<F, R, C, S>, |m, value, call| {
        differentiable_transpose = transpose() -> OMatrix<F, C, R>
            where [DefaultAllocator: Allocator<C, R>] => Transposed = Transposed;
        differentiable_lower_triangle = lower_triangle() -> OMatrix<F, R, C>
            where [DefaultAllocator: Allocator<R, C>] => LowerTriangle = LowerTriangle;
        differentiable_upper_triangle = upper_triangle() -> OMatrix<F, R, C>
            where [DefaultAllocator: Allocator<R, C>] => UpperTriangle = UpperTriangle;

        differentiable_sum = sum() -> F => Summed = Summed;
        differentiable_row_sum = row_sum() -> OMatrix<F, U1, C>
            where [DefaultAllocator: Allocator<U1, C>] => Summed = Summed;
        differentiable_column_sum = column_sum() -> OVector<F, R>
            where [DefaultAllocator: Allocator<R>] => Summed = Summed;
        differentiable_mean = mean() -> F where [F: RealField] => Averaged = Averaged;
        differentiable_row_mean = row_mean() -> OMatrix<F, U1, C>
            where [F: RealField, DefaultAllocator: Allocator<U1, C>] => Averaged = Averaged;
        differentiable_column_mean = column_mean() -> OVector<F, R>
            where [F: RealField, DefaultAllocator: Allocator<R>] => Averaged = Averaged;
    }
}

twins! {
    SquareMaps<F: Real, D: Dim, S: Storage<F, D, D>> for Matrix<F, D, D, S>, |m, value, call| {
        differentiable_trace = trace() -> F => Diagonal = Diagonal;
        differentiable_diagonal = diagonal() -> OVector<F, D>
            where [DefaultAllocator: Allocator<D>] => Diagonal = Diagonal;
    }
}

twins! {
    UnitMaps<F: Real, S: Storage<F, U1, U1>> for Matrix<F, U1, U1, S>, |m, value, call| {
        differentiable_to_scalar = to_scalar() -> F => Summed = Summed;
    }
}

twins! {
    VectorMaps<F: Real, D: DimAdd<U1>, S: Storage<F, D, U1>> for Matrix<F, D, U1, S>, |v, value, call| {
        differentiable_to_homogeneous = to_homogeneous() -> OVector<F, DimSum<D, U1>>
            where [DefaultAllocator: Allocator<DimSum<D, U1>>] => Padded = Padded;
    }
}

extension! {
    Prefixes<F: Real, D: Dim, S: Storage<F, D, U1>> for Matrix<F, D, U1, S> {
        fn differentiable_xy(&self, _: Call) -> (Vector2<F>, Of<F, Block, Vector2<F>, Matrix<F, D, U1, S>>) {
            let value = Vector2::new(self[0], self[1]);
            (value, applied(Block([0, 0]), &value, self, &()))
        }

        fn differentiable_xyz(&self, _: Call) -> (Vector3<F>, Of<F, Block, Vector3<F>, Matrix<F, D, U1, S>>) {
            let value = Vector3::new(self[0], self[1], self[2]);
            (value, applied(Block([0, 0]), &value, self, &()))
        }
    }
}

twins! {
    SpatialMaps<F: Real, S: Storage<F, U3, U1>> for Matrix<F, U3, U1, S>, |v, value, call| {
        differentiable_cross_matrix = cross_matrix() -> Matrix3<F> where [F: RealField] => Skew = Skew;
    }
}

pub trait PointMaps<F: Real, const D: usize>:
    Operand<F> + core::borrow::Borrow<Point<F, D>> + Sized
{
    #[inline]
    fn differentiable_to_homogeneous(
        &self,
        _: Call,
    ) -> (Homogeneous<F, D>, Of<F, Padded, Homogeneous<F, D>, Self>)
    where
        Const<D>: DimNameAdd<U1>,
        DefaultAllocator: Allocator<DimNameSum<Const<D>, U1>>,
        Homogeneous<F, D>: Operand<F>,
    {
        let value = self.borrow().to_homogeneous();
        let back = applied(Padded, &value, self, &());
        (value, back)
    }
}

type Homogeneous<F, const D: usize> = OVector<F, DimNameSum<Const<D>, U1>>;

impl<F: Real, const D: usize> PointMaps<F, D> for Point<F, D> {}
