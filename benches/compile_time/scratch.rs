//! A user's crate, whose dependencies are built and whose source is replaced for each timing.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

pub struct Scratch {
    root: PathBuf,
}

impl Scratch {
    pub fn new() -> Self {
        let project = Path::new(env!("CARGO_MANIFEST_DIR"));
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile_time");
        let manifest = format!(
            "[workspace]\n\
             [package]\nname = \"user\"\nedition = \"2024\"\n\
             [lib]\npath = \"lib.rs\"\n\
             [dependencies]\nnum-traits = \"0.2\"\npullback = {{ path = {:?} }}\n",
            project.join("runtime")
        );
        fs::create_dir_all(&root).unwrap();
        fs::write(root.join("Cargo.toml"), manifest).unwrap();
        fs::copy(project.join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
        let scratch = Scratch { root };
        scratch.check("");
        scratch
    }

    /// The seconds that `cargo check` takes, with nothing to reuse of this crate.
    pub fn check(&self, source: &str) -> f64 {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["check", "--quiet", "--target-dir", "target"]).env("CARGO_INCREMENTAL", "0");
        self.time(source, &mut cargo)
    }

    /// The seconds that rustc takes to expand macros and resolve names. It stops there if it is
    /// asked only for the list of source files.
    pub fn expand(&self, source: &str) -> f64 {
        let built = self.root.join("target/debug/deps");
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.args(["lib.rs", "--edition=2024", "--crate-type=lib", "--emit=dep-info", "-L"]);
        rustc.arg(&built);
        for name in ["pullback", "num_traits"] {
            let files = fs::read_dir(&built).unwrap().map(Result::unwrap);
            let latest = files
                .filter(|file| {
                    file.file_name().to_string_lossy().starts_with(&format!("lib{name}-"))
                })
                .max_by_key(|file| file.metadata().unwrap().modified().unwrap())
                .expect("`new` has checked the dependencies");
            rustc.arg(format!("--extern={name}={}", latest.path().display()));
        }
        self.time(source, &mut rustc)
    }

    fn time(&self, source: &str, command: &mut Command) -> f64 {
        fs::write(self.root.join("lib.rs"), source).unwrap();
        let start = Instant::now();
        let status = command.current_dir(&self.root).status().unwrap();
        assert!(status.success(), "{command:?} failed");
        start.elapsed().as_secs_f64()
    }
}
