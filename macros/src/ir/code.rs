//! The run of the function itself. It keeps the user's tree, so that the order of evaluation,
//! temporaries and the inference of types stay as they were.

use super::{ChoiceId, ClosureId, FrameId, Key, PointerId, SegmentId, SlotId};
use crate::hir::{self, ExprPath, Pat};
use crate::library::MacroKind;
use crate::names::code;
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::{Lifetime, Member, Path};

#[derive(Clone)]
pub enum Code {
    /// The user's, with nothing to record.
    Source(Box<hir::Expr>),
    /// Ours, with nothing to record: a name, a path or a check.
    Leaf(TokenStream),
    Parenthesised(Box<Code>),
    /// After an operator or a keyword.
    Prefixed(TokenStream, Box<Code>),
    /// Before a field, a cast or a `?`.
    Suffixed(Box<Code>, TokenStream),
    Infix(Box<Code>, TokenStream, Box<Code>),
    Index(Box<Code>, Box<Code>, Span),
    /// A call that has no derivative.
    Apply(Box<Code>, Vec<Code>, Span),
    Tuple(Vec<Code>),
    Array(Vec<Code>),
    Repeat(Box<Code>, TokenStream),
    Struct {
        path: TokenStream,
        fields: Vec<(Member, Code)>,
        rest: Option<Box<Code>>,
    },
    Macro {
        path: Path,
        kind: MacroKind,
        arguments: Vec<Code>,
    },
    Block {
        label: Option<Lifetime>,
        statements: Vec<Stmt>,
        value: Option<Box<Code>>,
    },
    If(Box<[Code; 3]>),
    Match(Box<Code>, Vec<Arm>, Span),
    /// The value, and then statements that may know it by this name.
    After {
        value: Box<Code>,
        name: Option<Ident>,
        then: Vec<Stmt>,
    },
    /// Statements, and then the value. A block would drop its temporaries.
    Before {
        first: Vec<Stmt>,
        value: Box<Code>,
        keeps_temporaries: bool,
    },
    /// The operation that has this slot for its pullback, and its arguments.
    Call(SlotId, Vec<Code>),
    Loop(Box<Loop>),
    Closure(ClosureId),
    /// A twin closure for the function at this path.
    Function(Box<ExprPath>, Span),
    /// The same, as `checkpoint_loop` takes its step.
    Step(Box<ExprPath>, Span),
}

#[derive(Clone)]
pub struct Arm {
    pub pattern: TokenStream,
    pub guard: Option<Code>,
    pub body: Code,
}

#[derive(Clone)]
pub struct Loop {
    pub frame: FrameId,
    pub header: Header,
    /// They end the segment before the loop.
    pub entry: Vec<Stmt>,
    pub body: Code,
}

#[derive(Clone)]
pub enum Header {
    Loop,
    While(Code),
    For(Pat, Code),
}

#[derive(Clone)]
pub enum Stmt {
    /// With nothing to record.
    Leaf(TokenStream),
    Let {
        pattern: TokenStream,
        value: Code,
        otherwise: Option<Code>,
    },
    Expr(Code),
    /// Only if a sweep uses the slot.
    Save(SlotId, TokenStream),
    /// Only then too.
    For(SlotId, TokenStream),
    /// The same, for a slot that is reloaded: `value` was read from `sequence`.
    Note {
        slot: SlotId,
        sequence: TokenStream,
        value: TokenStream,
    },
    /// The same, for the pointer's state, as a `Root::Pointer` wants it.
    Select(SlotId, PointerId),
    /// The segment has run.
    Seal(SegmentId),
    EndTurn(FrameId),
    EndLoop(FrameId),
    Choose(ChoiceId),
    /// `variable`, a windowed pointer, is a new slice or else a part of an earlier one.
    Window {
        pointer: PointerId,
        variable: Ident,
        within: Option<Key>,
    },
}

/// Joins statements, and lists or `Option`s of them.
macro_rules! statements {
    ($($part:expr),* $(,)?) => {{
        let mut all = Vec::<$crate::ir::Stmt>::new();
        $($crate::ir::Statements::add_to($part, &mut all);)*
        all
    }};
}
pub(crate) use statements;

