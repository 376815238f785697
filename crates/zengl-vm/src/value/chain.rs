//! Following chains of references in constant time on average.
//!
//! A recursion that hands `&r` on makes a chain as long as itself. A long walk therefore leaves *shortcuts* to the
//! chain's end, as path compression does in a union-find structure. They stay right while the chain only grows, and
//! are all dropped when a link that one of them skips may have changed, and at each collection.

use std::cell::RefCell;
use std::ptr::NonNull;

use foldhash::{HashMap, HashSet};

use super::reference::{Header, Place};
use crate::{Array, Reference};

/// The links between two shortcuts. A shorter chain never needs one.
const STRIDE: usize = 8;

thread_local! {
    /// Reading a value needs no VM, so the VMs of a thread share this.
    static SHORTCUTS: RefCell<Option<Shortcuts>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Shortcuts {
    ends: HashMap<NonNull<Header>, Place>,
    /// The arrays whose slots they skip.
    skipped: HashSet<Array>,
}

impl Place {
    /// The place at the end of the chain.
    #[inline(always)]
    pub fn end(self) -> Self {
        if self.link().is_none() { self } else { self.follow(None) }
    }

    /// The end of the chain, or `stop` if that comes first. The caller has called [`cut`] if `stop` holds a link.
    #[inline(never)]
    pub(super) fn follow(mut self, stop: Option<Self>) -> Self {
        for _ in 0..STRIDE {
            match self.next(stop) {
                Some(link) => self = link.place(),
                None => return self,
            }
        }
        let walk = |shortcuts: &RefCell<Option<Shortcuts>>| {
            shortcuts.borrow_mut().get_or_insert_default().walk(self, stop)
        };
        SHORTCUTS.try_with(walk).unwrap_or_else(|_| Shortcuts::default().walk(self, stop))
    }

    fn next(self, stop: Option<Self>) -> Option<Reference> {
        self.link().filter(|_| Some(self) != stop)
    }
}

impl Shortcuts {
    /// No chain passes a place twice unless a list function has moved slots. Brent's method ends such a one.
    fn walk(&mut self, mut place: Place, stop: Option<Place>) -> Place {
        let (mut passed, mut mark) = (Vec::new(), None);
        while let Some(link) = place.next(stop) {
            if mark == Some(link.0) {
                return place;
            }
            passed.push((place, link));
            if passed.len().is_power_of_two() {
                mark = Some(link.0);
            }
            place = self.ends.get(&link.0).copied().unwrap_or_else(|| link.place());
        }
        self.skipped.extend(passed.iter().filter_map(|(place, _)| place.array()));
        self.ends.extend(passed.iter().step_by(STRIDE).map(|(_, link)| (link.0, place)));
        place
    }
}

/// Notes that a link in `array` is about to be replaced or moved.
pub(crate) fn cut(array: Array) {
    _ = SHORTCUTS.try_with(|all| all.borrow_mut().take_if(|all| all.skipped.contains(&array)).is_some());
}

/// Notes that objects are about to be freed.
pub(crate) fn forget_shortcuts() {
    _ = SHORTCUTS.try_with(RefCell::take);
}
