//! Rewrites a few forms into others, so that the later passes know fewer.

use super::depth::{MAX_DEPTH, levels, too_deep};
use super::macros::{self, MacroCall, MacroCalls};
use super::shapes::{anchor, is_cfg, unparenthesised};
use crate::errors::Errors;
use crate::names;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, Expr, ExprAssign, ExprMacro, ExprMethodCall, ExprParen, Ident, Item, Macro,
    Stmt, parse_quote,
};

/// `None` if the body is refused.
pub fn desugar(body: &mut Block, errors: &mut Errors) -> Option<MacroCalls> {
    let mut desugarer = Desugarer::default();
    desugarer.visit_block_mut(body);
    // Calls are known by their addresses, so they are collected once nothing moves any more.
    let mut collector = Collector { desugarer, calls: MacroCalls::default(), condition: None };
    if collector.desugarer.too_deep.is_none() {
        collector.visit_block(body);
    }
    if let Some(span) = collector.desugarer.too_deep {
        errors.refuse_at(span, &too_deep());
        return None;
    }
    if let Some(span) = collector.condition {
        errors.refuse_at(span, "`#[cfg]` inside a macro's call; move it to a `let` before");
        return None;
    }
    Some(collector.calls)
}

#[derive(Default)]
struct Desugarer {
    depth: usize,
    too_deep: Option<Span>,
}

impl VisitMut for Desugarer {
    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(call) = statement
            && (macros::parse(&call.mac).is_some() || macros::written_out(&call.mac).is_some())
        {
            let expr = ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() };
            *statement = Stmt::Expr(Expr::Macro(expr), call.semi_token);
        }
        if let Stmt::Local(local) = statement {
            super::alternatives::raise_in_declaration(local);
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.depth >= MAX_DEPTH {
            self.too_deep.get_or_insert_with(|| anchor(expr));
            return;
        }
        if let Expr::Macro(call) = expr
            && let Some(choice) = macros::as_match(&call.mac)
        {
            *expr = choice;
        }
        if let Expr::Call(call) = expr
            && let Some(operation) = crate::vocabulary::operators::as_operation(call)
        {
            *expr = operation;
        }
        super::chains::shorten(expr, self.depth);
        super::alternatives::raise_in_expression(expr);
        let outer = self.depth;
        self.depth += levels(expr);
        visit_mut::visit_expr_mut(self, expr);
        self.depth = outer;
        match expr {
            // rustc ignores the invisible parentheses of a `macro_rules!` fragment in our output.
            Expr::Group(group) if !matches!(*group.expr, Expr::Path(_) | Expr::Lit(_)) => {
                let inner = std::mem::replace(&mut group.expr, Box::new(Expr::PLACEHOLDER));
                let paren_token = syn::token::Paren(group.group_token.span);
                *expr = Expr::Paren(ExprParen { attrs: Vec::new(), paren_token, expr: inner });
            }
            Expr::Assign(assign) if is_destructuring(&assign.left) => *expr = destructure(assign),
            _ => {}
        }
    }
}

/// In a method that takes a `float` as `self`, `self.sqrt()` is `float::sqrt(self)`. The twin of the
/// former is ambiguous if the method's own trait has a `sqrt`, as a crate's own `Float` does.
pub fn qualify_float_methods(body: &mut Block, float: &Ident) {
    struct Qualifier<'a>(&'a Ident);
    impl VisitMut for Qualifier<'_> {
        fn visit_item_mut(&mut self, _: &mut Item) {}

        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            visit_mut::visit_expr_mut(self, expr);
            if let Expr::MethodCall(ExprMethodCall { attrs, receiver, method, args, .. }) = expr
                && matches!(&**receiver, Expr::Path(it) if it.path.is_ident("self"))
                && crate::vocabulary::methods::is_float_method(method)
            {
                let float = self.0;
                *expr = parse_quote!(#(#attrs)* #float::#method(#receiver, #args));
            }
        }
    }
    Qualifier(float).visit_block_mut(body);
}

fn is_destructuring(target: &Expr) -> bool {
    use Expr::{Array, Call, Infer, Struct, Tuple};
    matches!(unparenthesised(target), Tuple(_) | Array(_) | Call(_) | Struct(_) | Infer(_))
}

/// `(a, b) = e` is `{ let (x, y) = e; a = x; b = y; }`.
fn destructure(assign: &ExprAssign) -> Expr {
    let mut stores = Vec::new();
    let pattern = pattern_for(&assign.left, &mut stores);
    let (attributes, value) = (&assign.attrs, &assign.right);
    parse_quote!(#(#attributes)* { let #pattern = #value; #(#stores)* })
}

fn pattern_for(target: &Expr, stores: &mut Vec<TokenStream>) -> TokenStream {
    let mut each = |items: &mut dyn Iterator<Item = &Expr>| -> Vec<TokenStream> {
        items.map(|item| pattern_for(item, stores)).collect()
    };
    match unparenthesised(target) {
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
        ignored @ (Expr::Infer(_) | Expr::Range(_)) => quote!(#ignored),
        place => {
            let value = names::numbered("assigned", stores.len(), anchor(place));
            stores.push(quote!(#place = #value;));
            quote!(#value)
        }
    }
}

struct Collector {
    desugarer: Desugarer,
    calls: MacroCalls,
    /// A `#[cfg]` that was out of sight when the others were resolved.
    condition: Option<Span>,
}

impl Visit<'_> for Collector {
    fn visit_item(&mut self, _: &Item) {}

    fn visit_attribute(&mut self, attribute: &Attribute) {
        self.condition = self.condition.or(is_cfg(attribute).then_some(attribute.pound_token.span));
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if self.desugarer.too_deep.is_none() {
            self.desugarer.depth += levels(expr);
            visit::visit_expr(self, expr);
            self.desugarer.depth -= levels(expr);
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        if let Some(mut parsed) = macros::parse(call) {
            let MacroCall { arguments, .. } = &mut parsed;
            for argument in arguments {
                self.desugarer.visit_expr_mut(argument);
                self.visit_expr(argument);
            }
            self.calls.insert(call, parsed);
        }
    }
}
