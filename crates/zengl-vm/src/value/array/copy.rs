//! Making whole lists at once.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::NonNull;

use super::MIXED;
use crate::value::keys::Keys;
use crate::{Array, Result, Tag, TagSet, Value, Vm};

impl Array {
    /// A list of the elements at these positions among all, in order or reversed. References are followed.
    pub fn elements_in(self, vm: &mut Vm, positions: Range<usize>, is_reversed: bool) -> Result<Self> {
        assert!(positions.end <= self.count());
        let count = positions.len();
        if !self.is_contiguous() {
            let list = vm.collect_list(count, self.elements().skip(positions.start).map(|(_, held)| held))?;
            return if is_reversed { list.elements_in(vm, 0..count, true) } else { Ok(list) };
        }
        let Some(kind) = self.uniform_tag().filter(|&kind| kind != Tag::Reference) else {
            let held = positions.map(|slot| self.raw(slot));
            return if is_reversed {
                vm.collect_list(count, held.rev())
            } else {
                vm.collect_list(count, held)
            };
        };
        let (list, room) = vm.new_list_of_kind(kind, count)?;
        // SAFETY: the slots are below the length, and the list is another array.
        let bits = unsafe { std::slice::from_raw_parts(self.header().slots.add(positions.start), count) };
        if is_reversed {
            room.iter_mut().zip(bits.iter().rev()).for_each(|(to, &from)| _ = to.write(from));
        } else {
            room.write_copy_of_slice(bits);
        }
        Ok(list)
    }

    /// A new array, map or instance with the same indexes and keys. References are followed.
    pub fn copy(self, vm: &mut Vm) -> Result<Self> {
        let row = self.row();
        let slots = if row.is_contiguous() {
            row.elements_in(vm, 0..row.len(), false)?
        } else {
            let slots = vm.new_array(row.len())?;
            for held in (0..row.len()).map(|slot| row.raw(slot)) {
                slots.append(if held.is_set() { held.read()? } else { held });
            }
            slots
        };
        let copy = if self.is_sparse() { vm.new_array(0)? } else { slots };
        if self.is_sparse() {
            copy.take_over(slots, false);
        }
        copy.header().kind = self.kind();
        match self.own_keys() {
            Some(model) => {
                vm.check_memory(model.bytes_used())?;
                *copy.make_own_keys(vm) = model.clone();
                vm.heap.count_external(model.bytes_used());
            }
            None => copy.header().keys = self.header().keys,
        }
        Ok(copy)
    }
}

impl Vm {
    /// A list of these values; a reference gives what it reads.
    #[inline(always)]
    pub(crate) fn new_list(&mut self, values: &[Value]) -> Result<Array> {
        self.new_record(Tag::Array, None, values)
    }

    /// The shape has no more keys than there are values.
    #[inline(always)]
    pub(crate) fn new_record(
        &mut self,
        kind: Tag,
        shape: Option<NonNull<Keys>>,
        values: &[Value],
    ) -> Result<Array> {
        let array = self.new_table(kind, values.len())?;
        for value in values {
            array.append(value.copied_by_halves().read()?);
        }
        array.header().keys = shape;
        Ok(array)
    }

    /// A record of the kind of `model` with its keys and these values, if it has a shape with as many.
    #[inline]
    pub(crate) fn new_record_like(&mut self, model: Array, values: &[Value]) -> Result<Option<Array>> {
        let shape = model.keys().filter(|keys| keys.is_shared && keys.count == values.len());
        shape.map(|shape| self.new_record(model.kind(), Some(shape.into()), values)).transpose()
    }

    /// A list of `count` times a value; a reference gives what it reads.
    pub(crate) fn new_filled_list(&mut self, count: usize, value: Value) -> Result<Array> {
        let value = value.read()?;
        let (list, room) = self.new_list_of_kind(value.tag, count)?;
        room.fill(MaybeUninit::new(value.bits));
        Ok(list)
    }

    /// A list, and its bits, which the caller must write before it allocates again.
    fn new_list_of_kind<'a>(
        &mut self,
        kind: Tag,
        count: usize,
    ) -> Result<(Array, &'a mut [MaybeUninit<u64>])> {
        let list = self.new_array(count)?;
        let header = list.header();
        (header.len, header.uniform) = (count as u32, if count == 0 { MIXED } else { kind });
        // SAFETY: it has room for `count` slots, whose tags end where their bits start.
        unsafe {
            header.slots.cast::<u8>().sub(count).write_bytes(kind as u8, count);
            Ok((list, std::slice::from_raw_parts_mut(header.slots.cast(), count)))
        }
    }

    /// A list of the first `count` of `values`; a reference gives what it reads.
    #[inline(always)]
    pub(crate) fn collect_list(
        &mut self,
        count: usize,
        values: impl Iterator<Item = Value>,
    ) -> Result<Array> {
        let list = self.new_array(count)?;
        let (mut len, mut kinds) = (0, TagSet::EMPTY);
        for value in values.take(count) {
            let value = value.read()?;
            // SAFETY: the list has room for `count` slots.
            unsafe { list.store(len, value) };
            (len, kinds) = (len + 1, kinds | TagSet::of(value.tag));
            if len.is_multiple_of(1 << 16) {
                self.poll()?;
            }
        }
        (list.header().len, list.header().uniform) = (len as u32, kinds.single().unwrap_or(MIXED));
        Ok(list)
    }
}
