//! Arithmetic on a vector's entries, one by one.

/// Each entry reads `name(vectors; scalars) = entry`, where a vector's name stands for its entry.
macro_rules! entrywise {
    ($($(#[$linear:ident])? $name:ident($($v:ident),*$(; $($s:ident),+)?) = $entry:expr;)*) => {
        pullback_macros::definitions! {$(
            $(#[$linear])?
            pub fn $name<const N: usize>($($v: [f64; N],)* $($($s: f64,)+)?) -> [f64; N] {
                let mut result = [0.0; N];
                for i in 0..N {
                    $(let $v = $v[i];)*
                    result[i] = $entry;
                }
                result
            }
        )*}
    };
}

entrywise! {
    #[linear] splat(; s) = s;
    #[linear] add_scalar(a; s) = a + s;
    #[linear] subtract_scalar(a; s) = a - s;
    #[linear] flat(a) = a.floor();
    #[linear] fract(a) = a.fract();
    multiply(a, b) = a * b;
    divide(a, b) = a / b;
    mul_add(a, b, c) = a * b + c;
    recip(a) = a.recip();
    abs(a) = a.abs();
    exp(a) = a.exp();
    ln(a) = a.ln();
    powf(a; s) = a.powf(s);
    signum(a) = a.signum();
    copysign(a, b) = a.copysign(b);
    select(mask, a, b) = if mask == 1.0 { a } else { b };
    min(a, b) = a.min(b);
    max(a, b) = a.max(b);
}

pullback_macros::definitions! {
    pub fn clamp<const N: usize>(v: [f64; N], low: [f64; N], high: [f64; N]) -> [f64; N] {
        let mut result = v;
        for i in 0..N {
            if v[i] > high[i] {
                result[i] = high[i];
            } else if v[i] < low[i] {
                result[i] = low[i];
            } else if (v[i] == low[i] || v[i] == high[i]) && low[i] <= high[i] {
                // The method knows its kinks, but would panic on bounds that glam takes.
                result[i] = v[i].clamp(low[i], high[i]);
            }
        }
        result
    }

    #[linear]
    pub fn scalar_add<const N: usize>(s: f64, v: [f64; N]) -> [f64; N] { add_scalar(v, s) }

    #[linear]
    pub fn scalar_subtract<const N: usize>(s: f64, v: [f64; N]) -> [f64; N] {
        super::vectors::subtract(splat(s), v)
    }

    pub fn scalar_divide<const N: usize>(s: f64, v: [f64; N]) -> [f64; N] { divide(splat(s), v) }

    #[linear]
    pub fn sum<const N: usize>(v: [f64; N]) -> f64 { super::vectors::dot(v, [1.0; N]) }

    pub fn product<const N: usize>(v: [f64; N]) -> f64 {
        let mut product = 1.0;
        for i in 0..N { product *= v[i]; }
        product
    }

    pub fn greatest<const N: usize>(v: [f64; N]) -> f64 {
        let mut greatest = f64::NEG_INFINITY;
        for i in 0..N { greatest = greatest.max(v[i]); }
        greatest
    }

    pub fn least<const N: usize>(v: [f64; N]) -> f64 { -greatest(super::vectors::negate(v)) }

    #[linear]
    pub fn with_x<const N: usize>(mut v: [f64; N], x: f64) -> [f64; N] { v[0] = x; v }

    #[linear]
    pub fn with_y<const N: usize>(mut v: [f64; N], y: f64) -> [f64; N] { v[1] = y; v }

    #[linear]
    pub fn with_z<const N: usize>(mut v: [f64; N], z: f64) -> [f64; N] { v[2] = z; v }
}
