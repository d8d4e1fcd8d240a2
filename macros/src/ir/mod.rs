//! What lowering makes of a body, before any mode of differentiation is chosen.
//!
//! It has two sides. [`Body::code`] is the run of the function. The [`Segment`]s list its active
//! operations flatly, one [`Op`] each, on explicit [`Place`]s. Those refer to one another by ids.

mod calls;
mod checks;
mod code;
mod keys;
mod limits;
#[cfg(test)]
pub mod listing;
mod operations;
mod places;

pub use calls::*;
pub use checks::{guard, holds_no_floats};
pub use code::*;
pub use keys::{Key, KeyKind, Term};
pub use limits::excess;
pub use operations::*;
pub use places::*;

use crate::names;
use crate::types::{Float, Ty};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use std::collections::HashMap;
use std::ops::Range;
use syn::Lifetime;

macro_rules! tables {
    ($($table:ident: $Item:ident by $Id:ident named $name:literal;)*) => {
        #[derive(Default)]
        pub struct Tables {
            $(pub $table: Vec<$Item>,)*
        }
        $(
            #[derive(Clone, Copy, PartialEq, Eq, Hash)]
            pub struct $Id(pub usize);

            impl ToTokens for $Id {
                fn to_tokens(&self, tokens: &mut TokenStream) {
                    names::numbered($name, self.0, Span::call_site()).to_tokens(tokens);
                }
            }

            impl std::ops::Index<$Id> for Tables {
                type Output = $Item;
                fn index(&self, id: $Id) -> &$Item {
                    &self.$table[id.0]
                }
            }

            impl std::ops::IndexMut<$Id> for Tables {
                fn index_mut(&mut self, id: $Id) -> &mut $Item {
                    &mut self.$table[id.0]
                }
            }

            impl Entry for $Item {
                type Id = $Id;
                fn add_to(self, tables: &mut Tables) -> $Id {
                    tables.$table.push(self);
                    $Id(tables.$table.len() - 1)
                }
            }
        )*
    };
}

// An id prints as the name that generated code has for the thing.
tables! {
    closures: Closure by ClosureId named "closure";

    choices: Choice by ChoiceId named "chosen";
    frames: Frame by FrameId named "turns";
    segments: Segment by SegmentId named "ran";
    slots: Slot by SlotId named "s";
    adjoints: Adjoint by AdjointId named "d";
    witnesses: Witness by WitnessId named "type";
    pointers: Pointer by PointerId named "choice";
}

pub trait Entry {
    type Id;
    fn add_to(self, tables: &mut Tables) -> Self::Id;
}

impl Tables {
    /// The most segments in a row of which each may not run. The reverse sweep nests that deep.
    pub fn conditional_depth(&self) -> usize {
        let mut depths: Vec<usize> = Vec::new();
        for segment in &self.segments {
            depths.push(
                segment.parent.map_or(0, |parent| depths[parent.0])
                    + usize::from(!segment.certain && !segment.train.is_empty()),
            );
        }
        depths.into_iter().max().unwrap_or(0)
    }

    /// The adjoint that `place` is, if that is a local variable of a float's type.
    pub fn float_variable(&self, place: &Place) -> Option<AdjointId> {
        let root = &place.whole()?;
        let Adjoint { origin, ty, .. } = &self[*root];
        (ty.float().is_some() && !matches!(origin, AdjointOrigin::Sink)).then_some(*root)
    }

    /// Whether each float of the value at `place` surely has room for a derivative.
    pub fn is_numeric(&self, place: &Place) -> bool {
        matches!(place.root, Root::Adjoint(root) if self[root].ty.is_numeric())
            && place.views().next().is_none()
    }

