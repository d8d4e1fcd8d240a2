//! How a call finds its twin.

use crate::names::{self, code};
use crate::syntax::arrays;
use crate::syntax::methods::standard_function;
use crate::syntax::shapes::last_name;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Path, PathArguments};

pub fn twin_name(name: &Ident) -> Ident {
    format_ident!("differentiable_{}", name, span = name.span())
}

pub struct Twin {
    /// A value of the struct. The twin is called as its method, since a callee that comes out of a
    /// block gives no types to the closures among its arguments.
    pub owner: TokenStream,
    pub item: TokenStream,
    pub generics: TokenStream,
    /// The twin's first argument.
    pub function: TokenStream,
}

/// For a function that the runtime has a stand-in for: the module of that, and its own.
fn library_function(
    name: &Ident,
    arguments: usize,
    span: Span,
) -> Option<(TokenStream, TokenStream)> {
    let rt = names::runtime(span);
    if let Some(module) = standard_function(name, arguments).map(|module| Ident::new(module, span))
    {
        return Some((code!(span => #rt::functions), code!(span => ::core::#module)));
    }
    let modules = arrays::function(name, arguments)?.iter().map(|module| Ident::new(module, span));
    Some((code!(span => #rt::array_functions), code!(span => #rt::ndarray #(::#modules)*)))
}

/// The twin of the function at `path`.
///
/// `use` imports the struct that `#[differentiable]` put beside the function. If there is none,
/// the outer name shows through, and its twin accepts only arguments that hold no derivative.
pub fn twin_of(path: &Path, arguments: usize, span: Span) -> Twin {
    let mut bare = path.clone();
    let generics = bare.segments.last_mut().map(|last| std::mem::take(&mut last.arguments));
    let callee = Ident::new("__PbCallee", names::at(span));
    let standard =
        last_name(path).and_then(|name| Some((name, library_function(name, arguments, span)?)));
    let stand_in = match &standard {
        Some((name, (stand_ins, _))) => code!(span => #stand_ins::#name),
        None => code!(span, rt => #rt::functions::Unannotated<#arguments>),
    };
    let scoped = |item: TokenStream| {
        code!(span =>
            ({ type #callee = #stand_in; { use #bare as #callee; #item } })
        )
    };
    let generics = match generics {
        Some(PathArguments::AngleBracketed(list)) if standard.is_none() => {
            let written = list.args.iter();
            quote!(::<#(#written,)* _>)
        }
        _ => TokenStream::new(),
    };
    let function = match standard {
        Some((name, (stand_ins, module))) => scoped(
            code!(span => use #stand_ins::Namesake as _; #callee::#name(#module::#name, #path)),
        ),
        None => path.to_token_stream(),
    };
    Twin {
        owner: scoped(quote!(#callee {})),
        item: scoped(quote!(#callee::twin #generics)),
        generics,
        function,
    }
}
