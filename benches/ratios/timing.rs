//! Times a function and its two gradients against each other, once they are known to agree.

use crate::support::{assert_close, least_times};
use std::hint::black_box;

/// Seconds per call.
#[derive(Clone, Copy)]
pub struct Times {
    pub function: f64,
    pub generated: f64,
    pub by_hand: f64,
}

/// `parts` splits a gradient by parameter, so that each is compared on its own scale.
pub fn compare<G>(
    function: impl Fn() -> f64,
    generated: impl Fn() -> (f64, G),
    by_hand: impl Fn() -> (f64, G),
    parts: impl Fn(G) -> Vec<Vec<f64>>,
) -> Times {
    let (value, ours, theirs) = (function(), generated(), by_hand());
    assert_close("generated value", &[ours.0], &[value]);
    assert_close("hand-written value", &[theirs.0], &[value]);
    for (i, (a, b)) in parts(ours.1).iter().zip(&parts(theirs.1)).enumerate() {
        assert_close(&format!("gradient of parameter {i}"), a, b);
    }

    let [function, generated, by_hand] = least_times(
        4,
        [&|| _ = black_box(function()), &|| _ = black_box(generated()), &|| {
            _ = black_box(by_hand())
        }],
    );
    Times { function, generated, by_hand }
}
