//! Operators, indexing and the standard traits, as the user implements them.

use crate::support::match_differences;
use pullback::prelude::*;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, MulAssign, Neg, Sub};

#[derive(Clone, Copy, Differentiable)]
struct Pair(f64, f64);

#[differentiable(order = 2)]
mod arithmetic {
    use super::*;

    impl Add for Pair {
        type Output = Pair;
        fn add(self, other: Pair) -> Pair {
            Pair(self.0 + other.0, self.1 + other.1)
        }
    }

    impl<'a> Sub<&'a Pair> for &'a Pair {
        type Output = Pair;
        fn sub(self, other: &'a Pair) -> Pair {
            *self + -*other
        }
    }

    impl Neg for Pair {
        type Output = Self;
        fn neg(self) -> Self::Output {
            -1.0 * self
        }
    }

    impl Mul<Pair> for f64 {
        type Output = Pair;
        fn mul(self, pair: Pair) -> Pair {
            Pair(self * pair.0, self * pair.1)
        }
    }

    impl Mul for Pair {
        type Output = f64;
        fn mul(self, other: Pair) -> f64 {
            self.0 * other.0 + self.1 * other.1
        }
    }

    impl Div<f64> for Pair {
        type Output = Pair;
        fn div(self, by: f64) -> Pair {
            Pair(self.0 / by, self.1 / by)
        }
    }

    impl MulAssign for Pair {
        fn mul_assign(&mut self, other: Pair) {
            self.0 *= other.1;
            self.1 += self.0 * other.0;
        }
    }

    impl Sum for Pair {
        fn sum<I: Iterator<Item = Pair>>(items: I) -> Pair {
            items.fold(Pair(0.0, 0.0), |a, b| a + b)
        }
    }

    impl<'a> Product<&'a Pair> for Pair {
        fn product<I: Iterator<Item = &'a Pair>>(items: I) -> Pair {
            let mut total = Pair(1.0, 1.0);
            for item in items {
                total *= *item;
            }
            total
        }
    }

    impl From<f64> for Pair {
        fn from(angle: f64) -> Pair {
            Pair(angle.cos(), angle.sin())
        }
    }

    impl From<Pair> for f64 {
        fn from(pair: Pair) -> f64 {
            pair.0.hypot(pair.1)
        }
    }
}

#[differentiable(order = 2)]
fn values_and_references(x: &[f64]) -> Vec<f64> {
    let (a, b) = (Pair(x[0], x[1]), Pair(x[2], x[3]));
    let c = (x[4] * a + -b) / x[5];
    let d = &c - &a;
    vec![c.0, d.1, c * d, a * a, (2.0 * b + Pair(1.0, 2.0)).1]
}

#[differentiable(order = 2)]
fn assigned_from_itself(x: &[f64]) -> Vec<f64> {
    let mut pairs = [Pair(x[0], x[1]), Pair(x[2], x[3])];
    let mut first = pairs[0];
    first *= first;
    pairs[1] *= pairs[1];
    pairs[1] *= first;
    vec![pairs[1].0, pairs[1].1]
}

#[differentiable(order = 2)]
fn sums_and_products(x: &[f64]) -> Vec<f64> {
    let pairs: Vec<Pair> = x.chunks(2).map(|part| Pair(part[0], part[1])).collect();
    let sum: Pair = pairs.iter().map(|&pair| x[0] * pair).sum();
    let product = pairs.iter().product::<Pair>();
    vec![sum.0, sum.1, product.0, product.1]
}

#[differentiable(order = 2)]
fn conversions(x: &[f64]) -> f64 {
    let turned: Pair = x[0].into();
    let length: f64 = Pair(x[1], x[2]).into();
    length * f64::from(turned + Pair::from(x[3]))
}

#[derive(Differentiable)]
struct Smoothed(f64);

#[differentiable(order = 2)]
impl AddAssign<f64> for Smoothed {
    fn add_assign(&mut self, sample: f64) {
        self.0 = 0.5 * self.0 * sample + 1.0;
    }
}

/// These loops have the form of a dot product and of a sum, whose order is free for floats.
#[differentiable(order = 2)]
fn plus_that_is_no_addition(x: &[f64]) -> f64 {
    let mut level = Smoothed(x[0]);
    for i in 0..5 {
        level += x[i] * x[i + 1];
    }
    for (a, b) in x.iter().zip(&x[2..]) {
        level += a * b;
    }
    for &sample in x {
        level += sample;
    }
    level += 2.0;
    level.0
}

