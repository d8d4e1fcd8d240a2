//! Methods that share a name, of which the derivative follows the one that rustc chooses.

use pullback::prelude::*;

#[test]
fn a_method_that_is_found_later_hides_nothing() {
    #[derive(Clone, Copy, Differentiable)]
    struct Tank(f64);

    #[differentiable]
    impl Tank {
        fn level(&self) -> f64 {
            self.0 * self.0
        }

        fn drain(&mut self) {
            self.0 *= 0.5;
        }

        fn drained(&mut self) -> f64 {
            self.drain();
            Self::read(self)
        }

        fn read(&self) -> f64 {
            self.level()
        }
    }

    trait Consume: Sized {
        fn level(self) -> f64 {
            0.0
        }

        fn drain(self) {}
    }
    impl Consume for Tank {}

    #[differentiable]
    fn total(x: f64) -> f64 {
        Tank(x).drained()
    }
    Tank(1.0).drain();
    assert_eq!((total::grad(4.0), Tank(1.0).level()), (2.0, 0.0));
}

#[test]
fn an_annotated_inherent_method_may_hide_that_of_a_trait() {
    #[differentiable]
    trait Shape {
        fn area(&self) -> f64;

        fn cost(&self) -> f64 {
            2.0 * self.area()
        }
    }

    #[derive(Differentiable)]
    struct Square(f64);

    #[derive(Differentiable)]
    struct Scaled<S>(S);

    #[differentiable]
    impl Shape for Square {
        fn area(&self) -> f64 {
            self.0 * self.0
        }
    }

    #[differentiable]
    impl<S: Shape> Shape for Scaled<S> {
        fn area(&self) -> f64 {
            4.0 * self.0.area()
        }
    }

    #[differentiable]
    impl Square {
        fn cost(&self) -> f64 {
            10.0 * self.0
        }
    }

    #[differentiable]
    impl<S: Shape + pullback::Data> Scaled<S> {
        fn cost(&self) -> f64 {
            self.area() + self.0.cost()
        }
    }

    #[differentiable]
    fn total(side: f64) -> f64 {
        Square(side).cost() + Scaled(Square(side)).cost()
    }
    assert_eq!(total::grad(3.0), 10.0 + 24.0 + 12.0);
}

#[test]
fn a_method_that_is_named_like_a_filter_or_a_test_may_take_floats() {
    #[derive(Differentiable)]
    struct V<T>(T);

    #[differentiable]
    impl V<f64> {
        fn retain(&mut self, share: f64) {
            self.0 *= share;
        }

        fn contains(&self, level: f64, spare: &mut f64) -> bool {
            *spare = self.0 - level;
            *spare > 0.0
        }
    }

    #[differentiable]
    fn total(x: &[f64]) -> f64 {
        let (mut volume, mut spare) = (V(x[0]), 0.0);
        volume.retain(x[1]);
        if volume.contains(x[2], &mut spare) { spare } else { 0.0 }
    }
    assert_eq!(total::grad(&[8.0, 0.5, 1.0]), [0.5, 8.0, -1.0]);
}

#[test]
fn the_arguments_may_settle_the_parameter_of_a_trait() {
    #[differentiable]
    trait Layer<T: num_traits::Float> {
        fn apply(&self, x: T) -> T;

        fn accepts(&self, x: T) -> bool {
            x > T::zero()
        }
    }

    #[derive(Differentiable)]
    struct Square;

    #[differentiable]
    impl<T: num_traits::Float> Layer<T> for Square {
        fn apply(&self, x: T) -> T {
            x * x
        }
    }

    #[differentiable]
    fn gated<L: Layer<f64>>(layer: &L, x: f64) -> f64 {
        if layer.accepts(x) { layer.apply(x) } else { x }
    }

    #[differentiable]
    fn total(x: f64) -> f64 {
        Square.apply(x) + gated(&Square, x)
    }
    assert_eq!((total::grad(3.0), total::grad(-3.0)), (12.0, -5.0));
}

mod blanket {
    use pullback::{Data, prelude::*};

    #[differentiable]
    pub trait Shape {
        fn area(&self) -> f64;
    }

    #[derive(Differentiable)]
    pub struct Square(pub f64);

    #[differentiable]
    impl Shape for Square {
        fn area(&self) -> f64 {
            self.0 * self.0
        }
    }

    #[differentiable]
    impl Shape for f64 {
        fn area(&self) -> f64 {
            *self
        }
    }

