//! Checks what a kernel has assumed of an item that the attribute cannot see.
//!
//! Each check compiles for any type, and is a constant once it is optimised.

use super::Obstacle;
use crate::data::Real;
use core::any::TypeId;

/// `value`, if it is a `T` or a reference to one.
#[inline(always)]
fn exactly<T: Copy + 'static, U: ?Sized>(value: &U) -> Option<T> {
    let (id, address) = (typeid::of::<U>(), core::ptr::from_ref(value));
    // SAFETY: `U` is that type but for its lifetimes. `T` is a number and has none, and a `&T` lasts
    // as long as `value` does.
    unsafe {
        if id == TypeId::of::<&T>() {
            return Some(**address.cast::<&T>());
        }
        (id == TypeId::of::<T>()).then(|| *address.cast::<T>())
    }
}

#[inline(always)]
pub fn as_exactly<T: Copy + 'static, U: ?Sized>(value: &U) -> Result<T, Obstacle> {
    exactly(value).ok_or(Obstacle::Type)
}

/// An index or a count, whose arithmetic is checked as if it were of the narrowest of these types.
#[inline(always)]
pub fn as_integer<U: ?Sized>(value: &U) -> Result<i64, Obstacle> {
    let sizes = exactly::<usize, U>(value).and_then(|it| i64::try_from(it).ok());
    let longs = exactly::<u64, U>(value).and_then(|it| i64::try_from(it).ok());
    let words = exactly::<u32, U>(value).map(i64::from).or(exactly::<i32, U>(value).map(i64::from));
    sizes.or(longs).or(words).or(exactly(value)).ok_or(Obstacle::Type)
}

/// `value as F`.
#[inline(always)]
pub fn as_number<F: Real, U: ?Sized>(value: &U) -> Result<F, Obstacle> {
    let float = exactly(value).or(exactly::<f32, U>(value).map(f64::from));
    let integer = || as_integer(value).ok().and_then(F::from);
    float.map(F::from_widened).or_else(integer).ok_or(Obstacle::Type)
}

/// A constant that is indexed or iterated over. The inherent method is found before the trait's.
pub struct Table<'a, T: ?Sized, F>(pub &'a T, pub core::marker::PhantomData<F>);

impl<'a, F, const N: usize> Table<'a, [F; N], F> {
    #[inline(always)]
    pub fn table_of_floats(self) -> Result<&'a [F], Obstacle> {
        Ok(self.0)
    }
}

impl<'a, F> Table<'a, &[F], F> {
    #[inline(always)]
    pub fn table_of_floats(self) -> Result<&'a [F], Obstacle> {
        Ok(self.0)
    }
}

pub trait OtherTable<'a, F>: Sized {
    #[inline(always)]
    fn table_of_floats(self) -> Result<&'a [F], Obstacle> {
        Err(Obstacle::Type)
    }
}

impl<'a, T: ?Sized, F> OtherTable<'a, F> for Table<'a, T, F> {}

/// What a method returns that lookup finds just before it would dereference its receiver.
pub struct Unrivalled;

/// Whether `lookup`, which is never called, has come as far as that method.
#[inline(always)]
pub fn is_unrivalled<T, R>(_lookup: fn(T) -> R) -> bool {
    typeid::of::<R>() == TypeId::of::<Unrivalled>()
}
