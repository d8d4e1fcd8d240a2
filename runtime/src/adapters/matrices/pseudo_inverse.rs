//! What is made of a decomposition's factors: the matrix again, and its pseudo-inverse.

use super::dense::Size;
use super::formulas::{Formula, MatrixFunction};
use super::jets::{Jet, Table};
use super::perturbation::Factors;

/// `U diag(values) Vᵀ`, of the values, `U`, and `Vᵀ` unless the matrix is symmetric. With a `cut`, the
/// pseudo-inverse without the values up to that.
pub struct Recomposed {
    pub is_symmetric: bool,
    pub cut: Option<f64>,
}

impl Recomposed {
    /// `U`, what stands for each value, the slope of that, and `V`.
    fn parts(&self, arguments: &[Jet]) -> [Jet; 4] {
        let (s, u) = (&arguments[0], &arguments[1]);
        let v = if self.is_symmetric { u.clone() } else { arguments[2].t() };
        let Some(cut) = self.cut else { return [u.clone(), s.clone(), Jet::ones(s.size()), v] };
        let over = s.map(&|x, _| if x > cut { [1.0 / x, -x.powi(-2)] } else { [0.0; 2] });
        [u.clone(), over.clone(), over.each(&over).scaled(-1.0), v]
    }

    fn oriented(&self, m: Jet) -> Jet {
        if self.cut.is_some() { m.t() } else { m }
    }
}

impl Formula for Recomposed {
    fn sizes(&self, arguments: &[Jet]) -> Vec<Size> {
        let [u, _, _, v] = self.parts(arguments);
        vec![self.oriented(Table::zeros([u.size()[0], v.size()[0]]).into()).size()]
    }

    fn results(&self, arguments: &[Jet]) -> Vec<Jet> {
        let [u, core, _, v] = self.parts(arguments);
        vec![self.oriented(u.columns_times(&core) * v.t())]
    }

    fn adjoints(&self, arguments: &[Jet], seeds: &[Jet]) -> Vec<Jet> {
        let ([u, core, slopes, v], seed) = (self.parts(arguments), self.oriented(seeds[0].clone()));
        let (right, by_v) = (&seed * v, (seed.t() * &u).columns_times(&core));
        let (by_s, by_u) = ((u.t() * &right).diagonal().each(&slopes), right.columns_times(&core));
        let vectors =
            if self.is_symmetric { [by_u + by_v, Jet::default()] } else { [by_u, by_v.t()] };
        [by_s].into_iter().chain(vectors).chain([Jet::default()]).collect()
    }
}

/// The sum of `leftᵏ first rightᵏ` over all `k`, whose terms shrink by `ratio`. Their tangents may
/// be as large as its root.
fn series(mut left: Jet, first: Jet, mut right: Jet, mut ratio: f64) -> Jet {
    let mut sum = first;
    while f64::EPSILON.powi(2) < ratio && ratio < 1.0 {
        sum = &left * &sum * &right + sum;
        (left, right, ratio) = (&left * &left, &right * &right, ratio * ratio);
    }
    sum
}

/// The derivative of the pseudo-inverse `x` of a tall `a`, along `change`. It needs no vectors, so it
/// holds at repeated values. `split` is the least value that is kept, and the greatest that is not.
fn derivative(a: &Jet, x: &Jet, change: &Jet, split: Option<[f64; 2]>) -> Jet {
    let (gram, turned, moved) = (x * x.t(), change.t(), x * change);
    let mut left = &gram * (&turned - &turned * a * x);
    let Some([kept, dropped]) = split else { return left - moved * x };
    // What the dropped values make of `a` adds a geometric series to each side.
    let (projection, ratio) = (x * a, (dropped / kept).powi(2));
    let rest = a - a * &projection;
    left = left + &gram * &moved * rest.t();
    let right = (&turned - projection * &turned) * x.t() + rest.t() * change * &gram;
    let (near, far) = (gram.scaled(kept * kept), (rest.t() * &rest).scaled(kept.powi(-2)));
    let more = series(near.clone(), gram * (&left * &rest), far.clone(), ratio) * rest.t();
    left + more + (series(far, right, near, ratio) - moved) * x
}

impl Factors {
    /// The rule of the pseudo-inverse without the values up to `cut`, as a function of the matrix.
    pub fn inverse(&self, cut: f64) -> Box<dyn Formula> {
        let ([u, s, v], [rows, columns]) = (self.jets(), self.size());
        let values = || self.values.entries.iter().copied();
        let kept = values().filter(|&it| it > cut).reduce(f64::min).unwrap_or(1.0);
        let split =
            values().filter(|&it| it <= cut).reduce(f64::max).map(|dropped| [kept, dropped]);
        let recomposed = Recomposed { is_symmetric: false, cut: Some(cut) };
        Box::new(MatrixFunction {
            value: recomposed.results(&[s, u, v.t()]).swap_remove(0).value,
            derivative: move |a: &Jet, x: &Jet, change: &Jet| match rows < columns {
                true => derivative(&a.t(), &x.t(), &change.t(), split).t(),
                false => derivative(a, x, change, split),
            },
        })
    }
}
