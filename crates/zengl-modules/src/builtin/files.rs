//! The functions of `builtin` that take a whole file or folder.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind};

use zengl_vm::module::Reference;
use zengl_vm::{Result, fault, module_functions};

use super::first_bytes;
use crate::system::{self, Writing, failure};

pub const REPLACE_MODE: i64 = 1;
pub const APPEND_MODE: i64 = 2;

module_functions! {
    extra_arguments: Ignored;

    /// Stores the file's bytes in `content` and `data`, and their number in `size`, and gives 0. Gives -1 when
    /// there is no such file and -2 when it cannot be read, and then stores nothing.
    /// ```zengl
    /// bltWriteFile('note.txt', 'hello');
    /// if(bltReadFile('note.txt', &text) == 0) print text; endif // hello
    /// ```
    "bltReadFile" [Writes] => fn(
        cx, path: &[u8], content: Reference, size: Option<Reference>, data: Option<Reference>,
    ) -> Result<i64> {
        let path = &system::path(cx, path)?;
        let text = match system::read_file(cx, path)? {
            Ok(text) => text,
            Err(error) => return Ok(if system::is_missing(&error) { -1 } else { -2 }),
        };
        content.store(cx, text)?;
        size.map_or(Ok(()), |size| size.store(cx, text.len()))?;
        data.map_or(Ok(()), |data| data.store(cx, text)).map(|()| 0)
    }

    /// Writes the first `n` bytes of `s` (all when negative or too large), and gives their number. Mode 1 replaces
    /// the file ([how](../stdio.md#replacing-a-file)); mode 2 appends. Both create it. A failure is an error.
    /// ```zengl
    /// bltWriteFile('log.txt', 'one ');
    /// print bltWriteFile('log.txt', 'two', -1, 2); // 3
    /// ```
    "bltWriteFile" [Reads] => fn(cx, path: &[u8], s: &[u8], n: i64 = -1, mode: i64 = 1) -> Result<usize> {
        let (path, bytes) = (&system::path(cx, path)?, first_bytes(s, n));
        let writing = match mode {
            REPLACE_MODE => Writing::Replace,
            APPEND_MODE => Writing::Append,
            _ => return Err(fault!("`mode` is 1 (replace) or 2 (append), not {mode}")),
        };
        system::write_file(cx, path, bytes, writing).map(|()| bytes.len())
    }

    /// Whether a file or folder is there.
    /// ```zengl
    /// print bltFileExists('missing.txt'); // 0
    /// ```
    "bltFileExists" [Reads] => fn(cx, path: &[u8]) -> Result<bool> { Ok(system::path(cx, path)?.exists()) }

    /// Creates one folder and gives true; gives false when the path exists. A failure is an error.
    /// ```zengl
    /// print bltMkdir('out'), bltMkdir('out'); // 1 0
    /// ```
    "bltMkdir" [Reads] => fn(cx, path: &[u8], _mode: i64 = 0o755) -> Result<bool> {
        let (path, builder) = (&system::path(cx, path)?, &mut DirBuilder::new());
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(builder, _mode as u32);
        unless(ErrorKind::AlreadyExists, builder.create(path)).map_err(failure("create the folder", path))
    }

    /// Removes a file and gives true; gives false when there is none. A failure is an error.
    /// ```zengl
    /// bltWriteFile('old.txt', '');
    /// print bltUnlink('old.txt'), bltUnlink('old.txt'); // 1 0
    /// ```
    "bltUnlink" [Reads] => fn(cx, path: &[u8]) -> Result<bool> {
        let path = &system::path(cx, path)?;
        unless(ErrorKind::NotFound, fs::remove_file(path)).map_err(failure("remove", path))
    }
}

/// Whether the action was done. It is no failure if there was nothing to do.
fn unless(nothing_to_do: ErrorKind, outcome: io::Result<()>) -> io::Result<bool> {
    outcome.map(|()| true).or_else(|error| if error.kind() == nothing_to_do { Ok(false) } else { Err(error) })
}
