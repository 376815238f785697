//! Building strings in module functions, within the limits on size, memory and time.

use crate::semantics::write_text;
use crate::{MAX_BYTES, Result, Str, Value, Vm, fault};

/// A larger buffer is not kept for the next string.
const LARGEST_KEPT: usize = 1 << 22;

impl Vm {
    /// The string that `fill` writes into a reused buffer.
    #[inline]
    pub fn build_string(&mut self, fill: impl FnOnce(&mut Self, &mut Vec<u8>) -> Result<()>) -> Result<Str> {
        let mut buffer = std::mem::take(&mut self.scratch);
        buffer.clear();
        let string = fill(self, &mut buffer).and_then(|()| self.new_string(&buffer));
        if buffer.capacity() <= LARGEST_KEPT {
            self.scratch = buffer;
        }
        string
    }

    /// Makes room for `additional` more bytes in a buffer that is to become a string.
    #[inline(always)]
    pub fn reserve(&self, buffer: &mut Vec<u8>, additional: usize) -> Result<()> {
        #[cold]
        fn grow(vm: &Vm, buffer: &mut Vec<u8>, additional: usize) -> Result<()> {
            let needed = buffer.len().saturating_add(additional);
            vm.poll()?;
            vm.check_size(needed)?;
            let wanted = (buffer.len() + vm.room_to_grow(buffer.len())).clamp(needed, MAX_BYTES);
            buffer.try_reserve_exact(wanted - buffer.len()).map_err(|_| fault!("out of memory"))
        }
        if buffer.capacity() - buffer.len() < additional { grow(self, buffer, additional) } else { Ok(()) }
    }

    /// Appends `bytes` after [`Self::reserve`].
    #[inline(always)]
    pub fn append(&self, buffer: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
        self.reserve(buffer, bytes.len())?;
        buffer.extend_from_slice(bytes);
        Ok(())
    }

    /// Appends the text of a number or string after [`Self::reserve`].
    #[inline(always)]
    pub fn append_text(&self, buffer: &mut Vec<u8>, value: Value) -> Result<()> {
        let value = value.read()?;
        self.reserve(buffer, value.as_str().map_or(0, Str::len).max(32))?;
        write_text(value, buffer)
    }

    /// A string itself, or a number as `print` shows it.
    #[inline]
    pub fn to_text(&mut self, value: Value) -> Result<Str> {
        value.as_str().map_or_else(|| self.build_string(|vm, out| vm.append_text(out, value)), Ok)
    }
}
