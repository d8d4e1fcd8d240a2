//! The function around a kernel, and what stands in the place of its loop.

use super::updates::{of_map, of_sums};
use super::{Printer, frame, kernel, named};
use crate::lanes::plan::Plan;
use crate::lanes::program::{Goal, Input};
use crate::names::{self, code};
use crate::syntax::Function;
use crate::syntax::options::Modes;
use proc_macro2::{Ident, Span, TokenStream};

pub struct Site {
    /// The kernel's function.
    pub item: TokenStream,
    /// Gives `None`, or an array with each sum.
    pub call: TokenStream,
    /// For that array.
    pub pattern: TokenStream,
    /// Gives each total its value and its slopes.
    pub updates: TokenStream,
}

/// The kernel itself, for its module.
pub fn of_turns(function: &Function, plan: &Plan, name: &Ident, span: Span) -> TokenStream {
    let (program, count) = (&plan.program, plan.program.sums.len());
    let (generics, types) = frame::signature(program, program.inputs.iter(), true, span);
    let parameters = (0..types.len()).map(|at| named("input", at));
    let body = Printer { plan, program, is_relaxed: function.is_relaxed }.body();
    kernel! {
        #[inline(always)]
        pub(super) fn #name<S: Vectors<F>, #(#generics),*>(simd: S, #(#parameters: &#types),*)
            -> Result<[Sum<F>; #count], Obstacle> { #body }
    }
}

/// `totals` are the variables that hold the sums, each with whether it is an integer.
pub fn site(
    function: &Function,
    plan: &Plan,
    totals: &[(TokenStream, bool)],
    number: usize,
    span: Span,
) -> Site {
    let (program, lanes, name) =
        (&plan.program, frame::runtime(span), names::numbered("kernel", number, span));
    let (float, count, module) = (program.float, program.sums.len(), frame::module(span));
    let [simd, inputs, is_curved] =
        ["simd", "inputs", "is_curved"].map(|it| names::local(it, span));

    let given = program.inputs.iter().filter(|it| !it.is_item);
    let (generics, types) = frame::signature(program, given.clone(), false, span);
    let mut positions = (0..).map(syn::Index::from);
    let arguments = program.inputs.iter().map(|Input { place, is_item, .. }| match is_item {
        true => code!(span => &#place),
        false => positions.next().map(|at| code!(span => #inputs.#at)).unwrap_or_default(),
    });
    let turns = named("turns_of", 0);
    let run = code!(span =>
        #lanes::require(!#is_curved, #lanes::Obstacle::SecondOrder)?;
        #lanes::dispatch!(|#simd| #module::#turns(#simd, #(#arguments),*))
    );
    let body = frame::around(function, program, of_turns(function, plan, &turns, span), run, span);
    let item = code!(span, rt =>
        #[inline]
        fn #name<#(#generics),*>(#inputs: (#(&#types,)*), #is_curved: bool) -> #rt::Option<[#lanes::Sum<#float>; #count]> {
            #[cfg(not(debug_assertions))]
            #rt::if_std! {{ return { #body }; } {}}
            #rt::None
        }
    );

    let (places, tape) = (given.map(|it| &it.place), names::tape());
    let is_curved = if function.modes == Modes::Second {
        code!(span => #lanes::is_curved(#tape))
    } else {
        code!(span => false)
    };
    let sums = Vec::from_iter((0..count).map(|at| names::numbered("sum", at, span)));
    let updates = match program.goal {
        Some(Goal::Map(destination)) => of_map(plan, destination, &sums[0]),
        _ => of_sums(plan, totals, &sums),
    };
    Site {
        item,
        call: code!(span, rt => #name(#rt::stop_gradient((#(&#places,)*)), #is_curved)),
        pattern: code!(span => [#(#sums),*]),
        updates,
    }
}
