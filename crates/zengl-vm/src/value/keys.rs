//! The table of keys of an array or a map, which also has whatever else a plain row of slots does not need.

use std::hash::BuildHasher;

use super::array::sparse::Sparse;
use super::key_index::KeyIndex;
use super::number_index::NumberIndex;
use super::string::{HASHER, hash_bytes};
use crate::semantics::number::truncate_exactly;
use crate::{Result, Str, Tag, Value, View, fault};

/// So few slots are searched one by one, which spares a small map its hash table.
const FEW: usize = 8;

/// A value that can be a key, with its hash.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Key {
    pub(crate) bits: u64,
    hash: u32,
    pub(crate) tag: Tag,
}

#[inline(always)]
pub(crate) fn hash_word(word: u64) -> u64 {
    HASHER.hash_one(word)
}

impl Key {
    pub(crate) const NONE: Self = Self { bits: 0, hash: 0, tag: Tag::Vacant };

    /// The key of a map that `value` stands for. A whole float is that integer.
    #[inline(always)]
    pub fn new(value: Value) -> Result<Self> {
        let value = value.read()?;
        Ok(match value.view() {
            View::Str(text) => text.into(),
            View::Float(x) if x.is_nan() => return Err(fault!("NaN cannot be a key")),
            View::Float(x) => {
                Self::by_bits(truncate_exactly(x).filter(|&n| n as f64 == x).map_or(value, Value::int))
            }
            View::Pointer(_) | View::Reference(_) => {
                return Err(fault!("{} cannot be a key", value.describe()));
            }
            View::Null
            | View::Bool(_)
            | View::Int(_)
            | View::Array(_)
            | View::Map(_)
            | View::Function(_)
            | View::Object(_) => Self::by_bits(value),
        })
    }

    /// For a kind whose values are equal if their bits are.
    #[inline(always)]
    pub(crate) fn by_bits(Value { tag, bits }: Value) -> Self {
        Self { bits, hash: narrow(hash_word(bits)), tag }
    }
}

