//! Calls that are logged. Their results depend on the log, so one that runs again differs.

use std::cell::RefCell;

thread_local!(static LOG: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) });

pub fn take_log() -> Vec<usize> {
    LOG.take()
}

pub fn note(event: usize) -> usize {
    LOG.with_borrow_mut(|log| {
        log.push(event);
        log.len()
    })
}

pub fn noted_float(event: usize) -> f64 {
    0.3 + (note(event) % 7) as f64 / 9.0
}

pub fn noted_bool(event: usize) -> bool {
    note(event) % 3 == 1
}

/// Logs when it is made and when it is dropped.
pub struct Guard(usize);

pub fn guard(event: usize) -> Guard {
    Guard(note(event))
}

impl Guard {
    pub fn turn(&self) -> usize {
        self.0 % 4
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        note(1000 + self.0);
    }
}
