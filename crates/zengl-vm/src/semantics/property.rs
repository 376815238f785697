//! The methods and properties of host objects.

use std::ptr::NonNull;

use crate::module::HostType;
use crate::{Effects, Fault, ModuleFunction, Object, Result, Value, Vm, fault};

impl Vm {
    /// The latest of the host's types that the object is of.
    #[inline]
    pub(crate) fn type_of<'a>(&self, object: Object) -> Option<&'a HostType> {
        let known = &object.cell().host_type;
        if known.get().is_none() {
            let found = self.registry.types.iter().rfind(|candidate| (candidate.is_instance)(object.value()));
            known.set(found.map(|found| NonNull::from(&**found)));
        }
        // SAFETY: the VM keeps its types as long as it lasts.
        known.get().map(|known| unsafe { known.as_ref() })
    }

    #[inline]
    pub(crate) fn host_method<'a>(&self, object: Object, name: &[u8]) -> Result<&'a ModuleFunction> {
        let host_type = self.type_of(object);
        host_type.and_then(|it| named(&it.methods, name)).ok_or_else(|| lacks(host_type, "method", name))
    }

    /// `object.name`.
    pub(crate) fn get_property(&mut self, object: Object, name: Value) -> Result<Value> {
        let getter = self.accessor(object, name, "property", |it| &it.getters)?;
        self.call_module_function(getter, &[object.into()])
    }

    /// `object.name = value`.
    pub(crate) fn set_property(&mut self, object: Object, name: Value, value: Value) -> Result<Value> {
        let (setter, value) =
            (self.accessor(object, name, "writable property", |it| &it.setters)?, value.read()?);
        self.call_module_function(setter, &[object.into(), value]).map(|_| value)
    }

    fn accessor<'a>(
        &self,
        object: Object,
        name: Value,
        what: &str,
        among: fn(&HostType) -> &Vec<ModuleFunction>,
    ) -> Result<&'a ModuleFunction> {
        let name = name.read()?.as_str().ok_or_else(|| fault!("a host object has no elements"))?.bytes();
        let host_type = self.type_of(object);
        // Reading or writing a path is no safepoint, and native code takes it to change nothing else.
        let found =
            host_type.and_then(|it| named(among(it), name)).filter(|found| found.effects() == Effects::Reads);
        found.ok_or_else(|| lacks(host_type, what, name))
    }
}

#[inline]
fn named<'a>(functions: &'a [ModuleFunction], name: &[u8]) -> Option<&'a ModuleFunction> {
    functions
        .iter()
        .rfind(|function| function.name.len() == name.len() && function.name.bytes().eq(name.iter().copied()))
}

#[cold]
fn lacks(host_type: Option<&HostType>, what: &str, name: &[u8]) -> Fault {
    let owner = host_type.map_or("a host object".to_owned(), |known| format!("the type `{}`", known.name));
    fault!("{owner} has no {what} `{}`", String::from_utf8_lossy(&name[..name.len().min(100)]))
}
