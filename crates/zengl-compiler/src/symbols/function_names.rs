//! The name of a function as a value, and the places where such a name has surely forgotten its call.

use zengl_bytecode::BinaryOperator::*;

use super::Meaning;
use super::scanner::Scanner;
use super::scopes::Mention;
use crate::{Diagnostic, NodeId, NodeKind, TokenKind};

impl Scanner<'_> {
    /// The function that a name stands for, if nothing makes it a variable.
    #[inline]
    pub fn function_meant(&mut self, mention: &Mention) -> Option<Meaning> {
        if mention.usage.is_variable() {
            return None;
        }
        let in_module = self.options.functions.get(&self.tokens.names[mention.name]);
        let is_in_use =
            in_module.is_some_and(|function| self.used_modules.contains(function.module.as_str()));
        let own = self.symbols.function_named(None, mention.name).map(Meaning::Function);
        let meaning = own.or(is_in_use.then_some(Meaning::ModuleFunction))?;
        self.has_function_values = true;
        Some(meaning)
    }

    pub fn check_forgotten_calls(&mut self) {
        let tree = self.tree;
        for (node, this) in tree.nodes() {
            let operands = match this.kind {
                NodeKind::Binary(Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual) => continue,
                NodeKind::Branch if self.token(node).kind == TokenKind::Else => continue,
                NodeKind::Binary(_) => 0..2,
                NodeKind::Not | NodeKind::Negate | NodeKind::BitNot => 0..1,
                NodeKind::Branch | NodeKind::While | NodeKind::Conditional => 0..1,
                NodeKind::For | NodeKind::Do | NodeKind::Update(_) => 1..2,
                _ => continue,
            };
            for operand in tree.children(node).take(operands.end).skip(operands.start) {
                self.check_called(tree.ungrouped(operand));
            }
        }
    }

    fn check_called(&mut self, operand: NodeId) {
        let name = match self.tree[operand].kind {
            NodeKind::Variable => operand,
            NodeKind::Path => self.tree.parts::<2>(operand)[1],
            _ => return,
        };
        if matches!(self.symbols.meaning(name), Meaning::Function(_) | Meaning::ModuleFunction) {
            let text = self.text(name);
            let error =
                Diagnostic::error(self.span(name), format!("`{text}` is a function, and is not called"));
            self.diagnostics.push(error.help(format!("call it, as in `{text}()`")));
        }
    }
}
