//! Questions about the shape of an expression or a pattern.

use super::types;
pub use crate::vocabulary::operators::{Operator, operator};
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, ExprClosure, ExprPath, Ident, Pat, PatIdent, Path, UnOp};

pub fn unparenthesised(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => unparenthesised(&inner.expr),
        Expr::Group(inner) => unparenthesised(&inner.expr),
        expr => expr,
    }
}

/// What `expr` indexes, dereferences or takes a field of.
pub fn projected(expr: &Expr) -> Option<&Expr> {
    match unparenthesised(expr) {
        Expr::Index(index) => Some(&index.expr),
        Expr::Field(field) => Some(&field.base),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Some(&unary.expr),
        _ => None,
    }
}

/// Where a chain of projections starts.
pub fn root(expr: &Expr) -> &Expr {
    projected(expr).map_or(unparenthesised(expr), root)
}

pub fn is_place(expr: &Expr) -> bool {
    projected(expr).is_some() || matches!(unparenthesised(expr), Expr::Path(_))
}

/// The variable under fields and dereferences: a place that can be named again at no risk.
pub fn plain_root(expr: &Expr) -> Option<&Expr> {
    match unparenthesised(expr) {
        path @ Expr::Path(_) => Some(path),
        Expr::Index(_) => None,
        expr => projected(expr).and_then(plain_root),
    }
}

/// How many fields lie between a place and its variable.
pub fn fields_in(place: &Expr) -> usize {
    let places = std::iter::successors(Some(place), |place| projected(unparenthesised(place)));
    places.filter(|place| matches!(unparenthesised(place), Expr::Field(_))).count()
}

/// The parts of an index `[i, j]` or `(i, j)`.
pub fn coordinates(index: &Expr) -> Option<Vec<&Expr>> {
    let parts = match unparenthesised(index) {
        Expr::Array(array) => &array.elems,
        Expr::Tuple(tuple) => &tuple.elems,
        _ => return None,
    };
    (!parts.is_empty()).then(|| parts.iter().collect())
}

/// A token that stands for `expr` in a message. The span of the whole would cost its length.
pub fn anchor(expr: &Expr) -> Span {
    match expr {
        Expr::Binary(expr) => expr.op.span(),
        Expr::Assign(expr) => expr.eq_token.span,
        Expr::MethodCall(expr) => expr.method.span(),
        Expr::Call(expr) => anchor(&expr.func),
        Expr::Index(expr) => expr.bracket_token.span.join(),
        Expr::Field(expr) => expr.member.span(),
        Expr::Cast(expr) => expr.as_token.span,
        Expr::Try(expr) => expr.question_token.span,
        Expr::Paren(expr) => expr.paren_token.span.join(),
        Expr::Block(expr) => expr.block.brace_token.span.open(),
        Expr::If(expr) => expr.if_token.span,
        Expr::Match(expr) => expr.match_token.span,
        Expr::Path(expr) => last_name(&expr.path).map_or_else(|| expr.span(), Ident::span),
        expr => expr.span(),
    }
}

pub fn is_cfg(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg")
}

pub fn last_name(path: &Path) -> Option<&Ident> {
    path.segments.last().map(|segment| &segment.ident)
}

pub fn ends_with(path: &Path, name: &str) -> bool {
    last_name(path).is_some_and(|last| last == name)
}

pub fn is_capitalised(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

/// Named as a tuple struct or a variant is. `N(d1)` and `B_n(t)` are functions from a textbook.
pub fn is_constructor(path: &Path) -> bool {
    last_name(path).is_some_and(|name| {
        let text = name.to_string();
        is_capitalised(name) && (path.segments.len() > 1 || text.len() > 1 && !text.contains('_'))
    })
}

/// Of the paths that are named as constructors, one that a free function could have.
pub fn is_free_constructor(path: &ExprPath) -> bool {
    let is_standard = |name: &Ident| ["Self", "Some", "Ok", "Err"].iter().any(|it| name == it);
    !is_associated(path) && !last_name(&path.path).is_some_and(is_standard)
}

pub fn bindings(pattern: &Pat) -> Vec<&PatIdent> {
    struct Finder<'a>(Vec<&'a PatIdent>);

    impl<'a> Visit<'a> for Finder<'a> {
        fn visit_pat_ident(&mut self, binding: &'a PatIdent) {
            // Any other constant may be taken for a binding, since it is an expression too.
            if binding.ident != "None" {
                self.0.push(binding);
            }
            visit::visit_pat_ident(self, binding);
        }

        fn visit_expr(&mut self, _: &'a Expr) {}
    }
    let mut finder = Finder(Vec::new());
    finder.visit_pat(pattern);
    finder.0
}

pub fn bound_names(pattern: &Pat) -> Vec<Ident> {
    bindings(pattern).into_iter().map(|binding| binding.ident.clone()).collect()
}

pub fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Rest(_) => true,
        Pat::Ident(binding) => binding.subpat.as_ref().is_some_and(|(_, inner)| is_rest(inner)),
        _ => false,
    }
}