pub trait Statements {
    fn add_to(self, all: &mut Vec<Stmt>);
}

impl Statements for Stmt {
    fn add_to(self, all: &mut Vec<Stmt>) {
        all.push(self);
    }
}

impl Statements for Vec<Stmt> {
    fn add_to(mut self, all: &mut Vec<Stmt>) {
        all.append(&mut self);
    }
}

impl Statements for TokenStream {
    fn add_to(self, all: &mut Vec<Stmt>) {
        all.extend((!self.is_empty()).then_some(Stmt::Leaf(self)));
    }
}

impl<T: Statements> Statements for Option<T> {
    fn add_to(self, all: &mut Vec<Stmt>) {
        self.into_iter().for_each(|part| part.add_to(all));
    }
}

impl From<&hir::Expr> for Code {
    fn from(expr: &hir::Expr) -> Self {
        Code::Source(Box::new(expr.clone()))
    }
}

impl From<TokenStream> for Code {
    fn from(tokens: TokenStream) -> Self {
        Code::Leaf(tokens)
    }
}

impl Default for Code {
    fn default() -> Self {
        Code::Leaf(TokenStream::new())
    }
}

impl Code {
    pub fn parenthesised(self) -> Self {
        Code::Parenthesised(Box::new(self))
    }

    /// Without the parentheses that a block or a branch needs only inside an expression.
    pub fn as_statement(&self) -> &Code {
        let Code::Parenthesised(inner) = self else { return self };
        let inner = match &**inner {
            Code::Before { first, value, .. } if first.is_empty() => value,
            inner => inner,
        };
        let is_braced =
            matches!(inner, Code::Block { .. } | Code::If(_) | Code::Match(..) | Code::Loop(_));
        if is_braced { inner } else { self }
    }

    pub fn prefixed(self, prefix: impl ToTokens) -> Self {
        Code::Prefixed(prefix.into_token_stream(), Box::new(self))
    }

    pub fn suffixed(self, suffix: TokenStream) -> Self {
        Code::Suffixed(Box::new(self), suffix)
    }

    pub fn infix(self, operator: impl ToTokens, right: Code) -> Self {
        Code::Infix(Box::new(self), operator.into_token_stream(), Box::new(right))
    }

    pub fn indexed(self, index: Code, span: Span) -> Self {
        Code::Index(Box::new(self), Box::new(index), span)
    }

    pub fn applied(self, arguments: Vec<Code>) -> Self {
        Code::Apply(Box::new(self), arguments, Span::call_site())
    }

    /// The user's call again, on this receiver and these arguments.
    pub fn method(self, call: &hir::ExprMethodCall, arguments: Vec<Code>) -> Self {
        let hir::ExprMethodCall { method, turbofish, .. } = call;
        self.suffixed(quote::quote!(.#method #turbofish)).applied(arguments)
    }

    /// A call of the runtime's `function`.
    pub fn runtime(function: TokenStream, arguments: Vec<Code>, span: Span) -> Self {
        Code::Apply(
            Box::new(code!(span, rt => #rt::#function).into()),
            arguments,
            crate::names::at(span),
        )
    }

    /// The same, which has rustc confirm that this is a `ty`.
    pub fn exactly(self, ty: impl ToTokens, span: Span) -> Self {
        Code::runtime(code!(span => exactly::<#ty>), vec![self], span)
    }

    pub fn block(statements: Vec<Stmt>, value: Code) -> Self {
        Code::Block { label: None, statements, value: Some(Box::new(value)) }
    }

    pub fn after(self, then: Vec<Stmt>) -> Self {
        Code::After { value: Box::new(self), name: None, then }
    }

    pub fn named(self, name: &Ident, then: Vec<Stmt>) -> Self {
        Code::After { value: Box::new(self), name: Some(name.clone()), then }
    }

    pub fn preceded(self, first: Vec<Stmt>) -> Self {
        Code::Before { first, value: Box::new(self), keeps_temporaries: false }
    }

    /// As [`Self::preceded`], for a call whose temporaries have to last.
    pub fn call_preceded(self, first: Vec<Stmt>) -> Self {
        Code::Before { first, value: Box::new(self), keeps_temporaries: true }
    }
}
