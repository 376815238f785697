//! The module `ffi`. It trusts the script's prototypes as C trusts a header, so none of it is safe.

mod abi;
mod call;
mod callback;
mod entries;
mod library;
mod prototype;
mod runtime;
mod values;

use std::cell::RefCell;
use std::ffi::CStr;
use std::rc::Rc;

use foldhash::HashMap;
use library::Library;
use prototype::Prototype;
use zengl_vm::module::{Context, Pointer, Root, Str, Value, wrong_type};
use zengl_vm::{Module, Result, fault, module, module_functions};

pub const MODULE: Module = {
    let mut module = module!(
        "ffi",
        "Calls of C libraries.

[Calling C](../ffi.md) says how values cross. A wrong prototype can crash the process, as in C, so `use ffi;` is an error in the sandbox,
and a host has the module only if it asks.",
        [FUNCTIONS]
    );
    module.is_unsafe = true;
    module
};

/// A function value lasts as long as its VM, so there is one for each address and prototype.
type Functions = RefCell<HashMap<(usize, Vec<u8>), Root>>;

module_functions! {
    extra_arguments: Refused;

    /// A library, by its path or by a plain name such as `'sqlite3'`; without a name, the C library. It stays loaded.
    /// ```zengl
    /// print ffiFunction(ffiOpen('m'), 'double cbrt(double x)')(8); // 2
    /// ```
    "ffiOpen" [Reads] => fn(cx, name: Option<&[u8]>) -> Result<Value> {
        cx.require_system_access()?;
        let library = Library::open(cx, name)?;
        Ok(cx.new_object(Rc::new(library))?.into())
    }

    /// The function that `prototype` names in a library, or the one at an address. A missing symbol is an error, and so is a
    /// prototype that cannot be read.
    /// ```zengl
    /// strtol = ffiFunction(ffiOpen(), 'long strtol(const char *restrict s, char **restrict end, int base);');
    /// print strtol('ff!', &end, 16), ffiString(end); // 255 !
    /// ```
    "ffiFunction" [Reads] => fn(cx, library: Value, prototype: &[u8]) -> Result<Value> {
        let parsed = parse(cx, prototype)?;
        let address = match library.as_object().and_then(|object| object.downcast_ref::<Library>()) {
            Some(library) => library.symbol(&parsed.name)?,
            None => values::address(library)?.filter(|&address| address != 0).ok_or_else(|| wrong_type("library", "a library or an address", library))?,
        };
        let (functions, key) = (cx.state::<Functions>(), (address, prototype.to_vec()));
        if let Some(known) = functions.borrow().get(&key) {
            return known.get(cx);
        }
        let function = call::function(cx, address, parsed);
        let function = cx.new_function(function)?;
        functions.borrow_mut().insert(key, cx.root(function));
        Ok(function.into())
    }

    /// A C function pointer that calls `f`. It is good while the script can reach it, and on this thread during a call of C. An
    /// error in `f` is raised when that call returns.
    /// ```zengl
    /// qsort = ffiFunction(ffiOpen(), 'void qsort(void *base, size_t n, size_t size, int (*)(const void *, const void *))');
    /// byByte = ffiCallback('int (const void *, const void *)', (a, b) => ffiView(a, 1)[0] - ffiView(b, 1)[0]);
    /// letters = memFromString('zengl');
    /// qsort(letters, 5, 1, byByte);
    /// print memToString(letters); // eglnz
    /// ```
    "ffiCallback" [Reads] => fn(cx, prototype: &[u8], f: Value) -> Result<Value> {
        let (prototype, function) = (parse(cx, prototype)?, crate::callback::resolve(cx, f, "f")?);
        let pointer = callback::new(cx, prototype, function)?;
        Ok(cx.new_object(Rc::new(pointer))?.into())
    }

    /// A pointer to the `size` bytes at an address, for struct members and the functions of `memory`.
    /// ```zengl
    /// text = ffiFunction(ffiOpen(), 'char *strdup(const char *s)')('hi');
    /// print ffiView(text, 2)[1]; // 105
    /// ```
    "ffiView" [Reads] => fn(cx, address: Pointer, size: usize) -> Result<Value> {
        cx.require_system_access()?;
        if !address.is_foreign() {
            return address.with_bytes(cx, size, |_, _| address.into());
        }
        // SAFETY: the script answers for it.
        unsafe { cx.new_view(address.address()?, size) }
    }

    /// A copy of the text at an address: `size` bytes, or else those before the first NUL. Null gives null.
    /// ```zengl
    /// print ffiString(ffiFunction(ffiOpen(), 'char *strerror(int)')(2), 7); // No such
    /// ```
    "ffiString" [Reads] => fn(cx, address: Value, size: Option<usize>) -> Result<Option<Str>> {
        cx.require_system_access()?;
        if address.is_null() {
            return Ok(None);
        }
        let pointer = address.as_pointer().ok_or_else(|| wrong_type("address", "an address", address))?;
        if !pointer.is_foreign() {
            let end = |bytes: &[u8]| memchr::memchr(0, bytes).filter(|_| size.is_none()).unwrap_or(bytes.len());
            let length = size.map_or_else(|| pointer.remaining(), Ok)?;
            return pointer.with_bytes(cx, length, |cx, bytes| cx.new_string(&bytes[..end(bytes)]).map(Some))?;
        }
        let start = std::ptr::with_exposed_provenance::<u8>(pointer.address()?);
        // SAFETY: the script answers for it.
        let bytes = match size {
            Some(size) => cx.check_size(size).map(|()| unsafe { std::slice::from_raw_parts(start, size) })?,
            None => unsafe { CStr::from_ptr(start.cast()) }.to_bytes(),
        };
        cx.new_string(bytes).map(Some)
    }

    /// The address with that number, for a library's magic values such as `SQLITE_TRANSIENT`; 0 gives null.
    /// ```zengl
    /// print ffiAddress(-1) - ffiAddress(-9); // 8
    /// ```
    "ffiAddress" [Reads] => fn(cx, n: i64) -> Result<Value> { cx.new_address(n as usize) }

    /// `errno` as the last call left it. Each call starts with 0.
    /// ```zengl
    /// print ffiFunction(ffiOpen(), 'int rmdir(const char *)')('missing'), ffiErrno(); // -1 2
    /// ```
    "ffiErrno" [Reads] => fn(cx) -> i64 { (*cx.c_errno()).into() }
}

fn parse(cx: &Context, prototype: &[u8]) -> Result<Prototype> {
    cx.require_system_access().and(cx.check_memory(prototype.len().saturating_mul(32)))?;
    let text = String::from_utf8_lossy(prototype);
    Prototype::parse(&text).map_err(|why| fault!("cannot read the prototype `{}`: {why}", text.trim()))
}
