//! Pair forces, and structs with operators.

use crate::support::inputs::uniform;
use crate::{Kernel, measure};
use pullback::prelude::*;
use std::ops::{Add, Mul, Sub};

pub const KERNELS: &[Kernel] = &[
    ("Lennard-Jones pairs", |times| {
        let points = lattice((10_000 * times).isqrt());
        measure!(lennard_jones(&points))
    }),
    ("Coulomb pairs, with operators", |times| {
        let points = vectors((10_000 * times).isqrt());
        measure!(coulomb(&points))
    }),
    ("chain of springs, with operators", |times| {
        let points = vectors(200 * times);
        measure!(springs(&points, 10))
    }),
];

/// Points near those of a cubic lattice.
fn lattice(count: usize) -> Vec<[f64; 3]> {
    let noise = uniform(1, 3 * count, 0.1);
    let point = |i: usize| [0, 1, 2].map(|axis| (i >> (3 * axis) & 7) as f64 + noise[3 * i + axis]);
    (0..count).map(point).collect()
}

fn vectors(count: usize) -> Vec<Vec3> {
    lattice(count)
        .into_iter()
        .zip(0..)
        .map(|([x, y, z], i)| Vec3 { x, y, z: z + f64::from(i / 512 * 8) })
        .collect()
}

#[derive(Clone, Copy, Default, Differentiable)]
struct Vec3 {
    x: f64,
    y: f64,
    z: f64,
}

#[differentiable]
impl Vec3 {
    fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y + self.z * self.z).sqrt()
    }
}

#[differentiable]
impl Add for Vec3 {
    type Output = Vec3;
    fn add(self, other: Vec3) -> Vec3 {
        Vec3 { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

#[differentiable]
impl Sub for Vec3 {
    type Output = Vec3;
    fn sub(self, other: Vec3) -> Vec3 {
        Vec3 { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

#[differentiable]
impl Mul<f64> for Vec3 {
    type Output = Vec3;
    fn mul(self, scale: f64) -> Vec3 {
        Vec3 { x: self.x * scale, y: self.y * scale, z: self.z * scale }
    }
}

#[differentiable]
fn lennard_jones(points: &[[f64; 3]]) -> f64 {
    let mut energy = 0.0;
    for i in 0..points.len() {
        for j in 0..i {
            let squared: f64 = (0..3).map(|k| (points[i][k] - points[j][k]).powi(2)).sum();
            let sixth = 1.0 / (squared * squared * squared);
            energy += 4.0 * (sixth * sixth - sixth);
        }
    }
    energy
}

#[differentiable]
fn coulomb(points: &[Vec3]) -> f64 {
    let mut energy = 0.0;
    for (i, &a) in points.iter().enumerate() {
        for &b in &points[..i] {
            energy += 1.0 / (a - b).length();
        }
    }
    energy
}

#[differentiable]
fn springs(start: &[Vec3], steps: usize) -> f64 {
    let (mut points, mut velocities) = (start.to_vec(), vec![Vec3::default(); start.len()]);
    for _ in 0..steps {
        for i in 1..points.len() {
            let along = points[i] - points[i - 1];
            let impulse = along * (0.05 * (1.0 - 1.0 / along.length()));
            velocities[i - 1] = velocities[i - 1] + impulse;
            velocities[i] = velocities[i] - impulse;
        }
        for (point, &velocity) in points.iter_mut().zip(&velocities) {
            *point = *point + velocity * 0.05;
        }
    }
    velocities.iter().map(|velocity| velocity.length()).sum()
}
