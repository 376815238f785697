//! Joining texts.
//!
//! Appending is linear however it is spelt: when the left side ends where the used part of its buffer
//! does, the right side is written after it, and the result is a longer prefix of the same buffer.

use super::string::SHORT;
use crate::semantics::{number, write_text};
use crate::{Result, Str, Tag, Value, Vm};

impl Vm {
    /// The texts of `parts`, one after the other.
    #[inline(always)]
    pub fn concat(&mut self, parts: &[Value]) -> Result<Str> {
        match pack_all(parts) {
            Some((packed, len)) => self.new_short_string(packed, len),
            None => self.concat_long(parts),
        }
    }

    #[inline(never)]
    fn concat_long(&mut self, parts: &[Value]) -> Result<Str> {
        let head = parts[0].as_str();
        let rest = &parts[usize::from(head.is_some())..];
        if let (Some(head), [tail]) = (head, rest)
            && let Some(tail) = tail.as_str()
        {
            return self.extend_string(head, tail.bytes());
        }
        let mut tail = std::mem::take(&mut self.scratch);
        tail.clear();
        for &part in rest {
            self.check_size(tail.len() + part.as_str().map_or(0, Str::len))?;
            write_text(part, &mut tail)?;
        }
        let result = match head {
            Some(head) => self.extend_string(head, &tail),
            None => self.new_string(&tail),
        };
        if tail.capacity() <= 1 << 16 {
            self.scratch = tail;
        }
        result
    }

    #[inline(always)]
    fn extend_string(&mut self, head: Str, tail: &[u8]) -> Result<Str> {
        let len = head.len() + tail.len();
        let mut capacity = len;
        if let Some(mut shared) = head.buffer() {
            // SAFETY: a long string keeps its buffer alive, and no string covers the bytes past `used`.
            unsafe {
                let buffer = shared.as_mut();
                if buffer.used == head.len() && len <= buffer.capacity {
                    buffer.used = len;
                    let end = shared.add(1).cast::<u8>().add(head.len());
                    end.as_ptr().copy_from_nonoverlapping(tail.as_ptr(), tail.len());
                    return self.new_prefix_string(shared, len);
                }
                if buffer.used == head.len() {
                    capacity = len + self.room_to_grow(len);
                }
            }
        }
        self.new_joined_string(head.bytes(), tail, capacity)
    }
}

/// The joined text as one number, and its length, if it is that short.
#[inline(always)]
fn pack_all(parts: &[Value]) -> Option<(u128, usize)> {
    let (mut all, mut total) = (0, 0);
    for &part in parts {
        let (packed, len) = match part.as_str() {
            Some(text) => (text.packed()?, text.len()),
            None if part.tag == Tag::Int => number::pack_digits(part.bits)?,
            None => return None,
        };
        // At a total of 16 only an empty part can follow, so a shift that wraps is harmless.
        all |= packed.wrapping_shl(total as u32 * 8);
        total += len;
        if total > SHORT {
            return None;
        }
    }
    Some((all, total))
}
