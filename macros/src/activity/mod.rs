//! Finds what is *active*: varied by a differentiable input, and useful to an output.
//!
//! One walk over the body resolves names and builds a data-flow graph. It knows few types and no
//! aliases, so wherever it assumes something it leaves a [`Guard`] for rustc to check.

mod arrays;
mod calls;
mod closures;
mod conclude;
mod control;
mod definitions;

mod expressions;
mod facts;
mod flow;
mod graph;

mod leaks;
mod macros;
mod methods;
mod obligations;
mod origins;
mod patterns;
mod plain_calls;
mod receivers;
#[cfg(test)]
mod tests;
mod variables;

pub use facts::{Facts, Guard};
pub use flow::Form;
pub use graph::Node;
pub use leaks::{Leak, Part, Store};
pub use variables::{Origin, Variable, VariableId};

use crate::errors::Errors;
use crate::hir::{self, Id};
use crate::library::Name;
use crate::syntax::Function;
use crate::syntax::roles::Role;
use crate::types::Types;
use control::Target;
use definitions::Definitions;
use facts::Tables;
use flow::{Access, Flow};
use graph::Graph;
use obligations::Obligations;
use std::collections::HashMap;
use variables::Variables;

pub fn analyse(function: &Function, body: &hir::Body, errors: &mut Errors) -> Facts {
    let mut walker = Walker::new(function, body);
    // What only decides a truth or an index needs no derivative, as long as it hides no bits.
    let decides = matches!(crate::syntax::types::name(&function.output), Name::bool | Name::usize);
    walker.outputs.extend((!decides).then_some(walker.output));
    let mut parameters = Vec::new();
    for (position, parameter) in function.parameters.iter().enumerate() {
        let id = walker.declare(
            &parameter.ident,
            body.parameters[position].bindings()[0].binding,
            Origin::Parameter,
        );
        let variable = &mut walker.variables[id];
        variable.ty = walker.types.of_parameter(position);
        variable.declared_as(&parameter.ty);
        variable.holds_floats |= parameter.ident == "self";
        variable.form = match &parameter.role {
            Role::Callable(callable) if callable.changes => Form::Reference { mutable: true },
            Role::Items(_) => Form::Items(Box::new(Flow::value(variable.node))),
            _ => Form::of(parameter.passing),
        };
        variable.is_twin_closure = parameter.role.callable().is_some();
        variable.is_stepped = parameter.is_stepped;
        variable.declared_mut |= parameter.is_stepped;
        variable.holds_floats |= parameter.is_stepped;
        walker.inputs.extend(parameter.varied.then_some(variable.node));
        let is_written = variable.form.is_mutable() || variable.is_stepped;
        walker.outputs.extend(is_written.then_some(variable.node));
        parameters.push(id);
    }
    let result = walker.block(&body.block);
    walker.graph.flow(result.node, walker.output);
    walker.conclude(parameters, errors)
}

struct Walker {
    generics: Vec<syn::Ident>,
    types: Types,
    graph: Graph,
    definitions: Definitions,
    variables: Variables,
    tables: Tables,
    obligations: Obligations,
    output: Node,
    /// Where varied values come from, and what they are useful to.
    inputs: Vec<Node>,
    outputs: Vec<Node>,
    globals: HashMap<String, VariableId>,
    targets: Vec<Target>,
    /// The outermost target of a jump in the expression being walked.
    leaves: Option<Node>,
    /// How many `unsafe` blocks are open.
    unchecked: usize,
    /// The call that the latest `unwrap` is of.
    unwrapped: Id,
    /// The calls of `get_disjoint_mut`.
    disjoint: Vec<Node>,
}

impl Walker {
    fn new(function: &Function, body: &hir::Body) -> Self {
        let mut graph = Graph::default();
        let output = graph.add();
        Walker {
            generics: function
                .generics_in_scope()
                .type_params()
                .map(|it| it.ident.clone())
                .collect(),
            types: Types::of_body(function, body),
            graph,
            definitions: Definitions::default(),
            variables: Variables::default(),
            tables: Tables { variables: vec![None; body.bindings], ..Tables::default() },
            obligations: Obligations::default(),
            output,
            inputs: Vec::new(),
            outputs: Vec::new(),
            globals: HashMap::new(),
            targets: Vec::new(),
            leaves: None,
            unchecked: 0,
            unwrapped: Id::default(),
            disjoint: Vec::new(),
        }
    }

    fn anonymous(&mut self, ident: &syn::Ident, origin: Origin) -> VariableId {
        self.variables.add(Variable::new(ident.clone(), self.graph.add(), origin))
    }

    fn declare(
        &mut self,
        ident: &syn::Ident,
        binding: Option<hir::Binding>,
        origin: Origin,
    ) -> VariableId {
        let id = self.anonymous(ident, origin);
        binding.into_iter().for_each(|binding| self.tables.variables[binding.0] = Some(id));
        id
    }

    /// Records a mention of a variable at `node`.
    fn mention(&mut self, id: VariableId, node: Node, access: Access) -> Flow {
        self.keep_alive(id, node);
        self.definitions.mentions.push((node, id, self.repeated_since(id)));
        let variable = &mut self.variables[id];
        let through_reference = variable.form.is_reference();
        let writes = access == Access::Write
            || variable.form.is_mutable() && (access == Access::Pass || !through_reference);
        self.graph.flow(variable.node, node);
        if writes {
            self.graph.flow(node, variable.node);
            variable.writes.push(node);
        } else if access != Access::Read {
            variable.touches.push(node);
        }
        let form = match &variable.form {
            Form::Reference { .. } if !writes => &Form::Reference { mutable: false },
            form => form,
        };
        form.moved_to(node, &[id])
    }

    /// A value goes into `node`. If it is a mutable borrow, what happens there can come back.
    fn feed(&mut self, from: &Flow, node: Node) {
        self.graph.flow(from.node, node);
        if from.form.is_mutable() {
            self.graph.flow(node, from.node);
        }
    }
}
