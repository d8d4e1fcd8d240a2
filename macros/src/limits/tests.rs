//! Each way of growing a function is taken up to its limit, and refused just past it and far past it.

use crate::expand::expand;
use proc_macro2::TokenStream;

/// rustc has 8 MiB.
const STACK: usize = 6 << 20;

/// `before` and `after` are repeated around `middle`, with `#` for the number of the piece.
fn repeated([before, middle, after]: [&str; 3], count: usize) -> String {
    let pieces = |piece: &str| -> String {
        (0..count).map(|at| piece.replace('#', &at.to_string())).collect()
    };
    format!("{}{middle}{}", pieces(before), pieces(after))
}

fn refusal(source: String) -> Option<String> {
    let run = move || {
        let code = expand(TokenStream::new(), source.parse().unwrap()).to_string();
        let message = code.split_once("compile_error")?.1.split('"').nth(1)?;
        Some(message.to_owned())
    };
    std::thread::Builder::new().stack_size(STACK).spawn(run).unwrap().join().unwrap()
}

/// The pieces take the place of `$` in `frame`.
fn assert_limit(frame: &str, pieces: [&str; 3], most: usize, limit: &str) {
    let refusal = |count| refusal(frame.replace('$', &repeated(pieces, count)));
    assert_eq!(refusal(most), None, "{most} of {pieces:?}");
    let message = refusal(most + 1).unwrap_or_default();
    assert!(message.contains(limit), "one more of {pieces:?} gives {message:?}");
    // Just short of the limit on operators the parser goes deepest.
    for count in [500, 1000, 2 * most].into_iter().filter(|&count| count > most) {
        assert!(refusal(count).is_some(), "{count} of {pieces:?}");
    }
}

const BODY: &str = "fn f(x: f64, v: &[f64]) -> f64 { let mut y = x; $; y }";

#[test]
fn length_is_limited() {
    for (pieces, most, limit) in [
        (["y *= x;", "", ""], 4094, "4096 operations"),
        (["for i in 0..# { y *= x; }", "", ""], 240, "4096 operations"),
        (["if y > #.0 { return x; }", "", ""], 383, "384 branches"),
    ] {
        assert_limit(BODY, pieces, most, limit);
    }
    let around = |code: &str| BODY.replace('$', code);
    assert_limit(&around("y *= [$][v.len()]"), ["#.5,", "", ""], 32_759, "65536 tokens");
    assert_limit(&around("y = [$][v.len()]"), ["x,", "", ""], 4093, "4096 operations");
    let arms = around("y = *match v.len() { $ _ => &x }");
    assert_limit(&arms, ["# => &v[#],", "", ""], 254, "4096 operations");
}

#[test]
fn nesting_is_limited() {
    for (pieces, most, limit) in [
        (["", "y = y", " + x"], 1021, "1024 operators"),
        (["", "y = y", " - 2.0 * v[#]"], 1020, "1024 operators"),
        (["", "y = y", ".sin()"], 127, "256 levels"),
        (["{", "y *= x", "}"], 127, "128 levels"),
        (["if y > #.0 {", "y *= x", "}"], 127, "128 levels"),
        (["if y > #.0 { y *= x } else ", "{}", ""], 254, "256 levels"),
        (["for i in 0..# {", "y *= x", "}"], 32, "32 loops"),
    ] {
        assert_limit(BODY, pieces, most, limit);
    }
    let around = |code: &str| BODY.replace('$', code);
    assert_limit(&around("y = $"), ["-", "y", ""], 254, "256 levels");
    assert_limit(&around("y = $"), ["g(", "y", ")"], 127, "128 levels");
    assert_limit(&around("let _ = $"), ["|_, _| ", "0", ""], 127, "128 levels");
    assert_limit(&around("let $ = g(x)"), ["(", "mut y", ",)"], 127, "128 levels");
    assert_limit("fn f(x: $) -> f64 { 0.0 }", ["Vec<", "f64", ">"], 32, "32 levels");
    assert_limit("fn f(x: $) -> f64 { 0.0 }", ["&", "f64", ""], 32, "32 levels");
}

#[test]
fn code_that_doubles_with_each_piece_is_cut_short() {
    let chain = BODY.replace('$', "y = v.iter().copied()$.sum()");
    let zips = repeated([".zip(v.iter().chain(v)).map(|(a, b)| a * b)", "", ""], 40);
    assert!(refusal(chain.replace('$', &zips)).unwrap().contains("closures or chains"));

    let choices = BODY.replace('$', "let mut w = [x; 9]; let a = &mut w[..]; $ y = a[0]");
    let choice = ["let a = if y > #.0 { &mut a[1..] } else { &mut a[2..] };", "", ""];
    assert_limit(&choices, choice, 7, "128 ways");
}
