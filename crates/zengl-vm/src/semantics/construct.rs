//! Literals and closures: the values that are made of a row of others.

use zengl_bytecode::{ClassId, ConstantId, FunctionId};

use crate::{Array, Key, Result, Tag, Value, Vm};

/// What is made.
#[derive(Clone, Copy, Debug)]
pub enum Construct {
    /// An array.
    List,
    /// A map, of keys and values in turn.
    Map {
        /// Whether the keys are constants of the code.
        has_literal_keys: bool,
    },
    /// An instance, of values for the fields that the constant names.
    Instance(ClassId, ConstantId),
    /// A function, of its captures.
    Closure(FunctionId),
}

impl Construct {
    /// The kind of the result.
    pub fn kind(self) -> Tag {
        match self {
            Self::List => Tag::Array,
            Self::Map { .. } => Tag::Map,
            Self::Instance(..) => Tag::Instance,
            Self::Closure(_) => Tag::Function,
        }
    }
}

impl Vm {
    pub(crate) fn construct(&mut self, what: Construct, parts: &[Value]) -> Result<Value> {
        Ok(match what {
            Construct::List => self.new_list(parts)?.into(),
            Construct::Map { has_literal_keys } => {
                let map = self.new_map(parts.len() / 2)?;
                for [key, value] in parts.as_chunks().0 {
                    map.set_key_and_get(self, Key::new(*key)?, has_literal_keys, value.read()?)?;
                }
                map.into()
            }
            Construct::Instance(class, fields) => {
                let layout = self.instance_layout(class, fields)?;
                self.new_instance(layout, parts)?.into()
            }
            Construct::Closure(function) => {
                let prototype = self.prototype(function);
                self.new_function(prototype, parts)?.into()
            }
        })
    }

    /// The map of these keys and values, if the keys are those of `shape`, which is a map's.
    #[inline(always)]
    pub(crate) fn new_map_with_shape(
        &mut self,
        shape: &crate::value::keys::Keys,
        parts: &[Value],
    ) -> Option<Array> {
        let pairs = parts.as_chunks().0;
        let map = self.new_map(pairs.len()).ok().filter(|_| shape.by_slot.len() == pairs.len())?;
        for ([key, value], &known) in pairs.iter().zip(&shape.by_slot) {
            (key.as_str()? == Value::from(known).as_str()?).then_some(())?;
            map.append(value.copied_by_halves().read().ok()?);
        }
        map.header().keys = Some(shape.into());
        Some(map)
    }
}