    #[differentiable]
    impl<S: Shape> Shape for Box<S> {
        fn area(&self) -> f64 {
            2.0 * (**self).area()
        }
    }

    #[differentiable]
    pub trait Cost {
        fn cost(&self, price: f64) -> f64;
    }

    #[differentiable]
    impl<S: Shape> Cost for S {
        fn cost(&self, price: f64) -> f64 {
            self.area() * price
        }
    }

    impl Square {
        pub fn cost(&self, price: f64) -> f64 {
            100.0 * price
        }
    }

    #[differentiable]
    fn generic<S: Shape + Data>(a: &S, b: &(impl Shape + Data), price: f64) -> f64 {
        a.cost(price) + b.cost(price)
    }

    #[differentiable]
    pub fn all(x: f64) -> [f64; 4] {
        let square = Square(x);
        [Cost::cost(&square, x), generic(&square, &square, x), x.cost(x), Box::new(square).area()]
    }
}

#[test]
fn a_blanket_method_is_found_by_its_trait_or_where_none_can_hide_it() {
    assert_eq!(blanket::Square(2.0).cost(2.0), 200.0);
    for (at, slope) in [12.0, 24.0, 4.0, 8.0].into_iter().enumerate() {
        let seed = std::array::from_fn(|it| f64::from(it == at));
        assert_eq!(blanket::all::vjp(2.0, seed).1, slope);
    }
}

#[test]
fn an_impl_with_bounds_may_have_generic_methods_and_annotated_namesakes() {
    use blanket::{Shape, Square};

    #[differentiable]
    trait Stepper {
        fn step<const N: usize>(&self, x: [f64; N], f: impl Fn(f64) -> f64) -> f64;
    }

    #[derive(Differentiable)]
    struct Euler<S>(S);

    #[differentiable]
    impl<S: Shape> Stepper for Euler<S> {
        fn step<const N: usize>(&self, x: [f64; N], f: impl Fn(f64) -> f64) -> f64 {
            f(x[0]) * self.0.area()
        }
    }

    #[derive(Differentiable)]
    struct Sides<const N: usize>([f64; N]);

    #[differentiable]
    impl<const N: usize> Shape for Sides<N> {
        fn area(&self) -> f64 {
            self.0[0]
        }
    }

    #[differentiable]
    impl Sides<2> {
        fn area(&self) -> f64 {
            self.0[0] * self.0[1]
        }
    }

    #[differentiable]
    fn total(x: f64) -> f64 {
        Euler(Square(x)).step([x], |y| y * y) + Sides([x]).area() + Sides([x, x]).area()
    }
    assert_eq!(total::grad(2.0), 32.0 + 1.0 + 4.0);
}

#[test]
fn a_coerced_argument_or_the_result_may_choose_among_the_impls_of_a_trait() {
    #[differentiable]
    trait Source<T> {
        fn weigh(&self, items: &[T]) -> f64;
        fn sample(&self) -> T;
    }

    #[derive(Differentiable)]
    struct Gain(f64);

    #[differentiable]
    impl Source<f64> for Gain {
        fn weigh(&self, items: &[f64]) -> f64 {
            self.0 * items[0]
        }
        fn sample(&self) -> f64 {
            3.0 * self.0
        }
    }

    #[differentiable]
    impl Source<(f64, f64)> for Gain {
        fn weigh(&self, items: &[(f64, f64)]) -> f64 {
            self.0 * items[0].0 * items[0].1
        }
        fn sample(&self) -> (f64, f64) {
            (self.0, self.0)
        }
    }

    #[differentiable]
    fn total(x: f64) -> f64 {
        let gain = Gain(x);
        let singles = vec![x; 2];
        let sample: f64 = gain.sample();
        gain.weigh(&singles) + gain.weigh(&[(x, x)]) + sample
    }
    assert_eq!(total::grad(2.0), 4.0 + 12.0 + 3.0);
}

#[test]
fn a_negated_result_is_not_coerced_early() {
    #[derive(Differentiable)]
    struct Mass(f64);

    #[differentiable]
    impl Mass {
        fn amount(&self) -> &f64 {
            &self.0
        }
    }

    #[differentiable]
    fn weight(mass: &Mass) -> f64 {
        -mass.amount()
    }
    assert_eq!(weight::grad(&Mass(1.0)).0, -1.0);
}
