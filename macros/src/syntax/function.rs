//! A function as the later passes see it.

use super::macros::MacroCalls;
use super::options::{Options, take_skip};
use super::shapes::is_cfg;
use super::{desugar, types};
use crate::errors::Errors;
use crate::names;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{
    Attribute, Block, FnArg, Generics, Ident, ItemFn, Pat, PatType, ReturnType, Signature, Stmt,
    Type, Visibility, parse_quote,
};

pub struct Function {
    pub visibility: Visibility,
    /// The `cfg`s that the derivative shares with the function.
    pub attributes: Vec<Attribute>,
    pub ident: Ident,
    /// The name of the struct that holds the twin and the entry points.
    pub companion: Ident,
    /// With a name for each `impl Trait` parameter.
    pub generics: Generics,
    /// How many of the type and const parameters were written, and so can be given to the function.
    pub written_generics: usize,
    pub parameters: Vec<Parameter>,
    pub output: Type,
    /// Starts with a `let` for each parameter that is a pattern or is `mut`.
    pub body: Box<Block>,
    pub macro_calls: MacroCalls,
    /// Whether `cfg` is written anywhere in the body.
    pub has_cfg: bool,
}

pub struct Parameter {
    /// Never reassigned.
    pub ident: Ident,
    /// What messages call it.
    pub label: String,
    pub ty: Type,
    pub passing: Passing,
    pub differentiable: bool,
    /// Its type mentions a type parameter or a trait object, so that rustc cannot see into it.
    pub abstract_type: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Shared,
    Mutable,
}

impl Function {
    /// Removes the attributes of ours from `item`. `None` if there is no derivative to write.
    pub fn new(options: TokenStream, item: &mut ItemFn, errors: &mut Errors) -> Option<Self> {
        let skipped: Vec<bool> = typed(&mut item.sig)
            .map(|input| {
                take_skip(&mut input.attrs).map_err(|error| errors.add(error)) != Ok(false)
            })
            .collect();
        let options =
            Options::parse(options).map_err(|error| errors.add(error)).unwrap_or_default();
        if options.skip || !is_supported(&item.sig, errors) {
            return None;
        }

        let mut body = item.block.clone();
        let mut signature = item.sig.clone();
        let mut generics = signature.generics.clone();
        let written_generics = generics.type_params().count() + generics.const_params().count();
        let mut wrt = options.wrt.clone().unwrap_or_default();
        let mut bindings: Vec<Stmt> = Vec::new();
        let mut parameters = Vec::new();
        for (position, (input, skipped)) in typed(&mut signature).zip(skipped).enumerate() {
            let mut parameter = Parameter::new(position, input, &mut generics, &mut bindings);
            let bound = super::shapes::bound_names(&input.pat);
            if options.wrt.is_some() {
                parameter.differentiable =
                    wrt.extract_if(.., |name| bound.contains(name)).count() > 0;
            }
            parameter.differentiable &= !skipped;
            parameters.push(parameter);
        }
        for name in wrt {
            errors.refuse(&name, &format!("with respect to `{name}`; name a parameter in `wrt`"));
        }

        let mut output = match signature.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, output) => *output,
        };
        let inputs = parameters.iter_mut().map(|parameter| &mut parameter.ty);
        types::name_elided_lifetime(inputs, &mut output, &mut generics);

        body.stmts.splice(0..0, bindings);
        let macro_calls = desugar::desugar(&mut body, errors)?;
        Some(Function {
            visibility: item.vis.clone(),
            attributes: item.attrs.iter().filter(|attribute| is_cfg(attribute)).cloned().collect(),
            companion: options.name.unwrap_or_else(|| signature.ident.clone()),
            ident: signature.ident,
            generics,
            written_generics,
            parameters,
            output,
            has_cfg: body.to_token_stream().to_string().contains("cfg"),
            body,
            macro_calls,
        })
    }

    /// Reads the body again, once it has been rewritten. `None` if it is now too deep.
    pub fn refresh(&mut self, errors: &mut Errors) -> Option<()> {
        self.macro_calls = desugar::desugar(&mut self.body, errors)?;
        Some(())
    }
}

impl Parameter {
    fn new(
        position: usize,
        input: &PatType,
        generics: &mut Generics,
        bindings: &mut Vec<Stmt>,
    ) -> Self {
        let pattern = &*input.pat;
        let (ident, label) = match pattern {
            Pat::Ident(name) if name.mutability.is_none() && name.by_ref.is_none() => {
                (name.ident.clone(), name.ident.to_string())
            }
            _ => {
                let ident = names::numbered("argument", position, pattern.span());
                bindings.push(parse_quote!(let #pattern = #ident;));
                let bound: Vec<String> =
                    super::shapes::bound_names(pattern).iter().map(Ident::to_string).collect();
                (ident, bound.join(", "))
            }
        };
        let mut ty = types::bare(&input.ty).clone();
        let callable = types::is_callable(&ty, generics);
        types::name_impl_traits(&mut ty, generics);
        Parameter {
            ident,
            label,
            passing: match &ty {
                Type::Reference(reference) if reference.mutability.is_some() => Passing::Mutable,
                Type::Reference(_) => Passing::Shared,
                _ => Passing::Value,
            },
            differentiable: !types::is_discrete(&ty) && !callable,
            abstract_type: types::is_abstract(&ty, generics),
            ty,
        }
    }

    /// The type that holds the data: the parameter's own, or the one that it points at.
    pub fn data_type(&self) -> &Type {
        match &self.ty {
            Type::Reference(reference) => types::bare(&reference.elem),
            ty => ty,
        }
    }
}

fn typed(signature: &mut Signature) -> impl Iterator<Item = &mut PatType> {
    signature.inputs.iter_mut().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(typed),
        FnArg::Receiver(_) => None,
    })
}

fn is_supported(signature: &Signature, errors: &mut Errors) -> bool {
    let mut found = Errors::default();
    if let Some(receiver) = signature.receiver() {
        found.refuse(receiver, "a method; write it as a free function");
    }
    for input in &signature.inputs {
        if let FnArg::Typed(input) = input
            && input.attrs.iter().any(is_cfg)
        {
            found.refuse(
                &input.pat,
                "a parameter under `#[cfg]`; put the `cfg` on two versions of the function",
            );
        }
    }
    if let Some(keyword) = signature.asyncness {
        found.refuse(keyword, "an `async` function; move the arithmetic to a plain one");
    }
    if let Some(keyword) = signature.unsafety {
        found.refuse(keyword, "an `unsafe` function; move the arithmetic to a safe one");
    }
    if let Some(abi) = &signature.abi {
        found.refuse(abi, "an `extern` function; have it call a plain one, and annotate that");
    }
    if let ReturnType::Type(_, output) = &signature.output
        && types::has_impl_trait(output)
    {
        found.refuse(output, "a result of `impl Trait`; return the data itself, such as a `Vec`");
    }
    let supported = found.is_empty();
    errors.append(found);
    supported
}
