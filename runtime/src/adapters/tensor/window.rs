//! A window that slides over one, two or three axes of space.

use super::flat::size;
use crate::data::Real;
use core::ops::Range;

const MOST_AXES: usize = 3;

/// A length for each axis of space: one `usize` for all, or an array or a slice with one for each.
pub trait PerAxis {
    #[doc(hidden)]
    fn lengths(self) -> Lengths;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lengths {
    All(usize),
    /// The first lengths, and how many were given.
    Each([usize; MOST_AXES], usize),
}

impl PerAxis for usize {
    fn lengths(self) -> Lengths {
        Lengths::All(self)
    }
}

impl PerAxis for &[usize] {
    fn lengths(self) -> Lengths {
        Lengths::Each(core::array::from_fn(|at| self.get(at).copied().unwrap_or(0)), self.len())
    }
}

impl<const N: usize> PerAxis for [usize; N] {
    fn lengths(self) -> Lengths {
        self[..].lengths()
    }
}

impl Lengths {
    /// One for each axis of space in `shape`.
    #[track_caller]
    pub(super) fn of(self, shape: &[usize], role: &str) -> Vec<usize> {
        let axes = shape.len().saturating_sub(2);
        assert!(
            (1..=MOST_AXES).contains(&axes),
            "shape {shape:?} is not a batch, channels and one to three axes of space"
        );
        match self {
            Lengths::All(length) => vec![length; axes],
            Lengths::Each(lengths, count) if count == axes => lengths[..axes].to_vec(),
            Lengths::Each(_, count) => {
                panic!("the {role} has {count} lengths, but shape {shape:?} has {axes} of space")
            }
        }
    }
}

/// How a kernel slides over an array of shape `[batch, channels, space..]`.
///
/// ```
/// use ndarray::Array4;
/// use pullback::tensor::{Window, conv};
///
/// let (images, kernels) = (Array4::<f32>::ones((8, 3, 32, 32)), Array4::ones((16, 3, 5, 5)));
/// assert_eq!(conv(&images, &kernels, Window::new()).dim(), (8, 16, 28, 28));
/// assert_eq!(conv(&images, &kernels, Window::new().stride(2).padding(2)).dim(), (8, 16, 16, 16));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Window {
    stride: Option<Lengths>,
    dilation: Lengths,
    /// Before and after. `None` is "same".
    padding: Option<(Lengths, Lengths)>,
    pub(super) groups: usize,
}

impl Default for Window {
    fn default() -> Self {
        Self::new()
    }
}

impl Window {
    /// No padding, no dilation and one group. The stride is 1, but a pool's is its own size.
    pub const fn new() -> Self {
        let padding = Some((Lengths::All(0), Lengths::All(0)));
        Window { stride: None, dilation: Lengths::All(1), padding, groups: 1 }
    }

    /// The distance from one position of the window to the next.
    pub fn stride(self, stride: impl PerAxis) -> Self {
        Window { stride: Some(stride.lengths()), ..self }
    }

    /// The distance from one element of the window to the next.
    pub fn dilation(self, dilation: impl PerAxis) -> Self {
        Window { dilation: dilation.lengths(), ..self }
    }

    /// How far the window may reach past each end. A convolution sees zeros there, and the other
    /// operations see nothing.
    pub fn padding(self, width: impl PerAxis) -> Self {
        let width = width.lengths();
        Window { padding: Some((width, width)), ..self }
    }

    /// As [`Self::padding`], with other widths at the start and at the end.
    pub fn uneven_padding(self, before: impl PerAxis, after: impl PerAxis) -> Self {
        Window { padding: Some((before.lengths(), after.lengths())), ..self }
    }

    /// Pads so that each length of the result is the argument's over the stride, rounded up. An odd
    /// element of padding goes at the end.
    pub const fn same_padding(self) -> Self {
        Window { padding: None, ..self }
    }

    /// Splits the channels of a convolution into groups that do not mix. With as many as there are
    /// channels, it is depthwise.
    pub const fn groups(self, groups: usize) -> Self {
        Window { groups, ..self }
    }

    pub(super) fn stride_or(self, stride: Lengths) -> Self {
        Window { stride: self.stride.or(Some(stride)), ..self }
    }
}

/// The window's way along one axis.
#[derive(Clone, Copy)]
struct Track {
    length: usize,
    taps: usize,
    stride: usize,
    dilation: usize,
    before: usize,
    positions: usize,
}

impl Track {
    const POINT: Track =
        Track { length: 1, taps: 1, stride: 1, dilation: 1, before: 0, positions: 1 };

    /// The positions at which `tap` is on an element.
    fn inside(self, tap: usize) -> Range<usize> {
        let reach = |edge: usize| {
            edge.saturating_sub(tap * self.dilation).div_ceil(self.stride).min(self.positions)
        };
        reach(self.before)..reach(self.before + self.length)
    }

