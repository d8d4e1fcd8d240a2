//! Writes a function and its twin from one statement of its value and its derivatives.

use super::flat::Buffer;
pub(crate) use crate::adapters::arrays::tangents::times;
use crate::adapters::arrays::{Rank, adjoint};
use crate::data::{Differentiable, Real, Tangent};
use crate::dense::contraction;
use crate::dense::contraction::Sum;
use crate::kernels::matrix::{Cells, Matrix};
use crate::linear::sweep::Curvature;
pub(crate) use crate::scalar::floats::n;
use core::mem;
use ndarray::Array;

/// The generic parameters are the element and then the dimension types. The body has these parts,
/// and each sees the variables of those above it:
///
/// - `first(call) { .. }`, if the twin has to save something that the value overwrites;
/// - `value(y) { .. }`, statements that bind `y`, which are the whole of the plain function;
/// - `save(call) { .. }`, if the pullback needs more than `Copy` data;
/// - `pullback(seed => dx, ..) { .. }`, with a pattern for each parameter. It does not run for a
///   lazy zero. An array gets an `Adjoint`, and a float an `Option<&mut F>`;
/// - `push(tx, ..) { .. }`, the tangent of the value. That of an array is a list, which is empty
///   for a lazy zero. It does not run if all are zero;
/// - `curve(seed, [tx, ..] => dx, ..) { .. }`, unless the function is linear in pieces. It adds the
///   derivative of the pullback along the tangents, for a seed that stands still;
/// - `kinks(list)`, if it may have any. That is a variable made by `kinks::kept`, and an operand in it is
///   the position of a parameter.
///
/// If every argument is a constant, the twin is the plain function and saves nothing.
macro_rules! primitive {
    (
        $(#[$doc:meta])*
        pub fn $name:ident<$F:ident: $Element:ident $(, $D:ident)*>($($parameters:tt)*) -> $Out:ty
        $(where [$($bounds:tt)*])? { $($body:tt)* }
    ) => {
        primitive!(@next [0] [] [$($parameters)*]
            [$(#[$doc])*] $name [$F: $Element] [$($D)*] [$($($bounds)*)?] $Out { $($body)* });
    };

    // The twin cannot name an `impl Trait`, so it has a type parameter of the argument's name.
    (@next [$($at:tt)*] [$($done:tt)*]
        [$x:ident: impl Tensor<Elem = F, Dim = $D:ident> $(, $($rest:tt)*)?]
        $doc:tt $name:ident [$F:ident: $Element:ident] $($item:tt)*
    ) => {
        primitive!(@next [$($at)* + 1] [$($done)* {
            [$($at)*] $x: impl Tensor<Elem = $F, Dim = $D>, [$x: Tensor<Elem = $F, Dim = $D>] $x,
            sink: ndarray::ArrayRef<$F, $D>, note = ArrayNote[$($at)*, $x.as_array()]
        }] [$($($rest)*)?] $doc $name [$F: $Element] $($item)*);
    };
    (@next [$($at:tt)*] [$($done:tt)*] [$x:ident: F $(, $($rest:tt)*)?]
        $doc:tt $name:ident [$F:ident: $Element:ident] $($item:tt)*
    ) => {
        primitive!(@next [$($at)* + 1] [$($done)* {
            [$($at)*] $x: $F, [] $F, sink: $F, note = FloatNote[$($at)*]
        }] [$($($rest)*)?] $doc $name [$F: $Element] $($item)*);
    };
    (@next [$($at:tt)*] [$($done:tt)*] [$x:ident: impl $Bound:path $(, $($rest:tt)*)?]
        $($item:tt)*
    ) => {
        primitive!(@next [$($at)* + 1] [$($done)* {
            [$($at)*] $x: impl $Bound, [$x: $Bound] $x,
            sink: $crate::data::slot::NoDerivative, note = NoNote[]
        }] [$($($rest)*)?] $($item)*);
    };
    (@next [$($at:tt)*] [$($done:tt)*] [$x:ident: $Type:ty $(, $($rest:tt)*)?] $($item:tt)*) => {
        primitive!(@next [$($at)* + 1] [$($done)* {
            [$($at)*] $x: $Type, [] $Type,
            sink: $crate::data::slot::NoDerivative, note = NoNote[]
        }] [$($($rest)*)?] $($item)*);
    };

    (@next [$($count:tt)*]
        [$({
            [$($at:tt)*] $x:ident: $Written:ty, [$($Generic:ident: $Bound:path)?] $Named:ty,
            $sink:ident: $Slot:ty, $note:ident = $Note:ident[$($noted:tt)*]
        })*] []
        [$($doc:tt)*] $name:ident [$F:ident: $Element:ident] [$($D:ident)*] [$($bounds:tt)*] $Out:ty
        {
            $(first($early:ident) { $($first:tt)* })?
            value($y:ident) { $($value:tt)* }
            $(save($late:ident) { $($save:tt)* })?
            pullback($seed:pat_param => $($adjoint:pat_param),*) $pullback:block
            push($($tangent:pat_param),*) $push:block
            $(curve($still:pat_param, [$($along:pat_param),*] => $($sum:pat_param),*) $curve:block)?
            $(kinks($kinks:ident))?
        }
    ) => {
        $($doc)*
        #[allow(clippy::multiple_bound_locations)]
        #[track_caller]
        pub fn $name<$F: $Element, $($D: ndarray::Dimension),*>($($x: $Written),*) -> $Out
        where $($bounds)*
        {
            $($value)*
            $y
        }

        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        pub struct $name {}
        $crate::linear::proofs::alias!($name);

        #[allow(non_camel_case_types, clippy::too_many_arguments, clippy::type_complexity)]
        #[allow(clippy::multiple_bound_locations)]
        impl $name {
            #[track_caller]
            pub fn twin<'t, $F: $Element, $($D: $crate::adapters::arrays::Rank,)* $($($Generic: $Bound,)?)*>(
                self,
                _: fn($($Named),*) -> $Out,
                $($x: $Named,)*
                call: $crate::linear::twins::call::Call<'t>,
            ) -> (
                $Out,
                $crate::linear::sweep::Swept<&'t dyn Fn(
                    $crate::linear::sweep::Way<$crate::TangentOf<$Out>>,
                    ($($crate::linear::adjoint::sink::Sink<'_, $Slot>,)*),
                ) -> Option<$crate::TangentOf<$Out>>>,
            )
            where $($bounds)*
            {
                use $crate::adapters::tensor::primitive::{Output, exchange, note_tangents};
                use $crate::TangentOf;
                use $crate::linear::adjoint::sink::Sink;
                use $crate::linear::sweep::{Swept, Way};
                const COUNT: usize = $($count)*;
                const CURVES: bool = !stringify!($($still)?).is_empty();
                $(let $note = $crate::adapters::tensor::notes::$Note::new(call, $($noted)*);)*
                if $(!$note.is_wanted())&&* {
                    return ($name($($x),*), Swept(&|_, _| None));
                }
                $(let $early = call; $($first)*)?
                $($value)*
                let length = <$Out as Output>::length(&$y);
                let sweep = {
                    $(let $late = call; $($save)*)?
                    move |way: Way<TangentOf<$Out>>, ($(mut $sink,)*): ($(Sink<'_, $Slot>,)*)| {
                        match way {
                            Way::Pull(seed, second_order) => {
                                if CURVES
                                    && let Some(curvature) = second_order
                                    && let Some((still, lists)) =
                                        exchange::<$Out, $F, COUNT>(curvature, &seed, length)
                                {
                                    let _tangents = ($($note.read(&lists[$($at)*]),)*);
                                    let _given = (still, ($($note.open($sink.reborrow()),)*));
                                    $(
                                        let ($($along,)*) = _tangents;
                                        let ($still, ($($sum,)*)) = _given;
                                        $curve
                                    )?
                                }
                                #[allow(unused_mut)]
                                let mut seed = <$Out as Output>::seed(seed, length);
                                let _gain = |terms: Vec<($crate::linear::sweep::KinkInput, $F)>| {
                                    $($note.gain($sink.reborrow(), $($at)*, &terms);)*
                                };
                                $($crate::adapters::tensor::kinks::pull(second_order, $kinks, (&mut seed, length), _gain);)?
                                let $seed = seed?;
                                let ($($adjoint,)*) = ($($note.open($sink),)*);
                                $pullback
                                None
                            }
                            Way::Push(second_order) => {
                                $(let $sink = $note.tangent::<$F>($sink);)*
                                if CURVES && let Some(curvature) = second_order {
                                    note_tangents::<$Out, $F, _>(curvature, [$(&$sink),*]);
                                }
                                #[allow(unused_mut)]
                                let mut pushed = (!($($sink.is_empty())&&*)).then(|| {
                                    let ($($tangent,)*) = ($($note.read(&$sink),)*);
                                    $push
                                });
                                let _tangents: [&[$F]; COUNT] = [$(&$sink),*];
                                $($crate::adapters::tensor::kinks::push(second_order, $kinks, (&mut pushed, length), &_tangents);)?
                                pushed.map(<$Out as Output>::tangent)
                            }
                        }
                    }
                };
                ($y, Swept(call.tape.keep(sweep)))
            }

            #[track_caller]
            pub fn forward_twin<
                $F: $Element, $($D: $crate::adapters::arrays::Rank,)* $($($Generic: $Bound,)?)*
            >(
                self,
                function: fn($($Named),*) -> $Out,
                $($x: $Named,)*
                (call, sinks): (
                    $crate::linear::twins::call::Call<'_>,
                    ($($crate::linear::adjoint::sink::Sink<'_, $Slot>,)*),
                ),
            ) -> ($Out, $crate::linear::sweep::Pushed<$crate::TangentOf<$Out>>)
            where $($bounds)*
            {
                use $crate::linear::sweep::{Pullback, Pushed};
                let mut inner = $crate::tape::InnerTape::new(call.tape);
                let (value, sweep) = self.twin(function, $($x,)* call.on(inner.turn(true)));
                (value, Pushed(sweep.push($crate::Tangent::lazy_zero(), sinks, None)))
            }
        }
    };
}

/// Leaves the seed and the tangents for the next reverse sweep, which can add the terms in place.
pub fn note_tangents<Y: Output, F: Copy + 'static, const N: usize>(
    curvature: &Curvature,
    tangents: [&[F]; N],
) {
    curvature.make_whole_terms(|seed: &Y::Tangent| (seed.clone(), tangents.map(Buffer::copy_of)));
}

/// What [`note_tangents`] left, unless it is plain that the terms are zero.
pub fn exchange<Y: Output, F: 'static, const N: usize>(
    curvature: &Curvature,
    seed: &Y::Tangent,
    length: usize,
) -> Option<(Y::Seed, [Buffer<F>; N])> {
    let (seed, tangents): (Y::Tangent, [Buffer<F>; N]) = curvature.exchange_whole(seed)?;
    if tangents.iter().all(|it| it.is_empty()) {
        None
    } else {
        Y::seed(seed, length).zip(Some(tangents))
    }
}

/// What a primitive returns.
pub trait Output: Differentiable {
    type Seed;
    fn length(&self) -> usize {
        1
    }
    /// `None` if it is plain that the adjoint is zero.
    fn seed(adjoint: Self::Tangent, length: usize) -> Option<Self::Seed>;
    fn tangent(pushed: Self::Seed) -> Self::Tangent;
}

impl<F: Real> Output for F {
    type Seed = F;

    #[inline]
    fn seed(adjoint: F, _: usize) -> Option<F> {
        (!adjoint.is_zero()).then_some(adjoint)
    }

    fn tangent(pushed: F) -> F {
        pushed
    }
}

impl<A: Differentiable, D: Rank> Output for Array<A, D> {
    type Seed = Buffer<A::Tangent>;

    #[inline]
    fn length(&self) -> usize {
        self.len()
    }

    #[inline]
    fn seed(adjoint: Self::Tangent, length: usize) -> Option<Self::Seed> {
        (!adjoint.is_empty()).then(|| adjoint::padded(adjoint, length).into())
    }

    fn tangent(mut pushed: Self::Seed) -> Self::Tangent {
        adjoint::from_list(mem::take(&mut pushed))
    }
}

impl<G: Tangent> Output for Vec<G> {
    type Seed = Self;

    fn seed(adjoint: Self, _: usize) -> Option<Self> {
        (!adjoint.is_empty()).then_some(adjoint)
    }

    fn tangent(pushed: Self) -> Self {
        pushed
    }
}

/// [`times`] for each pair. It is empty, and so a lazy zero, if either is.
pub fn products<F: Real>(adjoints: &[F], slopes: &[F]) -> Buffer<F> {
    Buffer::collect(adjoints.iter().zip(slopes).map(|(&d, &slope)| times(d, slope)))
}

/// The tangent of a float that has this gradient.
pub fn along<F: Real>(tangent: &[F], gradient: &[F]) -> F {
    n(tangent.iter().zip(gradient).map(|(&t, &slope)| times(t, slope).widened()).sum())
}

/// `kernels::multiply` for a value, and `contract` for a derivative.
pub type Multiply<F> = fn(Matrix<F>, Matrix<F>, Cells<F>, bool);

pub fn contract<F: Real>(a: Matrix<F>, b: Matrix<F>, cells: Cells<F>, adds: bool) {
    contraction::contract(a, b, Sum { cells, adds }, false);
}

/// The tangent of a `product` that is linear in each operand. An empty operand is zero.
pub fn product_rule<F: Real>(
    [a, b]: [&[F]; 2],
    [ta, tb]: [&[F]; 2],
    product: impl Fn(&[F], &[F]) -> Buffer<F>,
) -> Buffer<F> {
    let terms = [(ta, b), (a, tb)].into_iter().filter(|(a, b)| !a.is_empty() && !b.is_empty());
    terms.map(|(a, b)| product(a, b)).fold(Buffer::empty(), Buffer::plus)
}
