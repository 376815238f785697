//! The names that each scope mentions, and which of them are in force at a point of a walk.

use std::ops::Range;

use super::{Meaning, Usage};
use crate::{Name, TokenId};

/// All that one scope does with one name.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub name: Name,
    /// Where the name first stands.
    pub token: TokenId,
    pub scope: u32,
    pub role: Role,
    pub usage: Usage,
    /// Where it is first the target of a plain `=`.
    pub first_assignment: Option<TokenId>,
    /// The mention in a scope further out that stands for the same, once that is known.
    pub outer: Option<u32>,
    /// What it stands for, once that is known.
    pub meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Plain,
    Parameter,
    /// Set by a header in an anonymous function, and so that function's own.
    Own,
    /// Named by `global`. At the top level: mentioned only by such a statement in a function.
    Imported,
    /// Named by `outer`.
    Outer,
}

/// The top level, or a function.
pub(super) struct Scope {
    /// `None` for the top level, and for a definition that was reported.
    pub function: Option<u32>,
    /// For an anonymous function, the scope that it stands in.
    pub parent: Option<u32>,
    /// The named function or the top level that this is, or is inside of.
    pub root: u32,
    /// A range of [`Scopes::members`].
    members: Range<usize>,
}

pub(super) const TOP_LEVEL: u32 = 0;

pub(super) struct Scopes {
    /// In source order.
    pub list: Vec<Scope>,
    pub mentions: Vec<Mention>,
    /// The mentions of each function, side by side.
    members: Vec<u32>,
    /// By name: its mention at the top level, which `global` makes too.
    pub globals: Vec<Option<u32>>,
    /// By name: its mention in the innermost open function that has one.
    bindings: Vec<Option<u32>>,
    /// The mentions of the open functions, each with the one that it hides.
    bound: Vec<(u32, Option<u32>)>,
    /// The open functions, each with where its mentions start in `bound`.
    open: Vec<(u32, usize)>,
}

impl Scopes {
    pub fn new(name_count: usize) -> Self {
        Self {
            list: vec![Scope { function: None, parent: None, root: TOP_LEVEL, members: 0..0 }],
            mentions: Vec::new(),
            members: Vec::new(),
            globals: vec![None; name_count],
            bindings: vec![None; name_count],
            bound: Vec::new(),
            open: Vec::new(),
        }
    }

    #[inline]
    pub fn current(&self) -> u32 {
        self.open.last().map_or(TOP_LEVEL, |open| open.0)
    }

    pub fn innermost(&self) -> &Scope {
        &self.list[self.current() as usize]
    }

    /// The current scope's mention of `name`.
    #[inline]
    pub fn find(&self, name: Name) -> Option<u32> {
        match self.current() {
            TOP_LEVEL => self.globals[name.0 as usize],
            scope => self.bindings[name.0 as usize].filter(|&id| self.mentions[id as usize].scope == scope),
        }
    }

    /// The mention that reading `name` would mean here.
    #[inline]
    pub fn visible(&self, name: Name) -> Option<&Mention> {
        self.bindings[name.0 as usize].or(self.globals[name.0 as usize]).map(|id| &self.mentions[id as usize])
    }

    pub fn add(&mut self, name: Name, token: TokenId, scope: u32, role: Role) -> u32 {
        let id = self.mentions.len() as u32;
        self.mentions.push(Mention {
            name,
            token,
            scope,
            role,
            usage: Usage::default(),
            first_assignment: None,
            outer: None,
            meaning: Meaning::None,
        });
        if scope == TOP_LEVEL {
            self.globals[name.0 as usize] = Some(id)
        } else {
            self.bind(id)
        }
        id
    }

    fn bind(&mut self, id: u32) {
        let name = self.mentions[id as usize].name;
        self.bound.push((id, self.bindings[name.0 as usize].replace(id)));
    }

    /// Opens a function that has not been met before.
    pub fn enter_new(&mut self, function: Option<u32>, is_anonymous: bool) {
        let id = self.list.len() as u32;
        let (parent, root) =
            if is_anonymous { (Some(self.current()), self.innermost().root) } else { (None, id) };
        self.list.push(Scope { function, parent, root, members: 0..0 });
        self.enter(id);
    }

    /// Opens a function, and puts in force the mentions that it is known to have.
    pub fn enter(&mut self, scope: u32) {
        self.open.push((scope, self.bound.len()));
        for member in self.list[scope as usize].members.clone() {
            self.bind(self.members[member]);
        }
    }

    /// The mentions of the innermost open function, each with the one that it hides.
    pub fn hiding(&self) -> &[(u32, Option<u32>)] {
        &self.bound[self.open.last().map_or(0, |open| open.1)..]
    }

    pub fn leave(&mut self) {
        let (scope, start) = self.open.pop().expect("a function is open");
        let members = &mut self.list[scope as usize].members;
        if Range::is_empty(members) {
            *members = self.members.len()..self.members.len() + self.bound.len() - start;
            self.members.extend(self.bound[start..].iter().map(|bound| bound.0));
        }
        for (id, hidden) in self.bound.drain(start..) {
            self.bindings[self.mentions[id as usize].name.0 as usize] = hidden;
        }
    }
}
