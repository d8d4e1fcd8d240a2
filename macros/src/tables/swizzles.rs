//! `swizzles!`: the twins of the methods whose names list the entries that they give, as `zyx` does.

use crate::emit::twin_named;
use crate::names;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// The items of a trait, for a vector whose entries have these `letters`.
pub fn swizzles(letters: TokenStream) -> syn::Result<TokenStream> {
    let letters = Vec::from_iter(syn::parse2::<Ident>(letters)?.to_string().chars());
    let (rt, size) = (names::runtime(Span::call_site()), letters.len());
    let mut items = TokenStream::new();
    for (length, other) in [(2, quote!(Vec2)), (3, quote!(Vec3)), (4, quote!(Vec4))] {
        let output = if length == size { quote!(Self) } else { quote!(Self::#other) };
        for number in 0..size.pow(length as u32) {
            let places = Vec::from_iter((0..length).map(|at| number / size.pow(at as u32) % size));
            let name = String::from_iter(places.iter().map(|&at| letters[at]));
            let name = Ident::new(&name, Span::call_site());
            let [twin, forward] = [false, true].map(|it| twin_named(&name, it));
            let companion = names::bounded_receiver(&name);
            let code = places.iter().rev().fold(0_u8, |code, &at| code << 2 | at as u8);
            items.extend(quote! {
                fn #companion(self) -> #rt::Present<#rt::Takes, #rt::Library> { loop {} }
                #[inline(always)]
                fn #twin(self, _: Taking) -> (#output, Picked<Self, #output>) {
                    (self.#name(), Picked::new(#code))
                }
                #[inline(always)]
                fn #forward(self, given: Given<Self>) -> (#output, #rt::Pushed<#output>) {
                    pushed(self.#name(), #code, given)
                }
            });
        }
    }
    Ok(items)
}
