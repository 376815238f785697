//! Visits nested arrays in order, without recursion, and refuses cycles and too much depth.

use foldhash::HashSet;
use zengl_vm::module::{Array, Value};
use zengl_vm::{Result, fault};

use crate::MAX_NESTING;

/// Below this depth, searching the open arrays is quicker than hashing.
const SHALLOW: usize = 16;

/// `T` is what the caller wants to remember about each open array.
pub struct Walk<'v, T> {
    open: Vec<Level<'v, T>>,
    deep: HashSet<Array<'v>>,
}

struct Level<'v, T> {
    array: Array<'v>,
    next: u64,
    /// The elements that it has given.
    given: u64,
    note: T,
}

pub enum Step<'v, T> {
    /// The next element of the innermost open array. `value` may be a reference.
    Element { array: Array<'v>, index: u64, position: u64, value: Value<'v>, note: T },
    /// The innermost array has no more elements, and is closed.
    Leave(T),
}

impl<'v, T: Copy> Walk<'v, T> {
    pub fn new() -> Self {
        Self { open: Vec::new(), deep: HashSet::default() }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Makes the elements of `array` come next.
    #[inline]
    pub fn enter(&mut self, array: Array<'v>, note: T) -> Result<()> {
        if self.open.iter().take(SHALLOW).any(|level| level.array == array)
            || (self.depth() >= SHALLOW && !self.deep.insert(array))
        {
            return Err(fault!("an array contains itself"));
        }
        if self.depth() == MAX_NESTING {
            return Err(fault!("arrays are nested more than {MAX_NESTING} deep"));
        }
        self.open.push(Level { array, next: 0, given: 0, note });
        Ok(())
    }

    #[inline(always)]
    pub fn step(&mut self) -> Option<Step<'v, T>> {
        let &mut Level { array, ref mut next, ref mut given, note } = self.open.last_mut()?;
        if let Some(index) = array.next_set(*next) {
            (*next, *given) = (index + 1, *given + 1);
            return Some(Step::Element {
                array,
                index,
                position: *given - 1,
                value: array.element(index)?,
                note,
            });
        }
        self.open.pop();
        if self.depth() >= SHALLOW {
            self.deep.remove(&array);
        }
        Some(Step::Leave(note))
    }
}
