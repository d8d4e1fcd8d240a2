//! Functions of an angle's square, which are smooth where the angle is zero.

/// Below this square, the second derivative of a closed form loses more digits than its series does.
pub const SMALL: f64 = 0.01;

pullback_macros::definitions! {
    fn polynomial(x: f64, [a, b, c, d, e, f, g, h]: [f64; 8]) -> f64 {
        a + x * (b + x * (c + x * (d + x * (e + x * (f + x * (g + x * h))))))
    }

    /// `cos(x)` and `sin(x) / x`
    pub fn cos_sinc(square: f64) -> (f64, f64) {
        if square >= SMALL {
            let x = square.sqrt();
            return (x.cos(), x.sin() / x);
        }
        let x = -square;
        let cosine = 1.0 + x / 2.0 * (1.0 + x / 12.0 * (1.0 + x / 30.0 * (1.0 + x / 56.0 * (1.0 + x / 90.0))));
        (cosine, 1.0 + x / 6.0 * (1.0 + x / 20.0 * (1.0 + x / 42.0 * (1.0 + x / 72.0 * (1.0 + x / 110.0)))))
    }

    /// `atan2(y, x) / y`, for the square of `y`
    pub fn angle_over(square: f64, x: f64) -> f64 {
        if x > 0.0 && square < SMALL * x * x {
            let odd = [1.0, 1.0 / 3.0, 0.2, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0, 1.0 / 13.0, 1.0 / 15.0];
            return polynomial(-square / (x * x), odd) / x;
        }
        square.sqrt().atan2(x) / square.sqrt()
    }

    /// `sin(t * angle) / sin(angle)`, for the cosine of that angle
    pub fn sine_ratio(t: f64, cosine: f64) -> f64 {
        let fall = 1.0 - cosine;
        let square = if fall < SMALL {
            // The term of degree k is 2 (2 fall)^k / (k² (2k choose k)).
            let terms = [
                2.0, 1.0 / 3.0, 4.0 / 45.0, 1.0 / 35.0, 16.0 / 1575.0, 8.0 / 2079.0, 32.0 / 21021.0,
                4.0 / 6435.0,
            ];
            fall * polynomial(fall, terms)
        } else {
            cosine.acos().powi(2)
        };
        t * cos_sinc(t * t * square).1 / cos_sinc(square).1
    }
}
