//! Expressions and statements. Their fields are named as syn's are.

use super::macros::MacroCall;
use super::{Binding, Id, Pat};
use crate::library::{self, Method, Name, paths};
use proc_macro2::{Span, TokenStream};
use syn::token::{Brace, Bracket, Paren, Semi};
use syn::{Attribute, BinOp, Ident, Label, Lifetime, Lit, Member, Path, Token, Type, UnOp};

/// What every expression has.
#[derive(Clone, Default)]
pub struct Head {
    pub id: Id,
    pub parentheses: Option<Span>,
    pub attrs: Vec<Attribute>,
}

macro_rules! expressions {
    ($($(#[$doc:meta])* $Kind:ident($Node:ident) { $($(#[$about:meta])* $field:ident: $Type:ty,)* })*) => {
        #[derive(Clone)]
        pub enum Expr {
            $($(#[$doc])* $Kind($Node),)*
        }

        $(
            #[derive(Clone)]
            pub struct $Node {
                pub head: Head,
                $($(#[$about])* pub $field: $Type,)*
            }
        )*

        impl Expr {
            pub fn head(&self) -> &Head {
                match self { $(Expr::$Kind(it) => &it.head,)* }
            }

            pub fn head_mut(&mut self) -> &mut Head {
                match self { $(Expr::$Kind(it) => &mut it.head,)* }
            }
        }
    };
}

expressions! {
    Array(ExprArray) { bracket_token: Bracket, elems: Vec<Expr>, }
    Assign(ExprAssign) { left: Box<Expr>, eq_token: Token![=], right: Box<Expr>, }
    Binary(ExprBinary) { left: Box<Expr>, op: BinOp, right: Box<Expr>, }
    Block(ExprBlock) { label: Option<Label>, block: Block, }
    Break(ExprBreak) {
        break_token: Token![break], label: Option<Lifetime>, expr: Option<Box<Expr>>,
        target: Option<Id>,
    }
    Call(ExprCall) { func: Box<Expr>, paren_token: Paren, args: Vec<Expr>, }
    Cast(ExprCast) { expr: Box<Expr>, as_token: Token![as], ty: Box<Type>, }
    Closure(ExprClosure) {
        lifetimes: Option<syn::BoundLifetimes>, asyncness: Option<Token![async]>,
        capture: Option<Token![move]>, or1_token: Token![|], inputs: Vec<Pat>, or2_token: Token![|],
        output: syn::ReturnType, body: Box<Expr>,
    }
    Continue(ExprContinue) {
        continue_token: Token![continue], label: Option<Lifetime>, target: Option<Id>,
    }
    Field(ExprField) { base: Box<Expr>, member: Member, }
    ForLoop(ExprForLoop) {
        label: Option<Label>, for_token: Token![for], pat: Box<Pat>, expr: Box<Expr>, body: Block,
    }
    If(ExprIf) {
        if_token: Token![if], cond: Box<Expr>, then_branch: Block, else_branch: Option<Box<Expr>>,
    }
    Index(ExprIndex) { expr: Box<Expr>, bracket_token: Bracket, index: Box<Expr>, }
    Let(ExprLet) { let_token: Token![let], pat: Box<Pat>, expr: Box<Expr>, }
    Lit(ExprLit) { lit: Lit, }
    Loop(ExprLoop) { label: Option<Label>, loop_token: Token![loop], body: Block, }
    Macro(ExprMacro) { mac: Macro, }
    Match(ExprMatch) {
        match_token: Token![match], expr: Box<Expr>, brace_token: Brace, arms: Vec<Arm>,
    }
    MethodCall(ExprMethodCall) {
        receiver: Box<Expr>, method: Ident, name: Name,
        turbofish: Option<syn::AngleBracketedGenericArguments>, paren_token: Paren, args: Vec<Expr>,
    }
    Path(ExprPath) {
        qself: Option<syn::QSelf>, path: Path,
        /// That of its last segment.
        name: Name,
        variable: Option<Binding>,
    }
    Range(ExprRange) { start: Option<Box<Expr>>, limits: syn::RangeLimits, end: Option<Box<Expr>>, }
    RawAddr(ExprRawAddr) {
        and_token: Token![&], mutability: syn::PointerMutability, expr: Box<Expr>,
    }
    Reference(ExprReference) { and_token: Token![&], mutability: Option<Token![mut]>, expr: Box<Expr>, }
    Repeat(ExprRepeat) { bracket_token: Bracket, expr: Box<Expr>, len: Box<syn::Expr>, }
    Return(ExprReturn) {
        return_token: Token![return], expr: Option<Box<Expr>>,
        /// The closure that it leaves.
        target: Option<Id>,
    }
    Struct(ExprStruct) {
        qself: Option<syn::QSelf>, path: Path, brace_token: Brace, fields: Vec<FieldValue>,
        dot2_token: Option<Token![..]>, rest: Option<Box<Expr>>,
    }
    Try(ExprTry) { expr: Box<Expr>, question_token: Token![?], target: Option<Id>, }
    Tuple(ExprTuple) { paren_token: Paren, elems: Vec<Expr>, }
    Unary(ExprUnary) { op: UnOp, expr: Box<Expr>, }
    Unsafe(ExprUnsafe) { unsafe_token: Token![unsafe], block: Block, }
    While(ExprWhile) { label: Option<Label>, while_token: Token![while], cond: Box<Expr>, body: Block, }
    /// A `const` block or a `_`, which names no variable.
    Constant(ExprConstant) { tokens: TokenStream, }
    /// Anything else, of which only the variables that it names are known.
    Verbatim(ExprVerbatim) { tokens: TokenStream, mentions: Vec<Binding>, }
}

#[derive(Clone)]
pub struct Arm {
    pub attrs: Vec<Attribute>,
    pub pat: Pat,
    pub guard: Option<Box<Expr>>,
    pub body: Box<Expr>,
}

#[derive(Clone)]
pub struct FieldValue {
    pub attrs: Vec<Attribute>,
    pub member: Member,
    pub is_shorthand: bool,
    pub expr: Expr,
}

#[derive(Clone)]
pub struct Macro {
    pub written: syn::Macro,
    pub name: Name,
    /// `None` unless it is one of the library's.
    pub parsed: Option<MacroCall>,
    /// The variables that it names other than by a parsed argument.
    pub mentions: Vec<Binding>,
}

#[derive(Clone)]
pub struct Block {
    pub brace_token: Brace,
    pub stmts: Vec<Stmt>,
}

#[derive(Clone)]
pub enum Stmt {
    Local(Local),
    Item(Box<syn::Item>),
    Expr(Expr, Option<Semi>),
    /// A macro that is not parsed.
    Macro(StmtMacro),
}

#[derive(Clone)]
pub struct Local {
    pub attrs: Vec<Attribute>,
    pub let_token: Token![let],
    pub pat: Pat,
    pub init: Option<LocalInit>,
    pub semi_token: Semi,
}

#[derive(Clone)]
pub struct LocalInit {
    pub expr: Box<Expr>,
    pub diverge: Option<Box<Expr>>,
}

#[derive(Clone)]
pub struct StmtMacro {
    pub attrs: Vec<Attribute>,
    pub mac: Macro,
    pub semi_token: Option<Semi>,
    /// It may declare anew each variable that it is given: the old one, and the new.
    pub shadows: Vec<(Binding, Binding)>,
}

impl Block {
    pub fn items(&self) -> impl Iterator<Item = &syn::Item> {
        self.stmts.iter().filter_map(|it| if let Stmt::Item(it) = it { Some(&**it) } else { None })
    }
}

impl Expr {
    pub fn id(&self) -> Id {
        self.head().id
    }

    pub fn verbatim(tokens: TokenStream) -> Self {
        Expr::Verbatim(ExprVerbatim { head: Head::default(), tokens, mentions: Vec::new() })
    }

    /// The local variable that it is.
    pub fn variable(&self) -> Option<Binding> {
        if let Expr::Path(path) = self { path.variable } else { None }
    }

    /// The path that it is, unless that is a local variable.
    pub fn item(&self) -> Option<&ExprPath> {
        if let Expr::Path(path @ ExprPath { variable: None, .. }) = self {
            Some(path)
        } else {
            None
        }
    }

    pub fn is_parenthesised(&self) -> bool {
        self.head().parentheses.is_some()
    }
}

impl ExprCall {
    /// The name of the function, which is no local variable.
    pub fn name(&self) -> Name {
        self.func.item().map_or(Name::Other, |path| path.name)
    }
}

impl ExprMethodCall {
    /// What its name alone says.
    pub fn class(&self) -> Method {
        self.name.class(self.args.len())
    }

    /// Whether it makes an iterator of an iterator, and runs no closure in doing so.
    pub fn is_adaptor(&self) -> bool {
        self.name.is(library::Fact::Adaptor(self.args.len()))
    }

    /// Whether it takes its receiver by value, so that a shared borrow cannot stand in for that.
    pub fn consumes(&self) -> bool {
        self.name.is(library::Fact::Consumes) || library::spelling::converts(&self.method)
    }

    /// An iterator has it, and a type of the user's seldom does.
    pub fn is_of_iterators(&self) -> bool {
        self.is_adaptor() || self.name.is(library::Fact::Consumer)
    }
}

impl ExprPath {
    /// `Type::name`, as far as its spelling tells. A wrong guess does not compile.
    pub fn is_associated(&self) -> bool {
        self.qself.is_some() || paths::is_associated(&self.path)
    }

    /// Named as a constructor, in a way that a free function could be too.
    pub fn is_free_constructor(&self) -> bool {
        let is_standard = matches!(self.name, Name::Some | Name::Ok | Name::Err);
        !(self.is_associated() || is_standard || self.path.is_ident("Self"))
    }
}

impl ExprClosure {
    /// Whether another function calls it, so that it needs a pullback of its own. The mark is an
    /// attribute, which outlasts being printed and parsed.
    pub fn is_twin(&self) -> bool {
        self.head.attrs.iter().any(|attribute| attribute.path().is_ident("__pb_twin"))
    }

    pub fn mark_as_twin(&mut self) {
        self.head.attrs.push(syn::parse_quote!(#[__pb_twin]));
    }
}
