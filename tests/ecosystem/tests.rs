//! The features that tie pullback to other crates.

#![allow(clippy::type_complexity)] // A test gives the results of many methods at once.

#[path = "../support/counting.rs"]
mod counting;
mod curvature;
mod geometry {
    mod motions;
    mod planar;
    mod programs;
    mod spatial;
    mod special_points;
    mod support;
}
mod glam_types {
    mod transforms;
    mod vectors;
}
mod listing;
mod matrices {
    mod allocation;
    mod arithmetic;
    mod constructors;
    mod decompositions;
    mod entry_points;
    mod generic_sizes;
    mod linear_algebra;
    mod mutable_views;
    mod places;
    mod programs;
    mod reductions;
    pub mod support;
    mod zeros;
}
mod sampling;
mod serialisation;
mod small_lists;
#[path = "../support/smooth.rs"]
mod smooth;
mod special {
    mod identities;
    mod libm_functions;
    mod libm_names;
    mod references;
    mod support;
}
mod solvers;
