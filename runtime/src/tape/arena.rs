//! An append-only arena whose chunks are pooled per thread.
//!
//! The code is `unsafe` because records of many types share one buffer, which is what makes a call
//! to a small helper cheap.

use super::aside::{aside, rarely};
use super::frozen::Frozen;
use super::refusal::Refusal;
use super::second_partials::SecondPartials;
use super::snapshots::Snapshots;
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::cell::{Cell, RefCell, UnsafeCell};
use core::mem::{self, ManuallyDrop, MaybeUninit};
use core::ops::Range;
use core::{ptr, slice};

/// The unit of allocation, aligned for any record.
type Word = MaybeUninit<u128>;

const INLINE_WORDS: usize = 128;
const FIRST_CHUNK_WORDS: usize = 1 << 12;
/// A stack of records that outgrows this gets memory of its own, and leaves no more copies behind.
const LONG_STACK_WORDS: usize = 1 << 12;
/// Below this many bytes, copying is quicker than looking for an earlier copy.
const SMALLEST_REMEMBERED: usize = 512;
/// Up to this many, a call would take longer than the copy.
const LONGEST_UNROLLED: usize = 64;

thread_local! {
    static POOL: Cell<Memory> = Cell::default();
}

#[derive(Default)]
pub(super) struct Memory {
    /// Only the spare capacity of each vector is used.
    chunks: Vec<Vec<Word>>,
    /// As `chunks`. Each holds one long stack of records, and grows with it.
    stacks: Vec<Vec<Word>>,
    stacks_used: usize,
    snapshots: Snapshots,
    #[cfg(feature = "rayon")]
    pub(super) helpers: Option<Box<super::helpers::Helpers>>,
}

impl Memory {
    fn forget(&mut self) {
        self.stacks_used = 0;
        self.snapshots.forget();
        #[cfg(feature = "rayon")]
        self.helpers.iter_mut().for_each(|helpers| helpers.forget());
    }
}

/// A link in the list of what has to be dropped. It and its value lie in a chunk.
struct Owned {
    value: *mut dyn Any,
    earlier: *const Owned,
}

/// A float, which the tape compares and reuses as bytes. Other crates cannot name it.
///
/// # Safety
/// It has no padding, and any bits make one.
pub unsafe trait Bitwise: Copy {}

macro_rules! bitwise {
    ($($float:ty),*) => {$(
        // SAFETY: that holds of every float.
        unsafe impl Bitwise for $float {}
    )*};
}
bitwise!(f32, f64);
#[cfg(feature = "half")]
bitwise!(half::f16, half::bf16);

/// Serves one forward sweep and any number of reverse sweeps.
pub struct Tape {
    next: Cell<*mut Word>,
    free: Cell<usize>,
    pub(super) memory: RefCell<Memory>,
    chunks_used: Cell<usize>,
    pub(super) frozen: Frozen,
    pub(super) second_partials: SecondPartials,
    /// The latest solution through which a tangent could not be pushed.
    pub(crate) refusal: Cell<Option<Refusal>>,
    /// Room on the stack, so that a function without loops never reaches the heap.
    inline: UnsafeCell<MaybeUninit<[Word; INLINE_WORDS]>>,
    inline_used: Cell<usize>,
    /// The latest of the values that need dropping.
    owned: Cell<*const Owned>,
    /// How many checkpointed calls it lies in.
    pub(crate) level: u8,
    /// It serves the threads of parallel loops.
    #[cfg(feature = "rayon")]
    pub(super) is_helper: bool,
    /// Its loops are blocks of a longer one, which other tapes share.
    #[cfg(feature = "rayon")]
    pub(crate) reads_a_part: Cell<bool>,
    /// A parallel sum of fewer terms keeps its record, which is likely smaller than its gradient.
    #[cfg(feature = "rayon")]
    pub(crate) few_terms: Cell<usize>,
    /// That of the last loop, for the next. `clear` takes it, so that no drop recurses.
    pub(super) inner: ManuallyDrop<Cell<Option<Box<Tape>>>>,
}

