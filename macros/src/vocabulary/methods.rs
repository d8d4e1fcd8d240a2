//! What the standard library's method names mean for data flow.
//!
//! A name is a guess, since the receiver's type is unknown. Each class says how rustc checks it.

use syn::Ident;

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
    Windows,
    Chunks {
        mutable: bool,
        from_back: bool,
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
        )
    }
}

const MEASURES: &str = "len capacity count position rposition any all contains starts_with \
    ends_with partial_cmp total_cmp cmp eq ne lt le gt ge partition_point binary_search_by \
    classify is_empty is_nan is_finite is_infinite is_normal is_subnormal is_sign_positive \
    is_sign_negative is_some is_none is_ok is_err is_some_and is_none_or is_ok_and is_sorted \
    is_sorted_by contains_key";

pub const FLOAT_METHODS: &str = "recip sqrt cbrt powf powi mul_add midpoint exp exp2 exp_m1 ln ln_1p \
    log2 log10 log sin cos tan sin_cos asin acos atan atan2 to_degrees to_radians sinh cosh tanh \
    asinh acosh atanh fract next_up next_down abs abs_sub copysign hypot rem_euclid div_euclid max \
    min clamp floor ceil round round_ties_even trunc signum";

const PURE: &str = "clone to_owned to_vec repeat concat into try_into \
    from try_from into_boxed_slice into_vec unwrap_or unwrap_or_default or ok_or ok then_some \
    xor into_materialised into_stepper into_back_stepper into_occupied into_mapped_array \
    into_listed_entries from_walk from_walk_into";

const MUTATORS: &str = "push pop insert remove swap_remove clear truncate resize reserve \
    reserve_exact shrink_to_fit split_off append extend extend_from_slice extend_from_within \
    clone_from swap reverse rotate_left rotate_right fill copy_from_slice clone_from_slice \
    swap_with_slice copy_within take replace sort_by drain push_back push_front pop_back pop_front \
    sort_unstable_by sort_by_key sort_unstable_by_key sort_by_cached_key retain put_result walk_stored";

pub const CONSUMERS: &str = "sum product collect for_each count fold rfold try_fold try_for_each unzip \
    partition last reduce max_by min_by max_by_key min_by_key next next_back nth find rfind \
    find_map any all position";

pub const PARALLEL_SOURCES: &str = "par_iter into_par_iter par_chunks par_chunks_exact par_windows par_iter_mut \
    par_chunks_mut par_chunks_exact_mut par_rchunks par_rchunks_mut par_bridge par_drain";

const INSPECTORS: &str =
    "split join listed_entries listed_keys keys values map map_or and_then unwrap_or_else";

const PARSERS: &str = "parse bytes chars as_bytes into_bytes char_indices";

const INTERIOR_WRITERS: &str = "lock try_lock write set store send fetch_add get_or_init";

const REINTERPRETERS: &str = "to_bits to_ne_bytes to_le_bytes to_be_bytes to_int_unchecked as_ptr \
    as_mut_ptr transmute transmute_copy";

pub fn classify(name: &Ident, arguments: usize) -> Method {
    let (is_size, name) = (super::arrays::is_measure(name), name.to_string());
    let stem = name.strip_suffix("_mut");
    let (stem, mutable) = (stem.unwrap_or(&name), stem.is_some());
    let view = |view| Method::View { view, mutable };
    let among = |names: &str| names.split(' ').any(|known| known == name);
    match (stem, arguments) {
        ("as_slice", 0) => view(View::Whole),
        ("as_mut_slice", 0) => Method::View { view: View::Whole, mutable: true },
        ("as" | "as_ref" | "as_deref", 0) => view(View::Payload),
        ("get", 1) => view(View::Get),
        ("first" | "front", 0) => view(View::First),
        ("last" | "back", 0) => view(View::Last),
        ("split_first", 0) => view(View::SplitFirst),
        ("split_last", 0) => view(View::SplitLast),
        ("split_at", 1) => view(View::SplitAt),
        ("iter", 0) => Method::Iterate(Iterate::Borrow { mutable }),
        ("indexed_iter", 0) => Method::Iterate(Iterate::Indexed { mutable }),
        ("chunks" | "chunks_exact", 1) => {
            Method::Iterate(Iterate::Chunks { mutable, from_back: false })
        }
        ("rchunks" | "rchunks_exact", 1) => {
            Method::Iterate(Iterate::Chunks { mutable, from_back: true })
        }
        _ if among(REINTERPRETERS) => Method::Reinterpret,
        _ if mutable => Method::Unknown,
        ("into_iter" | "fuse", 0) => Method::Iterate(Iterate::Into),
        ("windows", 1) => Method::Iterate(Iterate::Windows),
        ("enumerate", 0) => Method::Iterate(Iterate::Enumerate),
        ("zip", 1) => Method::Iterate(Iterate::Zip),
        ("rev", 0) => Method::Iterate(Iterate::Reverse),
        ("skip", 1) => Method::Iterate(Iterate::Skip),
        ("step_by", 1) => Method::Iterate(Iterate::StepBy),
        ("take", 1) => Method::Iterate(Iterate::Take),
        ("walk_reordered", 1) => Method::Iterate(Iterate::Reordered),
        ("copied" | "cloned", 0) => Method::Iterate(Iterate::Copied),
        ("unwrap", 0) | ("expect", 1) => Method::Unwrap,
        ("to_string", 0) => Method::Print,
        ("position", 0) | ("len" | "capacity" | "count", 1..) => Method::Unknown,
        (_, 0) if is_size => Method::Size,
        _ if among(MEASURES) => Method::Measure,
        _ if among(FLOAT_METHODS) || among(PURE) => Method::Pure,
        _ if among(MUTATORS) => Method::Mutator,
        _ if among(PARSERS) => Method::Parse,
        _ if among(INTERIOR_WRITERS) => Method::Interior,
        _ if among(INSPECTORS) || super::matrices::is_inspector(&name) => Method::Inspect,
        _ => Method::Unknown,
    }
}

