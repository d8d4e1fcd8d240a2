//! What an annotated item declares, so that its callers can prove that they mean it.

use crate::names::{self, code, quiet};
use crate::syntax::macros::unraw;
use crate::syntax::owner::{OwnerKind, regrouped};
use crate::syntax::{Function, types};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::{Type, VisRestricted, Visibility};

/// The hidden alias of a free function and its struct.
///
/// `use f` is ambiguous if `f` hides a glob's, and `use self::f` finds no function in a block. In a
/// module that has all of this one's names and a struct `f` besides, the latter cannot fail. That
/// struct marks the function's own.
pub fn alias(function: &Function) -> Option<TokenStream> {
    let Function { visibility, attributes, ident, companion, .. } = function;
    (companion == ident).then_some(())?;
    let (alias, module, quiet) = (names::alias(ident), names::unique("aliases", ident), quiet());
    let from_inside = match visibility {
        Visibility::Inherited => quote!(pub(super)),
        Visibility::Restricted(VisRestricted { path, .. }) => {
            let first = path.segments.first().map(|it| it.ident.to_string());
            let rest = path.segments.iter().skip(usize::from(first.as_deref() == Some("self")));
            match first.as_deref() {
                Some("self" | "super") => quote!(pub(in super #(::#rest)*)),
                _ => quote!(#visibility),
            }
        }
        public => quote!(#public),
    };
    let name = Ident::new_raw(&unraw(ident), names::at(ident.span()));
    Some(code!(ident.span(), rt =>
        #(#attributes)* #quiet #[allow(hidden_glob_reexports, missing_docs)]
        #[allow(missing_copy_implementations, missing_debug_implementations)]
        mod #module {
            pub use super::*;
            #[doc(hidden)]
            pub struct #name {}
            #from_inside use self::#name as #alias;
        }
        #(#attributes)* #[doc(hidden)] #quiet #visibility use #module::#alias;
        #(#attributes)* #quiet impl #rt::Companion for #ident {}
        #(#attributes)* #quiet impl #rt::MarkedBy<#module::#name> for #ident {}
    ))
}

/// The companion of a method, which says how that takes its receiver. Without its visibility.
pub fn receiver(function: &Function) -> TokenStream {
    companion(function, names::receiver(&function.ident), true)
}

/// Those of a trait's method. If the trait has parameters, only a call's arguments may settle them,
/// so the usual lookup must not find one.
pub fn receivers_in_trait(function: &Function) -> Vec<TokenStream> {
    if function.owner.iter().all(|owner| types::generic_names(&owner.generics).is_empty()) {
        return vec![receiver(function)];
    }
    vec![
        companion(function, names::receiver(&function.ident), false),
        companion(function, names::bounded_receiver(&function.ident), true),
    ]
}

fn companion(function: &Function, name: Ident, is_method: bool) -> TokenStream {
    let span = function.ident.span();
    let in_trait = function.owner.as_ref().filter(|it| matches!(it.kind, OwnerKind::Trait(_)));
    let written = function.written.0.receiver().filter(|_| is_method);
    let written = written.map(|it| types::with_lifetimes(&it.ty, "'_"));
    let (parameter, mode) = match written.as_ref().map(types::bare) {
        Some(Type::Reference(borrow)) => {
            let pointee = &borrow.elem;
            let mode = if borrow.mutability.is_some() { quote!(Writes) } else { quote!(Reads) };
            (Some(quote!(&#pointee)), mode)
        }
        ty => (ty.map(|ty| quote!(#ty)), quote!(Takes)),
    };
    let is_borrowed = matches!(written.as_ref().map(types::bare), Some(Type::Reference(_)));
    let sized =
        (in_trait.is_some() && !is_borrowed).then(|| quote!(where Self: ::core::marker::Sized));
    let parameter = parameter.into_iter();
    code!(span, rt =>
        fn #name(#(self: #parameter)*) -> #rt::Present<#rt::#mode, #rt::User> #sized {
            #rt::any_value()
        }
    )
}

/// `code` with the hidden name in place of each `#alias name`, `#namesake name` and `#receiver name`.
pub fn hidden_names(code: TokenStream) -> TokenStream {
    let mut tokens: Vec<TokenTree> = Vec::new();
    for token in code {
        let token = match (token, &tokens[..]) {
            (TokenTree::Group(group), _) => regrouped(&group, hidden_names(group.stream())),
            (TokenTree::Ident(name), [.., TokenTree::Punct(mark), TokenTree::Ident(kind)])
                if mark.as_char() == '#' =>
            {
                let hidden = match kind.to_string().as_str() {
                    "alias" => names::alias,
                    "namesake" => names::namesake,
                    _ => names::receiver,
                };
                tokens.truncate(tokens.len() - 2);
                hidden(&name).into()
            }
            (token, _) => token,
        };
        tokens.push(token);
    }
    tokens.into_iter().collect()
}
