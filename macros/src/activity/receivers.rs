//! What a method call means where it stands, and how it uses its receiver.

use super::Walker;
use super::flow::{Access, Form};
use super::variables::VariableId;
use crate::hir::{Expr, ExprMethodCall, ExprPath, shapes};
use crate::library::spelling::{self, is_global};
use crate::library::{Fact, Iterate, Method, Name, View, paths};

fn is_mutable_borrow(expr: &Expr) -> bool {
    matches!(expr, Expr::Reference(it) if it.mutability.is_some())
        && shapes::closure_within(expr).is_none()
}

impl Walker {
    /// The meaning of a call that is not on an array, and whose value is used by `access`.
    pub(super) fn meaning(&self, call: &ExprMethodCall, access: Access) -> Method {
        let may_be_users = self.may_be_users(call);
        let borrow = |mutable| if mutable { Method::Lend } else { Method::Pure };
        match call.class() {
            // A slice's `as_slice` gives no `Option`.
            Method::View { view: View::Whole, mutable }
                if call.name == Name::as_slice_mut || self.unwrapped == call.head.id =>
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
                if call.name.is(Fact::TakesCriterion)
                    && call.args.last().is_some_and(|it| !self.may_be_function(it)) =>
            {
                Method::Unknown
            }
            Method::Measure
                if call.name == Name::position
                    && !call.args.iter().all(|it| self.may_be_function(it)) =>
            {
                Method::Unknown
            }
            // Where a chain shows that the place holds an iterator, inlining says so.
            Method::Iterate(Iterate::Take | Iterate::Skip | Iterate::Zip | Iterate::Reverse)
                if shapes::is_place(&call.receiver)
                    && !self
                        .local(&call.receiver)
                        .is_some_and(|id| matches!(self.variables[id].form, Form::Items(_))) =>
            {
                Method::Unknown
            }
            Method::Unknown if spelling::lends(&call.method) => Method::Lend,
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
        let variable = self.local(&call.receiver).map(|id| &self.variables[id]);
        let is_stepped = variable.is_some_and(|it| it.is_stepped);
        let may_be_steps =
            is_stepped || variable.is_some_and(|it| it.may_be_lazy && it.declared_mut);
        match method {
            _ if is_stepped && call.is_adaptor() && call.name != Name::by_ref => Access::Pass,
            _ if is_stepped && call.name == Name::size_hint => Access::Read,
            // Even a test moves an iterator on, which its adjoint has to follow.
            _ if may_be_steps && call.name.is(Fact::Stops) && !on_array => Access::Write,
            Method::View { mutable: true, .. } | Method::Mutator | Method::Lend => Access::Write,
            Method::Iterate(iterate) if iterate.is_mutable() => Access::Write,
            _ if on_array => Access::Read,
            Method::Reinterpret if call.name == Name::as_mut_ptr => Access::Write,
            Method::Iterate(
                Iterate::Borrow { .. }
                | Iterate::Indexed { .. }
                | Iterate::Chunks { .. }
                | Iterate::Windows,
            ) => Access::Read,
            Method::Iterate(_) => Access::Pass,
            Method::Measure if call.name == Name::len => Access::Read,
            Method::Pure if call.name == Name::into || call.name == Name::try_into => Access::Pass,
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
            && !call.args.iter().any(|it| matches!(it, Expr::Range(_)))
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
            Expr::MethodCall(call) if spelling::lends(&call.method) => true,
            Expr::MethodCall(call) => match call.class() {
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
        let named_as_static = |path: &ExprPath| paths::last_name(&path.path).is_some_and(is_global);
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
}
