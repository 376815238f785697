//! Statements that hold blocks. A header opens one, and an end keyword closes the innermost of its kind.

use super::{Parsed, Parser};
use crate::tree::Parent;
use crate::{Diagnostic, Name, NodeId, NodeKind, TokenId, TokenKind};

/// Each statement that holds blocks, with its first and last keyword.
const OWNERS: [(NodeKind, &str, &str); 7] = [
    (NodeKind::If, "if", "endif"),
    (NodeKind::For, "for", "endfor"),
    (NodeKind::While, "while", "endwhile"),
    (NodeKind::Do, "do", "dowhile(...)"),
    (NodeKind::Switch, "switch", "endswitch"),
    (NodeKind::Function, "fun", "endfun"),
    (NodeKind::Class, "class", "endclass"),
];

/// An index into [`OWNERS`]. Both kinds of `for` are closed by one keyword, so they count as one.
fn rank(kind: NodeKind) -> usize {
    let kind = if kind == NodeKind::ForIn { NodeKind::For } else { kind };
    OWNERS.iter().position(|owner| owner.0 == kind).expect("only these statements hold blocks")
}

struct Open {
    kind: NodeKind,
    statement: Parent,
    /// The branch or case that is being filled.
    part: Option<Parent>,
    /// Whether that part is an `else` or `default`.
    is_last_part: bool,
    /// The block that the statement stands in.
    outer: Parent,
}

/// The statements whose end has not come yet.
#[derive(Default)]
pub(super) struct OpenBlocks {
    stack: Vec<Open>,
    /// How many of each rank are open, so that no question needs a search.
    counts: [u32; OWNERS.len()],
}

impl OpenBlocks {
    pub fn innermost(&self) -> Option<NodeKind> {
        self.stack.last().map(|open| open.kind)
    }

    pub fn has_case(&self) -> bool {
        self.stack.last().is_some_and(|open| open.part.is_some())
    }

    fn has(&self, kind: NodeKind) -> bool {
        self.counts[rank(kind)] > 0
    }

    pub fn in_function(&self) -> bool {
        self.has(NodeKind::Function)
    }

    pub fn can_continue(&self) -> bool {
        self.has(NodeKind::For) || self.has(NodeKind::While) || self.has(NodeKind::Do)
    }

    pub fn can_break(&self) -> bool {
        self.can_continue() || self.has(NodeKind::Switch)
    }
}

