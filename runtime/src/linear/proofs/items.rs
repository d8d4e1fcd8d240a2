//! Proofs that a path names a certain function.
//!
//! Each function has a type of its own. Two arguments of one type parameter would both become
//! pointers, so a trait compares them, and the result is in a tuple, which expects nothing of it.

use core::any::type_name;
use core::marker::PhantomData;

/// Declares a trait that holds only between a type and itself.
macro_rules! identity {
    ($name:ident, $message:literal, $label:literal, $note:literal) => {
        #[diagnostic::on_unimplemented(message = $message, label = $label, note = $note)]
        pub trait $name<Other: ?Sized> {}
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> $name<T> for T {}
    };
}

identity!(
    IsKnown,
    "cannot differentiate this call: it is not of the library function that it is named like",
    "this has no derivative",
    "put `#[differentiable]` on a function of yours, or give it another name"
);
identity!(
    IsAnnotated,
    "cannot differentiate this call: a function without a derivative hides the one that has it",
    "this is the function that hides the other",
    "put `#[differentiable]` on it, or rename one of the two"
);
identity!(
    IsConstructed,
    "cannot differentiate this function: its capital letter makes it look like a tuple struct or a \
     variant",
    "this is no constructor",
    "give the function a name in lower case"
);
identity!(
    IsTraits,
    "cannot differentiate this method: the type has one of the same name without a derivative",
    "calls mean that other method",
    "put `#[differentiable]` on the `impl` block that has it, or rename one of the two"
);

#[inline(always)]
pub fn known<Known, Written: IsKnown<Known>>(_: Known, written: Written) -> (Written,) {
    (written,)
}

pub fn constructed<Matched, Made: IsConstructed<Matched>>(_: &Matched, _: &Made) {}

/// A function may also have the name of the type that it returns, and then only their paths differ.
/// The closure, which never runs, gives the function its generic arguments.
#[inline(always)]
#[track_caller]
pub fn built_by<F, T>(_: F, value: T, _: impl FnOnce(F) -> T) -> T {
    let (function, ty) = (type_name::<F>(), type_name::<T>());
    assert!(
        has_path_of(function.as_bytes(), ty.as_bytes()),
        "cannot differentiate `{function}`, which is named like a constructor of `{ty}`; give it a \
         name in lower case"
    );
    value
}

/// A variant's path goes on from that of its type. Generic arguments do not count.
#[inline(always)]
fn has_path_of(function: &[u8], ty: &[u8]) -> bool {
    function.starts_with(ty) || {
        let length = ty.iter().position(|&it| it == b'<').unwrap_or(ty.len());
        function.starts_with(&ty[..length])
    }
}

pub fn of_trait<Traits, Found: IsTraits<Traits>>(_: Traits, _: Found) {}

/// The type itself, unless the answer is `true`.
pub trait Unless<const ANSWER: bool> {
    type Type: ?Sized;
}

impl<T: ?Sized> Unless<false> for T {
    type Type = T;
}

impl<T: ?Sized> Unless<true> for T {
    type Type = NoCompanion;
}

/// Stands for the struct of a function that has none.
pub struct NoCompanion {}

/// The struct that a path names, and the one that came with a hidden alias of the same name.
pub struct Companions<Named, Aliased>(PhantomData<(Named, Aliased)>);

pub fn companions<Named, Aliased>() -> Companions<Named, Aliased> {
    Companions(PhantomData)
}

pub fn companions_of<Named, Aliased>(_: Named, _: Aliased) -> Companions<Named, Aliased> {
    companions()
}

pub struct Annotated<F>(pub F);

/// The alias is of another function, which a nearer name hides together with its struct.
pub struct Unrelated;

impl<S> Companions<S, S> {
    pub fn aliased_function<F>(self, function: F) -> Annotated<F> {
        Annotated(function)
    }
}

/// `Mark` is the struct that comes with the hidden alias of this one's function.
pub trait MarkedBy<Mark> {}

pub trait MarkedCompanions: Sized {
    fn aliased_function<F>(self, function: F) -> Annotated<F> {
        Annotated(function)
    }
}

