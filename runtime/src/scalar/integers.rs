//! Integer methods that share a name with a float method. The macro cannot tell an integer from a
//! float, so it calls their twins when an integer comes out of varied data.

use crate::linear::twins::call::Call;
use crate::linear::twins::flat::Flat;

macro_rules! rules {
    ($rules:ident for $integers:tt { $($twin:ident = $method:ident($($other:ident),*);)* }) => {
        pub trait $rules: Sized {
            $(fn $twin(self, $($other: Self,)* _: Call) -> (Self, Flat<()>);)*
        }
        rules!(@impls $rules $integers {$(
            #[inline]
            #[track_caller]
            fn $twin(self, $($other: Self,)* _: Call) -> (Self, Flat<()>) {
                (self.$method($($other),*), Flat::NEW)
            }
        )*});
    };
    (@impls $rules:ident [$($integer:ty),*] $body:tt) => {
        $(impl $rules for $integer $body)*
    };
}

rules!(IntegerRules for [u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize] {
    differentiable_max = max(other);
    differentiable_min = min(other);
    differentiable_clamp = clamp(low, high);
    differentiable_midpoint = midpoint(other);
    differentiable_div_euclid = div_euclid(divisor);
    differentiable_rem_euclid = rem_euclid(divisor);
});

macro_rules! powers {
    ($($integer:ty),*) => {$(
        impl PowerRule for $integer {
            #[inline]
            #[track_caller]
            fn differentiable_pow(self, exponent: u32, _: Call) -> (Self, Flat<()>) {
                (self.pow(exponent), Flat::NEW)
            }
        }
    )*};
}

pub trait PowerRule: Sized {
    fn differentiable_pow(self, exponent: u32, _: Call) -> (Self, Flat<()>);
}

powers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

rules!(SignedRules for [i8, i16, i32, i64, i128, isize] {
    differentiable_abs = abs();
    differentiable_signum = signum();
});
