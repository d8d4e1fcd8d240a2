//! What cannot be differentiated is a compile error at its cause.
//!
//! After changing a message, run `TRYBUILD=overwrite cargo test --test refusals` and read the diff.

#[test]
fn refusals_name_the_cause_and_the_remedy() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
