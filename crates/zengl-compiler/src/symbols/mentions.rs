//! Walks the tree once, and gathers the names that each scope mentions, with what it does to them.
//!
//! Until they are resolved, the meaning of a variable's node is the number of its [`Mention`].

use std::ops::Range;

use zengl_bytecode::Constant;

use super::scanner::Scanner;
use super::{Meaning, Usage};
use crate::{Diagnostic, Event, Name, NodeId, NodeKind, TokenId, TokenKind, Tree};

/// All that one scope does with one name.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub name: Name,
    /// Where the name first stands.
    pub token: TokenId,
    pub scope: u32,
    pub role: Role,
    pub usage: Usage,
    /// What it stands for, once that is known.
    pub meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Plain,
    Parameter,
    /// Named by `global`.
    Imported,
}

/// The top level, or a function.
pub(super) struct Scope {
    /// `None` for the top level, and for a definition that was reported.
    pub function: Option<u32>,
    /// A range of [`Scopes::members`].
    members: Range<usize>,
}

pub(super) const TOP_LEVEL: u32 = 0;

/// The mentions of all scopes, and which of them are in force.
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
            list: vec![Scope { function: None, members: 0..0 }],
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

    /// The current scope's mention of `name`.
    #[inline]
    pub fn find(&self, name: Name) -> Option<u32> {
        match self.current() {
            TOP_LEVEL => self.globals[name.0 as usize],
            scope => self.bindings[name.0 as usize].filter(|&id| self.mentions[id as usize].scope == scope),
        }
    }

    pub fn add(&mut self, name: Name, token: TokenId, scope: u32, role: Role) -> u32 {
        let id = self.mentions.len() as u32;
        self.mentions.push(Mention {
            name,
            token,
            scope,
            role,
            usage: Usage::default(),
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

    /// Opens a function, and puts in force the mentions that it is known to have.
    pub fn enter(&mut self, scope: u32) {
        self.open.push((scope, self.bound.len()));
        for member in self.list[scope as usize].members.clone() {
            self.bind(self.members[member]);
        }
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

impl Scanner<'_> {
    /// Gives, in order, the steps of the walk that must wait until names are resolved.
    pub fn gather_mentions(&mut self) -> Vec<Event> {
        let (tree, mut deferred) = (self.tree, Vec::new());
        // The expression that is a whole statement, and so gives a value that nothing uses.
        let mut discarded = Tree::ROOT;
        for event in tree.walk() {
            match event {
                Event::Enter(node) => match tree[node].kind {
                    // A parent has dealt with the variables that are not read.
                    NodeKind::Variable if self.symbols.meaning(node) == Meaning::None => {
                        self.mention(node).first_read.get_or_insert(tree[node].token);
                    }
                    NodeKind::Evaluate => [discarded] = tree.parts(node),
                    NodeKind::Assign
                    | NodeKind::Update(_)
                    | NodeKind::CoalesceAssign
                    | NodeKind::Step(_)
                    | NodeKind::Address => {
                        self.write(node, node != discarded);
                    }
                    NodeKind::Binary(_) => self.check_grouping(node),
                    NodeKind::Coalesce => self.check_coalesce(node),
                    NodeKind::ForIn => tree.children(node).take(2).for_each(|variable| self.bind(variable)),
                    NodeKind::Parameter => self.parameter(node),
                    NodeKind::Global => tree.children(node).for_each(|variable| self.import_global(variable)),
                    NodeKind::Declare => {
                        let variables =
                            tree.children(node).filter(|&child| tree[child].kind == NodeKind::Variable);
                        variables.for_each(|variable| _ = self.mention(variable));
                        deferred.push(event);
                    }
                    NodeKind::Switch => self.switch(node),
                    NodeKind::Function => {
                        self.open_function(node);
                        deferred.push(event);
                    }
                    NodeKind::Class
                    | NodeKind::Call
                    | NodeKind::MethodCall
                    | NodeKind::Struct
                    | NodeKind::SizeOf
                    | NodeKind::OffsetOf => deferred.push(event),
                    _ => {}
                },
                Event::Leave(node) => match tree[node].kind {
                    NodeKind::Assign
                    | NodeKind::Update(_)
                    | NodeKind::CoalesceAssign
                    | NodeKind::Step(_)
                    | NodeKind::Address
                        if tree[tree.parts::<1>(node)[0]].kind != NodeKind::Variable =>
                    {
                        deferred.push(event)
                    }
                    NodeKind::Path | NodeKind::Class => deferred.push(event),
                    NodeKind::Function => {
                        self.scopes.leave();
                        deferred.push(event);
                    }
                    _ => {}
                },
            }
        }
        deferred
    }

    fn open_function(&mut self, node: NodeId) {
        let function = match self.symbols.meaning(self.tree.parts::<1>(node)[0]) {
            Meaning::Function(function) => Some(function),
            _ => None,
        };
        self.scopes.list.push(Scope { function, members: 0..0 });
        self.scopes.enter(self.scopes.list.len() as u32 - 1);
    }

    #[inline]
    fn mention_as(&mut self, node: NodeId, role: Role) -> &mut Mention {
        let (name, scopes) = (self.name(node), &mut self.scopes);
        let id = scopes
            .find(name)
            .unwrap_or_else(|| scopes.add(name, self.tree[node].token, scopes.current(), role));
        self.set(node, Meaning::Variable(id));
        &mut self.scopes.mentions[id as usize]
    }

    #[inline]
    fn mention(&mut self, node: NodeId) -> &mut Usage {
        &mut self.mention_as(node, Role::Plain).usage
    }

    /// Notes an operator that changes a place or refers to it.
    #[inline]
    fn write(&mut self, operator: NodeId, is_value_used: bool) {
        let tree = self.tree;
        let [operand] = tree.parts(operator);
        let Some(place) = tree.place(operand) else { return };
        let head = tree[place].child.unwrap_or(place);
        let value = tree[operand].next.filter(|_| tree[operator].kind == NodeKind::Assign && head == place);
        let is_zero = value.map(|value| self.token(value)).is_some_and(|token| {
            token.kind == TokenKind::Number && *self.tokens.value(token) == Constant::Integer(0)
        });
        let usage = self.mention(head);
        usage.first_write.get_or_insert(tree[head].token);
        if is_zero {
            usage.first_zero.get_or_insert(tree[head].token);
        }
        usage.escapes |= usage.may_be_shared || is_value_used;
        usage.may_be_shared |=
            value.is_some_and(|value| !matches!(tree[value].kind, NodeKind::Literal | NodeKind::Binary(_)));
    }

    /// Notes a variable that a header sets, whether or not the code has a use for it.
    fn bind(&mut self, node: NodeId) {
        let this = self.tree[node];
        if this.kind != NodeKind::Empty {
            let usage = self.mention(node);
            usage.first_write.get_or_insert(this.token);
            usage.escapes = true;
        }
    }

    fn parameter(&mut self, node: NodeId) {
        let first = self.mention_as(node, Role::Parameter).token;
        if first != self.tree[node].token {
            self.repeated("parameter", node, self.tokens[first].span);
        }
        self.bind(node);
    }

    fn import_global(&mut self, node: NodeId) {
        let earlier = *self.mention_as(node, Role::Imported);
        let (what, help) = match earlier.role {
            Role::Imported => {
                if self.scopes.globals[earlier.name.0 as usize].is_none() {
                    self.scopes.add(earlier.name, earlier.token, TOP_LEVEL, Role::Plain);
                }
                return;
            }
            Role::Plain if earlier.scope == TOP_LEVEL => return,
            Role::Plain => ("mentioned here first", "move `global` to the start of the function"),
            Role::Parameter => ("a parameter", "rename the parameter"),
        };
        self.diagnostics.push(
            Diagnostic::warning(self.span(node), format!("`global {}` has no effect", self.text(node)))
                .related(self.tokens[earlier.token].span, format!("it is {what}"))
                .help(help),
        );
    }
}
