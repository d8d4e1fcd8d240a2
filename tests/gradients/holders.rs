//! Structs, tuples and `Option`s that hold a reference or a handle to varied data.

use crate::support::match_differences;
use pullback::prelude::*;
use std::rc::Rc;

#[derive(Clone, Differentiable)]
struct Curve {
    rates: Vec<f64>,
    spread: f64,
}

#[derive(Clone, Differentiable)]
struct Swap {
    curve: Rc<Curve>,
    start: usize,
}

#[derive(Clone, Copy, Differentiable)]
struct Context<'a> {
    curve: &'a Curve,
    weights: &'a [f64],
}

#[derive(Differentiable)]
enum Choice<'a> {
    Rates(&'a Vec<f64>),
    Whole(&'a Curve),
}

#[differentiable(order = 2)]
impl Swap {
    fn price(&self) -> f64 {
        self.curve.rates[self.start] * self.curve.spread
    }

    fn into_rates(self) -> Vec<f64> {
        self.curve.rates.clone()
    }
}

#[differentiable(order = 2)]
impl Context<'_> {
    fn at(&self, at: usize) -> f64 {
        let Context { curve, weights } = *self;
        curve.rates[at] * weights[0]
    }

    fn rates(&self) -> &[f64] {
        &self.curve.rates
    }

    fn with(self, other: &Curve) -> f64 {
        self.at(1) * other.rates[0].sin()
    }
}

#[differentiable(order = 2)]
fn rate(curve: Option<&Curve>, at: usize) -> f64 {
    curve.map_or(0.0, |curve| curve.rates[at])
}

#[differentiable(order = 2)]
fn both(pair: (&Vec<f64>, &Vec<f64>)) -> f64 {
    pair.0[0] * pair.1[1]
}

#[differentiable(order = 2)]
fn chosen(choice: &Choice) -> f64 {
    match choice {
        Choice::Rates(rates) => rates[2],
        Choice::Whole(curve) => curve.spread,
    }
}

#[differentiable(order = 2)]
fn applied(f: impl Fn(usize) -> f64, weights: &[f64]) -> f64 {
    f(0) * weights[1]
}

#[differentiable(order = 2)]
fn given_to_calls(x: &[f64]) -> f64 {
    let curve = Rc::new(Curve { rates: x.to_vec(), spread: x[0] * x[1] });
    let mut total = 0.0;
    for start in 0..3 {
        let swap = Swap { curve: Rc::clone(&curve), start };
        total += swap.price() * curve.rates[start] * swap.price();
        total += swap.into_rates()[1] * curve.spread;
        total += Swap { curve: curve.clone(), start }.into_rates()[2];
        let context = Context { curve: &curve, weights: &x[start..] };
        total += context.at(start) * rate(Some(&curve), start);
        total += both((&curve.rates, &curve.rates)) * chosen(&Choice::Rates(&curve.rates));
    }
    total
}

#[differentiable(order = 2)]
fn read_in_other_ways(x: &[f64]) -> f64 {
    let curve = Curve { rates: x.to_vec(), spread: x[2] };
    let mut total = 0.0;
    for at in 0..2 {
        let direct = Context { curve: &curve, weights: x };
        total += direct.weights[at + 3] * direct.curve.rates[at] * direct.weights.last().unwrap();
        let (beside, viewed) =
            (Context { curve: &curve, weights: x }, Context { curve: &curve, weights: x });
        total += beside.with(&curve) * viewed.rates()[at] + applied(|k| x[k], beside.weights);
        let outer = Context { curve: &curve, weights: x };
        for inner in 0..2 {
            let nested = Context { curve: outer.curve, weights: outer.weights };
            total += nested.at(inner) * nested.curve.spread;
        }
        let whole = Choice::Whole(&curve);
        total *= if let Choice::Rates(rates) = whole { rates[0] } else { chosen(&whole) };
    }
    total
}

#[differentiable(order = 2)]
fn outliving_their_sources(x: &[f64]) -> f64 {
    let mut curve = Rc::new(Curve { rates: x.to_vec(), spread: x[0] });
    let (mut total, mut last): (f64, Option<Swap>) = (0.0, None);
    for start in 0..3 {
        if let Some(last) = &last {
            total += last.price();
        }
        last = Some(Swap { curve: curve.clone(), start });
        let swap = Swap { curve: curve.clone(), start };
        curve = Rc::new(Curve { rates: vec![total + x[start]; 3], spread: swap.price() });
        total += swap.price() * swap.curve.rates[0] * curve.spread;
    }
    total
}

#[differentiable(order = 2)]
fn product(a: &[f64], b: &[f64], at: usize) -> f64 {
    a[at] * b[at + 1]
}

#[differentiable(order = 2)]
fn crossed(rows: &[&[f64]], extra: Option<&[f64]>, at: usize) -> f64 {
    rows[0][at] * rows[1][at + 1] + extra.map_or(0.0, |extra| extra[at])
}

#[differentiable(order = 2)]
fn optional(all: Option<&[f64]>, beside: &[f64], at: usize) -> f64 {
    all.map_or(0.0, |all| all[at]) * beside[at]
}

#[differentiable(order = 2)]
fn steady_in_inner_loops(x: &[f64]) -> f64 {
    let (mut state, mut total) = (x.to_vec(), 0.0);
    for round in 0..3 {
        for at in 0..3 {
            if at == round {
                continue;
            }
            total += product(&state, &state, at) + product(&x[..5], &x[round..], at);
            total += crossed(&[&state, &state[round..]], None, at) * optional(Some(x), x, at);
            total += crossed(&[x, x], Some(&state), at) + optional(Some(&state), x, at);
            total += both((&state, &state)).sin();
            if total > 6.0 {
                break;
            }
        }
        state[round] *= total.cos();
    }
    total
}

match_differences!(in_each_mode: steady_in_inner_loops, given_to_calls, read_in_other_ways, outliving_their_sources);

#[differentiable(order = 2)]
fn priced(curve: &Rc<Curve>, x: &[f64]) -> f64 {
    let mut total = 0.0;
    for start in 0..x.len() {
        let direct = Context { curve, weights: x };
        total += Swap { curve: curve.clone(), start }.price() + rate(Some(curve), start);
        total += Context { curve, weights: &[2.0] }.at(start) + direct.weights[start];
    }
    total
}

/// Were any of these to cost the length, it would take many minutes.
#[test]
fn none_costs_the_length_of_what_it_holds() {
    let x = vec![1.0; 400_000];
    let curve = Rc::new(Curve { rates: x.clone(), spread: 3.0 });
    let (by_curve, by_x) = priced::grad(&curve, &x);
    assert_eq!((by_curve.rates[7], by_curve.spread, by_x[7]), (6.0, 4e5, 1.0));
    let direction = (&by_curve, &by_x[..]);
    assert_eq!(priced::jvp(&curve, &x, direction).1, 37.0 * 4e5 + 16e10);
    assert_eq!(priced::hvp(&curve, &x, direction).0.spread, 6.0 * 4e5);
}

#[differentiable(order = 2)]
fn lent_twice(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for at in 0..x.len() - 1 {
        total += product(x, x, at) + crossed(&[x, x], None, at) + optional(Some(x), x, at);
    }
    total
}

#[test]
fn nor_does_a_slice_that_the_loop_leaves_alone() {
    let x = vec![1.0; 400_001];
    assert_eq!(lent_twice::grad(&x)[7], 6.0);
    assert_eq!(lent_twice::jvp(&x, &x).1, 6.0 * 4e5);
    assert_eq!(lent_twice::hvp(&x, &x)[7], 6.0);
}
