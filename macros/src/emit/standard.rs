//! The twins of impls of the standard library's traits. Each goes to a trait of the runtime.

use super::recursion;
use super::signature::{Signature, data_of};
use super::twin::Twin;
use crate::ir::Body;
use crate::library::Name;
use crate::library::operators::{self, Operator};
use crate::library::paths::{self, last_name};
use crate::names::{self, code};
use crate::syntax::roles::{Role, type_arguments};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Path, Type, parse_quote};

/// An impl for the same type as the user's, but for its generics.
pub struct Counterpart {
    /// `None` for an inherent one.
    pub of_trait: Option<TokenStream>,
    pub items: TokenStream,
}

pub fn counterparts(of_trait: &Path, signature: &Signature, body: &Body) -> Vec<Counterpart> {
    let function = signature.function;
    let (span, lifetime) = (function.ident.span(), names::tape_lifetime());
    let (rt, name) = (names::runtime(span), paths::name(of_trait));
    let [call, value, back, kept] =
        ["call", "value", "back", "kept"].map(|name| names::local(name, span));
    let Twin {
        generics,
        parameters,
        predicates,
        statements,
        output,
        result,
        lens: found,
        pullback_type,
    } = Twin::new(signature, body, None);
    let this: Type = parse_quote!(Self);
    let operand = type_arguments(of_trait).next().unwrap_or(&this);
    let counterpart = operators::counterpart(name, operand, Some(&output), &rt);
    let context = quote!(#call: #rt::Call<#lifetime>);
    let guarded =
        |last: &TokenStream| recursion::guarded(signature, body, quote!(#statements #last));
    let block = guarded(&result);
    let twin = |ident: TokenStream| {
        let visibility = (name == Name::Clone).then(|| quote!(#[doc(hidden)] pub));
        code!(span =>
            #[inline]
            #visibility fn #ident #generics(#(#parameters,)* #context) -> (#output, #pullback_type) where #predicates {
                #block
            }
        )
    };
    let one =
        |of_trait: Option<TokenStream>, items: TokenStream| vec![Counterpart { of_trait, items }];
    match (name, operators::of_trait(name)) {
        (_, Some(operator)) => {
            let is_unary = matches!(operator, Operator::Arithmetic(op) if op.is_unary());
            let unary = is_unary.then(|| quote!(#rt::Unary)).into_iter();

            let mut saved = function.parameters.iter().map(|parameter| {
                let (data, ty) = (data_of(parameter), types_of(parameter, operand));
                (
                    quote!(#rt::Differentiable::saved_operand(#data)),
                    quote!(<#ty as #rt::Differentiable>::Saved),
                )
            });
            let [(left, left_type), (right, right_type)] =
                [(); 2].map(|()| saved.next().unwrap_or((quote!(#rt::Whole), quote!(#rt::Whole))));
            // The plain operator is passed only for the sake of the types of literals.
            let plain = match operator {
                Operator::Assigning(_) => quote!(fn(&mut Self, #operand)),
                _ if is_unary => quote!(fn(Self, #rt::Unary) -> #output),
                _ => quote!(fn(Self, #operand) -> #output),
            };

            let twin = code!(span =>
                #[inline]
                fn differentiable_operator #generics(#(#parameters,)* #(_: #unary,)* _: #plain, #context)
                    -> (#output, #rt::Overloaded<#pullback_type, #left_type, #right_type, #is_unary>, #left_type, #right_type)
                {
                    let #kept = (#left, #right);
                    let (#value, #back) = { #block };
                    (#value, #rt::Overloaded(#back, ::core::marker::PhantomData), #kept.0, #kept.1)
                }
            );
            one(counterpart, twin)
        }
        (Name::Sum | Name::Product, _) => {
            let op = if name == Name::Sum { quote!(#rt::op::Add) } else { quote!(#rt::op::Mul) };
            let total = Counterpart {
                of_trait: counterpart,
                items: quote!(type Partial = #rt::Terms<#operand>;),
            };
            let of_trait = Some(quote!(#rt::Reduce<#op, #operand>));
            let twin = twin(quote!(differentiable_reduce));
            vec![
                total,
                Counterpart {
                    of_trait,
                    items: quote!(type Back<#lifetime> = #pullback_type; #twin),
                },
            ]
        }
        (Name::From, _) => {
            let twin = twin(quote!(differentiable_convert));
            one(
                Some(quote!(#rt::Convert<#operand>)),
                quote!(type Back<#lifetime> = #pullback_type; #twin),
            )
        }
        (Name::Clone, _) => {
            let mark = Counterpart { of_trait: Some(quote!(#rt::AnnotatedClone)), items: quote!() };
            vec![Counterpart { of_trait: None, items: twin(quote!(differentiable_clone)) }, mark]
        }
        _ => {
            let Role::Lent { pointee, .. } = &function.result else { return Vec::new() };
            let [this, index] = &function.parameters[..] else { return Vec::new() };
            let (receiver, argument, root, part) =
                (&this.ident, &index.ident, signature.slot(0), &signature.output.slot);
            let (located, lens) =
                (names::local("located", span), quote!(#rt::Lens<#lifetime, #root, #part, false>));
            let key = quote!(#rt::DifferentiableIndex<'_, #lifetime, #operand, #lens>);
            let (method, receiver_type, of_trait) =
                (&function.ident, &this.ty, last_name(of_trait));
            let associated = (name == Name::Index).then(|| quote!(type Output = #pointee;));
            let lifetimes = function.generics.lifetimes();
            let block = guarded(&code!(span => *#located.lens = #found; #value));
            one(
                Some(quote!(::core::ops::#of_trait<#key>)),
                code!(span =>
                    #associated
                    #[inline]
                    fn #method<#(#lifetimes),*>(#receiver: #receiver_type, #located: #key) -> #output {
                        let (#argument, #call) = (#located.index, #located.call);
                        #block
                    }
                ),
            )
        }
    }
}

/// The type that the runtime's trait has for an operand.
fn types_of(parameter: &crate::syntax::Parameter, operand: &Type) -> TokenStream {
    if parameter.ident == "self" { quote!(Self) } else { quote!(#operand) }
}
