//! Data flow through calls of methods.

use super::Walker;
use super::arrays::class;
use super::expressions::lenders_of;
use super::facts::Guard;
use super::flow::{Access, Flow, Form};
use super::graph::Node;
use super::obligations::{ReadOnly, When};
use crate::hir::{Expr, ExprMethodCall, shapes};
use crate::library::arrays::Use;
use crate::library::{Fact, Iterate, Method, Name, View, spelling};

impl Walker {
    pub(super) fn method_call(&mut self, call: &ExprMethodCall, node: Node, used: Access) -> Flow {
        let on_array = self.use_of_array(call);
        let mut method =
            on_array.map_or_else(|| self.meaning(call, used), |uses| class(uses, &Form::Value));
        if let (Method::Unwrap, Expr::MethodCall(inner)) = (method, &*call.receiver) {
            self.unwrapped = inner.head.id;
        }
        self.tables
            .views
            .extend(matches!(method, Method::View { .. } | Method::Iterate(_)).then_some(node));
        let writable = self.writable_root(&call.receiver);
        let access = match on_array {
            Some(Use::Moves | Use::Reshapes) => Access::Pass,
            _ => self.receiver_access(call, method, on_array.is_some(), used),
        };
        // The inputs of a measure or of text meet at a node that leads nowhere.
        let cut = matches!(method, Method::Measure | Method::Size | Method::Print)
            && access != Access::Write;
        let inputs = if cut { self.graph.add() } else { node };
        let receiver = self.projection(&call.receiver, inputs, access);
        self.feed(&receiver, inputs);
        method = on_array.map_or(method, |uses| class(uses, &receiver.form));
        self.tables.methods.insert(call.head.id, method);
        let guessed = matches!(access, Access::Read | Access::Touch)
            && !call.consumes()
            && on_array.is_none();
        if let Some(id) = writable.filter(|_| guessed) {
            self.obligations.read_only.push(ReadOnly {
                receiver: receiver.node,
                inputs,
                call: node,
                variable: id,
                is_sequence: self.types.is_sequence(&call.receiver),
            });
        }

        match method {
            Method::View { view, mutable } => {
                call.args.iter().for_each(|argument| self.position(argument, node));
                self.disjoint.extend((view == View::Disjoint).then_some(node));
                let part = Form::Reference { mutable }
                    .moved_to(node, &self.lenders(&call.receiver, &receiver));
                return view_of(view, part);
            }
            Method::Iterate(iterate) => return self.iterate(iterate, call, node, &receiver),
            Method::Show | Method::Lend
                if method == Method::Show || call.name.is(Fact::TakesCriterion) =>
            {
                // Its twin may be a user's, so its arguments are checked even where it is called.
                let selector = self.graph.add();
                self.graph.flow(selector, node);
                call.args.iter().for_each(|argument| self.position(argument, selector));
                return self.lent_by(call, node, &receiver, method == Method::Lend);
            }
            Method::Unwrap => {
                call.args.iter().for_each(|argument| self.position(argument, node));
                return self.payload(&receiver).form.moved_to(node, &receiver.lenders);
            }
            Method::Mutator if call.name.is(Fact::TakesCriterion) => {
                if let [indices @ .., criterion] = &call.args[..] {
                    indices.iter().for_each(|index| self.position(index, node));
                    let criterion = self.expr(criterion, Access::Pass);
                    self.graph.flow(node, criterion.node);
                }
                if call.name.is(Fact::Partitions) && used != Access::Discard {
                    let part = Form::Reference { mutable: true }
                        .moved_to(node, &self.lenders(&call.receiver, &receiver));
                    return part.with(Form::Tuple(vec![part.clone(); 3]));
                }
            }
            Method::Pure if call.name == Name::ok_or && call.args.len() == 1 => {
                self.error_payload(&call.args[0], node)
            }
            _ => return self.operation(call, method, node, inputs, &receiver, used),
        }
        Flow::value(node)
    }

