//! Data flow through macro calls.

use super::Walker;
use super::facts::Guard;
use super::flow::{Access, Flow, Form};
use super::graph::Node;
use super::obligations::When;
use super::variables::Origin;
use crate::hir::macros::value_of;
use crate::hir::{Macro, StmtMacro, shapes};
use crate::library::{MacroKind, Name, paths};

const LENT: &str = "a `&mut` that is given to a macro, whose expansion is not visible here; \
    give it a `&`, or write the code out";

impl Walker {
    pub(super) fn macro_call(&mut self, call: &Macro, node: Node) -> Flow {
        let Some(parsed) = &call.parsed else {
            self.unknown_macro(call, node, When::Active);
            return Flow::value(node);
        };
        let arguments = &parsed.arguments;
        // Its name proves nothing of what it does with a constant.
        for id in Vec::from_iter(arguments.iter().filter_map(|it| self.writable_root(value_of(it))))
        {
            self.variables[id].touches.push(node);
        }
        match parsed.kind {
            MacroKind::List | MacroKind::Array | MacroKind::Matrix(_) => {
                return self.compound(arguments, node);
            }
            MacroKind::Repeat => {
                let flow = self.compound(arguments.first(), node);
                arguments.iter().skip(1).for_each(|length| self.cut(length));
                return flow;
            }
            MacroKind::Slices(_) => {
                arguments.iter().for_each(|argument| self.position(argument, node));
                return Flow::value(node);
            }
            MacroKind::Debug => {
                let value = self.gather(arguments, node, Access::Pass).remove(0);
                return value.form.moved_to(node, &value.lenders);
            }
            _ => {}
        }
        let inputs = self.graph.add();
        for (position, argument) in arguments.iter().enumerate() {
            if parsed.kind == MacroKind::Write && position == 0 {
                let buffer = self.expr(argument, Access::Touch);
                let variables = buffer.lenders.iter().map(|&id| self.variables[id].node);
                self.obligations.texts.extend(variables.map(|text| (inputs, text)));
            } else {
                let value = self.expr(value_of(argument), Access::Read);
                self.graph.flow(value.node, inputs);
                if value.form.is_mutable() && !shapes::is_place(value_of(argument)) {
                    self.graph.flow(inputs, value.node);
                    self.refuse(value.node, When::Active, shapes::anchor(argument), LENT);
                }
            }
        }
        if parsed.kind == MacroKind::Report {
            self.obligations.measures.push((inputs, node, Guard::Measured));
        }
        if matches!(parsed.kind, MacroKind::Format | MacroKind::Write) {
            for id in self.variables_named(&call.mentions) {
                self.graph.flow(self.variables[id].node, inputs);
            }
            self.obligations.texts.push((inputs, node));
        }
        Flow::value(node).with(if parsed.kind == MacroKind::Panic {
            Form::Never
        } else {
            Form::Value
        })
    }

    /// It may also declare anew any variable that it names.
    pub(super) fn macro_statement(&mut self, call: &StmtMacro) {
        let node = self.graph.add();
        self.unknown_macro(&call.mac, node, When::Varied);
        for &(old, new) in &call.shadows {
            let Some(id) = self.tables.variable(Some(old)) else { continue };
            let old = &self.variables[id];
            if old.declared_mut || old.deferred || old.form.is_mutable() || old.is_twin_closure {
                self.tables.variables[new.0] = Some(id);
            } else {
                let new = self.declare(&old.ident.clone(), Some(new), Origin::Local);
                self.graph.flow(node, self.variables[new].node);
            }
        }
    }

    /// It may read any variable that it names, and write any that can be written.
    pub(super) fn unknown_macro(&mut self, call: &Macro, node: Node, when: When) {
        let Some(name) = paths::last_name(&call.written.path) else { return };
        if call.name == Name::thread_local {
            let message = "a function that declares a thread-local, of which the derivative \
                would have its own copy; move it out of the function";
            return self.refuse(node, When::Always, name.span(), message);
        }
        let variables = self.variables_named(&call.mentions);
        for &id in &variables {
            let variable = &self.variables[id];
            let writable = variable.declared_mut || variable.deferred;
            self.mention(id, node, if writable { Access::Write } else { Access::Pass });
        }
        self.note_mentions(node, &variables, name.span());
        let message = format!(
            "the macro `{name}!`, whose expansion is not visible here; write the code out, \
             or move it to a `#[differentiable]` function"
        );
        self.refuse(node, when, name.span(), message);
    }
}
