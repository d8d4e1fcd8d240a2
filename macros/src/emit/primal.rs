//! Writes the statements that record what the function does as it runs.

use super::calls;
use super::code::without_parentheses;
use super::fused::Fused;
use super::places::choice;
use crate::ir::*;
use crate::names::{self, code};
use crate::opt::Usage;
use crate::syntax::Function;
use crate::syntax::options::Modes;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::cell::RefCell;
use std::collections::HashMap;

pub struct Primal<'a> {
    pub tables: &'a Tables,
    pub usage: &'a Usage,
    pub function: &'a Function,
    /// It pushes tangents as it goes, and records nothing.
    pub fused: Option<&'a Fused<'a>>,
    /// The function that checks the modes of each pullback.
    pub checked: &'a HashMap<SlotId, Ident>,
    /// The distinct `Wanted`s of the operators so far. Those that agree share a `Call`, which rustc
    /// then checks once.
    pub wanted: RefCell<Vec<Wanted>>,
    /// Each by its pullback.
    pub calls: HashMap<SlotId, &'a CallOp>,
}

fn window(pointer: PointerId) -> Ident {
    names::numbered("window", pointer.0, Span::call_site())
}

impl Primal<'_> {
    /// Declares what a frame records. rustc then checks that each is set before it is used.
    pub fn declarations(&self, frame: FrameId) -> TokenStream {
        let mut code = self.fused.map(|fused| fused.declarations(frame)).unwrap_or_default();
        for segment in self.tables.segments_of(frame) {
            for &slot in &self.tables[segment].slots {
                code.extend(match self.tables[slot].kind {
                    SlotKind::Length => quote!(let mut #slot = 0;),
                    SlotKind::Shape => quote!(let mut #slot;),
                    SlotKind::Hook => {
                        let note = self.fused.and_then(|fused| fused.note_use(slot));
                        quote!(let mut #slot = ::core::default::Default::default(); #note)
                    }
                    SlotKind::Saved | SlotKind::Operator | SlotKind::Pullback
                        if self.usage.uses(slot) =>
                    {
                        quote!(let mut #slot;)
                    }
                    _ => continue,
                });
            }
            if self.usage.is_flagged(self.tables, segment) {
                code.extend(code!(Span::call_site(), rt => let mut #segment = #rt::None;));
            }
        }
        for (id, pointer) in (0..)
            .map(PointerId)
            .zip(&self.tables.pointers)
            .filter(|(_, pointer)| pointer.frame == frame)
        {
            let window = pointer.is_windowed().then(|| window(id)).into_iter();
            code.extend(
                (!pointer.sites.is_empty()).then(|| quote!(let mut #id; #(let mut #window;)*)),
            );
        }
        code
    }

    pub fn statements(&self, statements: &[Stmt]) -> TokenStream {
        statements.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&self, statement: &Stmt) -> TokenStream {
        let here = Span::call_site();
        match statement {
            Stmt::Leaf(code) => code.clone(),
            Stmt::Let { pattern, value, otherwise } => {
                let (value, otherwise) = (
                    self.code(if otherwise.is_none() { value.as_statement() } else { value }),
                    otherwise.iter().map(|it| self.code(it)),
                );
                quote!(let #pattern = #value #(else #otherwise)*;)
            }
            Stmt::Expr(code @ Code::Call(slot, _))
                if self.calls[slot].operator().is_some() && self.calls[slot].result.is_none() =>
            {
                let code = without_parentheses(self.code(code));
                quote!(#code;)
            }
            Stmt::Expr(code) => {
                let code = self.code(code.as_statement());
                quote!(#code;)
            }
            Stmt::Save(slot, _)
            | Stmt::For(slot, _)
            | Stmt::Note { slot, .. }
            | Stmt::Select(slot, _)
                if !self.usage.uses(*slot) =>
            {
                TokenStream::new()
            }
            Stmt::Save(slot, value) => quote!(#slot = #value;),
            Stmt::For(_, statement) => statement.clone(),
            Stmt::Note { slot, sequence, value } => {
                let SlotKind::Reloaded { hold, .. } = self.tables[*slot].kind else {
                    return TokenStream::new();
                };
                let hold = super::loops::holder(hold);
                code!(here, rt => #rt::probe(&#sequence).note_read(&#sequence, &mut #hold, #value);)
            }
            Stmt::Select(slot, pointer) => {
                let window = self.tables[*pointer].is_windowed().then(|| window(*pointer));
                quote!(#slot = (#pointer, #window);)
            }
            Stmt::Seal(segment) => self.seal(*segment),
            Stmt::EndTurn(frame) => self.end_turn(*frame),
            Stmt::EndLoop(frame) => self.end_loop(*frame),
            Stmt::Choose(chosen) => match self.tables[*chosen] {
                Choice { pointer, target: Chosen::Same(ref state) } => quote!(#pointer = #state.0;),
                Choice { pointer, target: Chosen::Site(number) } => {
                    let keys =
                        self.tables[pointer].sites[number].iter().flat_map(Place::directions);
                    let choice = choice(self.tables, pointer, number, quote!((#(#keys,)*)), here);
                    quote!(#pointer = #choice;)
                }
            },
            Stmt::Window { pointer, variable, within } => {
                let (window, span) = (window(*pointer), variable.span());
                match within {
                    _ if !self.tables[*pointer].is_windowed() => TokenStream::new(),
                    Some(state) => {
                        code!(span, rt =>
                            #pointer = #state.0;
                            #window = #rt::Window::narrowed(#state.1, &#variable[..]);
                        )
                    }
                    None => code!(span, rt => #window = #rt::Window::over(&#variable[..]);),
                }
            }
        }
    }

    /// The call that has this slot, on arguments that have been written.
    pub(super) fn call(&self, pullback: SlotId, arguments: &[TokenStream]) -> TokenStream {
        let call = self.calls[&pullback];
        let twin = match &call.callee {
            Callee::Operator(operator) => return self.operator(call, operator, arguments),
            Callee::Twin(twin) => twin,
        };
        let (handed, then) = self
            .fused
            .map(|fused| fused.call(pullback, self.opening(pullback)))
            .unwrap_or_default();
        let check = self.check(pullback);
        calls::call(
            call,
            twin,
            arguments,
            self.curving(call.span),
            handed.as_ref(),
            quote!(#check #then),
        )
    }

    /// What makes a `Call` ask for second derivatives, when they are wanted.
    pub(super) fn curving(&self, span: Span) -> Option<TokenStream> {
        (self.function.modes == Modes::Second && self.fused.is_none())
            .then(|| code!(span => .curving()))
    }

    pub(super) fn check(&self, pullback: SlotId) -> Option<TokenStream> {
        let check = self.checked.get(&pullback)?;
        let pullback = names::numbered("s", pullback.0, check.span());
        Some(code!(check.span() => #check(&#pullback);))
    }

    /// The statements that end a segment, for a call that cannot wait until then.
    pub(super) fn opening(&self, pullback: SlotId) -> TokenStream {
        let segment = self.fused.and_then(|fused| fused.opened_by(pullback));
        segment.map(|segment| self.statements(&self.tables[segment].closing)).unwrap_or_default()
    }

    pub(super) fn seal(&self, segment: SegmentId) -> TokenStream {
        let mut code = self.statements(&self.tables[segment].closing);
        code.extend(self.fused.and_then(|fused| fused.seal(segment)));
        let head = self.tables[segment].head;
        if self.tables[head].train.last() == Some(&segment)
            && self.usage.is_flagged(self.tables, head)
        {
            let slots = self.usage.recorded(self.tables, head);
            code.extend(code!(Span::call_site(), rt => #head = #rt::Some((#(#slots,)*));));
        }
        code
    }
}
