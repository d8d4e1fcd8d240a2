//! The pullback of any operation on one or two matrices, in every mode.

use super::dense::{AdjointOf, Dense, Fixed, Operand, count, open};
use crate::data::{Real, Tangent};
use crate::dense::rule::{Rule, Sizes, Tangents};
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{
    Curvature, DependencyGraph, Direction, PathFingerprint, Pullback, SecondOrder, delegate,
    supports,
};

/// `G`, `A` and `B` are the adjoints of the value and of the operands.
pub struct Applied<F, R, G: Dense<F> + ?Sized, A: Dense<F> + ?Sized, B: Dense<F> + ?Sized> {
    pub(super) rule: R,
    pub(super) dims: (G::Dims, A::Dims, B::Dims),
}

/// [`Applied`], by the types of the value and of the operands.
pub type Of<F, R, V, A, B = ()> = Applied<F, R, AdjointOf<F, V>, AdjointOf<F, A>, AdjointOf<F, B>>;

#[inline(always)]
pub fn applied<F, R, V: Operand<F>, A: Operand<F>, B: Operand<F>>(
    rule: R,
    value: &V,
    left: &A,
    right: &B,
) -> Of<F, R, V, A, B> {
    Applied { rule, dims: (value.dims(), left.dims(), right.dims()) }
}

