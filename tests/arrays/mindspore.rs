//! The values in MindSpore's tests of `grad` and `vjp`.

use ndarray::prelude::*;
use pullback::prelude::*;

type Matrix = Array2<f32>;

fn inputs() -> [Matrix; 3] {
    [array![[1., 2.], [3., 4.]], array![[-2., 3.], [-1., 2.]], array![[0., 3.], [5., -1.]]]
}

#[differentiable]
fn cube(x: &Matrix) -> Matrix {
    x.powi(3)
}

#[differentiable]
fn cube_and_double(x: &Matrix) -> (Matrix, Matrix) {
    (cube(x), 2.0 * x)
}

#[differentiable(wrt(y, z))]
fn product(x: &Matrix, y: &Matrix, z: &Matrix) -> Matrix {
    x * y * z
}

#[differentiable]
fn squares_and_product(x: &Matrix, y: &Matrix, z: &Matrix) -> (Matrix, Matrix) {
    (x.pow2() + y.pow2() + z.pow2(), x * y * z)
}

#[test]
fn every_output_is_seeded_with_ones() {
    let [x, y, z] = inputs();
    assert_eq!(cube::grad(&x), array![[3., 12.], [27., 48.]]);
    assert_eq!(cube_and_double::grad(&x), array![[5., 14.], [29., 50.]]);
    let (dx, dy, dz) = squares_and_product::grad(&x, &y, &z);
    assert_eq!(dx, array![[2., 13.], [1., 6.]]);
    assert_eq!(dy, array![[-4., 12.], [13., 0.]]);
    assert_eq!(dz, array![[-2., 12.], [7., 6.]]);
}

#[test]
fn positions_are_chosen_in_the_attribute_or_at_the_call() {
    let [x, y, z] = inputs();
    assert_eq!(
        product::grad(&x, &y, &z),
        (array![[0., 6.], [15., -4.]], array![[-2., 6.], [-3., 8.]])
    );
    let mut dz = Matrix::zeros((2, 2));
    squares_and_product::grad_into(&x, &y, &z, (None, None, Some(&mut dz)));
    assert_eq!(dz, array![[-2., 12.], [7., 6.]]);
}

#[test]
fn each_output_takes_its_own_seed() {
    let ([x, y, z], seed) = (inputs(), array![[-1., 3.], [2., 1.]]);
    let (_, (_, dy, dz)) = squares_and_product::vjp(&x, &y, &z, (seed.clone(), seed));
    assert_eq!((dy, dz), (array![[4., 36.], [26., 0.]], array![[2., 36.], [14., 6.]]));
}

#[differentiable]
fn double_and_cube(a: &Matrix, b: &Matrix) -> (Matrix, Matrix) {
    (2.0 * a, cube(b))
}

#[differentiable]
fn with_auxiliary_cube(a: &Matrix, b: &Matrix) -> (Matrix, Matrix) {
    (2.0 * a + b, stop_gradient(cube(b)))
}

#[test]
fn a_pullback_takes_explicit_seeds() {
    let ([x, ..], ones) = (inputs(), Matrix::ones((2, 2)));
    let (_, pull) = double_and_cube::pullback(&x, &x);
    assert_eq!(pull((ones.clone(), ones.clone())), (&ones * 2.0, array![[3., 12.], [27., 48.]]));
    let (value, pull) = with_auxiliary_cube::pullback(&x, &x);
    assert_eq!(value, (array![[3., 6.], [9., 12.]], array![[1., 8.], [27., 64.]]));
    assert_eq!(pull((ones.clone(), ones.clone())), (&ones * 2.0, ones));
}

type Vector = Array1<f32>;

#[derive(Differentiable)]
struct Net {
    w: Vector,
    z: Vector,
}

#[differentiable]
impl Net {
    fn three(&self, x: &Vector) -> (Vector, Vector, Vector) {
        (x * &self.w * &self.z, x.clone(), self.w.clone())
    }

    fn three_with_auxiliaries(&self, x: &Vector) -> (Vector, Vector, Vector) {
        let (r, x, w) = self.three(x);
        (r, stop_gradient(x), stop_gradient(w))
    }

    fn two(&self, x: &Vector, has_auxiliary: bool) -> (Vector, Vector) {
        let r = x * &self.w * &self.z;
        (3.0 * &r, if has_auxiliary { stop_gradient(r) } else { r })
    }
}

#[test]
fn weights_are_fields_and_auxiliary_outputs_are_stopped() {
    let (net, x) = (Net { w: array![2., 2.], z: array![3., 3.] }, array![1., 2.]);
    let listed = |(net, x): (NetTangent, Vector)| [x, net.w, net.z].map(|it| [it[0], it[1]]);
    assert_eq!(listed(net.three_with_auxiliaries_grad(&x)), [[6., 6.], [3., 6.], [2., 4.]]);
    assert_eq!(listed(net.three_grad(&x)), [[7., 7.], [4., 7.], [2., 4.]]);
    let (value, gradient) = net.two_value_and_grad(&x, true);
    assert_eq!(value, (array![18., 36.], array![6., 12.]));
    assert_eq!(listed(gradient), [[18., 18.], [9., 18.], [6., 12.]]);
    assert_eq!(listed(net.two_grad(&x, false)), [[24., 24.], [12., 24.], [8., 16.]]);
}
