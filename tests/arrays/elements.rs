//! Loops over `a[[i, j]]`, whose sweeps compute each element's number from the shape.

use ndarray::{Array2, ArrayView2, ArrayViewMut2, ShapeBuilder, s};
use pullback::prelude::*;

fn table(rows: usize, columns: usize) -> Array2<f64> {
    Array2::from_shape_fn((rows, columns), |(i, j)| ((3 * i + 7 * j) as f64).sin())
}

#[differentiable(order = 2)]
fn diffuse(u: ArrayView2<f64>, mut next: ArrayViewMut2<f64>) {
    for i in 1..u.nrows() - 1 {
        for j in 1..u.ncols() - 1 {
            next[(i, j)] = u[[i, j]] * u[[i - 1, j]] + 0.1 * (u[[i, j - 1]] + u[[i + 1, j + 1]]);
        }
    }
}

#[differentiable(order = 2)]
fn by_views(start: &Array2<f64>) -> Array2<f64> {
    let mut next = start.to_owned();
    diffuse(start.view(), next.view_mut());
    diffuse(start.slice(s![..;-1, ..;2]), next.slice_mut(s![.., ..;2]));
    diffuse(start.t(), next.view_mut().reversed_axes());
    next
}

#[differentiable(order = 2)]
fn reshaped_on_the_way(start: &Array2<f64>) -> f64 {
    let (mut u, mut total) = (start.to_owned(), 0.0);
    for _ in 0..3 {
        for i in 0..3 {
            for j in 1..4 {
                u[[i, j]] += u[[i, j - 1]].sin();
            }
            total += u[[i, 2]] * u[[2, i]];
            u = u.t().to_owned();
        }
    }
    total
}

#[derive(Clone, Differentiable)]
struct Fields {
    wide: Array2<f64>,
    tall: Array2<f64>,
}

#[differentiable(order = 2)]
fn in_fields(start: &Array2<f64>) -> Array2<f64> {
    let mut both = Fields { wide: start.to_owned(), tall: start.t().to_owned() };
    for _ in 0..2 {
        for i in 0..4 {
            for j in 0..4 {
                both.wide[[i, j]] *= both.tall[[j, i]];
            }
        }
        std::mem::swap(&mut both.wide, &mut both.tall);
    }
    both.wide
}

#[test]
fn each_mode_matches_differences_in_either_layout() {
    let mut by_columns = Array2::zeros((5, 9).f());
    by_columns.assign(&table(5, 9));
    for start in [table(5, 9), by_columns] {
        by_views::check(&start).assert_passed();
        reshaped_on_the_way::check(&start).assert_passed();
        in_fields::check(&start).assert_passed();
    }
}
