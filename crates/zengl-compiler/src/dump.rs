//! The tokens, tree and symbols as text, for `--emit` and the explorer.

use std::fmt::{self, Display, Write};

use zengl_bytecode::listing::quoted;
use zengl_bytecode::{Constant, MemberKind, Program, Variable};

use crate::symbols::{Item, StructMember};
use crate::{Analysis, Event, Locator, Name, NodeId, NodeKind, Syntax, Token, TokenId, TokenKind};

/// Deeper nodes show their depth as a number, so that the output stays in proportion to the script.
const DEEPEST_INDENT: usize = 40;

/// `line:column`, after the file's name if that is not the main script.
fn place(syntax: &Syntax, locator: &mut Locator, token: TokenId) -> String {
    let position = locator.position(syntax.tokens[token].span.start);
    let file = syntax.sources.files()[position.file as usize].path.display();
    let prefix = if position.file == 0 { String::new() } else { format!("{file}:") };
    format!("{prefix}{}:{}", position.line, position.column)
}

impl Syntax {
    /// One token a line, as the parser receives them.
    pub fn token_dump(&self) -> impl Display {
        fmt::from_fn(move |f| {
            let mut locator = Locator::new(&self.sources);
            for (&token, id) in self.tokens.list.iter().zip(0..) {
                let kind = match token.kind {
                    TokenKind::End => break,
                    TokenKind::Name => "name",
                    TokenKind::String | TokenKind::FormatText | TokenKind::FormatDirective => "string",
                    TokenKind::Invalid => "invalid",
                    kind if kind.is_keyword() => "keyword",
                    kind if kind.is_literal() => "number",
                    _ => "symbol",
                };
                writeln!(f, "{:<8} {kind:<8} {}", place(self, &mut locator, id), self.shown(token))?;
            }
            Ok(())
        })
    }

    /// A literal's value, or any other token's text.
    pub fn shown(&self, token: Token) -> String {
        let is_text = matches!(token.kind, TokenKind::FormatText | TokenKind::FormatDirective);
        match (is_text || token.kind.is_literal()).then(|| self.tokens.value(token)) {
            Some(Constant::String(bytes)) => quoted(bytes),
            Some(Constant::Float(value)) => format!("{value:?}"),
            Some(Constant::Integer(value)) if token.kind == TokenKind::Number => value.to_string(),
            Some(Constant::Bool(value)) => value.to_string(),
            Some(Constant::Null) => "null".to_owned(),
            _ => self.sources.text(token.span).to_owned(),
        }
    }

    /// A node's kind, and its token where that adds something: `Binary +`, `While`.
    pub fn node_title(&self, node: NodeId) -> String {
        use NodeKind::*;
        let kind = self.tree[node].kind;
        let name = match kind {
            Step(step) if step.gives_old_value() => "Postfix".to_owned(),
            Step(_) => "Prefix".to_owned(),
            Binary(_) => "Binary".to_owned(),
            Update(_) => "Update".to_owned(),
            _ => format!("{kind:?}"),
        };
        match kind {
            Word | Declare | Branch | Case | Parameter | MemberName | Literal | Variable | Step(_)
            | Binary(_) | Update(_) | Call | MethodCall | Field | Instance | Text => {
                format!("{name} {}", self.shown(self.token(node)))
            }
            _ => name,
        }
    }

    /// One node a line, indented below its parent.
    pub fn tree_dump(&self) -> impl Display {
        fmt::from_fn(move |f| {
            let (mut locator, mut depth) = (Locator::new(&self.sources), 0);
            for event in self.tree.walk() {
                let Event::Enter(node) = event else {
                    depth -= 1;
                    continue;
                };
                let indent = depth.min(DEEPEST_INDENT) * 2;
                write!(f, "{:<8} {:indent$}", place(self, &mut locator, self.tree[node].token), "")?;
                if depth > DEEPEST_INDENT {
                    write!(f, "[{depth}] ")?;
                }
                writeln!(f, "{}", self.node_title(node))?;
                depth += 1;
            }
            Ok(())
        })
    }
}

