//! Proves that what is differentiated as a copy runs no `Clone` that was written by hand.

use super::sites::Treatment;
use crate::hir::ExprMethodCall;
use crate::library::{Fact, Name};
use crate::names::{self, code};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

/// The type of each value that is made of clones, and whether by that type's own `clone`.
#[derive(Default)]
pub struct Clones(Vec<(Ident, bool)>);

impl Clones {
    pub fn result(&mut self, call: &ExprMethodCall, treatment: Treatment) -> Option<TokenStream> {
        (treatment != Treatment::AsWritten && call.name.is(Fact::GivesClones))
            .then(|| self.value(call, call.name == Name::clone, call.method.span()))
    }

    pub fn receiver(&mut self, call: &ExprMethodCall, treatment: Treatment) -> Option<TokenStream> {
        (treatment != Treatment::AsWritten && call.name.is(Fact::StoresClones)).then_some(())?;
        let (receiver, witness) = (&call.receiver, self.witness(false, call.method.span()));
        Some(code!(witness.span() => (*#witness.place(&(#receiver)).0)))
    }

    pub fn value(&mut self, value: &dyn ToTokens, is_direct: bool, span: Span) -> TokenStream {
        let witness = self.witness(is_direct, span);
        code!(span => (#witness.value(#value).0))
    }

    fn witness(&mut self, is_direct: bool, span: Span) -> Ident {
        let witness = names::numbered("clones", self.0.len(), span);
        self.0.push((witness.clone(), is_direct));
        witness
    }

    /// Statements for before and for after the body, by when rustc has inferred those types.
    pub fn checks(&self) -> (TokenStream, TokenStream) {
        let check = |(witness, is_direct): &(Ident, bool)| {
            let (span, rt) = (witness.span(), names::runtime(witness.span()));
            (
                code!(span => let #witness = #rt::clones::<#is_direct, _>();),
                code!(span => { use #rt::cloning_tiers::*; #rt::only_copies(#witness.unless_copies().cloning()); }),
            )
        };
        let (before, after): (Vec<_>, Vec<_>) = self.0.iter().map(check).unzip();
        (quote!(#(#before)*), quote!(#(#after)*))
    }
}
