//! Whether a call that runs as it was written could keep a varied float where it is read again.
//!
//! No trait says that a type holds no lock, so each is placed on a scale of what is known of it.

use super::adjoint::probe::Probe;
use super::proofs::any_value;
use super::proofs::items::Companion;
use super::proofs::lookup::{Lacking, Present};
use super::twins::gate::{InertData, Open, Shut};
use crate::data::Differentiable;
use crate::data::slot::{Kind, Opaque, kind};
use alloc::{boxed::Box, rc::Rc, sync::Arc, vec::Vec};
use core::cell::{Cell, OnceCell, RefCell};
use core::marker::PhantomData;
use core::ops::Deref;
use core::panic::{RefUnwindSafe, UnwindSafe};

/// Data with no skipped field that could be a cell, a lock or a channel. The derive takes this auto
/// trait from the tangent of any other, since no ordinary trait could follow a recursive type.
pub trait Complete {}
impl<T: Differentiable<Tangent: RefUnwindSafe> + ?Sized> Complete for T {}

/// No lock, channel or atomic can be compared.
pub trait Comparable {}
impl<T: PartialEq + Sync + RefUnwindSafe + ?Sized> Comparable for T {}

/// What is shared state, although the auto traits pass it.
pub trait Lock {}

macro_rules! locks {
    ($([$($generics:tt)*] $lock:ty),* $(,)?) => {$(impl<$($generics)*> Lock for $lock {})*};
}

locks! {
    [T: ?Sized] *mut T, [T: ?Sized] *const T, [T: ?Sized] core::ptr::NonNull<T>,
    [T: Lock + ?Sized] &T, [T: Lock + ?Sized] &mut T, [T: Lock + ?Sized] Box<T>,
    [T: Lock + ?Sized] Rc<T>, [T: Lock] Option<T>, [T: Lock] Vec<T>, [T: Lock] [T],
    [T: Lock, const N: usize] [T; N],
}

#[cfg(feature = "std")]
mod threaded {
    use super::Lock;
    use std::sync::{self, atomic, mpsc};

    locks! {
        [T: ?Sized] sync::Mutex<T>, [T: ?Sized] sync::MutexGuard<'_, T>, [T: ?Sized] sync::RwLock<T>,
        [T: ?Sized] sync::RwLockWriteGuard<'_, T>, [T] mpsc::Sender<T>, [T] mpsc::SyncSender<T>,
        [T] mpsc::Receiver<T>, [T] std::thread::LocalKey<T>, [] atomic::AtomicU32,
        [T: Lock + ?Sized] sync::Arc<T>, [T: Lock, F] sync::LazyLock<T, F>,
    }

    #[cfg(target_has_atomic = "64")]
    locks!([] atomic::AtomicU64);
}

/// It can hold no shared state.
pub struct Plain;
/// It holds no cell. A lock in a field would not show.
pub struct NoCell;
/// As [`NoCell`], and it holds a `&mut`.
pub struct Borrowing;
/// Differentiable data, of which the auto traits say nothing in generic code.
pub struct AnyData;
pub struct Shared;

/// Method lookup finds what a `&mut` points at, or else the receiver itself, as for a mutable view.
pub trait Borrower {
    fn borrowed_or_viewing(&mut self) -> &mut Self {
        self
    }
}

impl<T: ?Sized> Borrower for T {}

/// Method lookup goes down these until the bounds of one hold.
pub struct Tier<T: ?Sized, const AT: u8>(PhantomData<Probe<T>>);

pub fn tiers<T: ?Sized>(_: &T) -> Tier<T, 0> {
    any_value()
}

macro_rules! tiers {
    ($($at:literal: [$($bounds:tt)*] => $Known:ident;)*) => {$(
        impl<T: ?Sized> Deref for Tier<T, $at> {
            type Target = Tier<T, { $at + 1 }>;
            fn deref(&self) -> &Self::Target {
                any_value()
            }
        }

        impl<T: ?Sized + $($bounds)*> Tier<T, $at> {
            pub fn sharing(&self) -> $Known {
                any_value()
            }
        }
    )*};
}

tiers! {
    0: [Complete] => Plain;
    1: [Comparable] => Plain;
    2: [Lock] => Shared;
    3: [RefUnwindSafe + UnwindSafe] => NoCell;
    4: [RefUnwindSafe] => Borrowing;
    5: [Differentiable] => AnyData;
    6: [] => Shared;
}

