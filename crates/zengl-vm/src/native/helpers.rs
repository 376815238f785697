//! The functions that native code calls for what it does not do itself.
//!
//! Each is declared once, and its constant carries its number of arguments in its type. Every argument is one
//! machine word. Only [`COLLECT`], [`CALL_DYNAMIC`], and [`CALL_MODULE`] of a function that reenters, can start a collection.

use std::marker::PhantomData;

use crate::code::{Construct, Lookup, Op, SwitchTable};
use crate::heap::Class;
use crate::semantics::iteration;
use crate::semantics::path::{self, NewContainer};
use crate::{Array, Fault, Key, ModuleFunction, Str, Tag, Value, Vm};

/// A function with the [convention](crate::native_abi) of native code, which takes `WORDS` arguments besides those of its `Form`.
pub struct Helper<Form, const WORDS: usize> {
    /// For the text of a graph.
    pub name: &'static str,
    /// Its code.
    pub address: *const (),
    form: PhantomData<Form>,
}

/// It only computes, and gives an integer.
pub struct Pure;
/// It takes the VM first, and gives a value. If it fails or panics, the value is tagged [`Tag::Failed`] and
/// the fault waits in the VM.
pub struct Fallible;
/// As [`Fallible`], and it takes the address and the count of some values last.
pub struct Variadic;

/// What can be passed in an integer register.
trait Word {}

macro_rules! words {
    ($($type:ty),*) => { $(impl Word for $type {})* };
}
words!(i64, u64, usize, u32, Tag, Class, Str, Array, &Op, &Lookup, &Construct, &SwitchTable, &ModuleFunction);

