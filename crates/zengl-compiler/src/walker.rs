//! The tree-stack walker. Every pass keeps its pending work here, on the heap, and not in recursion.

use crate::{NodeId, Tree};

/// The steps that a pass has still to take.
#[derive(Debug)]
pub(crate) struct Walker<Step> {
    pending: Vec<Step>,
}

impl<Step> Walker<Step> {
    pub fn starting_with(first: Step) -> Self {
        Self { pending: vec![first] }
    }

    /// Has `steps` taken in this order, before all that was scheduled earlier.
    #[inline]
    pub fn schedule<const N: usize>(&mut self, steps: [Step; N]) {
        self.pending.extend(steps.into_iter().rev());
    }

    #[inline]
    pub fn next(&mut self) -> Option<Step> {
        self.pending.pop()
    }
}

/// One step of a walk in source order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// Before the node's children.
    Enter(NodeId),
    /// After them.
    Leave(NodeId),
}

/// A walk over a whole tree in source order.
#[derive(Debug)]
pub struct Events<'a> {
    tree: &'a Tree,
    /// Held back from the walker, since most steps are taken at once.
    upcoming: Option<Event>,
    walker: Walker<Event>,
}

impl Tree {
    /// Enters and leaves every node.
    pub fn walk(&self) -> Events<'_> {
        Events { tree: self, upcoming: None, walker: Walker::starting_with(Event::Enter(Self::ROOT)) }
    }
}

impl Iterator for Events<'_> {
    type Item = Event;

    #[inline]
    fn next(&mut self) -> Option<Event> {
        let event = self.upcoming.or_else(|| self.walker.next())?;
        self.upcoming = match event {
            Event::Enter(node) => match self.tree[node].child {
                Some(child) => {
                    self.walker.schedule([Event::Leave(node)]);
                    Some(Event::Enter(child))
                }
                None => Some(Event::Leave(node)),
            },
            Event::Leave(node) => self.tree[node].next.map(Event::Enter),
        };
        Some(event)
    }
}
