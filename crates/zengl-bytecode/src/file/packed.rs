//! The two large parts of a program, its code and its line table, as runs of LEB128 numbers.

use crate::{Instruction, LineEntry};

/// Maps numbers near 0 to small ones: 0, -1, 1, -2 become 0, 1, 2, 3.
pub(crate) fn unsigned(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

#[inline(always)]
pub(crate) fn signed(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

pub(crate) struct Packer(Vec<u8>);

impl Packer {
    #[inline]
    pub fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    #[inline]
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.byte(number as u8 | 0x80);
            number >>= 7;
        }
        self.byte(number as u8);
    }
}

pub(crate) struct Unpacker<'a>(std::slice::Iter<'a, u8>);

impl Unpacker<'_> {
    #[inline(always)]
    pub fn byte(&mut self) -> Option<u8> {
        self.0.next().copied()
    }

    #[inline(always)]
    pub fn number(&mut self) -> Option<u64> {
        let first = self.byte()?;
        if first < 0x80 {
            return Some(first.into());
        }
        let (mut number, mut shift) = (u64::from(first & 0x7f), 7);
        loop {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f).checked_shl(shift)?;
            if byte < 0x80 {
                return Some(number);
            }
            shift += 7;
        }
    }
}

/// Reads `count` items, which must use up `bytes`.
#[inline(always)]
fn unpack_all<T>(
    count: u32,
    bytes: &[u8],
    mut item: impl FnMut(u32, &mut Unpacker) -> Option<T>,
) -> Option<Vec<T>> {
    let mut items = Vec::with_capacity(bytes.len().min(count as usize));
    let mut input = Unpacker(bytes.iter());
    for index in 0..count {
        items.push(item(index, &mut input)?);
    }
    (input.0.len() == 0).then_some(items)
}

pub(super) fn pack_code(code: &[Instruction]) -> Vec<u8> {
    let mut out = Packer(Vec::with_capacity(code.len() * 3));
    for (instruction, address) in code.iter().zip(0..) {
        instruction.pack(address, &mut out);
    }
    out.0
}

pub(super) fn unpack_code(count: u32, bytes: &[u8]) -> Option<Vec<Instruction>> {
    unpack_all(count, bytes, Instruction::unpack)
}

const BEFORE_FIRST: LineEntry = LineEntry { address: 0, file: 0, line: 0, column: 0 };

/// Each entry is told as its difference from the one before. The line's low bit says that a file follows.
pub(super) fn pack_lines(lines: &[LineEntry]) -> Vec<u8> {
    let mut out = Packer(Vec::with_capacity(lines.len() * 4));
    let mut last = BEFORE_FIRST;
    for &entry in lines {
        out.number(entry.address.wrapping_sub(last.address).into());
        out.number(
            unsigned(i64::from(entry.line) - i64::from(last.line)) << 1 | u64::from(entry.file != last.file),
        );
        if entry.file != last.file {
            out.number(entry.file.into());
        }
        out.number(entry.column.into());
        last = entry;
    }
    out.0
}

pub(super) fn unpack_lines(count: u32, bytes: &[u8]) -> Option<Vec<LineEntry>> {
    let mut entry = BEFORE_FIRST;
    unpack_all(count, bytes, |_, input| {
        entry.address = entry.address.wrapping_add(input.number()? as u32);
        let line = input.number()?;
        entry.line = entry.line.wrapping_add(signed(line >> 1) as u32);
        if line & 1 == 1 {
            entry.file = input.number()? as u32;
        }
        entry.column = input.number()? as u32;
        Some(entry)
    })
}
