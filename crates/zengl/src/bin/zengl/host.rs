//! `zengl-host.json`, in which a project names the modules that its host adds to the standard ones.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use zengl_compiler::ModuleFunction;
use zengl_editor::Library;

use crate::shared::failure::{Failure, Outcome};

const FILE: &str = "zengl-host.json";

/// Adds what the nearest such file in or above `folder` declares.
pub fn declare(library: &mut Library, folder: &Path) -> Outcome {
    let Ok(folder) = folder.join(".").canonicalize() else { return Ok(()) };
    let Some(path) = folder.ancestors().map(|folder| folder.join(FILE)).find(|path| path.is_file()) else {
        return Ok(());
    };
    let text = fs::read_to_string(&path).map_err(|error| Failure::file("read", &path, &error))?;
    let modules: BTreeMap<String, Vec<String>> = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| {
            let help =
                r#"it lists each module's functions, as in {"request": ["rqtGetBody", "rqtGetQuery"]}"#;
            Failure::with_help(format!("cannot understand `{}`: {error}", path.display()), help)
        })?;
    for (module, functions) in modules {
        let declared = ModuleFunction { module: module.clone(), min_arguments: 0, max_arguments: None };
        library.options.functions.extend(functions.into_iter().map(|name| (name, declared.clone())));
        library.modules.entry(module).or_insert("A module of the host.");
    }
    Ok(())
}
