//! Resampling the last two axes.

use super::flat::{Buffer, Flat, dim, size};
use super::index_map::IndexMap;
use super::primitive::n;
use crate::adapters::arrays::Tensor;
use crate::data::Real;
use ndarray::Array;

/// Where pixel `i` of a resized axis lies on the original one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sampling {
    /// The outer edges coincide: `(i + 0.5) * old / new - 0.5`.
    #[default]
    HalfPixel,
    /// The centres of the end pixels coincide: `i * (old - 1) / (new - 1)`.
    AlignCorners,
    /// The first pixels coincide: `i * old / new`. The nearest pixel is found by rounding down.
    Asymmetric,
}

impl Sampling {
    /// As a fraction, so that a whole or a half is exact.
    fn place(self, at: usize, old: usize, new: usize) -> (usize, usize) {
        let (above, below) = match self {
            Sampling::HalfPixel => (((2 * at + 1) * old).saturating_sub(new), 2 * new),
            Sampling::AlignCorners => (at * (old - 1), (new - 1).max(1)),
            Sampling::Asymmetric => (at * old, new),
        };
        (above.min((old - 1) * below), below)
    }

    fn nearest(self, old: usize, new: usize) -> Vec<usize> {
        let rounded = |(above, below): (usize, usize)| match self {
            Sampling::Asymmetric => above / below,
            _ => (2 * above + below) / (2 * below),
        };
        (0..new).map(|at| rounded(self.place(at, old, new))).collect()
    }

    /// Each new pixel with each old one that has a weight in it.
    fn weights(self, old: usize, new: usize) -> Vec<(usize, usize, f64)> {
        let pair = |to| {
            let (above, below) = self.place(to, old, new);
            let (from, past) = (above / below, above % below);
            [(from, below - past), (from + 1, past)]
                .map(|(from, it)| (to, from, it as f64 / below as f64))
        };
        (0..new).flat_map(pair).filter(|&(_, _, weight)| weight > 0.0).collect()
    }
}

/// The last two lengths.
#[track_caller]
fn picture(shape: &[usize], new: [usize; 2]) -> [usize; 2] {
    match *shape {
        [.., height, width] if (height > 0 || new[0] == 0) && (width > 0 || new[1] == 0) => {
            [height, width]
        }
        _ => panic!("shape {shape:?} has no pixels to resize to {new:?}"),
    }
}

primitive! {
    /// Resizes the last two axes to `size`, by the nearest pixel. Halves round up.
    pub fn resize_nearest<F: Real, D>(
        x: impl Tensor<Elem = F, Dim = D>,
        size: [usize; 2],
        sampling: Sampling,
    ) -> Array<F, D> {
        value(y) {
            let x = Flat::of(x);
            let old = picture(x.shape(), size);
            let mut picks = vec![None; x.shape().len() - 2];
            picks.extend([0, 1].map(|axis| Some(sampling.nearest(old[axis], size[axis]))));
            let map = IndexMap::new(x.shape(), &picks);
            let y = map.gather(&x, F::zero()).shaped(dim(&map.shape));
        }
        save(call) { let map = call.tape.own(map); }
        pullback(seed => dx, (), ()) { dx.add(|dx| map.scatter(&seed, dx)) }
        push(tx, (), ()) { map.gather(tx, F::zero()) }
    }
}

primitive! {
    /// Resizes the last two axes to `size`, by linear interpolation along each. It does not smooth
    /// before it shrinks.
    pub fn resize_bilinear<F: Real, D>(
        x: impl Tensor<Elem = F, Dim = D>,
        size: [usize; 2],
        sampling: Sampling,
    ) -> Array<F, D> {
        value(y) {
            let x = Flat::of(x);
            let blend = Blend::new(x.shape(), size, sampling);
            let y = blend.apply(&x).shaped(dim(&blend.shape));
        }
        save(call) { let blend = call.tape.own(blend); }
        pullback(seed => dx, (), ()) {
            dx.add(|dx| blend.visit(|to, from, weight| dx[from] += seed[to] * n(weight)))
        }
        push(tx, (), ()) { blend.apply(tx) }
    }
}

struct Blend {
    shape: Vec<usize>,
    old: [usize; 2],
    new: [usize; 2],
    weights: [Vec<(usize, usize, f64)>; 2],
}

impl Blend {
    #[track_caller]
    fn new(shape: &[usize], new: [usize; 2], sampling: Sampling) -> Self {
        let old = picture(shape, new);
        let weights = [0, 1].map(|axis| sampling.weights(old[axis], new[axis]));
        Blend { shape: [&shape[..shape.len() - 2], &new].concat(), old, new, weights }
    }

    fn apply<F: Real>(&self, x: &[F]) -> Buffer<F> {
        let mut y = Buffer::zeros(size(&self.shape));
        self.visit(|to, from, weight| y[to] += x[from] * n(weight));
        y
    }

    fn visit(&self, mut visit: impl FnMut(usize, usize, f64)) {
        let Blend { shape, old, new, weights: [rows, columns] } = self;
        for plane in 0..size(&shape[..shape.len() - 2]) {
            for &(to, from, outer) in rows {
                let (line, source) =
                    ((plane * new[0] + to) * new[1], (plane * old[0] + from) * old[1]);
                columns
                    .iter()
                    .for_each(|&(to, from, inner)| visit(line + to, source + from, outer * inner));
            }
        }
    }
}
