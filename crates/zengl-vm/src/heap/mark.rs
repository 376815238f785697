//! Finds everything that can be reached, a slice at a time. Arrays wait on a work list, so depth costs no recursion.
//!
//! The script runs between the slices. Its stores go through the [write barrier](super::barrier), and marking ends only
//! in a slice that has seen all roots.

use std::ptr::NonNull;

use super::block::Block;
use super::class::MAX_CELL;
use super::large::LargeAllocations;
use super::{Class, Kind};
use crate::native::offsets::TEMPORARY_ROOT;
use crate::value::array::HAS_SHIFT_LOG;
use crate::value::pointer::Allocation;
use crate::value::reference::Place;
use crate::value::string::{Buffer, Part};
use crate::{Array, Key, Pointer, Reference, Str, TagSet, Value, View};

/// Work is counted in slots. Reaching an object, which is likely to miss the cache, counts as this many.
pub(super) const OBJECT_WORK: i64 = 8;
/// A longer array is scanned in parts of this many slots.
const PART: usize = 4096;
/// So many arrays are fetched ahead of the one that is scanned.
const PREFETCHED: usize = 8;

#[derive(Default)]
pub(crate) struct Marker {
    /// Whether a collection is marking. Native code reads this.
    pub is_active: bool,
    /// What is left of the slice.
    pub(super) work: i64,
    unscanned: Vec<Array>,
    /// Long arrays, each with the number of its slots that are still to be scanned. That goes from the end, so that
    /// removing an element moves none past it.
    partly_scanned: Vec<(Array, usize)>,
    /// The bytes of the lists of numbers that have been kept, which cost nothing to trace.
    pub(super) untraced: usize,
}

/// Whether the running collection has reached a cell.
#[inline(always)]
pub(super) fn is_marked<T>(cell: NonNull<T>) -> bool {
    let address = cell.as_ptr() as usize;
    // SAFETY: every handle is a cell of a block.
    unsafe { Block::containing(address) }.is_marked(address)
}

#[inline(always)]
pub(super) fn mark_raw(bytes: NonNull<u8>, size: usize) {
    if size <= MAX_CELL {
        let address = bytes.as_ptr() as usize;
        // SAFETY: raw allocations of this size are cells of a block.
        unsafe { Block::containing(address) }.mark_all(address, Class::raw(size).size());
    } else {
        // SAFETY: raw allocations of this size are large ones, and the owner of this one is alive.
        unsafe { LargeAllocations::mark(bytes) };
    }
}

impl Marker {
    /// Marks a live cell, and tells whether it was unmarked.
    #[inline(always)]
    fn mark<T>(&mut self, cell: NonNull<T>) -> bool {
        let address = cell.as_ptr() as usize;
        // SAFETY: every handle is a cell of a block.
        let is_new = unsafe { Block::containing(address) }.mark(address);
        self.work -= OBJECT_WORK * i64::from(is_new);
        is_new
    }

    /// A root that may be the subject of an iteration.
    pub(super) fn temporary(&mut self, value: Value) {
        if let Some(array) = value.as_array() {
            array.header().is_iterated |= array.header().holes & HAS_SHIFT_LOG != 0;
        }
        self.value(value);
    }

    #[inline(always)]
    pub(super) fn value(&mut self, value: Value) {
        match value.view() {
            View::Null | View::Bool(_) | View::Int(_) | View::Float(_) => {}
            View::Array(array) | View::Map(array) => self.array(array),
            View::Function(function) => self.array(function.captures()),
            View::Str(text) => self.string(text),
            View::Pointer(target) => self.pointer(target),
            View::Reference(reference) => self.reference(reference),
            View::Object(object) => _ = self.mark(object.0),
        }
    }

    /// A root whose kind only its block knows.
    ///
    /// # Safety
    /// `word` is the address of a live object, plus [`TEMPORARY_ROOT`] if it may be the subject of an iteration.
    pub(super) unsafe fn untagged_root(&mut self, word: NonNull<u8>) {
        let flag = word.addr().get() & TEMPORARY_ROOT;
        let cell = unsafe { word.sub(flag) };
        match unsafe { Block::containing(cell.as_ptr() as usize) }.class().kind {
            Kind::Array if flag != 0 => self.temporary(Array(cell.cast()).into()),
            Kind::Array => self.array(Array(cell.cast())),
            Kind::Str => self.string(Str(cell.cast())),
            Kind::Reference => self.reference(Reference(cell.cast())),
            Kind::Pointer => self.pointer(Pointer(cell.cast())),
            Kind::Object => _ = self.mark(cell),
            Kind::Allocation | Kind::Raw => unreachable!("no value is one of these"),
        }
    }

