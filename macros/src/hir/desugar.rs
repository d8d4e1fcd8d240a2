//! Rewrites a few forms into others, so that the later passes know fewer.

use super::shapes::anchor;
use super::visit::{self, VisitMut};
use super::{Block, Expr, ExprAssign, ExprMethodCall, ExprPath, Macro, Stmt};
use super::{alternatives, chains, expansions};
use crate::errors::Errors;
use crate::library::operators::{self, Arithmetic, Operator};
use crate::library::paths::{is_cfg, owner_name};
use crate::library::{Fact, Name};
use crate::names;
use crate::syntax::depth::{MAX_DEPTH, too_deep};
use crate::syntax::{Function, types};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Attribute, BinOp, parse_quote};

/// `None` if the body is refused.
pub fn desugar(body: &mut Block, errors: &mut Errors) -> Option<()> {
    let mut desugarer = Desugarer::default();
    desugarer.visit_block_mut(body);
    let Some((span, message)) = desugarer.refusal else { return Some(()) };
    errors.refuse_at(span, &message);
    None
}

#[derive(Default)]
struct Desugarer {
    depth: usize,
    refusal: Option<(Span, String)>,
}

impl Desugarer {
    /// One that is left was out of sight when the others were resolved.
    fn refuse_condition(&mut self, attributes: &[Attribute]) {
        if let Some(condition) = attributes.iter().find(|it| is_cfg(it)) {
            let message = "`#[cfg]` inside a macro's call; move it to a `let` before";
            self.refusal.get_or_insert((condition.pound_token.span, message.into()));
        }
    }
}

impl VisitMut for Desugarer {
    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Local(local) = statement {
            self.refuse_condition(&local.attrs);
            alternatives::raise_in_declaration(local);
        }
        visit::visit_stmt_mut(self, statement);
    }

    // Its tokens stay as they were written.
    fn visit_macro_mut(&mut self, call: &mut Macro) {
        call.parsed
            .iter_mut()
            .flat_map(|it| &mut it.arguments)
            .for_each(|it| self.visit_expr_mut(it));
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.depth >= MAX_DEPTH {
            self.refusal.get_or_insert_with(|| (anchor(expr), too_deep()));
            return;
        }
        self.refuse_condition(&expr.head().attrs);
        let plainer = match &*expr {
            Expr::Macro(call) if call.mac.name == Name::matches => {
                expansions::written_out(&call.mac)
            }
            Expr::Call(call) if let Expr::Path(path) = &*call.func => {
                as_operation(path, &call.args)
            }
            Expr::Match(choice) => {
                choice.arms.iter().for_each(|arm| self.refuse_condition(&arm.attrs));
                None
            }
            Expr::Struct(literal) => {
                literal.fields.iter().for_each(|field| self.refuse_condition(&field.attrs));
                None
            }
            _ => None,
        };
        plainer.into_iter().for_each(|plainer| *expr = plainer);
        unwrapped_borrows(expr);
        chains::shorten(expr, self.depth);
        alternatives::raise_in_expression(expr);
        // The passes take most stack for a method call.
        let levels = if let Expr::MethodCall(_) = expr { 2 } else { 1 };
        self.depth += levels;
        visit::visit_expr_mut(self, expr);
        self.depth -= levels;
        if let Expr::Assign(assign) = expr
            && is_destructuring(&assign.left)
        {
            *expr = destructure(assign);
        }
    }
}

/// `as_ref` is taken for an `Option`'s, unless `expr` uses its result as no `Option` can be used. It
/// then has a twin, as any other method has.
fn unwrapped_borrows(expr: &mut Expr) {
    let is_of_matrices = |name: Name| name.facts() == [Fact::Ruled];
    let operands: Vec<&mut Expr> = match expr {
        Expr::Binary(it)
            if matches!(it.op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_)) =>
        {
            vec![&mut it.left, &mut it.right]
        }
        Expr::Unary(it) => vec![&mut it.expr],
        Expr::Field(it) => vec![&mut it.base],
        Expr::Index(it) => vec![&mut it.expr],
        Expr::MethodCall(it) if matches!(it.name, Name::dot | Name::cross | Name::angle) => {
            [&mut *it.receiver].into_iter().chain(&mut it.args).collect()
        }
        Expr::MethodCall(it) if is_of_matrices(it.name) => vec![&mut it.receiver],
        _ => Vec::new(),
    };
    for operand in operands {
        if let Expr::MethodCall(call) = operand
            && call.name == Name::as_ref
        {
            call.name = Name::Other;
        }
    }
}

