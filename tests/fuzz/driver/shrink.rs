//! Makes a failing program smaller for as long as it fails in the same way.

use crate::batch::Compiler;
use crate::program::{FLOAT, Mode, OPTIONAL, Program, closing};
use std::collections::HashSet;
use std::io::Result;
use std::ops::Range;

/// The marked pieces of `text` that are in no other, with their marks.
fn pieces(text: &str, [open, close]: [char; 2]) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut end = 0;
    while let Some(offset) = text[end..].find(open) {
        let start = end + offset;
        end = start + closing(&text[start..], open, close) + close.len_utf8();
        pieces.push(start..end);
    }
    pieces
}

/// Each piece with what may replace it: outer ones first, and uses before their declarations.
fn edits(text: &str, marks: [char; 2], least: &str) -> Vec<(Range<usize>, String)> {
    let mut edits = Vec::new();
    let mut queue = std::collections::VecDeque::from_iter(pieces(text, marks).into_iter().rev());
    while let Some(piece) = queue.pop_front() {
        edits.push((piece.clone(), least.to_string()));
        let start = piece.start + marks[0].len_utf8();
        for inner in pieces(&text[start..piece.end], marks).into_iter().rev() {
            let inner = start + inner.start..start + inner.end;
            edits.push((piece.clone(), text[inner.clone()].to_string()));
            queue.push_back(inner);
        }
    }
    edits.retain(|(piece, new)| text[piece.clone()].trim_matches(marks) != new);
    edits
}

fn kind(fault: &str) -> &str {
    fault.split(':').next().unwrap_or(fault)
}

pub fn shrink(
    compiler: &Compiler,
    mut program: Program,
    mut fault: String,
) -> Result<(Program, String)> {
    let mut adopt = |program: &mut Program, candidate: Program| -> Result<bool> {
        if compiler.is_valid(&candidate)?
            && let Some(Err(found)) = compiler.run(std::slice::from_ref(&candidate))?.pop()
            && kind(&found) == kind(&fault)
        {
            (*program, fault) = (candidate, found);
            return Ok(true);
        }
        Ok(false)
    };
    for mode in [Mode::Reverse, Mode::Forward] {
        if mode < program.mode && (mode > Mode::Reverse || !program.is_whole()) {
            let candidate = Program { mode, ..program.clone() };
            adopt(&mut program, candidate)?;
        }
    }
    // The last pass removes the declarations that simpler expressions no longer use.
    for (marks, least) in [(OPTIONAL, ""), (FLOAT, "a"), (OPTIONAL, "")] {
        // An edit that failed is not tried again until its piece changes.
        let mut tried = HashSet::new();
        'smaller: loop {
            for (piece, new) in edits(&program.text, marks, least) {
                let old = &program.text[piece.clone()];
                let occurrence = program.text[..piece.start].matches(old).count();
                if tried.insert((old.to_string(), occurrence, new.clone())) {
                    let mut candidate = program.clone();
                    candidate.text.replace_range(piece, &new);
                    if adopt(&mut program, candidate)? {
                        continue 'smaller;
                    }
                }
            }
            break;
        }
    }
    Ok((program, fault))
}
