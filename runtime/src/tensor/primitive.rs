//! Writes a function and its twin from one statement of its value and its pullback.

use super::flat::Buffer;
use crate::adjoint::slot::{NoDerivative, Sink};
use crate::arrays::{ArraySink, Rank, Scalar, adjoint};
use crate::data::{Differentiable, Real, Tangent};
use crate::rules::call::Call;
use ndarray::{Array, ArrayRef, ArrayViewMutD};

/// The generic parameters are the element and then the dimension types. The body has these parts,
/// and each sees the variables of those above it:
///
/// - `first(call) { .. }`, if the twin has to save something that the value overwrites;
/// - `value(y) { .. }`, statements that bind `y`, which are the whole of the plain function;
/// - `save(call) { .. }`, if the pullback needs more than `Copy` data;
/// - `pullback(seed => dx, ..) { .. }`, with a pattern for each parameter. It does not run for a
///   lazy zero. An array gets an [`Adjoint`], and a float an `Option<&mut F>`.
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
            $x: impl Tensor<Elem = $F, Dim = $D>, [$x: Tensor<Elem = $F, Dim = $D>] $x,
            sink: ndarray::ArrayRef<$F, $D>, note = ArrayNote[$($at)*, $x.as_array()]
        }] [$($($rest)*)?] $doc $name [$F: $Element] $($item)*);
    };
    (@next [$($at:tt)*] [$($done:tt)*] [$x:ident: F $(, $($rest:tt)*)?]
        $doc:tt $name:ident [$F:ident: $Element:ident] $($item:tt)*
    ) => {
        primitive!(@next [$($at)* + 1] [$($done)* {
            $x: $F, [] $F, sink: $F, note = FloatNote[$($at)*]
        }] [$($($rest)*)?] $doc $name [$F: $Element] $($item)*);
    };
    (@next [$($at:tt)*] [$($done:tt)*] [$x:ident: impl $Bound:path $(, $($rest:tt)*)?]
        $($item:tt)*
    ) => {
        primitive!(@next [$($at)* + 1] [$($done)* {
            $x: impl $Bound, [$x: $Bound] $x,
            sink: $crate::adjoint::slot::NoDerivative, note = NoNote[]
        }] [$($($rest)*)?] $($item)*);
    };
    (@next [$($at:tt)*] [$($done:tt)*] [$x:ident: $Type:ty $(, $($rest:tt)*)?] $($item:tt)*) => {
        primitive!(@next [$($at)* + 1] [$($done)* {
            $x: $Type, [] $Type, sink: $crate::adjoint::slot::NoDerivative, note = NoNote[]
        }] [$($($rest)*)?] $($item)*);
    };

    (@next $count:tt
        [$({
            $x:ident: $Written:ty, [$($Generic:ident: $Bound:path)?] $Named:ty,
            $sink:ident: $Slot:ty, $note:ident = $Note:ident[$($noted:tt)*]
        })*] []
        [$($doc:tt)*] $name:ident [$F:ident: $Element:ident] [$($D:ident)*] [$($bounds:tt)*] $Out:ty
        {
            $(first($early:ident) { $($first:tt)* })?
            value($y:ident) { $($value:tt)* }
            $(save($late:ident) { $($save:tt)* })?
            pullback($seed:pat_param => $($adjoint:pat_param),*) $pullback:block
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

        #[allow(non_camel_case_types, clippy::too_many_arguments, clippy::type_complexity)]
        #[allow(clippy::multiple_bound_locations)]
        impl $name {
            #[track_caller]
            pub fn twin<'t, $F: $Element, $($D: $crate::arrays::Rank,)* $($($Generic: $Bound,)?)*>(
                self,
                _: fn($($Named),*) -> $Out,
                $($x: $Named,)*
                call: $crate::rules::call::Call<'t>,
            ) -> (
                $Out,
                &'t dyn Fn($crate::TangentOf<$Out>, ($($crate::adjoint::slot::Sink<'_, $Slot>,)*)),
            )
            where $($bounds)*
            {
                use $crate::{adjoint::slot::Sink, tensor::primitive::Output};
                $(let $note = $crate::tensor::primitive::$Note::new(call, $($noted)*);)*
                if $(!$note.is_wanted())&&* {
                    return ($name($($x),*), &|_, _| {});
                }
                $(let $early = call; $($first)*)?
                $($value)*
                let length = <$Out as Output>::length(&$y);
                let back = {
                    $(let $late = call; $($save)*)?
                    move |seed: $crate::TangentOf<$Out>, ($($sink,)*): ($(Sink<'_, $Slot>,)*)| {
                        if let Some($seed) = <$Out as Output>::seed(seed, length) {
                            let ($($adjoint,)*) = ($($note.open($sink),)*);
                            $pullback
                        }
                    }
                };
                ($y, call.tape.keep(back))
            }
        }
    };
}

