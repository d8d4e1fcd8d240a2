//! Structs with the fields of nalgebra's, for the sake of the tangents that the derive gives them.

#![allow(dead_code)]

use crate::Differentiable;

#[derive(Differentiable)]
#[cfg_attr(feature = "serde", differentiable(serde))]
pub struct Rotation<M> {
    pub matrix: M,
}

#[derive(Differentiable)]
#[cfg_attr(feature = "serde", differentiable(serde))]
pub struct Isometry<R, T> {
    pub rotation: R,
    pub translation: T,
}

#[derive(Differentiable)]
#[cfg_attr(feature = "serde", differentiable(serde))]
pub struct Similarity<I, F> {
    pub isometry: I,
    pub scaling: F,
}
