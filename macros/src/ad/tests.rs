//! Source in, listing out.

use super::{Slope, linearise};
use crate::ir::Place;
use crate::ir::listing::{place, short};
use crate::testing::lowered;

fn term(slope: &Slope, of: &Place) -> String {
    let of = place(of);
    match slope {
        Slope::One => of,
        Slope::MinusOne => format!("-{of}"),
        Slope::Factor(key) => format!("{of} * {}", short(key)),
        Slope::Negated(key) => format!("-{of} * {}", short(key)),
        Slope::Reciprocal(key) => format!("{of} / {}", short(key)),
    }
}

/// The linearisation of the first operator, and its transpose. `d5` is for `x`, and `d4` for `y`.
fn listing(body: &str) -> [String; 2] {
    let tables = lowered(&format!("fn f(mut x: f64, y: f64) -> f64 {{ {body} }}")).tables;
    let op = tables.ops().find(|op| op.call().is_some()).unwrap();
    let linear = linearise(&tables, op, None).unwrap();
    let terms = Vec::from_iter(linear.terms.iter().map(|(slope, of)| term(slope, of)));
    let forward = format!("{} = {}", place(&linear.to), terms.join(" + "));
    let back = linear.transposed();
    let add =
        |(slope, to): &(Slope, &Place)| format!("{} += {}", place(to), term(slope, &back.from));
    let remains = back.remains.as_ref().map_or("0".into(), |slope| term(slope, &back.from));
    let adds = Vec::from_iter(back.terms.iter().map(add));
    [forward, format!("{}; {} = {remains}", adds.join("; "), place(&back.from))]
}

#[test]
fn a_product_has_each_factor_for_the_slope_of_the_other() {
    assert_eq!(
        listing("x * y"),
        ["d6 = d5 * s1 + d4 * s0", "d5 += d6 * s1; d4 += d6 * s0; d6 = 0"]
    );
}

#[test]
fn a_quotient_never_squares_its_divisor() {
    assert_eq!(
        listing("x / y"),
        ["d6 = d5 / s1 + -d4 * (s0 / s1)", "d5 += d6 / s1; d4 += -d6 * (s0 / s1); d6 = 0"]
    );
}

#[test]
fn an_update_keeps_the_adjoint_of_its_target() {
    assert_eq!(listing("x -= y; x"), ["d5 = d5 + -d4", "d4 += -d5; d5 = d5"]);
    assert_eq!(listing("x *= y; x"), ["d5 = d5 * s1 + d4 * s0", "d4 += d5 * s0; d5 = d5 * s1"]);
}
