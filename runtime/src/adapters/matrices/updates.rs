//! The methods that replace a matrix or a mutable view by what they compute from it.

use super::applied::{Of, applied};
use super::data::{Buffer, Owned, Storage};
use super::defined::{Defined, defined};
use super::dense::{Kept, Operand, Size};
use super::elementwise::{EachOf, each};
use super::formulas::{Evaluation, Formula};
use super::jets::{Jet, Table};
use super::norms::{Direction, Norm};
use super::regional::{RegionalOf, regional};
use super::solving::{Inverted, Solvable, Square, inverted};
use super::writes::Writable;
use crate::data::{Real, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Curvature, Pullback, SecondOrder, supports};
use crate::linear::twins::call::{Call, Writes};
use crate::linear::twins::wrappers::{InPlace, wrapper};
use crate::scalar::operators::op;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{
    AreMultipliable, DimEq, SameNumberOfColumns, SameNumberOfRows, ShapeConstraint,
};
use nalgebra::{DefaultAllocator, Dim, Matrix, OMatrix, RealField, U1};

/// For a method that gives a number of its receiver, and then updates that.
#[derive(Clone, Copy)]
pub struct Reporting<Number, Update>(Number, Update);

wrapper! {
    Reporting<Number, Update>['a, G, A: Tangent, Number, Update]
    where [Number: for<'b> Pullback<G, (Sink<'b, A>,)>, Update: for<'b> Pullback<(), (Sink<'b, A>,)>]
    |Reporting(number, update), seed: G, (mut all,): (Sink<'a, A>,), second_order| {
        update.pull_with((), (all.reborrow(),), second_order);
        number.pull_with(seed, (all.reborrow(),), second_order);
    } forwards {
        let result = number.push(seed, (all.reborrow(),), second_order);
        update.push((), (all.reborrow(),), second_order);
        result
    }
}

/// For a method that may leave its receiver alone.
#[derive(Clone, Copy)]
pub struct Attempted<P>(Option<P>);

wrapper! {
    Attempted<P>[Sinks, P] where [P: Pullback<(), Sinks>]
    |Attempted(back), (): (), sinks: Sinks, second_order| {
        back.into_iter().zip([sinks]).for_each(|(back, sinks)| back.pull_with((), sinks, second_order));
    } forwards {
        back.into_iter().zip([sinks]).for_each(|(back, sinks)| back.push((), sinks, second_order));
    }
}

/// `alpha a b + beta y`, of the arguments `y`, `alpha`, `a`, perhaps `b`, and `beta`.
struct ScaledSum;

impl Formula for ScaledSum {
    fn sizes(&self, arguments: &[Jet]) -> Vec<Size> {
        vec![arguments[0].size()]
    }

    fn results(&self, arguments: &[Jet]) -> Vec<Jet> {
        let [y, alpha, a, b @ .., beta] = arguments else { return Vec::new() };
        vec![b.iter().fold(a.clone(), |a, b| a * b).each(alpha) + y.each(beta)]
    }

    fn adjoints(&self, arguments: &[Jet], seeds: &[Jet]) -> Vec<Jet> {
        let ([y, alpha, a, b @ .., beta], [seed]) = (arguments, seeds) else { return Vec::new() };
        let by_a = b.iter().fold(seed.clone(), |seed, b| seed * b.t());
        let by_b = b.iter().map(|_| (a.t() * seed).each(alpha));
        [seed.each(beta), by_a.dot(a), by_a.each(alpha)]
            .into_iter()
            .chain(by_b)
            .chain([seed.dot(y)])
            .collect()
    }
}

