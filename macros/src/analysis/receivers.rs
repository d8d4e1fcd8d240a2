//! What a method call means where it stands, and how it uses its receiver.

use super::Walker;
use super::expressions::is_global;
use super::flow::{Access, Form};
use super::variables::VariableId;
use crate::syntax::shapes::{self, unparenthesised};
use crate::vocabulary::methods::{self, Iterate, Method, View};
use std::ptr::from_ref;
use syn::{Expr, ExprMethodCall};

/// What the name alone says.
pub(super) fn classify(call: &ExprMethodCall) -> Method {
    methods::classify(&call.method, call.args.len())
}

fn is_mutable_borrow(expr: &Expr) -> bool {
    matches!(unparenthesised(expr), Expr::Reference(it) if it.mutability.is_some())
        && shapes::closure_within(expr).is_none()
}

impl Walker<'_> {
    /// The meaning of a call that is not on an array, and whose value is used by `access`.
    pub(super) fn meaning(&self, call: &ExprMethodCall, access: Access) -> Method {
        let may_be_users = self.may_be_users(call);
        let borrow = |mutable| if mutable { Method::Lend } else { Method::Pure };
        match classify(call) {
            // A slice's `as_slice` gives no `Option`.
            Method::View { view: View::Whole, mutable }
                if call.method == "as_slice_mut" || self.unwrapped == from_ref(call) =>
            {
                borrow(mutable)
            }
            Method::View { view: View::Get | View::First | View::Last, mutable: true }
                if may_be_users =>
            {
                Method::Lend
            }
            Method::View { view: View::Get | View::First | View::Last, .. } if may_be_users => {
                Method::Pure
            }
            Method::View { view: View::Whole, mutable }
                if may_be_users && self.local(&call.receiver).is_some() =>
            {
                borrow(mutable)
            }
            Method::Measure if call.args.iter().any(is_mutable_borrow) => Method::Unknown,
            Method::Mutator
                if methods::takes_criterion(&call.method)
                    && !call.args.iter().all(|it| self.may_be_function(it)) =>
            {
                Method::Unknown
            }
            Method::Measure
                if call.method == "position"
                    && !call.args.iter().all(|it| self.may_be_function(it)) =>
            {
                Method::Unknown
            }
            Method::Iterate(Iterate::Take | Iterate::Skip | Iterate::Zip | Iterate::Reverse)
                if self.is_no_iterator(&call.receiver) =>
            {
                Method::Unknown
            }
            Method::Unknown if call.method.to_string().ends_with("_mut") => Method::Lend,
            Method::Unknown
                if access == Access::Write && self.is_writable(&call.receiver, true) =>
            {
                Method::Lend
            }
            method => method,
        }
    }

    /// How a call whose value is used by `access` uses its receiver.
    pub(super) fn receiver_access(
        &self,
        call: &ExprMethodCall,
        method: Method,
        on_array: bool,
        access: Access,
    ) -> Access {
        match method {
            Method::View { mutable: true, .. } | Method::Mutator | Method::Lend => Access::Write,
            Method::Iterate(iterate) if iterate.is_mutable() => Access::Write,
            _ if on_array => Access::Read,
            Method::Reinterpret if call.method == "as_mut_ptr" => Access::Write,
            Method::Iterate(
                Iterate::Borrow { .. }
                | Iterate::Indexed { .. }
                | Iterate::Chunks { .. }
                | Iterate::Windows,
            ) => Access::Read,
            Method::Iterate(_) => Access::Pass,
            Method::Measure if call.method == "len" => Access::Read,
            Method::Pure if call.method == "into" || call.method == "try_into" => Access::Pass,
            _ if access == Access::Discard
                && method != Method::Unwrap
                && self.changes_receiver(call) =>
            {
                Access::Write
            }
            Method::Unwrap | Method::Unknown | Method::View { .. } if access == Access::Write => {
                Access::Write
            }
            Method::Interior => Access::Write,
            Method::Unknown if self.is_writable(&call.receiver, false) => Access::Write,
            _ => Access::Touch,
        }
    }

    /// Nothing shows the receiver to be a slice, so the method may only share a name with a slice's.
    pub(super) fn may_be_users(&self, call: &ExprMethodCall) -> bool {
        !self.types.is_sequence(&call.receiver)
            && !call.args.iter().any(|it| matches!(unparenthesised(it), Expr::Range(_)))
    }

    /// Whether it is evidently a `&mut` to data.
    pub(super) fn lends(&self, expr: &Expr) -> bool {
        let is_lent = |id| matches!(self.variables[id].form, Form::Reference { mutable: true });
        is_mutable_borrow(expr) || self.local(expr).is_some_and(is_lent)
    }

    /// The variable that `place` lies in, if it can be written through that.
    pub(super) fn writable_root(&self, place: &Expr) -> Option<VariableId> {
        self.local(shapes::root(place)).filter(|&id| {
            let variable = &self.variables[id];
            variable.declared_mut || variable.may_be_lent || variable.form.is_mutable()
        })
    }

    /// Whether `place` lies in a writable variable, or in what a method lent. If `place` is to be
    /// written, any method of the user's on the way may have lent it.
    fn is_writable(&self, place: &Expr, will_be_written: bool) -> bool {
        match shapes::root(place) {
            Expr::MethodCall(call) if call.method.to_string().ends_with("_mut") => true,
            Expr::MethodCall(call) => match classify(call) {
                Method::Unwrap => {
                    self.is_writable(&call.receiver, will_be_written)
                        && !shapes::is_place(&call.receiver)
                }
                Method::Unknown => will_be_written && self.is_writable(&call.receiver, true),
                _ => false,
            },
            Expr::Try(attempt) => self.is_writable(&attempt.expr, will_be_written),
            _ => self.writable_root(place).is_some(),
        }
    }

    /// A method whose result is dropped is there to change something, whatever its name.
    fn changes_receiver(&self, call: &ExprMethodCall) -> bool {
        let mut expr = shapes::root(&call.receiver);
        while let Expr::MethodCall(call) = expr {
            expr = shapes::root(&call.receiver);
        }
        let named_as_static =
            |path: &syn::ExprPath| shapes::last_name(&path.path).is_some_and(is_global);
        self.is_writable(&call.receiver, true)
            || self.local(expr).is_none()
                && matches!(expr, Expr::Path(path) if named_as_static(path))
    }

    fn may_be_function(&self, expr: &Expr) -> bool {
        match self.local(expr) {
            Some(id) => {
                self.variables[id].is_twin_closure
                    || matches!(self.variables[id].form, Form::Closure { .. })
            }
            None => {
                shapes::closure_within(expr).is_some()
                    || matches!(expr, Expr::Path(_) | Expr::Reference(_))
            }
        }
    }

    /// A place that is not known for an iterator. Where a chain shows it to be one, inlining says so.
    fn is_no_iterator(&self, expr: &Expr) -> bool {
        shapes::is_place(expr)
            && !self.local(expr).is_some_and(|id| matches!(self.variables[id].form, Form::Items(_)))
    }
}
