//! The functions of the crate libm. Many share a name with a method, so they have their own list.

/// By their number of arguments, in double precision.
const FUNCTIONS: [&str; 3] = [
    "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor \
     frexp ilogb j0 j1 lgamma lgamma_r log log10 log1p log2 modf rint round roundeven sin sincos \
     sinh sqrt tan tanh tgamma trunc y0 y1",
    "atan2 copysign fdim fmax fmaximum fmaximum_num fmin fminimum fminimum_num fmod hypot jn ldexp \
     nextafter pow remainder remquo scalbn yn",
    "fma",
];

/// The names in double and in single precision of the function that a call may mean. An import can
/// give either one the other's name.
pub fn precisions(name: &str, arguments: usize) -> Option<[String; 2]> {
    let doubles = FUNCTIONS.get(arguments.checked_sub(1)?)?.split(' ');
    let single = |double: &str| match double.strip_suffix("_r") {
        Some(stem) => format!("{stem}f_r"),
        None => format!("{double}f"),
    };
    let alike = doubles.filter(|double| name.starts_with(double.trim_end_matches("_r")));
    alike
        .map(|double| [double.into(), single(double)])
        .find(|both| both.iter().any(|it| it == name))
}
