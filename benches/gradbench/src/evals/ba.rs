//! Bundle adjustment: the errors of points seen by cameras, and their sparse Jacobian.

use crate::Result;
use crate::timing::{Timed, time};
use crate::vision::model::{Camera, Vec3, reprojection_error};
use pullback::prelude::*;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Input {
    n: usize,
    m: usize,
    p: usize,
    cam: Camera,
    x: Vec3,
    w: f64,
    feat: [f64; 2],
}

struct Observation {
    camera: usize,
    point: usize,
    weight: f64,
    feature: [f64; 2],
}

#[derive(Deserialize)]
#[serde(from = "Input")]
struct Scene {
    cameras: Vec<Camera>,
    points: Vec<Vec3>,
    observations: Vec<Observation>,
}

/// The suite sends one of everything, and asks that each copy be worked on as if it were distinct.
impl From<Input> for Scene {
    fn from(Input { n, m, p, cam, x, w, feat }: Input) -> Self {
        let observe = |i| Observation { camera: i % n, point: i % m, weight: w, feature: feat };
        Scene {
            cameras: vec![cam; n],
            points: vec![x; m],
            observations: (0..p).map(observe).collect(),
        }
    }
}

#[differentiable]
fn weight_error(weight: f64) -> f64 {
    1.0 - weight * weight
}

struct Errors {
    reprojection: Vec<[f64; 2]>,
    weight: Vec<f64>,
}

fn errors(Scene { cameras, points, observations }: &Scene) -> Errors {
    let reproject = |seen: &Observation| {
        reprojection_error(&cameras[seen.camera], &points[seen.point], seen.weight, seen.feature)
    };
    Errors {
        reprojection: observations.iter().map(reproject).collect(),
        weight: observations.iter().map(|seen| weight_error(seen.weight)).collect(),
    }
}

/// Compressed sparse rows: row `i` has the entries `rows[i]..rows[i + 1]`.
struct Sparse {
    rows: Vec<u32>,
    cols: Vec<u32>,
    vals: Vec<f64>,
}

impl Sparse {
    fn with_capacity(rows: usize, entries: usize) -> Self {
        let mut rows = Vec::with_capacity(rows + 1);
        rows.push(0);
        Sparse { rows, cols: Vec::with_capacity(entries), vals: Vec::with_capacity(entries) }
    }

    fn push(&mut self, first_column: usize, values: &[f64]) {
        self.cols.extend((0..values.len()).map(|i| (first_column + i) as u32));
        self.vals.extend_from_slice(values);
    }

    fn end_row(&mut self) {
        self.rows.push(self.vals.len() as u32);
    }
}

fn jacobian(Scene { cameras, points, observations }: &Scene) -> Sparse {
    let first_point = 11 * cameras.len();
    let first_weight = first_point + 3 * points.len();
    let mut matrix = Sparse::with_capacity(3 * observations.len(), 31 * observations.len());
    for (i, &Observation { camera, point, weight, feature }) in observations.iter().enumerate() {
        let mut block = [[0.0; 15]; 2];
        let entries = block.as_flattened_mut();
        reprojection_error::jacobian_into(
            &cameras[camera],
            &points[point],
            weight,
            feature,
            entries,
        );
        for row in &block {
            matrix.push(11 * camera, &row[..11]);
            matrix.push(first_point + 3 * point, &row[11..14]);
            matrix.push(first_weight + i, &row[14..]);
            matrix.end_row();
        }
    }
    for (i, seen) in observations.iter().enumerate() {
        matrix.push(first_weight + i, &[weight_error::grad(seen.weight)]);
        matrix.end_row();
    }
    matrix
}

/// The suite wants only the first error of each kind.
impl Serialize for Errors {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let Errors { reprojection, weight } = self;
        json!({
            "reproj_error": { "elements": reprojection.first(), "repeated": reprojection.len() },
            "w_err": { "element": weight.first(), "repeated": weight.len() },
        })
        .serialize(serializer)
    }
}

/// The suite wants only the first 30 elements of each list, and the last.
impl Serialize for Sparse {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        fn abridge<T>(list: &[T]) -> Vec<&T> {
            list.iter().take(30).chain(list.last()).collect()
        }
        let Sparse { rows, cols, vals } = self;
        json!({ "rows": abridge(rows), "cols": abridge(cols), "vals": abridge(vals) })
            .serialize(serializer)
    }
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    match function {
        "objective" => time(input, errors),
        "jacobian" => time(input, jacobian),
        _ => super::unknown(function),
    }
}
