//! An array or a map that the host shares with the script.

use zengl_vm::module::Root;

use crate::convert::{Allowance, export, import};
use crate::value::Handle;
use crate::{FromScript, Holder, Incoming, IntoScript, Outgoing, Packer, Result, Vm, raw};

/// A handle to a script's array, map or instance. Changes show on both sides; ask for a `Vec` or a `HashMap` to get a copy.
///
/// An array's key is an integer or a string, and a map's is any value. Using the handle with another VM is an error.
#[derive(Clone, Debug)]
pub struct Array {
    handle: Handle,
    is_map: bool,
}

impl Array {
    /// A new, empty array.
    pub fn new(vm: &mut Vm<impl Holder>) -> Result<Self> {
        Ok(vm.0.caller().scope(|cx| cx.new_array(0).and_then(|array| import(cx, array.finish().into())))?)
    }

    /// A new, empty map.
    pub fn new_map(vm: &mut Vm<impl Holder>) -> Result<Self> {
        Ok(vm.0.caller().scope(|cx| cx.new_map(0).and_then(|map| import(cx, map.finish().into())))?)
    }

    /// Whether it is a map.
    pub fn is_map(&self) -> bool {
        self.is_map
    }

    /// The name of its class, if it is an instance.
    pub fn class(&self, vm: &Vm<impl Holder>) -> Result<Option<String>> {
        vm.0.inspect(|cx| Ok(self.raw(cx)?.class_name().map(str::to_owned)))
    }

    /// The number of elements.
    pub fn count(&self, vm: &Vm<impl Holder>) -> Result<usize> {
        vm.0.inspect(|cx| Ok(self.raw(cx)?.count()))
    }

    /// The element with this key; `None` if it is unset.
    pub fn get<T: FromScript>(&self, vm: &mut Vm<impl Holder>, key: impl IntoScript) -> Result<Option<T>> {
        vm.0.caller().scope(|cx| {
            let (array, key) = (self.raw(cx)?, export(cx, &key)?);
            let held = if self.is_index(key) { array.element(import(cx, key)?) } else { array.lookup(key) };
            Ok(held.map(|held| import(cx, held.read()?)).transpose()?)
        })
    }

    /// Stores `value` under this key.
    pub fn set(&self, vm: &mut Vm<impl Holder>, key: impl IntoScript, value: impl IntoScript) -> Result<()> {
        Ok(vm.0.caller().scope(|cx| {
            let (array, key, value) = (self.raw(cx)?, export(cx, &key)?, export(cx, &value)?);
            if self.is_index(key) {
                import(cx, key).and_then(|index| array.set(cx, index, value))
            } else {
                array.set_key(cx, key, value)
            }
        })?)
    }

    /// Stores `value` after the last element of an array.
    pub fn push(&self, vm: &mut Vm<impl Holder>, value: impl IntoScript) -> Result<()> {
        Ok(vm.0.caller().scope(|cx| {
            let (array, value) = (self.raw(cx)?, export(cx, &value)?);
            array.check_numbered().and_then(|()| array.push(cx, value))
        })?)
    }

    /// Each element in order, with its key or else its slot number.
    pub fn entries<K: FromScript, T: FromScript>(&self, vm: &Vm<impl Holder>) -> Result<Vec<(K, T)>> {
        vm.0.inspect(|cx| Incoming::new(&Allowance::new(cx), self.handle.get(cx)?).elements(1))
    }

    fn is_index(&self, key: raw::Value) -> bool {
        !self.is_map && key.as_str().is_none()
    }

    fn raw<'v>(&self, cx: &raw::Context<'v>) -> raw::Result<raw::Array<'v>> {
        Root::get_as(&self.handle.0, cx)
    }
}

impl FromScript for Array {
    fn from_script(value: Incoming) -> Result<Self> {
        let is_map = value.raw.as_table().ok_or_else(|| value.mismatch("an array"))?.is_map();
        Handle::counted(value).map(|handle| Self { handle, is_map })
    }
}

impl IntoScript for Array {
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        self.handle.to_script(packer)
    }
}
