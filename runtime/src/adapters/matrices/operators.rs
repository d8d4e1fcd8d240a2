//! The twins of operators on matrices and points, of their assigning forms, and of sums.

#![allow(refining_impl_trait)] // An opaque pullback would keep the operands borrowed.

use super::applied::{Applied, Of, applied};
use super::bilinear::{Bilinear, label_term};
use super::data::{Buffer, Storage};
use super::dense::{AdjointOf, Entries, Kept, Operand};
use super::elementwise::{Additive, Each, additive, each};
use super::linear::Negated;
use super::regional::{Regional, regional, shared};
use super::strided::Strided;
use crate::adapters::standard::totals::{Partial, Total};
use crate::data::{Differentiable, Real, Whole};
use crate::dense::forms::Product;
use crate::dense::rule::{Rule, Sizes, Sums, Tangents};
use crate::linear::sweep::DependencyGraph;
use crate::linear::twins::call::Call;
use crate::linear::twins::functions::Identity;
use crate::linear::twins::wrappers::InPlace;
use crate::scalar::operators::{Assignment, Operator, Overloaded, Unary, ViewAssignment, op};
use core::iter::{Sum, empty, once};
use core::marker::PhantomData;
use core::ops::AddAssign;
use nalgebra::allocator::Allocator;
use nalgebra::{DefaultAllocator, Dim, Matrix, MatrixViewMut, OMatrix, Point};

/// An operator, and its rule for operands that are kept as `A` and `B`.
pub trait Arithmetic {
    type Rule<F: Real, A: Entries<F>, B: Entries<F>>: Rule<F>;

    fn rule<'t, F: Real, A: Operand<F>, B: Operand<F>>(
        left: &A,
        right: &B,
        call: Call<'t>,
    ) -> RuleOf<'t, F, Self, A, B>;
}

type RuleOf<'t, F, Op, A, B> = <Op as Arithmetic>::Rule<F, Kept<'t, F, A>, Kept<'t, F, B>>;

macro_rules! arithmetic {
    ($($Op:ident: $Rule:ty, |$left:pat_param, $right:pat_param, $call:pat_param| $rule:expr;)*) => {$(
        impl Arithmetic for op::$Op {
            type Rule<F: Real, A: Entries<F>, B: Entries<F>> = $Rule;

            #[inline(always)]
            fn rule<'t, F: Real, A: Operand<F>, B: Operand<F>>($left: &A, $right: &B, $call: Call<'t>) -> RuleOf<'t, F, Self, A, B> {
                $rule
            }
        }
    )*};
}

arithmetic! {
    Add: Additive<F, Self>, |_, _, _| additive();
    Sub: Additive<F, Self>, |_, _, _| additive();
    Mul: Times<A, B>, |left, right, call| Times(each(left, right, call));
    Div: Each<Self, A, B>, |left, right, call| each(left, right, call);
}

/// A scaling if an operand has one entry, and else a product of matrices.
#[derive(Clone, Copy)]
pub struct Times<A, B>(Each<op::Mul, A, B>);

macro_rules! either {
    ($($method:ident($($argument:ident: $Argument:ty),*);)*) => {$(
        #[inline(always)]
        fn $method(&self, sizes: Sizes, $($argument: $Argument),*) {
            let Each { left, right, .. } = self.0;
            match sizes {
                [_, [1, 1], _] | [_, _, [1, 1]] => self.0.$method(sizes, $($argument),*),
                _ => Bilinear { form: PhantomData::<Product>, left, right }.$method(sizes, $($argument),*),
            }
        }
    )*};
}

impl<F: Real, A: Entries<F>, B: Entries<F>> Rule<F> for Times<A, B> {
    either! {
        pull(seed: &[F], sums: Sums<F>);
        push(tangents: Tangents<F>, result: &mut [F]);
        hvp(seed: &[F], tangents: Tangents<F>, terms: [&mut [F]; 2]);
    }

