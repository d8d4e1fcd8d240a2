//! The forms of rayon's chains, each on twelve floats.

use super::linger;
use pullback::prelude::*;
use rayon::prelude::*;

match_differences! {
    stencil, collected, zipped, interior, ranges, owned, reduced, folded, scratch, nested, fields,
    generators, other_endings, fallible, in_one_piece, in_variables, through_closures, constants,
    filled, sorted, tupled, generic, recursive, joined, long,
}

/// It tells each place from the others.
#[differentiable(order = 2)]
pub fn score(all: &[f64]) -> f64 {
    all.iter().enumerate().map(|(at, x)| (x + 0.1 * at as f64).sin()).sum()
}

#[differentiable(order = 2)]
fn stencil(x: &[f64]) -> f64 {
    let (mut u, mut next) = (x.to_vec(), vec![0.0; 12]);
    for _ in 0..3 {
        next.par_chunks_mut(3).enumerate().for_each(|(i, row)| {
            linger();
            for (j, cell) in row.iter_mut().enumerate() {
                let here = u[3 * i + j];
                *cell = here + x[1] * (u[(i + 1) % 4 * 3 + j] - here).tanh();
            }
        });
        std::mem::swap(&mut u, &mut next);
    }
    score(&u)
}

#[differentiable(order = 2)]
fn collected(x: &[f64]) -> f64 {
    let squares: Vec<f64> = x
        .par_iter()
        .map(|v| {
            linger();
            v * v * x[0]
        })
        .collect();
    let mut steps = vec![1.0];
    squares.par_windows(2).map(|pair| pair[1] * pair[0]).collect_into_vec(&mut steps);
    let rows = steps
        .par_chunks(4)
        .map(|row| row.iter().map(|v| v.exp()).collect())
        .collect::<Vec<Vec<f64>>>();
    let kept: Vec<_> = rows.par_iter().flatten().filter(|v| **v > 1.01).map(|v| v.ln()).collect();
    steps.par_extend(rows.par_iter().flat_map(|row| row.par_iter().map(|v| v * row[0])));
    score(&steps) + score(&kept)
}

#[differentiable(order = 2)]
fn zipped(x: &[f64]) -> f64 {
    let (mut position, mut speed, mut counts) = (x.to_vec(), x[..7].to_vec(), [0_usize; 12]);
    position
        .par_iter_mut()
        .zip(speed.par_iter_mut())
        .zip(&mut counts)
        .zip(x)
        .with_min_len(2)
        .for_each(|(((p, v), count), force)| {
            linger();
            *v += force * p.cos();
            *p *= *v;
            *count += 1;
        });
    position
        .par_chunks_exact_mut(5)
        .zip_eq(speed.par_chunks_exact(3))
        .for_each(|(p, v)| p[4] *= v[2]);
    score(&position) + score(&speed) * counts[6] as f64
}

#[differentiable(order = 2)]
fn interior(x: &[f64]) -> f64 {
    let mut out = x.to_vec();
    out.par_iter_mut().enumerate().skip(1).take(10).for_each(|(i, v)| {
        linger();
        if i == 4 {
            return;
        }
        *v *= x[i - 1] - x[i + 1];
    });
    out[2..].par_chunks_mut(3).skip(1).enumerate().for_each(|(i, row)| row[0] *= x[i]);
    out.par_iter_mut().skip(20).for_each(|v| *v *= x[0]);
    score(&out)
}

#[differentiable(order = 2)]
fn ranges(x: &[f64]) -> f64 {
    let (inner, (low, high)) = (1..x.len() - 1, (5, 2));
    let a: Vec<f64> = inner.into_par_iter().map(|i| x[i - 1] * x[i + 1]).collect();
    let b: f64 = (250..=255_u8).into_par_iter().map(|i| x[usize::from(i) - 250].powi(3)).sum();
    let c: f64 = (low..high).into_par_iter().map(|i: usize| x[i]).sum();
    let d =
        (-3..3).into_par_iter().zip(x).map(|(i, v)| 1.0 + v / f64::from(i + 9)).product::<f64>();
    let e: f64 = (0..12_usize).into_par_iter().step_by(5).rev().zip(x).map(|(i, v)| x[i] * v).sum();
    score(&a) + b + c + d + e
}

#[differentiable(order = 2)]
fn owned(x: &[f64]) -> f64 {
    let rows: Vec<Vec<f64>> = x.chunks(2).map(|row| row.to_vec()).collect();
    let grown: Vec<Vec<f64>> = rows
        .into_par_iter()
        .map(|mut row| {
            linger();
            row.push(row[0] * row[1]);
            row
        })
        .collect();
    let all = grown.concat();
    all.into_par_iter().enumerate().map(|(at, v)| (v + at as f64).sin()).sum()
}

