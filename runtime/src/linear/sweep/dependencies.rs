//! Which inputs each float depends on, whatever the slopes are at this point.
//!
//! A sweep for the pattern is a forward sweep in which each float of a tangent is a *label*: the
//! number of a node in a graph. What only moves floats then moves labels unchanged, through any
//! type, and a lazy zero is a constant. Each operation adds one node, so no set is ever copied.

use crate::data::{Real, Tangent, hides_floats};
use alloc::collections::BTreeSet;
use alloc::vec::Vec;

/// A float of the function, as far as its dependence on the inputs goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node(u32);

/// Labels are the `f32`s from 1 on, so a cast between `f32` and `f64` keeps them.
const FIRST_LABEL: u32 = 1.0_f32.to_bits();
const MOST_NODES: usize = (f32::MAX.to_bits() - FIRST_LABEL) as usize;

impl Node {
    pub const CONSTANT: Node = Node(u32::MAX);
    /// Any function of all the inputs. It stands in for a node that a float has no room for.
    pub const UNKNOWN: Node = Node(u32::MAX - 1);

    #[inline]
    fn numbered(number: usize) -> Node {
        if number < MOST_NODES { Node(number as u32) } else { Node::UNKNOWN }
    }

    #[inline]
    pub fn of<F: Real>(label: F) -> Node {
        match label.widened() as f32 {
            0.0 => Node::CONSTANT,
            label if label.is_nan() => Node::UNKNOWN,
            label => Node(label.to_bits() - FIRST_LABEL),
        }
    }

    #[inline]
    pub fn label<F: Real>(self) -> F {
        let exact = match self {
            Node::CONSTANT => return F::lazy_zero(),
            Node::UNKNOWN => return F::nan(),
            Node(number) => f64::from(f32::from_bits(FIRST_LABEL + number)),
        };
        // Half precision would round it to the label of another node.
        Some(F::from_widened(exact)).filter(|it| it.widened() == exact).unwrap_or_else(F::nan)
    }

    /// Labels each float of `tangent`, which must have the whole shape of its value.
    pub fn fill(self, tangent: &mut impl Tangent) {
        let (label, mut is_exact) = (self.label::<f64>(), true);
        tangent.perturb_floats(&mut |_| label);
        tangent.visit_floats(&mut |float, _| is_exact &= float == label);
        if !is_exact {
            tangent.perturb_floats(&mut |_| f64::NAN);
        }
    }
}

#[derive(Clone, Copy)]
struct Operation {
    operands: [Node; 2],
    /// It has a second derivative by one operand and the other.
    is_product: bool,
}

/// Its first nodes are the inputs. Each later one is a sum or a product of two earlier ones.
pub struct DependencyGraph {
    inputs: usize,
    operations: Vec<Operation>,
}

impl DependencyGraph {
    pub fn new(inputs: usize) -> Self {
        DependencyGraph { inputs, operations: Vec::new() }
    }

    #[inline]
    pub fn input(&self, at: usize) -> Node {
        assert!(at < self.inputs, "the graph has no such input");
        Node::numbered(at)
    }

    /// Any linear function of the two.
    #[inline]
    pub fn sum(&mut self, a: Node, b: Node) -> Node {
        if a == b { a } else { self.join([a, b], false) }
    }

    /// Any function that is linear in each while the other stands still.
    #[inline]
    pub fn product(&mut self, a: Node, b: Node) -> Node {
        self.join([a, b], true)
    }

    /// Any function of all of these.
    #[inline]
    pub fn nonlinear(&mut self, operands: impl IntoIterator<Item = Node>) -> Node {
        let all = operands.into_iter().fold(Node::CONSTANT, |all, it| self.sum(all, it));
        self.product(all, all)
    }

    /// For a call that has no pattern: the node of each float that it returns or may have written.
    pub fn dense_block(&mut self, arguments: &impl Tangent, is_linear: bool) -> Node {
        if hides_floats(arguments) {
            return Node::UNKNOWN;
        }
        let mut all = Node::CONSTANT;
        arguments.visit_floats(&mut |label, _| all = self.sum(all, Node::of(label)));
        if is_linear { all } else { self.nonlinear([all]) }
    }

    #[inline]
    fn join(&mut self, operands: [Node; 2], is_product: bool) -> Node {
        if let [Node::CONSTANT, other] | [other, Node::CONSTANT] = operands {
            return other;
        }
        if operands.contains(&Node::UNKNOWN) {
            return Node::UNKNOWN;
        }
        self.operations.push(Operation { operands, is_product });
        Node::numbered(self.inputs + self.operations.len() - 1)
    }

    /// The inputs that `output` depends on, in order: its row of the Jacobian.
    pub fn gradient_pattern(&self, output: Node) -> Vec<usize> {
        self.trace_back(output, |_| {})
    }

    /// The entries of its Hessian, in both triangles.
    pub fn hessian_pattern(&self, output: Node) -> BTreeSet<(usize, usize)> {
        let mut entries = BTreeSet::new();
        self.trace_back(output, |factors| {
            let [left, right] = factors.map(|factor| self.gradient_pattern(factor));
            for &i in &left {
                entries.extend(right.iter().flat_map(|&j| [(i, j), (j, i)]));
            }
        });
        entries
    }

    /// Returns the inputs that reach `output`, and shows the factors of each product on their way.
    fn trace_back(&self, output: Node, mut visit: impl FnMut([Node; 2])) -> Vec<usize> {
        let mut pending = match output {
            Node::CONSTANT => return Vec::new(),
            Node::UNKNOWN => {
                visit([output; 2]);
                return (0..self.inputs).collect();
            }
            _ => BTreeSet::from([output]),
        };
        // The latest goes first, so that none is met twice.
        while let Some(at) = pending.last().and_then(|it| (it.0 as usize).checked_sub(self.inputs))
        {
            let Operation { operands, is_product } = self.operations[at];
            pending.pop_last();
            pending.extend(operands);
            if is_product {
                visit(operands);
            }
        }
        pending.into_iter().map(|input| input.0 as usize).collect()
    }
}