    fn source(self, tap: usize, position: usize) -> usize {
        position * self.stride + tap * self.dilation - self.before
    }
}

/// Neighbouring positions of the window, at each of which one of its taps is on an element.
struct Run {
    tap: usize,
    position: usize,
    source: usize,
    count: usize,
}

/// Every meeting of a tap and an element, in one channel of one image: a *plane*.
pub struct Sweep {
    /// The lengths of the result's space.
    pub space: Vec<usize>,
    pub plane: usize,
    pub taps: usize,
    pub positions: usize,
    step: usize,
    runs: Vec<Run>,
}

impl Sweep {
    #[track_caller]
    pub fn new(shape: &[usize], kernel: &[usize], window: Window) -> Self {
        let stride = window.stride.unwrap_or(Lengths::All(1)).of(shape, "stride");
        let dilation = window.dilation.of(shape, "dilation");
        let (before, after) = window.padding.unwrap_or((Lengths::All(0), Lengths::All(0)));
        let (before, after) = (before.of(shape, "padding"), after.of(shape, "padding"));
        assert!(
            ![kernel, &stride, &dilation].concat().contains(&0),
            "a window of {kernel:?} with stride {stride:?} and dilation {dilation:?} has a zero"
        );
        let mut tracks = [Track::POINT; MOST_AXES];
        let own = &mut tracks[MOST_AXES - kernel.len()..];
        for (axis, track) in own.iter_mut().enumerate() {
            let (length, taps) = (shape[axis + 2], kernel[axis]);
            let (stride, span) = (stride[axis], (taps - 1) * dilation[axis] + 1);
            let (before, positions) = if window.padding.is_none() {
                let positions = length.div_ceil(stride);
                ((positions * stride + span).saturating_sub(stride + length) / 2, positions)
            } else if let Some(room) = (before[axis] + length + after[axis]).checked_sub(span) {
                (before[axis], room / stride + 1)
            } else {
                panic!(
                    "a window of {kernel:?} with dilation {dilation:?} does not fit shape {shape:?}"
                )
            };
            *track = Track { length, taps, stride, dilation: dilation[axis], before, positions };
        }
        let space: Vec<usize> = own.iter().map(|track| track.positions).collect();
        Sweep {
            plane: size(&shape[2..]),
            taps: size(kernel),
            positions: size(&space),
            space,
            step: tracks[2].stride,
            runs: runs(tracks),
        }
    }

    /// The shape of a result with this batch and these channels.
    pub fn shape(&self, batch: usize, channels: usize) -> Vec<usize> {
        [&[batch, channels], &self.space[..]].concat()
    }

    /// Passes each tap, position and element that meet.
    #[inline(always)]
    pub fn visit(&self, mut visit: impl FnMut(usize, usize, usize)) {
        for run in &self.runs {
            (0..run.count)
                .for_each(|at| visit(run.tap, run.position + at, run.source + at * self.step));
        }
    }

    /// Writes a row for each tap and a column for each position, but leaves the padding as it is.
    pub fn unfold<F: Real>(&self, plane: &[F], table: &mut [F]) {
        for run in &self.runs {
            let row = &mut table[run.tap * self.positions + run.position..][..run.count];
            let sources = &plane[run.source..];
            match self.step {
                1 => row.copy_from_slice(&sources[..run.count]),
                step => {
                    row.iter_mut().zip(sources.iter().step_by(step)).for_each(|(to, &x)| *to = x)
                }
            }
        }
    }

    /// The adjoint of [`Self::unfold`], which it adds to `plane`.
    pub fn fold<F: Real>(&self, table: &[F], plane: &mut [F]) {
        for run in &self.runs {
            let row = &table[run.tap * self.positions + run.position..][..run.count];
            let (sums, add) = (&mut plane[run.source..], |(sum, &term): (&mut F, &F)| *sum += term);
            match self.step {
                1 => sums.iter_mut().zip(row).for_each(add),
                step => sums.iter_mut().step_by(step).zip(row).for_each(add),
            }
        }
    }
}

fn runs([depth, height, width]: [Track; MOST_AXES]) -> Vec<Run> {
    let mut runs = Vec::new();
    for tap in 0..depth.taps * height.taps * width.taps {
        let (rest, k) = (tap / width.taps, tap % width.taps);
        let (i, j, columns) = (rest / height.taps, rest % height.taps, width.inside(k));
        for layer in depth.inside(i).filter(|_| !columns.is_empty()) {
            runs.extend(height.inside(j).map(|row| {
                let line = depth.source(i, layer) * height.length + height.source(j, row);
                Run {
                    tap,
                    position: (layer * height.positions + row) * width.positions + columns.start,
                    source: line * width.length + width.source(k, columns.start),
                    count: columns.len(),
                }
            }));
        }
    }
    runs
}