fn scaled_sum<G, A>(arguments: Vec<Table>, call: Call<'_, Writes>) -> InPlace<Defined<'_, G, A>> {
    let given = arguments.into_iter().enumerate().map(|(at, it)| (it, call.wants(at)));
    InPlace::new(defined(call, Evaluation::new(Box::new(ScaledSum), given.collect())))
}

/// Each twin gives its own result, and the pullback `$Back` for an owned matrix.
macro_rules! updates {
    ($Rules:ident[$($D:ident),*] for $R:ty, $C:ty {$(
        fn $twin:ident[$($generics:tt)*]($($parameters:tt)*) -> $Output:ty, $Back:ty $(where [$($bounds:tt)*])? $body:block
    )*}) => {
        bounded! {
            $Rules[$($D: Dim,)* S: Writable<F, $R, $C>][$($D,)* S] for Matrix<F, $R, $C, S>
            where [DefaultAllocator: Allocator<$R, $C>, OMatrix<F, $R, $C>: Operand<F>] {$(
                fn $twin['t, $($generics)*]($($parameters)*) -> ($Output, RegionalOf<F, $Back, $R, $C, S>)
                    $(where [$($bounds)*])? $body
            )*}
        }
    };
}

type Updated<F, Rule, M, B = ()> = InPlace<Of<F, Rule, M, M, B>>;
type Multiplied<'t, F, M, A, B> = InPlace<Defined<'t, M, (M, F, A, B, F)>>;

macro_rules! entry_updates {
    ($($twin:ident = $method:ident[$($generics:tt)*]($Other:ty) $(where [$($bounds:tt)*])? => $Op:ident;)*) => {
        updates! {
            EntryUpdates[R, C] for R, C {$(
                fn $twin[$($generics)*](&mut self, other: $Other, call: Call<'t, Writes>)
                    -> (), Updated<F, EachOf<'t, F, op::$Op, OMatrix<F, R, C>, $Other>, OMatrix<F, R, C>, $Other>
                    $(where [$($bounds)*])?
                {
                    let before = self.clone_owned();
                    let back = applied(each(&before, &other, call.on(call.tape)), &before, &before, &other);
                    (self.$method(other), regional(InPlace::new(back), self))
                }
            )*}
        }
    };
}

entry_updates! {
    differentiable_add_scalar_mut = add_scalar_mut[](F) => Add;
    differentiable_scale_mut = scale_mut[](F) => Mul;
    differentiable_unscale_mut = unscale_mut[](F) => Div;
    differentiable_component_mul_assign = component_mul_assign['o, R2: Dim, C2: Dim, S2: Storage<F, R2, C2>](&'o Matrix<F, R2, C2, S2>)
        where [ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>] => Mul;
    differentiable_component_div_assign = component_div_assign['o, R2: Dim, C2: Dim, S2: Storage<F, R2, C2>](&'o Matrix<F, R2, C2, S2>)
        where [ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C2>] => Div;
}

type Normalised<'t, F, M> =
    Reporting<Of<F, Norm<F, Kept<'t, F, M>>, F, M>, Updated<F, Direction<F, Kept<'t, F, M>>, M>>;

updates! {
    Updates[R, C] for R, C {
        fn differentiable_normalize_mut[](&mut self, call: Call<'t, Writes>) -> F, Normalised<'t, F, OMatrix<F, R, C>> {
            let (before, norm, after) = (self.clone_owned(), self.normalize_mut(), self.clone_owned());
            let length = applied(Norm::new(before.kept(call.tape), norm), &norm, &before, &());
            let direction = applied(Direction::new(after.kept(call.tape), norm), &after, &before, &());
            (norm, regional(Reporting(length, InPlace::new(direction)), self))
        }

        fn differentiable_gemm[R2: Dim, C2: Dim, R3: Dim, C3: Dim, S2: Storage<F, R2, C2>, S3: Storage<F, R3, C3>](
            &mut self, alpha: F, a: &Matrix<F, R2, C2, S2>, b: &Matrix<F, R3, C3, S3>, beta: F, call: Call<'t, Writes>
        ) -> (), Multiplied<'t, F, OMatrix<F, R, C>, Owned<F, R2, C2, S2>, Owned<F, R3, C3, S3>>
            where [ShapeConstraint: SameNumberOfRows<R, R2> + SameNumberOfColumns<C, C3> + AreMultipliable<R2, C2, R3, C3>]
        {
            let arguments = vec![Table::of(self), Table::number(alpha), Table::of(a), Table::of(b), Table::number(beta)];
            (self.gemm(alpha, a, b, beta), regional(scaled_sum(arguments, call), self))
        }
    }
}

updates! {
    VectorUpdates[D] for D, U1 {
        fn differentiable_axpy[D2: Dim, S2: Storage<F, D2, U1>](&mut self, a: F, x: &Matrix<F, D2, U1, S2>, b: F, call: Call<'t, Writes>)
            -> (), InPlace<Defined<'t, OMatrix<F, D, U1>, (OMatrix<F, D, U1>, F, Owned<F, D2, U1, S2>, F)>>
            where [ShapeConstraint: DimEq<D, D2>]
        {
            let arguments = vec![Table::of(self), Table::number(a), Table::of(x), Table::number(b)];
            (self.axpy(a, x, b), regional(scaled_sum(arguments, call), self))
        }

        fn differentiable_gemv[R2: Dim, C2: Dim, D3: Dim, S2: Storage<F, R2, C2>, S3: Storage<F, D3, U1>](
            &mut self, alpha: F, a: &Matrix<F, R2, C2, S2>, x: &Matrix<F, D3, U1, S3>, beta: F, call: Call<'t, Writes>
        ) -> (), Multiplied<'t, F, OMatrix<F, D, U1>, Owned<F, R2, C2, S2>, Owned<F, D3, U1, S3>>
            where [ShapeConstraint: DimEq<D, R2> + AreMultipliable<R2, C2, D3, U1>]
        {
            let arguments = vec![Table::of(self), Table::number(alpha), Table::of(a), Table::of(x), Table::number(beta)];
            (self.gemv(alpha, a, x, beta), regional(scaled_sum(arguments, call), self))
        }
    }
}

/// Up to this side, nalgebra leaves a singular matrix as it was.
const MOST_WRITTEN_OUT: usize = 3;

bounded! {
    InverseInPlace[D: Dim, S: Buffer<F, D, D>][D, S] for Matrix<F, D, D, S>
    where [DefaultAllocator: Allocator<D, D>, Square<F, D>: Solvable<F>] {
        fn differentiable_try_inverse_mut['t](&mut self, call: Call<'t, Writes>) -> (bool, Attempted<InPlace<Inverted<'t, F, D>>>) {
            let is_inverted = self.try_inverse_mut();
            // What a failed elimination leaves has no derivative.
            let inverse = || self.map(|entry| if is_inverted { entry } else { F::nan() });
            let is_changed = is_inverted || self.nrows() > MOST_WRITTEN_OUT;
            (is_inverted, Attempted(is_changed.then(|| InPlace::new(inverted(&inverse(), call)))))
        }
    }
}
