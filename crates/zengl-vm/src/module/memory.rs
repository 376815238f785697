//! Raw memory, as module functions see it.
//!
//! Its bytes are lent only for reading, and only together with a context that cannot write or free them.

use super::brand::{Branded, forward, handles};
use super::{Context, ContextMut, Value};
use crate::Result;

handles! {
    /// A pointer into raw memory. Every access is checked.
    Pointer;
}

impl<'v> Pointer<'v> {
    forward! {
        /// The number of bytes from here to the end of the bounds.
        fn remaining(self) -> Result<usize>;
        /// The size of the allocation, if this pointer may free it.
        fn owned_size(self) -> Result<usize>;
        /// Whether it is an address from C, or a view of one.
        fn is_foreign(self) -> bool;
        /// What C would call it.
        fn address(self) -> Result<usize>;
        /// Ends the allocation.
        fn free(self, cx: &mut ContextMut<'v>) -> Result<()>;
    }

    /// Lends the next `len` bytes.
    #[inline]
    pub fn with_bytes<T>(
        self,
        cx: &mut Context<'v>,
        len: usize,
        visit: impl FnOnce(&mut Context<'v>, &[u8]) -> T,
    ) -> Result<T> {
        // SAFETY: the span is within a live allocation, which only a `ContextMut` can change.
        Ok(visit(cx, unsafe { std::slice::from_raw_parts(self.0.span(0, len)?, len) }))
    }

    /// Copies `bytes` to `distance` bytes from here.
    #[inline]
    pub fn write(self, _: &mut ContextMut<'v>, distance: usize, bytes: &[u8]) -> Result<()> {
        // SAFETY: the span is within a live allocation, of which there is no loan while the context is free.
        unsafe { self.0.span(distance as i128, bytes.len())?.copy_from(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    /// Sets the next `len` bytes to `byte`.
    pub fn fill(self, _: &mut ContextMut<'v>, byte: u8, len: usize) -> Result<()> {
        // SAFETY: as in `write`.
        unsafe { self.0.span(0, len)?.write_bytes(byte, len) };
        Ok(())
    }

    /// Copies `len` bytes from `source` to here. The two may overlap.
    pub fn copy_from(self, _: &mut ContextMut<'v>, source: Self, len: usize) -> Result<()> {
        // SAFETY: as in `write`, for both.
        unsafe { self.0.span(0, len)?.copy_from(source.0.span(0, len)?, len) };
        Ok(())
    }
}

impl<'v> Context<'v> {
    forward! {
        /// A pointer to `size` new zero bytes.
        fn malloc(self: &mut Self, size: usize) -> Result<Pointer<'v>>;
        /// A pointer through which nothing can be reached, or null for 0.
        fn new_address(self: &mut Self, address: usize) -> Result<Value<'v>>;
    }

    /// A pointer to `size` bytes that are not the VM's, or null for the address 0.
    ///
    /// # Safety
    /// They stay valid as long as the script uses them.
    pub unsafe fn new_view(&mut self, address: usize, size: usize) -> Result<Value<'v>> {
        unsafe { self.0.new_view(address, size) }.map(Value::wrap)
    }

    /// A pointer to a new copy of `bytes`.
    pub fn new_memory(&mut self, bytes: &[u8]) -> Result<Pointer<'v>> {
        let pointer = self.malloc(bytes.len())?;
        pointer.write(Branded::wrap(self.raw()), 0, bytes).map(|()| pointer)
    }
}
