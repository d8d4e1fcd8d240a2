//! A GradBench tool: it answers each line of JSON on stdin with one on stdout.

mod evals;
mod modes;
mod timing;
mod vision;

use serde::Deserialize;
use serde_json::{Value, json};
use std::error::Error;
use std::io::{self, Write};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Request {
    Start,
    Define {
        module: String,
    },
    Evaluate {
        module: String,
        function: String,
        input: Value,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Message {
    id: u64,
    #[serde(flatten)]
    request: Request,
}

fn respond(request: Request) -> Result<Value> {
    Ok(match request {
        Request::Start => json!({ "tool": "pullback" }),
        Request::Define { module } => {
            evals::find(&module)?;
            json!({ "success": true })
        }
        Request::Evaluate { module, function, input } => {
            let timed = evals::find(&module)?(&function, &input)?;
            json!({ "success": true, "output": timed.output, "timings": timed.timings })
        }
        Request::Other => json!({}),
    })
}

fn main() -> Result<()> {
    let mut stdout = io::stdout().lock();
    for line in io::stdin().lines() {
        let Message { id, request } = serde_json::from_str(&line?)?;
        let mut response = respond(request)
            .unwrap_or_else(|error| json!({ "success": false, "error": error.to_string() }));
        response["id"] = id.into();
        writeln!(stdout, "{response}")?;
        stdout.flush()?;
    }
    Ok(())
}