/// Only a [`Plain`] type will do.
pub struct Strict;

/// A type is refused only if it shows shared state.
pub struct Lenient<const MAY_BORROW: bool, const IS_GENERIC: bool>;

#[diagnostic::on_unimplemented(
    message = "cannot differentiate: a varied value may be stored through this",
    label = "a call without a derivative could keep it here, to be read again later",
    note = "if the call only tests or reports the value, pass it `stop_gradient(value)`",
    note = "a type of yours shows that it holds no lock by deriving `PartialEq`",
    note = "else put `#[differentiable]` on what is called, and keep the value in a variable or a \
            `&mut` parameter"
)]
pub trait KeepsNothing {}

macro_rules! allowed {
    ($([$($generics:tt)*] $case:ty),* $(,)?) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> KeepsNothing for $case {}
    )*};
}

allowed! {
    [Known, Demand] (Shut, Known, Demand),
    [Demand] (Open, Plain, Demand),
    [const B: bool, const G: bool] (Open, NoCell, Lenient<B, G>),
    [const G: bool] (Open, Borrowing, Lenient<true, G>),
    [const B: bool] (Open, AnyData, Lenient<B, true>),
}

/// `Leak` is [`Open`] if a call without a derivative is given a varied float. The three come as one
/// value, so that none is inferred from the others.
pub fn keeps_nothing<Leak, Known, Demand>(_: (Leak, Known, Demand))
where
    (Leak, Known, Demand): KeepsNothing,
{
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate: this may give back a varied value that an earlier plain call \
               was given, and could have stored in a static",
    label = "the derivative would be lost here",
    note = "if it does not, write `stop_gradient` around it, or put `#[differentiable]` on either \
            function",
    note = "else pass the value as an argument"
)]
pub trait RecallsNothing {}
#[diagnostic::do_not_recommend]
impl RecallsNothing for Shut {}

pub fn recalls_nothing(_: impl RecallsNothing) {}

/// Some annotated function gives the part `Key` of this type to a plain call, beside a varied value.
///
/// That function has the impl in its body, with a `Site` of its own. So another function finds it
/// through any calls that lie between them, without a trace in their signatures.
/// It counts only if that part `MAY_SHARE`.
pub trait Handed<Site, Key, const MAY_SHARE: bool = true> {}

pub struct Within<Site>(Site);

macro_rules! holders {
    ($([$($generics:tt)*] $holder:ty),* $(,)?) => {$(
        impl<Site, Key, T: Handed<Site, Key> $($generics)*> Handed<Within<Site>, Key> for $holder {}
    )*};
}

holders! {
    [+ ?Sized] &T, [+ ?Sized] &mut T, [+ ?Sized] Box<T>, [+ ?Sized] Rc<T>, [+ ?Sized] Arc<T>,
    [] Option<T>, [] Vec<T>, [] [T], [, const N: usize] [T; N],
}

/// The key that any part of a value has, besides its own.
pub struct AnyPart;

/// All statics, as a value whose fields are named after the functions that may store in them.
pub struct Statics;

/// A plain call reads from a value that is `Known`, which is the part `Key` of a `T`.
pub struct Reading<Leak, Known, T: ?Sized, Key>(PhantomData<(Leak, Known, Probe<T>, Key)>);

pub fn reading<Leak, Known, T: ?Sized, Key>(
    _: (Leak, Known, &T, Key),
) -> Reading<Leak, Known, T, Key> {
    any_value()
}

pub trait Classified {
    const IS_PLAIN: bool = false;
}

impl Classified for Plain {
    const IS_PLAIN: bool = true;
}

impl<K: MayShare> Classified for K {}

/// What is known of a part of a `T`, as a constant.
pub const fn may_share<T: ?Sized, K: Classified>(_: fn(&T) -> K) -> bool {
    !K::IS_PLAIN
}

pub trait MayShare {}
impl MayShare for NoCell {}
impl MayShare for Borrowing {}
impl MayShare for AnyData {}
impl MayShare for Shared {}

/// `Site` cannot be inferred if there are several. So this applies only where an error follows.
pub trait FindsHanded<Site>: Sized {
    fn finds_handed(self) -> Open {
        Open
    }
}