impl<F, R: Copy, G: Dense<F> + ?Sized, A: Dense<F> + ?Sized, B: Dense<F> + ?Sized> Clone
    for Applied<F, R, G, A, B>
{
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, R: Copy, G: Dense<F> + ?Sized, A: Dense<F> + ?Sized, B: Dense<F> + ?Sized> Copy
    for Applied<F, R, G, A, B>
{
}

impl<F, R, G: Dense<F> + ?Sized, A: Dense<F> + ?Sized, B: Dense<F> + ?Sized>
    Applied<F, R, G, A, B>
{
    #[inline(always)]
    fn sizes(&self) -> Sizes {
        [G::size(self.dims.0), A::size(self.dims.1), B::size(self.dims.2)]
    }

    #[inline(always)]
    fn tangents<'a>(&self, (left, right): (Sink<'a, A>, Sink<'a, B>)) -> Tangents<'a, F>
    where
        F: Real,
        R: Rule<F>,
    {
        let tangent = |it: Option<&'a mut [F]>| it.map(|it| &*it).filter(|it| matters::<F, R>(it));
        [tangent(open(left, self.dims.1)), tangent(open(right, self.dims.2))]
    }
}

#[inline(always)]
fn matters<F: Real, R: Rule<F>>(entries: &[F]) -> bool {
    !R::SCALES || entries.iter().any(|entry| !entry.is_zero())
}

supports!([F, R, G: Dense<F>, A: Dense<F> + ?Sized, B: Dense<F> + ?Sized] Applied<F, R, G, A, B>);

impl<'a, F: Real, R: Rule<F>, G, A, B> Pullback<G, (Sink<'a, A>, Sink<'a, B>)>
    for Applied<F, R, G, A, B>
where
    G: Dense<F> + Tangent,
    A: Dense<F> + ?Sized,
    B: Dense<F> + ?Sized,
{
    #[inline(always)]
    fn pull(self, mut seed: G, (left, right): (Sink<'a, A>, Sink<'a, B>)) {
        let sizes = self.sizes();
        let entries = seed.entries(count(sizes[0]));
        if matters::<F, R>(entries) {
            self.rule.pull(sizes, entries, [open(left, self.dims.1), open(right, self.dims.2)]);
        }
        seed.discard_adjoint();
    }

    #[inline(always)]
    fn push(
        self,
        mut result: G,
        (left, right): (Sink<'a, A>, Sink<'a, B>),
        second_order: SecondOrder,
    ) -> G {
        let (sizes, tangents) = (self.sizes(), self.tangents((left, right)));
        let moves = tangents[0].is_some() || tangents[1].is_some();
        if moves {
            self.rule.push(sizes, tangents, result.entries(count(sizes[0])));
        }
        if R::HAS_KINKS
            && let Some(pieces) = second_order.and_then(Curvature::pieces)
        {
            let (tangent, results) =
                (tangents[0].unwrap_or_default(), result.entries(count(sizes[0])));
            pieces.push(|| self.rule.kinks(sizes), &[tangent], results);
        }
        let Some(curvature) = second_order.filter(|_| self.rule.curves()) else { return result };
        // The floats go one by one, since a stack of those allocates nothing.
        let (mut seed, mut first, mut second) = (G::lazy_zero(), A::zero(), B::zero());
        let entries = seed.entries(count(sizes[0]));
        for entry in entries.iter_mut().rev() {
            curvature.make_terms(|[noted]| {
                *entry = noted;
                []
            });
        }
        let left = open::<F, A>(Sink::Lazy(&mut first), self.dims.1).unwrap_or_default();
        let right = open::<F, B>(Sink::Lazy(&mut second), self.dims.2).unwrap_or_default();
        if moves && matters::<F, R>(entries) {
            self.rule.hvp(sizes, entries, tangents, [left, right]);
        }
        left.iter().chain(&*right).for_each(|&term| curvature.make_terms(|[]| [term]));
        seed.discard_adjoint();
        A::discard(first);
        B::discard(second);
        result
    }

    #[inline(always)]
    fn pull_curved(self, mut seed: G, sinks: (Sink<'a, A>, Sink<'a, B>), curvature: &Curvature) {
        let ((mut left, mut right), sizes) = (sinks, self.sizes());
        if self.rule.curves() {
            for &entry in &*seed.entries(count(sizes[0])) {
                let [] = curvature.exchange([entry]);
            }
            add_terms(open(right.reborrow(), self.dims.2), count(sizes[2]), curvature);
            add_terms(open(left.reborrow(), self.dims.1), count(sizes[1]), curvature);
        }
        if R::HAS_KINKS {
            curvature.meet_kink(|| !self.rule.kinks(sizes).is_empty());
            if let Some(pieces) = curvature.pieces() {
                let mut sums = open(left.reborrow(), self.dims.1);
                pieces.pull(seed.entries(count(sizes[0])), |input, term| {
                    sums.iter_mut().for_each(|sums| sums[input.at] += term);
                });
            }
        }
        self.pull(seed, (left, right));
    }

    #[inline(always)]
    fn is_linear(self) -> bool {
        !self.rule.curves()
    }

    #[inline(always)]
    fn pull_dual<const LANES: usize>(
        self,
        mut seed: G,
        sinks: (Sink<'a, A>, Sink<'a, B>),
        directions: [Direction<G, (Sink<'a, A>, Sink<'a, B>)>; LANES],
        _: &[f64],
    ) {
        let sizes @ [_, left_size, right_size] = self.sizes();
        let entries = &*seed.entries(count(sizes[0]));
        let curves = self.rule.curves() && matters::<F, R>(entries);
        for Direction { tangents, seed, sinks: (mut left, mut right), .. } in directions {
            let tangents = if curves { self.tangents(tangents) } else { [None; 2] };
            if tangents[0].is_some() || tangents[1].is_some() {
                // The rule adds to both operands, also to one that is a constant.
                let (mut first, mut second) = (None, None);
                let sums = [
                    left.reborrow().open_or(count(left_size), &mut first).entries(count(left_size)),
                    right
                        .reborrow()
                        .open_or(count(right_size), &mut second)
                        .entries(count(right_size)),
                ];
                self.rule.hvp(sizes, entries, tangents, sums);
                first.into_iter().for_each(A::discard);
                second.into_iter().for_each(B::discard);
            }
            self.pull(seed, (left, right));
        }
        self.pull(seed, sinks);
    }

    fn push_pattern(
        self,
        mut result: G,
        (left, right): (Sink<'a, A>, Sink<'a, B>),
        graph: &mut DependencyGraph,
    ) -> Option<G> {
        let labels = [open(left, self.dims.1), open(right, self.dims.2)].map(|it| Some(&*it?));
        R::pattern(self.sizes(), labels, result.entries(count(self.sizes()[0])), graph);
        Some(result)
    }

    #[inline]
    fn fingerprint(self, path: &mut PathFingerprint) -> bool {
        path.note(self.sizes().as_flattened());
        true
    }
}

#[inline(always)]
fn add_terms<F: Real>(mut sums: Option<&mut [F]>, count: usize, curvature: &Curvature) {
    for at in (0..count).rev() {
        let [term] = curvature.exchange::<F, 0, 1>([]);
        sums.iter_mut().for_each(|sums| sums[at] += term);
    }
}

// A method with one operand, and no index or two.
delegate!(['a, F: Real, R: Copy, G: Dense<F>, A: Dense<F> + ?Sized] Applied<F, R, G, A, Fixed>: G, (Sink<'a, A>,)
    => Self: G, (Sink<'a, A>, Sink<'a, Fixed>);
    |this, seed, (operand,)| this, seed, (operand, Sink::None); |tangent| tangent);

delegate!(['a, F: Real, R: Copy, G: Dense<F>, A: Dense<F> + ?Sized] Applied<F, R, G, A, Fixed>: G, (Sink<'a, A>, Sink<'a, Fixed>, Sink<'a, Fixed>)
    => Self: G, (Sink<'a, A>, Sink<'a, Fixed>);
    |this, seed, (operand, _, _)| this, seed, (operand, Sink::None); |tangent| tangent);
