//! The operators, by their symbols and by the names of their traits.

use super::{Fact, Name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{BinOp, Type};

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
    pub fn symbol(self) -> TokenStream {
        match self {
            Arithmetic::Add => quote!(+),
            Arithmetic::Sub | Arithmetic::Neg => quote!(-),
            Arithmetic::Mul => quote!(*),
            Arithmetic::Div => quote!(/),
            Arithmetic::Rem => quote!(%),
            Arithmetic::BitXor => quote!(^),
            Arithmetic::BitAnd => quote!(&),
            Arithmetic::BitOr => quote!(|),
            Arithmetic::Shl => quote!(<<),
            Arithmetic::Shr => quote!(>>),
            Arithmetic::Not => quote!(!),
        }
    }

    /// The trait of a binary operator and its method.
    pub fn method(self, is_assigning: bool, span: Span) -> (Ident, Ident) {
        let name = self.to_token_stream().to_string();
        let (upper, lower) = if is_assigning { ("Assign", "_assign") } else { ("", "") };
        (
            Ident::new(&format!("{name}{upper}"), span),
            Ident::new(&(name.to_lowercase() + lower), span),
        )
    }

    pub fn is_unary(self) -> bool {
        matches!(self, Arithmetic::Neg | Arithmetic::Not)
    }
}

pub fn of_trait(name: Name) -> Option<Operator> {
    name.find(|fact| if let Fact::OperatorTrait(operator) = fact { Some(operator) } else { None })
}

/// The runtime's trait that holds the twin of the standard trait `name<operand, Output = output>`.
pub fn counterpart(
    name: Name,
    operand: &Type,
    output: Option<&Type>,
    rt: &TokenStream,
) -> Option<TokenStream> {
    Some(match (name, of_trait(name)) {
        (Name::Sum, _) => quote!(#rt::Total<#rt::op::Add, #operand>),
        (Name::Product, _) => quote!(#rt::Total<#rt::op::Mul, #operand>),
        (_, Some(Operator::Arithmetic(op))) => {
            let (operand, output) =
                (if op.is_unary() { quote!(#rt::Unary) } else { quote!(#operand) }, output?);
            quote!(#rt::Operator<#rt::op::#op, #operand, #output>)
        }
        (_, Some(Operator::Assigning(op))) => quote!(#rt::Assignment<#rt::op::#op, #operand>),
        _ => return None,
    })
}
