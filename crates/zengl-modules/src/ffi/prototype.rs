//! Reads the prototype of a C function, as a manual page or a header has it.

use std::ffi::{c_char, c_long};

use zengl_vm::module::CType;

use super::abi::{Layout, Slot};

#[derive(Clone, Copy)]
pub struct Parameter {
    pub kind: CType,
    /// What it points to, if that is a scalar or a pointer.
    pub target: Option<CType>,
    pub slot: Slot,
}

pub struct Prototype {
    /// Empty if it has none.
    pub name: String,
    /// `None` is `void`.
    pub result: Option<CType>,
    pub parameters: Vec<Parameter>,
    pub is_variadic: bool,
    /// After the parameters.
    pub layout: Layout,
}

const OPAQUE: CType = CType::Pointer { to_const: false, is_text: false };
const LONG: u32 = c_long::BITS;

const IGNORED: &str = "extern static inline register volatile restrict __restrict __restrict__ _Nullable _Nonnull _Noreturn noreturn";
const KEYWORDS: &str = "void bool _Bool char short int long signed unsigned float double";

/// The common `_t` types, and SDL's.
const NAMED: &[(&str, CType)] = &[
    ("size_t", CType::Size),
    ("int8_t Sint8", CType::Signed { bits: 8 }),
    ("int16_t Sint16", CType::Signed { bits: 16 }),
    ("int32_t Sint32 pid_t key_t clockid_t wchar_t", CType::Signed { bits: 32 }),
    ("int64_t Sint64 intmax_t off64_t loff_t", CType::Signed { bits: 64 }),
    ("ssize_t ptrdiff_t intptr_t time_t", CType::Signed { bits: usize::BITS }),
    ("off_t clock_t suseconds_t", CType::Signed { bits: LONG }),
    ("uint8_t Uint8", CType::Unsigned { bits: 8 }),
    ("uint16_t Uint16 char16_t in_port_t", CType::Unsigned { bits: 16 }),
    (
        "uint32_t Uint32 char32_t uid_t gid_t id_t mode_t socklen_t useconds_t in_addr_t wint_t",
        CType::Unsigned { bits: 32 },
    ),
    ("uint64_t Uint64 uintmax_t dev_t ino_t", CType::Unsigned { bits: 64 }),
    ("uintptr_t nfds_t pthread_t", CType::Unsigned { bits: usize::BITS }),
];

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

impl Prototype {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut tokens = tokens(text)?;
        tokens.pop_if(|last| *last == ";");
        let open = opening_of_last(&tokens)
            .ok_or("it must end in a list of parameters, as `int abs(int n)` does")?;
        let (mut head, list) = (tokens[..open].to_vec(), &tokens[open + 1..tokens.len() - 1]);
        // As for a pointer to such a function: `int (*compare)(...)`.
        if let Some(inner) = opening_of_last(&head) {
            let name = match head.split_off(inner)[..] {
                ["(", "*", ")"] => None,
                ["(", "*", name, ")"] => Some(name),
                _ => return Err("write `void *` for a result that is a function pointer".into()),
            };
            head.extend(name);
        }
        let Declaration { kind: result, name, .. } = Declaration::parse(&head)?;
        let mut prototype = Self {
            name: name.into(),
            result,
            parameters: Vec::new(),
            is_variadic: false,
            layout: Layout::default(),
        };
        let mut depth = 0;
        let is_separator = |token: &&str| {
            depth += i32::from(matches!(*token, "(" | "[")) - i32::from(matches!(*token, ")" | "]"));
            depth == 0 && *token == ","
        };
        if !matches!(list, [] | ["void"]) {
            list.split(is_separator).try_for_each(|parameter| prototype.add(parameter))?;
        }
        Ok(prototype)
    }

    fn add(&mut self, tokens: &[&str]) -> Result<(), String> {
        if std::mem::replace(&mut self.is_variadic, tokens == ["..."]) {
            return Err("`...` must come last".into());
        }
        if !self.is_variadic {
            let Declaration { kind, target, .. } = Declaration::parse(tokens)?;
            let kind = kind.ok_or("a parameter cannot be `void`")?;
            let slot = self.layout.next(kind).ok_or("it has too many parameters")?;
            self.parameters.push(Parameter { kind, target, slot });
        }
        Ok(())
    }
}

/// A type, and perhaps a name.
struct Declaration<'t> {
    kind: Option<CType>,
    target: Option<CType>,
    name: &'t str,
}

