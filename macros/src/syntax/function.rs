//! A function as the later passes see it.

use super::checkpoints::can_run_again;
use super::options::{Modes, Options, take_skip, take_skipped_generics};
use super::owner::{Owner, OwnerKind, regrouped};
use super::roles::{self, Role};
use super::scope::Scope;
use super::tokens::has_name;
use super::types;
use crate::errors::Errors;
use crate::library::arrays::{self, Alias};
use crate::names;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{
    Attribute, Block, Expr, FnArg, Generics, Ident, Pat, Signature, Stmt, Type, Visibility,
    parse_quote,
};

pub struct Function {
    pub visibility: Visibility,
    /// Those that the derivative shares with the function.
    pub attributes: Vec<Attribute>,
    /// Its `#[inline]`, which is for its twins alone.
    pub inlining: Option<syn::Meta>,
    /// Its `#[target_feature]`s, which its twins and entry points need too.
    pub target_features: Vec<syn::Meta>,
    pub ident: Ident,
    /// The name of the struct that holds a free function's twin and entry points.
    pub companion: Ident,
    pub owner: Option<Owner>,
    /// The items around it that the attribute has seen.
    pub scope: Scope,
    /// With a name for each `impl Trait` parameter.
    pub generics: Generics,
    /// How many of the type and const parameters were written, and so can be given to the function.
    pub written_generics: usize,
    /// The type parameters that were marked `skip`.
    pub constant_generics: Vec<Ident>,
    pub parameters: Vec<Parameter>,
    pub output: Type,
    pub result: Role,
    /// The user's own derivative, in place of the body's.
    pub rule: Option<Expr>,
    /// It has a rule or an equivalent, as a method of a foreign type needs.
    pub replaces_body: bool,
    /// It is run again when it is swept.
    pub is_checkpoint: bool,
    /// See [`Options::is_definition`].
    pub is_definition: bool,
    pub modes: Modes,
    pub traces_nan: bool,
    /// Its lanes may round otherwise than it does.
    pub is_relaxed: bool,
    /// It warns of each loop that does not run in lanes.
    pub explains: bool,
    /// Starts with a `let` for each parameter that is a pattern or is `mut`.
    pub body: Box<Block>,
    /// The signature and the body, without our attributes.
    pub written: (Signature, Block),
    /// For the function's copy, or else its own start, once it has been differentiated.
    pub proofs: Option<Stmt>,
}

pub struct Parameter {
    /// Never reassigned.
    pub ident: Ident,
    /// What messages call it.
    pub label: String,
    pub ty: Type,
    pub role: Role,
    pub passing: Passing,
    /// It has a part in the gradient.
    pub differentiable: bool,
    /// The twin passes a derivative back to it.
    pub varied: bool,
    /// It is an iterator whose twin makes each item when it is asked for.
    pub is_stepped: bool,
    /// It has the attribute `skip`.
    pub is_skipped: bool,
    /// Its type mentions a type parameter or a trait object, so that rustc cannot see into it.
    pub abstract_type: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Shared,
    Mutable,
}

/// A free function, a method or a trait's declaration of one, as it was parsed.
pub struct Source<'a> {
    pub attributes: &'a [Attribute],
    pub visibility: &'a Visibility,
    pub signature: &'a mut Signature,
    pub body: Option<&'a Block>,
    pub owner: Option<&'a Owner>,
}

impl<'a> Source<'a> {
    pub fn of(item: &'a mut syn::ItemFn) -> Self {
        Source {
            attributes: &item.attrs,
            visibility: &item.vis,
            signature: &mut item.sig,
            body: Some(&item.block),
            owner: None,
        }
    }
}

