//! `SmallVec` and `ArrayVec`, beside the same code on a `Vec`.

use arrayvec::ArrayVec;
use pullback::prelude::*;
use smallvec::{SmallVec, smallvec};

/// Each kind of list gives the same bits in each mode. Four items are as many as fit in place.
macro_rules! like_a_vector {
    ($($name:ident[$($Other:ty),+]: |$x:ident| $body:block)*) => {$(
        #[test]
        fn $name() {
            let expected = like_a_vector!(@one Vec<f64>, $x $body);
            $(assert_eq!(like_a_vector!(@one $Other, $x $body), expected);)+
        }
    )*};
    (@one $List:ty, $x:ident $body:block) => {{
        type List = $List;

        #[differentiable(order = 2)]
        fn total($x: &[f64]) -> f64 {
            let list: List = $body;
            let mut total = 0.0;
            for (at, item) in list.iter().enumerate() {
                total += item * item * list[at / 2];
            }
            for item in list {
                total *= item;
            }
            total
        }

        let (x, direction) = ([0.5, -1.25, 2.0, 0.75], [1.0, 2.0, -1.0, 0.5]);
        total::check(&x).assert_passed();
        (total::value_and_grad(&x), total::jvp(&x, &direction), total::hvp(&x, &direction))
    }};
}

type Small = SmallVec<[f64; 4]>;
type Fixed = ArrayVec<f64, 16>;

like_a_vector! {
    changes_of_length[Small, Fixed]: |x| {
        let mut list = List::new();
        list.push(x[0]);
        list.clear();
        list.extend(x.iter().map(|it| it * x[1]));
        list.push(x[2]);
        list.insert(1, x[3] * x[0]);
        let moved = list.remove(0) * list.swap_remove(1) * list.pop().unwrap();
        list.push(moved);
        list.push(x[1]);
        list.retain(|it| *it > -1.0);
        let drained: f64 = list.drain(..1).sum();
        list.truncate(2);
        list.push(drained);
        list
    }

    methods_of_slices[Small, Fixed]: |x| {
        let mut list: List = x.windows(2).map(|pair| pair[0] * pair[1]).collect();
        let copy = list.clone();
        list.swap(0, 2);
        list[1] *= copy[0];
        list[..2].reverse();
        list.sort_by(|a, b| a.total_cmp(b));
        list.iter_mut().for_each(|item| *item += x[0]);
        *list.last_mut().unwrap() *= copy.as_slice()[1] * copy.first().unwrap();
        list.as_mut_slice()[0] += copy.to_vec()[2] * list.len() as f64;
        list.into_iter().rev().collect::<List>()
    }

    growth[Small]: |x| {
        let (mut list, mut more) = (List::from(x), List::with_capacity(2));
        more.extend_from_slice(&x[1..]);
        more.reserve(9);
        more.reserve_exact(12);
        list.append(&mut more);
        list.resize(9, x[0] * x[2]);
        list.shrink_to_fit();
        list
    }
}

#[test]
fn each_way_to_make_one_differentiates() {
    #[differentiable(order = 2)]
    fn total(x: &[f64]) -> f64 {
        let (listed, repeated): (Small, Small) = (smallvec![x[0], x[1] * x[2]], smallvec![x[3]; 6]);
        let copied = Small::from_slice(x).into_vec();
        let moved: Small = SmallVec::from_vec(copied);
        let whole = SmallVec::from_buf([x[1], x[0]]);
        let fixed = ArrayVec::from([x[2], x[3]]);
        listed[1] * repeated[5] * moved[2] * whole[1] * fixed[0]
    }

    total::check(&[0.5, -1.25, 2.0, 0.75]).assert_passed();
}

#[derive(Differentiable, Clone)]
struct Polygon {
    corners: SmallVec<[[f32; 2]; 4]>,
    weights: ArrayVec<f32, 4>,
    order: SmallVec<[usize; 4]>,
}

#[test]
fn a_field_has_a_vector_for_its_tangent() {
    #[differentiable(order = 2)]
    fn moment(polygon: &Polygon) -> f32 {
        let mut total = 0.0;
        for (&at, weight) in polygon.order.iter().zip(&polygon.weights) {
            let [x, y] = polygon.corners[at];
            total += weight * x * y;
        }
        total
    }

    let mut polygon = Polygon {
        corners: smallvec![[1.0, 2.0], [3.0, 4.0]],
        weights: ArrayVec::from_iter([0.5, 2.0]),
        order: smallvec![1, 0],
    };
    moment::check(&polygon).assert_passed();
    let gradient = moment::grad(&polygon);
    assert_eq!(gradient.corners, vec![[4.0, 2.0], [2.0, 1.5]]);
    pullback::step(&mut polygon, 1.0, &gradient);
    assert_eq!(polygon.weights[..], [12.5, 4.0]);
}
