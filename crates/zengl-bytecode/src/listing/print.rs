//! Prints listings. The program need not have been verified.

use std::fmt::{self, Display, Write};

use crate::{
    Address, Class, Constant, ConstantId, FunctionNames, Instruction, LineEntry, MemberId, Program, Variable,
};

/// A program as text, by [`Display`].
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    /// What is listed.
    pub program: &'a Program,
    /// Whether to add function headings, and the names of variables and called functions as comments.
    pub annotated: bool,
    /// Whether to use terminal colours.
    pub colour: bool,
    /// The lines of each of the program's files, to show above their instructions. May be short or empty.
    pub sources: &'a [Vec<&'a str>],
}

const DIM: &str = "2";
const HEADING: &str = "1;35";
const MNEMONIC: &str = "1;34";
const SOURCE: &str = "32";
/// A line of generated source may be very long, and is shown each time the code returns to it.
const WIDEST_SOURCE: usize = 240;

impl<'a> Listing<'a> {
    /// The plain listing.
    pub fn new(program: &'a Program) -> Self {
        Self { program, annotated: false, colour: false, sources: &[] }
    }

    fn painted(&self, f: &mut fmt::Formatter<'_>, style: &str, text: impl Display) -> fmt::Result {
        if self.colour { write!(f, "\x1b[{style}m{text}\x1b[0m") } else { write!(f, "{text}") }
    }

    fn line(&self, f: &mut fmt::Formatter<'_>, style: &str, text: impl Display) -> fmt::Result {
        self.painted(f, style, text)?;
        f.write_char('\n')
    }

    /// One `.line` for a run of entries on one source line.
    fn position(&self, f: &mut fmt::Formatter<'_>, run: &[LineEntry], file: &mut u32) -> fmt::Result {
        let first = run[0];
        if std::mem::replace(file, first.file) != first.file {
            self.line(f, DIM, format_args!(".file {file}"))?;
        }
        let lines = self.sources.get(first.file as usize);
        if let Some(text) = lines.and_then(|lines| lines.get((first.line as usize).checked_sub(1)?)) {
            self.line(f, SOURCE, format_args!("// {}", comment(text)))?;
        }
        let mut directive = format!(".line {}:{}", first.line, first.column);
        for entry in &run[1..] {
            write!(directive, " +{}:{}", entry.address.wrapping_sub(first.address), entry.column)?;
        }
        self.line(f, DIM, directive)
    }

    fn class(&self, f: &mut fmt::Formatter<'_>, index: usize, class: &Class) -> fmt::Result {
        let names: Vec<_> =
            [&class.name].into_iter().chain(&class.fields).map(|name| quoted(name.as_bytes())).collect();
        self.line(f, DIM, format_args!(".class {index} {}", names.join(" ")))?;
        for (name, entry) in &class.methods {
            self.line(f, DIM, format_args!(".method {index} {} {entry}", quoted(name.as_bytes())))?;
        }
        Ok(())
    }

    fn function(&self, f: &mut fmt::Formatter<'_>, function: &FunctionNames) -> fmt::Result {
        let (name, variables) = (quoted(function.name.as_bytes()), quoted(function.variables.as_bytes()));
        if self.annotated {
            self.line(f, HEADING, format_args!("\n// ---- fun {} ----", comment(&function.name)))?;
        }
        self.line(f, DIM, format_args!(".fun {name} {variables}"))
    }
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let program = self.program;
        for (directive, names) in [("file", &program.files), ("global", &program.globals)] {
            for (index, name) in names.iter().enumerate() {
                self.line(f, DIM, format_args!(".{directive} {index} {}", quoted(name.as_bytes())))?;
            }
        }
        for (index, class) in program.classes.iter().enumerate() {
            self.class(f, index, class)?;
        }
        let mut runs = program.lines.chunk_by(|a, b| (a.file, a.line) == (b.file, b.line)).peekable();
        let mut functions = program.functions.iter().peekable();
        let (mut file, mut names) = (0, VariableNames::new(program));
        let mut operands = Writer { program, text: String::new() };
        for address in 0..=program.code.len() as Address {
            while let Some(function) = functions.next_if(|function| function.entry <= address) {
                self.function(f, function)?;
            }
            while let Some(run) = runs.next_if(|run| run[0].address <= address) {
                self.position(f, run, &mut file)?;
            }
            let Some(&instruction) = program.code.get(address as usize) else { break };
            let mnemonic = instruction.form().mnemonic;
            operands.text.clear();
            instruction.write_operands(&mut operands);
            write!(f, "{address} ")?;
            self.painted(f, MNEMONIC, mnemonic)?;
            write!(f, "{};", operands.text)?;
            if let Some(name) = self.annotated.then(|| names.next(address)).flatten() {
                let gap = 24usize.saturating_sub(mnemonic.len() + operands.text.len());
                self.painted(f, DIM, format_args!("{:gap$} // {}", "", comment(name)))?;
            }
            f.write_char('\n')?;
        }
        Ok(())
    }
}

