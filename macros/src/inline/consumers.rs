//! What ends a chain: `sum`, `fold`, `collect` and their kin.

use super::Inliner;
use super::chain::{Chain, Stage};
use super::loops::State;
use super::pacing::Pull;
use super::substitution::replaced;
use crate::hir::shapes::{closure_within, is_place, plain_root};
use crate::hir::{Expr, ExprCall, ExprMethodCall};
use crate::library::{Fact, Name, Wrapper};
use crate::names::{self, code};
use crate::syntax::types::{self, is_map_type};
use crate::types::{Sequence, Ty};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{GenericArgument, Lifetime, Type};

/// The statements before the loop, what each item does, and the value after.
type Plan = (TokenStream, TokenStream, TokenStream);

/// The names that a plan shares with the loop.
struct Frame {
    span: Span,
    item: TokenStream,
    result: TokenStream,
    other: TokenStream,
    /// The block that gives the consumer's value.
    done: Lifetime,
}

impl Inliner<'_> {
    /// `f().map(..).sum()`, in which the constant `f()` may be an iterator or an array. Either
    /// gives the same total as an iterator over its items, which has to be told its type.
    fn total_of_constants(&self, call: &ExprMethodCall) -> Option<TokenStream> {
        let Expr::MethodCall(map) = &*call.receiver else { return None };
        let ExprMethodCall { receiver: source, method, args, .. } = map;
        let is_total = matches!(call.name, Name::sum | Name::product)
            && call.args.is_empty()
            && map.name == Name::map;
        let is_call = matches!(**source, Expr::Call(_) | Expr::MethodCall(_));
        let is_unknown =
            is_call && !self.facts.is_active(source) && self.facts.types.sort(source).is_none();
        let total = &call.method;
        (is_total && is_unknown).then(
            || code!(method.span() => (#source).items_of_total().fuse().#method(#(#args),*).#total()),
        )
    }

    pub(super) fn consumer(&mut self, expr: &Expr, call: &ExprMethodCall) -> Option<TokenStream> {
        let expected = self.facts.types.expected(expr).cloned();
        let (name, span) = (call.name, call.method.span());
        let arguments = Vec::from_iter(&call.args);
        let (items, others) = match (name, &arguments[..]) {
            (Name::extend, [items]) => (*items, &[][..]),
            _ if !call.name.is(Fact::Consumer) => return None,
            (_, others) => (&*call.receiver, others),
        };
        let Some(mut chain) = self.chain(items) else {
            return expected.and(self.total_of_constants(call));
        };
        if is_place(items)
            && (name == Name::next || name == Name::next_back && !self.is_written_out(items))
        {
            return None;
        }
        if is_place(items) && call.name.is(Fact::Stops) {
            // It can be stepped only from the front.
            chain = self.lent(items).filter(|_| name != Name::rfind && name != Name::next_back)?;
        }
        let is_temporary = !is_place(items) && call.name.is(Fact::Stops);
        let has_numbers =
            matches!(self.facts.types.of(items), Ty::Iterator(item) if item.is_numeric());
        let mut state = State::default();
        if is_temporary
            && !has_numbers
            && chain.drains_owner()
            && !matches!(call.name, Name::rfind | Name::next_back)
        {
            self.resumes = true;
            let resumed = self.chain(items);
            (self.resumes, chain, state) = (false, resumed.unwrap_or(chain), State::lasting());
        }
        self.leaves_temporary =
            state.resumes || is_temporary && !self.owned_guards(items).is_empty();
        let chain = match (name, others, chain) {
            (Name::rfold | Name::rfind | Name::next_back, _, chain) => {
                self.reversed(items, chain, span)?
            }
            (Name::nth, [count], chain) => Chain::Stage(Box::new(chain), Stage::Skip(count), span),
            (.., chain) => chain,
        };
        self.require_order(items, others)?;
        let [result, other, item] =
            ["result", "other", "item"].map(|name| self.fresh(name, span).into_token_stream());
        let frame = Frame { span, item, result, other, done: self.fresh_label(span) };
        let ty = match call.turbofish.as_ref().and_then(|generics| generics.args.first()) {
            Some(GenericArgument::Type(ty)) => Some(ty.clone()),
            _ => expected,
        };
        match name {
            Name::rfold | Name::rfind | Name::next_back => self.check_reversal(items),
            name => self.pace(items, pull_of(name, ty.as_ref()))?,
        }
        let (start, each, end) = match (name, &arguments[..]) {
            (Name::sum | Name::product | Name::collect, [])
                if let Some(plan) = frame.known_gathering(
                    name,
                    self.facts.types.of(items),
                    self.facts.types.of(expr),
                    ty.as_ref(),
                ) =>
            {
                plan
            }
            (Name::sum | Name::product | Name::collect, []) => {
                frame.gathering(name, ty.as_ref())?
            }
            (Name::extend, [_]) => {
                let (target, item) = (&call.receiver, &frame.item);
                plain_root(target)?;
                (TokenStream::new(), code!(span => #target.extend([#item]);), TokenStream::new())
            }
            _ if let Some(plan) = self.search(name, &arguments, &frame) => plan,
            _ => self.accumulation(name, &arguments, ty.as_ref(), &frame)?,
        };
        // Where it is used once, a pair of names goes in as it is, and so stays two variables.
        let Frame { item, done, .. } = &frame;
        let inline = matches!(
            call.name,
            Name::for_each
                | Name::fold
                | Name::rfold
                | Name::find_map
                | Name::try_fold
                | Name::try_for_each
        ) && arguments.last().copied().and_then(running_extreme).is_none();
        let run = self.run(&chain, &mut state, span, &|_, given| {
            Some(match inline {
                true => replaced(quote!(#each;), item, &given),
                false => quote!(let #item = #given; #each;),
            })
        })?;
        if is_temporary {
            let code = code!(span => #done: { #start #run #end });
            return Some(self.outlived(code, items, state, span));
        }
        let declarations = state.declarations;
        Some(self.released(code!(span => #done: { #start #declarations #run #end }), span))
    }

    /// `Vec::from_iter(items)` is `collect`.
    pub(super) fn collection(&self, call: &ExprCall) -> Option<TokenStream> {
        let Expr::Path(callee) = &*call.func else { return None };
        let [.., owner, function] = Vec::from_iter(&callee.path.segments)[..] else { return None };
        let items = call.args.first().filter(|items| self.is_chain(items))?;
        (Name::of(&owner.ident) == Name::Vec && owner.arguments.is_none() && Name::of(&function.ident) == Name::from_iter).then(
            || code!(function.ident.span(), rt => (#items).collect::<#rt::alloc::vec::Vec<_>>()),
        )
    }

    /// The consumers that stop at the item they look for.
    fn search(&mut self, name: Name, arguments: &[&Expr], frame: &Frame) -> Option<Plan> {
        let Frame { span, item, result, other, done } = frame;
        let rt = names::runtime(*span);
        let (some, none) = (quote!(#rt::Some), quote!(#rt::None));
        let (owned, lent) = ([item.clone()], [quote!(&#item)]);
        let (each, end) = match (name, arguments) {
            (Name::next | Name::next_back, []) | (Name::nth, [_]) => {
                (quote!(break #done (#some(#item))), none)
            }
            (Name::find | Name::rfind, [function]) => {
                let test = self.apply(function, &lent)?;
                (quote!(if #test { break #done (#some(#item)); }), none)
            }
            (Name::find_map, [function]) => {
                let value = self.apply(function, &owned)?;
                (quote!(if let #some(#other) = #value { break #done (#some(#other)); }), none)
            }
            (Name::any | Name::all, [function]) => {
                let (test, sought) = (self.apply(function, &owned)?, name == Name::any);
                (quote!(if #test == #sought { break #done #sought; }), quote!(!#sought))
            }
            (Name::position, [function]) => {
                let test = self.apply(function, &owned)?;
                let each = quote!(if #test { break #done (#some(#result)); } #result += 1);
                return Some((quote!(let mut #result = 0_usize;), each, none));
            }
            _ => return None,
        };
        Some((TokenStream::new(), each, end))
    }

    fn accumulation(
        &mut self,
        name: Name,
        arguments: &[&Expr],
        ty: Option<&Type>,
        frame: &Frame,
    ) -> Option<Plan> {
        let Frame { span, item, result, other, done } = frame;
        let (span, rt, value) = (*span, names::runtime(*span), result.clone());
        let (some, none) = (quote!(#rt::Some), quote!(#rt::None));
        let vector = code!(span, rt => #rt::alloc::vec::Vec::new());
        let (owned, lent) = ([item.clone()], [quote!(&#item)]);
        Some(match (name, arguments) {
            (Name::for_each, [function]) => {
                (TokenStream::new(), self.apply(function, &owned)?, TokenStream::new())
            }
            (Name::count, []) => (quote!(let mut #result = 0_usize;), quote!(#result += 1), value),
            (Name::fold | Name::rfold, [first, function]) => {
                let next = self.apply(function, &[result.clone(), item.clone()])?;
                let each = match running_extreme(function) {
                    Some(stays) => {
                        code!(span => if #result #stays #item {} else { #result = #next; })
                    }
                    None => quote!(#result = #next),
                };
                (quote!(let mut #result = #first;), each, value)
            }
            (Name::try_fold, [first, function]) => {
                let wrapper = self.wrapper_for(function, ty);
                let next = self.apply(function, &[result.clone(), item.clone()])?;
                let (next, success) =
                    (wrapper.attempt(next, done, false, span), wrapper.success(span));
                (
                    quote!(let mut #result = #first;),
                    quote!(#result = #next),
                    quote!(#success(#result)),
                )
            }
            (Name::try_for_each, [function]) => {
                let wrapper = self.wrapper_for(function, ty);
                let each = wrapper.attempt(self.apply(function, &owned)?, done, false, span);
                let success = wrapper.success(span);
                (TokenStream::new(), each, quote!(#success(())))
            }
            (Name::unzip, []) => (
                quote!(let (mut #result, mut #other) = (#vector, #vector);),
                code!(span => #result.push(#item.0); #other.push(#item.1)),
                quote!((#result, #other)),
            ),
            (Name::partition, [function]) => {
                let test = self.apply(function, &lent)?;
                let ty = ty.filter(|ty| matches!(ty, Type::Tuple(_))).into_iter();
                (
                    quote!(let (mut #result, mut #other) #(: #ty)* = (#vector, #vector);),
                    code!(span => if #test { #result.extend([#item]); } else { #other.extend([#item]); }),
                    quote!((#result, #other)),
                )
            }
            (Name::last, []) => {
                (quote!(let mut #result = #none;), quote!(#result = #some(#item)), value)
            }
            // Of equal items, `max_by` gives the last and `min_by` the first.
            (Name::max_by_key | Name::min_by_key, [function]) => {
                let (key, best) = (self.fresh("key", span), self.fresh("key", span));
                let (given, on_greater) = (self.apply(function, &lent)?, name == Name::min_by_key);
                let each = code!(span =>
                    let #key = #given;
                    if #other.as_ref().is_none_or(|#best| {
                        ::core::cmp::Ord::cmp(#best, &#key).is_gt() == #on_greater
                    }) {
                        #other = #some(#key);
                        #result = #some(#item);
                    }
                );
                (quote!(let mut #result = #none; let mut #other = #none;), each, value)
            }
            (Name::reduce | Name::max_by | Name::min_by, [function]) => {
                let both = match name {
                    Name::reduce => [other.clone(), item.clone()],
                    _ => [quote!(&#other), quote!(&#item)],
                };
                let given = self.apply(function, &both)?;
                let next = match name {
                    Name::reduce => given,
                    Name::max_by => code!(span => if #given.is_gt() { #other } else { #item }),
                    _ => code!(span => if #given.is_gt() { #item } else { #other }),
                };
                let each = code!(span =>
                    if #result.is_none() {
                        #result = #some(#item);
                    } else if let #some(#other) = #result { #result = #some(#next); }
                );
                (quote!(let mut #result = #none;), each, value)
            }
            _ => return None,
        })
    }

    /// Without a sign of its own, the closure is taken to fail as the function does.
    fn wrapper_for(&self, function: &Expr, ty: Option<&Type>) -> Wrapper {
        let written = |ty| Wrapper::of_type(ty).map(|(wrapper, _)| wrapper);
        (closure_within(function).and_then(|it| self.returned_by(it)))
            .or_else(|| written(ty?))
            .or_else(|| written(self.output))
            .unwrap_or(Wrapper::Option)
    }
}

impl Frame {
    /// As [`Self::gathering`], where the types show that it is the standard library's on floats, or
    /// makes a `Vec`.
    fn known_gathering(
        &self,
        name: Name,
        items: Ty,
        whole: Ty,
        written: Option<&Type>,
    ) -> Option<Plan> {
        let Frame { span, item, result, .. } = self;
        match (name, items, whole) {
            (Name::collect, _, Ty::Sequence(Sequence::Vec, _)) => {
                let written = written.into_iter();
                let start = code!(*span, rt => let mut #result #(: #written)* = #rt::alloc::vec::Vec::new(););
                Some((start, code!(*span => #result.push(#item)), result.clone()))
            }
            (_, Ty::Iterator(term), Ty::Float(Some(float))) if term.operand() == Some(float) => {
                let (start, update) = match name {
                    Name::sum => (quote!(-0.0), code!(*span => +=)),
                    _ => (quote!(1.0), code!(*span => *=)),
                };
                Some((
                    quote!(let mut #result: #float = #start;),
                    quote!(#result #update #item),
                    result.clone(),
                ))
            }
            _ => None,
        }
    }

    /// `sum`, `product` and `collect`, whose meaning depends on the type `ty` of their result.
    fn gathering(&self, name: Name, ty: Option<&Type>) -> Option<Plan> {
        let Frame { span, item, result, other, done } = self;
        let span = *span;
        if let Some((wrapper, payload)) = ty.and_then(Wrapper::of_type) {
            let (start, each, end) = self.gathering(name, payload)?;
            let (next, success) = (wrapper.attempt(item, done, false, span), wrapper.success(span));
            let end = quote!(let #other: #ty = #success({ #end }); #other);
            return Some((start, quote!(let #item = #next; #each), end));
        }
        let (rt, kind) = (names::runtime(span), ty.map_or(Name::Other, types::last_name));
        let ty = ty.into_iter();
        let (empty, add, whole) = match (name, kind) {
            (Name::sum | Name::product, _) => {
                let (op, update) = if name == Name::sum {
                    (quote!(Add), code!(span => +=))
                } else {
                    (quote!(Mul), code!(span => *=))
                };
                let ty = ty.map(ToTokens::to_token_stream).next().unwrap_or(quote!(_));
                let start = code!(span => let mut #result: #rt::Running<#rt::op::#op, #ty, _> = ::core::default::Default::default(););
                return Some((
                    start,
                    quote!(#result #update #item),
                    code!(span => #rt::finish(#result)),
                ));
            }
            (_, Name::VecDeque) => {
                (quote!(collections::VecDeque), code!(span => push_back), result.clone())
            }
            (_, Name::HashMap | Name::BTreeMap) => {
                return Some((
                    code!(span => let mut #result #(: #ty)* = ::core::default::Default::default();),
                    code!(span => #result.insert(#item.0, #item.1)),
                    result.clone(),
                ));
            }
            // Anything else is left to be refused, where a mismatch of types would say less.
            (_, Name::HashSet | Name::BTreeSet) => {
                return None;
            }
            (_, Name::Vec) => (quote!(vec::Vec), code!(span => push), result.clone()),
            _ => (quote!(vec::Vec), code!(span => push), code!(span => #rt::collected(#result))),
        };
        Some((
            code!(span => let mut #result = #rt::alloc::#empty::new();),
            code!(span => #result.#add(#item)),
            quote!(let #other #(: #ty)* = #whole; #other),
        ))
    }
}

/// How the consumer `name`, whose result has the type `ty`, asks for items.
fn pull_of(name: Name, ty: Option<&Type>) -> Pull<'static> {
    match name {
        Name::sum | Name::product | Name::collect if ty.and_then(Wrapper::of_type).is_some() => {
            Pull::Stepped
        }
        Name::collect if ty.is_some_and(is_map_type) => Pull::Unknown,
        Name::collect | Name::extend => Pull::Collected,
        Name::reduce | Name::max_by | Name::min_by | Name::max_by_key | Name::min_by_key => {
            Pull::Reduced
        }
        _ if name.is(Fact::Stops) => Pull::Stepped,
        _ => Pull::Folded,
    }
}

/// For `f64::max` and its kin, the comparison under which the first operand stays. In a fold it
/// mostly does, and then the turn has nothing to record.
fn running_extreme(function: &Expr) -> Option<TokenStream> {
    let Expr::Path(function) = function else { return None };
    let [owner, name] = Vec::from_iter(&function.path.segments)[..] else { return None };
    Name::of(&owner.ident).is_float().then_some(())?;
    (Name::of(&name.ident) == Name::max)
        .then(|| quote!(>))
        .or((Name::of(&name.ident) == Name::min).then(|| quote!(<)))
}
