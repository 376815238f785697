//! The syntax tree: an arena of nodes with index links, so that neither building nor dropping it recurses.

use std::num::NonZeroU32;

use zengl_bytecode::{BinaryOperator, Step};

use crate::TokenId;

/// A node of a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    /// Its position in the arena, for tables with an entry per node.
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// What a node is. Each comment gives the node's token, then its children in source order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// The token before the first statement; statements. The root is one too.
    Block,
    /// A part that is left out, as in `for(;;)`, or that could not be parsed.
    Empty,
    /// A name that is not a variable.
    Word,

    /// Its first token; an expression.
    Evaluate,
    /// `print`; expressions.
    Print,
    /// `use`; words.
    Use,
    /// `global`; variables.
    Global,
    /// `outer`; variables.
    Outer,
    /// The class or struct; variables, or words in a class.
    Declare,
    /// `break`
    Break,
    /// `continue`
    Continue,
    /// `return`; perhaps an expression.
    Return,
    /// `throw`; an expression.
    Throw,
    /// `try`; a block, perhaps a catch, perhaps a finally.
    Try,
    /// `catch`; a variable or empty, a block.
    Catch,
    /// `finally`; a block.
    Finally,
    /// `if`; branches.
    If,
    /// `if`, `elif` or `else`; a condition unless it is `else`, a block.
    Branch,
    /// `for`; start, condition, step, block.
    For,
    /// `for`; the key variable or empty, the value variable, the subject, a block.
    ForIn,
    /// `while`; condition, block.
    While,
    /// `do`; block, condition.
    Do,
    /// `switch`; the subject, cases.
    Switch,
    /// `case` or `default`; a constant unless it is `default`, a block.
    Case,
    /// `fun`; a word, parameters, a block.
    Function,
    /// Its name; perhaps a constant.
    Parameter,
    /// `class`; a word, then a block of words (fields), declarations and functions.
    Class,
    /// `struct`; words (the name and attributes), then members.
    Struct,
    /// Its first token; words (the type), then member names.
    Members,
    /// The name; perhaps a length.
    MemberName,

    /// A literal, or in unexpanded mode a name in a constant's place.
    Literal,
    /// A name: of a variable, or of a function or class if its meaning says so.
    Variable,
    /// `(`; an expression.
    Group,
    /// `-`; an operand.
    Negate,
    /// `!`; an operand.
    Not,
    /// `~`; an operand.
    BitNot,
    /// `&`; a place.
    Address,
    /// `++` or `--`; an operand.
    Step(Step),
    /// The operator; left, right.
    Binary(BinaryOperator),
    /// `??`; left, right.
    Coalesce,
    /// `?`; condition, then, else.
    Conditional,
    /// `,`; left, right.
    Comma,
    /// `=`; a place, a value.
    Assign,
    /// `+=` or its kin; a place, a value.
    Update(BinaryOperator),
    /// `??=`; a place, a value.
    CoalesceAssign,
    /// `=`; a list of places, a value.
    Unpack,
    /// `[`; expressions.
    List,
    /// `{`; entries.
    Map,
    /// The class; entries.
    Instance,
    /// Its first token, which is `[` if the key is computed; a word or an expression, a value.
    Entry,
    /// The start of a formatted string; texts and holes.
    Format,
    /// A run of text in one, or a directive.
    Text,
    /// `{`; an expression, perhaps a text (the directive).
    Hole,
    /// `fun`; parameters, a block.
    AnonymousFunction,
    /// Its first token; parameters, an expression.
    ArrowFunction,
    /// The function's name; arguments.
    Call,
    /// The method's name; the object or class, arguments.
    MethodCall,
    /// `(`; the function, arguments.
    ValueCall,
    /// `sizeof`; words.
    SizeOf,
    /// `offsetof`; two words.
    OffsetOf,
    /// Its first `[`, `.` or `->`; an operand, then indexes and fields.
    Path,
    /// The `[` or `,` before it; an expression, or none in `[]`.
    Index,
    /// The name after `.` or `->`.
    Field,
}

impl NodeKind {
    /// Whether it makes an anonymous function, in either form.
    pub fn is_anonymous_function(self) -> bool {
        matches!(self, Self::AnonymousFunction | Self::ArrowFunction)
    }

