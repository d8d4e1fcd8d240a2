//! Has rustc prove that each name which a derivative rests on means what it was taken for.
//!
//! The proofs go into a copy of the body as it was written, which stands unreachable in a copy of
//! the function, or at its start. There each name has the meaning and each value the type that the user gave it.

mod cloning;
pub mod definitions;
mod floats;
mod functions;
pub mod inherent;
mod macros;
mod methods;
mod missing;
mod sites;
mod verdicts;

use crate::activity::Facts;
use crate::hir::shapes::anchor;
use crate::hir::visit::{self, VisitMut};
use crate::hir::{self, Block, Expr, ExprClosure, ExprMethodCall, ExprReturn, Macro, Pat, Stmt};
use crate::ir::Body;
use crate::library::Fact;
use crate::library::paths::{imported, last_name};
use crate::names::{self, code};
use crate::syntax::roles::{Role, returned};
use crate::syntax::{Function, types};
use crate::types::{Ty, Types};
use proc_macro2::TokenStream;
use sites::Sites;
use syn::Path;
use verdicts::Site;

/// A statement with the proofs, if there are any or the function is copied. `facts` are about its
/// body once that has been inlined.
pub fn of(
    function: &Function,
    tree: &hir::Body,
    facts: &Facts,
    lowered: &Body,
) -> Option<syn::Stmt> {
    let (signature, written) = (&function.written.0, hir::Body::as_written(function));
    let parameters = function.parameters.iter().zip(&written.parameters);
    let stepped = parameters.filter(|(it, _)| it.is_stepped);
    let stepped = stepped.filter_map(|(_, pattern)| pattern.bindings().first()?.binding).collect();
    let (types, mut body) = (Types::of_body(function, &written), written.block);
    let mut prover = Prover {
        sites: Sites::of(&tree.block, facts),
        types,
        floats: floats::FloatMethods::new(&body),
        rivals: methods::Rivals::new(function),
        clones: cloning::Clones::default(),
        verdicts: verdicts::Verdicts::new(function),
        missing: missing::Missing::new(function, lowered),
        stepped,
        is_operand: false,
        proofs: 0,
    };
    prover.visit_block_mut(&mut body);
    let (span, output) = (function.ident.span(), returned(&signature.output));
    let (floats, quiet) = (prover.floats.proofs(span), names::quiet());
    if prover.proofs == 0 && !function.is_copied() {
        return Some(syn::Stmt::Expr(
            syn::Expr::Verbatim(floats.map(|it| code!(span => #quiet if false { #it }))?),
            None,
        ));
    }
    let output = (!types::has_impl_trait(&output)).then(|| code!(span => -> #output));
    if let Role::Callable(callable) = &function.result {
        ReturnedClosures(&callable.inputs).tail(&mut body);
    }
    let rivals = prover.rivals.declarations(span);
    let (before, after) = prover.clones.checks();
    let missing = prover.missing.checks();
    let witnesses = prover.verdicts.declarations(span);
    // Borrows are not checked in what cannot be reached, so a proof may move or alias anything.
    let proofs = code!(span =>
        #quiet
        #[allow(warnings)]
        if false {
            #rivals
            loop {}
            #floats #before #witnesses
            let _ = || #output { loop {} #body };
            #after #missing
        }
    );
    Some(syn::Stmt::Expr(syn::Expr::Verbatim(proofs), None))
}

/// A block that compiles only if `path` is the library's macro or trait of its name. One that comes
/// from a glob is ambiguous if a block around has another under the same name.
pub fn identity(path: &Path) -> Option<TokenStream> {
    let name = last_name(path)?;
    let (path, alias) = (imported(path), names::namesake(name));
    Some(code!(name.span(), rt => {
        use #path as #alias;
        { use #rt::known::#name::*; use #alias as _; }
    }))
}

/// An import for a block around one of `path`. Without it, that one is ambiguous if the item comes
/// from an attribute or has a derive, and hides one that comes through a glob.
fn in_sight(path: &Path) -> Option<TokenStream> {
    path.get_ident().map(|name| code!(name.span() => use self::*;))
}

struct Prover<'a> {
    sites: Sites,
    types: Types,
    floats: floats::FloatMethods,
    rivals: methods::Rivals,
    clones: cloning::Clones,
    verdicts: verdicts::Verdicts,
    missing: missing::Missing<'a>,
    /// The parameters whose types are known only as iterators.
    stepped: Vec<hir::Binding>,
    /// Directly inside a `&` or another prefix.
    is_operand: bool,
    /// How many it has added.
    proofs: usize,
}

impl Prover<'_> {
    fn replace(&mut self, expr: &mut Expr, proved: Option<TokenStream>) {
        if let Some(proved) = proved {
            *expr = Expr::verbatim(proved);
            self.proofs += 1;
        }
    }

    fn refuse_if_missing(&mut self, call: &ExprMethodCall, site: &mut Site, receiver: &Ty) {
        if self.missing.covers(&call.method, call.args.len()) {
            let span = call.method.span();
            let (witness, outcome) = (self.verdicts.witness(span), methods::outcome(span));
            site.check.extend(code!(span, rt => #rt::witnessed(#witness, #outcome);));
            let is_reference = matches!(receiver, Ty::Ref { .. });
            self.missing.check(&call.method, &witness, &site.arguments, is_reference);
        }
    }
}

impl VisitMut for Prover<'_> {
    // A constant in a pattern or a type is no call.
    fn visit_pat_mut(&mut self, _: &mut Pat) {}

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        let Stmt::Expr(expr @ Expr::Macro(_), end @ Some(_)) = statement else {
            return visit::visit_stmt_mut(self, statement);
        };
        let proved = if let Expr::Macro(call) = expr {
            self.macro_call(&mut call.mac, end.is_some())
        } else {
            None
        };
        self.replace(expr, proved);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let is_operand = self.is_operand;
        self.is_operand = matches!(expr, Expr::Reference(_) | Expr::Unary(_));
        // Its parts are about to be replaced, and their types with them.
        let receiver = if let Expr::MethodCall(call) = expr {
            self.types.of(&call.receiver)
        } else {
            Ty::Unknown
        };
        visit::visit_expr_mut(self, expr);
        self.is_operand = is_operand;
        match expr {
            // Lookup finds its bound's method first.
            Expr::MethodCall(call)
                if call.name.is(Fact::Stops)
                    && call.receiver.variable().is_some_and(|it| self.stepped.contains(&it)) => {}
            Expr::MethodCall(call)
                if self.floats.covers(call, &receiver, self.sites.method(&call.method)) => {}
            Expr::MethodCall(call)
                if let Some(proved) =
                    methods::of_known(call, &receiver, self.sites.method(&call.method)) =>
            {
                self.replace(&mut call.receiver, proved);
                let treatment = self.sites.method(&call.method);
                let proved = methods::result(call, treatment)
                    .or_else(|| self.clones.result(call, treatment));
                self.replace(expr, proved);
            }
            Expr::MethodCall(call) => {
                let treatment = self.sites.method(&call.method);
                let mut site = self.verdicts.site(call, treatment, is_operand);
                site.iter_mut().for_each(|site| self.refuse_if_missing(call, site, &receiver));
                let proved =
                    self.rivals.receiver(call, treatment, site.as_ref().map(|it| &it.check));
                self.replace(&mut call.receiver, proved);
                let proved = self.clones.receiver(call, treatment);
                self.replace(&mut call.receiver, proved);
                let proved = methods::result(call, treatment)
                    .or_else(|| self.clones.result(call, treatment));
                self.replace(expr, proved);
                let Some(Site { result, afterwards, .. }) = site else { return };
                let proved = result.map(|it| verdicts::witnessed(&it, expr));
                self.replace(expr, proved);
                let proved = afterwards.map(|check| code!(anchor(expr) => (#expr, #check).0));
                self.replace(expr, proved);
            }
            Expr::Path(path) => {
                let proved = functions::callee(path, &self.sites);
                self.replace(expr, proved);
            }
            Expr::Macro(call) => {
                let proved = self.macro_call(&mut call.mac, false);
                self.replace(expr, proved);
            }
            // Its borrows would be checked apart from those of the code around it.
            Expr::Closure(ExprClosure { body, .. }) => {
                **body = Expr::verbatim(code!(body_span(body) => { loop {} #body }));
            }
            _ => {}
        }
    }

    fn visit_macro_mut(&mut self, _: &mut Macro) {}
}

fn body_span(body: &Expr) -> proc_macro2::Span {
    match body {
        Expr::Verbatim(_) => proc_macro2::Span::call_site(),
        body => anchor(body),
    }
}

/// The copy cannot return an `impl Fn`, so its closures get the types of that one's parameters.
struct ReturnedClosures<'a>(&'a [syn::Type]);

impl ReturnedClosures<'_> {
    fn tail(&mut self, block: &mut Block) {
        self.visit_block_mut(block);
        if let Some(Stmt::Expr(last, None)) = block.stmts.last_mut() {
            self.result(last);
        }
    }

    fn result(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Block(block) => self.tail(&mut block.block),
            Expr::Closure(closure) => {
                closure.inputs.iter_mut().zip(self.0).for_each(|(input, ty)| input.ascribe(ty));
            }
            _ => {}
        }
    }
}

impl VisitMut for ReturnedClosures<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Return(ExprReturn { expr: Some(value), .. }) => self.result(value),
            Expr::Closure(_) => {}
            _ => visit::visit_expr_mut(self, expr),
        }
    }
}
