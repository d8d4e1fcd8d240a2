//! Writes random programs, compiles and runs them in batches, and shrinks those that fail.

mod batch;
mod generator;
mod grammar;
mod program;
mod scope;
mod shrink;

use batch::{Build, Compiler, Verdict};
use grammar::Grammar;
use pullback_fuzz::compare::Family;
use std::process::ExitCode;

const USAGE: &str = "fuzz [--lanes | --whole] [--seed S] [--programs N] [--release] [--opt-level L] \
                     [--no-shrink] [--print]";
/// Enough to make the cost of linking and of shared generic code small.
const BATCH: usize = 100;
/// A kernel takes far longer to compile, and a long run should report as it goes.
const BATCH_OF_LANES: usize = 20;

#[derive(Default)]
struct Options {
    /// That of the first program. Each next one has the next seed.
    seed: u64,
    programs: u64,
    family: Family,
    release: bool,
    opt_level: Option<u8>,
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
            "--lanes" => options.family = Family::Lanes,
            "--whole" => options.family = Family::Whole,
            "--opt-level" => options.opt_level = Some(arguments.next()?.parse().ok()?),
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
    let grammar = Grammar::new(match options.family {
        Family::General => include_str!("../grammar.txt"),
        Family::Lanes | Family::RelaxedLanes => include_str!("../lanes.txt"),
        Family::Whole | Family::SmallWhole => {
            concat!(include_str!("../lanes.txt"), include_str!("../whole.txt"))
        }
    });
    let has_kernels = options.family != Family::General;
    let seeds = options.seed..options.seed + options.programs;
    let programs =
        Vec::from_iter(seeds.map(|seed| generator::generate(&grammar, seed, options.family)));
    if options.print {
        programs.iter().for_each(|program| println!("{}", program.listing()));
        return Ok(ExitCode::SUCCESS);
    }
    let opt_level = options.opt_level.unwrap_or(if options.release { 3 } else { 0 });
    let compiler = Compiler::new(Build { release: options.release, opt_level })?;
    let (mut cases, mut idle, mut refused, mut failed, mut in_lanes) = (0, 0, 0, 0, 0);
    for batch in programs.chunks(if has_kernels { BATCH_OF_LANES } else { BATCH }) {
        for (program, outcome) in batch.iter().zip(compiler.run(batch)?) {
            match outcome {
                Ok(Verdict::Refused) => refused += 1,
                Ok(Verdict::Agreed { inputs, has_run_kernel }) => {
                    idle += usize::from(inputs == 0);
                    cases += inputs;
                    in_lanes += usize::from(has_run_kernel);
                }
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
    if has_kernels {
        println!("{in_lanes} ran a kernel to its end, at optimisation level {opt_level}");
        // A run in which none does has tested nothing.
        let enough = if options.family == Family::Whole { 3 } else { 10 };
        failed += usize::from(in_lanes == 0 && options.programs >= enough);
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
