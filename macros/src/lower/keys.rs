//! How the reverse sweep gets an index or an operand: recomputed, hoisted, reloaded or saved.

use super::Lowering;
use super::floats::is_ordinary;
use crate::activity::{Node, VariableId};
use crate::hir::shapes::{self, anchor};
use crate::hir::{Expr, Pat};
use crate::ir::*;
use crate::library::Fact;
use crate::library::operators::{Operator, operator};
use crate::names::{self, code};
use crate::types::Ty;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::ops::Range;
use syn::{BinOp, Lit, Member, UnOp};

/// Longer index arithmetic is saved, so that a chain of `let`s cannot multiply it.
const LONGEST_RECIPE: usize = 48;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Remembered {
    variable: VariableId,
    /// The fields on the way from the variable. `None` is a `*`.
    path: Vec<Option<Member>>,
    purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    Index,
    Operand,
}

impl Remembered {
    fn operand(variable: VariableId) -> Self {
        Remembered { variable, path: Vec::new(), purpose: Purpose::Operand }
    }
}

impl Purpose {
    /// What is kept of `value`, which is a place or a name of the type `ty`.
    pub(super) fn of(self, value: impl ToTokens, ty: &Ty, span: Span) -> TokenStream {
        match (self, ty) {
            (Purpose::Index, Ty::Usize) => code!(span, rt => #rt::exactly::<usize>(#value)),
            (Purpose::Index, _) => code!(span, rt => #rt::probe(&#value).key(&#value)),
            (Purpose::Operand, Ty::Float(Some(float))) => {
                code!(span, rt => #rt::exactly::<#float>(#value))
            }
            (Purpose::Operand, _) => code!(span, rt => #rt::probe(&#value).saved(&#value)),
        }
    }
}

impl Lowering<'_> {
    pub(super) fn kept(&self, place: &Expr, purpose: Purpose) -> TokenStream {
        purpose.of(place, &self.facts.types.of(place), anchor(place))
    }

    pub(super) fn key_kind(&self, index: &Expr) -> KeyKind {
        if self.facts.types.of(index) == Ty::Usize { KeyKind::Usize } else { KeyKind::Unknown }
    }

    pub(super) fn key_into(&self, whole: &Expr, key: Key) -> Key {
        if self.facts.types.of(whole).element().is_some() { key.in_slice() } else { key }
    }

    /// Lowers an index. Returns its code, and how to have its value again.
    pub(super) fn key(&mut self, index: &Expr) -> (Code, Key) {
        let mut first = Vec::new();
        if let Some(key) = self.recompute(index, &mut first) {
            return (Code::from(index).parenthesised().preceded(first), key);
        }
        let slot = self.slot();
        // What was remembered on the way may be found again, so it is saved all the same.
        let code = self.save_key(index, slot);
        (code.call_preceded(first), Key::of(slot).of_kind(self.key_kind(index)))
    }

    pub(super) fn save_key(&mut self, index: &Expr, slot: SlotId) -> Code {
        let (code, span) = (self.expr(index).code, anchor(index));
        let name = names::local("index", span);
        let value = Purpose::Index.of(&name, &self.facts.types.of(index), span);
        code.named(&name, vec![Stmt::Save(slot, value)])
    }

    /// Lets `let at = row * n + column;` be recomputed wherever it is an index.
    pub(super) fn recipe(&mut self, pattern: &Pat, value: &Expr) -> Vec<Stmt> {
        let mut first = Vec::new();
        if let (Pat::Tuple(names), Expr::Tuple(values)) = (pattern, value)
            && names.elems.len() == values.elems.len()
            && !names.elems.iter().any(Pat::is_rest)
            && values.elems.iter().all(|value| matches!(value, Expr::Path(_) | Expr::Tuple(_)))
        {
            return names
                .elems
                .iter()
                .zip(&values.elems)
                .flat_map(|(name, value)| self.recipe(name, value))
                .collect();
        }
        if self.facts.variable(value).is_some_and(|known| self.parents.contains_key(&known)) {
            self.note_range(pattern, value);
        }
        // A new name for a value that can be reloaded, as a closure's parameter is.
        let name = if let Pat::Reference(inner) = pattern { &inner.pat } else { pattern };
        if let (Some(id), Some(known)) = (self.immutable(name), self.facts.variable(value))
            && !self.facts.variables[known].declared_mut
            && !self.facts.variables[known].form.is_mutable()
            && let Some((key, segment, _)) =
                self.remembered.get(&Remembered::operand(known)).cloned()
            && segment == self.current
        {
            self.remember_as(id, key);
        }
        if let Some(id) = self.immutable(pattern).filter(|_| !self.loops.is_empty())
            && !self.facts.variables[id].active
            && let Some(key) = self.recompute(value, &mut first)
        {
            self.recipes.insert(id, key);
        }
        first
    }

    /// The variable of a pattern that is one name, if it never changes.
    pub(super) fn immutable(&self, pattern: &Pat) -> Option<VariableId> {
        match pattern {
            Pat::Ident(binding) if binding.mutability.is_none() && binding.by_ref.is_none() => {
                self.facts.binding(binding)
            }
            Pat::Type(typed) => self.immutable(&typed.pat),
            _ => None,
        }
    }

    /// Arithmetic on counters and on values that are saved less often than they are used.
    pub(super) fn recompute(&mut self, expr: &Expr, first: &mut Vec<Stmt>) -> Option<Key> {
        let (expr, kind) = (expr, self.key_kind(expr));
        match expr {
            Expr::Lit(literal) if matches!(&literal.lit, Lit::Int(it) if ["", "usize"].contains(&it.suffix())) => {
                Some(Key::literal(expr))
            }
            Expr::Binary(binary)
                if matches!(binary.op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_)) =>
            {
                let (left, right) =
                    (self.recompute(&binary.left, first)?, self.recompute(&binary.right, first)?);
                // A signed index may go below zero.
                let right = if kind == KeyKind::Usize { right } else { right.of_kind(kind) };
                let key = match binary.op {
                    BinOp::Add(_) => left.plus(&right),
                    BinOp::Sub(_) => left.minus(&right),
                    _ => left.times(&right),
                };
                Some(key).filter(|key| key.size() <= LONGEST_RECIPE)
            }
            _ if let Some((left, method, right)) = self.on_usize(expr) => {
                let (left, right) = (self.recompute(left, first)?, self.recompute(right, first)?);
                Some(left.of_usize(&method, &right)).filter(|key| key.size() <= LONGEST_RECIPE)
            }
            _ if self.is_global(expr) => {
                Some(Key::constant(expr, self.kept(expr, Purpose::Index)).of_kind(kind))
            }
            _ => match self.facts.variable(expr).and_then(|id| self.recipes.get(&id)) {
                Some(recipe) => Some(recipe.clone()),
                // What a user's `Deref` may give is saved where it is used.
                None if self.facts.may_deref_in(expr) => {
                    let is_field = matches!(expr, Expr::Field(_)) && !self.would_capture(expr);
                    self.stable_loop(expr).filter(|_| is_field)?;
                    Some(self.recall(expr, Purpose::Index)?.of_kind(kind))
                }
                None => self
                    .recall(expr, Purpose::Index)
                    .or_else(|| {
                        let slot = self.remember(expr, Purpose::Index, SlotKind::Saved)?;
                        first.push(Stmt::Save(slot, self.kept(expr, Purpose::Index)));
                        Some(Key::of(slot))
                    })
                    .map(|key| key.of_kind(kind)),
            },
        }
    }

    /// `expr` as a cheap method of `usize`. A division is that only by a constant.
    fn on_usize<'e>(&self, expr: &'e Expr) -> Option<(&'e Expr, String, &'e Expr)> {
        let (left, method, right) = match expr {
            Expr::MethodCall(call) if let [right] = &call.args[..] => {
                call.name.is(Fact::Recomputed).then_some(())?;
                (&*call.receiver, call.method.to_string(), right)
            }
            Expr::Binary(binary) if self.literal_operand(&binary.right).is_some() => {
                let method = match binary.op {
                    BinOp::Div(_) => "wrapping_div",
                    BinOp::Rem(_) => "wrapping_rem",
                    _ => return None,
                };
                (&*binary.left, method.into(), &*binary.right)
            }
            _ => return None,
        };
        (self.key_kind(left) == KeyKind::Usize).then_some((left, method, right))
    }

    /// A constant or a static that the reverse sweep can name as well.
    pub(super) fn is_global(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Path(_))
            && self.facts.variable(expr).is_none()
            && self.hidden_items == 0
    }

