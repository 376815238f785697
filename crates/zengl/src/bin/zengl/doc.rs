//! `zengl doc`: the documentation of the standard modules.

use clap::Args;
use zengl_compiler::did_you_mean;
use zengl_modules::{MODULES, manual};
use zengl_vm::Module;

use crate::output;
use crate::shared::failure::{Failure, Outcome};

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
    let text = match name {
        None => overview(),
        Some(name) => {
            let page = MODULES.iter().find_map(|module| look_up(module, name));
            page.or_else(|| search(name)).ok_or_else(|| unknown(name))?
        }
    };
    output::print(|out| out.write_all(text.as_bytes()))
}

fn search(word: &str) -> Option<String> {
    let functions =
        MODULES.iter().flat_map(|module| module.functions.iter().map(move |each| (&module.name, each)));
    let found = functions.filter(|(_, function)| function.name.to_lowercase().contains(&word.to_lowercase()));
    let lines: String =
        found.map(|(module, each)| format!("{module:9}{}({})\n", each.name, each.parameters)).collect();
    (!lines.is_empty()).then(|| format!("The functions with `{word}` in their names:\n{lines}"))
}

fn overview() -> String {
    let lines: String =
        MODULES.iter().map(|module| format!("{:9}{}\n", module.name, manual::summary(module))).collect();
    lines + "\n`zengl doc NAME` shows a module or a function.\n"
}

fn look_up(module: &Module, name: &str) -> Option<String> {
    if module.name == name {
        return Some(manual::module_page(module));
    }
    let function = module.functions.iter().find(|function| function.name == name)?;
    Some(format!("{}\nNeeds `use {};`.\n", manual::section(std::slice::from_ref(function)), module.name))
}

fn unknown(name: &str) -> Failure {
    let functions = MODULES.iter().flat_map(|module| module.functions.iter().map(|function| &function.name));
    let similar = did_you_mean(name, MODULES.iter().map(|module| &module.name).chain(functions));
    let help = similar.unwrap_or_else(|| "`zengl doc` lists the modules".to_owned());
    Failure::with_help(format!("there is no module or function named `{name}`"), help)
}