impl Function {
    /// Removes the attributes of ours from the source. `None` if there is no derivative to write.
    pub fn new(options: Options, source: Source, errors: &mut Errors) -> Option<Self> {
        let Source { attributes, visibility, signature, body, owner } = source;
        let skip = |input: &mut FnArg| match input {
            FnArg::Receiver(receiver) => take_skip(&mut receiver.attrs, errors),
            FnArg::Typed(typed) => take_skip(&mut typed.attrs, errors),
        };
        let skipped: Vec<bool> = signature.inputs.iter_mut().map(skip).collect();
        let constant_generics = take_skipped_generics(&mut signature.generics, errors);
        if options.skip || !is_supported(signature, owner, errors) {
            return None;
        }
        let has_body = body.is_some();
        let replaces_body = options.replaces_body();
        let mut body: Box<Block> = match (&options.equivalent, body.filter(|_| !replaces_body)) {
            (Some(Expr::Block(it)), _) if it.label.is_none() => Box::new(it.block.clone()),
            (Some(equivalent), _) => syn::parse_quote_spanned!(equivalent.span()=> { #equivalent }),
            (None, Some(body)) => Box::new(body.clone()),
            (None, None) => parse_quote!({}),
        };
        let written = (signature.clone(), (*body).clone());
        let mut generics = signature.generics.clone();
        let written_generics = generics.type_params().count() + generics.const_params().count();
        let mut wrt = options.wrt.clone().unwrap_or_default();
        let mut parameters = Vec::new();
        for (position, (input, skipped)) in signature.inputs.iter().zip(skipped).enumerate() {
            let (mut parameter, bound) = Parameter::new(position, input, &mut generics, &mut body);
            parameter.abstract_type = types::is_abstract(
                &owner.map_or(parameter.ty.clone(), |owner| owner.spelled_out(&parameter.ty)),
                &in_scope(owner, &generics),
            );
            if options.wrt.is_some() {
                parameter.varied = wrt.extract_if(.., |name| bound.contains(name)).count() > 0;
            }
            let mut constants =
                constant_generics.iter().chain(owner.iter().flat_map(|it| &it.constants));
            let is_constant = matches!(parameter.data_type(), Type::Path(ty) if constants.any(|it| ty.path.is_ident(it)));
            parameter.is_skipped = skipped;
            parameter.varied &= !skipped && !is_constant;
            parameter.differentiable = parameter.varied && matches!(parameter.role, Role::Data);
            // A trait cannot tell whether its implementations write varied data to it.
            parameter.varied |= owner.is_some_and(Owner::fixes_signatures)
                && parameter.passing == Passing::Mutable
                && !parameter.abstract_type;
            parameters.push(parameter);
        }
        let mut output = roles::returned(&signature.output);
        if options.rule.is_none() && owner.is_none_or(|it| !matches!(it.kind, OwnerKind::Standard))
        {
            super::iterators::mark_stepped(&mut parameters, &generics, &output, &mut body);
        }
        if let Some(written) = parameters
            .iter()
            .find(|it| it.passing == Passing::Mutable && it.varied)
            .filter(|_| options.rule.is_some())
        {
            errors.refuse(
                &written.ty,
                "a `&mut` by a rule; return the new value, or leave this out of `wrt`",
            );
            return None;
        }
        for name in wrt {
            errors.refuse(&name, &format!("with respect to `{name}`; name a parameter in `wrt`"));
        }
        arrays::show_lifetimes(&mut output);
        let lenders = if signature.receiver().is_some_and(|it| it.reference.is_some()) {
            1
        } else {
            usize::MAX
        };
        let inputs = parameters.iter_mut().take(lenders).map(|parameter| &mut parameter.ty);
        types::name_elided_lifetime(inputs, &mut output, &mut generics);
        let mut function = Function {
            visibility: visibility.clone(),
            attributes: super::attributes::shared(attributes),
            inlining: super::attributes::inlining(attributes),
            target_features: super::attributes::target_features(attributes),
            companion: options.name.unwrap_or_else(|| signature.ident.clone()),
            ident: signature.ident.clone(),
            owner: owner.cloned(),
            scope: options.scope,
            generics,
            written_generics,
            constant_generics,
            parameters,
            result: Role::of_result(&output),
            output,
            rule: options.rule,
            replaces_body,
            is_checkpoint: false,
            is_definition: options.is_definition,
            modes: options.modes,
            traces_nan: options.trace_nan,
            is_relaxed: options.relaxed,
            explains: options.explain,
            body,
            written,
            proofs: None,
        };
        function.is_checkpoint =
            options.checkpoint.is_some_and(|at| can_run_again(&function, has_body, at, errors));
        Some(function)
    }

    /// Whether its proofs have a function of their own beside the twin, which can call that.
    pub fn is_copied(&self) -> bool {
        let signature = &self.written.0;
        // The twin has other types for closures and iterators.
        let has_own_types = has_name(signature.to_token_stream(), &["Fn", "FnMut", "FnOnce"])
            || self
                .parameters
                .iter()
                .any(|it| matches!(it.role, Role::Callable(_) | Role::Items(_)));
        self.owner.as_ref().is_none_or(|owner| matches!(owner.kind, OwnerKind::Inherent))
            && self.target_features.is_empty()
            && !(has_own_types || self.has_hidden_output())
            && !(self.is_definition || self.replaces_body || self.is_checkpoint)
    }

    /// Whether its twin returns another type than it does: a closure or an iterator of its own.
    pub fn has_hidden_output(&self) -> bool {
        types::has_impl_trait(&self.output) || matches!(self.result, Role::Items(_))
    }

    /// Whether its copy has the bounds that the derivative adds, and so finds the twin's methods.
    pub fn shares_bounds(&self) -> bool {
        // The methods of these traits, and those of these names, are ambiguous beside our `Real`.
        const RIVALS: [&str; 6] = ["FloatCore", "Real", "RealField", "over", "times", "widened"];
        let (generics, body) = (self.generics_in_scope(), &self.written.1);
        let predicates = &generics.where_clause;
        let has_impl_trait = types::generic_names(&self.generics).len() > self.written_generics;
        self.is_copied()
            && (generics.type_params().next().is_none()
                || !has_impl_trait && !has_name(quote!(#generics #predicates #body), &RIVALS))
    }

    /// Puts its proofs at the start of the user's `block`, unless it is copied.
    pub fn prove_in(&mut self, block: &mut Block) {
        let is_copied = self.is_copied();
        let Some(proofs) = self.proofs.take_if(|_| !is_copied) else { return };
        if self.replaces_body {
            // The twin does not see the items in that, so the proofs must not.
            block.stmts = parse_quote!(#block);
        }
        block.stmts.insert(0, proofs);
    }

    /// The attributes of a function that runs its body. Target features rule out `inline(always)`.
    pub fn with_features(&self, inlining: TokenStream) -> TokenStream {
        match &self.target_features[..] {
            [] => inlining,
            features => quote!(#[inline] #(#[#features])*),
        }
    }

    /// The owner's generics, and then its own.
    pub fn generics_in_scope(&self) -> Generics {
        in_scope(self.owner.as_ref(), &self.generics)
    }

    /// The position of the parameter that a borrowed result points into.
    pub fn lender(&self) -> Option<usize> {
        let lends = |parameter: &Parameter| {
            parameter.passing == Passing::Mutable || parameter.ident == "self"
        };
        self.parameters.iter().position(lends)
    }

    pub fn receiver(&self) -> Option<&Parameter> {
        self.parameters.first().filter(|first| first.ident == "self")
    }
}

fn in_scope(owner: Option<&Owner>, own: &Generics) -> Generics {
    let mut all = owner.map(|owner| owner.generics.clone()).unwrap_or_default();
    all.params.extend(own.params.iter().cloned());
    let predicates = own.where_clause.iter().flat_map(|clause| &clause.predicates);
    all.make_where_clause().predicates.extend(predicates.cloned());
    all
}

impl Parameter {
    /// Also returns the names that it binds. A pattern moves to a `let` at the start of `body`.
    fn new(
        position: usize,
        input: &FnArg,
        generics: &mut Generics,
        body: &mut Block,
    ) -> (Self, Vec<Ident>) {
        let (written, bound) = match input {
            FnArg::Receiver(receiver) => (&receiver.ty, vec![Ident::from(receiver.self_token)]),
            FnArg::Typed(typed) => (&typed.ty, bound_names(&typed.pat)),
        };
        let mut ty = types::bare(written).clone();
        types::name_impl_traits(&mut ty, generics);
        arrays::show_lifetimes(&mut ty);
        let role = Role::of_parameter(&ty, generics);
        let unnamed = names::numbered("argument", position, input.span());
        let mut bind = |binding: Stmt| body.stmts.insert(0, binding);
        let ident = match input {
            FnArg::Receiver(receiver) => {
                let this = bound[0].clone();
                if receiver.reference.is_none() && receiver.mutability.is_some() {
                    let renamed = rename_self(body.to_token_stream(), &unnamed);
                    *body = syn::parse2(renamed).unwrap_or_else(|_| body.clone());
                    body.stmts.insert(0, parse_quote!(let mut #unnamed = #this;));
                }
                this
            }
            FnArg::Typed(typed) => match &*typed.pat {
                // A closure's adjoint stays with it when it changes, so it needs no other name.
                Pat::Ident(name)
                    if name.by_ref.is_none()
                        && (name.mutability.is_none() || role.callable().is_some()) =>
                {
                    name.ident.clone()
                }
                pattern => {
                    bind(parse_quote!(let #pattern = #unnamed;));
                    unnamed
                }
            },
        };
        let parameter = Parameter {
            ident,
            label: bound.iter().map(Ident::to_string).collect::<Vec<_>>().join(", "),
            passing: Passing::of(&ty),
            differentiable: false,
            varied: !types::is_discrete(&ty) && !roles::is_constant_by_bound(&ty, generics),
            is_stepped: false,
            is_skipped: false,
            abstract_type: false,
            role,
            ty,
        };
        (parameter, bound)
    }

    pub fn is_lent_iterator(&self) -> bool {
        self.is_stepped && Passing::of(&self.ty) == Passing::Mutable
    }

    pub fn data_type(&self) -> &Type {
        types::data_type(&self.ty)
    }
}

impl Passing {
    pub fn of(ty: &Type) -> Self {
        match types::bare(ty) {
            Type::Reference(reference) if reference.mutability.is_some() => Passing::Mutable,
            Type::Reference(_) => Passing::Shared,
            _ if Alias::of(ty) == Some(Alias::ViewMut) => Passing::Mutable,
            _ => Passing::Value,
        }
    }
}

fn bound_names(pattern: &Pat) -> Vec<Ident> {
    struct Finder(Vec<Ident>);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
            self.0.push(binding.ident.clone());
            syn::visit::visit_pat_ident(self, binding);
        }
    }
    let mut finder = Finder(Vec::new());
    syn::visit::Visit::visit_pat(&mut finder, pattern);
    finder.0
}

/// `self` cannot be bound by `let`. Where it starts a path, it is the module and stays.
pub fn rename_self(code: TokenStream, name: &Ident) -> TokenStream {
    let mut tokens = code.into_iter().peekable();
    let mut renamed = TokenStream::new();
    while let Some(token) = tokens.next() {
        let starts_path =
            matches!(tokens.peek(), Some(TokenTree::Punct(next)) if next.as_char() == ':');
        renamed.extend(match token {
            TokenTree::Group(group) => regrouped(&group, rename_self(group.stream(), name)).into(),
            TokenTree::Ident(this) if this == "self" && !starts_path => {
                let name = Ident::new(&name.to_string(), names::at(this.span()));
                quote!(#name)
            }
            token => token.into(),
        });
    }
    renamed
}

fn is_supported(signature: &Signature, owner: Option<&Owner>, errors: &mut Errors) -> bool {
    let mut found = Errors::default();
    let names_self = has_name(signature.to_token_stream(), &["self", "Self"]);
    if names_self && owner.is_none() {
        found.refuse(
            &signature.ident,
            "a method by itself; put `#[differentiable]` on its `impl` block",
        );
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
    let output = roles::returned(&signature.output);
    let inputs = signature
        .inputs
        .iter()
        .filter_map(|it| if let FnArg::Typed(it) = it { Some(&*it.ty) } else { None });
    for ty in inputs.chain([&output]).filter(|ty| roles::copies_state(ty, &signature.generics)) {
        found.refuse(
            ty,
            "a closure that both changes and can be copied; make it `Fn`, or lend it with `&mut`",
        );
    }
    if types::has_impl_trait(&output) && matches!(Role::of_result(&output), Role::Data) {
        let message = "a result of `impl Trait`, unless it is a closure or an iterator over \
                       floats; name the type, or `skip` the function";
        found.refuse(output, message);
    }
    let supported = found.is_empty();
    errors.append(found);
    supported
}
