//! Operators and conversions that have equivalent definitions.

use super::packed::Packed;
use super::pullback::Keeping;
use crate::data::{Differentiable, Real};

/// Names the definition of `self op right`. Both are values, whichever the call borrows.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this operator on `{Self}` and `{Right}`",
    label = "it has no derivative",
    note = "convert an operand first, as with `to_homogeneous`"
)]
pub trait Defined<Op, Right> {
    type Definition: Keeping;
}

/// A value, or a reference to one.
pub trait Operand:
    Differentiable<Tangent: Packed, Slot = <Self as Differentiable>::Tangent>
{
    type Value;
    fn operand(&self) -> Self::Tangent;
}

/// Lets these types, and references to them, be a right operand.
macro_rules! operands {
    ($($generics:tt $Value:ty;)*) => {$(
        operands!(@one $generics $Value, $Value);
        operands!(@one $generics &$Value, $Value);
    )*};
    (@one [$($generics:tt)*] $Operand:ty, $Value:ty) => {
        impl<$($generics)*> $crate::adapters::equivalents::Operand for $Operand {
            type Value = $Value;
            #[inline(always)]
            fn operand(&self) -> Self::Tangent {
                <$Value as $crate::adapters::equivalents::Embedded>::embedded(self)
            }
        }
    };
}
operands!(@one [F: Real] F, F);
operands!(@one [] &f32, f32);
operands!(@one [] &f64, f64);

/// Gives these types each operator that is [`Defined`] for them.
macro_rules! operators {
    ($([$($generics:tt)*] $Value:ty;)*) => {$(
        operands!([$($generics)*] $Value;);
        operators!(@binary [B: Operand, $($generics)*] $Value, $Value, B);
        operators!(@binary [B: Operand, $($generics)*] &$Value, $Value, B);
        operators!(@assigning [$($generics)*] $Value);
    )*};
    // For a matrix, which has other operators. With a generic float, the two might overlap.
    (@matrix $Value:ident * $Right:ident) => {
        operators!(@matrix $Value<f32>, $Right<f32>);
        operators!(@matrix $Value<f64>, $Right<f64>);
    };
    (@matrix $Value:ty, $Right:ty) => {
        operators!(@binary [] $Value, $Value, $Right);
        operators!(@binary 'r [] $Value, $Value, &'r $Right);
        operators!(@binary [] &$Value, $Value, $Right);
        operators!(@binary 'r [] &$Value, $Value, &'r $Right);
    };
    (@binary $($lifetime:lifetime)? [$($generics:tt)*] $Left:ty, $Value:ty, $Right:ty) => { const _: () = {
        use $crate::data::{Differentiable, TangentOf};
        use $crate::adapters::equivalents::{Defined, Definition, Equivalent, Operand, Packed, Recorded};
        use $crate::linear::twins::call::Call;
        use $crate::scalar::operators::{Operator, Overloaded};

        #[diagnostic::do_not_recommend]
        #[allow(refining_impl_trait)] // An opaque pullback would keep the operands borrowed.
        impl<$($lifetime,)? Op, O: Differentiable<Tangent: Packed>, Def, $($generics)*> Operator<Op, $Right, O> for $Left
        where
            $Value: Defined<Op, <$Right as Operand>::Value, Definition = Def>,
            Def: Definition<
                (<TangentOf<$Value> as Packed>::Floats, <TangentOf<$Right> as Packed>::Floats),
                <O::Tangent as Packed>::Floats,
            >,
        {
            #[inline(always)]
            #[track_caller]
            fn differentiable_operator<'t>(self, right: $Right, plain: fn(Self, $Right) -> O, call: Call<'t>) -> (
                O,
                Overloaded<
                    Equivalent<Def, O::Tangent, (Self::Tangent, TangentOf<$Right>)>,
                    Self::Saved,
                    <$Right as Differentiable>::Saved,
                    false,
                >,
                Self::Saved,
                <$Right as Differentiable>::Saved,
            ) {
                let (arguments, saved) = ((self.operand(), right.operand()), (self.saved_operand(), right.saved_operand()));
                let value = plain(self, right);
                (value, Overloaded(Recorded::record(arguments, call), core::marker::PhantomData), saved.0, saved.1)
            }
        }
    }; };
    (@assigning [$($generics:tt)*] $Value:ty) => { const _: () = {
        use $crate::data::TangentOf;
        use $crate::adapters::equivalents::{Defined, Definition, Equivalent, InPlace, Operand, Packed, Recorded};
        use $crate::linear::twins::call::Call;
        use $crate::scalar::operators::{Assignment, Overloaded};

        #[diagnostic::do_not_recommend]
        #[allow(refining_impl_trait)]
        impl<Op, B: Operand, Def, $($generics)*> Assignment<Op, B> for $Value
        where
            $Value: Defined<Op, B::Value, Definition = Def>,
            Def: Definition<
                (<TangentOf<$Value> as Packed>::Floats, <B::Tangent as Packed>::Floats),
                <TangentOf<$Value> as Packed>::Floats,
            >,
        {
            #[inline(always)]
            #[track_caller]
            fn differentiable_operator<'t>(&mut self, right: B, plain: fn(&mut Self, B), call: Call<'t>) -> (
                (),
                Overloaded<InPlace<Equivalent<Def, Self::Tangent, (Self::Tangent, B::Tangent)>>, (), B::Saved, false>,
                (),
                B::Saved,
            ) {
                let (arguments, saved) = ((Operand::operand(&*self), right.operand()), right.saved_operand());
                plain(self, right);
                let back = InPlace::new(Recorded::record(arguments, call));
                ((), Overloaded(back, core::marker::PhantomData), (), saved)
            }
        }
    }; };
}

