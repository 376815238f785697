//! Reads a listing, printed or written by hand.

use std::fmt;

use super::words::{Word, Words, split};
use crate::operand::{integer, text};
use crate::{
    Address, Class, FORMS, FunctionNames, Instruction, LineEntry, PoolBuilder, Program, Variable, Verified,
    verify,
};

/// What is wrong with a listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListingError {
    /// Counted from 1.
    pub line: usize,
    /// The fault, and what was expected.
    pub message: String,
}

impl fmt::Display for ListingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ListingError {}

/// The verified program that `listing` describes.
pub fn assemble(listing: &str) -> Result<Verified, ListingError> {
    // A printed listing names every global, so this bound stops only a slip from filling the memory.
    let mut reader = Reader { most_globals: listing.len().max(1 << 20), ..Reader::default() };
    let (mut words, mut line_of) = (Vec::new(), Vec::new());
    for (text, line) in listing.strip_prefix('\u{feff}').unwrap_or(listing).lines().zip(1..) {
        words.clear();
        let read = split(text, &mut words).and_then(|ended| reader.line(&words, ended));
        read.map_err(|message| ListingError { line, message })?;
        line_of.resize(reader.program.code.len(), line);
    }
    let Reader { mut program, pool, .. } = reader;
    (program.constants, program.members) = pool.finish();
    verify(program).map_err(|error| {
        let line = line_of.get(error.address as usize).or(line_of.last()).map_or(1, |&line| line);
        ListingError { line, message: error.message }
    })
}

#[derive(Default)]
struct Reader {
    program: Program,
    pool: PoolBuilder,
    /// The file that `.line` refers to.
    file: u32,
    most_globals: usize,
}

impl Reader {
    fn here(&self) -> Address {
        self.program.code.len() as Address
    }

    fn line(&mut self, words: &[Word], ended: bool) -> Result<(), String> {
        match words {
            [] => Ok(()),
            [Word::Name(name), operands @ ..] if name.starts_with('.') => {
                self.directive(name, operands.iter())
            }
            [_, Word::Name(mnemonic), operands @ ..] if integer(&mut words.iter()) == Some(self.here()) => {
                self.instruction(mnemonic, operands)?;
                if ended { Ok(()) } else { Err("an instruction ends in `;`".into()) }
            }
            _ => Err(format!("expected instruction {0}, written as `{0} MNEMONIC operands;`", self.here())),
        }
    }

    fn instruction(&mut self, mnemonic: &str, operands: &[Word]) -> Result<(), String> {
        let forms = FORMS.iter().enumerate().filter(|(_, form)| form.mnemonic == mnemonic);
        let read = forms.clone().find_map(|(opcode, _)| {
            let mut words = operands.iter();
            Instruction::read(opcode, &mut words, &mut self.pool).filter(|_| words.len() == 0)
        });
        let Some(instruction) = read else {
            let usages: Vec<String> = forms.map(|(_, form)| format!("`{}`", form.usage())).collect();
            return Err(match FORMS.iter().find(|form| form.mnemonic.eq_ignore_ascii_case(mnemonic)) {
                _ if !usages.is_empty() => format!("wrong operands: expected {}", usages.join(" or ")),
                Some(form) => format!("no instruction named `{mnemonic}`; it is spelt `{}`", form.mnemonic),
                None => format!("no instruction named `{mnemonic}`"),
            });
        };
        if let Some(Variable::Global(index)) = instruction.variable() {
            self.global(index as usize).ok_or_else(|| format!("global {index} is too large a number"))?;
        }
        self.program.code.push(instruction);
        Ok(())
    }

    /// The name of a global, which exists from now on.
    fn global(&mut self, index: usize) -> Option<&mut String> {
        if (self.program.globals.len()..self.most_globals).contains(&index) {
            self.program.globals.resize(index + 1, String::new());
        }
        self.program.globals.get_mut(index)
    }

    fn directive(&mut self, name: &str, mut words: Words) -> Result<(), String> {
        let (done, usage) = match name {
            ".global" => (self.name_global(&mut words), "`.global NUMBER \"name\"`"),
            ".fun" => (self.name_function(&mut words), "`.fun \"name\" \"variables\"`"),
            ".file" => (self.file(&mut words), "`.file NUMBER \"name\"`, counting from 0, or `.file NUMBER`"),
            ".line" => (self.position(&mut words), "`.line LINE:COLUMN +DISTANCE:COLUMN ...`"),
            ".class" => (self.class(&mut words), "`.class NUMBER \"name\" \"field\" ...`, counting from 0"),
            ".method" => (self.method(&mut words), "`.method CLASS \"name\" ADDRESS`, after its `.class`"),
            _ => (None, "`.file`, `.global`, `.class`, `.method`, `.fun` or `.line`"),
        };
        done.filter(|()| words.len() == 0).ok_or_else(|| format!("expected {usage}"))
    }

    fn name_global(&mut self, words: &mut Words) -> Option<()> {
        let index = integer(words)?;
        *self.global(index)? = text(words)?;
        Some(())
    }

    fn name_function(&mut self, words: &mut Words) -> Option<()> {
        let name = text(words)?;
        let variables = if words.len() == 0 { String::new() } else { text(words)? };
        self.program.functions.push(FunctionNames { entry: self.here(), name, variables });
        Some(())
    }

    fn class(&mut self, words: &mut Words) -> Option<()> {
        integer::<usize>(words).filter(|&index| index == self.program.classes.len())?;
        let name = text(words)?;
        let fields = (0..words.len()).map(|_| text(words)).collect::<Option<_>>()?;
        self.program.classes.push(Class { name, fields, methods: Vec::new() });
        Some(())
    }

    fn method(&mut self, words: &mut Words) -> Option<()> {
        let class = self.program.classes.get_mut(integer::<usize>(words)?)?;
        class.methods.push((text(words)?, integer(words)?));
        Some(())
    }

    fn file(&mut self, words: &mut Words) -> Option<()> {
        let (index, files) = (integer::<u32>(words)?, &mut self.program.files);
        if words.len() == 0 {
            self.file = index;
            return files.get(index as usize).map(drop);
        }
        (index as usize == files.len()).then(|| text(words).map(|name| files.push(name)))?
    }

    fn position(&mut self, words: &mut Words) -> Option<()> {
        let pair = |word: &Word| match word {
            Word::Name(pair) => {
                pair.split_once(':').and_then(|(a, b)| Some((a.parse::<u32>().ok()?, b.parse().ok()?)))
            }
            _ => Some((integer(&mut std::slice::from_ref(word).iter())?, 1)),
        };
        let (line, column) = pair(words.next()?)?;
        let first = LineEntry { address: self.here(), file: self.file, line, column };
        if self.program.files.is_empty() {
            self.program.files.push(String::new());
        }
        // The entries that an earlier directive placed ahead give way, so that a listing can be edited.
        self.program
            .lines
            .truncate(self.program.lines.partition_point(|entry| entry.address <= first.address));
        self.program.lines.push(first);
        for word in words {
            let (distance, column) = pair(word)?;
            self.program.lines.push(LineEntry {
                address: first.address.checked_add(distance)?,
                column,
                ..first
            });
        }
        Some(())
    }
}
