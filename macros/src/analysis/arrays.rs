//! Evidence that something is an array, and what its methods then do.

use super::Walker;
use super::flow::Form;
use crate::syntax::shapes::{self, Operator, ends_with, unparenthesised};
use crate::vocabulary::arrays::{self, Sort, Use};
use crate::vocabulary::methods::{self, Iterate, Method};
use syn::{Expr, ExprMethodCall, Pat, Stmt};

impl Walker<'_> {
    pub(super) fn sort(&self, expr: &Expr) -> Option<Sort> {
        let array = |holds: bool| holds.then_some(Sort::Array);
        match unparenthesised(expr) {
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. }) => self.sort(expr),
            Expr::Binary(binary)
                if matches!(shapes::operator(&binary.op), Operator::Arithmetic(_)) =>
            {
                self.sort(&binary.right).or_else(|| self.sort(&binary.left))
            }
            Expr::Macro(call) => array(
                ["array", "stack", "concatenate"].iter().any(|it| ends_with(&call.mac.path, it)),
            ),
            Expr::MethodCall(call) if is_unwrap(call) => self.sort(&call.receiver),
            Expr::MethodCall(call) => self.array_method(call)?.gives,
            Expr::Call(_) | Expr::Block(_) | Expr::Match(_) => array(ends_in_constructor(expr)),
            path => self.variables[self.local(path)?].sort,
        }
    }

    fn array_method(&self, call: &ExprMethodCall) -> Option<arrays::ArrayMethod> {
        let is_evident = |method: &arrays::ArrayMethod| {
            method.is_distinctive || self.sort(&call.receiver) == Some(Sort::Array)
        };
        arrays::method(call).filter(is_evident)
    }

    /// Whether `expr` is a mutable view or a shared one, if it is followed as a place.
    fn followed_view(&self, expr: &Expr) -> Option<bool> {
        match unparenthesised(expr) {
            Expr::Try(attempt) => self.followed_view(&attempt.expr),
            Expr::Call(call) => arrays::makes_mutable_view(call).then_some(true),
            Expr::MethodCall(call) if is_unwrap(call) => self.followed_view(&call.receiver),
            Expr::MethodCall(call) if call.method.to_string().ends_with("_mut") => Some(true),
            Expr::MethodCall(call) => match self.array_method(call)?.uses {
                Use::Views => Some(false),
                Use::Moves => self.followed_view(&call.receiver),
                Use::Reshapes => self.followed_view(&call.receiver).filter(|&mutable| mutable),
                _ => None,
            },
            path => match self.variables[self.local(path)?].form {
                Form::Reference { mutable } => Some(mutable),
                _ => None,
            },
        }
    }

    /// The class of a method that is evidently an array's.
    pub(super) fn class_on_array(&mut self, call: &ExprMethodCall) -> Option<Method> {
        let method = self.array_method(call)?;
        if let Some(id) = self.local(&call.receiver).filter(|_| method.uses != Use::Measures) {
            self.variables[id].sort.get_or_insert(Sort::Array);
        }
        Some(match (method.uses, self.followed_view(&call.receiver)) {
            (Use::Measures, _) => Method::Size,
            (Use::Writes, _) => Method::Mutator,
            (Use::Lends, _) | (Use::Moves | Use::Reshapes, Some(true)) => Method::Lend,
            (Use::Views, _) | (Use::Moves, Some(false)) => Method::Show,
            (Use::Reads | Use::Moves | Use::Reshapes, _) => Method::Pure,
        })
    }

    /// `pattern`, which has been walked, takes a value of this sort, or a tuple of them.
    pub(super) fn note_sort(&mut self, pattern: &Pat, sort: Option<Sort>) {
        let names = if let Pat::Tuple(tuple) = pattern {
            Vec::from_iter(&tuple.elems)
        } else {
            vec![pattern]
        };
        for id in Vec::from_iter(names.into_iter().filter_map(|name| self.sole_variable(name))) {
            self.variables[id].sort = sort;
        }
    }

    /// The names in `pattern`, each with what it evidently takes of `value`.
    pub(super) fn sorts<'p>(&self, pattern: &'p Pat, value: &Expr) -> Vec<(&'p Pat, Option<Sort>)> {
        match (pattern, unparenthesised(value)) {
            (Pat::Tuple(names), Expr::Tuple(values))
                if !names.elems.iter().any(shapes::is_rest) =>
            {
                names
                    .elems
                    .iter()
                    .zip(&values.elems)
                    .flat_map(|(it, value)| self.sorts(it, value))
                    .collect()
            }
            _ => vec![(pattern, self.sort(value))],
        }
    }

    /// As [`Self::sorts`], for the items of a `for` loop.
    pub(super) fn item_sorts<'p>(
        &self,
        pattern: &'p Pat,
        items: &Expr,
    ) -> Vec<(&'p Pat, Option<Sort>)> {
        if self.sort(items) == Some(Sort::Parts) {
            return vec![(pattern, Some(Sort::Array))];
        }
        let Expr::MethodCall(call) = unparenthesised(items) else { return Vec::new() };
        let names =
            if let Pat::Tuple(tuple) = pattern { Vec::from_iter(&tuple.elems) } else { Vec::new() };
        match (methods::classify(&call.method, call.args.len()), &names[..]) {
            (Method::Iterate(Iterate::Enumerate), [_, item]) => {
                self.item_sorts(item, &call.receiver)
            }
            (Method::Iterate(Iterate::Zip), [left, right]) => {
                [self.item_sorts(left, &call.receiver), self.item_sorts(right, &call.args[0])]
                    .concat()
            }
            (Method::Iterate(Iterate::Enumerate | Iterate::Zip), _) => Vec::new(),
            (Method::Iterate(_), _) => self.item_sorts(pattern, &call.receiver),
            _ => Vec::new(),
        }
    }
}

/// How many views a method gives in a tuple.
pub(super) fn pieces(call: &ExprMethodCall) -> Option<usize> {
    match call.args.first().map(unparenthesised) {
        Some(Expr::Tuple(slices)) if call.method == "multi_slice_mut" => Some(slices.elems.len()),
        _ => (call.method == "split_at").then_some(2),
    }
}

fn is_unwrap(call: &ExprMethodCall) -> bool {
    methods::classify(&call.method, call.args.len()) == Method::Unwrap
}

/// As what inlining makes of `mapv` does.
fn ends_in_constructor(expr: &Expr) -> bool {
    match unparenthesised(expr) {
        Expr::Call(call) => arrays::makes_array(call),
        Expr::Match(choice) => choice.arms.iter().any(|arm| ends_in_constructor(&arm.body)),
        Expr::Block(block) => {
            matches!(block.block.stmts.last(), Some(Stmt::Expr(last, None)) if ends_in_constructor(last))
        }
        _ => false,
    }
}
