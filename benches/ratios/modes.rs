//! Times a kernel in each mode, with an attribute on each function and with one that sees them all.

/// The items as they are, and again in the module `seen`.
macro_rules! apart_and_seen {
    ($($items:tt)*) => {
        $($items)*

        #[pullback::differentiable(order = 2)]
        mod seen {
            $($items)*
        }
    };
}

/// The seconds that the function, `jvp`, `grad` and `hvp` take.
macro_rules! in_each_mode {
    ($($name:ident)::+($($argument:expr),*), $along:expr) => {{
        use std::hint::black_box;
        $crate::support::least_times(4, [
            &|| _ = black_box($($name)::+($(black_box($argument)),*)),
            &|| _ = black_box($($name)::+::jvp($(black_box($argument),)* black_box($along))),
            &|| _ = black_box($($name)::+::grad($(black_box($argument)),*)),
            &|| _ = black_box($($name)::+::hvp($(black_box($argument),)* black_box($along))),
        ])
    }};
}

pub(crate) use {apart_and_seen, in_each_mode};
