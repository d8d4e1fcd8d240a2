//! Names that mean something else than usual, and programs near a refusal that have a derivative.

use crate::panics::panic_message;
use pullback::prelude::*;
use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

mod dry {
    #[pullback::differentiable]
    pub fn friction(load: f64) -> f64 {
        2.0 * load
    }

    #[pullback::differentiable]
    pub fn wear(load: f64) -> f64 {
        3.0 * load
    }
}

mod wet {
    #[pullback::differentiable]
    pub fn friction(load: f64) -> f64 {
        load * load
    }
}

mod by_name {
    use super::dry::*;
    use super::wet::friction;

    #[pullback::differentiable]
    pub fn both(load: f64) -> f64 {
        friction(load) + wear(load)
    }
}

mod by_definition {
    #[allow(unused_imports)]
    use {super::dry::*, ndarray::*};

    #[pullback::differentiable]
    pub(super) fn wear(load: f64) -> f64 {
        -load
    }

    #[pullback::differentiable]
    pub fn stack(load: f64) -> f64 {
        4.0 * load
    }

    #[derive(pullback::Differentiable)]
    struct Slice(f64);

    #[pullback::differentiable]
    trait Shape {
        fn width(&self) -> f64;

        fn area(&self) -> f64 {
            self.width() * self.width()
        }
    }

    #[pullback::differentiable]
    impl Shape for Slice {
        fn width(&self) -> f64 {
            self.0
        }
    }

    #[pullback::differentiable]
    pub fn built(width: f64) -> f64 {
        Slice(width).area()
    }
}

#[test]
fn an_annotated_function_may_hide_another() {
    assert_eq!(by_definition::stack::grad(5.0), 4.0);
    assert_eq!(by_name::both::grad(5.0), 13.0);
    assert_eq!((by_definition::wear::grad(5.0), by_definition::built::grad(5.0)), (-1.0, 10.0));
}

#[test]
fn a_plain_function_that_comes_by_name_with_a_hidden_struct_is_caught() {
    mod facade {
        pub use super::dry::*;

        pub fn friction(load: f64) -> f64 {
            load.sqrt()
        }
    }
    use facade::friction;

    #[differentiable]
    fn total(load: f64) -> f64 {
        friction(load)
    }
    assert!(panic_message(|| total::grad(4.0)).contains("facade::friction`, which hides"));
}

#[test]
fn a_function_with_the_name_of_the_type_that_it_returns_is_caught() {
    mod angles {
        mod inner {
            #[derive(pullback::Differentiable)]
            pub struct Angle<T>(pub T);
        }
        pub use inner::*;

        #[allow(non_snake_case)]
        pub fn Angle(degrees: f64) -> Angle<f64> {
            inner::Angle(degrees.to_radians())
        }
    }

    #[differentiable]
    fn radians(degrees: f64) -> f64 {
        angles::Angle(degrees).0
    }
    assert!(panic_message(|| radians::grad(4.0)).contains("named like a constructor"));
}

#[test]
fn a_function_may_be_named_like_a_macro_or_a_library_function() {
    #[differentiable]
    fn bench(x: f64) -> f64 {
        x * x
    }
    #[differentiable]
    fn column(x: f64) -> f64 {
        x + 1.0
    }
    #[differentiable]
    fn kron(a: f64, b: f64) -> f64 {
        a * b
    }
    #[differentiable]
    fn total(x: f64) -> f64 {
        kron(column(x), x)
    }
    assert_eq!((bench::grad(3.0), total::grad(3.0)), (6.0, 7.0));
}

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

#[test]
fn a_written_clone_does_not_run_behind_a_shared_pointer_or_on_integers() {
    #[derive(Differentiable)]
    struct Squared(f64);
    impl Clone for Squared {
        fn clone(&self) -> Self {
            Squared(self.0 * self.0)
        }
    }

    #[derive(Differentiable)]
    struct Generation(usize);
    impl Clone for Generation {
        fn clone(&self) -> Self {
            Generation(self.0 + 1)
        }
    }

    #[derive(Differentiable)]
    struct Pair<T>(T, T);
    #[allow(clippy::expl_impl_clone_on_copy)]
    impl<T: Copy> Clone for Pair<T> {
        fn clone(&self) -> Self {
            *self
        }
    }
    impl<T: Copy> Copy for Pair<T> {}

    #[derive(Clone, Differentiable)]
    struct Tree(std::rc::Rc<Squared>, Pair<f64>, Generation, Vec<Tree>);

    #[differentiable]
    fn total(x: f64) -> f64 {
        let tree = Tree(std::rc::Rc::new(Squared(x)), Pair(x, x), Generation(0), Vec::new());
        let copy = tree.clone();
        copy.0.0 * copy.1.0 * tree.1.1
    }
    assert_eq!(total::grad(2.0), 12.0);
}

#[test]
fn a_written_clone_of_a_type_that_is_copy_is_a_copy() {
    #[derive(Differentiable)]
    struct Mass(f64);
    #[allow(clippy::expl_impl_clone_on_copy)]
    impl Clone for Mass {
        fn clone(&self) -> Self {
            *self
        }
    }
    impl Copy for Mass {}

    #[differentiable]
    fn total(mass: f64) -> f64 {
        let all = vec![Mass(mass); 2];
        all.to_vec()[0].0 * all[1].0
    }
    assert_eq!(total::grad(3.0), 6.0);
}

