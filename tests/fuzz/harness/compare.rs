//! Runs one program on inputs of several lengths, and compares each entry point with the oracle.

use crate::dual::{Dual, IS_SINGLE, OPERATIONS_LEFT, Terms, Unfit, constant};
use crate::effects::take_log;
use crate::lanes;
use fastrand::Rng;
use num_traits::Float;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

type Function<T, Output> = fn(&[T], &[T], &[T], T, usize, usize) -> Output;
type Gradient<F> = (Vec<F>, Vec<F>, Vec<F>, F);
type Direction<'a, F> = (&'a [F], &'a [F], &'a [F], F);
type Sink<'a, F> = Option<&'a mut [F]>;
type Sinks<'a, F> = (Sink<'a, F>, Sink<'a, F>, Sink<'a, F>, Option<&'a mut F>);

pub enum Entry<F> {
    ValueAndGrad(Function<F, (F, Gradient<F>)>),
    GradInto(fn(&Case<F>, Sinks<F>) -> F),
    Jvp(fn(&Case<F>, Direction<F>) -> (F, F)),
    Hvp(fn(&Case<F>, Direction<F>) -> Gradient<F>),
}

/// Which grammar wrote a program, and so how it is run and compared.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Family {
    #[default]
    General,
    Lanes,
    /// The value need not keep its bits.
    RelaxedLanes,
    Whole,
    /// Its parameters are arrays.
    SmallWhole,
}

pub struct Program<F: 'static> {
    pub family: Family,
    pub function: Function<F, F>,
    pub oracle: Function<Dual, Dual>,
    pub entries: &'static [Entry<F>],
}

pub trait Report {
    /// Prints its fault, or how many cases counted and whether a kernel was seen to run.
    fn report(&self, random: &mut Rng);
}

pub(crate) fn wide(value: impl Float) -> f64 {
    value.to_f64().expect("a float")
}

/// A number for each float of the parameters `x`, `y`, `z` and `a`.
type Floats<F> = [Vec<F>; 4];

/// The grammars rely on the lengths that `new` gives the slices, and the general one on `m <= n`.
pub struct Case<F> {
    pub floats: Floats<F>,
    pub n: usize,
    pub m: usize,
    pub(crate) directions: [Floats<F>; 2],
    /// The parameters that `grad_into` gets a sink for. The second direction is zero in the rest.
    wanted: [bool; 4],
}

impl<F: Float> Case<F> {
    /// `z` is a table of `n + 2` rows.
    pub(crate) fn new(n: usize, m: usize, columns: usize, random: &mut Rng) -> Self {
        let lengths = [n, n + random.usize(..3), (n + 2) * columns, 1];
        let wanted = [(); 4].map(|()| random.u8(..4) > 0);
        let mut float = || (0.1 + random.f64()) * if random.bool() { 1.0 } else { -1.0 };
        let mut floats =
            || lengths.map(|length| Vec::from_iter((0..length).flat_map(|_| F::from(float()))));
        let mut case = Case { floats: floats(), n, m, directions: [floats(), floats()], wanted };
        for (direction, wanted) in case.directions[1].iter_mut().zip(wanted) {
            if !wanted {
                direction.fill(F::zero());
            }
        }
        case
    }

    pub(crate) fn duals(&self) -> [Vec<Dual>; 4] {
        std::array::from_fn(|parameter| {
            let dual = |(index, &value)| {
                let along = |direction: &Floats<F>| Terms::one(wide(direction[parameter][index]));
                Dual { first: self.directions.each_ref().map(along), ..constant(wide(value)) }
            };
            self.floats[parameter].iter().enumerate().map(dual).collect()
        })
    }

    fn direction(&self, which: usize) -> Direction<'_, F> {
        let [x, y, z, a] = &self.directions[which];
        (x, y, z, a[0])
    }

    /// A gradient is checked by its product with a random direction, which any wrong entry moves.
    fn project(&self, (x, y, z, a): Gradient<F>, which: usize) -> f64 {
        let mut product = 0.0;
        for (gradient, direction) in [x, y, z, vec![a]].iter().zip(&self.directions[which]) {
            assert_eq!(gradient.len(), direction.len(), "the length of a gradient");
            product +=
                gradient.iter().zip(direction).map(|(&g, &d)| wide(g) * wide(d)).sum::<f64>();
        }
        product
    }
}

impl<F: Float> Entry<F> {
    /// Its name, and the derivative of the oracle's that `run` should find.
    pub(crate) fn expects(&self, oracle: Dual) -> (&'static str, Terms) {
        match self {
            Entry::ValueAndGrad(_) => ("grad", oracle.first[0]),
            Entry::GradInto(_) => ("grad_into", oracle.first[1]),
            Entry::Jvp(_) => ("jvp", oracle.first[1]),
            Entry::Hvp(_) => ("hvp", oracle.second),
        }
    }

