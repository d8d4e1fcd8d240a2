//! Samples of rand_distr's distributions, by their parameters.

use pullback::prelude::*;
use rand::rngs::StdRng;
use rand::{Rng, RngCore, SeedableRng};
use rand_distr::{
    Distribution, Exp, Exp1, LogNormal, Normal, NormalError, StandardNormal, Uniform,
};

fn seeded() -> StdRng {
    StdRng::seed_from_u64(7)
}

/// The derivatives pass `check`, and each mode draws what the function draws and no more.
macro_rules! distributions {
    ($($name:ident: |$x:ident| $made:expr;)*) => {$(
        #[test]
        fn $name() {
            distributions!(@one f64, $x, $made);
            distributions!(@one f32, $x, $made);
        }
    )*};
    (@one $F:ty, $x:ident, $made:expr) => {{
        #[differentiable(order = 2)]
        fn total($x: &[$F], rng: &mut impl Rng) -> $F {
            let distribution = $made.unwrap();
            let mut total: $F = 0.0;
            for _ in 0..200 {
                let pair: ($F, $F) = (distribution.sample(rng), rng.sample(distribution));
                total += pair.0 * pair.1 + rng.random::<$F>();
            }
            total / 200.0
        }

        #[differentiable(order = 2)]
        fn repeatable(x: &[$F]) -> $F {
            total(x, &mut seeded())
        }

        let (x, mut rngs) = ([0.4, 0.9], [seeded(), seeded(), seeded()]);
        let value = total(&x, &mut rngs[0]);
        assert_eq!(total::value_and_grad(&x, &mut rngs[1]).0, value);
        assert_eq!(total::jvp(&x, &mut rngs[2], &x).0, value);
        assert!(rngs[0] == rngs[1] && rngs[0] == rngs[2]);
        repeatable::check(&x).assert_passed();
    }};
}

distributions! {
    normal: |x| Normal::new(x[0], x[1]);
    normal_with_a_constant: |x| Normal::new(2.0, x[0] * x[1]);
    log_normal: |x| LogNormal::new(x[0], x[1]);
    exponential: |x| Exp::new(x[0] + x[1]);
    uniform: |x| Uniform::new(x[0], x[1]);
    closed_uniform: |x| rand::distr::Uniform::new_inclusive(x[0], x[1]);
}

#[test]
fn the_slope_is_the_noise_even_where_the_sample_has_lost_it() {
    #[differentiable]
    fn normal(mean: f64, spread: f64) -> f64 {
        Normal::new(mean, spread).unwrap().sample(&mut seeded())
    }

    #[differentiable]
    fn uniform(low: f64, high: f64) -> f64 {
        seeded().sample(Uniform::new(low, high).unwrap())
    }

    #[differentiable]
    fn exponential(rate: f64) -> f64 {
        Exp::new(rate).unwrap().sample(&mut seeded())
    }

    assert_eq!(normal::grad(1e30, 0.0), (1.0, seeded().sample(StandardNormal)));
    let share = seeded().sample(Uniform::new(0.0, 1.0).unwrap());
    assert_eq!(uniform::grad(1e15, 1e15 + 1.0), (1.0 - share, share));
    assert_eq!(exponential::grad(4.0), -seeded().sample::<f64, _>(Exp1) / 16.0);
    assert_eq!(exponential::grad(f64::INFINITY), 0.0);
}

#[test]
fn the_generator_still_draws_constants() {
    #[differentiable(order = 2)]
    fn mixed(x: &[f64]) -> f64 {
        let mut rng = StdRng::seed_from_u64(3);
        let mut total = rng.sample::<f64, _>(Normal::new(x[0], x[1]).unwrap());
        let standard: f64 = rng.sample(StandardNormal);
        let at = Uniform::new(0, x.len()).unwrap().sample(&mut rng);
        total *= standard * x[at] + rng.random_range(0.5..1.5) + rng.sample::<f64, _>(Exp1);
        if rng.random_bool(0.5) {
            total += rng.next_u32() as f64 * 1e-9;
        }
        let poisson: f64 = rand_distr::Poisson::new(3.0).unwrap().sample(&mut rng);
        let fixed = Normal::new(0.0, 2.0).unwrap();
        total * (poisson + fixed.sample(&mut rng) + rng.sample(fixed)) + rng.random::<f64>()
    }

    mixed::check(&[0.4, 0.9]).assert_passed();
}

