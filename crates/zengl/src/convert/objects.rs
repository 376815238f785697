//! The host's own objects, which a script holds but does not copy.

use std::any::{Any, type_name};
use std::rc::Rc;
use std::sync::Arc;

use zengl_vm::module::ThreadShared;

use super::{FromScript, Incoming, IntoScript, Outgoing, Packer};
use crate::{Error, Result};

#[cold]
pub(crate) fn not_of_type<T>(value: Incoming) -> Error {
    value.mismatch(&format!("a host object of type `{}`", type_name::<T>()))
}

impl<T: Any> FromScript for Rc<T> {
    #[inline]
    fn from_script(value: Incoming) -> Result<Self> {
        value
            .raw
            .as_object()
            .and_then(|object| object.contents().downcast().ok())
            .ok_or_else(|| not_of_type::<Self>(value))
    }
}

impl<T: Any> IntoScript for Rc<T> {
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        Ok(Outgoing(packer.0.new_object(self.clone())?.into()))
    }
}

impl<T: Any + Send + Sync> FromScript for Arc<T> {
    fn from_script(value: Incoming) -> Result<Self> {
        let shared =
            value.raw.as_object().and_then(|object| object.contents().downcast::<ThreadShared>().ok());
        shared.and_then(|shared| shared.0.clone().downcast().ok()).ok_or_else(|| not_of_type::<Self>(value))
    }
}

impl<T: Any + Send + Sync> IntoScript for Arc<T> {
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        Rc::new(ThreadShared(self.clone())).to_script(packer)
    }
}
