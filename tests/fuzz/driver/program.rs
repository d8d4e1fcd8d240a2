//! A program's marked text, and the Rust that it stands for on floats and on dual numbers.

use pullback_fuzz::compare::Family;
use std::io::Write;
use std::process::{Command, Stdio};

/// Around code that the shrinker may remove.
pub const OPTIONAL: [char; 2] = ['⟦', '⟧'];
/// Around a float expression, which the shrinker may replace.
pub const FLOAT: [char; 2] = ['⟨', '⟩'];
/// Around code that only the oracle has.
const ORACLE: [char; 2] = ['«', '»'];
/// Around code that the oracle lacks.
const PRODUCT: [char; 2] = ['‹', '›'];
/// Where the attribute goes, as it is and for a checkpoint.
const ATTRIBUTES: [char; 2] = ['§', '¤'];
/// In code that pullback may refuse.
const REFUSABLE: char = '¡';

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Mode {
    Reverse,
    Forward,
    Second,
}

#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    pub family: Family,
    pub mode: Mode,
    /// The gradient comes from `grad_into`.
    pub uses_sinks: bool,
    /// On floats it has `f32` wherever its text has `f64`.
    pub is_single: bool,
    /// One line, which defines `f`.
    pub text: String,
}

/// The position of the bracket that closes the one at the start of `text`.
pub fn closing(text: &str, open: char, close: char) -> usize {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    });
    end.expect("balanced brackets")
}

impl Program {
    pub fn may_be_refused(&self) -> bool {
        self.text.contains(REFUSABLE)
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.family, Family::Whole | Family::SmallWhole)
    }

    /// The text without what is between `marks`, and with no other marks but the attribute's.
    fn without(&self, marks: [char; 2]) -> String {
        let text: String = self.text.split(marks).step_by(2).collect();
        text.replace(&[OPTIONAL, FLOAT, ORACLE, PRODUCT].concat()[..], "").replace(REFUSABLE, "")
    }

    fn on_floats(&self) -> String {
        let code = self.without(ORACLE);
        if self.is_single { code.replace("f64", "f32") } else { code }
    }

    pub fn plain(&self) -> String {
        self.on_floats().replace(ATTRIBUTES, "")
    }

    fn annotated(&self) -> String {
        let mode = match self.mode {
            Mode::Reverse => None,
            Mode::Forward => Some("forward"),
            Mode::Second => Some("order = 2"),
        };
        let relaxed = (self.family == Family::RelaxedLanes).then_some("relaxed");
        let attribute = match Vec::from_iter(mode.into_iter().chain(relaxed)).join(", ") {
            options if options.is_empty() => "#[differentiable]".to_string(),
            options => format!("#[differentiable({options})]"),
        };
        let [ordinary, checkpoint] = ATTRIBUTES;
        let code = self.on_floats().replace(ordinary, &attribute);
        code.replace(checkpoint, "#[differentiable(checkpoint)]")
    }

    /// What the code on floats needs in scope.
    pub fn imports(&self) -> String {
        let library = if self.is_single { "single" } else { "double" };
        format!("use pullback::prelude::*; use pullback_fuzz::{library}::*;")
    }

    /// An expression, on one line, for the harness's pair of a seed and a program.
    pub fn for_harness(&self) -> String {
        format!(
            "{{ mod floats {{ {} {} }} \
             mod duals {{ use pullback_fuzz::oracle::{{*, f64}}; {} }} \
             let family = Family::{:?}; ({}, Box::new({})) }}",
            self.imports(),
            self.annotated(),
            self.without(PRODUCT).replace(ATTRIBUTES, ""),
            self.family,
            self.seed,
            if self.is_whole() { self.with_matrices() } else { self.with_gradient() },
        )
    }

    fn with_matrices(&self) -> String {
        let float = if self.is_single { "f32" } else { "f64" };
        let jacobian = if self.uses_sinks { "jacobian" } else { "jacobian_into" };
        let second = if self.mode == Mode::Second { "hvp hessian" } else { "" };
        format!("pullback_fuzz::whole!(family, {float}, value_and_grad jvp {jacobian} {second})")
    }

    fn with_gradient(&self) -> String {
        let entry = |variant: &str, name: &str| {
            format!(
                "Entry::{variant}(|case, last| {{ let [x, y, z, a] = &case.floats; \
                 floats::f::{name}(x, y, z, a[0], case.n, case.m, last) }}),"
            )
        };
        let mut entries = match self.uses_sinks {
            true => entry("GradInto", "grad_into"),
            false => "Entry::ValueAndGrad(floats::f::value_and_grad),".to_string(),
        };
        if self.mode >= Mode::Forward {
            entries += &entry("Jvp", "jvp");
        }
        if self.mode >= Mode::Second {
            entries += &entry("Hvp", "hvp");
        }
        format!(
            "Program {{ family, function: floats::f, oracle: duals::f, entries: &[{entries}] }}"
        )
    }

    /// For people to read, and formatted if rustfmt is there.
    pub fn listing(&self) -> String {
        let code = format!("// seed {}\n{}\n", self.seed, self.annotated());
        formatted(&code).unwrap_or(code)
    }
}

fn formatted(code: &str) -> Option<String> {
    let mut rustfmt = Command::new("rustfmt");
    rustfmt.args(["--edition", "2024"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut rustfmt = rustfmt.spawn().ok()?;
    rustfmt.stdin.take()?.write_all(code.as_bytes()).ok()?;
    let output = rustfmt.wait_with_output().ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}
