//! Runs the passes on one function.

use crate::activity::{self, Facts};
use crate::errors::Errors;
use crate::ir::{self, Body};
use crate::lanes::Kernels;
use crate::syntax::Function;
use crate::{hir, inline, lanes, limits, lower, opt, proofs};

pub fn differentiate(mut function: Function, errors: &mut Errors) -> Option<(Function, Body)> {
    if limits::is_too_long(&function.body) {
        errors.refuse(&function.ident, &limits::too_long());
        return None;
    }
    let mut tree = hir::Body::of(&function, errors)?;
    let (mut facts, kernels) = analyse_inlined(&function, &mut tree, errors)?;
    let mut body = lower::lower(&function, &tree, &mut facts, errors);
    body.items.extend(kernels.items.into_iter().map(ir::Stmt::Leaf));
    body.kernel = kernels.whole;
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

/// Inlines until nothing changes, and returns the facts about what is left, and its kernels.
pub fn analyse_inlined(
    function: &Function,
    tree: &mut hir::Body,
    errors: &mut Errors,
) -> Option<(Facts, Kernels)> {
    let (mut names_used, mut kernels, mut has_searched) = (0, Kernels::default(), false);
    for round in 0..=limits::MOST_ROUNDS {
        let mut found = Errors::default();
        let facts = activity::analyse(function, tree, &mut found);
        if round == 0 {
            lanes::find_whole(function, tree, &facts, &mut kernels);
        }
        let mut find_kernels = |block: &mut hir::Block| {
            !std::mem::replace(&mut has_searched, true)
                && lanes::rewrite(function, block, &facts, &mut kernels)
        };
        if !inline::parallel::rewrite(function, &mut tree.block, &facts, &mut names_used)
            && !find_kernels(&mut tree.block)
            && !inline::inline(function, &mut tree.block, &facts, &mut names_used, errors)
            && !inline::mark_twin_closures(function, &mut tree.block, &facts)
        {
            errors.append(found);
            return Some((facts, kernels));
        }
        if limits::is_too_long(&tree.block) {
            break;
        }
        tree.renew(errors)?;
    }
    errors.refuse(&function.ident, limits::TOO_MUCH_INLINED);
    None
}
