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
}
