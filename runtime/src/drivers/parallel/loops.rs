//! The twins of a parallel loop, for each number of sequences that are cut with its blocks.
//!
//! A block has its own part of each, and adds to that part of the adjoint in place. Whatever else it
//! reads, the closure has captured.

use super::blocks::{Blocks, Pace, Portion, Portions};
use super::record::Record;
use crate::data::slot::NoDerivative;
use crate::data::{Captures, Differentiable};
use crate::linear::adjoint::loans::Opener;
use crate::linear::adjoint::sink::Sink;
use crate::linear::sweep::{Swept, Way};
use crate::linear::twins::call::Call;
use crate::linear::twins::closures::{Back, KeptSweep, Recorder, back, called};

/// The number of items, and the pace of each sequence.
type Plan<const N: usize> = (usize, [Pace; N]);

/// Runs `$sweep` with a sink for each of these parts.
macro_rules! with_sinks {
    ($sweep:expr;) => { $sweep };
    ($sweep:expr; $part:ident $S:ident $($rest:ident)*) => {
        $S::lend($part, |$part| with_sinks!($sweep; $($rest)*))
    };
}

macro_rules! loops {
    ($($name:ident $N:literal: $($part:ident $P:ident $S:ident $at:tt)*;)*) => {$(
        /// `block` is given the first item, the end, and its part of each sequence. The result has
        /// the value of each block.
        #[allow(clippy::too_many_arguments, unused_variables)]
        pub fn $name<R, $($P: Portion),*>(
            (items, paces): Plan<$N>,
            $($part: $P,)*
            block: impl Fn(usize, usize, $($P),*) -> R,
        ) -> Vec<R> {
            $(let mut $part = Blocks::new(items, 1).cut($part, paces[$at]);)*
            vec![block(0, items, $(next(&mut $part)),*)]
        }

        #[allow(non_camel_case_types)]
        pub struct $name {}

        impl $name {
            // The first argument spells out the function. The openers tell the types of the adjoints.
            #[allow(clippy::type_complexity, clippy::too_many_arguments, unused_variables)]
            pub fn twin<'t, R: Differentiable + Send, $($P: Portion, $S: Portions + ?Sized),*>(
                self,
                _: fn(Plan<$N>, $($P,)* fn(usize, usize, $($P),*) -> R) -> Vec<R>,
                ((items, paces), _): (Plan<$N>, ($(Opener<$S>,)*)),
                $($part: $P,)*
                block: impl Fn(
                    (usize, usize, $($P,)*),
                    Recorder<'_, 't, back!('t, R::Tangent, (), () $(, $S)*)>,
                ) -> R + Sync,
                call: Call<'t>,
            ) -> (Vec<R>, Swept<&'t dyn Fn(
                Way<Vec<R::Tangent>>,
                (Sink<'_, NoDerivative>, $(Sink<'_, $S>,)* Sink<'_, Captures>),
            ) -> Option<Vec<R::Tangent>>>) {
                let blocks = Blocks::new(items, rayon_core::current_num_threads());
                let lengths: [usize; $N] = [$($part.length()),*];
                $(let mut $part = blocks.cut($part, paces[$at]);)*
                let job = |at| (blocks.start(at), blocks.start(at + 1), $(next(&mut $part),)*);
                let run = |job, tape| called(&block, job, tape);
                let (values, record) = Record::new((0..blocks.count).map(job), items, &run, call);
                let back = move |
                    way: Way<Vec<R::Tangent>>,
                    (_, $($part,)* captures): (Sink<NoDerivative>, $(Sink<$S>,)* Sink<Captures>),
                | {
                    $(let mut $part = blocks.cut($S::items($part, lengths[$at]), paces[$at]);)*
                    let parts = (0..blocks.count).map(|_| ($(next(&mut $part),)*));
                    record.sweep(way, captures, parts, &|Back(back), way, captures, ($($part,)*)| {
                        let (back, captures) = (back?, Sink::Exact(captures));
                        with_sinks!(
                            back.run(way, (captures, Sink::None, Sink::None, $($part,)*));
                            $($part $S)*
                        )
                    })
                };
                (values, Swept(call.tape.keep(back)))
            }
        }
    )*};
}

fn next<P>(parts: &mut impl Iterator<Item = P>) -> P {
    parts.next().expect("each block has a part")
}

loops! {
    parallel_loop0 0: ;
    parallel_loop1 1: a A SA 0;
    parallel_loop2 2: a A SA 0 b B SB 1;
    parallel_loop3 3: a A SA 0 b B SB 1 c C SC 2;
    parallel_loop4 4: a A SA 0 b B SB 1 c C SC 2 d D SD 3;
    parallel_loop5 5: a A SA 0 b B SB 1 c C SC 2 d D SD 3 e E SE 4;
    parallel_loop6 6: a A SA 0 b B SB 1 c C SC 2 d D SD 3 e E SE 4 f F SF 5;
}