    /// A method whose arguments are data. They and the receiver meet at `inputs`.
    fn operation(
        &mut self,
        call: &ExprMethodCall,
        method: Method,
        node: Node,
        inputs: Node,
        receiver: &Flow,
        used: Access,
    ) -> Flow {
        let mut operands = self.arguments(&call.args, inputs, used);
        if !shapes::is_place(&call.receiver)
            && matches!(receiver.form, Form::Value)
            && method == Method::Unknown
        {
            self.obligations.arguments.push((node, receiver.node));
        }
        // A predicate may be handed what a mutable receiver has borrowed.
        for closure in operands
            .iter()
            .filter(|it| receiver.form.is_mutable() && matches!(it.form, Form::Closure { .. }))
        {
            self.graph.flow(inputs, closure.node);
        }
        // The receiver is a place, which a guard must not move.
        operands.push(receiver.with(Form::Never));
        for (argument, flow) in call.args.iter().zip(&operands).filter(|_| inputs != node) {
            let lent = self
                .local(argument)
                .filter(|&id| self.lends(argument) && !self.variables[id].is_twin_closure);
            self.obligations.read_only.extend(lent.map(|variable| ReadOnly {
                receiver: flow.node,
                inputs,
                call: node,
                variable,
                is_sequence: true,
            }));
        }
        match method {
            Method::Measure if call.name != Name::binary_search_by => {
                self.obligations.measures.push((inputs, node, Guard::Measured));
                let could_be_float = call.args.is_empty()
                    && !spelling::tests(&call.method)
                    && !matches!(receiver.form, Form::Items(_));
                if self.may_be_users(call)
                    && could_be_float
                    && !self.types.seems_counted(call.head.id)
                    && (call.name != Name::count || shapes::is_place(&call.receiver))
                {
                    self.graph.flow(inputs, node);
                }
            }
            Method::Size => {
                // What an array gives may be generic, and is no float.
                let is_arrays = call.class() != Method::Size;
                let guard = if is_arrays { Guard::Discrete } else { Guard::Measured };
                self.obligations.measures.push((inputs, node, guard));
            }
            Method::Lend => {
                self.unknown_call(node, &operands);
                return self.lent_by(call, node, receiver, true);
            }
            Method::Print => {
                self.obligations.texts.push((inputs, node));
                self.obligations.measures.push((inputs, node, Guard::Measured));
            }
            Method::Reinterpret => self.reinterpret(&call.method, node),
            Method::Measure | Method::Pure => {}
            Method::Parse => {
                let message = "through text, which may hold a varied number; use the \
                            number itself, or `stop_gradient`";
                self.refuse(node, When::Parsed, call.method.span(), message);
            }
            Method::Interior => {
                self.unknown_call(node, &operands);
                // What a lock gives can be written through.
                if call.args.is_empty() {
                    return Form::Borrowing.moved_to(node, &receiver.lenders);
                }
            }
            _ => self.unknown_call(node, &operands),
        }
        // A parallel chain keeps what it has borrowed for its consumer.
        let is_link =
            self.types.seems_parallel(&call.receiver) && !call.name.is(Fact::ParallelConsumer);
        if is_link || call.name.is(Fact::ParallelSource) {
            operands.retain(|it| !matches!(it.form, Form::Closure { .. }));
            operands
                .extend((is_link || call.name == Name::into_par_iter).then(|| receiver.clone()));
            return Flow {
                node,
                lenders: lenders_of(&operands),
                form: Form::Tuple(operands).blurred(),
            };
        }
        Flow::value(node)
    }

    /// The result of a method that returns a borrow of its receiver, or a tuple of views.
    fn lent_by(
        &mut self,
        call: &ExprMethodCall,
        node: Node,
        receiver: &Flow,
        mutable: bool,
    ) -> Flow {
        self.tables.lending.insert(node);
        let part =
            Form::Reference { mutable }.moved_to(node, &self.lenders(&call.receiver, receiver));
        match super::arrays::pieces(call) {
            Some(count) => part.with(Form::Tuple(vec![part.clone(); count])),
            None => part,
        }
    }

    fn iterate(
        &mut self,
        iterate: Iterate,
        call: &ExprMethodCall,
        node: Node,
        receiver: &Flow,
    ) -> Flow {
        let mut whole = Form::Value.moved_to(node, &receiver.lenders);
        let item = match iterate {
            Iterate::Borrow { mutable } | Iterate::Chunks { mutable, .. } => {
                Form::Reference { mutable }.moved_to(node, &self.lenders(&call.receiver, receiver))
            }
            Iterate::Indexed { mutable } => {
                let element = Form::Reference { mutable }
                    .moved_to(node, &self.lenders(&call.receiver, receiver));
                element.with(Form::Tuple(vec![Flow::value(self.graph.add()), element.clone()]))
            }
            Iterate::Windows => Form::Reference { mutable: false }
                .moved_to(node, &self.lenders(&call.receiver, receiver)),
            Iterate::Lines { .. } => Form::Reference { mutable: true }
                .moved_to(node, &self.lenders(&call.receiver, receiver)),
            Iterate::Enumerate => {
                whole.with(Form::Tuple(vec![Flow::value(self.graph.add()), receiver.item()]))
            }
            Iterate::Zip => {
                let other = self.gather(&call.args, node, Access::Pass).remove(0);
                whole.lenders.extend(&other.lenders);
                return whole.with(Form::Items(Box::new(
                    whole.with(Form::Tuple(vec![receiver.item(), other.item()])),
                )));
            }
            Iterate::Copied if !matches!(receiver.form, Form::Items(_)) => {
                return Flow::value(node);
            }
            Iterate::Copied => receiver.item().with(Form::Value),
            _ => receiver.item(),
        };
        call.args.iter().for_each(|argument| self.position(argument, node));
        whole.with(Form::Items(Box::new(item)))
    }
}

fn view_of(view: View, part: Flow) -> Flow {
    let pair = part.with(Form::Tuple(vec![part.clone(), part.clone()]));
    match view {
        View::Whole | View::Flattened => part,
        View::SplitAt | View::Chunks(_) => pair,
        View::SplitFirst | View::SplitLast | View::SplitChunk(_) => {
            part.with(Form::Maybe(Box::new(pair)))
        }
        // Patterns and indices see an array of borrows as they see a borrow of an array.
        View::Payload | View::Get | View::First | View::Last | View::Chunk(_) | View::Disjoint => {
            part.with(Form::Maybe(Box::new(part.clone())))
        }
    }
}
