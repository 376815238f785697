//! A script's function that the host keeps.

use std::sync::Arc;

use zengl_bytecode::{FunctionId, Verified};
use zengl_vm::module::Callee;

use crate::value::Handle;
use crate::{Error, FromScript, Incoming, IntoScript, Outgoing, Packer, Result, raw};

/// A function to call later, or often: one that [`Vm::function`](crate::Vm::function) has looked up, or a value that the script
/// has handed over. A closure keeps its variables alive. A script may also hand over the name of a function.
#[derive(Clone, Debug)]
pub struct Function(Target);

#[derive(Clone, Debug)]
enum Target {
    /// It serves for every VM of its program.
    Named(Arc<Verified>, FunctionId),
    Value(Handle),
}

impl Function {
    #[inline]
    pub(crate) fn named(vm: &raw::Vm, name: &str) -> Result<Self> {
        let id = vm.find_function(name).ok_or_else(|| Error::missing("function", name))?;
        Ok(Self(Target::Named(vm.program().clone(), id)))
    }

    #[inline(always)]
    pub(crate) fn callee(&self, vm: &raw::Vm) -> Result<Callee> {
        match &self.0 {
            Target::Named(program, id) => own_id(program, *id, vm.program()).map(Callee::Script),
            Target::Value(handle) => Ok(Callee::Function(handle.0.clone())),
        }
    }
}

#[inline(always)]
fn own_id(program: &Arc<Verified>, id: FunctionId, loaded: &Arc<Verified>) -> Result<FunctionId> {
    Arc::ptr_eq(program, loaded)
        .then_some(id)
        .ok_or_else(|| Error::new("this function belongs to another program"))
}

impl FromScript for Function {
    fn from_script(value: Incoming) -> Result<Self> {
        match value.raw.view() {
            raw::View::Function(_) => Handle::counted(value).map(|handle| Self(Target::Value(handle))),
            raw::View::Str(_) => {
                let (cx, name) = (value.allowance.cx, value.text()?);
                let id = cx.find_function(name).ok_or_else(|| Error::missing("function", name))?;
                Ok(Self(Target::Named(cx.program().clone(), id)))
            }
            _ => Err(value.mismatch("a function")),
        }
    }
}

impl IntoScript for Function {
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        match &self.0 {
            Target::Named(program, id) => {
                let id = own_id(program, *id, packer.0.program())?;
                Ok(Outgoing(packer.0.script_function(id)?.into()))
            }
            Target::Value(handle) => handle.to_script(packer),
        }
    }
}