/// Where an item of a tuple or slice pattern lies, given that `..` may stand for some.
#[derive(Clone, Copy)]
pub enum Seat {
    Front(usize),
    Rest { before: usize, behind: usize },
    Back { behind: usize },
}

pub fn seats<'a>(items: impl IntoIterator<Item = &'a Pat>) -> Vec<(&'a Pat, Seat)> {
    let items: Vec<&Pat> = items.into_iter().collect();
    let rest = items.iter().position(|item| is_rest(item)).unwrap_or(items.len());
    let seat = |at: usize| match at.cmp(&rest) {
        std::cmp::Ordering::Less => Seat::Front(at),
        std::cmp::Ordering::Equal => Seat::Rest { before: at, behind: items.len() - 1 - at },
        std::cmp::Ordering::Greater => Seat::Back { behind: items.len() - 1 - at },
    };
    items.iter().enumerate().map(|(at, item)| (*item, seat(at))).collect()
}

impl Seat {
    /// The item's index among `count`.
    pub fn among(self, count: usize) -> Option<usize> {
        match self {
            Seat::Front(at) => Some(at),
            Seat::Rest { .. } => None,
            Seat::Back { behind } => count.checked_sub(behind + 1),
        }
    }
}

/// A capital letter may name a tuple struct or a function. Either has a twin of [`constructor_name`].
pub fn may_be_constructor(path: &Path) -> bool {
    last_name(path).is_some_and(is_capitalised) && !is_constructor(path)
}

pub fn constructor_name(span: Span) -> Ident {
    Ident::new("call", span)
}

/// The `Type` of `Type::name`.
pub fn owner(path: &Path) -> Option<&Ident> {
    path.segments.iter().rev().nth(1).map(|segment| &segment.ident)
}

/// `Type::name`, as far as the spelling of a path tells. A wrong guess does not compile.
pub fn is_associated(path: &ExprPath) -> bool {
    path.qself.is_some()
        || owner(&path.path).is_some_and(|owner| {
            is_capitalised(owner) || types::is_primitive(owner) || owner == "f16" || owner == "bf16"
        })
}

/// A function of the standard library or of the runtime, by its crate or its type.
pub fn is_standard(path: &Path) -> bool {
    let is_crate = |first: &syn::PathSegment| {
        ["std", "core", "alloc"].iter().any(|it| first.ident == it)
            || crate::names::is_library(&first.ident)
    };
    // These take closures as an annotated function does.
    let takes_twins = ["root", "fixed_point", "parallel_sum"].iter().any(|it| ends_with(path, it));
    path.segments.len() > 1 && path.segments.first().is_some_and(is_crate) && !takes_twins
        || owner(path).is_some_and(|owner| {
            types::is_standard(owner) || ["iter", "array", "mem"].iter().any(|it| owner == it)
        })
}

/// Whether `part` is written somewhere in `whole`.
pub fn mentions(whole: &Expr, part: &Expr) -> bool {
    fn flatten(tokens: TokenStream, words: &mut Vec<String>) {
        for token in tokens {
            match token {
                proc_macro2::TokenTree::Group(group) => flatten(group.stream(), words),
                token => words.push(token.to_string()),
            }
        }
    }
    let [whole, part] = [whole, part].map(|expr| {
        let mut words = Vec::new();
        flatten(expr.to_token_stream(), &mut words);
        words
    });
    whole.windows(part.len().max(1)).any(|words| words == part)
}

pub fn twin_mark() -> Attribute {
    syn::parse_quote!(#[__pb_twin])
}

pub fn is_twin_closure(closure: &ExprClosure) -> bool {
    closure.attrs.iter().any(|attribute| attribute.path().is_ident("__pb_twin"))
}

/// The closure that `expr` is or borrows.
pub fn closure_within(expr: &Expr) -> Option<&ExprClosure> {
    match unparenthesised(expr) {
        Expr::Closure(closure) => Some(closure),
        Expr::Reference(borrow) => closure_within(&borrow.expr),
        _ => None,
    }
}

/// `path` as `use` takes it. Its own span would let it be mistaken for a local variable.
pub fn imported(path: &Path) -> Path {
    let mut path = path.clone();
    if let Some(last) = path.segments.last_mut() {
        last.arguments = syn::PathArguments::None;
        last.ident.set_span(crate::names::at(last.ident.span()));
    }
    path
}

/// The entry points that can be called from a differentiable function.
pub const NESTED_ENTRIES: [&str; 3] = ["grad", "value_and_grad", "jvp"];

/// `f::grad` and the like, where `f` is a struct and no module.
pub fn may_be_entry_point(path: &Path) -> bool {
    let others = "vjp pullback grad_into jacobian hvp hessian check check_with";
    path.segments.len() > 1
        && last_name(path).is_some_and(|name| {
            NESTED_ENTRIES.into_iter().chain(others.split(' ')).any(|entry| name == entry)
        })
}
