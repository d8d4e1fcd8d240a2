//! The data-flow graph: one node per expression and per variable.

use std::collections::HashSet;

/// Nodes are numbered in the order of the source, so a number is also a position, and the nodes
/// of an expression are a range.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Node(pub(super) usize);

impl Node {
    pub fn next(self) -> Node {
        Node(self.0 + 1)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    /// A derivative may pass.
    Flow,
    /// A cast to an integer. No derivative passes, but the bits of a float would.
    Rounding,
    /// Into an error: the error is varied by it, but does not make it useful.
    Error,
    /// From a definition towards a mention that may read it. Only [`Graph::reached_in_order`] follows it.
    Reaches,
    /// If the one has a type with a derivative, so has the other. Only [`Graph::typed_like`] follows it.
    Type,
}

#[derive(Default)]
pub struct Graph {
    successors: Vec<Vec<(Node, Edge)>>,
    predecessors: Vec<Vec<(Node, Edge)>>,
}

pub struct NodeSet(Vec<bool>);

impl NodeSet {
    pub fn has(&self, node: Node) -> bool {
        self.0[node.0]
    }

    pub fn any_in(&self, nodes: std::ops::Range<Node>) -> bool {
        self.0[nodes.start.0..nodes.end.0].contains(&true)
    }

    pub fn and(&self, other: &NodeSet) -> NodeSet {
        NodeSet(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    pub fn members(&self) -> impl Iterator<Item = Node> {
        (0..self.0.len()).filter(|&at| self.0[at]).map(Node)
    }
}

impl Graph {
    /// The number of the next node.
    pub fn now(&self) -> Node {
        Node(self.successors.len())
    }

    pub fn add(&mut self) -> Node {
        let node = self.now();
        self.successors.push(Vec::new());
        self.predecessors.push(Vec::new());
        node
    }

    pub fn connect(&mut self, from: Node, to: Node, edge: Edge) {
        self.successors[from.0].push((to, edge));
        self.predecessors[to.0].push((from, edge));
    }

    pub fn flow(&mut self, from: Node, to: Node) {
        self.connect(from, to, Edge::Flow);
    }

    /// Whether a derivative may pass into `node` from one of `sources`.
    pub fn is_fed(&self, node: Node, sources: &NodeSet) -> bool {
        self.predecessors[node.0]
            .iter()
            .any(|&(from, edge)| !matches!(edge, Edge::Rounding | Edge::Type) && sources.has(from))
    }

    pub fn downstream(
        &self,
        from: impl IntoIterator<Item = Node>,
        follow: impl Fn(Node, Edge) -> bool,
    ) -> NodeSet {
        reach(&self.successors, from, |_, to, edge| {
            !matches!(edge, Edge::Reaches | Edge::Type) && follow(to, edge)
        })
    }

    pub fn upstream(
        &self,
        from: impl IntoIterator<Item = Node>,
        follow: impl Fn(Node, Edge) -> bool,
    ) -> NodeSet {
        reach(&self.predecessors, from, |_, to, edge| {
            !matches!(edge, Edge::Reaches | Edge::Type) && follow(to, edge)
        })
    }

    /// As [`Self::downstream`], by the edges from definitions in place of those that are `replaced`.
    pub fn reached_in_order(
        &self,
        from: impl IntoIterator<Item = Node>,
        replaced: &HashSet<(Node, Node)>,
        follow: impl Fn(Node, Edge) -> bool,
    ) -> NodeSet {
        reach(&self.successors, from, |from, to, edge| {
            edge != Edge::Type && follow(to, edge) && !replaced.contains(&(from, to))
        })
    }

    pub fn set_of(&self, members: impl IntoIterator<Item = Node>) -> NodeSet {
        reach(&self.successors, members, |_, _, _| false)
    }

    pub fn typed_like(&self, from: impl IntoIterator<Item = Node>) -> NodeSet {
        reach(&self.successors, from, |_, _, edge| edge == Edge::Type)
    }

    /// The nodes from which a derivative may pass into `node`.
    pub fn sources(&self, node: Node) -> Vec<Node> {
        self.predecessors[node.0]
            .iter()
            .filter(|(_, edge)| !matches!(edge, Edge::Rounding | Edge::Type))
            .map(|&(from, _)| from)
            .collect()
    }
}

fn reach(
    neighbours: &[Vec<(Node, Edge)>],
    from: impl IntoIterator<Item = Node>,
    follow: impl Fn(Node, Node, Edge) -> bool,
) -> NodeSet {
    let mut reached = vec![false; neighbours.len()];
    let mut open: Vec<Node> = from.into_iter().collect();
    while let Some(node) = open.pop() {
        if !std::mem::replace(&mut reached[node.0], true) {
            let next = neighbours[node.0].iter().filter(|&&(to, edge)| follow(node, to, edge));
            open.extend(next.map(|&(to, _)| to));
        }
    }
    NodeSet(reached)
}
