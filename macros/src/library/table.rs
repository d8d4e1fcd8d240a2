//! Each name that the macro knows, once, with all that it knows of it.

use super::End::{Back, Front};
use super::Fact::{self, *};
use super::Iterate::*;
use super::Method::{
    self, Inspect, Interior, Iterate, Measure, Mutator, Parse, Print, Pure, Reinterpret, Size,
    Unwrap,
};
use super::Receiver::{
    Arrays, Float, Integer as Int, Iterator as Iter, Option as Opt, Slice as Seq, Vec,
};
use super::Shape::{self, *};
use super::arrays::{Alias, Sort, Use::*};
use super::operators::{Arithmetic, Operator};
use super::{MacroKind, View, Wrapper};

macro_rules! table {
    ($($($name:ident)+: $($fact:expr),*;)*) => {
        /// Spelled as the item is.
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, clippy::enum_variant_names)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Name {
            $($($name,)+)*
            /// It is not in the table.
            Other,
        }

        impl Name {
            pub const ALL: &[Name] = &[$($(Name::$name,)+)*];

            pub fn text(self) -> &'static str {
                [$($(stringify!($name),)+)*].get(self as usize).map_or("_", |text| text)
            }

            pub fn facts(self) -> &'static [Fact] {
                match self {
                    $($(Name::$name)|+ => const { &[$($fact),*] },)*
                    Name::Other => &[],
                }
            }
        }
    };
}

const ROW: Shape = Shared(&Slice(&Item));
const ROW_MUT: Shape = Mutable(&Slice(&Item));
const CHUNK: Shape = Shared(&Array(&Item));
const CHUNK_MUT: Shape = Mutable(&Array(&Item));
const CHUNKS: Shape = Shared(&Slice(&Array(&Item)));
const CHUNKS_MUT: Shape = Mutable(&Slice(&Array(&Item)));
const TEST: Shape = Closure(&[Shared(&Item), Bool]);
const ARRAY: Option<Sort> = Some(Sort::Array);
const PARTS: Option<Sort> = Some(Sort::Parts);
const OPTION: Fact = Gives(Wrapper::Option);
const RESULT: Fact = Gives(Wrapper::Result);

const fn shows(view: View) -> Method {
    Method::View { view, mutable: false }
}

const fn lends(view: View) -> Method {
    Method::View { view, mutable: true }
}

const fn chunks(mutable: bool, from_back: bool) -> Method {
    Iterate(Chunks { mutable, from_back })
}

const fn operates(operator: Arithmetic) -> Fact {
    OperatorTrait(Operator::Arithmetic(operator))
}

const fn assigns(operator: Arithmetic) -> Fact {
    OperatorTrait(Operator::Assigning(operator))
}

