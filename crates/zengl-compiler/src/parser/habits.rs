//! Recognises, at a syntax error, what another language would have accepted, and says how zengl writes it.

use zengl_bytecode::BinaryOperator::{Equal, Multiply, NotEqual};

use super::Parser;
use crate::TokenKind::*;

impl Parser<'_> {
    /// Help for an error at the current token.
    pub(super) fn habit(&self) -> Option<&'static str> {
        let before = |distance: u32| self.at.checked_sub(distance).map(|id| self.tokens[id as usize]);
        let [earlier, previous] = [2, 1].map(|distance| before(distance).map_or(End, |token| token.kind));
        let word = |distance| {
            before(distance).filter(|token| token.kind == Name).map(|token| self.sources.text(token.span))
        };
        Some(match (word(1), word(0)) {
            (_, Some("and")) => "write `&&`",
            (_, Some("or")) => "write `||`",
            (Some("not"), _) => "write `!`",
            (Some("new"), Some(_)) if earlier == Throw => "throw a text, or a map such as `{message: 'why'}`",
            (Some("new"), Some(_)) => "there is no `new`: make an instance as `Point{x: 1, y: 2}`",
            (Some("lambda"), _) => "write a function as `x => x + 1`, or as `fun(x) ... endfun`",
            (Some("end"), _) => "each block has its own end: `endif`, `endfor`, `endfun`, `endtry` and so on",
            (Some(_), _) if earlier == Catch => "put the variable in parentheses: `catch(e)`",
            (_, Some("of" | "as")) => "write `for(value in list)` or `for(key, value in map)`",
            (_, Some("in")) if previous == CloseBracket && self.recent().any(|token| token.kind == For) => {
                "name the element, and unpack it in the body: `for(pair in pairs) [a, b] = pair;`"
            }
            (_, Some("in")) => {
                "`in` belongs to `for`; test with `listContains(list, x)` or `map[key] != null`"
            }
            _ => match (previous, self.kind()) {
                (If | Elif | For | While | Switch | DoWhile, kind) if kind != OpenParen && kind != Assign => {
                    "put the header in parentheses: `if(a > 1)`, `for(x in list)`"
                }
                (Throw, Semicolon) => "to pass an error on, write `catch(e) ... throw e;`",
                (Question, Dot) => "write `.` alone: a field of null is null",
                (_, Dot) if self.ahead(1).kind == Dot => {
                    "there is no `..` or `...`; see `listRange` and `listConcat`"
                }
                (Operator(Equal | NotEqual), Assign) => "compare with `==` or `!=`",
                (Operator(Multiply), Operator(Multiply)) => "write `pow(x, y)`, of the module `math`",
                (CloseParen, _) if self.follows_function_header() => "a function starts with `fun`",
                _ => return None,
            },
        })
    }

    /// The tokens of the statement so far, from the last, as far as it is worth looking.
    fn recent(&self) -> impl Iterator<Item = crate::Token> {
        self.tokens[..self.at as usize]
            .iter()
            .rev()
            .take(32)
            .take_while(|token| token.kind != Semicolon)
            .copied()
    }

    fn follows_function_header(&self) -> bool {
        let name = self.recent().skip_while(|token| token.kind != OpenParen).nth(1);
        name.is_some_and(|name| matches!(self.sources.text(name.span), "function" | "func" | "fn"))
    }
}
