//! Branches, blocks and patterns.

use crate::support::match_differences;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn else_if(x: &[f64]) -> f64 {
    if x[0] > 1.0 {
        x[0] * x[1]
    } else if x[0] > 0.0 && x[2].sin() > 0.0 {
        x[2].exp()
    } else {
        x[3] / x[4]
    }
}

#[differentiable(order = 2)]
fn condition_overwritten_later(x: &[f64]) -> f64 {
    let mut y = x[0];
    if y > 0.0 {
        y *= -x[2];
    }
    y * y
}

#[differentiable(order = 2)]
fn short_circuit(x: &[f64]) -> f64 {
    let mut y = x[0];
    let either = x[1] > 0.0 || {
        y *= x[2];
        y > 0.0
    };
    if either { y * x[3] } else { y }
}

#[differentiable(order = 2)]
fn match_with_guards(x: &[f64]) -> f64 {
    match (x[0] * 2.0, x[1] > 0.0) {
        (a, true) if a * x[2] > 2.0 => a * x[3],
        (a, true) => a.sin() * x[4],
        (a, _) if a > 1.0 => a * a,
        _ => x[5],
    }
}

#[differentiable(order = 2)]
fn match_on_an_integer(x: &[f64]) -> f64 {
    match (x[0] + 1.0) as u8 {
        0 => x[1] * x[2],
        n @ (1 | 3..) => x[3] * f64::from(n),
        2 => x[4],
    }
}

#[differentiable(order = 2)]
fn alternatives(x: &[f64]) -> f64 {
    match (x[0] > 0.0, x[1], x[2]) {
        (true, a, b) | (false, b, a) => a * b * b,
    }
}

#[differentiable(order = 2)]
fn if_let(x: &[f64]) -> f64 {
    if let Some(v) = x.get((x[0] * 5.0) as usize) { v * x[1] } else { x[2] }
}

#[differentiable(order = 2)]
fn let_else(x: &[f64]) -> f64 {
    let Some(&v) = x.get((x[0] * 5.0) as usize) else { return x[2] * x[3] };
    v * x[1]
}

#[differentiable(order = 2)]
fn let_chain(x: &[f64]) -> f64 {
    if let Some((head, rest)) = x.split_first()
        && *head > 0.0
        && let Some(last) = rest.last()
        && last * head > 1.15
    {
        head * last
    } else {
        x[1] * x[2]
    }
}

#[differentiable(order = 2)]
fn early_return(x: &[f64]) -> f64 {
    let y = x[0] * x[1];
    if y > 0.0 {
        return y.ln();
    }
    y * x[2]
}

#[differentiable(order = 2)]
fn return_inside_an_expression(x: &[f64]) -> f64 {
    x[0].sin() * if x[1] > 0.0 { x[2] } else { return x[3] * x[4] }
}

#[differentiable(order = 2)]
fn labelled_block(x: &[f64]) -> f64 {
    let y = 'pick: {
        if x[0] < 0.0 {
            break 'pick x[1] * x[2];
        }
        x[3].cos()
    };
    y * y
}

#[differentiable(order = 2)]
fn shadowing(x: &[f64]) -> f64 {
    let y = x[0] * x[1];
    let z = {
        let y = y.sin();
        y * x[2]
    };
    let x = y * z;
    x * y
}

#[differentiable(order = 2)]
fn deferred_initialisation(x: &[f64]) -> f64 {
    let (a, b);
    if x[0] > 0.0 {
        a = x[1];
        b = a * x[2];
    } else {
        b = x[3];
        a = b.exp();
    }
    a * b
}

#[differentiable(order = 2)]
fn nested_patterns(x: &[f64]) -> f64 {
    let (pair @ (a, _), [b, .., c]) = ((x[0], x[1]), [x[2], x[3], x[4]]);
    a * b + pair.1 * c
}

#[differentiable(order = 2)]
fn slice_patterns(x: &[f64]) -> f64 {
    let mut sum = 0.0;
    for length in 0..5 {
        sum += match &x[..length] {
            [] => x[5],
            [only] => only * only,
            [a, b] => a / b,
            [first, middle @ .., last] => first * middle[middle.len() - 1] * last.sin(),
        };
    }
    sum
}

#[differentiable(order = 2)]
fn destructuring_assignment(x: &[f64]) -> f64 {
    let (mut a, mut b) = (x[0], x[1]);
    (a, b) = (b * x[2], a * b);
    [b, a] = [a.sin(), b];
    a * b * b
}

#[differentiable(order = 2)]
fn grow(value: &mut f64, by: f64) -> bool {
    *value *= by;
    *value > 0.0
}

#[differentiable(order = 2)]
fn guard_of_matches_writes(x: &[f64]) -> f64 {
    let mut y = x[0];
    let positive = matches!(x.len(), 6 if grow(&mut y, x[1]));
    if positive { y } else { 2.0 * y }
}

match_differences!(in_each_mode:
    else_if,
    condition_overwritten_later,
    short_circuit,
    match_with_guards,
    match_on_an_integer,
    alternatives,
    if_let,
    let_else,
    let_chain,
    early_return,
    return_inside_an_expression,
    labelled_block,
    shadowing,
    deferred_initialisation,
    nested_patterns,
    slice_patterns,
    destructuring_assignment,
    guard_of_matches_writes
);
