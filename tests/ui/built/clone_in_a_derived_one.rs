use pullback::prelude::*;

#[derive(Differentiable)]
struct Squared(f64);

impl Clone for Squared {
    fn clone(&self) -> Self {
        Squared(self.0 * self.0)
    }
}

#[derive(Clone, Differentiable)]
struct Tree(Option<(Box<Squared>, f64)>, Vec<Tree>);

#[differentiable]
fn nested(x: f64) -> f64 {
    let tree = Tree(Some((Box::new(Squared(x)), x)), Vec::new());
    tree.clone().0.unwrap().0.0
}

fn main() {
    // At 1 the copy equals the original, so no comparison could tell.
    nested::grad(1.0);
}
