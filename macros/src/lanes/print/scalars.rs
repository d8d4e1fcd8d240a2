//! Operations on single numbers.

use super::{kernel, named};
use crate::lanes::program::*;
use crate::library::Name;
use proc_macro2::{Literal, Span, TokenStream};
use quote::ToTokens;

/// Those of a method, as the table takes them.
fn arguments(program: &Program, all: &[Id], operand: impl Fn(Id) -> TokenStream) -> TokenStream {
    let arguments = all.iter().map(|&id| match (program[id].kind, operand(id)) {
        (Kind::Int, exponent) => kernel!(#exponent as i32),
        (_, float) => float,
    });
    kernel!(#(#arguments),*)
}

/// An array with the partial of a slope by each operand.
pub fn curves(program: &Program, slope: Id, operand: impl Fn(Id) -> TokenStream) -> TokenStream {
    let Op::Slope(name, at, all) = &program[slope].op else { return TokenStream::new() };
    let (method, slope) = (name.ident(Span::mixed_site()), operand(slope));
    let arguments = arguments(program, all, operand);
    kernel!(<F as CurvesAt>::#method(#arguments, #at, #slope))
}

/// The value of `id`, unless that takes memory or tangents.
pub fn operation(program: &Program, id: Id, operand: impl Fn(Id) -> TokenStream) -> TokenStream {
    let Definition { op, kind, .. } = &program[id];
    let operands = Vec::from_iter(op.operands().into_iter().map(&operand));
    let (a, b) = (operands.first(), operands.get(1));
    match (op, kind) {
        (Op::Float(digits), _) => {
            let digits: TokenStream = digits.parse().unwrap_or_default();
            kernel!(#digits as F)
        }
        (&Op::Int(value), _) => {
            let value = Literal::i64_suffixed(value);
            kernel!(#value)
        }
        (Op::Bool(value), _) => kernel!(#value),
        (Op::LargestSize, _) => kernel!(i64::try_from(usize::MAX).unwrap_or(i64::MAX)),
        (Op::Counter(region), _) => named("counter", region.0).into_token_stream(),
        (&Op::Input(at), _) => named("input", at).into_token_stream(),
        (Op::Element(..), _) => kernel!(#a.get(#b as usize).in_range()?),
        (Op::Field(_, member), _) => kernel!((&#a.#member)),
        (Op::Pointee(_), _) => kernel!((&**#a)),
        (Op::Elements(_), _) => kernel!(#a.as_slice()),
        (Op::Length(_), _) => kernel!(#a.len() as i64),
        (Op::Read(_, Reading::Guess), Kind::Int) => kernel!(as_integer(#a)?),
        (Op::Read(_, Reading::Guess), Kind::Bool) => kernel!(as_exactly::<bool, _>(#a)?),
        (Op::Read(_, Reading::Guess), _) => kernel!(as_exactly::<F, _>(#a)?),
        (Op::Read(_, Reading::AnyNumber), _) => kernel!(as_number::<F, _>(#a)?),
        (Op::Read(..), Kind::Int) => kernel!(i64::try_from(*#a).ok().in_range()?),
        (Op::Read(_, Reading::Cast), _) => kernel!(*#a as F),
        (Op::Read(..), _) => kernel!(*#a),
        (Op::Negate(_), Kind::Int) => kernel!(#a.checked_neg().in_range()?),
        (Op::Negate(_), Kind::Bool) => kernel!(!#a),
        (Op::Negate(_), _) => kernel!(-#a),
        (Op::Binary(Binary::Min, ..), _) => kernel!(#a.min(#b)),
        (Op::Binary(Binary::Max, ..), _) => kernel!(#a.max(#b)),
        (&Op::Binary(op, ..), Kind::Int) => {
            let method = checked(op);
            kernel!(#a.#method(#b).in_range()?)
        }
        (&Op::Binary(op, ..), _) => {
            let op = symbol(op);
            kernel!(#a #op #b)
        }
        (Op::ToFloat(_), _) => kernel!(#a as F),
        (Op::ToInt(_, ty), _) => {
            let ty = ty.ident(Span::mixed_site());
            kernel!(i64::try_from(#a as #ty).ok().in_range()?)
        }
        // It has been checked, in the lanes that count.
        (Op::Method(Name::clamp, _), _) => {
            let high = &operands[2];
            kernel!(if #a < #b { #b } else if #a > #high { #high } else { #a })
        }
        (Op::Method(Name::powi, _), _) => kernel!(#a.powi(#b as i32)),
        (Op::Method(name, _), _) => {
            let (method, rest) = (name.ident(Span::mixed_site()), &operands[1..]);
            kernel!(#a.#method(#(#rest),*))
        }
        (Op::Slope(name, at, all), _) => {
            let (method, arguments) =
                (name.ident(Span::mixed_site()), arguments(program, all, operand));
            kernel!(<F as SlopesAt>::#method(#arguments)[#at])
        }
        (&Op::Curve(slope, by), _) => {
            let curves = curves(program, slope, operand);
            kernel!(#curves[#by])
        }
        (&Op::Call(call, _), _) => program.calls[call].clone(),
        (Op::Revalued(..), _) => kernel!(#b),
        (Op::Turns(region), _) => named("turns", region.0).into_token_stream(),
        (Op::Get(variable), _) => kernel!(#variable),
        (
            Op::Detached(_)
            | Op::Typed(_)
            | Op::Cast(_)
            | Op::Agreed(_)
            | Op::Load(..)
            | Op::Lifted(_)
            | Op::Direction(_)
            | Op::Combination(_)
            | Op::Check(_),
            _,
        ) => kernel!(#a),
    }
}

pub fn checked(op: Binary) -> TokenStream {
    match op {
        Binary::Add => kernel!(checked_add),
        Binary::Sub => kernel!(checked_sub),
        Binary::Mul => kernel!(checked_mul),
        Binary::Div => kernel!(checked_div),
        _ => kernel!(checked_rem),
    }
}

pub fn symbol(op: Binary) -> TokenStream {
    match op {
        Binary::Add => kernel!(+),
        Binary::Sub => kernel!(-),
        Binary::Mul => kernel!(*),
        Binary::Div => kernel!(/),
        Binary::And => kernel!(&),
        Binary::Or => kernel!(|),
        Binary::Less => kernel!(<),
        Binary::AtMost => kernel!(<=),
        _ => kernel!(==),
    }
}
