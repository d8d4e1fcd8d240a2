//! Runs the passes on one function.

use crate::activity::{self, Facts};
use crate::errors::Errors;
use crate::ir::{self, Body};
use crate::syntax::Function;
use crate::{hir, inline, lanes, limits, lower, opt, proofs};
use proc_macro2::TokenStream;

pub fn differentiate(mut function: Function, errors: &mut Errors) -> Option<(Function, Body)> {
    if limits::is_too_long(&function.body) {
        errors.refuse(&function.ident, &limits::too_long());
        return None;
    }
    let mut tree = hir::Body::of(&function, errors)?;
    let (mut facts, kernels) = analyse_inlined(&function, &mut tree, errors)?;
    let mut body = lower::lower(&function, &tree, &mut facts, errors);
    body.items.extend(kernels.into_iter().map(ir::Stmt::Leaf));
    if let Some(message) = ir::excess(&body) {
        errors.refuse(&function.ident, &message);
        return None;
    }
    opt::share(&mut body);
    if !function.is_definition {
        function.proofs = proofs::of(&function, &tree, &facts, &body);
    }
    Some((function, body))
}

/// Inlines until nothing changes, and returns the facts about what is left, and the items that its
/// loops in lanes need.
pub fn analyse_inlined(
    function: &Function,
    tree: &mut hir::Body,
    errors: &mut Errors,
) -> Option<(Facts, Vec<TokenStream>)> {
    let (mut names_used, mut kernels) = (0, None);
    for _ in 0..=limits::MOST_ROUNDS {
        let mut found = Errors::default();
        let facts = activity::analyse(function, tree, &mut found);
        let mut find_kernels = |block: &mut hir::Block| {
            kernels.is_none() && kernels.insert(lanes::rewrite(function, block, &facts)).has_changed
        };
        if !inline::parallel::rewrite(function, &mut tree.block, &facts, &mut names_used)
            && !find_kernels(&mut tree.block)
            && !inline::inline(function, &mut tree.block, &facts, &mut names_used, errors)
            && !inline::mark_twin_closures(function, &mut tree.block, &facts)
        {
            errors.append(found);
            return Some((facts, kernels.unwrap_or_default().items));
        }
        if limits::is_too_long(&tree.block) {
            break;
        }
        tree.renew(errors)?;
    }
    errors.refuse(&function.ident, limits::TOO_MUCH_INLINED);
    None
}
