//! Writes the reverse of a [`Dense`] loop.

use super::dense::{Dense, Port, Role};
use super::places;
use crate::ir::*;
use crate::names::{self, code};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// What the body calls a port: an `Option<&mut _>` for the element of this turn.
pub fn port_name(at: usize, span: Span) -> Ident {
    names::numbered("port", at, span)
}

/// `sweep` reverses one turn, given its number, its `record` and the ports.
pub fn passes(
    tables: &Tables,
    dense: &Dense,
    frame: FrameId,
    record: TokenStream,
    sweep: TokenStream,
) -> TokenStream {
    let here = Span::call_site();
    let (turn, [body, count]) =
        (frame.turn(), ["body", "count"].map(|name| names::local(name, here)));
    let turns = tables[frame].repeats.as_ref().map(|repeats| repeats.record);
    let ports = (0..dense.ports.len()).map(|at| port_name(at, here));
    let last = dense.passes.len() - 1;
    let passes = dense
        .passes
        .iter()
        .enumerate()
        .map(|(number, added)| pass(tables, dense, frame, added, number == last));
    let rt = names::runtime(here);
    code!(here =>
        let #count = #turns.len();
        if #count > 0 {
            let #body = #rt::after(
                #[inline(always)]
                |#turn: usize, #(mut #ports: #rt::Option<&mut _>),*| { let #record = #turns[#turn]; #sweep },
                (),
            );
            #(#passes)*
        }
    )
}

fn pass(
    tables: &Tables,
    dense: &Dense,
    frame: FrameId,
    added: &[usize],
    is_last: bool,
) -> TokenStream {
    let here = Span::call_site();
    let (turn, [body, count, lane]) =
        (frame.turn(), ["body", "count", "lane"].map(|name| names::local(name, here)));
    let (mut before, mut after, mut arguments) =
        (TokenStream::new(), TokenStream::new(), Vec::new());
    for (at, Port { base, moving, role, .. }) in dense.ports.iter().enumerate() {
        let span = moving.as_ref().map_or(here, |step| step.span);
        let (name, rt) = (port_name(at, span), names::runtime(span));
        let visit = |finish: places::Use| places::visit(tables, base, span, finish);
        if *role == Role::Read && !added.contains(&at) {
            arguments.push(quote!(#rt::None));
            continue;
        }
        let (start, argument) = match (moving, role) {
            (Some(Step { key, .. }), role) => {
                let span_of_turns =
                    code!(span => { let #turn = 0; #rt::Span(#key, #key + #count) });
                let element = code!(span => #rt::part(#rt::reborrow(&mut #name), #turn));
                let copied = *role != Role::Read && !is_last || *role == Role::Summed;
                let start = visit(&|base| code!(span => #rt::part(#base, #span_of_turns)));
                (
                    start,
                    if copied {
                        code!(span => #rt::Some(&mut #rt::peek(#element)))
                    } else {
                        element
                    },
                )
            }
            (None, Role::Read) => {
                let total = visit(&|place| code!(span => #rt::carry_lanes(#place, #name)));
                after.extend(quote!(#total;));
                (
                    visit(&|place| code!(span => #rt::lanes(#place))),
                    quote!(#rt::Some(&mut #name[#lane])),
                )
            }
            (None, _) => (
                visit(&|place| code!(span => #rt::peek(#place))),
                quote!(#rt::Some(&mut #rt::peek(#rt::Some(&mut #name)))),
            ),
        };
        before.extend(quote!(let mut #name = #start;));
        arguments.push(argument);
    }
    let call = quote!(#body(#turn, #(#arguments),*));
    let run = match after.is_empty() {
        true => quote!(for #turn in 0..#count { #call }),
        false => {
            code!(here, rt => #rt::in_lanes(#count, #[inline(always)] |#turn, #lane: usize| #call);)
        }
    };
    quote!({ #before #run #after })
}
