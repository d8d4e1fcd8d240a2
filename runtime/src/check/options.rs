//! What a user may set.

/// The settings of a check. The defaults suit the precision and the size of each entry.
///
/// ```
/// let options = pullback::check::Options::new().step(1e-4).relative_tolerance(1e-3);
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options {
    pub(super) step: Option<f64>,
    pub(super) absolute: Option<f64>,
    pub(super) relative: Option<f64>,
    pub(super) seed: Option<u64>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes differences at one and two such steps to either side, in place of choosing a step
    /// for each entry. Where that would change an input's sign, they are shorter or to one side.
    ///
    /// # Panics
    /// Unless `step` is positive and finite.
    #[track_caller]
    pub fn step(self, step: f64) -> Self {
        assert!(step > 0.0 && step.is_finite(), "a step must be positive and finite, not {step}");
        Self { step: Some(step), ..self }
    }

    /// An entry passes if its error is at most `absolute + relative * |differences|`. The default
    /// for this part is the rounding noise of the differences.
    ///
    /// # Panics
    /// If `tolerance` is negative or NaN.
    #[track_caller]
    pub fn absolute_tolerance(self, tolerance: f64) -> Self {
        Self { absolute: Some(valid(tolerance)), ..self }
    }

    /// The other part of the tolerance. Its default is `1e-6` in `f64`, and the square root of the
    /// epsilon in a lower precision.
    ///
    /// # Panics
    /// If `tolerance` is negative or NaN.
    #[track_caller]
    pub fn relative_tolerance(self, tolerance: f64) -> Self {
        Self { relative: Some(valid(tolerance)), ..self }
    }

    /// Checks one random direction in each parameter, in place of every entry. The number of
    /// evaluations does not grow with the size, unless there is a wrong entry to find. The same
    /// `seed` gives the same directions.
    pub fn directional(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }
}

#[track_caller]
fn valid(tolerance: f64) -> f64 {
    assert!(tolerance >= 0.0, "a tolerance must be zero or more, not {tolerance}");
    tolerance
}
