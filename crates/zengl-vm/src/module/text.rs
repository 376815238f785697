//! Building strings in module functions, within the limits on size, memory and time.

use super::brand::Branded;
use super::{Context, Str, Value};
use crate::{MAX_BYTES, Result, fault};

/// A larger buffer is not kept for the next string.
const LARGEST_KEPT: usize = 1 << 22;

impl<'v> Context<'v> {
    /// The string that `fill` writes into a reused buffer.
    #[inline]
    pub fn build_string(
        &mut self,
        fill: impl FnOnce(&mut Self, &mut Vec<u8>) -> Result<()>,
    ) -> Result<Str<'v>> {
        let mut buffer = std::mem::take(&mut self.0.scratch);
        buffer.clear();
        fill(self, &mut buffer)?;
        if buffer.capacity() > LARGEST_KEPT {
            return self.take_string(buffer);
        }
        let string = self.new_string(&buffer);
        self.0.scratch = buffer;
        string
    }

    /// The string of `bytes`. They shrink as they are copied, so a long string never takes its room twice.
    pub fn take_string(&mut self, mut bytes: Vec<u8>) -> Result<Str<'v>> {
        const PIECE: usize = 1 << 20;
        let (string, start) = self.0.allocate_string(bytes.len(), Default::default())?;
        while !bytes.is_empty() {
            let from = bytes.len().saturating_sub(PIECE);
            // SAFETY: the string is new, and has room for all that the bytes were.
            unsafe { start.add(from).copy_from_nonoverlapping(bytes[from..].as_ptr(), bytes.len() - from) };
            bytes.truncate(from);
            bytes.shrink_to_fit();
        }
        Ok(Str::wrap(string))
    }

    /// An empty vector with room for `count` items of working memory.
    pub fn with_room<T>(&self, count: usize) -> Result<Vec<T>> {
        self.check_memory(count.saturating_mul(size_of::<T>()))?;
        let mut items = Vec::new();
        items.try_reserve_exact(count).map_err(|_| fault!("out of memory"))?;
        Ok(items)
    }

    /// Makes room for `additional` more bytes in a buffer that is to become a string.
    #[inline(always)]
    pub fn reserve(&self, buffer: &mut Vec<u8>, additional: usize) -> Result<()> {
        #[cold]
        fn grow(cx: &Context, buffer: &mut Vec<u8>, additional: usize) -> Result<()> {
            let needed = buffer.len().saturating_add(additional);
            cx.poll()?;
            cx.check_size(needed)?;
            let wanted = (buffer.len() + cx.0.room_to_grow(buffer.len())).clamp(needed, MAX_BYTES);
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
    pub fn append_text(&self, buffer: &mut Vec<u8>, value: Value<'v>) -> Result<()> {
        let value = value.read()?;
        self.reserve(buffer, value.as_str().map_or(0, Str::len).max(32))?;
        value.write_text(buffer)
    }

    /// A string itself, or a number as `print` shows it.
    #[inline]
    pub fn to_text(&mut self, value: Value<'v>) -> Result<Str<'v>> {
        value.as_str().map_or_else(|| self.build_string(|cx, out| cx.append_text(out, value)), Ok)
    }
}
