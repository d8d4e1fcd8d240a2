//! What the tokens show of a type. It chooses the cheaper of two right ways to differentiate.

use super::Walker;
use super::variables::{Variable, VariableId};
use crate::syntax::macros::MacroKind;
use crate::syntax::shapes::{self, unparenthesised};
use crate::syntax::types;
use crate::vocabulary::arrays::{Alias, Sort};
use crate::vocabulary::methods::{self, Iterate, Method};
use syn::{Expr, Lit, Pat, Type};

impl Variable {
    pub(super) fn declared_as(&mut self, ty: &Type) {
        self.is_numeric = types::is_discrete(ty) || types::is_numbers(types::data_type(ty));
        self.is_typed = !types::has_placeholder(ty);
        self.holds_trait_object |= types::has_trait_object(ty);
        self.sort = self.sort.or(Alias::behind(ty).map(|_| Sort::Array));
        self.depth = self.depth.max(types::sequence_depth(ty));
        // A map of floats is a constant if its keys are of a type that tangents cannot have.
        self.holds_floats |= !types::is_map_type(ty)
            && types::heads(ty).iter().any(|name| *name == "f64" || *name == "f32");
    }
}

impl Walker<'_> {
    /// How many times `expr` can be indexed as a slice, an array or a `Vec`, at the least.
    pub(super) fn depth(&self, expr: &Expr) -> usize {
        let list = |first: Option<&Expr>| 1 + first.map_or(0, |first| self.depth(first));
        match unparenthesised(expr) {
            Expr::Index(index) => {
                // With optimisation, Rust 1.95 miscompiles a recursion that ends in `.max(1)`.
                let is_range = matches!(unparenthesised(&index.index), Expr::Range(_));
                self.depth(&index.expr).saturating_sub(1) + usize::from(is_range)
            }
            Expr::Reference(borrow) => self.depth(&borrow.expr),
            Expr::Unary(unary) => self.depth(&unary.expr),
            Expr::Array(array) => list(array.elems.first()),
            Expr::Repeat(repeat) => list(Some(&repeat.expr)),
            Expr::Macro(call) => match self.macro_calls.get(&call.mac) {
                Some(it) if matches!(it.kind, MacroKind::List | MacroKind::Repeat) => {
                    list(it.arguments.first())
                }
                _ => 0,
            },
            Expr::Call(call) => match &*call.func {
                Expr::Path(path) => {
                    usize::from(path.path.segments.iter().any(|it| it.ident == "Vec"))
                }
                _ => 0,
            },
            Expr::MethodCall(call) if call.method == "clone" || call.method == "to_vec" => {
                self.depth(&call.receiver)
            }
            path => self.local(path).map_or(0, |id| self.variables[id].depth),
        }
    }

    /// As [`Self::depth`], for the items of a `for` loop over `expr`.
    pub(super) fn item_depth(&self, expr: &Expr) -> usize {
        match unparenthesised(expr) {
            _ if self.sort(expr).is_some() => 0,
            Expr::MethodCall(call) => match methods::classify(&call.method, call.args.len()) {
                Method::Iterate(Iterate::Windows | Iterate::Chunks { .. }) => {
                    self.depth(&call.receiver).max(1)
                }
                Method::Iterate(Iterate::Enumerate | Iterate::Zip) => 0,
                Method::Iterate(_) => self.item_depth(&call.receiver),
                _ => 0,
            },
            sequence => self.depth(sequence).saturating_sub(1),
        }
    }

    /// The variable of a pattern that is one name.
    pub(super) fn sole_variable(&self, pattern: &Pat) -> Option<VariableId> {
        match pattern {
            Pat::Ident(binding) => self.tables.bindings.get(&std::ptr::from_ref(binding)).copied(),
            Pat::Type(typed) => self.sole_variable(&typed.pat),
            _ => None,
        }
    }

    /// `value`, which has been walked, becomes the whole of the variable.
    pub(super) fn note_value(&mut self, id: VariableId, value: &Expr) {
        let value = unparenthesised(value);
        let inherited = self.local(value).is_some_and(|known| self.variables[known].holds_floats);
        let node = self.tables.expressions.get(&std::ptr::from_ref(value)).map(|it| it.flow.node);
        let variable = &mut self.variables[id];
        variable.holds_floats |= inherited || is_float_literal(value);
        // `Rng::new(self.seed)` shows nothing.
        let is_from_fields = matches!(value, Expr::Call(call) if call.args.iter().all(|it| matches!(it, Expr::Field(_) | Expr::Lit(_))));
        if !shapes::is_place(value) && !matches!(value, Expr::Reference(_)) && !is_from_fields {
            variable.computed_by.extend(node);
        }
    }
}

pub(super) fn is_float_literal(expr: &Expr) -> bool {
    matches!(unparenthesised(expr), Expr::Lit(literal) if matches!(literal.lit, Lit::Float(_)))
}