impl Default for Tape {
    #[inline]
    fn default() -> Self {
        Tape {
            next: Cell::new(ptr::dangling_mut()),
            free: Cell::new(0),
            memory: RefCell::default(),
            chunks_used: Cell::new(0),
            frozen: Frozen::default(),
            second_partials: SecondPartials::default(),
            refusal: Cell::new(None),
            inline: UnsafeCell::new(MaybeUninit::uninit()),
            inline_used: Cell::new(0),
            owned: Cell::new(ptr::null()),
            level: 0,
            #[cfg(feature = "rayon")]
            is_helper: false,
            #[cfg(feature = "rayon")]
            reads_a_part: Cell::new(false),
            #[cfg(feature = "rayon")]
            few_terms: Cell::new(0),
            inner: ManuallyDrop::default(),
        }
    }
}

#[inline]
fn words_for<T>(count: usize) -> usize {
    const { assert!(align_of::<T>() <= align_of::<Word>()) };
    count.checked_mul(size_of::<T>()).expect("the tape is too long").div_ceil(size_of::<Word>())
}

impl Tape {
    #[inline]
    #[allow(clippy::mut_from_ref)] // Each call hands out other memory.
    pub(crate) fn reserve<T: Copy>(&self, count: usize) -> &mut [MaybeUninit<T>] {
        let words = words_for::<T>(count);
        let start = if words == 0 {
            ptr::dangling_mut()
        } else if words <= self.free.get() {
            self.advance(words)
        } else if words <= INLINE_WORDS - self.inline_used.get() {
            let used = self.inline_used.replace(self.inline_used.get() + words);
            self.inline.get().cast::<Word>().wrapping_add(used)
        } else {
            rarely(move || self.start_chunk(words));
            self.advance(words)
        };
        // SAFETY: the words lie in a chunk or in `inline`, neither of which moves while `self` is
        // borrowed. They are aligned for `T`, and the tape has moved past them.
        unsafe { slice::from_raw_parts_mut(start.cast(), count) }
    }

    /// Room for at least `least` more records after those of `full`, which it takes over.
    ///
    /// # Safety
    ///
    /// `full` is all that one call of this method or of `reserve` gave, or is empty.
    #[allow(clippy::mut_from_ref)] // As in `reserve`.
    pub(super) unsafe fn grow<T: Copy>(
        &self,
        full: *mut [MaybeUninit<T>],
        least: usize,
    ) -> &mut [MaybeUninit<T>] {
        let (count, start) = (full.len(), full.cast::<Word>());
        if words_for::<T>(count) < LONG_STACK_WORDS {
            let slots = self.reserve(count + count.max(least));
            // SAFETY: the caller has given `full` up, and it is still on the tape.
            slots[..count].copy_from_slice(unsafe { &*full });
            return slots;
        }
        let (used, wanted) = (words_for::<T>(count), words_for::<T>(count + least.max(count / 2)));
        let Memory { stacks, stacks_used, .. } = &mut *self.memory.borrow_mut();
        let own = stacks[..*stacks_used].iter().rposition(|stack| stack.as_ptr() == start);
        if own.is_none() {
            *stacks_used += 1;
            stacks.resize_with(stacks.len().max(*stacks_used), Vec::new);
        }
        let stack = &mut stacks[own.unwrap_or(*stacks_used - 1)];
        // SAFETY: a `Word` need not be initialised. A stack was lent as `full` alone, so nothing
        // points into it when it moves. Any other `full` lies in a chunk.
        unsafe {
            stack.set_len(if own.is_some() { used } else { 0 });
            stack.reserve_exact(wanted - stack.len());
            if own.is_none() {
                stack
                    .as_mut_ptr()
                    .cast::<MaybeUninit<T>>()
                    .copy_from_nonoverlapping(full.cast(), count);
            }
            let room = stack.capacity() * size_of::<Word>() / size_of::<T>();
            slice::from_raw_parts_mut(stack.as_mut_ptr().cast(), room)
        }
    }

    #[inline(always)]
    fn advance(&self, words: usize) -> *mut Word {
        self.free.set(self.free.get() - words);
        self.next.replace(self.next.get().wrapping_add(words))
    }

    #[cfg(any(feature = "nalgebra", feature = "ndarray"))]
    #[inline]
    pub(crate) fn collect<T: Copy>(&self, values: impl ExactSizeIterator<Item = T>) -> &[T] {
        let slots = self.reserve(values.len());
        let written = slots.iter_mut().zip(values).map(|(slot, value)| slot.write(value)).count();
        // SAFETY: that many slots have just been written.
        unsafe { slots[..written].assume_init_ref() }
    }

