//! Rewrites rayon's other methods in terms of chains, and ndarray's chains in terms of its methods.

use crate::activity::Facts;
use crate::hir::shapes::anchor;
use crate::hir::visit::{self, VisitMut};
use crate::hir::{Block, Expr, ExprCall, ExprMethodCall, Pat, arrays};
use crate::library::Name;
use crate::library::arrays::Sort;
use crate::library::paths::owner_name;
use crate::names::{self, code};
use proc_macro2::{Ident, TokenStream};

/// Returns whether anything changed.
pub(super) fn normalise(body: &mut Block, facts: &Facts) -> bool {
    let mut normaliser = Normaliser { facts, changes: 0 };
    normaliser.visit_block_mut(body);
    normaliser.changes > 0
}

struct Normaliser<'a> {
    facts: &'a Facts,
    changes: usize,
}

impl Normaliser<'_> {
    fn rewritten(&self, call: &ExprMethodCall) -> Option<TokenStream> {
        let ExprMethodCall { receiver, method, args, name, .. } = call;
        let (span, [argument]) = (method.span(), &args[..]) else { return None };
        let source = |wanted: Name| match &**receiver {
            Expr::MethodCall(source) if source.name == wanted => Some(&*source.receiver),
            _ => None,
        };
        let zip = source(Name::into_par_iter).filter(|it| arrays::is_zip(it));
        let array =
            source(Name::par_iter_mut).filter(|it| self.facts.types.sort(it) == Some(Sort::Array));
        Some(match name {
            // A stable sort has one result.
            Name::par_sort_by | Name::par_sort_by_key | Name::par_sort_by_cached_key => {
                let sort = Ident::new(name.text().trim_start_matches("par_"), names::at(span));
                code!(span => #receiver.#sort(#argument))
            }
            Name::par_extend => code!(span, rt =>
                #receiver.extend((#argument).into_par_iter().collect::<#rt::alloc::vec::Vec<_>>())
            ),
            Name::for_each if let Some(array) = array => {
                code!(span => #array.par_map_inplace(#argument))
            }
            Name::for_each if let Some((zip, function)) = zip.zip(untupled(argument)) => {
                code!(span => #zip.par_for_each(#function))
            }
            Name::map if let Some((zip, function)) = zip.zip(untupled(argument)) => {
                code!(span, rt => #zip.par_map_collect(#function).iter().cloned().collect::<#rt::alloc::vec::Vec<_>>().into_par_iter())
            }
            _ => return None,
        })
    }
}

/// `rayon::join` may run its closures one after the other.
fn joined(call: &ExprCall) -> Option<TokenStream> {
    let is_join = call.name() == Name::join && owner_name(&call.func.item()?.path) == Name::rayon;
    let [first, second] = &call.args[..] else { return None };
    is_join.then(|| code!(anchor(&call.func) => ((#first)(), (#second)())))
}

/// `|(a, b)| ..` as `|a, b| ..`.
fn untupled(function: &Expr) -> Option<Expr> {
    let Expr::Closure(closure) = function else { return None };
    let [Pat::Tuple(tuple)] = &closure.inputs[..] else { return None };
    let mut closure = closure.clone();
    closure.inputs.clone_from(&tuple.elems);
    (!tuple.elems.iter().any(Pat::is_rest)).then_some(Expr::Closure(closure))
}

impl VisitMut for Normaliser<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if !self.facts.contains_active(expr) {
            return;
        }
        let code = match &*expr {
            Expr::MethodCall(call) => self.rewritten(call),
            Expr::Call(call) => joined(call),
            _ => None,
        };
        match code.and_then(|code| syn::parse2(code).ok()) {
            Some(rewritten) => (*expr, self.changes) = (rewritten, self.changes + 1),
            None => visit::visit_expr_mut(self, expr),
        }
    }
}
