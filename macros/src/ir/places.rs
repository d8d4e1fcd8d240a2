//! The parts of adjoints.

use super::{AdjointId, FrameId, Key, PointerId, SlotId, Tables, WitnessId};
use crate::library::paths::last_name;
use crate::library::{Fact, Name};
use crate::names::{self, code};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Member, Path};

/// A part of an adjoint. A view is never more than this: it is derived again wherever it is used.
#[derive(Clone)]
pub struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
}

#[derive(Clone, PartialEq)]
pub enum Root {
    Adjoint(AdjointId),
    /// Whatever the pointer pointed at when the key was taken.
    Pointer(PointerId, Key),
}

#[derive(Clone)]
pub struct Step {
    pub part: Part,
    /// It may go into a strided array, which has no slices.
    pub may_be_strided: bool,
    pub hook: Option<Hook>,
    /// The hook is a call's, which may have returned a reference into the place so far.
    pub view: Option<View>,
    pub span: Span,
}

/// Each is a key of the runtime's `Part`.
#[derive(Clone, PartialEq)]
pub enum Part {
    Element(Key),
    FromEnd(usize),
    /// The elements from the first key up to the second.
    Range(Key, Key),
    /// All elements but so many at the front and at the back.
    Trim(Key, usize),
    /// The same elements as one array, whose `Count` is the key.
    Array(Key),
    /// The same elements as a slice of such arrays.
    Arrays(Key),
    /// The elements of a slice of arrays.
    Flattened,
    /// The row or column of a matrix that starts at the first key, of as many entries as the second.
    Line(Key, Key),
    /// The borrows at the indices in this `Picks`. No adjoint has that part, so the step to one
    /// of them takes the place of this one.
    Picked {
        picks: Key,
        are_ranges: bool,
    },
    /// Of the struct, the tuple or else the variant of this name.
    Field(Member, Option<Ident>),
    FieldFromEnd(usize, Option<Ident>),
    /// The fields that a struct's literal takes from another.
    Rest,
    Payload,
    /// The payload of an `Option` that a call has lent.
    Inside,
    Error(WitnessId),
    /// The variable of this number that a closure has captured. If that only reads it, it can be lent.
    Captured {
        at: usize,
        kind: WitnessId,
        is_lent: bool,
    },
    /// Only a hook knows it.
    Opaque,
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

/// A reference whose target is chosen at run time.
pub struct Pointer {
    pub frame: FrameId,
    /// `None` is a constant.
    pub sites: Vec<Option<Place>>,
    /// The states that it is narrowed from, as by `rest = &rest[1..]`.
    pub windows: Vec<Key>,
}

/// A pointer is pointed somewhere.
pub struct Choice {
    pub pointer: PointerId,
    pub target: Chosen,
}

pub enum Chosen {
    Site(usize),
    /// Where one with the same sites pointed, when it had this state.
    Same(Key),
}

impl Pointer {
    pub fn is_windowed(&self) -> bool {
        !self.windows.is_empty()
    }
}

impl Part {
    pub fn at(self, span: Span) -> Step {
        Step { part: self, may_be_strided: false, hook: None, view: None, span }
    }

    /// A field of the struct or the variant that a pattern or a literal names by `path`.
    pub fn field(path: Option<&Path>, member: &Member) -> Step {
        Part::Field(member.clone(), path.and_then(last_name).cloned())
            .at(syn::spanned::Spanned::span(member))
    }

    /// Whether it goes from a slice to a shorter one.
    pub fn narrows(&self) -> bool {
        matches!(self, Part::Range(..) | Part::Trim(..))
    }

    pub fn member(&self) -> Option<&Member> {
        if let Part::Field(member, _) = self { Some(member) } else { None }
    }

