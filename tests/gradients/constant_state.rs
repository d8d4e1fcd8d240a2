//! Generators, configurations, counters and logs, whose types have no attribute and no derive.

use crate::support::match_differences;
use pullback::prelude::*;
use std::cell::{Cell, RefCell};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

trait Rng {
    fn draw(&mut self) -> f64;
}

/// Draws 1, 2, 3 and so on, so that a repeated draw shows.
#[derive(Clone)]
struct Counting(u32);

impl Rng for Counting {
    fn draw(&mut self) -> f64 {
        self.0 += 1;
        f64::from(self.0)
    }
}

#[differentiable]
fn jitter(x: f64, rng: &mut Counting) -> f64 {
    x * rng.draw()
}

#[differentiable]
fn jitter_with(x: f64, rng: &mut impl Rng) -> f64 {
    x * rng.draw()
}

#[differentiable(wrt(x))]
fn walk(x: f64, rng: &mut Counting) -> f64 {
    let mut y = x;
    for _ in 0..2 {
        y = jitter(y, rng) + jitter_with(x, rng) + rng.draw();
    }
    y
}

#[test]
fn each_draw_happens_once() {
    let mut rng = Counting(0);
    // 4 (x + 2 x + 3) + 5 x + 6
    let (value, back) = walk::pullback(1.0, &mut rng);
    assert_eq!((value, back(1.0), back(2.0)), (35.0, 17.0, 34.0));
    drop(back);
    assert_eq!(rng.0, 6);
}

#[derive(Differentiable)]
struct Walker {
    position: f64,
    #[differentiable(skip)]
    rng: Counting,
}

#[differentiable]
impl Walker {
    fn step(&mut self, size: f64) -> f64 {
        self.position += size * self.position.cos() * self.rng.draw();
        self.position
    }
}

#[test]
fn a_generator_in_a_skipped_field_advances_once() {
    let mut walker = Walker { position: 0.0, rng: Counting(4) };
    let (gradient, by_size) = walker.step_grad(2.0);
    assert_eq!((gradient.position, by_size), (1.0, 5.0));
    assert_eq!((walker.position, walker.rng.0), (10.0, 5));
}

#[differentiable]
fn local_generators(x: &[f64]) -> f64 {
    let (mut walker, mut rng) = (Walker { position: x[0], rng: Counting(0) }, Counting(0));
    x.iter().map(|&v| walker.step(0.1 * v) * jitter_with(v, &mut rng)).sum()
}

enum Penalty {
    Square,
    Soft(f64),
}

struct Config {
    penalty: Penalty,
    steps: usize,
}

impl Config {
    fn weight(&self) -> f64 {
        1.0 / self.steps as f64
    }
}

#[differentiable]
fn loss(residual: f64, config: &Config) -> f64 {
    let penalty = match config.penalty {
        Penalty::Square => residual * residual,
        Penalty::Soft(width) => residual.hypot(width),
    };
    config.weight() * penalty
}

#[differentiable]
fn configured(x: &[f64]) -> f64 {
    let square = Config { penalty: Penalty::Square, steps: 3 };
    let soft = Config { penalty: Penalty::Soft(0.5), ..square };
    loss(x[0], &square) * loss(x[1], &soft)
}

#[derive(Default)]
struct Statistics {
    steps: usize,
    log: Vec<String>,
}

#[differentiable]
fn bounce(mut height: f64, #[differentiable(skip)] statistics: &mut Statistics) -> f64 {
    while statistics.steps < 3 {
        statistics.steps += 1;
        height -= 2.0;
        if height < 0.0 {
            height *= -0.5;
            statistics.log.push(format!("step {}: {height}", statistics.steps));
        }
    }
    height
}

#[test]
fn counters_and_logs_end_as_the_function_leaves_them() {
    let mut statistics = Statistics::default();
    assert_eq!(bounce::value_and_grad(3.0, &mut statistics), (0.75, 0.25));
    assert_eq!(statistics.steps, 3);
    assert_eq!(statistics.log, ["step 2: 0.5", "step 3: 0.75"]);
}

/// Nothing shows that it holds no lock, but for the types of its fields.
struct Limits {
    tolerance: f64,
    band: Band,
    rng: Counting,
}

struct Band(f64);

impl Band {
    fn allows(&self, value: f64) -> bool {
        value < self.0
    }
}

struct Tuning {
    tolerance: f64,
}

impl Tuning {
    fn gain(&self) -> f64 {
        4.0 * self.tolerance
    }
}

fn is_near(value: f64, tolerance: f64) -> bool {
    value.abs() < tolerance
}

fn report(_: f64) {}

fn gravity() -> f64 {
    10.0
}

#[differentiable(wrt(x))]
fn tested(x: f64, limits: &Limits, tuning: &Tuning) -> f64 {
    let tolerance = tuning.tolerance;
    let is_small = is_near(x, tuning.tolerance) || is_near(x, tolerance);
    if limits.band.allows(x) && !is_small && !is_near(x, limits.tolerance) { x * x } else { x }
}

#[differentiable]
fn reported(x: f64) -> f64 {
    report(x);
    x
}

#[differentiable(wrt(x))]
fn tested_and_read(x: f64, limits: &mut Limits, tuning: &Tuning) -> f64 {
    let scaled = tested(x, limits, tuning) * tuning.gain() * limits.rng.draw() * gravity();
    reported(scaled)
}

#[test]
fn a_callee_may_test_and_report_what_its_caller_does_not_read() {
    let mut limits = Limits { tolerance: 0.1, band: Band(9.0), rng: Counting(0) };
    assert_eq!(tested_and_read::grad(3.0, &mut limits, &Tuning { tolerance: 0.5 }), 120.0);
}

#[test]
fn what_a_cell_gives_keeps_nothing() {
    #[differentiable(wrt(x))]
    fn f(x: f64, floor: &Cell<f64>, cap: &RefCell<f64>) -> f64 {
        let _highest = x.max(floor.get());
        if x.min(*cap.borrow()) > 1.0 && !is_near(x, floor.get()) { x * x } else { x }
    }
    assert_eq!(f::grad(3.0, &Cell::new(1.0), &RefCell::new(2.0)), 6.0);
}

match_differences!(local_generators, configured);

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
