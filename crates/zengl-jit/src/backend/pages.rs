//! Machine code in pages of its own, which are writable first and executable only afterwards.

pub(crate) use system::Pages;

#[cfg(not(all(target_os = "macos", target_arch = "aarch64")))]
mod system {
    use memmap2::{Mmap, MmapMut};

    pub struct Pages(Mmap);

    impl Pages {
        pub fn new(code: &[u8]) -> std::io::Result<Self> {
            let mut pages = MmapMut::map_anon(code.len())?;
            pages.copy_from_slice(code);
            // SAFETY: the range is that of the pages.
            #[cfg(all(unix, target_arch = "aarch64"))]
            unsafe {
                unsafe extern "C" {
                    fn __clear_cache(start: *const u8, end: *const u8);
                }
                __clear_cache(pages.as_ptr(), pages.as_ptr_range().end);
            }
            pages.make_exec().map(Self)
        }
    }

    impl std::ops::Deref for Pages {
        type Target = [u8];

        fn deref(&self) -> &[u8] {
            &self.0
        }
    }
}

/// A program under the hardened runtime may execute only what it has mapped with `MAP_JIT`. Each thread sees such pages
/// as either writable or executable, and switches between the two.
#[cfg(all(target_os = "macos", target_arch = "aarch64"))]
mod system {
    use libc::{MAP_ANON, MAP_JIT, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE};

    unsafe extern "C" {
        fn sys_icache_invalidate(start: *mut libc::c_void, len: usize);
    }

    pub struct Pages(*mut [u8]);

    impl Pages {
        pub fn new(code: &[u8]) -> std::io::Result<Self> {
            let (access, kind) = (PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON | MAP_JIT);
            // SAFETY: the pages are new and large enough, and this thread runs no native code while they are writable.
            unsafe {
                let start = libc::mmap(std::ptr::null_mut(), code.len(), access, kind, -1, 0);
                if start == libc::MAP_FAILED {
                    return Err(std::io::Error::last_os_error());
                }
                libc::pthread_jit_write_protect_np(0);
                start.cast::<u8>().copy_from_nonoverlapping(code.as_ptr(), code.len());
                libc::pthread_jit_write_protect_np(1);
                sys_icache_invalidate(start, code.len());
                Ok(Self(std::ptr::slice_from_raw_parts_mut(start.cast(), code.len())))
            }
        }
    }

    impl std::ops::Deref for Pages {
        type Target = [u8];

        fn deref(&self) -> &[u8] {
            // SAFETY: they stay mapped until the drop.
            unsafe { &*self.0 }
        }
    }

    impl Drop for Pages {
        fn drop(&mut self) {
            // SAFETY: this is the mapping that `new` made.
            unsafe { libc::munmap(self.0.cast(), self.0.len()) };
        }
    }
}
