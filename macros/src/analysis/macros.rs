//! Data flow through macro calls.

use super::Walker;
use super::flow::{Access, Flow, Form};
use super::graph::Node;
use super::obligations::When;
use crate::syntax::macros::{MacroKind, mentioned_names, value_of};
use crate::syntax::shapes;
use quote::ToTokens;
use syn::{Expr, Macro};

impl Walker<'_> {
    pub(super) fn macro_call(&mut self, call: &Macro, node: Node) -> Flow {
        let Some(parsed) = self.macro_calls.get(call) else {
            self.unknown_macro(call, node, When::Active);
            return Flow::value(node);
        };
        let arguments = &parsed.arguments;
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
            }
        }
        if parsed.kind == MacroKind::Report {
            self.obligations.measures.push((inputs, node));
        }
        if matches!(parsed.kind, MacroKind::Format | MacroKind::Write) {
            let mut names = Vec::new();
            let strings = arguments.iter().filter(|argument| matches!(argument, Expr::Lit(_)));
            strings.for_each(|string| mentioned_names(string.to_token_stream(), &mut names));
            for id in self.variables_named(&names) {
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

    /// It may read any variable that it names, and write any that can be written.
    pub(super) fn unknown_macro(&mut self, call: &Macro, node: Node, when: When) {
        let Some(name) = shapes::last_name(&call.path) else { return };
        if name == "thread_local" {
            let message = "a function that declares a thread-local, of which the derivative \
                would have its own copy; move it out of the function";
            return self.refuse(node, When::Always, name.span(), message);
        }
        let mut names = vec![name.to_string()];
        mentioned_names(call.tokens.clone(), &mut names);
        let macro_itself = self.resolve(&names[0]).filter(|_| !names[1..].contains(&names[0]));
        let mut operands = Vec::new();
        for id in self.variables_named(&names).into_iter().filter(|&id| Some(id) != macro_itself) {
            let variable = &self.variables[id];
            let writable = variable.declared_mut || variable.deferred;
            operands.push(self.mention(
                id,
                node,
                if writable { Access::Write } else { Access::Pass },
            ));
        }
        self.note_hazards(node, &operands, name.span());
        let message = format!(
            "the macro `{name}!`, whose expansion is not visible here; write the code out, \
             or move it to a `#[differentiable]` function"
        );
        self.refuse(node, when, name.span(), message);
    }
}
