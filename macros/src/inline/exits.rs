//! Chains that go elsewhere: to a function, out of one, or into a box.

use super::Inliner;
use super::generators::Destination;
use crate::activity::{Form, Node};
use crate::hir::shapes::{anchor, tails, uncopied};
use crate::hir::visit::{Replacer, VisitMut};
use crate::hir::{Expr, ExprCall, Local, Pat};
use crate::library::paths::{self, goes_through, owner_name};
use crate::library::{Fact, Method, Name, arrays};
use crate::names::code;
use crate::syntax::roles;
use proc_macro2::TokenStream;
use syn::parse_quote;

#[derive(Clone, Copy)]
pub(super) enum Exit {
    /// To a function of the user's, in an argument that starts at this node.
    Argument(Node),
    /// To a library's function that takes all its items at once.
    Drained,
    /// The result of a function that returns an iterator.
    Result,
}

impl Inliner<'_> {
    pub(super) fn note_exits(&mut self, ends: Vec<&Expr>, exit: Exit) {
        ends.into_iter().for_each(|end| self.exits.insert(end.id(), exit));
    }

    /// Notes the arguments of `expr`, if it calls something that may take an iterator.
    pub(super) fn note_arguments(&mut self, expr: &Expr) {
        let (arguments, drains) = match expr {
            Expr::Call(call) => match &*call.func {
                Expr::Path(it) if it.name.is(Fact::Drains) && it.is_associated() => {
                    (&call.args, true)
                }
                Expr::Path(it) if paths::is_constructor(&it.path) => return,
                Expr::Path(it) if paths::is_standard(&it.path) => return,
                Expr::Path(it) if arrays::is_constructor(&it.path) => return,
                _ if self.source_name(call).is_some() => return,
                _ => (&call.args, false),
            },
            Expr::MethodCall(call)
                if call.name == Name::extend
                    || call.class() == Method::Unknown && !call.is_adaptor() =>
            {
                (&call.args, call.name == Name::extend)
            }
            _ => return,
        };
        for argument in arguments {
            let exit = match drains {
                true => Exit::Drained,
                false => Exit::Argument(self.facts.nodes(argument).start),
            };
            self.note_exits(tails(argument), exit);
        }
    }

    /// What `expr` becomes, if it is an iterator that goes elsewhere.
    pub(super) fn exit(&mut self, expr: &Expr) -> Option<TokenStream> {
        let (span, exit) = (anchor(expr), self.exits.get(expr.id()).copied());
        let is_result = matches!(exit, Some(Exit::Result));
        if let Some(chain) = self.boxed_chain(expr, is_result) {
            let start = self.facts.nodes(expr).start;
            return self.generator(chain, Destination::Boxed { is_result }, start);
        }
        let chain = match expr {
            Expr::Reference(borrow) if borrow.mutability.is_some() => &*borrow.expr,
            chain => chain,
        };
        let is_chain = self.facts.contains_active(expr)
            && !matches!(chain, Expr::Range(_))
            && (self.is_written_out(chain) || self.is_stepped_variable(chain));
        match exit? {
            Exit::Result if is_finished(expr) || matches!(self.facts.form(expr), Form::Never) => {
                None
            }
            Exit::Result if self.results > 1 => {
                self.generator(expr, Destination::Boxed { is_result }, self.facts.function)
            }
            Exit::Result if self.facts.contains_active(expr) => {
                self.generator(expr, Destination::Result, self.facts.function)
            }
            Exit::Result => Some(code!(span, rt => #rt::constant_steps(#expr))),
            Exit::Drained if self.is_opaque(expr) => {
                Some(code!(span => (#expr).into_materialised()))
            }
            Exit::Argument(start)
                if self.lent_iterator(expr).is_some() && !self.is_opaque(chain) =>
            {
                self.generator(expr, Destination::Argument, start)
            }
            Exit::Argument(_) if is_chain && self.is_stepped_variable(expr) => {
                Some(code!(span => #expr.into_passed()))
            }
            Exit::Argument(start) if is_chain && !self.may_collect(chain) => {
                self.generator(chain, Destination::Argument, start)
            }
            _ if is_chain => {
                self.require_order(chain, &[])?;
                let items = self.buffer(&self.chain(chain)?, span)?;
                Some(code!(span => #items.into_collected()))
            }
            _ => None,
        }
    }

    /// A returned iterator is no `Iterator` in the twin, so a copy that runs as written is unwrapped.
    pub(super) fn unwrap_copy(&self, expr: &mut Expr) -> Option<()> {
        let Expr::MethodCall(call) = expr else { return None };
        let (facts, copy) = (self.facts, &*call.receiver);
        let variable = &facts.variables[facts.variable(uncopied(copy))?];
        let is_copy = matches!(copy, Expr::MethodCall(_)) && call.is_of_iterators();
        let is_plain = !facts.is_active(copy) && facts.types.is_unknown(copy);
        (is_copy && is_plain && variable.active && variable.may_be_lazy).then_some(())?;
        let plain = code!(anchor(copy) => #copy.into_plain());
        *call.receiver = parse_quote!(#plain);
        Some(())
    }

    /// The iterator in `Box::new(..)`, or in what [`boxed`] has marked.
    fn boxed_chain<'e>(&self, expr: &'e Expr, is_result: bool) -> Option<&'e Expr> {
        let Expr::Call(call) = expr else { return None };
        let [chain] = &call.args[..] else { return None };
        let is_varied_chain = self.facts.contains_active(chain)
            && !matches!(chain, Expr::Range(_))
            && (self.is_written_out(chain) || self.is_stepped_variable(chain));
        (is_runtime(call, Name::boxed_items) || is_box(call) && (is_result || is_varied_chain))
            .then_some(chain)
    }

    /// `boxed_items({ a; chain })` as `{ a; boxed_items(chain) }`, and likewise in each branch.
    pub(super) fn sink_box(&mut self, expr: &mut Expr) -> Option<()> {
        let Expr::Call(call) = &*expr else { return None };
        let inner = call.args.first().filter(|_| is_runtime(call, Name::boxed_items))?;
        matches!(inner, Expr::Block(_) | Expr::If(_) | Expr::Match(_)).then_some(())?;
        *expr = self.box_tails(inner);
        Some(())
    }

    fn box_tails(&self, value: &Expr) -> Expr {
        let ends = Vec::from_iter(tails(value).into_iter().map(Expr::id));
        let mark = |end: &Expr| {
            let is_end = ends.contains(&end.id()) && !matches!(self.facts.form(end), Form::Never);
            let code = is_end.then(|| match end {
                Expr::Call(call) if is_box(call) => boxed(&call.args[0], anchor(end)),
                end => boxed(end, anchor(end)),
            })?;
            Some(parse_quote!(#code))
        };
        let mut value = value.clone();
        Replacer(mark).visit_expr_mut(&mut value);
        value
    }

    /// The twin's box is no `Box<dyn Iterator>`, so a `let` loses that type and a cast to it goes.
    pub(super) fn unbox_let(&self, local: &mut Local) -> Option<()> {
        let (Pat::Type(typed), Some(init)) = (&local.pat, &mut local.init) else { return None };
        roles::boxed_item(&typed.ty).filter(|_| self.facts.contains_active(&init.expr))?;
        *init.expr = self.box_tails(&init.expr);
        local.pat = (*typed.pat).clone();
        Some(())
    }

    pub(super) fn unbox_cast(&self, expr: &mut Expr) -> Option<()> {
        let Expr::Cast(cast) = &*expr else { return None };
        roles::boxed_item(&cast.ty)?;
        let is_result = matches!(self.exits.get(expr.id()), Some(Exit::Result));
        (is_result || self.facts.contains_active(expr)).then_some(())?;
        *expr = if is_result { (*cast.expr).clone() } else { self.box_tails(&cast.expr) };
        Some(())
    }
}

/// Marks `items` to become a generator in a box.
pub(super) fn boxed(items: impl quote::ToTokens, span: proc_macro2::Span) -> TokenStream {
    code!(span, rt => #rt::boxed_items(#items))
}

fn is_box(call: &ExprCall) -> bool {
    let is_new = |it: &syn::Path| owner_name(it) == Name::Box && paths::name(it) == Name::new;
    call.args.len() == 1 && call.func.item().is_some_and(|it| is_new(&it.path))
}

fn is_runtime(call: &ExprCall, name: Name) -> bool {
    call.name() == name
        && call.func.item().is_some_and(|it| goes_through(&it.path, Name::__private))
}

/// Whether it is what [`Inliner::exit`] makes of a result.
fn is_finished(expr: &Expr) -> bool {
    match expr {
        Expr::Call(call) => is_runtime(call, Name::constant_steps),
        expr => expr.generator().is_some(),
    }
}
