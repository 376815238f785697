//! Refuses the mixtures of operators that a reader could take in two ways.

use zengl_bytecode::BinaryOperator;

use super::scanner::Scanner;
use crate::{Diagnostic, NodeId, NodeKind, Severity, Span, TokenId};

/// A longer operand is shown as a letter.
const LONGEST_SHOWN: u32 = 24;

/// The operator's level in zengl, and its rank within that level in C.
fn ranks(kind: NodeKind) -> Option<(u8, u8)> {
    use BinaryOperator::*;
    let NodeKind::Binary(operator) = kind else { return None };
    Some(match operator {
        Or => (0, 0),
        And => (0, 1),
        Equal | NotEqual => (1, 0),
        Less | LessEqual | Greater | GreaterEqual => (1, 1),
        BitOr => (2, 0),
        BitXor => (2, 1),
        BitAnd => (2, 2),
        ShiftLeft | ShiftRight => (2, 3),
        Add | AddAssign | Subtract | Multiply | Divide | Remainder => return None,
    })
}

impl Scanner<'_> {
    #[inline]
    pub fn check_grouping(&mut self, node: NodeId) {
        if let Some((level, rank)) = ranks(self.tree[node].kind)
            && let [left] = self.tree.parts(node)
            && ranks(self.tree[left].kind).is_some_and(|earlier| earlier.0 == level && earlier.1 < rank)
        {
            self.ambiguous(node, left, "zengl would group these from the left, and C from the right");
        }
    }

    pub fn check_coalesce(&mut self, node: NodeId) {
        let is_binary = |&side: &NodeId| matches!(self.tree[side].kind, NodeKind::Binary(_));
        if let Some(inner) = self.tree.children(node).find(is_binary) {
            self.ambiguous(node, inner, "`??` has no rank among the other operators");
        }
    }

    /// Reports the operator `outer`, and `inner` which is one of its operands.
    #[cold]
    fn ambiguous(&mut self, outer: NodeId, inner: NodeId, why: &str) {
        let (tree, tokens, sources) = (self.tree, self.tokens, self.sources);
        self.diagnostics.push_with(Severity::Error, || {
            let (first, second) =
                (tree[outer].token.min(tree[inner].token), tree[outer].token.max(tree[inner].token));
            let shown = |from: TokenId, to: TokenId, letter| {
                let span = Span { start: tokens[from].span.start, end: tokens[to].span.end };
                let is_short = span.end.checked_sub(span.start).is_some_and(|length| length <= LONGEST_SHOWN)
                    && sources.index_at(span.start) == sources.index_at(span.end);
                is_short.then(|| sources.text(span)).filter(|text| !text.contains('\n')).unwrap_or(letter)
            };
            let a = shown(tree.first_token(outer), first - 1, "a");
            let (b, c) = (shown(first + 1, second - 1, "b"), shown(second + 1, tree[outer].last_token, "c"));
            let (one, two) = (sources.text(tokens[first].span), sources.text(tokens[second].span));
            Diagnostic::error(tokens[second].span, format!("`{one}` before `{two}` needs parentheses"))
                .label(why)
                .help(format!("write `({a} {one} {b}) {two} {c}` or `{a} {one} ({b} {two} {c})`"))
        });
    }
}
