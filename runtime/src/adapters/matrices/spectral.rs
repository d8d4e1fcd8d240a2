//! The twins of the singular value decomposition, and of that of a symmetric matrix.

use super::data::{Owned, Storage};
use super::defined::{Defined, defined};
use super::dense::Fixed;
use super::formulas::{Applying, Evaluation, Formula};
use super::jets::Table;
use super::perturbation::Factors;
use super::pseudo_inverse::Recomposed;
use super::spectra::{Eigen, Singular};
use crate::data::{ErrorTangent, Real};
use crate::linear::twins::call::{Call, Takes};
use nalgebra::allocator::Allocator;
use nalgebra::constraint::{SameNumberOfRows, ShapeConstraint};
use nalgebra::{
    DefaultAllocator, Dim, DimDiff, DimMin, DimMinimum, DimSub, Matrix, OMatrix, OVector,
    RealField, SVD, SymmetricEigen, U1,
};

fn singular<F: Real + RealField, R: DimMin<C>, C: Dim>(svd: &SVD<F, R, C>) -> Option<Factors>
where
    DefaultAllocator: Allocator<DimMinimum<R, C>, C>
        + Allocator<R, DimMinimum<R, C>>
        + Allocator<DimMinimum<R, C>>,
{
    let (u, v_t) = (Table::of(svd.u.as_ref()?), Some(Table::of(svd.v_t.as_ref()?)));
    Some(Factors {
        u,
        values: Table::of(&svd.singular_values),
        v_t,
        epsilon: F::epsilon().widened(),
    })
}

fn symmetric<F: Real + RealField, D: Dim>(eigen: &SymmetricEigen<F, D>) -> Factors
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    let (u, values) = (Table::of(&eigen.eigenvectors), Table::of(&eigen.eigenvalues));
    Factors { u, values, v_t: None, epsilon: F::epsilon().widened() }
}

/// The parts of a decomposition as arguments: its fields, which the program may have changed.
fn fields(Factors { u, values, v_t, .. }: Factors, is_varied: bool) -> Vec<(Table, bool)> {
    [values, u, v_t.unwrap_or_default(), Table::default()].map(|it| (it, is_varied)).into()
}

fn recomposed(factors: Factors) -> Evaluation {
    let formula = Recomposed { is_symmetric: factors.v_t.is_none(), cut: None };
    Evaluation::new(Box::new(formula), fields(factors, true))
}

/// The pseudo-inverse of an `SVD`, or that times `b`.
fn inverted(factors: Factors, is_varied: bool, cut: f64, b: Option<(Table, bool)>) -> Evaluation {
    let (mut formula, mut arguments): (Box<dyn Formula>, _) = if is_varied
        && factors.is_degenerate()
    {
        let ([u, s, v], mut arguments) = (factors.jets(), vec![(Table::default(), false); 3]);
        arguments.push(((u.columns_times(&s) * v.t()).value, true));
        (factors.inverse(cut), arguments)
    } else {
        (Box::new(Recomposed { is_symmetric: false, cut: Some(cut) }), fields(factors, is_varied))
    };
    if let Some(b) = b {
        formula = Box::new(Applying(formula));
        arguments.push(b);
    }
    Evaluation::new(formula, arguments)
}

type Fallible<M> = Result<M, &'static str>;
type Fallibly<'t, M, A> = Defined<'t, Result<M, ErrorTangent>, A>;

/// As `bounded!`, with what an `SVD` asks of its sizes.
macro_rules! of_singular {
    ($Rules:ident[$($generics:tt)*][$($names:tt)*] for $Type:ty { $($twins:tt)* }) => {
        bounded! {
            $Rules[R: DimMin<C>, C: Dim, $($generics)*][R, C, $($names)*] for $Type where [
                DimMinimum<R, C>: DimSub<U1>,
                DefaultAllocator: Allocator<R, C> + Allocator<C> + Allocator<R> + Allocator<DimMinimum<R, C>>
                    + Allocator<DimDiff<DimMinimum<R, C>, U1>> + Allocator<DimMinimum<R, C>, C>
                    + Allocator<R, DimMinimum<R, C>>
            ] { $($twins)* }
        }
    };
}

