//! One symplectic Euler step of softened gravity on a `Vec3` with operators, and the spread after it.

use crate::support::inputs::uniform;
use crate::timing::{Times, compare};
use pullback::prelude::*;
use std::hint::black_box;
use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

const DT: f64 = 0.01;
const SOFTENING: f64 = 0.05;

#[derive(Clone, Copy, Default, Differentiable)]
struct Vec3 {
    x: f64,
    y: f64,
    z: f64,
}

#[derive(Clone, Copy, Differentiable)]
struct Body {
    position: Vec3,
    velocity: Vec3,
    mass: f64,
}

#[differentiable]
impl Vec3 {
    fn dot(self, other: Vec3) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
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
impl AddAssign for Vec3 {
    fn add_assign(&mut self, other: Vec3) {
        *self = *self + other;
    }
}

#[differentiable]
impl SubAssign for Vec3 {
    fn sub_assign(&mut self, other: Vec3) {
        *self = *self - other;
    }
}

#[differentiable]
fn spread_after_step(bodies: &[Body]) -> f64 {
    let mut accelerations = vec![Vec3::default(); bodies.len()];
    for (i, a) in bodies.iter().enumerate() {
        for (j, b) in bodies.iter().enumerate().skip(i + 1) {
            let offset = b.position - a.position;
            let square = offset.dot(offset) + SOFTENING * SOFTENING;
            let pull = offset * (1.0 / (square * square.sqrt()));
            accelerations[i] += pull * b.mass;
            accelerations[j] -= pull * a.mass;
        }
    }
    let moved = bodies
        .iter()
        .zip(&accelerations)
        .map(|(body, &acceleration)| body.position + (body.velocity + acceleration * DT) * DT);
    moved.map(|position| position.dot(position)).sum()
}

pub fn measure(pairs: usize) -> Times {
    let count = (2.0 * pairs as f64).sqrt().round() as usize;
    let body = |v: &[f64]| Body {
        position: Vec3 { x: v[0], y: v[1], z: v[2] },
        velocity: Vec3 { x: v[3], y: v[4], z: v[5] },
        mass: 1.5 + v[6],
    };
    let bodies: Vec<Body> = uniform(7, 7 * count, 1.0).chunks(7).map(body).collect();
    compare(
        || spread_after_step(black_box(&bodies)),
        || spread_after_step::value_and_grad(black_box(&bodies)),
        || by_hand(black_box(&bodies)),
        |gradient| {
            let mut flat = vec![0.0; 7 * count];
            pullback::flatten(&gradient, &mut flat);
            vec![flat]
        },
    )
}

/// The reverse sweep computes each pair's geometry again, and so saves nothing.
fn by_hand(bodies: &[Body]) -> (f64, Vec<BodyTangent>) {
    let geometry = |a: &Body, b: &Body| {
        let offset = b.position - a.position;
        let square = offset.dot(offset) + SOFTENING * SOFTENING;
        (offset, square, 1.0 / (square * square.sqrt()))
    };
    let mut accelerations = vec![Vec3::default(); bodies.len()];
    for (i, a) in bodies.iter().enumerate() {
        for (j, b) in bodies.iter().enumerate().skip(i + 1) {
            let (offset, _, strength) = geometry(a, b);
            accelerations[i] += offset * strength * b.mass;
            accelerations[j] -= offset * strength * a.mass;
        }
    }
    let (mut value, mut sums) = (0.0, Vec::with_capacity(bodies.len()));
    for (body, acceleration) in bodies.iter().zip(&mut accelerations) {
        let moved = body.position + (body.velocity + *acceleration * DT) * DT;
        value += moved.dot(moved);
        sums.push(Body { position: moved * 2.0, velocity: moved * (2.0 * DT), mass: 0.0 });
        *acceleration = moved * (2.0 * DT * DT);
    }
    let adjoints = accelerations;
    for (i, a) in bodies.iter().enumerate() {
        for (j, b) in bodies.iter().enumerate().skip(i + 1) {
            let (offset, square, strength) = geometry(a, b);
            let d_pull = adjoints[i] * b.mass - adjoints[j] * a.mass;
            let d_offset = (d_pull - offset * (3.0 * d_pull.dot(offset) / square)) * strength;
            sums[j].mass += adjoints[i].dot(offset) * strength;
            sums[i].mass -= adjoints[j].dot(offset) * strength;
            sums[j].position += d_offset;
            sums[i].position -= d_offset;
        }
    }
    let tangent = |Vec3 { x, y, z }| Vec3Tangent { x, y, z };
    let gradient = sums.into_iter().map(|sum| BodyTangent {
        position: tangent(sum.position),
        velocity: tangent(sum.velocity),
        mass: sum.mass,
    });
    (value, gradient.collect())
}
