//! The calling convention between native code and Rust.
//!
//! It is C's, which returns a value in two registers, except on x86-64 Windows. C has only one such register there, so
//! both sides use System V's.

/// Gives a function, or a type of pointer to one, the convention of native code.
#[macro_export]
macro_rules! native_abi {
    (@ [$($before:tt)*] fn $($after:tt)*) => {
        cfg_select! {
            all(windows, target_arch = "x86_64") => { $($before)* extern "sysv64" fn $($after)* }
            _ => { $($before)* extern "C" fn $($after)* }
        }
    };
    (@ [$($before:tt)*] $next:tt $($after:tt)*) => { $crate::native_abi! { @ [$($before)* $next] $($after)* } };
    ($($item:tt)*) => { $crate::native_abi! { @ [] $($item)* } };
}
