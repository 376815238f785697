//! Lists, maps, instances and formatted strings.

use zengl_bytecode::BinaryOperator;

use super::expressions::{Pending, Progress};
use super::{Parsed, Parser, Reported};
use crate::tree::Parent;
use crate::{Diagnostic, NodeId, NodeKind, TokenId, TokenKind};

impl Parser<'_> {
    /// Ends a literal whose last token has been passed.
    fn finish_literal(&mut self, literal: Parent) -> Progress {
        let literal = self.finish(literal);
        self.postfix(literal)
    }

    pub(super) fn list(&mut self) -> Progress {
        let list = self.tree.open(NodeKind::List, self.at);
        self.advance();
        self.next_element(list)
    }

    fn next_element(&mut self, list: Parent) -> Progress {
        if self.eat(TokenKind::CloseBracket) {
            return self.finish_literal(list);
        }
        self.pending.push(Pending::Element(list));
        Ok(None)
    }

    pub(super) fn after_element(&mut self, mut list: Parent, element: NodeId) -> Progress {
        self.tree.append(&mut list, element);
        if !self.eat(TokenKind::Comma) && self.kind() != TokenKind::CloseBracket {
            let has_key = matches!(self.kind(), TokenKind::Colon | TokenKind::FatArrow);
            return Err(self
                .unexpected_with("`,` or `]`", has_key.then_some("for keys, write a map: `{key: value}`")));
        }
        self.next_element(list)
    }

    /// Checks that `list` can stand before `=`.
    pub(super) fn check_places(&mut self, list: NodeId) -> Parsed<()> {
        let is_wrong = |&part: &NodeId| !matches!(self.tree[part].kind, NodeKind::Variable | NodeKind::Path);
        let empty = self.tree[list].child.is_none().then_some(list);
        let Some(wrong) = self.tree.children(list).find(is_wrong).or(empty) else { return Ok(()) };
        let span = self.tokens[self.tree.first_token(wrong) as usize].span;
        let error = Diagnostic::error(span, "expected a variable, an element or a field");
        self.diagnostics.push(error.help("the list before `=` holds places: `[a, row[0], p.x] = values`"));
        Err(Reported)
    }

    pub(super) fn map_or_instance(&mut self, kind: NodeKind) -> Progress {
        let literal = self.tree.open(kind, self.at);
        self.at += if kind == NodeKind::Instance { 2 } else { 1 };
        self.next_entry(literal)
    }

    fn next_entry(&mut self, literal: Parent) -> Progress {
        if self.eat(TokenKind::CloseBrace) {
            return self.finish_literal(literal);
        }
        let (first, is_map) = (self.at, self.tree[literal.node].kind == NodeKind::Map);
        let key = match self.kind() {
            TokenKind::Name => self.leaf(NodeKind::Word),
            _ if !is_map => {
                return Err(self.unexpected_with("a field", Some("name each field: `Point{x: 1, y: 2}`")));
            }
            TokenKind::OpenBracket => return Ok(self.stack(|bracket| Pending::Key(literal, bracket))),
            kind if kind.is_literal() || kind == TokenKind::Operator(BinaryOperator::Subtract) => {
                self.constant()?
            }
            _ => return Err(self.wrong_entry(literal, "a key")),
        };
        self.entry_value(literal, first, key)
    }

    pub(super) fn after_key(&mut self, map: Parent, bracket: TokenId, key: NodeId) -> Progress {
        self.expect(TokenKind::CloseBracket, "`]`")?;
        self.entry_value(map, bracket, key)
    }

    fn entry_value(&mut self, literal: Parent, first: TokenId, key: NodeId) -> Progress {
        if self.kind() != TokenKind::Colon {
            return Err(self.wrong_entry(literal, "`:`"));
        }
        let mut entry = self.tree.open(NodeKind::Entry, first);
        self.tree.append(&mut entry, key);
        Ok(self.stack(|_| Pending::EntryValue(literal, entry)))
    }

    fn wrong_entry(&mut self, literal: Parent, expected: &str) -> Reported {
        let node = self.tree[literal.node];
        let before = node.token.checked_sub(1).map(|id| self.tokens[id as usize].kind);
        let is_block =
            before == Some(TokenKind::FatArrow) && node.kind == NodeKind::Map && node.child.is_none();
        let help = match node.kind {
            _ if is_block => "after `=>`, a `{` starts a map; for statements write `fun(x) ... endfun`",
            NodeKind::Instance => "write each field with its value: `Point{x: x, y: 2}`",
            _ => "a map is `{name: 1, 'any text': 2, [expression]: 3}`, and a list is `[1, 2]`",
        };
        self.unexpected_with(expected, Some(help));
        let mut open = u32::from(is_block);
        while open > 0 && !self.at_end() {
            open = open + u32::from(self.kind() == TokenKind::OpenBrace)
                - u32::from(self.kind() == TokenKind::CloseBrace);
            self.skip();
        }
        Reported
    }

    pub(super) fn after_entry(&mut self, mut literal: Parent, mut entry: Parent, value: NodeId) -> Progress {
        self.tree.append(&mut entry, value);
        let entry = self.finish(entry);
        self.tree.append(&mut literal, entry);
        if !self.eat(TokenKind::Comma) && self.kind() != TokenKind::CloseBrace {
            return Err(self
                .unexpected_with("`,` or `}`", Some("put `,` between the entries, and `}` after the last")));
        }
        self.next_entry(literal)
    }

    pub(super) fn formatted_string(&mut self) -> Progress {
        let string = self.tree.open(NodeKind::Format, self.at);
        self.advance();
        self.next_hole(string)
    }

    fn next_hole(&mut self, mut string: Parent) -> Progress {
        self.optional_text(&mut string, TokenKind::FormatText);
        if self.kind() == TokenKind::OpenHole {
            return Ok(self.stack(|brace| Pending::Hole(string, brace)));
        }
        self.expect(TokenKind::FormatEnd, "the end of the string")?;
        self.finish_literal(string)
    }

    pub(super) fn after_hole(&mut self, mut string: Parent, brace: TokenId, value: NodeId) -> Progress {
        let mut hole = self.tree.open(NodeKind::Hole, brace);
        self.tree.append(&mut hole, value);
        self.optional_text(&mut hole, TokenKind::FormatDirective);
        if !self.eat(TokenKind::CloseHole) {
            let help = "braces hold one expression; write `{{` and `}}` for braces in the text";
            return Err(self.unexpected_with("`}`", Some(help)));
        }
        let hole = self.finish(hole);
        self.tree.append(&mut string, hole);
        self.next_hole(string)
    }

    fn optional_text(&mut self, parent: &mut Parent, kind: TokenKind) {
        if self.kind() == kind {
            let text = self.leaf(NodeKind::Text);
            self.tree.append(parent, text);
        }
    }
}
