//! `zengl doc`: the documentation of the standard modules, and of a project's host.

use std::path::Path;

use clap::Args;
use zengl_compiler::did_you_mean;
use zengl_modules::{MODULES, manual};
use zengl_vm::Module;

use crate::shared::failure::{Failure, Outcome};
use crate::{host, output};

#[derive(Args, Debug)]
pub struct Doc {
    /// A module, a function or part of its name; without one, the modules are listed
    name: Option<String>,
}

impl Doc {
    pub fn execute(self) -> Outcome {
        show(self.name.as_deref())
    }
}

/// Prints the page of a module or function, or else lists the functions with such a name.
pub fn show(name: Option<&str>) -> Outcome {
    let modules = &[MODULES.to_vec(), host::modules(Path::new("."))?].concat();
    let text = match name {
        None => overview(modules),
        Some(name) => {
            // A host's module may add to a standard one, or replace its functions.
            let pages = modules.iter().filter(|module| module.name == name).map(manual::module_page);
            let page = pages.reduce(|earlier, later| earlier + "\n" + &later);
            let page = page.or_else(|| modules.iter().rev().find_map(|module| look_up(module, name)));
            page.or_else(|| search(modules, name)).ok_or_else(|| unknown(modules, name))?
        }
    };
    output::print(|out| out.write_all(text.as_bytes()))
}

fn search(modules: &[Module], word: &str) -> Option<String> {
    let functions =
        modules.iter().flat_map(|module| module.functions.iter().map(move |each| (&module.name, each)));
    let found = functions.filter(|(_, function)| function.name.to_lowercase().contains(&word.to_lowercase()));
    let lines: String =
        found.map(|(module, each)| format!("{module:8} {}({})\n", each.name, each.parameters)).collect();
    (!lines.is_empty()).then(|| format!("The functions with `{word}` in their names:\n{lines}"))
}

fn overview(modules: &[Module]) -> String {
    let lines: String =
        modules.iter().map(|module| format!("{:8} {}\n", module.name, manual::summary(module))).collect();
    lines + "\n`zengl doc NAME` shows a module or a function.\n"
}

fn look_up(module: &Module, name: &str) -> Option<String> {
    let function = module.functions.iter().find(|function| function.name == name)?;
    Some(format!("{}\nNeeds `use {};`.\n", manual::section(std::slice::from_ref(function)), module.name))
}

fn unknown(modules: &[Module], name: &str) -> Failure {
    let functions = modules.iter().flat_map(|module| module.functions.iter().map(|function| &function.name));
    let similar = did_you_mean(name, modules.iter().map(|module| &module.name).chain(functions));
    let help = similar.unwrap_or_else(|| "`zengl doc` lists the modules".to_owned());
    Failure::with_help(format!("there is no module or function named `{name}`"), help)
}
