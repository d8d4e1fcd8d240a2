//! Proves that a macro is the one whose expansion was assumed, or that it only reads or panics.

use super::sites::Treatment;
use super::{Prover, identity};
use crate::names::{self, code};
use crate::syntax::effects::may_have_effect;
use crate::syntax::macros::{self, MacroCall, MacroKind};
use crate::syntax::shapes::{self, last_name};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Expr, Macro};

impl Prover {
    /// Adds the proofs of its arguments to `call`, and returns it with its own if it needs one.
    pub(super) fn macro_call(&mut self, call: &mut Macro, has_end: bool) -> Option<TokenStream> {
        let (name, treatment) = (last_name(&call.path)?.clone(), self.sites.path(&call.path));
        let (span, end) = (name.span(), has_end.then(|| quote!(;)));
        let Some(mut parsed) = macros::parse(call) else {
            let mut expansion =
                macros::written_out(call).filter(|_| treatment == Treatment::Rewritten)?;
            self.visit_expr_mut(&mut expansion);
            let identity = identity(&call.path);
            return Some(code!(span => ({ #identity #expansion })));
        };
        let earlier = self.proofs;
        let written = parsed.arguments.clone();
        for argument in &mut parsed.arguments {
            self.visit_expr_mut(value_in(argument));
        }
        if self.proofs > earlier {
            call.tokens = parsed.tokens();
        }
        let proof = match parsed.kind {
            _ if treatment == Treatment::AsWritten => return None,
            MacroKind::Report if treatment == Treatment::Rewritten => return None,
            MacroKind::Report => Some(only_reads(call, parsed, &written)),
            MacroKind::Panic => return Some(code!(span, rt => #rt::diverges(#call))),
            MacroKind::Repeat => {
                let (identity, clones) =
                    (identity(&call.path), self.clones.value(call, false, span));
                return Some(code!(span => ({ #identity #clones })));
            }
            _ => identity(&call.path),
        };
        Some(code!(span => ({ #proof #call #end })))
    }
}

fn value_in(argument: &mut Expr) -> &mut Expr {
    match argument {
        Expr::Assign(named) => &mut named.right,
        value => value,
    }
}

/// The call goes into a closure, without those arguments that have effects of their own.
fn only_reads(call: &Macro, mut parsed: MacroCall, written: &[Expr]) -> TokenStream {
    let (span, mut types) = (call.bang_token.span, TokenStream::new());
    for (at, (argument, written)) in parsed.arguments.iter_mut().zip(written).enumerate() {
        let written = macros::value_of(written);
        let place = if let Expr::Reference(borrow) = written { &borrow.expr } else { written };
        if may_have_effect(written) && !shapes::is_place(place) {
            let (value, name) = (value_in(argument), names::numbered("type", at, span));
            types.extend(code!(span, rt => let #name = #rt::first_step(&(#value));));
            *value = Expr::Verbatim(code!(span => (*#name.place())));
        }
    }
    let (path, arguments) = (call.path.to_token_stream(), parsed.tokens());
    code!(span, rt => { #types #rt::only_reads(|| { loop {} #path!(#arguments); }); })
}
