//! The module `memory`. The VM checks every access; these functions only decide what to access.

use std::cmp::Ordering;

use zengl_vm::module::convert::Argument;
use zengl_vm::{Module, Pointer, Result, Str, Value, View, fault, module, module_functions};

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

impl Argument for Size {
    const WANTED: &'static str = "a size, which is a number that is not negative";

    fn accept(value: Value) -> Option<Self> {
        value.as_float().filter(|&x| x > -1.0).map(|x| x as usize).or(usize::accept(value)).map(Self)
    }
}

/// Bytes that are only read.
#[derive(Clone, Copy)]
pub enum Source {
    Memory(Pointer),
    Text(Str),
}

impl Argument for Source {
    const WANTED: &'static str = "a pointer or a string";

    fn accept(value: Value) -> Option<Self> {
        value.as_pointer().map(Self::Memory).or(value.as_str().map(Self::Text))
    }
}

impl Source {
    /// Lends the first `length` bytes, if there are that many.
    pub fn with_bytes<T>(self, length: usize, visit: impl FnOnce(&[u8]) -> T) -> Result<T> {
        match self {
            Self::Memory(pointer) => pointer.with_bytes(length, |bytes| visit(bytes)),
            Self::Text(text) => text.bytes().get(..length).map(visit).ok_or_else(|| {
                fault!("out of bounds: an access of size {length} in a string of size {}", text.len())
            }),
        }
    }
}

struct Nullable(Option<Pointer>);

impl Argument for Nullable {
    const WANTED: &'static str = "a pointer or 0";

    fn accept(value: Value) -> Option<Self> {
        matches!(value.view(), View::Pointer(_) | View::Int(0)).then(|| Self(value.as_pointer()))
    }
}

module_functions! {
    extra_arguments: Refused;

    /// A pointer to `n` zero bytes. They are collected when no pointer to them remains.
    /// ```zengl
    /// p = malloc(4);
    /// p[0] = 300;
    /// print p[0] + ' ' + p[1]; // 44 0
    /// ```
    "malloc" [Reads] => fn malloc(vm, n: Size) -> Result<Pointer> { vm.malloc(n.0) }

    /// Ends the allocation at once. `free(0)` does nothing.
    /// ```zengl
    /// p = malloc(4);
    /// free(p);
    /// print tryCall('memSize', &why, p); // 0
    /// ```
    "free" [Writes] => fn free(vm, p: Nullable) -> Result<()> { p.0.map_or(Ok(()), |pointer| pointer.free(vm)) }

    /// A new allocation with the old bytes, cut or zero-filled to `n`. The old one is always freed.
    /// `realloc(0, n)` is `malloc(n)`.
    /// ```zengl
    /// print memToString(realloc(memFromString('abcdef'), 3)); // abc
    /// ```
    "realloc" [Writes] => fn realloc(vm, p: Nullable, n: Size) -> Result<Pointer> {
        let Some(old) = p.0 else { return vm.malloc(n.0) };
        let kept = old.owned_size()?.min(n.0).min(old.remaining()?);
        let new = vm.malloc(n.0)?;
        new.copy_from(old, kept)?;
        old.free(vm).map(|()| new)
    }

    /// Copies `n` bytes, correctly also when they overlap, and gives `to`. `from` may be a string.
    /// ```zengl
    /// print memToString(memcpy(malloc(8), 'zengl', 3)); // zen
    /// ```
    "memcpy" [Writes] => fn memcpy(_, to: Pointer, from: Source, n: Size) -> Result<Pointer> {
        match from {
            Source::Memory(from) => to.copy_from(from, n.0)?,
            text => text.with_bytes(n.0, |from| to.with_bytes(n.0, |to| to.copy_from_slice(from)))??,
        }
        Ok(to)
    }

    /// Fills `n` bytes with the low 8 bits of `byte`, and gives `p`.
    /// ```zengl
    /// print memToString(memset(malloc(8), 42, 3)); // ***
    /// ```
    "memset" [Writes] => fn memset(_, p: Pointer, byte: i64, n: Size) -> Result<Pointer> {
        p.with_bytes(n.0, |bytes| bytes.fill(byte as u8)).map(|()| p)
    }

    /// -1, 0 or 1, comparing `n` unsigned bytes. Either side may be a string.
    /// ```zengl
    /// print memcmp(memFromString('RIFF....'), 'RIFF', 4); // 0
    /// ```
    "memcmp" [Reads] => fn memcmp(_, a: Source, b: Source, n: Size) -> Result<Ordering> {
        match (a, b) {
            (Source::Memory(a), Source::Memory(b)) => a.compare(b, n.0),
            _ => a.with_bytes(n.0, |a| b.with_bytes(n.0, |b| a.cmp(b)))?,
        }
    }

    /// The number of bytes from `p` to the end of its bounds.
    /// ```zengl
    /// print memSize(malloc(10) + 4); // 6
    /// ```
    "memSize" [Reads] => fn size(_, p: Pointer) -> Result<usize> { p.remaining() }

    /// Exactly `n` bytes as a string. Without `n`: the bytes before the first NUL, or up to the end of the
    /// bounds.
    /// ```zengl
    /// print memToString(memFromString('abc') + 1); // bc
    /// ```
    "memToString" [Reads] => fn to_string(vm, p: Pointer, n: Option<Size>) -> Result<Str> {
        p.with_bytes(n.map_or_else(|| p.remaining(), |n| Ok(n.0))?, |bytes| {
            let end = if n.is_none() { memchr::memchr(0, bytes) } else { None };
            vm.new_string(&bytes[..end.unwrap_or(bytes.len())])
        })?
    }

    /// A new allocation that holds exactly the bytes of `s`, with no NUL added.
    /// ```zengl
    /// print memFromString('AB')[1]; // 66
    /// ```
    "memFromString" [Reads] => fn from_string(vm, s: Str) -> Result<Pointer> {
        let pointer = vm.malloc(s.len())?;
        memcpy(vm, pointer, Source::Text(s), Size(s.len()))
    }
}
