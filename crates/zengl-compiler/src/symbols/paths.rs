//! Resolves the fields and members of a path, and checks what is done to places.

use zengl_bytecode::{Member, MemberKind, Scalar};

use super::scanner::{Declared, Scanner};
use super::{Item, Meaning, Type};
use crate::{Diagnostic, NodeId, NodeKind, Severity, TokenKind, did_you_mean};

impl Scanner<'_> {
    pub fn path(&mut self, path: NodeId) {
        let (head, [_, first]) = (self.tree.head(path), self.tree.parts(path));
        if let Some(class) = self.symbols.class_at(self.tree, head) {
            match self.set_variable(head) {
                Some(variable) => self.read_late(head, variable),
                None => {
                    return self
                        .set(first, self.method(class, first).map(Meaning::Function).unwrap_or_default());
                }
            }
        }
        match self.declared(head) {
            Declared::Not => self.class_path(head, first, None),
            Declared::As(Type::Class(class)) => self.class_path(head, first, Some(class)),
            Declared::As(Type::Struct(owner)) => {
                if let Some(member) = self.struct_path(first, owner) {
                    self.set(path, Meaning::MemberPath(self.symbols.members.len() as u32));
                    self.symbols.members.push(member);
                }
            }
            Declared::Faulty => {}
        }
    }

    fn declared(&self, node: NodeId) -> Declared {
        match (self.tree[node].kind, self.symbols.meaning(node)) {
            (NodeKind::Variable, Meaning::Variable(variable)) => self.types[variable as usize],
            _ => Declared::Not,
        }
    }

    /// The class that declarations give to a variable, or to a path that has been resolved.
    pub fn declared_class(&self, node: NodeId) -> Option<u32> {
        let place = self.tree.place(node)?;
        let steps = self.tree.children(place).skip(1);
        match steps.filter(|&step| self.tree[step].kind == NodeKind::Field).last() {
            Some(field) => match self.symbols.meaning(field) {
                Meaning::Field { class, slot } => {
                    self.symbols.classes[class as usize].fields[slot as usize].class
                }
                _ => None,
            },
            None => match self.declared(self.tree.head(place)) {
                Declared::As(Type::Class(class)) => Some(class),
                _ => None,
            },
        }
    }

    fn class_path(&mut self, head: NodeId, first: NodeId, mut class: Option<u32>) {
        let mut holder = head;
        for field in self.tree.siblings(Some(first)).filter(|&step| self.tree[step].kind == NodeKind::Field) {
            let before = self.tokens[self.tree[field].token - 1];
            if before.kind == TokenKind::Arrow {
                let is_named = matches!(self.tree[holder].kind, NodeKind::Variable | NodeKind::Field);
                let (what, help) = match (is_named.then(|| self.text(holder)), class) {
                    (Some(text), Some(_)) => {
                        (format!("`{text}`"), "use `.` for the fields of a class".to_owned())
                    }
                    (Some(text), None) => {
                        (format!("`{text}`"), format!("use `.`, or declare it first, as in `Struct {text};`"))
                    }
                    (None, _) => (
                        "this".to_owned(),
                        "use `.`, or store it in a variable that is declared with its struct".to_owned(),
                    ),
                };
                let error = Diagnostic::error(before.span, format!("{what} is not a struct"));
                return self.diagnostics.push(error.help(help));
            }
            if let Some(owner) = class {
                let Some(Meaning::Field { slot, .. }) = self.field(Type::Class(owner), field) else { return };
                class = self.symbols.classes[owner as usize].fields[slot as usize].class;
            }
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

    fn struct_path(&mut self, first: NodeId, owner: u32) -> Option<Member> {
        let mut name = self.tokens.names[self.symbols.type_name(Type::Struct(owner))].to_owned();
        let (mut offset, mut item, mut length) = (0, Item::Struct(owner), None);
        for step in self.tree.siblings(Some(first)) {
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
                (_, Item::Address, None) => {
                    (format!("`{name}` is an address"), "reach through it with `ffiView`")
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
            (Item::Address, None) => MemberKind::Address,
            (Item::Struct(_), None) => MemberKind::Struct,
        };
        Some(Member { offset, kind, name })
    }

    /// Checks what an operator changes or refers to.
    pub fn check_places(&mut self, operator: NodeId) {
        let [first] = self.tree.parts(operator);
        match self.tree[operator].kind {
            NodeKind::Unpack => self.tree.children(first).for_each(|place| self.check_place(operator, place)),
            _ => self.check_place(operator, self.tree.ungrouped(first)),
        }
    }

    fn check_place(&mut self, operator: NodeId, place: NodeId) {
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
        self.check_places(step);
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
