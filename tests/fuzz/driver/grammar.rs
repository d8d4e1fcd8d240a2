//! Reads `grammar.txt`, which describes its own notation.

use std::collections::HashMap;

pub struct Rule {
    pub weight: u32,
    /// It may be chosen however deep its symbol is nested.
    pub is_base: bool,
    pub template: String,
}

#[derive(Default)]
pub struct Symbol {
    /// What its rules do to the scope lasts after them.
    pub is_open: bool,
    /// How deep it may nest in itself before only base rules are left.
    pub depth: Option<usize>,
    pub rules: Vec<Rule>,
}

pub struct Grammar(HashMap<&'static str, Symbol>);

impl Grammar {
    pub fn new(text: &'static str) -> Grammar {
        let mut symbols: Vec<(&str, Symbol)> = Vec::new();
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
            if !line.starts_with(' ') {
                let mut words = line.split(' ');
                let name = words.next().expect("a symbol's name");
                let is_open = words.clone().any(|word| word == "open");
                let is_more = words.clone().any(|word| word == "more");
                let depth = words.find_map(|word| word.parse().ok());
                let earlier = symbols.iter_mut().rfind(|it| is_more && it.0 == name);
                let rules = earlier.map_or(Vec::new(), |it| std::mem::take(&mut it.1.rules));
                symbols.push((name, Symbol { is_open, depth, rules }));
                continue;
            }
            let rules = &mut symbols.last_mut().expect("a symbol before its rules").1.rules;
            if let Some(more) = line.strip_prefix("      ") {
                let rule = rules.last_mut().expect("a rule to continue");
                rule.template = format!("{} {}", rule.template, more.trim());
            } else {
                let (weight, template) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
                rules.push(Rule {
                    weight: weight.trim_end_matches('.').parse().expect("a rule's weight"),
                    is_base: weight.ends_with('.'),
                    template: template.to_string(),
                });
            }
        }
        Grammar(symbols.into_iter().collect())
    }

    pub fn symbol(&self, name: &str) -> &Symbol {
        self.0.get(name).unwrap_or_else(|| panic!("the grammar has no `{name}`"))
    }
}
