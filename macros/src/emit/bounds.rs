//! The bounds that generic code needs for its derivative, beyond those that it declares.

use crate::library::arrays::Alias;
use crate::library::paths::{self, last_name, sole_name};
use crate::library::{Fact, Name, operators};
use crate::names::{self, code};
use crate::syntax::roles::{self, Callable, Role};
use crate::syntax::{Function, types};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Generics, Ident, Path, Type, TypeParamBound, WherePredicate, parse_quote};

/// A predicate, and the first name in the type that it bounds.
#[derive(Clone)]
pub struct Bound {
    pub subject: Option<Ident>,
    /// The `Name` of `subject::Name`.
    pub associated: Option<Ident>,
    pub predicate: WherePredicate,
}

impl Bound {
    fn new(lifetimes: impl ToTokens, ty: &Type, bounds: TokenStream) -> Self {
        let path = if let Type::Path(ty) = ty { Some(&ty.path) } else { None };
        Bound {
            subject: types::heads(ty).first().copied().cloned(),
            associated: path.filter(|path| path.segments.len() > 1).and_then(last_name).cloned(),
            predicate: parse_quote!(#lifetimes #ty: #bounds),
        }
    }

    pub fn is_on_one_of(&self, generics: &Generics) -> bool {
        generics.type_params().any(|generic| Some(&generic.ident) == self.subject.as_ref())
    }
}

/// Every type parameter that stands for data has a derivative, and so have its operators.
pub fn of_function(function: &Function) -> Vec<Bound> {
    let generics = function.generics_in_scope();
    let mut finder = Finder {
        function,
        generics: &generics,
        found: Vec::new(),
        storages: Vec::new(),
        entries: Vec::new(),
    };
    let varied = function.parameters.iter().filter(|it| it.varied || it.role.callable().is_some());
    let typed = varied.map(|it| (&it.role, &it.ty)).chain([(&function.result, &function.output)]);
    for (role, ty) in typed {
        match role {
            Role::Data | Role::Lent { .. } => finder.visit_spelled(ty),
            Role::Items(item) => finder.visit_spelled(item),
            Role::Callable(Callable { inputs, output, .. }) => {
                inputs.iter().chain([output]).for_each(|ty| finder.visit_spelled(ty));
            }
        }
    }
    let data = |ty: &Type| {
        let may_be_unsized =
            roles::bounds_of(ty, &generics).iter().any(|it| sole_name(it) == Name::Sized);
        let bound =
            match may_be_unsized && !matches!(ty, Type::Path(ty) if ty.path.is_ident("Self")) {
                true => code!(ty.span(), rt => #rt::Differentiable),
                false => code!(ty.span(), rt => #rt::Data),
            };
        Bound::new(quote!(), ty, bound)
    };
    let is_data = |bound: &Bound| {
        finder.found.iter().any(|ty| types::heads(ty).first().copied() == bound.subject.as_ref())
    };
    let mirrored = of_declared(&generics).into_iter().filter(is_data);
    let storages = finder
        .storages
        .iter()
        .map(|ty| Bound::new(quote!(), ty, code!(ty.span(), rt => #rt::Storage)));
    let names = generics.type_params().map(|generic| &generic.ident);
    let dimensions = names.filter(|name| is_a_shape(name, &generics));
    let dimensions =
        dimensions.map(|name| Bound::new(quote!(), &parse_quote!(#name), quote!('static)));
    let conversions = finder.found.iter().flat_map(|ty| of_conversions(ty, &generics));
    let buffers = finder.entries.iter().flat_map(|entry| of_allocators(entry, &generics));
    let more = mirrored.chain(conversions).chain(storages).chain(dimensions).chain(buffers);
    finder.found.iter().map(data).chain(more).collect()
}

/// Each size that nalgebra is said to allocate has storage that can hold a tangent.
fn of_allocators(entry: &Type, generics: &Generics) -> Vec<Bound> {
    let mut found = Vec::new();
    for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
        let WherePredicate::Type(it) = predicate else { continue };
        let allocators = roles::traits(&it.bounds).into_iter();
        for bound in allocators.filter(|bound| paths::name(bound) == Name::Allocator) {
            let (allocator, sizes) = (&it.bounded_ty, roles::type_arguments(bound));
            let buffer = parse_quote!(<#allocator as #bound>::Buffer<#entry>);
            let rt = names::runtime(bound.span());
            found.push(Bound::new(
                quote!(),
                &buffer,
                quote!(#rt::MatrixBuffer<#entry, #(#sizes),*>),
            ));
            let is_generic = |size: &&Type| !roles::bounds_of(size, generics).is_empty();
            let sizes = roles::type_arguments(bound).filter(is_generic);
            found.extend(sizes.map(|it| {
                Bound::new(quote!(), it, quote!(#rt::Differentiable<Tangent = (), Slot = ()>))
            }));
        }
    }
    found
}

/// What goes with each `Into`. A float's own bound covers its conversions.
fn of_conversions(ty: &Type, generics: &Generics) -> Vec<Bound> {
    let declared = roles::bounds_of(ty, generics);
    if declared.iter().any(|bound| is_float(bound)) {
        return Vec::new();
    }
    let conversions = declared.into_iter().filter(|bound| paths::name(bound) == Name::Into);
    let targets = conversions.flat_map(roles::type_arguments).filter(|to| !types::is_discrete(to));
    targets.map(|to| Bound::new(quote!(), ty, code!(to.span(), rt => #rt::IntoRule<#to>))).collect()
}

/// What goes with each of the arithmetic bounds in `generics`.
pub fn of_declared(generics: &Generics) -> Vec<Bound> {
    let mut found = Vec::new();
    let mut add = |lifetimes: TokenStream, ty: &Type, declared: Vec<&Path>| {
        // All that a float can do comes with one bound, and a second would only mislead inference.
        let all = [declared.clone(), roles::bounds_of(ty, generics)].concat();
        let relevant = if all.iter().any(|bound| is_float(bound)) { all } else { declared };
        found.extend(
            mirrored(ty, &relevant).into_iter().map(|it| Bound::new(&lifetimes, ty, quote!(#it))),
        );
    };
    for generic in generics.type_params() {
        let name = &generic.ident;
        add(quote!(), &parse_quote!(#name), roles::traits(&generic.bounds));
    }
    for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
        if let WherePredicate::Type(it) = predicate {
            add(it.lifetimes.to_token_stream(), &it.bounded_ty, roles::traits(&it.bounds));
        }
    }
    found
}

pub fn is_a_float(name: &Ident, generics: &Generics) -> bool {
    roles::bounds_of(&parse_quote!(#name), generics).into_iter().any(is_float)
}

fn is_a_shape(name: &Ident, generics: &Generics) -> bool {
    let ty = parse_quote!(#name);
    let mut bounds = roles::bounds_of(&ty, generics).into_iter();
    bounds.any(|bound| paths::name(bound).is(Fact::ShapeBound))
}

fn is_float(bound: &Path) -> bool {
    paths::name(bound).is(Fact::FloatBound)
}

/// The runtime's counterparts of the arithmetic traits among `declared`, which bound `ty`.
pub fn mirrored(ty: &Type, declared: &[&Path]) -> Vec<TypeParamBound> {
    let rt = names::runtime(ty.span());
    if declared.iter().any(|bound| is_float(bound)) {
        let converts = declared.iter().any(|bound| paths::name(bound) == Name::FromPrimitive);
        let rules = converts.then(|| parse_quote!(#rt::FromPrimitiveRules));
        return [parse_quote!(#rt::Real)].into_iter().chain(rules).collect();
    }
    let mirror = |bound: &&Path| {
        let name = paths::name(bound);
        let operand = roles::type_arguments(bound).next().unwrap_or(ty);
        let output = roles::associated(bound, Name::Output);
        let implied: &[Name] = match name {
            Name::Num | Name::NumOps => &[Name::Add, Name::Sub, Name::Mul, Name::Div, Name::Rem],
            Name::Zero => &[Name::Add],
            Name::One => &[Name::Mul],
            _ => &[],
        };
        let implied =
            implied.iter().filter_map(|&name| operators::counterpart(name, ty, Some(ty), &rt));
        implied.chain(operators::counterpart(name, operand, output, &rt)).collect::<Vec<_>>()
    };
    let mut bounds: Vec<TokenStream> = declared.iter().flat_map(mirror).collect();
    // The pullback of an operator is taken to borrow whatever its operands do, and goes on the tape.
    bounds.extend((!bounds.is_empty() && !types::has_lifetimes(ty)).then(|| quote!('static)));
    bounds.into_iter().map(|bound| parse_quote!(#bound)).collect()
}

/// Finds the type parameters, and the associated types of those, that a type is made of.
struct Finder<'a> {
    function: &'a Function,
    generics: &'a Generics,
    found: Vec<Type>,
    /// The first arguments of `ArrayBase`.
    storages: Vec<Type>,
    /// Those of `OMatrix` and `OVector`.
    entries: Vec<Type>,
}

impl Finder<'_> {
    fn visit_spelled(&mut self, ty: &Type) {
        let owner = self.function.owner.as_ref();
        self.visit_type(&owner.map_or(ty.clone(), |owner| owner.spelled_out(ty)));
    }

    fn stands_for_data(&self, name: &Ident) -> bool {
        let owner = self.function.owner.as_ref();
        let mut constants =
            owner.iter().flat_map(|it| &it.constants).chain(&self.function.constant_generics);
        let is_closure =
            Role::of_parameter(&parse_quote!(#name), self.generics).callable().is_some();
        let is_generic = self.generics.type_params().any(|generic| generic.ident == *name)
            || name == "Self" && owner.is_some_and(|owner| owner.self_type.is_none());
        is_generic
            && !is_closure
            && !is_a_shape(name, self.generics)
            && !constants.any(|constant| constant == name)
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_type(&mut self, ty: &Type) {
        let Type::Path(path) = ty else { return visit::visit_type(self, ty) };
        let is_projection = path.qself.is_some() || path.path.segments.len() > 1;
        match types::heads(ty).first() {
            Some(head)
                if self.stands_for_data(head) && (is_projection || path.path.is_ident(*head)) =>
            {
                let text = |ty: &Type| ty.to_token_stream().to_string();
                if !self.found.iter().any(|known| text(known) == text(ty)) {
                    self.found.push(ty.clone());
                }
            }
            _ if Alias::of(ty) == Some(Alias::Base)
                && let Some(storage) = roles::type_arguments(&path.path).next()
                && types::heads(storage).first().is_some_and(|name| self.stands_for_data(name)) =>
            {
                let mut bounds = roles::bounds_of(storage, self.generics).into_iter();
                let element =
                    bounds.find_map(|bound| roles::associated(bound, Name::Elem)).cloned();
                self.visit_type(&element.unwrap_or_else(|| parse_quote!(#storage::Elem)));
                self.storages.push(storage.clone());
            }
            _ if matches!(paths::name(&path.path), Name::OMatrix | Name::OVector) => {
                let entry = roles::type_arguments(&path.path).next();
                self.entries.extend(entry.filter(|it| !types::is_discrete(it)).cloned());
                visit::visit_type(self, ty);
            }
            // An error needs no derivative.
            _ if paths::name(&path.path) == Name::Result => {
                roles::type_arguments(&path.path).take(1).for_each(|ty| self.visit_type(ty));
            }
            _ => visit::visit_type(self, ty),
        }
    }
}
