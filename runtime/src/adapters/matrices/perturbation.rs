//! How singular values, eigenvalues and their vectors move with a matrix.
//!
//! Where that divides by a gap which rounding cannot tell from zero, the factor is NaN.

use super::dense::Size;
use super::formulas::{Evaluation, Formula};
use super::jets::{Jet, Table};

/// `U diag(values) Vᵀ`. There is no `v_t` for a symmetric matrix, whose `V` is `U`.
pub struct Factors {
    pub u: Table,
    pub values: Table,
    pub v_t: Option<Table>,
    /// Of the floats in which they were computed.
    pub epsilon: f64,
}

impl Factors {
    fn side(&self) -> usize {
        self.values.size[0]
    }

    pub fn size(&self) -> [usize; 2] {
        [self.u.size[0], self.v_t.as_ref().map_or(self.side(), |v_t| v_t.size[1])]
    }

    /// How far the decomposition may have put any value off.
    pub fn noise(&self) -> f64 {
        8.0 * self.side() as f64 * self.epsilon * self.values.largest()
    }

    /// Gives the reciprocal of a `gap` between values of this `size`. Terms of the `order` lose
    /// `epsilon / gap^order` where they cancel, so it is NaN before that takes most of their digits.
    fn reciprocal(&self, order: u8) -> impl Fn(f64, f64) -> f64 {
        let (noise, share) = (self.noise(), self.epsilon.powf(1.0 / f64::from(order + 1)));
        move |gap, size| if gap.abs() > noise + share * size.abs() { 1.0 / gap } else { f64::NAN }
    }

    /// For each value, whether its vector of this length is not determined.
    fn undetermined(&self, length: usize, order: u8) -> Vec<bool> {
        let (values, reciprocal) = (&self.values.entries, self.reciprocal(order));
        let is_near = |a: f64, b: f64| reciprocal(a - b, a.abs().max(b.abs())).is_nan();
        let repeats = |a: f64| values.iter().filter(|&&b| is_near(a, b)).count() != 1;
        values.iter().map(|&a| repeats(a) || length > values.len() && is_near(a, 0.0)).collect()
    }

    /// Whether zeros in the `undetermined` vectors can hide their mixing. An entry of `uᵢ vⱼᵀ` must
    /// be other than zero for that, where those of `uᵢ vᵢᵀ` and `uⱼ vⱼᵀ` are zero.
    fn is_aligned(&self, undetermined: &[bool]) -> bool {
        let ([rows, columns], side) = (self.size(), self.side());
        let u = |a, j| self.u.at(a, j) == 0.0;
        let v = |b, j| self.v_t.as_ref().map_or_else(|| u(b, j), |v_t| v_t.at(j, b) == 0.0);
        let all = || (0..side).filter(|&j| undetermined[j]);
        let hides = |i, j| {
            (0..rows).any(|a| !u(a, i) && u(a, j)) && (0..columns).any(|b| v(b, i) && !v(b, j))
        };
        // Such a vector can also mix with those that a thin decomposition leaves out.
        let leaves = |j| {
            rows > side && (0..rows).any(|a| u(a, j))
                || columns > side && (0..columns).any(|b| v(b, j))
        };
        all().any(|j| {
            self.values.entries[j] <= self.noise() && leaves(j) || all().any(|i| hides(i, j))
        })
    }

    /// Whether the derivatives of the factors cannot carry that of the matrix.
    pub fn is_degenerate(&self) -> bool {
        let [rows, columns] = self.size();
        self.undetermined(rows.max(columns), 2).contains(&true)
    }

    /// `U`, the values and `V`, as constants.
    pub fn jets(&self) -> [Jet; 3] {
        let v = self.v_t.as_ref().map_or_else(|| self.u.clone(), Table::t);
        [self.u.clone(), self.values.clone(), v].map(Jet::from)
    }

    /// Half the reciprocal of `s[j] + sign s[i]`, off the diagonal.
    fn over_gaps(&self, s: &Jet, sign: f64, order: u8) -> Jet {
        let (reciprocal, values) = (self.reciprocal(order), &self.values.entries);
        let rows = Jet::ones([self.side(), 1]) * s.t();
        rows.clone().plus(sign, &rows.t()).map(&|gap, [i, j]| {
            let over =
                if i == j { 0.0 } else { reciprocal(gap, values[i].abs().max(values[j].abs())) };
            [0.5 * over, -0.5 * over * over]
        })
    }

