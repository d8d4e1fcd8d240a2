//! Statements in the middle of an expression.

/// Runs a statement after an expression, and leaves the expression's temporaries as they were.
#[inline(always)]
pub fn after<T>(value: T, (): ()) -> T {
    value
}

/// Marks a tuple of the macro's own.
#[allow(non_upper_case_globals)]
pub const __pb_room: () = ();

/// As [`after`], for a statement that runs first.
#[inline(always)]
pub fn before<T>((): (), value: T) -> T {
    value
}
