//! A derivative that the user wrote.

use super::expect_shape;
use crate::data::Tangent;
use crate::linear::sweep::{Curvature, Floats, SecondOrder};

/// What a rule returns for a function of this order.
#[diagnostic::on_unimplemented(
    message = "cannot differentiate with this rule, which must return the value and one closure for \
        each mode of its function",
    label = "it returns `{Self}`",
    note = "return `(value, |seed| gradient)`; with `forward`, add `|tangents| tangent`; with \
        `order = 2`, also add `|seed, direction| product`"
)]
pub trait Rule<const ORDER: u8> {
    type Value;
    type Closures;
    fn split(self) -> (Self::Value, Self::Closures);
}

macro_rules! rules {
    ($($order:literal: $($closure:ident $C:ident)+, [$($none:tt)*];)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<Value, $($C),+> Rule<$order> for (Value, $($C),+) {
            type Value = Value;
            type Closures = ($($C,)+ $($none,)*);

            #[inline]
            fn split(self) -> (Value, Self::Closures) {
                let (value, $($closure),+) = self;
                (value, ($($closure,)+ $($none,)*))
            }
        }
    )*};
}

rules! {
    0: pull A, [() ()];
    1: pull A push B, [()];
    2: pull A push B second C, [];
}

/// The closures of a rule, which see no lazy zeros, and are not called for what is all zero.
pub struct Custom<Seed, Gradient, Closures> {
    closures: Closures,
    /// Zeros in the shapes of these two.
    seed: Seed,
    gradient: Gradient,
    function: &'static str,
}

fn is_zero(tangent: &impl Tangent) -> bool {
    let mut is_zero = true;
    tangent.visit_floats(&mut |entry, _| is_zero &= entry == 0.0);
    is_zero
}

impl<Seed: Tangent, Gradient: Tangent, A: Fn(Seed) -> Gradient, B, C>
    Custom<Seed, Gradient, (A, B, C)>
{
    #[inline]
    pub fn new(
        closures: (A, B, C),
        (seed, gradient): (Seed, Gradient),
        function: &'static str,
    ) -> Self {
        Custom { closures, seed, gradient, function }
    }

    #[inline]
    #[track_caller]
    fn checked<T: Tangent>(&self, zero: &T, result: T, role: &str) -> T {
        expect_shape(
            zero,
            &result,
            format_args!("the {role} from the rule of `{}`", self.function),
        );
        result
    }

    #[inline]
    #[track_caller]
    pub fn pull(&self, seed: Seed) -> Option<Gradient> {
        let gradient = (!is_zero(&seed)).then(|| self.closures.0(self.seed.clone().plus(seed)))?;
        Some(self.checked(&self.gradient, gradient, "gradient"))
    }

    #[inline]
    pub fn full(&self, tangents: Gradient) -> Gradient {
        self.gradient.clone().plus(tangents)
    }

    #[inline]
    #[track_caller]
    pub fn push(&self, tangents: Gradient) -> Seed
    where
        B: Fn(Gradient) -> Seed,
    {
        match is_zero(&tangents) {
            true => Seed::lazy_zero(),
            false => self.checked(&self.seed, self.closures.1(tangents), "tangent"),
        }
    }

    pub fn make_terms(&self, direction: &Gradient, second_order: SecondOrder)
    where
        C: Fn(Seed, Gradient) -> Gradient,
    {
        let Some(curvature) = second_order else { return };
        curvature.make_whole_terms(|seed: &Seed| {
            if is_zero(seed) || is_zero(direction) {
                return Gradient::lazy_zero();
            }
            let product = self.closures.2(self.seed.clone().plus(seed.clone()), direction.clone());
            self.checked(&self.gradient, product, "product")
        });
    }

    pub fn pull_curved(&self, seed: Seed, curvature: &Curvature) -> Option<Gradient> {
        let mut sum = curvature.exchange_whole(&seed).unwrap_or_else(Gradient::lazy_zero);
        self.pull(seed).into_iter().for_each(|gradient| sum.add_adjoint(gradient));
        Some(sum)
    }
}
