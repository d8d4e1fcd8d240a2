//! What the standard library's method names mean for data flow.
//!
//! A name is a guess, since the receiver's type is unknown. Each class says how rustc checks it.

use super::{Fact, Name};

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    /// Gives an integer or a `bool`. The result's type is checked if it matters.
    Measure,
    /// As `Measure`, and never a user's method that gives a float.
    Size,
    /// Borrows a part of a slice. The receiver must be indexable as a slice.
    View {
        view: View,
        mutable: bool,
    },
    /// Makes or rearranges an iterator, without a closure.
    Iterate(Iterate),
    Unwrap,
    /// Has a twin in the runtime, and only reads its receiver or consumes it.
    Pure,
    /// Has a twin in the runtime, and writes its receiver.
    Mutator,
    /// Has no twin, and only reads its receiver.
    Inspect,
    /// Turns a number into text.
    Print,
    /// Turns a number into bits or an address.
    Reinterpret,
    /// Turns text into numbers.
    Parse,
    /// Can write through a shared reference.
    Interior,
    /// Returns a `&mut` into its receiver. Only the analysis gives this class, by how it is called.
    Lend,
    /// Returns a shared view of an array, which only the analysis can tell too.
    Show,
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Whole,
    Payload,
    Get,
    First,
    Last,
    SplitFirst,
    SplitLast,
    SplitAt,
    /// An array at one end.
    Chunk(End),
    /// That, and the other elements.
    SplitChunk(End),
    /// As many arrays as fit from one end on, and the other elements.
    Chunks(End),
    Flattened,
    /// An array of borrows, one for each index.
    Disjoint,
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Front,
    Back,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Iterate {
    Borrow {
        mutable: bool,
    },
    /// An array's elements, each with its index.
    Indexed {
        mutable: bool,
    },
    Into,
    /// With no argument, each is an array.
    Windows,
    Chunks {
        mutable: bool,
        from_back: bool,
    },
    /// Mutable views of a matrix's rows or columns.
    Lines {
        by_rows: bool,
    },
    Enumerate,
    Zip,
    Reverse,
    Skip,
    StepBy,
    Take,
    /// The parts of an array, in the order of a `Zip`.
    Reordered,
    /// Also a method of `Option`, when the receiver is no iterator.
    Copied,
}

impl Iterate {
    pub fn is_mutable(self) -> bool {
        matches!(
            self,
            Iterate::Borrow { mutable: true }
                | Iterate::Indexed { mutable: true }
                | Iterate::Chunks { mutable: true, .. }
                | Iterate::Lines { .. }
        )
    }
}

impl Name {
    /// That of a method with so many arguments.
    pub fn class(self, arguments: usize) -> Method {
        let class = self.find(|fact| match fact {
            Fact::With(count, class) if count == arguments => Some(class),
            Fact::Does(class) => Some(class),
            _ => None,
        });
        class.unwrap_or(Method::Unknown)
    }
}
