//! What cannot be differentiated is a compile error at its cause.
//!
//! After changing a message, run `TRYBUILD=overwrite cargo test --test refusals` and read the diff.

#[test]
fn refusals_name_the_cause_and_the_remedy() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

/// `cargo check` does not get as far as these. With a program that passes, trybuild builds them.
#[test]
fn a_written_clone_is_refused_where_it_is_instantiated() {
    let cases = trybuild::TestCases::new();
    cases.pass("tests/ui/built/unused_clone.rs");
    cases.compile_fail("tests/ui/built/clone_*.rs");
}
