//! Works out the table of a `switch`.

use std::cmp::Ordering;

use zengl_bytecode::Constant;

use super::scanner::Scanner;
use super::{Cases, Meaning};
use crate::{Diagnostic, NodeId, NodeKind, TokenKind};

impl Scanner<'_> {
    pub fn switch(&mut self, switch: NodeId) {
        let mut cases: Vec<(NodeId, Constant, u32)> = (self.tree.children(switch).skip(1).zip(0..))
            .filter(|&(case, _)| self.token(case).kind == TokenKind::Case)
            .filter_map(|(case, position)| {
                let [constant] = self.tree.parts(case);
                let is_parsed = self.tree[constant].kind != NodeKind::Empty;
                is_parsed
                    .then(|| (constant, crate::constant_value(self.tokens, self.tree, constant), position))
            })
            .collect();
        let nulls: Vec<_> = cases.extract_if(.., |case| case.1 == Constant::Null).collect();
        for pair in nulls.windows(2) {
            self.repeated_case(pair[1].0, pair[0].0, "remove one of them");
        }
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
            self.repeated_case(
                second.0,
                first.0,
                if first.1 == second.1 { "remove one of them" } else { why },
            );
        }
        let sorted = sorted.into_iter().map(|(value, case)| (value, case.2)).collect();
        self.set(switch, Meaning::Switch(self.symbols.switches.len() as u32));
        self.symbols.switches.push(Cases { by_text, sorted, null: nulls.first().map(|case| case.2) });
    }

    fn repeated_case(&mut self, case: NodeId, first: NodeId, help: &str) {
        let error = Diagnostic::error(self.span(case), "this case is there twice");
        self.diagnostics.push(error.related(self.span(first), "an equal case").help(help));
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
        Constant::Bool(value) => Some(i64::from(*value)),
        Constant::Null => Some(0),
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
        Constant::Bool(value) => u8::from(*value).to_string(),
        Constant::Null => "0".to_owned(),
    };
    Constant::String(text.into_bytes().into())
}

/// A finite float as `print` shows it: its shortest digits, rounded to 16, in the layout of C's `%.16g`.
fn float_text(value: f64) -> String {
    let shortest = format!("{value:e}");
    let digit_count = shortest.bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).count();
    let scientific = if digit_count <= 16 { shortest } else { format!("{value:.15e}") };
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let (sign, digits) = (if value.is_sign_negative() { "-" } else { "" }, mantissa.replace(['-', '.'], ""));
    let with_point = |digits: &str, whole: usize| {
        let padded = format!("{digits:0<whole$}");
        let text = format!("{sign}{}.{}", &padded[..whole], padded[whole..].trim_end_matches('0'));
        text.trim_end_matches('.').to_owned()
    };
    match exponent.parse().unwrap_or(0i32) {
        exponent @ -4..0 => with_point(&("0".repeat(-exponent as usize) + &digits), 1),
        exponent @ 0..16 => with_point(&digits, exponent as usize + 1),
        exponent => format!("{}e{exponent:+03}", with_point(&digits, 1)),
    }
}

#[test]
fn floats_become_the_text_that_print_shows() {
    let floats = [9.7, 0.1 + 0.2, -1500.0, 0.0, 0.00012, 1.5e-5, 1e15, 1e16, 1.0 / 3.0];
    let texts = "9.7 0.3 -1500 0 0.00012 1.5e-05 1000000000000000 1e+16 0.3333333333333333";
    assert_eq!(floats.map(float_text).join(" "), texts);
}
