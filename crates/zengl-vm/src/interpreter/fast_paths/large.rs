//! The fast paths that allocate, or call out to the rest of the VM. Each is followed by a safepoint.
//!
//! One that fails before it has changed anything only bails out, and the general handler meets the same fault.

use std::marker::PhantomData;

use super::small::{Get, Set, iteration_state, operator, slot_number, whole};
use super::{FastPath, Flow, R, Source, branch, fast_paths, give, put};
use crate::code::{Op, Operand, Selector};
use crate::interpreter::dynamic_call::Progress;
use crate::interpreter::threaded::{Cursor, Instr};
use crate::semantics::{self, Operation, iteration, member, path};
use crate::value::reference::Place;
use crate::{ModuleFunction, Result, Tag, TagSet, Value, Vm};

/// Declares fast paths that are too large to copy into other handlers. Each is a function of its own, so that
/// its locals do not stop the handler from ending in a jump.
macro_rules! large_fast_paths {
    ($($(#[$doc:meta])* $name:ident $(<$($source:ident),* $(; $constant:ident: $type:ty)?>)? |$at:ident, $vm:tt| $body:block)*) => {fast_paths! {$(
        $(#[$doc])*
        $name $(<$($source),* $(; $constant: $type)?>)? |at, vm| {
            #[inline(never)]
            fn run $(<$($source: Source,)* $(const $constant: $type)?>)? (at: Cursor, vm: &mut Vm) -> Large {
                #[inline(always)]
                fn body $(<$($source: Source,)* $(const $constant: $type)?>)? ($at: Cursor, $vm: &mut Vm) -> Option<Flow> $body
                match body $(::<$($source,)* $($constant)?>)? (at, vm) {
                    Some(Flow::Next) if vm.safepoint(at.next()).instr.is_null() => Large::Stop,
                    Some(Flow::Next) => Large::Next,
                    Some(Flow::Jump(_)) => Large::Jump,
                    Some(_) => Large::Stop,
                    None => Large::Miss,
                }
            }
            match run $(::<$($source,)* $($constant)?>)? (at, vm) {
                Large::Next => Some(Flow::Next),
                Large::Jump => branch(at, true),
                Large::Stop => Some(Flow::Stop),
                Large::Miss => None,
            }
        }
    )*}};
}

/// A [`Flow`] that fits in a register.
enum Large {
    Next,
    Jump,
    Stop,
    Miss,
}

fn constant<'a, T>(at: Cursor) -> &'a T {
    // SAFETY: each form that calls this has been given the address of a part of the loaded program.
    unsafe { &*(at.instr().constant as *const T) }
}

fn op_at<'a>(at: Cursor, vm: &Vm) -> &'a Op {
    let (code, index) = at.place(vm);
    &code.ops[index as usize]
}

#[inline(always)]
fn operand(at: Cursor, operand: Operand) -> Value {
    match operand {
        Operand::Reg(register) => at.get(register),
        Operand::Const(value) => value,
    }
}

#[inline(never)]
fn evaluate(at: Cursor, vm: &mut Vm, op: &Op, operands: [Value; 3]) -> Option<Flow> {
    once(at, vm, |vm| vm.poll().and_then(|()| vm.evaluate_op(op, operands)).map(|result| give(at, result)))
}

/// Stores in the container in the first field.
#[inline(always)]
fn store(
    at: Cursor,
    vm: &mut Vm,
    by: Selector,
    index: Value,
    is_literal: bool,
    value: Value,
) -> Option<Flow> {
    let mut container = R::<0>::get(at);
    if !TagSet::CONTAINERS.has(container.tag) {
        container = path::container(vm, container, op_at(at, vm).container()?.1).ok()?;
        give(at, container);
    }
    once(at, vm, |vm| path::set(vm, container, by, index, is_literal, value).map(|_| Some(Flow::Next)))
}

large_fast_paths! {
    Concat<A, B> |at, vm| {
        let parts = [A::get(at), B::get(at)];
        parts.iter().find(|part| part.tag == Tag::Str)?;
        give(at, vm.concat(&parts).ok()?)
    }
    /// `+=`, which joins only to a string.
    Extend<B> |at, vm| { give(at, vm.concat(&[R::<1>::get(at).as_str()?.into(), B::get(at)]).ok()?) }
    /// The operator and `when` are in the constant, or above the tag if there is a constant operand.
    CompareValues<B; HAS_CONSTANT: bool> |at, vm| {
        let test = if HAS_CONSTANT { at.instr().fields[0] } else { at.instr().constant as u32 };
        let comparison = Operation::of(operator((test >> 8) as u8)).comparison()?;
        vm.poll().ok()?;
        let (left, right) = (R::<1>::get(at), B::get(at));
        let holds = match left.as_str().zip(right.as_str()) {
            Some((left, right)) => comparison.holds(left, right),
            None => semantics::holds(comparison, left, right).ok()?,
        };
        branch(at, holds == (test >> 16 != 0))
    }
    Binary<A, B> |at, vm| {
        let Op::Binary { operator, .. } = *op_at(at, vm) else { return None };
        vm.poll().ok()?;
        give(at, semantics::binary(vm, operator, A::get(at), B::get(at)).ok()?)
    }
    Show |at, vm| { give(at, vm.show(R::<1>::get(at)).ok()?) }
    /// The constant is the capacity.
    NewMap |at, vm| { give(at, vm.new_map(at.instr().constant as usize).ok()?) }
    /// The fields are as for [`super::IterNext`], and the constant is whether to jump if there is an element.
    IterAdvance |at, vm| {
        let state = iteration_state(at);
        let cursor = iteration::advance(vm, state).map(|cursor| Value::int(cursor as i64));
        if let Some(cursor) = cursor {
            give(at, iteration::position(state[0], cursor));
            at.set_at(at.instr().fields[0] + size_of::<Value>() as u32, cursor);
        }
        branch(at, u64::from(cursor.is_some()) == at.instr().constant)
    }
    IterCharacter |at, vm| { give(at, iteration::value(vm, iteration_state(at)).ok()?) }
    GetSlowly |at, vm| { give(at, path::get(vm, R::<1>::get(at), Selector::Index, R::<2>::get(at)).ok()?) }
    /// The constant is the op.
    GetConst |at, vm| {
        let Some((by, Operand::Const(index))) = constant::<Op>(at).index() else { return None };
        give(at, path::get(vm, R::<1>::get(at), by, index).ok()?)
    }
    /// The constant is the op.
    DescendAny |at, vm| {
        let &Op::Descend { by, index, new, .. } = constant(at) else { return None };
        let index = if let Operand::Const(index) = index { index } else { R::<2>::get(at) };
        give(at, path::descend(vm, R::<1>::get(at).as_table()?.into(), by, index, new).ok()?)
    }
    SetSlowly<V> |at, vm| { store(at, vm, Selector::Index, R::<1>::get(at), false, V::get(at)) }
    /// The constant is the op.
    SetConst |at, vm| {
        let &Op::Set { by, index: Operand::Const(index), value, .. } = constant(at) else { return None };
        store(at, vm, by, index, true, if let Operand::Const(value) = value { value } else { R::<2>::get(at) })
    }
    /// Any op that stores in a container, or refers to a part of one, and has a result. The constant is the op.
    AccessAny |at, vm| {
        let op @ &(Op::Set { container, index, .. } | Op::ElementAddress { container, index, .. }) = constant(at) else { return None };
        let value = if let Op::Set { value, .. } = *op { operand(at, value) } else { Value::ZERO };
        let (table, index) = (at.get(container).as_table()?, operand(at, index));
        if let (Op::Set { by: Selector::Index, .. }, Tag::Array, None) = (op, table.kind(), table.keys())
            && slot_number(index).and_then(|slot| put(table, slot, value)).is_some()
        {
            return give(at, value);
        }
        evaluate(at, vm, op, [table.into(), index, value])
    }
    /// Any op that makes a value of one register. The constant is the op.
    UnaryAny |at, vm| { evaluate(at, vm, constant(at), [R::<1>::get(at), Value::ZERO, Value::ZERO]) }
    /// The constant is the member.

    GetMember<Strides> |at, vm| {
        give(at, member::get_member(vm, R::<1>::get(at), Strides::get(at), constant(at)).ok()?)
    }
    SetMember<Strides> |at, vm| {
        member::set_member(vm, R::<0>::get(at), Strides::get(at), constant(at), R::<2>::get(at)).ok().map(|_| Flow::Next)
    }
    ElementAddress<I> |at, vm| {
        let (array, index) = (R::<1>::get(at).table_among(TagSet::ARRAY)?, whole(I::get(at))?);
        let place = Place::at(array, index.try_into().ok()?);
        give(at, vm.new_reference(place).ok()?)
    }
    /// The fields are the result, the first argument and their count. The constant is the capacity.
    NewArray |at, vm| {
        let Instr { fields: [_, first, count], constant, .. } = *at.instr();
        let array = vm.new_array(constant as usize).ok()?;
        for (index, &value) in at.arguments(first, count).iter().enumerate() {
            put(array, index, value)?;
        }
        give(at, array)
    }
    /// The fields are as above, and the constant is the shape that the map has had.
    NewRecord |at, vm| { give(at, vm.new_map_with_shape(constant(at), parts(at))?) }
    /// The constant is the layout.
    NewInstance |at, vm| { give(at, vm.new_instance(constant(at), parts(at)).ok()?) }
    /// The constant is the prototype.
    NewClosure |at, vm| { give(at, vm.new_function(constant(at), parts(at)).ok()?) }
    /// The fields are as above, and the constant is the function.
    CallModule |at, vm| {
        let [_, first, count] = at.instr().fields;
        let function = constant::<ModuleFunction>(at);
        once(at, vm, |vm| vm.call_from_frame(at, function, first, count).map(|result| give(at, result)))
    }
    Print |at, vm| { once(at, vm, |vm| vm.print(&[R::<1>::get(at)]).map(|()| Some(Flow::Next))) }
}

fast_paths! {
    /// An op that has met other cases may still meet the plain one most.
    GetAny |at, vm| { Get::<R<2>>::run(at, vm).or_else(|| GetSlowly::run(at, vm)) }
    SetAny<V> |at, vm| { Set::<R<1>, V>::run(at, vm).or_else(|| SetSlowly::<V>::run(at, vm)) }
    CallAny |at, vm| {
        #[inline(never)]
        fn run(at: Cursor, vm: &mut Vm) -> Cursor {
            vm.publish_position(at, 1);
            match vm.call_dynamic(at, at.place(vm).0, op_at(at, vm)) {
                Ok(Progress::Entered(start)) => start,
                Ok(Progress::Returned(value)) => {
                    give(at, value);
                    vm.safepoint(at.next())
                }
                Err(fault) => vm.fail(at, fault),
            }
        }
        Some(Some(run(at, vm)).filter(|next| !next.instr.is_null()).map_or(Flow::Stop, Flow::Jump))
    }
}

/// The registers that the last two fields give the first and the count of.
#[inline(always)]
fn parts<'a>(at: Cursor) -> &'a [Value] {
    at.arguments(at.instr().fields[1], at.instr().fields[2])
}

/// Runs something that must not run twice.
#[inline(always)]
fn once(at: Cursor, vm: &mut Vm, run: impl FnOnce(&mut Vm) -> Result<Option<Flow>>) -> Option<Flow> {
    vm.publish_position(at, 1);
    run(vm).unwrap_or_else(|fault| {
        vm.fail(at, fault);
        Some(Flow::Stop)
    })
}
