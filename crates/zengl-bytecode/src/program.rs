//! A whole compiled script.

use crate::{Address, Class, Instruction, Member};

/// Code with its constants, names and source positions. Nothing in it is believed until it is verified.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// The instructions; the top level starts at 0.
    pub code: Vec<Instruction>,
    /// The literals that the code mentions.
    pub constants: Vec<Constant>,
    /// The struct members that the code mentions.
    pub members: Vec<Member>,
    /// The script's classes.
    pub classes: Vec<Class>,
    /// The name of each global, `""` if it has none. Its length is the number of globals.
    pub globals: Vec<String>,
    /// The names of functions and their variables, in order of entry. A function need not have any.
    pub functions: Vec<FunctionNames>,
    /// Source files, relative to the main script's folder. The main script is first.
    pub files: Vec<String>,
    /// In order of address. An entry holds until the next one.
    pub lines: Vec<LineEntry>,
}

impl Program {
    /// Where in the source the instruction at `address` comes from.
    pub fn line_at(&self, address: Address) -> Option<LineEntry> {
        let after = self.lines.partition_point(|entry| entry.address <= address);
        self.lines[..after].last().copied()
    }

    /// The names of the function whose `FUNARG` is at `entry`.
    pub fn function_at(&self, entry: Address) -> Option<&FunctionNames> {
        let index = self.functions.binary_search_by_key(&entry, |function| function.entry).ok()?;
        Some(&self.functions[index])
    }
}

/// An index into [`Program::constants`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstantId(pub u32);

/// A literal.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// A 64-bit integer.
    Integer(i64),
    /// A double.
    Float(f64),
    /// Any bytes.
    String(Box<[u8]>),
    /// `true` or `false`.
    Bool(bool),
    /// `null`.
    Null,
}

impl Constant {
    /// The constant that `word` spells, in source and in listings.
    pub fn named(word: &str) -> Option<Self> {
        match word {
            "true" => Some(Self::Bool(true)),
            "false" => Some(Self::Bool(false)),
            "null" => Some(Self::Null),
            _ => None,
        }
    }
}

/// What the source called a function and its variables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionNames {
    /// The address of its `FUNARG`.
    pub entry: Address,
    /// `function`, `Class.function` for a method, or [`Self::ANONYMOUS`].
    pub name: String,
    /// The parameters, the locals and the captures, separated by spaces. One string loads faster than many.
    pub variables: String,
}

impl FunctionNames {
    /// The name of every anonymous function.
    pub const ANONYMOUS: &str = "<fun>";
}

/// The source position of a run of instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineEntry {
    /// The first instruction of the run.
    pub address: Address,
    /// An index into [`Program::files`].
    pub file: u32,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
}