macro_rules! helpers {
    ($($(#[$doc:meta])* $name:ident: $form:ident = |$($parameter:ident $(: $type:ty)?),*| $body:expr;)*) => {$(
        helpers!(@one $form $(#[$doc])* $name |$($parameter $(: $type)?),*| $body);
    )*};
    (@one Pure $(#[$doc:meta])* $name:ident |$($word:ident: $type:ty),*| $body:expr) => {
        helpers!(@constant Pure $(#[$doc])* $name ($($type),*) fn run($($word: $type),*) -> i64 { $body });
    };
    (@one Fallible $(#[$doc:meta])* $name:ident |$vm:ident $(, $word:ident: $type:ty)*| $body:expr) => {
        helpers!(@constant Fallible $(#[$doc])* $name ($($type),*) fn run($vm: &mut Vm $(, $word: $type)*) -> Value {
            let result = Fault::catch_panic(|| $body.map(Value::from));
            $vm.hand_to_native(result)
        });
    };
    (@one Variadic $(#[$doc:meta])* $name:ident |$vm:ident, $values:ident $(, $word:ident: $type:ty)*| $body:expr) => {
        helpers!(@constant Variadic $(#[$doc])* $name ($($type),*)
            unsafe fn run($vm: &mut Vm $(, $word: $type)*, first: *const Value, count: usize) -> Value {
                // SAFETY: native code has put that many values in its own frame.
                let $values = unsafe { std::slice::from_raw_parts(first, count) };
                let result = Fault::catch_panic(|| $body.map(Value::from));
                $vm.hand_to_native(result)
            }
        );
    };
    (@constant $form:ident $(#[$doc:meta])* $name:ident ($($type:ty),*) $($run:tt)*) => {
        $(#[$doc])*
        pub const $name: Helper<$form, { 0 $(+ word::<$type>())* }> = {
            crate::native_abi! { $($run)* }
            Helper { name: stringify!($name), address: run as *const (), form: PhantomData }
        };
    };
}

const fn word<T: Word>() -> usize {
    1
}

helpers! {
    /// Any op that has a value, on its three operands.
    EVALUATE: Variadic = |vm, operands, op: &Op| {
        vm.poll().and_then(|()| vm.evaluate_op(op, [0, 1, 2].map(|at| operands[at].copied_by_halves())))
    };
    /// The container that a variable which holds the one value is to have.
    CONTAINER: Variadic = |vm, held, kind: Tag, capacity: usize| {
        path::container(vm, held[0].or_null(), NewContainer { kind, capacity: capacity as u8 })
    };
    /// The op that a switch on the one value goes to.
    SWITCH: Variadic = |vm, subject, table: &SwitchTable| table.target(vm, subject[0]).map(i64::from);
    /// Calls a module function.
    CALL_MODULE: Variadic = |vm, arguments, function: &ModuleFunction, depth_left: u32| {
        vm.at_depth(depth_left, |vm| vm.call_from_script(function, arguments))
    };
    /// Makes a dynamic call. The values are the subject and then the arguments.
    CALL_DYNAMIC: Variadic = |vm, values, lookup: &Lookup, depth_left: u32| {
        // SAFETY: native code is running.
        vm.at_depth(depth_left, |vm| unsafe { vm.call_dynamic_from_outside(*lookup, values) })
    };
    /// Makes a literal or a closure.
    CONSTRUCT: Variadic = |vm, parts, what: &Construct| vm.construct(*what, parts);
    /// Prints a line that is the values joined.
    PRINT: Variadic = |vm, parts| vm.print(parts).map(|()| Value::ZERO);
    /// Joins texts.
    CONCAT: Variadic = |vm, parts| vm.concat(parts);
    /// Joins two strings.
    CONCAT_TWO: Fallible = |vm, first: Str, second: Str| vm.concat(&[first.into(), second.into()]);
    /// Joins three strings.
    CONCAT_THREE: Fallible = |vm, first: Str, second: Str, third: Str| {
        vm.concat(&[first.into(), second.into(), third.into()])
    };
    /// A part of a string, which has been checked to be inside it.
    SUBSTRING: Fallible = |vm, string: Str, start: usize, len: usize| string.slice(vm, start..start + len);
    /// Stores a plain value at an index that is not negative.
    PUT: Fallible = |vm, array: Array, index: u64, tag: Tag, bits: u64| array.set_and_get(vm, index, Value { tag, bits });
    /// Stores a plain value under a key that the array or map lacks, and whose kind it takes.
    ADD_KEY: Fallible = |vm, array: Array, key_tag: Tag, key: u64, tag: Tag, bits: u64| {
        let key = Key::new(Value { tag: key_tag, bits: key });
        key.and_then(|key| array.add_key(vm, key, false, Value { tag, bits })).map(|_| Value::NULL)
    };
    /// Gives up storage that is mostly empty.
    SHRINK: Fallible = |vm, array: Array| array.shrink(vm).map(|()| Value::NULL);
    /// The cursor after that of an iteration, or -1.
    ADVANCE: Fallible = |vm, tag: Tag, subject: u64, position: i64, cursor: i64| {
        let state = [Value { tag, bits: subject }, position.into(), cursor.into()];
        crate::Result::Ok(iteration::advance(vm, state).map_or(-1, |cursor| cursor as i64))
    };
    /// What a formatted string makes of a value.
    FORMAT: Fallible = |vm, format: Str, tag: Tag, bits: u64| vm.format(format, Value { tag, bits });
    /// The number that a string is.
    TO_NUMBER: Fallible = |vm, text: Str| crate::semantics::to_number(text.into());
    /// A cell of a class whose run is empty. It comes as an integer.
    ALLOCATE: Fallible = |vm, class: Class| vm.allocate(class).map(|cell| cell.as_ptr() as i64);
    /// Comes before a call of C, after anything has been printed.
    PREPARE_FOR_C: Fallible = |vm| vm.prepare_for_c().map(|()| Value::ZERO);
    /// The address of a string's copy for C, as an integer.
    LEND_TO_C: Fallible = |vm, text: Str, position: usize| vm.lend_to_c(text, position);
    /// A string that C has given, or null.
    COPY_C_STRING: Fallible = |vm, address: usize| {
        // SAFETY: the function has been declared to give one.
        unsafe { vm.copy_c_string(address) }
    };
    /// An address that C has given, or null.
    NEW_ADDRESS: Fallible = |vm, address: usize| vm.new_address(address);
    /// A safepoint.
    COLLECT: Fallible = |vm| vm.collect_if_due().map(|()| Value::ZERO);
    /// The write barrier, for a value that is stored in an array's own slots.
    BARRIER: Pure = |array: Array, tag: Tag, bits: u64| {
        array.note_stored(Value { tag, bits });
        0
    };
    /// The position that goes with a cursor.
    POSITION: Pure = |tag: Tag, bits: u64, cursor: i64| iteration::position(Value { tag, bits }, cursor.into()).bits as i64;
    /// The slot of a string key, or -1.
    FIND_STRING: Pure = |array: Array, key: Str| array.slot_of(key.into()).map_or(-1, |slot| slot as i64);
    /// The slot of a key that is told by its bits, or -1.
    FIND_KEY: Pure = |map: Array, tag: Tag, bits: u64| {
        map.slot_of(Key::by_bits(Value { tag, bits })).map_or(-1, |slot| slot as i64)
    };
    /// The slot of any plain value in a map, or -1. For one that cannot be a key it is beyond all slots.
    FIND_VALUE: Pure = |map: Array, tag: Tag, bits: u64| {
        Key::new(Value { tag, bits }).map_or(i64::MAX, |key| map.slot_of(key).map_or(-1, |slot| slot as i64))
    };
    /// The slot of an index, or -1.
    FIND_INDEX: Pure = |array: Array, index: u64| array.slot_at(index).map_or(-1, |slot| slot as i64);
    /// The address of a slot's key, whose tag is vacant if there is none.
    KEY_IN: Pure = |array: Array, slot: usize| {
        std::ptr::from_ref(array.keys().and_then(|keys| keys.by_slot.get(slot)).unwrap_or(&Key::NONE)) as i64
    };
/// Whether two plain values are equal.
    EQUALS: Pure = |left_tag: Tag, left: u64, right_tag: Tag, right: u64| {
        crate::semantics::equals(Value { tag: left_tag, bits: left }, Value { tag: right_tag, bits: right }).into()
    };
    /// -1, 0 or 1.
    COMPARE_STRINGS: Pure = |left: Str, right: Str| left.cmp(&right) as i64;
    /// 1 or 0.
    EQUAL_STRINGS: Pure = |left: Str, right: Str| (left == right).into();
}
