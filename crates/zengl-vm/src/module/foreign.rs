//! What the VM knows of calls of C, so that native code can make them without a module function.

use std::ffi::{CStr, c_int};

use super::brand::Branded;
use super::{Context, Intrinsic, Value};
use crate::{Result, Str, Vm, fault};

/// What a C function takes or gives.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "they are C's")]
pub enum CType {
    Bool,
    Signed {
        bits: u32,
    },
    Unsigned {
        bits: u32,
    },
    /// Unlike the other unsigned types of 64 bits, it takes no negative number for its bits.
    Size,
    Float,
    Double,
    /// Only `const char *` is text.
    Pointer {
        to_const: bool,
        is_text: bool,
    },
}

impl CType {
    /// Whether it is passed in a float register.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}

/// A C function with a fixed number of parameters.
#[derive(Clone)]
pub struct CFunction {
    /// Its code.
    pub address: usize,
    /// In order.
    pub parameters: Vec<CType>,
    /// `None` is `void`.
    pub result: Option<CType>,
    /// This thread's `errno`, which is cleared before a call and saved after it.
    pub errno: *mut c_int,
}

#[derive(Default)]
pub(crate) struct Foreign {
    pub functions: Vec<CFunction>,
    /// As the last call left it.
    pub errno: c_int,
    /// Only a call through the module function can serve them.
    pub has_callbacks: bool,
    /// Whether nothing has been printed, and no limit set, since [`Vm::prepare_for_c`].
    pub is_prepared: bool,
    /// Writes out what C has printed.
    pub flush: Option<fn()>,
    /// The strings of native code's latest call, by position.
    texts: Vec<Vec<u8>>,
}

impl Vm {
    /// What the script has printed comes before what C prints.
    #[inline]
    pub(crate) fn prepare_for_c(&mut self) -> Result<()> {
        if !self.foreign.is_prepared {
            self.require_system_access().and_then(|()| self.flush())?;
            self.foreign.is_prepared = true;
        }
        Ok(())
    }

    /// The address of a copy of `text` that ends in a NUL.
    #[inline]
    pub(crate) fn lend_to_c(&mut self, text: Str, position: usize) -> Result<i64> {
        if self.foreign.texts.get(position).is_none_or(|copy| copy.capacity() <= text.len()) {
            self.check_memory(text.len())?;
            let texts = &mut self.foreign.texts;
            texts.resize_with(texts.len().max(position + 1), Vec::new);
            texts[position] = Vec::new();
            texts[position].try_reserve_exact(text.len() + 1).map_err(|_| fault!("out of memory"))?;
        }
        let copy = &mut self.foreign.texts[position];
        copy.clear();
        copy.extend_from_slice(text.bytes());
        copy.push(0);
        Ok(copy.as_ptr().expose_provenance() as i64)
    }

    /// # Safety
    /// As for [`Context::copy_c_string`].
    pub(crate) unsafe fn copy_c_string(&mut self, address: usize) -> Result<crate::Value> {
        if address == 0 {
            return Ok(crate::Value::NULL);
        }
        let text = unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(address)) };
        self.new_string(text.to_bytes()).map(Into::into)
    }
}

impl<'v> Context<'v> {
    /// The intrinsic for a module function that does nothing but call `function`.
    ///
    /// # Safety
    /// It may be called as described, as long as the VM lasts.
    pub unsafe fn declare_c_function(&mut self, function: CFunction) -> Intrinsic {
        self.0.foreign.functions.push(function);
        Intrinsic::CallC(self.0.foreign.functions.len() as u32 - 1)
    }

    /// Has `flush` write out what C has printed, ahead of the script's own output.
    pub fn share_output_with_c(&mut self, flush: fn()) {
        self.0.foreign.flush = Some(flush);
    }

    /// Says that C may call the script from now on, so that native code leaves its calls to the module function.
    pub fn expect_callbacks(&mut self) {
        self.0.foreign.has_callbacks = true;
    }

    /// Comes before C runs. It fails in the sandbox.
    #[inline]
    pub fn prepare_for_c(&mut self) -> Result<()> {
        self.0.prepare_for_c()
    }

    /// `errno` as the last call of C left it.
    pub fn c_errno(&mut self) -> &mut c_int {
        &mut self.0.foreign.errno
    }

    /// A copy of the text at `address`, or null for 0.
    ///
    /// # Safety
    /// It ends in a NUL.
    pub unsafe fn copy_c_string(&mut self, address: usize) -> Result<Value<'v>> {
        unsafe { self.0.copy_c_string(address) }.map(Value::wrap)
    }
}
