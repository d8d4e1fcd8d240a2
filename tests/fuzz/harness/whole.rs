//! Runs a program of `--whole`, whose value is a list, and compares its products and its matrices.

use crate::compare::{Case, Family, Report, observe, wide};
use crate::dual::{Dual, IS_SINGLE, OPERATIONS_LEFT, Terms};
use crate::lanes::{TRIALS, Tally, is_near, is_same};
use fastrand::Rng;
use num_traits::Float;
use pullback::__private::lanes::{jacobians_in_lanes, on_trial};

/// The last two are enough for a sum to run in lanes.
const COUNTS: [usize; 10] = [0, 1, 2, 3, 3, 4, 5, 8, 35, 66];
/// A matrix of a longer input takes too long without optimisation.
const LONGEST_FOR_MATRIX: usize = 8;

/// Those of `x`, `y`, `z` and `a`.
pub type Floats<F> = [Vec<F>; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    Grad,
    Jvp,
    Jacobian,
    Hvp,
    Hessian,
}

/// From a case, a direction and the number of entries in the Jacobian. It gives the value if it has
/// one, and the floats of a derivative.
pub type Run<F> = fn(&Case<F>, &Floats<F>, usize) -> (Option<Vec<F>>, Vec<f64>);

pub struct Program<F: 'static> {
    pub family: Family,
    pub function: fn(&Case<F>) -> Vec<F>,
    pub oracle: fn(&Floats<Dual>, usize, usize) -> Vec<Dual>,
    pub entries: &'static [(Entry, Run<F>)],
}

/// The [`Program`] of the modules `floats` and `duals`, with these entry points.
#[macro_export]
macro_rules! whole {
    ($family:ident, $F:ty, $($entry:ident)*) => {{
        use $crate::whole::*;
        Program::<$F> {
            family: $family,
            function: |case| $crate::whole!(@call case, [floats::f]).to_vec(),
            oracle: |[x, y, z, a], n, m| duals::f(fit(x), fit(y), fit(z), a[0], n, m).to_vec(),
            entries: &[$($crate::whole!(@$entry)),*],
        }
    }};
    (@call $case:ident, [$function:path] $(, $last:expr)?) => {{
        let [x, y, z, a] = &$case.floats;
        $function(fit(x), fit(y), fit(z), a[0], $case.n, $case.m $(, $last)?)
    }};
    (@value_and_grad) => {
        (Entry::Grad, |case, _, _| {
            let (value, (x, y, z, a)) = $crate::whole!(@call case, [floats::f::value_and_grad]);
            (Some(value.to_vec()), joined(&[&x, &y, &z, &[a]]))
        })
    };
    (@jvp) => {
        (Entry::Jvp, |case, [x, y, z, a], _| {
            let direction = (fit(x), fit(y), fit(z), a[0]);
            let (value, tangent) = $crate::whole!(@call case, [floats::f::jvp], direction);
            (Some(value.to_vec()), joined(&[&tangent]))
        })
    };
    (@jacobian) => {
        (Entry::Jacobian, |case, _, _| {
            (None, side_by_side($crate::whole!(@call case, [floats::f::jacobian]).into()))
        })
    };
    (@jacobian_into) => {
        (Entry::Jacobian, |case, _, count| {
            let mut entries = vec![7.0; count];
            let value = $crate::whole!(@call case, [floats::f::jacobian_into], &mut entries);
            (Some(value.to_vec()), entries)
        })
    };
    (@hvp) => {
        (Entry::Hvp, |case, [x, y, z, a], _| {
            let direction = (fit(x), fit(y), fit(z), a[0]);
            let (x, y, z, a) = $crate::whole!(@call case, [floats::f::hvp], direction);
            (None, joined(&[&x, &y, &z, &[a]]))
        })
    };
    (@hessian) => {
        (Entry::Hessian, |case, _, _| {
            (None, Vec::from_iter($crate::whole!(@call case, [floats::f::hessian])))
        })
    };
}

/// The slice, or a reference to an array.
pub fn fit<'a, T, U: TryFrom<&'a [T]>>(floats: &'a [T]) -> U {
    U::try_from(floats).ok().expect("the length of the parameter")
}

pub fn joined<F: Float>(parts: &[&[F]]) -> Vec<f64> {
    parts.concat().into_iter().map(wide).collect()
}

pub fn side_by_side(blocks: [ndarray::Array2<f64>; 4]) -> Vec<f64> {
    let rows = (0..blocks[0].nrows()).flat_map(|row| blocks.iter().map(move |it| it.row(row)));
    rows.flatten().copied().collect()
}

fn times(matrix: &[f64], vector: &[f64]) -> Vec<f64> {
    matrix
        .chunks(vector.len())
        .map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum())
        .collect()
}

impl Entry {
    /// The derivative that it has `found`, along the oracle's directions.
    fn projected(self, found: Vec<f64>, [first, second]: &[Vec<f64>; 2]) -> Vec<f64> {
        match self {
            Entry::Jvp => found,
            Entry::Grad | Entry::Jacobian | Entry::Hvp => times(&found, first),
            Entry::Hessian => times(&times(&found, first), second),
        }
    }

