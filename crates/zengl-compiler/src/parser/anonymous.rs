//! Anonymous functions.
//!
//! The statements of a `fun(...) ... endfun` stand inside an expression. So that neither has to wait for the
//! other, the expression leaps to the `endfun`, and the statements are parsed later from a work list.

use super::blocks::OpenBlocks;
use super::expressions::{Pending, Progress};
use super::{Parsed, Parser, Reported};
use crate::tree::Parent;
use crate::{Diagnostic, NodeKind, Token, TokenId, TokenKind};

#[derive(Default)]
pub(super) struct Bodies {
    /// Each `fun` with its `endfun`, or else with the end of the script. Found when first needed.
    ends: Vec<(TokenId, TokenId)>,
    /// The functions that have no children yet.
    unparsed: Vec<Parent>,
}

fn pair_ends(tokens: &[Token]) -> Vec<(TokenId, TokenId)> {
    let (mut pairs, mut open) = (Vec::new(), Vec::new());
    for (token, id) in tokens.iter().zip(0..) {
        if token.kind == TokenKind::Fun {
            open.push(pairs.len());
            pairs.push((id, tokens.len() as TokenId - 1));
        } else if token.kind == TokenKind::EndFun
            && let Some(pair) = open.pop()
        {
            pairs[pair].1 = id;
        }
    }
    pairs
}

impl Parser<'_> {
    #[inline]
    pub(super) fn at_anonymous_function(&self) -> bool {
        self.kind() == TokenKind::Fun && self.ahead(1).kind == TokenKind::OpenParen
    }

    /// Where the function that starts at the current token ends.
    pub(super) fn end_of_function(&mut self) -> TokenId {
        let ends = &mut self.bodies.ends;
        if ends.is_empty() {
            *ends = pair_ends(self.all_tokens);
        }
        ends[ends.partition_point(|pair| pair.0 < self.at)].1
    }

    pub(super) fn anonymous_function(&mut self) -> Parsed {
        let (function, keyword) = (self.tree.open(NodeKind::AnonymousFunction, self.at), self.token());
        self.at = self.end_of_function();
        if !self.eat(TokenKind::EndFun) {
            let error = Diagnostic::error(keyword.span, "this `fun` is never closed");
            self.diagnostics.push(error.help("end it with `endfun`").awaiting_more(true));
            return Err(Reported);
        }
        self.bodies.unparsed.push(function);
        Ok(self.finish(function))
    }

    pub(super) fn anonymous_bodies(&mut self) {
        let mut next = 0;
        while let Some(&(mut function)) = self.bodies.unparsed.get(next) {
            next += 1;
            let node = self.tree[function.node];
            (self.at, self.tokens) = (node.token + 1, &self.all_tokens[..=node.last_token as usize]);
            self.open = OpenBlocks::in_anonymous_function();
            for parameter in self.parameters() {
                self.tree.append(&mut function, parameter);
            }
            self.block = self.tree.open(NodeKind::Block, self.at - 1);
            let body = self.statements();
            self.tree.append(&mut function, body);
        }
    }

    /// Whether the current `(` starts the parameters of an arrow.
    #[inline]
    pub(super) fn at_arrow_parameters(&self) -> bool {
        let mut close = 1;
        while self.ahead(close).kind == TokenKind::Name && self.ahead(close + 1).kind == TokenKind::Comma {
            close += 2;
        }
        close += usize::from(self.ahead(close).kind == TokenKind::Name);
        self.ahead(close).kind == TokenKind::CloseParen && self.ahead(close + 1).kind == TokenKind::FatArrow
    }

    /// Reads the parameters, which are known to be there, and the `=>`.
    pub(super) fn arrow_function(&mut self) -> Progress {
        let mut function = self.tree.open(NodeKind::ArrowFunction, self.at);
        while !self.eat(TokenKind::FatArrow) {
            if self.kind() == TokenKind::Name {
                let parameter = self.leaf(NodeKind::Parameter);
                self.tree.append(&mut function, parameter);
            } else {
                self.advance();
            }
        }
        self.pending.push(Pending::ArrowBody(function));
        Ok(None)
    }
}
