//! Asks, at each call of a trait's twin, whether its `impl` was checked for inherent namesakes.
//!
//! That takes the trait's arguments, which only the types of the call may settle.

use super::inherent::{pairs, pointee};
use super::methods::is_looked_up;
use super::sites::Treatment;
use crate::hir::{Expr, ExprMethodCall};
use crate::library::Name;
use crate::names::{self, code};
use crate::syntax::owner::OwnerKind;
use crate::syntax::{Function, types};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{FnArg, Type};

pub struct Verdicts {
    parameters: Vec<TokenStream>,
    /// The variables that are given the types of arguments and results.
    witnesses: Vec<Ident>,
    is_asked: bool,
}

pub struct Site {
    /// Asks for the verdict, where [`found`] says what lookup has found.
    pub check: TokenStream,
    pub result: Option<Ident>,
    pub arguments: Vec<Option<Ident>>,
    /// A check that has to wait for the types of the arguments.
    pub afterwards: Option<TokenStream>,
}

pub fn found(span: Span) -> Ident {
    names::local("found", span)
}

/// `value`, whose type is given to `witness`.
pub fn witnessed(witness: &Ident, value: &Expr) -> TokenStream {
    code!(witness.span(), rt => #rt::witnessed(#witness, #value))
}

/// A closure would not get the types of its parameters through another call.
fn may_hold_closure(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => may_hold_closure(group.stream()),
        token => matches!(token, TokenTree::Punct(mark) if mark.as_char() == '|'),
    })
}

impl Verdicts {
    pub fn new(function: &Function) -> Self {
        Verdicts { parameters: type_parameters(function), witnesses: Vec::new(), is_asked: false }
    }

    pub fn witness(&mut self, span: Span) -> Ident {
        let witness = names::numbered("witness", self.witnesses.len(), span);
        self.witnesses.push(witness.clone());
        witness
    }

    /// Has the arguments of `call` tell their types, if it needs a verdict. An operand of `&` or `-`
    /// cannot, since it would be coerced to what is only a hint.
    pub fn site(
        &mut self,
        call: &mut ExprMethodCall,
        treatment: Treatment,
        is_operand: bool,
    ) -> Option<Site> {
        (treatment == Treatment::Twinned && is_looked_up(&call.method, treatment)).then_some(())?;
        self.is_asked = true;
        let (span, name) = (call.method.span(), names::verdict(&call.method));
        let (rt, found) = (names::runtime(span), found(span));
        let result = (!is_operand).then(|| self.witness(span));
        let mut parts = vec![result.clone()];
        for argument in &mut call.args {
            let witness =
                (!may_hold_closure(argument.to_token_stream())).then(|| self.witness(span));
            if let Some(witness) = &witness {
                *argument = Expr::verbatim(witnessed(witness, argument));
            }
            parts.push(witness);
        }
        let (sampler, afterwards) = match &parts[..] {
            [_, Some(argument)] if call.name == Name::sample => Some(self.sampling(argument, span)),
            _ => None,
        }
        .unzip();
        let arguments = parts[1..].to_vec();
        let part =
            |witness: Option<Ident>| witness.map_or(quote!(#rt::Free), Ident::into_token_stream);
        let types = pairs(parts.into_iter().map(part), span);
        let verdict =
            code!(span => (*#found.implementor()).#name(#rt::signature_of((#found.1, #types))));
        let suspect = self.suspect(verdict, span);
        Some(Site {
            check: code!(span => #rt::unhidden(#suspect); #sampler),
            result,
            arguments,
            afterwards,
        })
    }

    /// The type that may hide the method, which is none if it is a type parameter.
    fn suspect(&self, mut verdict: TokenStream, span: Span) -> TokenStream {
        for at in 0..self.parameters.len() {
            let parameter = names::numbered("parameter", at, span);
            verdict = code!(span => (#verdict, #parameter).unless_parameter());
        }
        code!(span => #verdict.suspect())
    }

    /// For `sample`, whose rules are those of rand's traits: what notes its receiver, and the check.
    fn sampling(&mut self, argument: &Ident, span: Span) -> (TokenStream, TokenStream) {
        let (receiver, found) = (names::numbered("step", 0, span), found(span));
        let (sampler, parts) = (self.witness(span), names::local("parts", span));
        let suspect = self.suspect(code!(span => #parts.2.verdict()), span);
        let check = code!(span, rt => #rt::if_rand_distr!({{
            use #rt::sampling::traits::*;
            let #parts = #rt::sampling::sampling(#sampler, #argument).parts();
            (*#parts.0).sample(#parts.1);
            #rt::sampling::known_generator(#suspect);
        }} {{}}));
        (code!(span, rt => #rt::witnessed(#sampler, (#receiver, #found.0));), check)
    }

    /// A witness falls back to `!` if a macro or a `cfg` has dropped its call.
    pub fn declarations(&self, span: Span) -> Option<TokenStream> {
        let Verdicts { parameters, witnesses, is_asked } = self;
        let names = (0..parameters.len()).map(|at| names::numbered("parameter", at, span));
        is_asked.then(|| {
            code!(span, rt =>
                #(let #names = #parameters;)*
                #(let #witnesses = #rt::witness(loop {});)*
            )
        })
    }
}

/// A witness of each type parameter. An `impl Trait` is reached through its variable.
fn type_parameters(function: &Function) -> Vec<TokenStream> {
    let (written, span) = (&function.written.0, function.ident.span());
    let (rt, owner) = (names::runtime(span), function.owner.as_ref());
    let named = owner.map(|it| &it.generics).into_iter().chain([&written.generics]);
    let named = named.flat_map(|it| it.type_params()).map(|it| it.ident.to_token_stream());
    let is_in_trait = owner.is_some_and(|it| matches!(it.kind, OwnerKind::Trait(_)));
    let named = named.chain(is_in_trait.then(|| code!(span => Self)));
    let anonymous = written.inputs.iter().filter_map(|input| {
        let FnArg::Typed(input) = input else { return None };
        let (syn::Pat::Ident(binding), Type::ImplTrait(_)) = (&*input.pat, pointee(&input.ty))
        else {
            return None;
        };
        let (mut place, mut ty) = (binding.ident.to_token_stream(), types::bare(&input.ty));
        while let Type::Reference(borrow) = ty {
            (place, ty) = (code!(span => *#place), types::bare(&borrow.elem));
        }
        Some(code!(span => #rt::first_step(&#place)))
    });
    named
        .map(|name| code!(span => #rt::any_value::<#rt::Witness<#name>>()))
        .chain(anonymous)
        .collect()
}
