//! `HashMap` and `BTreeMap`, and their sets. An adjoint has no key that its map lacks, and what is
//! missing from it is zero.

use super::keys::{Key, OwnedKey};
use super::part::{Inside, Part, Span};
use super::perturb::step_part;
use super::slot::Opaque;
use super::{Differentiable, Inert, Perturb, Shape, Tangent, clones, fits, not_a_number};
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;
use core::convert::Infallible;
use core::mem;
#[cfg(feature = "std")]
use std::collections::HashMap;

/// The adjoint of a map.
pub trait Table: Tangent {
    type Key: OwnedKey;
    type Item: Tangent;
    fn at(&mut self, key: &Self::Key) -> &mut Self::Item;
    fn take_out(&mut self, key: &Self::Key) -> Option<Self::Item>;
}

/// Entries in the order of their keys, which a map shares with its tangent.
fn in_order<K: Ord, V>(entries: impl Iterator<Item = (K, V)>) -> impl Iterator<Item = V> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    entries.into_iter().map(|(_, value)| value)
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this loop over a map that holds varied values",
    label = "the macro cannot tell that this is a map",
    note = "bind it first, as in `let map: &HashMap<_, _> = &self.map;`, or loop over `keys()` or \
        `values()`"
)]
pub trait FloatFree {}

#[diagnostic::do_not_recommend]
impl<A: Inert> FloatFree for A {}

macro_rules! maps {
    ($($Map:ident $($S:ident)?;)*) => {$(
        impl<K: Key, V: Differentiable $(, $S)?> Differentiable for $Map<K, V $(, $S)?> {
            type Tangent = $Map<K::Owned, V::Tangent>;
            not_a_number!();
            clones!(V; |all, visitor| all.values().for_each(|value| value.visit_cloned(visitor)));
            fn filled_tangent(&self, entry: f64) -> Self::Tangent {
                self.iter().map(|(key, value)| (key.owned_key(), value.filled_tangent(entry))).collect()
            }
            fn fits_tangent(&self, tangent: &Self::Tangent) -> bool {
                let has = |(key, value): (&K, &V)| tangent.get(&key.owned_key()).is_some_and(|d| fits(value, d));
                self.len() == tangent.len() && self.iter().all(has)
            }
            fn shape_of_floats(&self) -> Shape {
                let entry = |(key, value): (&K, &V)| (format!("{:?}", key.owned_key()), value.shape_of_floats());
                Shape::Map(in_order(self.iter().map(|pair| (pair.0, entry(pair)))).collect())
            }
            fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
                in_order(self.iter()).for_each(|value| value.visit_floats(visitor));
            }
        }

        impl<K: Key, V: Perturb $(, $S)?> Perturb for $Map<K, V $(, $S)?> {
            fn perturb_floats(&mut self, change: &mut impl FnMut(f64) -> f64) {
                in_order(self.iter_mut()).for_each(|value| value.perturb_floats(change));
            }
            fn step_floats(&mut self, scale: f64, along: &Self::Slot) {
                self.iter_mut().for_each(|(key, value)| step_part(value, scale, &along[&key.owned_key()]));
            }
        }

        impl<K: OwnedKey, A: Tangent> Tangent for $Map<K, A> {
            #[inline]
            fn lazy_zero() -> Self {
                $Map::new()
            }
            fn add_adjoint(&mut self, mut term: Self) {
                if self.len() < term.len() {
                    mem::swap(self, &mut term);
                }
                for (key, term) in term {
                    self.entry(key).or_insert_with(A::lazy_zero).add_adjoint(term);
                }
            }
            #[inline]
            fn discard_adjoint(self) {
                self.into_values().for_each(A::discard_adjoint);
            }
        }

        impl<K: OwnedKey, A: Tangent> Table for $Map<K, A> {
            type Key = K;
            type Item = A;
            #[inline]
            fn at(&mut self, key: &K) -> &mut A {
                self.entry(key.clone()).or_insert_with(A::lazy_zero)
            }
            #[inline]
            fn take_out(&mut self, key: &K) -> Option<A> {
                self.remove(key)
            }
        }

        impl<K, A: Inert> Inert for $Map<K, A> {}

        /// With no other impl left, rustc would blame the key's type for a refusal of those below.
        impl<K, A> Part<Infallible> for $Map<K, A> {
            type Part = A;
            fn part(&mut self, never: Infallible) -> &mut A {
                match never {}
            }
        }

        maps!(@parts $Map: usize, Span, Opaque, Inside);
    )*};
    // A step that has no key can be taken only where there is no float to find.
    (@parts $Map:ident: $($Step:ty),*) => {$(
        impl<K, A: FloatFree> Part<$Step> for $Map<K, A> {
            type Part = Opaque;
            #[inline]
            fn part(&mut self, _: $Step) -> &mut Opaque {
                // A value of no size is never allocated.
                Box::leak(Box::new(Opaque))
            }
        }
    )*};
}

#[cfg(feature = "std")]
maps!(HashMap S;);
maps!(BTreeMap;);
