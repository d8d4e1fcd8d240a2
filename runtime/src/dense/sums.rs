//! A sum over some axes, and the broadcast that is its transpose, on lists in row-major order.

use crate::data::Tangent;
use crate::data::cascade::{add_pairwise, longest_run_of};

/// How the elements of a small shape fill a large one. Axes that the small one lacks come first.
#[derive(Clone, Copy)]
pub struct Broadcast<'a> {
    pub small: &'a [usize],
    pub large: &'a [usize],
}

/// The next elements of a large list.
pub enum Piece<'a, A> {
    List(&'a [A]),
    Repeated(&'a A, usize),
}

/// Neighbouring axes that are all broadcast, or of which none is.
#[derive(Clone, Copy)]
struct Run {
    length: usize,
    repeats: bool,
}

impl Broadcast<'_> {
    /// Takes the outermost run.
    #[inline(always)]
    fn next_run(&mut self) -> Option<Run> {
        let mut run: Option<Run> = None;
        while let [length, inner @ ..] = self.large {
            let has_axis = self.small.len() == self.large.len();
            let repeats = !has_axis || self.small[0] != *length;
            match &mut run {
                _ if *length == 1 => {}
                None => run = Some(Run { length: *length, repeats }),
                Some(run) if run.repeats == repeats => run.length *= length,
                Some(_) => break,
            }
            (self.small, self.large) = (&self.small[usize::from(has_axis)..], inner);
        }
        run
    }

    /// Shows the large list, piece by piece.
    #[inline(always)]
    pub fn spread<'s, A>(mut self, small: &'s [A], show: &mut impl FnMut(Piece<'s, A>)) {
        if self.large.contains(&0) {
            return;
        }
        let Some(Run { length, repeats }) = self.next_run() else {
            return show(Piece::List(small));
        };
        let mut rest = self;
        match (repeats, rest.next_run(), rest.large) {
            (false, None, _) => show(Piece::List(small)),
            (true, None, _) => show(Piece::Repeated(&small[0], length)),
            (true, Some(_), []) => (0..length).for_each(|_| show(Piece::List(small))),
            (false, Some(run), []) => {
                small.iter().for_each(|it| show(Piece::Repeated(it, run.length)))
            }
            (true, ..) => (0..length).for_each(|_| self.spread_inner(small, show)),
            (false, ..) => small
                .chunks_exact(small.len() / length)
                .for_each(|part| self.spread_inner(part, show)),
        }
    }

    fn spread_inner<'s, A>(self, small: &'s [A], show: &mut impl FnMut(Piece<'s, A>)) {
        self.spread(small, show);
    }

    /// Adds the broadcast of `small` to `large`, or else overwrites that.
    #[inline(always)]
    pub fn give_spread<G: Tangent>(self, small: &[G], mut large: &mut [G], adds: bool) {
        self.spread(small, &mut |piece| {
            let length = match piece {
                Piece::List(terms) => terms.len(),
                Piece::Repeated(_, count) => count,
            };
            let sums = large.split_off_mut(..length).expect("it has the large shape");
            match (piece, adds) {
                (Piece::List(terms), true) => add_to(sums, terms),
                (Piece::List(terms), false) => sums.clone_from_slice(terms),
                (Piece::Repeated(term, _), true) => {
                    sums.iter_mut().for_each(|sum| sum.add_adjoint(term.clone()))
                }
                (Piece::Repeated(term, _), false) => sums.fill(term.clone()),
            }
        });
    }

    /// Adds each element of `large` to the one of `small` that it repeats. It may be empty.
    #[inline(always)]
    pub fn add_sums<G: Tangent>(mut self, large: &[G], small: &mut [G]) {
        let first = self.next_run().filter(|_| !large.is_empty());
        let Some(Run { length, repeats }) = first else { return add_to(small, large) };
        let (mut rest, step) = (self, large.len() / length);
        let part = |at: usize| &large[at * step..][..step];
        match (repeats, rest.next_run(), rest.large) {
            (false, None, _) => add_to(small, large),
            (true, None, _) => small[0].add_adjoint(total(large)),
            (true, Some(_), []) => {
                add_pairwise(small, length, step, |at, small| add_to(small, part(at)))
            }
            (false, Some(_), []) => {
                (0..length).for_each(|at| small[at].add_adjoint(total(part(at))))
            }
            (true, ..) => {
                add_pairwise(small, length, step, |at, small| self.add_inner_sums(part(at), small))
            }
            (false, ..) => {
                let sums = small.chunks_exact_mut(small.len() / length);
                sums.enumerate().for_each(|(at, sums)| self.add_inner_sums(part(at), sums));
            }
        }
    }

    fn add_inner_sums<G: Tangent>(self, large: &[G], small: &mut [G]) {
        self.add_sums(large, small);
    }
}

#[inline(always)]
pub fn add_to<G: Tangent>(sums: &mut [G], terms: &[G]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| sum.add_adjoint(term.clone()));
}

/// Summed in lanes, so that one addition need not wait for the last, and in halves, so that a long
/// sum keeps its digits.
#[inline]
pub fn total<G: Tangent>(terms: &[G]) -> G {
    if terms.len() > 8 * longest_run_of::<G>().min(128) {
        let (left, right) = terms.split_at(terms.len() / 2);
        let mut sum = total(left);
        sum.add_adjoint(total(right));
        return sum;
    }
    let (groups, rest) = terms.as_chunks::<8>();
    let mut lanes = <[G; 8]>::lazy_zero();
    for group in groups {
        lanes.iter_mut().zip(group).for_each(|(sum, term)| sum.add_adjoint(term.clone()));
    }
    crate::data::cascade::total(lanes.into_iter().chain(rest.iter().cloned()))
}
