//! Repeats and times a function, leaving out the work on JSON.

use crate::Result;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::hint::black_box;
use std::time::{Duration, Instant};

#[derive(Serialize)]
pub struct Timing {
    name: &'static str,
    nanoseconds: u128,
}

pub struct Timed {
    pub output: Value,
    pub timings: Vec<Timing>,
}

/// Runs `function` until both minimums in `input` are reached, or once if it has none.
pub fn time<I: DeserializeOwned, O: Serialize>(
    input: &Value,
    function: impl Fn(&I) -> O,
) -> Result<Timed> {
    let min_runs = input.get("min_runs").map_or(Ok(1), usize::deserialize)?;
    let min_seconds = input.get("min_seconds").map_or(Ok(0.0), f64::deserialize)?;
    let input = I::deserialize(input)?;
    let (mut timings, mut total) = (Vec::new(), Duration::ZERO);
    loop {
        let start = Instant::now();
        let output = black_box(function(black_box(&input)));
        let elapsed = start.elapsed();
        timings.push(Timing { name: "evaluate", nanoseconds: elapsed.as_nanos() });
        total += elapsed;
        if timings.len() >= min_runs && total.as_secs_f64() >= min_seconds {
            return Ok(Timed { output: serde_json::to_value(output)?, timings });
        }
    }
}
