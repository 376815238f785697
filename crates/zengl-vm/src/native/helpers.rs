//! The functions that native code calls for what it does not do itself.
//!
//! One that can fail leaves its fault with the VM and gives a value tagged [`Tag::Failed`]. Where one
//! takes `values` and a `count`, native code has put that many values in its own frame.
#![expect(clippy::missing_safety_doc, reason = "the module's header states the one rule")]

use std::slice::from_raw_parts;

use crate::code::{Op, SwitchTable};
use crate::heap::Class;
use crate::semantics::{path, variable};
use crate::{Array, Fault, ModuleFunction, Result, Str, Tag, Value, Vm};

impl Vm {
    /// Turns a result into what native code expects.
    #[inline(always)]
    pub fn to_native(&mut self, result: Result<Value>) -> Value {
        result.unwrap_or_else(|fault| {
            self.frames.fault = Some(fault);
            Value { tag: Tag::Failed, bits: 0 }
        })
    }

    /// The fault that native code is leaving with, if any.
    #[inline(always)]
    pub fn take_fault(&mut self) -> Option<Fault> {
        self.frames.fault.take()
    }

    /// The number of calls that may still be nested.
    #[inline(always)]
    pub fn depth_left(&self) -> u32 {
        self.frames.depth_left
    }

    /// Runs `run` with the depth that native code has counted.
    #[inline(always)]
    pub fn at_depth<T>(&mut self, depth_left: u32, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frames.depth_left, depth_left);
        let result = run(self);
        self.frames.depth_left = outer;
        result
    }
}

/// Any op that has a value, on its three operands.
pub unsafe extern "C" fn evaluate(vm: &mut Vm, op: &Op, values: *const Value, _count: usize) -> Value {
    let operands =
        [0, 1, 2].map(|at| unsafe { Value { tag: (*values.add(at)).tag, bits: (*values.add(at)).bits } });
    let result = vm.poll().and_then(|()| vm.evaluate_op(op, operands));
    vm.to_native(result)
}

/// The container that a variable which holds `values[0]` is to have.
pub unsafe extern "C" fn container(
    vm: &mut Vm,
    capacity: usize,
    values: *const Value,
    _count: usize,
) -> Value {
    let result = variable::container(vm, unsafe { *values }, capacity).map(|(_, container)| container);
    vm.to_native(result)
}

/// The op that a switch goes to.
pub unsafe extern "C" fn switch(
    vm: &mut Vm,
    table: &SwitchTable,
    values: *const Value,
    _count: usize,
) -> Value {
    let result = table.target(vm, unsafe { *values }).map(|target| Value::int(target.into()));
    vm.to_native(result)
}

/// Calls a module function.
pub unsafe extern "C" fn call_module(
    vm: &mut Vm,
    function: &ModuleFunction,
    depth_left: u32,
    values: *const Value,
    count: usize,
) -> Value {
    let result =
        vm.at_depth(depth_left, |vm| vm.call_from_script(function, unsafe { from_raw_parts(values, count) }));
    vm.to_native(result)
}

/// Prints a line that is the values joined.
pub unsafe extern "C" fn print(vm: &mut Vm, values: *const Value, count: usize) -> Value {
    let result = vm.print(unsafe { from_raw_parts(values, count) }).map(|()| Value::ZERO);
    vm.to_native(result)
}

/// Joins texts.
pub unsafe extern "C" fn concat(vm: &mut Vm, values: *const Value, count: usize) -> Value {
    let result = vm.concat(unsafe { from_raw_parts(values, count) }).map(Value::from);
    vm.to_native(result)
}

/// Joins two strings.
pub extern "C" fn concat_two(vm: &mut Vm, first: Str, second: Str) -> Value {
    let result = vm.concat(&[first.into(), second.into()]).map(Value::from);
    vm.to_native(result)
}

/// Joins three strings.
pub extern "C" fn concat_three(vm: &mut Vm, first: Str, second: Str, third: Str) -> Value {
    let result = vm.concat(&[first.into(), second.into(), third.into()]).map(Value::from);
    vm.to_native(result)
}

/// A part of a string, which has been checked to be inside it.
pub extern "C" fn substring(vm: &mut Vm, string: Str, start: usize, len: usize) -> Value {
    let result = vm.new_string(&string.bytes()[start..start + len]).map(Value::from);
    vm.to_native(result)
}

/// The address of a slot's key, or 0.
pub extern "C" fn key_at(array: Array, index: usize) -> u64 {
    array.key_at(index).map_or(0, |key| Value::from(key).bits)
}

/// -1, 0 or 1.
pub extern "C" fn compare_strings(left: Str, right: Str) -> i64 {
    left.cmp(&right) as i64
}

/// 1 or 0.
pub extern "C" fn equal_strings(left: Str, right: Str) -> i64 {
    (left == right).into()
}

/// The slot of a key, or -1.
pub extern "C" fn find_key(array: Array, key: Str) -> i64 {
    array.find(key).map_or(-1, |slot| slot as i64)
}

/// Stores a plain value at an index.
pub extern "C" fn put(vm: &mut Vm, array: Array, index: i64, tag: Tag, bits: u64) -> Value {
    let result = path::set(vm, array.into(), Some(Value::int(index)), Value { tag, bits });
    vm.to_native(result)
}

/// A cell of the class with this index, when its run is empty. It comes as an integer.
pub extern "C" fn allocate(vm: &mut Vm, class: usize) -> Value {
    let result = vm.allocate(Class::from_index(class)).map(|cell| Value::int(cell.as_ptr() as i64));
    vm.to_native(result)
}
