//! The state of the C library that a script's calls share with it.

use std::ffi::{c_int, c_void};

/// Where this thread's `errno` is.
#[cfg(unix)]
pub fn errno_place() -> *mut c_int {
    // SAFETY: it has no conditions.
    unsafe {
        cfg_select! {
            target_os = "linux" => libc::__errno_location(),
            _ => libc::__error(),
        }
    }
}

/// Writes out the buffer of C's own `stdout`.
#[cfg(unix)]
pub fn flush_c_output() {
    unsafe extern "C" {
        #[cfg_attr(not(target_os = "linux"), link_name = "__stdoutp")]
        static stdout: *mut c_void;
    }
    // SAFETY: this is the C library's own declaration.
    unsafe { libc::fflush(stdout.cast()) };
}

#[cfg(windows)]
pub use windows::{errno_place, flush_c_output};

/// The program itself may be linked with another C library than the one that scripts get, so these are looked up.
#[cfg(windows)]
mod windows {
    use std::mem::transmute;
    use std::ptr::{null_mut, with_exposed_provenance};
    use std::sync::LazyLock;

    use super::{c_int, c_void};
    use crate::ffi::library::Library;

    static ADDRESSES: LazyLock<[usize; 2]> = LazyLock::new(|| {
        ["_errno", "fflush"]
            .map(|name| Library::of_c().and_then(|c| c.symbol(name)).expect("every Windows has it"))
    });

    pub fn errno_place() -> *mut c_int {
        // SAFETY: that is its signature.
        unsafe {
            transmute::<*const (), extern "C" fn() -> *mut c_int>(with_exposed_provenance(ADDRESSES[0]))()
        }
    }

    pub fn flush_c_output() {
        // SAFETY: that is its signature, and null stands for all streams.
        unsafe {
            transmute::<*const (), extern "C" fn(*mut c_void) -> c_int>(with_exposed_provenance(ADDRESSES[1]))(
                null_mut(),
            )
        };
    }
}
