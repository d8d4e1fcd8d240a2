//! References whose target is chosen at run time: by a branch, or by assignment.

use super::Lowering;
use super::bindings::Binding;
use crate::analysis::VariableId;
use crate::ir::*;
use proc_macro2::{Span, TokenStream};
use quote::quote;

impl Lowering<'_> {
    pub(super) fn pointer(&mut self) -> PointerId {
        self.tables.add(Pointer { frame: self.frame(), sites: Vec::new(), windowed: false })
    }

    /// What the pointer points at now. It cannot change within a segment.
    pub(super) fn follow(&mut self, pointer: PointerId) -> Source {
        let (slot, value) = (self.slot(), self.hole(Hole::Selector(pointer)));
        let save = self.hole(Hole::Save { slot, value });
        self.tables[self.current].closing.extend(save);
        Source::Place(Place { root: Root::Pointer(pointer, Key::of(slot)), steps: Vec::new() })
    }

    pub(super) fn point(&mut self, pointer: PointerId, source: Source, span: Span) -> TokenStream {
        if !matches!(source, Source::Place(_)) && !source.is_constant() {
            self.errors.refuse_at(span, super::places::STORED_BORROW);
        }
        let seal = self.cut(true);
        let sites = &mut self.tables[pointer].sites;
        sites.push(source.into_place());
        let site = sites.len() - 1;
        let point = self.hole(Hole::Point(pointer, site));
        quote!(#seal #point)
    }

    /// As [`Self::point`], once the variable holds its new value.
    pub(super) fn point_variable(
        &mut self,
        pointer: PointerId,
        id: VariableId,
        source: Source,
    ) -> TokenStream {
        let variable = self.facts.variables[id].ident.clone();
        let (first, within) = match source {
            Source::Place(Place { root: Root::Pointer(from, state), steps })
                if from == pointer && steps.iter().all(|step| step.narrows) =>
            {
                self.tables[pointer].windowed = true;
                (self.cut(true), Some(state))
            }
            source => (self.point(pointer, source, variable.span()), None),
        };
        let window = self.hole(Hole::Window { pointer, variable, within });
        quote!(#first #window)
    }

    /// A pointer into its own target, other than by narrowing, has paths of any length. Returns the
    /// shared ones, to be lowered again as values, and refuses the others.
    pub(super) fn untangle_pointers(&mut self) -> Vec<VariableId> {
        let mut tangled: Vec<(VariableId, PointerId)> = (self.bindings.iter())
            .filter_map(|(&id, binding)| match binding {
                Binding::Pointer(pointer) if self.leads_to(*pointer) => Some((id, *pointer)),
                _ => None,
            })
            .collect();
        tangled.sort_by_key(|(_, pointer)| pointer.0);
        let mut shared = Vec::new();
        for (id, pointer) in tangled {
            let variable = &self.facts.variables[id];
            if variable.form.is_mutable() {
                let message = "a `&mut` that is pointed into its own target, or exchanged with \
                    another; swap the data with `mem::swap(a, b)`, or keep an index instead";
                self.errors.refuse(&variable.ident, message);
                self.tables[pointer].sites.fill(None);
            } else {
                shared.push(id);
            }
        }
        shared
    }

    fn leads_to(&self, start: PointerId) -> bool {
        let mut seen = vec![false; self.tables.pointers.len()];
        let mut open = vec![start];
        while let Some(pointer) = open.pop() {
            for site in self.tables[pointer].sites.iter().flatten() {
                if let Root::Pointer(next, _) = site.root
                    && !std::mem::replace(&mut seen[next.0], true)
                {
                    open.push(next);
                }
            }
        }
        seen[start.0]
    }
}
