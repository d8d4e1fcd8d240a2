//! 1,797 handwritten digits of 8 by 8 pixels, as the smartcore crate ships them.
//!
//! They are from E. Alpaydin and C. Kaynak, "Optical Recognition of Handwritten Digits" (1998), in
//! the UCI Machine Learning Repository:
//! <https://archive.ics.uci.edu/ml/datasets/Optical+Recognition+of+Handwritten+Digits>.

use fastrand::Rng;
use ndarray::{Array4, Axis};

pub const SIDE: usize = 8;
pub const CLASSES: usize = 10;
const DARKEST: f32 = 16.0;

pub struct Digits {
    /// `[image, 1, row, column]`, from 0 to 1.
    pub images: Array4<f32>,
    pub labels: Vec<usize>,
}

impl Digits {
    pub fn load() -> Self {
        let set = smartcore::dataset::digits::load_dataset();
        let images = Array4::from_shape_vec((set.num_samples, 1, SIDE, SIDE), set.data);
        Digits {
            images: images.expect("each image has 64 pixels") / DARKEST,
            labels: set.target.iter().map(|&digit| digit as usize).collect(),
        }
    }

    /// Some images for training, and a random fifth that is held out.
    pub fn split(&self, random: &mut Rng) -> (Self, Self) {
        let order = self.shuffled_positions(random);
        let (held_out, training) = order.split_at(order.len() / 5);
        (self.pick(training), self.pick(held_out))
    }

    /// Every image once, in a random order.
    pub fn batches(&self, size: usize, random: &mut Rng) -> Vec<Self> {
        self.shuffled_positions(random).chunks(size).map(|batch| self.pick(batch)).collect()
    }

    fn shuffled_positions(&self, random: &mut Rng) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.labels.len()).collect();
        random.shuffle(&mut order);
        order
    }

    fn pick(&self, positions: &[usize]) -> Self {
        Digits {
            images: self.images.select(Axis(0), positions),
            labels: positions.iter().map(|&at| self.labels[at]).collect(),
        }
    }
}
