//! The type of each kind of expression.

use super::Inference;
use super::calls::MethodCall;
use super::goals::Goal;
use super::hints::{self, Clue, MethodClue};
use super::terms::{Head, Term, Usage};
use super::ty::Sequence;
use super::written::number;
use crate::hir::macros::{self, MacroCall};
use crate::hir::shapes::tails;
use crate::hir::{Arm, Block, Expr, ExprBinary, ExprClosure, ExprMethodCall, ExprPath, Pat, Stmt};
use crate::library::operators::Arithmetic::{Shl, Shr};
use crate::library::operators::{Operator, operator};
use crate::library::{MacroKind, Method, Name};
use syn::{GenericArgument, Lit, ReturnType, UnOp, parse_quote};

impl Inference {
    /// One that has no value, or does not end, gets a variable, which nothing else constrains.
    pub(super) fn block(&mut self, block: &Block) -> Term {
        let items = block
            .stmts
            .iter()
            .filter_map(|it| if let Stmt::Item(it) = it { Some(&**it) } else { None });
        let inner = self.scope.inside(items);
        let outer = std::mem::replace(&mut self.scope, inner);
        let value = block.stmts.iter().fold(None, |_, it| self.statement(it));
        self.scope = outer;
        value.unwrap_or_else(|| self.fresh())
    }

