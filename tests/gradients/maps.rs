//! `HashMap` and `BTreeMap` with varied values.

use crate::support::match_differences;
use pullback::prelude::*;
use pullback::{MapKey, flatten, step};
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[differentiable(order = 2)]
fn insert_and_remove(x: &[f64]) -> Vec<f64> {
    let mut map = HashMap::new();
    map.insert("a", x[0]);
    map.insert("b", x[1]);
    let first = map["a"];
    let replaced = map.insert("a", x[2] * x[3]).unwrap();
    let removed = map.remove("b").unwrap_or(x[4]);
    let missing = map.get("b").copied().unwrap_or(x[5]);
    if let Some(value) = map.get_mut("a") {
        *value *= first;
    }
    let last = map.get("a").unwrap() * map.len() as f64;
    map.clear();
    map.insert("a", 1.0);
    vec![first, replaced, removed, missing, last, map["a"]]
}

#[differentiable(order = 2)]
fn entries(x: &[f64]) -> Vec<f64> {
    let mut sums = BTreeMap::new();
    let mut groups: HashMap<(bool, String), Vec<f64>> = HashMap::new();
    for (i, &v) in x.iter().enumerate() {
        *sums.entry(i % 2).or_insert(0.0) += v * v;
        *sums.entry(2).or_insert(v) *= v;
        *sums.entry(3).or_default() -= v;
        *sums.entry(4).or_insert_with(|| v.sin()) *= v;
        sums.entry(5).and_modify(|sum| *sum *= v).or_insert(v + 1.0);
        groups.entry((i < 2, "g".to_string())).or_default().push(v);
        groups.entry((i < 3, "h".to_string())).or_insert_with(|| Vec::with_capacity(3)).push(v * v);
    }
    let mut all: Vec<f64> = sums.into_values().collect();
    all.push(groups[&(false, "g".to_string())][1] * groups[&(true, "h".to_string())][2]);
    all
}

#[differentiable(order = 2)]
fn loops(x: &[f64]) -> Vec<f64> {
    let mut map: BTreeMap<_, _> = x.iter().enumerate().map(|(i, v)| (i % 4, v * v)).collect();
    for value in map.values_mut() {
        *value *= x[0];
    }
    for (key, value) in &mut map {
        *value += x[*key];
    }
    let mut all = Vec::new();
    for (key, value) in &map {
        all.push(value * x[*key]);
    }
    for value in map.values().copied() {
        all.push(value.sin());
    }
    all.push(map.iter().map(|(&key, value)| key as f64 * value).sum());
    all.push(map.keys().map(|key| map[key] * x[1]).sum());
    all.push(map.values().filter(|value| **value > 0.0).product());
    for (key, value) in map {
        all.push(value * x[key]);
    }
    all
}

#[differentiable(order = 2)]
fn built_and_copied(x: &[f64]) -> Vec<f64> {
    let mut map = HashMap::from([(1, x[0]), (2, x[1]), (1, x[2])]);
    let copy = map.clone();
    map.extend(x[3..].iter().map(|v| (2, v * v)));
    let mut total = 0.0;
    for i in 0..x.len() {
        total += x[i] * map[&1];
    }
    vec![map[&1] * copy[&2], map[&2], total]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Species {
    Hare,
    Lynx,
}

impl MapKey for Species {}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Unlisted(u8);

#[derive(Clone, Differentiable)]
struct Model {
    rates: BTreeMap<Species, f64>,
    places: HashMap<String, usize>,
    active: BTreeSet<usize>,
    #[differentiable(skip)]
    scales: BTreeMap<String, f64>,
    #[differentiable(skip)]
    visits: HashMap<Unlisted, usize>,
}

#[differentiable(order = 2)]
impl Model {
    fn total(&mut self, x: &[f64]) -> f64 {
        *self.visits.entry(Unlisted(0)).or_insert(0) += 1;
        *self.places.entry("b".to_string()).or_default() += 1;
        *self.rates.entry(Species::Lynx).or_insert(x[0]) *= x[self.visits[&Unlisted(0)]];
        let mut total = self.rates.values().map(|rate| rate * rate).sum::<f64>();
        for (name, scale) in &self.scales {
            total += scale * x[self.places[name]] * self.scales["a"];
        }
        for (name, place) in &self.places {
            if self.scales.contains_key(name) && self.active.contains(place) {
                total += self.scales.get(name).unwrap() * x[*place];
            }
        }
        total *= self.scales.first_key_value().unwrap().1;
        total * self.rates[&Species::Hare]
    }
}

fn model() -> Model {
    Model {
        rates: BTreeMap::from([(Species::Hare, 0.5)]),
        places: HashMap::from([("a".to_string(), 2)]),
        active: BTreeSet::from([2]),
        scales: BTreeMap::from([("a".to_string(), 1.5)]),
        visits: HashMap::new(),
    }
}

#[differentiable(order = 2)]
fn in_fields(x: &[f64]) -> f64 {
    let mut model = model();
    model.rates.insert(Species::Hare, x[4]);
    model.total(x) * model.total(x)
}

#[test]
fn a_gradient_has_the_keys_that_were_passed_in() {
    let (gradient, _) = model().total_grad(&[1.0, 2.0, 3.0]);
    assert_eq!(Vec::from_iter(gradient.rates.into_keys()), [Species::Hare]);
    assert!(model().total_check(&[1.0, 2.0, 3.0]).passed());
}

#[differentiable(order = 2)]
fn score(weights: &HashMap<&str, f64>, text: &str) -> f64 {
    let mut total = 0.0;
    for word in text.split(' ') {
        total += weights[word] * weights.get(word).unwrap();
    }
    total
}

#[test]
fn borrowed_keys_check_flatten_and_step() {
    let names = String::from("c a b");
    let mut weights: HashMap<&str, f64> = names.split(' ').zip([3.0, 1.0, 2.0]).collect();
    assert!(score::check(&weights, "a c a").passed());
    let gradient: HashMap<String, f64> = score::grad(&weights, "a c a");
    assert_eq!([gradient["a"], gradient["b"], gradient["c"]], [4.0, 0.0, 6.0]);
    step(&mut weights, 0.5, &gradient);
    let mut floats = [0.0; 3];
    flatten(&weights, &mut floats);
    assert_eq!(floats, [3.0, 2.0, 6.0]);
}

#[differentiable(order = 2)]
fn with_other_keys(table: &HashMap<Unlisted, f64>, x: f64) -> f64 {
    let mut total = table[&Unlisted(1)] * table.values().sum::<f64>();
    for (key, value) in table {
        total += f64::from(key.0) * value;
    }
    total * table.get(&Unlisted(1)).unwrap() * x
}

#[differentiable(order = 2)]
fn constant_with_other_keys(x: &[f64]) -> f64 {
    with_other_keys(&HashMap::from([(Unlisted(1), 2.0)]), x[0])
}

match_differences!(in_each_mode:
    insert_and_remove,
    entries,
    loops,
    built_and_copied,
    in_fields,
    constant_with_other_keys,
);
