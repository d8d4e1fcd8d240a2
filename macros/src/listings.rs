//! Keeps the listings in `docs/architecture.md` true. `UPDATE_LISTINGS=1 cargo test` rewrites them.

use crate::errors::Errors;
use crate::ir::*;
use crate::syntax::{self, Function};
use crate::{analysis, items, lower};
use proc_macro2::TokenStream;
use quote::ToTokens;
use std::{env, fs};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/architecture.md");

/// The text of the code block that follows `<!-- listing: name -->`.
fn listing(page: &str, name: &str) -> std::ops::Range<usize> {
    let marker = page.find(&format!("<!-- listing: {name} -->")).expect("the page has the marker");
    let fence = marker + page[marker..].find("```").unwrap();
    let start = fence + page[fence..].find('\n').unwrap() + 1;
    start..start + page[start..].find("```").unwrap()
}

fn short(code: impl ToTokens) -> String {
    let text = code.to_token_stream().to_string();
    text.replace(":: pullback :: __private :: ", "")
        .replace("__pb_self", "this")
        .replace("__pb_", "")
        .replace("__Pb", "Type")
}

fn place(place: &Place) -> String {
    let Root::Adjoint(root) = place.root else { panic!("the example has no pointer") };
    let steps = place.steps.iter().map(|step| format!("[{}]", short(&step.key)));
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
            format!("call  {result}{}({})", short(call.pullback), arguments.join(", "))
        }
        Op::Loop(frame) => format!("loop  frame {}", frame.0),
        Op::Keeps { to, .. } => format!("check {}", place(to)),
        Op::Rethrow { from, .. } => format!("throw {}", place(from)),
    }
}

fn segments(tables: &Tables) -> String {
    let mut text = String::new();
    for (at, segment) in tables.segments.iter().enumerate().filter(|(_, s)| !s.ops.is_empty()) {
        let runs = if segment.certain { "always runs" } else { "may run" };
        text += &format!("segment {at}, in frame {}, {runs}\n", segment.frame.0);
        text.extend(segment.ops.iter().map(|op| format!("    {}\n", operation(op))));
    }
    text
}

/// The twin's statements, without its signature.
fn twin(expansion: TokenStream) -> String {
    let file: syn::File = syn::parse_str(&short(expansion)).unwrap();
    let text = prettyplease::unparse(&file);
    let lines = text.lines().skip_while(|line| !line.contains("let tape ="));
    let body = lines.take_while(|line| *line != "        }");
    body.map(|line| format!("{}\n", line.strip_prefix("            ").unwrap_or(line))).collect()
}

#[test]
fn the_architecture_page_shows_what_the_passes_make() {
    let page = fs::read_to_string(PAGE).unwrap();
    let source = page[listing(&page, "source")].replace("#[differentiable]", "");
    let mut errors = Errors::default();
    let mut item: syn::ItemFn = syn::parse_str(&source).unwrap();
    let source = syntax::Source {
        attributes: &[],
        visibility: &item.vis,
        signature: &mut item.sig,
        body: Some(&item.block),
        owner: None,
    };
    let function = Function::new(Default::default(), source, &mut errors).unwrap();
    let mut facts = analysis::analyse(&function, &mut errors);
    let body = lower::lower(&function, &mut facts, &mut errors);
    assert!(errors.is_empty());

    let variable = |variable: &analysis::Variable| match (variable.active, variable.view) {
        (false, _) => format!("{}: constant\n", variable.ident),
        (true, true) => format!("{}: active, a view\n", variable.ident),
        (true, false) => format!("{}: active\n", variable.ident),
    };
    let named = facts.variables.iter().filter(|v| v.origin != analysis::Origin::Temporary);
    let mut fresh = page.clone();
    for (name, text) in [
        ("analysis", named.map(variable).collect()),
        ("segments", segments(&body.tables)),
        ("twin", twin(items::companion(&function, &body))),
    ] {
        fresh.replace_range(listing(&fresh, name), &text);
    }
    if env::var_os("UPDATE_LISTINGS").is_some() {
        fs::write(PAGE, &fresh).unwrap();
    } else {
        assert!(fresh == page, "a listing is out of date; run with UPDATE_LISTINGS=1");
    }
}
