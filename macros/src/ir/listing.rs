//! The IR as text, for tests and for the docs.

use super::*;
use quote::ToTokens;

pub fn short(code: impl ToTokens) -> String {
    let text = code.to_token_stream().to_string();
    text.replace(":: pullback :: __private :: ", "")
        .replace("__pb_self", "this")
        .replace("__pb_", "")
        .replace("__Pb", "Type")
}

pub fn place(place: &Place) -> String {
    let Root::Adjoint(root) = place.root else { panic!("the example has no pointer") };
    let steps = place.steps.iter().map(|step| format!("[{}]", short(step).replace(' ', "")));
    short(root) + &steps.collect::<String>()
}

fn operation(op: &Op) -> String {
    match op {
        Op::Store { to, from: Stored::Copy(Source::Place(from)), .. } => {
            format!("store {} <- {}", place(to), place(from))
        }
        Op::Store { to, .. } => format!("store {} <- constant", place(to)),
        Op::Call(call) => {
            let argument = |argument: &Argument| argument.place.as_ref().map_or("_".into(), place);
            let arguments: Vec<String> = call.arguments.iter().map(argument).collect();
            let result = call.result.map_or(String::new(), |result| short(result) + " <- ");
            let operands = call.operands().into_iter().flatten().flatten();
            let kept = Vec::from_iter(operands.map(|key| short(key).replace(' ', "")));
            let kept = if kept.is_empty() { "" } else { &format!(", with {}", kept.join(" and ")) };
            format!("call  {result}{}({}){kept}", call.label(), arguments.join(", "))
        }
        Op::Loop(frame) => format!("loop  frame {}", frame.0),
        Op::Keeps { to, .. } => format!("check {}", place(to)),
        Op::Rethrow { from, .. } => format!("throw {}", place(from)),
    }
}

pub fn segments(tables: &Tables) -> String {
    let mut text = String::new();
    for (at, segment) in tables.segments.iter().enumerate().filter(|(_, s)| !s.ops.is_empty()) {
        let runs = if segment.certain { "always runs" } else { "may run" };
        text += &format!("segment {at}, in frame {}, {runs}\n", segment.frame.0);
        text.extend(segment.ops.iter().map(|op| format!("    {}\n", operation(op))));
    }
    text
}
