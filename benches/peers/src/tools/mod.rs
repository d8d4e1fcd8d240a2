//! The same network in each Rust tool.

pub mod by_hand;
pub mod candle;
pub mod pullback;
