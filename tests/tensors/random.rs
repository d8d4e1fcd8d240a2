//! Seeded shapes, layouts and numbers.

use ndarray::{ArrayD, Axis, IxDyn, Slice};
use std::ops::RangeInclusive;

/// SplitMix64.
pub struct Random(pub u64);

/// Runs a property once for each seed.
pub fn cases(count: u64, property: impl Fn(&mut Random)) {
    (0..count).for_each(|seed| property(&mut Random(seed)));
}

impl Random {
    /// In `[0, 1)`.
    pub fn fraction(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn number(&mut self) -> f64 {
        4.0 * self.fraction() - 2.0
    }

    pub fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + (self.fraction() * (range.end() + 1 - range.start()) as f64) as usize
    }

    pub fn coin(&mut self) -> bool {
        self.fraction() < 0.5
    }

    pub fn list(&mut self, count: usize, range: RangeInclusive<usize>) -> Vec<usize> {
        (0..count).map(|_| self.within(range.clone())).collect()
    }

    /// Now and then it is 0.
    pub fn length(&mut self) -> usize {
        if self.fraction() < 0.06 { 0 } else { self.within(1..=3) }
    }

    pub fn shape(&mut self, ranks: RangeInclusive<usize>) -> Vec<usize> {
        (0..self.within(ranks)).map(|_| self.length()).collect()
    }

    /// A shape that broadcasts to this one.
    pub fn narrowed(&mut self, shape: &[usize]) -> Vec<usize> {
        let start = if self.coin() { 0 } else { self.within(0..=shape.len()) };
        shape[start..].iter().map(|&all| if self.fraction() < 0.3 { 1 } else { all }).collect()
    }

    pub fn order(&mut self, rank: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..rank).collect();
        (0..rank).for_each(|at| order.swap(at, self.within(0..=at)));
        order
    }

    /// Some axes in any order, and the same with some counted from the end.
    pub fn axes(&mut self, rank: usize) -> (Vec<usize>, Vec<isize>) {
        let mut axes = self.order(rank);
        axes.truncate(self.within(0..=rank));
        let signed = axes.iter().map(|&axis| axis as isize - (self.within(0..=1) * rank) as isize);
        let signed = signed.collect();
        (axes, signed)
    }

    /// Of numbers between -2 and 2. Half are standard, and the rest permuted, strided and reversed.
    pub fn array(&mut self, shape: &[usize]) -> ArrayD<f64> {
        if self.coin() {
            return ArrayD::from_shape_simple_fn(shape, || self.number());
        }
        let (order, steps) = (self.order(shape.len()), self.list(shape.len(), 1..=2));
        let mut stored = IxDyn::zeros(shape.len());
        (0..shape.len()).for_each(|axis| stored[order[axis]] = shape[axis] * steps[axis]);
        let mut array = ArrayD::from_shape_simple_fn(stored, || self.number()).permuted_axes(order);
        for (axis, step) in steps.into_iter().enumerate() {
            let step = step as isize * if self.coin() { 1 } else { -1 };
            array.slice_axis_inplace(Axis(axis), Slice::new(0, None, step));
        }
        array
    }

    pub fn any_array(&mut self, ranks: RangeInclusive<usize>) -> ArrayD<f64> {
        let shape = self.shape(ranks);
        self.array(&shape)
    }

    /// Of numbers between 0.5 and 2.5.
    pub fn positive(&mut self, shape: &[usize]) -> ArrayD<f64> {
        self.array(shape).mapv_into(|x| x.abs() + 0.5)
    }
}
