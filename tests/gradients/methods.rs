//! Methods of the user's types: receivers, entry points, getters, and names that std also uses.

use crate::support::match_differences;
use pullback::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Differentiable)]
struct Line {
    slope: f64,
    offset: f64,
}

#[differentiable]
impl Line {
    fn new(slope: f64, offset: f64) -> Self {
        Self { slope, offset }
    }
    fn through(x: f64, y: f64) -> Line {
        Self::new(y / x, 0.0)
    }
    fn at(&self, x: f64) -> f64 {
        self.slope * x + self.offset
    }
    fn tilt(&mut self, by: f64) -> bool {
        self.slope *= by;
        self.slope > 0.0
    }
    fn raised(mut self, by: f64) -> Self {
        self.offset += by * self.slope;
        self
    }
    fn root(self) -> f64 {
        -self.offset / self.slope
    }
    #[differentiable(wrt(self))]
    fn miss(&self, x: f64, y: f64) -> f64 {
        (self.at(x) - y).powi(2)
    }
    #[differentiable(skip)]
    fn bits(&self) -> u64 {
        self.slope.to_bits()
    }
}

#[differentiable]
fn receivers(x: &[f64]) -> Vec<f64> {
    let mut line = Line::new(x[0], x[1]).raised(x[2]);
    line.tilt(line.offset);
    assert!(stop_gradient(line).bits() != 0);
    let boxed = Box::new(Line::through(x[3], x[4]));
    vec![line.root(), boxed.at(x[5]), Line::at(&line, x[5]), line.miss(1.0, 2.0)]
}

#[differentiable]
fn written_in_a_condition(x: &[f64]) -> f64 {
    let mut lines = [Line::new(x[0], x[1]); 2];
    if lines[1].tilt(x[2]) { lines[1].at(x[3]) } else { lines[1].root() * lines[0].slope }
}

#[differentiable]
trait Bend {
    fn bend(&self, x: f64) -> f64;
}

#[differentiable]
impl Bend for Line {
    fn bend(&self, x: f64) -> f64 {
        self.at(x)
    }
}

const LINE: Line = Line { slope: 2.0, offset: 1.0 };

/// The gradient of `LINE.at(3.0)`, times `seed`.
fn expected(seed: f64) -> (LineTangent, f64) {
    (LineTangent { slope: 3.0 * seed, offset: seed }, 2.0 * seed)
}

#[test]
fn an_inherent_method_has_every_entry_point() {
    assert_eq!(LINE.at_grad(3.0), expected(1.0));
    assert_eq!(LINE.at_value_and_grad(3.0), (7.0, expected(1.0)));
    assert_eq!(LINE.at_vjp(3.0, 10.0), (7.0, expected(10.0)));
    let (value, back) = LINE.at_pullback(3.0);
    assert_eq!((value, back(1.0), back(-2.0)), (7.0, expected(1.0), expected(-2.0)));
    let (mut line, mut x) = expected(1.0);
    assert_eq!(LINE.at_grad_into(3.0, (Some(&mut line), Some(&mut x))), 7.0);
    assert_eq!((line, x), expected(2.0));
    assert!(LINE.at_check(3.0).passed());
}

#[test]
fn a_trait_method_has_every_entry_point() {
    assert_eq!(LINE.bend_grad(3.0), expected(1.0));
    assert_eq!(LINE.bend_value_and_grad(3.0), (7.0, expected(1.0)));
    assert_eq!(LINE.bend_vjp(3.0, 10.0), (7.0, expected(10.0)));
    let (value, back) = LINE.bend_pullback(3.0);
    assert_eq!((value, back(1.0), back(-2.0)), (7.0, expected(1.0), expected(-2.0)));
    let mut x = 1.0;
    assert_eq!((LINE.bend_grad_into(3.0, (None, Some(&mut x))), x), (7.0, 3.0));
    assert!(LINE.bend_check(3.0).passed());
}

#[test]
fn entry_points_follow_the_receiver_and_the_options() {
    assert_eq!(LINE.root_grad(), LineTangent { slope: 0.25, offset: -0.5 });
    assert_eq!(LINE.miss_grad(3.0, 5.0), LineTangent { slope: 12.0, offset: 4.0 });
    assert_eq!(Line::through_grad(2.0, 8.0), (-2.0, 0.5));
}

#[derive(Differentiable)]
struct Series {
    name: String,
    cursor: usize,
    data: Vec<f64>,
}

#[differentiable]
impl Series {
    fn new(data: &[f64]) -> Self {
        Series { name: "abc".into(), cursor: 0, data: data.to_vec() }
    }
    fn name(&self) -> &str {
        &self.name
    }
    fn head(&self) -> &f64 {
        &self.data[0]
    }
    fn tail(&self, n: usize) -> &[f64] {
        &self.data[self.data.len() - n..]
    }
    fn slot(&mut self, i: usize) -> &mut f64 {
        &mut self.data[i]
    }
    fn get_mut(&mut self, i: usize) -> Option<&mut f64> {
        self.data.get_mut(i)
    }
    fn next_mut(&mut self) -> &mut f64 {
        self.cursor += 1;
        self.data[0] *= 2.0;
        &mut self.data[self.cursor]
    }
    fn lowest_mut(&mut self) -> &mut f64 {
        let k = if self.data[0] < self.data[1] { 0 } else { 1 };
        &mut self.data[k]
    }
}

