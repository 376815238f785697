//! The VM, as a module function that runs no script code sees it.

use std::any::Any;
use std::io;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::Arc;

use zengl_bytecode::{FunctionId, Verified};

use super::brand::{Brand, Branded, delegate, forward};
use super::{Array, ArrayBuilder, Finisher, Function, ModuleFunction, Object, Reference, Str, Value};
use crate::{Fault, Interrupter, Limits, ReadBuffer, Result, Vm};

/// Reads the script's data, allocates, and does input and output. No collection runs while it exists, so
/// whatever bears its brand `'v` is alive.
///
/// Neither a handle nor the bytes of a string can outlive it:
///
/// ```compile_fail
/// let mut vm = zengl_vm::Vm::new();
/// let bytes = vm.caller().scope(|cx| cx.new_string(b"gone").unwrap().bytes());
/// ```
///
/// A handle is of no use with another VM:
///
/// ```compile_fail,E0521
/// let (mut ours, mut theirs) = (zengl_vm::Vm::new(), zengl_vm::Vm::new());
/// ours.caller().scope(|cx| {
///     let text = cx.new_string(b"ours").unwrap();
///     theirs.caller().scope(|other| other.new_list(&[text.into()]).is_ok());
/// });
/// ```
///
/// And a function that claims only to read cannot write:
///
/// ```compile_fail,E0308
/// use zengl_vm::module::{Array, Value};
/// zengl_vm::module_functions! {
///     extra_arguments: Refused;
///     "grow" [Reads] => fn(cx, list: Array) -> zengl_vm::Result<()> { list.push(cx, Value::int(1)) }
/// }
/// ```
#[repr(transparent)]
pub struct Context<'v>(pub(super) Vm, Brand<'v>);

/// A [`Context`] that may also change whatever its handles reach.
#[repr(transparent)]
pub struct ContextMut<'v>(Context<'v>);

impl<'v> Deref for ContextMut<'v> {
    type Target = Context<'v>;

    #[inline(always)]
    fn deref(&self) -> &Context<'v> {
        &self.0
    }
}

impl DerefMut for ContextMut<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<'v> Context<'v> {
    forward! {
        /// A string with a copy of `bytes`.
        fn new_string(self: &mut Self, bytes: &[u8]) -> Result<Str<'v>>;
        /// A string of `bytes`, `count` times.
        fn new_repeated_string(self: &mut Self, bytes: &[u8], count: usize) -> Result<Str<'v>>;
        /// A list of these values; a reference gives what it reads.
        fn new_list(self: &mut Self, values: &[Value<'v>]) -> Result<Array<'v>>;
        /// A list of `count` times a value; a reference gives what it reads.
        fn new_filled_list(self: &mut Self, count: usize, value: Value<'v>) -> Result<Array<'v>>;
        /// The object that holds `contents` until the script has no more use for it.
        fn new_object(self: &mut Self, contents: Rc<dyn Any>) -> Result<Object<'v>>;
        /// A reference to a new unset place, for a call that needs one.
        fn new_cell(self: &mut Self) -> Result<Reference<'v>>;
        /// A record like `model` with these values, if its keys can be shared and are as many.
        fn new_record_like(self: &mut Self, model: Array<'v>, values: &[Value<'v>]) -> Result<Option<Array<'v>>>;
        /// The text that `print` shows.
        fn show(self: &mut Self, value: Value<'v>) -> Result<Str<'v>>;
    }

    /// A function value, which lasts as long as the VM.
    pub fn new_function(&mut self, function: ModuleFunction) -> Result<Function<'v>> {
        self.0.new_module_function(function).map(Function::wrap)
    }

    /// The value of the function that [`Self::find_function`] has found.
    pub fn script_function(&mut self, id: FunctionId) -> Result<Function<'v>> {
        self.0.check_named(id).and_then(|()| self.0.named_function(id)).map(Function::wrap)
    }

    /// The map that `catch` would get for a fault that [`Caller::catching`](super::Caller::catching) has intercepted.
    pub fn caught(&mut self, fault: Fault) -> Result<Value<'v>> {
        self.0.catch(fault).map(Value::wrap)
    }

