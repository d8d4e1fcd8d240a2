//! Rules for matrices of any size, as closed forms on [`Jet`]s. Each is compiled once, for `f64`.
//!
//! Second order is the tangent of the formula for the adjoints.

use super::dense::{Size, count};
use super::jets::{Jet, Table};
use crate::data::zeros::add_scaled;
use crate::dense::rule::{Rule, Sizes, Sums, Tangents};
use crate::linear::sweep::Kink;

/// Arguments and results are lists of parts. One that is not there has no entries.
pub trait Formula: 'static {
    fn sizes(&self, arguments: &[Jet]) -> Vec<Size>;
    /// Only their tangents are read, unless another formula builds on this one.
    fn results(&self, arguments: &[Jet]) -> Vec<Jet>;
    /// It must hold around the arguments too, since their tangents give second order.
    fn adjoints(&self, arguments: &[Jet], seeds: &[Jet]) -> Vec<Jet>;

    /// Whether the zero rule could swallow a NaN in the tangents of its results.
    fn hides_nan(&self) -> bool {
        false
    }

    /// Whether a seed for the vectors of a decomposition may have lost a term that is 0/0.
    fn doubts(&self, _seed: &[f64]) -> bool {
        false
    }
}

/// A formula at its arguments. The default has no results, as after an error.
#[derive(Default)]
pub struct Evaluation {
    pub(super) formula: Option<Box<dyn Formula>>,
    arguments: Vec<Jet>,
    /// How many entries each argument has, or 0 for a constant.
    pub(super) inputs: Vec<usize>,
    pub(super) outputs: Vec<Size>,
    kinks: Vec<Kink>,
}

impl Evaluation {
    /// Each argument comes with whether it is varied.
    pub fn new(formula: Box<dyn Formula>, given: Vec<(Table, bool)>) -> Self {
        let inputs =
            given.iter().map(|(it, is_varied)| count(it.size) * usize::from(*is_varied)).collect();
        let arguments = Vec::from_iter(given.into_iter().map(|(it, _)| Jet::from(it)));
        let (outputs, kinks) = (formula.sizes(&arguments), Vec::new());
        Evaluation { formula: Some(formula), arguments, inputs, outputs, kinks }
    }

    pub fn of(formula: impl Formula, argument: Table) -> Self {
        Evaluation::new(Box::new(formula), vec![(argument, true)])
    }

    pub fn with_kinks(self, kinks: Vec<Kink>) -> Self {
        Evaluation { kinks, ..self }
    }

    fn moving(&self, mut tangents: &[f64]) -> Vec<Jet> {
        let each = self.arguments.iter().zip(&self.inputs).map(|(argument, &count)| Jet {
            value: argument.value.clone(),
            tangent: next_part(&mut tangents, argument.size(), count),
        });
        each.collect()
    }

    fn add_adjoints(
        &self,
        arguments: &[Jet],
        mut seed: &[f64],
        side: fn(Jet) -> Table,
        sum: &mut [f64],
    ) {
        let Some(formula) = &self.formula else { return };
        let seeds = self.outputs.iter().map(|&size| next_part(&mut seed, size, count(size)).into());
        let adjoints = formula.adjoints(arguments, &Vec::from_iter(seeds));
        add_parts(sum, adjoints.into_iter().map(side).zip(self.inputs.iter().copied()));
    }
}

fn next_part(all: &mut &[f64], size: Size, count: usize) -> Table {
    let part = all.split_off(..count).filter(|part| part.iter().any(|&entry| entry != 0.0));
    Table { size, entries: part.unwrap_or_default().to_vec() }
}

fn add_parts(mut sum: &mut [f64], parts: impl Iterator<Item = (Table, usize)>) {
    for (part, count) in parts {
        add_scaled(&mut sum[..count], 1.0, &part.entries[..count.min(part.entries.len())]);
        sum = &mut sum[count..];
    }
}

/// Its operand is the entries of all arguments, and its value those of all results.
impl Rule<f64> for &Evaluation {
    // A formula may have a NaN to report where the seed is zero.
    const SCALES: bool = false;
    const HAS_KINKS: bool = true;

    fn kinks(&self, _: Sizes) -> Vec<Kink> {
        self.kinks.clone()
    }

