//! The types in the signatures of the twin and the entry points.

use super::bounds::{self, Bound};
use super::closures::recorder_type;
use super::iterators;
use crate::ir::Body;
use crate::library::paths::unraw;
use crate::library::{Name, arrays};
use crate::names::{self, code};
use crate::syntax::iterators::iterator_type;
use crate::syntax::options::Modes;
use crate::syntax::owner::OwnerKind;
use crate::syntax::roles::{Callable, Role};
use crate::syntax::{Function, Parameter, Passing, types};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Generics, Lifetime, ParenthesizedGenericArguments, Type, TypeSlice, WherePredicate, parse_quote,
};

/// The runtime implements its traits for tuples up to this length.
pub const LONGEST_TUPLE: usize = 12;

#[derive(Clone)]
pub struct Signature<'f> {
    pub function: &'f Function,
    /// What the derivative needs of the generics, and may ask for by itself.
    bounds: Vec<WherePredicate>,
    /// What it needs and has to leave to the `impl` or the trait.
    pub owner_bounds: Vec<Bound>,
    /// For each parameter, its data if it has an adjoint.
    pub parameters: Vec<Option<Data>>,
    /// For each parameter that is stepped, its type as the runtime's `ItemSource`.
    pub sources: Vec<Option<TokenStream>>,
    pub output: Data,
    /// The twin takes and returns closures that are twins too.
    pub twin_generics: Generics,
    pub twin_inputs: Vec<Type>,
    pub twin_output: Type,
    pub aliases: TokenStream,
}

/// A type whose values have adjoints.
#[derive(Clone)]
pub struct Data {
    /// With no lifetime but `'static`, so that it can stand anywhere.
    pub ty: TokenStream,
    /// The type of its adjoint's slot.
    pub slot: TokenStream,
    /// The slot's owned form.
    tangent: TokenStream,
    /// `None` if it is generic or made of numbers, and so is taken to be differentiable.
    answers: Option<Answers>,
    pub span: Span,
}

/// Types that say what a probe found.
#[derive(Clone)]
struct Answers {
    differentiable: TokenStream,
    perturbable: TokenStream,
}

impl Data {
    fn known(ty: TokenStream, span: Span) -> Self {
        Data::new(ty.clone(), ty, None, span)
    }