    #[inline]
    pub(crate) fn copy<T: Copy>(&self, items: &[T]) -> &[T] {
        self.reserve(items.len()).write_copy_of_slice(items)
    }

    /// Moves `value` to the tape.
    #[inline]
    pub fn keep<T: Copy>(&self, value: T) -> &T {
        self.reserve(1)[0].write(value)
    }

    /// As [`Self::keep`], for any value.
    #[inline]
    pub fn own<T: 'static>(&self, value: T) -> &T {
        if align_of::<T>() > align_of::<Word>() {
            // SAFETY: the box stays where it is, unchanged, for as long as the tape does.
            return unsafe { &*self.place_owned(Box::new(value)) }.as_ref();
        }
        let value =
            if mem::needs_drop::<T>() { self.place_owned(value) } else { self.place(value) };
        // SAFETY: the same holds of the value.
        unsafe { &*value }
    }

    /// As [`Self::own`], for a value whose type the user has chosen.
    #[inline]
    #[track_caller]
    pub fn own_foreign<T: 'static>(&self, value: T) -> &T {
        #[cfg(feature = "rayon")]
        self.expect_sendable::<T>();
        self.own(value)
    }

    #[inline]
    fn place<T>(&self, value: T) -> *mut T {
        assert!(align_of::<T>() <= align_of::<Word>());
        let words = self.reserve::<Word>(size_of::<T>().div_ceil(size_of::<Word>()));
        let address = words.as_mut_ptr().cast::<T>();
        // SAFETY: the words are enough for a `T`, aligned for it, and handed out once.
        unsafe { address.write(value) };
        address
    }

    fn place_owned<T: 'static>(&self, value: T) -> *mut T {
        self.make_room_in_chunk(
            size_of::<T>().div_ceil(size_of::<Word>())
                + size_of::<Owned>().div_ceil(size_of::<Word>()),
        );
        let value = self.place(value);
        self.owned.set(self.place(Owned { value, earlier: self.owned.get() }));
        value
    }

    /// Drops what it owns, the latest first.
    #[inline]
    fn drop_owned(&mut self) {
        while !self.owned.get().is_null() {
            // SAFETY: each link is in a chunk that is still in use, and is taken off the list once.
            unsafe {
                let Owned { value, earlier } = self.owned.get().read();
                self.owned.set(earlier);
                value.drop_in_place();
            }
        }
    }

    /// For what the tape itself points at, which must not lie in `inline`, since that moves with it.
    pub(super) fn make_room_in_chunk(&self, words: usize) {
        if words > self.free.get() {
            self.start_chunk(words);
        }
    }

    /// A copy of `items`. An earlier copy of the same address serves again if it has the same
    /// bits, so data that does not change is on the tape once, however many calls read it.
    #[inline(always)]
    pub(crate) fn snapshot<F: Bitwise>(&self, items: &[F]) -> &[F] {
        let Range { start, end } = items.as_ptr_range();
        if self.frozen.covers_early(start.addr()..end.addr()) {
            // SAFETY: frozen memory stays borrowed for as long as the tape can be.
            unsafe { slice::from_raw_parts(start, items.len()) }
        } else if size_of_val(items) <= LONGEST_UNROLLED {
            let copy = self.reserve(items.len());
            // A loop that the optimiser cannot make a call of `memcpy`, which takes longer.
            #[allow(clippy::needless_range_loop)]
            for at in 0..LONGEST_UNROLLED / size_of::<F>() {
                let Some(&item) = items.get(at) else { break };
                copy[at].write(item);
            }
            // SAFETY: the loop has written all of it.
            unsafe { copy.assume_init_ref() }
        } else {
            aside(move || self.shared_snapshot(items))
        }
    }

    fn shared_snapshot<F: Bitwise>(&self, items: &[F]) -> &[F] {
        if size_of_val(items) < SMALLEST_REMEMBERED {
            return self.copy(items);
        }
        let source = bytes(items);
        let Range { start, end } = source.as_ptr_range();
        if self.frozen.covers_late(start.addr()..end.addr()) {
            // SAFETY: frozen memory stays borrowed for as long as the tape can be.
            return unsafe { slice::from_raw_parts(items.as_ptr(), items.len()) };
        }
        let earlier = self.memory.borrow().snapshots.latest(source.as_ptr().addr());
        // SAFETY: an entry points at a finished copy on this tape, which is never written again.
        let earlier = earlier.and_then(|earlier| unsafe { &*earlier }.get(..source.len()));
        if let Some(earlier) = earlier.filter(|&earlier| earlier == source) {
            // SAFETY: it is aligned as a `Word` and long enough, and any bits make a float.
            return unsafe { slice::from_raw_parts(earlier.as_ptr().cast(), items.len()) };
        }
        self.make_room_in_chunk(words_for::<F>(items.len()));
        let copy: &[F] = self.copy(items);
        self.memory.borrow_mut().snapshots.insert(source.as_ptr().addr(), bytes(copy));
        copy
    }

    #[cfg(feature = "ndarray")]
    #[inline]
    pub(crate) fn is_frozen(&self, bytes: Range<usize>) -> bool {
        self.frozen.covers_early(bytes.clone()) || self.frozen.covers_late(bytes)
    }

    fn start_chunk(&self, words: usize) {
        let memory = &mut *self.memory.borrow_mut();
        if memory.chunks.is_empty() {
            // A thread that is being torn down has no pool.
            *memory = POOL.try_with(Cell::take).unwrap_or_default();
        }
        let at = self.chunks_used.get();
        if memory.chunks.get(at).is_none_or(|chunk| chunk.capacity() < words) {
            let earlier: usize = memory.chunks[..at].iter().map(Vec::capacity).sum();
            memory.chunks.truncate(at);
            memory.chunks.push(Vec::with_capacity(words.max(earlier).max(FIRST_CHUNK_WORDS)));
        }
        self.chunks_used.set(at + 1);
        self.next.set(memory.chunks[at].as_mut_ptr());
        self.free.set(memory.chunks[at].capacity());
    }
}

