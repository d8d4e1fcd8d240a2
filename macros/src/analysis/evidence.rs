//! What the tokens show of a type. It chooses the cheaper of two right ways to differentiate.

use super::Walker;
use super::variables::{Variable, VariableId};
use crate::syntax::shapes::{self, unparenthesised};
use crate::syntax::types;
use crate::vocabulary::arrays::{Alias, Sort};
use syn::{Expr, Lit, Pat, Type};

impl Variable {
    pub(super) fn declared_as(&mut self, ty: &Type) {
        self.is_numeric = types::is_discrete(ty) || types::is_numbers(types::data_type(ty));
        self.is_typed = !types::has_placeholder(ty);
        self.holds_trait_object |= types::has_trait_object(ty);
        self.sort = self.sort.or(Alias::behind(ty).map(|_| Sort::Array));
        // A map of floats is a constant if its keys are of a type that tangents cannot have.
        self.holds_floats |= !types::is_map_type(ty)
            && types::heads(ty).iter().any(|name| *name == "f64" || *name == "f32");
    }
}

impl Walker<'_> {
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
