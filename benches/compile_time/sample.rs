// Ten functions of 20 lines each. The benchmark checks a crate of ten copies of this file.

#[differentiable]
pub fn normal_cdf(x: f64) -> f64 {
    let z = x.abs();
    if z > 37.0 {
        return if x > 0.0 { 1.0 } else { 0.0 };
    }
    let t = 1.0 / (1.0 + 0.2316419 * z);
    let coefficients = [1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.319381530];
    let mut series = 0.0;
    for c in coefficients {
        series = (series + c) * t;
    }
    let scale = std::f64::consts::TAU.sqrt();
    let density = (-0.5 * z * z).exp() / scale;
    let tail = density * series;
    if x >= 0.0 {
        1.0 - tail
    } else {
        tail
    }
}

#[differentiable]
pub fn option_price(spot: f64, strike: f64, rate: f64, vol: f64, time: f64, call: bool) -> f64 {
    assert!(spot > 0.0 && strike > 0.0, "prices must be positive");
    if time <= 0.0 {
        let payoff = if call { spot - strike } else { strike - spot };
        return payoff.max(0.0);
    }
    let spread = vol * time.sqrt();
    let drift = (rate + 0.5 * vol * vol) * time;
    let d1 = ((spot / strike).ln() + drift) / spread;
    let d2 = d1 - spread;
    let discounted = strike * (-rate * time).exp();
    let n1 = normal_cdf(d1);
    let n2 = normal_cdf(d2);
    let price = spot * n1 - discounted * n2;
    if call {
        price
    } else {
        price - spot + discounted
    }
}

#[differentiable(wrt(weights, bias))]
pub fn logistic_loss(weights: &[f64], bias: f64, rows: &[f64], labels: &[bool]) -> f64 {
    let width = weights.len();
    assert_eq!(rows.len(), width * labels.len());
    let mut loss = 0.0;
    for i in 0..labels.len() {
        let mut logit = bias;
        for j in 0..width {
            logit += weights[j] * rows[i * width + j];
        }
        let margin = if labels[i] { logit } else { -logit };
        loss += (-margin).exp().ln_1p();
    }
    let mut penalty = 0.0;
    for w in weights {
        penalty += w * w;
    }
    let count = labels.len() as f64;
    let mean = loss / count;
    mean + 0.01 * penalty
}

#[differentiable]
pub fn cross_entropy(logits: &[f64], target: usize, smoothing: f64) -> f64 {
    if logits.is_empty() {
        return 0.0;
    }
    let largest = logits
        .iter()
        .copied()
        .fold(f64::NEG_INFINITY, f64::max);
    let total: f64 = logits
        .iter()
        .map(|v| (v - largest).exp())
        .sum();
    let normaliser = largest + total.ln();
    let count = logits.len() as f64;
    let sum: f64 = logits.iter().sum();
    let mean = sum / count;
    let sharp = normaliser - logits[target];
    let smooth = normaliser - mean;
    (1.0 - smoothing) * sharp + smoothing * smooth
}

#[differentiable]
pub fn diffuse(initial: &[f64], conductivity: f64, steps: usize) -> f64 {
    let n = initial.len();
    assert!(n >= 3, "the rod needs an inner point");
    let spacing = 1.0 / (n - 1) as f64;
    let factor = conductivity * 1e-4 / (spacing * spacing);
    let mut u = initial.to_vec();
    let mut next = vec![0.0; n];
    for _ in 0..steps {
        for i in 1..n - 1 {
            let curvature = u[i - 1] - 2.0 * u[i] + u[i + 1];
            next[i] = u[i] + factor * curvature;
        }
        std::mem::swap(&mut u, &mut next);
    }
    let mut energy = 0.0;
    for value in &u {
        energy += value * value;
    }
    energy * spacing
}

#[differentiable]
pub fn lennard_jones(points: &[[f64; 2]], depth: f64, radius: f64) -> f64 {
    let reach = 3.0;
    let cutoff = reach * reach;
    let mut energy = 0.0;
    for i in 0..points.len() {
        for j in 0..i {
            let dx = points[i][0] - points[j][0];
            let dy = points[i][1] - points[j][1];
            let squared = dx * dx + dy * dy;
            if squared > cutoff {
                continue;
            }
            let ratio = radius * radius / squared;
            let attraction = ratio.powi(3);
            let repulsion = attraction * attraction;
            energy += repulsion - attraction;
        }
    }
    4.0 * depth * energy
}

#[differentiable]
pub fn pendulum(angle: f64, length: f64, damping: f64, steps: usize) -> (f64, f64) {
    const GRAVITY: f64 = 9.81;
    let dt = 0.01;
    let stiffness = GRAVITY / length;
    let mut theta = angle;
    let mut omega: f64 = 0.0;
    let mut step = 0;
    while step < steps {
        let torque = -stiffness * theta.sin() - damping * omega;
        omega += dt * torque;
        theta += dt * omega;
        if omega.abs() < 1e-9 && theta.abs() < 1e-9 {
            break;
        }
        step += 1;
    }
    let drop = length * theta.cos();
    let height = length - drop;
    (height, omega)
}

#[differentiable]
pub fn correlation(x: &[f64], y: &[f64]) -> f64 {
    assert_eq!(x.len(), y.len());
    let count = x.len() as f64;
    let mean_x = x.iter().sum::<f64>() / count;
    let mean_y = y.iter().sum::<f64>() / count;
    let mut covariance = 0.0;
    let mut spread_x: f64 = 0.0;
    let mut spread_y: f64 = 0.0;
    for (a, b) in x.iter().zip(y) {
        let (da, db) = (a - mean_x, b - mean_y);
        covariance += da * db;
        spread_x += da * da;
        spread_y += db * db;
    }
    if spread_x == 0.0 || spread_y == 0.0 {
        return 0.0;
    }
    let scale = (spread_x * spread_y).sqrt();
    covariance / scale
}

#[differentiable]
pub fn dense_layer(weights: &[f64], biases: &[f64], input: &[f64], kind: u8) -> Vec<f64> {
    let width = input.len();
    assert_eq!(weights.len(), width * biases.len());
    let mut output = Vec::with_capacity(biases.len());
    for (row, bias) in weights.chunks(width).zip(biases) {
        let product: f64 = row
            .iter()
            .zip(input)
            .map(|(w, x)| w * x)
            .sum();
        let z = product + bias;
        let activation = match kind {
            0 => z.max(0.0),
            1 => z.tanh(),
            _ => normal_cdf(z) * z,
        };
        output.push(activation);
    }
    output
}

#[differentiable(wrt(values, at))]
pub fn interpolate(knots: &[f64], values: &[f64], at: f64) -> f64 {
    assert_eq!(knots.len(), values.len());
    let last = knots.len() - 1;
    if at <= knots[0] {
        return values[0];
    }
    if at >= knots[last] {
        return values[last];
    }
    let mut i = 0;
    while knots[i + 1] < at {
        i += 1;
    }
    let width = knots[i + 1] - knots[i];
    let t = (at - knots[i]) / width;
    let eased = t * t * (3.0 - 2.0 * t);
    let left = values[i];
    let right = values[i + 1];
    left + eased * (right - left)
}