/// Gives these types their negation, and the operators that are [`Defined`] with a float on the left.
macro_rules! scalable {
    ($([$($generics:tt)*] $Value:ty: $F:ty => $negation:ty;)*) => {$(
        operators!(@binary [$($generics)*] $F, $F, $Value);
        scalable!(@negation [$($generics)*] $Value, $Value, $negation);
        scalable!(@negation [$($generics)*] &$Value, $Value, $negation);
    )*};
    (@negation [$($generics:tt)*] $Operand:ty, $Value:ty, $negation:ty) => { const _: () = {
        use $crate::data::Whole;
        use $crate::adapters::equivalents::{Equivalent, Operand, Recorded};
        use $crate::linear::twins::call::Call;
        use $crate::scalar::operators::{Operator, Overloaded, Unary, op};

        #[diagnostic::do_not_recommend]
        #[allow(refining_impl_trait)]
        impl<$($generics)*> Operator<op::Neg, Unary, $Value> for $Operand {
            #[inline(always)]
            fn differentiable_operator<'t>(self, right: Unary, plain: fn(Self, Unary) -> $Value, call: Call<'t>)
                -> ($Value, Overloaded<Equivalent<$negation, Self::Tangent, (Self::Tangent,)>, (), Whole, true>, (), Whole)
            {
                let back = Recorded::record((self.operand(),), call);
                (plain(self, right), Overloaded(back, core::marker::PhantomData), (), Whole)
            }
        }
    }; };
}

/// Each entry reads `Left, Op, Right => definition`, and all have the same generics.
macro_rules! defined {
    ($generics:tt $($Left:ty, $Op:ident, $Right:ty => $definition:ty;)*) => {
        $(defined!(@one $generics $Left, $Op, $Right => $definition);)*
    };
    (@one [$($generics:tt)*] $Left:ty, $Op:ident, $Right:ty => $definition:ty) => {
        impl<$($generics)*> $crate::adapters::equivalents::Defined<$crate::scalar::operators::op::$Op, $Right> for $Left {
            type Definition = $definition;
        }
    };
}

/// The same for `From`. Each entry reads `Source, Target => definition`.
macro_rules! converted {
    ($generics:tt $($Source:ty, $Target:ty => $definition:ty;)*) => {
        $(converted!(@one $generics $Source, $Target => $definition);)*
    };
    (@one [$($generics:tt)*] $Source:ty, $Target:ty => $definition:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::adapters::standard::conversions::Convert<$Source> for $Target {
            type Back<'t> = $crate::adapters::equivalents::Equivalent<
                $definition,
                $crate::data::TangentOf<Self>,
                ($crate::data::TangentOf<$Source>,),
            >;

            #[inline(always)]
            fn differentiable_convert<'t>(source: $Source, call: $crate::linear::twins::call::Call<'t>) -> (Self, Self::Back<'t>) {
                let arguments = ($crate::adapters::equivalents::Embedded::embedded(&source),);
                (source.into(), $crate::adapters::equivalents::Recorded::record(arguments, call))
            }
        }
    };
}
