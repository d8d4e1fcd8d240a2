//! Names, and the calls of closures and of the functions that the attribute can see.

use super::value::{Outer, Source, Value};
use super::{Evaluator, Frame, Outcome};
use crate::errors::Errors;
use crate::hir::shapes::is_place;
use crate::hir::{self, Expr, ExprClosure, ExprMethodCall, ExprPath, Pat};
use crate::lanes::program::Kind;
use crate::lanes::shape::{Shape, constant};
use crate::library::operators::{self, Operator};
use crate::library::{Name, Receiver, paths};
use crate::syntax::options::{Options, take_skip};
use crate::syntax::roles::{returned, type_arguments};
use crate::syntax::scope::{Declaration, Definition, Key, Scope};
use crate::syntax::types::generic_names;
use crate::types::library_name;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::collections::HashMap;
use std::mem;
use std::rc::Rc;
use syn::{FnArg, ImplItem, Member, ReturnType, Type};

impl Evaluator<'_> {
    pub(super) fn path(&mut self, expr: &Expr, path: &ExprPath) -> Outcome {
        if let Some(binding) = path.variable {
            let captured = self.captured.get(&binding).filter(|_| self.frame.generics.is_none());
            return match self.frame.variables.get(&binding).or(captured) {
                Some(value) => Ok(value.clone()),
                None => self.capture(expr, path),
            };
        }
        let (scope, first) =
            (self.frame.scope.clone(), path.path.segments.first().map(|it| &it.ident));
        let generics = self.frame.generics.as_deref().unwrap_or(&self.around.generics);
        if first.is_some_and(|it| generics.contains(it)) {
            if self.frame.generics.is_some() {
                return self.stop("lanes do not support a generic helper");
            }
            let place = path.to_token_stream();
            let source = Source::constant(place, false);
            return Ok(Value::Outer(Outer { source, shape: Shape::Unseen }));
        }
        let Some((Declaration::Value(ty, value), home)) = self.declared(path, &scope) else {
            return Ok(Value::Item(Rc::new(path.clone()), scope));
        };
        let shape = Shape::of(&ty, &home);
        if let (Shape::Int(ty), Some(value)) =
            (&shape, value.as_ref().and_then(|it| constant(it, &home)))
        {
            return Ok(Value::Int(self.program.int(value), *ty));
        }
        match (self.item_place(path, &scope), value.as_deref()) {
            // One that is declared in a body has no name beside the kernel.
            (Err(_), Some(syn::Expr::Lit(it))) => {
                self.literal(&it.lit).and_then(|it| self.shaped(it, &shape))
            }
            (place, _) => Ok(Value::Outer(Outer { source: Source::constant(place?, true), shape })),
        }
    }

    /// The type that a path of two names starts with.
    fn owner(path: &ExprPath, scope: &Scope) -> Option<Shape> {
        let owner = paths::owner(&path.path)
            .filter(|_| path.path.segments.len() == 2 && path.qself.is_none())?;
        Some(Shape::of(&syn::parse_quote!(#owner), scope))
    }

    fn declared(&self, path: &ExprPath, scope: &Scope) -> Option<(Declaration, Scope)> {
        let name = paths::last_name(&path.path)?;
        match Self::owner(path, scope) {
            Some(Shape::Struct(owner)) => Self::associated(&owner.name, name, scope),
            _ if path.path.segments.len() > 1 || path.qself.is_some() => None,
            _ => scope
                .find(&Key::Value(name.to_string()))
                .map(|(it, home)| (it.clone(), home.clone())),
        }
    }

    fn associated(
        owner: &syn::Ident,
        name: &syn::Ident,
        scope: &Scope,
    ) -> Option<(Declaration, Scope)> {
        let (found, home) = scope.find(&Key::Value(format!("{owner}::{name}")))?;
        Some((found.clone(), home.of_owner(&owner.to_string())))
    }

    /// How an item that is named in `scope` is spelled beside the loop.
    pub(super) fn item_place(&self, path: &ExprPath, scope: &Scope) -> Outcome<TokenStream> {
        let (Some(first), Some(last)) = (path.path.segments.first(), path.path.segments.last())
        else {
            return self.unsupported();
        };
        if let Some(shape @ Shape::Struct(owner)) = &Self::owner(path, scope)
            && shape.is_named_in(&self.around.scope)
        {
            let owner = &owner.name;
            return Ok(quote!(#owner::#last));
        }
        // `None` or a generic function would have no type by itself.
        if last.ident.to_string().contains(char::is_lowercase) {
            return self.stop("lanes support only numbers here");
        }
        let space = if path.path.segments.len() == 1 { Key::Value } else { Key::Type };
        let key = space(first.ident.to_string());
        let is_plain = path.qself.is_none()
            && first.ident != "Self"
            && path.path.segments.iter().all(|it| it.arguments.is_none());
        if scope.agrees_with(&self.around.scope, &key) && is_plain {
            Ok(path.to_token_stream())
        } else {
            self.stop("lanes cannot name this item")
        }
    }

    pub(super) fn closure(&mut self, closure: &ExprClosure) -> Outcome {
        let is_copied = |it: &Expr| {
            let place = it
                .variable()
                .and_then(|it| self.frame.variables.get(&it).or(self.captured.get(&it)));
            closure.capture.is_some() && place.is_some_and(Value::is_mutable)
        };
        if closure.body.any(is_copied) || closure.asyncness.is_some() {
            return self.stop("a `move` closure copies a variable that changes");
        }
        Ok(Value::Closure(Rc::new((closure.clone(), self.frame.clone()))))
    }

    pub(super) fn call(&mut self, function: &Value, arguments: Vec<Value>) -> Outcome {
        match &self.peeled(function)? {
            Value::Closure(parts) => {
                let (closure, frame) = &**parts;
                self.enter(frame.clone(), &closure.inputs, arguments, &closure.output, |this| {
                    this.body(&closure.body)
                })
            }
            Value::Item(path, scope) => self.call_item(path, scope, arguments),
            _ => self.stop("it calls a closure from outside the loop; write the closure inside it"),
        }
    }

    fn enter(
        &mut self,
        frame: Frame,
        parameters: &[Pat],
        arguments: Vec<Value>,
        output: &ReturnType,
        body: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let written = match output {
            ReturnType::Type(_, ty) => Some(Shape::of(ty, &frame.scope)),
            ReturnType::Default => None,
        };
        let outer = (
            mem::replace(&mut self.frame, frame),
            mem::take(&mut self.loops),
            self.expected.take(),
        );
        for (parameter, argument) in parameters.iter().zip(arguments) {
            self.bind(parameter, argument)?;
        }
        self.expected = written.clone();
        let mut value = body(self)?;
        if let Some(shape) = written {
            value = self.shaped(value, &shape)?;
        }
        (self.frame, self.loops, self.expected) = outer;
        Ok(value)
    }

    fn call_item(&mut self, path: &ExprPath, scope: &Scope, arguments: Vec<Value>) -> Outcome {
        let declared = self.declared(path, scope);
        if let Some((Declaration::Function(definition), home)) = &declared {
            return self.inline(definition, home, arguments);
        }
        if let Some(result) = self.nested(path, scope, &arguments) {
            return result;
        }
        if let Shape::Struct(made) =
            Shape::of(&syn::TypePath { qself: None, path: path.path.clone() }.into(), scope)
        {
            return self.construct(
                made,
                arguments.into_iter().enumerate().map(|(at, it)| (Member::from(at), it)).collect(),
            );
        }
        let in_library = |module| {
            paths::owner_name(&path.path) == module
                && (path.path.segments.len() == 2 || paths::is_standard(&path.path))
        };
        match (Self::owner(path, scope), path.name, &arguments[..]) {
            (Some(float @ Shape::Float(_)), Name::from, [number]) => self.cast(number, &float),
            (Some(float @ Shape::Float(_)), name, [receiver, rest @ ..]) => {
                let receiver = self.shaped(receiver.clone(), &float)?;
                self.number_method(&receiver, name, rest)
            }
            (_, Name::new, []) | (_, Name::with_capacity, [_])
                if in_library(Name::Vec) && scope.find(&Key::Type("Vec".into())).is_none() =>
            {
                let (vector, mut owner) = (self.empty_vector()?, path.path.clone());
                owner.segments.pop();
                owner.segments.pop_punct();
                match Shape::of(&syn::TypePath { qself: None, path: owner }.into(), scope) {
                    Shape::Unseen => Ok(vector),
                    written => self.shaped(vector, &written),
                }
            }
            (_, Name::from_fn, [function]) if in_library(Name::array) => {
                Ok(Value::Generated(Rc::new(function.clone()), self.steps))
            }
            // Its argument is varied or the call changes nothing, and then the function proves its name.
            (_, Name::stop_gradient, [value]) if library_name(&path.path).is_some() => {
                self.detached(value)
            }
            _ => {
                let name = path.path.to_token_stream().to_string().replace(' ', "");
                self.stop(match paths::is_standard(&path.path) || in_library(Name::mem) {
                    true => format!("lanes do not support `{name}`"),
                    false => format!(
                        "the attribute cannot see `{name}`; put both in a module that has the attribute"
                    ),
                })
            }
        }
    }

    pub(super) fn inline(
        &mut self,
        definition: &Definition,
        home: &Scope,
        mut arguments: Vec<Value>,
    ) -> Outcome {
        let (Definition { attributes, signature, block }, mut errors) =
            (definition, Errors::default());
        let options = Options::take(&mut attributes.clone(), &mut errors);
        if options.replaces_body()
            || options.skip
            || signature.unsafety.is_some()
            || arguments.len() != signature.inputs.len()
        {
            return self
                .stop(format!("`{}` has a rule of its own, or is skipped", signature.ident));
        }
        let mut parameters = Vec::new();
        for (input, argument) in signature.inputs.iter().zip(&mut arguments) {
            let (mut pattern, ty, attributes): (Pat, _, _) = match input {
                FnArg::Receiver(it) => (syn::Ident::from(it.self_token).into(), &it.ty, &it.attrs),
                FnArg::Typed(it) => ((*it.pat).clone().into(), &it.ty, &it.attrs),
            };
            if let (FnArg::Receiver(receiver), Pat::Ident(name)) = (input, &mut pattern) {
                name.mutability = receiver.mutability.filter(|_| receiver.reference.is_none());
            }
            let is_named =
                |wrt: &Vec<_>| pattern.bindings().iter().any(|it| wrt.contains(&it.ident));
            if take_skip(&mut attributes.clone(), &mut errors)
                || !options.wrt.as_ref().is_none_or(is_named)
            {
                *argument = self.detached(argument)?;
            }
            pattern.ascribe(ty);
            parameters.push(pattern);
        }
        let mut body = hir::Body { parameters, block: block.clone().into(), bindings: 0 };
        if body.renew(&mut errors).is_none() {
            return self.unsupported();
        }
        let lengths = self.lengths_of(signature, &arguments);
        let is_open = |name: &syn::Ident| lengths.iter().all(|it| it.ident != *name);
        let generics = Some(
            generic_names(&signature.generics)
                .into_iter()
                .filter(|it| is_open(it))
                .cloned()
                .collect(),
        );
        let scope = home
            .hiding(&signature.generics)
            .inside(&Vec::from_iter(lengths.into_iter().map(syn::Item::Const)));
        let frame = Frame { variables: HashMap::new(), scope, generics };
        self.enter(frame, &body.parameters, arguments, &signature.output, |this| {
            this.outermost_block(&body.block)
        })
    }

    /// A constant for each generic parameter that is the length of an array among the `arguments`.
    fn lengths_of(
        &mut self,
        signature: &syn::Signature,
        arguments: &[Value],
    ) -> Vec<syn::ItemConst> {
        let mut length_of = |(input, argument): (&FnArg, &Value)| {
            let FnArg::Typed(typed) = input else { return None };
            let ty = if let Type::Reference(it) = &*typed.ty { &it.elem } else { &typed.ty };
            let Type::Array(syn::TypeArray { len: syn::Expr::Path(name), .. }) = &**ty else {
                return None;
            };
            let name =
                &signature.generics.const_params().find(|it| name.path.is_ident(&it.ident))?.ident;
            let length = self.sequence(argument).and_then(|it| self.length(&it)).ok()?;
            let length = proc_macro2::Literal::i64_unsuffixed(self.program.constant(length)?);
            Some(syn::parse_quote!(const #name: usize = #length;))
        };
        signature.inputs.iter().zip(arguments).filter_map(&mut length_of).collect()
    }

    pub(super) fn method(&mut self, call: &ExprMethodCall) -> Outcome {
        let place = self.place(&call.receiver)?;
        let target = self.peeled(&place)?;
        if let Some(owner) = target.as_struct() {
            let rivals = owner.scope.trait_methods().any(|(_, it, _)| it.sig.ident == call.method);
            let found =
                Self::associated(&owner.name, &call.method, &owner.scope).filter(|_| !rivals);
            let Some((Declaration::Function(definition), home)) = found else {
                return self.stop(format!("the attribute cannot see the method `{}`", call.method));
            };
            let receiver = match definition.signature.receiver() {
                Some(it) if it.colon_token.is_some() => return self.unsupported(),
                Some(it) if it.reference.is_none() => self.taken(&target)?,
                Some(it)
                    if it.mutability.is_some()
                        && !is_place(&call.receiver)
                        && !place.is_reference() =>
                {
                    self.own(&target, self.program.current)?.borrowed()
                }
                _ => target.borrowed(),
            };
            let arguments = [receiver].into_iter().chain(self.values(&call.args)?).collect();
            return self.inline(&definition, &home, arguments);
        }
        let is_table =
            matches!(target, Value::Item(..)) && call.name.signature(Receiver::Slice).is_some();
        let is_sequence = target.is_sequence() || is_table;
        let receiver = match place.is_reference() {
            true if !is_sequence => self.load(&target)?.borrowed(),
            _ if is_sequence && !call.consumes() && call.name != Name::into_iter => place.clone(),
            _ if is_place(&call.receiver) => self.taken(&place)?,
            _ => place.clone(),
        };
        let arguments = self.values(&call.args)?;
        match (&receiver, call.name) {
            (Value::Items(items), _) => self.iterator_method(items.clone(), call, &arguments),
            (_, Name::into_iter) => self.items(receiver).map(Value::Items),
            (_, Name::clone) if matches!(target, Value::Buffer(..)) => self.load(&target),
            _ if is_sequence => self.sequence_method(&receiver, call, &arguments),
            _ => self.number_method(&receiver, call.name, &arguments),
        }
    }

    /// An operator that an `impl` in sight gives a struct.
    pub(super) fn overloaded(&mut self, operator: Operator, operands: Vec<Value>) -> Outcome {
        let (scope, mut found) = (self.frame.scope.clone(), Vec::new());
        for (block, method, home) in scope.trait_methods() {
            let Some((_, of_trait, _)) = block
                .trait_
                .as_ref()
                .filter(|it| operators::of_trait(paths::name(&it.1)) == Some(operator))
            else {
                continue;
            };
            let home = home.hiding(&block.generics).of_self(&block.self_ty);
            let assigned: Type = {
                let this = &block.self_ty;
                syn::parse_quote!(&mut #this)
            };
            let left =
                if matches!(operator, Operator::Assigning(_)) { &assigned } else { &block.self_ty };
            let types = [left, type_arguments(of_trait).next().unwrap_or(&block.self_ty)];
            if operands
                .iter()
                .zip(types)
                .all(|(operand, ty)| self.has_shape(operand, &Shape::of(ty, &home)))
            {
                found.push((block, method, home));
            }
        }
        let [(block, method, home)] = &found[..] else {
            return self.stop("the attribute cannot see this operator");
        };
        let mut signature = method.sig.clone();
        let output = block
            .items
            .iter()
            .find_map(|it| if let ImplItem::Type(it) = it { Some(&it.ty) } else { None });
        if let (Type::Path(it), Some(output)) = (returned(&signature.output), output)
            && it.path.segments.len() == 2
        {
            signature.output = syn::parse_quote!(-> #output);
        }
        let attributes = [&block.attrs[..], &method.attrs].concat();
        self.inline(
            &Definition { attributes, signature, block: method.block.clone() },
            home,
            operands,
        )
    }

    fn has_shape(&mut self, value: &Value, shape: &Shape) -> bool {
        match (shape, value) {
            (Shape::Ref(shape), _) => {
                self.pointee(value).is_ok_and(|it| self.has_shape(&it, shape))
            }
            (Shape::Struct(it), _) => value.as_struct().is_some_and(|own| own.name == it.name),
            (Shape::Float(_), Value::Variable(it, _)) => {
                self.program.variables[it.0].0 == Kind::Float
            }
            (Shape::Float(float), _) => {
                *float == self.program.float
                    && (matches!(value, Value::Float(_)) || value.is_unseen())
            }
            _ => false,
        }
    }
}
