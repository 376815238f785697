//! Numbers the constants and members of a program while its code is written.
//!
//! Both are numbered in order of first use, so the compiler and the listing reader build equal programs.

use foldhash::HashMap;

use crate::{Constant, ConstantId, Member, MemberId};

/// Gives equal constants, and equal members, one id.
#[derive(Clone, Debug, Default)]
pub struct PoolBuilder {
    constants: Vec<Constant>,
    members: Vec<Member>,
    /// Most integers are small, and these need no hashing.
    small_integers: Vec<Option<ConstantId>>,
    integers: HashMap<i64, ConstantId>,
    floats: HashMap<u64, ConstantId>,
    strings: HashMap<Box<[u8]>, ConstantId>,
    /// Those of `false`, `true` and `null`.
    named: [Option<ConstantId>; 3],
    member_ids: HashMap<Member, MemberId>,
}

const SMALL_INTEGERS: usize = 256;

impl PoolBuilder {
    /// The id of any constant.
    pub fn constant(&mut self, constant: &Constant) -> ConstantId {
        match constant {
            Constant::Integer(value) => self.integer(*value),
            Constant::Float(value) => self.float(*value),
            Constant::String(bytes) => self.string(bytes),
            Constant::Bool(value) => self.named(usize::from(*value), constant),
            Constant::Null => self.named(2, constant),
        }
    }

    fn named(&mut self, index: usize, constant: &Constant) -> ConstantId {
        *self.named[index].get_or_insert_with(|| push(&mut self.constants, constant.clone()))
    }

    /// The id of an integer.
    pub fn integer(&mut self, value: i64) -> ConstantId {
        let add = || push(&mut self.constants, Constant::Integer(value));
        if (0..SMALL_INTEGERS as i64).contains(&value) {
            self.small_integers.resize(SMALL_INTEGERS, None);
            return *self.small_integers[value as usize].get_or_insert_with(add);
        }
        *self.integers.entry(value).or_insert_with(add)
    }

    /// The id of a float. Floats are equal when their bits are.
    pub fn float(&mut self, value: f64) -> ConstantId {
        let add = || push(&mut self.constants, Constant::Float(value));
        *self.floats.entry(value.to_bits()).or_insert_with(add)
    }

    /// The id of a string.
    pub fn string(&mut self, bytes: &[u8]) -> ConstantId {
        if let Some(&id) = self.strings.get(bytes) {
            return id;
        }
        let id = push(&mut self.constants, Constant::String(bytes.into()));
        self.strings.insert(bytes.into(), id);
        id
    }

    /// The id of a struct member.
    pub fn member(&mut self, member: &Member) -> MemberId {
        *self.member_ids.entry(member.clone()).or_insert_with(|| {
            self.members.push(member.clone());
            MemberId(self.members.len() as u32 - 1)
        })
    }

    /// The constants so far, by id.
    pub fn constants(&self) -> &[Constant] {
        &self.constants
    }

    /// The tables for a [`Program`](crate::Program).
    pub fn finish(self) -> (Vec<Constant>, Vec<Member>) {
        (self.constants, self.members)
    }
}

fn push(constants: &mut Vec<Constant>, constant: Constant) -> ConstantId {
    constants.push(constant);
    ConstantId(constants.len() as u32 - 1)
}
