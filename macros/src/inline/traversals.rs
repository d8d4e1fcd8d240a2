//! The loop that stands for `mapv`, `Zip` and their kin. The elements of each array are listed in
//! the order in which ndarray would visit them, so that the loop is one over slices.

use super::Inliner;
use super::order::PieceKind;
use crate::hir::Expr;
use crate::hir::shapes::closure_within;
use crate::names::code;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

pub(super) struct Producer {
    pub code: TokenStream,
    pub items: Items,
    pub is_broadcast: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Items {
    Shared,
    Cloned,
    Mutable,
    /// It is iterated over as it is, as rows and windows are.
    Parts,
}

pub(super) enum Order<'e> {
    /// That which this method of the first producer gives, for the outlines of the others.
    Own(TokenStream),
    /// The value of this expression, which does not name the producers.
    Known(TokenStream),
    Zip {
        indexed: bool,
    },
    /// There is no producer, but a shape.
    Shape {
        shape: &'e Expr,
        indexed: bool,
    },
}

/// What becomes of the function's value.
pub(super) enum Ending<'e> {
    Dropped,
    /// It replaces the one item, which the function takes by value.
    Updated,
    /// It goes to the last item, which the function does not take.
    Assigned,
    Folded(&'e Expr),
    /// As `Folded`, until a `FoldWhile` says that it is done.
    FoldedWhile(&'e Expr),
    /// Into an array of the type at this path.
    Collected(TokenStream),
    /// Into the one producer if that can hold it, and else into a new array.
    Converted,
}

pub(super) struct Traversal<'e> {
    pub producers: Vec<Producer>,
    pub order: Order<'e>,
    pub ending: Ending<'e>,
    pub function: &'e Expr,
    pub span: Span,
}

