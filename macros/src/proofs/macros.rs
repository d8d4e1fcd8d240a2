//! Proves that a macro is the one whose expansion was assumed, or that it only reads or panics.

use super::sites::Treatment;
use super::{Prover, identity};
use crate::hir::effects::may_have_effect;
use crate::hir::macros::{self, MacroCall, value_in};
use crate::hir::shapes::{self, unborrowed};
use crate::hir::visit::VisitMut;
use crate::hir::{Expr, Macro, expansions};
use crate::library::MacroKind;
use crate::library::paths::last_name;
use crate::names::{self, code};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

impl Prover<'_> {
    /// Adds the proofs of its arguments to `call`, and returns it with its own if it needs one.
    pub(super) fn macro_call(&mut self, call: &mut Macro, has_end: bool) -> Option<TokenStream> {
        let (name, treatment) =
            (last_name(&call.written.path)?.clone(), self.sites.path(&call.written.path));
        let (span, end) = (name.span(), has_end.then(|| quote!(;)));
        let Some(mut parsed) = call.parsed.clone() else {
            let mut expansion =
                expansions::written_out(call).filter(|_| treatment == Treatment::Rewritten)?;
            self.visit_expr_mut(&mut expansion);
            let identity = identity(&call.written.path);
            return Some(code!(span => ({ #identity #expansion })));
        };
        let earlier = self.proofs;
        let written = parsed.arguments.clone();
        for argument in &mut parsed.arguments {
            self.visit_expr_mut(value_in(argument));
        }
        if self.proofs > earlier {
            call.written.tokens = parsed.tokens();
        }
        let proof = match parsed.kind {
            _ if treatment == Treatment::AsWritten => return None,
            MacroKind::Report if treatment == Treatment::Rewritten => return None,
            MacroKind::Report => Some(only_reads(call, parsed, &written)),
            MacroKind::Panic => return Some(code!(span, rt => #rt::diverges(#call))),
            MacroKind::Repeat => {
                let (identity, clones) =
                    (identity(&call.written.path), self.clones.value(call, false, span));
                return Some(code!(span => ({ #identity #clones })));
            }
            _ => identity(&call.written.path),
        };
        Some(code!(span => ({ #proof #call #end })))
    }
}

/// The call goes into a closure, without those arguments that have effects of their own.
fn only_reads(call: &Macro, mut parsed: MacroCall, written: &[Expr]) -> TokenStream {
    let (span, mut types) = (call.written.bang_token.span, TokenStream::new());
    for (at, (argument, written)) in parsed.arguments.iter_mut().zip(written).enumerate() {
        let written = macros::value_of(written);
        let place = unborrowed(written);
        if may_have_effect(written) && !shapes::is_place(place) {
            let (value, name) = (value_in(argument), names::numbered("type", at, span));
            types.extend(code!(span, rt => let #name = #rt::first_step(&(#value));));
            *value = Expr::verbatim(code!(span => (*#name.place())));
        }
    }
    let (path, arguments) = (call.written.path.to_token_stream(), parsed.tokens());
    code!(span, rt => { #types #rt::only_reads(|| { loop {} #path!(#arguments); }); })
}
