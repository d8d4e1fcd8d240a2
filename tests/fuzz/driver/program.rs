//! A program's marked text, and the Rust that it stands for on floats and on dual numbers.

use std::io::Write;
use std::process::{Command, Stdio};

/// Around code that the shrinker may remove.
pub const OPTIONAL: [char; 2] = ['⟦', '⟧'];
/// Around a float expression, which the shrinker may replace.
pub const FLOAT: [char; 2] = ['⟨', '⟩'];
/// Around code that only the oracle has.
const ORACLE: [char; 2] = ['«', '»'];
/// Where the attribute goes.
const ATTRIBUTE: char = '§';

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Mode {
    Reverse,
    Forward,
    Second,
}

#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    pub mode: Mode,
    /// The gradient comes from `grad_into`.
    pub uses_sinks: bool,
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
    fn on_floats(&self, attribute: &str) -> String {
        let shared: String = self.text.split(ORACLE).step_by(2).collect();
        shared.replace(OPTIONAL, "").replace(FLOAT, "").replace(ATTRIBUTE, attribute)
    }

    pub fn plain(&self) -> String {
        self.on_floats("")
    }

    fn annotated(&self) -> String {
        self.on_floats(match self.mode {
            Mode::Reverse => "#[differentiable]",
            Mode::Forward => "#[differentiable(forward)]",
            Mode::Second => "#[differentiable(order = 2)]",
        })
    }

    fn on_duals(&self) -> String {
        self.text
            .replace(OPTIONAL, "")
            .replace(FLOAT, "")
            .replace(ORACLE, "")
            .replace(ATTRIBUTE, "")
    }

    /// An expression, on one line, for the harness's `(seed, Program)`.
    pub fn for_harness(&self) -> String {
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
            "{{ mod floats {{ use pullback::prelude::*; use pullback_fuzz::product::*; {} }} \
             mod duals {{ use pullback_fuzz::oracle::{{*, f64}}; {} }} \
             ({}, Program {{ function: floats::f, oracle: duals::f, entries: &[{entries}] }}) }}",
            self.annotated(),
            self.on_duals(),
            self.seed,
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
