//! Modules: what `use` loads.
//!
//! A host adds modules to a VM, `USE` makes the functions of one callable, and `CALL` finds a function
//! by its name the first time that it runs.
//!
//! This is all that a module function sees of the VM, and only what reaches C is unsafe. A function that only
//! reads gets a [`Context`], one that writes a [`ContextMut`], and one that runs script code a [`Caller`]. Native code
//! relies on the difference.

mod array;
pub(crate) mod brand;
mod caller;
mod context;
mod convert;
pub mod declare;
mod foreign;
mod host_type;
mod memory;
mod root;
mod text;
mod value;

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::rc::Rc;

pub use array::{Array, ArrayBuilder};
use brand::Branded;
pub use caller::{Arguments, Call, Callee, Caller};
pub use context::{Context, ContextMut};
pub use convert::{Argument, Form, Keep, Number, Outcome, Parameter, Passed, Rest, wrong_type};
pub(crate) use foreign::Foreign;
pub use foreign::{CFunction, CType};
pub use host_type::{CodePointer, HostType, ThreadShared};
pub use memory::Pointer;
pub use root::{Element, Iteration, Root, Snapshot};
pub use value::{Function, Object, Reference, Str, Value, View};
use zengl_bytecode::ConstantId;

use crate::loaded::text_of;
use crate::{Result, Vm, fault};
/// A named set of functions. A standard module is a constant, so it costs nothing until it is used.
#[derive(Clone)]
pub struct Module {
    /// What follows `use`.
    pub name: Cow<'static, str>,
    /// Its documentation, in Markdown.
    pub doc: &'static str,
    /// Its functions.
    pub functions: Cow<'static, [ModuleFunction]>,
    /// Whether a script can crash the process with it. Its `use` is an error in the sandbox.
    pub is_unsafe: bool,
}

impl Module {
    /// One without functions or documentation.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned().into(), doc: "", functions: Cow::Owned(Vec::new()), is_unsafe: false }
    }
}

/// A function that scripts can call, with all that is known about it.
#[derive(Clone)]
pub struct ModuleFunction {
    /// The name that scripts call.
    pub name: Cow<'static, str>,
    /// Its parameters as the manual shows them: `s, &out[, n]`.
    pub parameters: &'static str,
    /// Its documentation, in Markdown.
    pub doc: &'static str,
    /// The fewest arguments that it takes. The body checks this; it is here for tools.
    pub min_arguments: usize,
    /// The most, if there is a limit.
    pub max_arguments: Option<usize>,
    /// What the VM may do in place of calling it.
    pub intrinsic: Option<Intrinsic>,

    /// What it does.
    pub body: Body,
}

/// The code of a module function. Its arguments may be references; its result is a plain value. The VM
/// puts the function's name before the message of an error.
#[derive(Clone)]
pub enum Body {
    /// With [`Effects::Reads`].
    Reads(Code<ReadsFn, ReadsClosure>),
    /// With [`Effects::Writes`].
    Writes(Code<WritesFn, WritesClosure>),
    /// With [`Effects::Reenters`].
    Reenters(Code<ReentersFn, ReentersClosure>),
}

