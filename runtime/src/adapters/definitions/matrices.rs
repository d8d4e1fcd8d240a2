//! Square matrices of two to four rows, as lists of their columns.

use super::vectors::{add, cross, dot, normalize, resized, scale, unscale};

pullback_macros::definitions! {
    #[linear]
    pub fn same_matrix<const N: usize>(m: [[f64; N]; N]) -> [[f64; N]; N] { m }

    pub fn apply<const N: usize>(m: [[f64; N]; N], v: [f64; N]) -> [f64; N] {
        let mut sum = [0.0; N];
        for j in 0..N {
            for i in 0..N { sum[i] += m[j][i] * v[j]; }
        }
        sum
    }

    pub fn product<const N: usize>(a: [[f64; N]; N], mut b: [[f64; N]; N]) -> [[f64; N]; N] {
        for j in 0..N { b[j] = apply(a, b[j]); }
        b
    }

    #[linear]
    pub fn transpose<const N: usize>(m: [[f64; N]; N]) -> [[f64; N]; N] {
        let mut transposed = m;
        for j in 0..N {
            for i in 0..N { transposed[j][i] = m[i][j]; }
        }
        transposed
    }

    /// Its upper left block, or itself as that of an identity.
    #[linear]
    pub fn block<const N: usize, const M: usize>(m: [[f64; N]; N]) -> [[f64; M]; M] {
        let mut block = [[0.0; M]; M];
        for j in 0..M {
            if j < N { block[j] = resized(m[j]); } else { block[j][j] = 1.0; }
        }
        block
    }

    /// Linear but for a constant, as are the next ones that are so marked.
    #[linear]
    pub fn homogeneous<const N: usize, const M: usize>(m: [[f64; N]; N], shift: [f64; N]) -> [[f64; M]; M] {
        let mut whole: [[f64; M]; M] = block(m);
        for i in 0..N { whole[N][i] = shift[i]; }
        whole
    }

    #[linear]
    pub fn shifting<const N: usize, const M: usize>(shift: [f64; N]) -> [[f64; M]; M] {
        homogeneous(diagonal([1.0; N]), shift)
    }

    #[linear]
    pub fn diagonal<const N: usize>(entries: [f64; N]) -> [[f64; N]; N] {
        let mut m = [[0.0; N]; N];
        for i in 0..N { m[i][i] = entries[i]; }
        m
    }

    pub fn scale_columns<const N: usize>(mut m: [[f64; N]; N], factors: [f64; N]) -> [[f64; N]; N] {
        for j in 0..N { m[j] = scale(m[j], factors[j]); }
        m
    }

    pub fn apply_to_vector<const N: usize, const M: usize>(m: [[f64; M]; M], v: [f64; N]) -> [f64; N] {
        apply(block(m), v)
    }

    pub fn apply_to_point<const N: usize, const M: usize>(m: [[f64; M]; M], p: [f64; N]) -> [f64; N] {
        add(apply_to_vector(m, p), resized(m[N]))
    }

    /// What the last row makes of a direction.
    pub fn depth<const N: usize, const M: usize>(m: [[f64; M]; M], v: [f64; N]) -> f64 {
        dot(resized(transpose(m)[N]), v)
    }

    /// A point at infinity is not divided.
    pub fn project_point<const N: usize, const M: usize>(m: [[f64; M]; M], p: [f64; N]) -> [f64; N] {
        let weight = depth(m, p) + m[N][N];
        unscale(apply_to_point(m, p), if weight == 0.0 { 1.0 } else { weight })
    }

    pub fn from_axis_angle(axis: [f64; 3], angle: f64) -> [[f64; 3]; 3] {
        let ([x, y, z], cos) = (scale(axis, angle.sin()), angle.cos());
        let along = scale(axis, 1.0 - cos);
        [
            add(scale(along, axis[0]), [cos, z, -y]),
            add(scale(along, axis[1]), [-z, cos, x]),
            add(scale(along, axis[2]), [y, -x, cos]),
        ]
    }

    /// The frame whose third axis is along `forward`, and whose second is nearest to `up`.
    pub fn facing(forward: [f64; 3], up: [f64; 3]) -> [[f64; 3]; 3] {
        let z = normalize(forward);
        let x = normalize(cross(up, z));
        [x, cross(z, x), z]
    }

    pub fn column<const N: usize>(m: [[f64; N]; N], which: f64) -> [f64; N] { m[which as usize] }

    pub fn row<const N: usize>(m: [[f64; N]; N], which: f64) -> [f64; N] { column(transpose(m), which) }

    #[linear]
    pub fn scaling<const N: usize, const M: usize>(factors: [f64; N]) -> [[f64; M]; M] { block(diagonal(factors)) }

    #[linear]
    pub fn even_scaling<const M: usize>(factor: f64) -> [[f64; M]; M] {
        let mut m = diagonal([factor; M]);
        m[M - 1][M - 1] = 1.0;
        m
    }
}
