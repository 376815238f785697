//! An array that the host shares with the script.

use zengl_vm::fault;
use zengl_vm::module::View;

use crate::allowance::Allowance;
use crate::convert::sealed::{Export, Import};
use crate::convert::{elements, mismatch};
use crate::value::Handle;
use crate::{FromScript, Holder, IntoScript, Result, Vm, raw};

/// A handle to a script's array. Changes show on both sides; ask for a `Vec` or a map to get a copy instead.
///
/// A key is an integer or a string. Using the handle with another VM than its own is an error.
#[derive(Clone, Debug)]
pub struct Array(Handle);

impl Array {
    /// A new, empty array.
    pub fn new(vm: &mut Vm<impl Holder>) -> Result<Self> {
        vm.0.caller().scope(|cx| {
            let array = cx.new_array(0)?.finish();
            Ok(Self(Handle::new(cx, array.into())))
        })
    }

    /// The number of elements.
    pub fn count(&self, vm: &Vm<impl Holder>) -> Result<usize> {
        vm.0.inspect(|cx| Ok(self.raw(cx)?.count()))
    }

    /// The element with this key; `None` if it is unset.
    pub fn get<T: FromScript>(&self, vm: &mut Vm<impl Holder>, key: impl IntoScript) -> Result<Option<T>> {
        vm.0.caller().scope(|cx| {
            let (array, key) = (self.raw(cx)?, key.export(cx)?);
            let index = match key.as_str() {
                Some(name) => array.find(name),
                None => Some(usize::import(cx, key)? as u64),
            };
            let held = index.and_then(|index| array.element(index));
            Ok(held.map(|held| T::import(cx, held.read()?)).transpose()?)
        })
    }

    /// Stores `value` under this key.
    pub fn set(&self, vm: &mut Vm<impl Holder>, key: impl IntoScript, value: impl IntoScript) -> Result<()> {
        Ok(vm.0.caller().scope(|cx| {
            let (array, key, value) = (self.raw(cx)?, key.export(cx)?, value.export(cx)?);
            match key.view() {
                View::Str(name) => array.set_key(cx, name, value),
                _ => array.set(cx, usize::import(cx, key)? as u64, value),
            }
        })?)
    }

    /// Each element in order, with its string key or else its slot number.
    pub fn entries<K: FromScript, T: FromScript>(&self, vm: &Vm<impl Holder>) -> Result<Vec<(K, T)>> {
        Ok(vm.0.inspect(|cx| elements(&Allowance::new(cx), self.0.get(cx)?, 1))?)
    }

    fn raw<'v>(&self, cx: &raw::Context<'v>) -> raw::Result<raw::Array<'v>> {
        self.0.get(cx)?.as_table().ok_or_else(|| fault!("the handle holds no array"))
    }
}

impl Import for Array {
    fn copy<'v>(allowance: &Allowance<'_, 'v>, value: raw::Value<'v>) -> raw::Result<Self> {
        value.as_table().ok_or_else(|| mismatch("an array", value))?;
        Handle::counted(allowance, value).map(Self)
    }
}

impl Export for Array {
    fn export<'v>(&self, cx: &mut raw::Context<'v>) -> raw::Result<raw::Value<'v>> {
        self.0.get(cx)
    }
}
