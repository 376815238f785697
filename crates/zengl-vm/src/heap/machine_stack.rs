//! Reads the machine stack and registers as plain words, for the collector.

use std::arch::asm;

/// Calls `visit` with every word that the callers of this function may be keeping, given the top of the
/// stack that they run on. Gives the size of that stack.
#[inline(never)]
pub(super) fn scan(top: usize, visit: impl FnMut(usize)) -> usize {
    let mut saved = [0usize; 12];
    save_registers(&mut saved);
    let bottom = saved.as_ptr() as usize;
    visit_words(bottom, top, visit);
    std::hint::black_box(&saved);
    top - bottom
}

/// Never inlined, so that its own locals lie below what it reads.
#[inline(never)]
fn visit_words(bottom: usize, top: usize, mut visit: impl FnMut(usize)) {
    for start in (bottom..top).step_by(size_of::<Batch>()) {
        let mut batch: Batch = [0; _];
        let size = size_of::<Batch>().min(top - start);
        // SAFETY: the range is the part of the stack that is in use.
        unsafe { batch.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(start as *const u8, size) };
        declare_defined(&mut batch);
        batch.into_iter().filter(|&word| word != 0).for_each(&mut visit);
    }
}

type Batch = [usize; 128];

/// Stores the registers that a function preserves for its caller. Any that this module has already
/// reused were pushed on the stack first.
#[inline(always)]
fn save_registers(to: &mut [usize; 12]) {
    // SAFETY: only `to` is written.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12", "mov [rax + 24], r13",
            "mov [rax + 32], r14", "mov [rax + 40], r15", "mov [rax + 48], rsi", "mov [rax + 56], rdi",
            in("rax") to.as_mut_ptr(), options(nostack, preserves_flags),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]",
            "stp x25, x26, [x0, 48]", "stp x27, x28, [x0, 64]", "str x29, [x0, 80]",
            in("x0") to.as_mut_ptr(), options(nostack, preserves_flags),
        );
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        compile_error!("the collector does not know this processor's preserved registers");
    }
}

/// A stack has gaps that nobody wrote. This tells the compiler, and valgrind's memcheck, that whatever
/// was copied from them is a number like any other.
#[inline(always)]
pub(super) fn declare_defined<T>(words: &mut T) {
    /// `VALGRIND_MAKE_MEM_DEFINED` of `memcheck.h`.
    const REQUEST: usize = 0x4D43_0002;
    let request = [REQUEST, words as *mut T as usize, size_of::<T>(), 0, 0, 0];
    // SAFETY: on a real processor the rotations add up to whole turns, so nothing happens.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") request.as_ptr(), inout("rdx") 0usize => _, options(nostack),
        );
        #[cfg(not(target_arch = "x86_64"))]
        asm!("/* {} */", in(reg) request.as_ptr(), options(nostack));
    }
}
