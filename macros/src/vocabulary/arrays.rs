//! What the names of ndarray's types, methods and functions mean.
//!
//! They choose between ways to differentiate. A wrong guess finds no twin, and does not compile.

use super::methods::is_among;
use crate::syntax::shapes::{ends_with, last_name, owner, unparenthesised};
use crate::syntax::types::{bare, data_type};
use std::collections::BTreeMap;
use std::sync::LazyLock;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Expr, ExprCall, ExprMethodCall, GenericArgument, Ident, Path, PathArguments, Type, parse_quote,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Alias {
    Owned,
    Cow,
    View,
    ViewMut,
    Ref,
    /// `ArrayBase`, whose first argument is its storage and not its element.
    Base,
}

impl Alias {
    fn named(name: &Ident) -> Option<Self> {
        let name = name.to_string();
        let stem = name.strip_suffix(|rank| matches!(rank, '0'..='6' | 'D')).unwrap_or(&name);
        let alias = match stem {
            "Array" | "ArcArray" => Alias::Owned,
            "CowArray" => Alias::Cow,
            "ArrayView" => Alias::View,
            "ArrayViewMut" => Alias::ViewMut,
            "ArrayRef" => Alias::Ref,
            "ArrayBase" => Alias::Base,
            _ => return None,
        };
        Some(alias)
    }

    /// With no arguments, the name is a user's.
    pub fn of(ty: &Type) -> Option<Self> {
        let Type::Path(ty) = bare(ty) else { return None };
        Alias::named(&ty.path.segments.last().filter(|last| !last.arguments.is_none())?.ident)
    }

    pub fn behind(ty: &Type) -> Option<Self> {
        Alias::of(data_type(ty))
    }

    /// That of `Array2::name`.
    pub fn owning(path: &Path) -> Option<Self> {
        Alias::named(owner(path)?)
    }
}

/// Whether a `&mut` to `ty` may be to a part of something, and so has no whole adjoint.
pub fn may_be_part(ty: &Type) -> bool {
    matches!(bare(ty), Type::Slice(_))
        || matches!(Alias::of(ty), Some(Alias::ViewMut | Alias::Ref | Alias::Base))
}

/// Writes the `'_` that `ArrayView2<f64>` leaves out.
pub fn show_lifetimes(ty: &mut Type) {
    struct Shower;
    impl VisitMut for Shower {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            let borrows = matches!(Alias::of(ty), Some(Alias::View | Alias::ViewMut | Alias::Cow));
            if let Type::Path(path) = ty
                && let Some(last) = path.path.segments.last_mut().filter(|_| borrows)
                && let PathArguments::AngleBracketed(list) = &mut last.arguments
                && !matches!(list.args.first(), Some(GenericArgument::Lifetime(_)))
            {
                list.args.insert(0, parse_quote!('_));
            }
            visit_mut::visit_type_mut(self, ty);
        }
    }
    Shower.visit_type_mut(ty);
}

/// What a value evidently is.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Array,
    /// Rows, lanes, windows or chunks.
    Parts,
}

/// What a method does with its array.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Measures,
    Reads,
    Writes,
    Views,
    Lends,
    /// Takes it, and gives a view if it was one.
    Moves,
    /// As `Moves`, but only a mutable view is worth following.
    Reshapes,
}

pub struct ArrayMethod {
    pub uses: Use,
    pub gives: Option<Sort>,
    /// No other type is likely to have it, so it shows that its receiver is an array.
    pub is_distinctive: bool,
}

/// Each row has the distinctive names, and then those that a user's type may well have.
const METHODS: [(Use, Option<Sort>, &str, &str); 11] = [
    (
        Use::Measures,
        None,
        "raw_dim len_of is_standard_layout stride_of walk_to_map walk_to_fold walk_to_convert \
         walk_to_update walk_to_accumulate walk_to_map_axis walk_outline walk_outline_of_parts",
        "nrows ncols ndim dim shape strides len is_square is_all_nan is_any_nan is_all_infinite \
         is_any_infinite",
    ),
    (
        Use::Reads,
        Some(Sort::Array),
        "mapv mapv_into mapv_into_any map_axis fold_axis sum_axis mean_axis product_axis var_axis \
         std_axis to_shape as_standard_layout flatten_with_order into_shape_clone into_flat",
        "map dot select broadcast flatten to_owned into_owned clone triu tril diff cumprod pow2 \
         abs recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log log2 log10 sin cos tan sinh cosh tanh \
         powi powf hypot clamp",
    ),
    (
        Use::Reads,
        None,
        "as_slice_memory_order assign_to walk_shared",
        "sum mean product var std fold for_each as_slice to_vec",
    ),
    (
        Use::Writes,
        None,
        "mapv_inplace map_inplace zip_mut_with accumulate_axis_inplace invert_axis swap_axes \
         push_row push_column",
        "assign fill scaled_add",
    ),
    (Use::Writes, Some(Sort::Array), "map_axis_mut", "map_mut"),
    (Use::Views, Some(Sort::Array), "index_axis slice_axis", "view t row column slice diag"),
    (
        Use::Views,
        Some(Sort::Parts),
        "outer_iter axis_iter axis_chunks_iter exact_chunks windows_with_stride axis_windows \
         axis_windows_with_stride",
        "rows columns lanes windows",
    ),
    (
        Use::Lends,
        Some(Sort::Array),
        "index_axis_mut slice_axis_mut multi_slice_mut",
        "view_mut row_mut column_mut slice_mut diag_mut",
    ),
    (
        Use::Lends,
        Some(Sort::Parts),
        "outer_iter_mut axis_iter_mut axis_chunks_iter_mut exact_chunks_mut lanes_mut rows_mut \
         columns_mut",
        "",
    ),
    (
        Use::Moves,
        Some(Sort::Array),
        "insert_axis remove_axis slice_move slice_axis_move index_axis_move reversed_axes \
         permuted_axes into_diag",
        "into_dyn squeeze reborrow split_at",
    ),
    (Use::Reshapes, Some(Sort::Array), "into_shape_with_order into_dimensionality", "into_shape"),
];

