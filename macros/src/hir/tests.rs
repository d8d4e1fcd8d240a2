//! Source in, listing out.

use super::Expr;
use super::visit::{self, Visit};
use crate::testing::{formatted, function, tree};

fn printed(body: &str) -> String {
    formatted(tree(&function(&format!("fn f(x: f64, v: &[f64]) -> f64 {{ {body} }}"))).block)
}

/// Each path, with the number of the variable that it names.
fn resolved(body: &str) -> String {
    struct Lister(Vec<String>);
    impl Visit<'_> for Lister {
        fn visit_expr(&mut self, expr: &Expr) {
            if let Expr::Path(path) = expr {
                let number = path.variable.map_or("?".into(), |it| it.0.to_string());
                self.0.push(format!("{}{number}", formatted(expr)));
            }
            visit::visit_expr(self, expr);
        }
    }
    let mut lister = Lister(Vec::new());
    lister.visit_block(&tree(&function(&format!("fn f(x: f64) -> f64 {{ {body} }}"))).block);
    lister.0.join(" ")
}

#[test]
fn a_body_prints_as_it_was_written() {
    assert_eq!(printed("((x) + (x * x)) * (-(x)).abs()"), "{ ((x) + (x * x)) * (-(x)).abs() }");
    assert_eq!(printed("x - (x - x) - (x as f32 as f64)"), "{ x - (x - x) - (x as f32 as f64) }");
}

#[test]
fn a_name_means_the_innermost_variable_in_scope() {
    assert_eq!(resolved("let x = x; { let x = x; x }; let g = |x| x; x * Y"), "x0 x1 x2 x3 x1 Y?");
    assert_eq!(resolved("if let Some(x) = g(x) { x } else { x }"), "g? x0 x1 x0");
}

#[test]
fn names_in_known_macros_are_resolved() {
    assert_eq!(resolved("let y = x; vec![y; 2][0] + other!(y)"), "x0 y1");
}

#[test]
fn the_call_of_an_operator_becomes_that() {
    assert_eq!(printed("std::ops::Mul::mul(x, x + x)"), "{ ((x) * (x + x)) }");
}
