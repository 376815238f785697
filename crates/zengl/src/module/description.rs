//! Describes a host's modules to `zengl check`, `zengl doc` and the language server.

use zengl_vm::ModuleFunction;

use super::{AsModule, Module};
use crate::convert::export;
use crate::{IntoScript, Outgoing, Packer, Result, raw};

/// What the host has said of a module, and of each function that it has added.
#[derive(Clone, Default)]
pub(super) struct Manual {
    summary: String,
    entries: Vec<Entry>,
}

#[derive(Clone)]
struct Entry {
    name: String,
    parameters: String,
    text: String,
}

impl Manual {
    pub fn add(&mut self, name: &str) {
        self.entries.retain(|earlier| earlier.name != name);
        self.entries.push(Entry { name: name.to_owned(), parameters: "...".to_owned(), text: String::new() });
    }
}

impl Module {
    /// Documents the module, in Markdown, for [`describe_modules`].
    pub fn summary(mut self, text: &str) -> Self {
        self.manual.summary = text.to_owned();
        self
    }

    /// Documents the function that was added last, for [`describe_modules`]. `parameters` is as in `name[, &out]`.
    pub fn doc(mut self, parameters: &str, text: &str) -> Self {
        if let Some(entry) = self.manual.entries.last_mut() {
            (entry.parameters, entry.text) = (parameters.to_owned(), text.to_owned());
        }
        self
    }
}

/// The text of a `zengl-host.json`. With that file beside the scripts, or in a folder above them, `zengl check`, `zengl doc` and
/// the language server know these modules.
pub fn describe_modules(modules: &[&dyn AsModule]) -> Result<String> {
    let modules: Vec<_> = modules.iter().map(|module| module.as_module()).collect();
    let described = Members(modules.iter().map(|module| (&*module.raw.name, Described(module))).collect());
    raw::Vm::new().caller().scope(|cx| {
        let (value, mut text) = (export(cx, &described)?, Vec::new());
        zengl_modules::encode_json(cx, value, 2, &mut text)?;
        Ok(String::from_utf8_lossy(&text).into_owned() + "\n")
    })
}

/// A map that keeps its order.
struct Members<'m, T>(Vec<(&'m str, T)>);

struct Described<'m>(&'m Module);

struct DescribedFunction<'m>(&'m Entry, &'m ModuleFunction);

impl<T: IntoScript> IntoScript for Members<'_, T> {
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        packer.map(self.0.iter().map(|(name, member)| (name, member)))
    }
}

impl IntoScript for Described<'_> {
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        let Module { manual, raw, .. } = self.0;
        let functions = manual.entries.iter().filter_map(|entry| {
            let function = raw.functions.iter().find(|function| function.name == entry.name)?;
            Some((&*entry.name, DescribedFunction(entry, function)))
        });
        packer.record(&[("doc", &manual.summary), ("functions", &Members(functions.collect()))])
    }
}

impl IntoScript for DescribedFunction<'_> {
    fn to_script<'v>(&self, packer: &mut Packer<'_, 'v>) -> Result<Outgoing<'v>> {
        let Self(entry, function) = self;
        packer.record(&[
            ("parameters", &entry.parameters),
            ("min", &function.min_arguments),
            ("max", &function.max_arguments),
            ("doc", &entry.text),
        ])
    }
}