#[differentiable]
fn shared_getters(x: &[f64]) -> f64 {
    let series = Series::new(x);
    let mut total = series.head() * series.name().len() as f64;
    for v in series.tail(3) {
        total *= v;
    }
    total + series.tail(2)[0]
}

#[differentiable]
fn mutable_getters(x: &[f64]) -> Vec<f64> {
    let mut series = Series::new(x);
    *series.slot(0) *= x[1];
    let overwritten = series.slot(5);
    *overwritten = 3.0;
    for i in [4, 9] {
        if let Some(v) = series.get_mut(i) {
            *v = v.sin() * x[3];
        }
    }
    series.data
}

#[differentiable]
fn getters_whose_target_moves(x: &[f64]) -> Vec<f64> {
    let mut series = Series::new(x);
    for _ in 0..3 {
        *series.next_mut() *= x[5];
        *series.lowest_mut() *= -x[4];
    }
    series.data
}

/// One capital letter, as a constant or a generic parameter might be named.
#[derive(Clone, Copy, Differentiable)]
struct V([f64; 2]);

#[differentiable]
impl V {
    fn len(&self) -> f64 {
        self.dot(self).sqrt()
    }
    fn get(&self, t: f64) -> f64 {
        self.0[0] + t * self.0[1]
    }
    fn dot(&self, other: &V) -> f64 {
        self.0[0] * other.0[0] + 2.0 * self.0[1] * other.0[1]
    }
    fn sin(self) -> V {
        V([self.0[1].cos(), self.0[0]])
    }
    fn floor(self) -> f64 {
        0.9 * self.0[0]
    }
    fn position(&self, t: f64) -> f64 {
        self.0[1] * t * t
    }
    fn as_slice(&self) -> &[f64] {
        &self.0[1..]
    }
    fn clear(&mut self) {
        self.0[0] *= self.0[1];
    }
}

#[differentiable]
fn standard_names(x: &[f64]) -> Vec<f64> {
    let (mut a, b) = (V([x[0], x[1]]), V([x[2], x[3]]).sin());
    a.clear();
    vec![a.len(), a.get(x[4]), a.dot(&b), b.floor(), b.position(x[5]), a.as_slice()[0]]
}

#[derive(Clone, Copy, Differentiable)]
enum Load {
    Push(f64),
    Pull(f64),
    Twist { arm: f64, force: f64 },
}

#[differentiable]
impl Load {
    fn axial(self) -> f64 {
        if let Load::Push(f) | Load::Pull(f) = self { f * f } else { 1.0 }
    }
    fn forward(&self) -> f64 {
        let (Self::Push(f) | Self::Twist { force: f, .. }) = self else { return 2.0 };
        f.sin()
    }
    fn against(self, other: Option<Load>) -> f64 {
        match (self, other) {
            (Load::Push(a) | Load::Twist { arm: a, .. }, Some(Load::Pull(b) | Load::Push(b))) => {
                a * b
            }
            _ => 3.0,
        }
    }
}

#[differentiable]
fn alternatives(x: &[f64]) -> Vec<f64> {
    let loads = [Load::Push(x[0]), Load::Pull(x[1]), Load::Twist { arm: x[2], force: x[3] }];
    loads.iter().map(|it| it.axial() * it.forward() * it.against(Some(loads[1]))).collect()
}

#[differentiable]
mod money {
    use pullback::prelude::*;
    use std::fmt;

    #[derive(Clone, Copy, PartialEq, PartialOrd, Differentiable)]
    pub struct Cash(pub f64);

    impl fmt::Display for Cash {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{:.2}", self.0)
        }
    }

    impl Cash {
        pub fn grow(self, rate: f64) -> Cash {
            Cash(self.0 * rates::factor(rate))
        }
    }

    pub fn best(a: Cash, b: Cash) -> Cash {
        if a > b { a } else { b }
    }

    #[differentiable(skip)]
    pub fn bits(cash: Cash) -> u64 {
        cash.0.to_bits()
    }

    mod rates {
        pub fn factor(rate: f64) -> f64 {
            rate.exp()
        }
    }
}

#[differentiable]
fn annotated_module(x: &[f64]) -> f64 {
    let cash = money::best(money::Cash(x[0]).grow(x[1]), money::Cash(x[2]).grow(x[3]));
    assert!(money::bits(cash) != 0, "{cash}");
    cash.0
}

#[differentiable]
impl edition2021::Spring for Line {
    fn stiffness(&self) -> f64 {
        self.slope * self.offset
    }
}

#[differentiable]
fn across_crates(x: &[f64]) -> Vec<f64> {
    use edition2021::{Coil, Spring};
    let coil = Coil::new(x[0]) + Coil(x[1]);
    vec![coil.force(x[2]), coil.energy(x[3]), Line::new(x[4], x[5]).energy(x[0])]
}

match_differences!(
    receivers,
    written_in_a_condition,
    shared_getters,
    mutable_getters,
    getters_whose_target_moves,
    standard_names,
    alternatives,
    annotated_module,
    across_crates,
);