impl Inliner<'_> {
    pub(super) fn traverse(&mut self, traversal: Traversal) -> Option<TokenStream> {
        let Traversal { producers, order, ending, function, span } = traversal;
        let [walk, at, index, result] =
            ["walk", "at", "index", "result"].map(|it| self.fresh(it, span));
        let (mut arrays, mut items, mut sides) = (Vec::new(), Vec::new(), Vec::new());
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        for producer in &producers {
            let [array, list, all, item] =
                ["array", "list", "items", "item"].map(|it| self.fresh(it, span));
            sides.push(match producer.items {
                Items::Parts => code!(span => #array.into_iter().walk_reordered(#walk.reordering())),
                Items::Mutable => {
                    before.extend(code!(span => let mut #list = #array.walk_copied(&#walk); let #all = &mut #list[..];));
                    after.extend(code!(span => #array.walk_stored(#list, &#walk);));
                    code!(span => #all.iter_mut())
                }
                Items::Shared | Items::Cloned => {
                    before.extend(code!(span => let #list = #array.walk_shared(&#walk); let #all = &#list[..];));
                    let cloned = (producer.items == Items::Cloned).then(|| code!(span => .cloned()));
                    code!(span => #all.iter() #cloned)
                }
            });
            arrays.push(array);
            items.push(item.into_token_stream());
        }

        let mut arguments = items.clone();
        if let Order::Zip { indexed: true } | Order::Shape { indexed: true, .. } = order {
            arguments.insert(0, index.to_token_stream());
            items.push(index.to_token_stream());
            sides.push(code!(span => #walk.indices()));
        } else if sides.is_empty() {
            items.push(index.to_token_stream());
            sides.push(code!(span => (0..#walk.count())));
        }
        let target = items.get(producers.len().wrapping_sub(1));
        match ending {
            Ending::Updated => arguments = vec![code!(span => *#target)],
            Ending::Assigned => drop(arguments.pop()),
            Ending::Folded(_) | Ending::FoldedWhile(_) => {
                arguments.insert(0, result.to_token_stream())
            }
            Ending::Dropped | Ending::Collected(_) | Ending::Converted => {}
        }
        let Some(value) = self.apply(function, &arguments) else {
            let kind = if closure_within(function).is_some() {
                PieceKind::Closure
            } else {
                PieceKind::Function
            };
            self.hoists = Vec::from_iter(
                (!matches!(function, Expr::Path(_))).then_some((function.id(), kind)),
            );
            return None;
        };
        // What is given to the call, and the patterns that take it.
        let mut given = Vec::from_iter(producers.iter().zip(&arrays).map(|(producer, array)| {
            let mutability = (producer.items == Items::Mutable).then(|| quote!(mut));
            (producer.code.clone(), quote!(#mutability #array))
        }));
        let results = code!(span, rt => let mut #result = #rt::List::for_results(&#walk););
        let put = code!(span => #result.put_result(#at, #value));
        let (start, each, end) = match ending {
            Ending::Dropped => (quote!(), value, quote!()),
            Ending::Updated | Ending::Assigned => {
                (quote!(), code!(span => *#target = #value), quote!())
            }
            Ending::Folded(first) => {
                given.push((first.to_token_stream(), quote!(mut #result)));
                (quote!(), quote!(#result = #value), quote!(#result))
            }
            Ending::FoldedWhile(first) => {
                given.push((first.to_token_stream(), quote!(mut #result)));
                let [is_done, next] = ["is_done", "next"].map(|it| self.fresh(it, span));
                let go_on = code!(span, rt => #rt::ndarray::FoldWhile::Continue);
                let done = code!(span, rt => #rt::ndarray::FoldWhile::Done);
                let each = code!(span =>
                    let #next = #value;
                    match #next {
                        #go_on(#next) => #result = #next,
                        #done(#next) => { #result = #next; #is_done = true; break; }
                    }
                );
                let end = code!(span => if #is_done { #done(#result) } else { #go_on(#result) });
                (code!(span => let mut #is_done = false;), each, end)
            }
            Ending::Collected(owner) => {
                (results, put, code!(span => #owner::from_walk(#result, &#walk)))
            }
            Ending::Converted => (
                code!(span, rt => #results let #walk = #(#arrays)*.walk_to_convert(#rt::stop_gradient(&#result));),
                put,
                code!(span, rt => #rt::ndarray::Array::from_walk_into(#result, &#walk, #rt::stop_gradient(#(#arrays)*))),
            ),
        };

        let pattern = items.into_iter().reduce(|left, right| quote!((#left, #right)))?;
        let head = sides.into_iter().reduce(|left, right| code!(span => #left.zip(#right)))?;
        let order = match order {
            Order::Own(method) => {
                let (first, others) = arrays.split_first()?;
                code!(span => #first.#method(#(#others.walk_outline()),*))
            }
            Order::Known(order) => order,
            Order::Zip { indexed } => walk_of_zip(&producers, &arrays, indexed, span),
            Order::Shape { shape, .. } => {
                let name = self.fresh("shape", span);
                given.push((code!(span, rt => #rt::stop_gradient(#shape)), quote!(#name)));
                code!(span, rt => #rt::Walk::of_shape(#name))
            }
        };
        let (release, (values, names)): (_, (Vec<_>, Vec<_>)) =
            (self.release(), given.into_iter().unzip());
        // A `match` keeps their temporaries alive.
        let names = if let [only] = &names[..] { only.clone() } else { quote!((#(#names),*)) };
        Some(code!(span => match (#(#values),*) { #names => {
            let #walk = #order;
            #start #before
            for (#at, #pattern) in #head.enumerate() { #each; }
            #after #release #end
        } }))
    }
}

fn walk_of_zip(producers: &[Producer], arrays: &[Ident], indexed: bool, span: Span) -> TokenStream {
    let link = |(at, (producer, array)): (usize, (&Producer, &Ident))| {
        let outline = match producer.items {
            Items::Parts => code!(span => #array.walk_outline_of_parts()),
            _ => code!(span => #array.walk_outline()),
        };
        match at {
            0 => code!(span, rt => #rt::Walk::of_zip(#outline)),
            _ if producer.is_broadcast => code!(span => .and_broadcast(#outline)),
            _ => code!(span => .and(#outline)),
        }
    };
    let links = producers.iter().zip(arrays).enumerate().map(link);
    let indexed = indexed.then(|| code!(span => .indexed()));
    code!(span => #(#links)* #indexed.walk())
}