pub fn method(call: &ExprMethodCall) -> Option<ArrayMethod> {
    // The analysis asks this of every receiver in a chain, for each call in it.
    static BY_NAME: LazyLock<BTreeMap<&str, ArrayMethod>> = LazyLock::new(|| {
        let mut by_name = BTreeMap::new();
        for (uses, gives, distinctive, others) in METHODS {
            for (names, is_distinctive) in [(distinctive, true), (others, false)] {
                for name in names.split_whitespace() {
                    by_name.entry(name).or_insert(ArrayMethod { uses, gives, is_distinctive });
                }
            }
        }
        by_name
    });
    let name = call.method.to_string();
    let &ArrayMethod { uses, gives, is_distinctive } = BY_NAME.get(name.as_str())?;
    let is_distinctive = is_distinctive
        || name == "lanes" && !call.args.is_empty()
        || name == "windows" && call.args.iter().any(is_shape)
        || call.args.iter().any(is_distinctive_argument);
    Some(ArrayMethod { uses, gives, is_distinctive })
}

/// `Axis(..)`, `s![..]` or a `raw_dim()`.
fn is_distinctive_argument(argument: &Expr) -> bool {
    match unparenthesised(argument) {
        Expr::Call(call) => matches!(&*call.func, Expr::Path(it) if ends_with(&it.path, "Axis")),
        Expr::Macro(call) => ends_with(&call.mac.path, "s"),
        Expr::MethodCall(call) => call.method == "raw_dim",
        _ => false,
    }
}

fn is_shape(argument: &Expr) -> bool {
    match unparenthesised(argument) {
        Expr::MethodCall(call) => call.method == "dim",
        other => matches!(other, Expr::Tuple(_) | Expr::Array(_)),
    }
}

pub fn takes_receiver(name: &Ident) -> bool {
    let mut taking = METHODS.iter().filter(|row| matches!(row.0, Use::Moves | Use::Reshapes));
    taking.any(|(.., distinctive, others)| is_among(name, distinctive) || is_among(name, others))
}

/// Gives an integer on any type that has it.
pub fn is_measure(name: &Ident) -> bool {
    is_among(name, "nrows ncols ndim dim")
}

/// The module of one of ndarray's free functions.
pub fn function(name: &Ident, arguments: usize) -> Option<&'static [&'static str]> {
    let module: &[&str] = match (name.to_string().as_str(), arguments) {
        ("arr0" | "arr1" | "arr2" | "arr3" | "aview1" | "aview2" | "aview_mut1", 1)
        | ("concatenate" | "stack", 2) => &[],
        ("kron", 2) | ("general_mat_mul" | "general_mat_vec_mul", 5) => &["linalg"],
        _ => return None,
    };
    Some(module)
}

fn callee(call: &ExprCall) -> Option<(&Path, &Ident)> {
    let Expr::Path(callee) = &*call.func else { return None };
    Some((&callee.path, last_name(&callee.path)?))
}

/// Its twin is in a trait of the runtime, whatever alias names the array's type.
pub fn is_constructor(path: &Path) -> bool {
    let Some(name) = last_name(path) else { return false };
    is_among(
        name,
        "from_shape_vec from_shape_fn from_shape_simple_fn from_walk from_walk_into from_diag_elem",
    ) || Alias::owning(path).is_some()
        && is_among(
            name,
            "from from_vec from_iter from_elem from_shape from_diag zeros ones eye linspace range",
        )
}

pub fn makes_array(call: &ExprCall) -> bool {
    callee(call).is_some_and(|(path, name)| {
        let is_joined = is_among(name, "concatenate stack");
        is_constructor(path)
            || function(name, 1).is_some()
            || is_joined && call.args.first().is_some_and(is_distinctive_argument)
    })
}

pub fn makes_mutable_view(call: &ExprCall) -> bool {
    callee(call).is_some_and(|(path, name)| {
        name == "aview_mut1" || Alias::owning(path) == Some(Alias::ViewMut)
    })
}

/// `Array2::zeros(shape)`, whose argument holds no float.
pub fn takes_shape_alone(call: &ExprCall) -> bool {
    callee(call)
        .is_some_and(|(path, name)| is_among(name, "zeros ones eye") && owner(path).is_some())
        && matches!(Vec::from_iter(&call.args)[..], [shape] if !matches!(shape, Expr::Reference(_)))
}

/// A `Zip` that is still being given its producers.
pub fn is_zip(expr: &Expr) -> bool {
    match unparenthesised(expr) {
        Expr::Call(call) => callee(call).is_some_and(|(path, name)| {
            owner(path).is_some_and(|it| it == "Zip") && is_among(name, "from indexed")
        }),
        Expr::MethodCall(call) => {
            is_among(&call.method, "and and_broadcast") && is_zip(&call.receiver)
        }
        _ => false,
    }
}
