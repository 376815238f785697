//! The memory of the interpreter's frames. It comes in segments, so that it grows with the recursion and yet no
//! frame ever moves.

use std::mem::MaybeUninit;
use std::ptr::null_mut;

use crate::Value;

/// In registers.
const FIRST_SEGMENT: usize = 1 << 14;
const LATER_SEGMENT: usize = 1 << 19;
/// In bytes.
const MAX_SIZE: usize = (2 << 30) - 1;

pub(crate) struct Stack {
    /// Frames in the current segment end below this.
    pub(super) end: *mut Value,
    segments: Vec<Vec<MaybeUninit<Value>>>,
    /// The segments that hold frames. The others wait for the next recursion.
    pub(super) in_use: usize,
    max_registers: usize,
}

impl Stack {
    pub fn new() -> Self {
        Self { end: null_mut(), segments: Vec::new(), in_use: 0, max_registers: 0 }
    }

    /// Starts a run, and gives the lowest register.
    #[inline]
    pub fn begin(&mut self, max_bytes: Option<usize>) -> *mut Value {
        if self.segments.is_empty() {
            self.segments.push(Vec::with_capacity(FIRST_SEGMENT));
        }
        self.max_registers = max_bytes.unwrap_or(MAX_SIZE).min(MAX_SIZE) / size_of::<Value>();
        self.return_to(1);
        self.segments[0].as_mut_ptr().cast()
    }

    #[inline]
    pub fn end(&mut self) {
        self.in_use = 0;
        self.segments.truncate(2);
    }

    pub fn could_hold(&self, registers: usize) -> bool {
        registers <= self.max_registers
    }

    /// Moves to a new segment with room for `registers`, and gives the lowest of them.
    #[cold]
    pub(super) fn extend(&mut self, registers: usize) -> Option<*mut Value> {
        if self.segments.get(self.in_use).is_none_or(|spare| spare.capacity() < registers) {
            self.segments.truncate(self.in_use);
            let taken: usize = self.segments.iter().map(Vec::capacity).sum();
            let size = LATER_SEGMENT.max(registers).min(self.max_registers.saturating_sub(taken));
            let mut segment = Vec::new();
            (size >= registers && has_memory_to_spare() && segment.try_reserve_exact(size).is_ok())
                .then(|| self.segments.push(segment))?;
        }
        self.return_to(self.in_use + 1);
        Some(self.segments[self.in_use - 1].as_mut_ptr().cast())
    }

    /// Goes on with the last of the first `count` segments.
    #[inline]
    pub(super) fn return_to(&mut self, count: usize) {
        let segment = &mut self.segments[count - 1];
        (self.in_use, self.end) = (count, segment.as_mut_ptr().wrapping_add(segment.capacity()).cast());
    }
}

/// Whether a stack may grow and still leave what it takes to report an endless recursion.
pub fn has_memory_to_spare() -> bool {
    let mut probe = Vec::<u8>::new();
    let has_room = probe.try_reserve_exact(64 << 20).is_ok();
    std::hint::black_box(probe);
    has_room
}
