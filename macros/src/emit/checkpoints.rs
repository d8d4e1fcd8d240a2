//! The twin of a function with `checkpoint`, which keeps its arguments in place of its record.
//!
//! The first run is recorded too, on a tape that is dropped. The function itself could round
//! otherwise on arrays, and then no comparison of bits would show that a second run went astray.

use super::signature::{Signature, data_of};
use super::twin::Twin;
use crate::names::{self, code};
use crate::syntax::options::Modes;
use crate::syntax::owner::regrouped;
use crate::syntax::{Parameter, Passing, rename_self, types};
use crate::vocabulary::arrays::Alias;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Type, parse_quote};

/// What becomes of the arguments.
#[derive(Default)]
struct Copies {
    /// Statements for before the first run, for after it, and for before a later one.
    keep: TokenStream,
    write_back: TokenStream,
    restore: TokenStream,
    /// The arguments of each of those.
    first: Vec<TokenStream>,
    later: Vec<TokenStream>,
    /// Borrows of what each has written.
    written_first: Vec<TokenStream>,
    written_later: Vec<TokenStream>,
}

impl Copies {
    fn add(&mut self, position: usize, parameter: &Parameter) {
        let (ident, span, tape) = (&parameter.ident, parameter.ty.span(), names::tape());
        let (kept, alias) = (names::numbered("kept", position, span), Alias::behind(&parameter.ty));
        let mut data = data_of(parameter);
        let later = match (parameter.passing, alias) {
            (Passing::Value, Some(Alias::View)) => {
                data = quote!(&*#ident);
                code!(span, rt => #rt::Kept::shared(&#kept).view())
            }
            (Passing::Value, _) => code!(span, rt => #rt::Kept::owned(&#kept)),
            (Passing::Shared, _) => code!(span, rt => #rt::Kept::shared(&#kept)),
            (Passing::Mutable, _) => {
                self.restore.extend(code!(span, rt => let mut #kept = #rt::Kept::again(#kept);));
                self.written_first.push(data.clone());
                self.written_later.push(code!(span, rt => #rt::Kept::shared(&#kept)));
                code!(span, rt => #rt::Kept::mutable(&mut #kept))
            }
        };
        self.keep.extend(code!(span, rt => let #kept = #tape.own(#rt::Kept::of(#data));));
        self.first.push(match (parameter.passing, alias) {
            // A copy has no gaps, and the order of a sum depends on those.
            (Passing::Mutable, Some(Alias::Ref)) => {
                let copy = names::numbered("copy", position, span);
                self.keep.extend(code!(span, rt => let mut #copy = #rt::Kept::owned(#kept);));
                self.write_back.extend(code!(span => #ident.assign(&#copy);));
                quote!(&mut #copy)
            }
            (Passing::Mutable, _) => quote!(&mut *#ident),
            (_, Some(Alias::View | Alias::Ref)) => later.clone(),
            _ => quote!(#ident),
        });
        self.later.push(later);
    }
}

pub fn recomputing(signature: &Signature, twin: Twin) -> Twin {
    let function = signature.function;
    let (span, tape) = (function.ident.span(), names::tape());
    let rt = names::runtime(span);
    let [call, value, back, record, first, way, sinks] =
        ["call", "value", "back", "record", "first", "way", "sinks"]
            .map(|it| names::local(it, span));
    let mut copies = Copies::default();
    function.parameters.iter().enumerate().for_each(|(at, parameter)| copies.add(at, parameter));
    let Copies { keep, write_back, restore, first: given, later, written_first, written_later } =
        copies;
    let fingerprint = |written: Vec<TokenStream>| {
        let parts = written.into_iter().chain([quote!(&#value)]);
        parts.fold(
            quote!(<#rt::Fingerprint as ::core::default::Default>::default()),
            |so_far, part| quote!(#rt::probe(#part).fingerprint(#part, #so_far)),
        )
    };
    let (arrived, again) = (fingerprint(written_first), fingerprint(written_later));
    let recording = recording(signature, &twin, &record);
    let new_tape = code!(span => let #tape = <#rt::Tape as ::core::default::Default>::default(););
    let statements = code!(span =>
        use #rt::NoFingerprint as _;
        let #tape = #call.tape;
        #recording
        #keep
        let #value = { #new_tape #record(#call.on(&#tape), #(#given),*).0 };
        #write_back
        let #first = #arrived;
    );
    let (name, seed) = (format!("`{}`", function.ident), signature.output.tangent());
    let rerun = code!(span =>
        #new_tape
        #restore
        let (#value, #back) = #record(#call.on(&#tape), #(#later),*);
        #first.expect_again(#again, #name);
    );
    let slots = (0..function.parameters.len()).map(|at| signature.slot(at));
    let given = quote!(#sinks: (#(#rt::Sink<'_, #slots>,)*));
    let pullback = match function.modes {
        Modes::Reverse => {
            code!(span => #tape.keep(move |#way: #seed, #given| { #rerun #back(#way, #sinks) }))
        }
        _ => code!(span => #rt::Swept(#tape.keep(
            move |#way: #rt::Way<'_, #seed>, #given| { #rerun (#back.0)(#way, #sinks) }
        ))),
    };
    let pullback_type = &twin.pullback_type;
    let result = code!(span => { let #back: #pullback_type = #pullback; (#value, #back) });
    Twin { statements, result, ..twin }
}

/// Declares `name` as the ordinary twin, for a tape of any lifetime.
fn recording(signature: &Signature, twin: &Twin, name: &Ident) -> TokenStream {
    let (Twin { statements, result, output, pullback_type, .. }, function) =
        (twin, signature.function);
    let span = function.ident.span();
    let inputs = function.parameters.iter().map(|parameter| {
        let data = parameter.data_type();
        match parameter.passing {
            Passing::Value if Alias::of(data).is_some() => types::with_lifetimes(data, "'_"),
            Passing::Value => data.clone(),
            Passing::Shared => parse_quote!(&#data),
            Passing::Mutable => parse_quote!(&mut #data),
        }
    });
    let inputs: Vec<Type> = inputs.collect();
    let (call, idents) =
        (names::local("call", span), function.parameters.iter().map(|it| &it.ident));
    let closure = quote!(|#call, #(#idents),*| { #statements #result });
    let closure = on_tape(rename_self(closure, &names::local("self", span)), "_");
    let pullback_type = on_tape(pullback_type.clone(), "__pb_own");
    code!(span, rt =>
        let #name: for<'__pb_own> fn(#rt::Call<'__pb_own>, #(#inputs),*) -> (#output, #pullback_type) =
            #closure;
    )
}

/// Gives the tape's lifetime another name.
fn on_tape(code: TokenStream, name: &str) -> TokenStream {
    let (tape, mut is_lifetime) = (names::tape_lifetime().ident, false);
    let rename = |token: TokenTree| {
        let is_quote = matches!(&token, TokenTree::Punct(it) if it.as_char() == '\'');
        match (std::mem::replace(&mut is_lifetime, is_quote), token) {
            (_, TokenTree::Group(group)) => regrouped(&group, on_tape(group.stream(), name)),
            (true, TokenTree::Ident(it)) if it == tape => Ident::new(name, it.span()).into(),
            (_, token) => token,
        }
    };
    code.into_iter().map(rename).collect()
}
