//! The functions of libm, glam and nalgebra. Many share a name with a method, so they have their own list.

/// By their number of arguments, in double precision.
const LIBM: [&str; 3] = [
    "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor \
     frexp ilogb j0 j1 lgamma lgamma_r log log10 log1p log2 modf rint round roundeven sin sincos \
     sinh sqrt tan tanh tgamma trunc y0 y1",
    "atan2 copysign fdim fmax fmaximum fmaximum_num fmin fminimum fminimum_num fmod hypot jn ldexp \
     nextafter pow remainder remquo scalbn yn",
    "fma",
];

const GLAM: [(usize, [&str; 2]); 5] = [
    (2, ["dvec2", "vec2"]),
    (3, ["dvec3", "vec3"]),
    (3, ["vec3a", "vec3a"]),
    (4, ["dvec4", "vec4"]),
    (4, ["dquat", "quat"]),
];

/// Each takes two points, of either precision.
const NALGEBRA: [&str; 3] = ["center", "distance", "distance_squared"];

/// The function that a call may mean.
pub struct Candidate {
    /// The name of its crate, and of the runtime's feature.
    pub library: &'static str,
    /// In double and in single precision. An import can give either one the other's name.
    pub names: [String; 2],
}

pub fn candidate(name: &str, arguments: usize) -> Option<Candidate> {
    match GLAM.iter().find(|(count, names)| *count == arguments && names.contains(&name)) {
        Some((_, names)) => Some(Candidate { library: "glam", names: names.map(String::from) }),
        None if arguments == 2 && NALGEBRA.contains(&name) => {
            Some(Candidate { library: "nalgebra", names: [name, "none"].map(String::from) })
        }
        None => Some(Candidate { library: "libm", names: of_libm(name, arguments)? }),
    }
}

fn of_libm(name: &str, arguments: usize) -> Option<[String; 2]> {
    let doubles = LIBM.get(arguments.checked_sub(1)?)?.split(' ');
    let single = |double: &str| match double.strip_suffix("_r") {
        Some(stem) => format!("{stem}f_r"),
        None => format!("{double}f"),
    };
    let alike = doubles.filter(|double| name.starts_with(double.trim_end_matches("_r")));
    alike
        .map(|double| [double.into(), single(double)])
        .find(|both| both.iter().any(|it| it == name))
}
