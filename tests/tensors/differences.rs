//! Checks of an expression's derivatives, of its value and of its panics.

use crate::random::Random;
use ndarray::{ArrayD, ArrayRef, Dimension};
use pullback::{Tangent, count_floats, differentiable, flatten, tensor, unflatten};
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe, Location};
use std::sync::Once;

/// Checks an expression by each of the variables in square brackets, which it sees as references:
/// in each mode, with the others as constants and then all at once. The other variables are cloned.
macro_rules! check_derivatives {
    (
        $random:expr, [$($x:ident: $X:ty),+] $(, $option:ident: $Option:ty)*
        => $Out:ty { $($body:tt)* }
    ) => {
        check_derivatives!(@with $random, [$($x)+] ($($x: &$X,)+ $($option: $Option,)*)
            ($(&$x,)+ $(Clone::clone(&$option),)*) $Out { $($body)* })
    };
    (
        @with $random:expr, [$x:ident] $parameters:tt ($($arguments:tt)*) $Out:ty { $($body:tt)* }
    ) => {{
        check_derivatives!(@modes $random, alone [$x] $parameters ($($arguments)*)
            $Out { $($body)* });
        $crate::differences::check_alone(
            $random,
            &$x,
            &|$x| alone($($arguments)* false),
            &|$x, seed| alone::vjp($($arguments)* false, seed),
            &|$x, sum| _ = alone::grad_into($($arguments)* false, Some(sum)),
        )
    }};
    (@with $random:expr, [$($x:ident)+] $parameters:tt $arguments:tt $Out:ty { $($body:tt)* }) => {
        check_derivatives!(@all $random, [$($x)+] $parameters $arguments $Out, { $($body)* })
    };
    (@all $random:expr, [$($x:ident)+] $parameters:tt $arguments:tt $Out:ty, $body:tt) => {{
        check_derivatives!(@modes $random, together [$($x)+] $parameters $arguments $Out $body);
        let each = ($(check_derivatives!(@with $random, [$x] $parameters $arguments $Out $body),)+);
        let gradient = check_derivatives!(@call together::grad, $arguments false);
        $crate::differences::assert_same_floats(&gradient, &each);
    }};
    (@call $function:path, ($($arguments:tt)*) $last:tt) => { $function($($arguments)* $last) };
    // Declares the function, and checks its forward mode and its second order.
    (
        @modes $random:expr, $name:ident [$($x:ident)+] ($($parameters:tt)*) ($($arguments:tt)*)
        $Out:ty { $($body:tt)* }
    ) => {
        #[pullback::differentiable(wrt($($x),+), order = 2)]
        fn $name($($parameters)* bends: bool) -> $Out {
            let y: $Out = $($body)*;
            if bends { y.bent() } else { y }
        }
        use $crate::differences::Bent as _;
        #[allow(unused_parens)]
        $crate::differences::check_modes(
            $random,
            &($($x.clone()),+),
            &|($($x),+), seed| $name::vjp($($arguments)* false, seed).1,
            &|($($x),+)| $name::grad($($arguments)* true),
            &|($($x),+), t| $name::jvp($($arguments)* false, { let ($($x),+) = t; ($($x),+) }),
            &|($($x),+), t| $name::hvp($($arguments)* true, { let ($($x),+) = t; ($($x),+) }),
        );
    };
}

/// Checks that an expression panics with this message, in the file of the caller.
macro_rules! assert_panics {
    ($expression:expr, $message:expr) => {
        $crate::differences::assert_panics(&|| _ = $expression, $message)
    };
}

const STEP: f64 = 1e-6;

pub type A = ArrayD<f64>;

pub trait Floats: Tangent {
    /// Of the same shape, in any layout.
    fn like(&self, random: &mut Random) -> Self;
}

impl Floats for f64 {
    fn like(&self, random: &mut Random) -> f64 {
        random.number()
    }
}

impl<D: Dimension + 'static> Floats for ndarray::Array<f64, D> {
    fn like(&self, random: &mut Random) -> Self {
        random.array(self.shape()).into_dimensionality().unwrap()
    }
}

impl<T: Floats> Floats for Vec<T> {
    fn like(&self, random: &mut Random) -> Self {
        self.iter().map(|item| item.like(random)).collect()
    }
}

macro_rules! tuples {
    ($(($($T:ident $at:tt),+))*) => {$(
        impl<$($T: Floats),+> Floats for ($($T,)+) {
            fn like(&self, random: &mut Random) -> Self {
                ($(self.$at.like(random),)+)
            }
        }
    )*};
}

tuples!((P 0, Q 1) (P 0, Q 1, R 2, S 3) (P 0, Q 1, R 2, S 3, T 4, U 5));

/// `hvp` sums the outputs. After this, each has a weight of its own, which varies.
#[differentiable(order = 2)]
pub trait Bent {
    fn bent(self) -> Self;
}

#[differentiable(order = 2)]
impl Bent for f64 {
    fn bent(self) -> f64 {
        self.sin()
    }
}

#[differentiable(order = 2)]
impl Bent for A {
    fn bent(self) -> A {
        tensor::softplus(self)
    }
}

#[differentiable(order = 2)]
impl Bent for Vec<A> {
    fn bent(self) -> Vec<A> {
        self.iter().map(|part| tensor::softplus(part)).collect()
    }
}

