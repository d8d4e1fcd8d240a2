//! Gives the function what a kernel has found.
//!
//! The ordinary passes differentiate this code, and so find the adjoint of each place.

use super::frame::runtime;
use super::walked;
use crate::lanes::plan::{Plan, Step, Target};
use crate::lanes::program::{Destination, Goal};
use crate::names::{self, code};
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;

pub fn of_sums(plan: &Plan, totals: &[(TokenStream, bool)], sums: &[Ident]) -> TokenStream {
    let (swept, mut updates) = (plan.active_sums(), TokenStream::new());
    for (at, (sum, (total, is_count))) in sums.iter().zip(totals).enumerate() {
        let (span, lanes) = (sum.span(), runtime(sum.span()));
        // A kernel has found a maximum only if that is not the value at the start.
        if let Some(Goal::Extremum(_)) = plan.program.goal {
            updates.extend(code!(span, rt => #total = #rt::stop_gradient(#total);));
        }
        let targets = plan.targets.iter().enumerate().filter(|_| swept.contains(&at));
        updates
            .extend(targets.map(|(number, target)| with_slopes(plan, target, number, sum, total)));
        let update = if *is_count { code!(span => counted) } else { code!(span => with_value) };
        updates.extend(code!(span => #total = #lanes::#update(#total, #sum.total_of_terms());));
    }
    updates
}

fn with_slopes(
    plan: &Plan,
    target: &Target,
    number: usize,
    sum: &Ident,
    total: &TokenStream,
) -> TokenStream {
    let (span, dimensions) = (sum.span(), target.dimensions());
    let (lanes, [row, column]) =
        (runtime(span), ["row", "column"].map(|it| names::local(it, span)));
    let indices = [&row, &column].map(ToTokens::to_token_stream);
    let indices = &indices[2 - dimensions..];
    let place =
        |indices| walked(plan.program.inputs[target.input].place.clone(), &target.steps, indices);
    if target.is_flat {
        let rows = place(&[]);
        return code!(span => #total = #lanes::with_slopes(#total, (&#rows[..]).as_flattened(), #sum.slopes_by_row(#number, 0)););
    }
    let slopes = if dimensions == 2 {
        code!(span => #sum.slopes_by_row(#number, #row))
    } else {
        code!(span => #sum.slopes_by_row(#number, 0))
    };
    let update = match place(&indices[..dimensions - usize::from(target.is_sliced)]) {
        place if target.is_sliced => {
            code!(span => #total = #lanes::with_slopes(#total, &#place[..], #slopes);)
        }
        place if dimensions == 0 => {
            code!(span => #total = #lanes::with_slope(#total, &#place, #slopes[0]);)
        }
        // No turn may have read it, and then the array may be too short for it.
        place if target.steps.iter().any(|it| matches!(it, Step::Fixed(_))) => {
            code!(span => for #column in 0..#slopes.len() {
                if #slopes[#column] != 0.0 { #total = #lanes::with_slope(#total, &#place, #slopes[#column]); }
            })
        }
        place => {
            code!(span => for #column in 0..#slopes.len() { #total = #lanes::with_slope(#total, &#place, #slopes[#column]); })
        }
    };
    if dimensions == 2 {
        code!(span => for #row in 0..#sum.rows_of_input(#number) { #update })
    } else {
        update
    }
}

/// Ends with the items, if they are collected.
pub fn of_map(plan: &Plan, destination: Destination, sum: &Ident) -> TokenStream {
    let (span, inputs, float) = (sum.span(), &plan.program.inputs, plan.program.float);
    let (lanes, items) = (runtime(span), names::local("items", span));
    let columns = plan.active_reads().enumerate().map(|(number, (_, place))| {
        let (target, column) =
            (plan.target_of(place).0, code!(span => #sum.column_of_read(#number)));
        let place = &inputs[target.input].place;
        match target.is_sliced {
            true => code!(span => #lanes::with_column(#items, &#place[..], #column)),
            false => code!(span => #lanes::with_scalar_column(#items, &#place, #column)),
        }
    });
    let end = match destination {
        Destination::Collected => code!(span => #items),
        Destination::Pushed(input) => {
            let place = &inputs[input].place;
            code!(span => #place.extend_from_slice(&#items);)
        }
        Destination::Stored(input, _) => {
            let (place, start) = (&inputs[input].place, code!(span => #sum.start_of_store()));
            code!(span => #place[#start..#start + #items.len()].copy_from_slice(&#items);)
        }
    };
    code!(span, rt => let #items: #rt::alloc::vec::Vec<#float> = #sum.items_of_map(); #(let #items = #columns;)* #end)
}
