//! Finds the paths that match a pattern. The library's own walk cannot be stopped, follows links in circles, and drops a
//! leading `./`, so it only matches names here.

use std::fs;

use bstr::ByteSlice;
use glob::{MatchOptions, Pattern};
use zengl_vm::module::Context;
use zengl_vm::{Result, fault};

use crate::system::{self, failure};

const SHELL: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: true };

pub const WILDCARDS: &[u8] = b"*?[";

/// The part of a pattern between two `/`.
enum Part<'p> {
    Literal(&'p [u8]),
    Name(Pattern),
    AnyFolders,
}

pub fn find(cx: &mut Context, pattern: &[u8]) -> Result<Vec<Vec<u8>>> {
    system::path(cx, pattern)?;
    let parts = parse(pattern)?;
    // Paths so far, each empty or with a last `/`, and the part that comes next.
    let (mut open, mut found, mut bytes) = (vec![(Vec::new(), 0)], Vec::new(), 0);
    while let Some((folder, index)) = open.pop() {
        cx.poll()?;
        let (part, is_last) = (&parts[index], index + 1 == parts.len());
        let mut add = |cx: &Context, name: &[u8], next: Option<usize>| {
            let path = [&folder[..], name, if next.is_some() { b"/" } else { b"" }].concat();
            bytes += path.len() + size_of::<(Vec<u8>, usize)>();
            match next {
                Some(next) => open.push((path, next)),
                None => found.push(path),
            }
            cx.poll().and_then(|()| cx.check_memory(bytes))
        };
        let next = (!is_last).then_some(index + 1);
        if let Part::Literal(name) = part {
            if !is_last || system::path(cx, &[&folder[..], *name].concat())?.symlink_metadata().is_ok() {
                add(cx, name, next)?;
            }
            continue;
        }
        let path = system::path(cx, if folder.is_empty() { b"." } else { &folder })?;
        let entries = match fs::read_dir(&path) {
            Err(error) if system::is_missing(&error) => continue,
            entries => entries.map_err(failure("list", &path))?,
        };
        for entry in entries {
            let entry = entry.map_err(failure("list", &path))?;
            let name = entry.file_name().into_encoded_bytes();
            match part {
                Part::Name(pattern) if pattern.matches_with(&name.to_str_lossy(), SHELL) => {
                    add(cx, &name, next)?
                }
                Part::AnyFolders
                    if !name.starts_with(b".") && entry.file_type().is_ok_and(|kind| kind.is_dir()) =>
                {
                    add(cx, &name, Some(index))?;
                }
                _ => {}
            }
        }
        if let Part::AnyFolders = part {
            open.push((folder, index + 1));
        }
    }
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

fn parse(pattern: &[u8]) -> Result<Vec<Part<'_>>> {
    let mut parts = Vec::new();
    let last = pattern.rsplit_str("/").next().filter(|&last| last == b"**").map(|_| &b"*"[..]);
    for part in pattern.split_str("/").chain(last) {
        parts.push(match part {
            b"**" if matches!(parts.last(), Some(Part::AnyFolders)) => continue,
            b"**" => Part::AnyFolders,
            _ if part.find_byteset(WILDCARDS).is_none() => Part::Literal(part),
            // The library matches by recursion.
            _ if part.len() > 255 => return Err(fault!("a name in the pattern is longer than 255 bytes")),
            _ => Part::Name(
                Pattern::new(&part.to_str_lossy())
                    .map_err(|error| fault!("`{}` is a bad pattern: {}", pattern.as_bstr(), error.msg))?,
            ),
        });
    }
    Ok(parts)
}
