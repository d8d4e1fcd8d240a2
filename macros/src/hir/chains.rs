//! Cuts a long chain of operators into pieces, since each operator is a level of the syntax tree.

use super::Expr;
use super::shapes::anchor;
use crate::names;
use crate::syntax::depth::MAX_DEPTH;
use std::mem::replace;
use syn::{BinOp, parse_quote};

/// The operators in a piece, and the levels that are left for its operands.
const PIECE: usize = 32;

/// `a + b + c + d` becomes `match a + b { so_far => so_far + c + d }`, if it would be too deep.
pub fn shorten(expr: &mut Expr, depth: usize) {
    let (mut length, mut first) = (0, &mut *expr);
    while let Some(left) = left_operand(first) {
        (length, first) = (length + 1, left);
    }
    if length <= PIECE || depth + length + PIECE <= MAX_DEPTH {
        return;
    }
    let (mut rest, mut later) = (Some(replace(expr, Expr::verbatim(Default::default()))), None);
    while let Some(mut piece) = rest.take() {
        let cut = (0..PIECE).try_fold(&mut piece, |expr, _| left_operand(expr));
        let mut so_far = None;
        // A place is not cut off, since `match` would move it.
        if let Some(cut @ Expr::Binary(_)) = cut {
            let name = names::local("so_far", anchor(cut));
            rest = Some(replace(cut, parse_quote!(#name)));
            so_far = Some(name);
        }
        if let Some((name, then)) = later {
            piece = parse_quote!((match (#piece) { #name => #then }));
        }
        later = match so_far {
            Some(name) => Some((name, piece)),
            None => {
                *expr = piece;
                None
            }
        };
    }
}

fn left_operand(expr: &mut Expr) -> Option<&mut Expr> {
    use BinOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Or, Rem, Sub};
    let Expr::Binary(binary) = expr else { return None };
    let chains = matches!(
        binary.op,
        Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitAnd(_) | BitOr(_) | BitXor(_) | Or(_)
    );
    chains.then_some(&mut binary.left)
}
