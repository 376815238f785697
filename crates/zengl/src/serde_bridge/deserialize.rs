//! From a script's value to a serde type.

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

use super::Failure;
use crate::Incoming;
use crate::convert::MAP_NODE;
use crate::raw::{self, View};

/// serde's iterators cannot fail, so an element is not looked at until it is asked for.
#[derive(Clone, Copy)]
pub enum Held<'a, 'v> {
    Value(Incoming<'a, 'v>),
    Within(Incoming<'a, 'v>, raw::Value<'v>),
}

impl<'a, 'v> Held<'a, 'v> {
    fn get(self) -> Result<Incoming<'a, 'v>, Failure> {
        match self {
            Self::Value(value) => Ok(value),
            Self::Within(outer, held) => Ok(outer.inner(held)?),
        }
    }

    /// Comes before this value becomes `count` of `T`, and perhaps a string.
    fn spend<T>(self, count: usize) -> Result<Incoming<'a, 'v>, Failure> {
        let value = self.get()?;
        value.allowance.spend(value.raw.as_str().map_or(0, |text| text.len()) + count * size_of::<T>())?;
        Ok(value)
    }
}

fn members<'a, 'v>(
    value: Incoming<'a, 'v>,
    array: raw::Array<'v>,
) -> MapDeserializer<'static, impl Iterator<Item = (Held<'a, 'v>, Held<'a, 'v>)>, Failure> {
    MapDeserializer::new(
        array.entries().map(move |(name, held)| (Held::Within(value, name), Held::Within(value, held))),
    )
}

impl IntoDeserializer<'static, Failure> for Held<'_, '_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// These also take a whole float.
macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Failure> {
            let value = self.get()?;
            match value.raw.as_float().and_then(|_| value.get().ok()) {
                Some(whole) => self.spend::<V::Value>(1).and_then(|_| visitor.visit_i64(whole)),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl Deserializer<'static> for Held<'_, '_> {
    type Error = Failure;

    fn deserialize_any<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Failure> {
        let value = self.spend::<V::Value>(1)?;
        match value.raw.view() {
            View::Null => visitor.visit_unit(),
            View::Bool(truth) => visitor.visit_bool(truth),
            View::Int(n) => visitor.visit_i64(n),
            View::Float(x) => visitor.visit_f64(x),
            View::Str(text) => match str::from_utf8(text.bytes()) {
                Ok(text) => visitor.visit_str(text),
                Err(_) => visitor.visit_bytes(text.bytes()),
            },
            View::Array(array) if array.is_map() || array.has_keys() => self.deserialize_map(visitor),
            View::Array(array) => {
                SeqDeserializer::new(array.elements().map(|(_, held)| Held::Within(value, held)))
                    .deserialize_any(visitor)
            }
            _ => Err(value.mismatch("plain data").into()),
        }
    }

    integers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    fn deserialize_bool<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Failure> {
        visitor.visit_bool(self.spend::<V::Value>(1)?.get()?)
    }

    fn deserialize_option<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Failure> {
        match self.get()?.raw.is_null() {
            true => self.spend::<V::Value>(1).and_then(|_| visitor.visit_none()),
            false => visitor.visit_some(self),
        }
    }

    fn deserialize_map<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Failure> {
        let Some(array) = self.get()?.raw.as_table() else { return self.deserialize_any(visitor) };
        // What the entries become is not known here; a key and a value take about this.
        let value = self.spend::<[String; 2]>(if array.count() == 0 { 1 } else { MAP_NODE })?;
        members(value, array).deserialize_any(visitor)
    }

    /// An array that is declared with a class has no keys, and gives its fields in order.
    fn deserialize_struct<V: Visitor<'static>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        match self
            .get()?
            .raw
            .as_table()
            .filter(|array| array.count() == 0 || array.is_map() || array.has_keys())
        {
            Some(array) => members(self.spend::<V::Value>(1)?, array).deserialize_any(visitor),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'static>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Failure> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'static>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Failure> {
        let value = self.spend::<V::Value>(1)?;
        match value.raw.view() {
            View::Str(name) => visitor.visit_enum(String::from_utf8_lossy(name.bytes()).into_deserializer()),
            View::Array(array) if array.count() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(members(value, array)))
            }
            _ => Err(value.mismatch("the name of a variant, or a map from that to its contents").into()),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'static>>(self, visitor: V) -> Result<V::Value, Failure> {
        self.get().and_then(|_| visitor.visit_unit())
    }

    forward_to_deserialize_any! {
        <W: Visitor<'static>>
        f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct identifier
    }
}