    #[inline(always)]
    fn curves(&self) -> bool {
        self.0.curves()
    }

    fn pattern(sizes: Sizes, labels: Tangents<F>, result: &mut [F], graph: &mut DependencyGraph) {
        let term: fn(usize) -> [usize; 3] = match sizes {
            [_, [1, 1], _] => |at| [at, 0, at],
            [_, _, [1, 1]] => |at| [at, at, 0],
            _ => return Bilinear::<Product, A, B>::pattern(sizes, labels, result, graph),
        };
        (0..result.len()).for_each(|at| label_term(term(at), labels, result, graph));
    }
}

/// An operand whose slot is what its rule adds to.
pub trait Side<F>: Operand<F> + Differentiable<Slot = AdjointOf<F, Self>> {}

impl<F, T: Operand<F> + Differentiable<Slot = AdjointOf<F, T>>> Side<F> for T {}

type Operated<P, A, B> =
    Overloaded<P, <A as Differentiable>::Saved, <B as Differentiable>::Saved, false>;

macro_rules! operator {
    ([$($generics:tt)*] $Left:ty, $Right:ty) => {
        #[diagnostic::do_not_recommend]
        impl<'r, F: Real, Op: Arithmetic, $($generics)*, O> Operator<Op, $Right, O> for $Left
        where
            O: Operand<F, Adjoint = <O as Differentiable>::Tangent> + Differentiable<Tangent: super::dense::Dense<F>>,
        {
            #[inline(always)]
            #[track_caller]
            fn differentiable_operator<'t>(self, right: $Right, plain: fn(Self, $Right) -> O, call: Call<'t>) -> (
                O,
                Operated<Of<F, RuleOf<'t, F, Op, Self, $Right>, O, Self, $Right>, Self, $Right>,
                Self::Saved,
                <$Right as Differentiable>::Saved,
            ) {
                let (rule, a, b) = (Op::rule::<F, _, _>(&self, &right, call), self.dims(), right.dims());
                let saved = (self.saved_operand(), right.saved_operand());
                let value = plain(self, right);
                let back = Applied { rule, dims: (value.dims(), a, b) };
                (value, Overloaded(back, PhantomData), saved.0, saved.1)
            }
        }
    };
}

macro_rules! operators {
    ($([$($generics:tt)*] $Operand:ty;)*) => {$(
        operators!(@one [$($generics)*] $Operand);
        operators!(@one [$($generics)*] &'r $Operand);
    )*};
    (@one [$($generics:tt)*] $Operand:ty) => {
        operator!([$($generics)*, B: Side<F>] $Operand, B);
        operator!([$($generics)*] F, $Operand);

        #[diagnostic::do_not_recommend]
        impl<'r, F: Real, $($generics)*, O> Operator<op::Neg, Unary, O> for $Operand
        where
            O: Differentiable<Tangent = AdjointOf<F, Self>>,
        {
            #[inline(always)]
            fn differentiable_operator<'t>(self, right: Unary, plain: fn(Self, Unary) -> O, _: Call<'t>)
                -> (O, Overloaded<Of<F, Negated, Self, Self>, (), Whole, true>, (), Whole)
            {
                let back = applied(Negated, &self, &self, &());
                (plain(self, right), Overloaded(back, PhantomData), (), Whole)
            }
        }
    };
}

operators! {
    [R: Dim, C: Dim, S: Storage<F, R, C>] Matrix<F, R, C, S>;
    [const D: usize] Point<F, D>;
}

type Updated<F, R, A, B> = Operated<InPlace<Of<F, R, A, A, B>>, A, B>;

