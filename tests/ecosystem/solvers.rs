//! argmin's solvers, on problems whose minima are known.

use argmin::core::{CostFunction, Executor, Gradient, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::newton::{Newton, NewtonCG};
use argmin::solver::quasinewton::LBFGS;
use pullback::argmin::Problem;
use pullback::prelude::*;
use std::cell::Cell;

#[differentiable(order = 2)]
fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
}

#[track_caller]
fn assert_near(found: Option<&Vec<f64>>, expected: &[f64]) {
    let found = found.unwrap();
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6), "{found:?}");
}

#[test]
fn lbfgs_finds_rosenbrocks_minimum() {
    let problem = Problem::new(rosenbrock::value_and_grad);
    let solver = LBFGS::new(MoreThuenteLineSearch::new(), 7);
    let start = |state: argmin::core::IterState<_, _, _, _, _, _>| {
        state.param(vec![-1.2, 1.0, -1.2, 1.0, 0.5]).max_iters(200)
    };
    let result = Executor::new(problem, solver).configure(start).run().unwrap();
    assert_near(result.state.get_best_param(), &[1.0; 5]);
}

#[test]
fn newton_finds_rosenbrocks_minimum_in_a_few_steps() {
    let problem = Problem::new(rosenbrock::value_and_grad).with_hvp(rosenbrock::hvp);
    let result = Executor::new(problem, Newton::<f64>::new())
        .configure(|state| state.param(vec![-1.2, 1.0]).max_iters(6))
        .run()
        .unwrap();
    assert_near(result.state.get_param(), &[1.0; 2]);
}

#[test]
fn a_singular_hessian_is_an_error() {
    let problem = Problem::new(rosenbrock::value_and_grad).with_hvp(|_, along| [along[0], 0.0]);
    let start = Executor::new(problem, Newton::<f64>::new())
        .configure(|it| it.param(vec![0.0; 2]).max_iters(1));
    assert!(start.run().is_err_and(|error| error.to_string().contains("singular")));
}

#[differentiable(order = 2, wrt(rates))]
fn poisson_loss(rates: &[f64], counts: &[f64]) -> f64 {
    rates.iter().zip(counts).map(|(rate, count)| rate.exp() - count * rate).sum()
}

#[test]
fn newton_cg_fits_borrowed_data() {
    let counts = Vec::from([2.0, 0.5, 3.0]);
    let problem = Problem::new(|x| poisson_loss::value_and_grad(x, &counts))
        .with_hvp(|x, along| poisson_loss::hvp(x, &counts, along));
    let solver = NewtonCG::new(MoreThuenteLineSearch::new());
    let result = Executor::new(problem, solver)
        .configure(|state| state.param(vec![0.0; 3]).max_iters(100))
        .run()
        .unwrap();
    assert_near(result.state.get_best_param(), &[2_f64.ln(), 0.5_f64.ln(), 3_f64.ln()]);
}

#[test]
fn a_point_is_evaluated_once() {
    let calls = Cell::new(0);
    let problem = Problem::new(|x| {
        calls.update(|count| count + 1);
        rosenbrock::value_and_grad(x)
    });
    assert_eq!(problem.cost(&vec![0.0, 1.0]).unwrap(), 101.0);
    assert_eq!(problem.gradient(&vec![0.0, 1.0]).unwrap(), [-2.0, 200.0]);
    assert_eq!(calls.get(), 1);
    assert_eq!(problem.gradient(&vec![0.0, 2.0]).unwrap(), [-2.0, 400.0]);
    assert_eq!(calls.get(), 2);
}

#[test]
#[should_panic = "the gradient has 3 floats, but the point has 2"]
fn a_gradient_of_another_length_panics() {
    Problem::new(|_| (0.0, [0.0; 3])).cost(&vec![0.0; 2]).unwrap();
}