    pub fn keys(&self) -> Vec<&Key> {
        match self {
            Part::Element(key) | Part::Trim(key, _) => vec![key],
            Part::Array(key) | Part::Arrays(key) | Part::Picked { picks: key, .. } => vec![key],
            Part::Range(first, second) | Part::Line(first, second) => vec![first, second],
            _ => Vec::new(),
        }
    }
}

impl ToTokens for Step {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (span, variant) =
            (self.span, |name: &Option<Ident>| name.as_ref().map_or(quote!(0), names::name_key));
        tokens.extend(match &self.part {
            Part::Element(key) | Part::Array(key) | Part::Picked { picks: key, .. } => {
                key.to_token_stream()
            }
            Part::Arrays(count) => code!(span, rt => #rt::Arrays(#count)),
            Part::Line(start, count) => code!(span, rt => #rt::Line(#start, #count)),
            Part::Flattened => code!(span, rt => #rt::Flattened),
            Part::FromEnd(behind) => code!(span, rt => #rt::FromEnd(#behind)),
            Part::Range(start, end) => code!(span, rt => #rt::Span(#start, #end)),
            Part::Trim(front, back) => code!(span, rt => #rt::Trim(#front, #back)),
            Part::Field(member, owner) => {
                let (at, owner) = (names::member_key(member), variant(owner));
                code!(span, rt => #rt::Field::<#at, #owner>)
            }
            Part::FieldFromEnd(behind, owner) => {
                let owner = variant(owner);
                code!(span, rt => #rt::FieldFromEnd::<#behind, #owner>)
            }
            Part::Rest => code!(span, rt => #rt::Rest),
            Part::Payload => code!(span, rt => #rt::Payload),
            Part::Inside => code!(span, rt => #rt::Inside),
            Part::Error(kind) => code!(span, rt => #rt::Error(#kind)),
            Part::Captured { at, kind, .. } => code!(span, rt => #rt::Captured(#at, #kind)),
            Part::Opaque => code!(span, rt => #rt::Opaque),
        });
    }
}

impl Tables {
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

    pub fn may_overlap(&self, a: &Place, b: &Place) -> bool {
        let roots = self.roots(a);
        self.roots(b).iter().any(|root| roots.contains(root))
            && !(a.is_apart_from(b) || a.lies_before(b) || b.lies_before(a))
    }

    /// Whether `step` goes to the next element in each turn of `frame`.
    pub fn moves(&self, step: &Step, frame: FrameId) -> bool {
        matches!(&step.part, Part::Element(key) if self.follows_turn(key, frame))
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

    /// The adjoint that it lies in, unless a pointer chooses that.
    pub fn own_root(&self) -> Option<AdjointId> {
        if let Root::Adjoint(root) = self.root { Some(root) } else { None }
    }

    pub fn views(&self) -> impl Iterator<Item = &View> {
        self.steps.iter().flat_map(|step| &step.view)
    }

    pub fn hooks(&self) -> impl Iterator<Item = Hook> {
        self.steps.iter().filter_map(|step| step.hook)
    }

    pub fn state(&self) -> Option<&Key> {
        if let Root::Pointer(_, state) = &self.root { Some(state) } else { None }
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.state().into_iter().chain(self.steps.iter().flat_map(|step| step.part.keys()))
    }

    /// All that it takes to find it again: any state, and for each step its part and any hook.
    pub fn directions(&self) -> Vec<TokenStream> {
        let of_step = |step: &Step| {
            [quote!(#step)].into_iter().chain(step.hook.map(|it| it.slot.into_token_stream()))
        };
        self.state()
            .map(Key::to_token_stream)
            .into_iter()
            .chain(self.steps.iter().flat_map(of_step))
            .collect()
    }

    /// Whether the two are one place in any one turn of `frame`, where its hooks are built-in ones.
    pub fn is_same(&self, other: &Place, frame: FrameId) -> bool {
        let outer =
            |step: &Step| step.hook.filter(|hook| hook.frame != frame).map(|hook| hook.slot);
        self.root == other.root
            && self.steps.len() == other.steps.len()
            && self
                .steps
                .iter()
                .zip(&other.steps)
                .all(|(a, b)| a.part == b.part && outer(a) == outer(b))
    }

    /// Whether the two lie on either side of a split of one sequence.
    fn lies_before(&self, other: &Place) -> bool {
        let is_same =
            |(a, b): &(&Step, &Step)| a.part == b.part && a.hook.is_none() && b.hook.is_none();
        let parting = self.steps.iter().zip(&other.steps).find(|pair| !is_same(pair));
        self.root == other.root
            && parting.is_some_and(|(front, back)| match (&front.part, &back.part) {
                (Part::Range(_, end), Part::Trim(start, _)) => end == start,
                (Part::Element(at), Part::Trim(start, _)) => {
                    at.is_zero() && start.as_number() == Some(1)
                }
                _ => false,
            })
    }

    /// Whether `other` is this place or lies in it, by fields alone.
    pub fn contains(&self, other: &Place) -> bool {
        let is_same = |(a, b): (&Step, &Step)| {
            matches!(a.part, Part::Field(_, None)) && a.hook.is_none() && a.part == b.part
        };
        self.own_root().is_some()
            && self.root == other.root
            && self.steps.len() <= other.steps.len()
            && self.steps.iter().zip(&other.steps).all(is_same)
    }

    /// Whether the two lie in different fields of one value.
    pub fn is_apart_from(&self, other: &Place) -> bool {
        let same_root = matches!(self.root, Root::Adjoint(_)) && self.root == other.root;
        let pairs = self.steps.iter().zip(&other.steps);
        let overlaps =
            |it: &Member| matches!(it, Member::Named(it) if Name::of(it).is(Fact::Overlaps));
        let fields = pairs.map_while(|(a, b)| a.part.member().zip(b.part.member()));
        let mut fields = fields.take_while(|(a, b)| !overlaps(a) && !overlaps(b));
        same_root && fields.any(|(a, b)| !names::is_same_member(a, b))
    }
}

impl From<AdjointId> for Place {
    fn from(adjoint: AdjointId) -> Self {
        Place { root: Root::Adjoint(adjoint), steps: Vec::new() }
    }
}
