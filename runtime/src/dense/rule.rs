//! What an operation on one or two matrices has to say, on lists of entries.

use crate::data::Real;
use crate::kernels::matrix::Size;
use crate::linear::sweep::{DependencyGraph, Kink, Node};

/// Those of the value, and of the left and the right operand.
pub type Sizes = [Size; 3];

/// For each operand, unless it is a constant, the entries of its adjoint.
pub type Sums<'a, F> = [Option<&'a mut [F]>; 2];

/// For each operand, unless that is zero, the entries of its tangent.
pub type Tangents<'a, F> = [Option<&'a [F]>; 2];

/// The derivatives of an operation. Each adds to the last argument of its method.
pub trait Rule<F>: Copy {
    /// It multiplies by something that may be infinite, and so is not asked about a zero.
    const SCALES: bool = true;

    /// Whether second order has to ask for [`Self::kinks`].
    const HAS_KINKS: bool = false;

    fn pull(&self, sizes: Sizes, seed: &[F], sums: Sums<F>);
    fn push(&self, sizes: Sizes, tangents: Tangents<F>, result: &mut [F]);

    /// Whether it is not linear in the varied operands.
    #[inline(always)]
    fn curves(&self) -> bool {
        false
    }

    /// Then, the derivative of `pull` along the tangents.
    #[inline(always)]
    fn hvp(&self, _: Sizes, _seed: &[F], _: Tangents<F>, _terms: [&mut [F]; 2]) {}

    /// Those that it has at this point, by the entries of its left operand.
    fn kinks(&self, _: Sizes) -> Vec<Kink> {
        Vec::new()
    }

    /// Sets the labels of the result from those of the operands. It has no `self`, so the sizes are
    /// all of its fingerprint. The default is a dense block.
    fn pattern(_: Sizes, labels: Tangents<F>, result: &mut [F], graph: &mut DependencyGraph)
    where
        F: Real,
    {
        let operands = labels.into_iter().flatten().flatten();
        result.fill(graph.nonlinear(operands.map(|&label| Node::of(label))).label());
    }
}
