//! The QR factorisation. It stands for the matrix that it factors, and has its tangent.

use super::data::{Owned, Storage};
use super::defined::{Defined, defined};
use super::dense::Size;
use super::factors::{Side, SolvedBy};
use super::formulas::{Evaluation, Formula};
use super::jets::{Jet, Table};
use super::solving::{Inverted, Solvable, Square, divide_by, inverted, solved, strided};
use crate::data::zeros::dot;
use crate::data::{Differentiable, Real, Shape, Tangent, not_a_number};
use crate::dense::contraction::{Sum, contract};
use crate::dense::triangular::{Half, Solver, Triangle};
use crate::kernels::matrix::{Cells, Matrix as Strided, Order};
use crate::linear::twins::call::{Call, Takes};
use crate::linear::twins::functions::Identity;
use crate::linear::twins::wrappers::Optional;
use core::ops::Range;
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use nalgebra::{DefaultAllocator, Dim, DimMin, DimMinimum, Matrix, OMatrix, QR, RealField};

impl<F: Real + RealField, R: DimMin<C>, C: Dim> Differentiable for QR<F, R, C>
where
    DefaultAllocator: Allocator<R, C>
        + Allocator<R>
        + Allocator<DimMinimum<R, C>>
        + Allocator<R, DimMinimum<R, C>>
        + Allocator<DimMinimum<R, C>, C>,
    OMatrix<F, R, C>: Tangent,
{
    type Tangent = OMatrix<F, R, C>;
    not_a_number!();
    const HAS_STANDARD_CLONE: bool = true;

    fn filled_tangent(&self, entry: f64) -> Self::Tangent {
        self.qr_internal().filled_tangent(entry)
    }

    fn fits_tangent(&self, tangent: &Self::Tangent) -> bool {
        self.qr_internal().fits_tangent(tangent)
    }

    fn shape_of_floats(&self) -> Shape {
        self.qr_internal().shape_of_floats()
    }

    fn visit_floats(&self, visitor: &mut impl FnMut(f64, f64)) {
        (self.q() * self.r()).visit_floats(visitor);
    }
}

/// The inverse of the square that `r` starts with, above zeros. It has NaN from the first column on
/// that depends on those before it.
fn inverse(r: &Table, noise: f64) -> Table {
    let [side, columns] = r.size;
    let mut square = r.entries[..side * side].to_vec();
    for (j, column) in square.chunks_exact_mut(side.max(1)).enumerate() {
        if column[j].abs() <= noise * dot(column, column).sqrt() {
            column[j] = f64::NAN;
        }
    }
    let mut all = Table::from_fn([side; 2], &|i, j| f64::from(i == j)).entries;
    let square = Strided::of(&square, [side; 2], Order::ColumnMajor);
    Triangle::of(square, Half::Upper, false).divide(&mut all, Order::ColumnMajor);
    Table::from_fn([columns, side], &|i, j| if i < side { all[i + j * side] } else { 0.0 })
}

/// Those of the two factors that are `wanted`.
struct Orthogonal {
    q: Jet,
    r: Jet,
    inverse: Jet,
    wanted: Range<usize>,
}

impl Orthogonal {
    fn evaluation([q, r]: [Table; 2], epsilon: f64, wanted: Range<usize>) -> Evaluation {
        let ([rows, side], matrix) = (q.size, Table::zeros([q.size[0], r.size[1]]));
        // The zero rule would swallow the NaN of such a column, in the product with its row of `R`.
        assert!(
            wanted.start > 0 || (0..side).all(|j| j + 1 == rows || r.at(j, j) != 0.0),
            "cannot differentiate the factor Q of a matrix with dependent columns: it has no derivative"
        );
        let inverse = inverse(&r, 8.0 * rows as f64 * epsilon).into();
        Evaluation::of(Orthogonal { q: q.into(), r: r.into(), inverse, wanted }, matrix)
    }

    /// `Q` and `R`, with the tangents that solve `dQ R + Q dR = dA` and keep their forms.
    fn moving(&self, matrix: &Jet) -> [Jet; 2] {
        let (Orthogonal { q, r, inverse, .. }, change) = (self, matrix.change());
        let inside = q.t() * &change;
        let lower = below(&(&inside * inverse));
        let turn = &lower - lower.t();
        let dq = q * &turn + outside(q, &change) * inverse;
        [q.clone().moving(dq), r.clone().moving(above(&(inside - turn * r)))]
    }
}

fn below(m: &Jet) -> Jet {
    m.each(&Jet::tabulated(m.size(), &|i, j| f64::from(i > j)))
}

fn above(m: &Jet) -> Jet {
    m.each(&Jet::tabulated(m.size(), &|i, j| f64::from(i <= j)))
}

/// What the columns of `q` leave of `m`.
fn outside(q: &Jet, m: &Jet) -> Jet {
    if q.size()[0] == q.size()[1] { Table::zeros(m.size()).into() } else { m - q * (q.t() * m) }
}

impl Formula for Orthogonal {
    fn sizes(&self, _: &[Jet]) -> Vec<Size> {
        [self.q.size(), self.r.size()][self.wanted.clone()].to_vec()
    }

    fn results(&self, arguments: &[Jet]) -> Vec<Jet> {
        self.moving(&arguments[0])[self.wanted.clone()].to_vec()
    }

