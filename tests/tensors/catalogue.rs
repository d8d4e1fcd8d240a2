//! The manual's table of operations: each spelling in it compiles and has the right derivative.

use crate::random::Random;
use ndarray::{ArrayD, Axis, Zip, concatenate, s, stack};
use num_complex::Complex64;
use pullback::differentiable;
use pullback::tensor::{self, Sampling, Window};

/// An argument's name tells its shape. The numbers are in the domain of each function.
fn argument<A>(name: &str, random: &mut Random, element: impl Fn(f64) -> A) -> ArrayD<A> {
    let shape: &[usize] = match name {
        "images" => &[4, 2, 2, 4],
        "volumes" => &[1, 2, 2, 3, 3],
        "kernels" => &[2, 2, 2, 2],
        "kernels3d" => &[1, 2, 2, 2, 2],
        "filters" => &[2, 1, 2, 2],
        "heights" | "a" | "b" => &[2, 2, 2],
        "mean" | "variance" | "scale" | "shift" => &[2],
        _ => &[2, 3],
    };
    let least = if name == "large" { 1.1 } else { 0.1 };
    ArrayD::from_shape_simple_fn(shape, || element(least + 0.8 * random.fraction()))
}

/// Each row has a name, arguments, a spelling and, in brackets, what makes floats of its result.
macro_rules! operations {
    ($($Element:ty = $element:expr => {
        $($name:ident($($x:ident),+) { $($spelling:tt)* } $([$($then:tt)*])?;)*
    })*) => {
        const SPELLINGS: &[(&str, &str)] =
            &[$($((stringify!($name), stringify!($($spelling)*)),)*)*];

        #[test]
        fn each_spelling_has_the_right_derivative() {
            let mut random = Random(1);
            $($({
                #[differentiable]
                fn operation($($x: &ArrayD<$Element>),+) -> ArrayD<f64> {
                    let result = $($spelling)*;
                    result $($($then)*)? .to_owned().into_dyn()
                }
                $(let $x = argument(stringify!($x), &mut random, $element);)+
                let report = operation::check($(&$x),+);
                assert!(report.passed(), "{}: {report}", stringify!($name));
            })*)*
        }
    };
}

