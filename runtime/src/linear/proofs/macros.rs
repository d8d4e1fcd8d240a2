//! Proofs of what a macro does not do.

use super::lookup::Won;

/// A closure can be copied unless it changes or consumes what it captures.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this macro: it is named like one that prints or asserts, but it \
               changes a variable",
    label = "its expansion is not visible here",
    note = "write the code out, or move it to a `#[differentiable]` function"
)]
pub trait OnlyReads {}
#[diagnostic::do_not_recommend]
impl<F: Copy> OnlyReads for F {}

pub fn only_reads(_: impl OnlyReads) {}

/// A value of `!` becomes whichever type has this trait.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate this macro: it is named like one that panics, but it returns",
    label = "its expansion is not visible here",
    note = "write the code out, or move it to a `#[differentiable]` function"
)]
pub trait Diverges {}
#[diagnostic::do_not_recommend]
impl Diverges for Won {}

pub fn diverges<T: Diverges>(_: T) -> ! {
    unreachable!("the argument has no value")
}
