//! Runs the passes on source, for the tests of each, and checks that the folders are layers.

use crate::activity::{self, Facts};
use crate::errors::Errors;
use crate::syntax::scope::Scope;
use crate::syntax::{Function, Source};
use crate::{hir, ir, items};
use quote::ToTokens;

/// The last function of `source`, which sees the other items.
pub fn function(source: &str) -> Function {
    let file: syn::File = syn::parse_str(source).unwrap();
    let Some(syn::Item::Fn(mut item)) = file.items.last().cloned() else { panic!("no function") };
    let source = Source {
        attributes: &[],
        visibility: &item.vis,
        signature: &mut item.sig,
        body: Some(&item.block),
        owner: None,
    };
    let mut function = Function::new(Default::default(), source, &mut Errors::default()).unwrap();
    function.scope = Scope::default().inside(&file.items);
    function
}

pub fn tree(function: &Function) -> hir::Body {
    hir::Body::of(function, &mut Errors::default()).unwrap()
}

pub fn facts(source: &str) -> Facts {
    let function = function(source);
    activity::analyse(&function, &tree(&function), &mut Errors::default())
}

/// One line for each variable that has a name.
pub fn variables(facts: &Facts) -> String {
    let line = |variable: &activity::Variable| match (variable.active, variable.view) {
        (false, _) => format!("{}: constant\n", variable.ident),
        (true, true) => format!("{}: active, a view\n", variable.ident),
        (true, false) => format!("{}: active\n", variable.ident),
    };
    facts.variables.iter().filter(|it| it.origin != activity::Origin::Temporary).map(line).collect()
}

pub fn inlined(source: &str) -> hir::Body {
    let function = function(source);
    let mut tree = tree(&function);
    items::passes::analyse_inlined(&function, &mut tree, &mut Errors::default()).unwrap();
    tree
}

pub fn lowered(source: &str) -> ir::Body {
    let mut errors = Errors::default();
    let (_, body) = items::passes::differentiate(function(source), &mut errors).unwrap();
    assert!(errors.is_empty(), "{}", errors.first().0);
    body
}

/// `code` on one line, as a formatter would space it.
pub fn formatted(code: impl ToTokens) -> String {
    let file = syn::parse_str(&format!("fn f() {{ {} }}", ir::listing::short(code))).unwrap();
    let text = prettyplease::unparse(&file);
    let words = Vec::from_iter(text.split_whitespace());
    words[3..words.len() - 1].join(" ")
}

/// Each may use only those before it.
const LAYERS: &str = "errors names limits library syntax hir types activity inline ir lower ad opt \
    proofs lanes emit items derive expand";
const RUNTIME_LAYERS: &str = "tape data linear kernels scalar dense adapters drivers check";

#[test]
fn the_folders_import_in_one_direction() {
    assert_layered(concat!(env!("CARGO_MANIFEST_DIR"), "/src"), LAYERS);
    assert_layered(concat!(env!("CARGO_MANIFEST_DIR"), "/../runtime/src"), RUNTIME_LAYERS);
}

fn assert_layered(root: &str, layers: &str) {
    fn sources(path: std::path::PathBuf) -> Vec<std::path::PathBuf> {
        match std::fs::read_dir(&path) {
            Ok(entries) => entries.flatten().flat_map(|entry| sources(entry.path())).collect(),
            Err(_) => Vec::from_iter((!path.ends_with("tests.rs")).then_some(path)),
        }
    }
    let layers = Vec::from_iter(layers.split_whitespace());
    let mut upwards = Vec::new();
    for (at, layer) in layers.iter().enumerate() {
        let paths =
            [format!("{root}/{layer}"), format!("{root}/{layer}.rs")].map(std::path::PathBuf::from);
        let found =
            Vec::from_iter(paths.into_iter().filter(|path| path.exists()).flat_map(sources));
        assert!(!found.is_empty(), "{layer}");
        for path in found {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"))
                .collect::<String>();
            for used in code.split("crate::").skip(1) {
                let list = used.strip_prefix('{').and_then(|rest| rest.split('}').next());
                let heads = list.unwrap_or(used).split(',').take(if list.is_some() {
                    usize::MAX
                } else {
                    1
                });
                let names =
                    heads.filter_map(|it| it.trim().split(|c: char| !c.is_alphanumeric()).next());
                upwards.extend(
                    names
                        .filter(|it| layers[at + 1..].contains(it))
                        .map(|it| format!("{}: {it}", path.display())),
                );
            }
        }
    }
    assert_eq!(upwards, [""; 0]);
}