    /// The width of what `op` stores, if that is known to be one float.
    pub fn stored_float(&self, op: &Op) -> Option<Float> {
        let float = |place| self[self.float_variable(place)?].ty.float();
        match op {
            Op::Store { to, from: Stored::Copy(Source::Constant), .. } => float(to),
            Op::Store { to, from: Stored::Copy(Source::Place(from)), .. } => {
                float(to).or_else(|| float(from).filter(|_| self.is_numeric(to)))
            }
            _ => None,
        }
    }

    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.segments.iter().flat_map(|segment| &segment.ops)
    }

    pub fn calls(&self) -> impl Iterator<Item = &CallOp> {
        self.ops().filter_map(Op::call)
    }

    /// The segments of a frame, each before those that depend on it.
    pub fn segments_of(&self, frame: FrameId) -> Vec<SegmentId> {
        let (mut found, mut next) = (vec![self[frame].first], 0);
        while let Some(&segment) = found.get(next) {
            found.extend(&self[segment].children);
            next += 1;
        }
        found
    }

    /// Those of one turn, without the loops inside it.
    pub fn ops_of(&self, frame: FrameId) -> impl Iterator<Item = &Op> {
        self.segments_of(frame).into_iter().flat_map(|segment| &self[segment].ops)
    }

    /// Shows each adjoint that a sweep names for `op`, once for each place. A loop has its body's.
    pub fn each_mention(&self, op: &Op, each: &mut dyn FnMut(AdjointId)) {
        let mut places = op.places();
        match op {
            Op::Loop(frame) => self.ops_of(*frame).for_each(|op| self.each_mention(op, each)),
            Op::Call(call) => {
                call.result.into_iter().for_each(&mut *each);
                places.extend(call.loans.iter().map(|loan| &loan.place));
                places.extend(call.exchanges.iter().map(|it| &it.source));
            }
            Op::Keeps { to, fields, .. } => places.extend(fields.iter().chain([to])),
            Op::Store { .. } | Op::Rethrow { .. } => {}
        }
        places.into_iter().flat_map(|place| self.roots(place)).for_each(each);
    }

    /// Whether `later` can run after `earlier`, with no new turn of a loop around that.
    pub fn may_follow(&self, earlier: SegmentId, later: SegmentId) -> bool {
        let Segment { returns, rivals, .. } = &self[earlier];
        earlier == later || !returns && !rivals.iter().any(|arms| arms.contains(&later.0))
    }

    /// Whether `later` runs in each turn in which `earlier` does.
    pub fn surely_follows(&self, earlier: SegmentId, later: SegmentId) -> bool {
        let Segment { frame, head, certain, .. } = self[later];
        let around = std::iter::successors(Some(earlier), |&it| self[self[it].head].parent);
        let mut around = around.take_while(|&it| self[it].frame == frame);
        self[earlier].frame == frame && (certain || around.any(|it| self[it].head == head))
    }

    /// From `frame` outwards.
    pub fn frames_around(&self, frame: FrameId) -> impl Iterator<Item = FrameId> {
        std::iter::successors(Some(frame), |&it| {
            Some(self[self[it].repeats.as_ref()?.segment].frame)
        })
    }

    pub fn add<E: Entry>(&mut self, entry: E) -> E::Id {
        entry.add_to(self)
    }
}

pub struct Body {
    pub kernel: Option<Kernel>,
    /// The items of the outermost block, which both sweeps can name.
    pub items: Vec<Stmt>,
    pub code: Code,
    pub tables: Tables,
    pub result: AdjointId,
    /// For each parameter, its adjoint if the caller supplies one.
    pub sinks: Vec<Option<AdjointId>>,
    /// Those of a function's parameters that it is given by value, and that may own memory.
    pub by_value: Vec<AdjointId>,
    /// By a store's segment, its place there and the number of a source among its places.
    pub held: HashMap<(SegmentId, usize, usize), HeldCopy>,
    /// It calls a function conditionally, as any recursion that ends must.
    pub may_recurse: bool,
    /// If it returns a `&mut`, the place of that.
    pub lens: Option<Place>,
    /// The place that its result is a copy of, if there is only one.
    pub returned: Option<Place>,
    /// It passes varied data to a closure, which a plain one would lose.
    pub needs_twin_closure: bool,
    /// The number of a parameter that is a closure, which it neither passes on nor lets one capture.
    pub only_called: Option<usize>,
}

/// What gives the Jacobian and second order of a function whose types are all known.
pub struct Kernel {
    /// That of a function with the parameters `given`, by reference and with their numbers, and `job`.
    pub body: proc_macro2::TokenStream,
    /// How the value is made of its floats, if it is its own tangent.
    pub value: Option<Floats>,
    /// The arguments and the value are a few numbers.
    pub is_small: bool,
    /// Then the forward twin is quicker, since it reverses those only once.
    pub has_sums_in_lanes: bool,
}

/// A type that is its own tangent.
#[derive(Clone, Copy, PartialEq)]
pub enum Floats {
    /// A float, or arrays and tuples of them.
    Fixed,
    /// A `Vec` of those.
    Listed,
}

pub const FUNCTION: FrameId = FrameId(0);

