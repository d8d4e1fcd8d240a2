//! Any [`Form`] of product, on lists of entries.

use super::applied::{Of, applied};
use super::data::Storage;
use super::dense::{Entries, Kept, Operand, Size, count};
use crate::data::Real;
use crate::dense::contraction::Sum;
use crate::dense::forms::{
    Cross, Dot, Factors, Form, Kronecker, LEFT, Perp, Product, RIGHT, VALUE,
};
use crate::dense::rule::{Rule, Sizes, Sums, Tangents};
use crate::kernels::matrix::{Cells, Matrix as Strided, Order};
use crate::linear::sweep::{DependencyGraph, Node};
use crate::linear::twins::call::Call;
use core::marker::PhantomData;
use nalgebra::allocator::{Allocator, SameShapeAllocator};
use nalgebra::constraint::{DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint};
use nalgebra::{
    ClosedSubAssign, DefaultAllocator, Dim, DimMul, DimProd, Matrix, MatrixSum, OMatrix, U1, U2,
};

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

/// The entries of the two operands, or of their tangents, as `P` takes them.
#[inline(always)]
fn factors<'a, P: Form, F>(sizes: Sizes, [a, b]: Tangents<'a, F>) -> Factors<'a, F> {
    let matrix = |entries, size| Strided::of(entries, P::size(size), Order::ColumnMajor);
    [a.map(|a| matrix(a, sizes[LEFT])), b.map(|b| matrix(b, sizes[RIGHT]))]
}

#[inline(always)]
fn cells<P: Form, F>(entries: &mut [F], size: Size) -> Cells<'_, F> {
    Cells::writing(entries, P::size(size), Order::ColumnMajor)
}

#[inline(always)]
fn pull<P: Form, F: Real>(
    sizes: Sizes,
    is_static: bool,
    seed: &[F],
    given: Tangents<F>,
    [left, right]: Sums<F>,
) {
    let left = left.map(|sum| Sum::adding(cells::<P, F>(sum, sizes[LEFT])));
    let right = right.map(|sum| Sum::adding(cells::<P, F>(sum, sizes[RIGHT])));
    let seed = Strided::of(seed, P::size(sizes[VALUE]), Order::ColumnMajor);
    P::pull(seed, factors::<P, F>(sizes, given), [left, right], is_static);
}

impl<F: Real, P: Form, A: Entries<F>, B: Entries<F>> Rule<F> for Bilinear<P, A, B> {
    #[inline(always)]
    fn pull(&self, sizes: Sizes, seed: &[F], sums: Sums<F>) {
        let kept = [entries(&self.left, sizes[LEFT]), entries(&self.right, sizes[RIGHT])];
        pull::<P, F>(sizes, !A::IS_DYNAMIC && !B::IS_DYNAMIC, seed, kept, sums);
    }

    #[inline(always)]
    fn push(&self, sizes: Sizes, tangents: Tangents<F>, result: &mut [F]) {
        let kept = [entries(&self.left, sizes[LEFT]), entries(&self.right, sizes[RIGHT])];
        let (kept, tangents) = (factors::<P, F>(sizes, kept), factors::<P, F>(sizes, tangents));
        P::push(
            kept,
            tangents,
            cells::<P, F>(result, sizes[VALUE]),
            !A::IS_DYNAMIC && !B::IS_DYNAMIC,
        );
    }

    #[inline(always)]
    fn curves(&self) -> bool {
        self.left.is_some() && self.right.is_some()
    }

    #[inline(always)]
    fn hvp(&self, sizes: Sizes, seed: &[F], tangents: Tangents<F>, [left, right]: [&mut [F]; 2]) {
        pull::<P, F>(
            sizes,
            !A::IS_DYNAMIC && !B::IS_DYNAMIC,
            seed,
            tangents,
            [Some(left), Some(right)],
        );
    }

    fn pattern(sizes: Sizes, labels: Tangents<F>, result: &mut [F], graph: &mut DependencyGraph) {
        P::terms(sizes, |term| label_term(term, labels, result, graph));
    }
}

/// Adds the product of two entries to the label of a third.
pub fn label_term<F: Real>(
    [value, i, j]: [usize; 3],
    [left, right]: Tangents<F>,
    result: &mut [F],
    graph: &mut DependencyGraph,
) {
    let node =
        |labels: Option<&[F]>, at: usize| labels.map_or(Node::CONSTANT, |it| Node::of(it[at]));
    let term = graph.product(node(left, i), node(right, j));
    result[value] = graph.sum(Node::of(result[value]), term).label();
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
    differentiable_kronecker = kronecker -> OMatrix<F, DimProd<R, R2>, DimProd<C, C2>>
        where [R: DimMul<R2>, C: DimMul<C2>, DefaultAllocator: Allocator<DimProd<R, R2>, DimProd<C, C2>>]
        => Kronecker;
    differentiable_tr_mul = tr_mul -> OMatrix<F, C, C2>
        where [DefaultAllocator: Allocator<C, C2>, ShapeConstraint: SameNumberOfRows<R, R2>]
        => Product<true>;
}