impl<Site, Known: MayShare, T: Handed<Site, Key> + ?Sized, Key> FindsHanded<Site>
    for Reading<Open, Known, T, Key>
{
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate: this may give back a varied value that another annotated \
               function gave to a plain call",
    label = "that call could have stored it in this, and the derivative would be lost here",
    note = "a type of yours shows that it holds no lock by deriving `PartialEq`",
    note = "else pass that call `stop_gradient(value)`, or put `#[differentiable]` on what is \
            called here"
)]
pub trait ReadsNothing {}
#[diagnostic::do_not_recommend]
impl ReadsNothing for Shut {}

pub fn reads_nothing(_: impl ReadsNothing) {}

/// Each of these questions is answered by its inherent method where the bounds hold.
pub struct Question<T: ?Sized>(PhantomData<Probe<T>>);

pub fn question<T: ?Sized>(_: &T) -> Question<T> {
    any_value()
}

pub fn about<T>() -> Question<T> {
    any_value()
}

impl<T: InertData + ?Sized> Question<T> {
    pub fn holds_floats(self) -> Shut {
        Shut
    }
}

/// A cell or a lock, or what points at one.
pub trait Store {
    type Contents: ?Sized;
}

macro_rules! stores {
    ($Contents:ty: $([$($generics:tt)*] $store:ty),* $(,)?) => {$(
        impl<$($generics)*> Store for $store {
            type Contents = $Contents;
        }
    )*};
}

stores!(T: [T: ?Sized] Cell<T>, [T: ?Sized] RefCell<T>, [T] OnceCell<T>, [T: ?Sized] *mut T);
#[cfg(feature = "std")]
stores! {
    T: [T: ?Sized] std::sync::Mutex<T>, [T: ?Sized] std::sync::RwLock<T>, [T] std::sync::OnceLock<T>,
    [T] std::sync::mpsc::Sender<T>, [T] std::sync::mpsc::SyncSender<T>,
}
stores! {
    T::Contents: [T: Store + ?Sized] &T, [T: Store + ?Sized] &mut T, [T: Store + ?Sized] Box<T>,
    [T: Store + ?Sized] Rc<T>, [T: Store + ?Sized] Arc<T>, [T: Store] Option<T>, [T: Store] Vec<T>,
    [T: Store] [T], [T: Store, const N: usize] [T; N],
}

impl<T: Store<Contents: Differentiable>> Question<T> {
    pub fn contents(self) -> Kind<<T::Contents as Differentiable>::Tangent> {
        kind()
    }
}

/// The methods of a float keep nothing.
pub trait BareFloat {}
impl BareFloat for f32 {}
impl BareFloat for f64 {}
impl<T: BareFloat> BareFloat for &T {}

impl<T: BareFloat> Question<T> {
    pub fn unless_float(self) -> Shut {
        Shut
    }
}

impl<T: Companion> Question<T> {
    pub fn is_unannotated(self) -> Shut {
        Shut
    }
}

/// A container or an iterator, whose methods run no code of the user's that is out of sight.
impl<T: ?Sized> Question<T>
where
    for<'a> &'a T: IntoIterator,
{
    pub fn unless_container(self) -> Shut {
        Shut
    }
}

pub trait Iterable: Sized {
    fn unless_container(self) -> Shut {
        Shut
    }
}

impl<T: IntoIterator> Iterable for Question<T> {}

pub trait Unanswered {
    fn contents(&self) -> Kind<Opaque> {
        kind()
    }

    fn finds_handed(&self) -> Shut {
        Shut
    }

    fn holds_floats(&self) -> Open {
        Open
    }

    fn is_unannotated(&self) -> Open {
        Open
    }

    fn unless_float(&self) -> Open {
        Open
    }

    fn unless_container(&self) -> Open {
        Open
    }
}

impl<T: ?Sized> Unanswered for Question<T> {}
impl<Leak, Known, T: ?Sized, Key> Unanswered for Reading<Leak, Known, T, Key> {}

impl Lacking {
    pub fn is_unannotated(self) -> Open {
        Open
    }
}

/// An annotated method has had its own calls checked.
impl<M, Origin> Present<M, Origin> {
    pub fn is_unannotated(self) -> Shut {
        Shut
    }
}
