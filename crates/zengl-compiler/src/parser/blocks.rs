//! Statements that hold blocks. A header opens one, and an end keyword closes the innermost of its kind.

use super::Parser;
use crate::tree::Parent;
use crate::{Diagnostic, NodeId, NodeKind, Span, TokenId, TokenKind};

/// Each statement that holds blocks, with its first and last keyword.
const OWNERS: [(NodeKind, &str, &str); 8] = [
    (NodeKind::If, "if", "endif"),
    (NodeKind::For, "for", "endfor"),
    (NodeKind::While, "while", "endwhile"),
    (NodeKind::Do, "do", "dowhile(...)"),
    (NodeKind::Switch, "switch", "endswitch"),
    (NodeKind::Try, "try", "endtry"),
    (NodeKind::Function, "fun", "endfun"),
    (NodeKind::Class, "class", "endclass"),
];

/// An index into [`OWNERS`]. Statements that one keyword closes count as one.
fn rank(kind: NodeKind) -> usize {
    let kind = match kind {
        NodeKind::ForIn => NodeKind::For,
        NodeKind::AnonymousFunction => NodeKind::Function,
        other => other,
    };
    OWNERS.iter().position(|owner| owner.0 == kind).expect("only these statements hold blocks")
}

struct Open {
    kind: NodeKind,
    statement: Parent,
    /// The branch, case, `catch` or `finally` that is being filled.
    part: Option<Parent>,
    /// Whether that part is an `else`, `default` or `finally`.
    is_last_part: bool,
    /// An `if` on the line of its `else`.
    else_if: Option<Span>,
    targets: Targets,
    /// The block that the statement stands in.
    outer: Parent,
}

/// What a `break` or `continue` would act on.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Target {
    #[default]
    None,
    Reachable,
    BeyondFinally,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Targets {
    pub of_break: Target,
    pub of_continue: Target,
}

/// The statements whose end has not come yet.
#[derive(Default)]
pub(super) struct OpenBlocks {
    stack: Vec<Open>,
    /// How many of each rank are open, so that no question needs a search.
    counts: [u32; OWNERS.len()],
    /// Whether they all stand in an anonymous function.
    pub is_anonymous: bool,
}

impl OpenBlocks {
    pub fn in_anonymous_function() -> Self {
        Self { is_anonymous: true, ..Self::default() }
    }

    pub fn innermost(&self) -> Option<NodeKind> {
        self.stack.last().map(|open| open.kind).or(self.is_anonymous.then_some(NodeKind::AnonymousFunction))
    }

    pub fn has_part(&self) -> bool {
        self.stack.last().is_some_and(|open| open.part.is_some())
    }

    fn has(&self, kind: NodeKind) -> bool {
        self.counts[rank(kind)] > 0
    }

    pub fn in_function(&self) -> bool {
        self.is_anonymous || self.has(NodeKind::Function)
    }

    pub fn targets(&self) -> Targets {
        self.stack.last().map(|open| open.targets).unwrap_or_default()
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
            TokenKind::Do | TokenKind::Try => {
                let kind = if self.kind() == TokenKind::Do { NodeKind::Do } else { NodeKind::Try };
                let keyword = self.advance();
                self.open_statement(kind, keyword, []);
            }
            TokenKind::Catch => self.divide(NodeKind::Try, NodeKind::Catch),
            TokenKind::Finally => self.divide(NodeKind::Try, NodeKind::Finally),
            TokenKind::EndTry => self.close(NodeKind::Try),
            TokenKind::Fun
                if !self.at_anonymous_function() || self.open.innermost() == Some(NodeKind::Class) =>
            {
                self.function_header()
            }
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
            Some(NodeKind::Switch) if !self.open.has_part() => {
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
        let mut targets = self.open.targets();
        if kind.is_loop() {
            targets.of_continue = Target::Reachable;
        }
        if kind.is_loop() || kind == NodeKind::Switch {
            targets.of_break = Target::Reachable;
        }
        self.open.stack.push(Open {
            kind,
            statement,
            part: None,
            is_last_part: false,
            else_if: None,
            targets,
            outer,
        });
    }

    /// Starts the part at the current keyword.
    fn open_part(&mut self, kind: NodeKind) {
        let (keyword, mut part) = (self.kind(), self.tree.open(kind, self.at));
        self.advance();
        let header = match keyword {
            TokenKind::Else | TokenKind::Finally => None,
            TokenKind::Catch => Some(self.caught_variable()),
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
        let is_else_if = keyword == TokenKind::Else && self.kind() == TokenKind::If && !self.starts_a_line();
        let else_if = is_else_if.then(|| self.token().span);
        let open = self.open.stack.last_mut().expect("the statement is open");
        open.else_if = else_if;
        (open.part, open.is_last_part) = (Some(part), header.is_none());
        if kind == NodeKind::Finally {
            for target in [&mut open.targets.of_break, &mut open.targets.of_continue] {
                if *target == Target::Reachable {
                    *target = Target::BeyondFinally;
                }
            }
        }
    }

    fn divide(&mut self, kind: NodeKind, part: NodeKind) {
        if !self.return_to(kind) {
            return;
        }
        let mut open = self.open.stack.pop().expect("the statement is open");
        if open.is_last_part {
            let last = match kind {
                NodeKind::If => "else",
                NodeKind::Try => "finally",
                _ => "default",
            };
            self.error(format!("`{last}` must come last"), &format!("move this part before the `{last}`"));
        } else if part == NodeKind::Catch && open.part.is_some() {
            self.error(
                "a `try` has only one `catch`",
                "tell errors apart inside it, and `throw e;` for the others",
            );
        }
        self.finish_block(&mut open);
        self.open.stack.push(open);
        self.open_part(part);
    }

    fn close(&mut self, kind: NodeKind) {
        if !self.return_to(kind) {
            return;
        }
        if kind == NodeKind::Try && !self.open.has_part() {
            let warning = Diagnostic::warning(self.token().span, "this `try` has no effect");
            self.diagnostics.push(warning.help("add `catch` or `finally` before the `endtry`"));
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
        if let Some(span) = open.else_if {
            error = error
                .related(span, "this opens another `if`, which takes an `endif` of its own")
                .help("write `elif` for `else if`");
        } else if self.kind() != TokenKind::End {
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
}
