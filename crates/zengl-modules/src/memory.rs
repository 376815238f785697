//! The module `memory`. The VM checks every access; these functions only decide what to access.

use std::cmp::Ordering;

use zengl_vm::module::{Argument, Context, Pointer, Str, Value, View};
use zengl_vm::{Module, Result, fault, module, module_functions};

pub const MODULE: Module = module!(
    "memory",
    "`malloc` and its family: the bytes that structs are laid over.

A size is an integer, or a float that is truncated. An access out of bounds, a use of freed memory and a second
`free` are errors, found before any byte changes. [Structs and raw memory](../memory.md) explains pointers.",
    [FUNCTIONS]
);

/// A number of bytes or items.
#[derive(Clone, Copy)]
pub struct Size(pub usize);

impl<'v> Argument<'v> for Size {
    const WANTED: &'static str = "a size, which is a number that is not negative";

    fn accept(value: Value<'v>) -> Option<Self> {
        value.as_float().filter(|&x| x > -1.0).map(|x| x as usize).or(usize::accept(value)).map(Self)
    }
}

/// Bytes that are only read.
#[derive(Clone, Copy)]
pub enum Source<'v> {
    Memory(Pointer<'v>),
    Text(Str<'v>),
}

impl<'v> Argument<'v> for Source<'v> {
    const WANTED: &'static str = "a pointer or a string";

    fn accept(value: Value<'v>) -> Option<Self> {
        value.as_pointer().map(Self::Memory).or(value.as_str().map(Self::Text))
    }
}

impl<'v> Source<'v> {
    /// Lends the first `length` bytes, if there are that many.
    pub fn with_bytes<T>(
        self,
        cx: &mut Context<'v>,
        length: usize,
        visit: impl FnOnce(&mut Context<'v>, &[u8]) -> T,
    ) -> Result<T> {
        match self {
            Self::Memory(pointer) => pointer.with_bytes(cx, length, visit),
            Self::Text(text) => Ok(visit(cx, first_bytes(text, length)?)),
        }
    }
}

fn first_bytes(text: Str<'_>, length: usize) -> Result<&[u8]> {
    let too_short = || fault!("out of bounds: an access of size {length} in a string of size {}", text.len());
    text.bytes().get(..length).ok_or_else(too_short)
}
struct Nullable<'v>(Option<Pointer<'v>>);

impl<'v> Argument<'v> for Nullable<'v> {
    const WANTED: &'static str = "a pointer or 0";

    fn accept(value: Value<'v>) -> Option<Self> {
        matches!(value.view(), View::Pointer(_) | View::Int(0) | View::Null).then(|| Self(value.as_pointer()))
    }
}

module_functions! {
    extra_arguments: Refused;

    /// A pointer to `n` zero bytes. They are collected when no pointer to them remains.
    /// ```zengl
    /// p = malloc(4);
    /// p[0] = 300;
    /// print p[0], p[1]; // 44 0
    /// ```
    "malloc" [Reads] => fn(cx, n: Size) -> Result<Pointer> { cx.malloc(n.0) }

    /// Ends the allocation at once. `free(0)` does nothing.
    /// ```zengl
    /// p = malloc(4);
    /// free(p);
    /// print tryCall('memSize', &why, p); // 0
    /// ```
    "free" [Writes] => fn(cx, p: Nullable) -> Result<()> { p.0.map_or(Ok(()), |pointer| pointer.free(cx)) }

    /// A new allocation with the old bytes, cut or zero-filled to `n`. The old one is always freed.
    /// `realloc(0, n)` is `malloc(n)`.
    /// ```zengl
    /// print memToString(realloc(memFromString('abcdef'), 3)); // abc
    /// ```
    "realloc" [Writes] => fn(cx, p: Nullable, n: Size) -> Result<Pointer> {
        let Some(old) = p.0 else { return cx.malloc(n.0) };
        let kept = old.owned_size()?.min(n.0).min(old.remaining()?);
        let new = cx.malloc(n.0)?;
        new.copy_from(cx, old, kept)?;
        old.free(cx).map(|()| new)
    }

    /// Copies `n` bytes, correctly also when they overlap, and gives `to`. `from` may be a string.
    /// ```zengl
    /// print memToString(memcpy(malloc(8), 'zengl', 3)); // zen
    /// ```
    "memcpy" [Writes] => fn(cx, to: Pointer, from: Source, n: Size) -> Result<Pointer> {
        match from {
            Source::Memory(from) => to.copy_from(cx, from, n.0)?,
            Source::Text(text) => to.write(cx, 0, first_bytes(text, n.0)?)?,
        }
        Ok(to)
    }

    /// Fills `n` bytes with the low 8 bits of `byte`, and gives `p`.
    /// ```zengl
    /// print memToString(memset(malloc(8), 42, 3)); // ***
    /// ```
    "memset" [Writes] => fn(cx, p: Pointer, byte: i64, n: Size) -> Result<Pointer> {
        p.fill(cx, byte as u8, n.0).map(|()| p)
    }

    /// -1, 0 or 1, comparing `n` unsigned bytes. Either side may be a string.
    /// ```zengl
    /// print memcmp(memFromString('RIFF....'), 'RIFF', 4); // 0
    /// ```
    "memcmp" [Reads] => fn(cx, a: Source, b: Source, n: Size) -> Result<Ordering> {
        a.with_bytes(cx, n.0, |cx, a| b.with_bytes(cx, n.0, |_, b| a.cmp(b)))?
    }

    /// The number of bytes from `p` to the end of its bounds.
    /// ```zengl
    /// print memSize(malloc(10) + 4); // 6
    /// ```
    "memSize" [Reads] => fn(_, p: Pointer) -> Result<usize> { p.remaining() }

    /// Exactly `n` bytes as a string. Without `n`: the bytes before the first NUL, or up to the end of the
    /// bounds.
    /// ```zengl
    /// print memToString(memFromString('abc') + 1); // bc
    /// ```
    "memToString" [Reads] => fn(cx, p: Pointer, n: Option<Size>) -> Result<Str> {
        p.with_bytes(cx, n.map_or_else(|| p.remaining(), |n| Ok(n.0))?, |cx, bytes| {
            let end = if n.is_none() { memchr::memchr(0, bytes) } else { None };
            cx.new_string(&bytes[..end.unwrap_or(bytes.len())])
        })?
    }

    /// A new allocation that holds exactly the bytes of `s`, with no NUL added.
    /// ```zengl
    /// print memFromString('AB')[1]; // 66
    /// ```
    "memFromString" [Reads] => fn(cx, s: Str) -> Result<Pointer> {
        cx.new_memory(s.bytes())
    }
}
