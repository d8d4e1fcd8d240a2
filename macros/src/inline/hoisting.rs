//! Takes the pieces of a chain out into `let`s.

use super::Inliner;
use super::order::{Hoists, Piece, PieceKind};
use crate::hir::shapes::anchor;
use crate::hir::visit::{self, VisitMut};
use crate::hir::{Expr, Stmt};
use crate::library::arrays::Sort;
use crate::names::code;
use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote;

/// What must go before an expression whose pieces have been taken out.
pub(super) struct Hoisted {
    /// A pattern and its value, for pieces whose temporaries have to outlive one another.
    pub together: Option<(TokenStream, TokenStream)>,
    pub lets: Vec<Stmt>,
}

impl Hoisted {
    pub fn into_statements(self) -> Vec<Stmt> {
        let first = self.together.map(|(pattern, values)| parse_quote!(let #pattern = #values;));
        first.into_iter().chain(self.lets).collect()
    }
}

impl Inliner<'_> {
    /// Takes the pieces out of `expr`, and leaves names in their places.
    pub(super) fn hoist(&mut self, expr: &mut Expr, hoists: &Hoists) -> Hoisted {
        let (values, lets, has_temporary, hides_chain) = Default::default();
        let mut hoister =
            Hoister { inliner: self, hoists, values, lets, has_temporary, hides_chain };
        hoister.visit_expr_mut(expr);
        let Hoister { values, lets, has_temporary, hides_chain, .. } = hoister;
        // A chain is followed only through a `let` of its own.
        if !has_temporary || hides_chain {
            let own = values.iter().map(|(name, value)| parse_quote!(let #name = #value;));
            return Hoisted { together: None, lets: own.chain(lets).collect() };
        }
        let together = match &values[..] {
            [only] => only.clone(),
            all => {
                let (names, values): (Vec<_>, Vec<_>) = all.iter().cloned().unzip();
                (quote!((#(#names),*)), quote!((#(#values),*)))
            }
        };
        Hoisted { together: Some(together), lets }
    }
}

struct Hoister<'h, 'a> {
    inliner: &'h mut Inliner<'a>,
    hoists: &'h Hoists,
    /// Each with its name.
    values: Vec<(TokenStream, TokenStream)>,
    /// What needs a statement, and has no effect.
    lets: Vec<Stmt>,
    has_temporary: bool,
    hides_chain: bool,
}

impl VisitMut for Hoister<'_, '_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let Some(&(_, kind)) = self.hoists.iter().find(|(piece, _)| *piece == expr.id()) else {
            return visit::visit_expr_mut(self, expr);
        };
        let span = anchor(expr);
        let (name, piece) = (self.inliner.fresh("piece", span), Piece::new(expr, kind, false));
        self.has_temporary |= self.inliner.has_temporary(expr) || piece.borrows_temporary();
        self.hides_chain |= self.inliner.hides_chain(&piece);
        let (value, rest) = match kind {
            PieceKind::Closure => return self.lets.extend(self.inliner.copy_captures(expr)),
            PieceKind::Deferred { mutable } => {
                let mutability = mutable.then(|| quote!(mut));
                let name = self.inliner.fresh("deferred", span);
                self.lets.push(parse_quote!(let #mutability #name = || #expr;));
                *expr = parse_quote!(#name());
                return;
            }
            PieceKind::Value | PieceKind::Items | PieceKind::Function => {
                (quote!(#expr), quote!(#name))
            }
            PieceKind::Borrowed { mutable: false } => (quote!(&#expr), quote!(#name)),
            PieceKind::Borrowed { mutable: true } => (quote!(&mut #expr), quote!(#name)),
            PieceKind::Listed => {
                let reborrow = self.inliner.facts.form(expr).is_reference().then(|| quote!(*));
                let items = code!(span, rt => #rt::lister(&#reborrow #expr, |#name| #name.iter()));
                (code!(span => &*#items.listed_items()), quote!(#name))
            }
            PieceKind::Array => {
                let ty = code!(span, rt => &#rt::ndarray::ArrayRef<_, _>);
                self.lets.push(parse_quote!(let #name: #ty = &#expr;));
                *expr = parse_quote!(#name);
                return;
            }
            PieceKind::Drain if self.inliner.is_users_view(expr) => {
                (quote!(#expr), code!(span => #name.into_iter()))
            }
            PieceKind::Drain => (
                code!(span, rt => #expr.collect::<#rt::alloc::vec::Vec<_>>()),
                code!(span => #name.into_iter()),
            ),
        };
        // A mutable view lends only if it is `mut` itself.
        let is_view =
            self.inliner.facts.types.sort(expr) == Some(Sort::Array) && kind == PieceKind::Value;
        let mutability =
            (is_view && self.inliner.facts.form(expr).is_mutable()).then(|| quote!(mut));
        self.values.push((quote!(#mutability #name), value));
        *expr = parse_quote!(#rest);
    }
}
