//! Finds the program that `zengl bundle` has appended to this executable.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::shared::compiled::BUNDLE_MARK;

/// The bytes of its `.zlc` file, if `executable` is a bundle.
pub fn program_in(executable: &Path) -> Option<Vec<u8>> {
    let (mut file, mut trailer) = (File::open(executable).ok()?, [[0; 8]; 2]);
    let end = file.seek(SeekFrom::End(-16)).ok()?;
    file.read_exact(trailer.as_flattened_mut()).ok().filter(|()| trailer[1] == *BUNDLE_MARK)?;
    let length = u64::from_le_bytes(trailer[0]).min(end);
    let mut bytes = Vec::new();
    // What cannot be read is reported as damage when the bytes are decoded.
    _ = file.seek(SeekFrom::Start(end - length)).and_then(|_| file.take(length).read_to_end(&mut bytes));
    Some(bytes)
}
