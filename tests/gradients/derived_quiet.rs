//! The derive raises no warning, even under strict lints, and takes none of the user's names.

#![deny(warnings, clippy::pedantic, clippy::nursery)]
#![deny(unused, rust_2018_idioms, unused_qualifications, unreachable_patterns, missing_docs)]
#![forbid(unsafe_code)]

use pullback::count_floats;

pub mod library {
    use pullback::Differentiable;

    #[derive(Default, Differentiable)]
    struct Private<T>(T);

    #[derive(Default, Differentiable)]
    pub struct Public<T> {
        concrete: Private<f64>,
        generic: Private<T>,
        pub r#type: f32,
    }

    #[derive(Differentiable)]
    pub enum Never {}

    #[derive(Differentiable)]
    pub enum Single {
        Only {},
    }
}

#[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
mod shadowed {
    struct Option;
    struct Vec;
    struct Box;
    struct Tangent;
    struct Part;
    struct bool;
    trait Clone {}
    trait FnMut {}
    const other: u8 = 0;

    macro_rules! declare {
        ($name:ident, $field:ident: $ty:ty) => {
            #[derive(pullback::Differentiable)]
            pub enum $name {
                Zero { $field: $ty, entry: f64 },
                Part(std::boxed::Box<Self>),
            }
        };
    }
    declare!(Declared, value: [f64; 2]);
}

#[test]
fn unusual_types_derive() {
    assert_eq!(count_floats(&library::Public::<f64>::default()), 3);
    assert_eq!(count_floats(&(library::Single::Only {}, None::<library::Never>)), 0);
    assert_eq!(count_floats(&shadowed::Declared::Zero { value: [0.0; 2], entry: 0.0 }), 3);
}
