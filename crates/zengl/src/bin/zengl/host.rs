//! `zengl-host.json`, in which a project describes the modules that its host adds to the standard ones.

use std::fs;
use std::path::Path;

use serde_json::Value as Json;
use zengl_editor::{FunctionManual, Library};
use zengl_vm::module::{Body, Code};
use zengl_vm::{Module, ModuleFunction, fault};

use crate::shared::failure::{Failure, Outcome};

const FILE: &str = "zengl-host.json";

/// Adds what the nearest such file in or above `folder` declares.
pub fn declare(library: &mut Library, folder: &Path) -> Outcome {
    for module in modules(folder)? {
        for function in module.functions.iter() {
            let ModuleFunction { min_arguments, max_arguments, parameters, .. } = *function;
            let declared = zengl_compiler::ModuleFunction {
                module: module.name.to_string(),
                min_arguments,
                max_arguments,
            };
            library.options.functions.insert(function.name.to_string(), declared);
            library
                .functions
                .insert(function.name.to_string(), FunctionManual { parameters, text: function.markdown() });
        }
        library.modules.entry(module.name.into_owned()).or_insert(module.doc);
    }
    Ok(())
}

/// The modules in that file, whose functions cannot be called.
pub fn modules(folder: &Path) -> Outcome<Vec<Module>> {
    let Ok(folder) = folder.join(".").canonicalize() else { return Ok(Vec::new()) };
    let Some(path) = folder.ancestors().map(|folder| folder.join(FILE)).find(|path| path.is_file()) else {
        return Ok(Vec::new());
    };
    let text = fs::read_to_string(&path).map_err(|error| Failure::file("read", &path, &error))?;
    let parsed = serde_json::from_str::<serde_json::Map<_, _>>(text.trim_start_matches('\u{feff}'));
    let modules = parsed.map_err(|error| error.to_string()).and_then(|all| {
        all.iter()
            .map(|(name, it)| module(name, it).ok_or_else(|| format!("`{name}` has another form")))
            .collect()
    });
    modules.map_err(|why| {
        let help = r#"it lists each module's functions, as in {"request": ["rqtGetBody", "rqtGetQuery"]}"#;
        Failure::with_help(format!("cannot understand `{}`: {why}", path.display()), help)
    })
}

/// From a list of names, or from what `describe_modules` writes.
fn module(name: &str, described: &Json) -> Option<Module> {
    let functions: Option<Vec<_>> = match described.as_array() {
        Some(names) => names.iter().map(|name| function(name.as_str()?, &Json::Null)).collect(),
        None => described["functions"].as_object()?.iter().map(|(name, it)| function(name, it)).collect(),
    };
    Some(Module {
        doc: text(&described["doc"], "A module of the host.")?,
        functions: functions?.into(),
        ..Module::new(name)
    })
}

fn function(name: &str, described: &Json) -> Option<ModuleFunction> {
    let count = |key| serde_json::from_value::<Option<usize>>(described[key].clone()).ok();
    let body = Body::Reads(Code::Static(|_, _| Err(fault!("only its host can run it"))));
    Some(ModuleFunction {
        parameters: text(&described["parameters"], "...")?,
        doc: text(&described["doc"], "A function of the host.")?,
        ..ModuleFunction::new(name, count("min")?.unwrap_or(0), count("max")?, body)
    })
}

/// It lasts as long as the standard modules' does.
fn text(given: &Json, default: &'static str) -> Option<&'static str> {
    if given.is_null() || given == "" { Some(default) } else { Some(given.as_str()?.to_owned().leak()) }
}
