//! Matrices of `f64` of any size that carry a tangent, so that a formula also gives its derivative.

use super::dense::{Size, count};
use super::linear::for_cells;
use crate::data::Real;
use crate::data::zeros::{add_scaled, times};
use crate::dense::contraction::{Sum, contract};
use crate::kernels::matrix::{Cells, Matrix as Strided, Order};
use core::borrow::Borrow;
use core::ops::{Add, Mul, Sub};
use nalgebra::{Dim, Matrix, RawStorage};

/// A copy of a matrix.
#[derive(Clone, Default)]
pub struct Table {
    pub size: Size,
    /// In column-major order. None at all stands for zeros, on which no work is done.
    pub entries: Vec<f64>,
}

impl Table {
    pub fn of<F: Real, R: Dim, C: Dim>(m: &Matrix<F, R, C, impl RawStorage<F, R, C>>) -> Self {
        Table { size: m.shape().into(), entries: m.iter().map(|it| it.widened()).collect() }
    }

    pub fn number(number: impl Real) -> Self {
        Table { size: [1, 1], entries: vec![number.widened()] }
    }

    pub fn from_fn(size: Size, entry: &dyn Fn(usize, usize) -> f64) -> Self {
        let mut entries = Vec::with_capacity(count(size));
        for_cells(size, |i, j| entries.push(entry(i, j)));
        Table { size, entries }
    }

    pub fn zeros(size: Size) -> Self {
        Table { size, entries: Vec::new() }
    }

    pub fn is_zero(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn at(&self, i: usize, j: usize) -> f64 {
        if self.is_zero() { 0.0 } else { self.entries[i + j * self.size[0]] }
    }

    /// The greatest magnitude of an entry.
    pub fn largest(&self) -> f64 {
        self.entries.iter().fold(0.0, |most, entry| entry.abs().max(most))
    }

    pub fn t(&self) -> Self {
        let size = [self.size[1], self.size[0]];
        if self.is_zero() {
            Table::zeros(size)
        } else {
            Table::from_fn(size, &|i, j| self.at(j, i))
        }
    }

    pub fn times(&self, other: &Table) -> Self {
        let mut product = Table::zeros([self.size[0], other.size[1]]);
        if !self.is_zero() && !other.is_zero() {
            product.entries.resize(count(product.size), 0.0);
            let [a, b] =
                [self, other].map(|it| Strided::of(&it.entries, it.size, Order::ColumnMajor));
            let cells = Cells::writing(&mut product.entries, product.size, Order::ColumnMajor);
            contract(a, b, Sum { cells, adds: false }, false);
        }
        product
    }

    fn plus(mut self, weight: f64, other: &Table) -> Self {
        if !other.is_zero() {
            self.entries.resize(count(self.size), 0.0);
            add_scaled(&mut self.entries, weight, &other.entries);
        }
        self
    }

    fn each(&self, other: &Table) -> Self {
        let entries = self.entries.iter().zip(other.entries.iter().cycle());
        Table { size: self.size, entries: entries.map(|(&a, &b)| times(a, b)).collect() }
    }

    fn sum(&self) -> Self {
        Table::number(self.entries.iter().sum::<f64>())
    }
}

#[derive(Clone, Default)]
pub struct Jet {
    pub value: Table,
    pub tangent: Table,
}

impl From<Table> for Jet {
    fn from(value: Table) -> Self {
        Jet { tangent: Table::zeros(value.size), value }
    }
}

impl Jet {
    pub fn tabulated(size: Size, entry: &dyn Fn(usize, usize) -> f64) -> Self {
        Table::from_fn(size, entry).into()
    }

    pub fn ones(size: Size) -> Self {
        Jet::tabulated(size, &|_, _| 1.0)
    }

    pub fn identity(side: usize) -> Self {
        Jet::tabulated([side; 2], &|i, j| f64::from(i == j))
    }

    pub fn size(&self) -> Size {
        self.value.size
    }

    /// Its tangent, as a constant.
    pub fn change(&self) -> Self {
        self.tangent.clone().into()
    }

    /// Its value, with that of `change` for a tangent.
    pub fn moving(self, change: Jet) -> Self {
        Jet { value: self.value, tangent: change.value }
    }

    pub fn t(&self) -> Self {
        Jet { value: self.value.t(), tangent: self.tangent.t() }
    }

    pub fn plus(self, weight: f64, other: &Jet) -> Self {
        Jet {
            value: self.value.plus(weight, &other.value),
            tangent: self.tangent.plus(weight, &other.tangent),
        }
    }

    fn bilinear(&self, other: &Jet, product: fn(&Table, &Table) -> Table) -> Self {
        let tangent =
            product(&self.tangent, &other.value).plus(1.0, &product(&self.value, &other.tangent));
        Jet { value: product(&self.value, &other.value), tangent }
    }

    /// The product entry by entry, with a matrix of its size or a number.
    pub fn each(&self, other: &Jet) -> Self {
        self.bilinear(other, Table::each)
    }

    pub fn scaled(&self, factor: f64) -> Self {
        self.each(&Table::number(factor).into())
    }

    pub fn sum(&self) -> Self {
        Jet { value: self.value.sum(), tangent: self.tangent.sum() }
    }

    pub fn dot(&self, other: &Jet) -> Self {
        self.each(other).sum()
    }

    /// With each column times its entry of the vector `factors`.
    pub fn columns_times(&self, factors: &Jet) -> Self {
        self.each(&(Jet::ones([self.size()[0], 1]) * factors.t()))
    }

    /// The diagonal of a square, as a vector.
    pub fn diagonal(&self) -> Self {
        let side = self.size()[0];
        self.each(&Jet::identity(side)) * Jet::ones([side, 1])
    }

    /// `function` takes an entry and its position, and gives its value and its derivative.
    pub fn map(&self, function: &dyn Fn(f64, [usize; 2]) -> [f64; 2]) -> Self {
        let (size, mut all) = (self.size(), Vec::new());
        for_cells(size, |i, j| all.push(function(self.value.at(i, j), [i, j])));
        let [value, slopes] =
            [0, 1].map(|at| Table { size, entries: all.iter().map(|it| it[at]).collect() });
        Jet { value, tangent: self.tangent.each(&slopes) }
    }

    /// Of each entry's magnitude. The slope is 0 at 0.
    pub fn power(&self, p: f64) -> Self {
        self.map(&|x, _| [x.abs().powf(p), times(sign(x) * p, x.abs().powf(p - 1.0))])
    }
}

/// It is 0 at 0.
pub fn sign(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x.signum() }
}

macro_rules! operators {
    ($($Left:ty: $owned:expr;)*) => {$(
        operators!(@one $Left, Add add, |a, b| $owned(a).plus(1.0, b));
        operators!(@one $Left, Sub sub, |a, b| $owned(a).plus(-1.0, b));
        operators!(@one $Left, Mul mul, |a, b| a.bilinear(b, Table::times));
    )*};
    (@one $Left:ty, $Op:ident $method:ident, |$a:ident, $b:ident| $result:expr) => {
        impl<B: Borrow<Jet>> $Op<B> for $Left {
            type Output = Jet;

            fn $method(self, other: B) -> Jet {
                let ($a, $b) = (self, other.borrow());
                $result
            }
        }
    };
}

operators! {
    Jet: core::convert::identity;
    &Jet: Jet::clone;
}
