//! Padding, tiling, splitting, and moves between space and batch.

use super::arguments::{AxisIndex, resolve};
use super::flat::{Buffer, Flat, dim, size};
use super::index_map::{IndexMap, OUTSIDE};
use super::lanes::Permutation;
use super::window::PerAxis;
use crate::adapters::arrays::{Tensor, adjoint};
use crate::data::Real;
use ndarray::{Array, Dimension};

primitive! {
    /// Surrounds `x` with `filler`. `widths` has one `(before, after)` for each axis.
    pub fn pad<F: Real, D>(
        x: impl Tensor<Elem = F, Dim = D>,
        widths: impl AsRef<[(usize, usize)]>,
        filler: F,
    ) -> Array<F, D> {
        value(y) {
            let x = Flat::of(x);
            let map = padding(x.shape(), widths.as_ref(), None);
            let y = map.gather(&x, filler).shaped(dim(&map.shape));
        }
        save(call) { let map = call.tape.own(map); }
        pullback(seed => dx, (), d_filler) {
            dx.add(|dx| map.scatter(&seed, dx));
            if let Some(d_filler) = d_filler {
                *d_filler += map.total_outside(&seed);
            }
        }
        push(tx, (), t_filler) { map.gather(&Buffer::padded(tx, map.source_length()), t_filler) }
    }
}

