//! Arithmetic on lists of floats.

use alloc::vec::Vec;
#[allow(unused_imports)] // Beside `std`, floats have these methods of their own.
use num_traits::Float as _;

pub(crate) use crate::data::zeros::{add_scaled, dot};

/// The Euclidean one, with no overflow or underflow on the way.
pub fn length(a: &[f64]) -> f64 {
    match a.iter().map(|a| a.abs()).max_by(f64::total_cmp).unwrap_or(0.0) {
        largest if largest == 0.0 || !largest.is_finite() => largest,
        largest => largest * a.iter().map(|a| (a / largest).powi(2)).sum::<f64>().sqrt(),
    }
}

/// Numbers near 1 and -1 with no pattern, so that no problem's structure is orthogonal to them.
pub fn scattered(count: usize) -> Vec<f64> {
    let mut state = 0x9E37_79B9_7F4A_7C15_u64;
    let next = |_| {
        state = (state ^ state >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9).wrapping_add(1);
        let centred = (state >> 11) as f64 / (1_u64 << 52) as f64 - 1.0;
        centred + 0.5_f64.copysign(centred)
    };
    (0..count).map(next).collect()
}
