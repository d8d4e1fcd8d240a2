//! The call of a twin: its arguments, its gate, and where its result's derivative goes.

use super::calls::rule_path;
use super::closures::Pending;
use super::{Lowering, Value};
use crate::activity::Form;
use crate::hir::Expr;
use crate::hir::shapes::{self, anchor};
use crate::ir::*;
use crate::library::arrays::{self, Use};
use crate::library::paths::{self, owner_name};
use crate::library::{Fact, Method, Name, spelling};
use crate::names::{self, code};
use crate::types::Ty;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Ident;

/// The runtime has stand-ins for calls of up to this many arguments, and recorders for closures.
const MOST_ARGUMENTS: usize = 32;
const MOST_OF_CLOSURE: usize = 16;

pub(super) struct Site<'a> {
    pub expr: &'a Expr,
    pub callee: Of,
    /// The receiver, or the closure that is called, comes first.
    pub operands: &'a [&'a Expr],
    pub name: Option<&'a Ident>,
    /// The closures that it takes are twin closures, as those of an annotated function are.
    pub takes_twins: bool,
}

impl Lowering<'_> {
    pub(super) fn twin(&mut self, site: Site) -> Value {
        let Site { expr, callee, operands, name, takes_twins } = site;
        let span = anchor(expr);
        let most = if let Of::Closure = callee { MOST_OF_CLOSURE } else { MOST_ARGUMENTS };
        if operands.len() > most {
            let message = format!("a call with more than {most} arguments; group some in a tuple");
            self.errors.refuse_at(span, &message);
            return Value::constant(code!(span, rt => #rt::any_value()));
        }
        let is_method = matches!(expr, Expr::MethodCall(_));
        let writes_first =
            is_method && (self.facts.is_written(operands[0]) || !shapes::is_place(operands[0]));
        let mark = self.mark();
        let outer = self.pending.replace(Pending::default());
        let (receiver, rest) =
            operands.split_at(usize::from(is_method && self.facts.is_written(operands[0])));
        let mut values: Vec<Value> = receiver.iter().map(|receiver| self.place(receiver)).collect();
        let since = self.mark();
        self.receivers.push(receiver.first().and_then(|it| self.facts.variable(shapes::root(it))));
        values.extend(self.operands(rest, |this, operand| this.argument(operand, takes_twins)));
        self.receivers.pop();
        let spoilers = match (receiver, values.first()) {
            ([_], Some(Value { source: Source::Place(place), .. })) => {
                self.writes_since(since, place)
            }
            _ => Vec::new(),
        };
        let float = if let Of::FloatMethod(float, _) = callee { Some(float) } else { None };
        if let Some(float) = float {
            // The twin's signature pins the others.
            if self.facts.types.of(operands[0]).float().is_none() {
                let receiver = values.remove(0);
                values.insert(0, self.pinned(operands[0], receiver, float));
            }
        }
        let Pending { probes, write_backs, lent } =
            std::mem::replace(&mut self.pending, outer).unwrap_or_default();
        // A slice that becomes an element needs the adjoint of one, which is a `Vec`.
        let last_is_shared = operands.last().is_some_and(|last| {
            matches!(self.facts.form(last), Form::Reference { mutable: false })
        });
        let takes_element =
            last_is_shared && name.is_some_and(|it| Name::of(it).is(Fact::TakesElement));
        if let Some(value) = values.pop_if(|value| takes_element && !value.source.is_constant()) {
            values.push(self.temporary(value.code, Stored::Copy(value.source), Ty::Unknown, span));
        }
        let (mut codes, mut arguments) = (Vec::new(), Vec::new());
        for (position, (operand, Value { mut code, source })) in
            operands.iter().zip(values).enumerate()
        {
            let is_receiver = is_method && position == 0;
            let mode = if let (true, Of::Method { mode, .. }) = (is_receiver, &callee) {
                Some(*mode)
            } else {
                None
            };
            let mut written = is_receiver && self.facts.is_written(operand)
                || self.facts.form(operand).is_mutable();
            // In `self.scaled(norm(self))`, nothing else would show that `norm` only reads.
            if let id @ Some(_) = self.facts.variable(operand)
                && written
                && !is_receiver
                && self.receivers.contains(&id)
            {
                (code, written) = (code.prefixed(quote::quote!(&*)), false);
            }
            let is_called = position == 0 && matches!(callee, Of::Closure);
            self.needs_twin_closure |= !source.is_constant()
                && !is_called
                && (matches!(callee, Of::Closure) || self.names_twin_closure(operand));
            let mode = mode.filter(|_| writes_first);
            arguments.push(Argument {
                place: source.into_place(),
                written,
                is_checked: false,
                mode,
                span: anchor(operand),
            });
            codes.push(code);
        }
        let is_taken = |own: &AdjointId| {
            arguments.iter().any(|it| it.place.as_ref().and_then(Place::whole) == Some(*own))
        };
        if !lent.iter().all(is_taken) {
            self.errors.refuse_at(span, super::generators::CHANGES_VARIABLES);
        }
        if let Of::Method { name, .. } = &callee {
            codes[0] = self.guarded(operands[0], std::mem::take(&mut codes[0]));
            if matches!(
                Name::of(name),
                Name::into_stepper | Name::into_materialised | Name::into_passed
            ) {
                codes[0] = Code::runtime(
                    code!(span => receiver),
                    vec![std::mem::take(&mut codes[0])],
                    span,
                );
            }
        }
        self.detach(&callee, operands, &mut codes);
        for mut code in &codes {
            while let Code::Parenthesised(inner) = code {
                code = inner;
            }
            if let (Of::Function(_), &Code::Closure(closure)) = (&callee, code) {
                self.tables[closure].is_argument = true;
            }
        }
        let is_scalar = float.is_some()
            || matches!(&callee, Of::Method { name, .. } if Name::of(name).is_float_method());
        if is_method && arguments[0].written && !self.facts.lends(expr) && write_backs.is_empty() {
            self.check_written(mark, &mut arguments, span);
        }
        let wanted = self.wanted(&arguments, !is_scalar);
        let gate = self.gate(&callee, operands, &arguments);
        let lender = self.facts.lends(expr).then(|| {
            // A method lends from its receiver, though a closure that it is given may write.
            let written = arguments.iter().find(|it| it.written && !is_method);
            written.or(arguments.first()).and_then(|it| it.place.clone())
        });
        let ty = if lender.is_some() { Ty::Unknown } else { self.facts.types.of(expr) };
        let (pullback, (result, pin)) =
            (self.slot_in(self.current, SlotKind::Pullback), self.pinned_adjoint(true, ty));
        let float = float.filter(|_| name.is_some_and(|it| !Name::of(it).is(Fact::Piecewise)));
        let lens = lender.is_some().then(|| self.slot());
        let is_array = [expr, operands.first().unwrap_or(&expr)]
            .iter()
            .any(|it| is_method && self.facts.types.sort(it).is_some());
        let lends_block = !is_array && name.is_some_and(|it| Name::of(it).is(Fact::LendsBlock));
        self.blocks.extend(lens.filter(|_| lends_block));
        let is_users = takes_twins && !is_array;
        let is_clone = name.is_some_and(|it| Name::of(it) == Name::clone);
        let may_be_reference = matches!(self.tables[result].ty, Ty::Unknown | Ty::Ref { .. })
            && !matches!(callee, Of::Closure | Of::Plain(..));
        let may_lend = |(operand, argument): (&&Expr, &Argument)| {
            argument.place.is_some() && self.facts.types.of(operand).peeled().float().is_none()
        };
        let viewed = operands.iter().zip(&arguments).position(may_lend);
        let (lender_at, is_discarded) = (
            viewed.filter(|_| (is_users || is_clone && !is_array) && may_be_reference),
            takes_twins && self.facts.is_discarded(expr),
        );
        let callee = Callee::Twin(Box::new(Twin {
            of: callee,
            result: pin,
            lens,
            gate,
            is_discarded,
            is_guarded: self.is_guarded,
            spoilers,
        }));
        self.push(Op::Call(Box::new(CallOp {
            callee,
            kind: if is_scalar && lens.is_none() { CallKind::Scalar } else { CallKind::Other },
            float,
            pullback,
            result: lens.is_none().then_some(result),
            arguments,
            wanted,
            is_users,
            lender: lender_at,
            view: None,
            is_only_viewed: false,
            loans: Vec::new(),
            exchanges: Vec::new(),
            span,
        })));
        let mut source = Source::Place(result.into());
        if let Some((lens, lender)) = lens.zip(lender) {
            let step = Step {
                hook: Some(Hook { slot: lens, frame: self.frame(), lends: true }),
                ..Part::Opaque.at(span)
            };
            source = lender.map_or(Source::Constant, Source::Place).step(step);
        }
        for (id, write_back) in write_backs {
            let also_writes = |operand: &&&Expr| {
                self.facts.captures(operand).any(|it| it == id)
                    && self.facts.variables[id].is_written(&self.facts.nodes(operand))
            };
            if operands.iter().filter(also_writes).count() > 1 {
                let name = &self.facts.variables[id].ident;
                self.errors.refuse_at(span, &format!("a call whose closure and another argument both change `{name}`; borrow its parts with `let` before the call"));
            }
            self.push(write_back);
        }
        Value { code: Code::Call(pullback, codes).call_preceded(probes), source }
    }

    /// The `code` of a value that `expr` makes, which has no type if the proofs have an error. What
    /// is made from a parameter by a method or an operator has none already.
    pub(super) fn guarded(&self, expr: &Expr, code: Code) -> Code {
        // A call does not extend the lives of its argument's temporaries, as a `let` does.
        let may_extend = |it: &Expr| match it {
            Expr::Reference(borrow) => self.facts.variable(shapes::root(&borrow.expr)).is_none(),
            it => matches!(it, Expr::Macro(_)),
        };
        let keeps_lifetimes = || match expr {
            Expr::Call(_) | Expr::Struct(_) | Expr::Array(_) | Expr::If(_) | Expr::Match(_) => {
                !expr.any(may_extend)
            }
            Expr::Macro(call) => call.mac.name == Name::vec,
            _ => false,
        };
        let is_known =
            matches!(self.facts.types.of(expr), Ty::Float(_) | Ty::Usize | Ty::Int | Ty::Bool);
        if !self.is_guarded || is_known || !keeps_lifetimes() {
            return code;
        }
        let compiles = names::compiles(anchor(expr));
        Code::Leaf(code!(anchor(expr) => #compiles.pass)).applied(vec![code])
    }

    /// If it `inherits`, a parameter has one only if the
    /// caller said so.
    pub(super) fn wanted(&self, arguments: &[Argument], inherits: bool) -> Wanted {
        let (mut fixed, mut inherited) = (0_u64, Vec::new());
        for (position, argument) in arguments.iter().enumerate() {
            match argument.place.as_ref().map(|place| &place.root) {
                Some(Root::Adjoint(root))
                    if inherits && let Some(at) = self.read_parameters.get(root) =>
                {
                    inherited.push((*at, position));
                }
                place => fixed |= u64::from(place.is_some()) << position,
            }
        }
        Wanted { fixed, inherited }
    }

    fn argument(&mut self, operand: &Expr, takes_twins: bool) -> Value {
        if !takes_twins {
            return self.place(operand);
        }
        match operand {
            _ if let Some(id) = self.twin_closure_named(operand) => {
                Value { code: operand.into(), source: self.source_of_variable(id) }
            }
            Expr::Reference(borrow) if self.is_function(&borrow.expr) => {
                let (mutability, closure) =
                    (borrow.mutability, self.argument(&borrow.expr, true).code);
                Value::constant(closure.prefixed(quote!(&#mutability)))
            }
            Expr::Path(path) if self.is_function(operand) => {
                let span = anchor(operand);
                let path =
                    paths::last_name(&path.path).map_or(path.clone(), |name| rule_path(path, name));
                Value::constant(Code::Function(Box::new(path), span))
            }
            _ => self.place(operand),
        }
    }

    /// A path that is neither a variable nor named as a constant or a variant is.
    fn is_function(&self, expr: &Expr) -> bool {
        let Expr::Path(path) = expr else { return false };
        self.facts.variable(expr).is_none()
            && paths::last_name(&path.path).is_some_and(|name| !spelling::is_capitalised(name))
    }

    fn may_be_block(&self, receiver: &Argument) -> bool {
        receiver.place.as_ref().and_then(|it| it.steps.last()).is_some_and(|step| {
            matches!(step.part, Part::Line(..))
                || step.hook.is_some_and(|hook| self.blocks.contains(&hook.slot))
        })
    }

    /// A gate is worth its code only if nothing shows that some argument does hold floats.
    fn gate(&self, callee: &Of, operands: &[&Expr], arguments: &[Argument]) -> Option<Gate> {
        let mut positions =
            Vec::from_iter((0..arguments.len()).filter(|&at| arguments[at].place.is_some()));
        // What goes into a container is of the container's kind.
        if matches!(callee, Of::Method { name, .. } if Name::of(name).class(operands.len() - 1) == Method::Mutator)
        {
            positions.truncate(1);
        }
        let varied = Vec::from_iter(positions.iter().map(|&at| operands[at]));
        let has_closure = operands.iter().any(|it| {
            matches!(it, Expr::Closure(_)) || self.is_function(it) || !self.can_repeat(it)
        });
        if has_closure || varied.iter().any(|operand| self.facts.is_differentiable(operand)) {
            return None;
        }
        let probed = |operand: &&Expr| match operand {
            Expr::Reference(borrow) if !self.facts.form(&borrow.expr).is_reference() => {
                borrow.expr.to_token_stream()
            }
            _ if self.facts.form(operand).is_reference() => quote!(*(#operand)),
            _ => quote!((#operand)),
        };
        let noted = |position: usize| {
            let operand = operands[position];
            let is_reference =
                matches!(operand, Expr::Reference(_)) || self.facts.form(operand).is_reference();
            Probed { position, is_reference }
        };
        let mut gate = Gate {
            probed: positions.into_iter().map(noted).collect(),
            operands: varied.iter().map(probed).collect::<Vec<TokenStream>>(),
            ..Gate::default()
        };
        match callee {
            Of::Associated(path) => {
                let is_own = paths::is_standard(&path.path)
                    || arrays::is_constructor(&path.path)
                    || path.qself.is_some()
// Its methods' twins are in a trait, beside which a stand-in would be ambiguous.
|| owner_name(&path.path).is(Fact::ComplexType) && !path.name.is(Fact::RuledConstructor)
                    || paths::owner(&path.path)
                        .is_some_and(|owner| owner == "Self");
                let name = paths::last_name(&path.path)?;
                (!is_own
                    && *name != paths::constructor_name(name.span())
                    && path.name.class(0) == Method::Unknown)
                    .then_some(gate)
            }
            Of::Method { name, generics, .. } if generics.is_empty() && passes_gate(name) => {
                let receiver = operands[0];
                // A container that is being filled may not have its type yet, which would shut the gate.
                let is_untyped = self
                    .facts
                    .variable(receiver)
                    .is_some_and(|id| !self.facts.variables[id].is_typed);
                let class = Name::of(name).class(operands.len() - 1);
                let is_standard = class != Method::Unknown
                    || matches!(Name::of(name), Name::entry_or_mut | Name::entry_or_default_mut);
                if is_untyped && is_standard {
                    return None;
                }
                gate.is_reference = self.facts.form(receiver).is_reference();
                // A view is no reference, when a method takes it whole.
                if gate.is_reference
                    && matches!(Name::of(name).on_array(), Some((Use::Moves | Use::Reshapes, _)))
                {
                    return None;
                }
                // A view of a matrix is no reference either, and is not `Differentiable`.
                if Name::of(name).is(Fact::Ruled) && self.may_be_block(&arguments[0]) {
                    return None;
                }
                gate.writable = self.facts.is_written(receiver);
                // None of these that passes a gate takes its receiver.
                let is_lent = matches!(
                    class,
                    Method::Size | Method::Measure | Method::Pure | Method::View { .. }
                );
                gate.movable = !gate.is_reference
                    && !matches!(receiver, Expr::Unary(_) | Expr::Index(_))
                    && !self.outlives_closure(receiver, is_lent);
                // A borrow that is written out cannot wait for the arguments, as a receiver's does.
                let reads_receiver =
                    operands[1..].iter().any(|operand| shapes::mentions(operand, receiver));
                // A sample borrows nothing from the distribution that is made for it.
                let is_drawn_from =
                    Name::of(name).is(Fact::Draws) && !self.facts.contains_active(receiver);
                let has_temporaries = !is_drawn_from
                    && !matches!(shapes::root(receiver), Expr::Path(_) | Expr::Binary(_));
                (!(has_temporaries || gate.writable && reads_receiver)).then_some(gate)
            }
            _ => None,
        }
    }
}

/// Its twin says how it takes its receiver, and its result's type does not depend on the context.
fn passes_gate(method: &Ident) -> bool {
    let name = Name::of(method);
    matches!(name, Name::clone | Name::to_vec | Name::to_owned)
        || !name.is(Fact::Consumes) && !spelling::converts(method) && name.class(0) != Method::Pure
}
