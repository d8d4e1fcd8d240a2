//! Operands that a loop reads from a sequence which it does not change.

use super::Lowering;
use super::keys::Purpose;
use crate::activity::VariableId;
use crate::hir::shapes::{self, anchor, is_same};
use crate::hir::{Expr, Pat};
use crate::ir::*;
use crate::library::operators::{Operator, operator};
use crate::names::{self, code};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// A window of a sequence by its index, or the shape of an array by its rank.
pub(super) struct Saved(Expr, Key, SlotId);

impl Lowering<'_> {
    pub(super) fn saved(&self, frame: FrameId, whole: &Expr, by: &Key) -> Option<SlotId> {
        let all = self.windows.get(&(frame, self.facts.variable(shapes::root(whole))))?;
        all.iter().find(|Saved(other, key, _)| key == by && is_same(other, whole)).map(|it| it.2)
    }

    pub(super) fn note_saved(&mut self, frame: FrameId, whole: &Expr, by: Key, slot: SlotId) {
        let variable = self.facts.variable(shapes::root(whole));
        self.windows.entry((frame, variable)).or_default().push(Saved(whole.clone(), by, slot));
    }

    /// The innermost loop, if this point is reached in each of its turns and all of them run.
    pub(super) fn thorough_loop(&self) -> Option<FrameId> {
        let repeats = self.tables[self.frame()].repeats.as_ref()?;
        (repeats.runs_out && self.tables[self.current].certain).then(|| self.frame())
    }

    /// Whether `expr` is a place, or an index, that is the same in every turn of the innermost
    /// loop.
    fn is_steady(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Lit(_) => true,
            Expr::Binary(binary) => {
                matches!(operator(&binary.op), Operator::Arithmetic(_))
                    && self.is_steady(&binary.left)
                    && self.is_steady(&binary.right)
            }
            Expr::Index(index) => self.is_steady(&index.expr) && self.is_steady(&index.index),
            Expr::Range(range) => range.start.iter().chain(&range.end).all(|it| self.is_steady(it)),
            path @ Expr::Path(_) => self.is_global(path) || self.stable_loop(path).is_some(),
            expr => shapes::projected(expr).is_some_and(|base| self.is_steady(base)),
        }
    }

    /// A slot that is filled after the loop, when it is known that the loop could read the value.
    fn save_afterwards(&mut self, frame: FrameId, value: TokenStream) -> Option<SlotId> {
        let (segment, count) = (self.repeats(frame)?.segment, frame.count());
        let slot = self.slot_in(segment, SlotKind::Saved);
        let value = quote!(if #count > 0 { #value } else { ::core::default::Default::default() });
        let save = Stmt::Save(slot, value);
        self.repeats(frame)?.afterwards.push(save);
        Some(slot)
    }

    /// Open if `place` can be evaluated again with no effect. `None` if it evidently can.
    pub(super) fn purity(&self, place: &Expr) -> Option<TokenStream> {
        let mut steps = Vec::new();
        place.walk(|expr| {
            steps.extend(self.purity_of_step(expr));
            true
        });
        let (first, others) = steps.split_first()?;
        // Behind the `loop`, nothing is evaluated, and a base may be partly moved or lent.
        Some(code!(anchor(place) =>
            (if true { ::core::default::Default::default() } else { loop {} #first #(.only_if(#others))* })
        ))
    }

    fn purity_of_step(&self, step: &Expr) -> Option<TokenStream> {
        let (base, span) = (shapes::projected(step)?, anchor(step));
        let question = match step {
            Expr::Index(_) if !self.facts.is_sequence(base) => code!(span => purity()),
            _ if !self.facts.may_deref(step) => return None,
            _ if self.would_capture(base) => return Some(code!(span, rt => #rt::Shut)),
            Expr::Field(_) => {
                code!(span => past_pointer().past_pointer().owner_of_fields().directness())
            }
            _ => code!(span => past_pointer().directness()),
        };
        let probe = code!(span, rt => #rt::probe(&#base));
        Some(code!(span => #probe.#question))
    }

    /// Whether a twin closure that named the variable under `place` would capture more than it did.
    pub(super) fn would_capture(&self, place: &Expr) -> bool {
        let variable = self.facts.variable(shapes::root(place)).map(|id| &self.facts.variables[id]);
        variable.zip(self.scopes.first()).is_some_and(|(variable, body)| {
            variable.node < body.node && !variable.is_shared_reference()
        })
    }

    /// `sequence` as a place to look at, which is `()` if that could be noticed.
    pub(super) fn unnoticed(&self, sequence: &Expr) -> TokenStream {
        match self.purity(sequence) {
            Some(purity) => code!(anchor(sequence) => (*#purity.sequence(|| &#sequence))),
            None => sequence.to_token_stream(),
        }
    }

    /// The key of `place`, which has the value `read` and was `earlier` saved. The statement goes
    /// where it is read.
    pub(super) fn reread(
        &mut self,
        place: &Expr,
        earlier: Key,
        read: &TokenStream,
    ) -> (Key, Option<Stmt>) {
        let Some(purity) = self.purity(place) else { return (earlier, None) };
        let (slot, span) = (self.slot(), anchor(place));
        let key = Key::new(Term::OrEarlier, &[&Key::of(slot), &earlier]);
        (key, Some(Stmt::Save(slot, code!(span => #purity.reread(#read)))))
    }

    /// Declares `statement` before the loop, if `slot` is used.
    fn hoist_for(&mut self, frame: FrameId, slot: SlotId, statement: TokenStream) -> Option<()> {
        let declaration = Stmt::For(slot, statement);
        self.repeats(frame)?.hoisted.push(declaration);
        Some(())
    }

    /// An element such as `x[i]` in a loop over `j`, saved once for the loop. It has the value
    /// `read`, and the statement goes where it is read.
    pub(super) fn steady_element(
        &mut self,
        element: &Expr,
        read: TokenStream,
    ) -> Option<(Key, Option<Stmt>)> {
        let frame = self.thorough_loop().filter(|_| self.is_steady(element))?;
        let value = self.kept(element, Purpose::Operand);
        let Some(purity) = self.purity(element) else {
            return Some((Key::of(self.save_afterwards(frame, value)?), None));
        };
        let (span, tape, turn) = (anchor(element), names::tape(), Key::turn(frame));
        let [pure, reads] =
            ["pure", "reads"].map(|name| names::numbered(name, self.tables.slots.len(), span));
        let slot = self.save_afterwards(frame, code!(span => #pure.elements(|| #value, #reads)))?;
        let declarations =
            code!(span, rt => let (#pure, mut #reads) = (#purity, #rt::Turns::new(#tape, 0)););
        self.hoist_for(frame, slot, declarations)?;
        let statement = code!(span => #pure.note_element(&mut #reads, #read););
        let key = Key::new(Term::Element(frame), &[&Key::of(slot), &turn]);
        Some((key, Some(Stmt::For(slot, statement))))
    }

    /// Element `at` of `sequence`, which has `value` and is read from `place`. The statement goes
    /// where it is read.
    pub(super) fn reload(
        &mut self,
        place: &Expr,
        sequence: &Expr,
        at: Key,
        value: TokenStream,
    ) -> Option<(Key, Option<Stmt>)> {
        if self.is_read_few_times(sequence) {
            return None;
        }
        if !self.rereads_in_short_nest(sequence)
            && let Some(window) = self.window(place, sequence, &at, &value)
        {
            return Some(window);
        }
        let frame = self.stable_loop(sequence)?;
        let segment = self.repeats(frame)?.segment;
        let hold = self.slot_in(segment, SlotKind::Saved);
        self.repeats(frame)?.holds.push(hold);
        let slot = self.slot_in(self.current, SlotKind::Reloaded { hold, at });
        let sequence = self.unnoticed(sequence);
        Some((Key::of(slot), Some(Stmt::Note { slot, sequence, value })))
    }

    /// Whether each loop that leaves `sequence` alone has a few turns, and the reads are so few that
    /// saving each is quicker than finding a copy.
    fn is_read_few_times(&self, sequence: &Expr) -> bool {
        let stable = self.stable_loop(sequence).unwrap_or(self.frame());
        let loops = self.loops.iter().skip_while(|(frame, _)| *frame != stable);
        let mut turns = loops.map(|(frame, _)| Some(self.tables[*frame].few_turns()?.most));
        turns.try_fold(1, |all, turns| Some(all * turns?).filter(|&it| it <= FEW_TURNS)).is_some()
    }

    /// In a stencil's loops a window would take more room than the few elements in it.
    fn rereads_in_short_nest(&self, sequence: &Expr) -> bool {
        let [further @ .., (outer, _), (inner, _)] = &self.loops[..] else { return false };
        let is_short =
            |frame: FrameId| self.tables[frame].repeats.as_ref().is_some_and(|it| it.is_short);
        let stable = self.stable_loop(sequence);
        is_short(*outer) && is_short(*inner) && further.iter().any(|it| Some(it.0) == stable)
    }

    /// Where each turn reads the next element, they are saved in one piece, and the loop is
    /// untouched.
    fn window(
        &mut self,
        place: &Expr,
        sequence: &Expr,
        at: &Key,
        read: &TokenStream,
    ) -> Option<(Key, Option<Stmt>)> {
        let frame = self
            .thorough_loop()
            .filter(|&frame| self.tables.follows_turn(at, frame) && self.is_steady(sequence))?;
        let (start, count, span) = (at.at_start(frame), frame.count(), anchor(sequence));
        let element = |slot: SlotId| Key::new(Term::Element(frame), &[&Key::of(slot), at]);
        if let Some(slot) = self.saved(frame, sequence, at) {
            return Some(self.reread(place, element(slot), read));
        }
        let [source, reads, pure] = ["source", "reads", "pure"]
            .map(|name| names::numbered(name, self.tables.slots.len(), span));
        let uncut = std::iter::successors(Some(sequence), |part| sliced(part)).last()?;
        let outer = self
            .facts
            .variable(uncut)
            .and_then(|id| self.widest_source(id))
            .filter(|&(_, outer)| outer != frame);
        let tape = names::tape();
        let from = if outer.is_some() { quote!(#source) } else { quote!(()) };
        let purity = self.purity(sequence);
        let again = match purity {
            Some(_) => code!(span => #pure.sequence(|| &#sequence)),
            None => code!(span => &#sequence),
        };
        let is_slice = at.kind == KeyKind::Usize
            && purity.is_none()
            && self.facts.types.of(sequence).element().is_some_and(|it| it.operand().is_some());
        let value = match is_slice {
            true => {
                code!(span, rt => #rt::run_of(#again, #start, #count, &mut #from, #tape))
            }
            false => code!(span, rt => #rt::probe(#again).window(
                #again,
                #rt::Start::run(#start, #count),
                #reads,
                &mut #from,
                #tape,
            )),
        };
        let slot = self.save_afterwards(frame, value)?;
        self.repeats(frame)?.windows.push(slot);
        for outer in
            Vec::from_iter(self.tables.frames_around(frame).skip(1).filter(|&it| at.counts(it)))
        {
            self.repeats(outer)?.inner_windows.push(slot);
        }
        self.note_saved(frame, sequence, at.clone(), slot);
        if let Some((id, outer)) = outer {
            let whole = &self.facts.variables[id].ident;
            let statement =
                code!(span, rt => let mut #source = #rt::probe(&#whole).windows(&#whole););
            self.hoist_for(outer, slot, statement)?;
        }
        if is_slice {
            return Some((element(slot), None));
        }
        // What turns out not to be a slice, such as a set, has its reads saved one by one.
        let purity = purity.into_iter();
        let statement =
            code!(span, rt => #(let #pure = #purity;)* let mut #reads = #rt::Turns::new(#tape, 0););
        self.hoist_for(frame, slot, statement)?;
        let statement = code!(span, rt => #rt::probe(#again).note_in_window(&mut #reads, #read););
        Some((element(slot), Some(Stmt::For(slot, statement))))
    }

    /// Notes that the variable of `pattern` is a range of the sequence `whole`.
    pub(super) fn note_range(&mut self, pattern: &Pat, mut whole: &Expr) {
        while let Some(base) = sliced(whole) {
            whole = base;
        }
        if let (Some(slice), Some(whole)) = (self.immutable(pattern), self.facts.variable(whole)) {
            self.parents.insert(slice, whole);
        }
    }

    /// Among a slice and those that it was cut from, the one that stays the same in the most loops.
    /// A parent serves only if it was cut inside that loop, which shows that it can be named there.
    fn widest_source(&self, slice: VariableId) -> Option<(VariableId, FrameId)> {
        let own = self.stable_loop_of(slice)?;
        let parent = self.parents.get(&slice).and_then(|&parent| self.widest_source(parent));
        let cut_inside = |&(_, outer): &(VariableId, FrameId)| {
            let declared = self.facts.variables[slice].node;
            self.loops.iter().any(|(frame, nodes)| *frame == outer && nodes.contains(&declared))
        };
        parent.filter(cut_inside).or(Some((slice, own)))
    }

    /// Lets a variable that is element `at` of `sequence` be reloaded as an operand.
    pub(super) fn reload_variable(
        &mut self,
        id: VariableId,
        sequence: &Expr,
        at: Key,
    ) -> Option<Stmt> {
        let name = &self.facts.variables[id].ident;
        let (key, note) = self.reload(
            sequence,
            sequence,
            at,
            Purpose::Operand.of(name, &self.facts.variables[id].ty, name.span()),
        )?;
        self.remember_as(id, key);
        note
    }
}

/// The `whole` of `whole[a..b]`, borrowed or not.
pub(super) fn sliced(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Reference(borrow) if borrow.mutability.is_none() => sliced(&borrow.expr),
        Expr::Index(index) if matches!(&*index.index, Expr::Range(_)) => Some(&index.expr),
        _ => None,
    }
}
