//! The calls whose spelling shows that they are ndarray's or nalgebra's.

use super::{Expr, ExprCall, ExprMethodCall};
use crate::library::arrays::{self, Alias, Sort, Use};
use crate::library::paths::{owner, owner_name};
use crate::library::{Fact, Name};

pub struct ArrayMethod {
    pub uses: Use,
    pub gives: Option<Sort>,
    /// No other type is likely to have it, so it shows that its receiver is an array.
    pub is_distinctive: bool,
}

pub fn method(call: &ExprMethodCall) -> Option<ArrayMethod> {
    let is_nalgebras =
        matches!(call.name, Name::rows_mut | Name::columns_mut) && !call.args.is_empty();
    let (uses, gives) = call.name.on_array().filter(|_| !is_nalgebras)?;
    let is_distinctive = call.name.is(Fact::Distinctive)
        || call.name == Name::lanes && !call.args.is_empty()
        || call.name == Name::windows && call.args.iter().any(is_shape)
        || call.args.iter().any(is_distinctive_argument);
    Some(ArrayMethod { uses, gives, is_distinctive })
}

/// `Axis(..)`, `s![..]` or a `raw_dim()`.
fn is_distinctive_argument(argument: &Expr) -> bool {
    match argument {
        Expr::Call(call) => call.name() == Name::Axis,
        Expr::Macro(call) => call.mac.name == Name::s,
        Expr::MethodCall(call) => call.name == Name::raw_dim,
        _ => false,
    }
}

fn is_shape(argument: &Expr) -> bool {
    match argument {
        Expr::MethodCall(call) => call.name == Name::dim,
        _ => matches!(argument, Expr::Tuple(_) | Expr::Array(_)),
    }
}

pub fn makes_array(call: &ExprCall) -> bool {
    let is_joined = matches!(call.name(), Name::concatenate | Name::stack);
    call.func.item().is_some_and(|it| arrays::is_constructor(&it.path))
        || call.name().array_module(1).is_some()
        || is_joined && call.args.first().is_some_and(is_distinctive_argument)
}

pub fn makes_mutable_view(call: &ExprCall) -> bool {
    call.name() == Name::aview_mut1
        || call.func.item().is_some_and(|it| Alias::owning(&it.path) == Some(Alias::ViewMut))
}

/// `Array2::zeros(shape)` or `DMatrix::identity(rows, columns)`, whose arguments hold no float.
pub fn takes_shape_alone(call: &ExprCall) -> bool {
    let Some(path) = call.func.item().filter(|it| owner(&it.path).is_some()) else { return false };
    match (path.name, &call.args[..]) {
        (Name::zeros | Name::identity, _) if owner_name(&path.path).is(Fact::DynamicMatrix) => true,
        (Name::zeros | Name::ones | Name::eye, [shape]) => !matches!(shape, Expr::Reference(_)),
        _ => false,
    }
}

/// A `Zip` that is still being given its producers.
pub fn is_zip(expr: &Expr) -> bool {
    match expr {
        Expr::Call(call) => call.func.item().is_some_and(|it| {
            owner_name(&it.path) == Name::Zip && matches!(it.name, Name::from | Name::indexed)
        }),
        Expr::MethodCall(call) => {
            matches!(call.name, Name::and | Name::and_broadcast) && is_zip(&call.receiver)
        }
        _ => false,
    }
}
