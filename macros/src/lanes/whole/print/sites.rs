//! The sums that a product with the Hessian runs in lanes. Any other sweep takes them turn by turn.

use super::{Printer, adjoint};
use crate::lanes::print::{kernel, named, of_turns};
use crate::lanes::program::Variable;
use crate::lanes::whole::outline::{Argument, Site};
use crate::syntax::Function;
use proc_macro2::TokenStream;

impl Site {
    pub(super) fn function(&self, function: &Function) -> TokenStream {
        of_turns(function, &self.plan, &named("turns_of", self.region.0), function.ident.span())
    }
}

impl Printer<'_> {
    fn tangent_of(&self, sum: Variable) -> Option<Variable> {
        self.tangents.variables.get(&sum).copied()
    }

    /// Its name or that of its tangent, and whether that has an adjoint.
    fn argument(&self, argument: Argument, is_tangent: bool) -> (TokenStream, bool) {
        fn either<T: Copy + Eq + std::hash::Hash>(
            own: T,
            tangents: Option<&std::collections::HashMap<T, T>>,
        ) -> T {
            tangents.and_then(|it| it.get(&own)).copied().unwrap_or(own)
        }
        let (tangents, active) = (is_tangent.then_some(&self.tangents), &self.active);
        match argument {
            Argument::Value(id) => {
                let id = either(id, tangents.map(|it| &it.values));
                (kernel!(#id), active[id])
            }
            Argument::Variable(variable) | Argument::Start(variable) => {
                let variable = either(variable, tangents.map(|it| &it.variables));
                (kernel!(#variable), active.variables[variable.0])
            }
            Argument::Floats(buffer) | Argument::Length(buffer) => {
                let buffer = either(buffer, tangents.map(|it| &it.buffers));
                (kernel!(#buffer), active.buffers[buffer.0])
            }
        }
    }

    pub(super) fn run_in_lanes(&self, site: &Site, by_turns: TokenStream) -> TokenStream {
        let (sums, function) = (named("sums", site.region.0), named("turns_of", site.region.0));
        let arguments = site.arguments.iter().map(|&(argument, is_tangent)| {
            match (argument, is_tangent, self.argument(argument, is_tangent).0) {
                (Argument::Length(_), _, it) => kernel!(&(#it.len() as i64)),
                (Argument::Floats(_), false, it) => kernel!(&#it[..]),
                (Argument::Floats(_), true, it) => kernel!(T::as_floats(&#it[..])),
                (_, false, it) => kernel!(&{ #it }),
                (_, true, it) => kernel!(&{ T::as_floats(&[#it])[0] }),
            }
        });
        let given = Vec::from_iter((0..site.arguments.len()).map(|at| named("given", at)));
        let inputs = (0..self.program.inputs.len()).map(|at| named("input", at));
        let updates = site.sums.iter().enumerate().map(|(at, &sum)| {
            let of_tangents = site.sums.len() + at;
            let tangent = self.tangent_of(sum).into_iter();
            kernel! {
                #sum = sums[#at].total_of_terms();
                #(#tangent = #tangent.plus(no_tangent.filled(sums[#of_tangents].total_of_terms()));)*
            }
        });
        kernel! {
            if const { T::IS_FLOAT } {
                let (#(#given,)*) = (#(#arguments,)*);
                #sums = noted(dispatch!(|simd| #function(simd, #(#inputs,)* #(#given),*)));
            }
            match &#sums { Some(sums) => { #(#updates)* } None => { #by_turns } }
        }
    }

    pub(super) fn reverse_in_lanes(&self, site: &Site, by_turns: TokenStream) -> TokenStream {
        let mut terms = TokenStream::new();
        for of_tangents in site.plan.active_sums() {
            let sum = site.sums[of_tangents - site.sums.len()];
            let seed = |it: Option<Variable>, zero| {
                it.filter(|it| self.active.variables[it.0])
                    .map(adjoint)
                    .map_or(zero, |it| kernel!(#it))
            };
            let (seed, curvature) = (
                seed(self.tangent_of(sum), kernel!(no_adjoint)),
                seed(Some(sum), kernel!(no_curvature)),
            );
            for (number, target) in site.plan.targets.iter().enumerate() {
                let (argument, is_by_tangent) =
                    site.arguments[target.input - self.program.inputs.len()];
                let mut add = |to_tangent, term: TokenStream| {
                    let (name, is_active) = self.argument(argument, to_tangent);
                    let places = match (argument, adjoint(name)) {
                        (Argument::Floats(_), it) => kernel!(#it.iter_mut()),
                        (_, it) => kernel!([&mut #it].into_iter()),
                    };
                    terms.extend(is_active.then(|| kernel! {
                        for (place, &slope) in #places.zip(sums[#of_tangents].slopes_by_row(#number, 0)) {
                            *place = #term;
                        }
                    }));
                };
                if is_by_tangent {
                    add(true, kernel!(#seed.scaled_plus(slope, *place)));
                    add(false, kernel!(#curvature.scaled_plus(slope, *place)));
                } else {
                    add(false, kernel!(no_tangent.filled(slope).curved_plus(#seed, *place)));
                }
            }
        }
        let sums = named("sums", site.region.0);
        kernel!(match &#sums { Some(sums) => { #terms } None => { #by_turns } })
    }
}