    fn expected(self, oracle: &[Dual]) -> Vec<Terms> {
        let each = oracle.iter().map(|dual| match self {
            Entry::Grad | Entry::Jacobian => dual.first[0],
            Entry::Jvp => dual.first[1],
            Entry::Hvp | Entry::Hessian => dual.second,
        });
        let sum =
            |a: Terms, b: Terms| Terms { sum: a.sum + b.sum, magnitude: a.magnitude + b.magnitude };
        match self {
            Entry::Jvp | Entry::Jacobian => each.collect(),
            _ => vec![each.fold(Terms::default(), sum)],
        }
    }
}

fn have_same_bits(found: &[f64], expected: &[f64]) -> bool {
    found.len() == expected.len() && found.iter().zip(expected).all(|(&a, &b)| is_same(a, b))
}

impl<F: Float> Program<F> {
    /// `None` if it is unfit, panics or is not finite.
    fn duals(&self, case: &Case<F>) -> Option<Vec<Dual>> {
        OPERATIONS_LEFT.set(1_000_000);
        let duals = observe(|| (self.oracle)(&case.duals(), case.n, case.m))?.0.ok()?;
        let is_finite = |it: &Dual| (it.value + it.first[0].sum + it.second.sum).is_finite();
        duals.iter().all(is_finite).then_some(duals)
    }

    /// An error is the kind of fault, a colon, and details.
    fn compare(&self, case: &Case<F>, tally: &mut Tally) -> Result<(), String> {
        let plain = observe(|| joined(&[&(self.function)(case)])).expect("only duals are unfit").0;
        let oracle = self.duals(case);
        let values = oracle.as_ref().map(|all| Vec::from_iter(all.iter().map(|it| it.value)));
        if values.is_some_and(|values| !plain.as_ref().is_ok_and(|it| have_same_bits(it, &values)))
        {
            return Err("the oracle is another program: its value differs".into());
        }
        let directions = case.directions.each_ref().map(|it| joined(&[&it.concat()]));
        let count = plain.as_ref().map_or(0, Vec::len) * directions[0].len();
        let tolerance: f64 = if IS_SINGLE.get() { 3e-5 } else { 1e-11 };
        for &(entry, run) in self.entries {
            if matches!(entry, Entry::Jacobian | Entry::Hessian) && case.n > LONGEST_FOR_MATRIX {
                continue;
            }
            let mut expected = oracle.as_deref().map(|it| (entry.expected(it), tolerance));
            for (skipped, set) in TRIALS {
                let (result, outcome) =
                    on_trial(skipped, || observe(|| run(case, &case.directions[1], count)));
                let result = result.expect("only duals are unfit").0;
                let fault = |kind: &str, details: String| {
                    Err(format!("{kind} {entry:?} with {set}: {details}; last kernel {outcome:?}"))
                };
                if result.as_ref().err() != plain.as_ref().err() {
                    return fault(
                        "panic in",
                        format!("{:?}, not {:?}", result.err(), plain.as_ref().err()),
                    );
                }
                let (Ok((value, found)), Ok(plain)) = (result, &plain) else { continue };
                if let Some(value) = value.map(|it| joined(&[&it]))
                    && !have_same_bits(&value, plain)
                {
                    return fault("value of", format!("{value:?}, not {plain:?}"));
                }
                let found = entry.projected(found, &directions);
                // Without the oracle nothing bounds the rounding, so only a gross difference counts.
                let (expected, tolerance) = expected.get_or_insert_with(|| {
                    (found.iter().copied().map(Terms::one).collect(), 10.0 * tolerance.sqrt())
                });
                let agrees = |(&found, expected): (&f64, &Terms)| {
                    is_near(found, expected.sum, *tolerance * (1.0 + expected.magnitude))
                };
                if found.len() != expected.len() || !found.iter().zip(&*expected).all(agrees) {
                    let expected = Vec::from_iter(expected.iter().map(|it| it.sum));
                    return fault("derivative of", format!("{found:?}, not {expected:?}"));
                }
            }
        }
        tally.inputs += usize::from(oracle.is_some());
        Ok(())
    }
}

impl<F: Float> Report for Program<F> {
    fn report(&self, random: &mut Rng) {
        IS_SINGLE.set(size_of::<F>() == 4);
        let mut tally = Tally::default();
        for count in COUNTS {
            let is_small = self.family == Family::SmallWhole;
            let (n, m) = if is_small { (3, 2) } else { (count, random.usize(..6)) };
            let mut cases = std::iter::repeat_with(|| Case::new(n, m, m + 2, random));
            let case = cases.find(|it| !is_small || it.floats[1].len() == 5).expect("no end");
            if let Err(fault) = self.compare(&case, &mut tally) {
                return println!("{fault} (n = {n}, m = {m})");
            }
        }
        println!("{} {}", tally.inputs, jacobians_in_lanes() > 0);
    }
}
