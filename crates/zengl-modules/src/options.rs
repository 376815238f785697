//! Maps with fixed names: the `options` that a function takes, and the records that it gives.

use zengl_vm::module::{Argument, Array, Context, Value, wrong_type};
use zengl_vm::{Result, fault};

/// A map whose keys have been checked.
#[derive(Clone, Copy)]
pub struct Options<'v>(Option<Array<'v>>);

impl<'v> Options<'v> {
    /// Refuses any key but the `known` ones. Null is no options.
    pub fn new(cx: &Context<'v>, options: Option<Value<'v>>, known: &[&str]) -> Result<Self> {
        Self::named(cx, "options", options, known)
    }

    /// The same, for a parameter of another name.
    pub fn named(cx: &Context<'v>, parameter: &str, map: Option<Value<'v>>, known: &[&str]) -> Result<Self> {
        let Some(map) = map.filter(|map| !map.is_null()) else { return Ok(Self(None)) };
        let map = map.as_table().ok_or_else(|| wrong_type(parameter, "a map", map))?;
        let is_known = |key: &Value| {
            key.as_str().is_some_and(|key| known.iter().any(|name| name.as_bytes() == key.bytes()))
        };
        match map.entries().map(|(key, _)| key).find(|key| !is_known(key)) {
            Some(key) => {
                let key = crate::brief(cx, key)?;
                Err(fault!("{key} is unknown in `{parameter}`, which may have {}", known.join(", ")))
            }
            None => Ok(Self(Some(map))),
        }
    }

    /// The value of that name, unless it is missing or null.
    pub fn get<T: Argument<'v>>(self, name: &str) -> Result<Option<T>> {
        let held = self.0.and_then(|map| map.element(map.find_bytes(name.as_bytes())?));
        unless_null(held.map(Value::read).transpose()?, name)
    }

    /// A positive number of seconds.
    pub fn duration(self, name: &str) -> Result<Option<std::time::Duration>> {
        let checked = |seconds: f64| {
            let duration =
                std::time::Duration::try_from_secs_f64(seconds.min(1e9)).ok().filter(|_| seconds > 0.0);
            duration
                .ok_or_else(|| fault!("`{name}` must be a positive number of seconds, but it is {seconds}"))
        };
        self.get(name)?.map(checked).transpose()
    }
}

/// An optional argument that null leaves out, so that a later one can be given.
pub fn unless_null<'v, T: Argument<'v>>(value: Option<Value<'v>>, name: &str) -> Result<Option<T>> {
    value.filter(|value| !value.is_null()).map(|value| T::check(value, name)).transpose()
}

/// A new map of these members.
pub fn record<'v>(cx: &mut Context<'v>, members: &[(&str, Value<'v>)]) -> Result<Array<'v>> {
    let mut map = cx.new_map(members.len())?;
    for &(name, value) in members {
        let name = cx.new_string(name.as_bytes())?;
        map.set_key(cx, name, value)?;
    }
    Ok(map.finish())
}
