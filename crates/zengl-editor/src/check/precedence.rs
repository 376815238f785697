//! Operators that share a level here, in a mixture that C would read differently.

use zengl_bytecode::BinaryOperator;
use zengl_compiler::{Diagnostic, Event, NodeKind, Syntax};

/// The operator's level in zengl, and its rank within that level in C.
fn ranks(operator: BinaryOperator) -> Option<(&'static str, u8)> {
    Some(match operator {
        BinaryOperator::Or => ("`&&` and `||`", 0),
        BinaryOperator::And => ("`&&` and `||`", 1),
        BinaryOperator::BitOr => ("all bit operators", 0),
        BinaryOperator::BitXor => ("all bit operators", 1),
        BinaryOperator::BitAnd => ("all bit operators", 2),
        BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight => ("all bit operators", 3),
        _ => return None,
    })
}

pub(super) fn check(syntax: &Syntax, warnings: &mut Vec<Diagnostic>) {
    let ranks_of =
        |node| if let NodeKind::Binary(operator) = syntax.tree[node].kind { ranks(operator) } else { None };
    for event in syntax.tree.walk() {
        if let Event::Enter(node) = event
            && let Some((level, rank)) = ranks_of(node)
            && let [left] = syntax.tree.parts(node)
            && ranks_of(left).is_some_and(|earlier| earlier.0 == level && earlier.1 < rank)
        {
            let (first, second) = (syntax.text(left), syntax.text(node));
            warnings.push(
                Diagnostic::warning(
                    syntax.token(node).span,
                    format!("`{first}` is applied before `{second}`, unlike in C"),
                )
                .label(format!("{level} share one level, and group from the left"))
                .help(format!("write `(a {first} b) {second} c` or `a {first} (b {second} c)`")),
            );
        }
    }
}
