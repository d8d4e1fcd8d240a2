//! Operators and their assigning forms.
//!
//! Generated code also passes the operator as it was written, so literals infer as they did. The rule
//! has two halves, so that the macro chooses where the operands come from. The first returns what
//! may be kept of each operand. The pullback takes, with its seed, those that the varied operands
//! need, whether they were saved, hoisted out of a loop or reloaded.

#![allow(refining_impl_trait)] // An opaque pullback would keep the operands borrowed.

pub use super::formulas::Formula;
use crate::data::slot::Slot;
pub use crate::data::zeros::{Scale, ZeroTest};
use crate::data::{Differentiable, Number, Real, Whole};
use crate::linear::adjoint::lens::Lens;
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::tangents::put;
use crate::linear::adjoint::transfer::{carry, reborrow, take};
use crate::linear::sweep::{Curvature, Pullback, SecondOrder, delegate, supports};
use crate::linear::twins::call::Call;
use core::marker::PhantomData;

/// The operators as types.
pub mod op {
    macro_rules! operators {
        ($($Op:ident),*) => {$(
            #[derive(Clone, Copy)]
            pub struct $Op;
        )*};
    }
    operators!(Add, Sub, Mul, Div, Rem, Neg, Not, BitAnd, BitOr, BitXor, Shl, Shr);
}

/// The seed of an operator's pullback, and what was kept of its operands.
pub type Seed<G, L, R> = (G, Option<L>, Option<R>, ZeroTest);

/// What is saved of a primitive operand of `Op`.
pub trait Primitive<Op>: Copy {
    type Adjoint: crate::Tangent;
    fn keep(self, right: Self) -> Self;
    fn pull(
        seed: Seed<Self::Adjoint, Self, Self>,
        left: Option<&mut Self::Adjoint>,
        right: Option<&mut Self::Adjoint>,
    );
    fn push(
        kept: Seed<(), Self, Self>,
        tangents: [Self::Adjoint; 2],
        second_order: SecondOrder,
    ) -> Self::Adjoint;

    #[inline(always)]
    fn pull_curved(
        seed: Seed<Self::Adjoint, Self, Self>,
        left: Option<&mut Self::Adjoint>,
        right: Option<&mut Self::Adjoint>,
        _: &Curvature,
    ) {
        Self::pull(seed, left, right);
    }
}

/// What an operator's `push` returns.
#[inline(always)]
pub(crate) fn pushed<G, L, R>(tangent: G) -> Seed<G, L, R> {
    (tangent, None, None, ZeroTest::Branch)
}

impl<Op: Formula, F: Real> Primitive<Op> for F {
    type Adjoint = F;
    #[inline(always)]
    fn keep(self, right: F) -> F {
        Op::keep(self, right)
    }
    #[inline(always)]
    fn pull((seed, kept, b, test): Seed<F, F, F>, left: Option<&mut F>, right: Option<&mut F>) {
        if let Some(left) = left {
            crate::Tangent::add_adjoint(left, Op::by_left(seed, b, test));
        }
        if let Some(right) = right {
            crate::Tangent::add_adjoint(right, Op::by_right(seed, kept, b, test));
        }
    }

    #[inline(always)]
    fn push(((), kept, b, test): Seed<(), F, F>, tangents: [F; 2], second_order: SecondOrder) -> F {
        if let Some(curvature) = second_order.filter(|_| Op::curves(kept.is_some(), b.is_some())) {
            let (kept, b) = (kept.unwrap_or_default(), b.unwrap_or_default());
            curvature.make_terms(
                #[inline(always)]
                |[seed]: [F; 1]| Op::curved(seed, tangents, kept, b, ZeroTest::Branch),
            );
        }
        Op::by_left(tangents[0], b, test) + Op::by_right(tangents[1], kept, b, test)
    }

    #[inline(always)]
    fn pull_curved(
        seed: Seed<F, F, F>,
        left: Option<&mut F>,
        right: Option<&mut F>,
        curvature: &Curvature,
    ) {
        let curves = Op::curves(seed.1.is_some(), seed.2.is_some());
        let [mut first, mut second] =
            if curves { curvature.exchange([seed.0]) } else { [F::lazy_zero(); 2] };
        <F as Primitive<Op>>::pull(seed, Some(&mut first), Some(&mut second));
        carry(left, first);
        carry(right, second);
    }
}

