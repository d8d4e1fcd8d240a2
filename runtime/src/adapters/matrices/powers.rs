//! Powers of a square matrix, and its exponential.

use super::data::{Owned, Storage};
use super::defined::{Defined, defined};
use super::dense::Fixed;
use super::factors::Side;
use super::formulas::{Evaluation, MatrixFunction};
use super::jets::{Jet, Table};
use super::solving::Square;
use crate::data::Real;
use crate::linear::twins::call::Call;
use nalgebra::allocator::Allocator;
use nalgebra::{DefaultAllocator, Matrix, RealField, StorageMut};

/// A matrix, and its derivative along a direction.
type Pair = [Jet; 2];

fn constant(value: Jet) -> Pair {
    let zeros = Table::zeros(value.size()).into();
    [value, zeros]
}

fn product([a, da]: &Pair, [b, db]: &Pair) -> Pair {
    [a * b, da * b + a * db]
}

fn power(base: &Pair, exponent: u32) -> Pair {
    match exponent {
        0 => constant(Jet::identity(base[0].size()[0])),
        1 => base.clone(),
        _ if exponent % 2 == 1 => product(base, &power(base, exponent - 1)),
        _ => power(&product(base, base), exponent / 2),
    }
}

/// By squaring a Taylor polynomial of degree 19. For a norm of at most 1, that leaves the second
/// derivative within an ulp. nalgebra chooses its degree for the value alone.
fn exponential(matrix: &Pair) -> Pair {
    let size @ [side, _] = matrix[0].size();
    let columns = matrix[0].value.entries.chunks(side.max(1));
    let norm = columns.map(|it| it.iter().map(|x| x.abs()).sum()).fold(1.0, f64::max);
    let squarings = norm.log2().ceil().min(1023.0) as i32;
    let x = matrix.each_ref().map(|it| it.scaled(0.5_f64.powi(squarings)));

    // Horner's scheme in the fourth power takes seven products.
    let square = product(&x, &x);
    let (cube, fourth) = (product(&square, &x), product(&square, &square));
    let powers = [constant(Jet::identity(side)), x, square, cube];
    let mut sum = constant(Table::zeros(size).into());
    for degree in (0..20).rev() {
        let weight = 1.0 / (1..=degree).map(|k| k as f64).product::<f64>();
        let [value, change] = if degree % 4 == 3 { product(&fourth, &sum) } else { sum };
        sum = [
            value.plus(weight, &powers[degree % 4][0]),
            change.plus(weight, &powers[degree % 4][1]),
        ];
    }
    (0..squarings).fold(sum, |sum, _| product(&sum, &sum))
}

/// The power with this `exponent`, or else the exponential.
fn evaluation(matrix: Table, exponent: Option<u32>) -> Evaluation {
    let derivative = move |a: &Jet, _: &Jet, direction: &Jet| {
        let pair = [a.clone(), direction.clone()];
        let [_, change] = exponent.map_or_else(|| exponential(&pair), |it| power(&pair, it));
        change
    };
    Evaluation::of(MatrixFunction { value: Table::zeros(matrix.size), derivative }, matrix)
}

bounded! {
    Powers[D: Side, S: Storage<F, D, D>][D, S] for Matrix<F, D, D, S>
    where [DefaultAllocator: Allocator<D, D> + Allocator<D>] {
        fn differentiable_exp['t](&self, call: Call<'t>) -> (Square<F, D>, Defined<'t, Square<F, D>, (Owned<F, D, D, S>,)>) {
            (self.clone_owned().exp(), defined(call, evaluation(Table::of(self), None)))
        }

        fn differentiable_pow['t](&self, exponent: u32, call: Call<'t>)
            -> (Square<F, D>, Defined<'t, Square<F, D>, (Owned<F, D, D, S>, Fixed)>)
            where [S: StorageMut<F, D, D>]
        {
            (self.pow(exponent), defined(call, evaluation(Table::of(self), Some(exponent))))
        }
    }
}
