//! Checks the table of classes, and finds the slots that each `NEW_INSTANCE` fills.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::closures::check_named;
use super::{Function, VerifyError, refuse};
use crate::{Address, ClassId, Constant, ConstantId, Program};

/// By the operands of a `NEW_INSTANCE`.
pub(super) type InstanceSlots = HashMap<(ClassId, ConstantId), Box<[u32]>>;

pub(super) struct Classes<'a> {
    program: &'a Program,
    /// By class and name.
    slots: HashMap<(ClassId, &'a [u8]), u32>,
    pub instances: InstanceSlots,
}

impl<'a> Classes<'a> {
    pub fn check(program: &'a Program, functions: &[Function]) -> Result<Self, VerifyError> {
        let (mut slots, mut methods) = (HashMap::default(), HashSet::default());
        for (class, id) in program.classes.iter().zip((0..).map(ClassId)) {
            let twice = |name| format!("class {} has {name:?} twice", id.0);
            for (field, slot) in class.fields.iter().zip(0..) {
                if slots.insert((id, field.as_bytes()), slot).is_some() {
                    return refuse(0, twice(field));
                }
            }
            for (method, entry) in &class.methods {
                check_named(functions, *entry, *entry)?;
                if !methods.insert((id, method)) {
                    return refuse(*entry, twice(method));
                }
            }
        }
        Ok(Self { program, slots, instances: InstanceSlots::default() })
    }

    /// How many values the `NEW_INSTANCE` at `at` takes.
    pub fn instance(&mut self, at: Address, class: ClassId, fields: ConstantId) -> Result<u32, VerifyError> {
        let vacant = match self.instances.entry((class, fields)) {
            Entry::Occupied(known) => return Ok(known.get().len() as u32),
            Entry::Vacant(vacant) => vacant,
        };
        let Constant::String(names) = &self.program.constants[fields.0 as usize] else {
            unreachable!("operands are checked first")
        };
        let (mut slots, mut seen) = (Vec::new(), HashSet::default());
        for name in names.split(|&byte| byte == b' ').filter(|_| !names.is_empty()) {
            match self.slots.get(&(class, name)) {
                Some(&slot) if seen.insert(slot) => slots.push(slot),
                Some(_) => return refuse(at, format!("field \"{}\" is named twice", name.escape_ascii())),
                None => return refuse(at, format!("the class has no field \"{}\"", name.escape_ascii())),
            }
        }
        Ok(vacant.insert(slots.into()).len() as u32)
    }
}
