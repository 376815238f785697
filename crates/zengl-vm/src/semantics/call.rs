//! Finds what the call of a value, or of a method, runs.

use std::ptr::NonNull;

use zengl_bytecode::{ClassId, ConstantId};

use super::path::{self, Selector};
use crate::loaded::text_of;
use crate::value::function::Callable;
use crate::{Array, Fault, Function, Result, Value, Vm, fault};

/// How a call finds its function from its *subject*.
#[derive(Clone, Copy, Debug)]
pub enum Lookup {
    /// The subject is the function. If it is none, the one of this name is called.
    Value(Option<ConstantId>),
    /// The subject is the first argument, which may be declared with a class.
    Method(ConstantId, Option<ClassId>),
}

#[derive(Clone, Copy)]
pub(crate) struct Resolved {
    pub callable: Callable,
    /// Unless it was found by name.
    pub function: Option<Function>,
    /// Whether it is in a field of the first argument, and so does not get that.
    pub is_field: bool,
}

impl Resolved {
    #[inline(always)]
    fn of_value(function: Function, is_field: bool) -> Result<Self> {
        Ok(Self { callable: function.body()?, function: Some(function), is_field })
    }

    fn by_name(callable: Callable) -> Self {
        Self { callable, function: None, is_field: false }
    }
}

impl Vm {
    #[inline]
    pub(crate) fn resolve(&mut self, lookup: Lookup, subject: Value) -> Result<Resolved> {
        let subject = subject.read()?;
        match (lookup, subject.as_function()) {
            (Lookup::Value(_), Some(function)) => Resolved::of_value(function, false),
            (Lookup::Value(None), None) => Err(fault!("{} cannot be called", subject.describe())),
            (Lookup::Value(Some(name)), None) => {
                self.fallback(name).map(Resolved::by_name).map_err(|fault| {
                    let name = self.name(name);
                    fault!("`{name}` holds {}, and {}", subject.describe(), fault.message())
                })
            }
            (Lookup::Method(name, declared), _) => self.resolve_method(subject, name, declared),
        }
    }

    /// What `name(...)` calls while the variable `name` holds no function.
    pub(crate) fn fallback(&mut self, name: ConstantId) -> Result<Callable> {
        match self.function_called(name) {
            Some(function) => Ok(Callable::Script(function)),
            None => self.import(name).map(|function| Callable::Module(NonNull::from(function))),
        }
    }

    fn resolve_method(
        &mut self,
        subject: Value,
        name: ConstantId,
        declared: Option<ClassId>,
    ) -> Result<Resolved> {
        if let Some(object) = subject
            .as_object()
            .filter(|_| declared.is_none() || self.find_method(None, declared, name).is_none())
        {
            let method = self.host_method(object, text_of(self.program(), name))?;
            return Ok(Resolved::by_name(Callable::Module(method.into())));
        }
        if let Some(method) = self.find_method(subject.as_table().and_then(Array::class), declared, name) {
            return Ok(Resolved::by_name(Callable::Script(method)));
        }
        let key = self.string_constant(name)?;
        let fields = declared.map_or(&[][..], |class| &self.program().class(class).fields);
        let held = match fields.iter().position(|field| field.as_bytes() == key.bytes()) {
            Some(slot) => path::get(self, subject, Selector::Field(Some(key)), Value::int(slot as i64))?,
            None => subject.as_table().and_then(|table| table.lookup(key)).unwrap_or(Value::NULL).read()?,
        };
        held.as_function()
            .map_or_else(|| Err(self.no_method(subject, name, held)), |it| Resolved::of_value(it, true))
    }

    #[cold]
    fn no_method(&self, subject: Value, name: ConstantId, held: Value) -> Fault {
        let name = self.name(name);
        match subject.as_table().and_then(Array::class_name) {
            _ if !held.is_null() => {
                fault!("the field `{name}` holds {}, which cannot be called", held.describe())
            }
            Some(class) => fault!("the class `{class}` has no method `{name}`"),
            None if matches!(subject.tag, crate::Tag::Array | crate::Tag::Str) => fault!(
                "{} has no method `{name}`; pass it to a function, which `zengl doc {name}` may find",
                subject.describe()
            ),
            None => fault!("{} has no method `{name}`", subject.describe()),
        }
    }

    fn name(&self, name: ConstantId) -> String {
        String::from_utf8_lossy(text_of(self.program(), name)).into_owned()
    }
}
