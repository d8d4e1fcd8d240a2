//! Pullbacks that hand their work to another.

/// Implements `Pullback` by another, given how to get that, its seed and its sinks.
macro_rules! delegate {
    (
        [$($generics:tt)*] $Outer:ty: $Seed:ty, $Sinks:ty => $Inner:ty: $G:ty, $Given:ty;
        |$this:pat_param, $seed:pat_param, $sinks:pat_param| $inner:expr, $g:expr, $given:expr;
        |$pushed:pat_param| $result:expr
    ) => {
        impl<$($generics)*> $crate::linear::sweep::Pullback<$Seed, $Sinks> for $Outer
        where
            $Inner: $crate::linear::sweep::Pullback<$G, $Given>,
        {
            const ORDER: u8 = <$Inner as $crate::linear::sweep::Pullback<$G, $Given>>::ORDER;

            #[inline(always)]
            fn pull(self, seed: $Seed, sinks: $Sinks) {
                $crate::linear::sweep::Pullback::<$Seed, $Sinks>::pull_with(self, seed, sinks, None);
            }

            #[inline(always)]
            fn pull_tested(self, $seed: $Seed, $sinks: $Sinks, test: $crate::data::zeros::ZeroTest) {
                let $this = self;
                $crate::linear::sweep::Pullback::<$G, $Given>::pull_tested($inner, $g, $given, test);
            }

            #[inline(always)]
            fn pull_curved(self, seed: $Seed, sinks: $Sinks, curvature: &$crate::linear::sweep::Curvature) {
                $crate::linear::sweep::Pullback::<$Seed, $Sinks>::pull_with(self, seed, sinks, Some(curvature));
            }

            #[inline(always)]
            fn pull_with(self, $seed: $Seed, $sinks: $Sinks, second_order: $crate::linear::sweep::SecondOrder) {
                let $this = self;
                $crate::linear::sweep::Pullback::<$G, $Given>::pull_with($inner, $g, $given, second_order);
            }

            #[inline(always)]
            fn push(self, $seed: $Seed, $sinks: $Sinks, second_order: $crate::linear::sweep::SecondOrder) -> $Seed {
                let $this = self;
                let $pushed = $crate::linear::sweep::Pullback::<$G, $Given>::push($inner, $g, $given, second_order);
                $result
            }

            $crate::linear::sweep::delegate_defaults!(
                $Seed, $Sinks => $Inner: $G, $Given;
                |$this, $seed, $sinks| $inner, $g, $given; |$pushed| $result
            );
        }
    };
}
pub(crate) use delegate;

/// The methods for lanes, forward over reverse and sparsity. Their defaults would be right, but would
/// hide what the inner pullback has.
macro_rules! delegate_defaults {
    (
        $Seed:ty, $Sinks:ty => $Inner:ty: $G:ty, $Given:ty;
        |$this:pat_param, $seed:pat_param, $sinks:pat_param| $inner:expr, $g:expr, $given:expr;
        |$pushed:pat_param| $result:expr
    ) => {
        #[inline(always)]
        fn push_many<const LANES: usize>(self, lanes: [($Seed, $Sinks); LANES]) -> [$Seed; LANES] {
            let ($this, lanes) = (self, lanes.map(|($seed, $sinks)| ($g, $given)));
            $crate::linear::sweep::Pullback::<$G, $Given>::push_many($inner, lanes)
                .map(|$pushed| $result)
        }

        #[inline(always)]
        fn pull_many<const LANES: usize>(self, lanes: [($Seed, $Sinks); LANES]) {
            let ($this, lanes) = (self, lanes.map(|($seed, $sinks)| ($g, $given)));
            $crate::linear::sweep::Pullback::<$G, $Given>::pull_many($inner, lanes);
        }

        #[inline(always)]
        fn is_linear(self) -> bool {
            let $this = self;
            $crate::linear::sweep::Pullback::<$G, $Given>::is_linear($inner)
        }

        #[inline(always)]
        fn pull_dual<const LANES: usize>(
            self,
            seed: $Seed,
            sinks: $Sinks,
            directions: [$crate::linear::sweep::Direction<$Seed, $Sinks>; LANES],
            second_partials: &[f64],
        ) {
            let ($this, convert) = (self, |$seed: $Seed, $sinks: $Sinks| ($g, $given));
            let directions = directions.map(|it| {
                let (blank, tangents) = convert(it.blank, it.tangents);
                let (seed, sinks) = convert(it.seed, it.sinks);
                $crate::linear::sweep::Direction { blank, tangents, seed, sinks }
            });
            let (seed, sinks) = convert(seed, sinks);
            $crate::linear::sweep::Pullback::<$G, $Given>::pull_dual(
                $inner,
                seed,
                sinks,
                directions,
                second_partials,
            );
        }

        #[inline]
        fn push_pattern(
            self,
            $seed: $Seed,
            $sinks: $Sinks,
            graph: &mut $crate::linear::sweep::DependencyGraph,
        ) -> Option<$Seed> {
            let $this = self;
            let $pushed = $crate::linear::sweep::Pullback::<$G, $Given>::push_pattern(
                $inner, $g, $given, graph,
            )?;
            Some($result)
        }

        #[inline(always)]
        fn fingerprint(self, path: &mut $crate::linear::sweep::PathFingerprint) -> bool {
            let $this = self;
            $crate::linear::sweep::Pullback::<$G, $Given>::fingerprint($inner, path)
        }
    };
}
pub(crate) use delegate_defaults;