of_singular! {
    SingularValues[S: Storage<F, R, C>][S] for Matrix<F, R, C, S> {
        fn differentiable_svd['t](self, u: bool, v: bool, call: Call<'t, Takes>)
            -> (SVD<F, R, C>, Defined<'t, Singular<F, R, C>, (Owned<F, R, C, S>, Fixed, Fixed)>)
        {
            // The vectors do not depend on which of them are asked for.
            let whole = (!(u && v)).then(|| self.clone_owned().svd(true, true));
            let (matrix, value) = (Table::of(&self), self.svd(u, v));
            let factors = singular(whole.as_ref().unwrap_or(&value));
            let factors = factors.map(|it| Factors { values: Table::of(&value.singular_values), ..it });
            (value, defined(call, factors.map(|it| it.refined(&matrix).of_all([u, v])).unwrap_or_default()))
        }

        fn differentiable_singular_values['t](&self, call: Call<'t>)
            -> (OVector<F, DimMinimum<R, C>>, Defined<'t, OVector<F, DimMinimum<R, C>>, (Owned<F, R, C, S>,)>)
        {
            let (value, factors) = (self.singular_values(), singular(&self.clone_owned().svd(true, true)));
            let factors = factors.map(|it| Factors { values: Table::of(&value), ..it });
            (value, defined(call, factors.map(|it| it.refined(&Table::of(self)).of_values()).unwrap_or_default()))
        }

        fn differentiable_pseudo_inverse['t](self, cut: F, call: Call<'t, Takes>)
            -> (Fallible<OMatrix<F, C, R>>, Fallibly<'t, OMatrix<F, C, R>, (Owned<F, R, C, S>, F)>)
            where [DefaultAllocator: Allocator<C, R>]
        {
            let matrix = Table::of(&self);
            // This is all that nalgebra's method does.
            let svd = SVD::<F, R, C>::new_unordered(self.into_owned(), true, true);
            let (factors, value) = (singular(&svd), svd.pseudo_inverse(cut));
            let formula = factors.filter(|_| value.is_ok()).map(|it| it.refined(&matrix).inverse(cut.widened()));
            (value, defined(call, formula.map(|it| Evaluation::new(it, vec![(matrix, true)])).unwrap_or_default()))
        }
    }
}

of_singular! {
    SvdRules[][] for SVD<F, R, C> {
        fn differentiable_recompose['t](self, call: Call<'t, Takes>)
            -> (Fallible<OMatrix<F, R, C>>, Fallibly<'t, OMatrix<F, R, C>, (Singular<F, R, C>,)>)
        {
            let factors = singular(&self);
            (self.recompose(), defined(call, factors.map(recomposed).unwrap_or_default()))
        }

        fn differentiable_pseudo_inverse['t](self, cut: F, call: Call<'t, Takes>)
            -> (Fallible<OMatrix<F, C, R>>, Fallibly<'t, OMatrix<F, C, R>, (Singular<F, R, C>, F)>)
            where [DefaultAllocator: Allocator<C, R>]
        {
            let (factors, value) = (singular(&self), self.pseudo_inverse(cut));
            let evaluation = factors.filter(|_| value.is_ok()).map(|it| inverted(it, call.wants(0), cut.widened(), None));
            (value, defined(call, evaluation.unwrap_or_default()))
        }

        fn differentiable_solve['t, R2: Dim, C2: Dim, S2: Storage<F, R2, C2>](&self, b: &Matrix<F, R2, C2, S2>, cut: F, call: Call<'t>)
            -> (Fallible<OMatrix<F, C, C2>>, Fallibly<'t, OMatrix<F, C, C2>, (Singular<F, R, C>, Owned<F, R2, C2, S2>, F)>)
            where [DefaultAllocator: Allocator<C, C2> + Allocator<DimMinimum<R, C>, C2>, ShapeConstraint: SameNumberOfRows<R, R2>]
        {
            let value = self.solve(b, cut);
            let b = Some((Table::of(b), call.wants(1)));
            let evaluation = singular(self).filter(|_| value.is_ok()).map(|it| inverted(it, call.wants(0), cut.widened(), b));
            (value, defined(call, evaluation.unwrap_or_default()))
        }
    }
}

bounded! {
    Eigenvalues[D: DimSub<U1>, S: Storage<F, D, D>][D, S] for Matrix<F, D, D, S>
    where [DefaultAllocator: Allocator<D, D> + Allocator<DimDiff<D, U1>> + Allocator<D>] {
        fn differentiable_symmetric_eigen['t](self, call: Call<'t, Takes>)
            -> (SymmetricEigen<F, D>, Defined<'t, Eigen<F, D>, (Owned<F, D, D, S>,)>)
        {
            let value = self.symmetric_eigen();
            let back = defined(call, symmetric(&value).of_all([true, false]));
            (value, back)
        }

        fn differentiable_symmetric_eigenvalues['t](&self, call: Call<'t>)
            -> (OVector<F, D>, Defined<'t, OVector<F, D>, (Owned<F, D, D, S>,)>)
        {
            let value = self.symmetric_eigenvalues();
            (value, defined(call, symmetric(&self.clone_owned().symmetric_eigen()).of_values()))
        }
    }
}

bounded! {
    EigenRules[D: DimSub<U1>][D] for SymmetricEigen<F, D>
    where [DefaultAllocator: Allocator<D, D> + Allocator<DimDiff<D, U1>> + Allocator<D>] {
        fn differentiable_new['t](matrix: OMatrix<F, D, D>, call: Call<'t>)
            -> (SymmetricEigen<F, D>, Defined<'t, Eigen<F, D>, (OMatrix<F, D, D>,)>)
        {
            let value = SymmetricEigen::new(matrix);
            let back = defined(call, symmetric(&value).of_all([true, false]));
            (value, back)
        }

        fn differentiable_recompose['t](&self, call: Call<'t>) -> (OMatrix<F, D, D>, Defined<'t, OMatrix<F, D, D>, (Eigen<F, D>,)>) {
            (self.recompose(), defined(call, recomposed(symmetric(self))))
        }
    }
}
