//! Each tool has a process of its own, so that none warms or fragments another's heap.
//!
//! A worker reads a problem and answers with its result. Then, for each number of calls that it
//! reads, it makes them and answers with the seconds per call. Each message is a line of JSON.

use crate::problem::{Problem, Tool};
use cpu_time::ProcessTime;
use serde::{Serialize, de::DeserializeOwned};
use std::hint::black_box;
use std::io::{BufRead, BufReader, Write, stdin, stdout};
use std::process::{Child, ChildStdout, Command, Stdio};

pub fn serve<T: Tool>() {
    let (mut requests, mut answers) = (stdin().lock(), stdout().lock());
    let tool = T::new(receive::<Problem>(&mut requests).expect("a problem comes first"));
    send(&mut answers, &tool.numbers(tool.value_and_grad()));
    while let Some(calls) = receive::<u32>(&mut requests) {
        // Processor time leaves out other programs' turns, and counts page faults and all threads.
        let start = ProcessTime::now();
        for _ in 0..calls {
            black_box(black_box(&tool).value_and_grad());
        }
        send(&mut answers, &(start.elapsed().as_secs_f64() / f64::from(calls)));
    }
}

pub struct Worker {
    pub name: &'static str,
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    pub fn start(name: &'static str, command: &mut Command) -> Self {
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = process.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        Self { name, answers: BufReader::new(process.stdout.take().unwrap()), process }
    }

    pub fn solve(&mut self, problem: &Problem) -> Vec<Vec<f32>> {
        self.ask(problem)
    }

    /// Seconds per call.
    pub fn time(&mut self, calls: u32) -> f64 {
        self.ask(&calls)
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &impl Serialize) -> T {
        send(self.process.stdin.as_mut().unwrap(), request);
        receive(&mut self.answers).unwrap_or_else(|| panic!("{} gave no answer", self.name))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes the worker's input, which ends it.
        let _ = self.process.wait();
    }
}

fn send(to: &mut impl Write, message: &impl Serialize) {
    let line = serde_json::to_string(message).unwrap();
    writeln!(to, "{line}").expect("the other process has ended");
}

fn receive<T: DeserializeOwned>(from: &mut impl BufRead) -> Option<T> {
    Some(serde_json::from_str(&from.lines().next()?.unwrap()).unwrap())
}
