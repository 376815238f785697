//! The VM as a [`Tier`] sees it.

use std::ops::Deref;
use std::rc::Rc;

use zengl_bytecode::{ClassId, ConstantId, FunctionId};

use super::{Cursor, Eagerness, Native, Outcome, Tier};
use crate::code::{Callable, Code, InstanceLayout, Lookup};
use crate::value::reference::Place;
use crate::{Array, Fault, ModuleFunction, Result, Str, Tag, Value, Vm};

/// A VM with its checks off. Whoever holds one has promised to keep these rules:
///
/// - Code, imports, lasting strings and addresses are used only while the program stays loaded.
/// - Any other handle is used only with its own VM, and across a collection only if it is reported as a root.
/// - A [`Cursor`] is used only while its frame is open, and only with the code of that frame's function.
/// - Frames are opened and run only within a run, and the tier is set only outside one.
#[repr(transparent)]
pub struct Internals(pub(crate) Vm);

impl Vm {
    #[inline(always)]
    pub(crate) fn internals(&mut self) -> &mut Internals {
        // SAFETY: within this crate it is only given to a tier, whose implementation is unsafe.
        unsafe { Internals::of(self) }
    }
}

impl Deref for Internals {
    type Target = Vm;

    #[inline(always)]
    fn deref(&self) -> &Vm {
        &self.0
    }
}

impl Internals {
    /// # Safety
    /// The caller keeps the rules of this type.
    #[inline(always)]
    pub unsafe fn of(vm: &mut Vm) -> &mut Self {
        // SAFETY: the two have one representation.
        unsafe { &mut *std::ptr::from_mut(vm).cast() }
    }

    /// Has `tier` run the hot parts of programs that are loaded from now on.
    pub fn set_tier(&mut self, tier: Rc<dyn Tier>, eagerness: Eagerness) {
        let fuel = match eagerness {
            Eagerness::Never => Native::default().fuel,
            Eagerness::WhenHot => 251,
            Eagerness::WhenWarm | Eagerness::Always => 7,
        };
        self.0.native = Native { tier: Some(tier), eagerness, fuel, address: 0 };
    }

    /// The lowered code of a function.
    #[inline]
    pub fn code<'a>(&mut self, function: FunctionId) -> Result<&'a Code> {
        self.0.code(function)
    }

    /// The module function that `CALL name` calls.
    pub fn import<'a>(&mut self, name: ConstantId) -> Result<&'a ModuleFunction> {
        self.0.import(name)
    }

    /// Whether that function is this loop.
    pub fn is_list_loop(&mut self, name: ConstantId, kind: crate::module::ListLoop) -> bool {
        self.0.is_list_loop(name, kind)
    }

    /// A constant of the program.
    pub fn constant(&mut self, id: ConstantId) -> Result<Value> {
        self.without_limits(|vm| vm.constant(id))
    }

    /// The value of that function.
    pub fn module_function_value(&mut self, name: ConstantId) -> Result<Value> {
        self.without_limits(|vm| vm.module_function_value(name)).map(Value::from)
    }

    /// What `name(...)` calls while the variable `name` holds no function.
    pub fn fallback(&mut self, name: ConstantId) -> Result<Callable> {
        self.0.fallback(name)
    }

    /// What a dynamic call runs for `subject`, unless that is in a field.
    pub fn resolve(&mut self, lookup: Lookup, subject: Value) -> Option<Callable> {
        let resolved = self.without_limits(|vm| vm.resolve(lookup, subject)).ok()?;
        (!resolved.is_field).then_some(resolved.callable)
    }

    /// The address of the shape that the closures of a function have.
    pub fn closure_shape(&mut self, function: FunctionId) -> usize {
        self.0.prototype(function).shape().as_ptr() as usize
    }

    /// For `NEW_INSTANCE` with these operands.
    pub fn instance_layout<'a>(&mut self, class: ClassId, fields: ConstantId) -> Result<&'a InstanceLayout> {
        self.without_limits(|vm| vm.instance_layout(class, fields))
    }

    /// Does what `use` does.
    pub fn use_module(&mut self, name: Str) -> Result<()> {
        self.0.use_module(name.bytes())
    }

    /// A string that lasts as long as the program.
    pub fn lasting_string(&mut self, text: &[u8]) -> Result<Value> {
        self.without_limits(|vm| vm.lasting_string(text))
    }

