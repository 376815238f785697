//! `for ... in`. Its state is the subject, the *position* and the *cursor*.
//!
//! The position is the index of the element, or the offset of the character, and starts at -1. The low half of the cursor
//! is the element's slot, which saves looking for it; the high half counts the shifts that the position allows for.

use crate::value::array::HAS_SHIFT_LOG;
use crate::{Result, Str, TagSet, Value, Vm, fault};

/// The first state.
#[inline(always)]
pub(crate) fn start(subject: Value) -> Result<[Value; 3]> {
    let subject = subject.read()?;
    if let Some(array) = subject.as_table() {
        array.header().is_iterated = true;
    } else if !TagSet::TEXT.has(subject.tag) {
        return Err(fault!(
            "`for ... in` needs an array, a map or a string, and this is {}",
            subject.describe()
        ));
    }
    Ok([subject, Value::int(-1), Value::ZERO])
}

/// The cursor of the next element, if there is one.
#[inline(always)]
pub(crate) fn advance(vm: &Vm, [subject, position, cursor]: [Value; 3]) -> Option<u64> {
    let mut next = position.bits.wrapping_add(1);
    let Some(array) = subject.as_table() else {
        let text = subject.as_str()?;
        let offset =
            if next == 0 { 0 } else { position.bits + character_at(text, position.bits).len() as u64 };
        return (offset < text.len() as u64).then_some(offset);
    };
    let mut stamp = 0;
    if array.header().holes & HAS_SHIFT_LOG != 0 {
        (next, stamp) = vm.heap.catch_up(array, next, cursor.bits >> 32);
    }
    Some(array.next_slot(next, slot(cursor))? as u64 | stamp << 32)
}

#[inline(always)]
fn slot(cursor: Value) -> usize {
    cursor.bits as u32 as usize
}

/// The position that goes with a new cursor.
#[inline(always)]
pub(crate) fn position(subject: Value, cursor: Value) -> Value {
    Value::int(subject.as_table().map_or(cursor.bits, |array| array.index_at(slot(cursor))) as i64)
}

#[inline(always)]
pub(crate) fn key([subject, position, cursor]: [Value; 3]) -> Value {
    subject.as_table().and_then(|array| array.key_in(slot(cursor))).map_or(position, Value::from)
}

#[inline(always)]
pub(crate) fn value(vm: &mut Vm, [subject, position, cursor]: [Value; 3]) -> Result<Value> {
    match subject.as_str().map(|text| character_at(text, position.bits)) {
        Some(&[byte]) => Ok(vm.characters()?[usize::from(byte)].into()),
        Some(character) => vm.new_string(character).map(Value::from),
        None => subject.as_table().map_or(Ok(Value::NULL), |array| array.row().raw(slot(cursor)).read()),
    }
}

/// One valid UTF-8 sequence, or else one byte.
#[inline]
fn character_at<'a>(text: Str, offset: u64) -> &'a [u8] {
    let rest = text.bytes().get(offset as usize..).unwrap_or_default();
    let wanted = rest.first().map_or(0, |byte| byte.leading_ones().max(1) as usize);
    let sequence = rest.get(..wanted).filter(|bytes| wanted == 1 || str::from_utf8(bytes).is_ok());
    sequence.unwrap_or_else(|| &rest[..1])
}
