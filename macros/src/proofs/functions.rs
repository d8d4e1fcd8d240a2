//! Proves that a path names the function or the constructor that it was taken for.

use super::sites::{Sites, Treatment};
use crate::hir::ExprPath;
use crate::library::paths::{self, imported, last_name, owner_name};
use crate::library::{Name, operators};
use crate::names::{self, code};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Path;

/// An expression with the value of `path`, which compiles only if that is the item it seems to be.
pub fn callee(path: &ExprPath, sites: &Sites) -> Option<TokenStream> {
    let name = last_name(&path.path).filter(|_| path.qself.is_none())?;
    match sites.path(&path.path) {
        Treatment::AsWritten => None,
        Treatment::Constructed(arguments) => constructor(path, name, arguments),
        treatment if let Some(known) = known(&path.path, name, treatment) => {
            Some(code!(name.span(), rt => (#rt::known(#known, #path).0)))
        }
        Treatment::Twinned if !path.is_associated() => annotated(path, name),
        _ => None,
    }
}

/// The library function whose meaning the macro has assumed. One with a stand-in is proved by that.
fn known(path: &Path, name: &Ident, treatment: Treatment) -> Option<TokenStream> {
    let (span, owner) = (name.span(), owner_name(path));
    let (rt, is_rewritten) = (names::runtime(span), treatment == Treatment::Rewritten);
    let is_interpreted = treatment == Treatment::Interpreted;
    Some(match (owner, Name::of(name)) {
        (_, Name::stop_gradient) if is_interpreted => quote!(#rt::stop_gradient),
        (_, Name::drop) if is_interpreted => code!(span => ::core::mem::drop),
        (Name::mem, Name::swap) if is_rewritten => code!(span => ::core::mem::swap),
        (Name::rayon, Name::join) if is_rewritten => code!(span => #rt::rayon_join),
        (Name::Vec, Name::from_iter) if is_rewritten => {
            code!(span => #rt::alloc::vec::Vec::from_iter)
        }
        (Name::Zip, _) if is_rewritten && matches!(Name::of(name), Name::from | Name::indexed) => {
            code!(span => #rt::ndarray::Zip::#name)
        }
        (Name::Float, _) if Name::of(name).is_float_method() => code!(span => #rt::Float::#name),
        (Name::f32 | Name::f64, _) if Name::of(name).is_float_method() => {
            let float = paths::owner(path);
            code!(span => <#float>::#name)
        }
        _ if is_rewritten && operators::of_trait(owner).is_some() => {
            let operator = owner.ident(span);
            code!(span => ::core::ops::#operator::#name)
        }
        _ => return None,
    })
}

/// A function and its struct come through a glob together, and then a plain function can hide the
/// one and not the other. Their hidden alias comes too, and nothing hides that.
fn annotated(path: &ExprPath, name: &Ident) -> Option<TokenStream> {
    let (span, bare, alias) = (name.span(), imported(&path.path), names::alias(name));
    (!paths::may_be_entry_point(&bare)).then_some(())?;
    let mut module = bare.clone();
    module.segments.pop();
    let module = if module.segments.is_empty() { code!(span => self::) } else { quote!(#module) };
    // A tuple struct may have parameters, and then no alias can name it.
    if paths::may_be_constructor(&bare) {
        let aliased = code!(span => { use #bare as #alias; { use #module *; #alias } });
        return Some(code!(span, rt => (#rt::Annotated(#aliased).confirm(#path).0)));
    }
    let named = Ident::new("__PbCallee", names::at(span));
    Some(code!(span, rt => ({
        type #alias = #rt::NoCompanion;
        {
            use #bare as #alias;
            type #named = #alias;
            {
                use {#module *, #rt::{MarkedCompanions as _, OtherCompanions as _}};
                #rt::companions::<#named, #alias>().aliased_function(#alias)
            }
        }
    }.confirm(#path).0)))
}

/// Only a constructor is also a pattern.
fn constructor(path: &ExprPath, name: &Ident, arguments: usize) -> Option<TokenStream> {
    (name != "Self").then_some(())?;
    let span = name.span();
    let [function, matched] = ["function", "matched"].map(|name| names::local(name, span));
    let blanks = vec![code!(span, rt => #rt::any_value()); arguments];
    let made = quote!(#function(#(#blanks),*));
    let proof = if path.is_free_constructor() {
        // Here rustc would speak of patterns, so the type of the same name is compared instead.
        let (bare, named) = (imported(&path.path), Ident::new("__PbBuilt", names::at(span)));
        let in_sight = super::in_sight(&bare);
        code!(span, rt =>
            let #matched = #rt::any_value();
            {
                type #named = #rt::NoCompanion;
                #in_sight
                { use #bare as #named; if let #named { .. } = #matched {} }
            }
            #rt::constructed(&#matched, &#made);
        )
    } else {
        code!(span => if let #path(..) = #made {})
    };
    Some(code!(span => (match #path { #function => { #proof #function } })))
}
