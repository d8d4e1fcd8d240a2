//! The user's type, as the derive needs it. A struct is an enum with one nameless variant.

use super::fields::{Class, Scope};
use super::options::{self, FieldOptions};
use super::spelling::is_numeric;
use crate::errors::Errors;
use crate::names::{self, at, code};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Fields, Generics, Member, Type, Visibility, parse_quote};

pub struct Model {
    pub scope: Scope,
    pub visibility: Visibility,
    pub is_enum: bool,
    /// With `as = Type`, the only field is that representation.
    pub is_wrapper: bool,
    pub add_assign: bool,
    pub variants: Vec<Variant>,
}

pub struct Variant {
    pub name: Option<Ident>,
    pub style: Style,
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Named,
    Tuple,
    Unit,
}

pub struct Field {
    /// Unique within the type.
    pub number: usize,
    pub member: Member,
    pub visibility: Visibility,
    pub ty: Type,
    pub class: Class,
    /// The type of its tangent, without the box.
    pub tangent: TokenStream,
    pub boxed: bool,
}

impl Model {
    pub fn new(input: &DeriveInput, errors: &mut Errors) -> Option<Model> {
        let options = options::of_type(&input.attrs, errors);
        if let Some(packed) = packed(&input.attrs).filter(|_| options.representation.is_none()) {
            let message = "a packed struct, whose fields cannot be borrowed; give it \
                `#[differentiable(as = ..)]`";
            errors.refuse(packed, message);
            return None;
        }
        let name = input.ident.clone();
        let default = || Ident::new(&format!("{}Tangent", name.unraw()), at(name.span()));
        let tangent = options.tangent.unwrap_or_else(default);
        let mut scope = Scope {
            name,
            generics: input.generics.clone(),
            tangent,
            arguments: Vec::new(),
            serde: options.serde.is_some(),
            constants: Vec::new(),
        };

        let mut read = |name, fields: &Fields, errors: &mut Errors| {
            Variant::new(name, fields, &mut scope, errors)
        };
        let mut variants = match (&options.representation, &input.data) {
            (Some(ty), _) => vec![read(None, &Fields::Unnamed(parse_quote!((pub #ty))), errors)],
            (None, Data::Struct(data)) => vec![read(None, &data.fields, errors)],
            (None, Data::Enum(data)) => Vec::from_iter(data.variants.iter().map(|variant| {
                options::of_variant(&variant.attrs, errors);
                read(Some(respanned(&variant.ident)), &variant.fields, errors)
            })),
            (None, Data::Union(data)) => {
                let message = "a union, whose active field is not known; use an enum";
                errors.refuse(data.union_token, message);
                return None;
            }
        };
        let fields = variants.iter_mut().flat_map(|variant| &mut variant.fields);
        for (number, field) in fields.enumerate() {
            field.number = number;
            field.tangent = scope.tangent_of(&field.ty, field.class);
        }
        let is_wrapper = options.representation.is_some();
        Some(Model {
            scope,
            visibility: input.vis.clone(),
            is_enum: !is_wrapper && matches!(input.data, Data::Enum(_)),
            is_wrapper,
            add_assign: options.add_assign,
            variants,
        })
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.variants.iter().flat_map(Variant::live)
    }

    /// Whether a field may hold the type itself, if only through another.
    pub fn may_nest(&self) -> bool {
        self.fields().any(|field| !is_numeric(&field.ty))
    }

    /// The body of a method that calls itself on each field.
    pub fn walk(&self, body: TokenStream) -> TokenStream {
        let tangent = self.scope.tangent_type();
        match self.may_nest() {
            true => {
                code!(Span::call_site(), rt => #rt::with_stack_for::<#tangent, _>(move || { #body }))
            }
            false => body,
        }
    }

    /// The generics of an impl for the user's type, in which each generic field has `bound`.
    /// The tangents are parameters too, since a field's type may be private.
    pub fn generics(&self, bound: &TokenStream) -> Generics {
        let mut generics = self.scope.generics.clone();
        let rt = names::runtime(Span::call_site());
        for (ty, tangent) in self.scope.arguments.iter().zip(self.scope.parameters()) {
            generics.params.push(parse_quote!(#tangent: #rt::Tangent));
            let predicate = parse_quote!(#ty: #rt::Differentiable<Tangent = #tangent> + #bound);
            generics.make_where_clause().predicates.push(predicate);
        }
        generics
    }

    /// The parameters of the tangent type, with their bounds, each followed by a comma.
    pub fn tangent_generics(&self) -> TokenStream {
        let (rt, parameters) = (names::runtime(Span::call_site()), self.scope.parameters());
        quote!(#(#parameters: #rt::Tangent,)*)
    }
}

impl Variant {
    fn new(name: Option<Ident>, written: &Fields, scope: &mut Scope, errors: &mut Errors) -> Self {
        let fields = written.iter().zip(written.members()).map(|(field, mut member)| {
            let FieldOptions { skip, boxed } = options::of_field(&field.attrs, errors);
            let ty = scope.without_self(&field.ty);
            let class = if skip { Class::Skipped } else { scope.classify(&ty) };
            if class == Class::Generic {
                scope.collect_arguments(&ty);
            }
            if let Member::Named(name) = &mut member {
                *name = respanned(name);
            }
            let boxed = !skip && (boxed || scope.needs_box(&ty));
            let visibility = field.vis.clone();
            Field { number: 0, member, visibility, ty, class, tangent: TokenStream::new(), boxed }
        });
        let style = match written {
            Fields::Named(_) => Style::Named,
            Fields::Unnamed(_) => Style::Tuple,
            Fields::Unit => Style::Unit,
        };
        Variant { name, style, fields: fields.collect() }
    }

    /// The variant of an enum's tangent that is the zero of every other.
    pub fn zero() -> Self {
        let name = Ident::new("__LazyZero", at(Span::call_site()));
        Variant { name: Some(name), style: Style::Unit, fields: Vec::new() }
    }

    /// The fields that have a derivative.
    pub fn live(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| field.class != Class::Skipped)
    }

    /// The fields of the tangent: a skipped one stays if it holds a position.
    pub fn stored(&self) -> impl Iterator<Item = &Field> {
        let holds_position = self.style == Style::Tuple;
        self.fields.iter().filter(move |field| holds_position || field.class != Class::Skipped)
    }

    pub fn path(&self, ty: impl ToTokens) -> TokenStream {
        let name = self.name.iter();
        quote!(#ty #(::#name)*)
    }

    /// Binds each live field of `ty` to its local of this `role`.
    pub fn pattern(&self, ty: impl ToTokens, role: &str) -> TokenStream {
        let (path, members) = (self.path(ty), self.live().map(|field| &field.member));
        let locals = self.live().map(|field| field.local(role));
        code!(Span::call_site() => #path { #(#members: #locals,)* .. })
    }

    /// Builds a tangent from an expression for each live field.
    pub fn literal(&self, ty: impl ToTokens, value: impl Fn(&Field) -> TokenStream) -> TokenStream {
        let (path, members) = (self.path(ty), self.stored().map(|field| &field.member));
        let values = self.stored().map(|field| match (field.class, value(field)) {
            (Class::Skipped, _) => quote!(()),
            (_, value) if field.boxed => code!(field.span(), rt => #rt::Box::new(#value)),
            (_, value) => value,
        });
        code!(Span::call_site() => #path { #(#members: #values,)* })
    }

    pub fn zeros(&self) -> TokenStream {
        self.literal(quote!(Self), |field| code!(field.span(), rt => #rt::Tangent::lazy_zero()))
    }
}

impl Field {
    pub fn span(&self) -> Span {
        self.ty.span()
    }

    pub fn local(&self, role: &str) -> Ident {
        names::numbered(role, self.number, self.span())
    }

    /// The tangent that the local of this `role`, a reference into a tangent, points at.
    pub fn place(&self, role: &str) -> TokenStream {
        let (local, unbox) = (self.local(role), self.boxed.then(|| quote!(*)));
        quote!(#unbox *#local)
    }

    /// A const argument that says whether the field is differentiable. One that is not has been
    /// reported, and is taken as skipped so that nothing else fails.
    pub fn answer(&self) -> TokenStream {
        match self.class {
            Class::Skipped => quote!(false),
            Class::Concrete => {
                Ident::new(&format!("__PB_FIELD{}", self.number), at(self.span())).to_token_stream()
            }
            Class::Primitive | Class::Generic => quote!(true),
        }
    }
}

fn packed(attributes: &[Attribute]) -> Option<&Attribute> {
    attributes.iter().find(|attribute| {
        attribute.path().is_ident("repr")
            && attribute.to_token_stream().to_string().contains("packed")
    })
}

/// Lints pass over a name that is the macro's own.
fn respanned(name: &Ident) -> Ident {
    let mut name = name.clone();
    name.set_span(at(name.span()));
    name
}