/// One row of the symbol table.
#[derive(Clone, Debug)]
pub struct SymbolRow {
    /// Whether it belongs to the function, class or struct above it.
    pub is_inner: bool,
    /// `global`, `function`, `parameter` and so on.
    pub kind: &'static str,
    /// Its name.
    pub name: String,
    /// Its address, id, slot or layout.
    pub detail: String,
    /// Where it is defined or first mentioned.
    pub token: TokenId,
}

impl Analysis {
    /// Globals, functions with their variables, classes with their fields, and structs with their members.
    pub fn symbol_rows(&self, program: &Program) -> Vec<SymbolRow> {
        let (symbols, names, tree) = (&self.symbols, &self.syntax.tokens.names, &self.syntax.tree);
        let row = |is_inner, kind, name: Name, detail, token| SymbolRow {
            is_inner,
            kind,
            name: names[name].to_owned(),
            detail,
            token,
        };
        let variable_row = |variable: &crate::symbols::VariableSymbol| {
            row(
                variable.function.is_some(),
                variable.kind(),
                variable.name,
                variable.place.to_string(),
                variable.token,
            )
        };
        let globals = symbols.variables.iter().filter(|variable| variable.function.is_none());
        let mut rows: Vec<_> = globals.map(variable_row).collect();
        for (id, code) in symbols.functions_in_code_order().zip(&program.functions) {
            let function = &symbols.functions[id as usize];
            let (detail, token) = (format!("id {id}, entry {}", code.entry), function.name_token(tree));
            rows.push(SymbolRow {
                is_inner: false,
                kind: "function",
                name: code.name.clone(),
                detail,
                token,
            });
            rows.extend(symbols.variables_of(id).map(variable_row));
            for (&captured, index) in function.captures.iter().zip(0..) {
                let variable = &symbols.variables[captured as usize];
                let detail = format!(
                    "{}, {}",
                    Variable::Capture(index),
                    if variable.is_shared { "shared" } else { "by value" }
                );
                rows.push(row(true, "capture", variable.name, detail, variable.token));
            }
        }
        for (&name, class) in &symbols.classes {
            rows.push(row(
                false,
                "class",
                name,
                format!("{} slots", class.fields.len()),
                tree[class.node].token + 1,
            ));
            for (slot, (&name, field)) in class.fields.iter().enumerate() {
                rows.push(row(true, "field", name, format!("slot {slot}"), field.token));
            }
        }
        for (&name, layout) in &symbols.structs {
            let detail = format!("{} bytes, aligned to {}", layout.size, layout.alignment);
            rows.push(row(false, "struct", name, detail, tree[layout.node].token + 1));
            for (&name, member) in &layout.members {
                rows.push(row(true, "member", name, self.member_detail(member), member.token));
            }
        }
        rows
    }

    /// A member's type and offset, as in `int32[4] at 8`.
    pub fn member_detail(&self, member: &StructMember) -> String {
        let mut text = match member.item {
            Item::Scalar(scalar) => MemberKind::Scalar(scalar).to_string(),
            Item::Address => MemberKind::Address.to_string(),
            Item::Struct(inner) => {
                self.syntax.tokens.names[self.symbols.structs.keys()[inner as usize]].to_owned()
            }
        };
        text.extend(member.length.map(|length| format!("[{length}]")));
        format!("{text} at {}", member.offset)
    }

    /// The symbol table, one row a line.
    pub fn symbol_dump(&self, program: &Program) -> String {
        let (mut locator, mut text) = (Locator::new(&self.syntax.sources), String::new());
        for row in self.symbol_rows(program) {
            let title = format!("{}{} {}", if row.is_inner { "  " } else { "" }, row.kind, row.name);
            let place = place(&self.syntax, &mut locator, row.token);
            writeln!(text, "{place:<8} {title:<28} {}", row.detail).expect("writing to a string cannot fail");
        }
        text
    }
}