macro_rules! copies {
    ($($(#[$doc:meta])* $name:ident($shape:ident, $option:ident: $Item:ty) => $map:expr;)*) => {$(
        primitive! {
            $(#[$doc])*
            pub fn $name<F: Real, D>(
                x: impl Tensor<Elem = F, Dim = D>,
                $option: impl AsRef<[$Item]>,
            ) -> Array<F, D> {
                value(y) {
                    let x = Flat::of(x);
                    let ($shape, $option) = (x.shape(), $option.as_ref());
                    let map = $map;
                    let y = map.gather(&x, F::zero()).shaped(dim(&map.shape));
                }
                save(call) { let map = call.tape.own(map); }
                pullback(seed => dx, ()) { dx.add(|dx| map.scatter(&seed, dx)) }
                push(tx, ()) { map.gather(tx, F::zero()) }
            }
        }
    )*};
}

copies! {
    /// As [`pad()`], with the mirror image about the end elements: `c b | a b c | b a`.
    pad_reflect(shape, widths: (usize, usize)) => padding(shape, widths, Some(Mirror::OnEnd));
    /// As [`pad()`], with the mirror image that repeats the end elements: `b a | a b c | c b`.
    pad_symmetric(shape, widths: (usize, usize)) => padding(shape, widths, Some(Mirror::PastEnd));
    /// Repeats the whole of `x`, along each axis as many times as `counts` says.
    tile(shape, counts: usize) => tiling(shape, counts);
}

#[derive(Clone, Copy)]
enum Mirror {
    OnEnd,
    PastEnd,
}

#[track_caller]
fn padding(shape: &[usize], widths: &[(usize, usize)], mirror: Option<Mirror>) -> IndexMap {
    assert!(widths.len() == shape.len(), "widths {widths:?} do not fit shape {shape:?}");
    let mut picks = Vec::new();
    for (axis, (&length, &(before, after))) in shape.iter().zip(widths).enumerate() {
        let stays = before + after == 0;
        assert!(
            stays || length > 0 || mirror.is_none(),
            "axis {axis} of shape {shape:?} has no element to mirror"
        );
        let sources = (0..before + length + after).map(|at| source(at, before, length, mirror));
        picks.push((!stays).then(|| sources.collect()));
    }
    IndexMap::new(shape, &picks)
}

fn source(at: usize, before: usize, length: usize, mirror: Option<Mirror>) -> usize {
    let (period, turn) = match mirror {
        None => return at.checked_sub(before).filter(|&at| at < length).unwrap_or(OUTSIDE),
        Some(Mirror::OnEnd) => ((2 * length - 2).max(1), 2 * length - 2),
        Some(Mirror::PastEnd) => (2 * length, 2 * length - 1),
    };
    let phase = (at + period - before % period) % period;
    if phase < length { phase } else { turn - phase }
}

#[track_caller]
fn tiling(shape: &[usize], counts: &[usize]) -> IndexMap {
    assert!(counts.len() == shape.len(), "counts {counts:?} do not fit shape {shape:?}");
    let pick = |(&length, &count): (&usize, &usize)| {
        (count != 1).then(|| (0..length).cycle().take(length * count).collect())
    };
    IndexMap::new(shape, &shape.iter().zip(counts).map(pick).collect::<Vec<_>>())
}

primitive! {
    /// Cuts `x` along `axis` into parts of the given `lengths`, which add up to that of the axis.
    pub fn split<F: Real, D>(
        x: impl Tensor<Elem = F, Dim = D>,
        axis: impl AxisIndex,
        lengths: impl AsRef<[usize]>,
    ) -> Vec<Array<F, D>> {
        value(parts) {
            let x = Flat::of(x);
            let maps = cuts(x.shape(), axis.number(), lengths.as_ref());
            let parts = parts_of::<F, D>(&x, &maps);
        }
        save(call) { let maps = call.tape.own(maps); }
        pullback(seeds => dx, (), ()) {
            dx.add(|dx| {
                for (seed, map) in seeds.into_iter().zip(maps).filter(|it| !it.0.is_empty()) {
                    map.scatter(&Buffer::from(adjoint::padded(seed, size(&map.shape))), dx);
                }
            })
        }
        push(tx, (), ()) { parts_of(tx, maps) }
    }
}

fn parts_of<F: Real, D: Dimension>(x: &[F], maps: &[IndexMap]) -> Vec<Array<F, D>> {
    maps.iter().map(|map| map.gather(x, F::zero()).shaped(dim(&map.shape))).collect()
}

#[track_caller]
fn cuts(shape: &[usize], axis: i128, lengths: &[usize]) -> Vec<IndexMap> {
    let at = resolve(axis, shape);
    assert!(
        lengths.iter().try_fold(shape[at], |left, &length| left.checked_sub(length)) == Some(0),
        "lengths {lengths:?} do not add up to axis {axis} of shape {shape:?}"
    );
    let mut positions = 0..;
    let cut = |&length| IndexMap::along(shape, at, positions.by_ref().take(length).collect());
    lengths.iter().map(cut).collect()
}

macro_rules! moves {
    ($($(#[$doc:meta])* $name:ident: $plan:ident;)*) => {$(
        primitive! {
            $(#[$doc])*
            pub fn $name<F: Real, D>(
                x: impl Tensor<Elem = F, Dim = D>,
                block: impl PerAxis,
            ) -> Array<F, D> {
                value(y) {
                    let x = Flat::of(x);
                    let (moves, shape) = $plan(x.shape(), &block.lengths().of(x.shape(), "block"));
                    let y = moves.apply(&x).shaped(dim(&shape));
                }
                save(call) { let back = call.tape.own(moves.inverse()); }
                pullback(seed => dx, ()) { dx.give(|| back.apply(&seed)) }
                push(tx, ()) { back.inverse().apply(tx) }
            }
        }
    )*};
}

moves! {
    /// Cuts the space of `[batch, channels, space..]` into blocks, and makes a batch of each offset
    /// within a block. Those batches follow one another in row-major order of the offsets.
    space_to_batch: to_batch;
    /// The inverse of [`space_to_batch()`].
    batch_to_space: to_space;
}

#[track_caller]
fn to_batch(shape: &[usize], block: &[usize]) -> (Permutation, Vec<usize>) {
    let space = shape[2..].iter().zip(block);
    assert!(
        space.clone().all(|(length, &block)| block > 0 && length % block == 0),
        "blocks of {block:?} do not fill the space of shape {shape:?}"
    );
    let halves = space.clone().flat_map(|(length, &block)| [length / block, block]);
    let axes = |first: usize| (first..).step_by(2).take(block.len());
    let moves = Permutation {
        shape: shape[..2].iter().copied().chain(halves).collect(),
        order: axes(3).chain([0, 1]).chain(axes(2)).collect(),
    };
    let lead = [shape[0] * size(block), shape[1]];
    (moves, lead.into_iter().chain(space.map(|(length, block)| length / block)).collect())
}

#[track_caller]
fn to_space(shape: &[usize], block: &[usize]) -> (Permutation, Vec<usize>) {
    assert!(
        shape[0].checked_rem(size(block)) == Some(0),
        "the batch of shape {shape:?} does not fill blocks of {block:?}"
    );
    let space = shape[2..].iter().zip(block).map(|(length, block)| length * block);
    let whole: Vec<usize> = [shape[0] / size(block), shape[1]].into_iter().chain(space).collect();
    (to_batch(&whole, block).0.inverse(), whole)
}
