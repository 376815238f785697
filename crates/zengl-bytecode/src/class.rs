//! Classes as running code sees them: the names of their fields, and where their methods start.

use crate::Address;

/// An index into [`Program::classes`](crate::Program::classes).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassId(pub u32);

/// What an instance knows of its class.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Class {
    /// Its name.
    pub name: String,
    /// In order of slot.
    pub fields: Vec<String>,
    /// The name of each, without the class's, and the address of its `FUNARG`.
    pub methods: Vec<(String, Address)>,
}
