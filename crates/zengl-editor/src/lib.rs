//! What editors and `zengl check`, `fmt` and `lsp` need, all on the compiler's one front end.

mod check;
mod format;
mod highlight;
mod index;
pub mod lsp;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use zengl_compiler::Options;

pub use check::{check, warn_of_likely_mistakes};
pub use format::format;
pub use highlight::{Highlight, highlight};

/// The modules that scripts can use, and the host's other settings.
#[derive(Clone, Debug, Default)]
pub struct Library {
    /// What the compiler is told.
    pub options: Options,
    /// The documentation of each module, in Markdown.
    pub modules: IndexMap<String, &'static str>,
    /// The documentation of each of `options.functions`.
    pub functions: IndexMap<String, FunctionManual>,
}

/// How a module function is called, and what it does.
#[derive(Clone, Debug)]
pub struct FunctionManual {
    /// As the manual shows them: `s, &out[, n]`.
    pub parameters: &'static str,
    /// In Markdown.
    pub text: String,
}

/// The `.zl` files in and below `folder`, in order of name. Hidden folders and build output are left out.
pub fn scripts_in(folder: &Path) -> impl Iterator<Item = std::io::Result<PathBuf>> + use<> {
    first_scripts_in(folder, usize::MAX)
}

/// Those among the first `most_entries` files and folders.
fn first_scripts_in(
    folder: &Path,
    most_entries: usize,
) -> impl Iterator<Item = std::io::Result<PathBuf>> + use<> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules" || name == "target")
    };
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_searched);
    entries.take(most_entries).filter_map(|entry| match entry {
        Ok(entry) => {
            let path = entry.into_path();
            (path.extension().is_some_and(|extension| extension == "zl") && path.is_file())
                .then_some(Ok(path))
        }
        Err(error) => Some(Err(error.into())),
    })
}
