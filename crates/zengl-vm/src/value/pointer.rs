//! Pointers into raw memory. A pointer is an allocation, an offset and bounds; every access is checked.

use std::ptr::NonNull;

use zengl_bytecode::{Scalar, ScalarType};

use super::MAX_BYTES;
use crate::heap::{Class, Kind};
use crate::{Fault, Result, Value, View, Vm, fault};

/// A handle to a pointer. Pointers never change: moving one makes another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct Pointer(pub(crate) NonNull<Header>);

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Header {
    /// Wide enough that no number of moves wraps it.
    pub offset: i128,
    pub allocation: NonNull<Allocation>,
    /// The bytes from `offset` to `high`; 0 if the offset is outside the bounds.
    pub ahead: u64,
    low: u64,
    high: u64,
}

#[repr(C)]
pub(crate) struct Allocation {
    /// `None` once it is freed.
    pub bytes: Option<NonNull<u8>>,
    pub size: usize,
}

impl Allocation {
    /// The size of memory that is not the heap's: an address from C, or a view of one.
    pub const FOREIGN: usize = usize::MAX;
}

impl Pointer {
    /// Whether it is an address from C, or a view of one.
    pub fn is_foreign(self) -> bool {
        // SAFETY: a pointer keeps its allocation's record alive.
        unsafe { self.header().allocation.as_ref() }.size == Allocation::FOREIGN
    }

    /// What C would call it. One into the script's own memory must be within its bounds.
    pub fn address(self) -> Result<usize> {
        match self.unchecked_address().filter(|_| self.is_foreign()) {
            Some(address) => Ok(address),
            None => self.span(0, 0).map(|start| start.expose_provenance()),
        }
    }

    fn unchecked_address(self) -> Option<usize> {
        // SAFETY: as above.
        let bytes = unsafe { self.header().allocation.as_ref() }.bytes?;
        Some(bytes.expose_provenance().get().wrapping_add(self.offset() as usize))
    }

    /// How far it is past `other`, if both point into one allocation or either is foreign.
    pub fn distance_from(self, other: Self) -> Option<i128> {
        if self.header().allocation == other.header().allocation {
            return Some(self.offset().saturating_sub(other.offset()));
        }
        let distance = self.unchecked_address()? as i128 - other.unchecked_address()? as i128;
        (self.is_foreign() || other.is_foreign()).then_some(distance)
    }

    #[inline(always)]
    pub(crate) fn header(self) -> Header {
        // SAFETY: a handle points to a live header.
        unsafe { self.0.read() }
    }

    /// The distance from the start of its allocation.
    pub fn offset(self) -> i128 {
        self.header().offset
    }

    /// The number of bytes from here to the end of the bounds.
    pub fn remaining(self) -> Result<usize> {
        self.span(0, 0).map(|_| self.header().ahead as usize)
    }

    /// The size of the allocation, if this pointer may free it.
    pub fn owned_size(self) -> Result<usize> {
        // SAFETY: a pointer keeps its allocation's record alive.
        let allocation = unsafe { self.header().allocation.as_ref() };
        if allocation.size == Allocation::FOREIGN {
            Err(fault!("this memory belongs to a C library, whose own function must free it"))
        } else if allocation.bytes.is_none() {
            Err(fault!("this memory has been freed already"))
        } else if self.offset() != 0 {
            Err(fault!("the pointer is at offset {}, not at the start of its memory", self.offset()))
        } else {
            Ok(allocation.size)
        }
    }

    /// Ends the allocation.
    pub fn free(self, vm: &mut Vm) -> Result<()> {
        let size = self.owned_size()?;
        // SAFETY: the record is alive, and after this nothing points to the bytes.
        unsafe {
            if let Some(bytes) = self.header().allocation.as_mut().bytes.take() {
                vm.heap.release_raw(bytes, size);
            }
        }
        Ok(())
    }

    /// The pointer `distance` bytes on.
    pub fn moved(self, vm: &mut Vm, distance: i128) -> Result<Self> {
        let Header { allocation, offset, low, high, .. } = self.header();
        vm.new_pointer(allocation, offset.saturating_add(distance), low, high)
    }

