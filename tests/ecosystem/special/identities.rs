//! Closed forms, identities, limits and the ways to call a special function.

use super::support::*;
use pullback::special::{self, softplus as imported_softplus};
use pullback::{Real, prelude::*};
use std::f64::consts::{LN_2, PI, TAU};

const EULER: f64 = 0.5772156649015329;
const INFINITY: f64 = f64::INFINITY;

#[test]
fn gamma_family_at_one_and_a_half() {
    assert_within(2.0, &lgamma(&[1.0]), &[0.0, -EULER, PI * PI / 6.0]);
    assert_within(2.0, &lgamma(&[0.5]), &[0.5 * PI.ln(), -EULER - 2.0 * LN_2, PI * PI / 2.0]);
    // B(a, 1) = 1 / a, where a difference of digammas would leave nothing.
    for a in [1e-9, 0.3, 7.0, 1e18] {
        let found = lbeta(&[a, 1.0]);
        assert_within(4.0, &[found[0], found[1], found[3]], &[-f64::ln(a), -1.0 / a, 1.0 / a / a]);
    }
}

#[test]
fn ties_have_their_curvature() {
    assert_eq!(softplus(&[0.0]), [LN_2, 0.5, 0.25]);
    assert_eq!(sigmoid(&[0.0]), [0.5, 0.25, 0.0]);
    assert_eq!(log_add_exp(&[800.0, 800.0]), [800.0 + LN_2, 0.5, 0.5, 0.25, -0.25, 0.25]);
    assert_eq!(log_add_exp(&[-INFINITY; 2]), [-INFINITY, 0.5, 0.5, 0.25, -0.25, 0.25]);
}