table! {
    // Methods of numbers.
    recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan sinh cosh tanh abs: Does(Pure),
        On(Float, &[], This), OnArray(Reads, ARRAY), Ruled;
    powf log hypot: Does(Pure), On(Float, &[This], This), OnArray(Reads, ARRAY), Ruled;
    powi: Does(Pure), On(Float, &[Any], This), OnArray(Reads, ARRAY), Ruled;
    mul_add: Does(Pure), On(Float, &[This, This], This), Ruled;
    midpoint atan2 abs_sub copysign: Does(Pure), On(Float, &[This], This), Ruled;
    sin_cos: Does(Pure), On(Float, &[], Pair(&This, &This)), Piecewise, Ruled;
    asin acos atan to_degrees to_radians asinh acosh atanh fract next_up next_down: Does(Pure),
        On(Float, &[], This), Ruled;
    rem_euclid: Does(Pure), On(Float, &[This], This), On(Int, &[This], This), Ruled;
    div_euclid: Does(Pure), On(Float, &[This], This), On(Int, &[This], This), Piecewise, Ruled;
    max min: Recomputed, Does(Pure), On(Float, &[This], This), On(Int, &[This], This), ParallelConsumer,
        Piecewise, Ruled;
    clamp: Does(Pure), On(Float, &[This, This], This), On(Int, &[This, This], This),
        OnArray(Reads, ARRAY), Ruled;
    floor ceil round round_ties_even trunc signum: Does(Pure), On(Float, &[], This), Piecewise,
        Ruled;
    saturating_add saturating_sub saturating_mul wrapping_add wrapping_sub wrapping_mul:
        On(Int, &[This], This), Recomputed;
    div_ceil: On(Int, &[This], This), Discrete;
    pow: On(Int, &[Any], This), Ruled;
    classify is_nan is_finite is_infinite is_normal is_subnormal is_sign_positive is_sign_negative:
        Does(Measure), FloatTest;
    abs_diff isqrt ilog2 ilog10 count_ones leading_zeros trailing_zeros is_multiple_of
        is_power_of_two next_power_of_two next_multiple_of unsigned_abs as_str trim push_str
        to_uppercase to_lowercase: Discrete;
    to_bits to_ne_bytes to_le_bytes to_be_bytes to_int_unchecked as_ptr as_mut_ptr transmute
        transmute_copy: Does(Reinterpret);
    MIN MAX EPSILON INFINITY NEG_INFINITY NAN MIN_POSITIVE: FloatConstant;

    // Methods of slices.
    as_slice: With(0, shows(View::Whole)), On(Vec, &[], ROW), LooksAhead, OnArray(Reads, None),
        Ruled;
    as_slice_mut as_mut_slice: With(0, lends(View::Whole)), Ruled;
    as_ref: With(0, shows(View::Payload)), KeepsHandle, KeepsWrapper;
    as_deref: With(0, shows(View::Payload)), KeepsHandle;
    as_deref_mut as_mut: With(0, lends(View::Payload));
    get: With(1, shows(View::Get)), OPTION, Ruled;
    get_mut: With(1, lends(View::Get)), OPTION, Ruled;
    first: With(0, shows(View::First)), On(Seq, &[], Optional(&Shared(&Item))), OPTION, Ruled;
    front: With(0, shows(View::First)), Ruled;
    first_mut: With(0, lends(View::First)), OPTION, Ruled;
    front_mut: With(0, lends(View::First)), Ruled;
    last: With(0, shows(View::Last)), On(Seq, &[], Optional(&Shared(&Item))), Consumer, OPTION,
        OfSequence, Ruled;
    back: With(0, shows(View::Last)), Ruled;
    last_mut: With(0, lends(View::Last)), OPTION, Ruled;
    back_mut: With(0, lends(View::Last)), Ruled;
    split_first: With(0, shows(View::SplitFirst)),
        On(Seq, &[], Optional(&Pair(&Shared(&Item), &ROW))), OPTION;
    split_first_mut: With(0, lends(View::SplitFirst));
    split_last: With(0, shows(View::SplitLast)),
        On(Seq, &[], Optional(&Pair(&Shared(&Item), &ROW))), OPTION;
    split_last_mut: With(0, lends(View::SplitLast));
    split_at: With(1, shows(View::SplitAt)), On(Seq, &[Usize], Pair(&ROW, &ROW)),
        OnArray(Moves, ARRAY), Ruled;
    split_at_mut: With(1, lends(View::SplitAt)), On(Seq, &[Usize], Pair(&ROW_MUT, &ROW_MUT));
    first_chunk: With(0, shows(View::Chunk(Front))), On(Seq, &[], Optional(&CHUNK)), OPTION;
    first_chunk_mut: With(0, lends(View::Chunk(Front))), On(Seq, &[], Optional(&CHUNK_MUT)), OPTION;
    last_chunk: With(0, shows(View::Chunk(Back))), On(Seq, &[], Optional(&CHUNK)), OPTION;
    last_chunk_mut: With(0, lends(View::Chunk(Back))), On(Seq, &[], Optional(&CHUNK_MUT)), OPTION;
    split_first_chunk: With(0, shows(View::SplitChunk(Front))),
        On(Seq, &[], Optional(&Pair(&CHUNK, &ROW))), OPTION;
    split_first_chunk_mut: With(0, lends(View::SplitChunk(Front))),
        On(Seq, &[], Optional(&Pair(&CHUNK_MUT, &ROW_MUT))), OPTION;
    split_last_chunk: With(0, shows(View::SplitChunk(Back))),
        On(Seq, &[], Optional(&Pair(&ROW, &CHUNK))), OPTION;
    split_last_chunk_mut: With(0, lends(View::SplitChunk(Back))),
        On(Seq, &[], Optional(&Pair(&ROW_MUT, &CHUNK_MUT))), OPTION;
    as_chunks: With(0, shows(View::Chunks(Front))), On(Seq, &[], Pair(&CHUNKS, &ROW));
    as_chunks_mut: With(0, lends(View::Chunks(Front))), On(Seq, &[], Pair(&CHUNKS_MUT, &ROW_MUT));
    as_rchunks: With(0, shows(View::Chunks(Back))), On(Seq, &[], Pair(&ROW, &CHUNKS));
    as_rchunks_mut: With(0, lends(View::Chunks(Back))), On(Seq, &[], Pair(&ROW_MUT, &CHUNKS_MUT));
    as_flattened: With(0, shows(View::Flattened)), On(Arrays, &[], ROW);
    as_flattened_mut: With(0, lends(View::Flattened)), On(Arrays, &[], ROW_MUT);
    into_flattened: Does(Pure), Consumes, On(Arrays, &[], Vector(&Item)), Ruled;
    get_disjoint_mut: With(1, lends(View::Disjoint)), RESULT;
    iter: With(0, Iterate(Borrow { mutable: false })), On(Seq, &[], Items(&Shared(&Item)));
    indexed_iter: With(0, Iterate(Indexed { mutable: false }));
    chunks chunks_exact: With(1, chunks(false, false)), On(Seq, &[Usize], Items(&ROW));
    rchunks: With(1, chunks(false, true)), On(Seq, &[Usize], Items(&ROW));
    rchunks_exact: With(1, chunks(false, true));
    iter_mut: With(0, Iterate(Borrow { mutable: true })), On(Seq, &[], Items(&Mutable(&Item)));
    indexed_iter_mut: With(0, Iterate(Indexed { mutable: true }));
    chunks_mut chunks_exact_mut: With(1, chunks(true, false)), On(Seq, &[Usize], Items(&ROW_MUT));
    rchunks_mut rchunks_exact_mut: With(1, chunks(true, true));
    windows: With(1, Iterate(Windows)), On(Seq, &[Usize], Items(&ROW)), OnArray(Views, PARTS),
        Ruled;
    array_windows: With(0, Iterate(Windows)), On(Seq, &[], Items(&CHUNK));
    len: With(0, Measure), On(Seq, &[], Usize), LooksAhead, OnArray(Measures, None), Ruled;
    capacity: With(0, Measure);
    is_empty: Does(Measure), On(Seq, &[], Bool);
    to_vec: Does(Pure), On(Seq, &[], Vector(&Item)), GivesClones, OnArray(Reads, None), Ruled;
    fill: Does(Mutator), On(Seq, &[Item], Any), OnArray(Writes, None), Ruled, StoresClones,
        TakesElement;
    push: Does(Mutator), On(Vec, &[Item], Any), Ruled, TakesElement;
    insert: Does(Mutator), On(Vec, &[Usize, Item], Any), Ruled, TakesElement;
    resize: Does(Mutator), On(Vec, &[Usize, Item], Any), Ruled, StoresClones, TakesElement;
    pop: Does(Mutator), On(Vec, &[], Optional(&Item)), OPTION, Ruled;
    remove swap_remove: Does(Mutator), On(Vec, &[Usize], Item), Ruled;

    // Methods of iterators.
    into_iter: With(0, Iterate(Into)), On(Iter, &[], Items(&Item)), Everywhere, KeepsIndex;
    fuse: With(0, Iterate(Into)), On(Iter, &[], Items(&Item)), Adaptor(0);
    enumerate: With(0, Iterate(Enumerate)), On(Iter, &[], Items(&Pair(&Usize, &Item))), Adaptor(0),
        KeepsIndex, OfIterator;
    zip: With(1, Iterate(Zip)), On(Iter, &[Iterable(&Generic)], Items(&Pair(&Item, &Generic))),
        Adaptor(1), KeepsIndex, KeepsWrapper, Source(2);
    rev: With(0, Iterate(Reverse)), On(Iter, &[], Items(&Item)), Adaptor(0), LooksAhead, OfSequence;
    skip: With(1, Iterate(Skip)), On(Iter, &[Usize], Items(&Item)), Adaptor(1), KeepsIndex,
        OfSequence;
    step_by: With(1, Iterate(StepBy)), On(Iter, &[Usize], Items(&Item)), Adaptor(1), OfIterator;
    take: With(1, Iterate(Take)), Does(Mutator), On(Iter, &[Usize], Items(&Item)), Adaptor(1),
        OfSequence, Ruled, StandIn(1, Name::mem);
    copied: With(0, Iterate(Copied)), On(Iter, &[], Items(&Pointee)),
        On(Opt, &[], Optional(&Pointee)), Adaptor(0), KeepsIndex, KeepsWrapper, Ruled, ItemByItem;
    cloned: With(0, Iterate(Copied)), On(Iter, &[], Items(&Pointee)),
        On(Opt, &[], Optional(&Pointee)), Adaptor(0), GivesClones, KeepsIndex, KeepsWrapper, Ruled,
        ItemByItem;
    position: With(0, Method::Unknown), Does(Measure), Consumer, Consumes, OPTION, Stops;
    count: With(0, Measure), On(Iter, &[], Usize), Consumer, Consumes, ParallelConsumer;
    flatten: Adaptor(0), OnArray(Reads, ARRAY), Ruled, ItemByItem;
    cycle: Adaptor(0), LooksAhead, OfSequence;
    peekable by_ref: Adaptor(0), OfIterator;
    map: Does(Inspect), On(Iter, &[Closure(&[Item, Generic])], Items(&Generic)), Adaptor(1),
        Consumes, KeepsIndex, KeepsWrapper, OnArray(Reads, ARRAY), Ruled, ItemByItem;
    filter: On(Iter, &[TEST], Items(&Item)), Adaptor(1), KeepsWrapper, ItemByItem;
    filter_map: Adaptor(1), OfIterator, ItemByItem;
    flat_map map_while: Adaptor(1), OfIterator;
    inspect: Adaptor(1), ItemByItem;
    chain: On(Iter, &[Iterable(&Item)], Items(&Item)), Adaptor(1), OfSequence;
    skip_while take_while: On(Iter, &[TEST], Items(&Item)), Adaptor(1), OfIterator;
    scan: Adaptor(2), OfSequence;
    sum product: On(Iter, &[], Generic), Consumer, Drains, OfSequence, OnArray(Reads, None),
        ParallelConsumer, Ruled;
    collect: On(Iter, &[], Generic), Consumer, OfIterator, ParallelConsumer;
    for_each: On(Iter, &[Closure(&[Item, Any])], Any), Consumer, OfSequence, OnArray(Reads, None),
        ParallelConsumer, Ruled;
    fold: On(Iter, &[Generic, Closure(&[Generic, Item, Generic])], Generic), Consumer, OfSequence,
        OnArray(Reads, None), Ruled;
    rfold: Consumer, LooksAhead, OfIterator;
    try_fold: Consumer, OfIterator, Stops;
    try_for_each: Consumer, OfIterator, ParallelConsumer, Stops;
    unzip partition: Consumer, OfSequence, ParallelConsumer;
    reduce: Consumer, OPTION, OfSequence, ParallelConsumer, Ruled;
    max_by min_by max_by_key min_by_key: Consumer, OPTION, OfIterator, ParallelConsumer;
    next: Consumer, OPTION, OfSequence, Ruled, Stops;
    next_back: Consumer, LooksAhead, OPTION, OfIterator, Ruled, Stops;
    nth find_map: Consumer, OPTION, OfIterator, Stops;
    find: Consumer, OPTION, OfSequence, Stops;
    rfind: Consumer, LooksAhead, OPTION, OfIterator, Stops;
    any all: Does(Measure), Consumer, Consumes, ParallelConsumer, Stops;
    nth_back size_hint remainder peek_mut next_if_eq: LooksAhead;
    rposition: Does(Measure), Consumes, LooksAhead;

    // Rayon, and the parallel methods of ndarray.
    par_iter into_par_iter par_chunks par_chunks_exact par_windows par_iter_mut par_chunks_mut
        par_chunks_exact_mut par_rchunks par_rchunks_mut par_bridge par_drain: ParallelSource;
    flat_map_iter flatten_iter: ItemByItem;
    reduce_with try_reduce try_reduce_with for_each_init for_each_with try_for_each_init
        try_for_each_with collect_into_vec unzip_into_vecs partition_map: ParallelConsumer;
    find_any find_first find_last find_map_any find_map_first find_map_last position_any
        position_first position_last: ParallelConsumer, Stops;
    fold_with map_init map_with par_azip rayon par_extend par_sort_by par_sort_by_cached_key
        par_sort_by_key with_max_len with_min_len zip_eq:;
    par_map_inplace: ParallelForm(Name::map_inplace), Distinctive, OnArray(Writes, None);
    par_mapv_inplace: ParallelForm(Name::mapv_inplace), Distinctive, OnArray(Writes, None);
    par_for_each: ParallelForm(Name::for_each);
    par_fold: ParallelForm(Name::fold);
    par_map_collect: ParallelForm(Name::map_collect);
    par_map_assign_into: ParallelForm(Name::map_assign_into);
    parallel_loop0: ParallelLoop(0), TakesTwins;
    parallel_loop1: ParallelLoop(1), TakesTwins;
    parallel_loop2: ParallelLoop(2), TakesTwins;
    parallel_loop3: ParallelLoop(3), TakesTwins;
    parallel_loop4: ParallelLoop(4), TakesTwins;
    parallel_loop5: ParallelLoop(5), TakesTwins;
    parallel_loop6: ParallelLoop(6), TakesTwins;

    // Methods and variants of `Option` and `Result`.
    unwrap: With(0, Unwrap), On(Opt, &[], Item), Consumes, KeepsHandle, Opens;
    expect: With(1, Unwrap), On(Opt, &[Any], Item), Consumes, KeepsHandle, Opens;
    unwrap_or: Does(Pure), On(Opt, &[Item], Item), Consumes, Opens, Ruled, TakesElement;
    then checked_sub peek next_if Some None: OPTION;
    then_some: Does(Pure), OPTION, Ruled, TakesElement;
    ok: Does(Pure), Consumes, OPTION, Ruled;
    ok_or: Does(Pure), Consumes, Opens, RESULT, Ruled;
    ok_or_else: Opens, RESULT;
    map_err Ok Err: RESULT;
    try_into: Does(Pure), Consumes, Everywhere, RESULT, Ruled;
    Continue Break: Gives(Wrapper::ControlFlow);
    and_then: Does(Inspect), Consumes, KeepsWrapper, Opens, Ruled;
    or xor: Does(Pure), Consumes, KeepsWrapper, Opens, Ruled;
    or_else: KeepsWrapper, Opens;
    unwrap_or_else: Does(Inspect), Consumes, Opens;
    unwrap_or_default: Does(Pure), Consumes, Opens, Ruled;
    map_or: Does(Inspect), Consumes, Opens, Ruled;
    map_or_else: Opens;

    // Other methods of the standard library.
    to_string: With(0, Print);
    contains starts_with ends_with partial_cmp total_cmp cmp eq ne lt le gt ge partition_point
        binary_search_by is_some is_none is_ok is_err is_sorted is_sorted_by contains_key:
        Does(Measure);
    is_some_and is_none_or is_ok_and: Does(Measure), Consumes;
    clone: Does(Pure), Everywhere, GivesClones, KeepsHandle, OnArray(Reads, ARRAY), Ruled;
    to_owned: Does(Pure), Everywhere, GivesClones, OnArray(Reads, ARRAY), Ruled;
    repeat: Does(Pure), GivesClones, Ruled, RuledConstructor, Source(1);
    concat: Does(Pure), GivesClones, Ruled;
    into: Does(Pure), Everywhere, Ruled;
    from: Does(Pure), ArrayConstructor, Ruled;
    try_from into_boxed_slice into_vec into_collected into_materialised into_stepper into_passed into_plain
        into_occupied into_mapped_array into_listed_entries: Does(Pure), Ruled;
    from_walk from_walk_into: Does(Pure), MakesArray, Ruled;
    clear truncate reserve reserve_exact shrink_to_fit split_off append extend reverse rotate_left
        rotate_right copy_from_slice swap_with_slice copy_within drain pop_back pop_front
        walk_stored: Does(Mutator), Ruled;
    extend_from_slice extend_from_within clone_from_slice: Does(Mutator), Ruled, StoresClones;
    clone_from: Does(Mutator), Everywhere, Ruled, StoresClones;
    swap: Does(Mutator), Ruled, StandIn(2, Name::mem);
    replace: Does(Mutator), Ruled, StandIn(2, Name::mem), TakesElement;
    sort_by sort_unstable_by sort_by_key sort_unstable_by_key sort_by_cached_key retain:
        Does(Mutator), Ruled, TakesCriterion;
    select_nth_unstable_by select_nth_unstable_by_key: With(2, Mutator), Partitions, Ruled,
        TakesCriterion;
    push_back push_front: Does(Mutator), Ruled, TakesElement;
    put_result: Does(Mutator);
    parse bytes chars as_bytes into_bytes char_indices: Does(Parse);
    lock try_lock set store send fetch_add get_or_init: Does(Interior);
    write: Does(Interior), Macro(MacroKind::Write);
    split join listed_keys: Does(Inspect);
    listed_entries keys values: Does(Inspect), Ruled;
    entry_or_mut: Ruled, TakesElement;
    select: GivesClones, OnArray(Reads, ARRAY), Ruled, RuledConstructor;
    assign: OnArray(Writes, None), Ruled, StoresClones;

    // Functions.
    empty: Maker, Source(0);
    once repeat_with: Source(1);
    from_fn: Ruled, RuledConstructor, Source(1);
    repeat_n successors: Source(2);
    identity: Maker, StandIn(1, Name::convert);
    black_box: StandIn(1, Name::hint);
    new: Maker, Ruled, RuledConstructor;
    default zero one epsilon infinity neg_infinity nan max_value min_value min_positive_value:
        Maker;
    zeros ones: ArrayConstructor, Maker;
    with_column with_scalar_column with_slope with_slopes with_value: OfLanes;
    root fixed_point parallel_sum: TakesTwins;
    grad value_and_grad jvp: EntryPoint, Nests;
    vjp pullback grad_into jacobian jacobian_into hvp hessian check check_with: EntryPoint;

    // The casts of num-traits to integers.
    to_usize to_isize to_u8 to_u16 to_u32 to_u64 to_u128 to_i8 to_i16 to_i32 to_i64 to_i128:
        With(0, Size), OPTION;

    // ndarray.
    walk_reordered: With(1, Iterate(Reordered));
    nrows ncols ndim dim: With(0, Size), OnArray(Measures, None);
    raw_dim len_of is_standard_layout stride_of walk_to_map walk_to_fold walk_to_convert
        walk_to_update walk_to_accumulate walk_to_map_axis walk_outline walk_outline_of_parts:
        Distinctive, OnArray(Measures, None);
    shape: OnArray(Measures, None), Ruled;
    strides is_all_nan is_any_nan is_all_infinite is_any_infinite: OnArray(Measures, None);
    is_square: Does(Inspect), OnArray(Measures, None);
    mapv mapv_into mapv_into_any map_axis fold_axis: Distinctive, OnArray(Reads, ARRAY);
    sum_axis mean_axis product_axis var_axis std_axis to_shape as_standard_layout flatten_with_order
        into_shape_clone into_flat: Distinctive, OnArray(Reads, ARRAY), Ruled;
    dot broadcast into_owned triu tril diff cumprod pow2: OnArray(Reads, ARRAY), Ruled;
    as_slice_memory_order to_slice_memory_order assign_to walk_shared: Distinctive,
        OnArray(Reads, None), Ruled;
    mean var to_slice: OnArray(Reads, None), Ruled;
    std: OnArray(Reads, None), Ruled, StandardCrate;
    mapv_inplace map_inplace zip_mut_with accumulate_axis_inplace: Distinctive,
        OnArray(Writes, None);
    invert_axis swap_axes push_row push_column: Distinctive, OnArray(Writes, None), Ruled;
    scaled_add: OnArray(Writes, None), Ruled;
    map_axis_mut: Distinctive, OnArray(Writes, ARRAY);
    map_mut: OnArray(Writes, ARRAY);
    slice_each_axis: Distinctive, OnArray(Views, ARRAY), Ruled, TakesCriterion;
    index_axis slice_axis: Distinctive, OnArray(Views, ARRAY), Ruled;
    view t row column slice diag: OnArray(Views, ARRAY), Ruled;
    outer_iter axis_iter axis_chunks_iter exact_chunks windows_with_stride axis_windows
        axis_windows_with_stride: Distinctive, OnArray(Views, PARTS), Ruled;
    rows columns lanes: OnArray(Views, PARTS), Ruled;
    slice_each_axis_mut: Distinctive, OnArray(Lends, ARRAY), Ruled, TakesCriterion;
    index_axis_mut slice_axis_mut multi_slice_mut: Distinctive, OnArray(Lends, ARRAY), Ruled;
    view_mut row_mut column_mut: LendsBlock, OnArray(Lends, ARRAY), Ruled;
    slice_mut diag_mut: OnArray(Lends, ARRAY), Ruled;
    outer_iter_mut axis_iter_mut axis_chunks_iter_mut exact_chunks_mut lanes_mut: Distinctive,
        OnArray(Lends, PARTS), Ruled;
    rows_mut columns_mut: Distinctive, LendsBlock, OnArray(Lends, PARTS), Ruled;
    insert_axis remove_axis slice_move slice_axis_move index_axis_move reversed_axes permuted_axes
        into_diag: Distinctive, OnArray(Moves, ARRAY), Ruled;
    into_dyn squeeze reborrow: OnArray(Moves, ARRAY), Ruled;
    into_shape_with_order into_dimensionality: Distinctive, OnArray(Reshapes, ARRAY), Ruled;
    into_shape: OnArray(Reshapes, ARRAY), Ruled;
    arr0 arr1 arr2 arr3 aview1 aview2 aview_mut1: ArrayFunction(1, None);
    concatenate stack meshgrid: ArrayFunction(2, None);
    kron: ArrayFunction(2, Some(Name::linalg));
    general_mat_mul general_mat_vec_mul: ArrayFunction(5, Some(Name::linalg));
    from_shape_vec from_diag_elem: MakesArray, Ruled;
    from_shape_fn from_shape_simple_fn: MakesArray;
    from_vec: ArrayConstructor, Ruled, RuledConstructor;
    from_iter: ArrayConstructor, Drains, Ruled;
    from_elem from_shape from_diag linspace range: ArrayConstructor, Ruled;
    eye: ArrayConstructor;
    fold_while:;
    into_inner is_done: Ruled;
    Array Array0 Array1 Array2 Array3 Array4 Array5 Array6 ArrayD ArcArray ArcArray1 ArcArray2:
        ArrayType(Alias::Owned);
    CowArray: ArrayType(Alias::Cow);
    ArrayView ArrayView0 ArrayView1 ArrayView2 ArrayView3 ArrayView4 ArrayView5 ArrayView6
        ArrayViewD: ArrayType(Alias::View);
    ArrayViewMut ArrayViewMut0 ArrayViewMut1 ArrayViewMut2 ArrayViewMut3 ArrayViewMut4 ArrayViewMut5
        ArrayViewMut6 ArrayViewMutD: ArrayType(Alias::ViewMut);
    ArrayRef ArrayRef0 ArrayRef1 ArrayRef2 ArrayRef3 ArrayRef4 ArrayRef5 ArrayRef6 ArrayRefD:
        ArrayType(Alias::Ref);
    ArrayBase: ArrayType(Alias::Base);
    Dimension RemoveAxis IntoDimension ShapeBuilder: ShapeBound;

    // nalgebra.
    coords: Overlaps;
    fixed_columns_mut fixed_rows_mut fixed_view_mut: LendsBlock, Ruled;
    row_iter_mut: With(0, Iterate(Lines { by_rows: true }));
    column_iter_mut: With(0, Iterate(Lines { by_rows: false }));
    inverse_mut append_rotation_mut append_translation_mut renormalize renormalize_fast
        set_scaling: Does(Mutator), Ruled;
    new_normalize new_unchecked try_new new_translation from_angle from_cos_sin_unchecked
        from_complex from_rotation_matrix from_matrix_unchecked rotation_between
        scaled_rotation_between rotation_between_axis from_parts from_real from_imag from_vector
        from_scaled_axis from_axis_angle from_euler_angles from_quaternion face_towards look_at_lh
        look_at_rh from_isometry rotation translation from_slice from_homogeneous new_scaling
        new_nonuniform_scaling new_rotation from_euler: Ruled, RuledConstructor;
    amax amin: Does(Pure), Ruled;
    imax imin iamax iamin iamax_full: With(0, Size);
    is_identity is_invertible is_orthogonal: Does(Inspect);
    from_iterator: Drains, Ruled, RuledConstructor;
    from_element from_diagonal from_diagonal_element from_column_slice from_row_slice
        from_columns from_rows: Ruled, RuledConstructor;
    DVector RowDVector DMatrix: DynamicMatrix;
    Dim DimName: ShapeBound;
    Allocator OMatrix OVector:;
    shape_generic: With(0, Size);
    zeros_generic identity_generic: Maker;
    add_scalar cast cholesky clone_owned column_iter column_mean column_sum component_div
        component_mul copy_from cross cross_matrix determinant diagonal fill_column fill_diagonal
        fill_row fixed_columns fixed_rows fixed_view
        inverse l lerp ln_determinant lower_triangle lu magnitude magnitude_squared norm_squared
        normalize perp row_iter row_mean row_sum set_column set_row solve solve_lower_triangular
        solve_upper_triangular swap_columns swap_rows to_homogeneous to_scalar tr_mul transpose
        try_inverse try_normalize unpack upper_triangle xy xyz zip_map: Ruled;
    full_piv_lu kronecker lp_norm metric_distance pseudo_inverse q qr r recompose singular_values svd
        symmetric_eigen symmetric_eigenvalues tr_solve_lower_triangular tr_solve_upper_triangular
        unpack_r variance angle: Ruled;
    add_scalar_mut axpy component_div_assign component_mul_assign gemm gemv normalize_mut scale_mut
        set_diagonal try_inverse_mut unscale_mut: Does(Mutator), Ruled;
    trace: Macro(MacroKind::Report), Ruled;

    // glam.
    cmpeq cmpge cmpgt cmple cmplt cmpne: With(1, Size);
    from_angle_translation from_array from_cols from_cols_array from_cols_array_2d from_mat2
        from_mat2_translation from_mat3 from_mat3_translation from_quat from_rotation_arc
        from_rotation_translation from_rotation_x from_rotation_y from_rotation_z from_scale
        from_scale_angle_translation from_scale_rotation_translation from_translation from_vec4
        from_xyzw look_to_rh perspective_lh perspective_rh perspective_rh_gl splat: Ruled,
        RuledConstructor;

    // Other methods that have rules.
    arg as_slice_memory_order_mut call collapse_axis conj convert entry_or_default_mut expf fdiv
        field finv first_key_value from_f32 from_f64 index_axis_inplace insert_axis_inplace
        into_raw_vec into_raw_vec_and_offset into_scalar into_shared into_values inv l1_norm
        last_key_value mark norm norm_sqr permute_axes powc powu reverse_axes scale
        slice_axis_inplace slice_collapse to_f32 to_f64 to_polar to_shared unscale walk_copied:
        Ruled;
    cis from_polar: Ruled, RuledConstructor;

    // rand_distr and smallvec.
    new_inclusive from_buf: Ruled, RuledConstructor;
    random random_range sample: Draws;
    smallvec:;

    // Macros.
    print println eprint eprintln assert assert_eq assert_ne debug_assert debug_assert_eq
        debug_assert_ne: Macro(MacroKind::Report), StandardReport;
    vec: Macro(MacroKind::List);
    debug info warn error abs_diff_eq abs_diff_ne relative_eq relative_ne ulps_eq ulps_ne:
        Macro(MacroKind::Report);
    panic unreachable todo unimplemented: Macro(MacroKind::Panic);
    format format_args: Macro(MacroKind::Format);
    writeln: Macro(MacroKind::Write);
    dbg: Macro(MacroKind::Debug);
    array: Macro(MacroKind::Array);
    s: Macro(MacroKind::Slices(0));
    dvector point matrix dmatrix: Macro(MacroKind::Matrix(0));
    vector: Macro(MacroKind::Matrix(0)), Overlaps;

    // Crates, types and traits.
    core alloc: StandardCrate;
    u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize bool char: Integer;
    Vec Option Result VecDeque: Container, Forwarded;
    Box Rc Arc: Container, Forwarded, Pointer;
    HashMap BTreeMap: Container, Forwarded, Map;
    HashSet BTreeSet Range RangeInclusive: Container;
    String: Forwarded, StandardType;
    Cell RefCell Mutex Duration: StandardType;
    Float: FloatBound, PlainBound;
    FloatCore Real NdFloat RealField: FloatBound;
    Iterator: IteratorBound, Twins(Name::next);
    IntoIterator ExactSizeIterator: WithoutTwins, IteratorBound;
    DoubleEndedIterator: IteratorBound, Twins(Name::next_back);
    Sized Differentiable: PlainBound;
    Copy Debug Default PartialEq PartialOrd Send Sync: WithoutTwins, PlainBound;
    Clone: PlainBound, Twins(Name::clone);
    Display LowerExp UpperExp Eq Ord Hash Drop Error Deref DerefMut AsRef AsMut Borrow BorrowMut
        FusedIterator FromIterator Extend FromStr TryFrom Into Zero One Serialize Deserialize:
        WithoutTwins;
    Add: Twins(Name::add), operates(Arithmetic::Add);
    AddAssign: Twins(Name::add_assign), assigns(Arithmetic::Add);
    Sub: Twins(Name::sub), operates(Arithmetic::Sub);
    SubAssign: Twins(Name::sub_assign), assigns(Arithmetic::Sub);
    Mul: Twins(Name::mul), operates(Arithmetic::Mul);
    MulAssign: Twins(Name::mul_assign), assigns(Arithmetic::Mul);
    Div: Twins(Name::div), operates(Arithmetic::Div);
    DivAssign: Twins(Name::div_assign), assigns(Arithmetic::Div);
    Rem: Twins(Name::rem), operates(Arithmetic::Rem);
    RemAssign: Twins(Name::rem_assign), assigns(Arithmetic::Rem);
    BitXor: Twins(Name::bitxor), operates(Arithmetic::BitXor);
    BitXorAssign: Twins(Name::bitxor_assign), assigns(Arithmetic::BitXor);
    BitAnd: Twins(Name::bitand), operates(Arithmetic::BitAnd);
    BitAndAssign: Twins(Name::bitand_assign), assigns(Arithmetic::BitAnd);
    BitOr: Twins(Name::bitor), operates(Arithmetic::BitOr);
    BitOrAssign: Twins(Name::bitor_assign), assigns(Arithmetic::BitOr);
    Shl: Twins(Name::shl), operates(Arithmetic::Shl);
    ShlAssign: Twins(Name::shl_assign), assigns(Arithmetic::Shl);
    Shr: Twins(Name::shr), operates(Arithmetic::Shr);
    ShrAssign: Twins(Name::shr_assign), assigns(Arithmetic::Shr);
    Neg: Twins(Name::neg), operates(Arithmetic::Neg);
    Not: Twins(Name::not), operates(Arithmetic::Not);
    Sum: Twins(Name::sum);
    Product: Twins(Name::product);
    From: Twins(Name::from);
    Index: Twins(Name::index);
    IndexMut: Twins(Name::index_mut);
    Complex Complex32 Complex64 C C32 C64 c32 c64: ComplexType;

    // Names that a pass only tells apart.
    Axis ControlFlow Elem Fn FromPrimitive IntoIter Item Num NumOps Output Write Zip __pb_room __private add
        add_assign allow and and_broadcast and_modify azip bf16 bitand bitand_assign bitor
        bitor_assign bitxor bitxor_assign borrow_mut cfg checkpoint_loop collected consts dedup
        dedup_by dedup_by_key differentiable div div_assign doc drop entry f16 f32 f64 fill_with
        finish get_or_insert get_or_insert_with hidden hint index index_mut indexed
        indices indices_of inline linalg map_assign_into map_collect matches mem mul mul_assign
        nalgebra neg not or_default or_insert or_insert_with paced rem rem_assign replace_with
        resize_with retain_mut shl shl_assign shr shr_assign stop_gradient str sub sub_assign
        target_feature test thread_local update values_mut with_capacity joined step_towards
        boxed_items constant_steps:;
}
