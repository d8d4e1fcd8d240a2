//! The operators, by their symbols and by the names of their traits.

use crate::syntax::shapes::{last_name, owner};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{BinOp, Expr, ExprCall, ExprPath, Type, parse_quote_spanned};

macro_rules! arithmetic {
    ($($Op:ident $Assign:ident),* ; $($Unary:ident),*) => {
        /// Named as the trait is, and as its marker in the runtime's `op`.
        #[derive(Clone, Copy, PartialEq)]
        pub enum Arithmetic {
            $($Op,)*
            $($Unary,)*
        }

        pub fn operator(op: &BinOp) -> Operator {
            match op {
                $(BinOp::$Op(_) => Operator::Arithmetic(Arithmetic::$Op),)*
                $(BinOp::$Assign(_) => Operator::Assigning(Arithmetic::$Op),)*
                BinOp::And(_) | BinOp::Or(_) => Operator::ShortCircuit,
                _ => Operator::Comparison,
            }
        }

        pub fn of_trait(name: &str) -> Option<Operator> {
            Some(match name {
                $(stringify!($Op) => Operator::Arithmetic(Arithmetic::$Op),)*
                $(stringify!($Assign) => Operator::Assigning(Arithmetic::$Op),)*
                $(stringify!($Unary) => Operator::Arithmetic(Arithmetic::$Unary),)*
                _ => return None,
            })
        }

        impl ToTokens for Arithmetic {
            fn to_tokens(&self, tokens: &mut TokenStream) {
                let name = match self {
                    $(Arithmetic::$Op => stringify!($Op),)*
                    $(Arithmetic::$Unary => stringify!($Unary),)*
                };
                Ident::new(name, Span::mixed_site()).to_tokens(tokens);
            }
        }
    };
}

arithmetic!(
    Add AddAssign, Sub SubAssign, Mul MulAssign, Div DivAssign, Rem RemAssign, BitXor BitXorAssign,
    BitAnd BitAndAssign, BitOr BitOrAssign, Shl ShlAssign, Shr ShrAssign; Neg, Not
);

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Arithmetic(Arithmetic),
    Assigning(Arithmetic),
    Comparison,
    ShortCircuit,
}

impl Arithmetic {
    pub fn is_unary(self) -> bool {
        matches!(self, Arithmetic::Neg | Arithmetic::Not)
    }
}

/// The runtime's trait that holds the twin of the standard trait `name<operand, Output = output>`.
pub fn counterpart(
    name: &str,
    operand: &Type,
    output: Option<&Type>,
    rt: &TokenStream,
) -> Option<TokenStream> {
    Some(match (name, of_trait(name)) {
        ("Sum", _) => quote!(#rt::Total<#rt::op::Add, #operand>),
        ("Product", _) => quote!(#rt::Total<#rt::op::Mul, #operand>),
        (_, Some(Operator::Arithmetic(op))) => {
            let (operand, output) =
                (if op.is_unary() { quote!(#rt::Unary) } else { quote!(#operand) }, output?);
            quote!(#rt::Operator<#rt::op::#op, #operand, #output>)
        }
        (_, Some(Operator::Assigning(op))) => quote!(#rt::Assignment<#rt::op::#op, #operand>),
        _ => return None,
    })
}

/// `Add::add(a, b)` is `a + b`.
pub fn as_operation(call: &ExprCall) -> Option<Expr> {
    let Expr::Path(ExprPath { path, qself: None, .. }) = &*call.func else { return None };
    let (owner, name) = (owner(path)?, last_name(path)?);
    (*name == owner.to_string().to_lowercase()).then_some(())?;
    let (span, arguments): (_, Vec<&Expr>) = (name.span(), call.args.iter().collect());
    Some(match (name.to_string().as_str(), &arguments[..]) {
        ("add", [a, b]) => parse_quote_spanned!(span=> ((#a) + (#b))),
        ("sub", [a, b]) => parse_quote_spanned!(span=> ((#a) - (#b))),
        ("mul", [a, b]) => parse_quote_spanned!(span=> ((#a) * (#b))),
        ("div", [a, b]) => parse_quote_spanned!(span=> ((#a) / (#b))),
        ("neg", [a]) => parse_quote_spanned!(span=> (-(#a))),
        _ => return None,
    })
}

/// `Add::add` is `|a, b| a + b`.
pub fn as_closure(function: &Expr) -> Option<Expr> {
    let [a, b] = ["left", "right"]
        .map(|name| crate::names::local(name, crate::syntax::shapes::anchor(function)));
    let Expr::Path(path) = function else { return None };
    let operation = as_operation(&syn::parse_quote!(#path(#a, #b)))?;
    Some(syn::parse_quote!(|#a, #b| #operation))
}
