//! Convolution, as a matrix product with a table of what each tap sees at each position.

use super::flat::{Buffer, Flat, dim, matrix, matrix_mut, part, part_mut, size};
use super::primitive::{Multiply, contract, product_rule};
use super::window::{PerAxis, Sweep, Window};
use crate::adapters::arrays::Tensor;
use crate::data::Real;
use crate::data::cascade::add_pairwise;
use crate::kernels::{matrix::Matrix, multiply};
use ndarray::Array;

primitive! {
    /// Convolution over one, two or three axes of space. As is usual in neural networks, the
    /// kernels are not flipped.
    ///
    /// `x` is `[batch, inputs, space..]`, `kernels` is `[outputs, inputs / groups, taps..]`, and
    /// the result is `[batch, outputs, positions..]`. See [`Window`] for an example.
    #[doc(alias("conv1d", "conv2d", "conv3d", "depthwise"))]
    pub fn conv<F: Real, D>(
        x: impl Tensor<Elem = F, Dim = D>,
        kernels: impl Tensor<Elem = F, Dim = D>,
        window: Window,
    ) -> Array<F, D> {
        value(y) {
            let (x, kernels) = (Flat::of(x), Flat::of(kernels));
            let plan = Convolution::new(x.shape(), kernels.shape(), window);
            let y = plan.forward(&x, &kernels, multiply).shaped(dim(&plan.shape()));
        }
        save(call) {
            let plan = call.tape.own(plan);
            let (x, kernels) = (x.keep_for(1, call), kernels.keep_for(0, call));
        }
        pullback(seed => dx, d_kernels, ()) {
            dx.add(|dx| plan.add_backward(&seed, kernels, dx, contract));
            d_kernels.add(|sum| plan.add_by_kernels(x, &seed, sum));
        }
        push(tx, t_kernels, ()) {
            product_rule([x, kernels], [tx, t_kernels], |x, kernels| plan.forward(x, kernels, contract))
        }
        curve(seed, [tx, t_kernels, ()] => dx, d_kernels, ()) {
            dx.by(t_kernels).add(|dx| plan.add_backward(&seed, t_kernels, dx, contract));
            d_kernels.by(tx).add(|sum| plan.add_by_kernels(tx, &seed, sum));
        }
    }
}

primitive! {
    /// The transpose of [`conv()`] with the same `kernels` and `window`: it maps
    /// `[batch, outputs, positions..]` to `[batch, inputs, space..]`. A stride maps several lengths
    /// to the same number of positions, so `space` says which.
    #[doc(alias("deconvolution", "conv_transpose2d"))]
    pub fn conv_transpose<F: Real, D>(
        x: impl Tensor<Elem = F, Dim = D>,
        kernels: impl Tensor<Elem = F, Dim = D>,
        space: impl PerAxis,
        window: Window,
    ) -> Array<F, D> {
        value(y) {
            let (x, kernels) = (Flat::of(x), Flat::of(kernels));
            let space = space.lengths().of(x.shape(), "space");
            let (plan, shape) = Convolution::transposed(x.shape(), kernels.shape(), &space, window);
            let y = plan.backward(&x, &kernels, multiply).shaped(dim(&shape));
        }
        save(call) {
            let plan = call.tape.own(plan);
            let (x, kernels) = (x.keep_for(1, call), kernels.keep_for(0, call));
        }
        pullback(seed => dx, d_kernels, (), ()) {
            dx.give(|| plan.forward(&seed, kernels, contract));
            d_kernels.add(|sum| plan.add_by_kernels(&seed, x, sum));
        }
        push(tx, t_kernels, (), ()) {
            product_rule([x, kernels], [tx, t_kernels], |x, kernels| plan.backward(x, kernels, contract))
        }
        curve(seed, [tx, t_kernels, (), ()] => dx, d_kernels, (), ()) {
            dx.by(t_kernels).give(|| plan.forward(&seed, t_kernels, contract));
            d_kernels.by(tx).add(|sum| plan.add_by_kernels(&seed, tx, sum));
        }
    }
}

/// Its work comes in *units*, each one group of one image.
struct Convolution {
    sweep: Sweep,
    batch: usize,
    groups: usize,
    /// Channels in a group.
    inputs: usize,
    outputs: usize,
}

