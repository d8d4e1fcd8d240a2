//! Declares the variables of a pattern, and connects each to its part of the value.

use super::Walker;
use super::flow::{Flow, Form};
use super::variables::{Origin, VariableId};
use crate::hir::{Pat, PatIdent, seats};
use crate::library::Name;
use crate::syntax::types;

#[derive(Clone, Copy, Default)]
struct Context {
    /// A reference was looked through without a `&` pattern.
    implicit: bool,
    origin: Origin,
}

impl Walker {
    pub(super) fn pattern(&mut self, pattern: &Pat, value: &Flow) -> Vec<VariableId> {
        let mut bound = Vec::new();
        self.destructure(pattern, value, Context::default(), &mut bound);
        bound
    }

    fn destructure(
        &mut self,
        pattern: &Pat,
        value: &Flow,
        context: Context,
        bound: &mut Vec<VariableId>,
    ) {
        let origin =
            if context.origin == Origin::Local { Origin::Local } else { Origin::PartOfError };
        let inside = Context { implicit: value.form.is_reference(), origin };
        match pattern {
            Pat::Ident(binding) => {
                self.bind(binding, value, context, bound);
                if let Some(inner) = &binding.subpat {
                    self.destructure(inner, value, context, bound);
                }
            }
            Pat::Type(inner) => {
                let earlier = bound.len();
                self.destructure(&inner.pat, value, context, bound);
                bound[earlier..]
                    .iter()
                    .for_each(|&id| self.variables[id].discrete |= types::is_discrete(&inner.ty));
            }
            Pat::Or(alternatives) => {
                alternatives.iter().for_each(|case| self.destructure(case, value, context, bound));
            }
            Pat::Reference(inner) => {
                self.destructure(
                    &inner.pat,
                    &value.with(Form::Value),
                    Context { implicit: false, ..context },
                    bound,
                );
            }
            Pat::Tuple(tuple) => {
                for (item, seat) in seats(&tuple.elems) {
                    let part = match &value.form {
                        Form::Tuple(parts) => {
                            seat.among(parts.len()).and_then(|at| parts.get(at)).cloned()
                        }
                        _ => None,
                    };
                    self.destructure(item, &part.unwrap_or_else(|| value.inner()), inside, bound);
                }
            }
            Pat::TupleStruct(variant) => {
                let inside = match variant.name == Name::Err {
                    true => Context { origin: Origin::Error, ..inside },
                    false => inside,
                };
                // The error of `get_disjoint_mut` holds nothing of its receiver.
                let part = if variant.name == Name::Err && self.disjoint.contains(&value.node) {
                    Flow::value(self.graph.add())
                } else if value.form.is_reference() {
                    value.inner()
                } else {
                    value.payload()
                };
                variant.elems.iter().for_each(|item| self.destructure(item, &part, inside, bound));
            }
            Pat::Slice(slice) => {
                slice
                    .elems
                    .iter()
                    .for_each(|item| self.destructure(item, &value.inner(), inside, bound));
            }
            Pat::Struct(record) => {
                for field in &record.fields {
                    self.destructure(&field.pat, &value.inner(), inside, bound);
                }
            }
            Pat::Macro(call) => {
                let message = "a macro in a pattern; write the pattern out";
                self.refuse(
                    value.node,
                    super::obligations::When::Varied,
                    call.bang_token.span,
                    message,
                );
            }
            _ => {}
        }
    }

    fn bind(
        &mut self,
        binding: &PatIdent,
        value: &Flow,
        context: Context,
        bound: &mut Vec<VariableId>,
    ) {
        let known = self.tables.variable(binding.binding);
        let id =
            known.unwrap_or_else(|| self.declare(&binding.ident, binding.binding, context.origin));
        bound.extend(known.is_none().then_some(id));

        let mutable = binding.mutability.is_some();
        let form = match &value.form {
            _ if binding.by_ref.is_some() => Form::Reference { mutable },
            // It may be an element of what `get_disjoint_mut` gave, which only seems a reference.
            form if mutable
                && context.implicit
                && form.is_mutable()
                && !self.disjoint.is_empty() =>
            {
                Form::Borrowing
            }
            // In edition 2021, `mut` copies out of the reference.
            _ if mutable && context.implicit => Form::Value,
            Form::Never => Form::Value,
            form @ Form::Closure { .. } => form.clone(),
            form if form.is_mutable() || form.is_view() => form.clone(),
            _ => Form::Value,
        };
        self.feed(&value.with(form.clone()), self.variables[id].node);
        let variable = &mut self.variables[id];
        variable.ty = self.types.of_binding(binding);
        variable.declared_mut = mutable && binding.by_ref.is_none();
        variable.lenders.extend(&value.lenders);
        variable.discrete =
            context.origin == Origin::PartOfError || self.types.seems_discrete(binding);
        variable.form = form;
        let is_dynamic = value.lenders.iter().any(|&it| self.variables[it].holds_trait_object);
        self.variables[id].holds_trait_object = is_dynamic && !matches!(value.form, Form::Tuple(_));
    }
}