    fn new(ty: TokenStream, slot: TokenStream, answers: Option<Answers>, span: Span) -> Self {
        Data { ty, tangent: code!(span, rt => #rt::Owned<#slot>), slot, answers, span }
    }

    /// Floats are their own tangents. Spelled so, they spare rustc two projections at each mention.
    fn of_floats(ty: &Type, replaceable: bool, span: Span) -> Self {
        let (slot, tangent) = match types::bare(ty) {
            Type::Slice(TypeSlice { elem, .. }) => {
                (code!(span => [#elem]), code!(span, rt => #rt::alloc::vec::Vec<#elem>))
            }
            _ => (ty.to_token_stream(), ty.to_token_stream()),
        };
        let slot = if replaceable { tangent.clone() } else { slot };
        Data { ty: ty.to_token_stream(), slot, tangent, answers: None, span }
    }

    pub fn tangent(&self) -> TokenStream {
        self.tangent.clone()
    }

    pub fn is_probed(&self) -> bool {
        self.answers.is_some()
    }

    /// A `borrow` of such a value, as one that has the runtime's trait `Primal`.
    pub fn primal(&self, borrow: TokenStream) -> TokenStream {
        match self.answers {
            Some(_) => code!(self.span, rt => #rt::probe(#borrow).primal(#borrow)),
            None => borrow,
        }
    }

    /// A bound that may be false. The item still compiles, and a call to it gets the message of the
    /// trait `role`.
    pub fn requirement(&self, role: &str) -> Option<TokenStream> {
        Some(self.bound(&self.answers.as_ref()?.differentiable, role))
    }

    /// The same, for `check`.
    pub fn perturbable(&self) -> Option<TokenStream> {
        Some(self.bound(&self.answers.as_ref()?.perturbable, "Perturbable"))
    }

    /// `slot` if this type is differentiable, and else one that holds nothing.
    pub fn provides(&self, slot: TokenStream) -> TokenStream {
        let Some(Answers { differentiable, .. }) = &self.answers else { return slot };
        code!(self.span, rt => <#differentiable as #rt::Provides<#slot>>::Slot)
    }

    fn bound(&self, answer: &TokenStream, role: &str) -> TokenStream {
        let (ty, role) = (&self.ty, Ident::new(role, names::at(self.span)));
        code!(self.span, rt => for<'__pb> #answer: #rt::#role<#ty>,)
    }
}

/// Whether it is made of floats alone, in slices, arrays and small tuples.
fn is_floats(ty: &Type) -> bool {
    match types::bare(ty) {
        Type::Slice(ty) => is_floats(&ty.elem),
        Type::Array(ty) => is_floats(&ty.elem),
        Type::Tuple(ty) => {
            (1..=LONGEST_TUPLE).contains(&ty.elems.len()) && ty.elems.iter().all(is_floats)
        }
        ty => types::name(ty).is_float(),
    }
}

/// Makes [`Data`], and the aliases that spare rustc a probe for each mention.
struct Types<'f> {
    function: &'f Function,
    generics: Generics,
    aliases: Vec<TokenStream>,
}

impl Types<'_> {
    /// `replaceable` data may be overwritten as a whole, so its slot has to be a whole tangent.
    fn data(&mut self, written: &Type, replaceable: bool) -> Data {
        let (span, owner) = (written.span(), self.function.owner.as_ref());
        let ty = owner.map_or(written.clone(), |owner| owner.spelled_out(written));
        // A reference has the adjoint of its target, which then need not outlive any lifetime.
        if let Type::Reference(target @ syn::TypeReference { mutability: None, .. }) =
            types::bare(written)
            && types::is_generic(&ty, &self.generics)
        {
            return self.data(&target.elem, replaceable);
        }
        // A bound on `[f64; N]` would keep rustc from seeing that its slot is the same type.
        if is_floats(&ty) && self.generics.const_params().next().is_none() {
            return Data::of_floats(&ty, replaceable, span);
        }
        let fixed = || {
            let elided = types::with_lifetimes(&ty, "'static");
            match elided {
                // A bare `+` cannot follow `*const`.
                Type::TraitObject(it) if it.bounds.len() > 1 => {
                    code!(span, rt => #rt::Static<fn(&()) -> *const (#it)>)
                }
                _ => code!(span, rt => #rt::Static<fn(&()) -> *const #elided>),
            }
        };
        let whole = |slot: TokenStream| {
            if replaceable { code!(span, rt => #rt::Owned<#slot>) } else { slot }
        };
        let kind = owner.map(|owner| &owner.kind);
        let is_promised = match kind {
            Some(OwnerKind::Standard) => !matches!(
                Name::of(&self.function.ident),
                Name::from | Name::index | Name::index_mut
            ),
            Some(OwnerKind::Implementation) => types::heads(written).iter().any(|it| *it == "Self"),
            _ => false,
        };
        if is_promised || types::is_numbers(&ty) || types::is_generic(&ty, &self.generics) {
            let ty = match types::is_generic(&ty, &self.generics) {
                // As in the trait, whose signature this has to match.
                _ if matches!((kind, written), (Some(OwnerKind::Implementation), Type::Path(it)) if it.path.is_ident("Self")) =>
                {
                    quote!(Self)
                }
                _ if types::is_numbers(&ty) => ty.to_token_stream(),
                true if !types::has_lifetimes(&ty) => ty.to_token_stream(),
                // Its lifetimes may be those of a bound, which then has to be found.
                true if matches!(&ty, Type::Path(it) if it.qself.is_some()) => ty.to_token_stream(),
                _ => fixed(),
            };
            let tangent = code!(span, rt => <#ty as #rt::Differentiable>::Tangent);
            let slot = if replaceable {
                tangent.clone()
            } else {
                code!(span, rt => <#ty as #rt::Differentiable>::Slot)
            };
            return Data { ty, slot, tangent, answers: None, span };
        }
        // A trait has no place to hide an alias in.
        let mut alias = |ty: TokenStream| {
            if matches!(kind, Some(OwnerKind::Trait(_))) {
                return ty;
            }
            let name = format!("__Pb{}_{}", self.aliases.len(), unraw(&self.function.ident));
            let (name, attributes) =
                (Ident::new(&name, names::at(span)), &self.function.attributes);
            self.aliases.push(quote!(#(#attributes)* type #name = #ty;));
            quote!(#name)
        };
        let ty = alias(fixed());
        let probe = |question: TokenStream| code!(span, rt => { use #rt::Otherwise as _; #rt::Probe::<#ty>::#question });
        let [differentiable, perturbable] =
            [code!(span => DIFFERENTIABLE), code!(span => PERTURBABLE)]
                .map(probe)
                .map(|found| alias(code!(span, rt => #rt::Answer<#found>)));
        let slot = alias(whole(code!(span, rt => <#differentiable as #rt::Select<#ty>>::Slot)));
        Data::new(ty, slot, Some(Answers { differentiable, perturbable }), span)
    }

    fn argument(&mut self, ty: &Type) -> Data {
        let data = types::data_type(ty);
        self.data(data, Passing::of(ty) == Passing::Mutable && !arrays::may_be_part(data))
    }

    fn parameter(&mut self, parameter: &Parameter) -> Data {
        let span = parameter.ty.span();
        match &parameter.role {
            Role::Callable(_) => Data::known(code!(span, rt => #rt::Captures), span),
            Role::Items(item) => self.data(&parse_quote!([#item]), false),
            _ => self.argument(&parameter.ty),
        }
    }

    /// The arguments of the `Fn` bound that a twin closure has.
    fn twin_closure(&mut self, callable: &Callable) -> ParenthesizedGenericArguments {
        let Callable { inputs, output, .. } = callable;
        let slots: Vec<TokenStream> = inputs.iter().map(|ty| self.argument(ty).slot).collect();
        let seed = self.data(output, false).tangent();
        let recorder =
            recorder_type(slots.len(), quote!('_, '_, #seed, #(#slots),*), output.span());
        parse_quote!(((#(#inputs,)*), #recorder) -> #output)
    }
}

/// Turns each outermost `Fn` bound into that of a twin closure.
impl VisitMut for Types<'_> {
    fn visit_trait_bound_mut(&mut self, bound: &mut syn::TraitBound) {
        match (Callable::of(&bound.path), bound.path.segments.last_mut()) {
            (Some(mut callable), Some(last)) => {
                if let Some(lent) = name_lent(&mut callable) {
                    bound.lifetimes.get_or_insert_default().lifetimes.push(parse_quote!(#lent));
                }
                last.arguments = syn::PathArguments::Parenthesized(self.twin_closure(&callable));
            }
            _ => visit_mut::visit_trait_bound_mut(self, bound),
        }
    }
}

/// Names the lifetime that a closure's result leaves out, which its recorder's would make ambiguous.
fn name_lent(callable: &mut Callable) -> Option<Lifetime> {
    let lent = Lifetime::new("'__pb_lent", Span::call_site());
    let Callable { inputs, output, .. } = callable;
    inputs.iter_mut().chain([&mut *output]).for_each(arrays::show_lifetimes);
    let lender = inputs.iter().find_map(types::named_lifetime).unwrap_or(&lent).clone();
    (types::name_elided(output, &lender) && lender == lent).then(|| {
        inputs.iter_mut().for_each(|ty| _ = types::name_elided(ty, &lent));
        lent
    })
}

impl<'f> Signature<'f> {
    pub fn new(function: &'f Function, body: &Body) -> Self {
        let mut types =
            Types { function, generics: function.generics_in_scope(), aliases: Vec::new() };
        let data = |(position, parameter): (usize, &Parameter)| {
            let has_adjoint = body.sinks[position].is_some() || types::is_discrete(&parameter.ty);
            has_adjoint.then(|| types.parameter(parameter))
        };
        let parameters = Vec::from_iter(function.parameters.iter().enumerate().map(data));
        let (span, mut twin_output) = (function.output.span(), function.output.clone());
        let output = match &function.result {
            Role::Data => types.data(&function.output, false),
            Role::Lent { pointee, .. } => types.data(pointee, !arrays::may_be_part(pointee)),
            Role::Items(item) => {
                let list = types.data(&parse_quote!([#item]), false).slot;
                twin_output = iterators::returned(&twin_output, item, &list);
                Data::known(code!(span, rt => #rt::Captures), span)
            }
            Role::Callable(_) => {
                types.visit_type_mut(&mut twin_output);
                Data::known(code!(span, rt => #rt::Captures), span)
            }
        };
        let mut twin_generics = function.generics.clone();
        let mut twin_inputs: Vec<Type> =
            function.parameters.iter().map(|it| it.ty.clone()).collect();
        for (parameter, ty) in function.parameters.iter().zip(&mut twin_inputs) {
            if parameter.role.callable().is_some() {
                if let Type::BareFn(syn::TypeBareFn { lifetimes, inputs, output, .. }) =
                    &parameter.ty
                {
                    let inputs = inputs.iter().map(|input| &input.ty);
                    *ty = parse_quote!(impl ::core::marker::Copy + #lifetimes ::core::ops::Fn(#(#inputs),*) #output);
                }
                types.visit_type_mut(ty);
            }
        }
        let (mut sources, mut bounded) = (vec![None; parameters.len()], Vec::new());
        for (at, parameter) in function.parameters.iter().enumerate().filter(|it| it.1.is_stepped) {
            let (Role::Items(item), Some(list)) = (&parameter.role, &parameters[at]) else {
                continue;
            };
            let name = iterators::type_parameter(parameter, at, &mut twin_generics);
            if !bounded.contains(&name) {
                iterators::bound_as_source(&mut twin_generics, &name, item, &list.slot);
                bounded.push(name.clone());
            }
            sources[at] = Some(iterators::source(&name, &list.slot));
            twin_inputs[at] = parse_quote!(#name);
        }
        // The closure that a forward twin returns has to list those that it captures.
        if matches!(function.result, Role::Items(_))
            || function.result.callable().is_some() && function.modes > Modes::Reverse
        {
            twin_inputs.iter_mut().for_each(|ty| types::name_lifetimes(ty, &mut twin_generics));
        }
        let is_closure = |ty: &Type| closure_parameter(function, ty).is_some();
        for generic in twin_generics.type_params_mut() {
            let name = &generic.ident;
            if is_closure(&parse_quote!(#name)) {
                types.visit_type_param_mut(generic);
            }
        }
        for predicate in &mut twin_generics.make_where_clause().predicates {
            if matches!(predicate, WherePredicate::Type(it) if is_closure(&it.bounded_ty)) {
                types.visit_where_predicate_mut(predicate);
            }
        }
        let (owner_bounds, own): (Vec<Bound>, Vec<Bound>) =
            bounds::of_function(function).into_iter().partition(|bound| match &function.owner {
                _ if bound.is_on_one_of(&function.generics) => false,
                Some(owner) => match owner.kind {
                    OwnerKind::Inherent => false,
                    OwnerKind::Trait(_) => bound.associated.is_some(),
                    OwnerKind::Implementation | OwnerKind::Standard => true,
                },
                None => false,
            });
        let mut bounds: Vec<WherePredicate> =
            own.into_iter().map(|bound| bound.predicate).collect();
        if function.owner.as_ref().is_some_and(|owner| owner.self_type.is_none()) {
            // This keeps the trait usable as `dyn`.
            bounds.push(parse_quote!(Self: ::core::marker::Sized));
        }
        let aliases = types.aliases.into_iter().collect();
        Signature {
            function,
            bounds,
            owner_bounds,
            parameters,
            sources,
            output,
            twin_generics,
            twin_inputs,
            twin_output,
            aliases,
        }
    }

    /// Whether the result may have a lifetime that is left to elision.
    pub fn may_borrow(&self) -> bool {
        !is_floats(&self.function.output)
    }

    /// The slot of a twin's parameter.
    pub fn slot(&self, position: usize) -> TokenStream {
        let stepped = self.sources[position].as_ref().map(|source| quote!(#source::Slot));
        stepped.unwrap_or_else(|| self.written_slot(position))
    }

    /// That for an argument of the written type.
    pub fn written_slot(&self, position: usize) -> TokenStream {
        let constant = || code!(self.function.ident.span(), rt => #rt::ConstantParameter);
        self.parameters[position].as_ref().map_or_else(constant, |data| data.slot.clone())
    }

    /// The runtime's `ItemSource` for the type parameter `name`, if a stepped parameter has that type.
    pub fn source_named(&self, name: &Ident) -> Option<&TokenStream> {
        let mut sources = self.function.parameters.iter().zip(&self.sources);
        sources.find(|(it, _)| iterator_type(&it.ty) == Some(name))?.1.as_ref()
    }

    /// The function's own type and const parameters, as arguments.
    pub fn generic_arguments(&self) -> Vec<&Ident> {
        types::generic_names(&self.function.generics)
    }

    /// `name: Type` for each parameter, with these types.
    pub fn declarations<'t>(&self, types: impl IntoIterator<Item = &'t Type>) -> Vec<TokenStream> {
        let declare = |(Parameter { ident, role, .. }, ty): (&Parameter, &Type)| {
            let mutability = role.callable().map(|_| quote!(mut));
            quote!(#mutability #ident: #ty)
        };
        self.function.parameters.iter().zip(types).map(declare).collect()
    }

    /// The predicates of `generics` and those that the derivative adds, each with its comma.
    pub fn predicates(&self, generics: &Generics) -> TokenStream {
        let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let predicates = predicates.chain(&self.bounds);
        quote!(#(#predicates,)*)
    }
}

/// The closure that `ty` is the type of, if it is a type parameter that a parameter has.
pub fn closure_parameter<'f>(function: &'f Function, ty: &Type) -> Option<&'f Callable> {
    let name =
        |ty: &Type| if let Type::Path(ty) = ty { ty.path.get_ident().cloned() } else { None };
    let wanted = name(ty)?;
    let mut parameters = function.parameters.iter();
    parameters.find(|it| name(it.data_type()).as_ref() == Some(&wanted))?.role.callable()
}

/// A shared borrow of a parameter's data.
pub fn data_of(parameter: &Parameter) -> TokenStream {
    let ident = &parameter.ident;
    if parameter.passing == Passing::Value { quote!(&#ident) } else { quote!(&*#ident) }
}
