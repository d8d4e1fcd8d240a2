//! Trains a small network on data that is split between MPI processes. Each differentiates the loss
//! on its own share, and the flattened gradients are summed. `./run` starts two on this machine.

use mpi::collective::SystemOperation;
use mpi::traits::{Communicator, CommunicatorCollectives};
use pullback::prelude::*;
use pullback::{count_floats, flatten, step, unflatten};

const SAMPLES: u32 = 101;
const STEPS: usize = 300;
const RATE: f64 = 0.2;

#[derive(Differentiable)]
struct Network {
    /// The input weight, the offset and the output weight of each hidden unit.
    units: Vec<[f64; 3]>,
    bias: f64,
}

#[differentiable(wrt(network))]
fn squared_error(network: &Network, samples: &[(f64, f64)]) -> f64 {
    let mut total = 0.0;
    for (x, y) in samples {
        let hidden = network.units.iter().map(|unit| unit[2] * (unit[0] * x + unit[1]).tanh());
        total += (hidden.sum::<f64>() + network.bias - y).powi(2);
    }
    total
}

fn floats_of(value: &impl Differentiable) -> Vec<f64> {
    let mut floats = vec![0.0; count_floats(value)];
    flatten(value, &mut floats);
    floats
}

/// Gradient descent, in which `combine` makes the gradient on `share` that on all the samples.
fn train(share: &[(f64, f64)], combine: impl Fn(&mut NetworkTangent)) -> Network {
    let units = (1..=4).map(f64::from).map(|k| [k.sin() + 1.0, k.cos(), 0.1]).collect();
    let mut network = Network { units, bias: 0.0 };
    for _ in 0..STEPS {
        let mut gradient = squared_error::grad(&network, share);
        combine(&mut gradient);
        step(&mut network, -RATE / f64::from(SAMPLES), &gradient);
    }
    network
}

fn main() {
    let universe = mpi::initialize().expect("MPI is started once");
    let world = universe.world();
    let (rank, size) = (world.rank() as usize, world.size() as usize);

    let inputs = (0..SAMPLES).map(|at| 4.0 * f64::from(at) / f64::from(SAMPLES) - 2.0);
    let samples: Vec<(f64, f64)> = inputs.map(|x| (x, x.sin())).collect();
    let share = &samples[samples.len() * rank / size..samples.len() * (rank + 1) / size];

    let together = train(share, |gradient| {
        let own = floats_of(gradient);
        let mut sum = vec![0.0; own.len()];
        world.all_reduce_into(&own, &mut sum, SystemOperation::sum());
        unflatten(gradient, &sum);
    });

    // The two add the same terms in another order, and so differ by rounding alone.
    let alone = train(&samples, |_| {});
    let pairs = floats_of(&together).into_iter().zip(floats_of(&alone));
    let gap = pairs.map(|(a, b)| (a - b).abs()).sum::<f64>();
    assert!(gap < 1e-12, "process {rank} is {gap:e} from the result of one process");
    if rank == 0 {
        let error = squared_error(&together, &samples) / f64::from(SAMPLES);
        println!(
            "{size} processes reach a mean squared error of {error:.5}, {gap:.0e} from one process"
        );
    }
}
