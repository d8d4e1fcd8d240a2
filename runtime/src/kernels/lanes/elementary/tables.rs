//! Constants to twice the precision of `f64`, and the tables that are cut from them.

use crate::kernels::simd::Table;
use core::f64::consts;

/// The nearest `f64` to a number, and the nearest to what is left.
type Exact = [f64; 2];

const LN_2: Exact = [consts::LN_2, 2.3190468138462996e-17];

/// `2^(i / 8)`.
const ROOTS: [Exact; 8] = [
    [1.0, 0.0],
    [1.0905077326652577, -3.046782079812471e-17],
    [1.189207115002721, 3.982015231465646e-17],
    [1.2968395546510096, 2.5382502794888315e-17],
    [consts::SQRT_2, -9.667293313452913e-17],
    [1.5422108254079407, 7.949834809697621e-17],
    [1.681792830507429, 8.199010020581497e-17],
    [1.8340080864093424, 3.283107224245627e-17],
];

/// About `64 / (1 + i / 16)`. These have so few bits that for any `z` that rounds to `1 + i / 16`,
/// `z * SIXTY_FOURTHS[i] / 64 - 1` is a float.
const SIXTY_FOURTHS: [u8; 16] = [64, 60, 57, 54, 51, 49, 46, 44, 43, 41, 39, 38, 37, 35, 34, 33];

/// `ln(64 / SIXTY_FOURTHS[i])`.
const LOGARITHMS: [Exact; 16] = [
    [0.0, 0.0],
    [0.06453852113757118, -6.470486661692933e-18],
    [0.1158318155251217, 4.338484369808096e-18],
    [0.16989903679539747, -4.868008764439071e-19],
    [0.22705745063534608, 9.551415762738488e-18],
    [0.26706278524904525, -7.32891532732017e-18],
    [0.33024168687057687, -1.0828321637483858e-17],
    [0.3746934494414107, -3.9243112288632396e-18],
    [0.39768296766610944, -1.067457448873493e-17],
    [0.44531101665536404, 7.867102101536607e-18],
    [0.4953214372300254, 1.0369273765482855e-17],
    [0.5212969236332861, 2.9212921959474365e-17],
    [0.5479651707154474, 4.2703624971069435e-17],
    [0.6035350218702582, -2.6893870159130116e-17],
    [0.6325225587435105, -2.1085297878853066e-17],
    [0.6623755218931916, 2.21472949355624e-17],
];

/// Constants for `f32` and for `f64`, as [`Vector::either`](super::vector::Vector::either) takes.
type Either = [f64; 2];

const fn nearest([high, _]: Exact) -> Either {
    [high as f32 as f64, high]
}

/// Few enough bits that these times any exponent, and sums of such products, are exact.
const fn coarse([high, _]: Exact) -> Either {
    const fn multiple(x: f64, bits: u32) -> f64 {
        let unit = (1_u64 << bits) as f64;
        (x * unit + 0.5) as u64 as f64 / unit
    }
    [multiple(high, 16), multiple(high, 38)]
}

/// What is left of a number after `part`.
const fn rest([high, low]: Exact, [single, double]: Either) -> Either {
    [high - single + low, high - double + low]
}

macro_rules! table {
    (|$row:ident| $entry:expr) => {{
        let (mut table, mut $row) = (Table { double: [0.0; _], single: [0.0; _] }, 0);
        while $row < table.double.len() {
            let [single, double]: Either = $entry;
            (table.single[$row], table.double[$row]) = (single as f32, double);
            $row += 1;
        }
        table
    }};
}

/// ln 2 as a high and a low part.
pub const LN_2_NEAREST: [Either; 2] = [nearest(LN_2), rest(LN_2, nearest(LN_2))];
pub const LN_2_COARSE: [Either; 2] = [coarse(LN_2), rest(LN_2, coarse(LN_2))];
/// Short enough to multiply by the eighths of an exponent too.
pub const LN_2_SHORT: [Either; 2] = {
    let high = [2839.0 / 4096.0, coarse(LN_2)[1]];
    [high, rest(LN_2, high)]
};

pub const ROOT: Table<8> = table!(|i| nearest(ROOTS[i]));
/// The relative error of each [`ROOT`].
pub const ROOT_ERROR: Table<8> = table!(|i| {
    let [single, double] = rest(ROOTS[i], nearest(ROOTS[i]));
    [single / ROOTS[i][0], double / ROOTS[i][0]]
});

pub const INVERSE: Table<16> = table!(|i| [SIXTY_FOURTHS[i] as f64 / 64.0; 2]);
/// Minus the logarithm of each [`INVERSE`], in two parts.
pub const LOGARITHM_HIGH: Table<16> = table!(|i| coarse(LOGARITHMS[i]));
pub const LOGARITHM_LOW: Table<16> = table!(|i| rest(LOGARITHMS[i], coarse(LOGARITHMS[i])));
