//! Finds everything that can be reached. Arrays wait on a work list, so depth costs no recursion.

use std::ptr::NonNull;

use super::block::Block;
use super::class::MAX_CELL;
use super::large::LargeAllocations;
use super::{Heap, Kind};
use crate::value::pointer::Allocation;
use crate::value::reference::Place;
use crate::value::string::Buffer;
use crate::{Array, Pointer, Reference, Str, Tag, Value, View};

pub(crate) struct Marker<'a> {
    heap: &'a Heap,
    unscanned: Vec<Array>,
}

/// Marks a live cell, and tells whether it was unmarked.
#[inline(always)]
fn mark<T>(cell: NonNull<T>) -> bool {
    let address = cell.as_ptr() as usize;
    // SAFETY: every handle, and every raw allocation up to `MAX_CELL`, is a cell of a block.
    unsafe { Block::containing(address) }.mark(address)
}

#[inline(always)]
fn mark_raw(bytes: NonNull<u8>, size: usize) {
    if size <= MAX_CELL {
        mark(bytes);
    } else {
        // SAFETY: raw allocations of this size are large ones, and the owner of this one is alive.
        unsafe { LargeAllocations::mark(bytes) };
    }
}

impl<'a> Marker<'a> {
    pub(super) fn new(heap: &'a Heap) -> Self {
        Self { heap, unscanned: Vec::new() }
    }

    #[inline(always)]
    pub fn value(&mut self, value: Value) {
        match value.view() {
            View::Int(_) | View::Float(_) => {}
            View::Array(array) => self.array(array),
            View::Str(text) => string(text),
            View::Pointer(target) => pointer(target),
            View::Reference(reference) => self.reference(reference),
            View::Object(object) => _ = mark(object.0),
        }
    }

    /// Marks what `word` points into, if it is an address at all.
    pub fn word(&mut self, word: usize) {
        let Some(block) = self.heap.chunks.block_around(word) else {
            return self.heap.large.mark_around(word);
        };
        let Some((cell, class)) = block.object_around(word) else { return };
        let Some(cell) = NonNull::new(cell as *mut u8) else { return };
        match class.kind {
            Kind::Array => self.array(Array(cell.cast())),
            Kind::Str => string(Str(cell.cast())),
            Kind::Reference => self.reference(Reference(cell.cast())),
            Kind::Pointer => pointer(Pointer(cell.cast())),
            Kind::Allocation => allocation(cell.cast()),
            Kind::Object | Kind::Raw => _ = mark(cell),
        }
    }

    #[inline(always)]
    fn array(&mut self, array: Array) {
        if mark(array.0) {
            self.unscanned.push(array);
        }
    }

    fn reference(&mut self, reference: Reference) {
        if mark(reference.0) {
            match reference.place() {
                Place::Slot(array, _) => self.array(array),
                Place::Memory(target, _) => pointer(target),
            }
        }
    }

    /// Gives the size of the lists of numbers that it has kept, which cost nothing to trace.
    pub(super) fn finish(mut self) -> usize {
        let mut untraced = 0;
        while let Some(array) = self.unscanned.pop() {
            let has_only_numbers = matches!(array.uniform_tag(), Some(Tag::Int | Tag::Float));
            if let Some((storage, size)) = array.storage() {
                mark_raw(storage, size);
                untraced += if has_only_numbers { size } else { 0 };
            }
            if let Some(keys) = array.own_keys() {
                keys.by_slot.iter().flatten().copied().for_each(string);
            }
            if !has_only_numbers {
                (0..array.len()).for_each(|index| self.value(array.raw(index)));
            }
        }
        untraced
    }
}

#[inline(always)]
fn string(text: Str) {
    if mark(text.0)
        && let Some(buffer) = text.buffer()
    {
        // SAFETY: a live string's buffer is alive.
        mark_raw(buffer.cast(), size_of::<Buffer>() + unsafe { buffer.as_ref() }.capacity);
    }
}

fn pointer(pointer: Pointer) {
    if mark(pointer.0) {
        allocation(pointer.header().allocation);
    }
}

fn allocation(record: NonNull<Allocation>) {
    // SAFETY: the record has been reached, so it is alive.
    if let (true, &Allocation { bytes: Some(bytes), size }) = (mark(record), unsafe { record.as_ref() }) {
        mark_raw(bytes, size);
    }
}
