//! Writes a command's result to a file, but never over what it was made from.

use std::path::Path;

use super::failure::{Failure, Outcome};

/// Refuses a `path`, named by `flag`, that is one of `inputs` or any script.
pub fn check<'a>(path: &Path, flag: &str, inputs: impl IntoIterator<Item = &'a Path>) -> Outcome {
    let Some(target) = path.canonicalize().ok().filter(|target| target.is_file()) else { return Ok(()) };
    let is_script = target.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zl"));
    // Opening a pipe to compare it could wait for ever.
    let is_target =
        |input: &Path| input.is_file() && same_file::is_same_file(input, &target).unwrap_or(false);
    if is_script || inputs.into_iter().any(is_target) {
        let message = format!("`{}` is a source file, and will not be overwritten", path.display());
        return Err(Failure::with_help(message, format!("name another file with {flag}")));
    }
    Ok(())
}

pub fn replace(path: &Path, bytes: &[u8]) -> Outcome {
    zengl_modules::replace_file(path, bytes).map_err(|error| Failure::file("write", path, &error))
}
