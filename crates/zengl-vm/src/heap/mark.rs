//! Finds everything that can be reached. Arrays wait on a work list, so depth costs no recursion.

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

    /// A root that may be the subject of an iteration.
    pub fn temporary(&mut self, value: Value) {
        if let Some(array) = value.as_array() {
            note_iteration(array);
        }
        self.root(value);
    }

    #[inline(always)]
    fn value(&mut self, value: Value) {
        match value.view() {
            View::Null | View::Bool(_) | View::Int(_) | View::Float(_) => {}
            View::Array(array) | View::Map(array) => self.array(array),
            View::Function(function) => self.array(function.captures()),
            View::Str(text) => string(text),
            View::Pointer(target) => pointer(target),
            View::Reference(reference) => self.reference(reference),
            View::Object(object) => _ = mark(object.0),
        }
    }

    /// As [`Self::root`], for a handle whose kind only its block knows.
    ///
    /// # Safety
    /// `word` is the address of a live object, plus [`TEMPORARY_ROOT`] if it may be the subject of an iteration.
    pub unsafe fn untagged_root(&mut self, word: NonNull<u8>) {
        let flag = word.addr().get() & TEMPORARY_ROOT;
        let cell = unsafe { word.sub(flag) };
        self.roots += 1;
        match unsafe { Block::containing(cell.as_ptr() as usize) }.class().kind {
            Kind::Array if flag != 0 => self.temporary(Array(cell.cast()).into()),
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
                Place::Index(array, _) => self.array(array),
                Place::Key(array, key) => {
                    self.array(array);
                    self.key(key);
                }
                Place::Memory(target, _) => pointer(target),
            }
        }
    }

    #[inline(never)]
    fn key(&mut self, key: Key) {
        self.value(key.into());
    }

    /// Gives the size of the roots, and that of the lists of numbers that it has kept, which cost nothing to trace.
    pub fn finish(mut self) -> (usize, usize) {
        let mut untraced = 0;
        while let Some(array) = self.unscanned.pop() {
            let has_only_numbers = array.uniform_tag().is_some_and(|tag| TagSet::NUMBER.has(tag));
            if let Some((storage, size)) = array.storage() {
                mark_raw(storage, size);
                untraced += if has_only_numbers { size } else { 0 };
            }
            if let Some(keys) = array.own_keys() {
                keys.by_slot.iter().for_each(|&key| self.value(key.into()));
                self.array(array.row());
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

fn note_iteration(array: Array) {
    array.header().is_iterated |= array.header().holes & HAS_SHIFT_LOG != 0;
}

/// Whether the running collection has reached an array that was alive before it.
pub(super) fn is_marked(array: Array) -> bool {
    let address = array.0.as_ptr() as usize;
    // SAFETY: every handle is a cell of a block.
    unsafe { Block::containing(address) }.is_marked(address)
}
