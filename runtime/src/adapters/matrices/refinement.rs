//! Repairs singular vectors by Jacobi rotations.
//!
//! Near repeated or tiny singular values, nalgebra's can be wrong in the first digit, though they are
//! orthonormal. The values that it computes without vectors are right, and so must their derivative be.

use super::jets::Table;
use super::perturbation::Factors;

/// Jacobi's method converges quadratically, and starts here from a nearly diagonal matrix.
const MOST_SWEEPS: usize = 10;

impl Table {
    /// Turns two rows if `axis` is 0, and two columns if it is 1.
    fn rotate(&mut self, axis: usize, lines: [usize; 2], angle: f64) {
        let ((sin, cos), strides) = (angle.sin_cos(), [1, self.size[0]]);
        for k in 0..self.size[1 - axis] {
            let [p, q] = lines.map(|line| line * strides[axis] + k * strides[1 - axis]);
            let (x, y) = (self.entries[p], self.entries[q]);
            (self.entries[p], self.entries[q]) = (cos * x + sin * y, cos * y - sin * x);
        }
    }
}

impl Factors {
    /// Makes `Uᵀ matrix V` diagonal by the least rotations, so that each vector keeps its sign.
    pub fn refined(mut self, matrix: &Table) -> Self {
        let (side, noise) = (self.values.size[0], self.noise());
        let Some(v_t) = &mut self.v_t else { return self };
        let mut core = self.u.t().times(matrix).times(&v_t.t());
        for _ in 0..MOST_SWEEPS {
            let mut is_diagonal = true;
            for (i, j) in (0..side).flat_map(|j| (0..j).map(move |i| (i, j))) {
                let [a, b, c, d] = [(i, i), (i, j), (j, i), (j, j)].map(|(i, j)| core.at(i, j));
                if b.abs().max(c.abs()) > noise {
                    let angle = |y: f64, x: f64| if y == 0.0 { 0.0 } else { (y / x).atan() / 2.0 };
                    let (together, apart) = (angle(b + c, a - d), angle(c - b, a + d));
                    core.rotate(0, [i, j], together + apart);
                    core.rotate(1, [i, j], together - apart);
                    self.u.rotate(1, [i, j], together + apart);
                    v_t.rotate(0, [i, j], together - apart);
                    is_diagonal = false;
                }
            }
            if is_diagonal {
                break;
            }
        }
        // A vector that does not belong to its value would give a wrong number.
        let tolerance = self.epsilon.sqrt() * self.values.largest();
        if (0..side).any(|j| (core.at(j, j) - self.values.entries[j]).abs() > tolerance) {
            self.u.entries.fill(f64::NAN);
        }
        self
    }
}
