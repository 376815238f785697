//! Converts any type that serde knows.

use std::cell::Cell;

use serde::de::value::{Error as Mismatch, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error, IntoDeserializer, Visitor};
use serde::{Serialize, forward_to_deserialize_any};
use zengl_vm::module::{Str, View};
use zengl_vm::{Fault, fault};

use crate::allowance::Allowance;
use crate::convert::MAP_NODE;
use crate::convert::sealed::{Export, Import};
use crate::raw;

/// serde recurses, and the script's data may be deep or cyclic.
const MAX_DEPTH: usize = 128;

/// Makes a serde type an argument, a result or a global.
///
/// It has the shape that `bltJsonDecode` gives its JSON: a struct is an array with keys, `None` is an unset
/// slot, and `bool` is 1 or 0. Data nested more than 128 deep is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T: Serialize> Export for Serde<T> {
    fn export<'v>(&self, cx: &mut raw::Context<'v>) -> raw::Result<raw::Value<'v>> {
        zengl_modules::decode_json(cx, &serde_json::to_vec(&self.0).map_err(|error| fault!("{error}"))?)
    }
}

impl<T: DeserializeOwned> Import for Serde<T> {
    fn copy<'v>(allowance: &Allowance<'_, 'v>, value: raw::Value<'v>) -> raw::Result<Self> {
        let copying = Copying { allowance, stop: Cell::new(None) };
        let copy = T::deserialize(Held { value: Some(value), depth: 0, copying: &copying });
        match copying.stop.take() {
            Some(stop) => Err(stop),
            None => copy.map(Self).map_err(|error| fault!("{error}")),
        }
    }
}

struct Copying<'a, 'v> {
    allowance: &'a Allowance<'a, 'v>,
    /// The limit that was reached, whose kind serde's error cannot carry.
    stop: Cell<Option<Fault>>,
}

/// What a slot holds, if it is set.
#[derive(Clone, Copy)]
struct Held<'a, 'v> {
    value: Option<raw::Value<'v>>,
    depth: usize,
    copying: &'a Copying<'a, 'v>,
}

impl<'v> Held<'_, 'v> {
    /// Comes before this value becomes `count` of `T`, and perhaps a string.
    fn spend<T>(self, count: usize) -> Result<(), Mismatch> {
        let Copying { allowance, stop } = self.copying;
        let value = self.value.and_then(|value| value.read().ok());
        let text = value.and_then(raw::Value::as_str).map_or(0, Str::len);
        let slots = value.and_then(raw::Value::as_array).map_or(0, raw::Array::len);
        let spent = allowance.work(slots + size_of::<raw::Value>());
        spent.and_then(|()| allowance.spend(text + count * size_of::<T>())).map_err(|fault| {
            stop.set(Some(fault));
            Mismatch::custom("a limit was reached")
        })
    }

    fn view(self) -> Result<Option<View<'v>>, Mismatch> {
        if self.depth > MAX_DEPTH {
            return Err(Mismatch::custom(format_args!("arrays are nested more than {MAX_DEPTH} deep")));
        }
        self.value.map(|value| value.read().map(raw::Value::view).map_err(Mismatch::custom)).transpose()
    }

    fn inner(self, value: Option<raw::Value<'v>>) -> Self {
        Self { value, depth: self.depth + 1, ..self }
    }

    fn members(
        self,
        array: raw::Array<'v>,
    ) -> MapDeserializer<'static, impl Iterator<Item = (Self, Self)>, Mismatch> {
        let member = move |(index, value)| (self.inner(Some(array.name_of(index))), self.inner(Some(value)));
        MapDeserializer::new(array.elements().map(member))
    }
}

impl IntoDeserializer<'static, Mismatch> for Held<'_, '_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl Deserializer<'static> for Held<'_, '_> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.spend::<V::Value>(1)?;
        match self.view()? {
            None | Some(View::Null) => visitor.visit_unit(),
            Some(View::Bool(truth)) => visitor.visit_bool(truth),
            Some(View::Int(n)) => visitor.visit_i64(n),
            Some(View::Float(x)) => visitor.visit_f64(x),
            Some(View::Str(text)) => match str::from_utf8(text.bytes()) {
                Ok(text) => visitor.visit_str(text),
                Err(_) => visitor.visit_bytes(text.bytes()),
            },
            Some(View::Array(array)) if array.is_map() || array.has_keys() => self.deserialize_map(visitor),
            Some(View::Array(array)) => {
                SeqDeserializer::new(array.elements().map(|(_, held)| self.inner(Some(held))))
                    .deserialize_any(visitor)
            }
            Some(_) => Err(Mismatch::custom("pointers and host objects cannot be converted")),
        }
    }

    fn deserialize_bool<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.spend::<V::Value>(1)?;
        visitor.visit_bool(self.value.map_or(Ok(false), raw::Value::is_true).map_err(Mismatch::custom)?)
    }

    fn deserialize_option<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.value.is_some() {
            visitor.visit_some(self)
        } else {
            self.spend::<V::Value>(1).and_then(|()| visitor.visit_none())
        }
    }

    fn deserialize_map<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.view()? {
            Some(View::Array(array)) => {
                // What the entries become is not known here; a key and a value take about this.
                self.spend::<[String; 2]>(if array.is_empty() { 1 } else { MAP_NODE })?;
                self.members(array).deserialize_any(visitor)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    /// An object of a class has no keys, and gives its fields in order.
    fn deserialize_struct<V: Visitor<'static>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match self.view()? {
            Some(View::Array(array)) if array.is_empty() || array.has_keys() => {
                self.spend::<V::Value>(1)?;
                self.members(array).deserialize_any(visitor)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'static>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'static>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.spend::<V::Value>(1)?;
        match self.view()? {
            Some(View::Str(name)) => {
                visitor.visit_enum(String::from_utf8_lossy(name.bytes()).into_deserializer())
            }
            Some(View::Array(array)) => visitor.visit_enum(MapAccessDeserializer::new(self.members(array))),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        Self { value: None, ..self }.spend::<()>(0)?;
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        <W: Visitor<'static>>
        i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct identifier
    }
}
