//! The geometry of vectors of two to four floats.

use super::series::sine_ratio;

pullback_macros::definitions! {
    #[linear]
    pub fn same<const N: usize>(v: [f64; N]) -> [f64; N] { v }

    #[linear]
    pub fn add<const N: usize>(mut a: [f64; N], b: [f64; N]) -> [f64; N] {
        for i in 0..N { a[i] += b[i]; }
        a
    }

    #[linear]
    pub fn subtract<const N: usize>(mut a: [f64; N], b: [f64; N]) -> [f64; N] {
        for i in 0..N { a[i] -= b[i]; }
        a
    }

    #[linear]
    pub fn negate<const N: usize>(v: [f64; N]) -> [f64; N] { scale(v, -1.0) }

    pub fn scale<const N: usize>(mut v: [f64; N], factor: f64) -> [f64; N] {
        for i in 0..N { v[i] *= factor; }
        v
    }

    pub fn scale_by<const N: usize>(factor: f64, v: [f64; N]) -> [f64; N] { scale(v, factor) }

    pub fn unscale<const N: usize>(mut v: [f64; N], divisor: f64) -> [f64; N] {
        for i in 0..N { v[i] /= divisor; }
        v
    }

    pub fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
        let mut sum = 0.0;
        for i in 0..N { sum += a[i] * b[i]; }
        sum
    }

    pub fn length_squared<const N: usize>(v: [f64; N]) -> f64 { dot(v, v) }

    pub fn length<const N: usize>(v: [f64; N]) -> f64 { dot(v, v).sqrt() }

    pub fn normalize<const N: usize>(v: [f64; N]) -> [f64; N] { unscale(v, length(v)) }

    pub fn lerp<const N: usize>(a: [f64; N], b: [f64; N], t: f64) -> [f64; N] {
        add(scale(a, 1.0 - t), scale(b, t))
    }

    pub fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    }

    pub fn perp_dot(a: [f64; 2], b: [f64; 2]) -> f64 { a[0] * b[1] - a[1] * b[0] }

    #[linear]
    pub fn perp(v: [f64; 2]) -> [f64; 2] { [-v[1], v[0]] }

    pub fn length_recip<const N: usize>(v: [f64; N]) -> f64 { 1.0 / length(v) }

    pub fn distance<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 { length(subtract(a, b)) }

    pub fn distance_squared<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
        length_squared(subtract(a, b))
    }

    pub fn normalize_and_length<const N: usize>(v: [f64; N]) -> ([f64; N], f64) {
        (normalize_or(v, [0.0; N]), length(v))
    }

    pub fn normalize_or<const N: usize>(v: [f64; N], fallback: [f64; N]) -> [f64; N] {
        if length_squared(v).is_normal() { normalize(v) } else { fallback }
    }

    pub fn normalize_or_zero<const N: usize>(v: [f64; N]) -> [f64; N] { normalize_or(v, [0.0; N]) }

    pub fn clamp_length<const N: usize>(v: [f64; N], least: f64, most: f64) -> [f64; N] {
        let own = length(v);
        if own < least || own > most { scale(v, own.clamp(least, most) / own) } else { v }
    }

    pub fn clamp_length_max<const N: usize>(v: [f64; N], most: f64) -> [f64; N] {
        clamp_length(v, 0.0, most.abs())
    }

    pub fn clamp_length_min<const N: usize>(v: [f64; N], least: f64) -> [f64; N] {
        clamp_length(v, least.abs(), f64::INFINITY)
    }

    #[linear]
    pub fn midpoint<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] { lerp(a, b, 0.5) }

    pub fn project_onto<const N: usize>(v: [f64; N], onto: [f64; N]) -> [f64; N] {
        scale(onto, dot(v, onto) / length_squared(onto))
    }

    pub fn reject_from<const N: usize>(v: [f64; N], from: [f64; N]) -> [f64; N] {
        subtract(v, project_onto(v, from))
    }

    pub fn project_onto_unit<const N: usize>(v: [f64; N], unit: [f64; N]) -> [f64; N] {
        scale(unit, dot(v, unit))
    }

    pub fn reject_from_unit<const N: usize>(v: [f64; N], unit: [f64; N]) -> [f64; N] {
        subtract(v, project_onto_unit(v, unit))
    }

    pub fn reflect<const N: usize>(v: [f64; N], normal: [f64; N]) -> [f64; N] {
        subtract(v, scale(normal, 2.0 * dot(v, normal)))
    }

    pub fn refract<const N: usize>(v: [f64; N], normal: [f64; N], eta: f64) -> [f64; N] {
        let cosine = dot(normal, v);
        let square = 1.0 - eta * eta * (1.0 - cosine * cosine);
        if square < 0.0 {
            return [0.0; N];
        }
        subtract(scale(v, eta), scale(normal, eta * cosine + square.sqrt()))
    }

    /// An arc cosine would lose its digits where the two are nearly parallel.
    pub fn angle<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
        let (a, b) = (normalize(a), normalize(b));
        2.0 * distance(a, b).atan2(length(add(a, b)))
    }

    pub fn signed_angle(a: [f64; 2], b: [f64; 2]) -> f64 { perp_dot(a, b).atan2(dot(a, b)) }

    pub fn slerp<const N: usize>(a: [f64; N], b: [f64; N], t: f64) -> [f64; N] {
        let cosine = dot(a, b);
        add(scale(a, sine_ratio(1.0 - t, cosine)), scale(b, sine_ratio(t, cosine)))
    }

    /// As many of its entries as fit, and then zeros.
    #[linear]
    pub fn resized<const N: usize, const M: usize>(v: [f64; N]) -> [f64; M] {
        let mut resized = [0.0; M];
        for i in 0..M {
            if i < N { resized[i] = v[i]; }
        }
        resized
    }

    #[linear]
    pub fn extended<const N: usize, const M: usize>(v: [f64; N], last: f64) -> [f64; M] {
        let mut extended: [f64; M] = resized(v);
        extended[N] = last;
        extended
    }

    #[linear]
    pub fn pair(x: f64, y: f64) -> [f64; 2] { [x, y] }

    #[linear]
    pub fn triple(x: f64, y: f64, z: f64) -> [f64; 3] { [x, y, z] }

    #[linear]
    pub fn quadruple(x: f64, y: f64, z: f64, w: f64) -> [f64; 4] { [x, y, z, w] }

    pub fn renormalize_fast<const N: usize>(v: [f64; N]) -> [f64; N] { scale(v, 1.5 - 0.5 * length_squared(v)) }

    pub fn dehomogenize<const N: usize, const M: usize>(v: [f64; M]) -> [f64; N] { unscale(resized(v), v[N]) }

    /// glam takes a step that is all but complete for a whole one.
    pub fn move_towards<const N: usize>(from: [f64; N], to: [f64; N], most: f64) -> [f64; N] {
        let way = distance(to, from);
        if way <= most.max(1e-4) { to } else { lerp(from, to, most / way) }
    }

    #[linear]
    pub fn from_pair(v: (f64, f64)) -> [f64; 2] { [v.0, v.1] }

    #[linear]
    pub fn from_triple(v: (f64, f64, f64)) -> [f64; 3] { [v.0, v.1, v.2] }

    #[linear]
    pub fn to_pair(v: [f64; 2]) -> (f64, f64) { (v[0], v[1]) }

    #[linear]
    pub fn to_triple(v: [f64; 3]) -> (f64, f64, f64) { (v[0], v[1], v[2]) }
}
