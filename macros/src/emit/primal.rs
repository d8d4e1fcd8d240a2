//! Writes the code that runs the function, by filling the holes of the lowered code.

use super::fused::Fused;
use super::places::choice;
use super::usage::{Usage, record_of, segments_of};
use super::{calls, closures};
use crate::ir::*;
use crate::names::{self, code, tape};
use crate::syntax::Function;
use crate::syntax::options::Modes;
use crate::syntax::shapes::is_associated;
use crate::vocabulary::operators::Arithmetic;
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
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
    /// The distinct `wanted` bits of the operators so far, by their text. Those that agree share a
    /// `Call`, which rustc then checks once.
    pub wanted: RefCell<Vec<(String, TokenStream)>>,
}

fn window(pointer: PointerId) -> Ident {
    names::numbered("window", pointer.0, Span::call_site())
}

impl Primal<'_> {
    pub fn fill(&self, code: &TokenStream) -> TokenStream {
        let mut filled = Vec::new();
        for token in code.clone() {
            match token {
                TokenTree::Group(group) => {
                    let mut inner = Group::new(group.delimiter(), self.fill(&group.stream()));
                    inner.set_span(group.span());
                    filled.push(inner.into());
                }
                TokenTree::Ident(name) if let Some(hole) = HoleId::named(&name) => {
                    filled.extend(self.hole(&self.tables[hole]))
                }
                token => filled.push(token),
            }
        }
        filled.into_iter().collect()
    }

    /// Declares what a frame records. rustc then checks that each is set before it is used.
    pub fn declarations(&self, frame: FrameId) -> TokenStream {
        let mut code = self.fused.map(|fused| fused.declarations(frame)).unwrap_or_default();
        for segment in segments_of(self.tables, frame) {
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
            let window = pointer.windowed.then(|| window(id)).into_iter();
            code.extend(
                (!pointer.sites.is_empty()).then(|| quote!(let mut #id; #(let mut #window;)*)),
            );
        }
        code
    }

    fn hole(&self, hole: &Hole) -> TokenStream {
        let here = Span::call_site();
        match hole {
            Hole::Save { slot, value } if self.usage.uses(*slot) => {
                let value = self.fill(value);
                quote!(#slot = #value;)
            }
            Hole::Note { slot, sequence, value } if self.usage.uses(*slot) => {
                match self.tables[*slot].kind {
                    SlotKind::Reloaded { hold, .. } => {
                        let hold = holder(hold);
                        code!(here, rt =>
                            #rt::probe(&#sequence).note_read(&#sequence, &mut #hold, #value);
                        )
                    }
                    _ => TokenStream::new(),
                }
            }
            Hole::For { slot, statement } if self.usage.uses(*slot) => statement.clone(),
            Hole::Save { .. } | Hole::Note { .. } | Hole::For { .. } => TokenStream::new(),
            Hole::Seal(segment) => self.seal(*segment),
            Hole::After { value, then } => match (self.fill(value), self.fill(then)) {
                (value, then) if then.is_empty() => value,
                (value, then) => code!(here, rt => #rt::after(#value, { #then })),
            },
            Hole::Before { first, value, keeps_temporaries } => {
                match (self.fill(first), self.fill(value)) {
                    (first, value) if first.is_empty() => value,
                    (first, value) if *keeps_temporaries => {
                        code!(here, rt => #rt::before({ #first }, #value))
                    }
                    (first, value) => quote!(({ #first #value })),
                }
            }
            Hole::Call(call) => {
                let arguments: Vec<TokenStream> =
                    call.arguments.iter().map(|it| self.fill(it)).collect();
                let (handed, then) = self
                    .fused
                    .map(|fused| fused.call(call, self.opening(call.pullback)))
                    .unwrap_or_default();
                let check = self.check(call.pullback);
                calls::call(
                    call,
                    &arguments,
                    self.curving(call.span),
                    handed.as_ref(),
                    quote!(#check #then),
                )
            }
            Hole::Closure(closure) => closures::twin_closure(self.function, closure),
            Hole::Function { path, span } => {
                calls::forwarding_closure(path, is_associated(path), self.function.modes, *span)
            }
            Hole::Operator(operator) => self.operator(operator),
            Hole::Loop(repeat) => self.repeat(repeat),
            Hole::EndTurn(frame) => self.end_turn(*frame),
            Hole::EndLoop(frame) => self.end_loop(*frame),
            Hole::Point(pointer, number) => {
                let keys = self.tables[*pointer].sites[*number].iter().flat_map(Place::keys);
                let choice = choice(self.tables, *pointer, *number, quote!((#(#keys,)*)), here);
                quote!(#pointer = #choice;)
            }
            Hole::Repoint { pointer, state } => quote!(#pointer = #state.0;),
            Hole::Window { pointer, variable, within } => {
                let (window, span) = (window(*pointer), variable.span());
                match within {
                    _ if !self.tables[*pointer].windowed => TokenStream::new(),
                    Some(state) => {
                        code!(span, rt =>
                            #pointer = #state.0;
                            #window = #rt::Window::narrowed(#state.1, &#variable[..]);
                        )
                    }
                    None => code!(span, rt => #window = #rt::Window::over(&#variable[..]);),
                }
            }
            Hole::Selector(pointer) => {
                let window = self.tables[*pointer].windowed.then(|| window(*pointer));
                quote!((#pointer, #window))
            }
        }
    }

    fn shared_call(&self, wanted: &TokenStream, span: Span) -> Ident {
        let (text, mut known) = (wanted.to_string(), self.wanted.borrow_mut());
        let number = known.iter().position(|(known, _)| *known == text).unwrap_or(known.len());
        if number == known.len() {
            known.push((text, wanted.clone()));
        }
        names::numbered("call", number, span)
    }

    /// Declares the `Call`s that the code which has been filled shares.
    pub fn shared_calls(&self) -> TokenStream {
        let (here, tape) = (Span::call_site(), tape());
        let declare = |(number, (_, wanted)): (usize, &(String, TokenStream))| {
            let call = names::numbered("call", number, here);
            code!(here, rt => let #call = <#rt::Call>::new(#tape, #wanted);)
        };
        self.wanted.borrow().iter().enumerate().map(declare).collect()
    }

    /// What makes a `Call` ask for second derivatives, when they are wanted.
    fn curving(&self, span: Span) -> Option<TokenStream> {
        (self.function.modes == Modes::Second && self.fused.is_none())
            .then(|| code!(span => .curving()))
    }

    fn check(&self, pullback: SlotId) -> Option<TokenStream> {
        let check = self.checked.get(&pullback)?;
        let pullback = names::numbered("s", pullback.0, check.span());
        Some(code!(check.span() => #check(&#pullback);))
    }

    /// The statements that end a segment, for a call that cannot wait until then.
    fn opening(&self, pullback: SlotId) -> TokenStream {
        let segment = self.fused.and_then(|fused| fused.opened_by(pullback));
        segment.map(|segment| self.fill(&self.tables[segment].closing)).unwrap_or_default()
    }

    fn seal(&self, segment: SegmentId) -> TokenStream {
        let mut code = self.fill(&self.tables[segment].closing);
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

    fn operator(&self, operator: &OperatorHole) -> TokenStream {
        let OperatorHole { pullback, kept, ref wanted, span, .. } = *operator;
        let operands: Vec<TokenStream> =
            operator.operands.iter().map(|operand| self.fill(operand)).collect();
        let (first, last) = (&operands[0], &operands[operands.len() - 1]);
        let [left, right, value, back] =
            ["left", "right", "value", "back"].map(|name| names::local(name, span));
        let (names, notes) = ([0, 1].map(kept_name), self.fill(&operator.notes));
        let saves = kept.iter().zip(&names).filter_map(|(slot, name)| {
            slot.filter(|&slot| self.usage.uses(slot)).map(|slot| quote!(#slot = #name;))
        });
        let check = self.check(pullback);
        let pushed = self.fused.map(|fused| fused.pushed_at_once(pullback, self.opening(pullback)));
        let then = quote!(#(#saves)* #notes #check #pushed);
        if operator.is_on_floats {
            return on_floats(operator, [first, last], then);
        }
        let (rt, rule) = (names::runtime(span), operator.rule);
        let (call, curving) = (self.shared_call(wanted, span), self.curving(span));
        let in_turn = self.fused.is_some() && self.tables[pullback].frame != FUNCTION;
        let on_turn = in_turn.then(tape).into_iter();
        let call = quote!(#call #(.on(#on_turn))* #curving);
        let binary =
            code!(span => <_ as #rt::Operator<#rt::op::#rule, _, _>>::differentiable_operator);
        let twin = match &operator.symbol {
            Symbol::Unary(op) => {
                code!(span => #binary(#first, #rt::UNARY_OPERAND, |#left, _| #op #left, #call))
            }
            Symbol::Binary(op) => {
                code!(span => #binary(#first, #last, |#left, #right| #left #op #right, #call))
            }
            Symbol::Assigning(op) => code!(span => match (#last,) {
                (#right,) => <_ as #rt::Assignment<#rt::op::#rule, _>>::differentiable_operator(
                    &mut #first, #right, |#left, #right| *#left #op #right, #call,
                ),
            }),
        };
        code!(span => (match (#twin) { (#value, #back, #(#names),*) => { #pullback = #back; #then #value } }))
    }

    fn end_turn(&self, frame: FrameId) -> TokenStream {
        let record = record_of(self.tables, self.usage, frame);
        self.fused.map_or(quote!(#frame.end_turn(#record);), |fused| fused.end(frame))
    }

    fn end_loop(&self, frame: FrameId) -> TokenStream {
        let Some(repeats) = &self.tables[frame].repeats else { return TokenStream::new() };
        let record = self.usage.uses(repeats.record).then_some(repeats.record).into_iter();
        let holds = self.usage.used(&repeats.holds);
        let (holders, seal) = (holds.iter().copied().map(holder), self.seal(repeats.segment));
        let (count, afterwards) = (frame.count(), self.fill(&repeats.afterwards));
        let afterwards =
            (!afterwards.is_empty()).then(|| quote!(let #count = #frame.count(); #afterwards));
        let (lodgers, lodgings): (Vec<_>, Vec<_>) =
            self.usage.lodgers(frame).iter().copied().unzip();
        let records = if self.usage.lodging(repeats).is_some() {
            quote!(#frame.count())
        } else {
            quote!(#frame.finish())
        };
        let freeing = self.fused.and_then(|fused| fused.end_loop(frame));
        quote!(
            #freeing
            #afterwards
            #(#record = #records;)*
            #(#lodgings = #lodgers.finish();)*
            #(#holds = #holders.finish();)*
            #seal
        )
    }

    fn repeat(&self, repeat: &LoopHole) -> TokenStream {
        let (frame, here) = (repeat.frame, Span::call_site());
        let Some(repeats) = &self.tables[frame].repeats else { return TokenStream::new() };
        let (items, expected) = (names::local("items", here), names::local("expected", here));
        let unknown = code!(here, rt => (0_usize, #rt::None::<usize>));
        let (keyword, count) = match &repeat.header {
            Header::Loop => (quote!(loop), unknown),
            Header::While(condition) => (quote!(while #condition), unknown),
            Header::For { pattern, .. } if !repeats.runs_out => {
                (quote!(for #pattern in #items), unknown)
            }
            Header::For { pattern, .. } => {
                (quote!(for #pattern in #items), quote!(::core::iter::Iterator::size_hint(&#items)))
            }
        };
        let (tape, turn, name) = (tape(), frame.turn(), frame.label());
        let holders = self.usage.used(&repeats.holds).into_iter().map(holder);
        let (entry, declarations, body) =
            (self.fill(&repeat.entry), self.declarations(frame), self.fill(&repeat.body));
        let (end_turn, end_loop) = (self.end_turn(frame), self.end_loop(frame));
        // A `break` that a macro hides would skip the record. Inside a labelled block it cannot
        // compile.
        let barrier = label("turn", frame.0);
        let (rt, starting) = (names::runtime(here), self.fill(&repeats.starting));
        let lodgers = self.usage.lodgers(frame).iter().map(|(lodger, _)| lodger);
        let each = quote!(let #turn = #frame.start_turn(););
        let [start, each] = match (self.fused, self.usage.lodging(repeats)) {
            (Some(fused), _) => fused.turns(frame),
            (None, Some(_)) => [quote!(#frame.start_run(#expected);), each],
            (None, None) => [quote!(let mut #frame = #rt::Turns::of(#tape, #expected);), each],
        };
        let mut code = code!(here =>
            #entry
            let #expected = #count;
            #starting
            #start
            #(let mut #lodgers = #rt::Turns::new(#tape, 0);)*
            #(let mut #holders = #rt::Hold::new(#tape, #expected.0);)*
            #rt::after(
                #name: #keyword {
                    #each #declarations #barrier: { #body }; #end_turn
                },
                { #end_loop },
            )
        );
        if let Header::For { items: source, .. } = &repeat.header {
            let source = self.fill(source);
            code = code!(here =>
                match ::core::iter::IntoIterator::into_iter(#source) { #items => { #code } }
            );
        }
        let hoisted = self.fill(&repeats.hoisted);
        quote!({ #hoisted #code })
    }
}

/// The operator as it was written. `then` may name what is kept of its operands.
fn on_floats(
    operator: &OperatorHole,
    [first, last]: [&TokenStream; 2],
    then: TokenStream,
) -> TokenStream {
    let (span, [left, right]) = (operator.span, [0, 1].map(kept_name));
    let [value, place] = ["value", "place"].map(|name| names::local(name, span));
    // Of a dividend the derivative needs the quotient.
    let is_quotient = operator.rule == Arithmetic::Div;
    match &operator.symbol {
        Symbol::Unary(op) if then.is_empty() => quote!((#op #first)),
        Symbol::Binary(op) | Symbol::Assigning(op) if then.is_empty() => quote!((#first #op #last)),
        Symbol::Unary(op) => code!(span => (match #op #first { #value => { #then #value } })),
        Symbol::Binary(op) if is_quotient => code!(span => (match (#first, #last) {
            (#left, #right) => { let #left = #left #op #right; #then #left }
        })),
        Symbol::Binary(op) => {
            code!(span => (match (#first, #last) { (#left, #right) => { #then #left #op #right } }))
        }
        Symbol::Assigning(op) => {
            let [read, write] = [quote!(let #left = *#place;), quote!(*#place #op #right;)];
            let both = if is_quotient { [write, read] } else { [read, write] };
            code!(span => (match (#last, &mut #first) { (#right, #place) => { #(#both)* #then } }))
        }
    }
}

/// The `Hold` that fills a slot when its loop ends.
fn holder(slot: SlotId) -> Ident {
    names::numbered("hold", slot.0, Span::call_site())
}
