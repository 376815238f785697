//! A module that threads share.

use std::borrow::Cow;
use std::sync::Arc;

use super::{AsModule, ContextFunction, HostFunction, Module};

/// A [`Module`] that is `Send` and `Sync`. Each VM gets its own clones of the closures, so what they share is in an `Arc`,
/// and what belongs to one VM is its [data](crate::Vm::data).
#[derive(Clone)]
pub struct SharedModule {
    name: String,
    steps: Vec<Arc<dyn Fn(Module) -> Module + Send + Sync>>,
}

impl SharedModule {
    /// An empty module.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), steps: Vec::new() }
    }

    /// As [`Module::function`].
    pub fn function<P>(self, name: &str, function: impl HostFunction<P> + Clone + Send + Sync) -> Self {
        let name = name.to_owned();
        self.with(move |module| module.function(&name, function.clone()))
    }

    /// As [`Module::function_with_context`].
    pub fn function_with_context<P>(
        self,
        name: &str,
        function: impl ContextFunction<P> + Clone + Send + Sync,
    ) -> Self {
        let name = name.to_owned();
        self.with(move |module| module.function_with_context(&name, function.clone()))
    }

    /// As [`Module::doc`].
    pub fn doc(self, parameters: &str, text: &str) -> Self {
        let (parameters, text) = (parameters.to_owned(), text.to_owned());
        self.with(move |module| module.doc(&parameters, &text))
    }

    /// Has `step` add anything else, such as a type, for each VM.
    pub fn with(mut self, step: impl Fn(Module) -> Module + Send + Sync + 'static) -> Self {
        self.steps.push(Arc::new(step));
        self
    }
}

impl AsModule for SharedModule {
    fn as_module(&self) -> Cow<'_, Module> {
        Cow::Owned(self.steps.iter().fold(Module::new(&self.name), |module, step| step(module)))
    }
}
