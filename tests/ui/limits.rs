use pullback::prelude::*;

fn wide(
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
    _: f64,
) -> f64 {
    0.0
}

#[differentiable]
fn many_arguments(x: f64) -> f64 {
    wide(x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x)
}

#[differentiable]
#[rustfmt::skip]
fn deep(x: f64) -> f64 {
    x
        .sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin()
        .sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin()
        .sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin()
        .sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin()
        .sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin()
        .sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin()
        .sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin()
        .sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin()
        .sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin()
        .sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin().sin()
}

macro_rules! with_exits {
    ([] $x:ident $($statements:tt)*) => {
        #[differentiable]
        fn many_exits($x: f64) -> f64 {
            $($statements)*
            $x
        }
    };
    ([$doubling:tt $($more:tt)*] $x:ident $($statements:tt)*) => {
        with_exits!([$($more)*] $x $($statements)* $($statements)*);
    };
}

with_exits!([1 2 3 4 5 6 7 8 9] x if x > 1.0 { return x; });

fn main() {}