impl<'t> Declaration<'t> {
    fn parse(tokens: &[&'t str]) -> Result<Self, String> {
        if tokens.ends_with(&[")"]) {
            return Ok(Self { kind: Some(OPAQUE), target: None, name: "" });
        }
        let (specifiers, rest) = tokens.split_at(tokens.iter().take_while(|token| is_name(token)).count());
        let mut words: Vec<&str> = specifiers.iter().copied().filter(|&word| word != "const").collect();
        let ends_in_name = match words[..] {
            _ if rest.starts_with(&["*"]) => false,
            [.., before, last] => !is_among(KEYWORDS, last) && !is_among("struct union enum", before),
            _ => false,
        };
        let mut name = words.pop_if(|_| ends_in_name).unwrap_or_default();
        // Whether each level is `const`, from the innermost to the parameter itself.
        let mut levels = vec![specifiers.contains(&"const")];
        for (position, &token) in rest.iter().enumerate() {
            match (token, levels.last_mut()) {
                ("*", _) => levels.push(false),
                ("const", Some(level)) => *level = true,
                ("[", _) if rest[position..].ends_with(&["]"]) => {
                    levels.push(false);
                    break;
                }
                _ if is_name(token) && name.is_empty() => name = token,
                _ => return Err(format!("`{token}` is out of place")),
            }
        }
        let pointer = |depth: usize| CType::Pointer {
            to_const: levels[depth - 1],
            is_text: depth == 1 && levels[0] && words == ["char"],
        };
        Ok(match levels.len() - 1 {
            _ if words.is_empty() => return Err("a type is missing".into()),
            0 => Self { kind: scalar(&words)?, target: None, name },
            1 => Self { kind: Some(pointer(1)), target: scalar(&words).unwrap_or_default(), name },
            depth => Self { kind: Some(pointer(depth)), target: Some(pointer(depth - 1)), name },
        })
    }
}

/// `None` is `void`.
fn scalar(words: &[&str]) -> Result<Option<CType>, String> {
    let (is_unsigned, has_sign) =
        (words.contains(&"unsigned"), words.iter().any(|word| is_among("signed unsigned", word)));
    let integer = |bits| if is_unsigned { CType::Unsigned { bits } } else { CType::Signed { bits } };
    let sizes: Vec<&str> =
        words.iter().copied().filter(|word| !is_among("signed unsigned int", word)).collect();
    Ok(Some(match (words, &sizes[..]) {
        (["void"], _) => return Ok(None),
        (["bool" | "_Bool"], _) => CType::Bool,
        (["float"], _) => CType::Float,
        (["double"], _) => CType::Double,
        (["enum", _], _) | (_, []) => integer(32),
        (_, ["char"]) if !has_sign && c_char::MIN == 0 => CType::Unsigned { bits: 8 },
        (_, ["char"]) => integer(8),
        (_, ["short"]) => integer(16),
        (_, ["long"]) => integer(LONG),
        (_, ["long", "long"]) => integer(64),
        ([word], _) if let Some(&(_, named)) = NAMED.iter().find(|(names, _)| is_among(names, word)) => named,
        ([kind @ ("struct" | "union"), ..], _) => {
            return Err(format!("a {kind} cannot be passed by value, only by a pointer"));
        }
        _ => {
            let name = words.join(" ");
            return Err(format!(
                "`{name}` is no known scalar type; write what it stands for, since a struct cannot be passed by value"
            ));
        }
    }))
}

/// Where the parenthesis opens that the last token closes.
fn opening_of_last(tokens: &[&str]) -> Option<usize> {
    let mut depth = 0;
    tokens.ends_with(&[")"]).then_some(())?;
    tokens.iter().rposition(|&token| {
        depth += i32::from(token == ")") - i32::from(token == "(");
        depth == 0
    })
}

/// Words and marks, without comments, attributes and the words that change nothing.
fn tokens(mut text: &str) -> Result<Vec<&str>, String> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start();
        let Some(first) = text.chars().next() else { return Ok(tokens) };
        let skipped =
            [("/*", "*/"), ("//", "\n"), ("[[", "]]")].into_iter().find(|(start, _)| text.starts_with(start));
        if let Some((start, end)) = skipped {
            let rest = text[2..].split_once(end).map(|(_, rest)| rest).or((start == "//").then_some(""));
            text = rest.ok_or_else(|| format!("`{start}` is not closed"))?;
            continue;
        }
        let word = text
            .find(|character: char| !character.is_ascii_alphanumeric() && character != '_')
            .unwrap_or(text.len());
        let (token, rest) =
            text.split_at(if text.starts_with("...") { 3 } else { word.max(first.len_utf8()) });
        tokens.extend((!is_among(IGNORED, token)).then_some(token));
        text = rest;
    }
}
