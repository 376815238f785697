//! Where a bundle keeps its `.zlc` file, inside a copy of `zenglrun`.
#![allow(dead_code, unused_imports, reason = "one program writes it, and the other reads it")]

pub use system::{add, find};

/// At the end: the file, its length in eight little-endian bytes, and a mark.
#[cfg(not(target_os = "macos"))]
mod system {
    use std::fs::File;
    use std::io::{self, Read, Seek, SeekFrom};
    use std::path::Path;

    const MARK: &[u8; 8] = b"\x7fZLBUNDL";

    pub fn add(runner: Vec<u8>, program: Vec<u8>) -> io::Result<Vec<u8>> {
        Ok([&runner, &program, &(program.len() as u64).to_le_bytes()[..], MARK].concat())
    }

    pub fn find(own_executable: &Path) -> Option<Vec<u8>> {
        let (mut file, mut trailer) = (File::open(own_executable).ok()?, [[0; 8]; 2]);
        let end = file.seek(SeekFrom::End(-16)).ok()?;
        file.read_exact(trailer.as_flattened_mut()).ok().filter(|()| trailer[1] == *MARK)?;
        let length = u64::from_le_bytes(trailer[0]).min(end);
        let mut bytes = Vec::new();
        // What cannot be read is reported as damage when the bytes are decoded.
        _ = file.seek(SeekFrom::Start(end - length)).and_then(|_| file.take(length).read_to_end(&mut bytes));
        Some(bytes)
    }
}

/// In a section, since the signature must come last and cover all the rest.
#[cfg(target_os = "macos")]
mod system {
    use std::io;
    use std::path::Path;

    const SECTION: &str = "zengl_program";

    pub fn add(runner: Vec<u8>, program: Vec<u8>) -> io::Result<Vec<u8>> {
        let mut bundle = Vec::new();
        libsui::Macho::from(runner)
            .and_then(|runner| runner.write_section(SECTION, program)?.build_and_sign(&mut bundle))
            .map_err(io::Error::other)?;
        Ok(bundle)
    }

    pub fn find(_own_executable: &Path) -> Option<Vec<u8>> {
        libsui::find_section(SECTION).ok()?.map(<[u8]>::to_vec)
    }
}
