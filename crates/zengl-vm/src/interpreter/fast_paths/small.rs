//! The fast paths that are a few instructions each, and so can share a handler.

use std::marker::PhantomData;

use zengl_bytecode::{BinaryOperator, Scalar, ScalarType};

use super::{FastPath, Flow, Int, R, Source, branch, fast_paths, give, put};
use crate::code::{CallSite, Callable, Code};
use crate::interpreter::threaded::{Cursor, Instr, load, offset};
use crate::semantics::{self, Operation, iteration};

use crate::{Array, Str, Tag, TagSet, Value, Vm};

fast_paths! {
    Move<A> |at, _| { give(at, A::get(at)) }
    Clear |at, _| {
        let [first, count, _] = at.instr().fields;
        (0..count).for_each(|local| at.set_at(first + local * size_of::<Value>() as u32, Value::NULL));
        Some(Flow::Next)
    }
    /// Also `Address`, which copies what the location holds.
    LoadGlobal |at, _| {
        // SAFETY: the constant is the address of a global.
        give(at, unsafe { load(location::<true>(at)) })
    }
    StoreGlobal<A> |at, vm| {
        // SAFETY: the first field is the offset of a global.
        unsafe { vm.loaded.globals().byte_add(at.instr().fields[0] as usize).write(A::get(at)) };
        Some(Flow::Next)
    }
    Container<; GLOBAL: bool> |at, _| {
        // SAFETY: the constant is that of a variable.
        let held = unsafe { load(location::<GLOBAL>(at)) };
        let held = slot_of(held).map_or(held, |(array, index)| array.raw(index));
        held.as_table().and_then(|_| give(at, held))
    }
    LoadThrough<; GLOBAL: bool> |at, _| {
        // SAFETY: the constant is that of a variable.
        let held = unsafe { load(location::<GLOBAL>(at)) };
        if held.tag != Tag::Reference {
            return give(at, held);
        }
        let (array, index) = slot_of(held)?;
        give(at, element(array, index)?)
    }
    StoreThrough<; GLOBAL: bool> |at, _| {
        // SAFETY: the constant is that of a variable.
        let (array, index) = slot_of(unsafe { load(location::<GLOBAL>(at)) })?;
        put(array, index, R::<1>::get(at))
    }
    Numeric<A, B; OPERATOR: u8> |at, _| { give(at, numeric(OPERATOR, A::get(at), B::get(at))?) }
    /// A comparison of numbers as a value. The operator is the constant, or above the tag if there is a constant operand.
    Comparison<B; HAS_CONSTANT: bool> |at, _| {
        let code = if HAS_CONSTANT { at.instr().fields[2] >> 8 } else { at.instr().constant as u32 };
        let comparison = Operation::of(operator(code as u8)).comparison()?;
        let (left, right) = (R::<1>::get(at), B::get(at));
        give(at, match left.as_int().zip(right.as_int()) {
            Some((a, b)) => comparison.holds(a, b),
            None => comparison.holds(number(left)?, number(right)?),
        })
    }
    /// `s[i]`.
    Character |at, vm| {
        let byte = *R::<1>::get(at).as_str()?.bytes().get(usize::try_from(R::<2>::get(at).as_int()?).ok()?)?;
        give(at, *vm.characters.as_ref()?.get(usize::from(byte))?)
    }
    /// The fields are the state and the subject.
    IterStart |at, _| {
        let subject = Some(R::<1>::get(at)).filter(|subject| TagSet::TABLES.or(TagSet::TEXT).has(subject.tag))?;
        (0..).zip(iteration::start(subject).ok()?).for_each(|(part, value)| at.set_at(at.instr().fields[0] + offset(part), value));
        Some(Flow::Next)
    }
    Compare<A, B; OPERATOR: u8, WHEN: bool> |at, _| {
        branch(at, (numeric(OPERATOR, A::get(at), B::get(at))?.bits != 0) == WHEN)
    }
    CompareInts<; OPERATOR: u8, WHEN: bool> |at, _| {
        branch(at, (numeric(OPERATOR, R::<1>::get(at).as_int()?.into(), Int::get(at))?.bits != 0) == WHEN)
    }
    /// `==` on two strings, or two things with identities.
    Same<B; WHEN: bool> |at, _| {
        let (left, right) = (R::<1>::get(at), B::get(at));
        let are_same = match left.as_str().zip(right.as_str()) {
            Some((left, right)) => left.packed()? == right.packed()? && left.len() == right.len(),
            None if left.tag == right.tag || left.is_null() || right.is_null() => {
                let by_bits = TagSet::INTEGRAL.or(TagSet::IDENTITIES);
                (by_bits.has(left.tag) && by_bits.has(right.tag)).then_some(left.bits == right.bits)?
            }
            None => return None,
        };
        branch(at, are_same == WHEN)
    }
    /// `==` with a short string that is neither a number nor empty, and so equals only strings.
    IsText<; WHEN: bool> |at, _| {
        let (value, text) = (R::<1>::get(at), text_constant(at));
        let is_it = match value.as_str() {
            Some(other) => other.len() == text.len() && other.packed() == text.packed(),
            None => TagSet::PLAIN.has(value.tag).then_some(false)?,
        };
        branch(at, is_it == WHEN)
    }
    /// The length of a string, or where the constant is not 0, the count of a table.
    Count |at, _| {
        let value = R::<1>::get(at);
        let count = value.as_table().filter(|_| at.instr().constant != 0).map(Array::count).or(value.as_str().map(Str::len))?;
        give(at, count as i64)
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
    /// For a function that has been found to be a loop. The second field is its first argument.
    UnlessListLoop |at, _| {
        let [list, function] = [0, 1].map(|argument| at.get_at(at.instr().fields[1] + offset(argument)));
        branch(at, list.tag != Tag::Array || function.tag != Tag::Function)
    }
    Null<; WHEN: bool> |at, _| { branch(at, R::<1>::get(at).is_null() == WHEN) }
    /// The fields are the position and the subject.
    IterNext<; WHEN: bool> |at, _| {
        let array = R::<1>::get(at).as_table().filter(|array| array.header().holes == 0)?;
        let next = Value::int(R::<0>::get(at).bits.wrapping_add(1) as i64);
        let is_more = next.bits < array.len() as u64;
        if is_more {
            give(at, next);
            at.set_at(at.instr().fields[0] + size_of::<Value>() as u32, next);
        }
        branch(at, is_more == WHEN)
    }
    IterKey |at, _| { give(at, iteration::key(iteration_state(at))) }
    IterValue |at, _| {
        let [subject, _, cursor] = iteration_state(at);
        give(at, element(subject.as_table()?.row(), cursor.bits as u32 as usize)?)
    }

    Get<I> |at, _| { give(at, element(array_in(R::<1>::get(at))?, slot_number(I::get(at))?)?) }
    Descend<I> |at, _| {
        let held = array_in(R::<1>::get(at))?.raw(slot_number(I::get(at))?);
        held.as_table().and_then(|_| give(at, held))
    }
    Set<I, V> |at, _| {
        let array = array_in(R::<0>::get(at)).filter(|array| array.header().keys.is_none())?;
        put(array, slot_number(I::get(at))?, V::get(at))
    }
    Append<V> |at, vm| {
        let array = array_in(R::<0>::get(at)).filter(|array| array.header().holes == 0)?;
        #[cold]
        #[inline(never)]
        fn grow(vm: &mut Vm, array: Array) -> bool {
            array.grow(vm, array.len()).is_ok()
        }
        // An array that grows leaves less garbage than it keeps, so this needs no safepoint.
        (array.len() < array.header().capacity as usize || (!vm.limits.watches_memory() && grow(vm, array))).then_some(())?;
        put(array, array.len(), V::get(at))
    }
/// The last field is above the index, and the constant is the size.
    Stride |at, _| {
        let index = R::<1>::get(at).as_int().filter(|&index| (index as u64) < at.instr().fields[2].into())?;
        give(at, index * at.instr().constant as i64)
    }
    /// The constant is the member's offset. The commonest types have fast paths of their own.
    GetScalar<Strides; TYPE: u8> |at, _| {
        let distance = scalar_distance(at, Strides::get(at))?;
        give(at, R::<1>::get(at).as_pointer()?.load_ahead(distance, COMMON_SCALARS[TYPE as usize])?)
    }
    SetScalar<Strides; TYPE: u8> |at, _| {
        let distance = scalar_distance(at, Strides::get(at))?;
        R::<0>::get(at).as_pointer()?.store_ahead(distance, COMMON_SCALARS[TYPE as usize], R::<2>::get(at)).map(|()| Flow::Next)
    }
    /// The constant is a shape, and the last field the slot of the op's key in it.
    GetField |at, _| {
        let array = R::<1>::get(at).as_table().filter(|&array| has_shape(at, array))?;
        give(at, element(array, at.instr().fields[2] as usize)?)
    }
    DescendField |at, _| {
        let array = R::<1>::get(at).as_table().filter(|&array| has_shape(at, array))?;
        give(at, array.raw(at.instr().fields[2] as usize).as_table()?)
    }
    /// The constant is a key, for tables of several shapes.
    GetByName |at, vm| {
        let (table, slot) = field(at, vm, R::<1>::get(at))?;
        if slot == usize::MAX { give(at, table.is_map().then_some(Value::NULL)?) } else { give(at, element(table.row(), slot)?) }
    }
    DescendByName |at, vm| {
        let (table, slot) = field(at, vm, R::<1>::get(at))?;
        give(at, table.row().raw(slot).as_table()?)
    }
    SetByName |at, vm| {
        let ((table, slot), value) = (field(at, vm, R::<0>::get(at))?, R::<2>::get(at));
        (value.tag != Tag::Reference && table.row().try_replace(slot, value)).then_some(Flow::Next)
    }
    SetField |at, _| {
        let array = R::<0>::get(at).as_table().filter(|&array| has_shape(at, array))?;
        put(array, at.instr().fields[1] as usize, R::<2>::get(at))
    }
    /// The constant is the callee's code; the fields are the result, the first argument and their count.
    Call<; FROM_TOP_LEVEL: bool> |at, vm| {
        let Instr { fields: [_, first, count], constant, .. } = *at.instr();
        // SAFETY: lowered code lasts as long as its callers.
        let callee = unsafe { &*(constant as *const Code) };
        let start = open_frame::<FROM_TOP_LEVEL>(at, vm, callee, first)?;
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
        (given..callee.parameters).for_each(|parameter| start.set(parameter, Value::NULL));
        callee.missing.iter().filter(|&&(parameter, _)| parameter >= given).for_each(|&(parameter, value)| start.set(parameter, value));
        Some(flow)
    }
    /// The constant is the call site; the fields are the result, the subject and the first argument.
    CallCached<; FROM_TOP_LEVEL: bool> |at, vm| {
        // SAFETY: it is a part of the running code.
        let (site, first) = (unsafe { &*(at.instr().constant as *const CallSite) }, at.instr().fields[2]);
        let (target, closure) = site.find(R::<1>::get(at))?;
        let Callable::Script(function) = target.callable else { return None };
        let (callee, skipped) = (vm.loaded.lowered(function)?, u32::from(target.field.is_some()));
        let given = site.count.get() - skipped;
        let start = open_frame::<FROM_TOP_LEVEL>(at, vm, callee, first)?;
        if FROM_TOP_LEVEL || skipped > 0 {
            (0..given.min(callee.arity())).for_each(|to| start.set(to, at.get_at(first + offset(to + skipped))));
        }
        (given..callee.arity()).for_each(|parameter| start.set(parameter, callee.missing_argument(parameter)));
        if !callee.captures.is_empty() {
            start.set(callee.arity(), closure);
        }
        Some(Flow::Jump(start))
    }
    /// The fields are the first variable and the closure.
    Captures |at, _| {
        at.spread_captures(at.instr().fields[0], R::<1>::get(at));
        Some(Flow::Next)
    }
    Unpack |at, _| {
        let held = array_in(R::<1>::get(at))?.raw(at.instr().fields[2] as usize);
        TagSet::PLAIN.has(held.tag).then(|| give(at, held))?
    }
    Return<A> |at, vm| { Some(Flow::Return(at.leave(vm, A::get(at)))) }
}

/// The start of a callee whose arguments are at the byte offset `first`.
#[inline(always)]
fn open_frame<const FROM_TOP_LEVEL: bool>(
    at: Cursor,
    vm: &mut Vm,
    callee: &Code,
    first: u32,
) -> Option<Cursor> {
    let frame =
        if FROM_TOP_LEVEL { vm.frames.first_frame() } else { at.frame.wrapping_byte_add(first as usize) };
    if frame.wrapping_add(callee.registers as usize) >= vm.frames.stack.end {
        return None;
    }
    vm.frames.depth_left = vm.frames.depth_left.checked_sub(1)?;
    Some(at.enter(callee, frame))
}

pub(in crate::interpreter) const COMMON_SCALARS: [Scalar; 4] = [
    Scalar::BYTE,
    Scalar { of: ScalarType::I32, big_endian: false },
    Scalar { of: ScalarType::I64, big_endian: false },
    Scalar { of: ScalarType::F64, big_endian: false },
];

#[inline(always)]
fn scalar_distance(at: Cursor, strides: Value) -> Option<u64> {
    Some(u64::from(u32::try_from(strides.as_int()?).ok()?) + at.instr().constant)
}

/// The table, and the slot of the key that is the constant.
#[inline(always)]
fn field(at: Cursor, vm: &Vm, table: Value) -> Option<(Array, usize)> {
    let table = table.as_table()?;
    Some((table, vm.loaded.field_cache.slot(table, text_constant(at))?))
}

#[inline(always)]
fn text_constant(at: Cursor) -> Str {
    // SAFETY: each form that calls this has been given a string of the program.
    Str(unsafe { std::ptr::NonNull::new_unchecked(at.instr().constant as *mut _) })
}

#[inline(always)]
fn has_shape(at: Cursor, array: Array) -> bool {
    array.header().keys.is_some_and(|keys| keys.as_ptr() as u64 == at.instr().constant)
}

#[inline(always)]
fn number(value: Value) -> Option<f64> {
    if value.tag == Tag::Float {
        return Some(f64::from_bits(value.bits));
    }
    std::hint::cold_path();
    value.as_int().map(|n| n as f64)
}

/// A number as an index, or as the operand of an operator on integers.
#[inline(always)]
pub(super) fn whole(value: Value) -> Option<i64> {
    if let Some(n) = value.as_int() {
        return Some(n);
    }
    std::hint::cold_path();
    value.as_float().map(|_| semantics::truncate(value))
}

/// An index as a slot. It must not wrap where addresses have 32 bits.
#[inline(always)]
pub(super) fn slot_number(index: Value) -> Option<usize> {
    usize::try_from(whole(index)? as u64).ok()
}

#[inline(always)]
pub(super) fn operator(code: u8) -> BinaryOperator {
    // SAFETY: const parameters and fields get such numbers only from `code`.
    unsafe { std::mem::transmute(code) }
}

/// An operator on two numbers. It is a constant here, so each case comes down to an instruction or two.
#[inline(always)]
fn numeric(code: u8, left: Value, right: Value) -> Option<Value> {
    let operation = Operation::of(operator(code));
    if operation != Operation::Divide
        && let (Some(a), Some(b)) = (left.as_int(), right.as_int())
    {
        return semantics::on_integers(operation, a, b);
    }
    if let Operation::Integer(_) = operation {
        std::hint::cold_path();
        return semantics::on_integers(operation, whole(left)?, whole(right)?);
    }
    semantics::on_floats(operation, number(left)?, number(right)?)
}

#[inline(always)]
fn truth(value: Value) -> Option<bool> {
    if TagSet::INTEGRAL.or(TagSet::IDENTITIES).has(value.tag) {
        return Some(value.bits != 0);
    }
    std::hint::cold_path();
    value.as_str().map(|text| !text.is_empty()).or(value.as_float().map(|x| x != 0.0))
}

#[inline(always)]
fn element(array: Array, index: usize) -> Option<Value> {
    let value = array.raw(index);
    if TagSet::PLAIN.has(value.tag) {
        return Some(value);
    }
    std::hint::cold_path();
    (!value.is_set() && index as isize >= 0 && !array.is_sparse()).then_some(Value::NULL)
}

#[inline(always)]
fn slot_of(held: Value) -> Option<(Array, usize)> {
    held.as_reference()?.slot()
}

#[inline(always)]
fn array_in(value: Value) -> Option<Array> {
    value.table_among(TagSet::ARRAY)
}

/// The registers from the one in the second field on.
#[inline(always)]
pub(super) fn iteration_state(at: Cursor) -> [Value; 3] {
    [0, 1, 2].map(|part| at.get_at(at.instr().fields[1] + part * size_of::<Value>() as u32))
}

/// The location of a variable, whose address or byte offset is the constant.
#[inline(always)]
fn location<const GLOBAL: bool>(at: Cursor) -> *mut Value {
    let constant = at.instr().constant as usize;
    if GLOBAL { constant as *mut Value } else { at.frame.wrapping_byte_add(constant) }
}
