//! Compiles many programs as one crate, and runs each in a process of its own.

use crate::program::Program;
use std::io::{Error, Result};
use std::path::PathBuf;
use std::process::Command;

/// An error with one of these is a refusal. The codes are for an ambiguous method or function, and
/// for a function that was taken for a constructor.
const REFUSALS: [&str; 5] = ["differentia", "Differentia", "E0034", "E0659", "E0164"];

#[derive(Clone)]
pub enum Verdict {
    Agreed { inputs: usize, has_run_kernel: bool },
    Refused,
}

impl Verdict {
    /// From what the harness prints when it finds no fault.
    fn parse(report: &str) -> Option<Verdict> {
        let (inputs, has_run_kernel) = report.split_once(' ')?;
        Some(Verdict::Agreed {
            inputs: inputs.parse().ok()?,
            has_run_kernel: has_run_kernel.parse().ok()?,
        })
    }
}

pub struct Build {
    /// The runtime is optimised too, and integers wrap.
    pub release: bool,
    /// That of the programs.
    pub opt_level: u8,
}

/// An error is the kind of fault, a colon, and details.
pub type Outcome = std::result::Result<Verdict, String>;

pub struct Compiler {
    build: Build,
    /// Where cargo puts the harness and pullback.
    libraries: PathBuf,
    scratch: PathBuf,
}

impl Compiler {
    pub fn new(build: Build) -> Result<Compiler> {
        let executable = std::env::current_exe()?;
        let target = executable.ancestors().nth(2).expect("cargo's target directory");
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.current_dir(env!("CARGO_MANIFEST_DIR")).arg("build").arg("--target-dir").arg(target);
        cargo.args(["--quiet", "--lib", "-p", "pullback", "-p", "pullback-fuzz"]);
        if !cargo.args(build.release.then_some("--release")).status()?.success() {
            return Err(Error::other("the harness does not build"));
        }
        let scratch = target.join("fuzz").join(std::process::id().to_string());
        std::fs::create_dir_all(&scratch)?;
        let libraries = target.join(if build.release { "release" } else { "debug" });
        Ok(Compiler { build, libraries, scratch })
    }

    /// The errors, each with its line if it has one.
    fn compile(&self, source: &str, emit: &str) -> Result<Vec<(Option<usize>, String)>> {
        std::fs::write(self.scratch.join("batch.rs"), source)?;
        let mut rustc = Command::new("rustc");
        rustc.current_dir(&self.scratch).args(["batch.rs", "--edition=2024", "--emit", emit]);
        rustc.args(["--error-format=short", "--cap-lints=allow", "-Cstrip=debuginfo"]);
        // The standard library's debug assertions only check `unsafe` code, and are slow to compile.
        // Kernels need them off too.
        rustc.args(["-Cdebug-assertions=off", "-Ccodegen-units=1"]);
        rustc.arg(format!("-Copt-level={}", self.build.opt_level));
        rustc.arg(format!("-Coverflow-checks={}", !self.build.release));
        let libraries = self.libraries.display();
        rustc.arg(format!("-Ldependency={libraries}/deps"));
        for name in ["pullback", "pullback_fuzz"] {
            rustc.arg(format!("--extern={name}={libraries}/lib{name}.rlib"));
        }
        let output = rustc.output()?;
        if output.status.success() {
            return Ok(Vec::new());
        }
        let messages = String::from_utf8_lossy(&output.stderr);
        let located = |message: &str| {
            let (line, rest) = message.strip_prefix("batch.rs:")?.split_once(':')?;
            Some((line.parse().ok(), rest.split_once(": ")?.1.to_string()))
        };
        let mut errors = Vec::from_iter(messages.lines().filter_map(located));
        if errors.is_empty() {
            errors.push((None, format!("rustc failed: {messages}")));
        }
        Ok(errors)
    }

    /// Whether it is Rust, without the attribute.
    pub fn is_valid(&self, program: &Program) -> Result<bool> {
        let source = format!("{} {} fn main() {{}}", program.imports(), program.plain());
        Ok(self.compile(&source, "metadata")?.is_empty())
    }

    /// What the errors on a program's line say of it.
    fn judge(&self, program: &Program, errors: &[&str]) -> Result<Outcome> {
        let is_refusal = |error: &&str| REFUSALS.iter().any(|sign| error.contains(sign));
        Ok(if !self.is_valid(program)? {
            Err(format!("the grammar is at fault: {}", errors[0]))
        } else if program.may_be_refused() && errors.iter().any(is_refusal) {
            Ok(Verdict::Refused)
        } else {
            Err(errors[0].to_string())
        })
    }

    /// Compiles the `members` without those that have errors, which get their outcomes. One error
    /// can hide others, so this repeats until none is left. An error with no line is returned.
    fn sift(
        &self,
        programs: &[Program],
        mut members: Vec<usize>,
        outcomes: &mut [Option<Outcome>],
        emit: &str,
    ) -> Result<Option<String>> {
        while !members.is_empty() {
            let mut source =
                "use pullback_fuzz::compare::{self, Entry, Family, Program};".to_string();
            source += " fn main() { compare::main(&[\n";
            source.extend(members.iter().map(|&member| programs[member].for_harness() + ",\n"));
            let errors = self.compile(&(source + "]) }"), emit)?;
            let Some((_, first)) = errors.first() else { break };
            for (&member, line) in members.iter().zip(2..) {
                let own = errors.iter().filter(|error| error.0 == Some(line));
                let own = Vec::from_iter(own.map(|error| error.1.as_str()));
                if !own.is_empty() {
                    outcomes[member] = Some(self.judge(&programs[member], &own)?);
                }
            }
            if members.extract_if(.., |member| outcomes[*member].is_some()).count() == 0 {
                return Ok(Some(first.clone()));
            }
        }
        Ok(None)
    }

    pub fn run(&self, programs: &[Program]) -> Result<Vec<Outcome>> {
        let mut outcomes = vec![None; programs.len()];
        // The few that may be refused are checked by themselves, so that the rest compile once.
        // An error with no line comes again below.
        let doubtful = (0..programs.len()).filter(|&member| programs[member].may_be_refused());
        self.sift(programs, doubtful.collect(), &mut outcomes, "metadata")?;
        let rest = (0..programs.len()).filter(|&member| outcomes[member].is_none()).collect();
        match self.sift(programs, rest, &mut outcomes, "link")? {
            None => {}
            Some(error) if programs.len() == 1 => return Ok(vec![Err(error)]),
            Some(_) => {
                let (left, right) = programs.split_at(programs.len() / 2);
                return Ok([self.run(left)?, self.run(right)?].concat());
            }
        }
        for (position, outcome) in outcomes.iter_mut().filter(|it| it.is_none()).enumerate() {
            let run =
                Command::new(self.scratch.join("batch")).arg(position.to_string()).output()?;
            *outcome = Some(match String::from_utf8_lossy(&run.stdout).trim() {
                "" => Err(format!("crash: {}", run.status)),
                report => Verdict::parse(report).ok_or_else(|| report.to_string()),
            });
        }
        Ok(outcomes.into_iter().flatten().collect())
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        // What is left behind is only a waste of room.
        let _ = std::fs::remove_dir_all(&self.scratch);
    }
}
