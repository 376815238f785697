//! From a serde type to a script's value.

use serde::{Serialize, ser};
use zengl_vm::module::ArrayBuilder;

use super::Failure;
use crate::{IntoScript, Outgoing, Packer, raw};

type Made<'v> = Result<Outgoing<'v>, Failure>;

pub struct Serializer<'a, 'v>(pub Packer<'a, 'v>);

/// A list or a map that is being filled.
pub struct Compound<'a, 'v> {
    cx: &'a mut raw::Context<'v>,
    items: ArrayBuilder<'v>,
    key: raw::Value<'v>,
    variant: Option<&'static str>,
}

fn convert<'v>(
    cx: &mut raw::Context<'v>,
    value: &(impl Serialize + ?Sized),
) -> Result<raw::Value<'v>, Failure> {
    value.serialize(Serializer(Packer(cx))).map(|made| made.0)
}

fn in_variant<'v>(cx: &mut raw::Context<'v>, variant: &str, contents: raw::Value<'v>) -> Made<'v> {
    let (mut map, name) = (cx.new_map(1)?, cx.new_string(variant.as_bytes())?);
    map.set_key(cx, name, contents)?;
    Ok(Outgoing(map.finish().into()))
}

impl<'a, 'v> Serializer<'a, 'v> {
    fn open(
        self,
        is_map: bool,
        room: usize,
        variant: Option<&'static str>,
    ) -> Result<Compound<'a, 'v>, Failure> {
        let cx = self.0.0;
        let items = if is_map { cx.new_map(room) } else { cx.new_array(room) }?;
        Ok(Compound { cx, items, key: raw::Value::NULL, variant })
    }
}

macro_rules! plain {
    ($($method:ident($($parameter:tt: $type:ty),*) => $value:expr;)*) => {$(
        fn $method(mut self $(, $parameter: $type)*) -> Made<'v> {
            Ok($value.to_script(&mut self.0)?)
        }
    )*};
}

macro_rules! compounds {
    ($($associated:ident $method:ident($($parameter:tt: $type:ty),*) => $arguments:tt;)*) => {$(
        type $associated = Compound<'a, 'v>;

        fn $method(self $(, $parameter: $type)*) -> Result<Compound<'a, 'v>, Failure> {
            let (is_map, room, variant) = $arguments;
            self.open(is_map, room, variant)
        }
    )*};
}

impl<'a, 'v> ser::Serializer for Serializer<'a, 'v> {
    type Ok = Outgoing<'v>;
    type Error = Failure;

    plain! {
        serialize_bool(truth: bool) => truth;
        serialize_i8(n: i8) => n;
        serialize_i16(n: i16) => n;
        serialize_i32(n: i32) => n;
        serialize_i64(n: i64) => n;
        serialize_i128(n: i128) => n;
        serialize_u8(n: u8) => n;
        serialize_u16(n: u16) => n;
        serialize_u32(n: u32) => n;
        serialize_u64(n: u64) => n;
        serialize_u128(n: u128) => n;
        serialize_f32(x: f32) => x;
        serialize_f64(x: f64) => x;
        serialize_char(character: char) => character.to_string();
        serialize_str(text: &str) => text;
        serialize_bytes(bytes: &[u8]) => crate::Bytes(bytes.to_vec());
        serialize_none() => ();
        serialize_unit() => ();
        serialize_unit_struct(_: &'static str) => ();
        serialize_unit_variant(_: &'static str, _: u32, variant: &'static str) => variant;
    }

    compounds! {
        SerializeSeq serialize_seq(length: Option<usize>) => (false, length.unwrap_or(0), None);
        SerializeTuple serialize_tuple(length: usize) => (false, length, None);
        SerializeTupleStruct serialize_tuple_struct(_: &'static str, length: usize) => (false, length, None);
        SerializeTupleVariant serialize_tuple_variant(_: &'static str, _: u32, variant: &'static str, length: usize) =>
            (false, length, Some(variant));
        SerializeMap serialize_map(length: Option<usize>) => (true, length.unwrap_or(0), None);
        SerializeStruct serialize_struct(_: &'static str, length: usize) => (true, length, None);
        SerializeStructVariant serialize_struct_variant(_: &'static str, _: u32, variant: &'static str, length: usize) =>
            (true, length, Some(variant));
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Made<'v> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Made<'v> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Made<'v> {
        convert(self.0.0, value).and_then(|contents| in_variant(self.0.0, variant, contents))
    }
}

impl<'v> Compound<'_, 'v> {
    fn push(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Failure> {
        let value = convert(self.cx, value)?;
        Ok(self.items.push(self.cx, value)?)
    }

    fn name(&mut self, key: &(impl Serialize + ?Sized)) -> Result<(), Failure> {
        convert(self.cx, key).map(|key| self.key = key)
    }

    fn store(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Failure> {
        let value = convert(self.cx, value)?;
        Ok(self.items.set_key(self.cx, self.key, value)?)
    }

    fn close(self) -> Made<'v> {
        let contents = self.items.finish().into();
        self.variant.map_or(Ok(Outgoing(contents)), |variant| in_variant(self.cx, variant, contents))
    }
}

macro_rules! fillers {
    ($($trait:ident { $($method:ident($($key:ident)?) => $fill:ident),* })*) => {$(
        impl<'v> ser::$trait for Compound<'_, 'v> {
            type Ok = Outgoing<'v>;
            type Error = Failure;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<(), Failure> {
                $(self.name($key)?;)?
                self.$fill(value)
            })*

            fn end(self) -> Made<'v> {
                self.close()
            }
        }
    )*};
}

fillers! {
    SerializeSeq { serialize_element() => push }
    SerializeTuple { serialize_element() => push }
    SerializeTupleStruct { serialize_field() => push }
    SerializeTupleVariant { serialize_field() => push }
    SerializeMap { serialize_key() => name, serialize_value() => store }
    SerializeStruct { serialize_field(key) => store }
    SerializeStructVariant { serialize_field(key) => store }
}