fn bytes<F: Bitwise>(items: &[F]) -> &[u8] {
    // SAFETY: a `Bitwise` has no padding.
    unsafe { slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items)) }
}

impl Tape {
    /// One that leaves the thread's pool alone, since a recursion may need thousands.
    pub(super) fn small() -> Self {
        let tape = Tape::default();
        tape.memory.borrow_mut().chunks.push(Vec::with_capacity(INLINE_WORDS));
        tape
    }

    /// Frees its records, and keeps their memory.
    #[inline(always)]
    pub(crate) fn rewind(&mut self) {
        self.inline_used.set(0);
        if self.chunks_used.get() > 0 {
            aside(move || {
                self.drop_owned();
                (self.free, self.chunks_used) = Default::default();
                self.memory.get_mut().forget();
            });
        }
    }

    /// Makes it as good as new.
    #[inline]
    pub(super) fn clear(&mut self) {
        self.drop_owned();
        if let Some(inner) = self.inner.take() {
            rarely(move || Tape::recycle_inner(inner));
        }
        (self.free, self.inline_used, self.chunks_used) = Default::default();
        self.second_partials = SecondPartials::default();
        #[cfg(feature = "rayon")]
        self.few_terms.set(0);
        if !self.memory.get_mut().chunks.is_empty() {
            recycle(mem::take(self.memory.get_mut()));
        }
    }
}

/// A tape for floats alone, in code that seldom has a record. An ordinary one's drop is a call,
/// which keeps the optimiser from removing it.
#[cfg(any(feature = "nalgebra", feature = "glam"))]
#[derive(Default)]
pub(crate) struct BriefTape(pub ManuallyDrop<Tape>);

#[cfg(any(feature = "nalgebra", feature = "glam"))]
impl BriefTape {
    #[inline(always)]
    pub(crate) fn end(self) {
        if self.0.chunks_used.get() > 0 {
            drop(ManuallyDrop::into_inner(self.0));
        }
    }
}

impl Drop for Tape {
    #[inline]
    fn drop(&mut self) {
        self.clear();
    }
}

pub fn release() {
    super::owned::release();
    super::inner::release();
    drop(super::second_partials::spare_second_partials());
    drop(POOL.try_with(Cell::take));
}

fn recycle(mut memory: Memory) {
    memory.forget();
    // Without a pool the memory is simply freed.
    let _ = POOL.try_with(|pool| pool.set(memory));
}
