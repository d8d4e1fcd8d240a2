//! What lowering makes of a body, before any mode of differentiation is chosen.
//!
//! It has two sides. [`Body::code`] is the user's own expression tree with [`Hole`]s in it, so
//! order of evaluation, temporaries and type inference stay as they were. The [`Segment`]s list
//! the same operations flatly, one [`Op`] each, on explicit [`Place`]s.

mod holes;
mod keys;
mod operations;

pub use holes::*;
pub use keys::{Key, KeyKind};
pub use operations::*;

use crate::names;
use crate::types::{Float, Ty};
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use std::collections::HashMap;
use syn::{Lifetime, Member};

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
    holes: Hole by HoleId named "hole";
    frames: Frame by FrameId named "turns";
    segments: Segment by SegmentId named "ran";
    slots: Slot by SlotId named "s";
    adjoints: Adjoint by AdjointId named "d";
    witnesses: Witness by WitnessId named "type";
    pointers: Pointer by PointerId named "choice";
}

impl HoleId {
    pub fn named(name: &Ident) -> Option<Self> {
        names::number_of(name, "hole").map(HoleId)
    }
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

    /// The adjoints that a place may lie in.
    pub fn roots(&self, place: &Place) -> Vec<AdjointId> {
        let mut roots = match place.root {
            Root::Adjoint(adjoint) => vec![adjoint],
            Root::Pointer(pointer, _) => {
                self[pointer].sites.iter().flatten().flat_map(|site| self.roots(site)).collect()
            }
        };
        roots.extend(place.views().map(|view| view.own));
        roots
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

    /// The hole of each call and operator, by its pullback.
    pub fn callers(&self) -> HashMap<SlotId, &Hole> {
        let pullback = |hole: &Hole| match hole {
            Hole::Call(CallHole { pullback, .. })
            | Hole::Operator(OperatorHole { pullback, .. }) => Some(*pullback),
            _ => None,
        };
        self.holes.iter().filter_map(|hole| Some((pullback(hole)?, hole))).collect()
    }

    pub fn add<E: Entry>(&mut self, entry: E) -> E::Id {
        entry.add_to(self)
    }
}

pub struct Body {
    /// The items of the outermost block, which both sweeps can name.
    pub items: TokenStream,
    pub code: TokenStream,
    pub tables: Tables,
    pub result: AdjointId,
    /// For each parameter, its adjoint if the caller supplies one.
    pub sinks: Vec<Option<AdjointId>>,
    /// It calls a function conditionally, as any recursion that ends must.
    pub may_recurse: bool,
    /// If it returns a `&mut`, the place of that.
    pub lens: Option<Place>,
    /// The place that its result is a copy of, if there is only one.
    pub returned: Option<Place>,
    /// It passes varied data to a closure, which a plain one would lose.
    pub needs_twin_closure: bool,
}

pub const FUNCTION: FrameId = FrameId(0);

/// The function's body, or one turn of a loop.
pub struct Frame {
    pub first: SegmentId,
    pub repeats: Option<Repeats>,
}

pub struct Repeats {
    /// Holds the loop as its one operation, and whatever is hoisted out of it.
    pub segment: SegmentId,
    pub record: SlotId,
    /// The loop outside, and a slot beside it for the records of all runs of this one.
    pub outer: Option<(FrameId, SlotId)>,
    pub hoisted: TokenStream,
    /// Statements for when the local `expected` has the `size_hint` of its items.
    pub starting: TokenStream,
    pub holds: Vec<SlotId>,
    /// Slots for the runs of elements that it read, one element a turn.
    pub windows: Vec<SlotId>,
    /// Statements for when it has run out, which may name [`FrameId::count`].
    pub afterwards: TokenStream,
    /// It is a `for` that nothing leaves early.
    pub runs_out: bool,
    /// The number of its turns, where that is a constant.
    pub fixed_count: Option<Key>,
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
    pub closing: TokenStream,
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

/// A part of an adjoint. A view is never more than this: it is derived again wherever it is used.
#[derive(Clone)]
pub struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub enum Root {
    Adjoint(AdjointId),
    /// Whatever the pointer pointed at when the key was taken.
    Pointer(PointerId, Key),
}

#[derive(Clone)]
pub struct Step {
    /// A key of the runtime's `Part`.
    pub key: Key,
    /// It goes from a slice to a shorter one.
    pub narrows: bool,
    /// Where that starts, if it is counted from the front.
    pub start: Option<Box<Key>>,
    pub member: Option<Member>,
    /// It may go into a strided array, which has no slices.
    pub may_be_strided: bool,
    pub hook: Option<Hook>,
    /// The hook is a call's, which may have returned a reference into the place so far.
    pub view: Option<View>,
    /// It goes to the variable of this number that a closure has captured, and only reads.
    pub capture: Option<usize>,
    pub span: Span,
}

/// A slot that takes a step in its own way, if the user's code has left a lens in it.
#[derive(Clone, Copy)]
pub struct Hook {
    pub slot: SlotId,
    pub frame: FrameId,
    /// It comes from a call, whose result may be an `Option` that has yet to be unwrapped.
    pub lends: bool,
}

#[derive(Clone)]
pub struct View {
    /// Where the step leads if the call has returned anything else.
    pub own: AdjointId,
    /// It also leads there if one of the methods with these modes has written.
    pub unless: Vec<WitnessId>,
}

impl Step {
    pub fn is_field(&self) -> bool {
        matches!(self.member, Some(Member::Named(_)))
    }
}

impl Place {
    /// The adjoint that it is all of.
    pub fn whole(&self) -> Option<AdjointId> {
        if let (&Root::Adjoint(root), []) = (&self.root, &self.steps[..]) {
            Some(root)
        } else {
            None
        }
    }

    pub fn views(&self) -> impl Iterator<Item = &View> {
        self.steps.iter().flat_map(|step| &step.view)
    }

    /// All that it takes to find it again: for each step its key, and then any hook.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let state =
            self.root_and_step_keys().take(usize::from(matches!(self.root, Root::Pointer(..))));
        let of_step = |step: &Step| {
            [step.key.clone()].into_iter().chain(step.hook.map(|hook| Key::of(hook.slot)))
        };
        state.cloned().chain(self.steps.iter().flat_map(of_step))
    }

    /// Whether the two lie in different fields of one value.
    pub fn is_apart_from(&self, other: &Place) -> bool {
        let same_root =
            matches!((&self.root, &other.root), (Root::Adjoint(a), Root::Adjoint(b)) if a == b);
        let pairs = self.steps.iter().zip(&other.steps);
        let mut fields = pairs.map_while(|(a, b)| a.member.as_ref().zip(b.member.as_ref()));
        same_root
            && fields
                .any(|(a, b)| names::member_key(a).to_string() != names::member_key(b).to_string())
    }

    pub fn root_and_step_keys(&self) -> impl Iterator<Item = &Key> {
        let state = match &self.root {
            Root::Pointer(_, state) => Some(state),
            Root::Adjoint(_) => None,
        };
        state.into_iter().chain(self.steps.iter().map(|step| &step.key))
    }
}

impl From<AdjointId> for Place {
    fn from(adjoint: AdjointId) -> Self {
        Place { root: Root::Adjoint(adjoint), steps: Vec::new() }
    }
}

/// A reference whose target is chosen at run time.
pub struct Pointer {
    pub frame: FrameId,
    /// `None` is a constant.
    pub sites: Vec<Option<Place>>,
    /// It is also narrowed to parts of itself, as by `rest = &rest[1..]`.
    pub windowed: bool,
}