/// The most turns of a nest of loops whose records are kept as arrays: those of a 4 by 4 matrix.
pub const FEW_TURNS: usize = 16;

/// The function's body, or one turn of a loop.
pub struct Frame {
    pub first: SegmentId,
    pub repeats: Option<Repeats>,
}

impl Frame {
    pub fn few_turns(&self) -> Option<&FewTurns> {
        self.repeats.as_ref()?.few_turns.as_ref()
    }
}

pub struct Repeats {
    /// Holds the loop as its one operation, and whatever is hoisted out of it.
    pub segment: SegmentId,
    pub record: SlotId,
    /// The loop outside, and a slot beside it for the records of all runs of this one.
    pub outer: Option<(FrameId, SlotId)>,
    pub hoisted: Vec<Stmt>,
    /// Statements for when the local `expected` has the `size_hint` of its items.
    pub starting: Vec<Stmt>,
    pub holds: Vec<SlotId>,
    /// Slots for the runs of elements that it read, one element a turn.
    pub windows: Vec<SlotId>,
    /// The windows of inner loops that are found by the number of its turn.
    pub inner_windows: Vec<SlotId>,
    /// Statements for when it has run out, which may name [`FrameId::count`].
    pub afterwards: Vec<Stmt>,
    /// It is a `for` that nothing leaves early.
    pub runs_out: bool,
    /// The number of its turns, where that is a constant.
    pub fixed_count: Option<Key>,
    /// It is a `for` up to a small literal.
    pub is_short: bool,
    /// The number of its turns, if it is also from a literal and runs out.
    pub few_turns: Option<FewTurns>,
    pub has_macros: bool,
}

pub struct FewTurns {
    pub most: usize,
    /// A literal or a const parameter.
    pub count: TokenStream,
}

impl FrameId {
    /// The number of the turn, in both sweeps.
    pub fn turn(self) -> Ident {
        names::numbered("turn", self.0, Span::call_site())
    }

    pub fn count(self) -> Ident {
        names::numbered("count", self.0, Span::call_site())
    }

    pub fn label(self) -> Lifetime {
        label("loop", self.0)
    }
}

pub fn label(name: &str, number: usize) -> Lifetime {
    Lifetime {
        apostrophe: Span::mixed_site(),
        ident: names::numbered(name, number, Span::call_site()),
    }
}

/// Operations that run all or none. The segments of a frame that ran did so in the order of their
/// ids, so reversing needs no more of the control flow than which those were.
pub struct Segment {
    pub frame: FrameId,
    /// It runs only if this has. That may be in the frame outside.
    pub parent: Option<SegmentId>,
    pub children: Vec<SegmentId>,
    /// It runs to its end whenever its frame starts.
    pub certain: bool,
    /// The first of the segments that run to their ends if it does, and only then.
    pub head: SegmentId,
    /// For a head, all of those in their order.
    pub train: Vec<SegmentId>,
    pub ops: Vec<Op>,
    pub slots: Vec<SlotId>,
    /// Statements for when it ends.
    pub closing: Vec<Stmt>,
    /// It ends by leaving the function.
    pub returns: bool,
    /// The later arms of each branch that it lies in an arm of.
    pub rivals: Vec<Range<usize>>,
}

/// A value of the forward sweep that the reverse sweep may want. One that it does not costs
/// nothing.
pub struct Slot {
    pub frame: FrameId,
    pub kind: SlotKind,
}

pub enum SlotKind {
    Saved,
    /// A call's pullback.
    Pullback,
    /// An operator's pullback, which has no size if the operands are numbers.
    Operator,
    /// Set through a `&mut`, by a user's `Index`. It has no size for a built-in one.
    Hook,
    /// Set through a `&mut`, by a `Measure`.
    Length,
    /// That of an array, which is set even if no sweep reads it.
    Shape,
    /// Element `at` of a sequence that an enclosing loop holds.
    Reloaded {
        hold: SlotId,
        at: Key,
    },
}

pub struct Adjoint {
    pub frame: FrameId,
    pub origin: AdjointOrigin,
    /// It belongs to a value that has no name.
    pub temporary: bool,
    /// That of its value. If that is a float of a known width, it is pinned.
    pub ty: Ty,
}

#[derive(Clone, Copy)]
pub enum AdjointOrigin {
    /// Starts at zero. Without a pin, the pullback that it seeds decides its type.
    Zero(Option<Pin>),
    Seed,
    Sink,
}

/// A value of no size through which rustc carries the type of an adjoint.
pub struct Witness;
