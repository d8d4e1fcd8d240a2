//! The types that have derivatives, and the types of those derivatives.

pub mod approximate;
mod captures;
pub mod cascade;
mod complex;
mod control_flow;
pub mod derived;
mod error;
#[cfg(feature = "half")]
mod halves;
mod inert;
pub mod keys;
pub mod maps;
pub mod part;
mod perturb;
mod pointers;
pub mod queues;
mod ranges;
pub mod recursion;
mod scalars;
pub mod sequences;
#[cfg(feature = "serde")]
mod serialised;
mod shape;
pub mod slot;
mod tuples;
mod variants;
pub(crate) mod wide;
pub(crate) mod zeros;

pub use captures::Captures;
pub use error::ErrorTangent;
pub(crate) use error::hides_floats;
#[cfg(feature = "rayon")]
pub(crate) use error::scaled;
pub use inert::{Inert, Whole};
pub use keys::MapKey;
pub use perturb::{Perturb, Source, into_perturbed, perturbed};
pub use scalars::{CastsNumbers, Number, Real, expect_stepwise_total};
pub use sequences::{Sequence, add_each, spent};
pub use shape::Shape;

use crate::data::slot::Slot;
use crate::tape::{Scoped, Tape};
use core::fmt::Debug;

/// A type that can be an input or an output of a differentiable function.
///
/// Floats are differentiable, and so are the tuples, arrays, slices, `Vec`, `VecDeque`, `Option`,
/// `Result`, `ControlFlow`, `Box`, `Rc`, `Arc` and shared references that hold them.
///
/// Integers, `bool`, `char` and strings may sit among them,
/// with the tangent `()`. A struct or an enum gets it from
/// [`#[derive(Differentiable)]`](macro@crate::Differentiable).
#[diagnostic::on_unimplemented(
    message = "cannot differentiate through a value of type `{Self}`",
    label = "this type has no derivative",
    note = "on a type of yours, put `#[derive(Differentiable)]`, and `#[differentiable(skip)]` on \
        each field that has no derivative",
    note = "floats are differentiable, and so are tuples, arrays, slices, `Vec`, `Box`, `Option` \
        and `Result` of them",
    note = "in place of a `dyn Trait`, use a generic parameter or an enum; in place of a stored \
        `&mut`, an index",
    note = "if this value is meant to be a constant, use `stop_gradient`"
)]
// Hidden items have long names, so that they cannot be mistaken for those of a user's type.
pub trait Differentiable {
    /// The type of a gradient with respect to `Self`, and of a seed for it.
    type Tangent: Tangent;

    /// Where adjoints of `Self` are added up: a slice for a slice, and else the tangent.
    #[doc(hidden)]
    type Slot: ?Sized + Slot<Owned = Self::Tangent> + Differentiable;

    /// What an operator's rule may keep of an operand: its number, or nothing.
    #[doc(hidden)]
    type Saved: Copy + Default + 'static;

    /// No `Clone` of the user's is at work in its own.
    #[doc(hidden)]
    const HAS_STANDARD_CLONE: bool = false;

    /// Any tangent of its type fits it.
    #[doc(hidden)]
    const HAS_FIXED_SHAPE: bool = false;

    /// It stands for a `&mut`, and so cannot have an adjoint of its own.
    #[doc(hidden)]
    const IS_MUTABLE_VIEW: bool = false;

    /// Visits the floats that a `Clone` of the user's could have changed.
    #[doc(hidden)]
    #[inline]
    fn visit_cloned(&self, visitor: &mut impl FnMut(f64, f64)) {
        if !Self::HAS_STANDARD_CLONE {
            self.visit_floats(visitor);
        }
    }

    /// Fails to build if its `clone` runs one that was written by hand. A constant could not say so
    /// for a recursive type. `Lazy` keeps rustc from building it unasked.
    #[doc(hidden)]
    #[inline]
    fn refuse_written_clone<Lazy>() {}

    #[doc(hidden)]
    fn saved_operand(&self) -> Self::Saved;

    /// What it takes to give a lazy zero the size of the slot.
    #[doc(hidden)]
    fn slot_extent(&self) -> <Self::Slot as Slot>::Extent;

    /// The tangent of this value's shape that has `entry` everywhere.
    #[doc(hidden)]
    fn filled_tangent(&self, entry: f64) -> Self::Tangent;

    #[doc(hidden)]
    fn fits_tangent(&self, tangent: &Self::Slot) -> bool;

    #[doc(hidden)]
    fn shape_of_floats(&self) -> Shape;

