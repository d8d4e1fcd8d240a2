//! Local response normalisation.

use super::flat::{Buffer, Flat, rows, rows_mut, size};
use super::lanes::sum_of;
use super::primitive::{along, n, products, times};
use crate::adapters::arrays::Tensor;
use crate::data::Real;
use crate::dense::sums::add_to;
use ndarray::Array;

primitive! {
    /// `x / (bias + alpha * squares)^beta` for `[batch, channels, ..]`, where `squares` is the sum
    /// of `x²` over the channels that are at most `radius` away.
    #[doc(alias = "lrn")]
    pub fn local_response_norm<F: Real, D>(
        x: impl Tensor<Elem = F, Dim = D>,
        radius: usize,
        bias: F,
        alpha: F,
        beta: F,
    ) -> Array<F, D> {
        value(y) {
            let x = Flat::of(x);
            let neighbours = Neighbours::new(x.shape(), radius);
            let response = Response { neighbours, bias, alpha, beta };
            let y = response.apply(&x).shaped(x.dim());
        }
        save(call) { let x = x.keep(call); }
        pullback(seed => dx, (), d_bias, d_alpha, d_beta) {
            let (by_norm, squares) = response.pull_norms(x, &seed);
            d_bias.into_iter().for_each(|sum| *sum += sum_of(&by_norm, |d| d));
            if let Some(sum) = d_alpha {
                *sum += sum_of(&products(&by_norm, &squares), |d| d);
            }
            if let Some(sum) = d_beta {
                let slope = |(&x, &it): (&F, &F)| -x * response.gain(it) * response.norm(it).ln();
                let slopes = Buffer::collect(x.iter().zip(&*squares).map(slope));
                *sum += sum_of(&products(&seed, &slopes), |d| d);
            }
            dx.give(|| {
                let mut dx = response.neighbours.sum(&by_norm);
                for (at, d) in dx.iter_mut().enumerate() {
                    let direct = times(seed[at], response.gain(squares[at]));
                    *d = times(*d, x[at] * alpha * n(2.0)) + direct;
                }
                dx
            });
        }
        push(tx, (), t_bias, t_alpha, t_beta) {
            Buffer::collect(response.push(x, tx, [t_bias, t_alpha, t_beta]).iter().map(|it| it.ty))
        }
        curve(seed, [tx, (), t_bias, t_alpha, t_beta] => dx, (), d_bias, d_alpha, d_beta) {
            let moves = response.push(x, tx, [t_bias, t_alpha, t_beta]);
            let (by_norm, squares) = response.pull_norms(x, &seed);
            let each = |of: &dyn Fn(&Move<F>) -> F| Buffer::collect(moves.iter().map(of));
            let t_by_norm = products(&seed, &each(&|it| {
                (times(it.rate, beta * it.y) - times(it.ty, beta) - times(t_beta, it.y)) / it.norm
            }));
            d_bias.into_iter().for_each(|sum| *sum += sum_of(&t_by_norm, |d| d));
            if let Some(sum) = d_alpha {
                *sum += along(&t_by_norm, &squares) + along(&by_norm, &each(&|it| it.t_squares));
            }
            if let Some(sum) = d_beta {
                let t_slopes = each(&|it| -times(it.ty, it.norm.ln()) - times(it.rate, it.y));
                *sum += along(&seed, &t_slopes);
            }
            dx.give(|| {
                let [near, t_near] = [by_norm, t_by_norm].map(|it| response.neighbours.sum(&it));
                Buffer::collect(moves.iter().enumerate().map(|(at, it)| {
                    let t_factor = times(t_alpha, x[at]) + times(it.tx, alpha);
                    let by_squares = times(near[at], t_factor) + times(t_near[at], x[at] * alpha);
                    by_squares * n(2.0) + times(seed[at], it.t_gain)
                }))
            });
        }
    }
}

#[derive(Clone, Copy)]
struct Neighbours {
    /// The elements of one member of the batch, and of one of its channels.
    block: usize,
    step: usize,
    radius: usize,
}

impl Neighbours {
    #[track_caller]
    fn new(shape: &[usize], radius: usize) -> Self {
        assert!(shape.len() >= 2, "shape {shape:?} has no axis of channels");
        let step = size(&shape[2..]);
        Neighbours { block: shape[1] * step, step, radius: radius.min(shape[1]) }
    }

    /// It is its own adjoint.
    fn sum<F: Real>(self, terms: &[F]) -> Buffer<F> {
        let mut sums = Buffer::copy_of(terms);
        for (sums, terms) in rows_mut(&mut sums, self.block).zip(rows(terms, self.block)) {
            for offset in (1..=self.radius).map(|distance| distance * self.step) {
                add_to(sums, &terms[offset..]);
                add_to(&mut sums[offset..], terms);
            }
        }
        sums
    }
}

/// One element's values and tangents.
struct Move<F> {
    tx: F,
    t_squares: F,
    norm: F,
    /// The tangent of the norm's logarithm.
    rate: F,
    t_gain: F,
    y: F,
    ty: F,
}

#[derive(Clone, Copy)]
struct Response<F> {
    neighbours: Neighbours,
    bias: F,
    alpha: F,
    beta: F,
}

impl<F: Real> Response<F> {
    fn squares(self, x: &[F]) -> Buffer<F> {
        self.neighbours.sum(&Buffer::collect(x.iter().map(|&x| x * x)))
    }

    fn norm(self, squares: F) -> F {
        self.bias + self.alpha * squares
    }

    fn gain(self, squares: F) -> F {
        self.norm(squares).powf(-self.beta)
    }

    fn apply(self, x: &[F]) -> Buffer<F> {
        let mut y = self.squares(x);
        y.iter_mut().zip(x).for_each(|(y, &x)| *y = x * self.gain(*y));
        y
    }

    fn push(self, x: &[F], tx: &[F], [t_bias, t_alpha, t_beta]: [F; 3]) -> Vec<Move<F>> {
        let (squares, tx) = (self.squares(x), Buffer::padded(tx, x.len()));
        let halves = self.neighbours.sum(&products(&tx, x));
        let element = |at: usize| {
            let (x, tx, squares, t_squares) = (x[at], tx[at], squares[at], halves[at] * n(2.0));
            let (norm, gain) = (self.norm(squares), self.gain(squares));
            let t_norm = t_bias + times(t_alpha, squares) + times(t_squares, self.alpha);
            let rate = times(t_norm, norm.recip());
            let t_gain = -times(times(rate, self.beta) + times(t_beta, norm.ln()), gain);
            let ty = times(tx, gain) + times(t_gain, x);
            Move { tx, t_squares, norm, rate, t_gain, y: x * gain, ty }
        };
        (0..x.len()).map(element).collect()
    }

    /// The adjoints of the norms, and the sums of squares.
    fn pull_norms(self, x: &[F], seed: &[F]) -> (Buffer<F>, Buffer<F>) {
        let squares = self.squares(x);
        let slope = |(&x, &it): (&F, &F)| -self.beta * x * self.gain(it) / self.norm(it);
        (products(seed, &Buffer::collect(x.iter().zip(&*squares).map(slope))), squares)
    }
}
