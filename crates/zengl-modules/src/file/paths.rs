//! The functions of `file` that take paths apart and put them together.

use std::path::{Component, Path, PathBuf};

use zengl_vm::module::{Argument, Context, Rest, Str};
use zengl_vm::{Result, module_functions};

use crate::system::{self, as_path, failure};

module_functions! {
    extra_arguments: Refused;

    /// The parts, with a `/` between them. An absolute part starts the path anew.
    /// ```zengl
    /// print pathJoin('out', 'css/', 'site.css'); // out/css/site.css
    /// ```
    "pathJoin" [Reads] => fn(cx, part: Rest<1>) -> Result<Str> {
        let mut whole = PathBuf::new();
        for &part in part.0 {
            whole.push(as_path(Argument::check(part, "part")?)?);
            cx.check_size(whole.as_os_str().len())?;
        }
        text(cx, &whole)
    }

    /// The path without its last name; `'.'` if that is all.
    /// ```zengl
    /// print pathDir('src/net/http.c'); // src/net
    /// ```
    "pathDir" [Reads] => fn(cx, s: &[u8]) -> Result<Str> {
        let path = as_path(s)?;
        let folder = path.parent().unwrap_or(path);
        text(cx, if folder.as_os_str().is_empty() { Path::new(".") } else { folder })
    }

    /// The last name in the path.
    /// ```zengl
    /// print pathName('src/net/http.c'); // http.c
    /// ```
    "pathName" [Reads] => fn(cx, s: &[u8]) -> Result<Str> { text(cx, as_path(s)?.file_name().unwrap_or_default()) }

    /// That name without its extension.
    /// ```zengl
    /// print pathStem('src/net/http.c'); // http
    /// ```
    "pathStem" [Reads] => fn(cx, s: &[u8]) -> Result<Str> { text(cx, as_path(s)?.file_stem().unwrap_or_default()) }

    /// What follows the last dot in that name, unless the dot starts it; or else `''`.
    /// ```zengl
    /// print pathExtension('backup.tar.gz'); // gz
    /// ```
    "pathExtension" [Reads] => fn(cx, s: &[u8]) -> Result<Str> { text(cx, as_path(s)?.extension().unwrap_or_default()) }

    /// The pattern for `fileGlob` that matches just this path, whatever characters it has.
    /// ```zengl
    /// print pathJoin(pathQuote('photos [2024]'), '*.jpg'); // photos [[]2024]/*.jpg
    /// ```
    "pathQuote" [Reads] => fn(cx, s: &[u8]) -> Result<Str> {
        let mut quoted = cx.with_room(3 * s.len())?;
        for &byte in s {
            if super::glob::WILDCARDS.contains(&byte) { quoted.extend([b'[', byte, b']']) } else { quoted.push(byte) }
        }
        cx.new_string(&quoted)
    }

    /// The path from the root, without `.` and `..`. Links are not followed, and nothing need be there.
    /// ```zengl
    /// print pathAbsolute('/srv/www/../log'); // /srv/log
    /// ```
    "pathAbsolute" [Reads] => fn(cx, path: &[u8]) -> Result<Str> {
        let path = Path::new(".").join(system::path(cx, path)?);
        let mut whole = PathBuf::new();
        for part in std::path::absolute(&path).map_err(failure("find", &path))?.components() {
            if part == Component::ParentDir { _ = whole.pop() } else { whole.push(part) }
        }
        text(cx, &whole)
    }
}

fn text<'v>(cx: &mut Context<'v>, path: impl AsRef<Path>) -> Result<Str<'v>> {
    cx.new_string(path.as_ref().as_os_str().as_encoded_bytes())
}
