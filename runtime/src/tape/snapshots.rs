//! Which copies are on the tape already, by the address that they were taken from.

use alloc::vec::Vec;
const SETS: usize = 128;
const WAYS: usize = 4;

#[derive(Clone, Copy)]
struct Entry {
    /// Entries of earlier tapes are told by this, so that the table is never cleared.
    tape: u64,
    source: usize,
    copy: *const [u8],
}

#[derive(Default)]
pub struct Snapshots {
    /// Within a set, the latest entry comes first.
    sets: Vec<[Option<Entry>; WAYS]>,
    tape: u64,
}

fn set_of(source: usize) -> usize {
    ((source as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize % SETS
}

impl Snapshots {
    /// The latest copy from `source` on this tape, unless it has been crowded out.
    pub fn latest(&self, source: usize) -> Option<*const [u8]> {
        let mut entries = self.sets.get(set_of(source))?.iter().flatten();
        entries
            .find(|entry| entry.tape == self.tape && entry.source == source)
            .map(|entry| entry.copy)
    }

    pub fn insert(&mut self, source: usize, copy: *const [u8]) {
        self.sets.resize(SETS, [None; WAYS]);
        let set = &mut self.sets[set_of(source)];
        let known = set.iter().position(|entry| entry.is_some_and(|entry| entry.source == source));
        if known.is_none() {
            set.rotate_right(1);
        }
        set[known.unwrap_or(0)] = Some(Entry { tape: self.tape, source, copy });
    }

    pub fn forget(&mut self) {
        self.tape += 1;
    }
}