    /// Whether it is one of the four loops.
    pub fn is_loop(self) -> bool {
        matches!(self, Self::For | Self::ForIn | Self::While | Self::Do)
    }
}

/// A piece of syntax.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// What it is.
    pub kind: NodeKind,
    /// The token that stands for it.
    pub token: TokenId,
    /// Its last token.
    pub last_token: TokenId,
    /// Its first child.
    pub child: Option<NodeId>,
    /// Its next sibling.
    pub next: Option<NodeId>,
}

/// A node to which children are being added.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parent {
    pub node: NodeId,
    last_child: Option<NodeId>,
}

/// All nodes of a script. Some are left over from errors and hang from nothing.
#[derive(Debug)]
pub struct Tree {
    nodes: Vec<Node>,
}

impl Tree {
    /// The block of top-level statements, which is the first node made.
    pub const ROOT: NodeId = NodeId(NonZeroU32::MIN);

    pub(crate) fn with_capacity(nodes: usize) -> Self {
        Self { nodes: Vec::with_capacity(nodes) }
    }

    /// The size of a table with an entry per node.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Every node, in no useful order, but faster than a walk. After errors some hang from nothing.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.nodes.iter().zip(0..).map(|(node, index)| (NodeId(NonZeroU32::MIN.saturating_add(index)), node))
    }

    /// The children of `node`, in source order.
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone + '_ {
        self.siblings(self[node].child)
    }

    /// `first` and the nodes after it.
    pub fn siblings(&self, first: Option<NodeId>) -> impl Iterator<Item = NodeId> + Clone + '_ {
        std::iter::successors(first, |&node| self[node].next)
    }

    /// The first `N` children, which the kind of `node` must guarantee.
    pub fn parts<const N: usize>(&self, node: NodeId) -> [NodeId; N] {
        let mut children = self.children(node);
        std::array::from_fn(|_| {
            children.next().expect("the parser gives this kind of node that many children")
        })
    }

    /// The token with which `node` starts.
    pub fn first_token(&self, mut node: NodeId) -> TokenId {
        while let Some(child) = self[node].child.filter(|&child| self[child].token < self[node].token) {
            node = child;
        }
        self[node].token
    }

    /// What is inside any parentheses around `node`.
    pub fn ungrouped(&self, mut node: NodeId) -> NodeId {
        while self[node].kind == NodeKind::Group {
            [node] = self.parts(node);
        }
        node
    }

    /// The variable or path that `++` on `operand` would change, if it is one.
    pub fn place(&self, operand: NodeId) -> Option<NodeId> {
        let node = self.ungrouped(operand);
        matches!(self[node].kind, NodeKind::Variable | NodeKind::Path).then_some(node)
    }

    /// What a path starts with, without parentheses. A variable is its own head.
    #[inline]
    pub fn head(&self, place: NodeId) -> NodeId {
        self[place].child.map_or(place, |first| self.ungrouped(first))
    }

    /// What a call of any kind has between its parentheses.
    pub fn arguments(&self, call: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.children(call).skip(usize::from(self[call].kind != NodeKind::Call))
    }

    /// The last child, which the kind of `node` must guarantee.
    pub fn last_part(&self, node: NodeId) -> NodeId {
        self.children(node).last().expect("the parser gives this kind of node a child")
    }

    #[inline]
    pub(crate) fn open(&mut self, kind: NodeKind, token: TokenId) -> Parent {
        self.nodes.push(Node { kind, token, last_token: token, child: None, next: None });
        let node = NodeId(NonZeroU32::new(self.nodes.len() as u32).expect("a node was just added"));
        Parent { node, last_child: None }
    }

    #[inline]
    pub(crate) fn append(&mut self, parent: &mut Parent, child: NodeId) {
        match parent.last_child.replace(child) {
            Some(previous) => self.nodes[previous.index()].next = Some(child),
            None => self.nodes[parent.node.index()].child = Some(child),
        }
    }

    #[inline]
    pub(crate) fn close(&mut self, parent: Parent, last_token: TokenId) -> NodeId {
        self.nodes[parent.node.index()].last_token = last_token;
        parent.node
    }
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Node;

    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }
}
