//! Source in, listing out.

use crate::testing::{facts, variables};

fn listing(body: &str) -> String {
    let source = format!("fn f(x: f64, v: &[f64], n: usize) -> f64 {{ {body} }}");
    Vec::from_iter(variables(&facts(&source)).lines()).join("; ")
}

#[test]
fn what_reaches_only_a_condition_or_an_index_is_constant() {
    assert_eq!(
        listing("let y = x * x; if y > 1.0 { v[y as usize] } else { 0.0 }"),
        "x: constant; v: active; n: constant; y: constant"
    );
}

#[test]
fn a_loop_carries_activity_backwards_through_the_source() {
    let body = "let (mut a, mut b) = (0.0, 0.0); for _ in 0..n { a = b; b = x; } a";
    assert_eq!(listing(body), "x: active; v: constant; n: constant; a: active; b: active");
}

#[test]
fn a_borrow_is_a_view_of_its_root() {
    assert_eq!(
        listing("let tail = &v[1..]; let copy = tail[0]; copy"),
        "x: constant; v: active; n: constant; tail: active, a view; copy: active"
    );
}

#[test]
fn a_write_through_a_borrow_makes_its_lender_active() {
    assert_eq!(
        listing("let mut w = [0.0; 2]; let at = &mut w[n]; *at = x; w[0]"),
        "x: active; v: constant; n: constant; w: active; at: active, a view"
    );
}