impl<Op> Primitive<Op> for Whole {
    type Adjoint = ();
    #[inline(always)]
    fn keep(self, _: Whole) -> Whole {
        self
    }
    #[inline(always)]
    fn pull(_: Seed<(), Whole, Whole>, _: Option<&mut ()>, _: Option<&mut ()>) {}
    #[inline(always)]
    fn push(_: Seed<(), Whole, Whole>, _: [(); 2], _: SecondOrder) {}
}

pullback! {
    Operate<Op, S>() where [S: Primitive<Op>]
    |seed: Seed<S::Adjoint, S, S>, left: S::Adjoint, right: S::Adjoint| {
        S::pull(seed, left.sized(), right.sized());
    } forwards(second_order) {
        pushed(S::push(((), seed.1, seed.2, seed.3), [left.copied(), right.copied()], second_order))
    } curved(curvature) {
        S::pull_curved(seed, left.open(()), right.open(()), curvature);
    }
}

pullback! {
    Negate<Op, S>() where [S: Primitive<Op>]
    |(seed, _, _, test): Seed<S::Adjoint, S, Whole>, operand: S::Adjoint, _: ()| {
        S::pull((seed, None, None, test), operand.open(()), None);
    } forwards {
        pushed(S::push(((), None, None, test), [operand.copied(), seed], None))
    }
}

pullback! {
    Update<Op, S>() where [S: Primitive<Op>]
    |((), kept, b, test): Seed<(), S, S>, left: S::Adjoint, right: S::Adjoint| {
        if let Some(left) = left.sized() {
            S::pull((Slot::take(left), kept, b, test), Some(left), right.sized());
        }
    } forwards(second_order) {
        let tangent = S::push(((), kept, b, test), [left.copied(), right.copied()], second_order);
        put(left.open(()), tangent);
        pushed(())
    } curved(curvature) {
        let mut left = left.open(());
        S::pull_curved((take(reborrow(&mut left)), kept, b, test), left, right.open(()), curvature);
    }
}

/// For an operator on known floats, where the runtime has to sweep it.
macro_rules! constants {
    ($($Pullback:ident),*) => {$(
        impl<Op, S> $Pullback<Op, S> {
            pub const NEW: Self = $Pullback { adjoints: PhantomData };
        }
    )*};
}
constants!(Operate, Negate, Update);

/// Has rustc confirm the type that the macro has inferred.
#[inline(always)]
pub fn exactly<T>(value: T) -> T {
    value
}

/// As [`exactly`], for a reference. An argument of the type `&F` would coerce.
pub trait Referent<F> {
    fn referent(self) -> F;
}

impl<F: Copy> Referent<F> for &F {
    #[inline(always)]
    fn referent(self) -> F {
        *self
    }
}

/// What a unary operator has for a right operand.
pub type Unary = PhantomData<op::Neg>;

pub const UNARY_OPERAND: Unary = PhantomData;

/// A loop is reversed in another order only if nothing in it is the user's own.
pub trait MayBeBuiltIn {
    const BUILT_IN: bool;
}

#[inline(always)]
pub fn is_built_in<P: MayBeBuiltIn>(_: P) -> bool {
    P::BUILT_IN
}

impl<P: MayBeBuiltIn> MayBeBuiltIn for &P {
    const BUILT_IN: bool = P::BUILT_IN;
}

impl<Op, S> MayBeBuiltIn for Update<Op, S> {
    const BUILT_IN: bool = true;
}

/// The twin of `self op right`, which also returns what may be kept of each operand. Later
/// operators on the same variable reuse that, so it must be right even if this pullback ignores it.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this operator on `{Self}`",
    label = "it has no derivative",
    note = "put `#[differentiable]` on the operator's `impl`, and derive `Differentiable` for its types",
    note = "in generic code, bound the type by `Float` or by the operator with its `Output`, \
        or put `#[differentiable]` on the trait that has those bounds"
)]
pub trait Operator<Op, R: Differentiable, O: Differentiable>: Differentiable + Sized {
    fn differentiable_operator<'t>(
        self,
        right: R,
        plain: fn(Self, R) -> O,
        call: Call<'t>,
    ) -> (
        O,
        impl for<'a> Pullback<
            Seed<O::Tangent, Self::Saved, R::Saved>,
            (Sink<'a, Self::Slot>, Sink<'a, R::Slot>),
        >,
        Self::Saved,
        R::Saved,
    );
}