    /// A string of `len` bytes that `fill` writes, for results whose size is known beforehand.
    #[inline]
    pub fn new_string_with(&mut self, len: usize, fill: impl FnOnce(&mut [u8])) -> Result<Str<'v>> {
        self.0.new_string_with(len, fill).map(Str::wrap)
    }

    /// A string with what `map` gives for each of `bytes`.
    #[inline]
    pub fn new_mapped_string(&mut self, bytes: &[u8], map: impl Fn(&u8) -> u8) -> Result<Str<'v>> {
        self.0.new_mapped_string(bytes, map).map(Str::wrap)
    }

    /// An empty array with room for `capacity` slots.
    #[inline(always)]
    pub fn new_array(&mut self, capacity: usize) -> Result<ArrayBuilder<'v>> {
        self.0.new_array(capacity).map(|array| ArrayBuilder(Array::wrap(array)))
    }

    /// An empty map with room for `capacity` elements.
    #[inline(always)]
    pub fn new_map(&mut self, capacity: usize) -> Result<ArrayBuilder<'v>> {
        self.0.new_map(capacity).map(|map| ArrayBuilder(Array::wrap(map)))
    }

    /// A list of the first `count` of `values`; a reference gives what it reads.
    #[inline(always)]
    pub fn collect_list(
        &mut self,
        count: usize,
        values: impl Iterator<Item = Value<'v>>,
    ) -> Result<Array<'v>> {
        self.0.collect_list(count, values.map(Value::raw)).map(Array::wrap)
    }

    delegate! {
        /// The bounds of this run.
        fn limits(self: &Self) -> &Limits;
        /// A handle that stops this VM, and tells whether it has been stopped.
        fn interrupter(self: &Self) -> Interrupter;
        /// Fails if the script has been told to stop. A module function calls this in any long loop.
        fn poll(self: &Self) -> Result<()>;
        /// Fails in a sandbox. A module function calls this before it reaches outside the process.
        fn require_system_access(self: &Self) -> Result<()>;
        /// Refuses `bytes` of working memory if they would pass the memory limit.
        fn check_memory(self: &Self, bytes: usize) -> Result<()>;
        /// The same, for a buffer that is to become a string.
        fn check_size(self: &Self, bytes: usize) -> Result<()>;
        /// Counts `bytes` outside the heap against the memory limit, until a collection finds the result
        /// dropped. `is_urgent` makes that collection due, for when dead objects may hold something scarce.
        fn count_outside(self: &mut Self, bytes: usize, is_urgent: bool) -> Result<Rc<usize>>;
        /// Has `finisher` run once when the top level ends, after those that were added before it.
        fn at_finish(self: &mut Self, finisher: Finisher);
        /// The program that is loaded.
        fn program(self: &Self) -> &Arc<Verified>;
        /// The script's function called `name`, or `Class.name`.
        fn find_function(self: &Self, name: &str) -> Option<FunctionId>;
        /// The function of that name in the first module in use that has one.
        fn module_function(self: &Self, name: &[u8]) -> Result<&ModuleFunction>;

        /// Whether the input, the output and the error stream are the process's own, not a host's.
        fn has_process_streams(self: &Self) -> [bool; 3];
        /// Writes to the output.
        fn write(self: &mut Self, bytes: &[u8]) -> Result<()>;
        /// Writes to the error stream, which has no buffer.
        fn write_error(self: &mut Self, bytes: &[u8]) -> Result<()>;
        /// Writes out all buffered output.
        fn flush(self: &mut Self) -> Result<()>;
        /// Whether the output is flushed after every write.
        fn set_immediate_output(self: &mut Self, is_immediate: bool);
        /// The fault for a failed write: the stop that cut it short, or else what `describe` gives.
        fn write_fault(self: &Self, error: io::Error, describe: impl FnOnce(io::Error) -> Fault) -> Fault;
        /// Waits for input, past the buffer, and gives the number of bytes read: 0 at the end.
        fn read_input(self: &mut Self, into: &mut [u8]) -> Result<usize>;
    }

    /// Lets `append` add to the output's buffer.
    #[inline]
    pub fn write_with<T>(&mut self, append: impl FnOnce(&mut Vec<u8>) -> Result<T>) -> Result<T> {
        self.0.write_with(append)
    }

    /// What a module keeps between calls: one value of each type, made when it is first asked for.
    #[inline]
    pub fn state<T: Default + 'static>(&mut self) -> Rc<T> {
        self.0.state()
    }
}

impl<'v> Context<'v> {
    /// Appends what `print` shows, without the line end.
    #[inline]
    pub fn write_printed(&self, value: Value<'v>, out: &mut Vec<u8>) -> Result<()> {
        self.0.write_printed(value.0, out)
    }

    /// Appends a value as it is shown inside a container.
    pub fn write_shown(&self, value: Value<'v>, out: &mut Vec<u8>) -> Result<()> {
        self.0.write_shown(value.0, out)
    }
}

impl ContextMut<'_> {
    /// Lends the buffer of the input, which all readers share. [`Context::read_input`] fills it.
    #[inline]
    pub fn with_input<T>(&mut self, visit: impl FnOnce(&mut Self, &mut ReadBuffer) -> T) -> T {
        self.raw().with_input(|vm, buffer| visit(Branded::wrap(vm), buffer))
    }
}

impl Vm {
    /// Looks at values without changing anything.
    #[inline(always)]
    pub fn inspect<T>(&self, look: impl for<'v> FnOnce(&Context<'v>) -> T) -> T {
        look(Branded::wrap(self))
    }
}
