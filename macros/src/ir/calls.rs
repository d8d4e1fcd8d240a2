//! Calls and operators that have a derivative.

use super::{AdjointId, Body, FrameId, Key, Place, SlotId, Stmt, WitnessId};
use crate::hir::ExprPath;
use crate::library::operators::Arithmetic;
use crate::library::paths::last_name;
use crate::names::{self, code};
use crate::types::Float;
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{BinOp, Path, UnOp};

pub struct CallOp {
    pub callee: Callee,
    pub kind: CallKind,
    /// Its arguments are pinned to this float, so that its derivative is plain arithmetic.
    pub float: Option<Float>,
    pub pullback: SlotId,
    pub result: Option<AdjointId>,
    pub arguments: Vec<Argument>,
    pub wanted: Wanted,
    /// It may be of an annotated function, which can do far less than its arguments are long.
    pub is_users: bool,
    /// The argument that its result may be a shared reference into.
    pub lender: Option<usize>,
    /// Where it leaves the view of that reference, if one is used.
    pub view: Option<SlotId>,
    /// Each use of the result goes through that view, which nothing can spoil.
    pub is_only_viewed: bool,
    pub loans: Vec<Loan>,
    pub exchanges: Vec<Exchange>,
    pub span: Span,
}

pub enum Callee {
    Operator(Box<Operation>),
    Twin(Box<Twin>),
}

pub struct Operation {
    pub symbol: Symbol,
    pub rule: Arithmetic,
    /// The operands that its derivative needs. Of a dividend, that is the quotient.
    pub operands: [Option<Key>; 2],
    /// The slots of those that are saved as it runs.
    pub kept: [Option<SlotId>; 2],
    /// They may name the operands by [`kept_name`].
    pub notes: Vec<Stmt>,
    /// An operand may make a temporary, whose end could be noticed.
    pub has_temporaries: bool,
    /// An operand's type owes nothing to a literal. The operator's trait then infers as its symbol does.
    pub is_settled: bool,
    /// It assigns to a mutable view, which need not be `Differentiable`.
    pub is_on_view: bool,
}

pub fn kept_name(side: usize) -> Ident {
    names::numbered("kept", side, Span::call_site())
}

pub enum Symbol {
    Unary(UnOp),
    Binary(BinOp),
    Assigning(BinOp),
}

pub struct Twin {
    pub of: Of,
    pub result: Pin,
    /// If it returns a `&mut`, where it leaves the way to that in the adjoint.
    pub lens: Option<SlotId>,
    pub gate: Option<Gate>,
    /// Nothing is done with its value, so it does not matter whether that is a `&mut`.
    pub is_discarded: bool,
    /// The local [`names::compiles`] is at hand.
    pub is_guarded: bool,
    /// Where its arguments write to its receiver. Each may do so only if it has a mode that writes.
    pub spoilers: Vec<(Option<WitnessId>, Span)>,
}

/// What a twin is of.
pub enum Of {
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
    /// Which of the call's those are.
    pub probed: Vec<Probed>,
    /// What is known of the receiver.
    pub is_reference: bool,
    pub writable: bool,
    pub movable: bool,
}

pub struct Probed {
    /// The receiver comes first.
    pub position: usize,
    /// The gate looks at what it points at.
    pub is_reference: bool,
}

/// How the type of an adjoint is tied to that of its value.
#[derive(Clone, Copy)]
pub enum Pin {
    Witness(WitnessId),
    Float(Float),
}

#[derive(Clone, Copy, PartialEq)]
pub enum CallKind {
    /// An operator or a method of floats.
    Scalar,
    /// `+=` or `-=`, which leaves the adjoint of its target as it is.
    Sum,
    Other,
}

pub struct Argument {
    pub place: Option<Place>,
    pub written: bool,
    /// What is written to it has been checked by an `Op::Keeps`.
    pub is_checked: bool,
    /// For a receiver, which only the twin knows whether it writes.
    pub mode: Option<WitnessId>,
    pub span: Span,
}

/// The arguments that have an adjoint.
#[derive(Clone, Default, PartialEq)]
pub struct Wanted {
    /// A bit for each that always has.
    pub fixed: u64,
    /// A parameter, and the argument that has one if the caller said so of that.
    pub inherited: Vec<(usize, usize)>,
}

