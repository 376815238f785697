//! What the VM knows of the contents of host objects.

use std::any::Any;
use std::sync::Arc;

use super::ModuleFunction;

/// The methods and properties of some host objects. Each function gets the object first. Of two with one name, the
/// later counts.
pub struct HostType {
    /// For messages.
    pub name: String,
    /// Whether an object's contents are of this type.
    pub is_instance: Box<InstanceTest>,
    /// For `object.name(...)`.
    pub methods: Vec<ModuleFunction>,
    /// For `object.name`. Their effects must be [`Reads`](super::Effects::Reads).
    pub getters: Vec<ModuleFunction>,
    /// Likewise, for `object.name = value`.
    pub setters: Vec<ModuleFunction>,
}

type InstanceTest = dyn Fn(&dyn Any) -> bool;

/// The contents of an object that other threads may hold too. The object has the type and the identity of what is inside.
pub struct ThreadShared(pub Arc<dyn Any + Send + Sync>);

/// The contents of an object that is a C function pointer, and that a pointer member of a struct can therefore hold.
pub struct CodePointer {
    /// Where C calls it.
    pub address: usize,
    /// What keeps it callable.
    pub owner: Box<dyn Any>,
}
