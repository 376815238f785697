//! Lays structs out as C does on x86-64, and works out `sizeof` and `offsetof`.

use zengl_bytecode::{Constant, Scalar, ScalarType};

use super::scanner::{Declared, Scanner};
use super::{Item, Meaning, Struct, StructMember, Table, Type};
use crate::{Diagnostic, Name, NodeId, NodeKind, Severity, did_you_mean};

const LARGEST: u64 = 4 << 30;

/// The types that may follow `signed` or `unsigned`, with what each then means.
const C_INTEGERS: [(&str, ScalarType, ScalarType); 8] = [
    ("char", ScalarType::I8, ScalarType::U8),
    ("short", ScalarType::I16, ScalarType::U16),
    ("short int", ScalarType::I16, ScalarType::U16),
    ("int", ScalarType::I32, ScalarType::U32),
    ("long", ScalarType::I64, ScalarType::I64),
    ("long int", ScalarType::I64, ScalarType::I64),
    ("long long", ScalarType::I64, ScalarType::I64),
    ("long long int", ScalarType::I64, ScalarType::I64),
];

const OTHER_SCALARS: [(&str, ScalarType); 12] = [
    ("signed", ScalarType::I32),
    ("unsigned", ScalarType::U32),
    ("int8_t", ScalarType::I8),
    ("uint8_t", ScalarType::U8),
    ("int16_t", ScalarType::I16),
    ("uint16_t", ScalarType::U16),
    ("int32_t", ScalarType::I32),
    ("uint32_t", ScalarType::U32),
    ("int64_t", ScalarType::I64),
    ("uint64_t", ScalarType::I64),
    ("float", ScalarType::F32),
    ("double", ScalarType::F64),
];

fn scalar_type(words: &str) -> Option<ScalarType> {
    let integer = |words: &str| C_INTEGERS.iter().find(|entry| entry.0 == words);
    if let Some(rest) = words.strip_prefix("unsigned ") {
        return integer(rest).map(|entry| entry.2);
    }
    let signed = integer(words.strip_prefix("signed ").unwrap_or(words)).map(|entry| entry.1);
    signed.or_else(|| OTHER_SCALARS.iter().find(|entry| entry.0 == words).map(|entry| entry.1))
}

