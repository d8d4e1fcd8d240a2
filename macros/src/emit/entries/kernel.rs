//! The hidden function that gives a job to the kernel of a whole function.

use super::Entries;
use crate::names::{self, code};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

impl Entries<'_> {
    /// `code`, in a build that has kernels.
    pub(super) fn with_kernels(&self, code: TokenStream) -> TokenStream {
        let rt = &self.rt;
        code!(self.span => #[cfg(not(debug_assertions))] #rt::if_std! { { #code } {} })
    }

    pub(super) fn kernel_function(&self) -> Option<TokenStream> {
        let (body, function) = (&self.kernel?.body, self.signature.function);
        let (Entries { predicates, rt, .. }, [job]) = (self, self.locals(["job"]));
        let (name, generics) = (self.hidden_name("kernel"), function.generics.params.iter());
        let (kind, types) = (
            Ident::new("__PbJob", names::at(self.span)),
            function.parameters.iter().map(|it| &it.ty),
        );
        let given = (0..types.len()).map(|at| names::numbered("given", at, self.span));
        Some(self.with_kernels(code!(self.span =>
            #[doc(hidden)]
            #[inline(always)]
            fn #name<#(#generics,)* #kind: #rt::lanes::Job>(#(#given: &#types,)* #job: #kind)
                -> #rt::Option<#kind::Output>
            where #predicates
            { #body }
        )))
    }

    /// An `Option` of what the runtime's `job` gives.
    pub(super) fn by_kernel(&self, job: TokenStream) -> TokenStream {
        let (kernel, rt) = (self.hidden_path("kernel"), &self.rt);
        let arguments = self.signature.function.parameters.iter().map(|it| &it.ident);
        quote!(#kernel(#(&#arguments,)* #rt::lanes::#job))
    }

    /// Returns `result`, if there is a kernel and `job` gives it what matches `pattern`.
    pub(super) fn try_kernel(
        &self,
        job: TokenStream,
        pattern: TokenStream,
        result: &TokenStream,
    ) -> Option<TokenStream> {
        let (found, rt) = (self.kernel.map(|_| self.by_kernel(job))?, &self.rt);
        Some(self.with_kernels(quote!(if let #rt::Some(#pattern) = #found { return { #result }; })))
    }

    /// The same, and else `otherwise`. For a small function that is a closure out of the way, so that the
    /// rest can be inlined.
    pub(super) fn by_kernel_or(
        &self,
        job: TokenStream,
        pattern: TokenStream,
        result: &TokenStream,
        otherwise: TokenStream,
    ) -> TokenStream {
        let (quick, [slow], rt) =
            (self.try_kernel(job, pattern, result), self.locals(["slow"]), &self.rt);
        if !self.is_small() {
            return quote!(#quick #otherwise);
        }
        let rarely = self.with_kernels(quote!(return #rt::lanes::rarely(#slow);));
        quote!(#quick let #slow = move || { #otherwise }; #rarely #slow())
    }

    pub(super) fn is_small(&self) -> bool {
        self.kernel.is_some_and(|it| it.is_small)
    }
}
