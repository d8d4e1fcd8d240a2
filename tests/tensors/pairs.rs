use crate::differences::{A, assert_close};
use crate::random::cases;
use ndarray::{Array1, Array2, ArrayD, Zip, arr0, array};
use pullback::{differentiable, tensor};

macro_rules! pairs {
    ($($name:ident of $first:ident: $definition:expr;)*) => {$(
        #[test]
        fn $name() {
            cases(40, |random| {
                let shape = random.shape(0..=4);
                let (a, b) = (random.narrowed(&shape), random.narrowed(&shape));
                let (a, b) = (random.$first(&a), random.array(&b));
                let mut expected = &a + &(&b * 0.0);
                expected.zip_mut_with(&b, |a, &b| *a = $definition(*a, b));
                assert_close(&tensor::$name(a.clone(), &b), &expected);
                check_derivatives!(random, [a: A, b: A] => A { tensor::$name(a, b) });
            });
        }
    )*};
}

pairs! {
    maximum of array: f64::max;
    minimum of array: f64::min;
    pow of positive: f64::powf;
    atan2 of array: f64::atan2;
    prelu of array: |x: f64, slope: f64| x.max(0.0) + slope * x.min(0.0);
}

#[test]
fn select() {
    cases(40, |random| {
        let shape = random.shape(0..=4);
        let [mask, a, b] = [(); 3].map(|()| {
            let shape = random.narrowed(&shape);
            random.array(&shape)
        });
        let (mut expected, mask) = (&mask + &a + &b, &mask.mapv(|x| x > 0.0));
        let all = Zip::from(&mut expected).and_broadcast(mask).and_broadcast(&a).and_broadcast(&b);
        all.for_each(|y, &takes_a, &a, &b| *y = if takes_a { a } else { b });
        assert_close(&tensor::select(mask, &a, &b), &expected);
        check_derivatives!(random, [a: A, b: A], mask: &ArrayD<bool> => A {
            tensor::select(mask, a, b)
        });
    });
}

#[test]
fn what_is_not_taken_poisons_nothing() {
    #[differentiable]
    fn root_or_self(x: &Array1<f64>, mask: &Array1<bool>) -> Array1<f64> {
        tensor::select(mask, tensor::pow(x, arr0(0.5)), x)
    }
    let x = array![4.0, 0.0, -1.0];
    let (value, gradient) = root_or_self::value_and_grad(&x, &x.mapv(|x| x > 0.0));
    assert_eq!((value, gradient), (array![2.0, 0.0, -1.0], array![0.25, 1.0, 1.0]));
}

#[test]
fn kinks_are_those_of_floats() {
    #[differentiable]
    fn larger(a: &Array1<f32>, b: &Array1<f32>) -> Array1<f32> {
        tensor::maximum(a, b)
    }
    #[differentiable]
    fn at_origin(a: &Array1<f32>, b: &Array1<f32>) -> [Array1<f32>; 2] {
        [tensor::pow(a, b), tensor::atan2(a, b)]
    }
    assert_eq!(larger::grad(&array![1.0, f32::NAN], &array![1.0]), (array![0.5, 0.0], array![1.5]));
    assert_eq!(at_origin::grad(&array![0.0], &array![0.0]), (array![0.0], array![0.0]));
}

#[test]
fn bad_shapes() {
    let (a, b) = (Array2::<f64>::zeros((2, 3)), Array1::zeros(2));
    assert_panics!(tensor::pow(&a, &b), "shapes [2, 3] and [2] do not broadcast");
    assert_panics!(
        tensor::select(array![true, false], &a, arr0(0.0)),
        "a mask of shape [2] does not broadcast with shapes [2, 3] and []"
    );
}
