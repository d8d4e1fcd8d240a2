//! What rustc is asked, in code that never runs, to prove that a name means the item whose
//! derivative is taken.

pub mod cloning;
pub mod inherent;
pub mod items;
pub mod known;
pub mod lookup;
pub mod macros;
pub mod missing;
pub mod mistakes;

/// An argument for a call that is type-checked and never run.
pub fn any_value<T>() -> T {
    unreachable!("generated code calls this only where it cannot be reached")
}

/// Gives a function that has a struct the hidden alias that an annotated one has.
macro_rules! alias {
    ($($name:ident)*) => {pullback_macros::hidden_names! {$(
        #[doc(hidden)]
        pub use self::$name as #alias $name;
    )*}};
}
pub(crate) use alias;
