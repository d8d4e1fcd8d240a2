//! Tests of second order at a point where a part of the function has a kink.

use ndarray::{Array2, array};

/// Along the axes both ways, along ties, and along nothing special.
const DIRECTIONS: [[f64; 2]; 8] = [
    [1.0, 0.0],
    [-1.0, 0.0],
    [0.0, 1.0],
    [0.0, -1.0],
    [1.0, 1.0],
    [1.0, -1.0],
    [-0.25, 2.0],
    [0.0, 0.0],
];

#[track_caller]
pub fn expect(hessian: Array2<f64>, hvp: &dyn Fn(f64, f64) -> (f64, f64), [xx, xy, yy]: [f64; 3]) {
    let (expected, is_near) = (array![[xx, xy], [xy, yy]], |error: &f64| error.abs() < 1e-13);
    assert!((&hessian - &expected).iter().all(is_near), "{hessian}");
    for [a, b] in DIRECTIONS {
        let found = hvp(a, b);
        let errors = array![found.0, found.1] - expected.dot(&array![a, b]);
        assert!(errors.iter().all(is_near), "{found:?} along {a}, {b}");
    }
}

/// Each is twice differentiable at the origin, and has this upper triangle for a Hessian.
macro_rules! smooth {
    ($($name:ident: |$x:ident, $y:ident| $body:expr => $expected:expr;)*) => {$(
        #[test]
        fn $name() {
            #[differentiable(order = 2)]
            fn f($x: f64, $y: f64) -> f64 {
                $body
            }
            $crate::smooth::expect(f::hessian(0.0, 0.0), &|a, b| f::hvp(0.0, 0.0, (a, b)), $expected);
        }
    )*};
}
pub(crate) use smooth;
