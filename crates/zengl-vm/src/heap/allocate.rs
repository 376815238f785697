//! Allocation, and the limit on memory.
//!
//! Allocating never collects. It only makes a collection due, which then runs at the next
//! [safepoint](super::collect), so the VM and its modules may keep handles wherever they like in between.

use std::ptr::NonNull;

use super::class::MAX_CELL;
use super::{Class, Kind};
use crate::{Fault, MAX_BYTES, Result, Vm, fault};

impl Vm {
    /// A cell, which the caller must fill before anything can reach it.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, class: Class) -> Result<NonNull<u8>> {
        if self.heap.runs[class.index()].next >= self.heap.runs[class.index()].end {
            self.refill(class)?;
        }
        let run = &mut self.heap.runs[class.index()];
        let cell = run.next;
        run.next += class.size();
        // SAFETY: a run that is not empty lies in a block.
        Ok(unsafe { NonNull::new_unchecked(cell as *mut u8) })
    }

    #[inline(always)]
    pub(crate) fn allocate_object<T>(&mut self, class: Class, object: T) -> Result<NonNull<T>> {
        assert!(size_of::<T>() <= class.size());
        let cell = self.allocate(class)?.cast();
        // SAFETY: the cell is new and large enough, and cells are aligned for any type.
        unsafe { cell.write(object) };
        Ok(cell)
    }

    /// Bytes that live as long as the object that points to them.
    pub(crate) fn allocate_raw(&mut self, size: usize, zeroed: bool) -> Result<NonNull<u8>> {
        if size > MAX_CELL {
            self.prepare_for(size)?;
            let bytes = self.heap.large.allocate(size, zeroed).ok_or_else(|| out_of_memory(size))?;
            self.heap.count_large(size);
            return Ok(bytes);
        }
        let bytes = self.allocate(Class::raw(size))?;
        if zeroed {
            // SAFETY: the cell has at least this size.
            unsafe { bytes.write_bytes(0, size) };
        }
        Ok(bytes)
    }

    /// The same bytes with room for more after them. They are more than a cell holds.
    ///
    /// # Safety
    /// `bytes` and `size` are those of a raw allocation that its owner keeps alive, and then forgets.
    pub(crate) unsafe fn extend_raw(
        &mut self,
        bytes: NonNull<u8>,
        size: usize,
        new_size: usize,
    ) -> Result<NonNull<u8>> {
        assert!(MAX_CELL < size && size <= new_size);
        self.prepare_for(new_size - size)?;
        let bytes =
            unsafe { self.heap.large.extend(bytes, new_size) }.ok_or_else(|| out_of_memory(new_size))?;
        self.heap.count_large(new_size - size);
        Ok(bytes)
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self, class: Class) -> Result<()> {
        self.prepare_for(class.size())?;
        self.heap.refill(class).ok_or_else(|| out_of_memory(class.size()))
    }

    fn prepare_for(&mut self, size: usize) -> Result<()> {
        if self.are_limits_suspended {
            return Ok(());
        }
        self.poll()?;
        self.check_memory(size)
    }

    /// Refuses `bytes` of working memory if they would pass the memory limit.
    pub(crate) fn check_memory(&self, bytes: usize) -> Result<()> {
        // Much of what is in use may be garbage, which only the next collection can tell.
        let limit = self.heap.limit;
        if bytes > limit || self.heap.in_use().saturating_add(bytes) > limit.saturating_mul(2) {
            return Err(self.memory_limit_fault());
        }
        Ok(())
    }

    /// As [`Self::check_memory`], for a buffer that is to become a string.
    #[inline]
    pub(crate) fn check_size(&self, bytes: usize) -> Result<()> {
        if bytes > MAX_BYTES {
            return Err(fault!("a string cannot be longer than 4 GiB"));
        }
        self.check_memory(bytes)
    }

    /// The spare room to give a buffer of `bytes` that is growing: as much again, but less near the limit.
    pub(crate) fn room_to_grow(&self, bytes: usize) -> usize {
        let headroom = self.heap.limit.saturating_sub(self.heap.live.saturating_add(bytes));
        bytes.min(headroom / 2).max(bytes / 8)
    }

    pub(crate) fn memory_limit_fault(&self) -> Fault {
        Fault::limit(format!("the script needs more than its memory limit of {} MiB", self.heap.limit >> 20))
    }
}

impl Class {
    /// The class of the cell that holds `size` raw bytes.
    #[inline(always)]
    pub(super) fn raw(size: usize) -> Self {
        Self::of(Kind::Raw, size.max(1))
    }
}

#[cold]
fn out_of_memory(size: usize) -> Fault {
    fault!("out of memory: the system has no room for {size} more bytes")
}
