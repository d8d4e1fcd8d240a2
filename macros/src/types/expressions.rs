//! The type of each kind of expression.

use super::goals::Goal;
use super::library::MethodCall;
use super::terms::{Head, Term};
use super::ty::Sequence;
use super::written::number;
use super::{Inference, Target};
use crate::syntax::macros::{self, MacroCall, MacroKind, mentioned_names, unraw};
use crate::syntax::shapes::{Operator, operator, unparenthesised};
use crate::vocabulary::operators::Arithmetic::{Shl, Shr};
use syn::{
    Block, Expr, ExprBinary, ExprClosure, ExprMethodCall, GenericArgument, Label, Lifetime, Lit,
    Macro, ReturnType, Stmt, UnOp,
};

impl Inference<'_> {
    /// One that has no value, or does not end, gets a variable, which nothing else constrains.
    pub(super) fn block(&mut self, block: &Block) -> Term {
        let items = block
            .stmts
            .iter()
            .filter_map(|it| if let Stmt::Item(it) = it { Some(it) } else { None });
        let inner = self.scope.inside(items);
        let outer = std::mem::replace(&mut self.scope, inner);
        let value = self.scoped(|this| block.stmts.iter().fold(None, |_, it| this.statement(it)));
        self.scope = outer;
        value.unwrap_or_else(|| self.fresh())
    }

    fn statement(&mut self, statement: &Stmt) -> Option<Term> {
        match statement {
            Stmt::Local(local) => {
                let value = match &local.init {
                    Some(init) => self.expr(&init.expr),
                    None => self.fresh(),
                };
                if let Some((_, otherwise)) = local.init.as_ref().and_then(|it| it.diverge.as_ref())
                {
                    self.expr(otherwise);
                }
                self.bind(&local.pat, value);
            }
            Stmt::Expr(expr, end) => return Some(self.expr(expr)).filter(|_| end.is_none()),
            // An unknown macro may declare any name that it is given.
            Stmt::Macro(call) if macros::parse(&call.mac).is_none() => {
                let mut names = Vec::new();
                mentioned_names(call.mac.tokens.clone(), &mut names);
                for name in names {
                    let unknown = self.fresh();
                    self.declare(name, unknown);
                }
            }
            Stmt::Macro(call) => {
                return Some(self.macro_call(&call.mac)).filter(|_| call.semi_token.is_none());
            }
            Stmt::Item(_) => {}
        }
        None
    }

    fn expr(&mut self, expr: &Expr) -> Term {
        let term = self.dispatch(expr).unwrap_or_else(|| self.fresh());
        self.types.expressions.insert(expr, term);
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
            Expr::Paren(inner) => self.expr(&inner.expr),
            Expr::Group(inner) => self.expr(&inner.expr),
            Expr::Lit(literal) => self.literal(&literal.lit)?,
            Expr::Path(path) => {
                let name = path.path.get_ident().filter(|_| path.qself.is_none());
                let local = name.and_then(|name| self.names.get(&unraw(name))?.last().copied());
                local.or_else(|| self.path(path))?
            }
            Expr::Field(field) => {
                let (base, member) = (self.expr(&field.base), field.member.clone());
                self.derived(|result| Goal::Field { base, member, result })
            }
            Expr::Index(element) => {
                let (base, index) = (self.expr(&element.expr), self.expr(&element.index));
                let result = self.derived(|result| Goal::Index { base, index, result });
                if matches!(unparenthesised(&element.index), Expr::Binary(_) | Expr::Cast(_)) {
                    self.require(Goal::Element { base, result });
                }
                result
            }
            Expr::Unary(unary) => {
                let operand = self.expr(&unary.expr);
                self.derived(|result| match unary.op {
                    UnOp::Deref(_) => Goal::Deref { operand, result },
                    _ => Goal::Unary { operand, result },
                })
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
                self.expr(&cast.expr);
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
                let known = self.library_call(&call.func, &arguments);
                known.unwrap_or_else(|| {
                    self.derived(|result| Goal::Call { callee, arguments, result })
                })
            }
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.macro_call(&call.mac),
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
        if let Expr::Index(element) = unparenthesised(expr)
            && let Some(&base) = self.types.expressions.get(&std::ptr::from_ref(&*element.expr))
        {
            self.require(Goal::Element { base, result });
        }
    }

    fn literal(&mut self, literal: &Lit) -> Option<Term> {
        let (head, suffix) = match literal {
            Lit::Float(it) => (Head::Float, it.suffix()),
            Lit::Int(it) => (Head::Int, it.suffix()),
            Lit::Bool(_) => return Some(self.types.terms.known(Head::Bool, [])),
            _ => return None,
        };
        let (head, width) =
            number(suffix).map_or((head, None), |(head, width)| (head, Some(width)));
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
                Some(self.derived(|result| Goal::Binary { left, right, result: Some(result) }))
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

    fn macro_call(&mut self, call: &Macro) -> Term {
        if let Some(parsed) = self.macro_calls.get(call) {
            return self.parsed_macro(parsed);
        }
        let Some(parsed) = macros::parse(call) else { return self.fresh() };
        let value = self.parsed_macro(&parsed);
        self.types.parsed.push(parsed);
        value
    }

    fn parsed_macro(&mut self, MacroCall { kind, arguments }: &MacroCall) -> Term {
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
            let Expr::Closure(closure) = unparenthesised(argument) else {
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
        let name = call.method.to_string();
        let result = self.derived(|result| {
            Goal::Method(MethodCall { receiver, name, generic, arguments, result })
        });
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
        let outer =
            (std::mem::replace(&mut self.output, output), std::mem::take(&mut self.targets));
        self.scoped(|this| {
            closure.inputs.iter().zip(function).for_each(|(input, &term)| this.bind(input, term));
            let value = this.expr(&closure.body);
            this.coerce(value, output);
        });
        (self.output, self.targets) = outer;
    }

    /// Walks what a `break` can leave, and returns the value that one gives.
    fn target(
        &mut self,
        label: Option<&Label>,
        is_loop: bool,
        walk: impl FnOnce(&mut Self),
    ) -> Term {
        let (label, value) = (label.map(|it| it.name.clone()), self.fresh());
        self.targets.push(Target { label, is_loop, value });
        self.scoped(walk);
        self.targets.pop();
        value
    }

    fn labelled(&self, label: Option<&Lifetime>) -> Option<Term> {
        let is_it =
            |it: &&Target| if label.is_some() { it.label.as_ref() == label } else { it.is_loop };
        self.targets.iter().rfind(is_it).map(|it| it.value)
    }

    fn control(&mut self, expr: &Expr) -> Option<Term> {
        match expr {
            Expr::Block(block) if block.label.is_none() => return Some(self.block(&block.block)),
            Expr::Unsafe(block) => return Some(self.block(&block.block)),
            Expr::Block(block) => {
                let mut values = Vec::new();
                let broken = self.target(block.label.as_ref(), false, |this| {
                    values.push(this.block(&block.block))
                });
                values.into_iter().for_each(|value| self.coerce(value, broken));
                return Some(broken);
            }
            Expr::If(branch) => {
                let then = self.scoped(|this| {
                    this.expr(&branch.cond);
                    this.block(&branch.then_branch)
                });
                let otherwise = self.expr(&branch.else_branch.as_ref()?.1);
                return Some(self.join(vec![then, otherwise]));
            }
            Expr::Let(test) => {
                let value = self.expr(&test.expr);
                self.bind(&test.pat, value);
            }
            Expr::Match(choice) => {
                let value = self.expr(&choice.expr);
                let arm = |arm: &syn::Arm| {
                    self.scoped(|this| {
                        this.bind(&arm.pat, value);
                        this.each(arm.guard.iter().map(|(_, guard)| &**guard));
                        this.expr(&arm.body)
                    })
                };
                let values = Vec::from_iter(choice.arms.iter().map(arm));
                return Some(if let [only] = values[..] { only } else { self.join(values) });
            }
            Expr::Loop(repeat) => {
                return Some(
                    self.target(repeat.label.as_ref(), true, |this| _ = this.block(&repeat.body)),
                );
            }
            Expr::While(repeat) => {
                self.target(repeat.label.as_ref(), true, |this| {
                    this.expr(&repeat.cond);
                    this.block(&repeat.body);
                });
            }
            Expr::ForLoop(repeat) => {
                let items = self.expr(&repeat.expr);
                let item = self.derived(|item| Goal::Item { items, item });
                self.target(repeat.label.as_ref(), true, |this| {
                    this.bind(&repeat.pat, item);
                    this.block(&repeat.body);
                });
            }
            Expr::Break(jump) => {
                let value = self.expr(jump.expr.as_ref()?);
                self.coerce(value, self.labelled(jump.label.as_ref())?);
            }
            Expr::Return(jump) => {
                let value = self.expr(jump.expr.as_ref()?);
                self.coerce(value, self.output);
            }
            Expr::Try(attempt) => _ = self.expr(&attempt.expr),
            _ => {}
        }
        None
    }
}