#[differentiable(order = 2)]
fn reduced(x: &[f64]) -> f64 {
    let (a, b) =
        x.par_iter().map(|v| (v * v, v.exp())).reduce(|| (0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    let most = x.par_iter().cloned().reduce(|| f64::NEG_INFINITY, f64::max);
    // It does not commute.
    let (slope, offset) = x
        .par_chunks(2)
        .map(|it| (it[0], it[1]))
        .reduce(|| (1.0, 0.0), |f, g| (g.0 * f.0, g.0 * f.1 + g.1));
    a * b * most + slope + offset * offset
}

#[differentiable(order = 2)]
fn folded(x: &[f64]) -> f64 {
    let bins = (0..x.len())
        .into_par_iter()
        .fold(
            || vec![0.0; 3],
            |mut bins, at| {
                linger();
                bins[at % 3] += x[at] * x[11 - at];
                bins
            },
        )
        .reduce(|| vec![0.0; 3], |a, b| a.iter().zip(&b).map(|(a, b)| a + b).collect());
    score(&bins) + x.par_iter().fold_with(0.0, |sum, v| sum + v.cos()).sum::<f64>()
}

#[differentiable(order = 2)]
fn scratch(x: &[f64]) -> f64 {
    let mut out: Vec<f64> = x
        .par_chunks(3)
        .map_init(Vec::new, |room: &mut Vec<f64>, row| {
            room.clear();
            room.extend(row.iter().map(|v| v * x[0]));
            score(room)
        })
        .collect();
    out.par_iter_mut().for_each_with([0.0; 2], |room, v| {
        room[1] = v.sin();
        *v *= room[1];
    });
    score(&out)
}

#[differentiable(order = 2)]
fn nested(x: &[f64]) -> f64 {
    let mut grid = vec![vec![0.5; 4]; 3];
    grid.par_iter_mut().enumerate().for_each(|(i, row)| {
        let total: f64 = x.par_iter().map(|v| v * x[i]).sum();
        row.par_iter_mut().enumerate().for_each(|(j, cell)| {
            linger();
            *cell *= total * x[4 * i + j];
        });
    });
    grid.par_iter().map(|row| score(row)).sum()
}

#[derive(Clone, Differentiable)]
struct Particle {
    at: f64,
    speed: f64,
}

#[derive(Differentiable)]
struct Swarm {
    particles: Vec<Particle>,
    forces: Vec<f64>,
    stiffness: f64,
    count: usize,
}

#[differentiable(order = 2)]
impl Swarm {
    fn step(&mut self, time: f64) {
        self.forces.par_iter_mut().enumerate().for_each(|(i, force)| {
            linger();
            let gap = self.particles[(i + 1) % self.count].at - self.particles[i].at;
            *force = self.stiffness * gap.sin();
        });
        self.particles.par_iter_mut().zip(&self.forces).for_each(|(particle, force)| {
            particle.speed += time * force;
            particle.at += time * particle.speed;
        });
    }

    fn energy(&self) -> f64 {
        (0..self.count)
            .into_par_iter()
            .map(|i| self.particles[i].speed.powi(2) + self.particles[i].at)
            .sum()
    }
}

#[differentiable(order = 2)]
fn fields(x: &[f64]) -> f64 {
    let particles = x.par_chunks(2).map(|it| Particle { at: it[0], speed: it[1] }).collect();
    let mut swarm = Swarm { particles, forces: vec![0.0; 6], stiffness: x[0], count: 6 };
    for _ in 0..2 {
        swarm.step(x[3]);
    }
    swarm.energy()
}

#[differentiable(order = 2)]
fn generators(x: &[f64]) -> f64 {
    let mut generators: Vec<fastrand::Rng> = (0..12).map(fastrand::Rng::with_seed).collect();
    let mut out = x.to_vec();
    for _ in 0..2 {
        out.par_iter_mut()
            .zip(generators.par_iter_mut())
            .for_each(|(v, random)| *v *= *v + random.f64());
    }
    score(&out)
}

#[differentiable(order = 2)]
fn other_endings(x: &[f64]) -> f64 {
    let (a, b): (Vec<f64>, Vec<f64>) = x.par_iter().map(|v| (v.sin(), v * v)).unzip();
    let least = a.par_iter().zip(&b).map(|(a, b)| a * b).min_by(|a, b| a.total_cmp(b)).unwrap();
    let most = x.par_iter().max_by(|a, b| a.total_cmp(b)).unwrap();
    let total = b.par_iter().map(|v| v.exp()).reduce_with(|a, b| a + b).unwrap_or(0.0);
    let found = x.par_iter().map(|v| v * x[0]).find_first(|v| *v < 0.0).unwrap();
    let count = x.par_iter().filter(|v| **v > 0.0).count();
    least * most + total * found * count as f64
}

#[differentiable(order = 2)]
fn fallible(x: &[f64]) -> f64 {
    let roots: Option<Vec<f64>> =
        x.par_iter().map(|v| if *v > -2.0 { Some((v + 2.0).sqrt()) } else { None }).collect();
    let mut roots = roots.unwrap();
    let done: Result<(), String> = roots.par_iter_mut().try_for_each(|v| {
        *v *= x[2];
        Ok(())
    });
    assert!(done.is_ok());
    score(&roots)
}

#[differentiable(order = 2)]
fn in_one_piece(x: &[f64]) -> f64 {
    let mut out = x.to_vec();
    out.par_iter_mut().rev().zip(x).step_by(2).for_each(|(v, other)| *v *= other);
    let both: Vec<f64> = out.par_iter().chain(x.par_iter()).map(|v| v * v).collect();
    score(&both) + x.iter().par_bridge().map(|v| v.cos()).sum::<f64>()
}

#[differentiable(order = 2)]
fn in_variables(x: &[f64]) -> f64 {
    let mut out = x.to_vec();
    let rows = out.par_chunks_mut(4);
    let places = (0..3_usize).into_par_iter();
    rows.zip(places).for_each(|(row, at)| row[at] *= x[at]);
    let cube = |v: &f64| v * v * x[5];
    let terms = out.par_iter().map(cube);
    terms.reduce(|| 0.0, |a, b| a + b)
}

#[differentiable(order = 2)]
fn mapped(x: &[f64], f: impl Fn(f64) -> f64 + Send + Sync) -> Vec<f64> {
    x.par_iter()
        .map(|v| {
            linger();
            f(*v)
        })
        .collect()
}

#[differentiable(order = 2)]
fn through_closures(x: &[f64]) -> f64 {
    score(&mapped(x, f64::exp))
        + score(&mapped(x, |v| v * x.par_iter().map(|other| (other * v).sin()).sum::<f64>()))
}

struct Sample {
    name: String,
    weight: f64,
}

fn samples() -> Vec<Sample> {
    (1..9).map(|at| Sample { name: "x".repeat(at), weight: 0.3 * at as f64 }).collect()
}

#[differentiable(order = 2)]
fn constants(x: &[f64]) -> f64 {
    let lent = samples();
    let a: Vec<f64> = lent.par_iter().map(|it| it.weight * x[it.name.len()].exp()).collect();
    let b: f64 = samples().into_par_iter().zip(&a).map(|(it, a)| (it.weight * a).sin()).sum();
    b
}

/// Only the loops make these lists varied.
#[differentiable(order = 2)]
fn filled(x: &[f64]) -> f64 {
    let [mut a, mut b, mut c] = [[0.0_f64; 12]; 3];
    let mut d = vec![0.0; 12];
    x.par_iter().map(|v| v * v).zip(a.par_iter_mut()).for_each(|(v, a)| *a = v);
    (0..12).into_par_iter().zip(&mut b[..]).for_each(|(at, b)| *b = a[11 - at] * x[at]);
    c.as_mut_slice()
        .into_par_iter()
        .zip(b.to_vec())
        .with_max_len(3)
        .for_each(|(c, b)| *c = b.sin());
    d.par_iter_mut().zip(c).filter(|(_, c)| *c > -0.5).for_each(|(d, c)| *d = c);
    score(&d)
}

#[differentiable(order = 2)]
fn sorted(x: &[f64]) -> f64 {
    let mut all = x.to_vec();
    all.par_sort_by(|a, b| a.total_cmp(b));
    score(&all)
}

#[differentiable(order = 2)]
fn tupled(x: &[f64]) -> f64 {
    let (mut a, mut b) = (x.to_vec(), vec![2.0; 12]);
    (&mut a, &mut b, x).into_par_iter().for_each(|(a, b, x)| {
        *b *= a.sin();
        *a *= *b * x;
    });
    score(&a) + score(&b)
}

#[differentiable(order = 2)]
fn scale<F: num_traits::Float + Send + Sync>(all: &mut [F], factor: F) {
    all.par_iter_mut().for_each(move |v| *v = v.sin() * factor);
}

#[differentiable(order = 2)]
fn generic(x: &[f64]) -> f64 {
    let mut all = x.to_vec();
    scale(&mut all, x[4]);
    score(&all)
}

#[differentiable(order = 2)]
fn recursive(x: &[f64]) -> f64 {
    if x.len() == 1 {
        linger();
        return x[0];
    }
    x.par_chunks(x.len().div_ceil(3)).map(|part| recursive(part).sin()).sum()
}

#[differentiable(order = 2)]
fn joined(x: &[f64]) -> f64 {
    let mut all = x.to_vec();
    let (left, right) = all.split_at_mut(5);
    let (total, ()) = rayon::join(|| score(left), || right[0] *= x[1]);
    total * score(&all)
}

/// Threads also share the passes that join its blocks and add up their adjoints.
#[differentiable(order = 2)]
fn long(x: &[f64]) -> f64 {
    const COUNT: usize = 70_000;
    let u: Vec<f64> = (0..COUNT).into_par_iter().map(|at| x[at % 12]).collect();
    let next: Vec<f64> =
        (0..COUNT).into_par_iter().map(|at| u[at] * u[COUNT - 1 - at / 2]).collect();
    let sample: Vec<f64> = next.iter().step_by(1001).copied().collect();
    score(&sample)
}
