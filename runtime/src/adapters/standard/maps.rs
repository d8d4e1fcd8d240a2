//! Methods of `HashMap` and `BTreeMap`. A pullback finds its entry by a copy of the key.

use super::conversions::Convert;
use super::indexing::Nothing;
use crate::data::keys::Key;
use crate::data::maps::Table;
use crate::data::slot::{NoDerivative, Opaque};
use crate::data::{Differentiable, Tangent, TangentOf};
use crate::linear::adjoint::lens::{Lens, Lent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::{carry, take};
use crate::linear::twins::call::{Call, Takes, Writes};
use crate::linear::twins::functions::Plain;
use alloc::collections::{BTreeMap, btree_map};
use alloc::vec::IntoIter;
use alloc::vec::Vec;
use core::borrow::Borrow;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
use core::ops::RangeBounds;
#[cfg(feature = "std")]
use std::collections::{HashMap, hash_map};

/// The key of an entry that was there, if the map is varied.
type Found<'t, M> = Option<&'t <M as Table>::Key>;
type Listed<'t, M> = &'t [<M as Table>::Key];
type Lends<'t, Back, M, const OPTIONAL: bool> =
    Lent<Back, Lens<'t, M, <M as Table>::Item, OPTIONAL>>;

fn found<'t, K: Key, Mode>(key: Option<&K>, call: Call<'t, Mode>) -> Option<&'t K::Owned> {
    key.filter(|_| call.wants(0)).map(|key| call.tape.own(key.owned_key()))
}

fn listed<'t, 'k, K: Key + 'k, Mode>(
    keys: impl Iterator<Item = &'k K>,
    call: Call<'t, Mode>,
) -> &'t [K::Owned] {
    call.tape.own::<Vec<_>>(keys.map(K::owned_key).collect())
}

fn lens<'t, M: Table, const OPTIONAL: bool>(
    key: Found<'t, M>,
    call: Call<'t, Writes>,
) -> Lens<'t, M, M::Item, OPTIONAL> {
    Lens::new(call.tape, move |map: Sink<M>| Some(map.open(())?.at(key?)))
}

/// What the macro writes in place of `entry` and of loops over a map.
pub trait MapForms<K, V> {
    fn entry_or_mut(&mut self, key: K, value: V) -> &mut V;
    fn entry_or_default_mut(&mut self, key: K) -> &mut V
    where
        V: Default;
    fn listed_entries(&self) -> Vec<(&K, &V)>;
    fn into_listed_entries(self) -> Vec<(K, V)>;
    fn listed_keys(&self) -> Vec<K>
    where
        K: Clone;
}

