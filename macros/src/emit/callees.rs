//! How a call finds its twin.

use crate::ir::{CallOp, Of};
use crate::library::foreign::{self, Candidate};
use crate::library::paths::{is_in_library, last_name};
use crate::library::{Fact, Name, spelling};
use crate::names::{self, code};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Path, PathArguments};

pub fn twin_name(name: &Ident) -> Ident {
    format_ident!("differentiable_{}", name, span = name.span())
}

pub fn twin_named(name: &Ident, is_forward: bool) -> Ident {
    if is_forward {
        format_ident!("forward_{}", twin_name(name), span = name.span())
    } else {
        twin_name(name)
    }
}

pub fn free_twin_name(is_forward: bool, span: Span) -> Ident {
    Ident::new(if is_forward { "forward_twin" } else { "twin" }, names::at(span))
}

/// The runtime's rules have none, and so a user's namesake of one is not asked for its own.
pub fn has_forward_twin(call: &CallOp) -> bool {
    let Some(twin) = call.twin() else { return false };
    match &twin.of {
        Of::Function(path) => last_name(path).is_some_and(|name| {
            library_function(name, call.arguments.len(), call.span).is_none()
                && !matches!(Name::of(name), Name::finish | Name::collected)
                && !(is_only_recorded(Name::of(name)) && is_in_library(path))
                && nested_entry(path).is_none()
        }),
        Of::FloatMethod(..) => false,
        callee => callee.name().is_some_and(|name| {
            !Name::of(name).is(Fact::Ruled) && !spelling::is_nested_entry(name)
        }),
    }
}

fn is_only_recorded(name: Name) -> bool {
    name.is(Fact::OfLanes) || name.is_parallel_loop() || name == Name::joined
}

/// The function beside such an entry point that gives the owner of its twin.
pub fn nested_owner(entry: &Ident) -> Ident {
    format_ident!("differentiable_{}_of_order_2", entry, span = entry.span())
}

/// For `f::grad`. `use` cannot import it, and cannot tell whether `f` is a module.
fn nested_entry(path: &Path) -> Option<Path> {
    let mut path = path.clone();
    let is_nested = path.segments.len() > 1;
    let last = path
        .segments
        .last_mut()
        .filter(|last| is_nested && Name::of(&last.ident).is(Fact::Nests))?;
    *last = nested_owner(&last.ident).into();
    Some(path)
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

/// The runtime's stand-in for a library's function.
struct StandIn {
    stand_ins: TokenStream,
    /// That of the function.
    module: TokenStream,
    needs_ndarray: bool,
}

impl StandIn {
    fn if_present(&self, with: TokenStream, without: TokenStream, span: Span) -> TokenStream {
        match self.needs_ndarray {
            true => code!(span, rt => #rt::if_ndarray!({ #with } { #without })),
            false => with,
        }
    }
}

fn library_function(name: &Ident, arguments: usize, span: Span) -> Option<StandIn> {
    let rt = names::runtime(span);
    if let Some(module) = Name::of(name).find(|fact| match fact {
        Fact::StandIn(count, module) if count == arguments => Some(module.ident(span)),
        _ => None,
    }) {
        let (stand_ins, module) = (code!(span => #rt::functions), code!(span => ::core::#module));
        return Some(StandIn { stand_ins, module, needs_ndarray: false });
    }
    let modules =
        Name::of(name).array_module(arguments)?.into_iter().map(|module| module.ident(span));
    let module = code!(span => #rt::ndarray #(::#modules)*);
    Some(StandIn { stand_ins: code!(span => #rt::array_functions), module, needs_ndarray: true })
}

/// The runtime's module of rules for a crate, and its macro that tests for the feature.
fn rules_of(Candidate { library, .. }: &Candidate, span: Span) -> [TokenStream; 2] {
    let names = [format!("{library}_rules"), format!("if_{library}")];
    names.map(|name| Ident::new(&name, names::at(span))).map(|name| code!(span, rt => #rt::#name))
}

/// The function at `path`, as the twin of `owner` takes it: with a rule, if it is the `candidate`.
/// The path stands once, since only its call can give it generic arguments.
fn identified(path: &Path, owner: &TokenStream, candidate: &Candidate, span: Span) -> TokenStream {
    let [double, single] = candidate.names.each_ref().map(|name| Ident::new(name, names::at(span)));
    let [function, known] = ["function", "known"].map(|name| names::local(name, span));
    let [rules, _] = rules_of(candidate, span);
    code!(span => (match #path {
        #function => {
            use #rules::identity::tiers::*;
            let #known = (#rules::library::#double, #rules::library::#single, #rules::table::#double);
            #rules::identity::compare(#owner, &#function, #known).identified().own_function(#function).0
        }
    }))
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
    let candidate = last_name(path)
        .filter(|_| matches!(generics, Some(PathArguments::None)))
        .and_then(|name| foreign::candidate(&name.to_string(), arguments));
    let unannotated = code!(span, rt => #rt::functions::Unannotated<#arguments>);
    let stand_in = match &standard {
        Some((name, library @ StandIn { stand_ins, .. })) => {
            library.if_present(code!(span => #stand_ins::#name), unannotated, span)
        }
        None if let Some([rules, if_present]) = candidate.as_ref().map(|it| rules_of(it, span)) => {
            code!(span => #if_present!({ #rules::identity::Candidate<#arguments> } { #unannotated }))
        }
        None => unannotated,
    };
    let scoped = |item: TokenStream| {
        code!(span =>
            ({ type #callee = #stand_in; { use #bare as #callee; #item } })
        )
    };
    let generics = match generics {
        Some(PathArguments::AngleBracketed(list))
            if standard.is_none() && !list.args.is_empty() =>
        {
            let written = list.args.iter();
            quote!(::<#(#written,)* _>)
        }
        _ => TokenStream::new(),
    };
    let function = match standard {
        Some((name, ref library @ StandIn { ref stand_ins, ref module, .. })) => {
            let known = code!(span => use #stand_ins::Namesake as _; #callee::#name(#module::#name, #path).0);
            library.if_present(scoped(known), path.to_token_stream(), span)
        }
        None if nested_entry(path).is_some() => path.to_token_stream(),
        None => {
            let owner = scoped(quote!(#callee {}));
            let own = code!(span, rt => #rt::probe(&#owner).own_function(#path).0);
            match &candidate {
                Some(candidate) => {
                    let identified = identified(path, &owner, candidate, span);
                    let [_, if_present] = rules_of(candidate, span);
                    code!(span => #if_present!({ #identified } { #own }))
                }
                None => own,
            }
        }
    };
    if let Some(owner) = nested_entry(path) {
        let message = "cannot differentiate this path; write a closure that calls it";
        let item = syn::Error::new(span, message).into_compile_error();
        return Twin { owner: code!(span => #owner()), item, generics, function };
    }
    Twin {
        owner: scoped(quote!(#callee {})),
        item: scoped(quote!(#callee::twin #generics)),
        generics,
        function,
    }
}
