//! PCRE2's C interface, made safe. No other file touches it.

use std::ffi::{CStr, c_int, c_void};
use std::ops::Range;
use std::ptr::{NonNull, null_mut};

use pcre2_sys::*;
pub use pcre2_sys::{
    PCRE2_ANCHORED as ANCHORED, PCRE2_AUTO_CALLOUT as INTERRUPTIBLE, PCRE2_CASELESS as CASELESS,
    PCRE2_DOLLAR_ENDONLY as DOLLAR_ENDONLY, PCRE2_DOTALL as DOTALL, PCRE2_EXTENDED as EXTENDED,
    PCRE2_MULTILINE as MULTILINE, PCRE2_UNGREEDY as UNGREEDY, PCRE2_UTF as UTF,
};
use zengl_vm::Interrupter;

use super::subject::Subject;

unsafe extern "C" {
    fn pcre2_set_callout_8(
        context: *mut pcre2_match_context_8,
        callout: extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        data: *mut c_void,
    ) -> c_int;
}

/// Something that PCRE2 has allocated, with the function that frees it.
struct Owned<T>(NonNull<T>, unsafe extern "C" fn(*mut T));

impl<T> Owned<T> {
    fn new(made: *mut T, free: unsafe extern "C" fn(*mut T)) -> Result<Self, Failure> {
        NonNull::new(made).map(|made| Self(made, free)).ok_or(Failure::NoMemory)
    }

    fn get(&self) -> *mut T {
        self.0.as_ptr()
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is its only owner.
        unsafe { self.1(self.get()) }
    }
}

pub enum Failure {
    Syntax { why: String, offset: usize },
    Steps,
    Stack,
    NoMemory,
    Interrupted,
    Other(String),
}

/// A compiled pattern, with the groups of its latest match.
pub struct Code {
    code: Owned<pcre2_code_8>,
    data: Owned<pcre2_match_data_8>,
    offsets: NonNull<[[usize; 2]]>,
    /// The groups of the latest match, up to the last that took part.
    matched: usize,
    is_utf: bool,
    native_size: usize,
}

impl Code {
    pub fn compile(source: &[u8], options: u32) -> Result<Self, Failure> {
        let (mut error, mut offset) = (0, 0);
        // `\C` could stop inside a character, from where PCRE2 might read past the subject.
        let options = options | PCRE2_DUPNAMES | if options & UTF == 0 { 0 } else { PCRE2_NEVER_BACKSLASH_C };
        // SAFETY: the length is that of the source, and each later call gets what an earlier one has made.
        unsafe {
            let code =
                pcre2_compile_8(source.as_ptr(), source.len(), options, &mut error, &mut offset, null_mut());
            let code = Owned::new(code, pcre2_code_free_8)
                .map_err(|_| Failure::Syntax { why: message(error), offset })?;
            let is_utf = info::<u32>(&code, PCRE2_INFO_ALLOPTIONS) & UTF != 0;
            if is_utf && options & UTF == 0 {
                return Self::compile(source, options | UTF);
            }
            // Where there can be no native code, PCRE2's interpreter serves.
            pcre2_jit_compile_8(code.get(), PCRE2_JIT_COMPLETE);
            let data = Owned::new(
                pcre2_match_data_create_from_pattern_8(code.get(), null_mut()),
                pcre2_match_data_free_8,
            )?;
            let first =
                NonNull::new(pcre2_get_ovector_pointer_8(data.get()).cast()).ok_or(Failure::NoMemory)?;
            let offsets =
                NonNull::slice_from_raw_parts(first, pcre2_get_ovector_count_8(data.get()) as usize);
            Ok(Self { native_size: info(&code, PCRE2_INFO_JITSIZE), code, data, offsets, matched: 0, is_utf })
        }
    }

    pub fn is_utf(&self) -> bool {
        self.is_utf
    }

    /// The bytes that it takes.
    pub fn size(&self) -> usize {
        // SAFETY: that is the type of this item.
        self.native_size + unsafe { info::<usize>(&self.code, PCRE2_INFO_SIZE) }
    }

    /// With the whole match.
    pub fn group_count(&self) -> usize {
        self.offsets.len()
    }

    /// The number and the name of each named group.
    pub fn names(&self) -> impl Iterator<Item = (usize, &[u8])> {
        // SAFETY: those are the types of these items. An entry is a number in two bytes, and a C string.
        unsafe {
            let [count, size] = [PCRE2_INFO_NAMECOUNT, PCRE2_INFO_NAMEENTRYSIZE]
                .map(|item| info::<u32>(&self.code, item) as usize);
            let table = info::<*const u8>(&self.code, PCRE2_INFO_NAMETABLE);
            (0..count).map(move |index| table.add(index * size)).map(|entry| {
                (u16::from_be_bytes(*entry.cast()).into(), CStr::from_ptr(entry.add(2).cast()).to_bytes())
            })
        }
    }

