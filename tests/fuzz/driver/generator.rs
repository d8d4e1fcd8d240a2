//! Expands the grammar into a program.

use crate::grammar::Grammar;
use crate::program::{Mode, Program};
use crate::scope::Scope;
use fastrand::Rng;
use pullback_fuzz::compare::Family;
use std::collections::HashMap;

/// In bytes of code. Compiling is what a program costs, and a small one is easier to shrink.
const LONGEST: usize = 800;
/// A module with a struct and its operators takes half of this.
const LONGEST_OF_LANES: usize = 1200;
const LONGEST_OF_WHOLE: usize = 1400;

pub fn generate(grammar: &Grammar, seed: u64, family: Family) -> Program {
    let mut random = Rng::with_seed(seed);
    let mode = match random.u8(..10) {
        0..4 if family == Family::Whole => Mode::Forward,
        _ if family == Family::Whole => Mode::Second,
        0..6 => Mode::Reverse,
        6..9 => Mode::Forward,
        _ => Mode::Second,
    };
    let uses_sinks = random.u8(..4) == 0;
    let is_single = random.u8(..if family == Family::General { 6 } else { 3 }) == 0;
    let (family, longest) = match family {
        Family::General => (family, LONGEST),
        Family::Lanes if random.u8(..6) == 0 => (Family::RelaxedLanes, LONGEST_OF_LANES),
        Family::Lanes | Family::RelaxedLanes => (family, LONGEST_OF_LANES),
        Family::Whole if random.u8(..4) == 0 => (Family::SmallWhole, LONGEST_OF_WHOLE),
        Family::Whole | Family::SmallWhole => (family, LONGEST_OF_WHOLE),
    };
    let mut scope = Scope::default();
    if family == Family::SmallWhole {
        scope.add("small", String::new());
    }
    if mode == Mode::Reverse {
        scope.add(if is_single { "reverse single" } else { "reverse" }, String::new());
    }
    let mut generator = Generator { grammar, random, scope, nesting: Vec::new(), names: 0 };
    loop {
        generator.names = 0;
        let text = generator.symbol("program").expect("a program needs nothing in scope");
        let program = Program { seed, family, mode, uses_sinks, is_single, text };
        if program.plain().len() <= longest {
            return program;
        }
    }
}

struct Generator<'a> {
    grammar: &'a Grammar,
    random: Rng,
    scope: Scope,
    /// The symbols that are being expanded.
    nesting: Vec<&'a str>,
    names: usize,
}

/// What `#1` and its kin stand for in one use of a rule.
type Slots = HashMap<char, String>;

impl<'a> Generator<'a> {
    /// `None` if each of its rules needs something that is not in scope.
    fn symbol(&mut self, name: &'a str) -> Option<String> {
        let symbol = self.grammar.symbol(name);
        let nested = self.nesting.iter().filter(|outer| **outer == name).count();
        let is_deep = symbol.depth.is_some_and(|depth| nested >= depth);
        let mut rules = Vec::from_iter(symbol.rules.iter().filter(|rule| rule.is_base || !is_deep));
        let mut code = None;
        self.nesting.push(name);
        while code.is_none() && !rules.is_empty() {
            let mut ticket = self.random.u32(..rules.iter().map(|rule| rule.weight).sum::<u32>());
            let mut position = 0;
            while ticket >= rules[position].weight {
                ticket -= rules[position].weight;
                position += 1;
            }
            let before = self.scope.clone();
            code = self.expand(&rules.swap_remove(position).template, &mut Slots::new());
            if code.is_none() || !symbol.is_open {
                self.scope = before;
            }
        }
        self.nesting.pop();
        code
    }

    fn expand(&mut self, mut template: &'a str, slots: &mut Slots) -> Option<String> {
        let mut code = String::new();
        let mut outer_scopes = Vec::new();
        while let Some(next) = take_char(&mut template) {
            match next {
                '$' if template.starts_with('(') => {
                    code += &self.scope.pick(take_argument(&mut template), &mut self.random)?;
                }
                '$' if template.starts_with('$') => code.extend(take_char(&mut template)),
                '$' => code += &self.symbol(take_name(&mut template))?,
                '#' if !template.starts_with('[') => {
                    let slot = take_char(&mut template).expect("a slot's number");
                    code += slots.entry(slot).or_insert_with(|| {
                        self.names += 1;
                        format!("v{}", self.names)
                    });
                }
                '@' if !template.starts_with(' ') => {
                    let (name, argument) = (take_name(&mut template), take_argument(&mut template));
                    self.directive(name, argument, &mut code, slots)?;
                }
                _ => {
                    code.push(next);
                    match next {
                        '(' | '{' => outer_scopes.push(self.scope.clone()),
                        ')' | '}' => self.scope = outer_scopes.pop().expect("balanced brackets"),
                        _ => {}
                    }
                }
            }
        }
        Some(code)
    }

    fn directive(
        &mut self,
        name: &str,
        argument: &'a str,
        code: &mut String,
        slots: &mut Slots,
    ) -> Option<()> {
        let (head, template) = argument.split_once(": ").unwrap_or(("", argument));
        let text = if template.is_empty() { code.clone() } else { self.expand(template, slots)? };
        match name {
            "set" => drop(slots.insert(head.chars().next().expect("a slot's number"), text)),
            "add" => self.scope.add(head, text),
            "need" => drop(self.scope.all(&text).first()?),
            "all" => code.extend(self.scope.all(&text)),
            "drop" => self.scope.remove_tagged(&text),
            "hide" => self.scope.remove_used_by(&text),
            "freeze" => self.scope.untag("mut", Some(&text)),
            "pin" => self.scope.untag("growing", Some(&text)),
            "untag" => self.scope.untag(&text, None),
            _ => panic!("the grammar has an unknown directive, `{name}`"),
        }
        Some(())
    }
}

fn take_char(text: &mut &str) -> Option<char> {
    let first = text.chars().next()?;
    *text = &text[first.len_utf8()..];
    Some(first)
}

fn take_name<'a>(text: &mut &'a str) -> &'a str {
    let end = text.find(|c: char| !c.is_ascii_lowercase() && c != '_').unwrap_or(text.len());
    let name;
    (name, *text) = text.split_at(end);
    name
}

/// Takes what is in the parentheses that `text` starts with.
fn take_argument<'a>(text: &mut &'a str) -> &'a str {
    let end = crate::program::closing(text, '(', ')');
    let argument = &text[1..end];
    *text = &text[end + 1..];
    argument
}
