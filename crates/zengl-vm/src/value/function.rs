//! Functions as values.
//!
//! One is laid out as a record: its slots are its captures, and its shape is its [`Prototype`]. So the collector, inline
//! allocation and the guards on shapes serve for functions too.

use std::cell::Cell;
use std::fmt;
use std::ptr::NonNull;

use zengl_bytecode::{FunctionId, FunctionNames};

use super::array::Header;
use super::keys::Keys;
use crate::link::Identity;
use crate::{Array, ModuleFunction, Result, Tag, Value, Vm, fault};

/// A handle to a function. Like an array, it is true and equals only itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Function(pub(crate) NonNull<Header>);

/// What a call runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callable {
    /// A function of the loaded program.
    Script(FunctionId),
    /// One of a module, which lasts at least as long as the program stays loaded.
    Module(NonNull<ModuleFunction>),
}

/// What all values of one function share. It lasts as long as the VM.
#[repr(C)]
pub(crate) struct Prototype {
    shape: Keys,
    pub identity: Identity,
    /// `None` while the loaded program does not have it.
    pub body: Cell<Option<Callable>>,
    /// The one value of a function that has a name, once that is needed.
    pub value: Cell<Option<Function>>,
}

impl Prototype {
    pub fn new(number: usize, identity: Identity, body: Callable) -> Self {
        let shape = Keys::numbered_shape(number);
        Self { shape, identity, body: Cell::new(Some(body)), value: Cell::new(None) }
    }

    pub fn shape(&self) -> NonNull<Keys> {
        NonNull::from(self).cast()
    }
}

impl Function {
    #[inline(always)]
    pub(crate) fn captures(self) -> Array {
        Array(self.0)
    }

    #[inline(always)]
    pub(crate) fn prototype<'a>(self) -> &'a Prototype {
        // SAFETY: a function always has a shape, which is the start of a prototype.
        unsafe { self.captures().header().keys.unwrap_unchecked().cast().as_ref() }
    }

    /// Its name, unless it is anonymous.
    pub fn name<'a>(self) -> Option<&'a str> {
        self.prototype().identity.name()
    }

    /// What calling it runs.
    #[inline(always)]
    pub fn body(self) -> Result<Callable> {
        self.prototype()
            .body
            .get()
            .ok_or_else(|| fault!("{self} belongs to a program that is no longer loaded"))
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => write!(f, "<fun {name}>"),
            None => f.write_str(FunctionNames::ANONYMOUS),
        }
    }
}

impl Vm {
    /// The captures are taken as they are, references too.
    #[inline(always)]
    pub(crate) fn new_function(&mut self, prototype: &Prototype, captures: &[Value]) -> Result<Function> {
        let record = self.new_table(Tag::Function, captures.len())?;
        captures.iter().for_each(|held| record.append(held.copied_by_halves().or_null()));
        record.header().keys = Some(prototype.shape());
        Ok(Function(record.0))
    }

    /// The value of a function that has a name.
    pub(crate) fn function_value(&mut self, prototype: &Prototype) -> Result<Function> {
        let function = prototype.value.get().map_or_else(|| self.new_function(prototype, &[]), Ok)?;
        prototype.value.set(Some(function));
        Ok(function)
    }
}
