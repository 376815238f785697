//! Resolves the fields and members of a path, and checks what is done to places.

use zengl_bytecode::{Member, MemberKind, Scalar};

use super::scanner::{Declared, Scanner};
use super::{Item, Meaning, Type};
use crate::{Diagnostic, NodeId, NodeKind, Severity, TokenKind, did_you_mean};

impl Scanner<'_> {
    pub fn path(&mut self, path: NodeId) {
        let [head] = self.tree.parts(path);
        let Meaning::Variable(variable) = self.symbols.meaning(head) else { return };
        match self.types[variable as usize] {
            Declared::Not => self.class_path(head, None),
            Declared::As(Type::Class(class)) => self.class_path(head, Some(class)),
            Declared::As(Type::Struct(owner)) => {
                if let Some(member) = self.struct_path(head, owner) {
                    self.set(path, Meaning::MemberPath(self.symbols.members.len() as u32));
                    self.symbols.members.push(member);
                }
            }
            Declared::Faulty => {}
        }
    }

    fn class_path(&mut self, head: NodeId, mut class: Option<u32>) {
        let mut holder = head;
        for field in self.tree.siblings(self.tree[head].next) {
            if self.tree[field].kind != NodeKind::Field {
                continue;
            }
            let (text, before) = (self.text(holder), self.tokens[self.tree[field].token - 1]);
            if before.kind == TokenKind::Arrow {
                let help = match class {
                    Some(_) => "use `.` for the fields of a class".to_owned(),
                    None => format!("declare it first, as in `Struct {text};`"),
                };
                let error = Diagnostic::error(before.span, format!("`{text}` is not a struct"));
                return self.diagnostics.push(error.help(help));
            }
            let Some(owner) = class else {
                let place = match holder == head {
                    true => "first (in a function, declare it there too)",
                    false => "in its class",
                };
                let message = format!("`{text}` has no class, so it has no field `{}`", self.text(field));
                return self.error(field, message, format!("declare it {place}, as in `Class {text};`"));
            };
            let Some(Meaning::Field { slot, .. }) = self.field(Type::Class(owner), field) else { return };
            class = self.symbols.classes[owner as usize].fields[slot as usize].class;
            holder = field;
        }
    }

    /// Resolves the name at `node` in a class or struct, or reports that it is not there.
    pub fn field(&mut self, owner: Type, node: NodeId) -> Option<Meaning> {
        let meaning = self.symbols.field_meaning(owner, self.name(node));
        self.set(node, meaning.unwrap_or_default());
        if meaning.is_none() {
            let (text, span, names, symbols) =
                (self.text(node), self.span(node), &self.tokens.names, &self.symbols);
            self.diagnostics.push_with(Severity::Error, || {
                let (kind, part) = match owner {
                    Type::Class(_) => ("class", "field"),
                    Type::Struct(_) => ("struct", "member"),
                };
                let known: Vec<&str> =
                    symbols.field_names(owner).into_iter().map(|name| &names[name]).collect();
                let owner = &names[symbols.type_name(owner)];
                Diagnostic::error(span, format!("{kind} `{owner}` has no {part} `{text}`"))
                    .maybe_help(
                        matches!(known.len(), 1..=12).then(|| format!("it has `{}`", known.join("`, `"))),
                    )
                    .maybe_help(did_you_mean(text, known))
            });
        }
        meaning
    }

    fn struct_path(&mut self, head: NodeId, owner: u32) -> Option<Member> {
        let mut name = self.tokens.names[self.symbols.type_name(Type::Struct(owner))].to_owned();
        let (mut offset, mut item, mut length) = (0, Item::Struct(owner), None);
        for step in self.tree.siblings(self.tree[head].next) {
            let is_field = self.tree[step].kind == NodeKind::Field;
            let (message, help) = match (is_field, item, length) {
                (true, Item::Struct(owner), None) => {
                    let Meaning::Member { index, .. } = self.field(Type::Struct(owner), step)? else {
                        return None;
                    };
                    let member = self.symbols.structs[owner as usize].members[index as usize];
                    (offset, item, length) = (offset + member.offset, member.item, member.length);
                    name.extend([".", self.text(step)]);
                    continue;
                }
                (true, _, Some(_)) => (format!("`{name}` is an array"), "index it first"),
                (_, Item::Scalar(_), None) => {
                    (format!("`{name}` is a number"), "it has no elements or members")
                }
                (false, ..) if self.tree[step].child.is_none() => {
                    ("`[]` cannot add to a struct".to_owned(), "give an index")
                }
                (false, ..) => {
                    // On a struct, an index counts structs if a member follows, and else bytes.
                    let before_member =
                        self.tree[step].next.is_some_and(|next| self.tree[next].kind == NodeKind::Field);
                    if length.is_none() && !before_member {
                        item = Item::Scalar(Scalar::BYTE);
                    }
                    self.set(step, Meaning::Stride(self.symbols.strides.len() as u32));
                    self.symbols.strides.push((self.size_of(item), length.take().unwrap_or(0)));
                    name.push_str("[]");
                    continue;
                }
            };
            self.error(step, message, help);
            return None;
        }
        let kind = match (item, length) {
            (_, Some(length)) => MemberKind::Array(length * self.size_of(item)),
            (Item::Scalar(scalar), None) => MemberKind::Scalar(scalar),
            (Item::Struct(_), None) => MemberKind::Struct,
        };
        Some(Member { offset, kind, name })
    }

    /// Checks the first operand of an operator that changes a place or refers to it.
    pub fn check_place(&mut self, operator: NodeId) {
        let place = self.tree.ungrouped(self.tree.parts::<1>(operator)[0]);
        if self.tree[place].kind == NodeKind::Path
            && let Meaning::MemberPath(index) = self.symbols.meaning(place)
            && let Member { kind: MemberKind::Struct | MemberKind::Array(_), name, .. } =
                &self.symbols.members[index as usize]
        {
            let help = match self.tree[operator].kind {
                NodeKind::Address => "leave out the `&`: it reads as a pointer already",
                _ => "copy into it with `memcpy`",
            };
            self.error(operator, format!("`{name}` is a whole array or struct, not a place"), help);
        }
    }

    pub fn check_step(&mut self, step: NodeId) {
        self.check_place(step);
        let [operand] = self.tree.parts(step);
        let is_postfix = self.tree[operand].token < self.tree[step].token;
        if is_postfix
            && matches!(self.tree[operand].kind, NodeKind::Negate | NodeKind::Not | NodeKind::BitNot)
        {
            let [inner] = self.tree.parts(operand);
            if self.tree.place(inner).is_some() {
                self.diagnostics.push(
                    Diagnostic::warning(self.span(step), "this changes no variable")
                        .related(self.span(operand), "this operator applies first")
                        .help("add parentheses, as in `-(a++)`"),
                );
            }
        }
    }
}
