//! An array that the host shares with the script.

use std::ops::DerefMut;

use zengl_vm::{View, fault};

use crate::allowance::Allowance;
use crate::convert::sealed::{Export, Import};
use crate::convert::{elements, mismatch};
use crate::value::Handle;
use crate::{FromScript, IntoScript, Result, Vm, raw};

/// A handle to a script's array. Changes show on both sides; ask for a `Vec` or a map to get a copy instead.
///
/// A key is an integer or a string. Using the handle with another VM than its own is an error.
#[derive(Clone, Debug)]
pub struct Array(Handle);

impl Array {
    /// A new, empty array.
    pub fn new(vm: &mut Vm<impl DerefMut<Target = raw::Vm>>) -> Result<Self> {
        let array = vm.0.new_array(0)?;
        Ok(Self(Handle::new(&vm.0, array.into())))
    }

    /// The number of elements.
    pub fn count(&self, vm: &Vm<impl DerefMut<Target = raw::Vm>>) -> Result<usize> {
        Ok(self.raw(&vm.0)?.count())
    }

    /// The element with this key; `None` if it is unset.
    pub fn get<T: FromScript>(
        &self,
        vm: &mut Vm<impl DerefMut<Target = raw::Vm>>,
        key: impl IntoScript,
    ) -> Result<Option<T>> {
        let (array, key) = (self.raw(&vm.0)?, key.export(&mut vm.0)?);
        let index = match key.as_str() {
            Some(name) => array.find(name),
            None => Some(usize::import(&vm.0, key)?),
        };
        let held = index.and_then(|index| array.slot(index));
        Ok(held.map(|held| T::import(&vm.0, held.read()?)).transpose()?)
    }

    /// Stores `value` under this key.
    pub fn set(
        &self,
        vm: &mut Vm<impl DerefMut<Target = raw::Vm>>,
        key: impl IntoScript,
        value: impl IntoScript,
    ) -> Result<()> {
        let vm = &mut *vm.0;
        let (array, key, value) = (self.raw(vm)?, key.export(vm)?, value.export(vm)?);
        Ok(match key.view() {
            View::Str(name) => array.set_key(vm, name, value),
            _ => array.set(vm, usize::import(vm, key)?, value),
        }?)
    }

    /// Each element in order, with its string key or else its slot number.
    pub fn entries<K: FromScript, T: FromScript>(
        &self,
        vm: &Vm<impl DerefMut<Target = raw::Vm>>,
    ) -> Result<Vec<(K, T)>> {
        Ok(elements(&Allowance::new(&vm.0), self.0.get(&vm.0)?, 1)?)
    }

    fn raw(&self, vm: &raw::Vm) -> raw::Result<zengl_vm::Array> {
        self.0.get(vm)?.as_array().ok_or_else(|| fault!("the handle holds no array"))
    }
}

impl Import for Array {
    fn copy(allowance: &Allowance, value: raw::Value) -> raw::Result<Self> {
        value.as_array().ok_or_else(|| mismatch("an array", value))?;
        Handle::counted(allowance, value).map(Self)
    }
}

impl Export for Array {
    fn export(&self, vm: &mut raw::Vm) -> raw::Result<raw::Value> {
        self.0.get(vm)
    }
}
