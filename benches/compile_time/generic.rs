// Generic code on structs with operators. The benchmark checks a crate of ten copies of this file.

use num_traits::Float;
use std::ops::{Add, AddAssign, Mul, Sub};

#[derive(Clone, Copy, pullback::Differentiable)]
pub struct Vector<T> {
    pub x: T,
    pub y: T,
    pub z: T,
}

#[derive(Clone, Copy, pullback::Differentiable)]
pub struct Body<T> {
    pub position: Vector<T>,
    pub velocity: Vector<T>,
    pub mass: T,
}

#[differentiable]
impl<T: Float> Add for Vector<T> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Vector { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

#[differentiable]
impl<T: Float> Sub for Vector<T> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Vector { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

#[differentiable]
impl<T: Float> Mul<T> for Vector<T> {
    type Output = Self;
    fn mul(self, factor: T) -> Self {
        Vector { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

#[differentiable]
impl<T: Float> AddAssign for Vector<T> {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[differentiable]
impl<T: Float> Vector<T> {
    pub fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    pub fn cross(self, other: Self) -> Self {
        Vector {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    pub fn norm(self) -> T {
        self.dot(self).sqrt()
    }
}

#[differentiable]
pub fn attraction<T: Float>(a: &Body<T>, b: &Body<T>, softening: T) -> Vector<T> {
    let apart = b.position - a.position;
    let squared = apart.dot(apart) + softening * softening;
    let strength = a.mass * b.mass / (squared * squared.sqrt());
    apart * strength
}

#[differentiable]
pub fn advance<T: Float>(bodies: &mut [Body<T>], softening: T, dt: T) {
    for i in 0..bodies.len() {
        let mut force = bodies[i].velocity * T::zero();
        for j in 0..bodies.len() {
            if i != j {
                force += attraction(&bodies[i], &bodies[j], softening);
            }
        }
        let kick = force * (dt / bodies[i].mass);
        bodies[i].velocity += kick;
    }
    for body in bodies.iter_mut() {
        body.position += body.velocity * dt;
    }
}

#[differentiable]
pub fn invariants<T: Float>(bodies: &[Body<T>], axis: Vector<T>) -> (T, T) {
    let half = T::one() / (T::one() + T::one());
    let (mut energy, mut spin) = (T::zero(), T::zero());
    for (i, body) in bodies.iter().enumerate() {
        energy = energy + half * body.mass * body.velocity.dot(body.velocity);
        spin = spin + body.position.cross(body.velocity * body.mass).dot(axis);
        for other in &bodies[..i] {
            let distance = (body.position - other.position).norm();
            energy = energy - body.mass * other.mass / distance;
        }
    }
    (energy, spin)
}
