//! What a gradient costs: each kernel against its generated gradient and a hand-written adjoint.
//!
//! `cargo bench` runs every kernel; `cargo bench -- rk4` runs those whose name contains `rk4`.

mod gauss_seidel;
mod gmm;
mod gmm_iterators;
mod inputs;
mod n_body;
mod rk4;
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

/// The times of the function, `jvp`, `grad` and `hvp`.
type InEachMode = fn() -> [f64; 4];

const MODES: &[(&str, InEachMode)] = &[
    ("modes_gmm_d10", || gmm::in_each_mode(10, 1_000)),
    ("modes_gmm_d64", || gmm::in_each_mode(64, 1_000)),
    ("modes_rk4", || rk4::in_each_mode(1_000)),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` also starts this program, unoptimised and without this flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    let word = arguments.iter().find(|argument| !argument.starts_with('-'));
    let word = word.map_or("", String::as_str);
    let chosen: Vec<_> = KERNELS.iter().filter(|k| k.name.contains(word)).collect();
    let modes: Vec<_> = MODES.iter().filter(|(name, _)| name.contains(word)).collect();
    if chosen.is_empty() && modes.is_empty() {
        let names: Vec<_> =
            KERNELS.iter().map(|kernel| kernel.name).chain(MODES.iter().map(|it| it.0)).collect();
        eprintln!("no kernel matches `{word}`; there are {}", names.join(", "));
        std::process::exit(2);
    }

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
    table::print_legend();
}
