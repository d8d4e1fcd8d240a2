//! The keys of maps and sets. A tangent borrows nothing, so it has an owned copy of each key.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt::Debug;
use core::hash::Hash;

/// A type of yours that can be the key of a differentiable `HashMap` or `BTreeMap`.
///
/// Integers, `bool`, `char` and strings already can, as can tuples, arrays, `Vec` and `Option` of
/// keys. The order is that in which [`flatten`](crate::flatten) lists a map's values.
///
/// ```
/// #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
/// enum Species {
///     Hare,
///     Lynx,
/// }
///
/// impl pullback::MapKey for Species {}
/// ```
pub trait MapKey: Clone + Debug + Ord + Hash + Send + Sync + 'static {}

/// A key, or what one is looked up by. Its owned form has the same order.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate a map with keys of type `{Self}`",
    note = "for a type of yours, write `impl pullback::MapKey for {Self} {{}}`"
)]
pub trait Key: Ord + Hash {
    type Owned: OwnedKey;
    fn owned_key(&self) -> Self::Owned;
}

pub trait OwnedKey: Key<Owned = Self> + Clone + Debug + Send + Sync + 'static {}

impl<K: Key<Owned = K> + Clone + Debug + Send + Sync + 'static> OwnedKey for K {}

#[diagnostic::do_not_recommend]
impl<K: MapKey> Key for K {
    type Owned = K;
    #[inline]
    fn owned_key(&self) -> K {
        self.clone()
    }
}

macro_rules! map_keys {
    ($($key:ty),*) => { $(impl MapKey for $key {})* };
}
map_keys!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, bool, char, String);

macro_rules! keys {
    ($([$($generics:tt)*] $($key:ty),+ => $owned:ty, |$this:ident| $body:expr;)*) => {$(
        keys!(@each [$($generics)*] $owned, $this $body, $($key),+);
    )*};
    (@each $generics:tt $owned:ty, $this:ident $body:expr, $($key:ty),+) => {$(
        keys!(@one $generics $owned, $this $body, $key);
    )+};
    (@one [$($generics:tt)*] $owned:ty, $this:ident $body:expr, $key:ty) => {
        impl<$($generics)*> Key for $key {
            type Owned = $owned;
            #[inline]
            fn owned_key(&self) -> $owned {
                let $this = self;
                $body
            }
        }
    };
}

keys! {
    [] str, &str, &String, Box<str>, Rc<str>, Arc<str>, Cow<'_, str> => String, |text| text[..].into();
    [K: Key] [K], &[K], Vec<K> => Vec<K::Owned>, |all| all.iter().map(K::owned_key).collect();
    [K: Key, const N: usize] [K; N] => [K::Owned; N], |all| all.each_ref().map(K::owned_key);
    [K: Key] Option<K> => Option<K::Owned>, |key| key.as_ref().map(K::owned_key);
    [A: Key, B: Key] (A, B) => (A::Owned, B::Owned), |key| (key.0.owned_key(), key.1.owned_key());
    [A: Key, B: Key, C: Key] (A, B, C) => (A::Owned, B::Owned, C::Owned),
        |key| (key.0.owned_key(), key.1.owned_key(), key.2.owned_key());
}
