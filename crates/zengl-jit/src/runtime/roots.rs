//! Finds the handles that native frames hold, for the collector.
//!
//! Before a call that may collect, native code stores its live handles in its frame, and a *stack map* for the
//! call's return address says where. Native frames are chained by their frame pointers. Rust's frames are not, so
//! each call from native code to Rust that may collect goes through a trampoline, which lists its own frame.

use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::rc::Rc;

use super::Unit;

/// An entry in the list of the trampolines that are active.
#[repr(C)]
pub(crate) struct ExitFrame {
    pub outer: *const ExitFrame,
    pub frame: *const FrameRecord,
}

/// What a frame pointer points to. The caller's stack pointer is just above it.
#[repr(C)]
pub(crate) struct FrameRecord {
    caller: *const FrameRecord,
    return_address: usize,
}

/// The calls that have live handles: the offset of the return address in the code, and those of the handles from the
/// stack pointer. In order of address.
pub(crate) type StackMaps = Vec<(u32, Box<[u32]>)>;

/// # Safety
/// `exit` is null or the head of the list, and `units`, by their addresses, has the code of every active frame.
pub(super) unsafe fn visit(
    mut exit: *const ExitFrame,
    units: &BTreeMap<usize, Rc<Unit>>,
    visit: &mut dyn FnMut(NonNull<u8>),
) {
    while let Some(&ExitFrame { outer, mut frame }) = unsafe { exit.as_ref() } {
        while let Some(offsets) = stack_map(units, unsafe { (*frame).return_address }) {
            let words = offsets
                .iter()
                .map(|&offset| unsafe { frame.add(1).byte_add(offset as usize).cast::<*mut u8>().read() });
            // A value that has turned out to be no handle is stored as null.
            words.filter_map(NonNull::new).for_each(&mut *visit);
            frame = unsafe { (*frame).caller };
        }
        exit = outer;
    }
}

/// `None` if the address is not in native code.
fn stack_map(units: &BTreeMap<usize, Rc<Unit>>, return_address: usize) -> Option<&[u32]> {
    let (start, unit) = units.range(..=return_address).next_back()?;
    let compiled = unit.compiled.get()?;
    let offset = Some(return_address - start).filter(|&offset| offset <= compiled.pages.len())?;
    let found = compiled.stack_maps.binary_search_by_key(&offset, |&(at, _)| at as usize);
    Some(found.map_or(&[], |index| &compiled.stack_maps[index].1))
}
