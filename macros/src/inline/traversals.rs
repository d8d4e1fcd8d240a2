//! The loop that stands for `mapv`, `Zip` and their kin. The elements of each array are listed in
//! the order in which ndarray would visit them, so that the loop is one over slices.

use super::Inliner;
use super::order::PieceKind;
use super::parallel::copied_parts;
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
    /// The same, for mutable views.
    LentParts,
    /// Such views in a parallel loop, which works on copies. The code is evaluated twice.
    CopiedParts,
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
    /// Each block of a parallel loop is folded from what `identity` makes, and `join` takes two results.
    Reduced {
        identity: &'e Expr,
        join: &'e Expr,
    },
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
    pub is_parallel: bool,
    pub span: Span,
}

impl Inliner<'_> {
    pub(super) fn traverse(&mut self, traversal: Traversal) -> Option<TokenStream> {
        let Traversal { producers, order, ending, function, is_parallel, span } = traversal;
        let is_parallel = is_parallel && producers.iter().all(|it| it.items != Items::LentParts);
        let [iter, iter_mut] = match is_parallel {
            true => [code!(span => par_iter), code!(span => par_iter_mut)],
            false => [code!(span => iter), code!(span => iter_mut)],
        };
        let [walk, at, index, result] =
            ["walk", "at", "index", "result"].map(|it| self.fresh(it, span));
        let (mut arrays, mut items, mut sides) = (Vec::new(), Vec::new(), Vec::new());
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        for producer in &producers {
            let [array, list, all, item] =
                ["array", "list", "items", "item"].map(|it| self.fresh(it, span));
            let parts = |all: &dyn ToTokens| code!(span => #all.into_iter().walk_reordered(#walk.reordering()));
            sides.push(match producer.items {
                Items::Parts if is_parallel => {
                    let parts = parts(&array);
                    before.extend(code!(span, rt => let mut #list = #rt::alloc::vec::Vec::new(); for #item in #parts { #list.push(#item); }));
                    code!(span => #list.into_par_iter())
                }
                Items::Parts | Items::LentParts => parts(&array),
                Items::CopiedParts => {
                    let [copy, store] = copied_parts(&list, [parts(&array), parts(&producer.code)], span);
                    before.extend(copy);
                    after.extend(store);
                    code!(span => #list.#iter_mut().map(|#item| #item.view_mut()))
                }
                Items::Mutable => {
                    before.extend(code!(span => let mut #list = #array.walk_copied(&#walk); let #all = &mut #list[..];));
                    after.extend(code!(span => #array.walk_stored(#list, &#walk);));
                    code!(span => #all.#iter_mut())
                }
                Items::Shared | Items::Cloned => {
                    before.extend(code!(span => let #list = #array.walk_shared(&#walk); let #all = &#list[..];));
                    let cloned = (producer.items == Items::Cloned).then(|| code!(span => .cloned()));
                    code!(span => #all.#iter() #cloned)
                }
            });
            arrays.push(array);
            items.push(item.into_token_stream());
        }

        let mut arguments = items.clone();
        if let Order::Zip { indexed: true } | Order::Shape { indexed: true, .. } = order {
            arguments.insert(0, index.to_token_stream());
            items.push(index.to_token_stream());
            sides.push(match is_parallel {
                true => {
                    code!(span => (0..#walk.count()).into_par_iter().map(|#at| #walk.index_at(#at)))
                }
                false => code!(span => #walk.indices()),
            });
        } else if sides.is_empty() {
            items.push(index.to_token_stream());
            sides.push(code!(span => (0..#walk.count())));
        }
        let target = items.get(producers.len().wrapping_sub(1));
        match ending {
            Ending::Updated => arguments = vec![code!(span => *#target)],
            Ending::Assigned => drop(arguments.pop()),
            Ending::Folded(_) | Ending::FoldedWhile(_) | Ending::Reduced { .. } => {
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
        let pattern = items.iter().cloned().reduce(|left, right| quote!((#left, #right)))?;
        let head = sides.into_iter().reduce(|left, right| code!(span => #left.zip(#right)))?;
        let each_item = |each: TokenStream| match is_parallel {
            true => code!(span => #head.for_each(|#pattern| { #each; });),
            false => code!(span => for (#at, #pattern) in #head.enumerate() { #each; }),
        };
        let put = match is_parallel {
            true => code!(span, rt =>
                let #index = #head.map(|#pattern| #value).collect::<#rt::alloc::vec::Vec<_>>();
                for (#at, #index) in #index.into_iter().enumerate() { #result.put_result(#at, #index); }
            ),
            false => each_item(code!(span => #result.put_result(#at, #value))),
        };
        let (start, run, end) = match ending {
            Ending::Reduced { identity, join } if is_parallel => {
                let folded = code!(span => #head.fold(#identity, |#result, #pattern| #value));
                (
                    quote!(),
                    code!(span => let #result = #folded.reduce(#identity, #join);),
                    quote!(#result),
                )
            }
            Ending::Reduced { identity, .. } => {
                let first = self.apply(identity, &[])?;
                (
                    code!(span => let mut #result = #first;),
                    each_item(quote!(#result = #value)),
                    quote!(#result),
                )
            }
            Ending::Dropped => (quote!(), each_item(value), quote!()),
            Ending::Updated | Ending::Assigned => {
                (quote!(), each_item(code!(span => *#target = #value)), quote!())
            }
            Ending::Folded(first) => {
                given.push((first.to_token_stream(), quote!(mut #result)));
                (quote!(), each_item(quote!(#result = #value)), quote!(#result))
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
                (code!(span => let mut #is_done = false;), each_item(each), end)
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
        // A chain that turns out to be constant stays as it is.
        let imports = is_parallel.then(|| code!(span, rt => use #rt::parallel_traits::*;));
        Some(code!(span => match (#(#values),*) { #names => {
            #imports
            let #walk = #order;
            #start #before
            #run
            #after #release #end
        } }))
    }
}

fn walk_of_zip(producers: &[Producer], arrays: &[Ident], indexed: bool, span: Span) -> TokenStream {
    let link = |(at, (producer, array)): (usize, (&Producer, &Ident))| {
        let outline = match producer.items {
            Items::Parts | Items::LentParts | Items::CopiedParts => {
                code!(span => #array.walk_outline_of_parts())
            }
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
