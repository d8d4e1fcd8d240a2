//! The twin of a function with `checkpoint`, which keeps its arguments in place of its record.
//!
//! The first run is recorded too, on a tape that is dropped. The function itself could round
//! otherwise on arrays, and has no slopes to compare with those of a second run.

use super::signature::{Signature, data_of};
use super::twin::Twin;
use crate::library::arrays::Alias;
use crate::names::{self, code};
use crate::syntax::options::Modes;
use crate::syntax::owner::regrouped;
use crate::syntax::{Parameter, Passing, rename_self, types};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Type, parse_quote};

/// What becomes of the arguments.
#[derive(Default)]
struct Copies {
    /// Statements for before the first run, and for before a later one.
    keep: TokenStream,
    restore: TokenStream,
    /// The arguments of each of those.
    first: Vec<TokenStream>,
    later: Vec<TokenStream>,
    /// For each argument that is written, a borrow of it after each of those.
    written_first: Vec<Option<TokenStream>>,
    written_later: Vec<Option<TokenStream>>,
    /// Borrows of the copies.
    kept: Vec<TokenStream>,
}

impl Copies {
    fn add(&mut self, position: usize, parameter: &Parameter) {
        let (ident, span, tape) = (&parameter.ident, parameter.ty.span(), names::tape());
        let [kept, copy] = ["kept", "copy"].map(|name| names::numbered(name, position, span));
        let (mut data, shared) =
            (data_of(parameter), code!(span, rt => &*#rt::Kept::shared(#kept)));
        let writes = parameter.passing == Passing::Mutable;
        self.later.push(match parameter.passing {
            Passing::Value if Alias::of(&parameter.ty) == Some(Alias::View) => {
                data = quote!(&*#ident);
                code!(span => (#shared).view())
            }
            Passing::Value => code!(span, rt => #rt::Kept::owned(#kept)),
            Passing::Shared => shared.clone(),
            Passing::Mutable => {
                self.restore.extend(code!(span, rt => let mut #copy = #rt::Kept::again(#kept);));
                code!(span, rt => &mut *#rt::Kept::mutable(&mut #copy))
            }
        });
        self.keep.extend(code!(span, rt => let #kept = #tape.own_foreign(#rt::Kept::of(#data));));
        self.first.push(if writes { quote!(&mut *#ident) } else { quote!(#ident) });
        self.written_first.push(writes.then_some(data));
        self.written_later.push(writes.then(|| code!(span, rt => &*#rt::Kept::shared(&#copy))));
        self.kept.push(shared);
    }
}

fn fingerprint(parts: impl IntoIterator<Item = TokenStream>, span: Span) -> TokenStream {
    let rt = names::runtime(span);
    parts.into_iter().fold(
        quote!(<#rt::Fingerprint as ::core::default::Default>::default()),
        |so_far, part| quote!(#rt::probe(#part).fingerprint(#part, #so_far)),
    )
}

/// Statements that run the twin on a new `tape`. They declare `value`, `back`, the fingerprint
/// `results`, and that of the `slopes` if the call is `audited`.
fn run(
    signature: &Signature,
    given: &[TokenStream],
    written: &[Option<TokenStream>],
) -> TokenStream {
    let (span, tape) = (signature.function.ident.span(), names::tape());
    let rt = names::runtime(span);
    let [call, value, back, record, results, audited, slopes, seed, sinks] =
        ["call", "value", "back", "record", "results", "audited", "slopes", "seed", "sinks"]
            .map(|it| names::local(it, span));
    let seeded =
        |part: &TokenStream| quote!(#rt::Audited::audit_seed(#rt::probe(#part).filled(#part, 0.0)));
    let starts = written.iter().map(|it| it.as_ref().map_or(quote!(#rt::fresh()), seeded));
    let (positions, slots): (Vec<_>, Vec<_>) =
        (0..given.len()).map(|at| (at, signature.slot(at))).unzip();
    let adjoints = Vec::from_iter(positions.iter().map(|&at| names::numbered("trial", at, span)));
    let (seed_type, of_value) = (signature.output.tangent(), seeded(&quote!(&#value)));
    let pull = match signature.function.modes {
        Modes::Reverse => quote!(#back(#seed, #sinks)),
        _ => quote!((#back.0)(#rt::Way::Pull(#seed, #rt::None), #sinks)),
    };
    let arrived = fingerprint(written.iter().flatten().cloned().chain([quote!(&#value)]), span);
    let nothing = fingerprint([], span);
    code!(span =>
        let #tape = #rt::tape_within(#call.tape);
        let (#value, #back) = #record(#call.on(&#tape), #(#given),*);
        let #results = #arrived;
        let mut #slopes = #nothing;
        if #audited {
            let #seed: #seed_type = #of_value;
            #(let mut #adjoints: #rt::Owned<#slots> = #starts;)*
            let #sinks = (#(#rt::audit_sink::<#slots>(#call, #positions, &mut #adjoints),)*);
            #rt::auditing(|| #pull);
            #(#slopes = #rt::Audited::noted_in(#adjoints, #slopes);)*
        }
    )
}

pub fn recomputing(signature: &Signature, twin: Twin) -> Twin {
    let function = signature.function;
    let (span, tape) = (function.ident.span(), names::tape());
    let rt = names::runtime(span);
    let [call, value, back, record, first, way, sinks] =
        ["call", "value", "back", "record", "first", "way", "sinks"]
            .map(|it| names::local(it, span));
    let [results, audited, slopes, sources] =
        ["results", "audited", "slopes", "sources"].map(|it| names::local(it, span));
    let mut copies = Copies::default();
    function.parameters.iter().enumerate().for_each(|(at, parameter)| copies.add(at, parameter));
    let Copies { keep, restore, first: given, later, written_first, written_later, kept } = copies;
    let (once, again) =
        (run(signature, &given, &written_first), run(signature, &later, &written_later));
    let recording = recording(signature, &twin, &record);
    let statements = code!(span =>
        use #rt::{NoFingerprint as _, Otherwise as _};
        let #tape = #call.tape;
        #recording
        #keep
        let #audited = #rt::audits_call(#record as *const (), #tape);
        let (#value, #first) = { #once (#value, (#results, #slopes)) };
    );
    let [other_result, other_slopes] =
        ["gave another result", "had other slopes"].map(|it| format!("`{}` {it}", function.ident));
    let (seed, arguments) = (signature.output.tangent(), fingerprint(kept, span));
    let rerun = code!(span =>
        #restore
        #again
        let #sources = || #arguments;
        #first.0.expect_again(#results, #other_result, #sources);
        #first.1.expect_again(#slopes, #other_slopes, #sources);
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
