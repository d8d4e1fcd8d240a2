//! Compiles many programs as one crate, and runs each in a process of its own.

use crate::program::Program;
use std::io::{Error, Result};
use std::path::PathBuf;
use std::process::Command;

/// How many inputs were compared, or the kind of fault, a colon, and details.
pub type Outcome = std::result::Result<usize, String>;

pub struct Compiler {
    release: bool,
    /// Where cargo puts the harness and pullback.
    libraries: PathBuf,
    scratch: PathBuf,
}

impl Compiler {
    pub fn new(release: bool) -> Result<Compiler> {
        let executable = std::env::current_exe()?;
        let target = executable.ancestors().nth(2).expect("cargo's target directory");
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.current_dir(env!("CARGO_MANIFEST_DIR")).arg("build").arg("--target-dir").arg(target);
        cargo.args(["--quiet", "--lib", "-p", "pullback", "-p", "pullback-fuzz"]);
        if !cargo.args(release.then_some("--release")).status()?.success() {
            return Err(Error::other("the harness does not build"));
        }
        let scratch = target.join("fuzz").join(std::process::id().to_string());
        std::fs::create_dir_all(&scratch)?;
        let libraries = target.join(if release { "release" } else { "debug" });
        Ok(Compiler { release, libraries, scratch })
    }

    /// The errors, each with its line if it has one.
    fn compile(&self, source: &str, emit: &str) -> Result<Vec<(Option<usize>, String)>> {
        std::fs::write(self.scratch.join("batch.rs"), source)?;
        let mut rustc = Command::new("rustc");
        rustc.current_dir(&self.scratch).args(["batch.rs", "--edition=2024", "--emit", emit]);
        rustc.args(["--error-format=short", "--cap-lints=allow", "-Cstrip=debuginfo"]);
        // The standard library's debug assertions only check `unsafe` code, and are slow to compile.
        let debug = ["-Cdebug-assertions=off", "-Coverflow-checks=on"];
        rustc.arg("-Ccodegen-units=1").args(if self.release { &["-O"] } else { &debug[..] });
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
        let imports = "use pullback::prelude::*; use pullback_fuzz::product::*;";
        let source = format!("{imports} {} fn main() {{}}", program.plain());
        Ok(self.compile(&source, "metadata")?.is_empty())
    }

    pub fn run(&self, programs: &[Program]) -> Result<Vec<Outcome>> {
        let mut outcomes = vec![Ok(0); programs.len()];
        // Those that do not compile leave the batch, until it does.
        let mut members = Vec::from_iter(0..programs.len());
        while !members.is_empty() {
            let mut source = "use pullback_fuzz::compare::{self, Entry, Program};".to_string();
            source += " fn main() { compare::main(&[\n";
            source.extend(members.iter().map(|&member| programs[member].for_harness() + ",\n"));
            let errors = self.compile(&(source + "]) }"), "link")?;
            if errors.is_empty() {
                break;
            }
            for (line, error) in errors {
                match line.and_then(|line| members.get(line.checked_sub(2)?)) {
                    Some(&member) if outcomes[member].is_err() => {}
                    Some(&member) if !self.is_valid(&programs[member])? => {
                        outcomes[member] = Err(format!("the grammar is at fault: {error}"));
                    }
                    Some(&member) => outcomes[member] = Err(error),
                    None if programs.len() == 1 => return Ok(vec![Err(error)]),
                    None => {
                        let (left, right) = programs.split_at(programs.len() / 2);
                        return Ok([self.run(left)?, self.run(right)?].concat());
                    }
                }
            }
            members.retain(|&member| outcomes[member].is_ok());
        }
        for (position, &member) in members.iter().enumerate() {
            let run =
                Command::new(self.scratch.join("batch")).arg(position.to_string()).output()?;
            outcomes[member] = match String::from_utf8_lossy(&run.stdout).trim() {
                "" => Err(format!("crash: {}", run.status)),
                report => report.parse().map_err(|_| report.to_string()),
            };
        }
        Ok(outcomes)
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        // What is left behind is only a waste of room.
        let _ = std::fs::remove_dir_all(&self.scratch);
    }
}
