//! Steps from an adjoint to a part of it. They mirror indexing, fields and patterns.

use super::slot::{Kind, Opaque, Slot, grown};
use super::{ErrorTangent, Tangent};
use crate::tape::aside::rarely;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem;

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this access to a part of a value",
    label = "no derivative follows this access",
    note = "elements and ranges of slices, arrays and `Vec`, fields of tuples and derived types, \
        and the contents of `Option` and `Result` can be followed",
    note = "index a slice or a `Vec` with a `usize`, or write the range between the brackets",
    note = "on a type of yours, `iter`, `IntoIterator` and `Deref` cannot: use the field, or a \
        method of another name"
)]
pub trait Part<Key> {
    type Part: ?Sized;
    fn part(&mut self, key: Key) -> &mut Self::Part;

    /// The largest part of this kind, if it is at hand.
    #[inline(always)]
    fn all(&self) -> Option<&Self::Part> {
        None
    }

    /// False of a strided array, which has no slices.
    #[inline(always)]
    fn has_parts(&self) -> bool {
        true
    }
}

#[inline(always)]
#[allow(clippy::manual_map)] // Without optimisation, that would be two calls.
pub fn part<A: Part<K> + ?Sized, K>(whole: Option<&mut A>, key: K) -> Option<&mut A::Part> {
    if let Some(whole) = whole { Some(whole.part(key)) } else { None }
}

/// An element of a lazy vector, which grows to have it.
#[inline(always)]
pub fn element<A: Tangent>(all: &mut Vec<A>, at: usize) -> &mut A {
    if all.len() <= at {
        core::hint::cold_path();
        if at == all.len() && at != all.capacity() {
            // A loop that goes up does this in each turn.
            all.push(A::lazy_zero());
        } else {
            // By value, so that the vector does not escape and can stay in registers.
            let short = mem::take(all);
            mem::forget(mem::replace(all, rarely(move || grown(short, at.wrapping_add(1)))));
        }
        assert!(at < all.len());
    }
    #[allow(unsafe_code)]
    // SAFETY: it has been found to be long enough. The optimiser would test that again.
    unsafe {
        &mut *all.as_mut_ptr().add(at)
    }
}

/// Elements from a start up to an end.
#[derive(Clone, Copy)]
pub struct Span(pub usize, pub usize);

/// All elements but so many at the front and so many at the back.
#[derive(Clone, Copy)]
pub struct Trim(pub usize, pub usize);

/// The element with so many behind it.
#[derive(Clone, Copy)]
pub struct FromEnd(pub usize);

/// A field, by its place or by [`named`]. `VARIANT` is the name that a pattern or a literal gave
/// its type, which only an enum looks at.
#[derive(Clone, Copy)]
pub struct Field<const AT: u64, const VARIANT: u64 = 0>;

/// A name as a const argument: its FNV-1a hash.
pub const fn named(name: &str) -> u64 {
    let (mut hash, mut rest) = (0xcbf2_9ce4_8422_2325_u64, name.as_bytes());
    while let [byte, later @ ..] = rest {
        (hash, rest) = ((hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3), later);
    }
    hash
}

/// What the `..base` of a struct literal gives: all that the other fields have left.
#[derive(Clone, Copy)]
pub struct Rest;

impl<A: Tangent> Part<Rest> for A {
    type Part = A;
    #[inline(always)]
    fn part(&mut self, _: Rest) -> &mut A {
        self
    }
}

#[derive(Clone, Copy)]
pub struct FieldFromEnd<const BEHIND: usize, const VARIANT: u64 = 0>;

/// What `Some` or `Ok` holds.
#[derive(Clone, Copy)]
pub struct Payload;

/// What `Err` holds, which has an adjoint of this kind.
pub struct Error<A>(pub Kind<A>);

impl<A> Clone for Error<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Error<A> {}

macro_rules! part {
    ([$($generics:tt)*] $whole:ty, $key:ty => $part:ty, |$this:ident, $at:pat_param| $body:expr $(, $all:ident)?) => {
        impl<A: Tangent, $($generics)*> Part<$key> for $whole {
            type Part = $part;
            #[inline(always)]
            fn part(&mut self, $at: $key) -> &mut $part {
                let $this = self;
                $body
            }
            $(#[inline]
            fn $all(&self) -> Option<&$part> {
                Some(self)
            })?
        }
    };
}

macro_rules! parts_of_known_length {
    ($generics:tt $whole:ty) => {
        part!($generics $whole, usize => A, |all, at| &mut all[at]);
        part!($generics $whole, Span => [A], |all, Span(start, end)| &mut all[start..end], all);
        part!($generics $whole, FromEnd => A, |all, FromEnd(behind)| {
            let at = all.len() - 1 - behind;
            &mut all[at]
        });
        part!($generics $whole, Trim => [A], |all, Trim(front, back)| {
            let end = all.len() - back;
            &mut all[front..end]
        });
    };
}
parts_of_known_length!([][A]);
parts_of_known_length!([const N: usize] [A; N]);

// A lazy vector does not know its end, so it is counted from the front only.
part!([] Vec<A>, usize => A, |all, at| element(all, at));
part!([] Vec<A>, Span => [A], |all, Span(start, end)| &mut <[A]>::fit(all, end)[start..], all);

part!([] Option<A>, Payload => A, |option, _| option.get_or_insert_with(A::lazy_zero));

// As a loop over an `Option` sees it.
part!([] Option<A>, usize => A, |option, _| option.part(Payload));
part!([] Option<A>, Span => [A], |option, _| core::slice::from_mut(option.part(Payload)));

part!([] Result<A, ErrorTangent>, Payload => A, |result, _| {
    if result.is_err() {
        *result = Ok(A::lazy_zero());
    }
    result.as_mut().expect("it was just made `Ok`")
});

part!([E: Tangent] Result<A, ErrorTangent>, Error<E> => E, |result, _| {
    if result.is_ok() {
        *result = Self::lazy_zero();
    }
    result.as_mut().expect_err("it was just made `Err`").typed()
});

impl<K> Part<K> for Opaque {
    type Part = Opaque;
    #[inline(always)]
    fn part(&mut self, _: K) -> &mut Opaque {
        self
    }
}

// The parts of text and of integers.
macro_rules! parts_of_nothing {
    ($([$($generics:tt)*] $key:ty),*) => {$(
        impl<$($generics)*> Part<$key> for () {
            type Part = ();
            #[inline(always)]
            fn part(&mut self, _: $key) -> &mut () {
                self
            }
        }
    )*};
}

parts_of_nothing!([] usize, [] Span, [] Trim, [] FromEnd, [] Opaque, [] Payload);

impl<A: Tangent> Part<Error<Opaque>> for Result<A, ErrorTangent> {
    type Part = Opaque;
    #[inline(always)]
    fn part(&mut self, _: Error<Opaque>) -> &mut Opaque {
        // A value of no size is never allocated.
        Box::leak(Box::new(Opaque))
    }
}

/// The key for what a returned `Option` holds, or else for that in a returned `&mut Option`.
#[derive(Clone, Copy)]
pub struct Inside;