    /// The value, if it gives one, and a derivative.
    pub(crate) fn run(&self, case: &Case<F>) -> (Option<F>, f64) {
        let [x, y, z, a] = &case.floats;
        match self {
            Entry::ValueAndGrad(entry) => {
                let (value, gradient) = entry(x, y, z, a[0], case.n, case.m);
                (Some(value), case.project(gradient, 0))
            }
            Entry::GradInto(entry) => {
                let before = (x.clone(), y.clone(), z.clone(), a[0]);
                let mut sums = before.clone();
                let sinks = (
                    case.wanted[0].then_some(&mut sums.0[..]),
                    case.wanted[1].then_some(&mut sums.1[..]),
                    case.wanted[2].then_some(&mut sums.2[..]),
                    case.wanted[3].then_some(&mut sums.3),
                );
                let value = entry(case, sinks);
                (Some(value), case.project(sums, 1) - case.project(before, 1))
            }
            Entry::Jvp(entry) => {
                let (value, tangent) = entry(case, case.direction(1));
                (Some(value), wide(tangent))
            }
            Entry::Hvp(entry) => (None, case.project(entry(case, case.direction(1)), 0)),
        }
    }
}

/// What a run returned, or else its panic's message, and its effects. `None` if it was [`Unfit`].
pub(crate) fn observe<T>(run: impl FnOnce() -> T) -> Option<(Result<T, String>, Vec<usize>)> {
    take_log();
    let result = match catch_unwind(AssertUnwindSafe(run)) {
        Ok(value) => Ok(value),
        Err(payload) if payload.is::<Unfit>() => return None,
        Err(payload) => Err(match payload.downcast_ref::<&str>() {
            Some(message) => message.to_string(),
            None => payload.downcast_ref::<String>().cloned().unwrap_or_default(),
        }),
    };
    Some((result, take_log()))
}

/// Whether there was a derivative to compare. An error is the kind of fault, a colon, and details.
fn compare<F: Float>(program: &Program<F>, case: &Case<F>) -> Result<bool, String> {
    OPERATIONS_LEFT.set(40_000);
    let [x, y, z, a] = &case.duals();
    let Some((oracle, effects)) = observe(|| (program.oracle)(x, y, z, a[0], case.n, case.m))
    else {
        return Ok(false);
    };
    let is_finite = |dual: &Dual| (dual.value + dual.first[0].sum + dual.second.sum).is_finite();
    if oracle.as_ref().is_ok_and(|dual| !is_finite(dual)) {
        return Ok(false);
    }
    let tolerance = if IS_SINGLE.get() { 3e-5 } else { 1e-11 };
    let [x, y, z, a] = &case.floats;
    let plain = observe(|| wide((program.function)(x, y, z, a[0], case.n, case.m)).to_bits());
    if plain != Some((oracle.clone().map(|dual| dual.value.to_bits()), effects.clone())) {
        return Err("the oracle is another program: its value or effects differ".into());
    }
    for entry in program.entries {
        let (name, expected) = entry.expects(oracle.clone().unwrap_or_default());
        let (result, found_effects) = observe(|| entry.run(case)).expect("only duals are unfit");
        if result.as_ref().err() != oracle.as_ref().err() {
            return Err(format!("panic in {name}: {:?}, not {:?}", result.err(), oracle.err()));
        }
        if found_effects != effects {
            return Err(format!("effects of {name}: {found_effects:?}, not {effects:?}"));
        }
        let (Ok((value, found)), Ok(oracle)) = (result, &oracle) else { continue };
        if let Some(value) =
            value.map(wide).filter(|value| value.to_bits() != oracle.value.to_bits())
        {
            return Err(format!("value of {name}: {value:?}, not {:?}", oracle.value));
        }
        if found.is_nan() || (found - expected.sum).abs() > tolerance * (1.0 + expected.magnitude) {
            return Err(format!("derivative of {name}: {found:?}, not {:?}", expected.sum));
        }
    }
    Ok(oracle.is_ok_and(|dual| dual.first[0].magnitude > 0.0))
}

/// Runs the program whose position is the argument.
pub fn main(programs: &[(u64, Box<dyn Report>)]) {
    let position = std::env::args().nth(1).and_then(|argument| argument.parse::<usize>().ok());
    let (seed, program) = &programs[position.expect("the position of a program")];
    std::panic::set_hook(Box::new(|_| {}));
    std::thread::spawn(|| {
        std::thread::sleep(Duration::from_secs(120));
        println!("no end: it ran for two minutes");
        std::process::exit(1);
    });
    program.report(&mut Rng::with_seed(*seed));
}

impl<F: Float> Report for Program<F> {
    fn report(&self, random: &mut Rng) {
        IS_SINGLE.set(size_of::<F>() == 4);
        if self.family != Family::General {
            return lanes::report(self, random);
        }
        let mut compared = 0;
        for lengths in [0..1, 1..2, 2..3, 3..4, 4..6, 4..8, 6..10, 8..13, 13..20, 20..42] {
            let n = random.usize(lengths);
            let m = random.usize(n.min(1)..=n.min(9));
            let case = Case::new(n, m, n + 2, random);
            match compare(self, &case) {
                Ok(counts) => compared += usize::from(counts),
                Err(fault) => return println!("{fault} (n = {}, m = {})", case.n, case.m),
            }
        }
        println!("{compared} false");
    }
}