operations! {
    f32 = |x| x as f32 => {
        Cast(x) { x.mapv(|v| v as f64) };
    }
    Complex64 = |x| Complex64::new(x, x.ln()) => {
        ComplexAbs(x) { x.mapv(|v| v.norm()) };
    }
    f64 = |x| x => {
        Abs(x) { x.abs() };
        Acos(x) { x.acos() };
        Acosh(large) { large.acosh() };
        Add(x, y) { x + y };
        AddN(x, y, z) { x + y + z };
        ArgMax(x) { tensor::argmax(x, -1) } [.mapv(|at| at as f64)];
        ArgMin(x) { tensor::argmin(x, -1) } [.mapv(|at| at as f64)];
        Asin(x) { x.asin() };
        Asinh(x) { x.asinh() };
        Atan(x) { x.atan() };
        Atan2(x, y) { tensor::atan2(y, x) };
        Atanh(x) { x.atanh() };
        AvgPool(images) { tensor::avg_pool(images, 2, Window::new()) };
        AvgPool3D(volumes) { tensor::avg_pool(volumes, 2, Window::new()) };
        BatchMatMul(a, b) { tensor::matmul(a, b) };
        BatchToSpaceND(images) { tensor::batch_to_space(images, [2, 2]) };
        BroadcastTo(x) { x.broadcast((4, 2, 3)).unwrap() };
        Ceil(x) { x.ceil() };
        ClipByValue(x) { x.clamp(0.25, 0.75) };
        Concat(x, y) { concatenate(Axis(0), &[x.view(), y.view()]).unwrap() };
        Conv2D(images, kernels) { tensor::conv(images, kernels, Window::new()) };
        Conv2DBackpropInput(images, kernels) {
            tensor::conv_transpose(images, kernels, [3, 5], Window::new())
        };
        Conv3D(volumes, kernels3d) { tensor::conv(volumes, kernels3d, Window::new()) };
        Cos(x) { x.cos() };
        Cosh(x) { x.cosh() };
        Cumsum(x) { tensor::cumsum(x, -1) };
        DepthwiseConv2dNative(images, filters) {
            tensor::conv(images, filters, Window::new().groups(2))
        };
        Dilation2D(images, heights) { tensor::dilate(images, heights, Window::new()) };
        Elu(x) { tensor::elu(x) };
        Erf(x) { tensor::erf(x) };
        Exp(x) { x.exp() };
        ExpandDims(x) { x.view().insert_axis(Axis(1)) };
        Expm1(x) { x.exp_m1() };
        Floor(x) { x.floor() };
        FloorDiv(x, y) { (x / y).floor() };
        FusedBatchNorm(images, mean, variance, scale, shift) {
            tensor::batch_norm_with(images, mean, variance, scale, shift, 1e-3)
        };
        GatherV2(x) { tensor::gather(x, 1, [2, 0, 2]) };
        GreaterEqual(x, y) { Zip::from(x).and(y).map_collect(|a, b| a >= b) } [.mapv(number)];
        Identity(x) { x.clone() };
        IsFinite(x) { x.mapv(|v| v.is_finite()) } [.mapv(number)];
        IsInf(x) { x.is_infinite() } [.mapv(number)];
        IsNan(x) { x.is_nan() } [.mapv(number)];
        LRN(images) { tensor::local_response_norm(images, 5, 1.0, 1.0, 0.5) };
        LeakyRelu(x) { tensor::leaky_relu(x, 0.2) };
        Log(x) { x.ln() };
        Log1p(x) { x.ln_1p() };
        LogSoftmax(x) { tensor::log_softmax(x, -1) };
        Max(x) { tensor::max(x, -1) };
        MaxPool(images) { tensor::max_pool(images, 2, Window::new()) };
        MaxPool3D(volumes) { tensor::max_pool(volumes, 2, Window::new()) };
        Maximum(x, y) { tensor::maximum(x, y) };
        Mean(x) { tensor::mean(x, -1) };
        Min(x) { tensor::min(x, -1) };
        Minimum(x, y) { tensor::minimum(x, y) };
        MirrorPad(x) { tensor::pad_reflect(x, [(1, 1), (0, 2)]) };
        Mod(x, y) { x - (x / y).floor() * y };
        Multiply(x, y) { x * y };
        Neg(x) { -x };
        OneHot(x) { tensor::one_hot(tensor::argmax(x, -1), 3) };
        OnesLike(x) { ArrayD::ones(x.raw_dim()) };
        Pack(x, y) { stack(Axis(0), &[x.view(), y.view()]).unwrap() };
        PadV2(x) { tensor::pad(x, [(1, 1), (0, 2)], 0.0) };
        Pow(x, y) { tensor::pow(x, y) };
        Prelu(x, slopes) { tensor::prelu(x, slopes) };
        Prod(x) { tensor::prod(x, -1) };
        RealDiv(x, y) { x / y };
        Reciprocal(x) { x.recip() };
        Relu(x) { tensor::relu(x) };
        Relu6(x) { tensor::relu6(x) };
        Reshape(x) { x.to_shape((3, 2)).unwrap() };
        ResizeBilinear(images) { tensor::resize_bilinear(images, [3, 3], Sampling::HalfPixel) };
        ResizeNearestNeighbor(images) {
            tensor::resize_nearest(images, [3, 3], Sampling::HalfPixel)
        };
        Reverse(x) { x.slice(s![.., ..;-1]) };
        Round(x) { x.mapv(f64::round_ties_even) };
        Rsqrt(x) { x.powf(-0.5) };
        Select(x, y) { tensor::select(x.mapv(|v| v > 0.5), x, y) };
        Selu(x) { tensor::selu(x) };
        Sigmoid(x) { tensor::sigmoid(x) };
        Sign(x) { x.mapv(|v| if v == 0.0 { 0.0 } else { v.signum() }) };
        Sin(x) { x.sin() };
        Sinh(x) { x.sinh() };
        Slice(x) { x.slice(s![..1, 1..3]) };
        Softmax(x) { tensor::softmax(x, -1) };
        Softplus(x) { tensor::softplus(x) };
        SpaceToBatchND(images) { tensor::space_to_batch(images, [2, 2]) };
        SplitV(x) { tensor::split(x, 1, [1, 2]) } [[1]];
        Sqrt(x) { x.sqrt() };
        Square(x) { x.pow2() };
        SquaredDifference(x, y) { (x - y).pow2() };
        Step(x) { tensor::step(x) };
        Sub(x, y) { x - y };
        Sum(x) { tensor::sum(x, -1) };
        Tan(x) { x.tan() };
        Tanh(x) { x.tanh() };
        Tile(x) { tensor::tile(x, [2, 1]) };
        Transpose(x) { x.view().permuted_axes(vec![1, 0]) };
        Unpack(x) { x.outer_iter().map(|row| row.to_owned()).collect::<Vec<_>>() } [[1]];
        UnsortedSegmentSum(x) { tensor::segment_sum(x, [2, 0], 3) };
        ZerosLike(x) { ArrayD::zeros(x.raw_dim()) };
    }
}

fn number(is_true: bool) -> f64 {
    is_true.into()
}

#[test]
fn the_manual_has_these_spellings() {
    let bare = |text: &str| text.replace([' ', '\n', '`', '\\'], "");
    let manual = include_str!("../../docs/tensors.md");
    let table = manual.lines().skip_while(|&line| line != "| operation | spelling |").skip(2);
    let rows = table.map_while(|line| line.strip_prefix('|')?.strip_suffix('|')?.split_once('|'));
    let listed: Vec<_> = rows.map(|(name, spelling)| (bare(name), bare(spelling))).collect();
    let mut tested: Vec<_> = SPELLINGS.iter().map(|row| (bare(row.0), bare(row.1))).collect();
    tested.sort();
    tested.dedup_by_key(|row| row.0.clone());
    listed.iter().zip(&tested).for_each(|(listed, tested)| assert_eq!(listed, tested));
    assert_eq!((listed.len(), tested.len()), (101, 101));
}
