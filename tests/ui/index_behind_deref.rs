use pullback::prelude::*;

struct Grid {
    width: usize,
}

struct Shared(Grid);

impl std::ops::Deref for Shared {
    type Target = Grid;

    fn deref(&self) -> &Grid {
        &self.0
    }
}

#[differentiable(wrt(x))]
fn first_column(x: &[f64], grid: &Shared) -> f64 {
    let mut total = 0.0;
    for row in 0..3 {
        total += x[row * grid.width];
    }
    total
}

fn main() {}
