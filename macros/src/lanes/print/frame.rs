//! What stands around any kernel: its module, and the checks of what it has assumed.

use super::kernel;
use crate::lanes::program::{Input, Kind, Lookup, Program};
use crate::lanes::shape::{Integer, Shape};
use crate::names::{self, code};
use crate::proofs;
use crate::syntax::Function;
use crate::types::{Float, Sequence};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use std::collections::BTreeMap;

pub fn runtime(span: Span) -> TokenStream {
    let rt = names::runtime(span);
    code!(span => #rt::lanes)
}

pub fn module(span: Span) -> Ident {
    names::local("lanes", span)
}

/// The contents of a block that has the `items` in a module, and gives an `Option` of what `run` gives.
pub fn around(
    function: &Function,
    program: &Program,
    items: TokenStream,
    run: TokenStream,
    span: Span,
) -> TokenStream {
    let (float, lanes, module) = (program.float, runtime(span), module(span));
    let module = kernel!(mod #module {
        use ::core::prelude::rust_2024::*;
        use #lanes::*;
        mod users { pub use super::super::*; pub type Float = #float; }
        type F = users::Float;
        #items
    });
    let speller = || Speller { float, span, is_in_module: false, generics: Vec::new() };
    let structs = program.structs.iter().map(|it| speller().spell(it, true));
    // An unrolled loop has the same many times.
    let lookups = program.lookups.iter().map(|it| unrivalled(it, float, span));
    let lookups = BTreeMap::from_iter(lookups.map(|it| (it.to_string(), it))).into_values();
    let macros = program.macros.iter().filter_map(proofs::identity);
    let explained = match function.explains {
        true => quote::quote_spanned!(span=> ::core::option::Option::Some((
            ::core::concat!(::core::file!(), ":", ::core::line!()),
            { static ONCE: #lanes::Once = #lanes::Once::new(); &ONCE },
        ))),
        false => code!(span => ::core::option::Option::None),
    };
    code!(span =>
        #module
        #(#macros)*
        #lanes::concluded(#[inline(always)] || {
            use #lanes::OtherTable as _;
            #lanes::require(true #(& #lookups)* #(& !::core::mem::needs_drop::<#structs>())*, #lanes::Obstacle::Type)?;
            #run
        }, #explained)
    )
}

/// The generic parameters and the types of `inputs`.
pub fn signature<'a>(
    program: &Program,
    inputs: impl Iterator<Item = &'a Input>,
    is_in_module: bool,
    span: Span,
) -> (Vec<TokenStream>, Vec<TokenStream>) {
    let mut speller = Speller { float: program.float, span, is_in_module, generics: Vec::new() };
    let types = inputs.map(|input| speller.spell(&input.shape, false)).collect();
    (speller.generics, types)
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
            Shape::Int(_) | Shape::Unseen | Shape::Passed if is_sized => {
                self.parameter(|name| code!(span => #name))
            }
            Shape::Int(_) | Shape::Unseen | Shape::Passed => {
                self.parameter(|name| code!(span => #name: ?::core::marker::Sized))
            }
        }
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
