//! Making whole lists at once.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::array::{MIXED, tag_at};
use crate::code::TagSet;
use crate::{Array, Result, Tag, Value, Vm};

impl Array {
    /// A list of the elements in these slots, in order or reversed. References are followed.
    pub fn elements_in(self, vm: &mut Vm, slots: Range<usize>, is_reversed: bool) -> Result<Self> {
        assert!(slots.end <= self.len());
        let Some(kind) = self.uniform_tag().filter(|&kind| kind != Tag::Reference) else {
            let (most, held) = (slots.len().min(self.count()), slots.filter_map(|index| self.slot(index)));
            return if is_reversed { vm.collect_list(most, held.rev()) } else { vm.collect_list(most, held) };
        };
        let (list, room) = vm.new_list_of_kind(kind, slots.len())?;
        // SAFETY: the slots are below the length, and the list is another array.
        let bits = unsafe { std::slice::from_raw_parts(self.header().slots.add(slots.start), slots.len()) };
        if is_reversed {
            room.iter_mut().zip(bits.iter().rev()).for_each(|(to, &from)| _ = to.write(from));
        } else {
            room.write_copy_of_slice(bits);
        }
        Ok(list)
    }

    /// A new array with the same slots and keys. References are followed.
    pub fn copy(self, vm: &mut Vm) -> Result<Self> {
        let is_dense = self.count() == self.len();
        let copy = if is_dense {
            self.elements_in(vm, 0..self.len(), false)?
        } else {
            let copy = vm.new_array(self.len())?;
            for (index, value) in self.slots() {
                copy.set(vm, index, value.read()?)?;
            }
            copy
        };
        if !copy.share_keys_of(self)
            && let Some(model) = self.keys()
        {
            for index in (0..self.len()).take_while(|_| !is_dense).filter(|&index| self.slot(index).is_none())
            {
                if self.raw(index).tag == Tag::Unset {
                    copy.unset(vm, index)?;
                } else {
                    copy.reach(vm, index)?;
                }
            }
            let keys = copy.make_own_keys(vm);
            (keys.slots, keys.by_slot) = (model.slots.clone(), model.by_slot.clone());
            vm.heap.count_external(keys.bytes_used());
        }
        Ok(copy)
    }
}

impl Vm {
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
        let (slots, mut len, mut kinds) = (list.header().slots, 0, TagSet::EMPTY);
        for value in values.take(count) {
            let value = value.read()?;
            // SAFETY: the list has room for `count` slots.
            unsafe {
                tag_at(slots, len).write(value.tag);
                slots.add(len).write(value.bits);
            }
            (len, kinds) = (len + 1, kinds | TagSet::of(value.tag));
            if len.is_multiple_of(1 << 16) {
                self.poll()?;
            }
        }
        (list.header().len, list.header().uniform) = (len as u32, kinds.single().unwrap_or(MIXED));
        Ok(list)
    }
}
