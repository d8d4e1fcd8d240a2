//! The rule of any product, from the contraction of its [`Form`].

use super::applied::{Of, applied};
use super::data::Storage;
use super::dense::{Entries, Kept, Operand, Size, count};
use super::forms::{Cross, Dot, Form, Kronecker, LEFT, Perp, Product, RIGHT, VALUE};
use super::rule::{Rule, Sizes, Sums, Tangents};
use crate::data::Real;
use crate::rules::call::Call;
use crate::sweep::{DependencyGraph, Node};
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
