//! The function around a kernel, and what stands in the place of its loop.

use super::updates::{of_map, of_sums};
use super::{Printer, kernel, named, runtime};
use crate::lanes::plan::Plan;
use crate::lanes::program::{Goal, Input, Kind, Lookup};
use crate::lanes::shape::{Integer, Shape};
use crate::names::{self, code};
use crate::proofs;
use crate::syntax::Function;
use crate::syntax::options::Modes;
use crate::types::{Float, Sequence};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;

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

/// Spells the types of inputs, with a parameter for each part that is out of sight.
struct Speller {
    float: Float,
    span: Span,
    is_in_module: bool,
    generics: Vec<TokenStream>,
}

impl Speller {
    fn parameter(&mut self, declare: impl FnOnce(&Ident) -> TokenStream) -> TokenStream {
        let name = Ident::new(&format!("__Pb{}", self.generics.len()), names::at(self.span));
        self.generics.push(declare(&name));
        name.into_token_stream()
    }

    fn spell(&mut self, shape: &Shape, is_sized: bool) -> TokenStream {
        let span = self.span;
        match shape {
            Shape::Float(float) if self.is_in_module && *float == self.float => kernel!(F),
            Shape::Float(float) => float.to_token_stream(),
            Shape::Int(Integer::Named(name)) => name.ident(Span::call_site()).into_token_stream(),
            Shape::Bool => code!(span => bool),
            Shape::Struct(it) => {
                let (module, name) = (self.is_in_module.then(|| code!(span => super::)), &it.name);
                code!(span => #module #name)
            }
            Shape::Tuple(parts) => {
                let parts = parts.iter().map(|it| self.spell(it, true));
                code!(span => (#(#parts,)*))
            }
            Shape::Ref(pointee) => {
                let pointee = self.spell(pointee, false);
                code!(span => &#pointee)
            }
            Shape::Sequence(kind, item, _) => match (kind, self.spell(item, true)) {
                (Sequence::Slice, item) => code!(span => [#item]),
                (Sequence::Vec, item) => code!(span, rt => #rt::alloc::vec::Vec<#item>),
                (Sequence::Array, item) => {
                    let length = self.parameter(|name| code!(span => const #name: usize));
                    code!(span => [#item; #length])
                }
            },
            Shape::Int(_) | Shape::Unseen if is_sized => {
                self.parameter(|name| code!(span => #name))
            }
            Shape::Int(_) | Shape::Unseen => {
                self.parameter(|name| code!(span => #name: ?::core::marker::Sized))
            }
        }
    }
}

fn signature<'a>(
    inputs: impl Iterator<Item = &'a Input>,
    mut speller: Speller,
) -> (Vec<TokenStream>, Vec<TokenStream>) {
    let types = inputs.map(|input| speller.spell(&input.shape, false)).collect();
    (speller.generics, types)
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
        (&plan.program, runtime(span), names::numbered("kernel", number, span));
    let speller =
        |is_in_module| Speller { float: program.float, span, is_in_module, generics: Vec::new() };
    let (float, count) = (program.float, program.sums.len());
    let [simd, inputs, is_curved] =
        ["simd", "inputs", "is_curved"].map(|it| names::local(it, span));

    let given = program.inputs.iter().filter(|it| !it.is_item);
    let (generics, types) = signature(given.clone(), speller(false));
    let mut positions = (0..).map(syn::Index::from);
    let arguments = program.inputs.iter().map(|Input { place, is_item, .. }| match is_item {
        true => code!(span => &#place),
        false => positions.next().map(|at| code!(span => #inputs.#at)).unwrap_or_default(),
    });

    let (inner_generics, inner_types) = signature(program.inputs.iter(), speller(true));
    let parameters = (0..program.inputs.len()).map(|at| named("input", at));
    let body = Printer { plan, program, is_relaxed: function.is_relaxed }.body();
    let module = names::local("lanes", span);
    let structs = program.structs.iter().map(|it| speller(false).spell(it, true));
    let kernel = kernel!(mod #module {
        use ::core::prelude::rust_2024::*;
        use #lanes::*;
        mod users { pub use super::super::*; pub type Float = #float; }
        type F = users::Float;

        #[inline(always)]
        pub(super) fn run<S: Vectors<F>, #(#inner_generics),*>(simd: S, #(#parameters: &#inner_types),*)
            -> Result<[Sum<F>; #count], Obstacle> { #body }
    });
    let lookups = program.lookups.iter().map(|it| unrivalled(it, float, span));
    let macros = program.macros.iter().filter_map(proofs::identity);
    let explained = match function.explains {
        true => quote::quote_spanned!(span=> ::core::option::Option::Some((
            ::core::concat!(::core::file!(), ":", ::core::line!()),
            { static ONCE: #lanes::Once = #lanes::Once::new(); &ONCE },
        ))),
        false => code!(span => ::core::option::Option::None),
    };
    let item = code!(span, rt =>
        #[inline]
        fn #name<#(#generics),*>(#inputs: (#(&#types,)*), #is_curved: bool) -> #rt::Option<[#lanes::Sum<#float>; #count]> {
            #[cfg(not(debug_assertions))]
            #rt::if_std! {{
                #kernel
                #(#macros)*
                return #lanes::concluded((|| {
                    use #lanes::OtherTable as _;
                    #lanes::require(!#is_curved, #lanes::Obstacle::SecondOrder)?;
                    #lanes::require(true #(& #lookups)* #(& !::core::mem::needs_drop::<#structs>())*, #lanes::Obstacle::Type)?;
                    #lanes::dispatch!(|#simd| #module::run(#simd, #(#arguments),*))
                })(), #explained);
            } {}}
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

/// Whether lookup comes to the last step before it would dereference the receiver.
fn unrivalled(
    Lookup { receiver, method, arguments }: &Lookup,
    float: Float,
    span: Span,
) -> TokenStream {
    fn example(shape: &Shape, float: Float, span: Span) -> TokenStream {
        match shape {
            Shape::Sequence(Sequence::Array, item, length) => {
                let (item, length) = (example(item, float, span), length.unwrap_or(3));
                code!(span => [#item; #length])
            }
            shape => {
                let mut speller =
                    Speller { float, span, is_in_module: false, generics: Vec::new() };
                let spelled = speller.spell(shape, true);
                if speller.generics.is_empty() {
                    spelled
                } else {
                    code!(span, rt => #rt::alloc::vec::Vec<#float>)
                }
            }
        }
    }
    let (lanes, receiver, name) =
        (runtime(span), example(receiver, float, span), method.ident(span));
    let argument = |kind: &Kind| match kind {
        Kind::Float => float.to_token_stream(),
        _ if method.is_float_method() => code!(span => i32),
        _ => code!(span => usize),
    };
    let (types, this) =
        (Vec::from_iter(arguments.iter().map(argument)), names::local("receiver", span));
    code!(span, rt => {
        trait __PbLast { fn #name(&mut self, #(_: #types),*) -> #lanes::Unrivalled { #lanes::Unrivalled } }
        impl __PbLast for #receiver {}
        #lanes::is_unrivalled(|mut #this: #receiver| {
            loop {}
            #this.#name(#(#rt::any_value::<#types>()),*)
        })
    })
}