    /// The pointer `distance` bytes on, with bounds of at most `size` bytes from there.
    pub(crate) fn narrowed(self, vm: &mut Vm, distance: i128, size: u64) -> Result<Self> {
        let Header { allocation, offset, low, high, .. } = self.header();
        let start = offset.saturating_add(distance);
        let within = |at: i128| at.clamp(low.into(), high.into()) as u64;
        vm.new_pointer(allocation, start, within(start), within(start.saturating_add(size.into())))
    }

    #[inline(always)]
    pub(crate) fn load(self, distance: i128, scalar: Scalar) -> Result<Value> {
        let from = self.span(distance, scalar.of.size())?;
        // SAFETY: the span has the scalar's size.
        Ok(unsafe { read(from, scalar) })
    }

    /// Stores `value`, converted as C does, and gives what the place then holds.
    #[inline(always)]
    pub(crate) fn store(self, distance: i128, scalar: Scalar, value: Value) -> Result<Value> {
        let value = value.read()?;
        let bits = match (scalar.of, value.as_int().map_or(value.view(), View::Int)) {
            (ScalarType::F32, View::Int(n)) => (n as f32).to_bits().into(),
            (ScalarType::F32, View::Float(x)) => (x as f32).to_bits().into(),
            (ScalarType::F64, View::Int(n)) => (n as f64).to_bits(),
            (ScalarType::F64, View::Float(_)) | (_, View::Int(_)) => value.bits,
            (_, View::Float(x)) => crate::semantics::number::truncate_exactly(x)
                .ok_or_else(|| fault!("{value:?} does not fit in an integer"))?
                as u64,
            _ => return Err(fault!("raw memory holds only numbers, and this is {}", value.describe())),
        };
        let to = self.span(distance, scalar.of.size())?;
        // SAFETY: the span has the scalar's size.
        unsafe {
            write(to, scalar, bits);
            Ok(read(to, scalar))
        }
    }

    /// The address of `len` bytes at `distance`, if all of them may be used.
    #[inline(always)]
    pub(crate) fn span(self, distance: i128, len: usize) -> Result<*mut u8> {
        let near = u32::try_from(distance).ok().filter(|_| (1..=8).contains(&len));
        near.and_then(|distance| self.span_ahead(distance.into(), len))
            .map_or_else(|| self.span_anywhere(distance, len), Ok)
    }

    /// The common case of [`Self::span`], for a few bytes a little way on.
    #[inline(always)]
    fn span_ahead(self, distance: u64, len: usize) -> Option<*mut u8> {
        let Header { allocation, ahead, offset, .. } = self.header();
        // SAFETY: a pointer keeps its allocation's record alive.
        let bytes = unsafe { allocation.as_ref().bytes }?;
        (distance + len as u64 <= ahead)
            .then(|| bytes.as_ptr().wrapping_add(offset as usize + distance as usize))
    }

    /// [`Self::load`], unless that takes more than the common case.
    #[inline(always)]
    pub(crate) fn load_ahead(self, distance: u64, scalar: Scalar) -> Option<Value> {
        // SAFETY: the span has the scalar's size.
        self.span_ahead(distance, scalar.of.size()).map(|from| unsafe { read(from, scalar) })
    }

    /// [`Self::store`], for a value that needs no conversion, in the common case.
    #[inline(always)]
    pub(crate) fn store_ahead(self, distance: u64, scalar: Scalar, value: Value) -> Option<()> {
        let fits = match scalar.of {
            ScalarType::F32 => false,
            ScalarType::F64 => value.as_float().is_some(),
            _ => value.as_int().is_some(),
        };
        // SAFETY: the span has the scalar's size.
        self.span_ahead(distance, scalar.of.size())
            .filter(|_| fits)
            .map(|to| unsafe { write(to, scalar, value.bits) })
    }

    #[inline(never)]
    fn span_anywhere(self, distance: i128, len: usize) -> Result<*mut u8> {
        let header = self.header();
        let start = header.offset.saturating_add(distance);
        // SAFETY: a pointer keeps its allocation's record alive.
        match unsafe { header.allocation.as_ref().bytes } {
            Some(bytes) if start >= header.low.into() && start <= i128::from(header.high) - len as i128 => {
                Ok(bytes.as_ptr().wrapping_add(start as usize))
            }
            Some(_) if self.is_foreign() && header.high == 0 => {
                Err(fault!("this is an address without bounds; `ffiView(address, size)` gives it some"))
            }
            Some(_) => {
                Err(out_of_bounds(start.saturating_sub(header.low.into()), len, header.high - header.low))
            }
            None => Err(fault!("this memory has been freed")),
        }
    }
}

