//! A script's globals, and the names of its functions.

use std::cell::RefCell;
use std::collections::BTreeMap;

use zengl_vm::module::Root;

use crate::convert::{export, import};
use crate::{Error, FromScript, Holder, IntoScript, Result, Vm};

/// What the host has set and the script never mentions.
type Unmentioned = RefCell<BTreeMap<String, Root>>;

impl<H: Holder> Vm<H> {
    /// Reads a global that the script mentions, or that the host has set.
    pub fn global<T: FromScript>(&self, name: &str) -> Result<T> {
        let read = |value: &Root| Ok(self.0.inspect(|cx| import(cx, value.get(cx)?))?);
        match self.0.find_global(name) {
            Some(global) => read(&self.0.global(global)?),
            None => {
                let unmentioned = self.0.existing_state::<Unmentioned>().unwrap_or_default();
                read(unmentioned.borrow().get(name).ok_or_else(|| Error::missing("global", name))?)
            }
        }
    }

    /// Assigns to a global. The script need not mention it.
    pub fn set_global(&mut self, name: &str, value: impl IntoScript) -> Result<()> {
        let mut caller = self.0.caller();
        let value = caller.scope(|cx| export(cx, &value).map(|value| cx.root(value)))?;
        match caller.find_global(name) {
            Some(global) => caller.set_global(global, &value)?,
            None => _ = caller.state::<Unmentioned>().borrow_mut().insert(name.to_owned(), value),
        }
        Ok(())
    }

    /// The names of the globals that the script mentions.
    pub fn globals(&self) -> impl Iterator<Item = &str> {
        self.0.program().program().globals.iter().map(String::as_str).filter(|name| is_written(name))
    }

    /// The names of the script's functions, and of its methods as `Class.method`.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.0
            .program()
            .program()
            .functions
            .iter()
            .map(|function| &*function.name)
            .filter(|name| is_written(name))
    }
}

/// The compiler's own variables and anonymous functions have no name that a script could write.
fn is_written(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_' || !first.is_ascii())
}
