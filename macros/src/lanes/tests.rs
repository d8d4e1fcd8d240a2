use crate::errors::Errors;
use crate::{activity, testing};

/// What `explain` says of a function with this body, and `lanes` for each kernel.
fn verdicts(body: &str) -> Vec<String> {
    let mut function = testing::function(&format!(
        "fn ramp(v: f64) -> f64 {{ if v < 0.0 {{ return 0.0; }} v.sqrt() * v.exp() }}
        fn first(v: [f64; 2], w: f64) -> f64 {{ v[0] * w }}
        fn f(x: &[f64], n: usize) -> f64 {{ let mut s = 0.0; {body} s }}"
    ));
    function.explains = true;
    let mut tree = testing::tree(&function);
    let facts = activity::analyse(&function, &tree, &mut Errors::default());
    let verdict = |item: String| match item.split_once("from running in lanes: ") {
        Some((_, reason)) => reason.split('"').next().unwrap().into(),
        None => "lanes".into(),
    };
    let mut kernels = super::Kernels::default();
    super::rewrite(&function, &mut tree.block, &facts, &mut kernels);
    kernels.items.iter().map(|it| verdict(it.to_string())).collect()
}

#[test]
fn a_helper_has_to_be_in_sight() {
    assert_eq!(verdicts("for v in x { s += ramp(*v); }"), ["lanes"]);
    assert_eq!(
        verdicts("for v in x { s += other(*v); }"),
        ["the attribute cannot see `other`; put both in a module that has the attribute"]
    );
}

#[test]
fn a_triangle_has_lanes_for_its_inner_loop() {
    assert_eq!(
        verdicts("for i in 0..n { for j in 0..i { s += (x[i] * x[j]).exp(); } }"),
        ["the count of an inner loop or the length of a slice changes from turn to turn", "lanes"]
    );
}

#[test]
fn each_obstacle_has_its_reason() {
    let cases = [
        ("for v in x { s += v * v; }", "too little arithmetic"),
        ("for i in 0..8 { s += x[i].exp(); }", "too few turns"),
        ("for v in x { s = s * v.exp(); }", "may only add"),
        ("for v in x { if *v > 1.0 { break; } s += v.exp(); }", "this jump"),
        ("s = (0..n).map(|i| x[i - 1].exp()).skip(1).sum();", "`skip` after `map`"),
        (
            "let mut y = x.to_vec(); for i in 1..n { y[i] = y[i - 1].exp(); } s = y[9];",
            "what another may store",
        ),
        (
            "let mut y = x.to_vec(); for i in 1..n { y[i] = x[i].exp() + stop_gradient(&y)[i - 1]; } s = y[9];",
            "do not support",
        ),
        (
            "let v = x.to_vec(); let all = 0..v.len(); drop(v); for i in all { s += x[i].exp(); }",
            "changed or moved",
        ),
        (
            "let mut c = x[0]; let g = move |v: f64| (v * c).exp(); for v in x { s += g(*v); } c += 1.0; s += c;",
            "changed or moved",
        ),
        (
            "for &v in x { let mut t = v; s += first(std::array::from_fn(|_| { t = t.exp(); t }), t); }",
            "cannot see a type",
        ),
    ];
    for (body, reason) in cases {
        let found = verdicts(body);
        assert!(found[0].contains(reason), "{body}: {found:?}");
    }
}
