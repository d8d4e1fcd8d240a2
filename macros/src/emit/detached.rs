//! Functions that record on a tape which they are given, and sweep that record at once.

use super::callees::{Twin, twin_of};
use super::calls::associated_twin;
use crate::hir::ExprPath;
use crate::names::{self, code};
use crate::syntax::options::Modes;
use proc_macro2::{Span, TokenStream};

/// The first argument of the twin of `checkpoint_loop`.
pub fn step(path: &ExprPath, modes: Modes, span: Span) -> TokenStream {
    let [call, state, parameters, at, visit, back, way, first, second] =
        ["call", "state", "parameters", "at", "visit", "back", "way", "sink0", "sink1"]
            .map(|it| names::local(it, span));
    let arguments = code!(span => &mut *#state, #parameters, #at);
    let twin = if path.is_associated() {
        let twin = associated_twin(path, false);
        code!(span => #twin(#arguments, #call.on(#call.tape)))
    } else {
        let Twin { owner, generics, function, .. } = twin_of(&path.path, 3, span);
        code!(span => #owner.twin #generics(#function, #arguments, #call))
    };
    let order = modes.order();
    code!(span, rt => #rt::Step(#path, |#call, #state, #parameters, #at, #visit| {
        let #back = #twin.1;
        #visit(#state, &|#way, #first, #second| {
            #rt::sweep_step::<#order, _>(#back, #way, (#first, #second, #rt::Sink::None));
        });
    }))
}