    /// Looks for a match at `from` or later. `must_advance` refuses an empty one at `from`.
    #[inline]
    pub fn find(
        &mut self,
        matcher: &Matcher,
        subject: Subject,
        from: usize,
        must_advance: bool,
    ) -> Result<(), Failure> {
        if !subject.allows_start(from, self.is_utf) {
            return Err(Failure::Other(format!("offset {from} is inside a character")));
        }
        let run = if self.native_size > 0 { pcre2_jit_match_8 } else { pcre2_match_8 };
        let (text, options) =
            (subject.bytes(), PCRE2_NO_UTF_CHECK | if must_advance { PCRE2_NOTEMPTY_ATSTART } else { 0 });
        // SAFETY: `from` is within the subject, and for UTF-8 that is valid and `from` starts a character.
        let outcome = unsafe {
            run(
                self.code.get(),
                text.as_ptr(),
                text.len(),
                from,
                options,
                self.data.get(),
                matcher.context.get(),
            )
        };
        self.matched = outcome.max(0) as usize;
        match outcome {
            0.. | PCRE2_ERROR_NOMATCH => Ok(()),
            PCRE2_ERROR_MATCHLIMIT | PCRE2_ERROR_DEPTHLIMIT => Err(Failure::Steps),
            PCRE2_ERROR_JIT_STACKLIMIT | PCRE2_ERROR_HEAPLIMIT => Err(Failure::Stack),
            PCRE2_ERROR_CALLOUT => Err(Failure::Interrupted),
            _ => Err(Failure::Other(message(outcome))),
        }
    }

    /// Where each group of the latest match lies, up to the last that took part.
    #[inline]
    pub fn groups(&self) -> impl Iterator<Item = Option<Range<usize>>> {
        // SAFETY: the match has set that many, and only `find` changes them.
        let offsets =
            unsafe { std::slice::from_raw_parts(self.offsets.cast::<[usize; 2]>().as_ptr(), self.matched) };
        offsets.iter().map(|&[start, end]| (start != usize::MAX).then(|| start.min(end)..end))
    }
}

/// What a search may use.
pub struct Matcher {
    context: Owned<pcre2_match_context_8>,
    _stack: Option<Owned<pcre2_jit_stack_8>>,
    _interrupter: Box<Interrupter>,
}

impl Matcher {
    /// `room` is the most bytes for the choices that are still open.
    pub fn new(interrupter: Interrupter, room: usize) -> Result<Self, Failure> {
        extern "C" fn look(_: *mut c_void, interrupter: *mut c_void) -> c_int {
            // SAFETY: the matcher keeps it as long as its context.
            if unsafe { &*interrupter.cast::<Interrupter>() }.is_requested() {
                PCRE2_ERROR_CALLOUT
            } else {
                0
            }
        }
        let interrupter = Box::new(interrupter);
        // SAFETY: all that the context is given lives as long as it does.
        unsafe {
            let context = Owned::new(pcre2_match_context_create_8(null_mut()), pcre2_match_context_free_8)?;
            // Without native code there is no such stack.
            let stack =
                Owned::new(pcre2_jit_stack_create_8(1 << 15, room, null_mut()), pcre2_jit_stack_free_8).ok();
            pcre2_jit_stack_assign_8(
                context.get(),
                None,
                stack.as_ref().map_or(null_mut(), Owned::get).cast(),
            );
            pcre2_set_heap_limit_8(context.get(), (room >> 10).try_into().unwrap_or(u32::MAX));
            pcre2_set_callout_8(context.get(), look, (&raw const *interrupter).cast_mut().cast());
            Ok(Self { context, _stack: stack, _interrupter: interrupter })
        }
    }

    /// Bounds the steps from one starting position.
    #[inline]
    pub fn set_steps(&mut self, steps: usize) {
        // SAFETY: the context is live.
        unsafe { pcre2_set_match_limit_8(self.context.get(), steps.try_into().unwrap_or(u32::MAX)) };
    }
}

/// # Safety
/// `T` must be the type of `item`.
unsafe fn info<T>(code: &Owned<pcre2_code_8>, item: u32) -> T {
    let mut value = std::mem::MaybeUninit::<T>::zeroed();
    // SAFETY: the caller has promised that it fits.
    unsafe {
        pcre2_pattern_info_8(code.get(), item, value.as_mut_ptr().cast());
        value.assume_init()
    }
}

fn message(error: c_int) -> String {
    let mut text = [0; 256];
    // SAFETY: the length is that of the buffer.
    let length = unsafe { pcre2_get_error_message_8(error, text.as_mut_ptr(), text.len()) };
    String::from_utf8_lossy(&text[..length.max(0) as usize]).into_owned()
}
