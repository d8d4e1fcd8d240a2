//! Reverse mode: writes the twin, which records a forward sweep and returns its pullback, and the
//! entry points that call it.

mod backward;
mod callees;
mod dense;
mod entry;
mod forward;
mod passes;
mod places;
mod signature;
mod twin;
mod usage;

use crate::ir::Body;
use crate::names::code;
use crate::syntax::Function;
use proc_macro2::TokenStream;
use signature::Signature;

pub fn emit(function: &Function, body: &Body) -> TokenStream {
    let Function { visibility, attributes, ident, companion, .. } = function;
    let signature = Signature::new(function, body);
    let (aliases, twin, entries) =
        (signature.aliases(), twin::twin(&signature, body), entry::entry_points(&signature));
    let doc = format!("The derivatives of the function `{ident}`.");
    code!(ident.span(), rt =>
        #(#attributes)*
        #[doc = #doc]
        #[allow(non_camel_case_types, dead_code, unreachable_pub)]
        #visibility struct #companion {}

        #(#attributes)*
        #[allow(
            unused, nonstandard_style, deprecated, private_bounds, private_interfaces,
            unreachable_pub, unreachable_code, unused_qualifications, irrefutable_let_patterns,
            arithmetic_overflow, unconditional_panic,
            clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction
        )]
        const _: () = {
            use #rt::methods::*;
            #aliases
            impl #companion {
                #twin
                #entries
            }
        };
    )
}