macro_rules! maps {
    ($($Rules:ident: $Map:ident<$($S:ident)?> in $module:ident, keyed by [$($Lookup:tt)*];)*) => {$(
        impl<K: $($Lookup)*, V $(, $S: BuildHasher)?> MapForms<K, V> for $Map<K, V $(, $S)?> {
            fn entry_or_mut(&mut self, key: K, value: V) -> &mut V {
                self.entry(key).or_insert(value)
            }
            fn entry_or_default_mut(&mut self, key: K) -> &mut V where V: Default {
                self.entry(key).or_default()
            }
            fn listed_entries(&self) -> Vec<(&K, &V)> {
                self.iter().collect()
            }
            fn into_listed_entries(self) -> Vec<(K, V)> {
                self.into_iter().collect()
            }
            fn listed_keys(&self) -> Vec<K> where K: Clone {
                self.keys().cloned().collect()
            }
        }

        impl<K: Key + Differentiable, V: Differentiable $(, $S: BuildHasher + Default)?, const N: usize>
            Convert<[(K, V); N]> for $Map<K, V $(, $S)?>
        {
            type Back<'t> = Build<TangentOf<Self>, [(K::Tangent, V::Tangent); N], Listed<'t, TangentOf<Self>>>;
            fn differentiable_convert<'t>(entries: [(K, V); N], call: Call<'t>) -> (Self, Self::Back<'t>) {
                let keys = listed(entries.iter().map(|(key, _)| key), call);
                (Self::from_iter(entries), Build::new(keys))
            }
        }

        maps!(@twins $Rules [$(, $S: BuildHasher)?] $Map<K, V $(, $S)?>, $Map<K::Owned, V::Tangent>, $module [$($Lookup)*]);
    )*};
    (@twins $Rules:ident [$($hasher:tt)*] $Map:ty, $M:ty, $module:ident [$($Lookup:tt)*]) => {
        extension! {
            $Rules<K: Key, V: Differentiable $($hasher)*> for $Map {
                fn differentiable_len(&self, _: Call) -> (usize, Nothing<$M>) {
                    (self.len(), Nothing::new())
                }

                fn differentiable_clear(&mut self, _: Call<Writes>) -> ((), Clear<$M>) {
                    (self.clear(), Clear::new())
                }

                fn differentiable_get['t, Q: $($Lookup)* + ?Sized](&self, key: &Q, call: Call<'t>)
                    -> (Option<&V>, Get<$M, Found<'t, $M>>)
                where [K: Borrow<Q>] {
                    let (key, value) = self.get_key_value(key).unzip();
                    (value, Get::new(found(key, call), false))
                }

                fn differentiable_get_mut['t, Q: $($Lookup)* + ?Sized](&mut self, key: &Q, call: Call<'t, Writes>)
                    -> (Option<&mut V>, Lends<'t, Reach<$M>, $M, true>)
                where [K: Borrow<Q>] {
                    let lens = lens(found(self.get_key_value(key).unzip().0, call), call);
                    (self.get_mut(key), Lent(Reach::new(), lens))
                }

                fn differentiable_remove['t, Q: $($Lookup)* + ?Sized](&mut self, key: &Q, call: Call<'t, Writes>)
                    -> (Option<V>, Get<$M, Found<'t, $M>>)
                where [K: Borrow<Q>] {
                    let (key, value) = self.remove_entry(key).unzip();
                    (value, Get::new(found(key.as_ref(), call), true))
                }

                fn differentiable_insert['t](&mut self, key: K, value: V, call: Call<'t, Writes>)
                    -> (Option<V>, Insert<$M, Found<'t, $M>>)
                {
                    let pullback = Insert::new(found(Some(&key), call));
                    (self.insert(key, value), pullback)
                }

                fn differentiable_entry_or_mut['t](&mut self, key: K, value: V, call: Call<'t, Writes>)
                    -> (&mut V, Lends<'t, Fill<$M, Found<'t, $M>>, $M, false>)
                {
                    let (kept, entry) = (found(Some(&key), call), self.entry(key));
                    let added = kept.filter(|_| matches!(entry, $module::Entry::Vacant(_)));
                    (entry.or_insert(value), Lent(Fill::new(added), lens(kept, call)))
                }

                fn differentiable_entry_or_default_mut['t](&mut self, key: K, call: Call<'t, Writes>)
                    -> (&mut V, Lends<'t, FillDefault<$M, Found<'t, $M>>, $M, false>)
                where [V: Default] {
                    let (kept, entry) = (found(Some(&key), call), self.entry(key));
                    let added = kept.filter(|_| matches!(entry, $module::Entry::Vacant(_)));
                    (entry.or_default(), Lent(FillDefault::new(added), lens(kept, call)))
                }

                fn differentiable_extend['t, const N: usize](&mut self, entries: [(K, V); N], call: Call<'t, Writes>)
                    -> ((), Extend<$M, [TangentOf<(K, V)>; N], Listed<'t, $M>>)
                where [K: Differentiable] {
                    let keys = listed(entries.iter().map(|(key, _)| key), call);
                    (self.extend(entries), Extend::new(keys))
                }

                fn differentiable_keys(&self, _: Call) -> ($module::Keys<'_, K, V>, Keys<$M>) {
                    (self.keys(), Keys::new())
                }

                fn differentiable_values['t](&self, call: Call<'t>)
                    -> (IntoIter<&V>, Values<$M, Listed<'t, $M>>)
                {
                    (Vec::from_iter(self.values()).into_iter(), Values::new(listed(self.keys(), call)))
                }

                fn differentiable_into_values['t](self, call: Call<'t, Takes>)
                    -> (IntoIter<V>, Values<$M, Listed<'t, $M>>)
                {
                    let (keys, values): (Vec<K>, Vec<V>) = self.into_iter().unzip();
                    (values.into_iter(), Values::new(listed(keys.iter(), call)))
                }

                fn differentiable_listed_entries['t](&self, call: Call<'t>)
                    -> (Vec<(&K, &V)>, Entries<$M, TangentOf<K>, Listed<'t, $M>>)
                where [K: Differentiable] {
                    (self.listed_entries(), Entries::new(listed(self.keys(), call)))
                }

                fn differentiable_into_listed_entries['t](self, call: Call<'t, Takes>)
                    -> (Vec<(K, V)>, Entries<$M, TangentOf<K>, Listed<'t, $M>>)
                where [K: Differentiable] {
                    let entries = self.into_listed_entries();
                    let keys = listed(entries.iter().map(|(key, _)| key), call);
                    (entries, Entries::new(keys))
                }
            }
        }
    };
}

#[cfg(feature = "std")]
maps! {
    HashMapRules: HashMap<S> in hash_map, keyed by [Eq + Hash];
}

maps! {
    BTreeMapRules: BTreeMap<> in btree_map, keyed by [Ord];
}

// These have no derivative. They serve a map that is a constant field of a varied value.
extension! {
    OrderedLookups<K: Ord, V> for BTreeMap<K, V> {
        fn differentiable_first_key_value(&self, _: Call) -> (Option<(&K, &V)>, Plain) {
            (self.first_key_value(), Plain)
        }

        fn differentiable_last_key_value(&self, _: Call) -> (Option<(&K, &V)>, Plain) {
            (self.last_key_value(), Plain)
        }

        fn differentiable_range[Q: Ord + ?Sized, R: RangeBounds<Q>](&self, range: R, _: Call)
            -> (btree_map::Range<'_, K, V>, Plain)
        where [K: Borrow<Q>] {
            (self.range(range), Plain)
        }
    }
}

/// A key on the tape, in a pullback that cannot name the tape's lifetime.
pub trait Kept<M: Table>: Copy {
    fn key(&self) -> Option<&M::Key>;
}

impl<M: Table> Kept<M> for Found<'_, M> {
    #[inline]
    fn key(&self) -> Option<&M::Key> {
        *self
    }
}

pullback! {
    /// Also for `remove`, after which the adjoint has no such entry.
    Get<M, K>(kept: K, removes: bool) where [M: Table, K: Kept<M>] |seed: Option<M::Item>, map: M, _: NoDerivative| {
        if let (Some(seed), Some(map), Some(key)) = (seed, map.open(()), kept.key()) {
            map.at(key).add_adjoint(seed);
        }
    } forwards {
        let (map, key) = (map.open(())?, kept.key()?);
        if removes { map.take_out(key) } else { Some(map.at(key).clone()) }
    }
}

pullback! {
    Clear<M>() where [M: Table] |(): (), map: M| {} forwards {
        take(map.open(()));
    }
}

pullback! {
    Reach<M>() where [M: Table] |(): (), _: M, _: NoDerivative| {} forwards {}
}

pullback! {
    Insert<M, K>(kept: K) where [M: Table, K: Kept<M>]
    |replaced: Option<M::Item>, map: M, _: NoDerivative, value: M::Item| {
        let (Some(map), Some(key)) = (map.open(()), kept.key()) else { return };
        if let Some(new) = map.take_out(key) {
            carry(value.open(()), new);
        }
        if let Some(replaced) = replaced {
            *map.at(key) = replaced;
        }
    } forwards {
        let (map, key) = (map.open(())?, kept.key()?);
        let replaced = map.take_out(key);
        *map.at(key) = value.copied();
        replaced
    }
}

pullback! {
    Fill<M, K>(added: K) where [M: Table, K: Kept<M>]
    |(): (), map: M, _: NoDerivative, value: M::Item| {
        if let Some(new) = map.open(()).and_then(|map| map.take_out(added.key()?)) {
            carry(value.open(()), new);
        }
    } forwards {
        if let (Some(map), Some(key)) = (map.open(()), added.key()) {
            *map.at(key) = value.copied();
        }
    }
}

pullback! {
    FillDefault<M, K>(added: K) where [M: Table, K: Kept<M>] |(): (), map: M, key: NoDerivative| {
        Fill::new(added).pull((), (map, key, Sink::None));
    } forwards {}
}

/// The adjoint of an array of entries.
pub trait Pairs<A>: Tangent {
    fn value_mut(&mut self, at: usize) -> &mut A;
}

impl<K: Tangent, A: Tangent, const N: usize> Pairs<A> for [(K, A); N] {
    #[inline]
    fn value_mut(&mut self, at: usize) -> &mut A {
        &mut self[at].1
    }
}

pullback! {
    /// Of entries with one key, the last is the one that stayed.
    Extend<M, P, L>(keys: L) where [M: Table, P: Pairs<M::Item>, L: AsRef<[M::Key]> + Copy]
    |(): (), map: M, entries: P| {
        let (Some(map), mut entries) = (map.open(()), entries.open(())) else { return };
        for (at, key) in keys.as_ref().iter().enumerate().rev() {
            if let (Some(new), Some(entries)) = (map.take_out(key), &mut entries) {
                entries.value_mut(at).add_adjoint(new);
            }
        }
    } forwards {
        let (Some(map), mut entries) = (map.open(()), entries.copied()) else { return };
        for (at, key) in keys.as_ref().iter().enumerate() {
            *map.at(key) = take(Some(entries.value_mut(at)));
        }
    }
}

pullback! {
    Build<M, P, L>(keys: L) where [M: Table, P: Pairs<M::Item>, L: AsRef<[M::Key]> + Copy]
    |seed: M, entries: P| {
        Extend::new(keys).pull((), (Sink::Exact(&mut { seed }), entries));
    } forwards {
        let mut map = seed;
        Extend::new(keys).push((), (Sink::Exact(&mut map), entries), None);
        map
    }
}

pullback! {
    Keys<M>() where [M: Table] |_: Opaque, _: M| {} forwards {
        Opaque
    }
}

pullback! {
    Values<M, L>(keys: L) where [M: Table, L: AsRef<[M::Key]> + Copy] |seed: Vec<M::Item>, map: M| {
        let Some(map) = map.open(()) else { return };
        keys.as_ref().iter().zip(seed).for_each(|(key, term)| map.at(key).add_adjoint(term));
    } forwards {
        map.open(()).map_or(seed, |map| keys.as_ref().iter().map(|key| map.at(key).clone()).collect())
    }
}

pullback! {
    Entries<M, K, L>(keys: L) where [K: Tangent, M: Table, L: AsRef<[M::Key]> + Copy]
    |seed: Vec<(K, M::Item)>, map: M| {
        Values::new(keys).pull(seed.into_iter().map(|(_, term)| term).collect(), (map,));
    } forwards {
        let values = Values::new(keys).push(Vec::new(), (map,), None);
        values.into_iter().map(|value| (K::lazy_zero(), value)).collect()
    }
}
