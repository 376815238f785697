//! Walks the tree once, and gathers the names that each scope mentions, with what it does to them.
//!
//! Until they are resolved, the meaning of a variable's node is the number of its [`Mention`].

use zengl_bytecode::{BinaryOperator, Constant};

use super::scanner::Scanner;
use super::scopes::{Mention, Role, TOP_LEVEL};
use super::usage::Access;
use super::{Function, Meaning, Type};
use crate::{Diagnostic, Event, NodeId, NodeKind, TokenId, TokenKind, Tree};

/// Where the walk is in one scope.
#[derive(Default)]
pub(super) struct Position {
    /// The last token of the first part of the latest `for`.
    for_start_ends: TokenId,
    /// The open operators whose place needs a temporary.
    holders: Vec<NodeId>,
}

impl Scanner<'_> {
    /// Gives, in order, the steps of the walk that must wait until names are resolved.
    pub fn gather_mentions(&mut self) -> Vec<Event> {
        use NodeKind::*;
        let (tree, mut deferred, mut outer_positions) = (self.tree, Vec::new(), Vec::new());
        // The expression that is a whole statement, and so gives a value that nothing uses.
        let mut discarded = Tree::ROOT;
        for event in tree.walk() {
            match event {
                Event::Enter(node) => match tree[node].kind {
                    // A parent has dealt with the names that are not read.
                    Variable if self.symbols.meaning(node) == Meaning::None => {
                        self.mention(node, Access::Read).usage.first_read.get_or_insert(tree[node].token);
                    }
                    Evaluate => [discarded] = tree.parts(node),
                    Assign | Update(_) | CoalesceAssign | Step(_) | Address => {
                        self.write(node, tree.parts::<1>(node)[0], node != discarded);
                    }
                    Unpack => tree
                        .children(tree.parts::<1>(node)[0])
                        .for_each(|place| self.write(node, place, true)),
                    Binary(_) => self.check_grouping(node),
                    Coalesce => self.check_coalesce(node),
                    For => self.position.for_start_ends = tree[tree.parts::<1>(node)[0]].last_token,
                    ForIn => tree.children(node).take(2).for_each(|variable| self.bind(variable)),
                    Catch => self.bind(tree.parts::<1>(node)[0]),
                    Parameter => self.parameter(node),
                    Global => tree.children(node).for_each(|variable| self.import(variable, Role::Imported)),
                    Outer => tree.children(node).for_each(|variable| self.import(variable, Role::Outer)),
                    Declare => {
                        let variables = tree.children(node).filter(|&child| tree[child].kind == Variable);
                        variables.for_each(|variable| {
                            self.mention(variable, Access::Declare).usage.is_declared = true
                        });
                        deferred.push(event);
                    }
                    Switch => self.switch(node),
                    Map => self.check_keys(node),
                    Instance => self.instance(node),
                    Path => self.note_method_value(node),
                    MethodCall => self.note_class_receiver(node),
                    Function | AnonymousFunction | ArrowFunction => {
                        self.open_function(node);
                        outer_positions.push(std::mem::take(&mut self.position));
                        deferred.push(event);
                    }
                    Class => {
                        self.enter_class(node);
                        deferred.push(event);
                    }
                    Call | Struct | SizeOf | OffsetOf => deferred.push(event),
                    _ => {}
                },
                Event::Leave(node) => match tree[node].kind {
                    Assign | Update(_) | CoalesceAssign | Step(_) | Address | Unpack
                        if tree[tree.parts::<1>(node)[0]].kind != Variable =>
                    {
                        self.position.holders.pop_if(|holder| *holder == node);
                        deferred.push(event)
                    }
                    Path | MethodCall => deferred.push(event),
                    Class => {
                        self.classes.pop();
                        deferred.push(event);
                    }
                    Function | AnonymousFunction | ArrowFunction => {
                        self.scopes.leave();
                        self.position = outer_positions.pop().unwrap_or_default();
                        deferred.push(event);
                    }
                    _ => {}
                },
            }
        }
        deferred
    }

    fn open_function(&mut self, node: NodeId) {
        if self.tree[node].kind == NodeKind::Function {
            let function = match self.symbols.meaning(self.tree.parts::<1>(node)[0]) {
                Meaning::Function(function) => Some(function),
                _ => None,
            };
            return self.scopes.enter_new(function, false);
        }
        let (id, around) = (self.symbols.functions.len() as u32, self.scopes.innermost());
        self.symbols.functions.push(Function { parent: around.function, ..self.new_function(node) });
        self.symbols.extras_of(self.scopes.list[around.root as usize].function).anonymous.push(id);
        self.set(node, Meaning::Function(id));
        self.scopes.enter_new(Some(id), true);
        self.has_function_values = true;
    }

    /// The name of a class before `.method(` is that class, whatever variables there are.
    fn note_class_receiver(&mut self, call: NodeId) {
        let [receiver] = self.tree.parts(call);
        if self.tree[receiver].kind == NodeKind::Variable
            && let Some(class) = self.class_called(self.name(receiver))
        {
            self.set(receiver, Meaning::Type(Type::Class(class)));
        }
    }

    /// Takes `Class.method` for that method, until a variable with the class's name turns up.
    #[inline]
    fn note_method_value(&mut self, path: NodeId) {
        let [head, step] = self.tree.parts(path);
        if self.tree[step].kind == NodeKind::Field
            && self.tree[step].next.is_none()
            && self.tree[head].kind == NodeKind::Variable
            && self.symbols.meaning(head) == Meaning::None
            && let Some(class) = self.class_called(self.name(head))
            && self.method(class, step).is_some()
        {
            self.set(head, Meaning::Type(Type::Class(class)));
            self.has_function_values = true;
        }
    }

    #[inline]
    fn mention_as(&mut self, node: NodeId, access: Access, role: Role) -> &mut Mention {
        let (name, scopes) = (self.name(node), &mut self.scopes);
        let id = scopes
            .find(name)
            .unwrap_or_else(|| scopes.add(name, self.tree[node].token, scopes.current(), role));
        self.set(node, Meaning::Variable(id));
        self.accesses[node.index()] = access;
        let mention = &mut self.scopes.mentions[id as usize];
        if mention.scope == TOP_LEVEL {
            mention.role = Role::Plain;
        }
        mention
    }

    #[inline]
    fn mention(&mut self, node: NodeId, access: Access) -> &mut Mention {
        self.mention_as(node, access, Role::Plain)
    }

    /// Notes that `operator` changes its `operand`, or refers to it.
    #[inline]
    fn write(&mut self, operator: NodeId, operand: NodeId, is_value_used: bool) {
        let tree = self.tree;
        let Some(place) = tree.place(operand) else { return };
        let (head, kind) = (tree.head(place), tree[operator].kind);
        if tree[head].kind != NodeKind::Variable {
            return self.hold_head(operator, place);
        }
        let access = match kind {
            _ if head != place => Access::StoreElement,
            NodeKind::Assign | NodeKind::Unpack => Access::Assign,
            NodeKind::Address => Access::Address,
            _ => Access::Update,
        };
        let value = tree[operand].next.filter(|_| kind == NodeKind::Assign && head == place);
        let is_zero = value.map(|value| self.token(value)).is_some_and(|token| {
            token.kind == TokenKind::Number && *self.tokens.value(token) == Constant::Integer(0)
        });
        let (token, is_in_for_start) = (tree[head].token, tree[head].token <= self.position.for_start_ends);
        let is_header = is_in_for_start && self.scopes.innermost().parent.is_some();
        let Mention { usage, role, first_assignment, .. } = self.mention(head, access);
        usage.first_write.get_or_insert(token);
        if is_zero {
            usage.first_zero.get_or_insert(token);
        }
        usage.escapes |= usage.may_be_shared || is_value_used;
        usage.may_be_shared |=
            value.is_some_and(|value| !matches!(tree[value].kind, NodeKind::Literal | NodeKind::Binary(_)));
        usage.may_get_function |=
            head == place && may_be_function(value.map_or(kind, |value| tree[value].kind));
        if access == Access::Assign {
            first_assignment.get_or_insert(token);
            if is_header && *role == Role::Plain {
                *role = Role::Own;
            }
        }
    }

    /// Gives a path that starts at no variable a temporary, which is its own until `operator` is done.
    fn hold_head(&mut self, operator: NodeId, path: NodeId) {
        let holders = &mut self.position.holders;
        if holders.last() != Some(&operator) {
            holders.push(operator);
        }
        let count = holders.len() as u32;
        let extras = self.symbols.extras_of(self.scopes.innermost().function);
        extras.temporaries = extras.temporaries.max(count);
        self.set(path, Meaning::HeldPath(count - 1));
    }

    /// Notes a variable that a header sets, whether or not the code has a use for it.
    fn bind(&mut self, node: NodeId) {
        let (this, is_anonymous) = (self.tree[node], self.scopes.innermost().parent.is_some());
        let access = match this.kind {
            NodeKind::Empty => return,
            NodeKind::Parameter => Access::Declare,
            _ => Access::Assign,
        };
        let Mention { usage, role, .. } = self.mention(node, access);
        usage.first_write.get_or_insert(this.token);
        (usage.escapes, usage.may_get_function) = (true, true);
        if is_anonymous && *role == Role::Plain {
            *role = Role::Own;
        }
    }

    fn parameter(&mut self, node: NodeId) {
        let first = self.mention_as(node, Access::Declare, Role::Parameter).token;
        if first != self.tree[node].token {
            self.repeated("parameter", node, self.tokens[first].span);
        }
        self.bind(node);
    }

    /// A name after `global` or `outer`.
    fn import(&mut self, node: NodeId, role: Role) {
        let is_anonymous = self.scopes.innermost().parent.is_some();
        let mention = self.mention_as(node, Access::Declare, role);
        // An anonymous function needs the declaration only for `=`, so reads may come before it.
        if is_anonymous && mention.role == Role::Plain && mention.first_assignment.is_none() {
            mention.role = role;
        }
        mention.usage.is_declared = true;
        let earlier = *mention;
        if earlier.role == Role::Imported && self.scopes.globals[earlier.name.0 as usize].is_none() {
            self.scopes.add(earlier.name, earlier.token, TOP_LEVEL, Role::Imported);
        }
        if earlier.role == role || earlier.scope == TOP_LEVEL {
            return;
        }
        let keyword = if role == Role::Outer { "outer" } else { "global" };
        let (what, help) = match earlier.role {
            Role::Parameter => ("a parameter", "rename the parameter".to_owned()),
            Role::Imported | Role::Outer => ("declared here", "keep one of the two".to_owned()),
            Role::Plain | Role::Own => {
                ("mentioned here first", format!("move `{keyword}` to the start of the function"))
            }
        };
        self.diagnostics.push(
            Diagnostic::warning(self.span(node), format!("`{keyword} {}` has no effect", self.text(node)))
                .related(self.tokens[earlier.token].span, format!("it is {what}"))
                .help(help),
        );
    }
}

/// Whether a value that comes from this kind of node could be a function.
fn may_be_function(kind: NodeKind) -> bool {
    use NodeKind::*;
    match kind {
        Binary(operator) => matches!(operator, BinaryOperator::And | BinaryOperator::Or),
        Literal | List | Map | Instance | Format | Negate | Not | BitNot | Step(_) | Update(_) => false,
        _ => true,
    }
}
