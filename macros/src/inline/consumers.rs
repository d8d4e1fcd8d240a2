//! What ends a chain: `sum`, `fold`, `collect` and their kin.

use super::Inliner;
use super::chain::{Chain, Stage};
use super::closures::closure_of;
use super::loops::State;
use super::pacing::Pull;
use super::recognition::Evidence;
use super::substitution::replaced;
use super::wrappers::Wrapper;
use crate::names::{self, code};
use crate::syntax::shapes::{is_place, last_name, plain_root, unparenthesised};
use crate::syntax::types::is_map_type;
use crate::types::{Sequence, Ty};
use crate::vocabulary::methods::CONSUMERS;
use crate::vocabulary::methods::is_among;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprCall, ExprMethodCall, GenericArgument, Lifetime, Type};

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
        let Expr::MethodCall(map) = unparenthesised(&call.receiver) else { return None };
        let ExprMethodCall { receiver: source, method, args, .. } = map;
        let is_total =
            is_among(&call.method, "sum product") && call.args.is_empty() && method == "map";
        let is_call = matches!(unparenthesised(source), Expr::Call(_) | Expr::MethodCall(_));
        let is_unknown =
            is_call && !self.facts.is_active(source) && self.facts.sort(source).is_none();
        let total = &call.method;
        (is_total && is_unknown).then(
            || code!(method.span() => (#source).items_of_total().fuse().#method(#args).#total()),
        )
    }

    pub(super) fn consumer(&mut self, expr: &Expr, call: &ExprMethodCall) -> Option<TokenStream> {
        let expected = self.expected_type(expr);
        let (name, span) = (call.method.to_string(), call.method.span());
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let (items, evidence, others) = match (name.as_str(), &arguments[..]) {
            ("extend", [items]) => (*items, Evidence::Sequence, &[][..]),
            _ if !is_among(&call.method, CONSUMERS) => return None,
            (_, others) => (&*call.receiver, Evidence::None.of_receiver(call), others),
        };
        let Some(mut chain) = self.chain(items, evidence) else {
            return expected.and(self.total_of_constants(call));
        };
        if name == "next" && is_place(items) {
            return None;
        }
        if is_place(items) && is_among(&call.method, BORROWERS) {
            // It can be stepped only from the front.
            chain = self.lent(items).filter(|_| name != "rfind" && name != "next_back")?;
        }
        let is_temporary = !is_place(items) && is_among(&call.method, BORROWERS);
        let has_numbers =
            matches!(self.facts.types.of(items), Ty::Iterator(item) if item.is_numeric());
        let mut state = State::default();
        if is_temporary
            && !has_numbers
            && chain.drains_owner()
            && !is_among(&call.method, "rfind next_back")
        {
            self.resumes = true;
            let resumed = self.chain(items, evidence);
            (self.resumes, chain, state) = (false, resumed.unwrap_or(chain), State::lasting());
        }
        self.leaves_temporary =
            state.resumes || is_temporary && !self.owned_guards(items).is_empty();
        let chain = match (name.as_str(), others, chain) {
            ("rfold" | "rfind" | "next_back", _, chain) => self.reversed(items, chain, span)?,
            ("nth", [count], chain) => Chain::Stage(Box::new(chain), Stage::Skip(count), span),
            (.., chain) => chain,
        };
        self.require_order(items, evidence, others)?;
        let [result, other, item] =
            ["result", "other", "item"].map(|name| self.fresh(name, span).into_token_stream());
        let frame = Frame { span, item, result, other, done: self.fresh_label(span) };
        let ty = match call.turbofish.as_ref().and_then(|generics| generics.args.first()) {
            Some(GenericArgument::Type(ty)) => Some(ty.clone()),
            _ => expected,
        };
        match name.as_str() {
            "rfold" | "rfind" | "next_back" => self.check_reversal(items),
            name => self.pace(items, pull_of(name, ty.as_ref()))?,
        }
        let (start, each, end) = match (name.as_str(), &arguments[..]) {
            ("sum" | "product" | "collect", [])
                if let Some(plan) = frame.known_gathering(
                    &name,
                    self.facts.types.of(items),
                    self.facts.types.of(expr),
                    ty.as_ref(),
                ) =>
            {
                plan
            }
            ("sum" | "product" | "collect", []) => frame.gathering(&name, ty.as_ref())?,
            ("extend", [_]) => {
                let (target, item) = (&call.receiver, &frame.item);
                plain_root(target)?;
                (TokenStream::new(), code!(span => #target.extend([#item]);), TokenStream::new())
            }
            _ if let Some(plan) = self.search(&name, &arguments, &frame) => plan,
            _ => self.accumulation(&name, &arguments, ty.as_ref(), &frame)?,
        };
        // Where it is used once, a pair of names goes in as it is, and so stays two variables.
        let Frame { item, done, .. } = &frame;
        let inline = is_among(&call.method, "for_each fold rfold find_map try_fold try_for_each")
            && arguments.last().copied().and_then(running_extreme).is_none();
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
        (owner.ident == "Vec" && owner.arguments.is_none() && function.ident == "from_iter").then(
            || code!(function.ident.span(), rt => (#items).collect::<#rt::alloc::vec::Vec<_>>()),
        )
    }

    /// The consumers that stop at the item they look for.
    fn search(&mut self, name: &str, arguments: &[&Expr], frame: &Frame) -> Option<Plan> {
        let Frame { span, item, result, other, done } = frame;
        let rt = names::runtime(*span);
        let (some, none) = (quote!(#rt::Some), quote!(#rt::None));
        let (owned, lent) = ([item.clone()], [quote!(&#item)]);
        let (each, end) = match (name, arguments) {
            ("next" | "next_back", []) | ("nth", [_]) => (quote!(break #done (#some(#item))), none),
            ("find" | "rfind", [function]) => {
                let test = self.apply(function, &lent)?;
                (quote!(if #test { break #done (#some(#item)); }), none)
            }
            ("find_map", [function]) => {
                let value = self.apply(function, &owned)?;
                (quote!(if let #some(#other) = #value { break #done (#some(#other)); }), none)
            }
            ("any" | "all", [function]) => {
                let (test, sought) = (self.apply(function, &owned)?, name == "any");
                (quote!(if #test == #sought { break #done #sought; }), quote!(!#sought))
            }
            ("position", [function]) => {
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
        name: &str,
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
            ("for_each", [function]) => {
                (TokenStream::new(), self.apply(function, &owned)?, TokenStream::new())
            }
            ("count", []) => (quote!(let mut #result = 0_usize;), quote!(#result += 1), value),
            ("fold" | "rfold", [first, function]) => {
                let next = self.apply(function, &[result.clone(), item.clone()])?;
                let each = match running_extreme(function) {
                    Some(stays) => {
                        code!(span => if #result #stays #item {} else { #result = #next; })
                    }
                    None => quote!(#result = #next),
                };
                (quote!(let mut #result = #first;), each, value)
            }
            ("try_fold", [first, function]) => {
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
            ("try_for_each", [function]) => {
                let wrapper = self.wrapper_for(function, ty);
                let each = wrapper.attempt(self.apply(function, &owned)?, done, false, span);
                let success = wrapper.success(span);
                (TokenStream::new(), each, quote!(#success(())))
            }
            ("unzip", []) => (
                quote!(let (mut #result, mut #other) = (#vector, #vector);),
                code!(span => #result.push(#item.0); #other.push(#item.1)),
                quote!((#result, #other)),
            ),
            ("partition", [function]) => {
                let test = self.apply(function, &lent)?;
                let ty = ty.filter(|ty| matches!(ty, Type::Tuple(_))).into_iter();
                (
                    quote!(let (mut #result, mut #other) #(: #ty)* = (#vector, #vector);),
                    code!(span => if #test { #result.extend([#item]); } else { #other.extend([#item]); }),
                    quote!((#result, #other)),
                )
            }
            ("last", []) => {
                (quote!(let mut #result = #none;), quote!(#result = #some(#item)), value)
            }
            // Of equal items, `max_by` gives the last and `min_by` the first.
            ("max_by_key" | "min_by_key", [function]) => {
                let (key, best) = (self.fresh("key", span), self.fresh("key", span));
                let (given, on_greater) = (self.apply(function, &lent)?, name == "min_by_key");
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
            ("reduce" | "max_by" | "min_by", [function]) => {
                let both = match name {
                    "reduce" => [other.clone(), item.clone()],
                    _ => [quote!(&#other), quote!(&#item)],
                };
                let given = self.apply(function, &both)?;
                let next = match name {
                    "reduce" => given,
                    "max_by" => code!(span => if #given.is_gt() { #other } else { #item }),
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
        (closure_of(function).and_then(Wrapper::returned_by))
            .or_else(|| written(ty?))
            .or_else(|| written(self.output))
            .unwrap_or(Wrapper::Option)
    }
}

/// The consumers that leave the rest of an iterator for later.
pub(super) const BORROWERS: &str =
    "next next_back nth find rfind find_map any all position try_fold try_for_each";

impl Frame {
    /// As [`Self::gathering`], where the types show that it is the standard library's on floats, or
    /// makes a `Vec`.
    fn known_gathering(
        &self,
        name: &str,
        items: Ty,
        whole: Ty,
        written: Option<&Type>,
    ) -> Option<Plan> {
        let Frame { span, item, result, .. } = self;
        match (name, items, whole) {
            ("collect", _, Ty::Sequence(Sequence::Vec, _)) => {
                let written = written.into_iter();
                let start = code!(*span, rt => let mut #result #(: #written)* = #rt::alloc::vec::Vec::new(););
                Some((start, code!(*span => #result.push(#item)), result.clone()))
            }
            (_, Ty::Iterator(term), Ty::Float(Some(float))) if term.operand() == Some(float) => {
                let (start, update) = match name {
                    "sum" => (quote!(-0.0), code!(*span => +=)),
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
    fn gathering(&self, name: &str, ty: Option<&Type>) -> Option<Plan> {
        let Frame { span, item, result, other, done } = self;
        let span = *span;
        if let Some((wrapper, payload)) = ty.and_then(Wrapper::of_type) {
            let (start, each, end) = self.gathering(name, payload)?;
            let (next, success) = (wrapper.attempt(item, done, false, span), wrapper.success(span));
            let end = quote!(let #other: #ty = #success({ #end }); #other);
            return Some((start, quote!(let #item = #next; #each), end));
        }
        let (rt, kind) = (names::runtime(span), ty.and_then(generic_name));
        let ty = ty.into_iter();
        let (empty, add, whole) = match (name, kind.as_deref()) {
            ("sum" | "product", _) => {
                let (op, update) = if name == "sum" {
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
            (_, Some("VecDeque")) => {
                (quote!(collections::VecDeque), code!(span => push_back), result.clone())
            }
            (_, Some("HashMap" | "BTreeMap")) => {
                return Some((
                    code!(span => let mut #result #(: #ty)* = ::core::default::Default::default();),
                    code!(span => #result.insert(#item.0, #item.1)),
                    result.clone(),
                ));
            }
            // Anything else is left to be refused, where a mismatch of types would say less.
            (_, Some("HashSet" | "BTreeSet")) => {
                return None;
            }
            (_, Some("Vec")) => (quote!(vec::Vec), code!(span => push), result.clone()),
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
fn pull_of(name: &str, ty: Option<&Type>) -> Pull<'static> {
    match name {
        "sum" | "product" | "collect" if ty.and_then(Wrapper::of_type).is_some() => Pull::Stepped,
        "collect" if ty.is_some_and(is_map_type) => Pull::Unknown,
        "collect" | "extend" => Pull::Collected,
        "reduce" | "max_by" | "min_by" | "max_by_key" | "min_by_key" => Pull::Reduced,
        _ if BORROWERS.split(' ').any(|it| it == name) => Pull::Stepped,
        _ => Pull::Folded,
    }
}

fn generic_name(ty: &Type) -> Option<String> {
    let Type::Path(path) = ty else { return None };
    last_name(&path.path).map(ToString::to_string)
}

/// For `f64::max` and its kin, the comparison under which the first operand stays. In a fold it
/// mostly does, and then the turn has nothing to record.
fn running_extreme(function: &Expr) -> Option<TokenStream> {
    let Expr::Path(function) = function else { return None };
    let [owner, name] = Vec::from_iter(&function.path.segments)[..] else { return None };
    is_among(&owner.ident, "f64 f32").then_some(())?;
    (name.ident == "max").then(|| quote!(>)).or((name.ident == "min").then(|| quote!(<)))
}
