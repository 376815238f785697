//! A bounded cache of things compiled from script strings: formats, patterns and templates.

use foldhash::HashMap;
use std::rc::Rc;

const LATEST: usize = 16;

type Entry<T> = (Rc<[u8]>, Rc<T>);

#[inline]
fn place_of(key: &[u8]) -> usize {
    key.as_ptr().addr() / 32 % LATEST
}

/// Holds at most `CAPACITY` entries, whose keys have at most `KEY_BYTES` together, and starts afresh when it is
/// full. The memory limit does not count it.
pub struct Cache<T, const CAPACITY: usize, const KEY_BYTES: usize = { 1 << 15 }> {
    /// A loop mostly uses a few constants again and again. Their addresses find them here without hashing.
    latest: [Option<Entry<T>>; LATEST],
    entries: HashMap<Rc<[u8]>, Rc<T>>,
    key_bytes: usize,
}

impl<T, const CAPACITY: usize, const KEY_BYTES: usize> Default for Cache<T, CAPACITY, KEY_BYTES> {
    fn default() -> Self {
        Self { latest: [const { None }; LATEST], entries: HashMap::default(), key_bytes: 0 }
    }
}

impl<T, const CAPACITY: usize, const KEY_BYTES: usize> Cache<T, CAPACITY, KEY_BYTES> {
    /// What `compile` makes of `key`, from an earlier call if possible.
    #[inline]
    pub fn get<E>(&mut self, key: &[u8], compile: impl FnOnce(&[u8]) -> Result<T, E>) -> Result<Rc<T>, E> {
        match &self.latest[place_of(key)] {
            Some((latest, compiled)) if **latest == *key => Ok(compiled.clone()),
            _ => self.look_up(key, compile),
        }
    }

    fn look_up<E>(&mut self, key: &[u8], compile: impl FnOnce(&[u8]) -> Result<T, E>) -> Result<Rc<T>, E> {
        if let Some((known, compiled)) = self.entries.get_key_value(key) {
            self.latest[place_of(key)] = Some((known.clone(), compiled.clone()));
            return Ok(compiled.clone());
        }
        let compiled = Rc::new(compile(key)?);
        if key.len() <= KEY_BYTES {
            if self.entries.len() == CAPACITY || self.key_bytes + key.len() > KEY_BYTES {
                *self = Self::default();
            }
            self.key_bytes += key.len();
            self.entries.insert(key.into(), compiled.clone());
        }
        Ok(compiled)
    }
}
