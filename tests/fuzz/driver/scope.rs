//! What a program may name at one point, which keeps it well typed and its borrows apart.

use fastrand::Rng;

#[derive(Clone)]
struct Item {
    text: String,
    tags: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Scope(Vec<Item>);

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

impl Item {
    fn has(&self, tags: &str) -> bool {
        words(tags).all(|tag| self.tags.iter().any(|own| own == tag))
    }

    /// Whether `code` names the variable that this is a part of.
    fn is_used_by(&self, code: &str) -> bool {
        words(&self.text).next().is_some_and(|variable| words(code).any(|word| word == variable))
    }
}

impl Scope {
    pub fn add(&mut self, tags: &str, text: String) {
        self.0.push(Item { text, tags: words(tags).map(String::from).collect() });
    }

    pub fn all(&self, tags: &str) -> Vec<&str> {
        self.0.iter().filter(|item| item.has(tags)).map(|item| item.text.as_str()).collect()
    }

    /// Prefers recent items, so that a loop tends to use its counter.
    pub fn pick(&self, tags: &str, random: &mut Rng) -> Option<String> {
        let items = self.all(tags);
        let position = random.choice(0..items.len())?.max(random.usize(..items.len()));
        Some(items[position].to_string())
    }

    pub fn remove_tagged(&mut self, tags: &str) {
        self.0.retain(|item| !item.has(tags));
    }

    pub fn remove_used_by(&mut self, code: &str) {
        self.0.retain(|item| !item.is_used_by(code));
    }

    /// Takes the tag from the items that `code` uses, or from all.
    pub fn untag(&mut self, tag: &str, code: Option<&str>) {
        for item in &mut self.0 {
            if item.has(tag) && code.is_none_or(|code| item.is_used_by(code)) {
                item.tags.retain(|own| own != tag);
            }
        }
    }
}
