//! The entry points that sweep forwards, or more than once.

use super::{Entries, Entry, Input, grouped};
use crate::emit::headers::Extra;
use crate::ir::Floats;
use crate::library::arrays::Alias;
use crate::syntax::Passing;
use crate::syntax::options::Modes;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

impl Entries<'_> {
    pub(super) fn products(&self) -> impl Iterator<Item = Entry> {
        let modes = self.signature.function.modes;
        let hvp = (modes == Modes::Second).then(|| self.hvp());
        let forward = (modes >= Modes::Forward).then(|| [self.jvp(), self.jacobian_into()]);
        forward.into_iter().flatten().chain(hvp)
    }

    /// Those that give an array.
    pub(super) fn matrices(&self) -> impl Iterator<Item = Entry> {
        let hessian = (self.signature.function.modes == Modes::Second).then(|| self.hessian());
        [self.jacobian()].into_iter().chain(hessian)
    }

    /// An array with the number of floats in each input.
    fn widths(&self) -> TokenStream {
        let (rt, primals) = (&self.rt, self.inputs.iter().map(|it| self.primal(it)));
        quote!([#(#rt::Primal::count_of_floats(#primals)),*])
    }

    fn jacobian(&self) -> Entry {
        let ([entries, rows, widths], Entries { rt, imports, .. }) =
            (self.locals(["entries", "rows", "widths"]), self);
        let may_push = self.signature.function.modes > Modes::Reverse;
        let run = self.run(&self.arguments, quote!(#rt::for_jacobian(#may_push)));
        let (parts, gradient) = (self.inputs.iter().map(|it| &it.gradient), self.gradient());
        let parts = quote!([#(#parts),*]);
        let quick = self.kernel.map(|_| {
            let result = quote!(let #parts = #rt::matrices(#entries, #rows, #widths); #gradient);
            let job = quote!(Jacobian(&#widths, &mut #entries, |_| ()));
            let (counts, quick) =
                (self.widths(), self.try_kernel(job, quote!((_, #rows)), &result));
            self.with_kernels(quote! {
                #imports
                let (#widths, mut #entries) = (#counts, #rt::alloc::vec::Vec::new());
                #quick
            })
        });
        Entry {
            name: "jacobian",
            doc: "The Jacobian of `{}` by each parameter, with a row for each float of its value.",
            output: grouped(self.inputs.iter().map(|_| quote!(#rt::Matrix))),
            body: quote!(#quick let (_, #parts) = #run; #gradient),
            ..Entry::default()
        }
    }

    fn jacobian_into(&self) -> Entry {
        let ([entries], Entries { rt, imports, arguments, .. }) = (self.locals(["entries"]), self);
        let run = self.run(arguments, quote!(#rt::for_jacobian_into(#entries)));
        let (widths, original) = (self.widths(), self.original(false));
        let ([value], made) = (self.locals(["value"]), self.value_of_floats());
        let result = if made.is_some() { quote!(#value) } else { quote!(#original(#arguments)) };
        let made = made.unwrap_or_else(|| quote!(|_| ()));
        let quick = self.try_kernel(
            quote!(Jacobian(&#widths, &mut *#entries, #made)),
            quote!((#value, _)),
            &result,
        );
        Entry {
            name: "jacobian_into",
            doc: "The value of `{}`. Its Jacobian by the floats of all parameters is written to the slice, row by row.",
            extra: Some(quote!(#entries: &mut [::core::primitive::f64])),
            output: self.signature.function.output.to_token_stream(),
            body: quote!(#imports #quick #run.0),
            ..Entry::default()
        }
    }

    /// A last parameter that has a tangent for each input, and the statements that check those and
    /// copy them to the locals of the gradient.
    pub(super) fn given_tangents(&self, role: &str) -> (Extra, TokenStream) {
        let ([given], rt, function) =
            (self.locals(["tangents"]), &self.rt, self.signature.function);
        let (mut types, mut copies) = (Vec::new(), self.imports.clone());
        for input @ Input { parameter, data, gradient, .. } in &self.inputs {
            let (slot, primal, part) = (&data.slot, self.primal(input), self.part(&given, input));
            let (ty, borrowed) = match (parameter.passing, Alias::of(&parameter.ty)) {
                (_, Some(Alias::View | Alias::ViewMut)) => {
                    (quote!(<#slot as #rt::Viewable>::View<'_>), quote!(&*#part))
                }
                (Passing::Value, _) => (data.tangent(), quote!(#rt::Slot::view(&#part))),
                _ => (quote!(&#slot), part),
            };
            let role = format!("the {role} for `{}` of `{}`", parameter.label, function.ident);
            copies.extend(quote! {
                let mut #gradient = #rt::given_tangent::<#slot, _>(#primal, #borrowed, #role);
            });
            types.push(ty);
        }
        (Extra { name: given, ty: grouped(types.into_iter()) }, copies)
    }

    /// The function that makes the value of the floats that the kernel gives.
    fn value_of_floats(&self) -> Option<TokenStream> {
        let rt = &self.rt;
        Some(match self.kernel?.value? {
            Floats::Fixed => quote!(#rt::lanes::fixed),
            Floats::Listed => quote!(#rt::lanes::listed),
        })
    }

    /// The kernel's job for the local `direction`.
    pub(super) fn jvp_job(&self) -> Option<TokenStream> {
        let ([direction], is_small) = (self.locals(["direction"]), self.is_small());
        let value = self
            .value_of_floats()
            .filter(|_| is_small || self.kernel.is_some_and(|it| !it.has_sums_in_lanes))?;
        Some(quote!(Jvp::<_, _, #is_small>(&#direction, #value)))
    }

    fn jvp(&self) -> Entry {
        let ([value, back, tape], rt) = (self.locals(["value", "back", "tape"]), &self.rt);
        let (parameter, copies) = self.given_tangents("tangent");
        let lazy = |Input { gradient, .. }: &Input| quote!(#rt::Sink::Lazy(&mut #gradient));
        let sinks = self.each_parameter(lazy, |_| quote!(#rt::Sink::None));
        let call = self.call_twin(true, quote!((#rt::Call::new(&#tape, !0), (#(#sinks,)*))));
        let (new_tape, parts, output) = (self.new_tape(), self.parts(), &self.signature.output);
        let (result, tangent) = (&self.signature.function.output, output.tangent());
        let primal = output.primal(quote!(&#value));
        let mut body = quote! {
            #new_tape
            let (#value, #back) = #call;
            let #back = #rt::Outcome::tangent(#back, #rt::fresh());
            let #back = #rt::pushed_tangent(#primal, #back, #parts, &#tape);
            (#value, #back)
        };
        if let Some(job) = self.jvp_job() {
            let ([direction], gradients) =
                (self.locals(["direction"]), self.inputs.iter().map(|it| &it.gradient));
            let slow = quote!(let #parts = #direction; #(let mut #gradients = #gradients;)* #body);
            let either = self.by_kernel_or(job, quote!(#value), &quote!(#value), slow);
            body = quote!(let #direction = #parts; #either);
        }
        Entry {
            name: "jvp",
            doc: "The value of `{}`, and its derivative along the tangents of its parameters.",
            extra: Some(parameter.to_token_stream()),
            output: quote!((#result, #tangent)),
            body: quote!(#copies #body),
            ..Entry::default()
        }
    }

    fn hvp(&self) -> Entry {
        let (rt, parts, gradient) = (&self.rt, self.parts(), self.gradient());
        let (parameter, copies) = self.given_tangents("direction");
        let run = self.run(&self.arguments, quote!(#rt::for_hvp(#parts, #rt::None)));
        let ([direction], is_small) = (self.locals(["direction"]), self.is_small());
        let quick = self.try_kernel(
            quote!(Hvp::<_, #is_small>(&mut #direction)),
            quote!(()),
            &quote!(let #parts = #direction; #gradient),
        );
        let quick =
            quick.map(|it| quote!(let mut #direction = #parts; #it let #parts = #direction;));
        Entry {
            name: "hvp",
            doc: "The Hessian of the sum of the outputs of `{}`, times a direction.",
            extra: Some(parameter.to_token_stream()),
            output: self.gradient_type.clone(),
            body: quote!(#copies #quick let (_, #parts) = #run; #gradient),
            ..Entry::default()
        }
    }

    fn hessian(&self) -> Entry {
        let ([found], Entries { rt, imports, .. }, widths) =
            (self.locals(["found"]), self, self.widths());
        let run = self.run(&self.arguments, quote!(#rt::for_hessian()));
        let quick = self.try_kernel(
            quote!(Hessian(&#widths)),
            quote!(#found),
            &quote!(#rt::square(#found)),
        );
        Entry {
            name: "hessian",
            doc: "The Hessian of the sum of the outputs of `{}`, by all the floats of its parameters.",
            output: quote!(#rt::Matrix),
            body: quote!(#imports #quick #run.1),
            ..Entry::default()
        }
    }
}