    fn adjoints(&self, arguments: &[Jet], seeds: &[Jet]) -> Vec<Jet> {
        let [q, r] = self.moving(&arguments[0]);
        let mut all = [&q, &r].map(|it| Jet::from(Table::zeros(it.size())));
        all[self.wanted.clone()].clone_from_slice(seeds);
        let (by_q, by_r) = (&all[0], above(&all[1]));
        let change = (&self.inverse * r.change() * &self.inverse).scaled(-1.0);
        let turn = q.t() * by_q - &by_r * r.t();
        let rest = &q * below(&(&turn - turn.t())) + outside(&q, by_q);
        vec![q * by_r + rest * self.inverse.clone().moving(change).t()]
    }
}

type Left<F, R, C> = OMatrix<F, R, DimMinimum<R, C>>;
type Right<F, R, C> = OMatrix<F, DimMinimum<R, C>, C>;
type OfFactors<'t, G, F, R, C> = Defined<'t, G, (OMatrix<F, R, C>,)>;

macro_rules! factors {
    ($qr:ident, $call:ident, $wanted:expr) => {
        defined(
            $call,
            Orthogonal::evaluation(
                [Table::of(&$qr.q()), Table::of(&$qr.r())],
                F::epsilon().widened(),
                $wanted,
            ),
        )
    };
}

bounded! {
    QrRules[R: DimMin<C>, C: Dim][R, C] for QR<F, R, C> where [
        DefaultAllocator: Allocator<R, C> + Allocator<R> + Allocator<DimMinimum<R, C>>
            + Allocator<R, DimMinimum<R, C>> + Allocator<DimMinimum<R, C>, C>
    ] {
        fn differentiable_new[](matrix: OMatrix<F, R, C>, _: Call) -> (QR<F, R, C>, Identity<OMatrix<F, R, C>>) {
            (QR::new(matrix), Identity::new())
        }

        fn differentiable_q['t](&self, call: Call<'t>) -> (Left<F, R, C>, OfFactors<'t, Left<F, R, C>, F, R, C>) {
            (self.q(), factors!(self, call, 0..1))
        }

        fn differentiable_r['t](&self, call: Call<'t>) -> (Right<F, R, C>, OfFactors<'t, Right<F, R, C>, F, R, C>) {
            (self.r(), factors!(self, call, 1..2))
        }

        fn differentiable_unpack_r['t](self, call: Call<'t, Takes>) -> (Right<F, R, C>, OfFactors<'t, Right<F, R, C>, F, R, C>) {
            (self.r(), factors!(self, call, 1..2))
        }

        fn differentiable_unpack['t](self, call: Call<'t, Takes>)
            -> ((Left<F, R, C>, Right<F, R, C>), OfFactors<'t, (Left<F, R, C>, Right<F, R, C>), F, R, C>)
        {
            ((self.q(), self.r()), factors!(self, call, 0..2))
        }
    }
}

bounded! {
    Orthogonalised[R: DimMin<C>, C: Dim, S: Storage<F, R, C>][R, C, S] for Matrix<F, R, C, S>
    where [DefaultAllocator: Allocator<R, C> + Allocator<R> + Allocator<DimMinimum<R, C>>] {
        fn differentiable_qr[](self, _: Call<Takes>) -> (QR<F, R, C>, Identity<Owned<F, R, C, S>>) {
            (self.qr(), Identity::new())
        }
    }
}

pub struct Unpacked<M>(M, M);

impl<F: Real, D: Dim> Solver<F> for Unpacked<Square<F, D>>
where
    DefaultAllocator: Allocator<D, D>,
{
    fn divide(&self, is_transposed: bool, columns: &mut [F]) {
        let (Unpacked(q, r), side) = (self, self.0.nrows());
        if is_transposed {
            divide_by(r, Half::Upper, true, columns);
        }
        let (size, given) = ([side, columns.len() / side.max(1)], columns.to_vec());
        let q = if is_transposed { strided(q) } else { strided(q).transposed() };
        let sum = Sum { cells: Cells::writing(columns, size, Order::ColumnMajor), adds: false };
        contract(q, Strided::of(&given, size, Order::ColumnMajor), sum, false);
        if !is_transposed {
            divide_by(r, Half::Upper, false, columns);
        }
    }
}

bounded! {
    QrSolutions[D: Side][D] for QR<F, D, D>
    where [DefaultAllocator: Allocator<D, D> + Allocator<D>, Square<F, D>: Solvable<F>] {
        fn differentiable_solve['t, R: Dim, C: Dim, S: Storage<F, R, C>](&self, b: &Matrix<F, R, C, S>, call: Call<'t>)
            -> (Option<OMatrix<F, R, C>>, Optional<SolvedBy<'t, F, Unpacked<Square<F, D>>, D, R, C, S>>)
            where [DefaultAllocator: Allocator<R, C>, ShapeConstraint: SameNumberOfRows<R, D>, OMatrix<F, R, C>: Solvable<F>]
        {
            let value = self.solve(b);
            let back = |x| solved::<F, R, C, _, _, _, _>((Unpacked(self.q(), self.r()), self.qr_internal()), b, x, call);
            let back = Optional(value.as_ref().map(back));
            (value, back)
        }

        fn differentiable_try_inverse['t](&self, call: Call<'t>) -> (Option<Square<F, D>>, Optional<Inverted<'t, F, D>>) {
            let value = self.try_inverse();
            let back = Optional(value.as_ref().map(|inverse| inverted(inverse, call)));
            (value, back)
        }
    }
}