pub fn is_among(name: &Ident, names: &str) -> bool {
    let name = name.to_string();
    names.split(' ').any(|known| name == known)
}

/// Makes an iterator of an iterator, and runs no closure in doing so.
pub fn is_adaptor(name: &Ident, arguments: usize) -> bool {
    let names = [
        "enumerate rev copied cloned flatten cycle fuse peekable by_ref",
        "map filter filter_map flat_map inspect zip chain skip take step_by skip_while take_while \
            map_while",
        "scan",
    ];
    names.get(arguments).is_some_and(|names| is_among(name, names))
}

/// An iterator has it, and a type of the user's seldom does.
pub fn is_of_iterators(name: &Ident, arguments: usize) -> bool {
    is_adaptor(name, arguments) || is_among(name, CONSUMERS)
}

/// A macro of the standard library that prints or asserts.
pub fn is_standard_report(name: &Ident) -> bool {
    let names = "print println eprint eprintln assert assert_eq assert_ne debug_assert \
        debug_assert_eq debug_assert_ne";
    is_among(name, names)
}

/// A function of `std::iter`.
pub fn is_source(name: &Ident, arguments: usize) -> bool {
    let names = ["empty", "once repeat repeat_with from_fn", "zip repeat_n successors"];
    names.get(arguments).is_some_and(|names| is_among(name, names))
}

/// Its closure only says which elements go where, so that its result carries no derivative.
pub fn takes_criterion(name: &Ident) -> bool {
    is_among(
        name,
        "sort_by sort_unstable_by sort_by_key sort_unstable_by_key sort_by_cached_key retain",
    )
}

pub fn is_float_method(name: &Ident) -> bool {
    is_among(name, FLOAT_METHODS)
}

/// Only integers and text have it, so it has no twin.
pub fn is_for_discrete_data(name: &Ident) -> bool {
    let others = "abs_diff div_ceil isqrt ilog2 ilog10 count_ones leading_zeros trailing_zeros \
        is_multiple_of is_power_of_two next_power_of_two next_multiple_of unsigned_abs as_str trim push_str to_uppercase to_lowercase";
    let name = name.to_string();
    ["checked_", "wrapping_", "saturating_", "overflowing_"].iter().any(|it| name.starts_with(it))
        || others.split_whitespace().any(|known| known == name)
}

/// Its twin says how it takes its receiver, and its result's type does not depend on the context.
pub fn passes_gate(name: &Ident) -> bool {
    let copies = name == "clone" || name == "to_vec" || name == "to_owned";
    copies || !is_float_method(name) && !consumes(name) && classify(name, 0) != Method::Pure
}

/// Takes an element by value, where the others take a slice of them.
pub fn takes_element(name: &Ident) -> bool {
    let names =
        "push push_back push_front insert resize fill replace unwrap_or then_some entry_or_mut";
    is_among(name, names)
}

/// Takes its receiver by value, so that a shared borrow cannot stand in for it.
pub fn consumes(name: &Ident) -> bool {
    let name = name.to_string();
    let others = "try_into unwrap expect unwrap_or unwrap_or_default unwrap_or_else or xor ok_or ok \
        map map_or and_then count position rposition any all is_some_and is_none_or is_ok_and";
    name.starts_with("into") || others.split(' ').any(|known| known == name)
}

/// The runtime's stand-in for a free function of the standard library, and that function's module.
pub fn standard_function(name: &Ident, arguments: usize) -> Option<&'static str> {
    match (name.to_string().as_str(), arguments) {
        ("swap" | "replace", 2) | ("take", 1) => Some("mem"),
        ("identity", 1) => Some("convert"),
        ("black_box", 1) => Some("hint"),
        _ => None,
    }
}