/// The `place` that a closure among the arguments has captured as its variable number `at`.
pub struct Loan {
    pub closure: AdjointId,
    pub at: usize,
    pub place: Place,
}

/// A part of an argument, whose adjoint changes places with that of its source for the call.
pub struct Exchange {
    pub part: Place,
    pub source: Place,
    /// No other argument needs the source.
    pub is_free: bool,
    /// A loop that leaves the source alone. Where the two cannot change places, a *double* of the
    /// source stands in for it throughout that.
    pub steady: Option<FrameId>,
}

/// Whether a forward sweep has to copy the tangent of a value's part from its source.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum HeldCopy {
    Unread,
    UnlessExchanged,
    Needed,
}

/// A closure that another function calls.
pub struct Closure {
    pub moves: bool,
    /// The name and the type of each parameter.
    pub inputs: Vec<(TokenStream, TokenStream)>,
    pub output: TokenStream,
    pub captured: Vec<Capture>,
    pub body: Body,
    /// It is all of an argument of a free function, whose bound then says how its pullback is kept.
    pub is_argument: bool,
    /// It runs a block of a parallel loop.
    pub is_block: bool,
    /// For a generator, the variables that it owns. They are written before it, as one more argument.
    pub state: Option<Vec<proc_macro2::Ident>>,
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

impl Pin {
    /// A statement about the variable or the place `value`.
    pub fn to(self, value: impl ToTokens, span: Span) -> TokenStream {
        match self {
            Pin::Witness(witness) => code!(span, rt => #rt::probe(&#value).bind(#witness);),
            Pin::Float(float) => code!(span => let _: #float = #value;),
        }
    }
}

impl Of {
    pub fn name(&self) -> Option<&Ident> {
        match self {
            Of::Function(path) => last_name(path),
            Of::Method { name, .. } | Of::FloatMethod(_, name) => Some(name),
            Of::Associated(path) => last_name(&path.path),
            Of::Closure | Of::Plain(..) => None,
        }
    }
}

impl CallOp {
    pub fn operator(&self) -> Option<&Operation> {
        if let Callee::Operator(operator) = &self.callee { Some(operator) } else { None }
    }

    pub fn twin(&self) -> Option<&Twin> {
        if let Callee::Twin(twin) = &self.callee { Some(twin) } else { None }
    }

    /// Its view, if a forward sweep that has found this needs nothing else of the call.
    pub fn sole_view(&self) -> Option<SlotId> {
        self.view.filter(|_| self.is_only_viewed && self.arguments.iter().all(|it| !it.written))
    }

    pub fn operands(&self) -> Option<&[Option<Key>; 2]> {
        self.operator().map(|operator| &operator.operands)
    }

    /// The operator, if this is one on known floats. Then its slot is never set.
    pub fn float_operator(&self) -> Option<(Arithmetic, Float)> {
        Some((self.operator()?.rule, self.float?))
    }

    /// Whether it is an operation on known floats that has no second derivative.
    pub fn is_linear_in_floats(&self) -> bool {
        match (self.float_operator(), self.operands()) {
            (Some((Arithmetic::Mul, _)), Some([left, right])) => left.is_none() || right.is_none(),
            (Some(_), Some([left, _])) => left.is_none(),
            _ => false,
        }
    }

    /// What the user wrote for it.
    pub fn label(&self) -> String {
        match &self.callee {
            Callee::Operator(operator) => match operator.symbol {
                Symbol::Unary(op) => op.to_token_stream().to_string(),
                Symbol::Binary(op) | Symbol::Assigning(op) => op.to_token_stream().to_string(),
            },
            Callee::Twin(twin) => twin.of.name().map_or("closure".into(), Ident::to_string),
        }
    }
}

impl ToTokens for Wanted {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (fixed, call) = (self.fixed, names::local("call", Span::call_site()));
        let (parameters, arguments): (Vec<usize>, Vec<usize>) =
            self.inherited.iter().copied().unzip();
        tokens.extend(quote::quote!((#fixed #(| #call.wanted_as(#parameters, #arguments))*)));
    }
}