    #[inline(always)]
    fn array(&mut self, array: Array) {
        if self.mark(array.0) {
            self.unscanned.push(array);
        }
    }

    fn reference(&mut self, reference: Reference) {
        if self.mark(reference.0) {
            match reference.place() {
                Place::Index(array, _) => self.array(array),
                Place::Key(array, key) => {
                    self.array(array);
                    self.key(key);
                }
                Place::Memory(target, _) => self.pointer(target),
            }
        }
    }

    #[inline(never)]
    fn key(&mut self, key: Key) {
        self.value(key.into());
    }

    #[inline(always)]
    fn string(&mut self, text: Str) {
        if self.mark(text.0)
            && let Some(Part { buffer, .. }) = text.part()
        {
            // SAFETY: a live string's buffer is alive.
            mark_raw(buffer.cast(), size_of::<Buffer>() + unsafe { buffer.as_ref() }.capacity);
        }
    }

    fn pointer(&mut self, pointer: Pointer) {
        let record = pointer.header().allocation;
        // SAFETY: the record has been reached, so it is alive.
        if self.mark(pointer.0)
            && self.mark(record)
            && let &Allocation { bytes: Some(bytes), size } = unsafe { record.as_ref() }
            && size != Allocation::FOREIGN
        {
            mark_raw(bytes, size);
        }
    }

    /// Scans arrays until the slice is used up, and tells whether none is left.
    pub(super) fn drain(&mut self) -> bool {
        let (mut ahead, mut turn) = ([None; PREFETCHED], 0);
        let mut waiting = 0;
        while self.work > 0 || waiting > 0 {
            let next = if self.work > 0 { self.unscanned.pop() } else { None };
            if let Some(array) = next {
                prefetch(array);
                waiting += 1;
            } else if waiting == 0 {
                let Some((array, end)) = self.partly_scanned.pop() else { return true };
                self.scan_slots(array, end);
            }
            turn = (turn + 1) % PREFETCHED;
            if let Some(array) = std::mem::replace(&mut ahead[turn], next) {
                waiting -= 1;
                self.scan(array);
            }
        }
        false
    }

    #[inline(always)]
    fn scan(&mut self, array: Array) {
        let has_only_numbers = array.uniform_tag().is_some_and(|tag| TagSet::NUMBER.has(tag));
        if let Some((storage, size)) = array.storage() {
            mark_raw(storage, size);
            self.untraced += if has_only_numbers { size } else { 0 };
        }
        match array.own_keys() {
            Some(keys) => {
                self.array(array.row());
                self.scan_slots(array, array.len().max(keys.by_slot.len()));
            }
            None if has_only_numbers => {}
            None if array.len() > PART => self.scan_slots(array, array.len()),
            None => {
                self.work -= array.len() as i64;
                (0..array.len()).for_each(|slot| self.value(array.raw(slot)));
            }
        }
    }

    /// Scans the slots just below `end`, and their keys.
    #[inline(never)]
    fn scan_slots(&mut self, array: Array, end: usize) {
        let (start, keys) =
            (end.saturating_sub(PART), array.own_keys().map_or(&[][..], |keys| &keys.by_slot));
        self.work -= (end - start) as i64;
        keys.iter().take(end).skip(start).for_each(|&key| self.value(key.into()));
        (start..end.min(array.len())).for_each(|slot| self.value(array.raw(slot)));
        if start > 0 {
            self.partly_scanned.push((array, start));
        }
    }

    /// Has an array that has been reached scanned anew.
    pub(super) fn rescan(&mut self, array: Array) {
        self.partly_scanned.retain(|&(other, _)| other != array);
        self.unscanned.push(array);
    }

    /// Notes that elements have moved up by `distance`.
    pub(super) fn shift(&mut self, array: Array, distance: usize) {
        self.partly_scanned
            .iter_mut()
            .filter(|(other, _)| *other == array)
            .for_each(|(_, end)| *end += distance);
    }
}

#[inline(always)]
fn prefetch(_array: Array) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it is only a hint.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_array.0.as_ptr().cast(), std::arch::x86_64::_MM_HINT_T0);
    }
}