/// As [`Operator`], for `self op= right`.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this assigning operator on `{Self}`",
    label = "it has no derivative",
    note = "put `#[differentiable]` on the operator's `impl`, and derive `Differentiable` for its types"
)]
pub trait Assignment<Op, R: Differentiable>: Differentiable {
    fn differentiable_operator<'t>(
        &mut self,
        right: R,
        plain: fn(&mut Self, R),
        call: Call<'t>,
    ) -> (
        (),
        impl MayBeBuiltIn
        + for<'a> Pullback<
            Seed<(), Self::Saved, R::Saved>,
            (Sink<'a, Self::Slot>, Sink<'a, R::Slot>),
        > + use<'t, Self, Op, R>,
        Self::Saved,
        R::Saved,
    );
}

/// As [`Assignment`], for a mutable view. That of a matrix is only a place in the matrix's adjoint,
/// and so is not `Differentiable`.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this assigning operator on `{Self}`",
    label = "it has no derivative",
    note = "a mutable view of an array or a matrix takes a number, an array or a matrix",
    note = "on a `&mut`, write a `*` before it"
)]
pub trait ViewAssignment<Op, R: Differentiable> {
    fn differentiable_operator<'t>(
        &mut self,
        right: R,
        plain: fn(&mut Self, R),
        call: Call<'t>,
    ) -> ((), impl MayBeBuiltIn + use<'t, Self, Op, R>, (), R::Saved);
}

#[diagnostic::do_not_recommend]
impl<Op, S: Primitive<Op>, A, B, O> Operator<Op, B, O> for A
where
    A: Number<Saved = S, Slot = S::Adjoint>,
    B: Number<Saved = S, Slot = S::Adjoint>,
    O: Differentiable<Tangent = S::Adjoint>,
{
    #[inline(always)]
    fn differentiable_operator<'t>(
        self,
        right: B,
        plain: fn(A, B) -> O,
        _: Call<'t>,
    ) -> (O, Operate<Op, S>, S, S) {
        let (a, b) = (self.saved_operand(), right.saved_operand());
        (plain(self, right), Operate::new(), a.keep(b), b)
    }
}

#[diagnostic::do_not_recommend]
impl<Op, S: Primitive<Op>, A, O> Operator<Op, Unary, O> for A
where
    A: Number<Saved = S, Slot = S::Adjoint>,
    O: Differentiable<Tangent = S::Adjoint>,
{
    #[inline(always)]
    fn differentiable_operator<'t>(
        self,
        right: Unary,
        plain: fn(A, Unary) -> O,
        _: Call<'t>,
    ) -> (O, Negate<Op, S>, S, Whole) {
        let saved = self.saved_operand();
        (plain(self, right), Negate::new(), saved, Whole)
    }
}

#[diagnostic::do_not_recommend]
impl<Op, S: Primitive<Op>, A, B> Assignment<Op, B> for A
where
    A: Number<Saved = S, Slot = S::Adjoint>,
    B: Number<Saved = S, Slot = S::Adjoint>,
{
    #[inline(always)]
    fn differentiable_operator<'t>(
        &mut self,
        right: B,
        plain: fn(&mut A, B),
        _: Call<'t>,
    ) -> ((), Update<Op, S>, S, S) {
        let (a, b) = (self.saved_operand(), right.saved_operand());
        (plain(self, right), Update::new(), a.keep(b), b)
    }
}

/// The pullback of a user's operator, which has saved for itself what it needs.
#[derive(Clone, Copy)]
pub struct Overloaded<P, L, R, const UNARY: bool>(pub P, pub PhantomData<(L, R)>);

supports!([P, L, R, const UNARY: bool] Overloaded<P, L, R, UNARY>, as P);

delegate!([G, L: Copy, R: Copy, Sinks, P] Overloaded<P, L, R, false>: Seed<G, L, R>, Sinks => P: G, Sinks;
    |this, (seed, ..), sinks| this.0, seed, sinks; |tangent| pushed(tangent));

delegate!(['a, G, L: Copy, R: Copy, A, P] Overloaded<P, L, R, true>: Seed<G, L, R>, (A, Sink<'a, ()>) => P: G, (A,);
    |this, (seed, ..), (operand, _)| this.0, seed, (operand,); |tangent| pushed(tangent));

impl<P, L, R> MayBeBuiltIn for Overloaded<P, L, R, false> {
    const BUILT_IN: bool = false;
}

impl MayBeBuiltIn for () {
    const BUILT_IN: bool = true;
}

impl<Root: Slot + ?Sized, P: ?Sized, F> MayBeBuiltIn for Lens<'_, Root, P, false, F> {
    const BUILT_IN: bool = false;
}