    /// An empty array that lasts as long as the program.
    pub fn lasting_array(&mut self) -> Result<Value> {
        let array = self.without_limits(|vm| vm.new_array(0))?.into();
        self.0.loaded.lasting.push(array);
        Ok(array)
    }

    /// Sets the lowest stack pointer at which native code may go on.
    #[inline(always)]
    pub fn set_stack_limit(&self, limit: usize) {
        self.0.interrupter.set_stack_limit(limit);
    }

    /// The number of calls that may still be nested.
    #[inline(always)]
    pub fn depth_left(&self) -> u32 {
        self.0.frames.depth_left
    }

    /// Turns a result into what native code expects.
    #[inline(always)]
    pub fn hand_to_native(&mut self, result: Result<Value>) -> Value {
        self.0.hand_to_native(result)
    }

    /// The fault that native code is leaving with, if any.
    #[inline(always)]
    pub fn take_fault(&mut self) -> Option<Fault> {
        self.0.frames.fault.take()
    }

    /// Makes a call that native code has counted already.
    pub fn interpret_call(
        &mut self,
        function: FunctionId,
        depth_left: u32,
        arguments: &[Value],
    ) -> Result<Value> {
        // SAFETY: by the rules of this type, the VM is running.
        self.0.at_depth(depth_left + 1, |vm| unsafe { vm.interpret_call(function, arguments) })
    }

    /// Has the interpreter finish a call that native code has begun, once `restore` has filled in its frame.
    pub fn finish_call(
        &mut self,
        function: FunctionId,
        depth_left: u32,
        restore: impl FnOnce(&mut Self, Cursor) -> Outcome,
    ) -> Result<Value> {
        let finish = |vm: &mut Vm| {
            let code = vm.code(function)?;
            // SAFETY: this is within `with_frames`.
            let start = unsafe { vm.descend_from_outside(code, &[]) }?;
            match restore(vm.internals(), start) {
                Outcome::Left(at) => vm.interpret(at),
                Outcome::Deoptimized(at) => vm.resume(at),
                Outcome::Failed(at, fault) => {
                    let stop = vm.fail(at, fault);
                    vm.interpret(stop)
                }
                Outcome::Declined | Outcome::Returned(_) | Outcome::Raised(_) => {
                    unreachable!("an exit is at an op")
                }
            }
        };
        // SAFETY: `finish` opens a frame, and succeeds only once that has returned.
        let result = self.0.at_depth(depth_left + 1, |vm| unsafe { vm.with_frames(finish) });
        // A fault that native code left with is still waiting if no frame could be opened for it.
        self.take_fault().map_or(result, Err)
    }

    /// Opens a frame for the call at `at`, which was inlined, and gives the start of the callee in it.
    pub fn descend(&mut self, at: Cursor, callee: &Code) -> Result<Cursor> {
        self.0.descend(at, callee, &[])
    }

    /// Makes an array that native code had kept in registers. Its shape has no more keys than there are slots.
    pub fn rebuild_array(
        &mut self,
        kind: Tag,
        slots: &[Value],
        capacity: usize,
        shape: usize,
    ) -> Result<Value> {
        self.without_limits(|vm| {
            let array = vm.new_table(kind, capacity.max(slots.len()))?;
            slots.iter().for_each(|&value| array.append(value));
            array.header().keys = std::ptr::NonNull::new(shape as *mut _);
            Ok(array.into())
        })
    }

    /// Makes a reference that native code had kept in registers.
    pub fn rebuild_reference(&mut self, array: Array, index: usize) -> Result<Value> {
        self.without_limits(|vm| vm.new_reference(Place::Index(array, index as u64)).map(Value::from))
    }

    /// Joins a text that native code had kept in parts.
    pub fn rebuild_text(&mut self, parts: &[Value]) -> Result<Value> {
        self.without_limits(|vm| vm.concat(parts).map(Value::from))
    }

    /// Writes back what a global's location holds.
    pub fn restore_global(&mut self, global: u32, held: Value) {
        self.0.loaded.put_global(global, held);
    }

    /// Neither a compilation nor a deoptimisation can stop half way.
    pub(super) fn without_limits<T>(&mut self, run: impl FnOnce(&mut Vm) -> T) -> T {
        self.0.are_limits_suspended = true;
        let result = run(&mut self.0);
        self.0.are_limits_suspended = false;
        result
    }
}
