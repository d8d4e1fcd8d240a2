//! The modes of the nested derivatives in particle and saddle.

#[derive(Clone, Copy)]
pub enum Mode {
    Forward,
    Reverse,
}

/// The outer and the inner mode, from the name of the function.
pub fn modes(function: &str) -> Option<[Mode; 2]> {
    Some(match function {
        "ff" => [Mode::Forward, Mode::Forward],
        "fr" => [Mode::Forward, Mode::Reverse],
        "rf" => [Mode::Reverse, Mode::Forward],
        "rr" => [Mode::Reverse, Mode::Reverse],
        _ => return None,
    })
}
