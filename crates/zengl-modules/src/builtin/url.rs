//! The encoding of forms in URLs. The crates for it yield piece by piece, and take five times as long.

use zengl_vm::Result;
use zengl_vm::module::Context;

const CHUNK: usize = 1 << 12;

/// For each byte: up to three that stand for it, and then how many.
static ENCODED: [[u8; 4]; 256] = {
    let (mut table, mut byte) = ([[0; 4]; 256], 0);
    while byte < 256 {
        table[byte] = match (byte as u8, hexadecimal(byte as u8)) {
            (b' ', _) => [b'+', 0, 0, 1],
            (plain @ (b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'.' | b'-' | b'*' | b'_'), _) => {
                [plain, 0, 0, 1]
            }
            (_, [high, low]) => [b'%', high, low, 3],
        };
        byte += 1;
    }
    table
};

pub const fn hexadecimal(byte: u8) -> [u8; 2] {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    [DIGITS[byte as usize >> 4], DIGITS[byte as usize & 15]]
}

pub fn encode(cx: &Context, text: &[u8], out: &mut Vec<u8>) -> Result<()> {
    for chunk in text.chunks(CHUNK) {
        let (mut end, room) = (out.len(), 3 * chunk.len() + 1);
        cx.poll().and_then(|()| cx.reserve(out, room))?;
        out.resize(end + room, 0);
        let buffer = out.as_mut_slice();
        for &byte in chunk {
            let encoded = ENCODED[usize::from(byte)];
            buffer[end..end + 4].copy_from_slice(&encoded);
            end += usize::from(encoded[3]);
        }
        out.truncate(end);
    }
    Ok(())
}

pub fn decode(cx: &Context, mut text: &[u8], out: &mut Vec<u8>) -> Result<()> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    cx.reserve(out, text.len())?;
    while let Some(percent) = memchr::memchr(b'%', text) {
        cx.poll()?;
        out.extend(text[..percent].iter().map(plus_as_space));
        let byte;
        (byte, text) = match text[percent + 1..] {
            [high, low, ref rest @ ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                ((high * 16 + low) as u8, rest)
            }
            ref rest => (b'%', rest),
        };
        out.push(byte);
    }
    out.extend(text.iter().map(plus_as_space));
    Ok(())
}

fn plus_as_space(&byte: &u8) -> u8 {
    if byte == b'+' { b' ' } else { byte }
}
