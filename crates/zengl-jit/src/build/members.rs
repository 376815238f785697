//! Struct members and bytes. Only access ahead of the pointer is done inline; the VM does the rest.

use zengl_bytecode::{MemberId, MemberKind, Scalar, ScalarType};
use zengl_vm::Tag;
use zengl_vm::code::TagSet;
use zengl_vm::native::offsets;

use super::Builder;
use super::state::Val;
use crate::ir::{Address, Binary, Condition, Inst, Memory, Unary, V, Width};

/// With sizes up to 2^32, indexes below this cannot overflow.
const MAX_INDEX: i64 = 1 << 28;

impl Builder<'_> {
    pub(super) fn stride(&mut self, index: Val, size: i64, length: i64) -> Option<Val> {
        let index = self
            .speculate(index, self.profile().operands[0], TagSet::INT)
            .filter(|_| self.may_speculate() && size <= 1 << 32)?;
        let index = self.bits_of(index);
        let is_within = self.test_with(
            index,
            Condition::Below,
            if length == 0 { MAX_INDEX } else { length.min(MAX_INDEX) },
        );
        self.guard(is_within);
        Some(Val::Typed(Tag::Int, self.binary_with(Binary::Mul, index, size)))
    }

    pub(super) fn add_strides(&mut self, left: Val, right: Val) -> Option<Val> {
        self.may_speculate().then_some(())?;
        let [a, b] = [left, right].map(|distance| self.bits_of(distance));
        let either = self.binary(Binary::Or, a, b);
        let cannot_overflow = self.test_with(either, Condition::Below, 1 << 62);
        self.guard(cannot_overflow);
        Some(Val::Typed(Tag::Int, self.binary(Binary::Add, a, b)))
    }

    /// The pointer, the distance, the offset and the type of a scalar member.
    fn member(&mut self, head: Val, strides: Val, id: MemberId) -> Option<(V, V, i32, Scalar)> {
        let member = &self.vm.program().program().members[id.0 as usize];
        let (MemberKind::Scalar(scalar), Ok(offset), true) =
            (member.kind, i32::try_from(member.offset), self.may_speculate())
        else {
            return None;
        };
        let pointer = self.speculate(head, self.profile().operands[0], TagSet::POINTER)?;
        Some((self.bits_of(pointer), self.bits_of(strides), offset, scalar))
    }

    pub(super) fn get_member(&mut self, head: Val, strides: Val, id: MemberId) -> Option<Val> {
        let (pointer, distance, offset, scalar) = self.member(head, strides, id)?;
        Some(self.load_scalar(pointer, distance, offset, scalar))
    }

    pub(super) fn set_member(&mut self, head: Val, strides: Val, id: MemberId, value: Val) -> Option<Val> {
        let (pointer, distance, offset, scalar) = self.member(head, strides, id)?;
        self.store_scalar(pointer, distance, offset, scalar, value)
    }

    fn checked_address(&mut self, pointer: V, distance: V, offset: i32, scalar: Scalar) -> Address {
        let allocation = self.load(Memory::NONE, Width::I64, pointer, offsets::POINTER_ALLOCATION);
        let bytes = self.load(Memory::FREED, Width::I64, allocation, offsets::ALLOCATION_BYTES);
        let is_alive = self.test_with(bytes, Condition::NotEqual, 0);
        let alive = self.guard(is_alive);
        let ahead = self.load(Memory::NONE, Width::I64, pointer, offsets::POINTER_AHEAD);
        let last = self.int(i64::from(offset) + scalar.of.size() as i64 - 1);
        let first_fits = self.test(last, Condition::Below, ahead);
        let mut guards = vec![alive, self.guard(first_fits)];
        let index = (self.graph.known(distance) != Some(0)).then_some((distance, 1));
        if index.is_some() {
            let room = self.binary(Binary::Sub, ahead, last);
            let fits = self.test(distance, Condition::Below, room);
            guards.push(self.guard(fits));
        }
        let start = self.load(Memory::NONE, Width::I64, pointer, offsets::POINTER_OFFSET);
        // A sum would be folded into each access, and processors forward a store fastest through one register.
        let zero = self.int(0);
        let back = self.binary(Binary::Sub, zero, start);
        let base = self.binary(Binary::Sub, bytes, back);
        let base = guards.into_iter().fold(base, |base, guard| self.checked(base, guard));
        let width = match scalar.of {
            ScalarType::I8 => Width::I8,
            ScalarType::U8 => Width::U8,
            ScalarType::I16 => Width::I16,
            ScalarType::U16 => Width::U16,
            ScalarType::I32 => Width::I32,
            ScalarType::U32 | ScalarType::F32 => Width::U32,
            ScalarType::F64 if !scalar.big_endian => Width::F64,
            ScalarType::I64 | ScalarType::F64 => Width::I64,
        };
        Address { memory: Memory::RAW, width, base, index, offset }
    }

    pub(super) fn load_scalar(&mut self, pointer: V, distance: V, offset: i32, scalar: Scalar) -> Val {
        let address = self.checked_address(pointer, distance, offset, scalar);
        let mut held = self.emit(Inst::Load(address));
        if scalar.big_endian {
            held = self.unary(Unary::SwapBytes(address.width), held);
        }
        self.decode(held, address.width, scalar)
    }

    fn decode(&mut self, held: V, width: Width, scalar: Scalar) -> Val {
        match (scalar.of, width) {
            (_, Width::F64) => Val::Typed(Tag::Float, held),
            (ScalarType::F64, _) => Val::Typed(Tag::Float, self.unary(Unary::BitsToFloat, held)),
            (ScalarType::F32, _) => Val::Typed(Tag::Float, self.unary(Unary::SingleToFloat, held)),
            _ => Val::Typed(Tag::Int, held),
        }
    }

    /// Gives what the place then holds.
    pub(super) fn store_scalar(
        &mut self,
        pointer: V,
        distance: V,
        offset: i32,
        scalar: Scalar,
        value: Val,
    ) -> Option<Val> {
        let number = self.speculate(value, self.profile().operands[2], TagSet::NUMBER)?;
        let held = match scalar.of {
            // An integer would be rounded twice on its way through a double.
            ScalarType::F32 if self.kinds(number) != TagSet::FLOAT => {
                let n = self.bits_of(number);
                let (is_float, biased) =
                    (self.has_kind(number, Tag::Float), self.binary_with(Binary::Add, n, 1 << 53));
                let is_exact = self.test_with(biased, Condition::Below, 1 << 54);
                let is_safe = self.binary(Binary::Or, is_float, is_exact);
                self.guard(is_safe);
                let x = self.float_of(number);
                self.unary(Unary::FloatToSingle, x)
            }
            ScalarType::F32 => {
                let x = self.float_of(number);
                self.unary(Unary::FloatToSingle, x)
            }
            ScalarType::F64 => {
                let x = self.float_of(number);
                if scalar.big_endian { self.unary(Unary::FloatToBits, x) } else { x }
            }
            _ => {
                if self.kinds(number).has(Tag::Float) {
                    let x = self.float_of(number);
                    self.guard_fits_integer(x);
                }
                self.truncate(number)
            }
        };
        let address = self.checked_address(pointer, distance, offset, scalar);
        let stored = if scalar.big_endian { self.unary(Unary::SwapBytes(address.width), held) } else { held };
        self.emit(Inst::Store(address, stored));
        let kept =
            if address.width == Width::F64 { held } else { self.unary(Unary::Narrow(address.width), held) };
        Some(self.decode(kept, address.width, scalar))
    }

    pub(super) fn guard_fits_integer(&mut self, x: V) {
        let (size, limit) = (self.unary(Unary::Abs, x), self.float(-(i64::MIN as f64)));
        let fits = self.binary(Binary::FloatCompare(Condition::Less), size, limit);
        self.guard(fits);
    }
}
