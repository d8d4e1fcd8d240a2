//! Proves that a call of a method finds the one whose twin or whose meaning was used.
//!
//! `lookup` in the runtime's `proofs` says how.

use super::sites::Treatment;
use super::{floats, verdicts};
use crate::hir::ExprMethodCall;
use crate::library::paths::unraw;
use crate::library::{Fact, Name};
use crate::names::{self, code};
use crate::syntax::Function;
use crate::syntax::tokens::has_name;
use crate::types::{self, Sequence, Ty};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::BTreeMap;

/// As many types as `&Rc<Vec<f64>>` and a reference to it dereference to.
const STEPS: usize = 5;

/// The methods that need a rival, by their number of arguments.
pub struct Rivals {
    methods: BTreeMap<usize, BTreeMap<String, Ident>>,
    has_signed_bound: bool,
}

/// rustc shows this name where a rival is ambiguous.
fn module(arguments: usize, span: Span) -> Ident {
    format_ident!("cannot_differentiate_a_namesake_{arguments}", span = names::at(span))
}

/// Whether lookup has found a companion, and the step that it has not come to.
pub fn outcome(span: Span) -> TokenStream {
    let (found, last) = (names::local("outcome", span), names::numbered("step", STEPS - 1, span));
    code!(span => (#found, #last.next_step()))
}

pub fn is_looked_up(method: &Ident, treatment: Treatment) -> bool {
    !matches!(treatment, Treatment::AsWritten | Treatment::Adapted)
        && !Name::of(method).is(Fact::Everywhere)
}

impl Rivals {
    pub fn new(function: &Function) -> Self {
        let generics = function.generics_in_scope();
        let bounds = [generics.to_token_stream(), generics.where_clause.to_token_stream()];
        let has_signed_bound = has_name(bounds.into_iter().collect(), &["Signed", "RealField"]);
        Rivals { methods: BTreeMap::new(), has_signed_bound }
    }

    /// A place that stands for the receiver of `call`, if its treatment has to be proved.
    /// The `verdict` follows the lookup.
    pub fn receiver(
        &mut self,
        call: &ExprMethodCall,
        treatment: Treatment,
        verdict: Option<&TokenStream>,
    ) -> Option<TokenStream> {
        let ExprMethodCall { receiver, method, args, .. } = call;
        is_looked_up(method, treatment).then_some(())?;
        self.methods.entry(args.len()).or_default().insert(unraw(method), method.clone());

        let span = method.span();
        let (rt, module) = (names::runtime(span), module(args.len(), span));
        let (companion, borrowed) =
            (names::bounded_receiver(method), names::local("receiver", span));
        let each = |name| Vec::from_iter((0..STEPS).map(|at| names::numbered(name, at, span)));
        let (steps, found) = (each("step"), each("found"));
        let mut next = code!(span => #rt::first_step(#borrowed));
        if treatment == Treatment::Traversed {
            next.extend(code!(span => .if_sequence()));
        }
        let mut walk = TokenStream::new();
        for (step, found) in steps.iter().zip(&found) {
            let mut asked = code!(span => (*#step.place()).#companion());
            if treatment != Treatment::Twinned {
                asked = code!(span => #rt::no_users(#asked));
            }
            walk.extend(code!(span => let #step = #next; let #found = #asked;));
            next = code!(span => #found.then(#step.next_step()));
        }

        // An argument that takes any type lets a namesake be reported for what it is.
        let blank =
            if call.name == Name::dot { quote!(&#rt::Blank) } else { quote!(#rt::any_value()) };
        let blanks = vec![blank; args.len()];
        let rival = |name: &str, of_trait: TokenStream| {
            let place = names::local(name, span);
            code!(span => { use #module::#of_trait as _; (*#place.place()).#method(#(#blanks),*) })
        };
        let whole_steps = ["a", "b", "c", "d"].map(|name| rival(name, code!(span => Last)));
        let by_value = ["e", "f"].map(|name| rival(name, code!(span => First)));
        let [a, b, c, d, e, f, last] =
            ["a", "b", "c", "d", "e", "f", "last"].map(|name| names::local(name, span));
        let (owner, outcome) = (verdicts::found(span), names::local("outcome", span));
        let of_float = floats::unless_other(&steps[0], code!(span => #module::Exempt), call)
            .filter(|_| treatment == Treatment::Twinned);
        Some(code!(span => (*match &(#receiver) { #borrowed => {
            use #module::Lacking as _;
            #walk
            let (#a, #b, #c, #last, mut #owner, #outcome) = #rt::earlier(#module::Exempt, (#((#steps, #found),)*));
            let (#d, #e, #f) = #last.last_places();
            #rt::unrivalled((#(#whole_steps,)* #(#by_value,)*));
            #verdict #of_float
            #borrowed
        } })))
    }

    /// `First` is found at the start of a step, and `Last` at its end.
    pub fn declarations(&self, span: Span) -> TokenStream {
        let declare = |(&arguments, methods): (&usize, &BTreeMap<String, Ident>)| {
            let (module, methods) = (module(arguments, span), Vec::from_iter(methods.values()));
            let companions = methods.iter().map(|method| names::bounded_receiver(method));
            let verdicts = methods.iter().map(|method| names::verdict(method));
            let blanks = vec![code!(span, rt => _: &#rt::Blank); arguments];
            let rivals = |receiver: TokenStream| {
                let rest = code!(span, rt => (#receiver, #(#blanks),*) -> #rt::Won { loop {} });
                Vec::from_iter(methods.iter().map(|method| code!(span => fn #method #rest)))
            };
            let (first, last) = (rivals(code!(span => self)), rivals(code!(span => &mut self)));
            code!(span, rt => mod #module {
                pub trait Lacking {
                    #(fn #companions(&mut self) -> #rt::Lacking { loop {} })*
                    #(fn #verdicts(&mut self, _: #rt::Free) -> #rt::Cleared { loop {} })*
                }
                impl<T: ?::core::marker::Sized> Lacking for T {}
                pub trait First: ::core::marker::Sized { #(#first)* }
                impl<T> First for T {}
                pub trait Last { #(#last)* }
                impl<T: ?::core::marker::Sized> Last for T {}
                pub struct Exempt;
                impl Exempt { #(pub #first)* }
            })
        };
        let signed = self.has_signed_bound.then(|| code!(span => receivers::signed::all::*));
        let imports =
            code!(span, rt => use #rt::{receivers::all::*, steps::*, verdicts::*, #signed};);
        let imports = (!self.methods.is_empty()).then_some(imports);
        imports.into_iter().chain(self.methods.iter().map(declare)).collect()
    }
}

/// `Some` if the method of `call` is the first that lookup tries on a `receiver`, and so can have no
/// rival. It holds the receiver with a pin, if that needs one.
pub fn of_known(
    call: &ExprMethodCall,
    receiver: &Ty,
    treatment: Treatment,
) -> Option<Option<TokenStream>> {
    (treatment != Treatment::AsWritten && types::is_found_first(receiver, call)).then_some(())?;
    let is_slice = matches!(receiver.peeled(), Ty::Sequence(Sequence::Slice, _));
    let (span, receiver) = (call.method.span(), &call.receiver);
    Some(is_slice.then(|| code!(span, rt => #rt::only_slice(#receiver))))
}

/// Each standard adaptor has a type of its own, and so has each of rayon's iterators.
pub fn result(call: &ExprMethodCall, treatment: Treatment) -> Option<TokenStream> {
    let span = call.method.span();
    match treatment {
        Treatment::Adapted => Some(code!(span, rt => #rt::adaptor(#call).0)),
        Treatment::Rewritten
            if call.name.is(Fact::ParallelSource) || call.name.sequential().is_some() =>
        {
            let message = "cannot differentiate a parallel chain without the feature `rayon` of \
                `pullback`; turn it on";
            let refusal = syn::Error::new(span, message).into_compile_error();
            let proved = match call.name.is(Fact::ParallelSource) {
                true => code!(span, rt => #rt::parallel(#call).0),
                false => quote!(#call),
            };
            Some(code!(span, rt => #rt::if_rayon!({ #proved } { #refusal })))
        }
        _ => None,
    }
}
