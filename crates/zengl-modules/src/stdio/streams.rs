//! The functions of `stdio` that open, read, write and position files.

use std::io::{self, SeekFrom};

use zengl_vm::module::{Context, Pointer, Reference, Str, Value};
use zengl_vm::{Result, fault, module_functions};

use super::Reader;
use super::file::{Mode, OpenFile};
use super::handles::{self, Files, Handle, STDERR, STDIN, STDOUT};
use crate::memory::{Size, Source};
use crate::system;

module_functions! {
    extra_arguments: Refused;

    /// The handle of standard input. It shares one buffer with `scanf`, `readLine` and `read`.
    /// ```zengl
    /// print fscanf(stdin(), '%d', &n); // -1
    /// ```
    "stdin" [Reads] => fn(_) -> i64 { STDIN }

    /// The handle of standard output. It shares one buffer with `print`.
    /// ```zengl
    /// fprintf(stdout(), '%03d\n', 7); // 007
    /// ```
    "stdout" [Reads] => fn(_) -> i64 { STDOUT }

    /// The handle of standard error, which has no buffer. A write to it first flushes standard output.
    /// ```zengl
    /// print fprintf(stderr(), 'warning\n'); // 8
    /// ```
    "stderr" [Reads] => fn(_) -> i64 { STDERR }

    /// A handle, or null on failure. The modes are `r w a r+ w+ a+ wx w+x`; a `b` is ignored.
    /// ```zengl
    /// print fopen('missing.txt', 'r') ?? 'none'; // none
    /// ```
    "fopen" [Reads] => fn(cx, path: &[u8], mode: &[u8]) -> Result<Value> {
        let shown = mode[..mode.len().min(40)].escape_ascii();
        let unknown = || fault!("`{shown}` is not a mode; there are r w a r+ w+ a+ wx w+x");
        let path = system::path(cx, path)?;
        match OpenFile::open(cx, &path, Mode::parse(mode).ok_or_else(unknown)?)? {
            Ok(file) => handles::add(cx, file),
            Err(error) => {
                handles::note(cx, &error);
                Ok(Value::NULL)
            }
        }
    }

    /// Why the latest failed `fopen`, `fseek` or `ftell` failed, in the system's words; `''` if none has.
    /// ```zengl
    /// if(!fopen('missing.txt', 'r')) print ioError(); endif // No such file or directory
    /// ```
    "ioError" [Reads] => fn(cx) -> Result<Str> {
        let files = cx.state::<Files>();
        cx.new_string(files.latest_error.borrow().as_bytes())
    }

    /// Flushes and closes a file. Files that stay open are flushed however the script ends.
    /// ```zengl
    /// file = fopen('new.txt', 'w');
    /// fprintf(file, 'saved');
    /// fclose(file);
    /// print fileRead('new.txt'); // saved
    /// ```
    "fclose" [Reads] => fn(cx, file: Handle) -> Result<()> {
        file.close(cx)
    }

    /// Writes out what is waiting in the file's buffer.
    /// ```zengl
    /// printf('name? '); // name?
    /// fflush(stdout());
    /// ```
    "fflush" [Reads] => fn(cx, file: Handle) -> Result<()> {
        match file {
            Handle::Number(STDOUT) => cx.flush(),
            Handle::Number(STDIN | STDERR) => Ok(()),
            _ => file.with_file(|file| file.flush(Some(cx))),
        }
    }

    /// Stores the next line of the file (default: standard input) without its LF or CRLF, and gives true. At the
    /// end it gives false and leaves `line` alone.
    /// ```zengl
    /// bltWriteFile('two.txt', 'one\r\ntwo');
    /// file = fopen('two.txt', 'r');
    /// while(readLine(&line, file)) printf('[', line, ']'); endwhile // [one][two]
    /// ```
    "readLine" [Writes] => fn(cx, line: Reference, file: Option<Handle>) -> Result<bool> {
        let Some(text) = Reader::with(cx, file, |reader| reader.line())? else { return Ok(false) };
        line.store(cx, text).map(|()| true)
    }

    /// Reads up to `size * count` bytes to the pointer `p`, and gives the number of whole items.
    /// ```zengl
    /// bltWriteFile('data.bin', 'abcde');
    /// print fread(malloc(8), 2, 4, fopen('data.bin', 'r')); // 2
    /// ```
    "fread" [Writes] => fn(cx, p: Pointer, size: Size, count: Size, file: Handle) -> Result<usize> {
        let wanted = size.0.saturating_mul(count.0);
        // The bounds are checked before any input is taken.
        p.with_bytes(cx, wanted, |_, _| ())?;
        let filled = Reader::with(cx, Some(file), |reader| reader.fill(p, wanted))?;
        Ok(filled.checked_div(size.0).unwrap_or(0))
    }

    /// Writes `size * count` bytes from a pointer or a string, and gives `count`.
    /// ```zengl
    /// fwrite('zengl', 1, 3, stdout()); // zen
    /// ```
    "fwrite" [Reads] => fn(cx, data: Source, size: Size, count: Size, file: Handle) -> Result<usize> {
        data.with_bytes(cx, size.0.saturating_mul(count.0), |cx, bytes| handles::write(cx, file, bytes))??;
        Ok(if size.0 == 0 { 0 } else { count.0 })
    }

    /// Moves to `offset` from the start (`whence` 0), the current place (1) or the end (2), clears the end flag
    /// and gives 0; or gives -1 and changes nothing.
    /// ```zengl
    /// file = fopen('data.bin', 'w+');
    /// fprintf(file, 'x 42');
    /// fseek(file, -2, 2);
    /// fscanf(file, '%d', &n);
    /// print n; // 42
    /// ```
    "fseek" [Reads] => fn(cx, file: Handle, offset: i64, whence: i64) -> Result<i64> {
        positioning(cx, file, |file| {
            let target = match (whence, u64::try_from(offset)) {
                (0, Ok(offset)) => SeekFrom::Start(offset),
                (1, _) => SeekFrom::Current(offset),
                (2, _) => SeekFrom::End(offset),
                _ => return Err(io::Error::other("Invalid argument")),
            };
            file.seek(target).map(|()| 0)
        })
    }

    /// The offset of the next byte that the script reads or writes, or -1.
    /// ```zengl
    /// file = fopen('data.bin', 'w');
    /// fprintf(file, 'abc');
    /// print ftell(file); // 3
    /// ```
    "ftell" [Reads] => fn(cx, file: Handle) -> Result<i64> {
        positioning(cx, file, |file| file.position().map(|offset| offset as i64))
    }

    /// Whether a read, or the look-ahead of a scan, has met the end.
    /// ```zengl
    /// file = fopen('empty.txt', 'w+');
    /// print feof(file) + ' ' + readLine(&line, file) + ' ' + feof(file); // 0 0 1
    /// ```
    "feof" [Writes] => fn(cx, file: Handle) -> Result<bool> {
        match file {
            Handle::Number(STDIN) => Ok(cx.with_input(|_, buffer| buffer.has_met_end())),
            Handle::Number(STDOUT | STDERR) => Ok(false),
            _ => file.with_file(|file| Ok(file.unread.has_met_end())),
        }
    }
}

fn positioning<'v>(
    cx: &mut Context<'v>,
    handle: Handle<'v>,
    act: impl FnOnce(&mut OpenFile) -> io::Result<i64>,
) -> Result<i64> {
    let outcome = match handle {
        Handle::Number(STDIN..=STDERR) => Err(io::Error::other("Illegal seek")),
        _ => handle.with_file(|file| file.flush(Some(cx)).map(|()| act(file)))?,
    };
    Ok(outcome.inspect_err(|error| handles::note(cx, error)).unwrap_or(-1))
}
