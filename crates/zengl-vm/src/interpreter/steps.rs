//! The quick handlers, built from *steps*: the common case of one op, for one form of its operands.
//!
//! A step that meets anything unusual must have changed nothing, and gives `None`.

use std::marker::PhantomData;

use zengl_bytecode::{BinaryOperator, Member, Scalar, ScalarType};

use super::general::{general, refuel};
use super::thread::{Cursor, Instr, dispatch, load};
use crate::code::{Code, Op};
use crate::semantics::{self, path};
use crate::value::reference::Place;
use crate::{Array, ModuleFunction, Result, Tag, Value, Vm};

#[derive(Clone, Copy)]
pub(super) enum Flow {
    Next,
    /// A jump or a call, which uses fuel.
    Jump(Cursor),
    Return(Cursor),
    Stop,
}

pub(super) trait Step {
    fn run(at: Cursor, vm: &mut Vm) -> Option<Flow>;
}

/// What follows a step: the next cell's own handler, or another step.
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

impl<S: Step, Rest: Sequel> Sequel for Then<S, Rest> {
    #[inline(always)]
    unsafe fn go(at: Cursor, vm: &mut Vm, fuel: u32) -> Cursor {
        // SAFETY: every cursor that a step gives is at a cell of running code.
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

/// Where a step finds an operand.
pub(super) trait Source {
    const IS_CONSTANT: bool;

    fn get(at: Cursor) -> Value;
}

macro_rules! sources {
    ($($(#[$doc:meta])* $name:ident $(<$field:ident>)? $is_constant:literal |$at:ident| $value:expr;)*) => {$(
        $(#[$doc])*
        pub(super) struct $name $(<const $field: usize>)?;

        impl $(<const $field: usize>)? Source for $name $(<$field>)? {
            const IS_CONSTANT: bool = $is_constant;

            #[inline(always)]
            fn get($at: Cursor) -> Value {
                $value
            }
        }
    )*};
}

sources! {
    /// The register that a field names.
    R<FIELD> false |at| at.get_at(at.instr().fields[FIELD]);
    /// The cell's constant, with its tag in a field.
    K<FIELD> true |at| {
        // SAFETY: the field was filled from a tag.
        Value { tag: unsafe { std::mem::transmute::<u8, Tag>(at.instr().fields[FIELD] as u8) }, bits: at.instr().constant }
    };
    /// A field, as an integer.
    Small<FIELD> true |at| Value::int(at.instr().fields[FIELD].into());
    /// The cell's constant, as an integer.
    Int true |at| Value::int(at.instr().constant as i64);
    /// The cell's constant, as a float.
    Float true |at| Value { tag: Tag::Float, bits: at.instr().constant };
}

macro_rules! steps {
    ($($(#[$doc:meta])* $name:ident $(<$($source:ident),* $(; $($constant:ident: $type:ty),*)?>)? |$at:ident, $vm:tt| $body:block)*) => {$(
        $(#[$doc])*
        pub(super) struct $name $(<$($source,)* $($(const $constant: $type),*)?>(PhantomData<($($source,)*)>))?;

        impl $(<$($source: Source,)* $($(const $constant: $type),*)?>)? Step for $name $(<$($source,)* $($($constant),*)?>)? {
            #[inline(always)]
            fn run($at: Cursor, $vm: &mut Vm) -> Option<Flow> $body
        }
    )*};
}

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

#[inline(always)]
fn number(value: Value) -> Option<f64> {
    if value.tag == Tag::Float {
        return Some(f64::from_bits(value.bits));
    }
    std::hint::cold_path();
    value.as_int().map(|n| n as f64)
}

/// An operator's number as a const parameter.
pub(super) const fn code(operator: BinaryOperator) -> u8 {
    operator as u8
}

#[inline(always)]
fn operator(code: u8) -> BinaryOperator {
    // SAFETY: const parameters and fields get such numbers only from `code`.
    unsafe { std::mem::transmute(code) }
}

/// An operator on two numbers. It is a constant here, so each case comes down to an instruction or two.
#[inline(always)]
fn numeric(code: u8, left: Value, right: Value) -> Option<Value> {
    let operator = operator(code);
    if operator != BinaryOperator::Divide
        && let (Some(a), Some(b)) = (left.as_int(), right.as_int())
    {
        return semantics::on_integers(operator, a, b);
    }
    semantics::on_floats(operator, number(left)?, number(right)?)
}

#[inline(always)]
fn truth(value: Value) -> Option<bool> {
    if value.tag == Tag::Int || value.tag == Tag::Array {
        return Some(value.bits != 0);
    }
    std::hint::cold_path();
    value.as_str().map(|text| !text.is_empty()).or(value.as_float().map(|x| x != 0.0))
}

#[inline(always)]
fn element(array: Array, index: usize) -> Option<Value> {
    let value = array.raw(index);
    if matches!(value.tag, Tag::Int | Tag::Float | Tag::Str | Tag::Array | Tag::Pointer) {
        return Some(value);
    }
    std::hint::cold_path();
    (!value.is_set() && index as isize >= 0).then_some(Value::ZERO)
}

#[inline(always)]
fn put(array: Array, index: usize, value: Value) -> Option<Flow> {
    (value.tag != Tag::Reference && array.try_put(index, value)).then_some(Flow::Next)
}

#[inline(always)]
fn slot_of(held: Value) -> Option<(Array, usize)> {
    match held.as_reference()?.place() {
        Place::Slot(array, index) => Some((array, index)),
        Place::Memory(..) => None,
    }
}

/// The home of a variable, whose address or byte offset is the constant.
#[inline(always)]
fn home<const GLOBAL: bool>(at: Cursor) -> *mut Value {
    let constant = at.instr().constant as usize;
    if GLOBAL { constant as *mut Value } else { at.frame.wrapping_byte_add(constant) }
}

/// Runs something that may allocate. If it fails, the general handler will meet the same fault.
#[inline(always)]
fn allocating<T>(at: Cursor, vm: &mut Vm, run: impl FnOnce(&mut Vm) -> Result<T>) -> Option<T> {
    vm.frames.mark_top(at, at.place(vm).0);
    run(vm).ok()
}

/// Runs something that must not run twice.
#[inline(always)]
fn once(at: Cursor, vm: &mut Vm, run: impl FnOnce(&mut Vm) -> Result<Option<Flow>>) -> Option<Flow> {
    vm.frames.mark_top(at, at.place(vm).0);
    vm.signal(at, 1);
    run(vm).unwrap_or_else(|fault| {
        vm.fail(at, fault);
        Some(Flow::Stop)
    })
}

steps! {
    Move<A> |at, _| { give(at, A::get(at)) }
    Clear |at, _| {
        let [first, count, _] = at.instr().fields;
        (0..count).for_each(|local| at.set_at(first + local * size_of::<Value>() as u32, Value::ZERO));
        Some(Flow::Next)
    }
    /// Also `Address`, which copies what the home holds.
    LoadGlobal |at, _| {
        // SAFETY: the constant is the address of a global.
        give(at, unsafe { load(home::<true>(at)) })
    }
    StoreGlobal<A> |at, vm| {
        // SAFETY: the first field is the offset of a global.
        unsafe { vm.loaded.globals().byte_add(at.instr().fields[0] as usize).write(A::get(at)) };
        Some(Flow::Next)
    }
    Container<; GLOBAL: bool> |at, _| {
        // SAFETY: the constant is that of a variable.
        let held = unsafe { load(home::<GLOBAL>(at)) };
        give(at, slot_of(held).map_or(held, |(array, index)| array.raw(index)).as_array()?)
    }
    LoadThrough<; GLOBAL: bool> |at, _| {
        // SAFETY: the constant is that of a variable.
        let held = unsafe { load(home::<GLOBAL>(at)) };
        if held.tag != Tag::Reference {
            return give(at, held);
        }
        let (array, index) = slot_of(held)?;
        give(at, element(array, index)?)
    }
    StoreThrough<; GLOBAL: bool> |at, _| {
        // SAFETY: the constant is that of a variable.
        let (array, index) = slot_of(unsafe { load(home::<GLOBAL>(at)) })?;
        put(array, index, R::<1>::get(at))
    }
    Numeric<A, B; OPERATOR: u8> |at, _| { give(at, numeric(OPERATOR, A::get(at), B::get(at))?) }
    Compare<A, B; OPERATOR: u8, WHEN: bool> |at, _| {
        branch(at, (numeric(OPERATOR, A::get(at), B::get(at))?.bits != 0) == WHEN)
    }
    CompareInts<; OPERATOR: u8, WHEN: bool> |at, _| {
        branch(at, (numeric(OPERATOR, R::<1>::get(at).as_int()?.into(), Int::get(at))?.bits != 0) == WHEN)
    }
    Truth<; WHEN: bool> |at, _| { branch(at, truth(R::<1>::get(at))? == WHEN) }
    Not |at, _| { give(at, !truth(R::<1>::get(at))?) }
    Jump |at, _| { branch(at, true) }
    /// The constant is the table; the fields are its lowest case, the subject, and its length.
    Switch |at, _| {
        let Instr { fields: [lowest, _, len], constant, .. } = *at.instr();
        let case = R::<1>::get(at).as_int()?.wrapping_sub((lowest as i32).into()) as u64;
        // SAFETY: the table has `len` entries.
        let instr = (case < len.into()).then(|| unsafe { (constant as *const *mut Instr).add(case as usize).read() })?;
        Some(Flow::Jump(Cursor { instr, ..at }))
    }
    IterNext<; WHEN: bool> |at, _| {
        let next = path::iteration_next(R::<1>::get(at), R::<0>::get(at));
        next.into_iter().for_each(|position| _ = give(at, position));
        branch(at, next.is_some() == WHEN)
    }
    IterKey |at, _| { give(at, path::iteration_key(R::<1>::get(at), R::<2>::get(at))) }
    Get<I> |at, _| { give(at, element(R::<1>::get(at).as_array()?, I::get(at).as_int()? as usize)?) }
    Descend<I> |at, _| { give(at, R::<1>::get(at).as_array()?.raw(I::get(at).as_int()? as usize).as_array()?) }
    Set<I, V> |at, _| { put(R::<0>::get(at).as_array()?, I::get(at).as_int()? as usize, V::get(at)) }
    Append<V> |at, _| {
        let array = R::<0>::get(at).as_array().filter(|array| array.count() == array.len())?;
        put(array, array.len(), V::get(at))
    }
    /// The last field is above the index, and the constant is the size.
    Stride |at, _| {
        let index = R::<1>::get(at).as_int().filter(|&index| (index as u64) < at.instr().fields[2].into())?;
        give(at, index * at.instr().constant as i64)
    }
    /// The constant is the member's offset. The commonest types have steps of their own.
    GetScalar<Strides; TYPE: u8> |at, _| {
        let distance = scalar_distance(at, Strides::get(at))?;
        give(at, R::<1>::get(at).as_pointer()?.load_ahead(distance, COMMON_SCALARS[TYPE as usize])?)
    }
    SetScalar<Strides; TYPE: u8> |at, _| {
        let distance = scalar_distance(at, Strides::get(at))?;
        R::<0>::get(at).as_pointer()?.store_ahead(distance, COMMON_SCALARS[TYPE as usize], R::<2>::get(at)).map(|()| Flow::Next)
    }
    /// The constant is a key layout, and the last field the slot of the op's key in it.
    GetField |at, _| {
        let array = R::<1>::get(at).as_array().filter(|&array| has_layout(at, array))?;
        give(at, element(array, at.instr().fields[2] as usize)?)
    }
    SetField |at, _| {
        let array = R::<0>::get(at).as_array().filter(|&array| has_layout(at, array))?;
        put(array, at.instr().fields[1] as usize, R::<2>::get(at))
    }
    /// The constant is the callee's code; the fields are the result, the first argument and their count.
    Call<; FROM_TOP_LEVEL: bool> |at, vm| {
        let Instr { fields: [_, first, count], constant, .. } = *at.instr();
        // SAFETY: lowered code lasts as long as its callers.
        let callee = unsafe { &*(constant as *const Code) };
        let frame = if FROM_TOP_LEVEL { vm.frames.first_frame() } else { at.frame.wrapping_byte_add(first as usize) };
        if frame.wrapping_add(callee.registers as usize) > vm.frames.end {
            return None;
        }
        vm.frames.depth_left = vm.frames.depth_left.checked_sub(1)?;
        let start = at.enter(callee, frame);
        if FROM_TOP_LEVEL {
            (0..count).for_each(|argument| start.set(argument, at.get_at(first + argument * size_of::<Value>() as u32)));
        }
        Some(Flow::Jump(start))
    }
    /// A call with arguments missing.
    CallShort |at, vm| {
        let flow @ Flow::Jump(start) = Call::<false>::run(at, vm)? else { return None };
        // SAFETY: as above.
        let callee = unsafe { &*(at.instr().constant as *const Code) };
        let given = at.instr().fields[2];
        (given..callee.parameters).for_each(|parameter| start.set(parameter, Value::ZERO));
        callee.missing.iter().filter(|&&(parameter, _)| parameter >= given).for_each(|&(parameter, value)| start.set(parameter, value));
        Some(flow)
    }
    Return<A> |at, vm| { Some(Flow::Return(at.leave(vm, A::get(at)))) }
}

pub(super) const COMMON_SCALARS: [Scalar; 4] = [
    Scalar::BYTE,
    Scalar { of: ScalarType::I32, big_endian: false },
    Scalar { of: ScalarType::I64, big_endian: false },
    Scalar { of: ScalarType::F64, big_endian: false },
];

#[inline(always)]
fn scalar_distance(at: Cursor, strides: Value) -> Option<u64> {
    Some(u64::from(u32::try_from(strides.as_int()?).ok()?) + at.instr().constant)
}

#[inline(always)]
fn has_layout(at: Cursor, array: Array) -> bool {
    array.header().keys.is_some_and(|keys| keys.as_ptr() as u64 == at.instr().constant)
}

/// Declares steps that are too large to copy into other handlers. Each is a function of its own, so that
/// its locals do not stop the handler from ending in a jump.
macro_rules! large_steps {
    ($($(#[$doc:meta])* $name:ident $(<$($source:ident),*>)? |$at:ident, $vm:tt| $body:block)*) => {steps! {$(
        $(#[$doc])*
        $name $(<$($source),*>)? |at, vm| {
            #[inline(never)]
            fn run $(<$($source: Source),*>)? (at: Cursor, vm: &mut Vm) -> Large {
                #[inline(always)]
                fn body $(<$($source: Source),*>)? ($at: Cursor, $vm: &mut Vm) -> Option<Flow> $body
                match body $(::<$($source),*>)? (at, vm) {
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

large_steps! {
    Concat<A, B> |at, vm| {
        let parts = [A::get(at), B::get(at)];
        parts.iter().find(|part| part.tag == Tag::Str)?;
        give(at, allocating(at, vm, |vm| vm.concat(&parts))?)
    }
    CompareValues<A, B> |at, vm| {
        let Op::JumpIfCompare { operator, when, .. } = op_at(at, vm) else { return None };
        vm.poll().ok()?;
        branch(at, (semantics::fold(operator, A::get(at), B::get(at)).ok()?.bits != 0) == when)
    }
    Binary<A, B> |at, vm| {
        let Op::Binary { operator, .. } = op_at(at, vm) else { return None };
        vm.poll().ok()?;
        give(at, allocating(at, vm, |vm| semantics::binary(vm, operator, A::get(at), B::get(at)))?)
    }
    GetAny<I> |at, _| { give(at, path::get(R::<1>::get(at), Some(I::get(at))).ok()?) }
    SetAny<I, V> |at, vm| {
        let container = Some(R::<0>::get(at)).filter(|&held| path::is_container(held))?;
        let set = |vm: &mut Vm| path::set_by(vm, container, Some(I::get(at)), I::IS_CONSTANT, V::get(at));
        once(at, vm, |vm| set(vm).map(|_| Some(Flow::Next)))
    }
    /// The constant is the member.
    GetMember<Strides> |at, vm| {
        give(at, allocating(at, vm, |vm| path::get_member(vm, R::<1>::get(at), Strides::get(at), member(at)))?)
    }
    SetMember<Strides> |at, _| {
        path::set_member(R::<0>::get(at), Strides::get(at), member(at), R::<2>::get(at)).ok().map(|_| Flow::Next)
    }
    ElementAddress<I> |at, vm| {
        let (array, index) = (R::<1>::get(at).as_array()?, I::get(at).as_int()? as usize);
        let place = (index < array.len()).then_some(Place::Slot(array, index))?;
        give(at, allocating(at, vm, |vm| vm.new_reference(place))?)
    }
    /// The fields are the result, the first argument and their count. The constant is the capacity.
    NewArray |at, vm| {
        let Instr { fields: [_, first, count], constant, .. } = *at.instr();
        let array = allocating(at, vm, |vm| vm.new_array(constant as usize))?;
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
        once(at, vm, |vm| vm.call_from_script(function, at.arguments(first, count)).map(|result| give(at, result)))
    }
    Print |at, vm| { once(at, vm, |vm| vm.print(&[R::<1>::get(at)]).map(|()| Some(Flow::Next))) }
}
