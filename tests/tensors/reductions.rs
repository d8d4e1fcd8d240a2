use crate::differences::{A, assert_accurate, assert_close};
use crate::random::cases;
use ndarray::{Array1, Array2, ArrayD, ArrayRef2, ArrayView2, Axis, Dimension, array};
use num_complex::Complex64;
use pullback::{differentiable, tensor};

/// With the reduced axes kept.
fn by_definition(x: &A, axes: &[usize], reduce: fn(&[f64]) -> f64) -> A {
    let mut shape = x.raw_dim();
    axes.iter().for_each(|&axis| shape[axis] = 1);
    A::from_shape_fn(shape, |to| {
        let is_in_lane =
            |at: &[usize]| (0..at.len()).all(|it| axes.contains(&it) || at[it] == to[it]);
        let lane = x.indexed_iter().filter(|(at, _)| is_in_lane(at.slice()));
        reduce(&lane.map(|(_, &x)| x).collect::<Vec<_>>())
    })
}

fn average(lane: &[f64]) -> f64 {
    lane.iter().sum::<f64>() / lane.len() as f64
}

macro_rules! reductions {
    ($($name:ident, $keep:ident: $definition:expr;)*) => {$(
        #[test]
        fn $name() {
            cases(60, |random| {
                let x = random.any_array(0..=4);
                let (plain, axes) = random.axes(x.ndim());
                let (axes, mut expected) = (&axes[..], by_definition(&x, &plain, $definition));
                assert_close(&tensor::$keep(&x, axes), &expected);
                for axis in (0..x.ndim()).rev().filter(|axis| plain.contains(axis)) {
                    expected = expected.remove_axis(Axis(axis));
                }
                assert_close(&tensor::$name(x.clone(), axes), &expected);
                check_derivatives!(random, [x: A], axes: &[isize] => A { tensor::$name(x, axes) });
                check_derivatives!(random, [x: A], axes: &[isize] => A { tensor::$keep(x, axes) });
            });
        }
    )*};
}

reductions! {
    sum, sum_keep: |lane| lane.iter().sum();
    mean, mean_keep: average;
    prod, prod_keep: |lane| lane.iter().product();
    max, max_keep: |lane| lane.iter().fold(f64::NEG_INFINITY, |a, &b| a.max(b));
    min, min_keep: |lane| lane.iter().fold(f64::INFINITY, |a, &b| a.min(b));
    logsumexp, logsumexp_keep: |lane| lane.iter().map(|x| x.exp()).sum::<f64>().ln();
    variance, variance_keep:
        |lane| average(&lane.iter().map(|x| (x - average(lane)).powi(2)).collect::<Vec<_>>());
}

#[test]
fn axes_have_many_spellings() {
    let (x, rows) = (array![[1.0_f32, 2.0], [3.0, 4.0]], array![3.0, 7.0].into_dyn());
    let (list, reference): (Vec<usize>, &ArrayRef2<f32>) = (vec![1], &x);
    for found in [
        tensor::sum(&x, 1),
        tensor::sum(x.view(), -1),
        tensor::sum(reference, 1_usize),
        tensor::sum(x.to_shared(), -1_isize),
        tensor::sum(x.t(), Axis(0)),
        tensor::sum(&x, [-1]),
        tensor::sum(&x, [Axis(1)]),
        tensor::sum(&x, &list),
        tensor::sum(&x, &list[..]),
        tensor::sum(&x, list),
    ] {
        assert_eq!(found, rows);
    }
    assert_eq!(tensor::sum(&x, ..), tensor::sum(&x, [1, 0]));
    assert_eq!(tensor::sum(&x, [0; 0]), x.into_dyn());
}

#[test]
fn complex_elements() {
    #[differentiable]
    fn means(z: ArrayView2<Complex64>) -> ArrayD<Complex64> {
        tensor::mean(tensor::sum_keep(z, 0), -1)
    }
    let z = Array2::from_shape_fn((3, 2), |(i, j)| Complex64::new(i as f64, j as f64));
    let (value, gradient) = means::vjp(z.view(), array![Complex64::new(2.0, 4.0)].into_dyn());
    assert_eq!(value, array![Complex64::new(3.0, 1.5)].into_dyn());
    assert_eq!(gradient, Array2::from_elem((3, 2), Complex64::new(1.0, 2.0)));
}