impl Convolution {
    #[track_caller]
    fn new(x: &[usize], kernels: &[usize], window: Window) -> Self {
        let groups = window.groups;
        assert!(
            x.len() == kernels.len()
                && x.len() > 2
                && kernels[0].checked_rem(groups) == Some(0)
                && kernels[1] * groups == x[1],
            "kernels of shape {kernels:?} do not fit shape {x:?} with groups = {groups}"
        );
        let sweep = Sweep::new(x, &kernels[2..], window);
        Convolution { sweep, batch: x[0], groups, inputs: kernels[1], outputs: kernels[0] / groups }
    }

    /// The convolution whose result has the shape `y`, and the shape of its argument.
    #[track_caller]
    fn transposed(
        y: &[usize],
        kernels: &[usize],
        space: &[usize],
        window: Window,
    ) -> (Self, Vec<usize>) {
        assert!(
            y.len() == kernels.len() && y[1] == kernels[0],
            "transposed kernels of shape {kernels:?} do not fit shape {y:?}"
        );
        let x = [&[y[0], kernels[1] * window.groups], space].concat();
        let plan = Self::new(&x, kernels, window);
        let shape = plan.shape();
        assert!(shape == y, "a convolution of shape {x:?} has shape {shape:?}, and not {y:?}");
        (plan, x)
    }

    fn shape(&self) -> Vec<usize> {
        self.sweep.shape(self.batch, self.outputs * self.groups)
    }

    fn units(&self) -> usize {
        self.batch * self.groups
    }

    fn table_shape(&self) -> [usize; 2] {
        [self.inputs * self.sweep.taps, self.sweep.positions]
    }

    fn kernel_shape(&self) -> [usize; 2] {
        [self.outputs, self.inputs * self.sweep.taps]
    }

    fn result_shape(&self) -> [usize; 2] {
        [self.outputs, self.sweep.positions]
    }

    /// The table of a unit, in `room` whose padding is zero.
    fn unfold<'r, F: Real>(&self, x: &[F], unit: usize, room: &'r mut [F]) -> Matrix<'r, F> {
        let Sweep { plane, taps, positions, .. } = self.sweep;
        for channel in 0..self.inputs {
            let plane = part(x, unit * self.inputs + channel, plane);
            self.sweep.unfold(plane, part_mut(room, channel, taps * positions));
        }
        matrix(room, 0, self.table_shape())
    }

    fn forward<F: Real>(&self, x: &[F], kernels: &[F], multiply: Multiply<F>) -> Buffer<F> {
        let mut y = Buffer::scratch(self.units() * self.outputs * self.sweep.positions);
        let mut room = Buffer::zeros(size(&self.table_shape()));
        for unit in 0..self.units() {
            let table = self.unfold(x, unit, &mut room);
            let kernels = matrix(kernels, unit % self.groups, self.kernel_shape());
            multiply(kernels, table, matrix_mut(&mut y, unit, self.result_shape()), false);
        }
        y
    }

    fn backward<F: Real>(&self, y: &[F], kernels: &[F], multiply: Multiply<F>) -> Buffer<F> {
        let mut x = Buffer::zeros(self.units() * self.inputs * self.sweep.plane);
        self.add_backward(y, kernels, &mut x, multiply);
        x
    }

    fn add_by_kernels<F: Real>(&self, x: &[F], dy: &[F], sum: &mut [F]) {
        let mut room = Buffer::zeros(size(&self.table_shape()));
        add_pairwise(sum, self.units(), size(&self.kernel_shape()), |unit, sum| {
            let table = self.unfold(x, unit, &mut room);
            let sum = matrix_mut(sum, unit % self.groups, self.kernel_shape());
            contract(matrix(dy, unit, self.result_shape()), table.transposed(), sum, true);
        });
    }

    fn add_backward<F: Real>(&self, dy: &[F], kernels: &[F], dx: &mut [F], multiply: Multiply<F>) {
        let Sweep { plane, taps, positions, .. } = self.sweep;
        let mut table = Buffer::scratch(self.inputs * taps * positions);
        for unit in 0..self.units() {
            let kernels = matrix(kernels, unit % self.groups, self.kernel_shape());
            let dy = matrix(dy, unit, self.result_shape());
            multiply(
                kernels.transposed(),
                dy,
                matrix_mut(&mut table, 0, self.table_shape()),
                false,
            );
            for channel in 0..self.inputs {
                let plane = part_mut(dx, unit * self.inputs + channel, plane);
                self.sweep.fold(part(&table, channel, taps * positions), plane);
            }
        }
    }
}
