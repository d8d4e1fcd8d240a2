//! Lets a twin call the pullback of a closure directly, and keep it in its own record.
//!
//! The twin gets a type parameter for that pullback. A type cannot be generic over the tape, so
//! this is for a closure that is called on the twin's own.

use super::signature::{Signature, closure_parameter};
use crate::ir::Body;
use crate::names::{self, code};
use crate::syntax::roles::Role;
use crate::syntax::types;
use proc_macro2::{Ident, TokenStream};
use syn::visit_mut::VisitMut;
use syn::{GenericArgument, PathArguments, PredicateType, Type, WherePredicate, parse_quote};

/// `signature` for the reverse twin of a free function, if that can have such a parameter. It comes
/// last.
pub fn signature<'f>(signature: &Signature<'f>, body: &Body) -> Option<Signature<'f>> {
    let (function, at) = (signature.function, body.only_called?);
    (function.rule.is_none() && !function.is_checkpoint && matches!(function.result, Role::Data))
        .then_some(())?;
    let (ty, mut signature) = (function.parameters[at].data_type(), signature.clone());
    let pullback = Ident::new("__PbClosure", names::at(function.ident.span()));
    let mut bounds = Bounds { pullback: &pullback, sweep: None };
    let generics = &mut signature.twin_generics;
    if let Type::BareFn(_) = function.parameters[at].ty {
        bounds.visit_type_mut(&mut signature.twin_inputs[at]);
    } else {
        closure_parameter(function, ty)?;
        let name = *types::heads(ty).first()?;
        let users = function.parameters.iter().filter(|it| types::heads(&it.ty).contains(&name));
        (users.count() == 1).then_some(())?;
        for generic in generics.type_params_mut().filter(|it| it.ident == *name) {
            bounds.visit_type_param_mut(generic);
        }
        for predicate in &mut generics.make_where_clause().predicates {
            if let WherePredicate::Type(PredicateType { bounded_ty: Type::Path(it), .. }) =
                predicate
                && it.path.is_ident(name)
            {
                bounds.visit_where_predicate_mut(predicate);
            }
        }
    }
    let (sweep, lifetime) = (bounds.sweep?, names::tape_lifetime());
    generics.params.push(parse_quote!(#pullback: #sweep + #lifetime));
    Some(signature)
}

/// Rewrites the recorder in the `Fn` bound of a twin closure.
struct Bounds<'p> {
    pullback: &'p Ident,
    /// The bound of that pullback.
    sweep: Option<TokenStream>,
}

impl VisitMut for Bounds<'_> {
    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        bound: &mut syn::ParenthesizedGenericArguments,
    ) {
        let Some(Type::Path(recorder)) = bound.inputs.last_mut() else { return };
        let Some(PathArguments::AngleBracketed(list)) =
            recorder.path.segments.last_mut().map(|last| &mut last.arguments)
        else {
            return;
        };
        let (pullback, rt) = (self.pullback, names::runtime(self.pullback.span()));
        let mut types = list.args.iter().skip(2);
        let seed = types.next();
        self.sweep = Some(code!(pullback.span() =>
            for<'__pb> #rt::KeptSweep<#seed, (#rt::Sink<'__pb, #rt::Captures>, #(#rt::Sink<'__pb, #types>,)*)>
        ));
        if let Some(tape) = list.args.iter_mut().nth(1) {
            *tape = GenericArgument::Lifetime(names::tape_lifetime());
        }
        list.args.push(parse_quote!(#rt::Back<#pullback>));
    }
}
