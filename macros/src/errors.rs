//! Collects refusals, so that one compile reports them all.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    /// `message` says what cannot be differentiated, and then what to do.
    pub fn refuse(&mut self, cause: impl ToTokens, message: &str) {
        self.add(syn::Error::new_spanned(cause, format!("cannot differentiate {message}")));
    }

    pub fn refuse_at(&mut self, span: Span, message: &str) {
        self.add(syn::Error::new(span, format!("cannot differentiate {message}")));
    }

    pub fn add(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    pub fn append(&mut self, mut more: Errors) {
        self.0.append(&mut more.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first message, and its line where the compiler tells that.
    pub fn first(&self) -> (String, String) {
        let first = self.0.first();
        let line = first.filter(|_| proc_macro::is_available()).map(|it| it.span().unwrap().line());
        (
            first.map(ToString::to_string).unwrap_or_default(),
            line.map(|it| format!("line {it}: ")).unwrap_or_default(),
        )
    }

    pub fn into_tokens(self) -> TokenStream {
        self.0.into_iter().map(syn::Error::into_compile_error).collect()
    }
}
