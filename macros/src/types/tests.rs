//! Source in, listing out.

use super::{Ty, Types};
use crate::hir::Pat;
use crate::hir::visit::Visit;
use crate::testing;

fn spelled(ty: &Ty) -> String {
    match ty {
        Ty::Unknown => "?".into(),
        Ty::Float(Some(float)) => format!("{float:?}").to_lowercase(),
        Ty::Float(None) => "float".into(),
        Ty::Usize | Ty::Int | Ty::Bool => format!("{ty:?}").to_lowercase(),
        Ty::Ref { mutable, target } => {
            format!("&{}{}", if *mutable { "mut " } else { "" }, spelled(target))
        }
        Ty::Sequence(kind, element) => format!("{kind:?}<{}>", spelled(element)),
        Ty::Tuple(parts) => format!("({})", Vec::from_iter(parts.iter().map(spelled)).join(", ")),
        Ty::Option(payload) => format!("Option<{}>", spelled(payload)),
        Ty::Iterator(item) => format!("Iterator<{}>", spelled(item)),
    }
}

/// The variables of the last function in `source`, which sees the other items.
fn listing(source: &str) -> String {
    struct Lister(Types, Vec<String>);
    impl Visit<'_> for Lister {
        fn visit_pat(&mut self, pattern: &Pat) {
            for binding in pattern.bindings() {
                self.1.push(format!("{}: {}", binding.ident, spelled(&self.0.of_binding(binding))));
            }
        }
    }
    let function = testing::function(source);
    let body = testing::tree(&function);
    let mut lister = Lister(Types::of_body(&function, &body), Vec::new());
    lister.visit_block(&body.block);
    lister.1.join(", ")
}

#[test]
fn a_literal_takes_the_width_of_what_it_meets() {
    let source =
        "fn f(x: f32) -> f64 { let a = 0.1; let b = a * x; let c = 0.5; let d = 2.0; g(d); c }";
    assert_eq!(listing(source), "a: f32, b: f32, c: f64, d: float");
}

#[test]
fn an_operator_needs_both_operands() {
    let source =
        "fn f(x: f64, m: Matrix) { let a = x * m; let b = x * SCALE; let c = -(&x) / 2.0; }";
    assert_eq!(listing(source), "a: ?, b: ?, c: f64");
}

#[test]
fn a_reference_may_have_been_coerced() {
    let source = "fn f() { let v = vec![0.0]; let s: &[f32] = &v; let mut r = g(); r = &v; }";
    assert_eq!(listing(source), "v: Vec<f32>, s: &Slice<f32>, r: ?");
}

#[test]
fn patterns_follow_the_default_binding_modes() {
    let source = "fn f(p: &mut [(f64, usize)]) {
        for (at, (a, b)) in p.iter_mut().enumerate() {}
        let [(c, _), .., (_, ref d)] = *p;
        for &(e, _) in &p[1..] {}
    }";
    assert_eq!(listing(source), "at: usize, a: &mut f64, b: &mut usize, c: f64, d: &usize, e: f64");
}

#[test]
fn a_chain_types_its_closures() {
    let source = "fn f(x: &[f64]) {
        let m = x.windows(2).zip(0..).map(|(w, i)| w[i] * 2.0).fold(0.0, f64::max);
    }";
    assert_eq!(listing(source), "m: f64, w: &Slice<f64>, i: usize");
}

#[test]
fn a_later_use_types_an_earlier_variable() {
    let source = "fn f(x: f64) { let mut v = Vec::new(); let first = v[0]; v.push(x.sin()); }";
    assert_eq!(listing(source), "v: Vec<f64>, first: f64");
}

#[test]
fn the_items_in_sight_are_used() {
    let source = "type Real = f32;
        const RATE: Real = 0.5;
        struct Body { mass: Real, path: Vec<[Real; 2]> }
        impl Body { fn new() -> Self { todo!() } fn weight(&self) -> f64 { todo!() } }
        fn same<Real>(x: Real) -> Real { x }
        fn f(b: &Body) {
            let a = b.mass * RATE; let p = b.path[0]; let w = Body::new().weight(); let s = same(1.0);
            { use other::RATE; let r = RATE; }
        }";
    assert_eq!(listing(source), "a: f32, p: Array<f32>, w: f64, s: ?, r: ?");
}

#[test]
fn a_conflict_voids_everything() {
    assert_eq!(listing("fn f(x: f64, y: f32) { let a = x; let b = x * y; }"), "a: ?, b: ?");
}

#[test]
fn a_type_that_contains_itself_ends() {
    assert!(listing("fn f() { let mut v = Vec::new(); v.push(v); }").starts_with("v: Vec<Vec<"));
}
