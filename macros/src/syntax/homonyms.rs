//! Variables that are spelled alike, and differ only by the `macro_rules!` that wrote them.
//!
//! The passes know a variable by its spelling. So each of these is marked while they run, and rustc
//! gets the names back as they were, with their hygiene.

use super::fragments::is_one_of;
use super::owner::regrouped;
use crate::library::Name;
use crate::library::paths::unraw;
use crate::library::spelling::is_capitalised;
use crate::names::{MARK, code, unmarked};
use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::{BTreeMap, HashSet};
use syn::visit::{self, Visit};
use syn::{Item, Label, Lit, Macro, PatIdent};

/// For each spelling that is ambiguous, its meanings. That of a label starts with its apostrophe.
pub struct Homonyms(BTreeMap<String, Vec<Meaning>>);

struct Meaning {
    context: String,
    ident: Ident,
    is_bound: bool,
}

/// Stable Rust can compare the hygiene of spans only by printing them. [`Homonyms::restore`] has
/// rustc confirm each difference.
fn context(ident: &Ident) -> String {
    format!("{:?}", ident.span().located_at(Span::call_site()))
}

impl Homonyms {
    /// `None` if a spelling is enough to tell the variables of `item` apart.
    pub fn of(item: &Item) -> Option<Self> {
        let mut binders = Binders::default();
        binders.visit_item(item);
        let spellings: HashSet<&String> = binders.0.iter().map(|(spelling, _)| spelling).collect();
        let mut all = BTreeMap::<String, Vec<Meaning>>::new();
        each_name(item.to_token_stream(), &mut |spelling, ident| {
            spellings.contains(&spelling).then_some(())?;
            let (context, known) = (context(ident), all.entry(spelling.clone()).or_default());
            if known.iter().all(|it| it.context != context) {
                let is_bound = binders.0.contains(&(spelling, context.clone()));
                known.push(Meaning { context, ident: ident.clone(), is_bound });
            }
            None
        });
        all.retain(|_, meanings| meanings.len() > 1);
        (!all.is_empty()).then_some(Homonyms(all))
    }

    pub fn mark(&self, code: TokenStream) -> TokenStream {
        let marked = each_name(code.clone(), &mut |spelling, ident| {
            let (meanings, context) = (self.0.get(&spelling)?, context(ident));
            let number = meanings.iter().position(|it| it.is_bound && it.context == context)?;
            Some(respelled(ident, &format!("{ident}{MARK}{number}{MARK}")))
        });
        marked.unwrap_or(code)
    }

    /// `code` without the marks, and with a guard for each pair of variables.
    pub fn restore(&self, code: TokenStream) -> TokenStream {
        let mut restored = without_marks(code);
        for (spelling, meanings) in self.0.iter().filter(|(it, _)| !it.starts_with('\'')) {
            let message = format!(
                "cannot differentiate `{spelling}`, which two macros write for one variable; give it one span"
            );
            // A capital may be a constant, which `let` would take for a pattern.
            let names = meanings.iter().map(|it| &it.ident).filter(|it| !is_capitalised(it));
            let (names, numbers) = (Vec::from_iter(names), Vec::from_iter(0..meanings.len()));
            restored.extend(code!(meanings[0].ident.span() =>
                #[allow(nonstandard_style, clippy::all, clippy::pedantic, clippy::restriction)]
                const _: () = {
                    #(let #names = #numbers;)*
                    #(::core::assert!(#names == #numbers, #message);)*
                };
            ));
        }
        restored
    }
}

fn respelled(ident: &Ident, text: &str) -> Ident {
    match text.strip_prefix("r#") {
        Some(text) => Ident::new_raw(text, ident.span()),
        None => Ident::new(text, ident.span()),
    }
}

/// The marks have also reached the names and the messages that were made from a variable's.
fn without_marks(code: TokenStream) -> TokenStream {
    let restore = |token: TokenTree| match &token {
        TokenTree::Group(group) => regrouped(group, without_marks(group.stream())),
        _ if !token.to_string().contains(MARK) => token,
        TokenTree::Ident(name) => respelled(name, &unmarked(&name.to_string())).into(),
        TokenTree::Literal(literal) if let Lit::Str(text) = Lit::new(literal.clone()) => {
            let mut restored = Literal::string(&unmarked(&text.value()));
            restored.set_span(literal.span());
            restored.into()
        }
        _ => token,
    };
    code.into_iter().map(restore).collect()
}

/// Passes each name that may be a variable's or a label's to `visit`, which may replace it.
/// `None` if it replaces none.
fn each_name(
    code: TokenStream,
    visit: &mut dyn FnMut(String, &Ident) -> Option<Ident>,
) -> Option<TokenStream> {
    let tokens = Vec::from_iter(code);
    let is_at = |at: Option<usize>, marks| {
        at.and_then(|at| tokens.get(at)).is_some_and(|token| is_one_of(token, marks))
    };
    let visit_token = |at: usize| {
        let before = |distance, marks| is_at(at.checked_sub(distance), marks);
        let after = |distance, marks| is_at(at.checked_add(distance), marks);
        match &tokens[at] {
            TokenTree::Group(group) => Some(regrouped(group, each_name(group.stream(), visit)?)),
            TokenTree::Ident(name) => {
                let is_member = before(1, ".") && !before(2, ".");
                let is_in_path = before(1, ":") && before(2, ":") || after(1, ":") && after(2, ":");
                let is_macro = after(1, "!") && !after(2, "=");
                let is_function = matches!(&tokens[..at], [.., TokenTree::Ident(it)] if it == "fn");
                let apostrophe = if before(1, "'") { "'" } else { "" };
                let is_candidate = !(is_member || is_in_path || is_macro || is_function);
                is_candidate.then_some(())?;
                visit(format!("{apostrophe}{}", unraw(name)), name).map(TokenTree::from)
            }
            _ => None,
        }
    };
    let replaced = Vec::from_iter((0..tokens.len()).map(visit_token));
    replaced.iter().any(Option::is_some).then_some(())?;
    Some(replaced.into_iter().zip(tokens).map(|(new, old)| new.unwrap_or(old)).collect())
}

/// The spelling and the context of each variable and label that is declared.
#[derive(Default)]
struct Binders(HashSet<(String, String)>);

impl Visit<'_> for Binders {
    fn visit_pat_ident(&mut self, binding: &PatIdent) {
        if Name::of(&binding.ident) != Name::None {
            self.0.insert((unraw(&binding.ident), context(&binding.ident)));
        }
        visit::visit_pat_ident(self, binding);
    }

    fn visit_label(&mut self, label: &Label) {
        self.0.insert((label.name.to_string(), context(&label.name.ident)));
    }

    fn visit_macro(&mut self, call: &Macro) {
        let tokens = &call.tokens;
        syn::parse2(quote::quote!([#tokens]))
            .iter()
            .for_each(|arguments| self.visit_expr(arguments));
    }
}