    /// What a thin `basis` leaves of `rest`, with each column over its value.
    fn outside(&self, basis: &Jet, rest: &Jet, s: &Jet, order: u8) -> Jet {
        if basis.size()[0] == self.side() {
            return Table::zeros(basis.size()).into();
        }
        let reciprocal = self.reciprocal(order);
        let over = s.map(&|value, _| [reciprocal(value, 0.0), -reciprocal(value, 0.0).powi(2)]);
        (rest - basis * (basis.t() * rest)).columns_times(&over)
    }

    /// Only the lower triangle of a symmetric matrix is read. This is its share in `m + mᵀ`.
    fn lower(&self, m: &Jet) -> Jet {
        m.each(&Jet::tabulated(self.size(), &|i, j| 0.5 * (f64::from(i >= j) + f64::from(i > j))))
    }

    /// As [`Self::jets`], with the tangents that the `matrix` gives them. If it `joins` repeated values,
    /// their vectors do not mix. The fourth is what `Uᵀ A V` then has off its diagonal.
    fn moving(&self, matrix: &Jet, order: u8, joins: bool) -> [Jet; 4] {
        let ([u, s, v], mut change) = (self.jets(), matrix.change());
        let mut coupling = Jet::from(Table::zeros([self.side(); 2]));
        if change.value.is_zero() {
            return [u, s, v, coupling];
        }
        if self.v_t.is_none() {
            change = self.lower(&change);
            change = change.t() + change;
        }
        let right = &change * &v;
        let mut p = u.t() * &right;
        if joins {
            let is_joined =
                self.over_gaps(&s, -1.0, order).map(&|it, _| [f64::from(it.is_nan()), 0.0]);
            coupling = coupling.moving(p.each(&is_joined));
            p = p - coupling.change();
        }
        let together = (&p + p.t()).each(&self.over_gaps(&s, -1.0, order));
        let [du, dv] = if self.v_t.is_some() {
            let apart = (&p - p.t()).each(&self.over_gaps(&s, 1.0, order));
            [
                &u * (&together + &apart) + self.outside(&u, &right, &s, order),
                &v * (together - apart) + self.outside(&v, &(change.t() * &u), &s, order),
            ]
        } else {
            let turned = &u * together;
            [turned.clone(), turned]
        };
        [u.moving(du), s.moving(p.diagonal()), v.moving(dv), coupling]
    }

    /// The transpose of [`Self::moving`].
    fn adjoint(
        &self,
        [u, s, v, coupling]: &[Jet; 4],
        [by_u, by_s, by_v]: &[Jet; 3],
        order: u8,
    ) -> Jet {
        let [minus, plus] = [-1.0, 1.0].map(|sign| self.over_gaps(s, sign, order));
        let solve = |x: &Jet, y: &Jet| {
            let together = (x + y).each(&minus);
            if self.v_t.is_none() {
                return [together.clone(), together];
            }
            let apart = (x - y).each(&plus);
            [&together + &apart, together - apart]
        };
        let (x, y) = (u.t() * by_u, v.t() * by_v);
        let [a, b] = solve(&x, &y);
        let [a, b] = solve(&(x + coupling * b), &(y + coupling.t() * a));
        let left = u * (Jet::identity(self.side()).columns_times(by_s) + a + b.t());
        let whole = (left + self.outside(u, by_u, s, order)) * v.t()
            + u * self.outside(v, by_v, s, order).t();
        if self.v_t.is_some() { whole } else { self.lower(&(whole.t() + whole)) }
    }

    /// The rule of the values alone. Where they repeat, each moves with the vector that it was given.
    pub fn of_values(self) -> Evaluation {
        let matrix = Table::zeros(self.size());
        Evaluation::of(Values(self), matrix)
    }

    /// The rule of the values, of the vectors that are `wanted`, and if those cannot stand for it of
    /// the matrix.
    pub fn of_all(self, wanted: [bool; 2]) -> Evaluation {
        let ([rows, columns], mut repeated) = (self.size(), Vec::new());
        let (left, right) = (self.undetermined(rows, 1), self.undetermined(columns, 1));
        if left.contains(&true) || right.contains(&true) {
            repeated.extend(left.iter().zip(&right).map(|(left, right)| left | right));
            repeated.extend((0..rows * left.len()).map(|at| left[at / rows]).filter(|_| wanted[0]));
            repeated.extend(right.repeat(columns).into_iter().filter(|_| wanted[1]));
        }
        let is_aligned = !repeated.is_empty() && self.is_aligned(&repeated);
        let wanted = [true, wanted[0], wanted[1], wanted == [true; 2] && self.is_degenerate()];
        Evaluation::of(
            Decomposition { factors: self, wanted, repeated, is_aligned },
            Table::zeros([rows, columns]),
        )
    }
}

