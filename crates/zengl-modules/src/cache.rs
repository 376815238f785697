//! A bounded cache of things compiled from script strings: formats, patterns and templates.

use foldhash::HashMap;
use std::rc::Rc;

/// Holds at most `CAPACITY` entries, and starts afresh when it is full. Long keys are not kept.
pub struct Cache<T, const CAPACITY: usize, const LONGEST_KEY: usize = 4096> {
    /// A loop mostly uses one entry again and again, which then needs no hashing.
    latest: Option<(Rc<[u8]>, Rc<T>)>,
    entries: HashMap<Rc<[u8]>, Rc<T>>,
}

impl<T, const CAPACITY: usize, const LONGEST_KEY: usize> Default for Cache<T, CAPACITY, LONGEST_KEY> {
    fn default() -> Self {
        Self { latest: None, entries: HashMap::default() }
    }
}

impl<T, const CAPACITY: usize, const LONGEST_KEY: usize> Cache<T, CAPACITY, LONGEST_KEY> {
    /// What `compile` makes of `key`, from an earlier call if possible.
    #[inline]
    pub fn get<E>(&mut self, key: &[u8], compile: impl FnOnce(&[u8]) -> Result<T, E>) -> Result<Rc<T>, E> {
        match &self.latest {
            Some((latest, compiled)) if **latest == *key => Ok(compiled.clone()),
            _ => self.look_up(key, compile),
        }
    }

    fn look_up<E>(&mut self, key: &[u8], compile: impl FnOnce(&[u8]) -> Result<T, E>) -> Result<Rc<T>, E> {
        if let Some((key, compiled)) = self.entries.get_key_value(key) {
            self.latest = Some((key.clone(), compiled.clone()));
            return Ok(compiled.clone());
        }
        let compiled = Rc::new(compile(key)?);
        if key.len() <= LONGEST_KEY {
            if self.entries.len() == CAPACITY {
                self.entries.clear();
            }
            self.entries.insert(key.into(), compiled.clone());
        }
        Ok(compiled)
    }
}
