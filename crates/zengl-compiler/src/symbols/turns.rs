//! Decides which loops give each turn its own copy of a captured variable, and whether closures must share it.

use std::ops::Range;

use crate::{NodeId, TokenId};

pub(super) struct Loop {
    pub node: NodeId,
    pub tokens: Range<TokenId>,
    pub body: Range<TokenId>,
}

/// What happens to one variable, in source order. Loops are those of the scope that owns it, by their number.
#[derive(Default)]
pub(super) struct Trace {
    /// Those in its own scope.
    pub writes: Vec<Write>,
    pub sites: Vec<Site>,
    /// The loops whose header sets it, or whose body first mentions it as the target of `=`.
    pub setting_loops: Vec<u32>,
    pub last_mention: Option<TokenId>,
    /// Whether another function or a reference can write it.
    pub is_changed_unseen: bool,
    /// Whether it is a global that an anonymous function inside a named one uses.
    pub is_used_afar: bool,
}

pub(super) struct Write {
    pub token: TokenId,
    pub statement: TokenId,
}

/// A use in an anonymous function.
pub(super) struct Site {
    pub function: u32,
    pub token: TokenId,
    /// The statement of the owner that makes the closure.
    pub statement: TokenId,
    /// The innermost loop around both this and the write before it.
    pub writing_loop: Option<u32>,
    pub is_in_header: bool,
}

pub(super) struct Plan {
    /// The loops whose turns each have their own variable.
    pub renewing: Vec<u32>,
    /// If not, no closure can see a write, so that a copy of the value will do.
    pub is_shared: bool,
}

impl Trace {
    pub fn plan(&mut self, loops: &[Loop]) -> Plan {
        self.setting_loops.sort_unstable();
        self.setting_loops.dedup();
        let Some(making) = self.innermost_setting_loops(loops).filter(|_| !self.is_used_afar) else {
            let sees_write = self.sites.iter().any(|site| self.sees_write(site, None, loops));
            return Plan { renewing: Vec::new(), is_shared: self.is_changed_unseen || sees_write };
        };
        let (mut renewing, mut is_shared, mut settled_until) = (Vec::new(), self.is_changed_unseen, 0);
        for &id in &self.setting_loops {
            let tokens = &loops[id as usize].tokens;
            let [first, end] =
                [tokens.start, tokens.end].map(|limit| self.sites.partition_point(|site| site.token < limit));
            if tokens.start < settled_until || first == end {
                continue;
            }
            renewing.push(id);
            // A function that this loop makes itself stands outside the loops within it.
            if making.binary_search(&id).is_ok() {
                settled_until = tokens.end;
                is_shared |= self.sites[first..end].iter().any(|site| self.sees_write(site, Some(id), loops));
            }
        }
        Plan { renewing, is_shared }
    }

    /// The innermost setting loop around each site, sorted; or `None` if one is outside them all.
    fn innermost_setting_loops(&self, loops: &[Loop]) -> Option<Vec<u32>> {
        let (mut ahead, mut open, mut found) =
            (self.setting_loops.iter().copied().peekable(), Vec::new(), Vec::new());
        for site in &self.sites {
            open.extend(std::iter::from_fn(|| {
                ahead.next_if(|&id| loops[id as usize].tokens.start < site.token)
            }));
            while open.pop_if(|id| loops[*id as usize].tokens.end <= site.token).is_some() {}
            found.push(*open.last()?);
        }
        found.sort_unstable();
        Some(found)
    }

    /// Whether the owner can write the variable after `site`, before a turn of `home` ends.
    fn sees_write(&self, site: &Site, home: Option<u32>, loops: &[Loop]) -> bool {
        let next = self.writes.get(self.writes.partition_point(|write| write.statement < site.statement));
        let end = home.map_or(TokenId::MAX, |id| loops[id as usize].tokens.end);
        // Both loops are around the site, so the later one is the inner one.
        site.writing_loop > home
            || next.is_some_and(|write| write.token < end)
            || (site.is_in_header && home.is_some())
    }
}
