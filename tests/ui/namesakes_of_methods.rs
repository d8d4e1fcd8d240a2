//! Plain methods that lookup finds before one with a rule.

use num_complex::Complex64;
use pullback::prelude::*;

mod on_vectors {
    trait Circular {
        fn first(&self) -> Option<&f64>;
        fn iter(&self) -> std::iter::Rev<std::slice::Iter<'_, f64>>;
    }

    impl Circular for Vec<f64> {
        fn first(&self) -> Option<&f64> {
            self.last()
        }

        fn iter(&self) -> std::iter::Rev<std::slice::Iter<'_, f64>> {
            self[..].iter().rev()
        }
    }

    #[pullback::differentiable]
    fn viewed(x: &Vec<f64>) -> f64 {
        *x.first().unwrap()
    }

    #[pullback::differentiable(wrt(x))]
    fn over_constants(x: f64, weights: &Vec<f64>) -> f64 {
        let mut total = 0.0;
        for weight in weights.iter() {
            total = total * x + weight * x;
        }
        total
    }
}

mod on_iterators {
    trait FromBack: DoubleEndedIterator + Sized {
        fn nth(mut self, at: usize) -> Option<Self::Item> {
            self.nth_back(at)
        }
    }

    impl<I: DoubleEndedIterator> FromBack for I {}

    #[pullback::differentiable]
    fn consumed(x: &[f64]) -> f64 {
        x.iter().map(|it| it * it).nth(1).unwrap()
    }
}

trait Mirror {
    fn conj(self) -> Self;
}

impl Mirror for Complex64 {
    fn conj(self) -> Self {
        Complex64::new(-self.re, self.im)
    }
}

#[differentiable]
fn by_value(z: Complex64) -> f64 {
    z.conj().re
}

#[derive(Differentiable)]
struct Tank(f64);

#[differentiable]
impl Tank {
    fn drain(&mut self) {
        self.0 *= 0.5;
    }
}

trait Inspect {
    fn drain(&self) {}
}

impl Inspect for Tank {}

#[differentiable]
fn before_mutable(mut tank: Tank) -> f64 {
    tank.drain();
    tank.0
}

struct Sparse(Vec<(usize, f64)>);

impl Sparse {
    fn enumerate(&self) -> std::vec::IntoIter<(usize, f64)> {
        self.0.clone().into_iter()
    }
}

#[differentiable(wrt(x))]
fn numbered(x: &[f64], row: &Sparse) -> f64 {
    let mut total = 0.0;
    for (at, entry) in row.enumerate() {
        total += entry * x[at];
    }
    total
}

#[differentiable]
trait Spring<T> {
    fn force(&self) -> T;

    fn preload(&self) -> T {
        self.force()
    }
}

#[derive(Differentiable)]
struct Coil<T>(T);

#[differentiable]
impl<T: Copy> Spring<T> for Coil<T> {
    fn force(&self) -> T {
        self.0
    }
}

impl Coil<f64> {
    fn preload(&self) -> f64 {
        0.1 * self.0
    }
}

#[derive(Differentiable)]
struct Doubled<S>(S);

#[differentiable]
impl<S: Spring<f64>> Spring<f64> for Doubled<S> {
    fn force(&self) -> f64 {
        2.0 * self.0.force()
    }
}

impl<S: Spring<f64>> Doubled<S> {
    fn force(&self) -> f64 {
        self.0.force()
    }
}

#[differentiable]
impl From<Tank> for Coil<f64> {
    fn from(tank: Tank) -> Self {
        Coil(tank.0)
    }
}

impl Tank {
    fn into(self) -> Coil<f64> {
        Coil(-self.0)
    }
}

struct Overlap {
    depth: f64,
}

impl Tank {
    fn cmp(&self, level: f64) -> Overlap {
        Overlap { depth: self.0 - level }
    }
}

#[differentiable]
fn measured(tank: &Tank) -> f64 {
    tank.cmp(1.0).depth
}

impl Tank {
    fn contains(&self, level: f64, spare: &mut f64) -> bool {
        *spare = self.0 - level;
        true
    }
}

#[differentiable]
fn measured_into(tank: &Tank, spare: &mut f64) -> bool {
    tank.contains(1.0, spare)
}

#[derive(Differentiable)]
struct Share(f64, f64);

impl Clone for Share {
    fn clone(&self) -> Self {
        Share(self.0, 1.0 - self.0)
    }
}

#[differentiable]
fn repeated(share: Share) -> f64 {
    vec![share; 3][0].1
}

#[differentiable]
fn copied(shares: &[Share]) -> f64 {
    shares.to_vec()[0].1
}

#[differentiable]
fn extended(all: &mut Vec<Share>, more: &[Share]) {
    all.extend_from_slice(more);
}

fn main() {}
