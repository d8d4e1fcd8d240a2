//! Prints the results, a row as soon as it is measured.

use crate::support::duration;
use crate::timing::Times;

pub fn print_header() {
    print_cells([
        "kernel",
        "size",
        "function",
        "generated",
        "by hand",
        "generated/f",
        "by hand/f",
        "growth",
    ]);
}

/// `smaller` is the same kernel at a tenth of the size, if that was measured.
pub fn print_row(kernel: &str, size: &str, times: Times, smaller: Option<Times>) {
    let ratio = |times: Times| times.generated / times.function;
    let growth = smaller.map(|smaller| format!("{:.2}x", ratio(times) / ratio(smaller)));
    print_cells([
        kernel,
        size,
        &duration(times.function),
        &duration(times.generated),
        &duration(times.by_hand),
        &format!("{:.2}", ratio(times)),
        &format!("{:.2}", times.by_hand / times.function),
        growth.as_deref().unwrap_or("-"),
    ]);
}

pub fn print_modes<'a>(kernels: impl Iterator<Item = (&'a str, [[f64; 4]; 2])>) {
    println!();
    print_cells(["kernel", "helpers", "function", "jvp", "grad", "hvp", "jvp/f", "hvp/grad"]);
    for (kernel, both) in kernels {
        for (helpers, times @ [function, jvp, grad, hvp]) in ["apart", "seen"].into_iter().zip(both)
        {
            let [a, b, c, d] = times.map(duration);
            let [forward, second] = [jvp / function, hvp / grad].map(|ratio| format!("{ratio:.2}"));
            print_cells([kernel, helpers, &a, &b, &c, &d, &forward, &second]);
        }
    }
}

pub fn print_legend() {
    println!();
    println!("Times are the minimum over interleaved rounds; both gradients include the value.");
    println!("growth: generated/f over the same ratio at a tenth of the size.");
}

fn print_cells([kernel, size, numbers @ ..]: [&str; 8]) {
    print!("{kernel:<18}{size:>16}");
    for number in numbers {
        print!("{number:>13}");
    }
    println!();
}
