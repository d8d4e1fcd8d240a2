//! The largest or the mean of each window, channel by channel.

use super::flat::{Buffer, Flat, dim, elements, part, part_mut, rows_mut};
use super::kinks;
use super::primitive::times;
use super::window::{PerAxis, Sweep, Window};
use crate::adapters::arrays::Tensor;
use crate::data::Real;
use crate::dense::element::Element;
use crate::linear::sweep::{Kink, KinkInput};
use ndarray::Array;

primitive! {
    /// The largest element of each window of `size` in `[batch, channels, space..]`. The stride is
    /// `size` unless `window` has one. Ties and NaN are as for [`max()`](super::max()).
    #[doc(alias("max_pool2d", "max_pool3d"))]
    pub fn max_pool<F: Real, D>(
        x: impl Tensor<Elem = F, Dim = D>,
        size: impl PerAxis,
        window: Window,
    ) -> Array<F, D> {
        value(y) {
            let x = Flat::of(x);
            let pool = Pool::of_size(x.shape(), size, window);
            let y = pool.largest(&x, |_, _, x| x).shaped(dim(&pool.shape));
        }
        save(call) {
            let (pool, x) = (call.tape.own(pool), x.keep(call));
            let y = call.tape.snapshot(elements(&y));
            let ties = kinks::kept(call, || pool.ties(x, y, |_, _, x| x, |_, at| [at.into()]));
        }
        pullback(seed => dx, (), ()) {
            dx.add(|dx| pool.share(x, y, &seed, |_, _, x| x, |_, _, at, share| dx[at] += share))
        }
        push(tx, (), ()) { pool.mean_of_winners(x, y, |_, _, x| x, |_, at| tx[at]) }
        kinks(ties)
    }
}

primitive! {
    /// The mean of each window, as for [`max_pool()`]. Padding is not counted.
    #[doc(alias("avg_pool2d", "avg_pool3d"))]
    pub fn avg_pool<F: Real, D>(
        x: impl Tensor<Elem = F, Dim = D>,
        size: impl PerAxis,
        window: Window,
    ) -> Array<F, D> {
        value(y) {
            let x = Flat::of(x);
            let pool = Pool::of_size(x.shape(), size, window);
            let y = pool.averaged(pool.sums(&x), 0).shaped(dim(&pool.shape));
        }
        save(call) { let pool = call.tape.own(pool); }
        pullback(seed => dx, (), ()) {
            dx.add(|dx| {
                let seed = pool.averaged(seed, 1);
                pool.visit(|to, from| dx[from] += seed[to]);
            })
        }
        push(tx, (), ()) { pool.averaged(pool.sums(tx), 1) }
    }
}

primitive! {
    /// Morphological dilation of `[batch, channels, space..]`: the largest of `x + heights` in each
    /// window, where `heights` is `[channels, taps..]`. Ties and NaN are as for
    /// [`max()`](super::max()).
    #[doc(alias = "dilation2d")]
    pub fn dilate<F: Real, D, E>(
        x: impl Tensor<Elem = F, Dim = D>,
        heights: impl Tensor<Elem = F, Dim = E>,
        window: Window,
    ) -> Array<F, D> {
        value(y) {
            let (x, heights) = (Flat::of(x), Flat::of(heights));
            let pool = Pool::of_heights(x.shape(), heights.shape(), window);
            let y = pool.largest(&x, raised(&heights, pool.sweep.taps)).shaped(dim(&pool.shape));
        }
        save(call) {
            let (pool, x, heights) = (call.tape.own(pool), x.keep(call), heights.keep(call));
            let y = call.tape.snapshot(elements(&y));
            let inputs = |tap, at: usize| [at.into(), KinkInput { operand: 1, at: tap }];
            let ties = kinks::kept(call, || pool.ties(x, y, raised(heights, pool.sweep.taps), inputs));
        }
        pullback(seed => dx, d_heights, ()) {
            let score = raised(heights, pool.sweep.taps);
            dx.add(|dx| pool.share(x, y, &seed, &score, |_, _, at, share| dx[at] += share));
            d_heights.add(|sums| {
                pool.share(x, y, &seed, &score, |tap, _, _, share| sums[tap] += share);
            });
        }
        push(tx, t_heights, ()) {
            let entry = |list: &[F], at: usize| list.get(at).copied().unwrap_or_default();
            let tangent = |tap, at| entry(tx, at) + entry(t_heights, tap);
            pool.mean_of_winners(x, y, raised(heights, pool.sweep.taps), tangent)
        }
        kinks(ties)
    }
}

fn raised<F: Real>(heights: &[F], taps: usize) -> impl Fn(usize, usize, F) -> F {
    move |channel, tap, x| x + heights[channel * taps + tap]
}

struct Pool {
    sweep: Sweep,
    /// That of the result.
    shape: Vec<usize>,
    planes: usize,
    /// How many elements the window covers at each position.
    counts: Vec<usize>,
}

impl Pool {
    #[track_caller]
    fn of_size(x: &[usize], size: impl PerAxis, window: Window) -> Self {
        let size = size.lengths();
        Self::new(x, &size.of(x, "size"), window.stride_or(size))
    }

