//! Plain functions under the names of annotated ones, of the library's, and of constructors.

use pullback::prelude::*;

mod laws {
    #[pullback::differentiable]
    pub fn friction<T: num_traits::Float>(load: T) -> T {
        load + load
    }
}

mod wet {
    pub use super::laws::*;

    pub fn friction(load: f64) -> f64 {
        load.sqrt()
    }

    #[pullback::differentiable]
    fn called(load: f64) -> f64 {
        friction(load)
    }

    #[pullback::differentiable]
    fn passed(loads: &[f64]) -> f64 {
        loads.iter().copied().map(friction).sum()
    }
}

#[differentiable]
fn by_path(load: f64) -> f64 {
    wet::friction(load)
}

#[differentiable]
fn nested(load: f64) -> f64 {
    fn by_path(load: f64) -> f64 {
        load * load
    }
    by_path(load)
}

mod tensors {
    use ndarray::Array1;
    use pullback::tensor::*;

    fn relu(x: &Array1<f64>) -> Array1<f64> {
        x.mapv(|it| it.max(0.1 * it))
    }

    #[pullback::differentiable]
    fn leaky(x: &Array1<f64>) -> f64 {
        relu(x).sum()
    }
}

mod standard {
    fn take(store: &mut f64) -> f64 {
        *store /= 2.0;
        *store
    }

    #[pullback::differentiable]
    fn halved(mut x: f64) -> f64 {
        take(&mut x) + x
    }

    fn drop(value: &mut f64) {
        *value *= 0.9;
    }

    #[pullback::differentiable]
    fn decayed(value: &mut f64) {
        drop(value);
    }

    fn stop_gradient(x: f64) -> f64 {
        x.min(1.0)
    }

    #[pullback::differentiable]
    fn capped(x: f64) -> f64 {
        x * stop_gradient(x)
    }

    struct Add;

    impl Add {
        fn add(a: f64, b: f64) -> f64 {
            a.hypot(b)
        }
    }

    #[pullback::differentiable]
    fn in_quadrature(x: f64) -> f64 {
        Add::add(x, 1.0)
    }
}

mod floats {
    mod f64 {
        pub fn sqrt(x: f64) -> f64 {
            (x + 1e-3).sqrt()
        }
    }

    #[pullback::differentiable]
    fn softened(x: f64) -> f64 {
        f64::sqrt(x)
    }
}

mod operators {
    trait Neg {
        type Output;
        fn neg(self) -> Self::Output;
    }

    #[pullback::differentiable]
    impl Neg for super::Kelvin {
        type Output = f64;
        fn neg(self) -> f64 {
            1.0 / self.0
        }
    }
}

impl Kelvin {
    fn zeros(all: &mut [f64]) {
        all.fill(0.0);
    }
}

#[differentiable]
fn cleared(all: &mut [f64]) {
    Kelvin::zeros(all);
}

#[derive(Differentiable)]
struct Kelvin(f64);

#[allow(non_snake_case)]
fn Fahrenheit(degrees: f64) -> Kelvin {
    Kelvin((degrees + 459.67) / 1.8)
}

#[differentiable]
fn free(degrees: f64) -> f64 {
    Fahrenheit(degrees).0
}

#[allow(non_snake_case)]
impl Kelvin {
    fn Rankine(degrees: f64) -> Kelvin {
        Kelvin(degrees / 1.8)
    }
}

#[differentiable]
fn associated(degrees: Option<f64>) -> Option<Kelvin> {
    degrees.map(Kelvin::Rankine)
}

fn main() {}
