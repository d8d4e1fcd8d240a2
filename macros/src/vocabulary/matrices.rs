//! What the names of nalgebra's types, constructors and macros mean.
//!
//! They choose between ways to differentiate. A wrong guess does not compile.

use super::methods::is_among;
use crate::names::code;
use crate::syntax::macros::{MacroCall, MacroKind};
use crate::syntax::shapes::{last_name, owner};
use proc_macro2::{Literal, TokenStream};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprCall, Ident, Macro, Path, Token};

fn is_dynamic(name: &Ident) -> bool {
    is_among(name, "DVector RowDVector DMatrix")
}

/// Named as a constructor that has a rule, which only the type can confirm.
pub fn is_constructor(path: &Path) -> bool {
    let names = "new repeat from_vec from_iterator from_fn from_element from_diagonal \
        from_diagonal_element from_column_slice from_row_slice from_columns from_rows";
    owner(path).and(last_name(path)).is_some_and(|name| is_among(name, names))
}

/// `DMatrix::identity(rows, columns)`, whose arguments hold no float.
pub fn takes_sizes_alone(call: &ExprCall) -> bool {
    let Expr::Path(callee) = &*call.func else { return false };
    let Some((owner, name)) = owner(&callee.path).zip(last_name(&callee.path)) else {
        return false;
    };
    is_dynamic(owner) && is_among(name, "zeros identity")
}

/// It has no twin and only reads, so a condition can call it on a `mut` matrix.
pub fn is_inspector(name: &str) -> bool {
    let names = "amax amin imax imin iamax iamin iamax_full is_square is_identity is_invertible \
        is_orthogonal";
    names.split(' ').any(|known| known == name)
}

pub const LITERALS: [&str; 5] = ["vector", "dvector", "point", "matrix", "dmatrix"];

/// The entries of `matrix![a, b; c, d]`, as they are written.
pub fn rows(input: ParseStream) -> syn::Result<MacroCall> {
    let row = |input: ParseStream| {
        let mut entries = Vec::new();
        while !input.is_empty() && !input.peek(Token![;]) {
            entries.push(input.parse::<Expr>()?);
            input.parse::<Option<Token![,]>>()?;
        }
        Ok(entries)
    };
    let rows = Punctuated::<Vec<Expr>, Token![;]>::parse_terminated_with(input, row)?;
    match rows.first().map(Vec::len).filter(|&it| it > 0 && rows.iter().all(|row| row.len() == it))
    {
        Some(columns) => Ok(MacroCall {
            kind: MacroKind::Matrix(columns),
            arguments: rows.into_iter().flatten().collect(),
        }),
        None => Err(input.error("expected rows of one length")),
    }
}

/// Such a macro as a constructor. Like nalgebra, it evaluates the entries column by column.
pub fn literal(call: &Macro, entries: &[Expr], width: usize) -> Option<TokenStream> {
    let (name, span) = (last_name(&call.path)?, call.bang_token.span);
    let columns = if is_among(name, "matrix dmatrix") { width } else { 1 };
    let listed = (0..columns).flat_map(|column| entries.iter().skip(column).step_by(columns));
    let list = code!(span => &[#(#listed),*]);
    let [rows, columns] = [entries.len() / columns, columns].map(Literal::usize_unsuffixed);
    let fixed =
        code!(span, rt => #rt::nalgebra::SMatrix::<_, #rows, #columns>::from_column_slice(#list));
    Some(match name.to_string().as_str() {
        "dvector" => code!(span, rt => #rt::nalgebra::DVector::from_column_slice(#list)),
        "dmatrix" => {
            code!(span, rt => #rt::nalgebra::DMatrix::from_column_slice(#rows, #columns, #list))
        }
        "point" => code!(span, rt => #rt::nalgebra::Point::<_, #rows>::from(#fixed)),
        _ => fixed,
    })
}
