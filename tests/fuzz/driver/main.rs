//! Writes random programs, compiles and runs them in batches, and shrinks those that fail.

mod batch;
mod generator;
mod grammar;
mod program;
mod scope;
mod shrink;

use batch::{Compiler, Verdict};
use grammar::Grammar;
use std::process::ExitCode;

const USAGE: &str = "fuzz [--seed S] [--programs N] [--release] [--no-shrink] [--print]";
/// Enough to make the cost of linking and of shared generic code small.
const BATCH: usize = 100;

#[derive(Default)]
struct Options {
    /// That of the first program. Each next one has the next seed.
    seed: u64,
    programs: u64,
    release: bool,
    no_shrink: bool,
    print: bool,
}

fn options() -> Option<Options> {
    let mut options = Options { programs: 100, ..Options::default() };
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--seed" => options.seed = arguments.next()?.parse().ok()?,
            "--programs" => options.programs = arguments.next()?.parse().ok()?,
            "--release" => options.release = true,
            "--no-shrink" => options.no_shrink = true,
            "--print" => options.print = true,
            _ => return None,
        }
    }
    Some(options)
}

fn main() -> std::io::Result<ExitCode> {
    let Some(options) = options() else {
        eprintln!("usage: {USAGE}");
        return Ok(ExitCode::FAILURE);
    };
    let grammar = Grammar::new(include_str!("../grammar.txt"));
    let seeds = options.seed..options.seed + options.programs;
    let programs = Vec::from_iter(seeds.map(|seed| generator::generate(&grammar, seed)));
    if options.print {
        programs.iter().for_each(|program| println!("{}", program.listing()));
        return Ok(ExitCode::SUCCESS);
    }
    let compiler = Compiler::new(options.release)?;
    let (mut cases, mut idle, mut refused, mut failed) = (0, 0, 0, 0);
    for batch in programs.chunks(BATCH) {
        for (program, outcome) in batch.iter().zip(compiler.run(batch)?) {
            match outcome {
                Ok(Verdict::Refused) => refused += 1,
                Ok(Verdict::Agreed(0)) => idle += 1,
                Ok(Verdict::Agreed(compared)) => cases += compared,
                Err(fault) => {
                    failed += 1;
                    println!("seed {}: {fault}", program.seed);
                    if !options.no_shrink {
                        let (small, fault) = shrink::shrink(&compiler, program.clone(), fault)?;
                        println!("{}// {fault}\n", small.listing());
                    }
                }
            }
        }
    }
    println!(
        "{} programs from seed {}: {failed} failed, {refused} were refused and may be, \
         {idle} had no derivative to compare, and the rest agreed on {cases} inputs",
        options.programs, options.seed
    );
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
