//! Allocation, and the decision to collect.
//!
//! While script code runs, any allocation may collect. Inside a module function none does, so such a
//! function may keep handles wherever it likes; the collection that it has earned follows its return.

use std::ptr::NonNull;

use super::class::MAX_CELL;
use super::mark::Marker;
use super::{Class, Kind};
use crate::{Fault, MAX_BYTES, Result, Vm, fault};

impl Vm {
    /// A cell, which the caller must fill before it allocates again.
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
            self.heap.allocated += size;
            return Ok(bytes);
        }
        let bytes = self.allocate(Class::of(Kind::Raw, size.max(1)))?;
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
        self.heap.allocated += new_size - size;
        Ok(bytes)
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self, class: Class) -> Result<()> {
        self.prepare_for(class.size())?;
        self.heap.refill(class).ok_or_else(|| out_of_memory(class.size()))
    }

    fn prepare_for(&mut self, size: usize) -> Result<()> {
        if self.is_restoring {
            return Ok(());
        }
        self.poll()?;
        if self.may_collect && self.heap.allocated + size > self.heap.budget {
            self.collect();
            if self.heap.live + size > self.heap.limit {
                // A fast path that fails is tried again the general way, which must fail too.
                self.heap.allocated = self.heap.budget + 1;
                return Err(self.memory_limit_fault());
            }
        }
        self.check_memory(size)
    }

    /// Collects if that is due. Script code calls this where all its values are on the stacks.
    #[inline(always)]
    pub(crate) fn collect_if_due(&mut self) -> Result<()> {
        #[cold]
        fn collect(vm: &mut Vm) -> Result<()> {
            vm.collect();
            if vm.heap.live > vm.heap.limit { Err(vm.memory_limit_fault()) } else { Ok(()) }
        }
        if self.heap.is_collection_due() { collect(self) } else { Ok(()) }
    }

    fn collect(&mut self) {
        self.heap.close_runs();
        self.heap.large.begin_collection();
        let mut marker = Marker::new(&self.heap);
        self.heap.layouts.keys().for_each(|key| marker.value(key.into()));
        let stack_bytes = self.mark_roots(&mut marker);
        let untraced = marker.finish();
        self.heap.sweep();
        self.heap.set_budget((self.heap.live + stack_bytes).saturating_sub(untraced - untraced / 8));
    }

    /// Refuses `bytes` of working memory if they would pass the memory limit. A module function calls
    /// this before it makes a buffer whose size the script chooses.
    pub fn check_memory(&self, bytes: usize) -> Result<()> {
        // What the last collection kept may be garbage by now, so only the next one can count it.
        if self.heap.allocated.saturating_add(bytes) > self.heap.limit {
            return Err(self.memory_limit_fault());
        }
        Ok(())
    }

    /// As [`Self::check_memory`], for a buffer that is to become a string.
    #[inline]
    pub fn check_size(&self, bytes: usize) -> Result<()> {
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

#[cold]
fn out_of_memory(size: usize) -> Fault {
    fault!("out of memory: the system has no room for {size} more bytes")
}
