//! A scratch folder in which to run the programs.

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const ZENGL: &str = env!("CARGO_BIN_EXE_zengl");
pub const ZENGLRUN: &str = env!("CARGO_BIN_EXE_zenglrun");

pub fn project_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub struct Scratch(tempfile::TempDir);

/// How a program ended.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub bytes: Vec<u8>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            out: text(&output.stdout),
            err: text(&output.stderr),
            bytes: output.stdout,
        }
    }
}

impl Ran {
    /// The output of a run that must have succeeded without a message.
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!((self.status, self.err.as_str()), (Some(0), ""));
        self.out
    }

    #[track_caller]
    pub fn fails(self, status: i32, message: &str) {
        assert!(
            self.status == Some(status) && self.err.contains(message),
            "wanted {status} and {message:?}, got {self:?}"
        );
    }
}

impl Scratch {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| scratch.write(name, text));
        scratch
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        // `.ci/cross` names the emulator that runs these tests, which the programs need as well.
        let emulator = std::env::var_os("ZENGL_TEST_EMULATOR");
        let mut command = Command::new(emulator.as_deref().unwrap_or(program.as_ref()));
        command.args(emulator.map(|_| program));
        command.args(arguments).current_dir(self.0.path()).env("TZ", "UTC").env("HOME", self.0.path());
        command.env_remove("ZENGL_JIT").env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    pub fn run(&self, program: &str, arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
        self.command(program, arguments).stdin(file).output().unwrap().into()
    }

    /// Runs `zengl` with arguments that hold no spaces.
    pub fn zengl(&self, line: &str) -> Ran {
        self.run(ZENGL, &line.split_whitespace().collect::<Vec<_>>(), "")
    }

    pub fn zenglrun(&self, line: &str) -> Ran {
        self.run(ZENGLRUN, &line.split_whitespace().collect::<Vec<_>>(), "")
    }
}
