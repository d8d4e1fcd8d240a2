//! Source in, listing out.

use crate::ir::listing::segments;
use crate::testing::lowered;

/// The calls, each with the operands that its derivative reads.
fn calls(body: &str) -> String {
    let source = format!("fn f(x: f64, v: &[f64], n: usize) -> f64 {{ {body} }}");
    let listing = segments(&lowered(&source).tables);
    Vec::from_iter(listing.lines().filter_map(|line| line.strip_prefix("    call  "))).join("; ")
}

#[test]
fn an_operand_is_saved_once_until_it_changes() {
    assert_eq!(
        calls("let mut y = x * x; y = y * x; y * y"),
        "d4 <- *(d2, d2), with s0 and s0; d6 <- *(d5, d2), with s2 and s0; \
        d7 <- *(d5, d5), with s4 and s4"
    );
}

#[test]
fn a_literal_is_written_out_again() {
    assert_eq!(calls("x * 2.5"), "d4 <- *(d2, _), with (2.5)");
}

#[test]
fn an_index_is_computed_again_from_the_counters() {
    let body = "let mut s = 0.0; for i in 0..n { for j in 0..n { s += v[i * n + j]; } } s";
    assert_eq!(calls(body), "+=(d3, d2[((turn1*s3)+turn2)])");
}

#[test]
fn a_run_of_elements_is_saved_in_one_piece() {
    assert_eq!(
        calls("let mut s = 0.0; for i in 0..n { s += v[i] * x; } s"),
        "d5 <- *(d3[turn1], d2), with s1[turn1] and s2; +=(d4, d5)"
    );
}
