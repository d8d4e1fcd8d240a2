use crate::differences::{A, assert_close};
use crate::random::{Random, cases};
use ndarray::{Array3, Array4, Dimension, array, indices};
use pullback::tensor::{self, Window};

/// A window, and its definition.
pub struct Sliding {
    pub window: Window,
    pub space: Vec<usize>,
    pub taps: Vec<usize>,
    pub positions: Vec<usize>,
    stride: Vec<usize>,
    dilation: Vec<usize>,
    before: Vec<usize>,
}

impl Sliding {
    pub fn any(random: &mut Random) -> Self {
        let axes = random.within(1..=3);
        let [stride, dilation] = [(); 2].map(|()| random.list(axes, 1..=2));
        let [before, after] = [(); 2].map(|()| random.list(axes, 0..=4 / axes.max(2)));
        let taps = random.list(axes, 1..=5 - axes);
        let (mut space, mut positions) = (Vec::new(), Vec::new());
        for axis in 0..axes {
            let (span, padding) =
                ((taps[axis] - 1) * dilation[axis] + 1, before[axis] + after[axis]);
            space.push(span.saturating_sub(padding) + random.within(0..=4 - axes));
            positions.push((space[axis] + padding - span) / stride[axis] + 1);
        }
        let window = Window::new().stride(&stride[..]).dilation(&dilation[..]);
        let window = window.uneven_padding(&before[..], &after[..]);
        Sliding { window, space, taps, positions, stride, dilation, before }
    }

    /// Each tap that is on an element of `x` at this position, with that element.
    pub fn under(&self, x: &A, lead: [usize; 2], position: &[usize]) -> Vec<(Vec<usize>, f64)> {
        let element = |tap: Vec<usize>| {
            let reach =
                |axis: usize| position[axis] * self.stride[axis] + tap[axis] * self.dilation[axis];
            let place = (0..tap.len()).map(|axis| reach(axis).wrapping_sub(self.before[axis]));
            let index: Vec<usize> = lead.into_iter().chain(place).collect();
            x.get(&index[..]).map(|&x| (tap, x))
        };
        indices(&self.taps[..])
            .into_iter()
            .filter_map(|tap| element(tap.slice().to_vec()))
            .collect()
    }
}

pub fn joined(lead: &[usize], rest: &[usize]) -> Vec<usize> {
    [lead, rest].concat()
}

#[test]
fn convolution_and_its_transpose() {
    cases(40, |random| {
        let (sliding, groups) = (Sliding::any(random), random.within(1..=2));
        let [batch, inputs, outputs] = [(); 3].map(|()| random.length().min(2));
        let (window, space) = (sliding.window.groups(groups), &sliding.space[..]);
        let x = random.array(&joined(&[batch, inputs * groups], space));
        let kernels = random.array(&joined(&[outputs * groups, inputs], &sliding.taps));
        let expected =
            A::from_shape_fn(joined(&[batch, outputs * groups], &sliding.positions), |at| {
                let of_input = |input| {
                    let under = sliding.under(
                        &x,
                        [at[0], at[1] / outputs * inputs + input],
                        &at.slice()[2..],
                    );
                    under
                        .iter()
                        .map(|(tap, x)| x * kernels[&joined(&[at[1], input], tap)[..]])
                        .sum::<f64>()
                };
                (0..inputs).map(of_input).sum()
            });
        assert_close(&tensor::conv(&x, &kernels, window), &expected);
        check_derivatives!(random, [x: A, kernels: A], window: Window => A {
            tensor::conv(x, kernels, window)
        });

        let y = random.array(expected.shape());
        let back = tensor::conv_transpose(&y, &kernels, space, window);
        assert!(((back * &x).sum() - (expected * &y).sum()).abs() < 1e-11);
        check_derivatives!(random, [y: A, kernels: A], space: &[usize], window: Window => A {
            tensor::conv_transpose(y, kernels, space, window)
        });
    });
}

#[test]
fn same_padding_puts_the_odd_element_last() {
    let (x, same) = (array![[[1.0_f32, 2.0, 3.0, 4.0]]], Window::new().same_padding());
    let sums = |taps, window| tensor::conv(&x, Array3::ones((1, 1, taps)), window);
    assert_eq!(sums(2, same), array![[[3.0, 5.0, 7.0, 4.0]]]);
    assert_eq!(sums(3, same), sums(3, Window::new().padding(1)));
    assert_eq!(sums(3, same.stride(2)), array![[[6.0, 7.0]]]);
    assert_eq!(sums(3, same.stride(3)), array![[[3.0, 7.0]]]);
    assert_eq!(sums(2, same.dilation(2)), array![[[2.0, 4.0, 6.0, 3.0]]]);
    assert_eq!(sums(1, same.stride(4)), array![[[1.0]]]);
}

#[test]
fn bad_shapes() {
    let (x, kernels) = (Array4::<f32>::zeros((1, 4, 3, 3)), Array4::zeros((4, 4, 2, 2)));
    let plain = Window::new();
    for (window, message) in [
        (
            plain.groups(2),
            "kernels of shape [4, 4, 2, 2] do not fit shape [1, 4, 3, 3] with groups = 2",
        ),
        (
            plain.groups(0),
            "kernels of shape [4, 4, 2, 2] do not fit shape [1, 4, 3, 3] with groups = 0",
        ),
        (
            plain.dilation(3),
            "a window of [2, 2] with dilation [3, 3] does not fit shape [1, 4, 3, 3]",
        ),
        (
            plain.stride([1, 0]),
            "a window of [2, 2] with stride [1, 0] and dilation [1, 1] has a zero",
        ),
        (plain.padding([1; 3]), "the padding has 3 lengths, but shape [1, 4, 3, 3] has 2 of space"),
    ] {
        assert_panics!(tensor::conv(&x, &kernels, window), message);
    }
    assert_panics!(
        tensor::conv_transpose(&x, &kernels, 5, plain),
        "a convolution of shape [1, 4, 5, 5] has shape [1, 4, 4, 4], and not [1, 4, 3, 3]"
    );
}
