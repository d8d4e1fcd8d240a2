//! Expands every function under a folder of real code, and ranks the refusals of the numeric ones.
//!
//! `SURVEY=~/.cargo/registry/src cargo test -p pullback-macros survey -- --ignored --nocapture`

use crate::expand::expand;
use crate::syntax::conditions::Versions;
use crate::syntax::tokens::has_name;
use proc_macro2::{LineColumn, Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, panic, thread};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{ImplItem, LitStr, Signature, TraitItem};

/// What rustc gives a macro.
const STACK: usize = 8 << 20;
const FLOATS: [&str; 6] = ["f32", "f64", "Float", "RealField", "SimdRealField", "RealNumber"];

/// One function, alone in its `impl` or trait if it has one.
struct Subject {
    item: TokenStream,
    span: Span,
    is_numeric: bool,
}

#[derive(Default)]
struct Subjects(Vec<Subject>);

impl Subjects {
    fn add(
        &mut self,
        item: impl Into<syn::Item>,
        span: Span,
        signature: &Signature,
        header: TokenStream,
    ) {
        let is_numeric =
            !signature.inputs.is_empty() && has_name(quote!(#header #signature), &FLOATS);
        let mut item = item.into();
        while let Some(versions) = Versions::of(&item) {
            item = versions.with;
        }
        self.0.push(Subject { item: item.into_token_stream(), span, is_numeric });
    }
}

impl Visit<'_> for Subjects {
    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.add(function.clone(), function.span(), &function.sig, quote!());
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        let mut alone = block.clone();
        alone.items.retain(|member| matches!(member, ImplItem::Type(_)));
        for member in &block.items {
            let ImplItem::Fn(method) = member else { continue };
            let (mut item, header) = (alone.clone(), alone.to_token_stream());
            item.items.push(member.clone());
            self.add(item, method.span(), &method.sig, header);
        }
    }

    fn visit_item_trait(&mut self, declaration: &syn::ItemTrait) {
        let mut alone = declaration.clone();
        alone.items.retain(|member| matches!(member, TraitItem::Type(_)));
        for member in &declaration.items {
            let TraitItem::Fn(method @ syn::TraitItemFn { default: Some(_), .. }) = member else {
                continue;
            };
            let (mut item, header) = (alone.clone(), alone.to_token_stream());
            item.items.push(member.clone());
            self.add(item, method.span(), &method.sig, header);
        }
    }
}

#[derive(Default)]
struct Refusals(Vec<(LineColumn, String)>);

impl Visit<'_> for Refusals {
    fn visit_macro(&mut self, call: &syn::Macro) {
        if let Ok(message) = call.parse_body::<LitStr>()
            && let Some(cause) = message.value().strip_prefix("cannot differentiate ")
        {
            // Without its advice and the names that it quotes, a message stands for a kind.
            let pieces = cause.split(';').next().unwrap_or(cause).split('`').enumerate();
            let is_name = |piece: &str| piece.ends_with('!') || !piece.contains(char::is_lowercase);
            let kind = pieces.map(|(at, it)| if at % 2 == 1 && is_name(it) { "_" } else { it });
            self.0.push((call.path.span().start(), kind.collect()));
        }
        visit::visit_macro(self, call);
    }
}

/// The kinds of refusal, or else a fault.
fn outcome(subject: &Subject, options: TokenStream) -> Result<BTreeSet<String>, String> {
    let run = panic::AssertUnwindSafe(|| expand(options, subject.item.clone()));
    let output = panic::catch_unwind(run).map_err(|_| "the macro panicked")?;
    let file = syn::parse2(output).map_err(|error| format!("the output is not Rust: {error}"))?;
    let mut refusals = Refusals::default();
    refusals.visit_file(&file);
    let inside = subject.span.start()..subject.span.end();
    match refusals.0.iter().find(|(at, _)| !inside.contains(at)) {
        Some((_, kind)) => Err(format!("a refusal is outside the function: {kind}")),
        None => Ok(refusals.0.into_iter().map(|(_, kind)| kind).collect()),
    }
}

#[derive(Default)]
struct Tally {
    functions: usize,
    refused: usize,
    numeric: usize,
    numeric_refused: usize,
    /// Where numeric functions met each kind of refusal.
    kinds: BTreeMap<String, Vec<String>>,
    faults: Vec<String>,
    slowest: (Duration, String),
}

impl Tally {
    fn add_file(&mut self, path: &Path) {
        let text = fs::read_to_string(path).unwrap_or_default();
        let mut subjects = Subjects::default();
        syn::parse_file(&text).iter().for_each(|file| subjects.visit_file(file));
        for subject in subjects.0 {
            let place = format!("{}:{}", path.display(), subject.span.start().line);
            let start = Instant::now();
            let reverse = outcome(&subject, quote!());
            self.slowest = self.slowest.clone().max((start.elapsed(), place.clone()));
            match outcome(&subject, quote!(forward)).and(reverse) {
                Err(fault) => self.faults.push(format!("{place}: {fault}")),
                Ok(kinds) => self.count(subject.is_numeric, kinds, &place),
            }
        }
    }

    fn count(&mut self, is_numeric: bool, kinds: BTreeSet<String>, place: &str) {
        self.functions += 1;
        self.refused += usize::from(!kinds.is_empty());
        if is_numeric {
            self.numeric += 1;
            self.numeric_refused += usize::from(!kinds.is_empty());
            kinds.into_iter().for_each(|it| self.kinds.entry(it).or_default().push(place.into()));
        }
    }
}

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flatten().flat_map(|entry| sources(entry.path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then_some(path)),
    }
}

#[test]
#[ignore = "reads the folders that SURVEY lists"]
fn every_function_is_expanded_or_refused_at_its_own_span() {
    let folders = env::var_os("SURVEY").expect("SURVEY lists folders, as PATH does");
    let mut tally = Tally::default();
    for path in env::split_paths(&folders).flat_map(sources) {
        // Each thread keeps the text of all that it has parsed. Its name shows in a panic.
        let thread = thread::Builder::new().name(path.display().to_string()).stack_size(STACK);
        thread::scope(|scope| drop(thread.spawn_scoped(scope, || tally.add_file(&path)).unwrap()));
    }
    let Tally { functions, refused, numeric, numeric_refused, kinds, faults, slowest } = tally;
    println!("refused {refused} of {functions} functions, {numeric_refused} of {numeric} numeric");
    println!("the slowest took {:?}: {}", slowest.0, slowest.1);
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|(_, places)| std::cmp::Reverse(places.len()));
    for (kind, places) in kinds {
        println!("{:5} {kind}\n\t{}", places.len(), places.join("\n\t"));
    }
    assert!(functions > 0 && faults.is_empty(), "{}", faults.join("\n"));
}
