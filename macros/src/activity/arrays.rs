//! What the methods of ndarray's arrays do with their receivers.

use super::Walker;
use super::flow::Form;
use crate::hir::{Expr, ExprMethodCall, arrays};
use crate::library::arrays::{Sort, Use};
use crate::library::{Method, Name};

impl Walker {
    /// `None` unless it seems to be an array's.
    pub(super) fn use_of_array(&self, call: &ExprMethodCall) -> Option<Use> {
        let is_array = self.types.sort(&call.receiver) == Some(Sort::Array);
        arrays::method(call).filter(|method| method.is_distinctive || is_array).map(|it| it.uses)
    }
}

/// The class of such a method, on a `receiver` that may be a view.
pub(super) fn class(uses: Use, receiver: &Form) -> Method {
    match (uses, receiver) {
        (Use::Measures, _) => Method::Size,
        (Use::Writes, _) => Method::Mutator,
        (Use::Lends, _) | (Use::Moves | Use::Reshapes, Form::Reference { mutable: true }) => {
            Method::Lend
        }
        (Use::Views, _) | (Use::Moves, Form::Reference { mutable: false }) => Method::Show,
        (Use::Reads | Use::Moves | Use::Reshapes, _) => Method::Pure,
    }
}

/// How many views a method gives in a tuple.
pub(super) fn pieces(call: &ExprMethodCall) -> Option<usize> {
    match call.args.first() {
        Some(Expr::Tuple(slices)) if call.name == Name::multi_slice_mut => Some(slices.elems.len()),
        _ => (call.name == Name::split_at).then_some(2),
    }
}
