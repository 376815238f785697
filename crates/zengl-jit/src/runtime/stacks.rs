//! The machine stack of script code. A thread's own may be small, so native code, and all that it calls, runs on
//! segments that are mapped as a recursion needs them. Any VM of a thread can use one that is free.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use corosensei::stack::{DefaultStack, Stack};
use zengl_vm::native::{Internals, has_memory_to_spare};

const SEGMENT_SIZE: usize = 16 << 20;
const MAX_SIZE: usize = 512 << 20;
/// What module functions, the collector and the JIT's compiler may use below the last script frame.
const MARGIN: usize = 2 << 20;
/// Native code stops this much higher, so that the interpreter that takes over can still be called back.
const RESERVE: usize = 1 << 18;

thread_local! {
    static FREE: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

/// The part of a segment that script code may use.
#[derive(Clone, Copy, Default)]
struct Span {
    floor: usize,
    top: usize,
    /// The bytes of this and the earlier segments.
    total: usize,
}

/// What is about to use the stack.
#[derive(Clone, Copy)]
pub(super) enum User {
    Interpreter,
    NativeCode,
}

#[derive(Default)]
pub(crate) struct Stacks {
    current: Cell<Span>,
}

impl Stacks {
    /// Whether the stack pointer is well inside the current segment. A host's function may have left that for a
    /// stack of its own.
    #[inline(always)]
    pub(super) fn has_room(&self, user: User) -> bool {
        let Span { floor, top, .. } = self.current.get();
        let needed = match user {
            User::Interpreter => 0,
            User::NativeCode => RESERVE + (1 << 14),
        };
        (floor + needed..top).contains(&stack_pointer())
    }

    /// Calls `run`, on a new segment if need be; `None` if there can be none.
    #[inline(always)]
    pub(super) fn with_room<T>(
        &self,
        vm: &mut Internals,
        user: User,
        run: impl FnOnce(&mut Internals) -> T,
    ) -> Option<T> {
        if self.has_room(user) { Some(run(vm)) } else { self.on_new_segment(vm, run) }
    }

    #[inline(never)]
    fn on_new_segment<T>(&self, vm: &mut Internals, run: impl FnOnce(&mut Internals) -> T) -> Option<T> {
        let outer = self.current.get();
        let allowed = vm.limits().max_memory.map_or(MAX_SIZE, |limit| (limit / 2).clamp(1 << 20, MAX_SIZE));
        let size = Some(allowed.saturating_sub(outer.total).min(SEGMENT_SIZE - MARGIN))
            .filter(|&size| size > 2 * RESERVE)?;
        let free = FREE.try_with(|free| free.borrow_mut().pop()).ok().flatten();
        let is_outermost = outer.total == 0;
        let mut segment = free.or_else(|| {
            (is_outermost || has_memory_to_spare()).then(|| DefaultStack::new(SEGMENT_SIZE).ok())?
        })?;
        let top = segment.base().get();
        self.current.set(Span { floor: top - size, top, total: outer.total + size });
        vm.set_stack_limit(top - size + RESERVE);
        let result = corosensei::on_stack(&mut segment, || catch_unwind(AssertUnwindSafe(|| run(vm))));
        self.current.set(outer);
        if !is_outermost {
            vm.set_stack_limit(outer.floor + RESERVE);
        }
        _ = FREE.try_with(|free| {
            let mut free = free.borrow_mut();
            if is_outermost {
                free.truncate(1);
            }
            free.push(segment);
        });
        Some(result.unwrap_or_else(|payload| resume_unwind(payload)))
    }
}

/// Roughly.
#[inline(always)]
fn stack_pointer() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr() as usize
}
