//! Lets generated code depend on a feature of this crate, as it is built for the target.
//!
//! The macros are built once for the host, with the features of every build script too, so they have
//! none. Each macro here takes `{ code with the feature } { code without it }`.

macro_rules! choices {
    ($dollar:tt $($feature:literal $name:ident $exported:ident;)*) => {$(
        #[cfg(feature = $feature)]
        #[doc(hidden)]
        #[macro_export]
        macro_rules! $exported {
            ({ $dollar($dollar with:tt)* } $dollar without:tt) => { $dollar($dollar with)* };
        }

        #[cfg(not(feature = $feature))]
        #[doc(hidden)]
        #[macro_export]
        macro_rules! $exported {
            ($dollar with:tt { $dollar($dollar without:tt)* }) => { $dollar($dollar without)* };
        }

        pub use $exported as $name;
    )*};
}

choices! { $
    "glam" if_glam __pullback_if_glam;
    "libm" if_libm __pullback_if_libm;
    "nalgebra" if_nalgebra __pullback_if_nalgebra;
    "ndarray" if_ndarray __pullback_if_ndarray;
    "rand_distr" if_rand_distr __pullback_if_rand_distr;
    "rayon" if_rayon __pullback_if_rayon;
    "serde" if_serde __pullback_if_serde;
    "std" if_std __pullback_if_std;
}