    /// An operand that the reverse sweep can simply write out again.
    pub(super) fn literal_operand(&self, expr: &Expr) -> Option<Key> {
        let is_constant = |part: &Expr| match part {
            Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Float(_)),
            Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)),
            Expr::Binary(binary) => matches!(operator(&binary.op), Operator::Arithmetic(_)),
            _ => self.is_global(part),
        };
        (!expr.any(|part| !is_constant(part))).then_some(())?;
        let kind = if is_ordinary(expr) { KeyKind::Ordinary } else { KeyKind::Unknown };
        let code = match self.facts.types.hint(expr) {
            Ty::Usize | Ty::Int => code!(anchor(expr), rt => #rt::Whole),
            Ty::Float(_) => quote!((#expr)),
            _ => code!(anchor(expr), rt => #rt::Differentiable::saved_operand(&(#expr))),
        };
        Some(Key::constant(expr, code).of_kind(kind))
    }

    fn identify(&self, expr: &Expr, purpose: Purpose) -> Option<Remembered> {
        let root = shapes::plain_root(expr)?;
        let variable = self.facts.variable(root)?;
        let mut path = expr;
        // A number and a shared reference to it are saved alike.
        if let Expr::Unary(deref) = path
            && self.facts.variables[variable].is_shared_reference()
            && self.facts.variable(&deref.expr).is_some()
        {
            path = root;
        }
        let step = |place: &Expr| {
            if let Expr::Field(field) = place { Some(field.member.clone()) } else { None }
        };
        let path = shapes::bases(path).filter(|it| it.id() != root.id()).map(step).collect();
        Some(Remembered { variable, path, purpose })
    }

    /// The outermost loop around here in which the variable under `expr` stays the same.
    pub(super) fn stable_loop(&self, expr: &Expr) -> Option<FrameId> {
        self.stable_loop_of(self.facts.variable(shapes::plain_root(expr)?)?)
    }

    pub(super) fn stable_loop_of(&self, id: VariableId) -> Option<FrameId> {
        let variable = &self.facts.variables[id];
        let mut loops = self.loops.iter().filter(|_| !variable.deferred);
        loops.find(|(_, nodes)| !variable.may_change(nodes)).map(|&(frame, _)| frame)
    }

    pub(super) fn repeats(&mut self, frame: FrameId) -> Option<&mut Repeats> {
        self.tables[frame].repeats.as_mut()
    }

    /// The value of `expr` from an earlier slot, or from one that is filled before a loop.
    pub(super) fn recall(&mut self, expr: &Expr, purpose: Purpose) -> Option<Key> {
        let name = self.identify(expr, purpose)?;
        let known = self.remembered.get(&name).cloned();
        let variable = &self.facts.variables[name.variable];
        let changes = |range: &Range<Node>| match name.path.is_empty() {
            true => variable.may_change_as_number(range),
            false => variable.may_change(range),
        };
        let stable = self.loops.iter().find(|(_, nodes)| !variable.deferred && !changes(nodes));
        // Whether what was remembered is at hand in `segment`, and is still right.
        let serves = |segment: SegmentId, &(_, made_in, since): &(Key, SegmentId, Node)| {
            // A left operand is looked up after those inside the right one.
            let here = self.facts.nodes(expr);
            let mut ancestors = std::iter::successors(Some(segment), |&at| self.tables[at].parent);
            self.tables[made_in].frame == self.tables[segment].frame
                && !changes(&(since.min(here.start)..since.max(here.end)))
                && ancestors.any(|at| at == made_in)
        };
        let Some(&(frame, _)) = stable else {
            return known.filter(|known| serves(self.current, known)).map(|(key, ..)| key);
        };
        let segment = self.tables[frame].repeats.as_ref()?.segment;
        let is_saved = |known: &_| purpose == Purpose::Operand && serves(segment, known);
        if let Some((key, ..)) = known.filter(|known| known.1 == segment || is_saved(known)) {
            return Some(key);
        }
        let slot = self.slot_in(segment, SlotKind::Saved);
        let (value, span) = (self.kept(expr, purpose), anchor(expr));
        let value = match (self.purity(expr), purpose) {
            (None, _) => value,
            (Some(purity), Purpose::Index) => {
                code!(span, rt => { #rt::steady_index(#purity); #value })
            }
            (Some(purity), Purpose::Operand) => {
                code!(span => if #purity.is_shut() { ::core::default::Default::default() } else { #value })
            }
        };
        let save = Stmt::Save(slot, value);
        self.repeats(frame)?.hoisted.push(save);
        self.remembered.insert(name, (Key::of(slot), segment, self.facts.nodes(expr).start));
        Some(Key::of(slot))
    }

    /// A slot for the value of `expr` that later uses will find, as long as it does not change.
    pub(super) fn remember(
        &mut self,
        expr: &Expr,
        purpose: Purpose,
        slot: SlotKind,
    ) -> Option<SlotId> {
        let name = self.identify(expr, purpose)?;
        let slot = self.slot_in(self.current, slot);
        self.remembered.insert(name, (Key::of(slot), self.current, self.facts.nodes(expr).start));
        Some(slot)
    }

    /// Lets later uses of a variable as an operand find `key`.
    pub(super) fn remember_as(&mut self, variable: VariableId, key: Key) {
        let name = Remembered::operand(variable);
        self.remembered
            .insert(name, (key, self.current, self.facts.variables[variable].node.next()));
    }
}
