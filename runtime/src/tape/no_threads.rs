//! Without the standard library a thread keeps nothing, as it does while it is being torn down.

use core::marker::PhantomData;

pub struct Absent<T>(pub PhantomData<T>);

impl<T> Absent<T> {
    #[inline]
    pub fn try_with<R>(self, _: impl FnOnce(&T) -> R) -> Result<R, ()> {
        Err(())
    }
}

macro_rules! thread_local {
    ($(#[$doc:meta])* static $NAME:ident: $T:ty = $empty:expr;) => {
        const $NAME: $crate::tape::no_threads::Absent<$T> =
            $crate::tape::no_threads::Absent(core::marker::PhantomData);
    };
}
