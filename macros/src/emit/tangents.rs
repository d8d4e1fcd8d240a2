//! Writes each operation on tangents, as the transpose of its reverse. A tangent has the name and
//! the type of the adjoint.

use super::context::{Context, copy_name};
use super::doubles::{self, Double};
use super::lending;
use super::passes::visit_through;
use super::places::Use;
use super::ranges::{Range, Ranges};
use crate::ir::*;
use crate::names::{self, code};
use crate::opt::dense::Dense;
use crate::opt::{Spent, zero_tests};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

#[derive(Clone, Copy)]
pub struct Tangents<'a> {
    pub context: &'a Context<'a>,
    pub tables: &'a Tables,
    /// The loop being swept, if its body reaches the places outside it through ports.
    pub dense: Option<&'a Dense>,
}

/// The tangents that a call is given.
pub struct Sinks {
    /// They stand in for places that cannot be lent twice.
    pub spares: Vec<Ident>,
    pub before: TokenStream,
    pub tuple: TokenStream,
    pub after: TokenStream,
}

/// As a condition.
impl ToTokens for Spent {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (given, views) = (self.parameter.map(spent_name).into_iter(), &self.views);
        tokens.extend(quote!(true #(&& #given)* #(&& !#views.is_found())*));
    }
}

/// Whether the caller has no more use for the tangent of this parameter.
pub fn spent_name(parameter: AdjointId) -> Ident {
    names::numbered("spent", parameter.0, Span::call_site())
}

impl Tangents<'_> {
    /// For a sweep over the record, which has the local `second_order`.
    pub fn op(self, segment: SegmentId, at: usize) -> TokenStream {
        match &self.tables[segment].ops[at] {
            Op::Store { to, from, span } => {
                Store { tangents: self, segment, at, span: *span }.code(to, from)
            }
            Op::Call(call) => {
                let Sinks { spares, before, tuple, after } = self.sinks(call, segment, at);
                let kept = call
                    .operands()
                    .into_iter()
                    .flatten()
                    .map(|key| key.as_ref().map(|key| quote!(#key)));
                let (pullback, second_order) =
                    (self.context.pullback(call), names::local("second_order", call.span));
                let push = self.push(call, pullback, kept.collect(), tuple, quote!(#second_order));
                let push = code!(call.span, rt => #(let mut #spares = #rt::fresh();)* #before #push #after);
                match call.sole_view() {
                    Some(view) => quote!(if !#view.is_found() { #push }),
                    None => push,
                }
            }
            Op::Rethrow { from, span } => {
                let (thrown, result) = (
                    self.visit(from, *span, &|from| code!(*span, rt => #rt::thrown(#from))),
                    self.context.result,
                );
                code!(*span, rt => #rt::Thrown::throw(&mut #result, #thrown);)
            }
            Op::Loop(_) | Op::Keeps { .. } => TokenStream::new(),
        }
    }

    fn visit(self, place: &Place, span: Span, finish: Use) -> TokenStream {
        visit_through(self.dense, self.tables, place, span, finish)
    }

    /// `kept` has the operands of an operator.
    pub fn push(
        self,
        call: &CallOp,
        pullback: TokenStream,
        kept: Vec<Option<TokenStream>>,
        sinks: TokenStream,
        second_order: TokenStream,
    ) -> TokenStream {
        let (span, order) = (call.span, self.context.function.modes.order());
        let mut blank =
            call.result.map_or(quote!(()), |result| code!(span, rt => #rt::seed(&mut #result)));
        let mut tangent = names::local("pushed", span).into_token_stream();
        let name = tangent.clone();
        if call.operator().is_some() {
            let given = |kept: Option<TokenStream>| match kept {
                Some(kept) => code!(span, rt => #rt::Some(#kept)),
                None => code!(span, rt => #rt::None),
            };
            let test = zero_tests::forwards(self.context.tables, call, self.dense.is_some());
            let kept = kept.into_iter().map(given);
            (blank, tangent) = (code!(span => (#blank, #(#kept,)* #test)), quote!(#tangent.0));
        }
        let result = call.result.into_iter();
        code!(span, rt => let #name = #rt::push::<#order, _, _, _>(#pullback, #blank, #sinks, #second_order); #(#result = #tangent;)*)
    }

    /// Written arguments are lent first, as they are in reverse. `call` is operation `op` of `segment`.
    pub fn sinks(self, call: &CallOp, segment: SegmentId, op: usize) -> Sinks {
        let mut sinks = vec![code!(call.span, rt => #rt::Sink::None); call.arguments.len()];
        let (mut spares, ranges) = (Vec::new(), Ranges::of(self.tables, call));
        let [mut copies, mut takes, mut after]: [TokenStream; 3] = Default::default();
        copies.extend(ranges.measure.clone());
        for (at, place, is_taken) in lending::order(self.tables, call) {
            let Argument { written, span, .. } = call.arguments[at];
            let source = |place| code!(span, rt => #rt::source(#place));
            let range = ranges.range(at);
            if let Some(Range { part, is_apart: None, .. }) = range {
                sinks[at] = source(quote!(#part));
                continue;
            } else if !is_taken {
                sinks[at] = self.visit(place, span, &source);
                let held = call.exchanges.iter().filter(|it| it.part.root == place.root);
                let ends = |place| self.context.moves.ends(segment, op, place);
                let spent = held.map(|it| &it.source).chain([place]).map(ends).collect();
                let spent: Option<Vec<Spent>> = Option::filter(spent, |_| call.is_users);
                sinks[at].extend(spent.map(|spent| code!(span => .spent_if(#(#spent)&&*))));
                continue;
            }
            let spare = names::local(&format!("spare{}_{at}", call.pullback.0), span);
            let double = doubles::of_argument(self.tables, &self.context.steady, call, at);
            let mut own = quote!(&mut #spare);
            if written {
                let taken = self.visit(place, span, &|place| code!(span, rt => #rt::take(#place)));
                let restore = self.visit(
                    place,
                    span,
                    &|place| code!(span, rt => #rt::carry(#place, #rt::seed(&mut #spare))),
                );
                takes.extend(quote!(#spare = #taken;));
                after.extend(quote!(#restore;));
            } else {
                let copy = self.visit(place, span, &|place| code!(span, rt => #rt::copy(#place)));
                let is_apart = range.iter().map(|it| &it.is_apart);
                let copied = match &double {
                    Some(Double { name, .. }) => {
                        own = code!(span, rt => #name.get_or_insert_with(#rt::fresh));
                        code!(span, rt => if let #rt::None = #name { #name = #rt::Some(#copy); })
                    }
                    None => quote!(#spare = #copy;),
                };
                copies.extend(quote!(#(if !#is_apart)* { #copied }));
            }
            sinks[at] = source(code!(span, rt => #rt::Some(#own)));
            if let Some(Range { part, is_apart, .. }) = range {
                let (own, copy) = (source(quote!(#part)), &sinks[at]);
                sinks[at] = quote!(if #is_apart { #own } else { #copy });
            }
            spares.extend(double.is_none().then_some(spare));
        }
        takes.extend(ranges.lend);
        let exchanges = doubles::exchanges(self.tables, call, true);
        after.extend(exchanges.clone());
        Sinks {
            spares,
            before: quote!(#exchanges #copies #takes),
            tuple: quote!((#(#sinks,)*)),
            after,
        }
    }
}

/// The whole tangent is gathered first, since the source may overlap its target.
#[derive(Clone, Copy)]
struct Store<'a> {
    tangents: Tangents<'a>,
    segment: SegmentId,
    at: usize,
    span: Span,
}

impl Store<'_> {
    fn code(self, to: &Place, from: &Stored) -> TokenStream {
        let Store { tangents, span, .. } = self;
        let moved = names::local("moved", span);
        let gathered = match from {
            Stored::Copy(source) => self.fetch(source),
            Stored::Checked(place) => self.fetch_from(place),
            Stored::Parts(parts) => {
                let captures =
                    tangents.context.captures.iter().filter(|it| to.whole() == Some(it.closure));
                let copy = |step: &Step| {
                    captures.clone().find(|it| it.step.part == step.part).map(copy_name)
                };
                self.gather(
                    parts.iter().map(|(step, part)| (quote!(#step), part, copy(step))).collect(),
                )
            }
            Stored::Repeat(source, count) => {
                self.fill(source, count.as_ref().map_or(quote!(0), |count| quote!(#count)))
            }
            Stored::Cast(place) => {
                let cast = tangents.visit(
                    place,
                    span,
                    &|place| code!(span, rt => #rt::cast_forwards(#place, #moved)),
                );
                quote!(#moved = #cast;)
            }
        };
        let blank = tangents.visit(to, span, &|place| code!(span, rt => #rt::blank(#place)));
        let put = tangents.visit(to, span, &|place| code!(span, rt => #rt::put(#place, #moved)));
        quote!({ let mut #moved = #blank; #gathered #put; })
    }

    /// Sets the local `moved`, which is zero, to the tangent of `source`.
    fn fetch(self, source: &Source) -> TokenStream {
        let span = self.span;
        match source {
            Source::Constant => TokenStream::new(),
            Source::Place(place) => self.fetch_from(place),
            Source::Tuple(parts) => {
                let field = |at: usize| {
                    let at = syn::Index::from(at);
                    code!(span, rt => #rt::Field::<#at>)
                };
                self.gather(
                    parts.iter().enumerate().map(|(at, it)| (field(at), it, None)).collect(),
                )
            }
            Source::Maybe(payload, None) => self.fill(payload, quote!(1)),
            Source::Maybe(payload, Some(is_present)) => {
                let fill = self.fill(payload, quote!(1));
                quote!(if #is_present { #fill })
            }
        }
    }

    fn fetch_from(self, place: &Place) -> TokenStream {
        let Store { tangents, segment, at, span } = self;
        let (moved, ends) =
            (names::local("moved", span), tangents.context.moves.ends(segment, at, place));
        let fetch = if ends.is_some() { code!(span => hand_over) } else { code!(span => fetch) };
        let fetched = tangents.visit(
            place,
            span,
            &|place| code!(span, rt => #rt::#fetch(#place, #rt::seed(&mut #moved), #ends)),
        );
        let places = tangents.tables[segment].ops[at].places();
        let number = places.iter().position(|it| std::ptr::eq(*it, place));
        match number.and_then(|number| tangents.context.held.get(&(segment, at, number))) {
            Some(HeldCopy::Unread) => TokenStream::new(),
            Some(HeldCopy::UnlessExchanged) => {
                let source = tangents.visit(place, span, &|place| place);
                code!(span, rt => if !#rt::can_exchange(&#moved, #source) { #moved = #fetched; })
            }
            _ => quote!(#moved = #fetched;),
        }
    }

    fn fill(self, item: &Source, count: TokenStream) -> TokenStream {
        let ([moved, filled], fetch) =
            (["moved", "filled"].map(|name| names::local(name, self.span)), self.fetch(item));
        code!(self.span, rt =>
            let #filled = { let mut #moved = #rt::item_of(&#moved); #fetch #moved };
            #rt::Holder::fill(&mut #moved, #filled, #count);
        )
    }

    /// The last part may be the rest of a struct, which the others then overwrite.
    /// A part may have an earlier turn's copy at hand.
    fn gather(self, mut parts: Vec<(TokenStream, &Source, Option<Ident>)>) -> TokenStream {
        let [moved, filled] = ["moved", "filled"].map(|name| names::local(name, self.span));
        let part = |(key, source, copy): (TokenStream, &Source, Option<Ident>)| {
            let (place, fetch) = (
                code!(self.span, rt => #rt::part(#rt::Some(&mut #moved), #key)),
                self.fetch(source),
            );
            let earlier = copy.map(|copy| code!(self.span, rt => if let #rt::Some(#filled) = #rt::Option::take(&mut #copy) { #filled } else));
            code!(self.span, rt =>
                let #filled = #earlier { let mut #moved = #rt::blank(#place); #fetch #moved };
                #rt::put(#place, #filled);
            )
        };
        while parts.pop_if(|(_, source, _)| matches!(source, Source::Constant)).is_some() {}
        parts.into_iter().rev().map(part).collect()
    }
}
