//! The gaps in lowered code, which the emitter of a mode fills.

use super::{FrameId, Key, PointerId, SegmentId, SlotId, WitnessId};
use crate::names;
use proc_macro2::{Ident, Span, TokenStream};
use syn::{BinOp, Path, UnOp};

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
    },
    Call(CallHole),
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
    pub wanted: u64,
    pub pullback: SlotId,
    pub result: WitnessId,
    pub span: Span,
}

pub enum Callee {
    Function(Path),
    /// The first argument is the receiver.
    Method {
        name: Ident,
        generics: TokenStream,
    },
    /// `Type::name`
    Associated(syn::ExprPath),
    /// A whole call that has no twin, and so must be given no derivative.
    Plain(TokenStream),
}

pub struct OperatorHole {
    pub symbol: Symbol,
    /// As in the runtime's `op`.
    pub rule: &'static str,
    pub operands: Vec<TokenStream>,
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
