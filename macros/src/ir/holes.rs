//! The gaps in lowered code, which the emitter of a mode fills.

use super::{AdjointId, Body, FrameId, Key, PointerId, SegmentId, SlotId, WitnessId};
use crate::names::{self, code};
use crate::types::Float;
use crate::vocabulary::operators::Arithmetic;
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{BinOp, ExprPath, Path, UnOp};

/// A piece of the forward sweep that depends on the mode, or on what the reverse sweep uses.
pub enum Hole {
    /// A statement, if `slot` is used.
    Save {
        slot: SlotId,
        value: TokenStream,
    },
    /// A statement, if the `Reloaded` slot is used: `value` was read from `sequence`.
    Note {
        slot: SlotId,
        sequence: TokenStream,
        value: TokenStream,
    },
    /// The statement, if `slot` is used.
    For {
        slot: SlotId,
        statement: TokenStream,
    },
    /// A statement: the segment has run.
    Seal(SegmentId),
    /// `value`, and then the statements.
    After {
        value: TokenStream,
        then: TokenStream,
    },
    /// Statements, and then `value`.
    Before {
        first: TokenStream,
        value: TokenStream,
        keeps_temporaries: bool,
    },
    Call(CallHole),
    Closure(Box<ClosureHole>),
    /// A twin closure for the function at this path.
    Function {
        path: ExprPath,
        span: Span,
    },
    Operator(OperatorHole),
    Loop(LoopHole),
    /// A statement: the turn is over.
    EndTurn(FrameId),
    /// A statement: the loop is over.
    EndLoop(FrameId),
    /// A statement: the pointer now points at this site.
    Point(PointerId, usize),
    /// A statement: the pointer now points where one with the same sites did.
    Repoint {
        pointer: PointerId,
        state: Key,
    },
    /// A statement: `variable`, a windowed pointer, is a new slice or else a part of an earlier
    /// one.
    Window {
        pointer: PointerId,
        variable: Ident,
        within: Option<Key>,
    },
    /// The pointer's state, as a `Root::Pointer` wants it.
    Selector(PointerId),
}

pub struct CallHole {
    pub callee: Callee,
    pub arguments: Vec<TokenStream>,
    /// One bit per varied argument.
    pub wanted: TokenStream,
    pub pullback: SlotId,
    pub result: Pin,
    /// If it returns a `&mut`, where it leaves the way to that in the adjoint.
    pub lens: Option<SlotId>,
    /// Where it leaves a view, if it returns a shared reference into the argument of this number.
    pub view: Option<(SlotId, usize)>,
    pub gate: Option<Gate>,
    /// Nothing is done with its value, so it does not matter whether that is a `&mut`.
    pub is_discarded: bool,
    pub span: Span,
}

/// How the type of an adjoint is tied to that of its value.
#[derive(Clone, Copy)]
pub enum Pin {
    Witness(WitnessId),
    Float(Float),
}

impl Pin {
    /// A statement about the variable or the place `value`.
    pub fn to(self, value: impl ToTokens, span: Span) -> TokenStream {
        match self {
            Pin::Witness(witness) => code!(span, rt => #rt::probe(&#value).bind(#witness);),
            Pin::Float(float) => code!(span => let _: #float = #value;),
        }
    }
}

pub enum Callee {
    /// A method of this float, whose receiver is the first argument.
    FloatMethod(Float, Ident),
    Function(Path),
    /// The first argument is the receiver.
    Method {
        name: Ident,
        generics: TokenStream,
        /// How the twin takes the receiver.
        mode: WitnessId,
        /// The analysis has taken it not to be written.
        only_reads: bool,
    },
    /// `Type::name`
    Associated(ExprPath),
    /// The first argument is a twin closure.
    Closure,
    /// A function, a method or else the first argument, which has no twin and so must be given no
    /// derivative.
    Plain(Option<ExprPath>, Option<TokenStream>),
}

/// Lets a call run as it is, if none of these operands can hold a derivative.
#[derive(Default)]
pub struct Gate {
    pub operands: Vec<TokenStream>,
    /// What is known of the receiver.
    pub is_reference: bool,
    pub writable: bool,
    pub movable: bool,
}

pub struct ClosureHole {
    pub moves: bool,
    /// The name and the type of each parameter.
    pub inputs: Vec<(TokenStream, TokenStream)>,
    pub output: TokenStream,
    pub captured: Vec<Capture>,
    pub body: Body,
    pub span: Span,
}

/// An active variable that a closure captures.
pub struct Capture {
    /// The type of its adjoint outside.
    pub kind: WitnessId,
    /// Its adjoint inside, which is a sink if it can be lent.
    pub adjoint: AdjointId,
    /// Its name, if it is a shared reference.
    pub reference: Option<Ident>,
}

pub struct OperatorHole {
    pub symbol: Symbol,
    pub rule: Arithmetic,
    /// Its operands are pinned to one type of float, and so it needs no twin.
    pub is_on_floats: bool,
    pub operands: Vec<TokenStream>,
    pub wanted: TokenStream,
    pub pullback: SlotId,
    /// Where what the rule keeps of each operand goes.
    pub kept: [Option<SlotId>; 2],
    /// Statements that may name the kept values by [`kept_name`].
    pub notes: TokenStream,
    pub span: Span,
}

pub fn kept_name(side: usize) -> Ident {
    names::numbered("kept", side, Span::call_site())
}

pub enum Symbol {
    Unary(UnOp),
    Binary(BinOp),
    Assigning(BinOp),
}

pub struct LoopHole {
    pub frame: FrameId,
    pub header: Header,
    /// A statement that ends the segment before the loop.
    pub entry: TokenStream,
    pub body: TokenStream,
}

pub enum Header {
    Loop,
    While(TokenStream),
    For { pattern: TokenStream, items: TokenStream },
}
