//! Works out the table of a `switch`.

use std::cmp::Ordering;

use zengl_bytecode::Constant;

use super::scanner::Scanner;
use super::{Cases, Meaning};
use crate::{Diagnostic, NodeId, NodeKind, TokenKind};

impl Scanner<'_> {
    pub fn switch(&mut self, switch: NodeId) {
        let cases: Vec<(NodeId, Constant, u32)> = (self.tree.children(switch).skip(1).zip(0..))
            .filter(|&(case, _)| self.token(case).kind == TokenKind::Case)
            .filter_map(|(case, position)| {
                let [constant] = self.tree.parts(case);
                let is_parsed = self.tree[constant].kind != NodeKind::Empty;
                is_parsed
                    .then(|| (constant, crate::constant_value(self.tokens, self.tree, constant), position))
            })
            .collect();
        let integers: Option<Vec<_>> =
            cases.iter().map(|case| as_integer(&case.1).map(Constant::Integer)).collect();
        let by_text = integers.is_none();
        let values = integers.unwrap_or_else(|| cases.iter().map(|case| as_text(&case.1)).collect());
        let mut sorted: Vec<_> = values.into_iter().zip(&cases).collect();
        sorted.sort_by(|a, b| compare(&a.0, &b.0));
        for pair in sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            let (first, second) = (pair[0].1, pair[1].1);
            let why =
                if by_text { "these cases are compared as text" } else { "cases are compared as integers" };
            self.diagnostics.push(
                Diagnostic::error(self.span(second.0), "this case is there twice")
                    .related(self.span(first.0), "an equal case")
                    .help(if first.1 == second.1 { "remove one of them" } else { why }),
            );
        }
        let sorted = sorted.into_iter().map(|(value, case)| (value, case.2)).collect();
        self.set(switch, Meaning::Switch(self.symbols.switches.len() as u32));
        self.symbols.switches.push(Cases { by_text, sorted });
    }
}

fn compare(a: &Constant, b: &Constant) -> Ordering {
    match (a, b) {
        (Constant::Integer(a), Constant::Integer(b)) => a.cmp(b),
        (Constant::String(a), Constant::String(b)) => a.cmp(b),
        _ => unreachable!("the cases of one switch are of one kind"),
    }
}

/// `None` for a string that is not a plain decimal number.
fn as_integer(case: &Constant) -> Option<i64> {
    match case {
        Constant::Integer(value) => Some(*value),
        Constant::Float(value) => Some(*value as i64),
        Constant::String(bytes) => {
            let text = std::str::from_utf8(bytes).ok()?;
            let mut parts = text.strip_prefix(['+', '-']).unwrap_or(text).splitn(2, '.');
            let is_number =
                parts.all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()));
            is_number
                .then(|| text.parse().ok().or_else(|| text.parse::<f64>().ok().map(|value| value as i64)))?
        }
    }
}

fn as_text(case: &Constant) -> Constant {
    let text = match case {
        Constant::String(_) => return case.clone(),
        Constant::Integer(value) => value.to_string(),
        Constant::Float(value) => float_text(*value),
    };
    Constant::String(text.into_bytes().into())
}

/// A finite float as `print` shows it: C's `%.16g`.
fn float_text(value: f64) -> String {
    let trimmed = |digits: &str| {
        (if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits })
            .to_owned()
    };
    let scientific = format!("{value:.15e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    match exponent.parse().unwrap_or(0i32) {
        exponent @ -4..16 => trimmed(&format!("{value:.*}", (15 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trimmed(digits)),
    }
}