/// `Add::add(a, b)` is `a + b`.
pub fn as_operation(path: &ExprPath, arguments: &[impl quote::ToTokens]) -> Option<Expr> {
    let (owner, span) = (owner_name(&path.path), path.path.segments.last()?.ident.span());
    (path.qself.is_none() && owner.is(Fact::Twins(path.name))).then_some(())?;
    let Operator::Arithmetic(operator) = operators::of_trait(owner)? else { return None };
    let code = match (operator, arguments) {
        (Arithmetic::Add, [a, b]) => quote_spanned!(span=> ((#a) + (#b))),
        (Arithmetic::Sub, [a, b]) => quote_spanned!(span=> ((#a) - (#b))),
        (Arithmetic::Mul, [a, b]) => quote_spanned!(span=> ((#a) * (#b))),
        (Arithmetic::Div, [a, b]) => quote_spanned!(span=> ((#a) / (#b))),
        (Arithmetic::Neg, [a]) => quote_spanned!(span=> (-(#a))),
        _ => return None,
    };
    syn::parse2(code).ok()
}

/// In a method that takes a float as `self`, `self.sqrt()` is `f64::sqrt(self)`. The twin of the
/// former is ambiguous if the method's own trait has a `sqrt`, as a crate's own `Float` does.
pub fn qualify_float_methods(function: &Function, body: &mut Block) -> Option<()> {
    struct Qualifier(syn::Type);
    impl VisitMut for Qualifier {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            visit::visit_expr_mut(self, expr);
            if let Expr::MethodCall(ExprMethodCall { receiver, method, name, args, .. }) = expr
                && matches!(&**receiver, Expr::Path(it) if it.path.is_ident("self"))
                && name.is_float_method()
            {
                let float = types::bare(&self.0);
                *expr = parse_quote!(#float::#method(#receiver, #(#args),*));
            }
        }
    }
    let this = function.owner.as_ref()?.spelled_out(&function.receiver()?.ty);
    types::name(&this).is_float().then(|| Qualifier(this).visit_block_mut(body))
}

fn is_destructuring(target: &Expr) -> bool {
    use Expr::{Array, Call, Constant, Struct, Tuple};
    matches!(target, Tuple(_) | Array(_) | Call(_) | Struct(_) | Constant(_))
}

/// `(a, b) = e` is `{ let (x, y) = e; a = x; b = y; }`.
fn destructure(assign: &ExprAssign) -> Expr {
    let mut stores = Vec::new();
    let pattern = pattern_for(&assign.left, &mut stores);
    let (attributes, value) = (&assign.head.attrs, &assign.right);
    parse_quote!(#(#attributes)* { let #pattern = #value; #(#stores)* })
}

fn pattern_for(target: &Expr, stores: &mut Vec<TokenStream>) -> TokenStream {
    let mut each = |items: &mut dyn Iterator<Item = &Expr>| -> Vec<TokenStream> {
        items.map(|item| pattern_for(item, stores)).collect()
    };
    match target {
        Expr::Tuple(tuple) => {
            let items = each(&mut tuple.elems.iter());
            quote!((#(#items,)*))
        }
        Expr::Array(array) => {
            let items = each(&mut array.elems.iter());
            quote!([#(#items),*])
        }
        Expr::Call(call) => {
            let (path, items) = (&call.func, each(&mut call.args.iter()));
            quote!(#path(#(#items),*))
        }
        Expr::Struct(literal) => {
            let items = each(&mut literal.fields.iter().map(|field| &field.expr));
            let members = literal.fields.iter().map(|field| &field.member);
            let (path, rest) = (&literal.path, literal.dot2_token);
            quote!(#path { #(#members: #items,)* #rest })
        }
        ignored @ (Expr::Constant(_) | Expr::Range(_)) => quote!(#ignored),
        place => {
            let value = names::numbered("assigned", stores.len(), anchor(place));
            stores.push(quote!(#place = #value;));
            quote!(#value)
        }
    }
}
