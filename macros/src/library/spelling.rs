//! What the spelling of a name suggests, where the table does not have it.

use proc_macro2::Ident;

pub fn is_capitalised(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

/// As a static or a constant is.
pub fn is_global(name: &Ident) -> bool {
    !name.to_string().contains(char::is_lowercase)
}

/// As a function that returns a `&mut` is.
pub fn lends(name: &Ident) -> bool {
    name.to_string().ends_with("_mut")
}

/// The name of its counterpart for a shared borrow.
pub fn shared(name: &Ident) -> String {
    name.to_string().replace("_mut", "")
}

/// As a method that takes its receiver by value is.
pub fn converts(method: &Ident) -> bool {
    method.to_string().starts_with("into")
}

/// As a method that gives a `bool` is.
pub fn tests(method: &Ident) -> bool {
    method.to_string().starts_with("is_")
}

/// As a function that makes a number from something else is.
pub fn decodes(function: &Ident) -> bool {
    function.to_string().starts_with("from_")
}

/// As the families of methods that only integers have are.
pub fn is_of_integers(method: &Ident) -> bool {
    let name = method.to_string();
    ["checked_", "wrapping_", "saturating_", "overflowing_"].iter().any(|it| name.starts_with(it))
}

/// As a trait of random number generators is.
pub fn is_generator(bound: &Ident) -> bool {
    bound.to_string().contains("Rng")
}

/// As `assert_close` or `shape_assert_eq`.
pub fn is_assertion(name: &Ident) -> bool {
    name.to_string().split('_').any(|word| word == "assert")
}

/// As `shape_assert`, where the first word is a crate's own.
pub fn is_custom_assertion(name: &Ident) -> bool {
    let name = name.to_string();
    !name.starts_with("debug_assert") && name.split('_').skip(1).any(|word| word == "assert")
}

/// As `energy_grad`, the entry point of a method that a differentiable function can call.
pub fn is_nested_entry(method: &Ident) -> bool {
    let name = method.to_string();
    name.match_indices('_')
        .any(|(at, _)| super::Name::spelled(&name[at + 1..]).is(super::Fact::Nests))
}