impl Parser<'_> {
    /// Handles the current token if it opens, divides or closes a block.
    pub(super) fn block_keyword(&mut self) -> bool {
        match self.kind() {
            TokenKind::If => {
                self.open_statement(NodeKind::If, self.at, []);
                self.open_part(NodeKind::Branch);
            }
            TokenKind::Elif | TokenKind::Else => self.divide(NodeKind::If, NodeKind::Branch),
            TokenKind::Case | TokenKind::Default => self.divide(NodeKind::Switch, NodeKind::Case),
            TokenKind::For => self.for_header(),
            TokenKind::While | TokenKind::Switch => {
                let is_loop = self.kind() == TokenKind::While;
                let keyword = self.advance();
                let subject = self.condition(is_loop);
                self.open_statement(
                    if is_loop { NodeKind::While } else { NodeKind::Switch },
                    keyword,
                    [subject],
                );
            }
            TokenKind::Do => {
                let keyword = self.advance();
                self.open_statement(NodeKind::Do, keyword, []);
            }
            TokenKind::Fun => self.function_header(),
            TokenKind::Class => self.class_header(),
            TokenKind::EndIf => self.close(NodeKind::If),
            TokenKind::EndFor => self.close(NodeKind::For),
            TokenKind::EndWhile => self.close(NodeKind::While),
            TokenKind::DoWhile => self.close(NodeKind::Do),
            TokenKind::EndSwitch => self.close(NodeKind::Switch),
            TokenKind::EndFun => self.close(NodeKind::Function),
            TokenKind::EndClass => self.close(NodeKind::Class),
            _ => return false,
        }
        true
    }

    pub(super) fn open_statement(
        &mut self,
        kind: NodeKind,
        keyword: TokenId,
        header: impl IntoIterator<Item = NodeId>,
    ) {
        let misplaced = match self.open.innermost() {
            Some(NodeKind::Class) if !matches!(kind, NodeKind::Function | NodeKind::Class) => {
                Some("a class holds only fields and functions")
            }
            Some(NodeKind::Switch) if !self.open.has_case() => {
                Some("expected `case`, `default` or `endswitch`")
            }
            _ => None,
        };
        let span = self.tokens[keyword as usize].span;
        self.diagnostics.extend(misplaced.map(|message| Diagnostic::error(span, message)));
        let mut statement = self.tree.open(kind, keyword);
        header.into_iter().for_each(|child| self.tree.append(&mut statement, child));
        let inner = self.tree.open(NodeKind::Block, self.at.saturating_sub(1));
        let outer = std::mem::replace(&mut self.block, inner);
        self.open.counts[rank(kind)] += 1;
        self.open.stack.push(Open { kind, statement, part: None, is_last_part: false, outer });
    }

    /// Starts the branch or case at the current keyword.
    fn open_part(&mut self, kind: NodeKind) {
        let (keyword, mut part) = (self.kind(), self.tree.open(kind, self.at));
        self.advance();
        let header = match keyword {
            TokenKind::Else => None,
            TokenKind::Default => {
                let _ = self.expect(TokenKind::Colon, "`:`");
                None
            }
            TokenKind::Case => Some(self.case_constant()),
            _ => Some(self.condition(false)),
        };
        if let Some(header) = header {
            self.tree.append(&mut part, header);
        }
        self.block = self.tree.open(NodeKind::Block, self.at - 1);
        let open = self.open.stack.last_mut().expect("the statement is open");
        (open.part, open.is_last_part) = (Some(part), header.is_none());
    }

    fn case_constant(&mut self) -> NodeId {
        let constant =
            self.constant().and_then(|constant| self.expect(TokenKind::Colon, "`:`").map(|()| constant));
        constant.unwrap_or_else(|_| {
            while !self.at_keyword_or_end() && !self.eat(TokenKind::Colon) && !self.eat(TokenKind::Semicolon)
            {
                self.advance();
            }
            self.empty()
        })
    }

    fn divide(&mut self, kind: NodeKind, part: NodeKind) {
        if !self.return_to(kind) {
            return;
        }
        let mut open = self.open.stack.pop().expect("the statement is open");
        if open.is_last_part {
            let last = if kind == NodeKind::If { "else" } else { "default" };
            self.error(format!("`{last}` must come last"), &format!("move this part before the `{last}`"));
        }
        self.finish_block(&mut open);
        self.open.stack.push(open);
        self.open_part(part);
    }

    fn close(&mut self, kind: NodeKind) {
        if !self.return_to(kind) {
            return;
        }
        let mut open = self.take_innermost();
        self.advance();
        if kind == NodeKind::Do {
            let condition = self.condition(true);
            self.tree.append(&mut open.statement, condition);
        }
        self.add_finished(open);
    }

    /// Makes a statement of this kind the innermost. If none is open, passes the stray keyword.
    fn return_to(&mut self, kind: NodeKind) -> bool {
        let found = self.sources.text(self.token().span);
        let is_stray = !self.open.has(kind);
        if is_stray {
            let opener = OWNERS[rank(kind)].1;
            let mut error =
                Diagnostic::error(self.token().span, format!("`{found}` has no `{opener}` to belong to"));
            error = match self.open.innermost().map(|other| OWNERS[rank(other)]) {
                Some((_, opener, closer)) => error.help(format!("the open `{opener}` ends with `{closer}`")),
                None => error.help("remove it"),
            };
            self.diagnostics.push(error);
            let is_case = matches!(self.kind(), TokenKind::Case | TokenKind::Default);
            self.advance();
            while is_case && !self.at_keyword_or_end() && !self.eat(TokenKind::Colon) {
                self.advance();
            }
            if self.kind() == TokenKind::OpenParen {
                self.condition(true);
            }
            return false;
        }
        while self.open.innermost().map(rank) != Some(rank(kind)) {
            self.abandon_innermost();
        }
        true
    }

    pub(super) fn close_all_blocks(&mut self) {
        while !self.open.stack.is_empty() {
            self.abandon_innermost();
        }
    }

    fn abandon_innermost(&mut self) {
        let mut open = self.take_innermost();
        let (_, opener, closer) = OWNERS[rank(open.kind)];
        let keyword = self.tree[open.statement.node].token as usize;
        let mut error =
            Diagnostic::error(self.tokens[keyword].span, format!("this `{opener}` is never closed"))
                .help(format!("end it with `{closer}`"))
                .awaiting_more(self.kind() == TokenKind::End);
        if self.kind() != TokenKind::End {
            error = error.related(self.token().span, format!("expected `{closer}` before this"));
        }
        self.diagnostics.push(error);
        if open.kind == NodeKind::Do {
            let condition = self.empty();
            self.tree.append(&mut open.statement, condition);
        }
        self.add_finished(open);
    }

    fn take_innermost(&mut self) -> Open {
        let mut open = self.open.stack.pop().expect("a statement is open");
        self.open.counts[rank(open.kind)] -= 1;
        self.finish_block(&mut open);
        open
    }

    fn finish_block(&mut self, open: &mut Open) {
        let mut child = self.finish(self.block);
        if let Some(mut part) = open.part.take() {
            self.tree.append(&mut part, child);
            child = self.finish(part);
        } else if open.kind == NodeKind::Switch {
            return;
        }
        self.tree.append(&mut open.statement, child);
    }

    fn add_finished(&mut self, open: Open) {
        let statement = self.finish(open.statement);
        self.block = open.outer;
        self.tree.append(&mut self.block, statement);
    }

    fn condition(&mut self, may_be_empty: bool) -> NodeId {
        let parse = |parser: &mut Self| {
            if may_be_empty { parser.optional_expression(TokenKind::CloseParen) } else { parser.expression() }
        };
        self.parenthesised(parse).unwrap_or_else(|_| self.empty())
    }

    fn optional_expression(&mut self, follower: TokenKind) -> Parsed {
        if self.kind() == follower { Ok(self.empty()) } else { self.expression() }
    }

    /// Parses a header in parentheses. After an error it passes what is left of the header.
    pub(super) fn parenthesised<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let start = self.at;
        let parsed = self.expect(TokenKind::OpenParen, "`(`").and_then(|()| inside(self));
        let parsed = parsed.and_then(|value| self.expect(TokenKind::CloseParen, "`)`").map(|()| value));
        if parsed.is_err() {
            let nesting =
                |kind| i64::from(kind == TokenKind::OpenParen) - i64::from(kind == TokenKind::CloseParen);
            let passed = &self.tokens[start as usize..self.at as usize];
            let mut depth: i64 = passed.iter().map(|token| nesting(token.kind)).sum();
            while !self.at_keyword_or_end() && !self.starts_a_line() {
                let kind = self.kind();
                self.advance();
                depth += nesting(kind);
                if kind == TokenKind::CloseParen && depth <= 0 {
                    break;
                }
            }
        }
        parsed
    }

    fn for_header(&mut self) {
        let keyword = self.advance();
        let has_key = self.ahead(2).kind == TokenKind::Comma && self.ahead(4).is(Name::IN);
        let is_for_in = has_key || self.ahead(2).is(Name::IN);
        let header = self
            .parenthesised(|parser| if is_for_in { parser.iteration(has_key) } else { parser.counting() });
        match header {
            Ok(parts) => {
                self.open_statement(if is_for_in { NodeKind::ForIn } else { NodeKind::For }, keyword, parts)
            }
            Err(_) => {
                let parts = [self.empty(), self.empty(), self.empty()];
                self.open_statement(NodeKind::For, keyword, parts);
            }
        }
    }

    fn iteration(&mut self, has_key: bool) -> Parsed<[NodeId; 3]> {
        let key = if has_key { self.name(NodeKind::Variable)? } else { self.empty() };
        self.at += TokenId::from(has_key);
        let value = self.name(NodeKind::Variable)?;
        self.advance();
        Ok([key, value, self.expression()?])
    }

    fn counting(&mut self) -> Parsed<[NodeId; 3]> {
        let start = self.optional_expression(TokenKind::Semicolon)?;
        self.expect(TokenKind::Semicolon, "`;`")?;
        let condition = self.optional_expression(TokenKind::Semicolon)?;
        self.expect(TokenKind::Semicolon, "`;`")?;
        Ok([start, condition, self.optional_expression(TokenKind::CloseParen)?])
    }
}