impl Scanner<'_> {
    pub fn size_of(&self, item: Item) -> u64 {
        match item {
            Item::Scalar(scalar) => scalar.of.size() as u64,
            Item::Address => 8,
            Item::Struct(inner) => self.symbols.structs[inner as usize].size,
        }
    }

    fn children_of_kind(&self, node: NodeId, kind: NodeKind) -> Vec<NodeId> {
        self.tree.children(node).filter(|&child| self.tree[child].kind == kind).collect()
    }

    pub fn define_struct(&mut self, node: NodeId) {
        let words = self.children_of_kind(node, NodeKind::Word);
        let has = |attribute| words[1..].iter().any(|&word| self.name(word) == attribute);
        let (name, packed, big_endian) = (words[0], has(Name::PACKED), has(Name::BIG_ENDIAN));
        let class = self.symbols.classes.get(&self.name(name)).map(|class| class.node);
        if let Some(first) = class.or(self.symbols.structs.get(&self.name(name)).map(|other| other.node)) {
            return self.defined_twice("the type", name, first);
        }
        let groups = self.children_of_kind(node, NodeKind::Members);
        if groups.is_empty() {
            self.error(
                name,
                format!("struct `{}` has no members", self.text(name)),
                "add one, such as `int size;`",
            );
        }
        let owner = self.symbols.structs.len() as u32;
        let mut layout = Struct { node, size: 0, alignment: 1, members: Table::default() };
        for group in groups {
            let mut named = None;
            for member in self.children_of_kind(group, NodeKind::MemberName) {
                // The type behind a `*` need not be known.
                let item = match self.tokens[self.tree[member].token - 1].is_star() {
                    true => Item::Address,
                    false => *named.get_or_insert_with(|| {
                        self.item(group, big_endian).unwrap_or(Item::Scalar(Scalar::BYTE))
                    }),
                };
                let alignment = match item {
                    _ if packed => 1,
                    Item::Scalar(_) | Item::Address => self.size_of(item),
                    Item::Struct(inner) => self.symbols.structs[inner as usize].alignment,
                };
                layout.alignment = layout.alignment.max(alignment);
                if let Some(first) = layout.members.get(&self.name(member)) {
                    self.repeated("member", member, self.tokens[first.token].span);
                    continue;
                }
                let mut length = self.tree[member].child.map(|length| self.array_length(length));
                let offset = layout.size.next_multiple_of(alignment);
                match offset.saturating_add(self.size_of(item).saturating_mul(length.unwrap_or(1))) {
                    end @ ..=LARGEST => layout.size = end,
                    _ => {
                        self.error(
                            member,
                            "this member makes the struct larger than 4 GiB",
                            "make it smaller",
                        );
                        length = length.map(|_| 1);
                    }
                }
                self.set(member, Meaning::Member { owner, index: layout.members.len() as u32 });
                let token = self.tree[member].token;
                layout.members.insert(self.name(member), StructMember { token, offset, item, length });
            }
        }
        layout.size = layout.size.next_multiple_of(layout.alignment);
        self.symbols.structs.insert(self.name(name), layout);
        self.set(name, Meaning::Type(Type::Struct(owner)));
    }

    fn array_length(&mut self, node: NodeId) -> u64 {
        if let Constant::Integer(length @ 1..) = crate::constant_value(self.tokens, self.tree, node) {
            return length as u64;
        }
        self.error(node, "this is not a length", "write a positive integer, or a `def` of one");
        1
    }

    /// The type that the words among the children of `node` name, or `None` after reporting them.
    fn item(&mut self, node: NodeId, big_endian: bool) -> Option<Item> {
        let words = self.children_of_kind(node, NodeKind::Word);
        let text = words.iter().map(|&word| self.text(word)).collect::<Vec<_>>().join(" ");
        if let Some(of) = scalar_type(&text) {
            return Some(Item::Scalar(Scalar { of, big_endian: big_endian && of.size() > 1 }));
        }
        if let ([word], Some(inner)) = (&words[..], self.symbols.structs.get_index_of(&self.name(words[0]))) {
            self.set(*word, Meaning::Type(Type::Struct(inner as u32)));
            return Some(Item::Struct(inner as u32));
        }
        let span = self.span(words[0]);
        let structs = self.symbols.structs.keys().map(|&name| &self.tokens.names[name]);
        let known = structs.chain(C_INTEGERS.map(|entry| entry.0)).chain(OTHER_SCALARS.map(|entry| entry.0));
        self.diagnostics.push_with(Severity::Error, || {
            Diagnostic::error(span, format!("no type named `{text}`"))
                .help("use one of C's number types, or a struct whose definition has ended")
                .maybe_help(did_you_mean(&text, known))
        });
        None
    }

    pub fn size_operator(&mut self, node: NodeId) {
        let size =
            if self.tree[node].kind == NodeKind::SizeOf { self.sizeof(node) } else { self.offsetof(node) };
        self.set(node, Meaning::Size(self.symbols.sizes.len() as u32));
        self.symbols.sizes.extend([size.unwrap_or(0)]);
    }

    fn sizeof(&mut self, node: NodeId) -> Option<u64> {
        let [word] = self.tree.parts(node);
        let is_type =
            self.symbols.structs.contains_key(&self.name(word)) || scalar_type(self.text(word)).is_some();
        if let Some(variable) =
            self.visible_variable(word).filter(|_| !is_type && self.tree[word].next.is_none())
        {
            self.set(word, Meaning::Variable(variable));
            if let Declared::As(Type::Struct(owner)) = self.types[variable as usize] {
                return Some(self.size_of(Item::Struct(owner)));
            }
            let message = format!("`{}` is not a struct variable", self.text(word));
            self.error(word, message, "`sizeof` takes a struct, a struct variable or a number type");
            return None;
        }
        self.item(node, false).map(|item| self.size_of(item))
    }

    fn offsetof(&mut self, node: NodeId) -> Option<u64> {
        let [name, member] = self.tree.parts(node);
        let Some(owner) = self.symbols.structs.get_index_of(&self.name(name)) else {
            self.error(
                name,
                format!("no struct named `{}`", self.text(name)),
                "define it before its first use",
            );
            return None;
        };
        self.set(name, Meaning::Type(Type::Struct(owner as u32)));
        self.field(Type::Struct(owner as u32), member)?;
        Some(self.symbols.structs[owner].members[&self.name(member)].offset)
    }
}