#[test]
fn an_error_passes_through() {
    #[differentiable(order = 2)]
    fn drawn(spread: f64) -> Result<f64, NormalError> {
        let normal = Normal::new(spread, spread)?;
        Ok(normal.mean() * normal.std_dev() + normal.from_zscore(spread))
    }

    #[differentiable(order = 2)]
    fn or_nothing(spread: f64) -> f64 {
        drawn(spread).unwrap_or(0.0)
    }

    assert_eq!((or_nothing::grad(3.0), or_nothing::hvp(3.0, 1.0)), (13.0, 4.0));
    assert_eq!(or_nothing::jvp(3.0, 1.0), (21.0, 13.0));
    assert_eq!(or_nothing::value_and_grad(f64::INFINITY), (0.0, 0.0));
}

/// It is not one of rand's own.
struct Counter(u64);

impl RngCore for Counter {
    fn next_u32(&mut self) -> u32 {
        (self.next_u64() >> 32) as u32
    }

    fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        self.0
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        bytes.fill_with(|| self.next_u32() as u8);
    }
}

#[derive(Differentiable, Clone)]
struct Model {
    scale: f64,
    prior: Normal<f64>,
    waits: Vec<Exp<f64>>,
    size: LogNormal<f64>,
    offset: Uniform<f64>,
    #[differentiable(skip)]
    noise: Normal<f64>,
    #[differentiable(skip)]
    index: Uniform<usize>,
}

#[differentiable(order = 2)]
impl Model {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        let waited: f64 = self.waits.iter().map(|wait| wait.sample(rng)).sum();
        let wait = &self.waits[self.index.sample(&mut Counter(1))];
        let chosen = rng.sample(wait);
        let noise = self.noise.sample(rng) * rng.sample(self.noise);
        self.scale * self.prior.sample(rng) * waited + chosen * noise
    }
}

#[test]
fn a_distribution_is_data() {
    #[differentiable(order = 2)]
    fn simulated(model: &Model) -> f64 {
        let mut rng = Counter(0);
        let drawn = model.sample(&mut rng) * model.size.sample(&mut rng);
        drawn * model.offset.sample(&mut rng)
    }

    let model = Model {
        scale: 1.5,
        prior: Normal::new(0.3, 0.7).unwrap(),
        waits: vec![Exp::new(2.0).unwrap(), Exp::new(0.5).unwrap()],
        size: LogNormal::new(0.25, 0.5).unwrap(),
        offset: Uniform::new(1.0, 3.0).unwrap(),
        noise: Normal::new(0.0, 0.1).unwrap(),
        index: Uniform::new(0, 2).unwrap(),
    };
    simulated::check(&model).assert_passed();
    let parameters = [1.5, 0.3, 0.7, 2.0, 0.5, 0.25, 0.5, 1.0, 3.0];
    let mut found = [0.0; 9];
    pullback::flatten(&model, &mut found);
    assert!(found.iter().zip(parameters).all(|(a, b)| (a - b).abs() < 1e-15), "{found:?}");
}

#[test]
fn a_log_normal_keeps_each_digit_of_its_parameters() {
    let mut found = [0.0; 2];
    for [mu, sigma] in [[1e-20, 1e-30], [30.0, 1e-9], [800.0, 0.5], [-800.0, 0.0]] {
        let mut distribution = LogNormal::new(mu, sigma).unwrap();
        pullback::flatten(&distribution, &mut found);
        assert_eq!(found, [mu, sigma]);
        pullback::step(&mut distribution, 1.0, &(mu, sigma));
        assert_eq!(distribution, LogNormal::new(2.0 * mu, 2.0 * sigma).unwrap());
    }
    pullback::flatten(&LogNormal::new(100.1_f32, 7.038531e-26).unwrap(), &mut found);
    assert_eq!(found, [100.1_f32, 7.038531e-26].map(f64::from));
}
