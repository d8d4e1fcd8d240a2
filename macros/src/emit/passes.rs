//! Writes the sweeps of a [`Dense`] loop.

use super::places;
use super::records::Turns;
use crate::ir::*;
use crate::names::{self, code};
use crate::opt::dense::{Access, Dense, Port};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// What the body calls a port: an `Option<&mut _>` for the element of this turn.
fn port_name(at: usize, span: Span) -> Ident {
    names::numbered("port", at, span)
}

/// As `places::visit`, in the body of a loop that may be dense.
pub fn visit_through(
    dense: Option<&Dense>,
    tables: &Tables,
    place: &Place,
    span: Span,
    finish: places::Use,
) -> TokenStream {
    match dense.and_then(|dense| dense.port(place)).map(|port| port_name(port, span)) {
        Some(port) => finish(code!(span, rt => #rt::reborrow(&mut #port))),
        None => places::visit(tables, place, span, finish),
    }
}

/// The part of `base` that `step` reaches over all turns. It expects the local `count`.
fn run_of(base: TokenStream, key @ &Step { hook, span, .. }: &Step, frame: FrameId) -> TokenStream {
    let (turn, count) = (frame.turn(), names::local("count", Span::call_site()));
    let mut all = code!(span, rt => { let #turn = 0; #rt::Start::run(#key, #count) });
    if hook.is_some() {
        all = code!(span, rt => ::core::convert::Into::<#rt::Span>::into(#all));
    }
    places::descend(base, all, hook.map(|hook| hook.slot), span)
}

/// What has to hold at run time for the passes to stand for the loop.
pub fn assumptions(tables: &Tables, dense: &Dense) -> Vec<TokenStream> {
    let built_in =
        dense.assumed.iter().map(|slot| code!(Span::call_site(), rt => #rt::is_built_in(#slot)));
    let sliced = dense.ports.iter().filter_map(|Port { base, moving, .. }| {
        let Step { hook, span, .. } = *moving.as_ref().filter(|step| step.may_be_strided)?;
        let hook = hook.map_or(quote!(()), |Hook { slot, .. }| quote!(#slot));
        let test = places::visit(
            tables,
            base,
            span,
            &|base| code!(span, rt => #rt::has_slices(#hook, #base)),
        );
        Some(quote!((#test)))
    });
    built_in.chain(sliced).collect()
}

/// `sweep` reverses one turn, given its record, the windows and the ports. The code expects the local
/// `count`, which is not zero.
pub fn passes(tables: &Tables, dense: &Dense, turns: &Turns, sweep: TokenStream) -> TokenStream {
    let (here, frame, record) = (Span::call_site(), turns.frame, turns.record());
    let (turn, body) = (frame.turn(), names::local("body", here));
    let records = turns.records.iter().map(|&(slot, _)| slot);
    let lists: Vec<SlotId> = records.chain(turns.windows.iter().copied()).collect();
    let ports = (0..dense.ports.len()).map(|at| port_name(at, here));
    let passes = (0..dense.passes.len()).map(|number| pass(tables, dense, frame, &lists, number));
    let rt = names::runtime(here);
    code!(here =>
        let #body = #rt::after(
            #[inline(always)]
            |#turn: usize, #(#lists: &[_],)* #(mut #ports: #rt::Option<&mut _>),*| { #record #sweep },
            (),
        );
        #(#passes)*
    )
}

/// As [`passes`], for the forward sweep. `sweep` pushes through one turn.
pub fn forwards(tables: &Tables, dense: &Dense, turns: &Turns, sweep: TokenStream) -> TokenStream {
    let (here, frame, record) = (Span::call_site(), turns.frame, turns.record());
    let (turn, count) = (frame.turn(), names::local("count", here));
    let [mut before, mut cuts, mut each, mut after]: [TokenStream; 4] = Default::default();
    for (at, Port { base, moving, access, .. }) in dense.ports.iter().enumerate() {
        let span = moving.as_ref().map_or(here, |step| step.span);
        let (name, rt) = (port_name(at, span), names::runtime(span));
        let visit = |finish: places::Use| places::visit(tables, base, span, finish);
        if let Some(step) = moving {
            let cut = visit(&|base| run_of(base, step, frame));
            cuts.extend(quote!(let mut #name = #cut;));
            each.extend(
                code!(span => let mut #name = #rt::part(#rt::reborrow(&mut #name), #turn);),
            );
        } else {
            let (copy, put) = (
                visit(&|place| quote!(#rt::copy(#place))),
                visit(&|place| quote!(#rt::put(#place, #name))),
            );
            before.extend(quote!(let mut #name = #copy;));
            each.extend(code!(span => let mut #name = #rt::Some(&mut #name);));
            after.extend((*access != Access::Read).then(|| quote!(#put;)));
        }
    }
    code!(here => #before { #cuts for #turn in 0..#count { #record #each #sweep } } #after)
}

/// The pieces of one pass, in the order in which they run.
#[derive(Default)]
struct Pass {
    before: TokenStream,
    /// The slices that a caller may have no adjoint for.
    optional: Vec<Ident>,
    /// These borrow the adjoints until the pass is over.
    cuts: TokenStream,
    /// For each few turns, where the pass goes in lanes.
    narrow: TokenStream,
    arguments: Vec<TokenStream>,
    /// For one slice at a time, since the optimiser cannot tell that they do not overlap.
    flush: Vec<TokenStream>,
    settle: TokenStream,
    after: TokenStream,
}

fn pass(
    tables: &Tables,
    dense: &Dense,
    frame: FrameId,
    lists: &[SlotId],
    number: usize,
) -> TokenStream {
    let here = Span::call_site();
    let (turn, [body, count, few]) =
        (frame.turn(), ["body", "count", "few"].map(|name| names::local(name, here)));
    let (added, is_last) = (&dense.passes[number], number + 1 == dense.passes.len());
    let in_lanes = added.iter().any(|&at| dense.ports[at].moving.is_none());
    let mut pass = Pass::default();
    for (at, Port { base, moving, access, .. }) in dense.ports.iter().enumerate() {
        let span = moving.as_ref().map_or(here, |step| step.span);
        let (name, buffer, rt) =
            (port_name(at, span), names::numbered("buffer", at, span), names::runtime(span));
        if *access == Access::Read && !added.contains(&at) {
            pass.arguments.push(quote!(#rt::None));
            continue;
        }
        let visit = |finish: places::Use| places::visit(tables, base, span, finish);
        let element = code!(span => #rt::part(#rt::reborrow(&mut #name), #turn));
        let start = match (moving, access) {
            (Some(step), _) => {
                pass.narrow
                    .extend(quote!(let mut #name = #rt::part(#rt::reborrow(&mut #name), #few);));
                visit(&|base| run_of(base, step, frame))
            }
            (None, Access::Read) => visit(&|place| code!(span => #rt::lanes(#place))),
            (None, _) => visit(&|place| code!(span => #rt::peek(#place))),
        };
        let is_sink = |root: AdjointId| matches!(tables[root].origin, AdjointOrigin::Sink);
        if moving.is_some() && tables.roots(base).into_iter().any(is_sink) {
            pass.optional.push(name.clone());
        }
        let early = if moving.is_some() { &mut pass.cuts } else { &mut pass.before };
        early.extend(quote!(let mut #name = #start;));
        let argument = match (moving, access) {
            (None, Access::Read) => {
                let total = visit(&|place| code!(span => #rt::carry_lanes(#place, #name)));
                pass.after.extend(quote!(#total;));
                if !tables.roots(base).into_iter().all(|root| tables[root].ty.is_all_f64()) {
                    pass.before.extend(code!(span => let mut #buffer = #rt::Cascade::new(#count);));
                    pass.settle
                        .extend(code!(span => #rt::end_lanes(&mut #buffer, #few.0, &mut #name);));
                }
                quote!(#rt::Some(&mut #name[#turn]))
            }
            (None, _) => quote!(#rt::Some(&mut #rt::peek(#rt::Some(&mut #name)))),
            // Stores wait until the few turns have done their loads, and are then made together.
            (Some(_), Access::Read) if in_lanes => {
                pass.narrow
                    .extend(quote!(let mut #buffer = { let #turn = 0; #rt::lanes(#element) };));
                pass.flush.push(quote!(#rt::carry(#element, #rt::seed(&mut #buffer[#turn]));));
                quote!(#rt::Some(&mut #buffer[#turn]))
            }
            (Some(_), Access::Read) => element,
            (Some(_), Access::Written) if is_last => element,
            (Some(_), _) => code!(span => #rt::Some(&mut #rt::peek(#element))),
        };
        pass.arguments.push(argument);
    }

    let Pass { before, optional, cuts, narrow, arguments, flush, settle, after } = pass;
    let turns = quote!(for #turn in 0..#count { #body(#turn, #(#lists,)* #(#arguments),*) });
    if !in_lanes {
        // A pass that only adds to one slice has nothing to do without it.
        let rewrites = is_last && dense.ports.iter().any(|port| port.access == Access::Written);
        if let ([only], &[at], false) = (&optional[..], &added[..], rewrites)
            && *only == port_name(at, here)
        {
            return quote!({ #before #cuts if #only.is_some() { #turns } });
        }
        // The optimiser takes only so many tests out of a loop. Here it knows the answers.
        if optional.len() > 1 {
            return quote!({ #before #cuts if #(#optional.is_some())&&* { #turns } else { #turns } });
        }
        return quote!({ #before #cuts #turns });
    }
    let rt = names::runtime(here);
    code!(here => {
        #before
        #cuts
        #rt::in_lanes(#count, #[inline(always)] |#turn: usize, #count: usize| {
            let #few = #rt::Span(#turn, #turn + #count);
            #(let #lists = &#lists[#few.0..#few.1];)*
            #narrow
            #turns
            #(for #turn in 0..#count { #flush })*
            #settle
        });
        #after
    })
}
