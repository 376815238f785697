//! An argument that a host function can write through.

use crate::convert::{export, import};
use crate::value::Handle;
use crate::{FromScript, Holder, Incoming, IntoScript, Outgoing, Packer, Result, Vm, raw};

/// The place that a script has passed as `&place`. It is a parameter of a function that has a [`Context`](crate::Context).
#[derive(Clone, Debug)]
pub struct Reference(Handle);

impl Reference {
    /// What the place holds; null if it is unset.
    pub fn get<T: FromScript>(&self, vm: &Vm<impl Holder>) -> Result<T> {
        Ok(vm.0.inspect(|cx| import(cx, self.0.get(cx)?.read()?))?)
    }

    /// Stores a value there.
    pub fn set(&self, vm: &mut Vm<impl Holder>, value: impl IntoScript) -> Result<()> {
        Ok(vm.0.caller().scope(|cx| {
            let place = self.0.get(cx)?.as_reference();
            let value = export(cx, &value)?.read()?;
            place.map_or(raw::Result::Ok(()), |place| place.store(cx, value))
        })?)
    }
}

impl FromScript for Reference {
    const IS_REFERENCE: bool = true;

    fn from_script(value: Incoming) -> Result<Self> {
        value
            .raw
            .as_reference()
            .ok_or_else(|| value.mismatch("a reference (write `&` before the variable)"))?;
        Handle::counted(value).map(Self)
    }
}

/// It gives what the place holds.
impl IntoScript for Reference {
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        Ok(Outgoing(self.0.get(packer.0)?.read()?))
    }
}
