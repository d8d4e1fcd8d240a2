//! What the attribute costs to compile: crates of typical and of generic functions, and single ones
//! that grow.
//!
//! `cargo bench --bench compile_time` runs all; with `-- loops` after it, only the shapes whose
//! name contains `loops`, and with `-- typical` or `-- generic`, only that crate.

mod scratch;
mod shapes;
#[path = "../support/mod.rs"]
mod support;

use scratch::Scratch;
use shapes::{SHAPES, Shape};

const SAMPLES: [(&str, &str); 2] =
    [("typical", include_str!("sample.rs")), ("generic", include_str!("generic.rs"))];
const COPIES: usize = 10;
const ROUNDS: usize = 5;
const DOUBLINGS: usize = 4;

fn main() {
    let scratch = Scratch::new();
    for (name, sample) in support::chosen(&SAMPLES, |sample| sample.0) {
        copies(&scratch, name, sample);
    }
    for shape in support::chosen(SHAPES, |shape| shape.name) {
        growth(&scratch, shape);
    }
}

fn copies(scratch: &Scratch, name: &str, sample: &str) {
    let module = |at| format!("pub mod copy{at} {{\nuse pullback::differentiable;\n{sample}}}\n");
    let annotated: String = (0..COPIES).map(module).collect();
    let plain: Vec<&str> = annotated.lines().filter(|it| !it.contains("differentiable")).collect();
    let plain = plain.join("\n").replace(", pullback::Differentiable", "");
    let [with, without, expansion] =
        least(|| [scratch.check(&annotated), scratch.check(&plain), scratch.expand(&annotated)]);
    println!("{} {name} functions", plain.matches("fn ").count());
    println!("  cargo check without the attribute {without:6.2} s");
    println!("  cargo check with it               {with:6.2} s, {:.1} times", with / without);
    println!("  of which expansion                {expansion:6.2} s");
}

fn growth(scratch: &Scratch, shape: &Shape) {
    println!("\n{:<14}{:>12}{:>8}{:>14}", shape.name, "expansion", "growth", "cargo check");
    let mut smaller: Option<f64> = None;
    for size in (0..DOUBLINGS).map(|doublings| shape.smallest << doublings) {
        let source = shape.source(size);
        let [expansion, check] = least(|| [scratch.expand(&source), scratch.check(&source)]);
        let growth = smaller.map_or("-".into(), |smaller| format!("{:.1}", expansion / smaller));
        println!("{size:>14}{expansion:>10.2} s{growth:>8}{check:>12.2} s");
        smaller = Some(expansion);
    }
}

/// The least of each time over the rounds.
fn least<const N: usize>(round: impl Fn() -> [f64; N]) -> [f64; N] {
    (1..ROUNDS).fold(round(), |least, _| {
        let times = round();
        std::array::from_fn(|at| least[at].min(times[at]))
    })
}
