//! What a gradient costs: each kernel against its generated gradient and a hand-written adjoint.
//!
//! With `-- rk4` after it, `cargo bench --bench ratios` runs only those whose name contains `rk4`.

mod gauss_seidel;
mod gmm;
mod gmm_iterators;
mod modes;
mod n_body;
mod rk4;
#[path = "../support/mod.rs"]
mod support;
mod table;
mod timing;

use timing::Times;

struct Kernel {
    name: &'static str,
    /// What `size` counts.
    unit: &'static str,
    size: usize,
    measure: fn(size: usize) -> Times,
}

const KERNELS: &[Kernel] = &[
    Kernel {
        name: "gmm_d10",
        unit: "points",
        size: 1_000,
        measure: |points| gmm::with_loops(10, points),
    },
    Kernel {
        name: "gmm_d64",
        unit: "points",
        size: 1_000,
        measure: |points| gmm::with_loops(64, points),
    },
    Kernel {
        name: "gmm_iterators_d10",
        unit: "points",
        size: 1_000,
        measure: |points| gmm::with_iterators(10, points),
    },
    Kernel {
        name: "gmm_iterators_d64",
        unit: "points",
        size: 1_000,
        measure: |points| gmm::with_iterators(64, points),
    },
    Kernel { name: "n_body", unit: "pairs", size: 5_000, measure: n_body::measure },
    Kernel { name: "rk4", unit: "steps", size: 1_000, measure: rk4::measure },
    Kernel { name: "gauss_seidel", unit: "unknowns", size: 10_000, measure: gauss_seidel::measure },
];

/// The times of the function, `jvp`, `grad` and `hvp`: with its helpers apart, and seen.
type InEachMode = fn() -> [[f64; 4]; 2];

const MODES: &[(&str, InEachMode)] = &[
    ("modes_gmm_d10", || gmm::in_each_mode(10, 1_000)),
    ("modes_gmm_d64", || gmm::in_each_mode(64, 1_000)),
    ("modes_rk4", || rk4::in_each_mode(1_000)),
];

fn main() {
    let chosen = support::chosen(KERNELS, |kernel| kernel.name);
    let modes = support::chosen(MODES, |(name, _)| name);
    table::print_header();
    for kernel in chosen {
        let mut smaller = None;
        for size in [kernel.size, 10 * kernel.size] {
            let times = (kernel.measure)(size);
            let size = format!("{size} {}", kernel.unit);
            table::print_row(kernel.name, &size, times, smaller);
            smaller = Some(times);
        }
    }
    table::print_modes(modes.into_iter().map(|(name, measure)| (*name, measure())));
    for _ in support::chosen(&["hessian_rk4"], |name| name) {
        let [grad, apart, seen] = rk4::hessians(1_000);
        println!("hessian_rk4 over grad: {:.1} apart, {:.1} seen", apart / grad, seen / grad);
    }
    table::print_legend();
}
