//! How a sweep receives the adjoints or the tangents of the arguments.

use super::signature::{Signature, data_of};
use super::tangents::spent_name;
use crate::ir::Body;
use crate::names;
use crate::syntax::roles::Role;
use crate::syntax::{Passing, types};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::spanned::Spanned;

#[derive(Default)]
pub struct Sinks {
    /// Statements for when the function starts.
    pub extents: TokenStream,
    pub names: Vec<Ident>,
    pub types: Vec<TokenStream>,
    /// Statements for the start and the end of a reverse sweep.
    pub opened: TokenStream,
    pub closed: TokenStream,
    /// Statements for the start of a forward sweep.
    pub read: TokenStream,
}

impl Sinks {
    pub fn new(signature: &Signature, body: &Body) -> Self {
        let span = signature.function.ident.span();
        let (mut all, rt) = (Sinks::default(), names::runtime(span));
        for (position, parameter) in signature.function.parameters.iter().enumerate() {
            let [sink, extent, scratch] =
                ["sink", "extent", "scratch"].map(|name| names::numbered(name, position, span));
            let slot = signature.slot(position);
            all.types.push(quote!(#rt::Sink<'_, #slot>));
            all.names.push(sink.clone());
            if !parameter.varied && types::seems_discrete(&parameter.ty) {
                all.extents
                    .extend(crate::ir::holds_no_floats(data_of(parameter), parameter.ty.span()));
            }
            let Some(adjoint) = body.sinks[position] else { continue };
            if body.tables[adjoint].ty.float().is_some() {
                let open = quote!(let mut #adjoint = #sink.open(()););
                all.opened.extend(open.clone());
                all.read.extend(open);
                continue;
            }
            if let Some(source) = &signature.sources[position] {
                let name = &parameter.ident;
                let open = quote!(let mut #sink = #sink; let mut #adjoint = #rt::Some(#source::stage(&mut #sink, &mut #scratch)););
                all.extents.extend(quote!(let mut #name = #source::open(#name);));
                all.opened.extend(quote!(let mut #scratch = #rt::fresh(); #open));
                all.closed.extend(quote!(#source::deliver(#scratch, #sink);));
                all.read.extend(quote!(let mut #scratch = #source::tangent(&#sink); #open));
                continue;
            }
            let data = data_of(parameter);
            all.extents.extend(match parameter.role {
                Role::Data => quote!(let #extent = #rt::probe(#data).extent(#data);),
                _ => quote!(let #extent = ();),
            });
            let zero = quote!(let mut #scratch = <#slot as #rt::Slot>::zero(););
            let open = quote!(let mut #adjoint = #sink.open(#extent););
            let (opened, read) = match (&parameter.role, parameter.passing) {
                // How many items there were is known only once they have been used.
                (Role::Items(_), _) => {
                    all.closed.extend(quote!(#rt::Gathered::deliver(#scratch, #sink);));
                    let open = quote!(let mut #adjoint = #rt::Some(&mut #scratch););
                    (quote!(#zero #open), quote!(let mut #scratch = #sink.copied(); #open))
                }
                (Role::Callable(_), _) | (_, Passing::Mutable) => {
                    let open = quote!(let mut #scratch = #rt::None; let mut #adjoint = #rt::Some(#sink.open_or(#extent, &mut #scratch)););
                    (open.clone(), open)
                }
                (_, Passing::Value) => {
                    all.closed.extend(quote!(#sink.flush(#scratch);));
                    let spent = spent_name(adjoint);
                    (
                        quote!(#zero let mut #sink = #sink; let mut #adjoint = #sink.stage(#extent, &mut #scratch);),
                        quote!(let #spent = #sink.is_spent(); #open),
                    )
                }
                (_, Passing::Shared) => (open.clone(), open),
            };
            all.opened.extend(opened);
            all.read.extend(read);
        }
        all
    }
}
