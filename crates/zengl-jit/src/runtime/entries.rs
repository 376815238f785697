//! The ways into a function: one for each list of argument kinds that it is called with.
//!
//! Native code calls through an entry's first word, so the callee can be compiled, dropped and compiled
//! again without touching its callers. All entries have one signature, which Rust can call and implement.

use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;
use std::rc::{Rc, Weak};

use zengl_bytecode::FunctionId;
use zengl_vm::code::TagSet;
use zengl_vm::native::Value;

use super::CodeSlot;
use crate::Jit;

/// The words of arguments that go in registers. The rest go through [`Entries::overflow`].
pub(crate) const ARGUMENT_REGISTERS: usize = 4;
pub(crate) const MAX_PARAMETERS: usize = 32;
/// A function that is called in more ways than this takes the rest with their tags.
const MAX_SPECIALIZATIONS: usize = 6;

zengl_vm::native_abi! {
    /// The entry, the calls that may still be nested, and the arguments.
    pub(crate) type NativeCode = unsafe fn(*const Entry, u64, u64, u64, u64, u64) -> Value;
}

#[repr(C)]
pub(crate) struct Entry {
    pub(super) code: Cell<NativeCode>,
    pub(super) function: FunctionId,
    pub kinds: Vec<TagSet>,
    pub(super) slot: CodeSlot,
    pub(super) jit: Weak<Jit>,
}

pub(crate) struct Entries {
    by_function: RefCell<Vec<Vec<Rc<Entry>>>>,
    /// A callee takes its words from here before it does anything else.
    overflow: Box<[Cell<u64>; 2 * MAX_PARAMETERS]>,
    /// The code of an entry that has none of its own.
    pub to_uncompiled: Cell<NativeCode>,
    pub jit: Weak<Jit>,
}

impl Entries {
    pub fn new(jit: Weak<Jit>) -> Self {
        Self {
            by_function: RefCell::default(),
            overflow: Box::new(std::array::from_fn(|_| Cell::new(0))),
            to_uncompiled: Cell::new(super::call_uncompiled),
            jit,
        }
    }

    pub fn clear(&self) {
        self.by_function.take();
    }

    pub fn overflow_address(&self) -> usize {
        self.overflow.as_ptr() as usize
    }

    /// The entry for arguments that may be of these kinds.
    pub fn for_kinds(&self, function: FunctionId, possible: &[TagSet]) -> Rc<Entry> {
        let mut kinds = Self::signature(possible);
        let is_full = |entries: &Vec<Rc<Entry>>| {
            entries.len() >= MAX_SPECIALIZATIONS && !entries.iter().any(|entry| entry.kinds == kinds)
        };
        if self.by_function.borrow().get(function.0 as usize).is_some_and(is_full) {
            kinds.fill(TagSet::ANY);
        }
        self.for_exact_kinds(function, kinds)
    }

    /// How arguments that may be of these kinds are passed.
    pub fn signature(possible: &[TagSet]) -> Vec<TagSet> {
        let loosened = |kinds: TagSet| if kinds.within(TagSet::PLAIN) { TagSet::PLAIN } else { TagSet::ANY };
        possible.iter().map(|&kinds| kinds.single().map_or(loosened(kinds), |_| kinds)).collect()
    }

    pub(super) fn for_exact_kinds(&self, function: FunctionId, kinds: Vec<TagSet>) -> Rc<Entry> {
        let mut all = self.by_function.borrow_mut();
        let known = all.len().max(function.0 as usize + 1);
        all.resize_with(known, Vec::new);
        let entries = &mut all[function.0 as usize];
        let found = entries.iter().position(|entry| entry.kinds == kinds).unwrap_or_else(|| {
            let code = self.to_uncompiled.clone();
            entries.push(Rc::new(Entry {
                code,
                function,
                kinds,
                slot: CodeSlot::default(),
                jit: self.jit.clone(),
            }));
            entries.len() - 1
        });
        entries[found].clone()
    }

    /// An entry that takes these arguments and has native code. It lasts until the program is replaced.
    #[inline(always)]
    pub(super) fn compiled_for(&self, function: FunctionId, arguments: &[Value]) -> Option<&Entry> {
        let accepts = |entry: &&Rc<Entry>| {
            entry.slot.is_compiled()
                && entry.kinds.iter().zip(arguments).all(|(kinds, argument)| kinds.has(argument.tag()))
        };
        let found = Rc::as_ptr(self.by_function.borrow().get(function.0 as usize)?.iter().find(accepts)?);
        // SAFETY: only `clear` drops an entry, and no call is being made then.
        Some(unsafe { &*found })
    }

    /// Calls an entry.
    ///
    /// # Safety
    /// The arguments are of its kinds, and its VM is running script code with room on the machine stack.
    #[inline(always)]
    pub(super) unsafe fn call(&self, entry: &Entry, depth_left: u32, arguments: &[Value]) -> Value {
        let mut registers = [0; ARGUMENT_REGISTERS];
        let mut position = 0usize;
        let mut put = |word| {
            match position.checked_sub(ARGUMENT_REGISTERS) {
                None => registers[position] = word,
                Some(beyond) => self.overflow[beyond].set(word),
            }
            position += 1;
        };
        for (kinds, argument) in entry.kinds.iter().zip(arguments) {
            if kinds.single().is_none() {
                put(argument.tag() as u64);
            }
            put(argument.bits());
        }
        let [a, b, c, d] = registers;
        unsafe { entry.code.get()(entry, depth_left.into(), a, b, c, d) }
    }

    /// The arguments that native code has passed to an entry.
    ///
    /// # Safety
    /// `registers` and the overflow are those of such a call.
    pub(super) unsafe fn receive<'a>(
        &self,
        entry: &Entry,
        registers: [u64; ARGUMENT_REGISTERS],
        room: &'a mut [MaybeUninit<Value>; MAX_PARAMETERS],
    ) -> &'a [Value] {
        let mut position = 0;
        let mut next = || {
            position += 1;
            registers
                .get(position - 1)
                .copied()
                .unwrap_or_else(|| self.overflow[position - 1 - ARGUMENT_REGISTERS].get())
        };
        let arguments = &mut room[..entry.kinds.len()];
        for (argument, kinds) in arguments.iter_mut().zip(&entry.kinds) {
            let tag = kinds.single().map_or_else(|| next() as u8, |tag| tag as u8);
            argument.write(unsafe { Value::from_parts(tag, next()) });
        }
        // SAFETY: each has just been written.
        unsafe { arguments.assume_init_ref() }
    }
}
