//! The files that one input is compiled from: a main script, what is left of earlier inputs, and the new one.

use std::io;
use std::path::{Path, PathBuf};

use zengl_bytecode::{Address, Instruction, Program};
use zengl_compiler::{Analysis, Content, Files, Options, Sources, analyze};

use super::definitions::Remains;
use crate::source::Includes;

pub struct Inputs<'a> {
    pub earlier: Vec<Remains>,
    pub name: &'a str,
    pub text: &'a str,
    pub disk: &'a Includes,
}

/// No file on the disk is hidden by such a name, so that `inc` can read one again.
fn earlier_path(index: usize) -> String {
    format!("<earlier {index}>")
}

impl Inputs<'_> {
    /// The number of the new input among the files. Those that it includes come after it.
    pub fn first_new(&self) -> usize {
        self.earlier.len() + 1
    }

    pub fn analyze(&self, options: &mut Options) -> Analysis {
        let paths = (0..self.earlier.len()).map(earlier_path);
        options.earlier_inputs =
            paths.clone().map(PathBuf::from).zip(self.earlier.iter().map(|file| file.globals)).collect();
        let earlier: String = paths.map(|path| format!("inc '{path}';")).collect();
        let main = format!("if(0) endif {earlier}\n0; inc '{}';\n", self.name);
        analyze(Path::new("<prompt>"), Content::Text(main), options, self)
    }

    /// The earlier file that holds `offset`, if one does.
    pub fn earlier_at(&self, sources: &Sources, offset: u32) -> Option<&Remains> {
        self.earlier.get(sources.index_at(offset).checked_sub(1)?)
    }

    /// Gives the earlier files their old names, and makes the main script's `if` jump over them, so that they verify
    /// but do not run. Gives where the new input's code starts.
    pub fn skip_earlier(&self, program: &mut Program) -> Address {
        program.files[1..].iter_mut().zip(&self.earlier).for_each(|(name, file)| name.clone_from(&file.name));
        let landing = program.lines.iter().find(|entry| (entry.file, entry.line) == (0, 2));
        let landing = landing.expect("the main script's second line has a statement").address;
        program.code[1] = Instruction::JumpIfFalse(landing);
        landing + 1
    }
}

impl Files for Inputs<'_> {
    fn read(&self, path: &Path) -> io::Result<Content> {
        let earlier = self.earlier.iter().enumerate().find(|(index, _)| *path == earlier_path(*index));
        match earlier {
            Some((_, file)) => Ok(Content::Text(file.text.clone())),
            None if path == self.name => Ok(Content::Text(self.text.to_owned())),
            None => self.disk.read(path),
        }
    }
}
