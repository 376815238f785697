//! The module `file`.

mod glob;
mod paths;

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;

use bstr::ByteSlice;
use zengl_vm::module::{Array, Context, Str, Value};
use zengl_vm::{Module, Result, fault, module, module_functions};

use crate::options::{Options, record, unless_null};
use crate::string::list_of_strings;
use crate::system::{self, Device, TemporaryFolders, TextSource, Writing, failure};

pub const MODULE: Module = module!(
    "file",
    "Whole files, folder trees and paths.

A relative path starts at the working directory. Every failure is an error that names the path. In the sandbox, so is
every function but those that only work on the text of a path.",
    [FUNCTIONS, paths::FUNCTIONS]
);

module_functions! {
    extra_arguments: Refused;

    /// The bytes of a file.
    /// ```zengl
    /// fileWrite('note.txt', 'hello');
    /// print fileRead('note.txt'); // hello
    /// ```
    "fileRead" [Reads] => fn(cx, path: &[u8]) -> Result<Str> {
        let path = system::path(cx, path)?;
        system::read_file(cx, &path)?.map_err(failure("read", &path))
    }

    /// The text of a file as UTF-8, without a byte-order mark. The file is in the encoding that such a mark says, or else
    /// in `label` (see `strDecode`), or else in UTF-8. Bytes that do not decode are an error.
    /// ```zengl
    /// fileWrite('old.txt', strEncode('中文', 'gbk'));
    /// print fileText('old.txt', 'gbk'); // 中文
    /// ```
    "fileText" [Reads] => fn(cx, path: &[u8], label: Option<Value>) -> Result<Str> {
        let mut source = TextSource::open(cx, path, unless_null(label, "label")?, LABEL)?;
        cx.build_string(|cx, out| {
            while source.read_more(cx, out)? {}
            Ok(())
        })
    }

    /// The list of the lines of that text, without their LF or CRLF. There is no empty last line.
    /// ```zengl
    /// fileWrite('list.txt', 'tea\r\nrice\r\n');
    /// print fileLines('list.txt'); // ['tea', 'rice']
    /// ```
    "fileLines" [Reads] => fn(cx, path: &[u8], label: Option<Value>) -> Result<Array> {
        let mut source = TextSource::open(cx, path, unless_null(label, "label")?, LABEL)?;
        let (mut lines, mut text, mut has_more) = (cx.new_array(0)?, Vec::new(), true);
        while has_more {
            let searched = text.len();
            has_more = source.read_more(cx, &mut text)?;
            let last_end = memchr::memrchr(b'\n', &text[searched..]).map_or(0, |at| searched + at + 1);
            let complete = if has_more { last_end } else { text.len() };
            for line in text[..complete].lines() {
                let line = cx.new_string(line)?;
                lines.push(cx, line)?;
            }
            text.drain(..complete);
        }
        Ok(lines.finish())
    }

    /// Creates a file, or [replaces](../stdio.md#replacing-a-file) its contents.
    /// ```zengl
    /// fileWrite('count.txt', '1');
    /// fileWrite('count.txt', '2');
    /// print fileRead('count.txt'); // 2
    /// ```
    "fileWrite" [Reads] => fn(cx, path: &[u8], s: &[u8]) -> Result<()> {
        system::path(cx, path).and_then(|path| system::write_file(cx, &path, s, Writing::Replace))
    }

    /// Adds to the end of a file, which it creates if need be.
    /// ```zengl
    /// fileAppend('log.txt', 'one ');
    /// fileAppend('log.txt', 'two');
    /// print fileRead('log.txt'); // one two
    /// ```
    "fileAppend" [Reads] => fn(cx, path: &[u8], s: &[u8]) -> Result<()> {
        system::path(cx, path).and_then(|path| system::write_file(cx, &path, s, Writing::Append))
    }

    /// Null if nothing is there. Otherwise a map of `size` in bytes, `modified` in Unix seconds, `mode` (the permissions) and
    /// `kind`: `'file'`, `'dir'` or `'other'`. A link is followed.
    /// ```zengl
    /// fileWrite('note.txt', 'hello');
    /// print fileInfo('note.txt')['size'], fileInfo('.')['kind']; // 5 dir
    /// ```
    "fileInfo" [Reads] => fn(cx, path: &[u8]) -> Result<Option<Array>> {
        let path = system::path(cx, path)?;
        match path.metadata() {
            Err(error) if system::is_missing(&error) => Ok(None),
            metadata => describe(cx, &metadata.map_err(failure("look at", &path))?).map(Some),
        }
    }

    /// Copies a file with its permissions. `to` is the path of the copy, not its folder.
    /// ```zengl
    /// fileWrite('a.txt', 'same');
    /// fileCopy('a.txt', 'b.txt');
    /// print fileRead('b.txt'); // same
    /// ```
    "fileCopy" [Reads] => fn(cx, from: &[u8], to: &[u8]) -> Result<()> {
        let (from, to) = (system::path(cx, from)?, system::path(cx, to)?);
        let copied = copy(cx, &from, &to);
        cx.poll().and(copied)
    }

    /// Removes a file, a link or an empty folder; with the option `recursive`, also a folder and all in it.
    /// ```zengl
    /// fileMakeDirs('build/cache');
    /// fileRemove('build', {recursive: true});
    /// print fileInfo('build') ?? 'gone'; // gone
    /// ```
    "fileRemove" [Reads] => fn(cx, path: &[u8], options: Option<Value>) -> Result<()> {
        let (last, path) = (path.trim_end_with(std::path::is_separator).rsplit_str("/").next(), system::path(cx, path)?);
        let is_recursive = Options::new(cx, options, &["recursive"])?.get("recursive")?.unwrap_or(false);
        if matches!(last, Some(b"" | b"." | b"..")) {
            return Err(fault!("`{}` is not removed, since it does not end in a name", path.display()));
        }
        // With a last `/`, a link would stand for the folder that it leads to.
        let path = path.components().as_path();
        let removed = path.symlink_metadata().and_then(|metadata| match (metadata.is_dir(), is_recursive) {
            (false, _) => fs::remove_file(path),
            (true, false) => fs::remove_dir(path),
            (true, true) => fs::remove_dir_all(path),
        });
        removed.map_err(|error| match error.kind() {
            io::ErrorKind::DirectoryNotEmpty if !is_recursive => {
                fault!("the folder `{}` is not empty; the option `recursive` removes all in it", path.display())
            }
            _ => failure("remove", path)(error),
        })
    }

    /// Sets the permissions. In zengl an octal number starts with `0e`.
    /// ```zengl
    /// fileWrite('run.sh', '');
    /// fileSetMode('run.sh', 0e755);
    /// print sprintf('%o', fileInfo('run.sh')['mode']); // 755
    /// ```
    "fileSetMode" [Reads] => fn(cx, path: &[u8], mode: usize) -> Result<()> {
        let path = system::path(cx, path)?;
        if mode > 0o7777 {
            return Err(fault!("`mode` must be from 0 to 0e7777, but it is 0e{mode:o}"));
        }
        set_mode(&path, mode as u32).map_err(failure("set the mode of", &path))
    }

    /// Creates a folder and those above it, unless they are there.
    /// ```zengl
    /// fileMakeDirs('out/2024/03');
    /// print fileInfo('out/2024')['kind']; // dir
    /// ```
    "fileMakeDirs" [Reads] => fn(cx, path: &[u8]) -> Result<()> {
        let path = system::path(cx, path)?;
        fs::create_dir_all(&path).map_err(failure("create the folder", &path))
    }

    /// The sorted list of the paths that match. `*`, `?` and `[a-z]` match within a name, and `**` any number of folders. As
    /// in a shell, only a `.` matches one that starts a name, and `**` follows no links. The paths start as the pattern does.
    /// ```zengl
    /// fileMakeDirs('src/net');
    /// fileWrite('src/main.c', '');
    /// fileWrite('src/net/http.c', '');
    /// print fileGlob('src/**/*.c'); // ['src/main.c', 'src/net/http.c']
    /// ```
    "fileGlob" [Reads] => fn(cx, pattern: &[u8]) -> Result<Array> {
        let paths = glob::find(cx, pattern)?;
        list_of_strings(cx, paths.len(), paths.iter().map(Vec::as_slice))
    }

    /// The path of a new, private folder, which is removed with all in it when the program ends.
    /// ```zengl
    /// print fileGlob(fileTempDir() + '/*'); // []
    /// ```
    "fileTempDir" [Reads] => fn(cx) -> Result<Str> {
        cx.require_system_access()?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("zengl-").tempdir().map_err(failure("create a folder in", &std::env::temp_dir()))?;
        let path = cx.new_string(folder.path().as_os_str().as_encoded_bytes());
        cx.state::<TemporaryFolders>().borrow_mut().push(folder);
        path
    }
}

