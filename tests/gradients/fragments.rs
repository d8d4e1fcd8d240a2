//! Annotated items that a `macro_rules!` writes, from fragments of every kind.

#![deny(warnings, clippy::pedantic)]

use pullback::prelude::*;

#[test]
fn an_expression_keeps_its_precedence() {
    macro_rules! define {
        ($name:ident($x:ident), $sum:expr, $constant:expr, $negative:literal) => {
            #[differentiable(order = 2)]
            fn $name($x: f64) -> f64 {
                let constants = vec![$constant * 2.0; 2];
                let varied = vec![$sum * 2.0; 2];
                -$sum * $x + $sum.powi(2) + varied[1] * constants[0] + $negative.abs() * $x
            }
        };
    }
    define!(f(x), x + 1.0, 3.0 - 1.0, -5.0_f64);
    // 14 x + 9
    assert_eq!((f(2.0), f::value_and_grad(2.0)), (37.0, (37.0, 14.0)));
    assert_eq!((f::jvp(2.0, 1.0), f::hvp(2.0, 1.0)), ((37.0, 14.0), 0.0));
}

#[test]
fn places_ranges_conditions_and_closures_may_be_fragments() {
    macro_rules! define {
        ($v:ident, $i:ident, $y:ident; $range:expr, $at:expr, $place:expr, $test:expr, $f:expr) => {
            #[differentiable]
            fn f($v: &[f64]) -> f64 {
                let mut $y = [0.0];
                for $i in $range.rev() {
                    if !$test {
                        $place += $v[$at * 2] * $f($v[0]);
                    }
                }
                $place + $v.iter().copied().map($f).sum::<f64>()
            }
        };
    }
    define!(v, i, y; 0..2, i + 1, y[0], i > 0 || v.is_empty(), |a: f64| a * a);
    // v2 v0² + the sum of the squares
    assert_eq!(f::value_and_grad(&[2.0, 3.0, 5.0]), (58.0, vec![24.0, 6.0, 14.0]));
}

#[test]
fn types_patterns_statements_and_blocks_may_be_fragments() {
    macro_rules! define {
        (
            $(#[$attribute:meta])* $visibility:vis fn $name:ident($pattern:pat, $items:ident: $slice:ty)
            -> $float:ty as $list:ty; $choice:pat => $extra:expr; [$($statement:stmt);*] $result:block
        ) => {
            $(#[$attribute])*
            #[differentiable(wrt($items))]
            $visibility fn $name($pattern: (usize, usize), $items: $slice) -> $float {
                $($statement)*
                let mut list: $list = <$list>::new();
                list.push($result * <$float>::sqrt($items[1]));
                match $items.len() {
                    count @ $choice => list[count - 2] + $extra,
                    _ => 0.0,
                }
            }
        };
    }
    define! {
        /// Documented.
        #[inline]
        pub(crate) fn f((first, second), v: &[f32]) -> f32 as Vec<f32>; 2 | 7 => v[0];
        [let mut y = v[first]; y *= v[second]; y += 1.0] { y }
    }
    // (v0 v1 + 1) √v1 + v0
    assert_eq!(f::value_and_grad((0, 1), &[3.0, 4.0]), (29.0, vec![9.0, 9.25]));
}

#[test]
fn paths_bounds_and_options_may_be_fragments() {
    macro_rules! define {
        ($function:path, $bounds:ty, $rule:expr, $order:literal) => {
            #[differentiable(rule = $rule, order = $order)]
            fn cube(x: f64) -> f64 {
                x * x * x
            }

            #[differentiable(wrt(x))]
            fn f(x: f64, scale: &$bounds) -> f64 {
                $function(cube(x)) * scale()
            }
        };
    }
    define!(
        std::convert::identity<f64>,
        dyn Fn() -> f64 + Sync,
        |x| (cube(x), move |seed| 3.0 * x * x * seed),
        1
    );
    assert_eq!(f::value_and_grad(2.0, &|| 0.5), (4.0, 6.0));
}

#[test]
fn variables_of_one_spelling_stay_apart() {
    macro_rules! define {
        ($x:ident, $term:expr) => {
            #[differentiable(forward)]
            fn f($x: f64) -> f64 {
                let t = 3.0 * $x;
                let mut y = t.powi(2);
                y += $term * t;
                vec![y, t, $x].iter().map(|t| t * $x).sum()
            }
        };
    }
    define!(t, t * t);
    // 3 t⁴ + 9 t³ + 4 t²
    assert_eq!(f::value_and_grad(2.0), (136.0, 220.0));
    assert_eq!(f::jvp(2.0, 1.0), (136.0, 220.0));
}

#[test]
fn parameters_functions_fields_and_labels_of_one_spelling_stay_apart() {
    #[derive(Differentiable)]
    struct Pair {
        v: f64,
        scale: f64,
    }

    #[differentiable]
    fn scale(x: f64) -> f64 {
        10.0 * x
    }

    macro_rules! define {
        ($v:ident, $function:ident, $label:lifetime) => {
            #[differentiable(wrt($v))]
            fn f(v: &[f64], $v: &[f64]) -> f64 {
                let mut scale = 0.0;
                for i in 0..2 {
                    scale += v[i] * $v[i] * $v[i];
                }
                $label: for _ in 0..3 {
                    'turns: for at in 0..3 {
                        if at == 0 {
                            continue 'turns;
                        }
                        scale += $v[0];
                        if at == 1 {
                            break $label;
                        }
                    }
                }
                let pair = Pair { v: $v[1], scale };
                $function(pair.scale) + pair.v
            }
        };
    }
    define!(v, scale, 'turns);
    assert_eq!(f::value_and_grad(&[2.0, 3.0], &[5.0, 7.0]), (2027.0, vec![210.0, 421.0]));
}

#[test]
fn methods_traits_modules_and_types_may_come_from_a_macro() {
    macro_rules! define {
        ($name:ident { $field:ident: $ty:ty }, $this:ident => $body:block, $operator:path, $item:item) => {
            #[derive(Clone, Copy, Differentiable)]
            struct $name {
                $field: $ty,
                spare: [$ty; 1],
            }

            #[differentiable(forward)]
            impl $name {
                fn square(&$this) -> $ty $body

                fn doubled(mut $this) -> Self {
                    $this.$field *= 2.0;
                    $this
                }
            }

            #[differentiable(forward)]
            impl $operator for $name {
                type Output = $ty;
                fn neg($this) -> $ty {
                    -$body
                }
            }

            #[differentiable(forward)]
            trait Weighed {
                fn weight(&$this) -> $ty;
                fn twice(&$this) -> $ty {
                    2.0 * $this.weight()
                }
            }

            #[differentiable(forward)]
            impl Weighed for $name {
                fn weight(&$this) -> $ty $body
            }

            #[differentiable(forward)]
            mod inner {
                $item
            }

            #[differentiable(forward)]
            fn f($field: $ty) -> $ty {
                let it = $name { $field, spare: [0.0] };
                inner::halved(it.doubled().square()) + it.twice() + -it
            }
        };
    }
    define!(
        Side { length: f64 },
        self => { self.length * self.length },
        std::ops::Neg,
        pub fn halved(x: f64) -> f64 { 0.5 * x }
    );
    assert_eq!(f::value_and_grad(2.0), (12.0, 12.0));
    assert_eq!(f::jvp(2.0, 1.0), (12.0, 12.0));
}