/// Names what each instruction mentions, for a reader who goes through the code in order.
#[derive(Debug)]
pub struct VariableNames<'a> {
    program: &'a Program,
    parameters: usize,
    locals: usize,
    variables: Vec<&'a str>,
}

impl<'a> VariableNames<'a> {
    /// Starts before instruction 0.
    pub fn new(program: &'a Program) -> Self {
        Self { program, parameters: 0, locals: 0, variables: Vec::new() }
    }

    /// The variable, function or class that the instruction at `address` mentions, if it has a name.
    pub fn next(&mut self, address: Address) -> Option<&'a str> {
        let variable = match self.program.code[address as usize] {
            Instruction::FunctionEntry(parameters) => {
                let names = self.program.function_at(address).map_or("", |function| &function.variables);
                (self.parameters, self.variables) = (parameters as usize, names.split(' ').collect());
                self.locals = 0;
                return None;
            }
            Instruction::PushLocal => {
                self.locals += 1;
                return None;
            }
            Instruction::NewInstance(class, _) | Instruction::CallMethodOf(_, class) => {
                return self.program.classes.get(class.0 as usize).map(|class| &*class.name);
            }
            Instruction::Jump(target) | Instruction::Function(target) => {
                return self.program.function_at(target).map(|function| &*function.name);
            }
            Instruction::DefaultArgument(index, _) => Variable::Argument(index),
            other => other.variable()?,
        };
        let name = match variable {
            Variable::Global(index) => self.program.globals.get(index as usize)?,
            Variable::Argument(index) => *self.variables.get(index as usize)?,
            Variable::Local(index) => *self.variables.get(self.parameters + index as usize)?,
            Variable::Capture(index) => {
                *self.variables.get(self.parameters + self.locals + index as usize)?
            }
        };
        (!name.is_empty()).then_some(name)
    }
}

/// An instruction as a listing shows it, without its address and `;`.
pub fn instruction_text(program: &Program, instruction: Instruction) -> String {
    let mut out = Writer { program, text: instruction.form().mnemonic.to_owned() };
    instruction.write_operands(&mut out);
    out.text
}

/// Any bytes as a string in a listing: on one line, and readable back exactly.
pub fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => text.extend(character.escape_default()),
                _ if breaks_layout(character) => text += &hex(character.to_string().as_bytes()),
                _ => text.push(character),
            }
        }
        text += &hex(chunk.invalid());
    }
    text + "\""
}

fn breaks_layout(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that is safe to put after `//`.
fn comment(text: &str) -> String {
    let mut characters =
        text.chars().map(|each| if each != '\t' && breaks_layout(each) { ' ' } else { each });
    let shown: String = characters.by_ref().take(WIDEST_SOURCE).collect();
    shown.trim_end().to_owned() + if characters.next().is_some() { "..." } else { "" }
}

/// Collects the operands of one instruction, each after a space.
pub(crate) struct Writer<'a> {
    program: &'a Program,
    text: String,
}

impl Writer<'_> {
    pub fn word(&mut self, word: impl Display) {
        write!(self.text, " {word}").expect("writing to a string cannot fail");
    }

    pub fn constant(&mut self, id: ConstantId) {
        match self.program.constants.get(id.0 as usize) {
            Some(Constant::Integer(value)) => self.word(value),
            Some(Constant::Float(value)) => self.word(format_args!("{value:?}")),
            Some(Constant::String(bytes)) => self.word(quoted(bytes)),
            Some(Constant::Bool(value)) => self.word(value),
            Some(Constant::Null) => self.word("null"),
            None => self.word('?'),
        }
    }

    pub fn member(&mut self, id: MemberId) {
        let Some(member) = self.program.members.get(id.0 as usize) else { return self.word('?') };
        self.word(format_args!("{} {} {}", member.kind, member.offset, quoted(member.name.as_bytes())));
    }
}
