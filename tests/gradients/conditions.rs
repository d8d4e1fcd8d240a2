//! Code under `#[cfg]`. These tests are compiled with `test` set.

use crate::support::match_differences;
use pullback::prelude::*;

#[differentiable(order = 2)]
fn statements(x: &[f64]) -> f64 {
    let mut y = x[0];
    #[cfg(test)]
    let mut y = std::mem::take(&mut y) * x[1];
    #[cfg(not(test))]
    let mut y = y + x[2];
    #[cfg(debug_assertions)]
    assert!(y.is_finite());
    #[cfg(test)]
    #[cfg(false)]
    {
        y *= x[3];
    }
    y *= x[4];
    #[cfg(test)]
    {
        y.sin()
    }
    #[cfg(not(test))]
    {
        no_such_function(y)
    }
}

#[derive(Differentiable)]
struct Spring {
    stiffness: f64,
    #[cfg(false)]
    damping: f64,
}

#[differentiable(order = 2)]
impl Spring {
    fn force(&self, #[cfg(false)] speed: f64, stretch: f64) -> f64 {
        let Spring {
            stiffness,
            #[cfg(false)]
            damping,
        } = self;
        stiffness * stretch
    }
}

#[differentiable(order = 2)]
fn parts_of_expressions(x: &[f64]) -> f64 {
    let all = [
        #[cfg(false)]
        x[0],
        x[1],
        #[cfg(test)]
        x[2],
    ];
    let (only,) = (
        #[cfg(false)]
        x[0],
        all[0] * all[1],
    );
    let spring = Spring {
        stiffness: only,
        #[cfg(false)]
        damping: x[3],
    };
    match x.len() {
        #[cfg(false)]
        6 => x[3],
        #[cfg(test)]
        6 => spring.force(
            #[cfg(false)]
            x[4],
            x[5],
        ),
        _ => 0.0,
    }
}

match_differences!(in_each_mode: statements, parts_of_expressions);

#[test]
fn the_function_and_its_gradient_take_the_same_side() {
    let x = [2.0, 3.0, 5.0, 7.0, 11.0, 13.0];
    assert_eq!(statements(&x), 66.0_f64.sin());
    let gradient = vec![0.0, 65.0, 39.0, 0.0, 0.0, 15.0];
    assert_eq!(parts_of_expressions::value_and_grad(&x), (195.0, gradient));
}
