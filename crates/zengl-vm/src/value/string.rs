//! Immutable byte strings.
//!
//! A string of up to [`INLINE`] bytes follows its header in one allocation. One of up to [`SHORT`]
//! bytes is also padded with zeros to that size, so it is joined, compared and hashed as one 128-bit
//! number. A longer string is a part of a shared [`Buffer`], which `+` extends in place.

use std::cmp::Ordering;
use std::fmt;
use std::hash::BuildHasher;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::LazyLock;

use foldhash::fast::RandomState;

use crate::heap::{Class, Kind};
use crate::{Result, Vm, fault};

/// The size of the largest string or `malloc`.
pub const MAX_BYTES: usize = if usize::BITS > 32 { (1u64 << 32) as usize } else { 1 << 30 };
pub(crate) const SHORT: usize = 16;
pub(crate) const INLINE: usize = 112;

/// Random for each process, so that no set of keys is known to collide.
pub(super) static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// A handle to a string.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Str(pub(crate) NonNull<Header>);

/// Followed by the bytes, or by a [`Part`].
#[repr(C)]
pub(crate) struct Header {
    pub len: usize,
    /// Zero until it is first needed.
    pub hash: u64,
}

/// Where the bytes of a long string are.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Part {
    pub start: NonNull<u8>,
    pub buffer: NonNull<Buffer>,
}

/// Followed by `capacity` bytes. Those in use never change, and the others are room to grow at either end.
#[repr(C)]
pub(crate) struct Buffer {
    pub used: Range<NonNull<u8>>,
    pub capacity: usize,
}

/// The spare bytes to leave around a new long string.
#[derive(Clone, Copy, Default)]
pub(crate) struct Room {
    pub before: usize,
    pub after: usize,
}

impl Str {
    /// The length in bytes.
    #[inline(always)]
    pub fn len(self) -> usize {
        // SAFETY: a handle points to a live header.
        unsafe { self.0.as_ref().len }
    }

    /// Whether it is `''`.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The bytes, which last as long as the handle does.
    #[inline(always)]
    pub fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: `len` bytes follow the header or are in the buffer, and never change.
        unsafe {
            let start = self.part().map_or(self.0.add(1).cast(), |part| part.start);
            std::slice::from_raw_parts(start.as_ptr(), self.len())
        }
    }

    #[inline(always)]
    pub(crate) fn part(self) -> Option<Part> {
        // SAFETY: one follows the header of a long string.
        (self.len() > INLINE).then(|| unsafe { self.0.add(1).cast().read() })
    }

    /// The string of these bytes. It shares their buffer unless that would keep one alive that is much larger, so
    /// taking bytes off a string again and again is linear.
    #[inline]
    pub fn slice(self, vm: &mut Vm, range: Range<usize>) -> Result<Self> {
        let bytes = &self.bytes()[range.clone()];
        match self.part() {
            // SAFETY: a long string keeps its buffer alive, and the range is within the string.
            Some(Part { start, buffer })
                if bytes.len() > INLINE.max(unsafe { buffer.as_ref() }.capacity / 3) =>
            {
                vm.new_long_string(Part { start: unsafe { start.add(range.start) }, buffer }, bytes.len())
            }
            _ => vm.new_string(bytes),
        }
    }

    /// The bytes of a short string as a little-endian number.
    #[inline(always)]
    pub(crate) fn packed(self) -> Option<u128> {
        // SAFETY: a short string is padded to 16 bytes.
        (self.len() <= SHORT).then(|| u128::from_le(unsafe { self.0.add(1).cast().read() }))
    }

    #[inline(always)]
    pub(crate) fn hash(self) -> u64 {
        // SAFETY: the header is live, and no reference to it outlasts a method.
        let cached = unsafe { &mut (*self.0.as_ptr()).hash };
        if *cached == 0 {
            *cached = match self.packed() {
                Some(packed) => hash_packed(packed, self.len()),
                None => hash_bytes(self.bytes()),
            };
        }
        *cached
    }
}

#[inline(always)]
fn hash_packed(packed: u128, len: usize) -> u64 {
    HASHER.hash_one(packed).wrapping_add(len as u64) | 1 << 32
}

pub(crate) fn hash_bytes(bytes: &[u8]) -> u64 {
    if bytes.len() <= SHORT {
        hash_packed(pack(bytes), bytes.len())
    } else {
        HASHER.hash_one(bytes) | 1 << 32
    }
}

/// Up to 16 bytes as a little-endian number. Overlapping reads avoid a call of `memcpy`.
#[inline(always)]
pub(crate) fn pack(bytes: &[u8]) -> u128 {
    let len = bytes.len();
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u64::from_le_bytes(first)) | u128::from(u64::from_le_bytes(last)) << ((len - 8) * 8)
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << ((len - 4) * 8)).into()
    } else if len > 0 {
        let byte = |at: usize| u64::from(bytes[at]) << (at * 8);
        (byte(0) | byte(len / 2) | byte(len - 1)).into()
    } else {
        0
    }
}

impl PartialEq for Str {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
            || (self.len() == other.len()
                && match self.packed() {
                    Some(packed) => Some(packed) == other.packed(),
                    None => are_same_bytes(self.bytes(), other.bytes()),
                })
    }
}

/// For two of one length above [`SHORT`]. Their ends mostly decide, without a call of `memcmp`.
#[inline(always)]
fn are_same_bytes(a: &[u8], b: &[u8]) -> bool {
    a.first_chunk::<SHORT>() == b.first_chunk()
        && a.last_chunk::<SHORT>() == b.last_chunk()
        && (a.len() <= 2 * SHORT || a == b)
}

impl Eq for Str {}

