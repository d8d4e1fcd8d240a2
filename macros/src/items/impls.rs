//! The twins of an `impl` block: beside the methods, or in a trait of the runtime.

use super::passes::differentiate;
use super::traits::{proof_of_attribute, proof_of_skip};
use crate::emit::standard::{self, Counterpart};
use crate::emit::{Signature, bounds, entries, headers, mistakes, twin};
use crate::errors::Errors;
use crate::ir::Body;
use crate::library::{Fact, Name, paths};
use crate::names::{self, code, quiet};
use crate::proofs::{self, definitions, inherent};
use crate::syntax::options::{Modes, Options, take_skipped_generics};
use crate::syntax::owner::{Owner, OwnerKind};
use crate::syntax::roles::{Role, type_arguments};
use crate::syntax::{Function, Source, attributes, types};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Generics, ImplItem, ItemImpl, Path, parse_quote};

struct Methods {
    owner: Owner,
    /// Those that get twins.
    methods: Vec<(Function, Body)>,
    skipped: Vec<syn::Ident>,
    /// The places in the block of those whose refusals can wait.
    waiting: Vec<(usize, Errors)>,
}

/// Removes our attributes.
fn differentiated(inherited: &Options, block: &mut ItemImpl, errors: &mut Errors) -> Methods {
    let of_trait = block.trait_.as_ref().map(|(_, path, _)| path.clone());
    let name = of_trait.as_ref().map_or(Name::Other, paths::name);
    let standard_method = name.twinned_method();
    let step = standard_method.filter(|_| name.is(Fact::IteratorBound));
    let is_standard = standard_method.is_some() || name.is(Fact::WithoutTwins);
    let definition = |member: &ImplItem| match member {
        ImplItem::Type(it) if it.generics.params.is_empty() => {
            Some((it.ident.clone(), it.ty.clone()))
        }
        _ => None,
    };
    let owner = Owner {
        constants: take_skipped_generics(&mut block.generics, errors),
        generics: block.generics.clone(),
        kind: match of_trait {
            None => OwnerKind::Inherent,
            Some(_) if is_standard => OwnerKind::Standard,
            Some(_) => OwnerKind::Implementation,
        },
        self_type: Some((*block.self_ty).clone()),
        associated: block.items.iter().filter_map(definition).collect(),
    };
    let (mut methods, mut skipped, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
    for (at, member) in block.items.iter_mut().enumerate() {
        match member {
            ImplItem::Fn(method) => {
                let mut options = Options::take(&mut method.attrs, errors).within(inherited);
                if !inherited.skip
                    && step.is_some_and(|it| Name::of(&method.sig.ident) != it)
                    && Name::of(&method.sig.ident) != Name::size_hint
                {
                    errors.refuse(&method.sig.ident, "an iterator with this method, which a chain on varied data would not call; remove it, or skip the `impl` if its items are constants");
                }
                options.skip |= is_standard
                    && standard_method.is_none_or(|it| Name::of(&method.sig.ident) != it);
                skipped.extend(options.skip.then(|| method.sig.ident.clone()));
                let source = Source {
                    attributes: &method.attrs,
                    visibility: &method.vis,
                    signature: &mut method.sig,
                    body: Some(&method.block),
                    owner: Some(&owner),
                };
                let may_wait = options.may_wait && matches!(owner.kind, OwnerKind::Inherent);
                let mut found = Errors::default();
                let function = Function::new(options, source, &mut found);
                let function =
                    function.and_then(|it| adapted(it, of_trait.as_ref().filter(|_| is_standard)));
                let derivative = function.and_then(|it| differentiate(it, &mut found));
                if may_wait && !found.is_empty() {
                    waiting.push((at, found));
                    continue;
                }
                errors.append(found);
                if let Some(mut it) = derivative {
                    it.0.prove_in(&mut method.block);
                    methods.push(it);
                }
            }
            ImplItem::Macro(call) if owner.fixes_signatures() && !inherited.skip => {
                errors.refuse(&call.mac.path, "methods that a macro writes; have it write the whole `impl`, with the attribute");
            }
            _ => {}
        }
    }
    Methods { owner, methods, skipped, waiting }
}

pub fn expand(inherited: &Options, block: &mut ItemImpl, errors: &mut Errors) -> TokenStream {
    // The user's own header stays as it is, since lints would speak of the names.
    let written = (block.generics.clone(), block.trait_.clone(), block.self_ty.clone());
    if block
        .trait_
        .as_ref()
        .map(|(_, path, _)| paths::name(path))
        .is_some_and(|it| it.twinned_method().is_some() && !it.is(Fact::IteratorBound))
    {
        types::name_lifetimes_in_header(block);
    }
    let Methods { owner, mut methods, skipped, waiting } = differentiated(inherited, block, errors);
    let of_trait = block.trait_.as_ref().map(|(_, path, _)| path.clone());
    if inherited.skip {
        return block.to_token_stream();
    }
    let derivatives = match (&owner.kind, &of_trait) {
        (OwnerKind::Standard, Some(path))
            if paths::name(path).is(Fact::Twins(Name::next))
                || paths::name(path).is(Fact::Twins(Name::next_back)) =>
        {
            methods.iter_mut().for_each(|(next, _)| next.visibility = parse_quote!(pub));
            methods.iter().map(|next| of_inherent(block, next, false)).collect()
        }
        (OwnerKind::Standard, Some(path)) => {
            methods.iter().map(|it| of_standard(block, path, &owner, it, errors)).collect()
        }
        (OwnerKind::Implementation, Some(path)) => {
            return of_annotated(block, path, inherited.modes, &methods, &skipped);
        }
        _ => methods.iter().map(|method| of_inherent(block, method, true)).collect::<TokenStream>(),
    };
    let checks = of_trait.iter().flat_map(|path| standard_namesakes(block, path, &methods));
    let identity = of_trait.as_ref().filter(|_| !methods.is_empty()).and_then(proofs::identity);
    let checks: TokenStream = checks.chain(identity).collect();
    (block.generics, block.trait_, block.self_ty) = written;
    take_skipped_generics(&mut block.generics, &mut Errors::default());
    let (conditions, quiet) = (attributes::shared(&block.attrs), quiet());
    let waiting = waiting.iter().filter_map(|(at, errors)| match &block.items[*at] {
        ImplItem::Fn(method) => Some(super::waiting::of_method(block, method, errors)),
        _ => None,
    });
    quote!(#block #(#conditions)* #quiet const _: () = { #derivatives #checks }; #(#waiting)*)
}

/// Checks the methods of a standard trait that are called by name, and not by an operator.
fn standard_namesakes(
    block: &ItemImpl,
    of_trait: &Path,
    methods: &[(Function, Body)],
) -> Vec<TokenStream> {
    let Some((Function { ident, rule: None, .. }, _)) = methods.first() else { return Vec::new() };
    let own = matches!(Name::of(ident), Name::from | Name::next | Name::next_back | Name::clone)
        .then(|| (&*block.self_ty, of_trait.clone(), ident.clone()));
    let source = type_arguments(of_trait).next().filter(|_| Name::of(ident) == Name::from);
    let this = &block.self_ty;
    let into = syn::Ident::new("into", ident.span());
    let source = source.map(|ty| (ty, parse_quote!(::core::convert::Into<#this>), into));
    let check = |(ty, path, name)| inherent::of_standard(ty, &block.generics, &path, &name);
    own.into_iter().chain(source).filter_map(check).collect()
}

/// The twins of an inherent `impl` that the product wrote, without its methods or entry points.
pub fn twins_alone(mut block: ItemImpl) -> TokenStream {
    let mut errors = Errors::default();
    let Methods { mut methods, .. } = differentiated(
        &Options { modes: Modes::Second, ..Options::default() },
        &mut block,
        &mut errors,
    );
    methods.iter_mut().for_each(|(function, _)| function.proofs = None);
    let (twins, quiet) = (methods.iter().map(|method| of_inherent(&block, method, false)), quiet());
    quote!(#quiet const _: () = { #(#twins)* };)
}

/// What the standard trait says of its method, beyond the signature.
fn adapted(mut function: Function, standard: Option<&Path>) -> Option<Function> {
    let Some(standard) = standard else { return Some(function) };
    if Name::of(&function.ident) == Name::index || Name::of(&function.ident) == Name::index_mut {
        // `IndexMut` has the `Output` of `Index`.
        let index = type_arguments(standard).next()?;
        let pointee = match types::data_type(&function.output) {
            syn::Type::Path(ty)
                if Name::of(&function.ident) == Name::index_mut
                    && ty.path.segments.len() == 2
                    && ty.path.segments[0].ident == "Self" =>
            {
                let this = function.owner.as_ref()?.self_type.as_ref()?;
                parse_quote!(<#this as ::core::ops::Index<#index>>::Output)
            }
            written => written.clone(),
        };
        function.result = Role::Lent { pointee, optional: false };
    }
    Some(function)
}

fn of_inherent(
    block: &ItemImpl,
    (function, body): &(Function, Body),
    has_entries: bool,
) -> TokenStream {
    let signature = Signature::new(function, body);
    let kinds = twin::kinds(function).filter(|&is_forward| has_entries || !is_forward);
    let twins = kinds.map(|is_forward| {
        (twin::inlining(function, body), headers::of_method(&signature, body, false, is_forward))
    });
    let nested = entries::nested_twins(&signature, body).into_iter().filter(|_| has_entries);
    let (twins, entries) = (
        twins.chain(nested.map(|(_, twin)| (function.with_features(quote!(#[inline])), twin))),
        has_entries.then(|| entries::entry_points(&signature, body, &TokenStream::new())),
    );
    let visibility = &function.visibility;
    let twins = twins.map(|(inline, twin)| quote!(#[doc(hidden)] #inline #visibility #twin));
    let copy = mistakes::copy(&signature);
    let companion = has_entries.then(|| definitions::receivers(function)).into_iter().flatten();
    let (attributes, aliases) = (&function.attributes, &signature.aliases);
    let ((generics, _, predicates), this) = (block.generics.split_for_impl(), &block.self_ty);
    quote! {
        #aliases
        #(#attributes)*
        impl #generics #this #predicates {
            #copy #(#[doc(hidden)] #visibility #companion)* #(#twins)* #entries
        }
    }
}

/// A twin cannot ask more than the trait's does, so what it needs becomes a bound of the `impl`.
fn of_annotated(
    block: &mut ItemImpl,
    of_trait: &Path,
    modes: Modes,
    methods: &[(Function, Body)],
    skipped: &[syn::Ident],
) -> TokenStream {
    let (quiet, mut aliases) = (quiet(), TokenStream::new());
    let proofs = skipped.iter().map(proof_of_skip);
    let mut added: TokenStream = proofs.map(|proof| quote!(#quiet #proof {})).collect();
    let mut needed = Vec::new();
    if methods.is_empty() {
        // As in `impl<T: Float> Scalar for T {}`, whose supertraits have gained their counterparts.
        needed = bounds::of_declared(&block.generics);
    }
    for (function, body) in methods {
        let (signature, attributes) = (Signature::new(function, body), &function.attributes);
        for is_forward in twin::kinds(function) {
            let twin = headers::of_method(&signature, body, false, is_forward);
            let inline = twin::inlining(function, body);
            added.extend(quote!(#(#attributes)* #quiet #inline #twin));
        }
        aliases.extend(signature.aliases);
        needed.extend(signature.owner_bounds);
    }
    let generics = bounded(&block.generics, needed);
    let functions = Vec::from_iter(methods.iter().map(|(function, _)| function));
    let (check, extent) = inherent::of_annotated(block, &generics, of_trait, &functions);
    let proof = proof_of_attribute(modes, block.self_ty.span());
    let proof = code!(proof.span() => type #proof = #extent;);
    block.generics = generics;
    block.items.push(ImplItem::Verbatim(quote!(#quiet #proof #added)));
    let conditions = attributes::shared(&block.attrs);
    let aliases = syn::parse2::<syn::File>(aliases).into_iter().flat_map(|file| file.items);
    quote!(#(#conditions)* const _: () = { #(#quiet #aliases)* #block #check };)
}

fn of_standard(
    block: &ItemImpl,
    path: &Path,
    owner: &Owner,
    (function, body): &(Function, Body),
    errors: &mut Errors,
) -> TokenStream {
    if body.lens.is_some()
        && body
            .tables
            .segments
            .iter()
            .any(|it| it.ops.iter().any(|op| !matches!(op, crate::ir::Op::Loop(_))))
    {
        errors.refuse(&function.ident, "an index that computes with floats or changes them; make it a method whose name ends in `_mut`");
    }
    let mut signature = Signature::new(function, body);
    let mut generics = bounded(&block.generics, std::mem::take(&mut signature.owner_bounds));
    if body.lens.is_some() {
        generics.params.insert(0, syn::LifetimeParam::new(names::tape_lifetime()).into());
    }
    let ((generics, _, predicates), this) = (generics.split_for_impl(), &block.self_ty);
    let write = |Counterpart { of_trait, items }| {
        let of_trait = of_trait.into_iter();
        quote!(impl #generics #(#of_trait for)* #this #predicates { #items })
    };
    let impls = standard::counterparts(path, &signature, body).into_iter().map(write);
    let aliases = &signature.aliases;
    owner.detached(quote!(#aliases #(#impls)*))
}

fn bounded(generics: &Generics, bounds: Vec<bounds::Bound>) -> Generics {
    let mut generics = generics.clone();
    generics.make_where_clause().predicates.extend(bounds.into_iter().map(|it| it.predicate));
    generics
}
