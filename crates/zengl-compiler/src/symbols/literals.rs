//! Checks the keys of a map literal and the fields of an instance literal.

use foldhash::HashMap;
use zengl_bytecode::Constant;

use super::scanner::Scanner;
use super::{Meaning, Type};
use crate::{Diagnostic, NodeId, NodeKind, TokenKind};

/// A key in a form that is equal where a map would find it equal.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Text(Box<[u8]>),
    Integer(i64),
    Float(u64),
    Bool(bool),
    Null,
}

impl Scanner<'_> {
    pub fn instance(&mut self, literal: NodeId) {
        if let Some(class) = self.class_named(literal).map(Type::Class) {
            self.set(literal, Meaning::Type(class));
            for entry in self.tree.children(literal) {
                self.field(class, self.tree.parts::<1>(entry)[0]);
            }
        }
        self.check_keys(literal);
    }

    pub fn check_keys(&mut self, literal: NodeId) {
        let mut seen = HashMap::default();
        for entry in self.tree.children(literal) {
            if self.token(entry).kind != TokenKind::OpenBracket
                && let Some(first) = seen.insert(self.key(self.tree.parts::<1>(entry)[0]), entry)
            {
                let what = if self.tree[literal].kind == NodeKind::Map { "key" } else { "field" };
                let error = Diagnostic::error(self.span(entry), format!("this {what} is there twice"));
                self.diagnostics
                    .push(error.related(self.span(first), "an equal one").help("remove one of them"));
            }
        }
    }

    fn key(&self, node: NodeId) -> Key {
        if self.tree[node].kind == NodeKind::Word {
            return Key::Text(self.text(node).as_bytes().into());
        }
        const INTEGERS: std::ops::Range<f64> = i64::MIN as f64..i64::MAX as f64;
        match crate::constant_value(self.tokens, self.tree, node) {
            Constant::String(bytes) => Key::Text(bytes),
            Constant::Integer(value) => Key::Integer(value),
            Constant::Float(value) if value.fract() == 0.0 && INTEGERS.contains(&value) => {
                Key::Integer(value as i64)
            }
            Constant::Float(value) => Key::Float(value.to_bits()),
            Constant::Bool(value) => Key::Bool(value),
            Constant::Null => Key::Null,
        }
    }
}
