//! The macros and traits whose meaning generated code assumes, each in a module of its name.
//!
//! There it has another name, which says what went wrong. A glob of that module is ambiguous where
//! generated code has given the same name to the user's macro or trait, unless the two are one.
#![allow(non_snake_case)]

macro_rules! macros {
    ($($(#[cfg($condition:meta)])? $name:ident = $path:path;)*) => {pullback_macros::hidden_names! {$(
        pub mod $name {
            mod imported {
                $(#[cfg($condition)])?
                pub use $path as #namesake $name;
                $(
                    #[cfg(not($condition))]
                    pub use core::compile_error as #namesake $name;
                )?
            }
            pub use imported::*;
            // It hides a module or a function that came along with the macro.
            #[allow(dead_code, non_camel_case_types, hidden_glob_reexports)]
            struct #namesake $name;
        }
    )*}};
}

macros! {
    vec = alloc::vec;
    assert = core::assert;
    assert_eq = core::assert_eq;
    debug_assert = core::debug_assert;
    debug_assert_eq = core::debug_assert_eq;
    debug_assert_ne = core::debug_assert_ne;
    format = alloc::format;
    format_args = core::format_args;
    write = core::write;
    writeln = core::writeln;
    matches = core::matches;
    #[cfg(feature = "std")]
    dbg = std::dbg;
    #[cfg(feature = "ndarray")]
    array = ndarray::array;
    #[cfg(feature = "ndarray")]
    s = ndarray::s;
    #[cfg(feature = "ndarray")]
    azip = ndarray::azip;
    #[cfg(all(feature = "ndarray", feature = "rayon"))]
    par_azip = ndarray::par_azip;
    #[cfg(feature = "ndarray")]
    stack = ndarray::stack;
    #[cfg(feature = "ndarray")]
    concatenate = ndarray::concatenate;
    #[cfg(feature = "nalgebra")]
    vector = nalgebra::vector;
    #[cfg(feature = "nalgebra")]
    dvector = nalgebra::dvector;
    #[cfg(feature = "nalgebra")]
    point = nalgebra::point;
    #[cfg(feature = "nalgebra")]
    matrix = nalgebra::matrix;
    #[cfg(feature = "nalgebra")]
    dmatrix = nalgebra::dmatrix;
    #[cfg(feature = "smallvec")]
    smallvec = ::smallvec::smallvec;
}

macro_rules! traits {
    ($module:ident: $($name:ident)*) => {pullback_macros::hidden_names! {$(
        pub mod $name {
            pub use core::$module::$name as #namesake $name;
        }
    )*}};
}

traits!(ops: Add Sub Mul Div Rem BitXor BitAnd BitOr Shl Shr Neg Not Index IndexMut);
traits!(ops: AddAssign SubAssign MulAssign DivAssign RemAssign);
traits!(ops: BitXorAssign BitAndAssign BitOrAssign ShlAssign ShrAssign);
traits!(iter: Iterator DoubleEndedIterator Sum Product);
traits!(convert: From);
traits!(clone: Clone);
