//! Finds everything that can be reached. Arrays wait on a work list, so depth costs no recursion.

use std::ptr::NonNull;

use super::block::Block;
use super::class::MAX_CELL;
use super::large::LargeAllocations;
use super::{Class, Kind};
use crate::value::pointer::Allocation;
use crate::value::reference::Place;
use crate::value::string::{Buffer, Part};
use crate::{Array, Pointer, Reference, Str, Tag, Value, View};

#[derive(Default)]
pub(super) struct Marker {
    roots: usize,
    unscanned: Vec<Array>,
}

/// Marks a live cell, and tells whether it was unmarked.
#[inline(always)]
fn mark<T>(cell: NonNull<T>) -> bool {
    let address = cell.as_ptr() as usize;
    // SAFETY: every handle is a cell of a block.
    unsafe { Block::containing(address) }.mark(address)
}

#[inline(always)]
fn mark_raw(bytes: NonNull<u8>, size: usize) {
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
    pub fn root(&mut self, value: Value) {
        self.roots += 1;
        self.value(value);
    }

    #[inline(always)]
    fn value(&mut self, value: Value) {
        match value.view() {
            View::Int(_) | View::Float(_) => {}
            View::Array(array) => self.array(array),
            View::Str(text) => string(text),
            View::Pointer(target) => pointer(target),
            View::Reference(reference) => self.reference(reference),
            View::Object(object) => _ = mark(object.0),
        }
    }

    /// As [`Self::root`], for a handle whose kind only its block knows.
    ///
    /// # Safety
    /// `cell` is the address of a live object.
    pub unsafe fn untagged_root(&mut self, cell: NonNull<u8>) {
        self.roots += 1;
        match unsafe { Block::containing(cell.as_ptr() as usize) }.class().kind {
            Kind::Array => self.array(Array(cell.cast())),
            Kind::Str => string(Str(cell.cast())),
            Kind::Reference => self.reference(Reference(cell.cast())),
            Kind::Pointer => pointer(Pointer(cell.cast())),
            Kind::Object => _ = mark(cell),
            Kind::Allocation | Kind::Raw => unreachable!("no value is one of these"),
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

    /// Gives the size of the roots, and that of the lists of numbers that it has kept, which cost nothing to trace.
    pub fn finish(mut self) -> (usize, usize) {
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
        (self.roots * size_of::<Value>(), untraced)
    }
}

#[inline(always)]
fn string(text: Str) {
    if mark(text.0)
        && let Some(Part { buffer, .. }) = text.part()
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
