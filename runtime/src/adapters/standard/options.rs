//! Methods of `Option` and `Result` that take no closure. The macro itself follows `unwrap`,
//! `expect` and the `as_ref` family, which only select a part.

use crate::data::slot::NoDerivative;
use crate::data::{Differentiable, ErrorTangent, Tangent};
use crate::linear::adjoint::sink::Sink;
use crate::linear::adjoint::transfer::carry;
use crate::linear::twins::call::{Call, Writes};
use crate::linear::twins::functions::{Replace, Take};

type Outcome<A> = Result<A, ErrorTangent>;

/// The adjoint of an `Option` or a `Result`.
pub trait Wrapper: Tangent {
    type Payload: Tangent;
    fn wrap(payload: Self::Payload) -> Self;
    fn payload(self) -> Option<Self::Payload>;
}

impl<A: Tangent> Wrapper for Option<A> {
    type Payload = A;
    #[inline]
    fn wrap(payload: A) -> Self {
        Some(payload)
    }
    #[inline]
    fn payload(self) -> Option<A> {
        self
    }
}

impl<A: Tangent> Wrapper for Outcome<A> {
    type Payload = A;
    #[inline]
    fn wrap(payload: A) -> Self {
        Ok(payload)
    }
    #[inline]
    fn payload(self) -> Option<A> {
        self.ok()
    }
}

pub trait PayloadRules<T>: Differentiable<Tangent: Wrapper> + Sized {
    fn into_payload_of_differentiable(self) -> Option<T>;

    #[inline]
    fn differentiable_unwrap_or(self, default: T, _: Call) -> (T, UnwrapOr<Self::Tangent>) {
        let payload = self.into_payload_of_differentiable();
        let pullback = UnwrapOr::new(payload.is_some());
        (payload.unwrap_or(default), pullback)
    }

    #[inline]
    fn differentiable_unwrap_or_default(self, _: Call) -> (T, UnwrapOrDefault<Self::Tangent>)
    where
        T: Default,
    {
        let payload = self.into_payload_of_differentiable();
        let pullback = UnwrapOrDefault::new(payload.is_some());
        (payload.unwrap_or_default(), pullback)
    }
}

impl<T: Differentiable> PayloadRules<T> for Option<T> {
    #[inline]
    fn into_payload_of_differentiable(self) -> Option<T> {
        self
    }
}

impl<T: Differentiable, E> PayloadRules<T> for Result<T, E> {
    #[inline]
    fn into_payload_of_differentiable(self) -> Option<T> {
        self.ok()
    }
}

extension! {
    OptionRules<T: Differentiable> for Option<T> {
        fn differentiable_or(self, other: Option<T>, _: Call)
            -> (Option<T>, Or<Option<T::Tangent>>)
        {
            let pullback = Or::new(Some(self.is_some()));
            (self.or(other), pullback)
        }

        fn differentiable_xor(self, other: Option<T>, _: Call)
            -> (Option<T>, Or<Option<T::Tangent>>)
        {
            let pullback = Or::new((self.is_some() != other.is_some()).then_some(self.is_some()));
            (self.xor(other), pullback)
        }

        fn differentiable_ok_or[E](self, error: E, _: Call) -> (Result<T, E>, OkOr<T::Tangent>) {
            (self.ok_or(error), OkOr::new())
        }

        fn differentiable_take(&mut self, _: Call<Writes>) -> (Option<T>, Take<Option<T::Tangent>>) {
            (self.take(), Take::new())
        }

        fn differentiable_replace(&mut self, value: T, _: Call<Writes>) -> (Option<T>, Insert<T::Tangent>) {
            (self.replace(value), Insert::new())
        }
    }
}

extension! {
    BoolRules<> for bool {
        fn differentiable_then_some[T: Differentiable](self, value: T, _: Call)
            -> (Option<T>, ThenSome<T::Tangent>)
        {
            (self.then_some(value), ThenSome::new(self))
        }
    }
}

pullback! {
    ThenSome<A>(holds: bool) where [A: Tangent] |seed: Option<A>, _: (), value: A| {
        if let Some(seed) = seed {
            carry(value.open(()), seed);
        }
    } forwards {
        holds.then(|| value.copied())
    }
}

extension! {
    ResultRules<T: Differentiable, E> for Result<T, E> {
        fn differentiable_ok(self, _: Call) -> (Option<T>, KeepOk<T::Tangent>) {
            (self.ok(), KeepOk::new())
        }
    }
}

pullback! {
    UnwrapOr<W>(present: bool) where [W: Wrapper]
    |seed: W::Payload, wrapper: W, default: W::Payload| {
        if present { carry(wrapper.open(()), W::wrap(seed)) } else { carry(default.open(()), seed) }
    } forwards {
        if present { wrapper.copied().payload().unwrap_or(seed) } else { default.copied() }
    }
}

pullback! {
    UnwrapOrDefault<W>(present: bool) where [W: Wrapper] |seed: W::Payload, wrapper: W| {
        UnwrapOr::new(present).pull(seed, (wrapper, Sink::None));
    } forwards {
        UnwrapOr::new(present).push(seed, (wrapper, Sink::None), None)
    }
}

pullback! {
    /// `first` says which of the two is the result, if either is.
    Or<A>(first: Option<bool>) where [A: Tangent] |seed: A, this: A, other: A| {
        carry(first.and_then(|first| if first { this } else { other }.open(())), seed);
    } forwards {
        first.map_or(seed, |first| if first { this } else { other }.copied())
    }
}

pullback! {
    OkOr<A>() where [A: Tangent] |seed: Outcome<A>, option: Option<A>, _: NoDerivative| {
        carry(option.open(()), seed.payload());
    } forwards {
        option.copied().map_or(seed, Ok)
    }
}

pullback! {
    KeepOk<A>() where [A: Tangent] |seed: Option<A>, result: Outcome<A>| {
        if let Some(payload) = seed {
            carry(result.open(()), Outcome::wrap(payload));
        }
    } forwards {
        result.copied().ok()
    }
}

pullback! {
    Insert<A>() where [A: Tangent] |old: Option<A>, place: Option<A>, value: A| {
        let mut new = None;
        Replace::new().pull(old, (place, Sink::Exact(&mut new)));
        if let Some(new) = new {
            carry(value.open(()), new);
        }
    } forwards {
        place.open(()).and_then(|place| place.replace(value.copied()))
    }
}
