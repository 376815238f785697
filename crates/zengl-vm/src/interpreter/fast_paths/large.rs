//! The fast paths that allocate, or call out to the rest of the VM. Each is followed by a safepoint.
//!
//! One that fails before it has changed anything only bails out, and the general handler meets the same fault.

use std::marker::PhantomData;

use zengl_bytecode::Member;

use super::{FastPath, Flow, R, Source, branch, fast_paths, give, put};
use crate::code::Op;
use crate::interpreter::threaded::{Cursor, Instr};
use crate::semantics::{self, path};
use crate::value::reference::Place;
use crate::{ModuleFunction, Result, Tag, Vm};

/// Declares fast paths that are too large to copy into other handlers. Each is a function of its own, so that
/// its locals do not stop the handler from ending in a jump.
macro_rules! large_fast_paths {
    ($($(#[$doc:meta])* $name:ident $(<$($source:ident),*>)? |$at:ident, $vm:tt| $body:block)*) => {fast_paths! {$(
        $(#[$doc])*
        $name $(<$($source),*>)? |at, vm| {
            #[inline(never)]
            fn run $(<$($source: Source),*>)? (at: Cursor, vm: &mut Vm) -> Large {
                #[inline(always)]
                fn body $(<$($source: Source),*>)? ($at: Cursor, $vm: &mut Vm) -> Option<Flow> $body
                match body $(::<$($source),*>)? (at, vm) {
                    Some(Flow::Next) if vm.safepoint(at.next()).instr.is_null() => Large::Stop,
                    Some(Flow::Next) => Large::Next,
                    Some(Flow::Jump(_)) => Large::Jump,
                    Some(_) => Large::Stop,
                    None => Large::Miss,
                }
            }
            match run $(::<$($source),*>)? (at, vm) {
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

fn member<'a>(at: Cursor) -> &'a Member {
    // SAFETY: the constant points into the loaded program.
    unsafe { &*(at.instr().constant as *const Member) }
}

fn op_at(at: Cursor, vm: &Vm) -> Op {
    let (code, index) = at.place(vm);
    code.ops[index as usize]
}

large_fast_paths! {
    Concat<A, B> |at, vm| {
        let parts = [A::get(at), B::get(at)];
        parts.iter().find(|part| part.tag == Tag::Str)?;
        give(at, vm.concat(&parts).ok()?)
    }
    CompareValues<A, B> |at, vm| {
        let Op::JumpIfCompare { operator, when, .. } = op_at(at, vm) else { return None };
        vm.poll().ok()?;
        branch(at, (semantics::fold(operator, A::get(at), B::get(at)).ok()?.bits != 0) == when)
    }
    Binary<A, B> |at, vm| {
        let Op::Binary { operator, .. } = op_at(at, vm) else { return None };
        vm.poll().ok()?;
        give(at, semantics::binary(vm, operator, A::get(at), B::get(at)).ok()?)
    }
    GetAny<I> |at, _| { give(at, path::get(R::<1>::get(at), Some(I::get(at))).ok()?) }
    SetAny<I, V> |at, vm| {
        let mut container = R::<0>::get(at);
        if !path::is_container(container) {
            let (_, capacity) = op_at(at, vm).container()?;
            container = vm.new_array(capacity.into()).ok()?.into();
            give(at, container);
        }
        let set = |vm: &mut Vm| path::set_by(vm, container, Some(I::get(at)), I::IS_CONSTANT, V::get(at));
        once(at, vm, |vm| set(vm).map(|_| Some(Flow::Next)))
    }
    /// The constant is the member.
    GetMember<Strides> |at, vm| {
        give(at, path::get_member(vm, R::<1>::get(at), Strides::get(at), member(at)).ok()?)
    }
    SetMember<Strides> |at, _| {
        path::set_member(R::<0>::get(at), Strides::get(at), member(at), R::<2>::get(at)).ok().map(|_| Flow::Next)
    }
    ElementAddress<I> |at, vm| {
        let (array, index) = (R::<1>::get(at).as_array()?, I::get(at).as_int()? as usize);
        let place = (index < array.len()).then_some(Place::Slot(array, index))?;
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
    /// The fields are as above, and the constant is the function.
    CallModule |at, vm| {
        let Instr { fields: [_, first, count], constant, .. } = *at.instr();
        // SAFETY: an import lasts as long as its callers.
        let function = unsafe { &*(constant as *const ModuleFunction) };
        once(at, vm, |vm| vm.call_from_frame(at, function, first, count).map(|result| give(at, result)))
    }
    Print |at, vm| { once(at, vm, |vm| vm.print(&[R::<1>::get(at)]).map(|()| Some(Flow::Next))) }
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
