//! `grad_into` against the plain function, on short kernels of many kinds.
//!
//! With `-- heat` after it, `cargo bench --bench survey` runs only those whose name contains `heat`.

mod arrays;
mod particles;
mod regressions;
mod simulations;
mod stencils;
#[path = "../support/mod.rs"]
mod support;
mod sweeps;

use support::duration;
use support::memory::allocations;

/// Its argument is 1 or 10, and multiplies the work.
type Kernel = (&'static str, fn(usize) -> Row);

struct Row {
    seconds: f64,
    ratio: f64,
    /// Those of a repeated gradient, less the function's own.
    allocations: isize,
}

/// Checks the gradient by the first argument against differences, and then measures it.
macro_rules! measure {
    ($function:ident($($argument:expr),*)) => {{
        use std::hint::black_box;
        let options = pullback::check::Options::new().directional(1).relative_tolerance(1e-4);
        $function::check_with($($argument,)* options).assert_passed();
        let sink = std::cell::RefCell::new($function::grad($($argument),*));
        crate::row(
            &|| _ = black_box($function($(black_box($argument)),*)),
            &|| _ = black_box($function::grad_into($(black_box($argument),)* Some(&mut *sink.borrow_mut()))),
        )
    }};
}
use measure;

fn row(function: &dyn Fn(), gradient: &dyn Fn()) -> Row {
    let [plain, with_gradient] = support::least_times(1, [function, gradient]);
    let allocations = allocations(gradient).cast_signed() - allocations(function).cast_signed();
    Row { seconds: plain, ratio: with_gradient / plain, allocations }
}

fn main() {
    let kernels = [
        stencils::KERNELS,
        particles::KERNELS,
        regressions::KERNELS,
        sweeps::KERNELS,
        simulations::KERNELS,
        arrays::KERNELS,
    ]
    .concat();
    let (chosen, mut logs) = (support::chosen(&kernels, |(name, _)| name), [0.0; 2]);
    println!(
        "| kernel | function | gradient / function | at ten times the size | further allocations |"
    );
    for (name, kernel) in &chosen {
        let [small, large] = [1, 10].map(kernel);
        println!(
            "| {name:<36} | {:>10} | {:4.1} | {:4.1} | {} |",
            duration(small.seconds),
            small.ratio,
            large.ratio,
            small.allocations.max(large.allocations)
        );
        logs = [logs[0] + small.ratio.ln(), logs[1] + large.ratio.ln()];
    }
    let [small, large] = logs.map(|sum| (sum / chosen.len() as f64).exp());
    println!("| geometric mean | | {small:.2} | {large:.2} | |");
}
