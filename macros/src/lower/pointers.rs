//! References whose target is chosen at run time: by a branch, or by assignment.

use super::Lowering;
use super::bindings::Binding;
use crate::activity::VariableId;
use crate::ir::*;
use proc_macro2::Span;

const MOST_PATHS: usize = 128;

impl Lowering<'_> {
    pub(super) fn pointer(&mut self) -> PointerId {
        self.tables.add(Pointer { frame: self.frame(), sites: Vec::new(), windows: Vec::new() })
    }

    /// What the pointer points at now. It cannot change within a segment.
    pub(super) fn follow(&mut self, pointer: PointerId) -> Source {
        let slot = self.slot();
        self.tables[self.current].closing.push(Stmt::Select(slot, pointer));
        Source::Place(Place { root: Root::Pointer(pointer, Key::of(slot)), steps: Vec::new() })
    }

    pub(super) fn point(&mut self, pointer: PointerId, source: Source, span: Span) -> Vec<Stmt> {
        if !matches!(source, Source::Place(_)) && !source.is_constant() {
            self.errors.refuse_at(span, super::places::STORED_BORROW);
        }
        let seal = self.cut(true);
        let sites = &mut self.tables[pointer].sites;
        sites.push(source.into_place());
        let site = sites.len() - 1;
        vec![seal, Stmt::Choose(self.tables.add(Choice { pointer, target: Chosen::Site(site) }))]
    }

    /// As [`Self::point`], once the variable holds its new value.
    pub(super) fn point_variable(
        &mut self,
        pointer: PointerId,
        id: VariableId,
        source: Source,
    ) -> Vec<Stmt> {
        let variable = self.facts.variables[id].ident.clone();
        let (first, within) = match source {
            Source::Place(Place { root: Root::Pointer(from, state), steps })
                if from == pointer && steps.iter().all(|step| step.part.narrows()) =>
            {
                self.tables[pointer].windows.push(state.clone());
                (vec![self.cut(true)], Some(state))
            }
            source => (self.point(pointer, source, variable.span()), None),
        };
        statements![first, Stmt::Window { pointer, variable, within }]
    }

    /// A pointer into its own target, other than by narrowing, has paths of any length. Returns the
    /// shared ones, to be lowered again as values, and refuses the others.
    pub(super) fn untangle_pointers(&mut self) -> Vec<VariableId> {
        for pointer in (0..self.tables.pointers.len()).map(PointerId) {
            self.merge_exchanged(pointer);
        }
        let mut tangled: Vec<(VariableId, PointerId)> = (self.bindings.iter())
            .filter_map(|(&id, binding)| match binding {
                Binding::Pointer(pointer) if self.reached_from(*pointer).contains(pointer) => {
                    Some((id, *pointer))
                }
                _ => None,
            })
            .collect();
        tangled.sort_by_key(|(_, pointer)| pointer.0);
        let mut shared = Vec::new();
        for (id, pointer) in tangled {
            let variable = &self.facts.variables[id];
            if variable.form.is_mutable() {
                let message = "a `&mut` that is pointed into its own target; keep an index instead";
                self.errors.refuse(&variable.ident, message);
                self.tables[pointer].sites.fill(None);
            } else {
                shared.push(id);
            }
        }
        if shared.is_empty() { self.views_with_many_paths() } else { shared }
    }

    /// As [`Self::untangle_pointers`], for views that choose among others again and again. Each use
    /// of one is written out for each path, and each choice can double those.
    fn views_with_many_paths(&mut self) -> Vec<VariableId> {
        let mut paths = vec![None; self.tables.pointers.len()];
        let mut has_many = |pointer| self.paths(pointer, &mut paths) > MOST_PATHS;
        let mut views = Vec::new();
        for (&id, binding) in self.bindings.iter().filter(|(id, _)| self.facts.variables[**id].view)
        {
            let is_tangled = match binding {
                Binding::Pointer(pointer) => has_many(*pointer),
                Binding::Fixed(source) => (source.places().iter())
                    .any(|place| matches!(place.root, Root::Pointer(it, _) if has_many(it))),
            };
            views.extend(is_tangled.then_some(id));
        }
        let variables = &self.facts.variables;
        let mutable = views.iter().map(|&id| &variables[id]).filter(|it| it.form.is_mutable());
        let Some(first) = mutable.min_by_key(|variable| variable.node) else { return views };
        let message = format!(
            "a `&mut` that can be chosen in over {MOST_PATHS} ways; choose an index instead"
        );
        self.errors.refuse(&first.ident, &message);
        self.tables.pointers.iter_mut().for_each(|pointer| pointer.sites.fill(None));
        Vec::new()
    }

    fn paths(&self, pointer: PointerId, known: &mut [Option<usize>]) -> usize {
        if let Some(paths) = known[pointer.0] {
            return paths;
        }
        known[pointer.0] = Some(1);
        let through = |site: &Option<Place>| match site {
            Some(Place { root: Root::Pointer(next, _), .. }) => self.paths(*next, known),
            _ => 1,
        };
        let paths = self.tables[pointer].sites.iter().map(through).fold(0, usize::saturating_add);
        *known[pointer.0].insert(paths)
    }

    /// Pointers that are assigned to one another get one list of sites, so that such an assignment
    /// copies the choice.
    fn merge_exchanged(&mut self, start: PointerId) {
        let mut circle = self.reached_from(start);
        if !circle.contains(&start) {
            return;
        }
        circle.retain(|&pointer| self.reached_from(pointer).contains(&start));
        let copied = |site: &Option<Place>| match site {
            Some(Place { root: Root::Pointer(from, state), steps }) if circle.contains(from) => {
                Some((state.clone(), steps.is_empty()))
            }
            _ => None,
        };
        let sites = |pointer: &PointerId| self.tables[*pointer].sites.clone();
        let all: Vec<Option<Place>> = circle.iter().flat_map(sites).collect();
        let is_whole = all.iter().filter_map(copied).all(|(_, is_whole)| is_whole);
        if !is_whole || circle.iter().any(|&pointer| self.tables[pointer].is_windowed()) {
            return;
        }
        let mut merged = Vec::new();
        for at in 0..self.tables.choices.len() {
            if let Choice { pointer, target: Chosen::Site(number) } = self.tables.choices[at]
                && circle.contains(&pointer)
            {
                let site = self.tables[pointer].sites[number].clone();
                self.tables.choices[at].target = match copied(&site) {
                    Some((state, _)) => Chosen::Same(state),
                    None => {
                        merged.push(site);
                        Chosen::Site(merged.len() - 1)
                    }
                };
            }
        }
        circle.iter().for_each(|&pointer| self.tables[pointer].sites.clone_from(&merged));
    }

    /// The pointers that its sites lie in, and so on.
    fn reached_from(&self, start: PointerId) -> Vec<PointerId> {
        let (mut reached, mut open) = (Vec::new(), vec![start]);
        let mut is_reached = vec![false; self.tables.pointers.len()];
        while let Some(pointer) = open.pop() {
            for site in self.tables[pointer].sites.iter().flatten() {
                if let Root::Pointer(next, _) = site.root
                    && !std::mem::replace(&mut is_reached[next.0], true)
                {
                    reached.push(next);
                    open.push(next);
                }
            }
        }
        reached
    }
}
