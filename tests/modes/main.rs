//! Forward mode, Jacobians and second order, against closed forms.

mod checkpoints;
mod custom_rules;
mod forward;
mod implicit;
mod interruptions;
mod jacobians;
mod markers;
mod memory;
mod nested;
mod parallel;
mod second_derivatives;
mod second_order;
mod sums_of_products;
mod tracing;

fn panic_message<T>(run: impl FnOnce() -> T) -> String {
    let payload =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).err().expect("it should panic");
    let literal = payload.downcast_ref::<&str>().map(ToString::to_string);
    literal.unwrap_or_else(|| *payload.downcast::<String>().expect("a message"))
}
