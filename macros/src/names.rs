//! The names that generated code uses, and the spans that it carries.

use proc_macro_crate::FoundCrate;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use syn::Member;
use syn::ext::IdentExt;

/// Errors in generated code point at `cause`, while its names resolve as the macro's own.
pub fn at(cause: Span) -> Span {
    Span::mixed_site().located_at(cause)
}

/// A local that the user's code cannot see. Hygiene does not cover constants, hence the prefix.
pub fn local(name: &str, cause: Span) -> Ident {
    Ident::new(&format!("__pb_{name}"), at(cause))
}

pub fn numbered(name: &str, number: usize, cause: Span) -> Ident {
    local(&format!("{name}{number}"), cause)
}

/// The second name of a free function, which no other function hides.
pub fn alias(function: &Ident) -> Ident {
    local(&format!("item_{}", function.unraw()), function.span())
}

/// The companion of a method, which says how that takes its receiver.
pub fn receiver(method: &Ident) -> Ident {
    local(&format!("receiver_{}", method.unraw()), method.span())
}

/// What rustc calls a macro or a trait that is not the library's.
pub fn namesake(name: &Ident) -> Ident {
    Ident::new(&format!("cannot_differentiate_a_namesake_of_{}", name.unraw()), name.span())
}

/// A name that no other item's `owner` gets, so that none hides another that comes through a glob.
pub fn unique(name: &str, owner: &Ident) -> Ident {
    let mut hasher = DefaultHasher::new();
    format!("{owner} {:?} {:?}", owner.span(), Span::mixed_site()).hash(&mut hasher);
    local(&format!("{name}_{:x}", hasher.finish()), owner.span())
}

/// A second one, which is a method even in a generic trait. A bound or a [`verdict`] has to settle
/// that trait's parameters.
pub fn bounded_receiver(method: &Ident) -> Ident {
    local(&format!("bounded_receiver_{}", method.unraw()), method.span())
}

/// The companion of a trait's method that says how far its `impl` was checked.
pub fn verdict(method: &Ident) -> Ident {
    local(&format!("verdict_{}", method.unraw()), method.span())
}

/// The local of a twin that has the type of an error, if the function's proofs have one.
pub fn compiles(cause: Span) -> Ident {
    local("compiles", cause)
}

pub fn tape() -> Ident {
    local("tape", Span::call_site())
}

pub fn tape_lifetime() -> syn::Lifetime {
    syn::Lifetime::new("'__pb_tape", Span::call_site())
}

pub fn is_own(ident: &Ident) -> bool {
    ident.to_string().starts_with("__pb_")
}

/// The inverse of [`numbered`].
pub fn number_of(ident: &Ident, name: &str) -> Option<usize> {
    ident.to_string().strip_prefix("__pb_")?.strip_prefix(name)?.parse().ok()
}

thread_local! {
    static LIBRARY: RefCell<String> = RefCell::new("pullback".into());
}

/// Reads what the user's `Cargo.toml` calls the runtime. An editor keeps this macro loaded for many
/// crates, so each expansion starts with it.
pub fn find_library() {
    LIBRARY.set(match proc_macro_crate::crate_name("pullback") {
        Ok(FoundCrate::Name(name)) => name,
        // In the runtime's own examples, and without cargo.
        Ok(FoundCrate::Itself) | Err(_) => "pullback".into(),
    });
}

/// The path of the runtime.
pub fn library(span: Span) -> TokenStream {
    let name = LIBRARY.with_borrow(|name| Ident::new(name, span));
    quote_spanned!(span=> ::#name)
}

pub fn is_library(name: &Ident) -> bool {
    LIBRARY.with_borrow(|library| name == library)
}

/// The path of the runtime's hidden module.
pub fn runtime(cause: Span) -> TokenStream {
    let span = at(cause);
    let name = LIBRARY.with_borrow(|name| Ident::new(name, span));
    handed_over(quote_spanned!(span=> ::#name::__private))
}

/// The same tokens, already in rustc's hands. proc-macro2 holds back the last tokens of a stream, and
/// would send them over again for each `quote!` that the stream goes into.
fn handed_over(code: TokenStream) -> TokenStream {
    TokenStream::from_iter([code])
}

/// The const argument that stands for a field's or a variant's name, as the runtime's `named` gives
/// it. rustc would check and evaluate each call of that as a body of its own.
pub fn name_key(name: &Ident) -> TokenStream {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    let hash = unmarked(&name.unraw().to_string()).bytes().fold(0xcbf2_9ce4_8422_2325, mix);
    let mut literal = Literal::u64_unsuffixed(hash);
    literal.set_span(at(name.span()));
    literal.into_token_stream()
}

pub fn member_key(member: &Member) -> TokenStream {
    match member {
        Member::Named(name) => name_key(name),
        Member::Unnamed(at) => at.to_token_stream(),
    }
}

/// Like `quote!`, located at a span of the user's, with the runtime's path bound to `$rt`.
macro_rules! code {
    ($cause:expr, $rt:ident => $($tokens:tt)*) => {{
        let $rt = $crate::names::runtime($cause);
        code!($cause => $($tokens)*)
    }};
    ($cause:expr => $($tokens:tt)*) => {
        quote::quote_spanned!($crate::names::at($cause)=> $($tokens)*)
    };
}
pub(crate) use code;

/// Generated code is not the user's to tidy.
pub fn quiet() -> TokenStream {
    handed_over(code!(Span::call_site() => #[allow(
        unused, nonstandard_style, deprecated, private_bounds, private_interfaces, unreachable_pub,
        unreachable_code, unused_qualifications, irrefutable_let_patterns, arithmetic_overflow,
        unconditional_panic, refining_impl_trait, mismatched_lifetime_syntaxes,
        unfulfilled_lint_expectations,
        clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction
    )]))
}

/// Whether the two name one field, though one may be raw or marked.
pub fn is_same_member(a: &Member, b: &Member) -> bool {
    match (a, b) {
        (Member::Named(a), Member::Named(b)) => {
            unmarked(&a.unraw().to_string()) == unmarked(&b.unraw().to_string())
        }
        _ => a == b,
    }
}

/// It stands on both sides of a number, and changes no name's case.
pub const MARK: &str = "__0__";

pub fn unmarked(text: &str) -> String {
    text.split(MARK).step_by(2).collect()
}
