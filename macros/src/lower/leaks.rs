//! Has rustc confirm that a call which runs as it was written cannot keep a varied value.

use super::Lowering;
use crate::activity::{Leak, Part, Store};
use crate::hir::shapes::{self, anchor, unborrowed};
use crate::hir::{Expr, ExprCall, ExprMethodCall, ExprPath};
use crate::library::{Fact, Method, Name, paths, spelling};
use crate::names::{self, code};
use crate::syntax::{Function, Parameter, types};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{GenericArgument, Generics, PathArguments, Type};

impl Lowering<'_> {
    /// A statement that never runs.
    pub(super) fn leak(&self, expr: &Expr, leak: &Leak) -> TokenStream {
        let span = anchor(expr);
        let (rt, state) = (names::runtime(span), names::local("leak", span));
        let carries = match &leak.carriers {
            Some(places) => {
                code!(span => #rt::Shut #(.and(#rt::question(&#places).holds_floats()))*)
            }
            None => code!(span => #rt::Open),
        };
        let has_no_derivative = match expr {
            Expr::MethodCall(call) => self.is_unannotated_method(call),
            Expr::Call(call) => match &*call.func {
                Expr::Path(path) if self.facts.variable(&call.func).is_none() => {
                    Vec::from_iter(is_unannotated_function(path, span))
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        let is_plain = !self.facts.is_active(expr);
        let stores = leak.stores.iter().chain(leak.statics.iter().filter(|_| is_plain));
        let mut checks = Vec::from_iter(stores.map(|store| self.keeps_nothing(&state, store)));
        let (unannotated, callee) = (names::local("plain", span), called_name(expr));
        // An annotated callee is known by its name to have a plain call that may store.
        let from_callee = |leak: TokenStream, known: TokenStream, span: Span| {
            let key = names::name_key(callee?);
            let case = code!(span, rt => (#leak, #known, &#rt::Statics, #rt::Field::<#key>));
            Some(code!(span, rt => #rt::recalls_nothing(#rt::reading(#case).finds_handed());))
        };
        for &(span, ref function) in &leak.recalls {
            let unless = function.as_ref().and_then(|it| is_unannotated_function(it, span));
            let unless = unless.map(|it| code!(span => .only_if(#it)));
            let state = names::local("leak", span);
            checks
                .extend(is_plain.then(|| code!(span, rt => #rt::recalls_nothing(#state #unless);)));
            checks.extend(from_callee(
                quote!(#carries #unless),
                code!(span, rt => #rt::Shared),
                span,
            ));
        }
        checks.extend(
            leak.statics.iter().filter_map(|it| from_callee(carries.clone(), sharing(it), it.span)),
        );
        checks.extend(leak.sources.iter().map(|it| self.reads_nothing(quote!(#unannotated), it)));
        for store in &leak.aliased {
            let mut store = store.clone();
            if let Some(literal) = self.literal_around(expr, &store) {
                (store.place, store.field) = (literal.clone(), None);
            }
            checks.push(self.reads_nothing(code!(span => #rt::Open), &store));
        }
        code!(span => if false {
            loop {}
            use #rt::{Borrower as _, FindsHanded as _, Iterable as _, Unanswered as _};
            let #unannotated = #rt::Open #(.only_if(#has_no_derivative))*;
            let #state = #carries.only_if(#unannotated);
            #(#checks)*
        })
    }

    /// The argument of `call` that puts `store` in a type of the user's.
    fn literal_around<'e>(&self, call: &'e Expr, store: &Store) -> Option<&'e Expr> {
        let (Expr::Call(ExprCall { args, .. }) | Expr::MethodCall(ExprMethodCall { args, .. })) =
            call
        else {
            return None;
        };
        let argument = args.iter().find(|it| Some(self.facts.nodes(it).start) == store.operand)?;
        let value = unborrowed(argument);
        let is_users = match value {
            Expr::Call(_) => called_name(value).is_some_and(|it| {
                spelling::is_capitalised(it)
                    && !matches!(Name::of(it), Name::Some | Name::Ok | Name::Err)
            }),
            _ => matches!(value, Expr::Struct(_)),
        };
        (is_users && self.can_repeat(value)).then_some(value)
    }

    /// No function may have handed `source` to a plain call, alone or as a field of its variable.
    fn reads_nothing(&self, leak: TokenStream, source: &Store) -> TokenStream {
        let &Store { ref place, span, variable, ref field, .. } = source;
        let (name, known) = (&self.facts.variables[variable].ident, sharing(source));
        let in_variable = field.as_ref().map(|field| {
            let key = names::member_key(field);
            code!(span, rt => &#name, #rt::Field::<#key>)
        });
        let (rt, alone) = (names::runtime(span), code!(span, rt => &#place, #rt::AnyPart));
        let parts = [alone].into_iter().chain(in_variable);
        code!(span => #(#rt::reads_nothing(#rt::reading((#leak, #known, #parts)).finds_handed());)*)
    }

    /// A rule says nothing of what its function leaves in a constant argument, unless that has `skip`.
    pub(super) fn stores_of_rule(&self) -> TokenStream {
        let all = self.function.parameters.iter().zip(&self.facts.parameters);
        let constants = Vec::from_iter(all.filter(|(it, _)| !it.varied && !it.is_skipped));
        let parts = constants.iter().map(|&(_, &parameter)| Part { parameter, fields: Vec::new() });
        let mut checks = self.handover(&Vec::from_iter(parts));
        for (Parameter { ident, ty, .. }, _) in constants {
            checks.extend(code!(ty.span(), rt => {
                use #rt::Unanswered as _;
                #rt::outside_rule(#rt::question(&#ident).contents());
            }));
        }
        quote!(if false { #checks })
    }

    /// The impls that tell other functions what the plain calls of this one may store in.
    pub(super) fn handover(&self, parts: &[Part]) -> TokenStream {
        let (span, Function { ident, parameters, owner, .. }) = (Span::call_site(), self.function);
        let (rt, site) = (names::runtime(span), Ident::new("__PbSite", names::at(span)));
        let mut code = TokenStream::new();
        let (in_scope, none) = (self.function.generics_in_scope(), Generics::default());
        if self.facts.handover.statics {
            let key = names::name_key(ident);
            code.extend(code!(span => {
                struct #site;
                impl #rt::Handed<#site, #rt::Field<#key>> for #rt::Statics {}
            }));
        }
        let own = owner.as_ref().and_then(|it| Some((it.self_type.as_ref()?, &it.generics)));
        for Part { parameter, fields } in parts {
            let at = self.facts.parameters.iter().position(|it| it == parameter);
            let Some(written) = at.map(|at| &parameters[at].ty) else { continue };
            for path in users_types(written) {
                let fields = if std::ptr::eq(path, pointee(written)) { &fields[..] } else { &[] };
                let is_self = matches!(path, Type::Path(it) if it.path.is_ident("Self"));
                let (ty, generics) = own.filter(|_| is_self).unwrap_or((path, &none));
                let (ty, generics, may_share) = if !types::is_generic(ty, &in_scope) {
                    let ty = types::with_lifetimes(ty, "'static");
                    let (ty, whole) = (
                        code!(span => #rt::Static<fn(&()) -> *const #ty>),
                        names::local("whole", span),
                    );
                    let test = code!(span => #rt::may_share(|#whole: &#ty| #rt::tiers(&#whole #(.#fields)*).sharing()));
                    (ty, &none, test)
                } else if is_self && names_all(ty, generics) && fields.is_empty() {
                    (quote!(#ty), generics, quote!(true))
                } else {
                    continue;
                };
                let (all, bounds) = (Vec::from_iter(&generics.params), &generics.where_clause);
                let impls = match fields.first().map(names::member_key) {
                    Some(key) => code!(span =>
                        const __PB_SHARES: ::core::primitive::bool = #may_share;
                        impl #rt::Handed<#site, #rt::Field<#key>, __PB_SHARES> for #ty {}
                        impl #rt::Handed<#site, #rt::AnyPart, __PB_SHARES> for #ty {}
                    ),
                    None => code!(span =>
                        impl<#(#all,)* __PbKey> #rt::Handed<#site, __PbKey> for #ty #bounds {}
                    ),
                };
                code.extend(code!(span => { struct #site; #impls }));
            }
        }
        code
    }

    /// Nothing is asked of `store` if `leak` is shut.
    fn keeps_nothing(&self, leak: &Ident, store: &Store) -> TokenStream {
        let &Store { span, variable, is_strict, .. } = store;
        let (variable, known) = (&self.facts.variables[variable], sharing(store));
        let is_generic = self.function.generics_in_scope().type_params().next().is_some()
            || self.function.owner.as_ref().is_some_and(|owner| owner.self_type.is_none());
        let (may_borrow, case) = (variable.form.is_mutable(), names::local("case", span));
        let demand = match is_strict {
            true => quote!(Strict),
            false => quote!(Lenient::<#may_borrow, #is_generic>),
        };
        code!(span, rt => {
            let #case = (#leak, #known, #rt::#demand);
            #rt::keeps_nothing(#case);
        })
    }

    /// Each is shut if the method is one whose code has been checked, or is a library's.
    fn is_unannotated_method(&self, call: &ExprMethodCall) -> Vec<TokenStream> {
        let ExprMethodCall { receiver, method, .. } = call;
        if !self.can_repeat(receiver) {
            return Vec::new();
        }
        let span = method.span();
        let (step, fallback) =
            (names::local("step", span), Ident::new("__PbLacks", names::at(span)));
        let annotated = |companion: Ident| {
            code!(span, rt => {
                use #rt::steps::*;
                trait #fallback { fn #companion(self: &mut Self) -> #rt::Lacking { loop {} } }
                impl<__PbAny: ?::core::marker::Sized> #fallback for __PbAny {}
                let #step = #rt::first_step(&(#receiver));
                (*#step.place()).#companion().is_unannotated()
                    .only_if((*#step.next_step().place()).#companion().is_unannotated())
            })
        };
        let is_known = !matches!(self.facts.method(call), Method::Unknown | Method::Interior)
            || call.is_of_iterators();
        let of_container =
            is_known.then(|| code!(span, rt => #rt::question(&(#receiver)).unless_container()));
        let root = self.facts.variable(shapes::root(receiver));
        let mut parameters = self.function.parameters.iter().zip(&self.facts.parameters);
        let is_bounded = parameters.any(|(it, &id)| it.abstract_type && Some(id) == root);
        let bounded = is_bounded.then(|| names::bounded_receiver(method));
        let companions = [names::receiver(method)].into_iter().chain(bounded);
        let of_float = Name::of(method)
            .is_float_method()
            .then(|| code!(span, rt => #rt::question(&(#receiver)).unless_float()));
        companions.map(annotated).chain(of_container).chain(of_float).collect()
    }
}

/// Whether an `impl` for `ty` can have these parameters.
fn names_all(ty: &Type, generics: &Generics) -> bool {
    let (heads, needed) = (types::heads(ty), types::generic_names(generics));
    matches!(ty, Type::Path(it) if it.qself.is_none())
        && heads.first().is_some_and(|it| *it != "Self" && !needed.contains(it))
        && needed.iter().all(|it| heads.contains(it))
}

fn sharing(&Store { ref place, span, .. }: &Store) -> TokenStream {
    code!(span, rt => #rt::tiers(&#place).sharing())
}

fn called_name(call: &Expr) -> Option<&Ident> {
    match call {
        Expr::MethodCall(call) => Some(&call.method),
        Expr::Call(call) if let Expr::Path(it) = &*call.func => paths::last_name(&it.path),
        _ => None,
    }
}

/// The type whose fields a value of `ty` has.
fn pointee(ty: &Type) -> &Type {
    match types::bare(ty) {
        Type::Reference(borrow) => pointee(&borrow.elem),
        Type::Path(it)
            if let Some(last) = it.path.segments.last()
                && Name::of(&last.ident).is(Fact::Pointer)
                && let PathArguments::AngleBracketed(all) = &last.arguments
                && let Some(GenericArgument::Type(inner)) = all.args.first() =>
        {
            pointee(inner)
        }
        ty => ty,
    }
}

/// The types that `ty` holds in references, tuples and the standard library's containers.
fn users_types(ty: &Type) -> Vec<&Type> {
    struct Finder<'t>(Vec<&'t Type>);
    impl<'t> syn::visit::Visit<'t> for Finder<'t> {
        fn visit_type(&mut self, ty: &'t Type) {
            match ty {
                Type::Path(it) if !paths::name(&it.path).is_standard_type() => {
                    self.0.extend((!types::has_impl_trait(ty) && it.qself.is_none()).then_some(ty));
                }
                Type::ImplTrait(_) | Type::TraitObject(_) | Type::BareFn(_) => {}
                _ => syn::visit::visit_type(self, ty),
            }
        }
    }
    let mut finder = Finder(Vec::new());
    syn::visit::Visit::visit_type(&mut finder, ty);
    finder.0
}

/// Shut if the function has a struct beside it.
fn is_unannotated_function(path: &ExprPath, span: Span) -> Option<TokenStream> {
    let is_free = !path.is_associated()
        && !paths::is_constructor(&path.path)
        && !paths::is_standard(&path.path)
        && !paths::may_be_entry_point(&path.path);
    let (bare, callee) = (paths::imported(&path.path), Ident::new("__PbCallee", names::at(span)));
    is_free.then(|| {
        code!(span, rt => {
            type #callee = #rt::NoCompanion;
            { use #bare as #callee; #rt::about::<#callee>().is_unannotated() }
        })
    })
}
