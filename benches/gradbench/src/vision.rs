//! The camera of ba and the hand of ht.

use pullback::prelude::*;

/// One attribute sees the rotation and all that uses it, so that their Jacobians run in lanes.
#[differentiable(forward)]
pub mod model {
    use serde::Deserialize;
    use std::array;

    /// Rotation (3), centre (3), focal length, principal point (2) and radial distortion (2).
    pub type Camera = [f64; 11];

    /// An affine map in homogeneous coordinates, by rows.
    type Transform = [[f64; 4]; 4];

    /// The hand's rotation (3) and translation (3), and four angles for each of five fingers.
    pub type Pose = [f64; 26];

    #[derive(Deserialize)]
    struct Model {
        /// Each bone comes after its parent. The root has -1.
        parents: Vec<isize>,
        base_relatives: Vec<Transform>,
        inverse_base_absolutes: Vec<Transform>,
        base_positions: Vec<[f64; 4]>,
        /// By vertex, then by bone.
        weights: Vec<Vec<f64>>,
        triangles: Vec<[usize; 3]>,
        is_mirrored: bool,
    }

    #[derive(Deserialize)]
    pub struct Data {
        model: Model,
        /// For each point a triangle, or a vertex if there are no `us`.
        correspondences: Vec<usize>,
        pub points: Vec<Vec3>,
    }

    pub type Vec3 = [f64; 3];

    fn dot(a: Vec3, b: Vec3) -> f64 {
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    }

    fn cross(a: Vec3, b: Vec3) -> Vec3 {
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    }

    /// Rodrigues' formula: turns `point` around `rotation`, by that vector's length.
    pub fn rotate(rotation: Vec3, point: Vec3) -> Vec3 {
        let angle = dot(rotation, rotation).sqrt();
        if angle == 0.0 {
            // There is no axis, but the first-order term has the right derivative.
            let across = cross(rotation, point);
            return array::from_fn(|i| point[i] + across[i]);
        }
        let axis = rotation.map(|e| e / angle);
        let (sin, cos) = angle.sin_cos();
        let across = cross(axis, point);
        let along = dot(axis, point) * (1.0 - cos);
        array::from_fn(|i| point[i] * cos + across[i] * sin + axis[i] * along)
    }

    #[differentiable(wrt(camera, point, weight))]
    pub fn reprojection_error(
        camera: &Camera,
        point: &Vec3,
        weight: f64,
        feature: [f64; 2],
    ) -> [f64; 2] {
        let [rx, ry, rz, cx, cy, cz, focal, u0, v0, k1, k2] = *camera;
        let [x, y, z] = rotate([rx, ry, rz], [point[0] - cx, point[1] - cy, point[2] - cz]);
        let (u, v) = (x / z, y / z);
        let r2 = u * u + v * v;
        let scale = focal * (1.0 + k1 * r2 + k2 * r2 * r2);
        [weight * (u * scale + u0 - feature[0]), weight * (v * scale + v0 - feature[1])]
    }

    fn compose(a: &Transform, b: &Transform) -> Transform {
        array::from_fn(|i| array::from_fn(|j| (0..4).map(|k| a[i][k] * b[k][j]).sum()))
    }

    /// Turns by `flexion` around x, and then by `abduction` around z.
    fn joint(flexion: f64, abduction: f64) -> Transform {
        let (sx, cx) = flexion.sin_cos();
        let (sz, cz) = abduction.sin_cos();
        [
            [cz, -sz * cx, sz * sx, 0.0],
            [sz, cz * cx, -cz * sx, 0.0],
            [0.0, sx, cx, 0.0],
            [0.0, 0.0, 0.0, 1.0],
        ]
    }

    /// For each bone, the map from the hand at rest to the posed one.
    #[differentiable(wrt(pose))]
    fn bone_transforms(pose: &Pose, model: &Model) -> Vec<Transform> {
        // After the wrist, each finger has a fixed bone and three that move.
        let mut angles = vec![(0.0, 0.0); model.parents.len()];
        for (bones, finger) in angles[1..].chunks_exact_mut(4).zip(pose[6..].chunks_exact(4)) {
            bones[1] = (finger[0], finger[1]);
            bones[2].0 = finger[2];
            bones[3].0 = finger[3];
        }
        let mut absolutes: Vec<Transform> = Vec::with_capacity(angles.len());
        for (bone, &(flexion, abduction)) in angles.iter().enumerate() {
            let relative = compose(&model.base_relatives[bone], &joint(flexion, abduction));
            let parent = model.parents[bone];
            absolutes.push(if parent < 0 {
                relative
            } else {
                compose(&absolutes[parent as usize], &relative)
            });
        }
        absolutes.iter().zip(&model.inverse_base_absolutes).map(|(a, b)| compose(a, b)).collect()
    }

    #[differentiable(wrt(pose))]
    fn skin(pose: &Pose, model: &Model) -> Vec<Vec3> {
        let transforms = bone_transforms(pose, model);
        // The images of the axes, so that the sine and cosine are not computed for each vertex.
        let handedness = if model.is_mirrored { -1.0 } else { 1.0 };
        let [x, y, z] = [[handedness, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
            .map(|axis| rotate([pose[0], pose[1], pose[2]], axis));
        let mut vertices: Vec<Vec3> = Vec::with_capacity(model.base_positions.len());
        for (base, weights) in model.base_positions.iter().zip(&model.weights) {
            let mut v = [0.0; 3];
            for (transform, weight) in transforms.iter().zip(weights) {
                for i in 0..3 {
                    v[i] += weight * (0..4).map(|j| transform[i][j] * base[j]).sum::<f64>();
                }
            }
            vertices
                .push(array::from_fn(|i| x[i] * v[0] + y[i] * v[1] + z[i] * v[2] + pose[3 + i]));
        }
        vertices
    }

    /// `shift` is added to all `us`. A point depends on its own pair alone, so the derivative by
    /// `shift` holds that part of the Jacobian in two columns, as the suite wants it.
    #[differentiable(wrt(shift, pose))]
    pub fn residuals(shift: [f64; 2], pose: &Pose, us: &[[f64; 2]], data: &Data) -> Vec<f64> {
        let vertices = skin(pose, &data.model);
        let mut residuals = Vec::with_capacity(3 * data.points.len());
        for (k, (point, &target)) in data.points.iter().zip(&data.correspondences).enumerate() {
            let on_hand: Vec3 = if us.is_empty() {
                vertices[target]
            } else {
                let [a, b, c] = data.model.triangles[target].map(|corner| vertices[corner]);
                let (u, v) = (us[k][0] + shift[0], us[k][1] + shift[1]);
                array::from_fn(|i| u * a[i] + v * b[i] + (1.0 - u - v) * c[i])
            };
            residuals.extend((0..3).map(|i| point[i] - on_hand[i]));
        }
        residuals
    }
}