const LABEL: &str = "the argument `label`";

fn describe<'v>(cx: &mut Context<'v>, metadata: &Metadata) -> Result<Array<'v>> {
    #[cfg(unix)]
    let mode = std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777;
    #[cfg(not(unix))]
    let mode: u32 = if metadata.permissions().readonly() { 0o444 } else { 0o666 };
    let modified = metadata.modified().ok().and_then(|time| jiff::Timestamp::try_from(time).ok());
    let kind = if metadata.is_file() {
        "file"
    } else if metadata.is_dir() {
        "dir"
    } else {
        "other"
    };
    let members = [
        ("size", Value::int(metadata.len() as i64)),
        ("modified", modified.map_or(Value::NULL, |time| Value::int(time.as_second()))),
        ("mode", Value::int(mode.into())),
        ("kind", cx.new_string(kind.as_bytes())?.into()),
    ];
    record(cx, &members)
}

fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    #[cfg(unix)]
    let permissions = std::os::unix::fs::PermissionsExt::from_mode(mode);
    #[cfg(not(unix))]
    let permissions = path.metadata().map(|metadata| metadata.permissions()).map(|mut permissions| {
        permissions.set_readonly(mode & 0o200 == 0);
        permissions
    })?;
    fs::set_permissions(path, permissions)
}

/// Unlike the standard library's, this copy can be stopped, and does not empty a file that is its own target.
fn copy(cx: &mut Context, from: &Path, to: &Path) -> Result<()> {
    let (reading, writing, interrupter) = (failure("read", from), failure("write", to), cx.interrupter());
    let source = Device::open(&interrupter, from, File::options().read(true)).map_err(&reading)?;
    let permissions = source.file.metadata().map_err(&reading)?.permissions();
    let target = match Device::standard(Some(cx), to).map_err(&writing)? {
        Some(stream) => cx.flush().map(|()| stream)?,
        None => Device::open(&interrupter, to, File::options().write(true).create(true)).map_err(&writing)?,
    };
    if target.size.is_some() {
        if source.size.is_some() && same_file::is_same_file(from, to).unwrap_or(false) {
            return Err(fault!("`{}` and `{}` are the same file", from.display(), to.display()));
        }
        target.file.set_len(0).map_err(&writing)?;
        // Another user's file keeps its own.
        _ = source.size.map(|_| target.file.set_permissions(permissions));
    }
    let mut piece = vec![0; 1 << 18];
    loop {
        cx.poll()?;
        match source.read(&mut piece).map_err(&reading)? {
            0 => return Ok(()),
            count => target.write(&piece[..count]).map_err(&writing)?,
        }
    }
}