#[test]
fn a_macro_may_declare_what_hides_a_constant_or_a_variable() {
    const RATE: f64 = 2.0;
    macro_rules! local {
        (const $name:ident) => {
            const $name: f64 = 7.0;
        };
        ($name:ident) => {
            let $name = 5.0;
        };
    }

    #[differentiable]
    fn total(x: f64) -> f64 {
        let gain = 3.0;
        let early = x * gain + x * RATE;
        local!(gain);
        let inner = {
            local!(const RATE);
            x * RATE
        };
        early + x * gain + inner
    }
    assert_eq!(total::grad(1.0), 17.0);
}

#[test]
fn a_constant_may_change_in_a_method_or_a_macro_that_is_named_like_a_reader() {
    struct Schedule(Vec<f64>);
    #[allow(clippy::len_without_is_empty, clippy::wrong_self_convention)]
    impl Schedule {
        fn len(&mut self) -> usize {
            self.0[0] += 1.0;
            0
        }
    }
    macro_rules! debug {
        ($value:expr) => {
            $value *= 2.0
        };
    }

    #[differentiable]
    fn total(x: f64) -> f64 {
        let (mut schedule, mut gain, mut total) = (Schedule(vec![1.0]), 10.0, 0.0);
        for _ in 0..3 {
            total += x * schedule.0[0] + x * gain;
            let _none = schedule.len();
            debug!(gain);
        }
        total
    }
    assert_eq!(total::grad(1.0), 6.0 + 70.0);
}

#[test]
fn an_index_with_state_runs_once_for_each_read() {
    struct Draws(AtomicUsize);
    impl std::ops::Index<usize> for Draws {
        type Output = [f64];
        fn index(&self, _: usize) -> &[f64] {
            &[[1.0, 2.0], [30.0, 40.0], [500.0, 600.0], [7e3, 8e3]]
                [self.0.fetch_add(1, Ordering::Relaxed)]
        }
    }

    #[differentiable(wrt(x))]
    fn total(x: &[f64], draws: &Draws) -> f64 {
        let mut total = 0.0;
        for i in 0..2 {
            total += x[i] * draws[0][0] + x[i] * draws[0][i];
        }
        total
    }
    let draws = Draws(AtomicUsize::new(0));
    assert_eq!(total::grad(&[1.0, 1.0], &draws), [31.0, 8500.0]);
    assert_eq!(draws.0.into_inner(), 4);
}

#[test]
fn a_type_may_be_named_like_a_matrix() {
    struct Vector2(usize, usize);
    impl Vector2 {
        fn new(i: usize, j: usize) -> Self {
            Vector2(i, j)
        }

        fn from_rows(rows: &[usize]) -> Self {
            Vector2(rows[0], rows[1])
        }
    }

    #[derive(Differentiable)]
    struct Site {
        weight: f64,
        at: [usize; 2],
        row: usize,
    }

    #[differentiable]
    fn cost(site: &Site) -> f64 {
        let (a, b) = (Vector2::new(site.row, site.row), Vector2::from_rows(&site.at));
        site.weight * (a.0 + b.1) as f64
    }
    assert_eq!(cost::grad(&Site { weight: 1.0, at: [2, 3], row: 4 }).weight, 7.0);
}

#[test]
fn a_value_may_be_reported_where_it_does_not_come_back() {
    #[derive(Default)]
    struct Summary {
        worst: f64,
    }
    impl Summary {
        fn update(&mut self, value: f64) {
            self.worst = self.worst.max(value);
        }
    }

    struct Table {
        knots: Vec<f64>,
    }
    impl Table {
        fn show(&self, value: f64) {
            println!("{value} among {:?}", self.knots);
        }

        fn segment(&self, at: f64) -> usize {
            self.knots.partition_point(|knot| *knot < at)
        }
    }

    static CALLS: AtomicUsize = AtomicUsize::new(0);
    fn report(_: f64) {
        CALLS.fetch_add(1, Ordering::Relaxed);
    }
    fn record(log: &Mutex<Vec<f64>>, value: f64) {
        log.lock().unwrap().push(value);
    }
    fn scale() -> f64 {
        2.0
    }

    #[differentiable]
    fn unit() -> f64 {
        1.0
    }

    #[differentiable(wrt(x))]
    fn loss(x: &[f64], table: &Table, latest: &Cell<f64>) -> f64 {
        let (scale, log) = (scale(), Mutex::new(Vec::new()));
        let mut summary = Summary::default();
        let loss = scale * x[0] * table.knots[table.segment(x[0])];
        report(loss);
        record(&log, loss);
        summary.update(loss);
        let local = Table { knots: vec![1.0] };
        local.show(loss);
        latest.set(stop_gradient(loss));
        assert!(table.knots.iter().any(|knot| *knot > x[0]), "{loss} {latest:?}");
        loss * unit() * local.knots[0]
    }
    let (table, latest) = (Table { knots: vec![1.0, 3.0] }, Cell::new(0.0));
    assert_eq!(loss::grad(&[2.0], &table, &latest), [6.0]);
    assert_eq!((latest.get(), CALLS.load(Ordering::Relaxed)), (12.0, 1));
}
