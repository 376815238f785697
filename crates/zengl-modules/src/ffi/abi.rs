//! How C passes scalars, on x86-64 and AArch64.
//!
//! Integers and floats each fill their own registers in order, and the rest go on the stack in order, a word each. So one Rust
//! signature with all those registers and some stack can call any function of scalars. libffi knows more platforms, but needs
//! `make` to build, and takes several times as long for a call. Two systems differ:
//!
//! - On x86-64 Windows, the first four arguments go in the register of their position, be it for integers or for floats.
//! - On Apple's AArch64, variable arguments always go on the stack, and narrow ones before them share its words.

use zengl_vm::module::CType;

const IS_POSITIONAL: bool = cfg!(all(windows, target_arch = "x86_64"));
const IS_APPLE_ARM: bool = cfg!(all(target_vendor = "apple", target_arch = "aarch64"));

/// Words that are passed as integers: those in registers, and then the stack.
pub const WORDS: usize = 32;
const INTEGER_REGISTERS: usize = if IS_POSITIONAL {
    4
} else if cfg!(target_arch = "x86_64") {
    6
} else {
    8
};
pub const FLOAT_REGISTERS: usize = if IS_POSITIONAL { 4 } else { 8 };

/// The bits of all arguments. A `float` is the low half of its word.
#[derive(Clone, Copy)]
pub struct Frame {
    pub words: [u64; WORDS],
    pub floats: [u64; FLOAT_REGISTERS],
}

#[derive(Clone, Copy)]
pub enum Slot {
    Word(usize),
    Float(usize),
}

/// Gives each argument in turn its slot.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    integers: usize,
    floats: usize,
    stacked: usize,
    /// Whether the latest argument on the stack has left half of its word or more.
    has_gap: bool,
}

impl Layout {
    /// `None` if the frame is full, or if the argument would share a word.
    pub fn next(&mut self, kind: CType) -> Option<Slot> {
        if IS_POSITIONAL {
            (self.integers, self.floats) = (self.integers.max(self.floats), self.integers.max(self.floats));
        }
        let take = |count: &mut usize| std::mem::replace(count, *count + 1);
        match kind.is_float() {
            true if self.floats < FLOAT_REGISTERS => Some(Slot::Float(take(&mut self.floats))),
            false if self.integers < INTEGER_REGISTERS => Some(Slot::Word(take(&mut self.integers))),
            _ if IS_APPLE_ARM && std::mem::replace(&mut self.has_gap, is_narrow(kind)) && is_narrow(kind) => {
                None
            }
            _ => (self.words() < WORDS).then(|| Slot::Word(INTEGER_REGISTERS + take(&mut self.stacked))),
        }
    }

    /// The same for one of the variable arguments.
    pub fn next_variable(&mut self, kind: CType) -> Option<Slot> {
        if IS_APPLE_ARM {
            (self.integers, self.floats) = (INTEGER_REGISTERS, FLOAT_REGISTERS);
        }
        self.next(kind)
    }

    /// How many of a frame's words matter.
    pub fn words(self) -> usize {
        INTEGER_REGISTERS + self.stacked
    }
}

fn is_narrow(kind: CType) -> bool {
    use CType::*;
    !matches!(kind, Pointer { .. } | Double | Size | Signed { bits: 64 } | Unsigned { bits: 64 })
}

impl Frame {
    pub const EMPTY: Self = Self { words: [0; _], floats: [0; _] };

    #[inline(always)]
    pub fn at(&mut self, slot: Slot) -> &mut u64 {
        match slot {
            Slot::Word(index) => &mut self.words[index],
            Slot::Float(index) => &mut self.floats[index],
        }
    }

    /// Calls the function at `address`, and gives the bits of its result.
    ///
    /// # Safety
    /// The function takes what `layout` has placed, and gives a float just if `gives_float`.
    #[inline(always)]
    pub unsafe fn call(&self, address: usize, layout: Layout, gives_float: bool) -> u64 {
        unsafe {
            if gives_float {
                self.call_giving::<f64>(address, layout).to_bits()
            } else {
                self.call_giving(address, layout)
            }
        }
    }

    #[inline(always)]
    unsafe fn call_giving<T>(&self, address: usize, layout: Layout) -> T {
        let function = std::ptr::with_exposed_provenance::<()>(address);
        macro_rules! with_words {
            ($first:literal $($index:literal)*) => { unsafe { cfg_select! {
                all(windows, target_arch = "x86_64") => {{
                    // A variadic call puts each float in both registers of its position.
                    let word = |at: usize| f64::from_bits(self.words[at] | self.floats.get(at).unwrap_or(&0));
                    let function: unsafe extern "C" fn(f64, ...) -> T = std::mem::transmute(function);
                    function(word($first), $(word($index)),*)
                }}
                _ => {{
                    let [a, b, c, d, e, f, g, h] = self.floats.map(f64::from_bits);
                    // On x86-64, a variadic call tells such a callee that the float registers are in use.
                    #[cfg(target_arch = "x86_64")]
                    let function: unsafe extern "C" fn(u64, ...) -> T = std::mem::transmute(function);
                    #[cfg(not(target_arch = "x86_64"))]
                    let function: unsafe extern "C" fn(u64, $(word_type!($index),)* f64, f64, f64, f64, f64, f64, f64, f64) -> T =
                        std::mem::transmute(function);
                    function(self.words[$first], $(self.words[$index],)* a, b, c, d, e, f, g, h)
                }}
            } } };
        }
        #[cfg(not(target_arch = "x86_64"))]
        macro_rules! word_type {
            ($index:literal) => {
                u64
            };
        }
        match layout.words() {
            ..=8 => with_words!(0 1 2 3 4 5 6 7),
            _ => {
                with_words!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
            }
        }
    }
}
