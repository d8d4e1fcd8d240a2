//! The manual's list of methods comes from the runtime's tables, and a test calls each of them.

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The files of a folder, one after another.
fn text_of(folder: &str) -> String {
    let mut files =
        Vec::from_iter(fs::read_dir(root().join(folder)).unwrap().map(|it| it.unwrap().path()));
    files.sort();
    files.iter().map(|file| fs::read_to_string(file).unwrap()).collect()
}

/// The types that each table's comment names, with their methods.
fn methods(tables: &str) -> Vec<(&str, Vec<&str>)> {
    let mut all: Vec<(&str, Vec<&str>)> = Vec::new();
    let mut at = 0;
    for line in tables.lines() {
        if let Some(types) = line.strip_prefix("    ").and_then(|it| it.trim().strip_prefix("/// "))
        {
            at = all.iter().position(|it| it.0 == types).unwrap_or(all.len());
            all.extend((at == all.len()).then_some((types, Vec::new())));
        } else if let Some((_, rest)) = line
            .split_once("fn ")
            .filter(|_| line.contains("::") && line.ends_with('}') && !all.is_empty())
        {
            let name = rest.split('(').next().unwrap();
            if !all[at].1.contains(&name) {
                all[at].1.push(name);
            }
        }
    }
    all
}

#[test]
fn the_manual_lists_each_method_and_a_test_calls_it() {
    let path = root().join("docs/geometry.md");
    let written = fs::read_to_string(&path).unwrap();
    let mut page = written.clone();
    for (folder, tests) in [("geometry", "geometry"), ("glam", "glam_types")] {
        let (tables, tests) = (
            text_of(&format!("runtime/src/{folder}")),
            text_of(&format!("tests/ecosystem/{tests}")),
        );
        let mut rows = String::from("| type | methods |\n| --- | --- |\n");
        for (types, names) in methods(&tables) {
            for name in &names {
                let is_called =
                    [".", "::"].iter().any(|it| tests.contains(&format!("{it}{name}(")));
                assert!(is_called, "no test calls `{name}` of {types}");
            }
            rows += &format!("| {types} | `{}` |\n", names.join("`, `"));
        }
        let marker = format!("<!-- {folder} -->\n");
        let start = page.find(&marker).unwrap() + marker.len();
        let end = start + page[start..].find("<!-- end -->").unwrap();
        page.replace_range(start..end, &rows);
    }
    if std::env::var_os("UPDATE_LISTINGS").is_some() {
        fs::write(path, page).unwrap();
    } else {
        assert!(page == written, "run again with `UPDATE_LISTINGS=1`");
    }
}