macro_rules! assignments {
    ($([$($generics:tt)*] $Left:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<F: Real, Op: Arithmetic, $($generics)*, B: Side<F>> Assignment<Op, B> for $Left {
            #[inline(always)]
            #[track_caller]
            fn differentiable_operator<'t>(&mut self, right: B, plain: fn(&mut Self, B), call: Call<'t>)
                -> ((), Updated<F, RuleOf<'t, F, Op, Self, B>, Self, B>, (), B::Saved)
            {
                let (rule, a, b) = (Op::rule::<F, _, _>(self, &right, call), self.dims(), right.dims());
                let saved = right.saved_operand();
                plain(self, right);
                let back = InPlace::new(Applied { rule, dims: (self.dims(), a, b) });
                ((), Overloaded(back, PhantomData), (), saved)
            }
        }
    )*};
}

assignments! {
    [R: Dim, C: Dim, S: Buffer<F, R, C>] Matrix<F, R, C, S>;
    [const D: usize] Point<F, D>;
}

type UpdatedView<'t, F, Op, M, B> =
    Operated<Regional<F, InPlace<Of<F, RuleOf<'t, F, Op, M, B>, M, M, B>>, M, Strided<F>>, M, B>;

#[diagnostic::do_not_recommend]
impl<F: Real, Op: Arithmetic, R: Dim, C: Dim, RStride: Dim, CStride: Dim, B: Side<F>>
    ViewAssignment<Op, B> for MatrixViewMut<'_, F, R, C, RStride, CStride>
where
    DefaultAllocator: Allocator<R, C, Buffer<F>: Buffer<F, R, C>>,
{
    #[inline]
    #[track_caller]
    fn differentiable_operator<'t>(
        &mut self,
        right: B,
        plain: fn(&mut Self, B),
        call: Call<'t>,
    ) -> ((), UpdatedView<'t, F, Op, OMatrix<F, R, C>, B>, (), B::Saved) {
        let (left, saved) = (shared(self), right.saved_operand());
        let back = applied(Op::rule::<F, _, _>(&left, &right, call), &left, &left, &right);
        plain(self, right);
        ((), Overloaded(regional(InPlace::new(back), self), PhantomData), (), saved)
    }
}

/// A sum of matrices so far. It has no size before its first term.
pub struct Subtotal<M>(Option<M>);

macro_rules! sums {
    ($($Item:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'r, F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>> Total<op::Add, $Item> for Matrix<F, R, C, S>
        where
            Self: Sum<$Item> + AddAssign<$Item>,
        {
            type Partial = Subtotal<Self>;
        }

        impl<'r, F: Real, R: Dim, C: Dim, S: Buffer<F, R, C>> Partial<op::Add, Matrix<F, R, C, S>, $Item>
            for Subtotal<Matrix<F, R, C, S>>
        where
            Matrix<F, R, C, S>: Sum<$Item> + AddAssign<$Item>,
        {
            type Tangent = Matrix<F, R, C, S>;
            type Saved = ();
            type Step = Updated<F, Additive<F, op::Add>, Self::Tangent, Self::Tangent>;
            type End<'t> = Identity<Self::Tangent>;

            #[inline(always)]
            fn start() -> Self {
                Subtotal(None)
            }

            #[inline(always)]
            fn saved(&self) {}

            #[inline(always)]
            fn step(&mut self, item: $Item) -> Self::Step {
                let back = InPlace::new(applied(additive(), &item, &item, &item));
                match &mut self.0 {
                    Some(sum) => *sum += item,
                    None => self.0 = Some(once(item).sum()),
                }
                Overloaded(back, PhantomData)
            }

            #[inline(always)]
            fn plain_end(self) -> Matrix<F, R, C, S> {
                self.0.unwrap_or_else(|| empty::<$Item>().sum())
            }

            #[inline(always)]
            fn end(self, _: Call<'_>) -> (Matrix<F, R, C, S>, Self::End<'_>) {
                (Partial::<op::Add, _, $Item>::plain_end(self), Identity::new())
            }
        }
    )*};
}

sums!(Matrix<F, R, C, S>, &'r Matrix<F, R, C, S>);
