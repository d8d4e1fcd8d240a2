//! Entries are small integers, so that every order of summation gives the schoolbook result.

use super::{multiply, multiply_with};
use crate::data::Real;
use crate::kernels::matrix::{Cells, Matrix};
use crate::kernels::simd::InstructionSet;
use crate::kernels::testing::Random;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, Slice, array, s};

/// A matrix in the middle of a larger one, whose other entries are NaN.
struct Embedded<F> {
    whole: Array2<F>,
    steps: [isize; 2],
    is_transposed: bool,
}

impl<F: Real> Embedded<F> {
    fn new(random: &mut Random, shape: [usize; 2], layout: usize) -> Self {
        let steps = [[1, 1], [-1, 1], [2, -1], [-2, 3]][layout / 2];
        let is_transposed = layout % 2 == 1;
        let length = |axis: usize| {
            shape[axis ^ usize::from(is_transposed)] * isize::unsigned_abs(steps[axis]) + 2
        };
        let whole = Array2::from_elem((length(0), length(1)), F::nan());
        let mut matrix = Self { whole, steps, is_transposed };
        matrix.view().map_inplace(|x| *x = F::from_widened(random.below(17) as f64 - 8.0));
        matrix
    }

    fn view(&mut self) -> ArrayViewMut2<'_, F> {
        let slice = |axis: usize| Slice::new(1, Some(-1), self.steps[axis]);
        let view = self.whole.slice_mut(s![slice(0), slice(1)]);
        if self.is_transposed { view.reversed_axes() } else { view }
    }
}

const LAYOUTS: usize = 8;

fn schoolbook<F: Real>(a: ArrayView2<F>, b: ArrayView2<F>) -> Array2<F> {
    let rows: Vec<_> = a.rows().into_iter().map(|row| row.to_vec()).collect();
    let columns: Vec<_> = b.columns().into_iter().map(|column| column.to_vec()).collect();
    Array2::from_shape_fn((a.nrows(), b.ncols()), |(i, j)| {
        rows[i].iter().zip(&columns[j]).fold(F::zero(), |sum, (&x, &y)| sum + x * y)
    })
}

fn check<F: Real>(
    random: &mut Random,
    [m, k, n]: [usize; 3],
    layouts: [usize; 3],
    multiply: impl Fn(Matrix<F>, Matrix<F>, Cells<F>, bool),
) {
    let mut a = Embedded::<F>::new(random, [m, k], layouts[0]);
    let mut b = Embedded::new(random, [k, n], layouts[1]);
    let mut out = Embedded::new(random, [m, n], layouts[2]);
    let mut expected = schoolbook(a.view().view(), b.view().view());
    let accumulate = random.below(2) == 1;
    if accumulate {
        expected += &out.view();
    } else {
        out.view().fill(F::nan());
    }
    // A stray write of a sum with NaN in it would not show against NaN.
    let (inside, border) = (out.view().to_owned(), F::from_widened(0.5));
    out.whole.fill(border);
    out.view().assign(&inside);

    multiply(a.view().view().into(), b.view().view().into(), Cells::from(out.view()), accumulate);
    let case = format!("{m}x{k}x{n} in layouts {layouts:?}, accumulate: {accumulate}");
    assert_eq!(out.view(), expected, "{case}");
    out.view().fill(border);
    assert!(out.whole.iter().all(|&x| x == border), "{case} wrote outside its output");
}

fn check_each_set(random: &mut Random, shape: [usize; 3], layouts: [usize; 3]) {
    for set in InstructionSet::available() {
        check::<f32>(random, shape, layouts, |a, b, out, add| multiply_with(set, a, b, out, add));
        check::<f64>(random, shape, layouts, |a, b, out, add| multiply_with(set, a, b, out, add));
    }
}

/// Mostly the two plain layouts, which have the most code.
fn random_layouts(random: &mut Random) -> [usize; 3] {
    [(); 3].map(|()| if random.below(3) == 0 { random.below(LAYOUTS) } else { random.below(2) })
}

#[test]
fn small_products_in_any_layout() {
    let mut random = Random(1);
    for _ in 0..250 {
        let shape = [15, 20, 70].map(|limit| random.below(limit));
        let layouts = random_layouts(&mut random);
        check_each_set(&mut random, shape, layouts);
    }
}

#[test]
fn vectors_and_empty_matrices_in_any_layout() {
    let mut random = Random(2);
    let thin = [[1, 1, 1], [1, 83, 1], [1, 37, 7], [7, 37, 1], [1, 3, 131], [9, 1, 19]];
    for shape in thin.into_iter().chain([[0, 3, 2], [3, 0, 2], [3, 2, 0], [1, 0, 1]]) {
        for pair in 0..LAYOUTS * LAYOUTS {
            let layouts = [pair / LAYOUTS, pair % LAYOUTS, random.below(LAYOUTS)];
            check_each_set(&mut random, shape, layouts);
        }
    }
}

#[test]
fn products_of_several_blocks() {
    let mut random = Random(3);
    // Between them, they pass each limit on the rows, terms and columns of a block.
    let shapes = [[101, 45, 19], [14, 530, 9], [70, 2, 70], [3, 150, 37], [1, 1100, 5]];
    for shape in shapes {
        for layouts in [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 1], [6, 5, 7], [4, 3, 2]] {
            check_each_set(&mut random, shape, layouts);
        }
    }
    check::<f64>(&mut random, [13, 256, 150], [1, 0, 0], multiply);
    check::<f32>(&mut random, [13, 256, 270], [0, 1, 0], multiply);
}

#[test]
fn broadcast_operands() {
    let (row, column) = (array![[1.0, 2.0, 3.0]], array![[4.0], [5.0], [6.0]]);
    let (a, b) = (row.broadcast((70, 3)).unwrap(), column.broadcast((3, 90)).unwrap());
    for size in [1, 5, 70] {
        let (a, b) = (a.split_at(Axis(0), size).0, b.split_at(Axis(1), size).0);
        let mut out = Array2::zeros((size, size));
        multiply::<f64>(a.into(), b.into(), out.view_mut().into(), false);
        assert_eq!(out, Array2::from_elem((size, size), 32.0));
    }
}

#[test]
fn an_infinity_reaches_only_its_own_row() {
    for (set, columns) in InstructionSet::available().flat_map(|set| [(set, 1), (set, 5)]) {
        let a = array![[1.0, f32::INFINITY, 1.0], [1.0, 2.0, 3.0]];
        let mut out = Array2::zeros((2, columns));
        let ones = Array2::ones((3, columns));
        multiply_with(set, a.view().into(), ones.view().into(), out.view_mut().into(), false);
        assert_eq!(out, array![[f32::INFINITY], [6.0]].broadcast((2, columns)).unwrap());
    }
}

#[test]
#[should_panic(expected = "shapes [2, 3] and [2, 2] into one of shape [2, 2]")]
fn shapes_must_agree() {
    let (a, b) = (Array2::<f32>::ones((2, 3)), Array2::ones((2, 2)));
    multiply(a.view().into(), b.view().into(), b.clone().view_mut().into(), false);
}

#[cfg(feature = "rayon")]
#[test]
fn products_split_over_threads() {
    let mut random = Random(4);
    for parts in 1..8 {
        for shape in [[150, 5, 40], [40, 5, 150], [3, 9, 3], [1, 4, 200]] {
            let layouts = random_layouts(&mut random);
            check::<f32>(&mut random, shape, layouts, |a, b, out, accumulate| {
                super::threads::split(parts, a, b, out, accumulate)
            });
        }
    }
    check::<f32>(&mut random, [170, 160, 165], [0, 0, 0], multiply);
}
