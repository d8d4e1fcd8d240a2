//! Keeps the listings in `docs/architecture.md` true. `UPDATE_LISTINGS=1 cargo test` rewrites them.

use crate::ir::listing::{segments, short};
use crate::{items, testing};
use proc_macro2::TokenStream;
use std::{env, fs};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/architecture.md");

/// The text of the code block that follows `<!-- listing: name -->`.
fn listing(page: &str, name: &str) -> std::ops::Range<usize> {
    let marker = page.find(&format!("<!-- listing: {name} -->")).expect("the page has the marker");
    let fence = marker + page[marker..].find("```").unwrap();
    let start = fence + page[fence..].find('\n').unwrap() + 1;
    start..start + page[start..].find("```").unwrap()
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
    let (function, body) = (testing::function(&source), testing::lowered(&source));
    let mut fresh = page.clone();
    for (name, text) in [
        ("activity", testing::variables(&testing::facts(&source))),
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