type ReadsFn = for<'v> fn(&mut Context<'v>, &[Value<'v>]) -> Result<Value<'v>>;
type ReadsClosure = Rc<dyn for<'v> Fn(&mut Context<'v>, &[Value<'v>]) -> Result<Value<'v>>>;
type WritesFn = for<'v> fn(&mut ContextMut<'v>, &[Value<'v>]) -> Result<Value<'v>>;
type WritesClosure = Rc<dyn for<'v> Fn(&mut ContextMut<'v>, &[Value<'v>]) -> Result<Value<'v>>>;
type ReentersFn = fn(Call) -> Result<Root>;
type ReentersClosure = Rc<dyn Fn(Call) -> Result<Root>>;

/// The two forms of a [`Body`].
#[derive(Clone)]
pub enum Code<Function, Closure> {
    /// A function, which a constant can hold.
    Static(Function),
    /// A closure.
    Shared(Closure),
}

impl ModuleFunction {
    /// One without documentation.
    pub fn new(name: &str, min_arguments: usize, max_arguments: Option<usize>, body: Body) -> Self {
        let name = name.to_owned().into();
        Self { name, parameters: "", doc: "", min_arguments, max_arguments, intrinsic: None, body }
    }

    /// What it may change.
    #[inline(always)]
    pub fn effects(&self) -> Effects {
        match self.body {
            Body::Reads(_) => Effects::Reads,
            Body::Writes(_) => Effects::Writes,
            Body::Reenters(_) => Effects::Reenters,
        }
    }
}
/// What a module function may do to the script's data. Native code relies on this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effects {
    /// It changes no array, referenced place or raw memory that existed before the call. It may
    /// allocate, and do input and output.
    Reads,
    /// It may change whatever its arguments reach.
    Writes,
    /// It may also call script functions, and read or set globals.
    Reenters,
}

/// Functions whose common cases the VM does itself. The body must agree with what is said here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// `array(v, ...)`: [`Context::new_list`].
    NewArray,
    /// `bltCount(v)`: the set slots of an array, or the bytes of a string.
    Count,
    /// `typeOf(v)`: [`Tag::name`](crate::Tag::name), for a plain value.
    KindName,
    /// `bltStrLen(s)`.
    StringLength,
    /// `strByte(s, n)`, for an offset inside the string.
    StringByte,
    /// `strSub(s, start, n)`, for a part that is inside the string.
    Substring,
    /// `strStartsWith(s, part)`.
    StartsWith,
    /// `strChar(n)`, for one byte.
    Character,
    /// `bltInt(x)`, `bltConvToInt(x)`: an integer itself; a float cut toward zero, saturating.
    ToInt,
    /// `bltFloat(x)`, for a number.
    ToFloat,
    /// `listPush(arr, v)`, for an array without holes: appends and gives the new length.
    Push,
    /// `listHasKey(arr, key)`, for a string, or for a key of a map.
    HasKey,
    /// `listPop(arr)`, for an array without holes or keys.
    Pop,
    /// `bltIterArray(v, &i[, &key], &value)`, for an array without holes.
    Iterate,
    /// `sprintf(format, v)`, which formatted strings call even if its module is not in use.
    Format,
    /// A function that is lowered to a loop, where it gets an array and a function.
    Loop(ListLoop),
    /// A call of the [`CFunction`] with this number.
    CallC(u32),
    /// `intdiv(n1, n2)`.
    IntDivide,
    /// `abs(x)`.
    Abs,
    /// `min(x, y)`, for two of one kind.
    Min,
    /// `max(x, y)`, for two of one kind.
    Max,
    /// `floor(x)`: an integer, where it fits.
    Floor,
    /// `ceil(x)`: likewise.
    Ceil,
    /// `trunc(x)`: likewise.
    Trunc,
    /// `round(x)`: likewise, with [`f64::round`].
    Round,
    /// `sqrt(x)`.
    Sqrt,
    /// `sin(x)`: [`f64::sin`].
    Sin,
    /// `cos(x)`: [`f64::cos`].
    Cos,
    /// `tan(x)`: [`f64::tan`].
    Tan,
    /// `asin(x)`: [`f64::asin`].
    Asin,
    /// `acos(x)`: [`f64::acos`].
    Acos,
    /// `atan(x)`: [`f64::atan`].
    Atan,
    /// `hypot(x, y)`: [`f64::hypot`].
    Hypot,
    /// `exp(x)`: [`f64::exp`].
    Exp,
    /// `log(x)`: [`f64::ln`].
    Log,
    /// `pow(x, y)`: [`f64::powf`].
    Pow,
}

/// What a function of `(arr, f)` does with the result of `f` for each element, in the order of an [`Iteration`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ListLoop {
    /// It lists the results.
    Map,
    /// It lists the elements whose results are true.
    Filter,
    /// It passes the last result, at first a third argument, before each element.
    Reduce,
    /// It gives the first element whose result is true, or null.
    Find,
    /// It tells whether any result is true.
    Any,
    /// It tells whether all are.
    All,
}

/// Runs when the top level has ended, however it has, and may change the outcome.
pub type Finisher = fn(&mut Caller, Result<()>) -> Result<()>;

#[derive(Default)]
pub(crate) struct Registry {
    available: Vec<Module>,
    /// If the host has named them, the only ones that `use` may load.
    allowed: Option<Vec<String>>,
    pub types: Vec<Rc<HostType>>,
    /// Indexes into `available`, in order of `use`.
    loaded: Vec<usize>,
    states: Vec<(TypeId, Box<dyn Any>)>,
    pub finishers: Vec<Finisher>,
    /// The calls of [`Caller::catching`] that are active.
    catchers: u32,
    formatter: Option<ReadsFn>,
}

impl Vm {
    /// Makes a module available to `use`. It hides an earlier one of that name that is not in use yet.
    pub fn add_module(&mut self, module: Module) {
        self.registry.available.push(module);
    }

    /// Gives objects methods and properties. It hides an earlier type for those that have not been used yet.
    pub fn add_type(&mut self, host_type: Rc<HostType>) {
        self.registry.types.push(host_type);
    }

    /// Makes `use` of any other module an error.
    pub fn allow_only(&mut self, modules: Vec<String>) {
        self.registry.allowed = Some(modules);
    }

    /// The modules that are available.
    pub fn modules(&self) -> &[Module] {
        &self.registry.available
    }

    /// Does what `use` does.
    pub fn use_module(&mut self, name: &[u8]) -> Result<()> {
        let registry = &mut self.registry;
        if let Some(allowed) =
            registry.allowed.as_ref().filter(|all| all.iter().all(|it| it.as_bytes() != name))
        {
            let name = String::from_utf8_lossy(name);
            return Err(fault!(
                "the host does not allow the module `{name}`; it allows: {}",
                allowed.join(", ")
            ));
        }
        let Some(index) = registry.available.iter().rposition(|module| module.name.as_bytes() == name) else {
            let known: Vec<&str> = registry.available.iter().map(|module| &*module.name).collect();
            let name = String::from_utf8_lossy(name);
            return Err(fault!("there is no module named `{name}`; there are: {}", known.join(", ")));
        };
        if registry.available[index].is_unsafe && self.limits.sandbox {
            return Err(fault!(
                "the module `{}` is not available in the sandbox",
                registry.available[index].name
            ));
        }
        if !registry.loaded.contains(&index) {
            registry.loaded.push(index);
        }
        Ok(())
    }

    /// The function of that name in the first module in use that has one.
    pub fn module_function(&self, name: &[u8]) -> Result<&ModuleFunction> {
        let Registry { available, loaded, .. } = &self.registry;
        let is_wanted = |function: &&ModuleFunction| function.name.as_bytes() == name;
        loaded.iter().find_map(|&index| available[index].functions.iter().find(is_wanted)).ok_or_else(|| {
            let name = String::from_utf8_lossy(name);
            match available.iter().find(|module| module.functions.iter().any(|function| is_wanted(&function)))
            {
                Some(module) => fault!("`{name}` cannot be called before `use {};` has run", module.name),
                None => fault!("there is no function named `{name}`"),
            }
        })
    }

    /// The loop that a module's function of this name is, which may not be in use yet.
    pub(crate) fn list_loop(&self, name: ConstantId) -> Option<ListLoop> {
        let name = text_of(self.program(), name);
        let mut functions = self.registry.available.iter().flat_map(|module| module.functions.iter());
        functions.find_map(|function| match function.intrinsic {
            Some(Intrinsic::Loop(kind)) if function.name.as_bytes() == name => Some(kind),
            _ => None,
        })
    }

    /// The format of `sprintf` for the directive of a formatted string.
    pub(crate) fn format_of(&mut self, directive: ConstantId) -> Result<crate::Str> {
        let format = [b"%", text_of(self.program(), directive)].concat();
        Ok(self.lasting_string(&format)?.as_str().expect("it is a string"))
    }

    #[inline]
    pub(crate) fn format(&mut self, format: crate::Str, value: crate::Value) -> Result<crate::Value> {
        let formatter = self.registry.formatter.map_or_else(|| self.find_formatter(), Ok)?;
        let text = formatter(Branded::wrap(&mut *self), Branded::wrap(&[format.into(), value][..])).raw()?;
        self.show(text).map(Into::into)
    }

    #[cold]
    fn find_formatter(&mut self) -> Result<ReadsFn> {
        let mut functions = self.registry.available.iter().flat_map(|module| module.functions.iter());
        self.registry.formatter = functions.find_map(|function| match function.body {
            Body::Reads(Code::Static(code)) if function.intrinsic == Some(Intrinsic::Format) => Some(code),
            _ => None,
        });
        self.registry
            .formatter
            .ok_or_else(|| fault!("a directive needs `sprintf`, which this host does not offer"))
    }

    /// Calls a module function.
    #[inline(always)]
    pub(crate) fn call_module_function(
        &mut self,
        function: &ModuleFunction,
        arguments: &[crate::Value],
    ) -> Result<crate::Value> {
        let (vm, branded) = (&mut *self, Branded::wrap(arguments));
        let result = match &function.body {
            Body::Reads(Code::Static(code)) => code(Branded::wrap(vm), branded).raw(),
            Body::Reads(Code::Shared(code)) => code(Branded::wrap(vm), branded).raw(),
            Body::Writes(Code::Static(code)) => code(Branded::wrap(vm), branded).raw(),
            Body::Writes(Code::Shared(code)) => code(Branded::wrap(vm), branded).raw(),
            Body::Reenters(Code::Static(code)) => {
                code(Call { vm, arguments }).and_then(|result| result.raw(self))
            }
            Body::Reenters(Code::Shared(code)) => {
                code(Call { vm, arguments }).and_then(|result| result.raw(self))
            }
        };
        result.and_then(crate::Value::read).map_err(|fault| fault.in_function(&function.name))
    }

    /// Calls a module function, and then catches up on what had to wait for it.
    #[inline(always)]
    pub(crate) fn call_from_script(
        &mut self,
        function: &ModuleFunction,
        arguments: &[crate::Value],
    ) -> Result<crate::Value> {
        let result = self.call_module_function(function, arguments)?;
        self.poll()?;
        Ok(result)
    }

    /// What a module keeps between calls: one value of each type, made when it is first asked for. It is
    /// shared so that it can be held while the VM is used.
    #[inline]
    pub fn state<T: Default + 'static>(&mut self) -> Rc<T> {
        self.existing_state().unwrap_or_else(|| {
            let state = Rc::<T>::default();
            self.registry.states.push((TypeId::of::<T>(), Box::new(state.clone())));
            state
        })
    }

    /// The same, if it has been made.
    #[inline]
    pub fn existing_state<T: 'static>(&self) -> Option<Rc<T>> {
        self.registry.states.iter().find(|(id, _)| *id == TypeId::of::<T>())?.1.downcast_ref().cloned()
    }

    /// Whether control is back with the host while a module still has work for the end of a run, as after a call.
    #[inline]
    pub fn has_unfinished_work(&self) -> bool {
        !self.registry.finishers.is_empty() && !self.frames.is_running()
    }

    /// Has `finisher` run once when the top level ends, after those that were added before it. It may call
    /// script functions and add more finishers.
    fn at_finish(&mut self, finisher: Finisher) {
        self.registry.finishers.push(finisher);
    }
}
