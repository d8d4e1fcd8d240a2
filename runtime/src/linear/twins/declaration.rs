//! The short ways to write a pullback and a twin.

/// Declares a pullback that is plain data. Unlike a closure, its type mentions only adjoints, so
/// it keeps none of the operands' borrows alive.
///
/// Its bodies are those of `pull`, `push` and, unless the call is linear, `pull_curved`. Each has
/// the same fields and parameters. A call that is linear in pieces gives the last as `kinked`.
/// Then `pattern` and `fingerprint` may follow, or `moves` with the
/// fingerprint alone if `push` copies floats and does no arithmetic.
macro_rules! pullback {
    (
        $(#[$doc:meta])*
        $name:ident<$($A:ident $(: ?$maybe:ident)?),*>($($field:ident: $Field:ty),*)
        where [$($bounds:tt)*]
        |$seed:tt: $Seed:ty $(, $sink:tt: $Slot:ty)+| $body:block
        forwards $(($second_order:ident))? $forwards:block
        $(curved($curvature:ident) $curved:block)?
        $(kinked($kinks:ident) $kinked:block)?
        $(pattern($graph:ident) $pattern:block fingerprint($path:ident) $fingerprint:block)?
        $(moves($moves_path:ident) $moves:block)?
    ) => {
        $(#[$doc])*
        pub struct $name<$($A $(: ?$maybe)?),*> {
            $($field: $Field,)*
            adjoints: core::marker::PhantomData<($(fn(&$A),)*)>,
        }

        impl<$($A $(: ?$maybe)?),*> $name<$($A),*> {
            #[inline(always)]
            pub(crate) fn new($($field: $Field),*) -> Self {
                $name { $($field,)* adjoints: core::marker::PhantomData }
            }
        }

        impl<$($A $(: ?$maybe)?),*> Clone for $name<$($A),*> where $($bounds)* {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($A $(: ?$maybe)?),*> Copy for $name<$($A),*> where $($bounds)* {}

        $crate::linear::sweep::supports!([$($A $(: ?$maybe)?),*] $name<$($A),*>);

        #[allow(unused_variables)]
        impl<'a, $($A $(: ?$maybe)?),*> $crate::linear::sweep::Pullback<$Seed, ($(Sink<'a, $Slot>,)+)>
            for $name<$($A),*>
        where $($bounds)*
        {
            #[inline]
            fn pull(self, $seed: $Seed, ($($sink,)+): ($(Sink<'a, $Slot>,)+)) {
                let $name { $($field,)* .. } = self;
                $body
            }

            #[inline(always)]
            fn push(self, $seed: $Seed, ($($sink,)+): ($(Sink<'a, $Slot>,)+), second_order: $crate::linear::sweep::SecondOrder) -> $Seed {
                let $name { $($field,)* .. } = self;
                $(let $second_order = second_order;)?
                $forwards
            }

            pullback!(@curved $name { $($field,)* .. }, $seed: $Seed, ($($sink,)+): ($(Sink<'a, $Slot>,)+) $(, $curvature $curved)?);
            pullback!(@kinked $name { $($field,)* .. }, $seed: $Seed, ($($sink,)+): ($(Sink<'a, $Slot>,)+) $(, $kinks $kinked)?);
            pullback!(@pattern $name { $($field,)* .. }, $seed: $Seed, ($($sink,)+): ($(Sink<'a, $Slot>,)+)
                $(, $graph $pattern, $path $fingerprint)? $(, moves $moves_path $moves)?);
        }
    };
    (@curved $fields:pat, $seed:tt: $Seed:ty, $sinks:tt: $Sinks:ty) => {
        #[inline(always)]
        fn is_linear(self) -> bool {
            true
        }
    };
    (@curved $fields:pat, $seed:tt: $Seed:ty, $sinks:tt: $Sinks:ty, $curvature:ident $curved:block) => {
        #[inline(always)]
        fn pull_curved(self, $seed: $Seed, $sinks: $Sinks, $curvature: &$crate::linear::sweep::Curvature) {
            let $fields = self;
            $curved
        }
    };
    (@kinked $fields:pat, $seed:tt: $Seed:ty, $sinks:tt: $Sinks:ty) => {};
    (@kinked $($given:tt)+) => {
        pullback!(@curved $($given)+);
    };
    (@pattern $fields:pat, $seed:tt: $Seed:ty, $sinks:tt: $Sinks:ty) => {};
    (@pattern $fields:pat, $seed:tt: $Seed:ty, $sinks:tt: $Sinks:ty, moves $path:ident $fingerprint:block) => {
        #[inline]
        fn push_pattern(self, blank: $Seed, sinks: $Sinks, _: &mut $crate::linear::sweep::DependencyGraph) -> Option<$Seed> {
            Some(self.push(blank, sinks, None))
        }

        pullback!(@fingerprint $fields, $path $fingerprint);
    };
    (@pattern $fields:pat, $seed:tt: $Seed:ty, $sinks:tt: $Sinks:ty, $graph:ident $pattern:block, $path:ident $fingerprint:block) => {
        #[inline]
        fn push_pattern(self, $seed: $Seed, $sinks: $Sinks, $graph: &mut $crate::linear::sweep::DependencyGraph) -> Option<$Seed> {
            let $fields = self;
            Some($pattern)
        }

        pullback!(@fingerprint $fields, $path $fingerprint);
    };
    (@fingerprint $fields:pat, $path:ident $fingerprint:block) => {
        #[inline]
        fn fingerprint(self, $path: &mut $crate::linear::sweep::PathFingerprint) -> bool {
            let $fields = self;
            $fingerprint
            true
        }
    };
}

/// Declares a trait of twins together with its one impl. Generic parameters of a method go in
/// square brackets, and its bounds in `where [..]`. Those of the impl alone go in brackets before `for`.
macro_rules! extension {
    ($name:ident<$($T:ident $(: $Bound:path)?),*> $([$($more:tt)*])? for $target:ty {$(
        fn $twin:ident $([$($generics:tt)*])? ($($parameters:tt)*) -> $output:ty
        $(where [$($bounds:tt)*])? $body:block
    )*}) => {
        pub trait $name<$($T $(: $Bound)?),*> {$(
            fn $twin $(<$($generics)*>)? ($($parameters)*) -> $output $(where $($bounds)*)?;
        )*}

        impl<$($T $(: $Bound)?,)* $($($more)*)?> $name<$($T),*> for $target {$(
            #[inline]
            #[track_caller]
            fn $twin $(<$($generics)*>)? ($($parameters)*) -> $output $(where $($bounds)*)? $body
        )*}
    };
}

/// Declares a struct to hold the twin of each of a library's functions.
macro_rules! stand_ins {
    ($($name:ident[$($lifetime:lifetime)?]($($Argument:ty),+) -> $Output:ty;)*) => {
        /// Lets generated code confirm that a name means the function that a stand-in stands for.
        /// An annotated function of that name has these defaults, which check nothing.
        pub trait Namesake {$(
            #[inline(always)]
            fn $name<$($lifetime,)? G>(_standard: fn($($Argument),+) -> $Output, written: G) -> (G,) {
                (written,)
            }
        )*}

        impl<S> Namesake for S {}

        $(
            #[allow(non_camel_case_types)]
            pub struct $name {}

            impl $name {
                #[inline(always)]
                pub fn $name<F, G: $crate::linear::proofs::items::IsKnown<F>>(_standard: F, written: G) -> (G,) {
                    (written,)
                }
            }
        )*
    };
}
