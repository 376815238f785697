//! Joining texts.
//!
//! Building a string piece by piece is linear however it is spelt. When the longest part ends where the used bytes of
//! its buffer do, what follows is written after it, and likewise at its start. The result shares the buffer.

use std::mem::MaybeUninit;

use super::string::{Buffer, INLINE, Part, Room, SHORT};
use crate::semantics::{number, write_text};
use crate::{Result, Str, TagSet, Value, Vm};

impl Vm {
    /// The texts of `parts`, one after the other.
    #[inline(always)]
    pub(crate) fn concat(&mut self, parts: &[Value]) -> Result<Str> {
        match pack_all(parts) {
            Some((packed, len)) => self.new_short_string(packed, len),
            None => self.concat_long(parts),
        }
    }

    #[inline(never)]
    fn concat_long(&mut self, parts: &[Value]) -> Result<Str> {
        let mut words = [MaybeUninit::uninit(); INLINE / SHORT + 1];
        match gather(parts, &mut words) {
            Some(len) => self.new_inline_string(&words, len),
            None => self.concat_any(parts),
        }
    }

    /// Copies of fixed size need no call. The cell is a whole number of them.
    #[inline(always)]
    fn new_inline_string(&mut self, words: &[MaybeUninit<u128>], len: usize) -> Result<Str> {
        let (string, start) = self.allocate_string(len, Room::default())?;
        for (at, &word) in words.iter().enumerate().take_while(|&(at, _)| at * SHORT < len) {
            // SAFETY: the string is new, and its cell has this many words after the header.
            unsafe { start.cast::<MaybeUninit<u128>>().add(at).write_volatile(word) };
        }
        Ok(string)
    }

    #[inline(never)]
    fn concat_any(&mut self, parts: &[Value]) -> Result<Str> {
        if let [Some(head), Some(tail)] = [0, 1].map(|at| parts.get(at).and_then(|part| part.as_str()))
            && parts.len() == 2
        {
            return match head.len() >= tail.len() || tail.len() <= INLINE {
                true => self.surround(&[], head, tail.bytes()),
                false => self.surround(head.bytes(), tail, &[]),
            };
        }
        let length = |part: &Value| part.as_str().map_or(0, Str::len);
        let longest = (0..parts.len())
            .rev()
            .max_by_key(|&at| length(&parts[at]))
            .filter(|&at| length(&parts[at]) > INLINE);
        let (mut rest, mut middle) = (std::mem::take(&mut self.scratch), None);
        rest.clear();
        for (at, part) in parts.iter().enumerate() {
            if Some(at) == longest {
                middle = part.as_str().map(|text| (rest.len(), text));
            } else {
                self.check_size(rest.len() + length(part))?;
                write_text(*part, &mut rest)?;
            }
        }
        let result = match middle {
            Some((at, middle)) => self.surround(&rest[..at], middle, &rest[at..]),
            None => self.new_string(&rest),
        };
        if rest.capacity() <= 1 << 16 {
            self.scratch = rest;
        }
        result
    }

    #[inline(always)]
    fn surround(&mut self, head: &[u8], middle: Str, tail: &[u8]) -> Result<Str> {
        let (len, mut room) = (head.len() + middle.len() + tail.len(), Room::default());
        if let Some(Part { start, mut buffer }) = middle.part() {
            // SAFETY: a long string keeps its buffer alive, and no string covers the bytes outside `used`.
            unsafe {
                let (first, end) = (buffer.add(1).cast::<u8>(), start.add(middle.len()));
                let Buffer { used, capacity } = buffer.as_mut();
                let is_at_edge =
                    (head.is_empty() || used.start == start) && (tail.is_empty() || used.end == end);
                let spare = Room {
                    before: start.offset_from_unsigned(first),
                    after: *capacity - end.offset_from_unsigned(first),
                };
                if is_at_edge && head.len() <= spare.before && tail.len() <= spare.after {
                    let new_start = start.sub(head.len());
                    new_start.as_ptr().copy_from_nonoverlapping(head.as_ptr(), head.len());
                    end.as_ptr().copy_from_nonoverlapping(tail.as_ptr(), tail.len());
                    *used = used.start.min(new_start)..used.end.max(end.add(tail.len()));
                    return self.new_long_string(Part { start: new_start, buffer }, len);
                }
                if is_at_edge {
                    room = self.room_around(len, [head.len(), tail.len()], spare);
                }
            }
        }
        self.new_joined_string([head, middle.bytes(), tail], room)
    }

    /// The room for a string that has outgrown its buffer. An end that is not growing now keeps what it had `spare`.
    fn room_around(&self, len: usize, [head, tail]: [usize; 2], spare: Room) -> Room {
        let growth = self.room_to_grow(len);
        // Most strings that get a head never get another, so the room for that is smaller.
        let before = if head > 0 { growth / 8 } else { spare.before.min(growth / 8) };
        Room { before, after: if tail > 0 { growth } else { spare.after.min(growth) } }
    }
}

/// Writes the joined text to `words` and gives its length, if it is too long to be short and needs no buffer.
#[inline(always)]
fn gather(parts: &[Value], words: &mut [MaybeUninit<u128>; INLINE / SHORT + 1]) -> Option<usize> {
    let mut total = 0;
    for part in parts {
        let end = words.as_mut_ptr().wrapping_byte_add(total);
        // SAFETY: each word is written from within the first `INLINE` bytes, and read from an inline string's cell.
        unsafe {
            if let Some(text) = part.as_str() {
                total = Some(total + text.len()).filter(|&total| total <= INLINE)?;
                let from = text.0.add(1).cast::<MaybeUninit<u128>>();
                (0..text.len().div_ceil(SHORT))
                    .for_each(|at| end.add(at).write_unaligned(from.add(at).read_volatile()));
            } else {
                let (digits, len) =
                    TagSet::INTEGRAL.has(part.tag).then(|| number::pack_digits(part.bits))??;
                total = Some(total + len).filter(|&total| total <= INLINE)?;
                end.write_unaligned(MaybeUninit::new(digits.to_le()));
            }
        }
    }
    (total > SHORT).then_some(total)
}

/// The joined text as one number, and its length, if it is that short.
#[inline(always)]
fn pack_all(parts: &[Value]) -> Option<(u128, usize)> {
    let (mut all, mut total) = (0, 0);
    for &part in parts {
        let (packed, len) = match part.as_str() {
            Some(text) => (text.packed()?, text.len()),
            None if TagSet::INTEGRAL.has(part.tag) => number::pack_digits(part.bits)?,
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
