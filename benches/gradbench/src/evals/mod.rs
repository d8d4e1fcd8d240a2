//! One module per eval. Input fields have the names that the suite gives them.

mod ba;
mod det;
mod gmm;
mod hello;
mod ht;
mod kmeans;
mod llsq;
mod lse;
mod lstm;
mod ode;
mod particle;
mod saddle;

use crate::{Result, timing::Timed};
use serde_json::Value;

/// Takes a function's name and its input.
type Eval = fn(&str, &Value) -> Result<Timed>;

pub fn find(module: &str) -> Result<Eval> {
    Ok(match module {
        "ba" => ba::evaluate,
        "det" => det::evaluate,
        "gmm" => gmm::evaluate,
        "hello" => hello::evaluate,
        "ht" => ht::evaluate,
        "kmeans" => kmeans::evaluate,
        "llsq" => llsq::evaluate,
        "lse" => lse::evaluate,
        "lstm" => lstm::evaluate,
        "ode" => ode::evaluate,
        "particle" => particle::evaluate,
        "saddle" => saddle::evaluate,
        _ => return Err(format!("unknown module `{module}`").into()),
    })
}

fn unknown(function: &str) -> Result<Timed> {
    Err(format!("unknown function `{function}`").into())
}
