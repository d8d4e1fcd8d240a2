//! Hand tracking: the offsets of measured points from a posed and skinned mesh.

use crate::Result;
use crate::timing::{Timed, time};
use crate::vision::model::{Data, Pose, residuals};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

#[derive(Deserialize)]
struct Input {
    theta: Pose,
    /// For each point, two barycentric coordinates in its triangle.
    us: Vec<[f64; 2]>,
    data: Data,
}

const COLUMNS: usize = 28;

/// By rows. The suite wants the columns of the shift only if there are `us`.
struct Jacobian {
    rows: Vec<[f64; COLUMNS]>,
    first_column: usize,
}

impl Serialize for Jacobian {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows.iter().map(|row| &row[self.first_column..]))
    }
}

fn jacobian(Input { theta, us, data }: &Input) -> Jacobian {
    let mut rows = vec![[0.0; COLUMNS]; 3 * data.points.len()];
    residuals::jacobian_into([0.0; 2], theta, us, data, rows.as_flattened_mut());
    Jacobian { rows, first_column: if us.is_empty() { 2 } else { 0 } }
}

pub fn evaluate(function: &str, input: &Value) -> Result<Timed> {
    match function {
        "objective" => {
            time(input, |Input { theta, us, data }| residuals([0.0; 2], theta, us, data))
        }
        "jacobian" => time(input, jacobian),
        _ => super::unknown(function),
    }
}
