//! Lists the items of a field that the macro takes for a map, if it is some other collection.

use crate::data::Differentiable;
use crate::linear::twins::call::Call;
use crate::linear::twins::casts::Converted;
use alloc::collections::{BTreeSet, VecDeque};
use alloc::vec::Vec;
#[cfg(feature = "std")]
use std::collections::HashSet;

pub trait Pairs<T> {
    fn listed_entries(&self) -> Vec<&T>;
}

macro_rules! pairs {
    ($($Collection:ty),*) => {$(
        impl<T> Pairs<T> for $Collection {
            fn listed_entries(&self) -> Vec<&T> {
                self.iter().collect()
            }
        }
    )*};
}

pairs!([T], VecDeque<T>, Option<T>, BTreeSet<T>);
#[cfg(feature = "std")]
pairs!(HashSet<T>);

macro_rules! listed_pairs {
    ($($Rule:ident for $Sequence:ty),*) => {$(
        extension! {
            $Rule<T: Differentiable> for $Sequence {
                fn differentiable_listed_entries(&self, _: Call)
                    -> (Vec<&T>, Converted<<$Sequence as Differentiable>::Slot, Vec<T::Tangent>, usize>)
                {
                    (self.listed_entries(), Converted::new(self.len()))
                }
            }
        }
    )*};
}

listed_pairs!(SlicePairs for [T], QueuePairs for VecDeque<T>);