enum Side {
    Left,
    Right,
}

/// Two columns, whose rows start from `top` and wrap around.
#[derive(Differentiable)]
struct Ring {
    top: usize,
    cells: Vec<f64>,
}

#[differentiable(order = 2)]
mod indexing {
    use super::*;

    impl Index<Side> for Pair {
        type Output = f64;
        fn index(&self, side: Side) -> &f64 {
            match side {
                Side::Left => &self.0,
                Side::Right => &self.1,
            }
        }
    }

    impl IndexMut<Side> for Pair {
        fn index_mut(&mut self, side: Side) -> &mut f64 {
            match side {
                Side::Left => &mut self.0,
                Side::Right => &mut self.1,
            }
        }
    }

    impl Index<usize> for Pair {
        type Output = f64;
        fn index(&self, i: usize) -> &f64 {
            if i == 0 { &self.0 } else { &self.1 }
        }
    }

    impl Index<usize> for Ring {
        type Output = [f64];
        fn index(&self, row: usize) -> &[f64] {
            let start = 2 * (self.top + row) % self.cells.len();
            &self.cells[start..start + 2]
        }
    }

    impl IndexMut<usize> for Ring {
        fn index_mut(&mut self, row: usize) -> &mut [f64] {
            let start = 2 * (self.top + row) % self.cells.len();
            &mut self.cells[start..start + 2]
        }
    }

    impl Index<(usize, usize)> for Ring {
        type Output = f64;
        fn index(&self, (row, column): (usize, usize)) -> &f64 {
            &self[row][column]
        }
    }

    impl IndexMut<(usize, usize)> for Ring {
        fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
            &mut self[row][column]
        }
    }
}

#[differentiable(order = 2)]
fn indexed_by_an_enum(x: &[f64]) -> f64 {
    let mut pair = Pair(x[0], x[1]);
    pair[Side::Left] *= pair[Side::Right].sin();
    pair[Side::Right] = x[2];
    pair[0] * pair[1]
}

#[differentiable(order = 2)]
fn indexed_by_rows_and_tuples(x: &[f64]) -> Vec<f64> {
    let mut ring = Ring { top: 0, cells: x.to_vec() };
    for _ in 0..4 {
        ring[0][1] += ring[1][0] * ring[(2, 1)].sin();
        ring[(1, 0)] = ring[2].iter().product::<f64>().tanh();
        ring.top += 1;
    }
    ring.cells
}

match_differences!(in_each_mode:
    values_and_references,
    assigned_from_itself,
    sums_and_products,
    conversions,
    plus_that_is_no_addition,
    indexed_by_an_enum,
    indexed_by_rows_and_tuples,
);

#[derive(Clone, Differentiable)]
struct Periodic(Vec<f64>);

#[differentiable]
impl std::ops::Index<i32> for Periodic {
    type Output = f64;
    fn index(&self, at: i32) -> &f64 {
        &self.0[at.rem_euclid(3) as usize]
    }
}

#[differentiable]
impl std::ops::Index<(i32, i32)> for Periodic {
    type Output = f64;
    fn index(&self, (at, turns): (i32, i32)) -> &f64 {
        &self.0[(at + turns).rem_euclid(3) as usize]
    }
}

#[differentiable]
fn neighbours(ring: &Periodic, first: i32) -> f64 {
    let mut total = 0.0;
    for i in 0..3 {
        total += ring[i - 1] * ring[i];
    }
    for i in first..first + 3 {
        total += ring[2_i32 * first + i] * ring[(i - 1, first * 2)];
    }
    total
}

#[test]
fn an_index_may_be_signed() {
    // 2 (ab + bc + ca)
    assert_eq!(neighbours::grad(&Periodic(vec![1.0, 2.0, 4.0]), -5).0, [12.0, 10.0, 6.0]);
}

#[differentiable]
fn shifted(ring: &Periodic, by: i32) -> f64 {
    let mut total = 0.0;
    for i in 0..3 {
        total += ring[i + by] * ring[i];
    }
    total
}

#[test]
fn a_signed_index_may_follow_the_turn() {
    // ab + bc + ca
    assert_eq!(shifted::grad(&Periodic(vec![1.0, 2.0, 4.0]), -5).0, [6.0, 5.0, 3.0]);
}
