//! Host modules, made from ordinary closures.

mod description;
mod functions;
mod parameters;
mod shared;
mod types;

use std::any::Any;
use std::borrow::Cow;
use std::rc::Rc;

use description::Manual;
pub use description::describe_modules;
use functions::Values;
pub use functions::{ContextFunction, Gathered, HostFunction, HostResult};
pub use shared::SharedModule;
pub use types::Type;
use zengl_vm::ModuleFunction;
use zengl_vm::module::HostType;

use crate::{Context, Error, ErrorKind, Result, Value};

/// Functions and types that a script loads with `use`. Clones, and the VMs that it is added to, share the closures.
///
/// The number and the types of the arguments are checked before a closure runs. Host state is whatever the
/// closures capture, or the VM's [data](crate::Vm::data).
#[derive(Clone)]
pub struct Module {
    pub(crate) raw: zengl_vm::Module,
    pub(crate) types: Vec<Rc<HostType>>,
    manual: Manual,
}

impl Module {
    /// An empty module. It hides a standard one of the same name.
    pub fn new(name: &str) -> Self {
        Self::starting_as(zengl_vm::Module::new(name))
    }

    /// The standard module of that name, in which to add or replace functions.
    pub fn extend(name: &str) -> Result<Self> {
        let standard = zengl_modules::MODULES.iter().find(|module| module.name == name);
        let missing =
            || Error::of_kind(ErrorKind::NotFound, format!("there is no standard module named `{name}`"));
        standard.cloned().map(Self::starting_as).ok_or_else(missing)
    }

    fn starting_as(raw: zengl_vm::Module) -> Self {
        Self { raw, types: Vec::new(), manual: Manual::default() }
    }

    /// Adds a function that works on its arguments alone. Native code keeps its assumptions across such a call.
    pub fn function<P>(self, name: &str, function: impl HostFunction<P>) -> Self {
        self.with(function.declare(name, 0))
    }

    /// Adds a function that may use the VM: call the script, write through a [`Reference`](crate::Reference), and reach
    /// globals and arrays.
    pub fn function_with_context<P>(self, name: &str, function: impl ContextFunction<P>) -> Self {
        self.with(function.declare(name, 0))
    }

    /// Adds a function that takes any arguments, and may use the VM. For `&place` it gets what that holds.
    pub fn variadic<R: HostResult>(
        self,
        name: &str,
        function: impl Fn(&mut Context, &[Value]) -> R + 'static,
    ) -> Self {
        self.gathering(name, move |context, all: &Values<false>| function(context, &all.0))
    }

    /// As [`Self::variadic`], but for `&place` it gets a [`Value::Reference`].
    pub fn variadic_with_references<R: HostResult>(
        self,
        name: &str,
        function: impl Fn(&mut Context, &[Value]) -> R + 'static,
    ) -> Self {
        self.gathering(name, move |context, all: &Values<true>| function(context, &all.0))
    }

    #[doc(hidden)]
    pub fn gathering<All: Gathered, R: HostResult>(
        self,
        name: &str,
        function: impl Fn(&mut Context, &All) -> R + 'static,
    ) -> Self {
        self.with(functions::variadic(name, function))
    }

    /// Gives objects of the type `T` methods and properties, in each VM that has this module.
    pub fn with_type<T: Any>(mut self, host_type: Type<T>) -> Self {
        self.types.push(Rc::new(host_type.raw));
        self
    }

    fn with(mut self, function: ModuleFunction) -> Self {
        self.manual.add(&function.name);
        let functions = self.raw.functions.to_mut();
        functions.retain(|earlier| earlier.name != function.name);
        functions.push(function);
        self
    }
}

/// A [`Module`] or a [`SharedModule`].
pub trait AsModule {
    /// The module for a VM or a compiler on this thread.
    fn as_module(&self) -> Cow<'_, Module>;
}

impl AsModule for Module {
    fn as_module(&self) -> Cow<'_, Module> {
        Cow::Borrowed(self)
    }
}

impl<P: std::ops::Deref<Target: AsModule>> AsModule for P {
    fn as_module(&self) -> Cow<'_, Module> {
        P::Target::as_module(self)
    }
}
