//! nalgebra's projections. A camera is the diagonal of its matrix, and then the shift of its depth.

pullback_macros::definitions! {
    type Camera = [f64; 4];
    type Vector = [f64; 3];

    pub fn project(camera: Camera, p: Vector) -> Vector {
        [-camera[0] * p[0] / p[2], -camera[1] * p[1] / p[2], -camera[2] - camera[3] / p[2]]
    }

    pub fn unproject(camera: Camera, p: Vector) -> Vector {
        let depth = camera[3] / (p[2] + camera[2]);
        [p[0] * depth / camera[0], p[1] * depth / camera[1], -depth]
    }

    // An orthographic camera also adds a constant, which no derivative sees.

    pub fn stretch(camera: Camera, p: Vector) -> Vector { [p[0] * camera[0], p[1] * camera[1], p[2] * camera[2]] }

    pub fn shrink(camera: Camera, p: Vector) -> Vector { [p[0] / camera[0], p[1] / camera[1], p[2] / camera[2]] }
}
