//! Patterns become places, and each variable becomes a view of one or a copy of it.

use super::{Lowering, Value};
use crate::activity::{Form, Origin, Variable, VariableId};
use crate::hir::{Expr, Pat, PatIdent, PatTupleStruct, Seat, seats, shapes};
use crate::ir::*;
use crate::library::Name;
use crate::library::paths::last_name;
use crate::names::{self, code};
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Index, Member, Path};

#[derive(Clone)]
pub(super) enum Binding {
    Fixed(Source),
    Pointer(PointerId),
}

impl Lowering<'_> {
    /// Gives an active variable an adjoint of its own, or a pointer if it is a view that moves.
    pub(super) fn declare(&mut self, id: VariableId) -> Option<Binding> {
        let variable = &self.facts.variables[id];
        let binding = match (variable.active, variable.view) {
            (false, _) => return None,
            (true, true) => Binding::Pointer(self.pointer()),
            (true, false) => Binding::Fixed(Source::Place(
                self.pinned_adjoint(false, variable.ty.clone()).0.into(),
            )),
        };
        self.bindings.insert(id, binding.clone());
        Some(binding)
    }

    pub(super) fn source_of_variable(&mut self, id: VariableId) -> Source {
        match self.bindings.get(&id).cloned() {
            Some(Binding::Fixed(source)) => source,
            Some(Binding::Pointer(pointer)) => self.follow(pointer),
            None => Source::Constant,
        }
    }

    /// The statements that follow a variable's initialisation, to have rustc look at its type.
    pub(super) fn checks_of(&mut self, id: VariableId) -> TokenStream {
        let variable = &self.facts.variables[id];
        let name = &variable.ident;
        let mut checks = TokenStream::new();
        if variable.is_twin_closure && variable.origin != Origin::Parameter {
            checks.extend(guard(
                code!(name.span(), rt => #rt::probe(&#name).bind),
                "twin_closure",
                name.span(),
            ));
        }
        if variable.doubtful {
            let check =
                if variable.origin == Origin::PartOfError { "part_of_error" } else { "discrete" };
            checks.extend(guard(
                code!(name.span(), rt => #rt::probe(&#name).bind),
                check,
                name.span(),
            ));
        }
        if variable.active && variable.origin == Origin::Error {
            checks.extend(code!(name.span(), rt => #rt::usable_error(&#name);));
        }
        if let Some(Binding::Fixed(Source::Place(Place { root: Root::Adjoint(adjoint), .. }))) =
            self.bindings.get(&id)
            && let AdjointOrigin::Zero(Some(pin)) = self.tables[*adjoint].origin
            && !variable.view
        {
            checks.extend(pin.to(name, name.span()));
        }
        checks
    }

    pub(super) fn bind_variable(&mut self, id: VariableId, source: Source) -> Vec<Stmt> {
        let variable = &self.facts.variables[id];
        if variable.view && !variable.is_rebound() {
            self.bindings.insert(id, Binding::Fixed(source));
            return statements![self.checks_of(id)];
        }
        let span = variable.ident.span();
        let mut statements = Vec::new();
        match self.declare(id) {
            Some(Binding::Pointer(pointer)) => {
                statements = self.point_variable(pointer, id, source)
            }
            Some(Binding::Fixed(Source::Place(to))) => {
                if variable.form.is_mutable() && !matches!(source, Source::Constant) {
                    self.errors.refuse_at(span, super::places::STORED_BORROW);
                } else {
                    self.push(Op::Store { to, from: Stored::Copy(source), span });
                }
            }
            _ => {}
        }
        statements![statements, self.checks_of(id)]
    }

    /// Lets the variable of `let pattern = init` have the adjoint of `init` itself, if that is a
    /// temporary, or another variable and neither is ever written. Nothing is then moved between them.
    pub(super) fn adopt(
        &mut self,
        pattern: &Pat,
        init: &Expr,
        source: &Source,
    ) -> Option<Vec<Stmt>> {
        let (
            Pat::Ident(binding @ PatIdent { by_ref: None, subpat: None, .. }),
            Source::Place(place),
        ) = (pattern, source)
        else {
            return None;
        };
        let (id, adjoint) = (self.facts.binding(binding)?, place.whole()?);
        let (variable, Adjoint { origin, temporary, frame, .. }) =
            (&self.facts.variables[id], &self.tables[adjoint]);
        let is_value = |it: &Variable| !it.view && matches!(it.form, Form::Value);
        let is_fixed = |it: &Variable| is_value(it) && !it.declared_mut && !it.deferred;
        let is_free = match self.facts.variable(init) {
            Some(other) => is_fixed(variable) && is_fixed(&self.facts.variables[other]),
            None => *temporary && *frame == self.frame() && !shapes::is_place(init),
        };
        let is_pinned = matches!(origin, AdjointOrigin::Zero(Some(Pin::Witness(_))));
        (is_free
            && is_pinned
            && variable.active
            && is_value(variable)
            && variable.ty.float().is_none())
        .then_some(())?;
        let ty = variable.ty.clone();
        self.tables[adjoint] = Adjoint { temporary: false, ty, ..self.tables[adjoint] };
        self.bindings.insert(id, Binding::Fixed(source.clone()));
        Some(statements![self.checks_of(id)])
    }

    /// Returns the statements to run once the pattern has matched.
    pub(super) fn bind(&mut self, pattern: &Pat, source: Source) -> Vec<Stmt> {
        let mut parts = Vec::new();
        let mut statements = statements![self.destructure(pattern, source, &mut parts)];
        statements
            .extend(parts.into_iter().flat_map(|(id, source)| self.bind_variable(id, source)));
        statements
    }

    /// Binds for a match guard, in which every variable is a view.
    pub(super) fn bind_views(&mut self, pattern: &Pat, source: Source) -> TokenStream {
        let mut parts = Vec::new();
        let statements = self.destructure(pattern, source, &mut parts);
        self.bindings.extend(parts.into_iter().map(|(id, source)| (id, Binding::Fixed(source))));
        statements
    }

    pub(super) fn binds_active(&self, pattern: &Pat) -> bool {
        self.variables_of(pattern).into_iter().any(|id| self.facts.variables[id].active)
    }

    fn destructure(
        &mut self,
        pattern: &Pat,
        source: Source,
        parts: &mut Vec<(VariableId, Source)>,
    ) -> TokenStream {
        if matches!(source, Source::Constant) || !self.binds_active(pattern) {
            let pattern =
                if let Pat::Or(alternatives) = pattern { &alternatives[0] } else { pattern };
            parts.extend(self.variables_of(pattern).into_iter().map(|id| (id, Source::Constant)));
            return TokenStream::new();
        }
        let span = pattern.span();
        let inner: Vec<(&Pat, Source)> = match pattern {
            Pat::Ident(binding) => {
                parts.extend(self.facts.binding(binding).map(|id| (id, source.clone())));
                binding.subpat.iter().map(|inner| (&**inner, source.clone())).collect()
            }
            Pat::Type(inner) => vec![(&inner.pat, source)],
            Pat::Reference(inner) => vec![(&inner.pat, source)],
            Pat::Tuple(tuple) => fields(None, &tuple.elems, &source),
            Pat::TupleStruct(variant) if variant.name == Name::Err => {
                return self.error(variant, &source, parts);
            }
            Pat::TupleStruct(variant) if variant.name == Name::Some || variant.name == Name::Ok => {
                variant.elems.iter().map(|item| (item, source.payload(span))).collect()
            }
            Pat::TupleStruct(variant) => fields(Some(&variant.path), &variant.elems, &source),
            Pat::Struct(record) => record
                .fields
                .iter()
                .map(|part| {
                    (&*part.pat, source.step(Part::field(Some(&record.path), &part.member)))
                })
                .collect(),
            Pat::Slice(slice) => {
                let element = |(item, seat): (_, Seat)| {
                    let part = match seat {
                        Seat::Front(at) => match self.within_window(&source, Key::number(at), span)
                        {
                            Some(element) => return (item, element),
                            None => Part::Element(Key::number(at)),
                        },
                        Seat::Rest { before, behind } => Part::Trim(Key::number(before), behind),
                        Seat::Back { behind } => Part::FromEnd(behind),
                    };
                    (item, source.step(part.at(span)))
                };
                seats(&slice.elems).into_iter().map(element).collect()
            }
            _ => {
                self.errors.refuse(
                    pattern,
                    "alternatives that bind varied data inside a pattern; \
                    give each its own `match` arm",
                );
                return self.destructure(pattern, Source::Constant, parts);
            }
        };
        inner
            .into_iter()
            .map(|(pattern, source)| self.destructure(pattern, source, parts))
            .collect()
    }

    /// The adjoint of an error takes its type from the variable that is bound to it.
    fn error(
        &mut self,
        variant: &PatTupleStruct,
        source: &Source,
        parts: &mut Vec<(VariableId, Source)>,
    ) -> TokenStream {
        let Some(pattern @ Pat::Ident(binding)) = variant.elems.first() else {
            return variant
                .elems
                .iter()
                .map(|item| self.destructure(item, Source::Constant, parts))
                .collect();
        };
        let (name, span) = (&binding.ident, binding.ident.span());
        let witness = self.tables.add(Witness);
        let error = source.wrapper().step(Part::Error(witness).at(span));
        let inner = self.destructure(pattern, error, parts);
        code!(span, rt => #rt::probe(&#name).bind(#witness); #inner)
    }

    /// Lowers what `patterns` are matched against. Returns statements to run first, and the value.
    pub(super) fn scrutinee<'p>(
        &mut self,
        expr: &Expr,
        patterns: impl IntoIterator<Item = &'p Pat>,
    ) -> (Vec<Stmt>, Value) {
        let mut pending: Vec<&Pat> = patterns.into_iter().collect();
        let mut plain = Vec::new();
        while let Some(pattern) = pending.pop() {
            match pattern {
                Pat::Type(inner) => pending.push(&inner.pat),
                Pat::Reference(inner) => pending.push(&inner.pat),
                Pat::Or(alternatives) => pending.extend(alternatives),
                Pat::Ident(PatIdent { subpat: Some(inner), .. }) => pending.push(inner),
                pattern => plain.push(pattern),
            }
        }
        let borrows = plain
            .iter()
            .flat_map(|pattern| pattern.bindings())
            .any(|binding| binding.by_ref.is_some());
        let mut value = if borrows && !self.facts.form(expr).is_view() {
            self.place(expr)
        } else {
            self.expr(expr)
        };
        value.code = self.guarded(expr, value.code);
        let mut first = Vec::new();
        match (expr, &mut value.source) {
            (Expr::Tuple(tuple), Source::Tuple(parts)) => {
                for (at, (item, part)) in tuple.elems.iter().zip(parts).enumerate() {
                    let counts = plain.iter().any(|pattern| {
                        let Pat::Tuple(pattern) = pattern else { return false };
                        let seated = |(item, seat): (&Pat, Seat)| {
                            seat.among(tuple.elems.len()) == Some(at) && counts_from_end(item)
                        };
                        seats(&pattern.elems).into_iter().any(seated)
                    });
                    if counts && self.can_name_again(item) {
                        first.extend(self.measure(item.into(), part, item.span()));
                    }
                }
            }
            (_, source) if plain.iter().any(|pattern| counts_from_end(pattern)) => {
                let span = shapes::anchor(expr);
                if self.can_name_again(expr) {
                    first = self.measure(expr.into(), source, span);
                } else if !shapes::is_place(expr) {
                    let items = names::local("items", span);
                    let measure = self.measure(items.to_token_stream().into(), source, span);
                    value.code = value.code.named(&items, measure);
                }
            }
            _ => {}
        }
        (first, value)
    }

    fn can_name_again(&self, expr: &Expr) -> bool {
        shapes::plain_root(expr).is_some()
    }
}

/// A lazy adjoint does not know where its end is, so such a pattern needs the length saved.
fn counts_from_end(pattern: &Pat) -> bool {
    match pattern {
        Pat::Reference(inner) => counts_from_end(&inner.pat),
        Pat::Slice(slice) => slice
            .elems
            .iter()
            .skip_while(|item| !item.is_rest())
            .any(|item| !item.bindings().is_empty()),
        _ => false,
    }
}

fn fields<'p>(path: Option<&Path>, items: &'p [Pat], source: &Source) -> Vec<(&'p Pat, Source)> {
    let part = |(item, seat): (&'p Pat, Seat)| {
        let span = item.span();
        let part =
            match (source, seat) {
                (Source::Tuple(parts), seat) => {
                    seat.among(parts.len()).and_then(|at| parts.get(at)).cloned()?
                }
                (_, Seat::Front(at)) => source
                    .step(Part::field(path, &Member::Unnamed(Index { index: at as u32, span }))),
                (_, Seat::Back { behind }) => source
                    .step(Part::FieldFromEnd(behind, path.and_then(last_name).cloned()).at(span)),
                (_, Seat::Rest { .. }) => return None,
            };
        Some((item, part))
    };
    seats(items).into_iter().filter_map(part).collect()
}
