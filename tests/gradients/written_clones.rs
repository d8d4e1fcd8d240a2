//! A `Clone` that is not derived, where it cannot change a float.

use pullback::prelude::*;

#[test]
fn a_written_clone_does_not_run_behind_a_shared_pointer_or_on_integers() {
    #[derive(Differentiable)]
    struct Squared(f64);
    impl Clone for Squared {
        fn clone(&self) -> Self {
            Squared(self.0 * self.0)
        }
    }

    #[derive(Differentiable)]
    struct Generation(usize);
    impl Clone for Generation {
        fn clone(&self) -> Self {
            Generation(self.0 + 1)
        }
    }

    #[derive(Differentiable)]
    struct Pair<T>(T, T);
    #[allow(clippy::expl_impl_clone_on_copy)]
    impl<T: Copy> Clone for Pair<T> {
        fn clone(&self) -> Self {
            *self
        }
    }
    impl<T: Copy> Copy for Pair<T> {}

    #[derive(Clone, Differentiable)]
    struct Tree(std::rc::Rc<Squared>, Pair<f64>, Generation, Vec<Tree>);

    #[differentiable]
    fn total(x: f64) -> f64 {
        let tree = Tree(std::rc::Rc::new(Squared(x)), Pair(x, x), Generation(0), Vec::new());
        let copy = tree.clone();
        copy.0.0 * copy.1.0 * tree.1.1
    }
    assert_eq!(total::grad(2.0), 12.0);
}

#[test]
fn a_written_clone_of_a_type_that_is_copy_is_a_copy() {
    #[derive(Differentiable)]
    struct Mass(f64);
    #[allow(clippy::expl_impl_clone_on_copy)]
    impl Clone for Mass {
        fn clone(&self) -> Self {
            *self
        }
    }
    impl Copy for Mass {}

    #[differentiable]
    fn total(mass: f64) -> f64 {
        let all = vec![Mass(mass); 2];
        all.to_vec()[0].0 * all[1].0
    }
    assert_eq!(total::grad(3.0), 6.0);
}
