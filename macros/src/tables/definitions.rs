//! `definitions!`: functions of `f64`s that each get one twin, in every mode, and nothing else.

use crate::emit::{Signature, headers, twin::inlining};
use crate::errors::Errors;
use crate::items::passes::differentiate;
use crate::names::{self, code};
use crate::syntax::options::{Modes, Options};
use crate::syntax::scope::Scope;
use crate::syntax::{Function, Source, fragments};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Item, ItemFn};

pub fn definitions(code: TokenStream) -> syn::Result<TokenStream> {
    let mut file: syn::File = syn::parse2(fragments::spelled_out(code))?;
    let (scope, mut errors) = (Scope::default().inside(&file.items), Errors::default());
    let options =
        Options { modes: Modes::Second, is_definition: true, scope, ..Options::default() };
    let items = file.items.iter_mut().map(|item| match item {
        Item::Fn(function) => {
            definition(options.clone(), function, &mut errors).unwrap_or_default()
        }
        item => item.to_token_stream(),
    });
    let (items, errors) = (TokenStream::from_iter(items), errors.into_tokens());
    Ok(quote!(#errors #items))
}

fn definition(options: Options, item: &mut ItemFn, errors: &mut Errors) -> Option<TokenStream> {
    let is_linear = item.attrs.extract_if(.., |it| it.path().is_ident("linear")).count() > 0;
    let source = Source::of(item);
    let (function, body) = differentiate(Function::new(options, source, errors)?, errors)?;
    let signature = Signature::new(&function, &body);
    let (twin, aliases) = (headers::of_function(&signature, &body, false), &signature.aliases);
    let Function { ident, generics, parameters, output, .. } = &function;
    let (names, types): (Vec<_>, Vec<_>) = parameters.iter().map(|it| (&it.ident, &it.ty)).unzip();
    let (arguments, quiet) = (signature.generic_arguments(), names::quiet());
    let kept = if is_linear { quote!(Nothing) } else { quote!(Arguments) };
    let inline = inlining(&function, &body);
    let sinks = code!(ident.span(), rt => (#(#rt::Sink<'a, #types>,)*));
    Some(code!(ident.span(), rt =>
        #inline #quiet #item

        #quiet
        pub struct #ident {}

        #quiet
        const _: () = {
            #aliases
            impl #ident { #twin }

            impl #rt::equivalents::Keeping for #ident {
                type Kept = #rt::equivalents::#kept;
            }

            impl #generics #rt::equivalents::Definition<(#(#types,)*), #output> for #ident {
                #[inline(always)]
                fn pullback<'t>((#(#names,)*): (#(#types,)*), call: #rt::Call<'t>)
                    -> impl for<'a> #rt::Pullback<#output, #sinks>
                {
                    #ident {}.twin(#ident::<#(#arguments),*>, #(#names,)* call).1
                }
            }
        };
    ))
}