    fn pull(&self, _: Sizes, seed: &[f64], [sum, _]: Sums<f64>) {
        if let Some(sum) = sum.filter(|_| seed.iter().any(|&entry| entry != 0.0)) {
            self.add_adjoints(&self.arguments, seed, |it| it.value, sum);
        }
    }

    fn push(&self, _: Sizes, [given, _]: Tangents<f64>, result: &mut [f64]) {
        if let Some((formula, given)) = self.formula.as_ref().zip(given) {
            let tangents = formula.results(&self.moving(given)).into_iter().map(|it| it.tangent);
            add_parts(result, tangents.zip(self.outputs.iter().map(|&size| count(size))));
        }
    }

    fn curves(&self) -> bool {
        true
    }

    fn hvp(&self, _: Sizes, seed: &[f64], [given, _]: Tangents<f64>, [sum, _]: [&mut [f64]; 2]) {
        if let Some(given) = given {
            self.add_adjoints(&self.moving(given), seed, |it| it.tangent, sum);
        }
    }
}

/// A number, by its gradient.
pub struct Gradient<G>(pub G);

impl<G: Fn(&[Jet]) -> Vec<Jet> + 'static> Formula for Gradient<G> {
    fn sizes(&self, _: &[Jet]) -> Vec<Size> {
        vec![[1, 1]]
    }

    fn results(&self, arguments: &[Jet]) -> Vec<Jet> {
        let zero = Jet::from(Table::zeros([1, 1]));
        let terms = self.0(arguments)
            .into_iter()
            .zip(arguments)
            .map(|(slopes, it)| it.change().dot(&slopes));
        vec![zero.clone().moving(terms.fold(zero, |sum, term| sum + term))]
    }

    fn adjoints(&self, arguments: &[Jet], seeds: &[Jet]) -> Vec<Jet> {
        self.0(arguments).iter().map(|slopes| slopes.each(&seeds[0])).collect()
    }
}

/// A function of its last argument whose transpose is a gradient, as that of a power is. So its
/// derivative is a Hessian, and one formula serves both directions.
pub struct MatrixFunction<D> {
    pub value: Table,
    /// From the argument, the value and a direction.
    pub derivative: D,
}

impl<D: Fn(&Jet, &Jet, &Jet) -> Jet> MatrixFunction<D> {
    fn at(&self, a: &Jet) -> Jet {
        let value = Jet::from(self.value.clone());
        if a.tangent.is_zero() {
            return value;
        }
        let change = (self.derivative)(&a.value.clone().into(), &value, &a.change());
        value.moving(change)
    }
}

impl<D: Fn(&Jet, &Jet, &Jet) -> Jet + 'static> Formula for MatrixFunction<D> {
    fn sizes(&self, _: &[Jet]) -> Vec<Size> {
        vec![self.value.size]
    }

    fn results(&self, arguments: &[Jet]) -> Vec<Jet> {
        Vec::from_iter(arguments.last().map(|a| self.at(a)))
    }

    fn adjoints(&self, arguments: &[Jet], seeds: &[Jet]) -> Vec<Jet> {
        let mut adjoints = vec![Jet::default(); arguments.len() - 1];
        adjoints
            .extend(arguments.last().map(|a| (self.derivative)(a, &self.at(a), &seeds[0].t()).t()));
        adjoints
    }
}

/// The result of another formula, times one more argument.
pub struct Applying(pub Box<dyn Formula>);

impl Formula for Applying {
    fn sizes(&self, arguments: &[Jet]) -> Vec<Size> {
        let [inner @ .., b] = arguments else { return Vec::new() };
        vec![[self.0.sizes(inner)[0][0], b.size()[1]]]
    }

    fn results(&self, arguments: &[Jet]) -> Vec<Jet> {
        let [inner @ .., b] = arguments else { return Vec::new() };
        vec![&self.0.results(inner)[0] * b]
    }

    fn adjoints(&self, arguments: &[Jet], seeds: &[Jet]) -> Vec<Jet> {
        let [inner @ .., b] = arguments else { return Vec::new() };
        let mut adjoints = self.0.adjoints(inner, &[&seeds[0] * b.t()]);
        adjoints.push(self.0.results(inner)[0].t() * &seeds[0]);
        adjoints
    }
}