    #[track_caller]
    fn of_heights(x: &[usize], heights: &[usize], window: Window) -> Self {
        assert!(
            x.len() == heights.len() + 1 && heights.first().is_some_and(|&all| all == x[1]),
            "heights of shape {heights:?} do not fit shape {x:?}"
        );
        Self::new(x, &heights[1..], window)
    }

    #[track_caller]
    fn new(x: &[usize], kernel: &[usize], window: Window) -> Self {
        assert!(window.groups == 1, "only a convolution has groups");
        let sweep = Sweep::new(x, kernel, window);
        let mut counts = vec![0; sweep.positions];
        sweep.visit(|_, position, _| counts[position] += 1);
        Pool { shape: sweep.shape(x[0], x[1]), planes: x[0] * x[1], counts, sweep }
    }

    /// Passes each element of the result with each of the argument that it covers.
    fn visit(&self, mut visit: impl FnMut(usize, usize)) {
        for plane in 0..self.planes {
            let (to, from) = (plane * self.sweep.positions, plane * self.sweep.plane);
            self.sweep.visit(|_, position, source| visit(to + position, from + source));
        }
    }

    fn sums<F: Real>(&self, x: &[F]) -> Buffer<F> {
        let mut sums = Buffer::zeros(self.planes * self.sweep.positions);
        self.visit(|to, from| sums[to] += x[from]);
        sums
    }

    /// An empty window counts as `least` elements: its mean is NaN, but its tangent is 0.
    fn averaged<F: Real>(&self, mut sums: Buffer<F>, least: usize) -> Buffer<F> {
        for sums in rows_mut(&mut sums, self.sweep.positions) {
            sums.iter_mut()
                .zip(&self.counts)
                .for_each(|(sum, &all)| *sum = *sum / F::of_count(all.max(least)));
        }
        sums
    }

    /// `score` is given a channel, a tap and the element under it.
    fn largest<F: Real>(&self, x: &[F], score: impl Fn(usize, usize, F) -> F) -> Buffer<F> {
        let mut y = Buffer::with_capacity(self.planes * self.sweep.positions);
        for plane in 0..self.planes {
            y.extend(
                self.counts.iter().map(|&all| if all > 0 { F::nan() } else { F::neg_infinity() }),
            );
            let (x, channel) = (part(x, plane, self.sweep.plane), plane % self.shape[1]);
            let y = part_mut(&mut y, plane, self.sweep.positions);
            self.sweep.visit(|tap, to, from| y[to] = y[to].max(score(channel, tap, x[from])));
        }
        y
    }

    /// `tangent` is given a tap among those of all channels, and an element of the argument.
    fn mean_of_winners<F: Real>(
        &self,
        x: &[F],
        y: &[F],
        score: impl Fn(usize, usize, F) -> F,
        tangent: impl Fn(usize, usize) -> F,
    ) -> Buffer<F> {
        let (mut means, ones) = (Buffer::zeros(y.len()), Buffer::filled(y.len(), F::one()));
        self.share(x, y, &ones, score, |tap, to, from, share| {
            means[to] += times(share, tangent(tap, from));
        });
        means
    }

    /// `inputs` gives those that a score is the sum of, from a tap and an element of the argument.
    fn ties<F: Real, const N: usize>(
        &self,
        x: &[F],
        y: &[F],
        score: impl Fn(usize, usize, F) -> F,
        inputs: impl Fn(usize, usize) -> [KinkInput; N],
    ) -> Vec<Kink> {
        let (mut tied, ones) = (Vec::new(), Buffer::filled(y.len(), F::one()));
        self.share(x, y, &ones, score, |tap, to, from, share| {
            if share > F::zero() && share < F::one() {
                tied.push((to, inputs(tap, from).map(|input| (input, 1.0))));
            }
        });
        tied.sort_by_key(|&(to, _)| to);
        let windows = tied.chunk_by(|a, b| a.0 == b.0);
        windows.map(|all| Kink::largest(all.iter().map(|it| it.1)).of(all[0].0)).collect()
    }

    /// Passes each tap among those of all channels, the elements of the result and of the argument
    /// that it joins, and its share of the seed, which is 0 unless it won.
    fn share<F: Real>(
        &self,
        x: &[F],
        y: &[F],
        seed: &[F],
        score: impl Fn(usize, usize, F) -> F,
        mut give: impl FnMut(usize, usize, usize, F),
    ) {
        let Sweep { plane: length, positions, taps, .. } = self.sweep;
        let mut shares = Buffer::scratch(positions);
        for plane in 0..self.planes {
            let (x, y, channel) =
                (part(x, plane, length), part(y, plane, positions), plane % self.shape[1]);
            let if_won = |tap, to: usize, from: usize, prize| {
                if score(channel, tap, x[from]) == y[to] { prize } else { F::zero() }
            };
            shares.fill(F::zero());
            self.sweep.visit(|tap, to, from| shares[to] += if_won(tap, to, from, F::one()));
            shares.iter_mut().zip(part(seed, plane, positions)).for_each(|(it, &d)| *it = d / *it);
            self.sweep.visit(|tap, to, from| {
                let share = if_won(tap, to, from, shares[to]);
                give(channel * taps + tap, plane * positions + to, plane * length + from, share);
            });
        }
    }
}