impl<Named: MarkedBy<Aliased>, Aliased> MarkedCompanions for Companions<Named, Aliased> {}

pub trait OtherCompanions {
    fn aliased_function<F>(&self, _: F) -> Unrelated {
        Unrelated
    }
}

impl<Named, Aliased> OtherCompanions for Companions<Named, Aliased> {}

impl<F> Annotated<F> {
    pub fn confirm<Written: IsAnnotated<F>>(self, written: Written) -> (Written,) {
        (written,)
    }

    pub fn confirm_method<Found: IsTraits<F>>(self, _: Found) {}
}

impl Unrelated {
    pub fn confirm_method<Found>(self, _: Found) {}

    pub fn confirm<Written>(self, written: Written) -> (Written,) {
        (written,)
    }
}

/// The struct of an annotated function, which has that function's path.
pub trait Companion {}

impl<S: Companion> crate::linear::adjoint::probe::Probe<S> {
    /// No alias comes along with an import by name, so there only the paths can be compared. An
    /// optimised build folds that away.
    #[inline(always)]
    #[track_caller]
    pub fn own_function<F>(self, function: F) -> (F,) {
        expect_one_path(type_name::<S>(), type_name::<F>());
        (function,)
    }
}

#[inline(always)]
#[track_caller]
fn expect_one_path(companion: &str, function: &str) {
    let generics = function.strip_prefix(companion);
    assert!(
        generics.is_some_and(|rest| matches!(rest.as_bytes(), [] | [b'<', ..])),
        "cannot differentiate `{function}`, which hides `{companion}`; put `#[differentiable]` on \
         it, or rename one of the two"
    );
}

/// Asks nothing of a stand-in.
pub trait StandIn: Sized {
    #[inline(always)]
    fn own_function<F>(self, function: F) -> (F,) {
        (function,)
    }
}

impl<S> StandIn for crate::linear::adjoint::probe::Probe<S> {}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this loop: a method in it is named like an adaptor of iterators",
    label = "its items may come in another order",
    note = "give the method another name, or bind its result with `let` before the loop"
)]
pub trait Adaptor {}

macro_rules! adaptors {
    ($($Adaptor:ident)::+ <$($I:ident $(: $Bound:path)?),+>) => {
        #[diagnostic::do_not_recommend]
        impl<$($I $(: $Bound)?),+> Adaptor for $($Adaptor)::+<$($I),+> {}
    };
}

adaptors!(core::iter::Enumerate<I>);
adaptors!(core::iter::Rev<I>);
adaptors!(core::iter::Skip<I>);
adaptors!(core::iter::StepBy<I>);
adaptors!(core::iter::Take<I>);
adaptors!(core::iter::Zip<A, B>);
#[cfg(feature = "rayon")]
adaptors!(rayon::iter::Enumerate<I: rayon::iter::IndexedParallelIterator>);
#[cfg(feature = "rayon")]
adaptors!(rayon::iter::Zip<A: rayon::iter::IndexedParallelIterator, B: rayon::iter::IndexedParallelIterator>);
#[cfg(feature = "rayon")]
adaptors!(rayon::iter::Rev<I: rayon::iter::IndexedParallelIterator>);
#[cfg(feature = "rayon")]
adaptors!(rayon::iter::Skip<I>);
#[cfg(feature = "rayon")]
adaptors!(rayon::iter::StepBy<I: rayon::iter::IndexedParallelIterator>);
#[cfg(feature = "rayon")]
adaptors!(rayon::iter::Take<I>);

pub fn adaptor<A: Adaptor>(adaptor: A) -> (A,) {
    (adaptor,)
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this method: it is named like one of rayon's, and is not",
    label = "this gives no parallel iterator",
    note = "use `iter`, `chunks` or `windows`"
)]
#[cfg(feature = "rayon")]
pub trait Parallel {}
#[cfg(feature = "rayon")]
#[diagnostic::do_not_recommend]
impl<I: rayon::iter::ParallelIterator> Parallel for I {}

#[cfg(feature = "rayon")]
pub fn parallel<I: Parallel>(items: I) -> (I,) {
    (items,)
}
