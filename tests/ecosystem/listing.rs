//! The manual's lists of methods come from the runtime's source, and a test calls each of them.

use std::fs;
use std::path::{Path, PathBuf};

/// Types, with their methods.
#[derive(Default)]
struct Rows(Vec<(String, Vec<String>)>);

impl Rows {
    fn add(&mut self, types: &str, name: &str) {
        let at = self.0.iter().position(|it| it.0 == types).unwrap_or(self.0.len());
        self.0.extend((at == self.0.len()).then(|| (types.into(), Vec::new())));
        let names = &mut self.0[at].1;
        names.extend((!names.iter().any(|it| it == name)).then(|| name.into()));
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A file, or those of a folder one after another.
fn text_of(path: impl AsRef<Path>) -> String {
    let path = root().join(path);
    let Ok(folder) = fs::read_dir(&path) else { return fs::read_to_string(path).unwrap() };
    let mut files = Vec::from_iter(folder.map(|it| it.unwrap().path()));
    files.sort();
    files.iter().map(text_of).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

/// Tables of equivalent definitions, each of which has a comment that names its types.
fn of_tables(folder: &str) -> Rows {
    let (mut rows, mut types, tables) = (Rows::default(), None, text_of(folder));
    for line in tables.lines() {
        if line.starts_with("    ")
            && let Some(comment) = line.trim().strip_prefix("/// ")
        {
            types = Some(comment);
        } else if let Some((types, (_, rest))) = types.zip(line.split_once("fn "))
            && line.contains("::")
            && line.ends_with('}')
        {
            rows.add(types, rest.split('(').next().unwrap());
        }
    }
    rows
}

/// Twins that are written out. Each is of the last of the `owners` that a line has declared rules
/// `for` or named a trait after, or else of the first. An owner is its spelling and its row, if any.
fn of_twins(paths: &[&str], owners: &[(&str, &str)]) -> Rows {
    let mut rows = Rows::default();
    for text in paths.iter().map(text_of) {
        let mut owner = owners[0].1;
        for line in text.lines().filter(|line| !line.trim().starts_with("///")) {
            let declares = |it: &&(&str, &str)| {
                let named = format!("trait {}", it.0.trim_end_matches('<'));
                line.contains(&format!(" for {}", it.0)) || line.contains(&named)
            };
            if line.starts_with("//!") {
                owner = owners[0].1;
            } else if let Some(declared) = owners.iter().find(declares) {
                owner = declared.1;
            }
            let names = words(line).filter_map(|word| word.strip_prefix("differentiable_"));
            names
                .filter(|it| *it != "operator" && !owner.is_empty())
                .for_each(|it| rows.add(owner, it));
        }
    }
    rows.0.iter_mut().for_each(|row| row.1.sort());
    rows
}

/// Each entry of libm's tables starts with its names, before a `=`.
fn of_libm() -> Rows {
    let (mut rows, text) = (Rows::default(), text_of("runtime/src/scalar/libm_rules/table.rs"));
    let tables = &text[text.find("\nmethods! {").unwrap()..];
    let entries = tables.lines().filter(|line| line.len() - line.trim_start().len() == 4);
    for (names, _) in entries.flat_map(|line| line.split(';')).filter_map(|it| it.split_once(" = "))
    {
        words(names).for_each(|name| rows.add("`f64`, and `f32` with an `f`", name));
    }
    rows.0[0].1.sort();
    rows
}

fn of_matrices() -> Rows {
    let owners = [
        ("Matrix<", "`Matrix`"),
        ("Point<", "`Point`"),
        ("$LU<", "`LU`, `FullPivLU`"),
        ("Cholesky<", "`Cholesky`"),
        ("QR<", "`QR`"),
        ("SVD<", "`SVD`"),
        ("SymmetricEigen<", "`SymmetricEigen`"),
    ];
    let mut rows = of_twins(&["runtime/src/adapters/matrices"], &owners);
    // One macro has the `new` of both.
    rows.add(owners[0].1, "new");
    rows.add(owners[1].1, "new");
    rows.0.iter_mut().for_each(|row| row.1.sort());
    rows
}

fn of_small_lists() -> Rows {
    let owners = [
        ("smallvec::", "`SmallVec`"),
        ("$List:ty { $($more:tt)* }) => { extension", "both"),
        ("$List", "`SmallVec`"),
        ("Vec<", ""),
    ];
    of_twins(
        &["runtime/src/adapters/standard/lists.rs", "runtime/src/adapters/small_lists.rs"],
        &owners,
    )
}

fn of_distributions() -> Rows {
    let owners = [
        ("D {", "each"),
        ("Normal", "`Normal`"),
        ("LogNormal", "`LogNormal`"),
        ("Exp", "`Exp`"),
        ("Uniform", "`Uniform`"),
    ];
    of_twins(&["runtime/src/adapters/sampling"], &owners)
}

#[test]
fn the_manual_lists_each_method_and_a_test_calls_it() {
    let listings = [
        ("geometry.md", "geometry", of_tables("runtime/src/adapters/geometry"), "geometry"),
        ("geometry.md", "glam", of_tables("runtime/src/adapters/glam"), "glam_types"),
        ("ecosystem.md", "matrices", of_matrices(), "matrices"),
        ("special.md", "libm", of_libm(), "special"),
        ("small-lists.md", "lists", of_small_lists(), "small_lists.rs"),
        ("sampling.md", "distributions", of_distributions(), "sampling.rs"),
    ];
    let mut faults = Vec::new();
    for (page, marker, rows, tests) in listings {
        let tests = text_of(format!("tests/ecosystem/{tests}"));
        // The tests of libm list its functions in macros.
        let is_called = |name: &str| match marker {
            "libm" => words(&tests).any(|word| word == name),
            _ => [".", "::"].iter().any(|it| {
                ["(", "::<"].iter().any(|then| tests.contains(&format!("{it}{name}{then}")))
            }),
        };
        let mut table = String::from("| type | with a derivative |\n| --- | --- |\n");
        for (types, names) in rows.0 {
            let untested = names.iter().filter(|name| !is_called(name));
            faults.extend(untested.map(|name| format!("no test calls `{name}` of {types}")));
            table += &format!("| {types} | `{}` |\n", names.join("`, `"));
        }
        let (path, marker) = (root().join("docs").join(page), format!("<!-- {marker} -->\n"));
        let mut text = text_of(&path);
        let start = text.find(&marker).unwrap() + marker.len();
        let listed = start..start + text[start..].find("<!-- end -->").unwrap();
        if std::env::var_os("UPDATE_LISTINGS").is_some() {
            text.replace_range(listed, &table);
            fs::write(path, text).unwrap();
        } else if text[listed] != table {
            faults.push(format!("{page} is stale: run again with `UPDATE_LISTINGS=1`"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