#[test]
fn infinite_arguments_give_the_limits() {
    assert_eq!(softplus(&[INFINITY]), [INFINITY, 1.0, 0.0]);
    assert_eq!(softplus(&[-INFINITY]), [0.0; 3]);
    assert_eq!(sigmoid(&[INFINITY]), [1.0, 0.0, 0.0]);
    assert_eq!(log_add_exp(&[-INFINITY, 2.0]), [2.0, 0.0, 1.0, 0.0, 0.0, 0.0]);
    assert_eq!(erf(&[INFINITY]), [1.0, 0.0, 0.0]);
    assert_eq!(erfc(&[-1e300]), [2.0, 0.0, 0.0]);
    assert_eq!(normal_cdf(&[-INFINITY]), [0.0; 3]);
    assert_eq!(normal_log_cdf(&[INFINITY]), [0.0; 3]);
    assert_eq!(normal_log_cdf(&[-INFINITY]), [-INFINITY, INFINITY, -1.0]);
    assert_eq!(normal_quantile(&[0.0]), [-INFINITY, INFINITY, -INFINITY]);
    assert_eq!(normal_quantile(&[1.0]), [INFINITY; 3]);
    assert_eq!(digamma(&[INFINITY]), [INFINITY, 0.0, 0.0]);
    assert_eq!(gamma_p(&[2.0, INFINITY]), [1.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(gamma_q(&[2.0, 1e308]), [0.0; 6]);
}

#[test]
fn the_ends_of_a_distribution_have_one_sided_derivatives() {
    assert_eq!(gamma_p(&[1.0, 0.0]), [0.0, 0.0, 1.0, 0.0, -INFINITY, -1.0]);
    assert_eq!(gamma_p(&[2.0, 0.0]), [0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
    assert_eq!(gamma_p(&[0.5, 0.0])[..3], [0.0, 0.0, INFINITY]);
    // I(x; 1, 3) = 1 - (1 - x)³ and I(x; 3, 1) = x³.
    let (left, right) = (beta_inc(&[1.0, 3.0, 0.0]), beta_inc(&[3.0, 1.0, 1.0]));
    assert_eq!((&left[..4], left[9]), (&[0.0, 0.0, 0.0, 3.0][..], -6.0));
    assert_eq!((&right[..4], right[9]), (&[1.0, 0.0, 0.0, 3.0][..], 6.0));
}

#[test]
fn outside_the_domain_all_is_nan() {
    let outside = [
        normal_quantile(&[1.5]),
        normal_quantile(&[-0.5]),
        normal_log_cdf(&[f64::NAN]),
        log_add_exp(&[f64::NAN, 1.0]),
        lgamma(&[f64::NAN]),
        gamma_p(&[-1.0, 1.0]),
        gamma_q(&[1.0, -1.0]),
        beta_inc(&[1.0, 1.0, 1.5]),
        beta_inc(&[0.0, 1.0, 0.5]),
    ];
    assert!(outside.iter().flatten().all(|it| it.is_nan()), "{outside:?}");
    assert!(digamma(&[-2.0])[0].is_nan() && lbeta(&[-1.0, 3.0])[..3].iter().all(|it| it.is_nan()));
}

#[test]
fn a_zero_seed_hides_a_pole() {
    #[differentiable(order = 2)]
    fn weighted(x: f64) -> f64 {
        x * x + 0.0 * special::normal_quantile(x).max(-9.0)
    }

    assert_eq!((weighted::grad(0.0), weighted::jvp(0.0, 1.0).1), (0.0, 0.0));
    assert_eq!(weighted::hvp(0.0, 1.0), 2.0);
}

#[test]
fn the_quantile_inverts_the_distribution() {
    assert_within(1.0, &normal_quantile(&[0.5]), &[0.0, TAU.sqrt(), 0.0]);
    for x in (1..150).map(|it| f64::from(it) * -0.25) {
        let found = special::normal_quantile(special::normal_cdf(x));
        assert_within(8.0, &[found], &[x]);
    }
}

/// Shapes on each side of every change of method.
const SHAPES: [f64; 10] = [1e-6, 0.4, 0.999, 1.0, 3.0, 9.5, 42.0, 99.5, 100.0, 2.5e4];

#[test]
fn incomplete_gamma_keeps_its_recurrence() {
    /// It is zero everywhere.
    #[differentiable(order = 2)]
    fn defect(a: f64, x: f64) -> f64 {
        let term = (a * x.ln() - x - special::lgamma(a + 1.0)).exp();
        special::gamma_p(a, x) + special::gamma_q(a + 1.0, x) - 1.0 - term
    }

    for a in SHAPES {
        for x in [-0.6, 0.0, 0.7, 3.0].map(|z| a + 0.7 + z * a.sqrt()) {
            let (value, (by_a, by_x)) = defect::value_and_grad(a, x);
            let (twice, mixed) = defect::hvp(a, x, (1.0, 0.0));
            let all = [value, by_a, by_x, twice, mixed];
            assert!(all.iter().all(|it| it.abs() < 2e-13), "{a} {x} {all:?}");
        }
    }
}

#[test]
fn incomplete_beta_keeps_its_recurrence() {
    /// It is zero everywhere.
    #[differentiable(order = 2)]
    fn defect(a: f64, b: f64, x: f64) -> f64 {
        let (up, down) = (special::beta_inc(a + 1.0, b, x), special::beta_inc(a, b + 1.0, x));
        (a * up + b * down) / (a + b) - special::beta_inc(a, b, x)
    }

    for (a, b) in SHAPES[1..].iter().flat_map(|&a| SHAPES[1..].iter().map(move |&b| (a, b))) {
        for odds in [0.3, 0.97, 1.0, 1.1, 4.0].map(|factor| factor * a / b) {
            let x = odds / (1.0 + odds);
            let (value, (by_a, by_b, _)) = defect::value_and_grad(a, b, x);
            let (first, second, _) = defect::hvp(a, b, x, (1.0, 0.5, 0.0));
            let all = [value, by_a, by_b, first, second];
            assert!(all.iter().all(|it| it.abs() < 1e-13), "{a} {b} {x} {all:?}");
        }
    }
}

#[test]
fn a_huge_shape_is_normal() {
    // P(a, a) = 1/2 + 1 / (3 sqrt(2πa)), and the next term is a times smaller.
    let (a, found) = (1e20, gamma_p(&[1e20, 1e20]));
    let density = (TAU * a).sqrt().recip();
    assert_within(8.0, &found[..3], &[0.5 + density / 3.0, -density, density]);
    assert_within(8.0, &beta_inc(&[1e200, 1e200, 0.5])[..1], &[0.5]);
    // As `b` grows, `b * x` has the gamma distribution.
    let b = 2.0_f64.powi(120);
    assert_within(8.0, &beta_inc(&[1e8, b, 1.0001e8 / b])[..2], &gamma_p(&[1e8, 1.0001e8])[..2]);
}

#[test]
fn second_derivatives_by_extreme_shapes_keep_their_range() {
    #[differentiable(order = 2)]
    fn beta(a: f64, b: f64, x: f64) -> f64 {
        special::beta_inc(a, b, x)
    }

    // For tiny shapes it is `b / (a + b)`.
    let (a, b) = (2.0_f64.powi(-900), 3.0 * 2.0_f64.powi(-900));
    let (by_a, by_b) = (beta::hvp(a, b, 0.25, (a, 0.0, 0.0)), beta::hvp(a, b, 0.25, (0.0, a, 0.0)));
    assert_within(8.0, &[by_a.0, by_a.1, by_b.1], &[3.0, 1.0, -1.0].map(|it| it / 32.0 / a));

    // For a shape of 1 and a huge one it is `1 - exp(-b x)`.
    let b = 2.0_f64.powi(900);
    let found = beta::hvp(1.0, b, 2.0 / b, (0.0, b, 0.0)).1;
    assert_within(50.0, &[found], &[-4.0 * (-2.0_f64).exp() / b]);
    assert!(beta_inc(&[1e-160, 1e160, 1e-160])[..4].iter().all(|it| it.is_finite()));

    // For a tiny shape the density is `a exp(-x) / x`, and `Q` is proportional to `a` too.
    let found = gamma_q(&[1e-300, 100.0]);
    assert_within(8.0, &[found[4]], &[-(-100.0_f64).exp() / 100.0]);
    assert_within(8.0, &[found[1]], &[gamma_q(&[1e-30, 100.0])[0] * 1e30]);
}

#[test]
fn each_spelling_of_a_call_differentiates() {
    #[differentiable(order = 2)]
    fn generic<T: Real>(x: T) -> T {
        special::sigmoid(x) * special::erf::<T>(x)
    }

    #[differentiable(order = 2)]
    fn applied(function: impl Fn(f64, f64) -> f64, x: f64) -> f64 {
        function(x, 2.0)
    }

    #[differentiable(order = 2)]
    fn total(x: &[f64]) -> f64 {
        let sum: f64 = x.iter().copied().map(imported_softplus).sum();
        let folded = x.iter().copied().fold(f64::NEG_INFINITY, special::log_add_exp);
        sum * folded
            + generic(x[0])
            + pullback::special::lgamma(x[1])
            + applied(special::gamma_q, x[2])
    }

    total::check(&[-0.4, 1.3, 2.2]).assert_passed();
}
