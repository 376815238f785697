//! Methods and properties of the host's objects.

use std::any::Any;
use std::marker::PhantomData;

use zengl_vm::module::HostType;

use super::{ContextFunction, Gathered, HostFunction, HostResult, functions};
use crate::{Context, Value};

/// What a script can do with an `Rc<T>` or an `Arc<T>`. Each closure takes the object first, as `&T`, `Rc<T>` or `Arc<T>`.
///
/// ```
/// use std::{cell::Cell, rc::Rc};
/// use zengl::{Module, Type};
///
/// struct Ship { fuel: Cell<f64> }
///
/// let ship = Type::<Ship>::new("Ship")
///     .getter("fuel", |ship: &Ship| ship.fuel.get())
///     .setter("fuel", |ship: &Ship, fuel: f64| ship.fuel.set(fuel))
///     .method("range", |ship: &Ship, speed: f64| ship.fuel.get() / speed);
/// let game = Module::new("game").with_type(ship).function("launch", || Rc::new(Ship { fuel: Cell::new(9.0) }));
/// ```
pub struct Type<T> {
    pub(super) raw: HostType,
    of: PhantomData<T>,
}

impl<T: Any> Type<T> {
    /// A type without methods or properties, which messages call `name`.
    pub fn new(name: &str) -> Self {
        Self::matching(name, |_| true)
    }

    /// The same for only some objects, where one Rust type stands for several of the script's.
    pub fn matching(name: &str, is_one: impl Fn(&T) -> bool + 'static) -> Self {
        let is_instance = Box::new(move |object: &dyn Any| object.downcast_ref().is_some_and(&is_one));
        let (methods, getters, setters) = Default::default();
        Self {
            raw: HostType { name: name.to_owned(), is_instance, methods, getters, setters },
            of: PhantomData,
        }
    }

    /// Adds `object.name(...)`.
    pub fn method<P>(mut self, name: &str, method: impl HostFunction<P>) -> Self {
        self.raw.methods.push(method.declare(name, 1));
        self
    }

    /// The same, with `&mut Context` before the object.
    pub fn method_with_context<P>(mut self, name: &str, method: impl ContextFunction<P>) -> Self {
        self.raw.methods.push(method.declare(name, 1));
        self
    }

    /// The same, as [`Module::variadic_with_references`](super::Module::variadic_with_references). The object comes first.
    pub fn variadic_method<R: HostResult>(
        self,
        name: &str,
        method: impl Fn(&mut Context, &[Value]) -> R + 'static,
    ) -> Self {
        self.gathering_method(name, move |context, all: &functions::Values<true>| method(context, &all.0))
    }

    #[doc(hidden)]
    pub fn gathering_method<All: Gathered, R: HostResult>(
        mut self,
        name: &str,
        method: impl Fn(&mut Context, &All) -> R + 'static,
    ) -> Self {
        self.raw.methods.push(functions::variadic(name, method));
        self
    }

    /// Lets a script read `object.name`.
    pub fn getter<P>(mut self, name: &str, getter: impl HostFunction<(P,)>) -> Self {
        self.raw.getters.push(getter.declare(name, 1));
        self
    }

    /// Lets a script write `object.name = value`.
    pub fn setter<P, Q>(mut self, name: &str, setter: impl HostFunction<(P, Q)>) -> Self {
        self.raw.setters.push(setter.declare(name, 1));
        self
    }
}
