//! A pullback together with the tape that it borrows.

use super::Tape;
use alloc::boxed::Box;
use alloc::rc::Rc;
use core::cell::{Cell, RefCell};
use core::marker::PhantomData;

thread_local! {
    /// Making a tape takes longer than the pullback of a small function.
    static SPARE: Cell<Option<Rc<Tape>>> = const { Cell::new(None) };
}

pub(super) fn release() {
    drop(SPARE.try_with(Cell::take));
}

/// Ties a value to the one tape that is borrowed for `'t`.
type Brand<'t> = PhantomData<fn(&'t ()) -> &'t ()>;

/// Keeps that tape as it is.
pub struct Lease<'t>(Option<Rc<Tape>>, Brand<'t>);

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let Some(tape) = self.0.as_mut().and_then(Rc::get_mut) {
            tape.clear();
            let _ = SPARE.try_with(|spare| spare.set(self.0.take()));
        }
    }
}

/// Maps a seed to a gradient, and holds the lease of the tape that it reads.
pub struct Reverse<'t, Seed, Gradient>(Box<dyn Fn(Seed) -> Gradient + 't>, Brand<'t>);

impl<'t> Lease<'t> {
    pub fn reverse<Seed, Gradient>(
        self,
        sweep: impl Fn(Seed) -> Gradient + 't,
    ) -> Reverse<'t, Seed, Gradient> {
        // Fields drop in order, so the sweep goes before what it borrows.
        let leased = RefCell::new((sweep, self));
        // A sweep keeps the headers of its views, and its terms of second order, on the tape.
        let alone = move |seed| match leased.try_borrow_mut() {
            Ok(leased) => leased.0(seed),
            Err(_) => panic!(
                "cannot differentiate: a pullback was called from inside its own sweep; call \
                 `pullback` again for a second one"
            ),
        };
        Reverse(Box::new(alone), PhantomData)
    }
}

/// Runs `forward` on a tape that lasts as long as the closure which it returns.
///
/// That is a box. Were it a closure's own type, rustc's optimiser would crash on a generic caller
/// whose bounds spell the seed's type in another way.
pub fn recorded<Value, Seed, Gradient>(
    forward: impl for<'t> FnOnce(&'t Tape, Lease<'t>) -> (Value, Reverse<'t, Seed, Gradient>),
) -> (Value, Box<dyn Fn(Seed) -> Gradient>) {
    let tape = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default();
    let lease = Lease(Some(Rc::clone(&tape)), PhantomData);
    // SAFETY: `forward` works for any lifetime, so the borrow can leave it only inside the
    // `Reverse`, which holds the lease. Until then `tape` is shared, and so is not cleared.
    let (value, Reverse(sweep, _)) = forward(unsafe { &*Rc::as_ptr(&tape) }, lease);
    (value, sweep)
}