/// Linear probing needs every bit of the hash to tell in the low ones.
#[inline(always)]
fn narrow(hash: u64) -> u32 {
    (hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

impl From<Str> for Key {
    #[inline(always)]
    fn from(text: Str) -> Self {
        Self { bits: Value::from(text).bits, hash: narrow(text.hash()), tag: Tag::Str }
    }
}

impl From<Key> for Value {
    #[inline(always)]
    fn from(Key { tag, bits, .. }: Key) -> Self {
        Self { tag, bits }
    }
}

impl PartialEq for Key {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let text = |key: &Self| Value::from(*key).as_str();
        self.tag == other.tag
            && (self.bits == other.bits || (other.tag == Tag::Str && text(self) == text(other)))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Keys {
    pub by_slot: Vec<Key>,
    /// Only a shape has this while its slots are [few](FEW).
    by_key: KeyIndex,
    /// The keys that this covers are not in `by_key`.
    pub by_number: NumberIndex,
    pub count: usize,
    /// Whether this is a [shape](super::shapes).
    pub is_shared: bool,
    /// Classes and prototypes are numbered, so that a cache can be a table.
    pub number: u32,
    pub sparse: Option<Box<Sparse>>,
    /// No slot below this is set.
    pub first: usize,
    /// The number of indexes that have been unset.
    pub unset: u64,
    /// Every index below this has been assigned or unset, though it may have no slot.
    pub written_below: u64,
    /// `a[]` is no lower than this, and a new key no lower than the next.
    pub append_from: u64,
    pub key_from: u64,
}

impl Keys {
    /// The start of a class or a prototype.
    pub fn numbered_shape(number: usize) -> Self {
        Self { is_shared: true, number: number as u32, ..Self::default() }
    }

    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<usize> {
        if let Some(slot) = self.by_number.find(key) {
            return slot;
        }
        self.search(
            key.hash,
            #[inline(always)]
            |known| *known == key,
        )
    }

    pub fn find_bytes(&self, key: &[u8]) -> Option<usize> {
        let is_it = |&known: &Key| Value::from(known).as_str().is_some_and(|text| text.bytes() == key);
        self.search(narrow(hash_bytes(key)), is_it)
    }

    #[inline(always)]
    fn search(&self, hash: u32, is_it: impl Fn(&Key) -> bool) -> Option<usize> {
        if !self.by_key.exists() {
            return self.by_slot.iter().position(|known| known.hash == hash && is_it(known));
        }
        self.by_key
            .find(
                hash,
                #[inline(always)]
                |slot| self.by_slot.get(slot).is_some_and(&is_it),
            )
            .map(|(_, slot)| slot)
    }

    #[inline(always)]
    pub fn at(&self, slot: usize) -> Option<Key> {
        self.by_slot.get(slot).copied().filter(|key| key.tag != Tag::Vacant)
    }

    /// Gives the bytes by which the table has grown.
    #[inline(always)]
    pub fn add(&mut self, key: Key, slot: usize) -> usize {
        if slot == self.by_slot.len() && slot < self.by_slot.capacity() && self.by_key.has_room_for(slot) {
            self.by_slot.push(key);
            self.index(key, slot);
            self.count += 1;
            return 0;
        }
        self.add_slowly(key, slot)
    }

    #[inline(never)]
    fn add_slowly(&mut self, key: Key, slot: usize) -> usize {
        let before = self.by_slot.capacity();
        if self.by_slot.len() <= slot {
            self.by_slot.reserve((slot + 1).max(FEW) - self.by_slot.len());
            self.by_slot.resize(slot + 1, Key::NONE);
        }
        self.by_slot[slot] = key;
        self.count += 1;
        let grown = (self.by_slot.capacity() - before) * size_of::<Key>();
        if self.by_key.has_room_for(slot) {
            self.index(key, slot);
            return grown;
        }
        self.reindex();
        grown + self.by_key.bytes_used() + self.by_number.bytes_used()
    }

    #[inline(always)]
    fn index(&mut self, key: Key, slot: usize) {
        if !self.by_number.set(key, Some(slot)) {
            self.by_key.insert(key.hash, slot);
        }
    }

    fn reindex(&mut self) {
        (self.by_key, self.by_number) = Default::default();
        if self.is_shared || self.by_slot.len() > FEW {
            self.by_key = KeyIndex::new(self.count, self.by_slot.len());
            self.by_number = NumberIndex::suited_to(&self.by_slot, self.count);
            for slot in 0..self.by_slot.len() {
                if let Some(key) = self.at(slot) {
                    self.index(key, slot);
                }
            }
        }
    }

    /// Takes the key of a slot away, if it has one.
    #[inline]
    pub fn remove(&mut self, slot: usize) {
        let Some(key) = self.at(slot) else { return };
        if !self.by_number.set(key, None) {
            self.by_key.remove(key.hash, slot);
        }
        self.by_slot[slot] = Key::NONE;
        self.count -= 1;
    }

    /// Keeps only the keys of these slots, each given with its new one. Those rise.
    pub fn move_slots(&mut self, moves: impl Iterator<Item = (usize, usize)>) {
        let mut moved = Vec::with_capacity(self.count + self.count / 2);

        for (key, slot) in moves.filter_map(|(from, to)| Some((self.at(from)?, to))) {
            moved.resize(slot, Key::NONE);
            moved.push(key);
        }
        self.count = moved.iter().filter(|key| key.tag != Tag::Vacant).count();
        self.by_slot = moved;
        self.reindex();
    }

    /// A copy of a shape that has room for more.
    pub fn unshared(&self) -> Self {
        let mut by_slot = Vec::with_capacity(FEW.max(2 * self.count));
        by_slot.extend_from_slice(&self.by_slot);
        let by_key = if self.count >= FEW { self.by_key.clone() } else { KeyIndex::default() };
        Self { by_slot, by_key, count: self.count, key_from: self.key_from, ..Self::default() }
    }

    /// Drops the slots that have no key.
    pub fn close_gaps(&mut self) {
        self.by_slot.retain(|key| key.tag != Tag::Vacant);
        self.by_slot.shrink_to(4 * self.count + 4 * FEW);
        (self.first, self.unset, self.key_from) = (0, 0, self.count as u64);
        self.reindex();
    }

    pub fn bytes_used(&self) -> usize {
        size_of::<Self>()
            + self.by_key.bytes_used()
            + self.by_number.bytes_used()
            + self.by_slot.capacity() * size_of::<Key>()
            + self.sparse.as_ref().map_or(0, |sparse| size_of::<Sparse>() + sparse.bytes_used())
    }
}