#[test]
fn long_sums_keep_their_digits() {
    let x = Array1::from_elem(1 << 20, 0.1_f32);
    assert!((tensor::mean(&x, ..)[[]] - 0.1).abs() < 2e-7);
    assert!(tensor::variance(&x, ..)[[]] < 1e-13);
}

#[test]
fn ties_share_and_nan_is_passed_over() {
    #[differentiable]
    fn extremes(x: &Array1<f64>) -> (A, A) {
        (tensor::max(x, 0), tensor::min(x, 0))
    }
    let x = array![f64::NAN, 3.0, 1.0, 3.0, 2.0];
    assert_eq!(extremes::grad(&x), array![0.0, 0.5, 1.0, 0.5, 0.0]);
    assert_eq!((tensor::argmax(&x, 0)[()], tensor::argmin(&x, -1)[()]), (1, 2));
    assert!(tensor::max(array![f32::NAN], 0)[[]].is_nan());
}

#[test]
fn products_through_zeros() {
    #[differentiable]
    fn products(x: &Array2<f64>) -> A {
        tensor::prod(x, 1)
    }
    let x = array![[2.0, 0.0, 3.0], [0.0, 0.0, 3.0], [f64::NAN, f64::INFINITY, 1.0]];
    let gradient = products::vjp(&x, array![1.0, 1.0, 0.0].into_dyn()).1;
    assert_eq!(gradient, array![[0.0, 6.0, 0.0], [0.0; 3], [0.0; 3]]);
}

#[test]
fn logsumexp_at_the_extremes() {
    #[differentiable]
    fn totals(x: &Array2<f64>) -> A {
        tensor::logsumexp(x, -1)
    }
    let (low, high) = (f64::NEG_INFINITY, f64::INFINITY);
    let x = array![[low, 1e3], [low, low], [high, 0.0], [1e300, 1e300]];
    let (value, gradient) = totals::value_and_grad(&x);
    assert_eq!(value, array![1e3, low, high, 1e300].into_dyn());
    assert_eq!(gradient, array![[0.0, 1.0], [0.0, 0.0], [1.0, 0.0], [0.5, 0.5]]);
    assert_accurate(totals(&array![[0.0, -80.0]])[0], (-80_f64).exp(), f64::EPSILON);
    assert!(totals(&array![[f64::NAN, low], [0.0, f64::NAN]]).iter().all(|y| y.is_nan()));
}

#[test]
fn positions_and_running_sums() {
    cases(60, |random| {
        let x = random.any_array(1..=4);
        let axis = random.within(0..=x.ndim() - 1);
        let mut expected = x.clone();
        expected.accumulate_axis_inplace(Axis(axis), |&before, x| *x += before);
        assert_close(&tensor::cumsum(&x, axis), &expected);
        check_derivatives!(random, [x: A], axis: usize => A { tensor::cumsum(x, axis) });
        if x.shape()[axis] > 0 {
            let first = |sign: f64| {
                x.map_axis(Axis(axis), |lane| {
                    (0..lane.len())
                        .min_by(|&a, &b| (sign * lane[a]).total_cmp(&(sign * lane[b])))
                        .unwrap()
                })
            };
            assert_eq!(
                (tensor::argmin(&x, axis), tensor::argmax(&x, axis)),
                (first(1.0), first(-1.0))
            );
        }
    });
}

#[test]
fn bad_axes() {
    #[differentiable]
    fn total(x: &Array2<f64>, axis: isize) -> A {
        tensor::sum(x, axis)
    }
    let x = Array2::zeros((2, 0));
    assert_panics!(total(&x, 2), "axis 2 is out of range for shape [2, 0]");
    assert_panics!(total::grad(&x, -3), "axis -3 is out of range for shape [2, 0]");
    assert_panics!(tensor::max(&x, [1, -1]), "axis -1 is repeated in the axes for shape [2, 0]");
    assert_panics!(
        tensor::cumsum(&x, usize::MAX),
        &format!("axis {} is out of range for shape [2, 0]", usize::MAX)
    );
    assert_panics!(tensor::argmax(&x, 1), "axis 1 of shape [2, 0] has no element to pick");
}