/// What a primitive returns.
pub trait Output: Differentiable {
    type Seed;
    fn length(&self) -> usize {
        1
    }
    /// `None` if it is plain that the adjoint is zero.
    fn seed(adjoint: Self::Tangent, length: usize) -> Option<Self::Seed>;
}

impl<F: Real> Output for F {
    type Seed = F;

    #[inline]
    fn seed(adjoint: F, _: usize) -> Option<F> {
        (!adjoint.is_zero()).then_some(adjoint)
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
}

impl<G: Tangent> Output for Vec<G> {
    type Seed = Self;

    fn seed(adjoint: Self, _: usize) -> Option<Self> {
        (!adjoint.is_empty()).then_some(adjoint)
    }
}

/// The shape of an array argument, unless that is a constant.
pub struct ArrayNote<'t, D>(Option<&'t D>);

impl<D> Clone for ArrayNote<'_, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D> Copy for ArrayNote<'_, D> {}

impl<'t, D: Rank> ArrayNote<'t, D> {
    #[inline]
    pub fn new<F>(call: Call<'t>, position: usize, x: &ArrayRef<F, D>) -> Self {
        ArrayNote(call.wants(position).then(|| call.tape.own(x.raw_dim())))
    }

    #[inline]
    pub fn is_wanted(self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub fn open<F: Scalar>(self, sink: ArraySink<'t, F, D>) -> Adjoint<'t, F, D> {
        Adjoint(self.0.filter(|_| adjoint::is_wanted(&sink)).map(|shape| (sink, shape)))
    }
}

#[derive(Clone, Copy)]
pub struct FloatNote(bool);

impl FloatNote {
    #[inline]
    pub fn new(call: Call, position: usize) -> Self {
        FloatNote(call.wants(position))
    }

    #[inline]
    pub fn is_wanted(self) -> bool {
        self.0
    }

    #[inline]
    pub fn open<F: Scalar>(self, sink: Sink<'_, F>) -> Option<&mut F> {
        sink.open(()).filter(|_| self.0)
    }
}

#[derive(Clone, Copy)]
pub struct NoNote;

impl NoNote {
    #[inline]
    pub fn new(_: Call) -> Self {
        NoNote
    }

    #[inline]
    pub fn is_wanted(self) -> bool {
        false
    }

    #[inline]
    pub fn open(self, _: Sink<'_, NoDerivative>) {}
}

/// The adjoint of an array argument. For a constant, the closures that it is given do not run.
pub struct Adjoint<'a, F: Scalar, D: Rank>(Option<(ArraySink<'a, F, D>, &'a D)>);

impl<'a, F: Scalar, D: Rank> Adjoint<'a, F, D> {
    pub fn is_wanted(&self) -> bool {
        self.0.is_some()
    }

    /// Adds a term, whose elements are in row-major order.
    #[inline]
    pub fn give(self, term: impl FnOnce() -> Buffer<F>) {
        if let Some((sink, shape)) = self.0 {
            adjoint::give(sink, term().shaped(shape.clone()));
        }
    }

    /// Lets `add` add to the elements, in row-major order.
    pub fn add(self, add: impl FnOnce(&mut [F])) {
        let Some(mut sum) = self.view() else { return };
        if let Some(sum) = sum.as_slice_mut() {
            return add(sum);
        }
        let mut term = Buffer::zeros(sum.len());
        add(&mut term);
        sum.iter_mut().zip(&*term).for_each(|(sum, &term)| sum.add_adjoint(term));
    }

    pub fn view(self) -> Option<ArrayViewMutD<'a, F>> {
        self.0.and_then(|(sink, shape)| Some(adjoint::open(sink, shape)?.into_dyn()))
    }
}

/// Zero for a zero adjoint, whatever the slope, so that what does not matter poisons nothing.
#[inline(always)]
pub fn times<F: Real>(adjoint: F, slope: F) -> F {
    if adjoint.is_zero() { adjoint } else { adjoint * slope }
}

/// A number in the precision at hand.
#[inline(always)]
pub fn n<F: Real>(value: f64) -> F {
    F::from_widened(value)
}
