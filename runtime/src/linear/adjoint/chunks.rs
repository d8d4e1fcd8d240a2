//! Steps between a slice and arrays of its elements, such as `as_chunks` takes.

use crate::data::Tangent;
use crate::data::part::Part;
use core::slice::ArrayWindows;

/// The length of an array, which takes no room on the tape. As a key, it takes a slice of that
/// length to the array.
#[derive(Clone, Copy)]
pub struct Count<const N: usize>;

impl<const N: usize> Count<N> {
    #[inline(always)]
    pub fn of<T>(_: &[T; N]) -> Self {
        Count
    }

    #[inline(always)]
    pub fn within(_: &impl HoldsArrays<N>) -> Self {
        Count
    }

    #[inline(always)]
    pub fn get(self) -> usize {
        N
    }
}

/// What a method of slices gives, with arrays of this length in it.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate: this method was taken for that of a slice",
    note = "if it is one of yours, give it another name"
)]
pub trait HoldsArrays<const N: usize> {}

macro_rules! hold_arrays {
    ($($mut:ident)?) => {
        impl<T, const N: usize> HoldsArrays<N> for Option<&$($mut)? [T; N]> {}
        impl<T, const N: usize> HoldsArrays<N> for Option<(&$($mut)? [T; N], &$($mut)? [T])> {}
        impl<T, const N: usize> HoldsArrays<N> for Option<(&$($mut)? [T], &$($mut)? [T; N])> {}
        impl<T, const N: usize> HoldsArrays<N> for (&$($mut)? [[T; N]], &$($mut)? [T]) {}
        impl<T, const N: usize> HoldsArrays<N> for (&$($mut)? [T], &$($mut)? [[T; N]]) {}
    };
}
hold_arrays!();
hold_arrays!(mut);

impl<T, const N: usize> HoldsArrays<N> for ArrayWindows<'_, T, N> {}

/// A slice as arrays, with no element left over.
#[derive(Clone, Copy)]
pub struct Arrays<const N: usize>(pub Count<N>);

/// The elements of a slice of arrays.
#[derive(Clone, Copy)]
pub struct Flattened;

#[diagnostic::do_not_recommend]
impl<A: Tangent, const N: usize> Part<Count<N>> for [A] {
    type Part = [A; N];
    #[inline(always)]
    fn part(&mut self, _: Count<N>) -> &mut [A; N] {
        self.as_mut_array().expect("the step before this one took so many")
    }
}

#[diagnostic::do_not_recommend]
impl<A: Tangent, const N: usize> Part<Arrays<N>> for [A] {
    type Part = [[A; N]];
    #[inline(always)]
    fn part(&mut self, _: Arrays<N>) -> &mut [[A; N]] {
        self.as_chunks_mut().0
    }
}

#[diagnostic::do_not_recommend]
impl<A: Tangent, const N: usize> Part<Flattened> for [[A; N]] {
    type Part = [A];
    #[inline(always)]
    fn part(&mut self, _: Flattened) -> &mut [A] {
        self.as_flattened_mut()
    }
}
