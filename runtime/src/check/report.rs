//! What a check found.

use super::comparison::Entry;
use crate::drivers::listing::Listing;
use alloc::string::String;
use alloc::vec::Vec;
#[cfg(feature = "ndarray")]
use {super::comparison::Kind, ndarray::Array2};

/// What a check found: each entry of the Jacobian, beside central differences.
///
/// Its `Display` names the worst entry. If the check failed, a table of the worst follows.
#[derive(Clone, Debug)]
#[must_use = "a report does not panic by itself: call `assert_passed`"]
pub struct Report {
    pub(super) names: Vec<&'static str>,
    pub(super) point: Listing,
    pub(super) value: Listing,
    pub(super) entries: Vec<Entry>,
    /// What is wrong, other than an entry.
    pub(super) faults: Vec<String>,
    pub(super) has_wrong_shape: bool,
    #[cfg_attr(not(feature = "ndarray"), expect(dead_code))]
    pub(super) is_directional: bool,
}

impl Report {
    /// The largest absolute difference: 0 if there are no entries, and NaN if any is NaN or a
    /// derivative has the wrong shape.
    pub fn max_error(&self) -> f64 {
        let errors = self.entries.iter().map(Entry::error);
        errors.chain(self.has_wrong_shape.then_some(f64::NAN)).max_by(f64::total_cmp).unwrap_or(0.0)
    }

    /// Whether every entry agrees as closely as differences in this precision can tell.
    pub fn passed(&self) -> bool {
        self.faults.is_empty() && self.entries.iter().all(Entry::passed)
    }

    /// The assertion for a test.
    ///
    /// # Panics
    /// With the table of the worst entries, unless the check [passed](Self::passed).
    #[track_caller]
    pub fn assert_passed(&self) {
        assert!(self.passed(), "the check of a derivative {self}");
    }
}

#[cfg(feature = "ndarray")]
impl Report {
    /// The Jacobians that were checked, one for each differentiable parameter. Rows are outputs and
    /// columns are inputs, both in the order of [`flatten`](crate::flatten).
    ///
    /// # Panics
    /// If the check was [directional](super::Options::directional).
    #[track_caller]
    pub fn theoretical(&self) -> Vec<Array2<f64>> {
        self.jacobians(|entry| entry.claimed)
    }

    /// The same Jacobians as [`theoretical`](Self::theoretical), by differences.
    ///
    /// # Panics
    /// If the check was [directional](super::Options::directional).
    #[track_caller]
    pub fn numerical(&self) -> Vec<Array2<f64>> {
        self.jacobians(|entry| entry.estimate.slope)
    }

    #[track_caller]
    fn jacobians(&self, read: fn(&Entry) -> f64) -> Vec<Array2<f64>> {
        assert!(!self.is_directional, "a directional check has no Jacobians");
        let height = self.value.floats.len();
        let entries = Vec::from_iter(self.entries.iter().filter(|it| it.kind == Kind::Reverse));
        let jacobian = |(_, inputs): &(_, core::ops::Range<usize>)| {
            let entry = |(row, at)| read(entries[(inputs.start + at) * height + row]);
            Array2::from_shape_fn((height, inputs.len()), entry)
        };
        self.point.parts.iter().map(jacobian).collect()
    }
}