    /// Passes each float, and the epsilon of its type, in a fixed order.
    #[doc(hidden)]
    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64));

    /// Tells the tape of the arrays and long slices in it, which then need not be copied.
    #[doc(hidden)]
    #[inline]
    fn freeze_arrays<'p>(&'p self, _tape: &mut Scoped<'p>) {}

    /// Tells the tape of `items`, if they are numbers or arrays of those.
    #[doc(hidden)]
    #[inline]
    fn freeze_numbers<'p>(_items: &'p [Self], _tape: &mut Scoped<'p>)
    where
        Self: Sized,
    {
    }

    /// Makes of a clone what `to_owned` gives. The two differ for an array.
    #[doc(hidden)]
    #[inline]
    fn compacted_clone(self) -> Self
    where
        Self: Sized,
    {
        self
    }

    /// Copies `items` to the tape, if they are floats.
    #[doc(hidden)]
    #[inline]
    fn snapshot_items<'t>(_items: &[Self], _tape: &'t Tape) -> Option<&'t [Self::Saved]>
    where
        Self: Sized,
    {
        None
    }
}

/// Any [`Differentiable`] type but a slice, or a reference to one. The derivative of generic code
/// has this bound on each type parameter that stands for data.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate generic code for the type `{Self}`",
    label = "a type parameter is given this type, which has no derivative",
    note = "on a type of yours, put `#[derive(Differentiable)]`",
    note = "on a type parameter, add the bound `pullback::Data`",
    note = "if it is meant to be a constant, leave the parameter out of `wrt(..)`, or put \
        `#[differentiable(skip)]` on it"
)]
pub trait Data: Differentiable<Slot = <Self as Differentiable>::Tangent> {}

#[diagnostic::do_not_recommend]
impl<T: Differentiable<Slot = <T as Differentiable>::Tangent>> Data for T {}

/// The type of a gradient with respect to a `T`, and of a seed for one.
pub type TangentOf<T> = <T as Differentiable>::Tangent;

/// The type of a gradient or a seed.
pub trait Tangent:
    Differentiable<Tangent = Self, Slot = Self>
    + Perturb
    + Clone
    + Debug
    + PartialEq
    + Send
    + Sync
    + 'static
{
    /// It may hold the adjoint of an error's payload, which shows no floats.
    #[doc(hidden)]
    const MAY_HIDE_FLOATS: bool = core::mem::needs_drop::<Self>();

    /// A zero of any shape. Containers start empty, and grow to what is added to them.
    #[doc(hidden)]
    fn lazy_zero() -> Self;

    #[doc(hidden)]
    fn add_adjoint(&mut self, term: Self);

    /// That of the least precise float which it may hold, through at most `depth` structs.
    #[doc(hidden)]
    #[inline]
    fn coarsest_epsilon(_depth: u8) -> f64 {
        crate::data::cascade::epsilon_of_zero::<Self>()
    }

    /// Whether it is known to have at most about so many floats. That takes no longer to tell.
    #[doc(hidden)]
    #[inline]
    fn has_at_most(&self, floats: usize) -> bool {
        !core::mem::needs_drop::<Self>() && size_of::<Self>() / size_of::<f32>() <= floats
    }

    /// Drops it, however deep it is, and may keep its memory for another.
    #[doc(hidden)]
    #[inline]
    fn discard_adjoint(self) {}
}

/// Whether `tangent` has the shape of `value`.
#[inline]
pub fn fits<T: Differentiable + ?Sized>(value: &T, tangent: &T::Tangent) -> bool {
    value.fits_tangent(T::Slot::view(tangent))
}

/// The items of `Differentiable` for a sized type that no built-in operator takes.
macro_rules! not_a_number {
    () => {
        type Slot = Self::Tangent;
        type Saved = ();
        #[inline]
        fn saved_operand(&self) {}
        #[inline]
        fn slot_extent(&self) {}
    };
}
pub(crate) use not_a_number;

/// The item of `Differentiable` for a type whose `clone` clones values of these types.
macro_rules! clones {
    ($($Part:ty),+; |$this:ident, $visitor:ident| $walk:expr) => {
        clones!($($Part),+);
        #[inline]
        fn visit_cloned(&self, $visitor: &mut impl FnMut(f64, f64)) {
            let $this = self;
            if $(!<$Part>::HAS_STANDARD_CLONE)||+ {
                $walk
            }
        }
    };
    ($($Part:ty),+) => {
        #[inline]
        fn refuse_written_clone<Lazy>() {
            $(<$Part>::refuse_written_clone::<Lazy>();)+
        }
    };
}
pub(crate) use clones;
