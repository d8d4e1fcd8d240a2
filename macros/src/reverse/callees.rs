//! How a call finds its twin.

use crate::names::{self, code};
use crate::syntax::methods::standard_function;
use crate::syntax::shapes::last_name;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Path, PathArguments};

pub fn twin_name(name: &Ident) -> Ident {
    format_ident!("differentiable_{}", name, span = name.span())
}

/// The twin of the function at `path`, and its first argument, which is that function.
///
/// `use` imports the struct that `#[differentiable]` put beside the function. If there is none,
/// the outer name shows through, and its twin accepts only arguments that hold no derivative.
pub fn twin_of(path: &Path, arguments: usize, span: Span) -> (TokenStream, TokenStream) {
    let mut bare = path.clone();
    let generics = bare.segments.last_mut().map(|last| std::mem::take(&mut last.arguments));
    let callee = Ident::new("__PbCallee", names::at(span));
    let standard =
        last_name(path).and_then(|name| Some((name, standard_function(name, arguments)?)));
    let stand_in = match standard {
        Some((name, _)) => code!(span, rt => #rt::functions::#name),
        None => code!(span, rt => #rt::functions::Unannotated<#arguments>),
    };
    let scoped = |item: TokenStream| {
        code!(span =>
            ({ type #callee = #stand_in; { use #bare as #callee; #item } })
        )
    };
    match (standard, generics) {
        (Some((name, module)), _) => {
            let module = Ident::new(module, span);
            let confirm = code!(span, rt =>
                use #rt::functions::Namesake as _; #callee::#name(::core::#module::#name, #path)
            );
            (scoped(quote!(#callee::twin)), scoped(confirm))
        }
        (None, Some(PathArguments::AngleBracketed(generics))) => {
            let generics = generics.args.iter();
            (code!(span => #bare::twin::<#(#generics,)* _>), path.to_token_stream())
        }
        (None, _) => (scoped(quote!(#callee::twin)), path.to_token_stream()),
    }
}