impl Ord for Str {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.packed(), other.packed()) {
            (Some(a), Some(b)) if a != b => a.swap_bytes().cmp(&b.swap_bytes()),
            (Some(_), Some(_)) => self.len().cmp(&other.len()),
            _ => self.bytes().cmp(other.bytes()),
        }
    }
}

impl PartialOrd for Str {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from_utf8_lossy(self.bytes()).fmt(f)
    }
}

impl Vm {
    /// A string with a copy of `bytes`.
    #[inline]
    pub(crate) fn new_string(&mut self, bytes: &[u8]) -> Result<Str> {
        if bytes.len() <= SHORT {
            return self.new_short_string(pack(bytes), bytes.len());
        }
        self.new_joined_string([bytes], Room::default())
    }

    /// The strings of one byte, which last as long as the VM.
    #[inline]
    pub(crate) fn characters(&mut self) -> Result<&[Str]> {
        if self.characters.is_none() {
            self.characters =
                Some((0..=u8::MAX).map(|byte| self.new_string(&[byte])).collect::<Result<_>>()?);
        }
        Ok(self.characters.as_deref().unwrap_or_default())
    }

    /// A string of `len` bytes that `fill` writes, for results whose size is known beforehand.
    pub(crate) fn new_string_with(&mut self, len: usize, fill: impl FnOnce(&mut [u8])) -> Result<Str> {
        let (string, start) = self.allocate_string(len, Room::default())?;
        // SAFETY: the string has room for `len` bytes, and nothing else has seen it.
        fill(unsafe {
            start.write_bytes(0, len);
            std::slice::from_raw_parts_mut(start, len)
        });
        Ok(string)
    }

    /// A string with what `map` gives for each of `bytes`.
    #[inline]
    pub(crate) fn new_mapped_string(&mut self, bytes: &[u8], map: impl Fn(&u8) -> u8) -> Result<Str> {
        let (string, start) = self.allocate_string(bytes.len(), Room::default())?;
        // SAFETY: the string is new, and has room for that many.
        let room = unsafe { std::slice::from_raw_parts_mut(start.cast::<MaybeUninit<u8>>(), bytes.len()) };
        room.iter_mut().zip(bytes).for_each(|(to, from)| _ = to.write(map(from)));
        Ok(string)
    }

    /// A string of `bytes`, `count` times.
    pub(crate) fn new_repeated_string(&mut self, bytes: &[u8], count: usize) -> Result<Str> {
        let len = bytes.len().saturating_mul(count);
        let (string, start) = self.allocate_string(len, Room::default())?;
        let mut filled = bytes.len().min(len);
        // SAFETY: the string is new and has room for `len` bytes, and each copy is of what is filled to what is not.
        unsafe {
            start.copy_from_nonoverlapping(bytes.as_ptr(), filled);
            while filled < len {
                self.poll()?;
                let added = filled.min(len - filled);
                start.add(filled).copy_from_nonoverlapping(start, added);
                filled += added;
            }
        }
        Ok(string)
    }

    #[inline(always)]
    pub(crate) fn new_short_string(&mut self, packed: u128, len: usize) -> Result<Str> {
        let string = self.allocate_header(len, SHORT)?;
        // SAFETY: 16 bytes follow the header.
        unsafe { string.0.add(1).cast().write(packed.to_le()) };
        Ok(string)
    }

    /// The pieces one after the other, with room to grow if that is a long string.
    #[inline(always)]
    pub(crate) fn new_joined_string<const N: usize>(
        &mut self,
        pieces: [&[u8]; N],
        room: Room,
    ) -> Result<Str> {
        let (string, mut next) = self.allocate_string(pieces.iter().map(|piece| piece.len()).sum(), room)?;
        for piece in pieces.into_iter().filter(|piece| !piece.is_empty()) {
            // SAFETY: the string is new and has room for all.
            unsafe {
                next.copy_from_nonoverlapping(piece.as_ptr(), piece.len());
                next = next.add(piece.len());
            }
        }
        Ok(string)
    }

    /// `len` bytes of a buffer, which are more than [`INLINE`].
    #[inline(always)]
    pub(crate) fn new_long_string(&mut self, part: Part, len: usize) -> Result<Str> {
        let string = self.allocate_header(len, size_of::<Part>())?;
        // SAFETY: there is room for it after the header.
        unsafe { string.0.add(1).cast().write(part) };
        Ok(string)
    }

    /// A string whose bytes are still to be written, and where they go.
    pub(crate) fn allocate_string(&mut self, len: usize, room: Room) -> Result<(Str, *mut u8)> {
        if len <= INLINE {
            let string =
                if len <= SHORT { self.new_short_string(0, len) } else { self.allocate_header(len, len) }?;
            // SAFETY: the bytes follow the header.
            return Ok((string, unsafe { string.0.add(1).cast().as_ptr() }));
        }
        if len > MAX_BYTES {
            return Err(fault!("a string cannot be longer than 4 GiB"));
        }
        let before = room.before.min(MAX_BYTES - len);
        let capacity = (before + len).saturating_add(room.after).min(MAX_BYTES);
        let buffer = self.allocate_raw(size_of::<Buffer>() + capacity, false)?.cast::<Buffer>();
        // SAFETY: the allocation has room for the header and `capacity` bytes.
        unsafe {
            let start = buffer.add(1).cast::<u8>().add(before);
            buffer.write(Buffer { used: start..start.add(len), capacity });
            Ok((self.new_long_string(Part { start, buffer }, len)?, start.as_ptr()))
        }
    }

    #[inline(always)]
    fn allocate_header(&mut self, len: usize, following: usize) -> Result<Str> {
        let header = self.allocate(Class::of(Kind::Str, size_of::<Header>() + following))?.cast();
        // SAFETY: the cell is at least as large as a header.
        unsafe { header.write(Header { len, hash: 0 }) };
        Ok(Str(header))
    }
}