fn order_of(matrix: &Jet) -> u8 {
    if matrix.tangent.is_zero() { 1 } else { 2 }
}

fn has_nan(entries: &[f64]) -> bool {
    entries.iter().any(|entry| entry.is_nan())
}

struct Values(Factors);

impl Formula for Values {
    fn sizes(&self, _: &[Jet]) -> Vec<Size> {
        vec![self.0.values.size]
    }

    fn results(&self, arguments: &[Jet]) -> Vec<Jet> {
        let [_, values, ..] = self.0.moving(&arguments[0], 1, false);
        vec![values]
    }

    fn adjoints(&self, arguments: &[Jet], seeds: &[Jet]) -> Vec<Jet> {
        let (matrix, order) = (&arguments[0], order_of(&arguments[0]));
        let factors @ [u, _, v, _] = &self.0.moving(matrix, order, false);
        // The tangents of the values were then one basis's, so no seed gives a second derivative.
        if has_nan(&u.tangent.entries) || has_nan(&v.tangent.entries) {
            return vec![matrix.clone().moving(Jet::tabulated(matrix.size(), &|_, _| f64::NAN))];
        }
        let [by_u, by_v] = [u, v].map(|it| Table::zeros(it.size()).into());
        vec![self.0.adjoint(factors, &[by_u, seeds[0].clone(), by_v], order)]
    }
}

struct Decomposition {
    factors: Factors,
    /// Of the values, `U`, `Vᵀ` and the matrix.
    wanted: [bool; 4],
    /// For each entry of the results, whether it belongs to a repeated value.
    repeated: Vec<bool>,
    is_aligned: bool,
}

impl Decomposition {
    fn all_sizes(&self) -> [Size; 4] {
        let ([rows, columns], side) = (self.factors.size(), self.factors.side());
        [[side, 1], [rows, side], [side, columns], [rows, columns]]
    }
}

impl Formula for Decomposition {
    fn sizes(&self, _: &[Jet]) -> Vec<Size> {
        let all = self.all_sizes().into_iter().zip(self.wanted);
        all.map(|(size, is_wanted)| if is_wanted { size } else { [0, 0] }).collect()
    }

    fn results(&self, arguments: &[Jet]) -> Vec<Jet> {
        let [u, mut s, v, _] = self.factors.moving(&arguments[0], 1, false);
        // A value has no tangent where its vectors have none.
        for vectors in [&u.tangent, &v.tangent] {
            let columns = vectors.entries.chunks(vectors.size[0].max(1));
            let tangents = columns.zip(&mut s.tangent.entries);
            tangents.filter(|(column, _)| has_nan(column)).for_each(|(_, it)| *it = f64::NAN);
        }
        vec![s, u, v.t(), arguments[0].clone()]
    }

    fn adjoints(&self, arguments: &[Jet], seeds: &[Jet]) -> Vec<Jet> {
        let sized =
            |at: usize| Table { size: self.all_sizes()[at], ..seeds[at].value.clone() }.into();
        let [by_s, by_u, by_v_t, by_matrix]: [Jet; 4] = [0, 1, 2, 3].map(sized);
        let order = order_of(&arguments[0]);
        // Joined values have no second derivative, but the other values and vectors keep theirs.
        let factors = self.factors.moving(&arguments[0], order, true);
        let near = self.factors.undetermined(0, 2);
        let doubt = Jet::tabulated(by_s.size(), &|j, _| if near[j] { f64::NAN } else { 0.0 });
        let by_s = by_s.each(&Jet::ones(by_s.size()).moving(doubt));
        let mut adjoint =
            self.factors.adjoint(&factors, &[by_u, by_s, by_v_t.t()], order) + by_matrix;
        // The zeros of one basis would keep a NaN from entries that are no better known.
        for Table { entries, .. } in [&mut adjoint.value, &mut adjoint.tangent] {
            if has_nan(entries) {
                entries.fill(f64::NAN);
            }
        }
        vec![adjoint]
    }

    fn hides_nan(&self) -> bool {
        self.is_aligned
    }

    /// That of `V diag(ln λ) Vᵀ` at the identity has lost one, though it is zero for each vector.
    fn doubts(&self, seed: &[f64]) -> bool {
        self.is_aligned || seed.iter().zip(&self.repeated).any(|(&it, &is)| is && it != 0.0)
    }
}
