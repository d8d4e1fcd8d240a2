//! Griewank's binomial schedule: where to keep states, so that the fewest steps run again.

/// The length of a [`checkpoint_loop`](crate::checkpoint_loop()), and how many states it may keep.
/// A `usize` converts to one with the default number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    pub(super) steps: usize,
    pub(super) snapshots: usize,
}

impl Schedule {
    /// A loop of this many steps, with about `sqrt(2 * steps)` snapshots. With those, no step runs
    /// more than twice before it is recorded.
    pub fn new(steps: usize) -> Self {
        Schedule { steps, snapshots: steps.saturating_mul(2).isqrt().max(1) }
    }

    /// Sets the number of snapshots. With `s` of them, no step runs more than `r` times before it is
    /// recorded, where `r` is the least for which `(s + r)! / (s! r!)` reaches the number of steps.
    /// The first run keeps up to `s` states for any number of sweeps, and a sweep as many more.
    ///
    /// # Panics
    /// If `snapshots` is 0, since the initial state takes one.
    #[must_use]
    #[track_caller]
    pub fn snapshots(self, snapshots: usize) -> Self {
        assert!(snapshots > 0, "a schedule needs at least 1 snapshot, for the initial state");
        Schedule { snapshots, ..self }
    }
}

impl From<usize> for Schedule {
    fn from(steps: usize) -> Self {
        Schedule::new(steps)
    }
}

/// How far to go before the next snapshot, to reverse at least two `steps` with at least two
/// `snapshots`, of which one holds the state before the first.
pub(super) fn stride(steps: usize, snapshots: usize) -> usize {
    let (steps, snapshots) = (steps as u128, snapshots.min(steps) as u128);
    // The most steps that can be reversed with `runs` runs of each, with one fewer, and with two.
    let (mut runs, mut reach) = (0, [1, 0, 0]);
    while reach[0] < steps {
        runs += 1;
        reach = [reach[0] * (snapshots + runs) / runs, reach[0], reach[1]];
    }
    // The steps before the snapshot have had one run, and those after it have one snapshot less.
    // It is optimal if neither part could do with a run less and also take more steps.
    reach[1].min(steps - (reach[1] - reach[2])) as usize
}

#[cfg(test)]
#[test]
fn no_other_stride_runs_fewer_steps() {
    const STEPS: usize = 90;
    let mut fewest: Vec<usize> =
        (0..STEPS).map(|steps| steps * steps.saturating_sub(1) / 2).collect();
    for snapshots in 2..8 {
        let with_fewer = fewest.clone();
        for steps in 2..STEPS {
            let cost = |stride: usize| stride + fewest[stride] + with_fewer[steps - stride];
            let least = (1..steps).map(cost).min().unwrap();
            assert_eq!(cost(stride(steps, snapshots)), least, "{steps} steps, {snapshots} kept");
            fewest[steps] = least;
        }
    }
}