    fn statement(&mut self, statement: &Stmt) -> Option<Term> {
        match statement {
            Stmt::Local(local) => {
                let expected = match &local.pat {
                    Pat::Type(typed) => Some((*typed.ty).clone()),
                    Pat::Slice(all) if !all.elems.iter().any(Pat::is_rest) => {
                        let length = all.elems.len();
                        Some(parse_quote!([_; #length]))
                    }
                    _ => None,
                };
                local
                    .init
                    .iter()
                    .zip(&expected)
                    .for_each(|(init, ty)| self.expect(tails(&init.expr), ty));
                let value = match &local.init {
                    Some(init) => self.expr(&init.expr),
                    None => self.fresh(),
                };
                if let Some(otherwise) = local.init.as_ref().and_then(|it| it.diverge.as_ref()) {
                    self.expr(otherwise);
                }
                self.bind(&local.pat, value);
            }
            Stmt::Expr(expr, end) => return Some(self.expr(expr)).filter(|_| end.is_none()),
            Stmt::Macro(_) | Stmt::Item(_) => {}
        }
        None
    }

    fn expr(&mut self, expr: &Expr) -> Term {
        let term = self.dispatch(expr).unwrap_or_else(|| self.fresh());
        self.types.expressions.insert(expr.id(), term);
        self.clues.extend(hints::of_spelling(expr).map(|head| Clue::Is(term, head)));
        term
    }

    fn each<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Term> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    /// The type that all of `values` coerce to.
    fn join(&mut self, values: Vec<Term>) -> Term {
        let joined = self.fresh();
        values.into_iter().for_each(|value| self.coerce(value, joined));
        joined
    }

    fn dispatch(&mut self, expr: &Expr) -> Option<Term> {
        Some(match expr {
            Expr::Lit(literal) => self.literal(&literal.lit)?,
            Expr::Path(ExprPath { variable: Some(variable), .. }) => {
                self.types.bindings[variable.0]
            }
            Expr::Path(path) => self.path(path)?,
            Expr::Field(field) => {
                let (base, member) = (self.expr(&field.base), field.member.clone());
                self.derived(|result| Goal::Field { base, member, result })
            }
            Expr::Index(element) => {
                let (base, index) = (self.expr(&element.expr), self.expr(&element.index));
                let result = self.derived(|result| Goal::Index { base, index, result });
                self.position(&element.index);
                if matches!(&*element.index, Expr::Binary(_) | Expr::Cast(_)) {
                    self.require(Goal::Element { base, result });
                }
                result
            }
            Expr::Unary(unary) => {
                let operand = self.expr(&unary.expr);
                let result = self.derived(|result| match unary.op {
                    UnOp::Deref(_) => Goal::Deref { operand, result },
                    _ => Goal::Unary { operand, result },
                });
                self.clues.push(Clue::Operation {
                    operands: vec![operand],
                    result,
                    is_arithmetic: false,
                });
                result
            }
            Expr::Reference(borrow) => {
                let target = self.expr(&borrow.expr);
                self.types.terms.reference(borrow.mutability.is_some(), target)
            }
            Expr::Binary(binary) => self.binary(binary)?,
            Expr::Assign(assign) => {
                let (to, from) = (self.expr(&assign.left), self.expr(&assign.right));
                self.coerce(from, to);
                return None;
            }
            Expr::Cast(cast) => {
                let operand = self.expr(&cast.expr);
                if !crate::syntax::types::is_integer(&cast.ty) {
                    self.clues.push(Clue::Used(operand, Usage::Counted));
                }
                self.written(&cast.ty)
            }
            Expr::Tuple(tuple) => {
                let parts = self.each(&tuple.elems);
                self.types.terms.tuple(parts)
            }
            Expr::Array(array) => self.sequence(Sequence::Array, &array.elems),
            Expr::Repeat(repeat) => self.sequence(Sequence::Array, [&*repeat.expr]),
            Expr::Range(range) => {
                let bounds = self.each(range.start.iter().chain(&range.end).map(|bound| &**bound));
                let bound = self.join(bounds);
                self.types.terms.known(Head::Range, [bound])
            }
            Expr::Struct(literal) => {
                let base = self.of_path(&literal.path);
                for field in &literal.fields {
                    let (value, member) = (self.expr(&field.expr), field.member.clone());
                    let place = self.derived(|result| Goal::Field { base, member, result });
                    self.coerce(value, place);
                }
                self.each(literal.rest.as_deref());
                base
            }
            Expr::Call(call) => {
                let (callee, arguments) = (self.expr(&call.func), self.each(&call.args));
                if call.name() == Name::zip {
                    self.clues
                        .extend(arguments.iter().map(|&side| Clue::Used(side, Usage::Iterated)));
                }
                let known = self.library_call(&call.func, &arguments);
                known.unwrap_or_else(|| {
                    self.derived(|result| Goal::Call { callee, arguments, result })
                })
            }
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.macro_call(call.mac.parsed.as_ref()?),
            Expr::Closure(closure) => {
                let function = self.blank_function(closure);
                self.closure(closure, &function);
                self.types.terms.known(Head::Function(closure.inputs.len()), function)
            }
            _ => self.control(expr)?,
        })
    }

    /// `expr`, which has the type `result`, is used by value, and so is no slice.
    fn sized(&mut self, expr: &Expr, result: Term) {
        if let Expr::Index(element) = expr
            && let Some(&base) = self.types.expressions.get(element.expr.id())
        {
            self.require(Goal::Element { base, result });
        }
    }

    /// `index`, which has been walked, is an integer or a range of them.
    fn position(&mut self, index: &Expr) {
        let parts = match index {
            Expr::Range(range) => {
                Vec::from_iter(range.start.iter().chain(&range.end).map(|bound| &**bound))
            }
            _ => vec![index],
        };
        let terms = parts.into_iter().filter_map(|part| self.types.expressions.get(part.id()));
        self.clues.extend(terms.map(|&term| Clue::Used(term, Usage::Position)));
    }

    fn literal(&mut self, literal: &Lit) -> Option<Term> {
        let (head, suffix) = match literal {
            Lit::Float(it) => (Head::Float, it.suffix()),
            Lit::Int(it) => (Head::Int, it.suffix()),
            Lit::Bool(_) => return Some(self.types.terms.known(Head::Bool, [])),
            _ => return None,
        };
        let (head, width) =
            number(Name::spelled(suffix)).map_or((head, None), |(head, width)| (head, Some(width)));
        Some(self.types.terms.number(head, width))
    }

    fn binary(&mut self, binary: &ExprBinary) -> Option<Term> {
        let (left, right) = (self.expr(&binary.left), self.expr(&binary.right));
        if matches!(operator(&binary.op), Operator::Arithmetic(_) | Operator::Assigning(_)) {
            self.sized(&binary.left, left);
            self.sized(&binary.right, right);
        }
        match operator(&binary.op) {
            Operator::Arithmetic(Shl | Shr) | Operator::Assigning(Shl | Shr) => None,
            Operator::Arithmetic(_) => {
                let result =
                    self.derived(|result| Goal::Binary { left, right, result: Some(result) });
                self.clues.push(Clue::Operation {
                    operands: vec![left, right],
                    result,
                    is_arithmetic: true,
                });
                Some(result)
            }
            kind => {
                self.require(Goal::Binary { left, right, result: None });
                let is_test = !matches!(kind, Operator::Assigning(_));
                is_test.then(|| self.types.terms.known(Head::Bool, []))
            }
        }
    }

    fn sequence<'e>(
        &mut self,
        kind: Sequence,
        elements: impl IntoIterator<Item = &'e Expr>,
    ) -> Term {
        let elements = self.each(elements);
        let element = self.join(elements);
        self.types.terms.known(Head::Sequence(kind), [element])
    }

    fn macro_call(&mut self, MacroCall { kind, arguments }: &MacroCall) -> Term {
        match kind {
            MacroKind::List => return self.sequence(Sequence::Vec, arguments),
            MacroKind::Repeat => {
                self.each(arguments.iter().skip(1));
                return self.sequence(Sequence::Vec, arguments.first());
            }
            // `name = value` is no assignment there.
            _ => self.each(arguments.iter().map(macros::value_of)),
        };
        self.fresh()
    }

    /// The method is looked up first, so that a closure's parameters have types in its body.
    fn method_call(&mut self, call: &ExprMethodCall) -> Term {
        let receiver = self.expr(&call.receiver);
        let (mut arguments, mut closures) = (Vec::new(), Vec::new());
        for argument in &call.args {
            let Expr::Closure(closure) = argument else {
                arguments.push(self.expr(argument));
                continue;
            };
            let function = self.blank_function(closure);
            let head = Head::Function(closure.inputs.len());
            arguments.push(self.types.terms.known(head, function.clone()));
            closures.push((closure, function));
        }
        let generic = match call.turbofish.as_ref().and_then(|it| it.args.first()) {
            Some(GenericArgument::Type(ty)) => Some(self.written(ty)),
            _ => None,
        };
        let (name, ident) = (call.name, call.method.clone());
        let result = self.derived(|result| {
            Goal::Method(MethodCall {
                receiver,
                name,
                ident,
                generic,
                arguments: arguments.clone(),
                result,
            })
        });
        generic
            .filter(|_| name == Name::collect)
            .into_iter()
            .for_each(|whole| self.clues.push(Clue::Same(result, whole)));
        self.clues.push(Clue::Method(MethodClue::new(call, receiver, arguments, result)));
        if matches!(*call.receiver, Expr::Range(_))
            && name != Name::contains
            && call.class() != Method::Pure
        {
            self.position(&call.receiver);
        }
        closures.into_iter().for_each(|(closure, function)| self.closure(closure, &function));
        result
    }

    fn blank_function(&mut self, closure: &ExprClosure) -> Vec<Term> {
        (0..=closure.inputs.len()).map(|_| self.fresh()).collect()
    }

    /// `function` has its parameters, and then its result.
    fn closure(&mut self, closure: &ExprClosure, function: &[Term]) {
        let result = function[closure.inputs.len()];
        if let ReturnType::Type(_, ty) = &closure.output {
            let written = self.written(ty);
            self.unify(result, written);
        }
        let output = if closure.asyncness.is_some() { self.fresh() } else { result };
        let outer = (std::mem::replace(&mut self.output, output), self.written_output.take());
        closure.inputs.iter().zip(function).for_each(|(input, &term)| self.bind(input, term));
        let value = self.expr(&closure.body);
        self.coerce(value, output);
        (self.output, self.written_output) = outer;
    }

    /// The value that a `break` from `expr` gives.
    fn target(&mut self, expr: &Expr) -> Term {
        let value = self.fresh();
        self.targets.insert(expr.id(), value);
        value
    }

    fn control(&mut self, expr: &Expr) -> Option<Term> {
        match expr {
            Expr::Block(block) if block.label.is_none() => return Some(self.block(&block.block)),
            Expr::Unsafe(block) => return Some(self.block(&block.block)),
            Expr::Block(block) => {
                let (broken, value) = (self.target(expr), self.block(&block.block));
                self.coerce(value, broken);
                return Some(broken);
            }
            Expr::If(branch) => {
                self.expr(&branch.cond);
                let then = self.block(&branch.then_branch);
                let otherwise = self.expr(branch.else_branch.as_ref()?);
                return Some(self.join(vec![then, otherwise]));
            }
            Expr::Let(test) => {
                let value = self.expr(&test.expr);
                self.bind(&test.pat, value);
            }
            Expr::Match(choice) => {
                let value = self.expr(&choice.expr);
                let arm = |arm: &Arm| {
                    self.bind(&arm.pat, value);
                    self.each(arm.guard.as_deref());
                    self.expr(&arm.body)
                };
                let values = Vec::from_iter(choice.arms.iter().map(arm));
                return Some(if let [only] = values[..] { only } else { self.join(values) });
            }
            Expr::Loop(repeat) => {
                let broken = self.target(expr);
                self.block(&repeat.body);
                return Some(broken);
            }
            Expr::While(repeat) => {
                self.expr(&repeat.cond);
                self.block(&repeat.body);
            }
            Expr::ForLoop(repeat) => {
                let items = self.expr(&repeat.expr);
                let item = self.derived(|item| Goal::Item { items, item });
                self.clues.push(Clue::Item { items, item });
                if let Expr::Range(_) = *repeat.expr {
                    self.position(&repeat.expr);
                }
                self.bind(&repeat.pat, item);
                self.block(&repeat.body);
            }
            Expr::Break(jump) => {
                let value = self.expr(jump.expr.as_ref()?);
                self.coerce(value, *self.targets.get(jump.target?)?);
            }
            Expr::Return(jump) => {
                self.written_output
                    .clone()
                    .into_iter()
                    .zip(&jump.expr)
                    .for_each(|(ty, value)| self.expect(tails(value), &ty));
                let value = self.expr(jump.expr.as_ref()?);
                self.coerce(value, self.output);
            }
            Expr::Try(attempt) => {
                let (operand, result) = (self.expr(&attempt.expr), self.fresh());
                self.clues.push(Clue::Used(operand, Usage::Opened));
                self.clues.push(Clue::Operation {
                    operands: vec![operand],
                    result,
                    is_arithmetic: false,
                });
                return Some(result);
            }
            _ => {}
        }
        None
    }
}
