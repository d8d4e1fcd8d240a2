//! What the writers of a body's sweeps share.

use super::moves::Moves;
use super::usage::{Usage, is_borrowed};
use crate::ir::*;
use crate::names::{self, code};
use crate::syntax::options::Modes;
use crate::syntax::shapes::last_name;
use crate::syntax::{Function, types};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::{HashMap, HashSet};

pub struct Context<'a> {
    pub function: &'a Function,
    pub tables: &'a Tables,
    pub usage: Usage,
    pub result: AdjointId,
    /// For each frame, the statements that declare its adjoints or tangents.
    zeros: Vec<Vec<(AdjointId, TokenStream)>>,
    /// The adjoints of floats that one operation on floats makes, and the next one uses.
    pub operands: HashSet<AdjointId>,
    /// Where each adjoint is first mentioned, unless a pointer can reach it.
    first_mentions: HashMap<AdjointId, (FrameId, &'a Op)>,
    /// For each frame, the statements that discard the tangents of its variables and calls.
    pub ends: Vec<TokenStream>,
    pub moves: Moves,
    /// A span that the user wrote, if adjoints are to be checked.
    pub trace: Option<Span>,
    pub callers: HashMap<SlotId, &'a Hole>,
    /// The adjoints of the results of operators.
    operated: HashSet<AdjointId>,
}

impl<'a> Context<'a> {
    pub fn new(function: &'a Function, body: &'a Body, records: bool) -> Self {
        let (tables, here) = (&body.tables, Span::call_site());
        let usage = Usage::of(tables, records);
        let mut zeros = vec![Vec::new(); tables.frames.len()];
        let mut ends = vec![TokenStream::new(); tables.frames.len()];
        for (id, adjoint) in (0..).map(AdjointId).zip(&tables.adjoints) {
            let frame = if usage.lasts(id) { FUNCTION } else { adjoint.frame };
            let zero = match adjoint.origin {
                AdjointOrigin::Zero(_) if let Some(float) = adjoint.ty.float() => {
                    quote!(let mut #id: #float = -0.0;)
                }
                AdjointOrigin::Zero(Some(Pin::Witness(witness))) => {
                    ends[frame.0].extend(code!(here, rt => #rt::end_scope(&mut #id);));
                    code!(here, rt => let mut #id = #rt::zero(#witness);)
                }
                AdjointOrigin::Zero(_) => code!(here, rt => let mut #id = #rt::fresh();),
                AdjointOrigin::Seed | AdjointOrigin::Sink => continue,
            };
            zeros[frame.0].push((id, zero));
        }
        let result_of_operator = |op: &Op| match op {
            Op::Call(CallOp { operands: Some(_), result, .. }) => *result,
            _ => None,
        };
        let ops = tables.segments.iter().flat_map(|segment| &segment.ops);
        let mut first_mentions = HashMap::new();
        for Segment { ops, frame, .. } in &tables.segments {
            let mentions =
                ops.iter().flat_map(|op| op.places().into_iter().map(move |it| (it, op)));
            for (place, op) in mentions {
                if let Root::Adjoint(root) = place.root
                    && !usage.lasts(root)
                {
                    first_mentions.entry(root).or_insert((*frame, op));
                }
            }
        }
        Context {
            operands: operands(tables, &usage),
            first_mentions,
            operated: ops.filter_map(result_of_operator).collect(),
            function,
            tables,
            moves: Moves::of(tables, &usage),
            usage,
            result: body.result,
            zeros,
            ends,
            trace: function.traces_nan.then(|| function.ident.span()),
            callers: tables.callers(),
        }
    }

    /// Declares the adjoints or tangents of a frame. A sweep that `binds` the operands' needs none.
    pub fn zeros(&self, frame: FrameId, binds: bool) -> TokenStream {
        let is_declared = |(id, _): &&(AdjointId, _)| !(binds && self.operands.contains(id));
        self.zeros[frame.0].iter().filter(is_declared).map(|(_, zero)| zero.clone()).collect()
    }

    /// Whether `store` gives a variable its first value, so that nothing reads its adjoint later.
    pub fn is_first_store(&self, store: &Op) -> bool {
        let [to, rest @ ..] = &store.places()[..] else { return false };
        self.tables.float_variable(to).is_some_and(|root| {
            let is_first = |&(frame, op): &(FrameId, &Op)| {
                std::ptr::eq(op, store) && frame == self.tables[root].frame
            };
            matches!(self.tables[root].origin, AdjointOrigin::Zero(_))
                && self.first_mentions.get(&root).is_some_and(is_first)
                && rest.iter().all(|from| !self.tables.roots(from).contains(&root))
        })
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

    /// The adjoint that `place` is, if that is the whole result of an operator. Another operator
    /// takes it as it is, so rustc need not be asked how to pass it.
    pub fn operator_result(&self, place: &Place) -> Option<AdjointId> {
        let Root::Adjoint(root) = place.root else { return None };
        (place.steps.is_empty() && self.operated.contains(&root) && !self.usage.lasts(root))
            .then_some(root)
    }

    /// What the user wrote for a call.
    pub fn name_of(&self, call: &CallOp) -> String {
        match self.callers.get(&call.pullback) {
            Some(Hole::Operator(OperatorHole { symbol, .. })) => match symbol {
                Symbol::Unary(op) => op.to_token_stream().to_string(),
                Symbol::Binary(op) | Symbol::Assigning(op) => op.to_token_stream().to_string(),
            },
            Some(Hole::Call(hole)) => hole.callee.name().map_or("closure".into(), Ident::to_string),
            _ => String::new(),
        }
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
            Modes::Forward => (1_u8, "forward"),
            Modes::Second => (2, "order = 2"),
        };
        for op in self.tables.segments.iter().flat_map(|segment| &segment.ops) {
            let Op::Call(call @ CallOp { float: None, .. }) = op else { continue };
            let name = self.name_of(call);
            // These have pullbacks that generic code cannot name. The runtime checks them later.
            if is_generic
                && (call.operands.is_some() || ["from", "into", "finish"].contains(&&*name))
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

fn operands(tables: &Tables, usage: &Usage) -> HashSet<AdjointId> {
    let (mut mentions, mut found) = (vec![0; tables.adjoints.len()], HashSet::new());
    for Segment { ops, .. } in &tables.segments {
        let mut results = HashSet::new();
        for op in ops {
            let (is_on_floats, read) = match op {
                Op::Call(call) => (call.float.is_some(), usize::from(call.result.is_none())),
                op => (tables.stored_float(op).is_some(), 1),
            };
            for (at, place) in op.places().into_iter().enumerate() {
                let Root::Adjoint(root) = place.root else { continue };
                mentions[root.0] += 1;
                found.extend(
                    (is_on_floats && at >= read && results.contains(&root)).then_some(root),
                );
            }
            if let Op::Call(CallOp { float: Some(_), result, .. }) = op {
                results.extend(*result);
            }
        }
    }
    found.retain(|&root| mentions[root.0] == 1 && !usage.lasts(root));
    found
}

impl Callee {
    pub fn name(&self) -> Option<&Ident> {
        match self {
            Callee::Function(path) => last_name(path),
            Callee::Method { name, .. } | Callee::FloatMethod(_, name) => Some(name),
            Callee::Associated(path) => last_name(&path.path),
            Callee::Closure | Callee::Plain(..) => None,
        }
    }
}
