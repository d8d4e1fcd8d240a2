//! What the writers of a body's sweeps share.

use super::doubles::{self, Double};
use super::records::is_borrowed;
use crate::ir::*;
use crate::library::Name;
use crate::names::{self, code};
use crate::opt::captures::{SteadyCapture, steady_captures};
use crate::opt::{Locals, Moves, Steady, Usage};
use crate::syntax::options::Modes;
use crate::syntax::{Function, types};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::collections::HashMap;

pub struct Context<'a> {
    pub function: &'a Function,
    pub tables: &'a Tables,
    pub usage: Usage,
    pub result: AdjointId,
    /// For each frame, the adjoints or tangents that start at zero with it.
    zeros: Vec<Vec<AdjointId>>,
    pub locals: Locals,

    pub moves: Moves<'a>,
    pub held: &'a HashMap<(SegmentId, usize, usize), HeldCopy>,
    pub steady: Steady,
    pub doubles: Vec<Double<'a>>,
    pub captures: Vec<SteadyCapture>,
    /// A span that the user wrote, if adjoints are to be checked.
    pub trace: Option<Span>,
}

/// The `Option` that holds a captured tangent between two turns.
pub fn copy_name(capture: &SteadyCapture) -> Ident {
    names::local(&format!("copy{}_{}", capture.closure.0, capture.at), Span::call_site())
}

impl<'a> Context<'a> {
    pub fn new(function: &'a Function, body: &'a Body, records: bool) -> Self {
        let tables = &body.tables;
        let (usage, steady) = (Usage::of(tables, records), Steady::of(tables));
        let mut zeros = vec![Vec::new(); tables.frames.len()];
        for (id, adjoint) in (0..).map(AdjointId).zip(&tables.adjoints) {
            if let AdjointOrigin::Zero(_) = adjoint.origin {
                zeros[if usage.lasts(id) { FUNCTION } else { adjoint.frame }.0].push(id);
            }
        }
        Context {
            locals: Locals::of(tables, &usage, body.result),
            function,
            tables,
            moves: Moves::of(body, &usage),
            held: &body.held,
            captures: steady_captures(tables, &usage, &steady),
            doubles: doubles::all(tables, &steady),
            steady,
            usage,
            result: body.result,
            zeros,
            trace: function.traces_nan.then(|| function.ident.span()),
        }
    }

    /// Declares the adjoints or tangents of a frame. A sweep that `is_reverse` declares its floats.
    pub fn zeros(&self, frame: FrameId, is_reverse: bool) -> TokenStream {
        let declare = |&id: &AdjointId| match (self.tables[id].ty.float(), self.tables[id].origin) {
            (Some(float), _) => quote!(let mut #id: #float = -0.0;),
            (_, AdjointOrigin::Zero(Some(Pin::Witness(witness)))) => {
                code!(Span::call_site(), rt => let mut #id = #rt::zero(#witness);)
            }
            _ => code!(Span::call_site(), rt => let mut #id = #rt::fresh();),
        };
        let zeros = self.zeros[frame.0].iter();
        let zeros = zeros.filter(|&&id| !(is_reverse && self.locals.is_float(id))).map(declare);
        let is_beside = |it: &&Double| self.tables.frames_around(it.steady).nth(1) == Some(frame);
        let doubles = self.doubles.iter().filter(is_beside).map(|it| it.name.clone());
        let copies = self.captures.iter().filter(|it| it.frame == frame).map(copy_name);
        let copies = copies.chain(doubles).filter(|_| !is_reverse);
        zeros
            .chain(copies.map(|copy| code!(Span::call_site(), rt => let mut #copy = #rt::None;)))
            .collect()
    }

    /// Discards the tangents of a frame's variables and calls.
    pub fn ends(&self, frame: FrameId) -> TokenStream {
        let is_pinned = |&&id: &&AdjointId| {
            matches!(self.tables[id].origin, AdjointOrigin::Zero(Some(Pin::Witness(_))))
        };
        let end = |id| code!(Span::call_site(), rt => #rt::end_scope(&mut #id););
        let reclaim = |capture @ SteadyCapture { closure, step, at, .. }: &SteadyCapture| {
            let copy = copy_name(capture);
            code!(step.span, rt => if #rt::Captures::has(&#closure, #at) {
                #copy = #rt::Some(#rt::take(#rt::part(#rt::Some(&mut #closure), #step)));
            })
        };
        let captures = self.captures.iter().filter(|it| self.tables[it.closure].frame == frame);
        captures.map(reclaim).chain(self.zeros[frame.0].iter().filter(is_pinned).map(end)).collect()
    }

    /// An expression for the pullback of `call`, in a sweep over the record.
    pub fn pullback(&self, call: &CallOp) -> TokenStream {
        let Some((rule, float)) = call.float_operator() else {
            let deref = is_borrowed(self.tables, call.pullback).then(|| code!(call.span => *));
            let pullback = names::numbered("s", call.pullback.0, call.span);
            return quote!(#deref #pullback);
        };
        let kind = match call.result {
            None => quote!(Update),
            Some(_) if rule.is_unary() => quote!(Negate),
            Some(_) => quote!(Operate),
        };
        code!(call.span, rt => #rt::#kind::<#rt::op::#rule, #float>::NEW)
    }

    /// Statements that refuse, by its name, each callee that lacks a mode of the function, and for
    /// each call the function to give its pullback to.
    pub fn mode_checks(&self) -> (TokenStream, HashMap<SlotId, Ident>) {
        let (mut items, mut names, mut checks) = (TokenStream::new(), Vec::new(), HashMap::new());
        let is_generic = !types::generic_names(&self.function.generics_in_scope()).is_empty()
            // In a trait, `Self` is a type parameter.
            || self.function.owner.as_ref().is_some_and(|owner| owner.self_type.is_none());
        let (order, option) = match self.function.modes {
            Modes::Reverse => return (items, checks),
            _ if self.function.is_definition => return (items, checks),
            Modes::Forward => (1_u8, "forward"),
            Modes::Second => (2, "order = 2"),
        };
        for call in self.tables.calls().filter(|call| call.float.is_none()) {
            let name = call.label();
            // These have pullbacks that generic code cannot name. The runtime checks them later.
            if is_generic
                && (call.operator().is_some()
                    || matches!(Name::spelled(&name), Name::from | Name::into | Name::finish))
            {
                continue;
            }
            let number = names.iter().position(|known| *known == name).unwrap_or(names.len());
            let [check, has] =
                ["check", "HasMode"].map(|it| names::numbered(it, number, Span::call_site()));
            if number == names.len() {
                let caller = &self.function.ident;
                let message = format!(
                    "cannot differentiate `{caller}` with `{option}`, since `{name}` lacks that option"
                );
                let note = format!(
                    "add `{option}` to the `#[differentiable]` of `{name}`, or of its `impl` or trait"
                );
                items.extend(code!(Span::call_site(), rt =>
                    #[diagnostic::on_unimplemented(message = #message, label = "called here", note = #note)]
                    pub trait #has {}
                    #[diagnostic::do_not_recommend]
                    impl<__PbAny: #rt::Supports<#order>> #has for __PbAny {}
                    #[inline(always)]
                    pub fn #check(_: &impl #has) {}
                ));
                names.push(name);
            }
            checks.insert(call.pullback, names::numbered("check", number, call.span));
        }
        // In a module, where none of the user's can hide `diagnostic`.
        let module = names::local("modes", Span::call_site());
        let items = (!items.is_empty()).then(|| quote!(mod #module { #items } use #module::*;));
        (items.unwrap_or_default(), checks)
    }
}
