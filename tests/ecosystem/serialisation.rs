//! The stored form of tangents. What one release writes, every later one has to read.

use nalgebra::{DMatrix, Matrix2, Point2};
use ndarray::{Array2, array};
use num_complex::Complex64;
use pullback::prelude::*;
use pullback::{Data, Tangent, TangentOf, count_floats, unflatten};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};

/// The gradient whose floats are 1, 2, 3 and so on.
fn numbered<T: Data>(value: T) -> TangentOf<T> {
    #[differentiable]
    fn identity<T>(value: T) -> T {
        value
    }
    let mut gradient = identity::grad(value);
    let numbers = Vec::from_iter((1..=count_floats(&gradient)).map(|it| it as f64));
    unflatten(&mut gradient, &numbers);
    gradient
}

#[track_caller]
fn assert_stored_as<T: Tangent + Serialize + DeserializeOwned>(tangent: T, json: &str) {
    let json: String = json.split_whitespace().collect();
    assert_eq!(serde_json::to_string(&tangent).unwrap(), json);
    assert_eq!(serde_json::from_str::<T>(&json).unwrap(), tangent);
}

#[derive(Differentiable)]
#[differentiable(serde)]
struct Layer<T> {
    weights: Vec<T>,
    r#type: u8,
    #[differentiable(skip)]
    _calls: Cell<usize>,
    next: Option<Box<Layer<T>>>,
}

#[test]
fn a_struct_keeps_its_field_names() {
    let last = Layer { weights: vec![0.0_f32], r#type: 1, _calls: Cell::new(0), next: None };
    let first = Layer {
        weights: vec![0.0; 2],
        r#type: 0,
        _calls: Cell::new(0),
        next: Some(Box::new(last)),
    };
    assert_stored_as(
        numbered(first),
        r#"{"weights": [1.0, 2.0], "type": null, "next": {"weights": [3.0], "type": null, "next": null}}"#,
    );
}

#[derive(Differentiable)]
#[differentiable(serde)]
struct Scaled<T> {
    inner: T,
    factors: Vec<f64>,
}

#[test]
fn a_generic_type_may_have_concrete_fields() {
    let scaled = Scaled { inner: 0.0_f32, factors: vec![0.0] };
    assert_stored_as(numbered(scaled), r#"{"inner": 1.0, "factors": [2.0]}"#);
}

#[derive(Differentiable)]
#[differentiable(serde)]
enum Shape {
    Empty,
    Circle(f64),
    Labelled(#[differentiable(skip)] std::marker::PhantomData<f64>, f64),
    Rectangle { width: f64, height: f64 },
}

#[test]
fn an_enum_is_tagged_by_its_variant() {
    let shapes = vec![
        Shape::Empty,
        Shape::Circle(0.0),
        Shape::Labelled(std::marker::PhantomData, 0.0),
        Shape::Rectangle { width: 0.0, height: 0.0 },
    ];
    assert_stored_as(
        numbered(shapes),
        r#"["Empty", {"Circle": 1.0}, {"Labelled": [null, 2.0]}, {"Rectangle": {"width": 3.0, "height": 4.0}}]"#,
    );
    assert!(serde_json::from_str::<ShapeTangent>(r#""__LazyZero""#).is_err());
}

#[derive(Differentiable)]
#[differentiable(serde)]
struct Everything {
    results: [Result<f64, String>; 2],
    table: BTreeMap<&'static str, (f64, bool)>,
    queue: VecDeque<f64>,
    phase: Complex64,
    grid: Array2<f64>,
    fixed: Matrix2<f64>,
    dynamic: DMatrix<f64>,
    point: Point2<f64>,
}

#[test]
fn fields_have_the_form_that_their_own_crates_give_them() {
    let everything = Everything {
        results: [Ok(0.0), Err("no".into())],
        table: BTreeMap::from([("key", (0.0, true))]),
        queue: VecDeque::from([0.0]),
        phase: Complex64::ZERO,
        grid: array![[0.0, 0.0]],
        fixed: Matrix2::zeros(),
        dynamic: DMatrix::zeros(1, 2),
        point: Point2::origin(),
    };
    assert_stored_as(
        numbered(everything),
        r#"{
            "results": [{"Ok": 1.0}, {"Err": null}],
            "table": {"key": [2.0, null]},
            "queue": [3.0],
            "phase": [4.0, 5.0],
            "grid": {"v": 1, "dim": [1, 2], "data": [6.0, 7.0]},
            "fixed": [8.0, 9.0, 10.0, 11.0],
            "dynamic": [[12.0, 13.0], 1, 2],
            "point": [14.0, 15.0]
        }"#,
    );
}

/// serde has no impl for an array this long, and is not asked for one.
#[derive(Differentiable)]
struct Unstored([f64; 33]);

#[test]
fn a_type_without_the_option_needs_nothing_of_serde() {
    assert_eq!(numbered(Unstored([0.0; 33])).0[32], 33.0);
}
