//! Prints the run of the function.

use super::primal::Primal;
use super::{calls, closures, detached};
use crate::hir::macros;
use crate::hir::print::grouped;
use crate::ir::{Arm, Code, Stmt};
use crate::library::MacroKind;
use crate::names::code;
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Lifetime;

impl Primal<'_> {
    pub fn code(&self, code: &Code) -> TokenStream {
        let mut tokens = TokenStream::new();
        self.append(code, &mut tokens);
        tokens
    }

    fn each(&self, all: &[Code]) -> Vec<TokenStream> {
        all.iter().map(|code| self.code(code)).collect()
    }

    /// The kinds that long chains are made of, whose frames have to be small.
    fn append(&self, code: &Code, tokens: &mut TokenStream) {
        match code {
            Code::Source(expr) => expr.to_tokens(tokens),
            Code::Leaf(leaf) => leaf.to_tokens(tokens),
            Code::Parenthesised(inner) => {
                grouped(Delimiter::Parenthesis, Span::call_site(), self.code(inner))
                    .to_tokens(tokens)
            }
            Code::Prefixed(prefix, operand) => {
                prefix.to_tokens(tokens);
                self.append(operand, tokens);
            }
            Code::Suffixed(operand, suffix) => {
                self.append(operand, tokens);
                suffix.to_tokens(tokens);
            }
            Code::Infix(left, operator, right) => {
                self.append(left, tokens);
                operator.to_tokens(tokens);
                self.append(right, tokens);
            }
            Code::Index(base, index, span) => {
                self.append(base, tokens);
                grouped(Delimiter::Bracket, *span, self.code(index)).to_tokens(tokens);
            }
            Code::Apply(callee, arguments, span) => {
                self.append(callee, tokens);
                let arguments = self.each(arguments);
                grouped(Delimiter::Parenthesis, *span, quote!(#(#arguments),*)).to_tokens(tokens);
            }
            Code::Call(pullback, arguments) => {
                tokens.extend(self.call(*pullback, &self.each(arguments)))
            }
            Code::Loop(repeat) => tokens.extend(self.repeat(repeat)),
            Code::Block { label, statements, value } => {
                tokens.extend(self.block(label.as_ref(), statements, value.as_deref()))
            }
            Code::If(parts) => self.branch(parts, tokens),
            Code::Match(value, arms, span) => tokens.extend(self.choice(value, arms, *span)),
            Code::After { value, name, then } => tokens.extend(self.after(value, name, then)),
            Code::Before { first, value, keeps_temporaries } => {
                tokens.extend(self.before(first, value, *keeps_temporaries))
            }
            _ => tokens.extend(self.compound(code)),
        }
    }

    pub(super) fn block(
        &self,
        label: Option<&Lifetime>,
        all: &[Stmt],
        value: Option<&Code>,
    ) -> TokenStream {
        let (label, statements) = (label.into_iter(), self.statements(all));
        let value = value.map(|it| self.code(it.as_statement())).unwrap_or_default();
        match as_block(&value) {
            Some(block) if statements.is_empty() => quote!(#(#label:)* #block),
            Some(block) => quote!(#(#label:)* { #statements #block }),
            None => quote!(#(#label:)* { #statements #value }),
        }
    }

    fn branch(&self, [condition, then, otherwise]: &[Code; 3], tokens: &mut TokenStream) {
        Ident::new("if", Span::call_site()).to_tokens(tokens);
        self.append(condition, tokens);
        self.append(then, tokens);
        let otherwise = self.code(otherwise);
        if as_block(&otherwise).is_none_or(|block| !block.stream().is_empty()) {
            tokens.extend(quote!(else #otherwise));
        }
    }

    fn choice(&self, value: &Code, arms: &[Arm], span: Span) -> TokenStream {
        let arm = |Arm { pattern, guard, body }: &Arm| {
            let (guard, body) = (guard.iter().map(|it| self.code(it)), self.code(body));
            quote!(#pattern #(if #guard)* => #body,)
        };
        let (value, arms) = (self.code(value), arms.iter().map(arm));
        quote::quote_spanned!(span=> match (#value) { #(#arms)* })
    }

    fn after(&self, value: &Code, name: &Option<Ident>, then: &[Stmt]) -> TokenStream {
        let is_statement = |value: &TokenStream| {
            let last = as_block(value).and_then(|block| block.stream().into_iter().last());
            matches!(last, Some(TokenTree::Punct(mark)) if mark.as_char() == ';')
        };
        match (self.code(value), name, self.statements(then)) {
            (value, Some(name), then) => quote!((match (#value) { #name => { #then #name } })),
            (value, None, then) if then.is_empty() => value,
            (value, None, then) if is_statement(&value) => quote!(({ #value; #then })),
            (value, None, then) => code!(Span::call_site(), rt => #rt::after(#value, { #then })),
        }
    }

    fn before(&self, first: &[Stmt], value: &Code, keeps_temporaries: bool) -> TokenStream {
        match (self.statements(first), self.code(value)) {
            (first, value) if first.is_empty() => value,
            (first, value) if keeps_temporaries => {
                code!(Span::call_site(), rt => #rt::before({ #first }, #value))
            }
            (first, value) => quote!(({ #first #value })),
        }
    }

    fn compound(&self, code: &Code) -> TokenStream {
        let modes = self.function.modes;
        match code {
            Code::Tuple(parts) => {
                let parts = self.each(parts);
                quote!((#(#parts,)*))
            }
            Code::Array(items) => {
                let items = self.each(items);
                quote!([#(#items),*])
            }
            Code::Repeat(item, length) => {
                let item = self.code(item);
                quote!([#item; #length])
            }
            Code::Struct { path, fields, rest } => {
                let (members, values) =
                    (fields.iter().map(|it| &it.0), fields.iter().map(|it| self.code(&it.1)));
                let rest = rest.iter().map(|it| self.code(it));
                quote!(#path { #(#members: #values,)* #(..#rest)* })
            }
            Code::Macro { path, kind, arguments } => {
                let arguments = macros::joined(*kind, &self.each(arguments));
                if matches!(kind, MacroKind::List | MacroKind::Repeat) {
                    quote!(#path![#arguments])
                } else {
                    quote!(#path!(#arguments))
                }
            }
            Code::Closure(id) => closures::twin_closure(self.function, &self.tables[*id]),
            Code::Function(path, span) => {
                calls::forwarding_closure(path, path.is_associated(), modes, *span)
            }
            Code::Step(path, span) => detached::step(path, modes, *span),
            _ => self.code(code),
        }
    }
}

/// The one block that `code` is, in parentheses or not.
fn as_block(code: &TokenStream) -> Option<Group> {
    let mut tokens = code.clone().into_iter();
    let (Some(TokenTree::Group(group)), None) = (tokens.next(), tokens.next()) else { return None };
    match group.delimiter() {
        Delimiter::Brace => Some(group),
        Delimiter::Parenthesis => as_block(&group.stream()),
        _ => None,
    }
}

pub(super) fn without_parentheses(code: TokenStream) -> TokenStream {
    let mut tokens = code.clone().into_iter();
    match (tokens.next(), tokens.next()) {
        (Some(TokenTree::Group(it)), None) if it.delimiter() == Delimiter::Parenthesis => {
            it.stream()
        }
        _ => code,
    }
}