fn floats(value: &impl Tangent) -> Vec<f64> {
    let mut list = vec![0.0; count_floats(value)];
    flatten(value, &mut list);
    list
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = |(&a, &b): (&f64, &f64)| {
        a == b
            || a.is_nan() && b.is_nan()
            || (a - b).abs() <= tolerance * a.abs().min(b.abs()).max(1.0)
    };
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(is_near);
    assert!(agree, "found {found:?}\nexpected {expected:?}");
}

#[track_caller]
pub fn assert_same_floats<T: Tangent>(found: &T, expected: &T) {
    assert_near(&floats(found), &floats(expected), 1e-12);
}

#[track_caller]
pub fn assert_close<D: Dimension, E: Dimension>(
    found: &ArrayRef<f64, D>,
    expected: &ArrayRef<f64, E>,
) {
    assert_eq!(found.shape(), expected.shape());
    let lists = [found.iter().copied().collect::<Vec<_>>(), expected.iter().copied().collect()];
    assert_near(&lists[0], &lists[1], 1e-12);
}

/// Within some roundings of a number whose precision is `epsilon`, however small it is.
#[track_caller]
pub fn assert_accurate(found: f64, expected: f64, epsilon: f64) {
    let error = (found - expected).abs() / expected.abs() / epsilon;
    assert!(
        found == expected || error <= 8.0,
        "{found:e}, not {expected:e}: off by {error} roundings"
    );
}

/// Returns the gradient of the sum of the outputs.
#[track_caller]
pub fn check_alone<X: Floats, Y: Floats>(
    random: &mut Random,
    x: &X,
    function: &dyn Fn(&X) -> Y,
    vjp: &dyn Fn(&X, Y) -> (Y, X),
    add_gradient: &dyn Fn(&X, &mut X),
) -> X {
    let mut seed = function(x).like(random);
    let (weights, (value, gradient)) = (floats(&seed), vjp(x, seed.clone()));
    assert_same_floats(&value, &function(x));
    let (point, mut moved) = (floats(x), x.clone());
    let mut outputs = |at: usize, step: f64| {
        let mut point = point.clone();
        point[at] += step;
        unflatten(&mut moved, &point);
        floats(&function(&moved))
    };
    let mut slope = |at| {
        let changes = outputs(at, STEP).into_iter().zip(outputs(at, -STEP)).map(|(a, b)| a - b);
        // The mean or the largest of nothing is not finite, and is constant.
        let terms = changes.zip(&weights).zip(floats(&value)).filter(|(_, y)| y.is_finite());
        terms.map(|((change, weight), _)| change * weight).sum::<f64>() / (2.0 * STEP)
    };
    assert_near(&floats(&gradient), &(0..point.len()).map(&mut slope).collect::<Vec<_>>(), 2e-6);

    unflatten(&mut seed, &vec![1.0; weights.len()]);
    let (gradient, mut sum) = (vjp(x, seed).1, x.like(random));
    let expected = floats(&sum).into_iter().zip(floats(&gradient)).map(|(a, b)| a + b);
    let expected: Vec<f64> = expected.collect();
    add_gradient(x, &mut sum);
    assert_near(&floats(&sum), &expected, 1e-12);
    gradient
}

/// Checks `jvp` by the adjoint identity, and `hvp` against differences of `gradient`.
#[track_caller]
pub fn check_modes<X: Floats, Y: Floats>(
    random: &mut Random,
    x: &X,
    vjp: &dyn Fn(&X, Y) -> X,
    gradient: &dyn Fn(&X) -> X,
    jvp: &dyn Fn(&X, &X) -> (Y, Y),
    hvp: &dyn Fn(&X, &X) -> X,
) {
    let dot = |a: Vec<f64>, b: Vec<f64>| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let direction = x.like(random);
    let (value, tangent) = jvp(x, &direction);
    let seed = value.like(random);
    let pulled = dot(floats(&vjp(x, seed.clone())), floats(&direction));
    assert_near(&[dot(floats(&seed), floats(&tangent))], &[pulled], 1e-10);

    let [ahead, behind] = [STEP, -STEP].map(|step| {
        let point = floats(x).into_iter().zip(floats(&direction)).map(|(x, t)| x + step * t);
        let mut moved = x.clone();
        unflatten(&mut moved, &point.collect::<Vec<_>>());
        floats(&gradient(&moved))
    });
    let changes = ahead.iter().zip(behind).map(|(a, b)| (a - b) / (2.0 * STEP));
    assert_near(&floats(&hvp(x, &direction)), &changes.collect::<Vec<_>>(), 2e-6);
}

#[track_caller]
pub fn assert_panics(run: &dyn Fn(), message: &str) {
    thread_local!(static FILE: RefCell<String> = RefCell::default());
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            FILE.set(info.location().map_or("", Location::file).into());
            usual(info);
        }));
    });
    let payload = panic::catch_unwind(AssertUnwindSafe(run)).expect_err("it should panic");
    let found = payload.downcast_ref::<String>().map(String::as_str);
    assert_eq!(found.or(payload.downcast_ref::<&str>().copied()), Some(message));
    assert_eq!(FILE.take(), Location::caller().file());
}
