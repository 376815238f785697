//! The quickened handlers, built from *fast paths*: the common case of one op, for one form of its operands.
//!
//! A fast path that meets anything unusual must have changed nothing, and gives `None`.

mod large;
mod small;

use std::marker::PhantomData;

pub(super) use large::*;
pub(super) use small::*;
use zengl_bytecode::BinaryOperator;

use super::general::general;
use super::threaded::{Cursor, dispatch};
use super::tiering::refuel;
use crate::{Array, Tag, Value, Vm};

#[derive(Clone, Copy)]
pub(super) enum Flow {
    Next,
    /// A jump or a call, which uses fuel.
    Jump(Cursor),
    Return(Cursor),
    Stop,
}

pub(super) trait FastPath {
    fn run(at: Cursor, vm: &mut Vm) -> Option<Flow>;
}

/// What follows a fast path: the next instruction's own handler, or another fast path.
pub(super) trait Sequel {
    unsafe fn go(at: Cursor, vm: &mut Vm, fuel: u32) -> Cursor;
}

pub(super) struct Dispatch;

impl Sequel for Dispatch {
    #[inline(always)]
    unsafe fn go(at: Cursor, vm: &mut Vm, fuel: u32) -> Cursor {
        unsafe { dispatch(at, vm, fuel) }
    }
}

pub(super) struct Then<S, Rest = Dispatch>(PhantomData<(S, Rest)>);

impl<S: FastPath, Rest: Sequel> Sequel for Then<S, Rest> {
    #[inline(always)]
    unsafe fn go(at: Cursor, vm: &mut Vm, fuel: u32) -> Cursor {
        // SAFETY: every cursor that a fast path gives is at an instruction of running code.
        unsafe {
            match S::run(at, vm) {
                Some(Flow::Next) => Rest::go(at.next(), vm, fuel),
                Some(Flow::Jump(to)) if fuel > 1 => dispatch(to, vm, fuel - 1),
                Some(Flow::Jump(to)) => refuel(to, vm),
                Some(Flow::Return(to)) => dispatch(to, vm, fuel),
                Some(Flow::Stop) => Cursor::STOP,
                None => {
                    std::hint::cold_path();
                    general(at, vm, fuel)
                }
            }
        }
    }
}

/// Where a fast path finds an operand.
pub(super) trait Source {
    fn get(at: Cursor) -> Value;
}

macro_rules! sources {
    ($($(#[$doc:meta])* $name:ident $(<$field:ident>)? |$at:ident| $value:expr;)*) => {$(
        $(#[$doc])*
        pub(super) struct $name $(<const $field: usize>)?;

        impl $(<const $field: usize>)? Source for $name $(<$field>)? {


            #[inline(always)]
            fn get($at: Cursor) -> Value {
                $value
            }
        }
    )*};
}

sources! {
    /// The register that a field names.
    R<FIELD> |at| at.get_at(at.instr().fields[FIELD]);
    /// The instruction's constant, with its tag in a field.
    K<FIELD> |at| {
        // SAFETY: the field was filled from a tag.
        Value { tag: unsafe { std::mem::transmute::<u8, Tag>(at.instr().fields[FIELD] as u8) }, bits: at.instr().constant }
    };
    /// A field, as an integer.
    Small<FIELD> |at| Value::int(at.instr().fields[FIELD].into());
    /// The instruction's constant, as an integer.
    Int |at| Value::int(at.instr().constant as i64);
    /// The instruction's constant, as a float.
    Float |at| Value { tag: Tag::Float, bits: at.instr().constant };
}

macro_rules! fast_paths {
    ($($(#[$doc:meta])* $name:ident $(<$($source:ident),* $(; $($constant:ident: $type:ty),*)?>)? |$at:ident, $vm:tt| $body:block)*) => {$(
        $(#[$doc])*
        pub(in crate::interpreter) struct $name $(<$($source,)* $($(const $constant: $type),*)?>(PhantomData<($($source,)*)>))?;

        impl $(<$($source: Source,)* $($(const $constant: $type),*)?>)? FastPath for $name $(<$($source,)* $($($constant),*)?>)? {
            #[inline(always)]
            fn run($at: Cursor, $vm: &mut Vm) -> Option<Flow> $body
        }
    )*};
}
use fast_paths;

/// Writes the result to the register in the first field.
#[inline(always)]
fn give(at: Cursor, result: impl Into<Value>) -> Option<Flow> {
    at.set_at(at.instr().fields[0], result.into());
    Some(Flow::Next)
}

/// The last field is the distance to the target.
#[inline(always)]
fn branch(at: Cursor, taken: bool) -> Option<Flow> {
    let instr = at.instr.wrapping_byte_offset(at.instr().fields[2] as i32 as isize);
    Some(if taken { Flow::Jump(Cursor { instr, ..at }) } else { Flow::Next })
}

/// An operator's number as a const parameter.
pub(super) const fn code(operator: BinaryOperator) -> u8 {
    operator as u8
}

#[inline(always)]
fn put(array: Array, index: usize, value: Value) -> Option<Flow> {
    (value.tag != Tag::Reference && array.try_put(index, value)).then_some(Flow::Next)
}
