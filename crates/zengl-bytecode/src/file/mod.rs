//! The `.zlc` file: a 20-byte header, then the program.
//!
//! Decoding believes nothing and allocates only in proportion to the file, but it does not verify.

mod body;
mod packed;

use std::fmt;

pub(crate) use packed::{Packer, Unpacker, signed, unsigned};

use crate::Program;

/// The first bytes of every `.zlc` file.
pub const MAGIC: &[u8; 4] = b"\x7fZLC";

/// The format that this version writes. It reads all earlier ones too.
pub const VERSION: u32 = 2;

const HEADER_SIZE: usize = 20;

/// The contents of the `.zlc` file for `program`.
pub fn encode(program: &Program) -> Vec<u8> {
    let mut bytes = vec![0; HEADER_SIZE];
    body::encode(program, &mut bytes);
    let (header, body) = bytes.split_at_mut(HEADER_SIZE);
    let (length, checksum) = (body.len() as u64, crc32fast::hash(body));
    header.copy_from_slice(
        &[MAGIC, &VERSION.to_le_bytes()[..], &length.to_le_bytes(), &checksum.to_le_bytes()].concat(),
    );
    bytes
}

/// The program in a `.zlc` file.
pub fn decode(bytes: &[u8]) -> Result<Program, FileError> {
    let Some(rest) = bytes.strip_prefix(MAGIC) else {
        let is_start = !bytes.is_empty() && MAGIC.starts_with(bytes);
        return Err(if is_start { FileError::Truncated } else { FileError::NotCompiled });
    };
    let (version, rest) = rest.split_first_chunk().ok_or(FileError::Truncated)?;
    let version = u32::from_le_bytes(*version);
    if !(1..=VERSION).contains(&version) {
        return Err(FileError::Version(version));
    }
    let (length, rest) = rest.split_first_chunk().ok_or(FileError::Truncated)?;
    let (checksum, body) = rest.split_first_chunk().ok_or(FileError::Truncated)?;
    let length = u64::from_le_bytes(*length);
    if (body.len() as u64) < length {
        return Err(FileError::Truncated);
    }
    let is_intact = body.len() as u64 == length && crc32fast::hash(body) == u32::from_le_bytes(*checksum);
    is_intact.then(|| body::decode(body, version)).flatten().ok_or(FileError::Damaged)
}

/// Why a file could not be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileError {
    /// It is some other kind of file.
    NotCompiled,
    /// It has this format, which this version does not know.
    Version(u32),
    /// It ends too soon.
    Truncated,
    /// Its bytes are not the ones that were written.
    Damaged,
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotCompiled => f.write_str("it is not a compiled zengl program"),
            Self::Version(found) => {
                write!(f, "it has format {found}, and this zengl reads formats 1 to {VERSION}")
            }
            Self::Truncated => f.write_str("it is cut short"),
            Self::Damaged => f.write_str("it is damaged"),
        }
    }
}

impl std::error::Error for FileError {}