/// # Safety
/// `from` has as many bytes as the scalar.
#[inline(always)]
unsafe fn read(from: *const u8, scalar: Scalar) -> Value {
    macro_rules! read {
        ($type:ty) => {{
            let bytes = unsafe { from.cast::<[u8; size_of::<$type>()]>().read() };
            if scalar.big_endian { <$type>::from_be_bytes(bytes) } else { <$type>::from_le_bytes(bytes) }
        }};
    }
    match scalar.of {
        ScalarType::I8 => Value::int(read!(i8).into()),
        ScalarType::U8 => Value::int(read!(u8).into()),
        ScalarType::I16 => Value::int(read!(i16).into()),
        ScalarType::U16 => Value::int(read!(u16).into()),
        ScalarType::I32 => Value::int(read!(i32).into()),
        ScalarType::U32 => Value::int(read!(u32).into()),
        ScalarType::I64 => Value::int(read!(i64)),
        ScalarType::F32 => Value::float(read!(f32).into()),
        ScalarType::F64 => Value::float(read!(f64)),
    }
}

/// # Safety
/// `to` has room for the scalar.
#[inline(always)]
unsafe fn write(to: *mut u8, scalar: Scalar, bits: u64) {
    let size = scalar.of.size();
    let bytes = if scalar.big_endian { (bits << (64 - size * 8)).to_be_bytes() } else { bits.to_le_bytes() };
    // Each arm has a constant size, so none calls `memcpy`.
    unsafe {
        match size {
            1 => to.copy_from_nonoverlapping(bytes.as_ptr(), 1),
            2 => to.copy_from_nonoverlapping(bytes.as_ptr(), 2),
            4 => to.copy_from_nonoverlapping(bytes.as_ptr(), 4),
            _ => to.copy_from_nonoverlapping(bytes.as_ptr(), 8),
        }
    }
}

#[cold]
fn out_of_bounds(offset: i128, len: usize, size: u64) -> Fault {
    fault!("out of bounds: an access of size {len} at offset {offset}, in memory of size {size}")
}

impl Vm {
    /// A pointer to `size` new zero bytes.
    pub(crate) fn malloc(&mut self, size: usize) -> Result<Pointer> {
        if size > MAX_BYTES {
            return Err(fault!("an allocation cannot be larger than 4 GiB"));
        }
        let record = Allocation { bytes: Some(self.allocate_raw(size, true)?), size };
        let allocation =
            self.allocate_object(Class::of(Kind::Allocation, size_of::<Allocation>()), record)?;
        self.new_pointer(allocation, 0, 0, size as u64)
    }

    /// A pointer to `size` bytes that are not the heap's, or null for the address 0.
    ///
    /// # Safety
    /// They stay valid as long as the script uses them.
    pub(crate) unsafe fn new_view(&mut self, address: usize, size: usize) -> Result<Value> {
        let Some(bytes) = NonNull::new(std::ptr::with_exposed_provenance_mut(address)) else {
            return Ok(Value::NULL);
        };
        let record = Allocation { bytes: Some(bytes), size: Allocation::FOREIGN };
        let allocation =
            self.allocate_object(Class::of(Kind::Allocation, size_of::<Allocation>()), record)?;
        self.new_pointer(allocation, 0, 0, size.min(isize::MAX as usize) as u64).map(Value::from)
    }

    /// A pointer through which nothing can be reached, or null. Beside the script's own, it would tell where those are.
    pub(crate) fn new_address(&mut self, address: usize) -> Result<Value> {
        self.require_addresses()?;
        // SAFETY: it has no bytes.
        unsafe { self.new_view(address, 0) }
    }

    pub(crate) fn require_addresses(&self) -> Result<()> {
        if self.limits.sandbox { Err(fault!("addresses are not available in the sandbox")) } else { Ok(()) }
    }

    fn new_pointer(
        &mut self,
        allocation: NonNull<Allocation>,
        offset: i128,
        low: u64,
        high: u64,
    ) -> Result<Pointer> {
        let ahead = if (low.into()..=high.into()).contains(&offset) { high - offset as u64 } else { 0 };
        let header = Header { offset, allocation, ahead, low, high };
        self.allocate_object(Class::of(Kind::Pointer, size_of::<Header>()), header).map(Pointer)
    }
}
