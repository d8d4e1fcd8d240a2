//! Activity for each definition: a mention of a variable is varied only by what may have been
//! written to it before.
//!
//! That is so for a variable made of numbers. Any other could be a handle, and change by an alias.

use super::graph::{Edge, Graph, Node};
use super::variables::{Origin, VariableId, Variables};
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Definitions {
    /// Each with the outermost loop or closure around it that does not hold the variable.
    pub mentions: Vec<(Node, VariableId, Option<Node>)>,
    /// Where each loop and closure ends.
    pub ends: HashMap<Node, Node>,
}

impl Definitions {
    /// Gives each mention an [`Edge::Reaches`] from the definitions before it. Returns the edges that
    /// those replace, for finding what is varied.
    pub fn connect(&self, graph: &mut Graph, variables: &Variables) -> HashSet<(Node, Node)> {
        let (mut replaced, mut versions) = (HashSet::new(), HashMap::new());
        for &(mention, id, repeats) in &self.mentions {
            let it = &variables[id];
            if it.origin != Origin::Local
                || !it.declared_mut
                || it.deferred
                || it.discrete
                || !it.ty.is_numeric()
                || it.form.is_view()
            {
                continue;
            }
            let versions = versions.entry(id).or_insert_with(|| versions_of(graph, it.node));
            let horizon = repeats.and_then(|it| self.ends.get(&it)).copied().unwrap_or(mention);
            if let Some(last) =
                versions.partition_point(|&(written, _)| written < horizon).checked_sub(1)
            {
                graph.connect(versions[last].1, mention, Edge::Reaches);
            }
            replaced.insert((it.node, mention));
        }
        replaced
    }
}

/// For each definition in order, a node that it and all before it reach.
fn versions_of(graph: &mut Graph, variable: Node) -> Vec<(Node, Node)> {
    let (mut written, mut versions) = (graph.sources(variable), Vec::<(Node, Node)>::new());
    written.sort_unstable();
    for definition in written {
        let version = graph.add();
        for earlier in versions.last().map(|it| it.1).into_iter().chain([definition]) {
            graph.connect(earlier, version, Edge::Reaches);
        }
        versions.push((definition, version));
    }
    versions
}
