//! C function pointers that call the script.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use zengl_vm::module::{CType, Callee, Caller, CodePointer, Context};
use zengl_vm::{Fault, Result, fault};

use super::abi::Frame;
use super::entries::{ENTRIES, ENTRY_WORDS, FIRST_FLOAT_ENTRY, Receiver, entry_address};
use super::prototype::Prototype;
use super::runtime::errno_place;
use super::values::{from_c, to_c};

/// The entries belong to the process, so that no thread takes another's for its own.
static IS_TAKEN: [AtomicBool; ENTRIES] = [const { AtomicBool::new(false) }; _];
/// How many callbacks have been made. An entry is reused as late as can be, so that a stale pointer is likely to be noticed.
static MADE: AtomicUsize = AtomicUsize::new(0);
/// Whether C has called an entry where nothing could answer.
static HAS_STRAYED: AtomicBool = AtomicBool::new(false);

/// One in so many new callbacks starts a collection, which frees the entries of those that are out of reach.
const COLLECTION_PERIOD: usize = 16;

struct Handler {
    prototype: Prototype,
    function: Callee,
}

/// The innermost call of C on a thread.
struct Active<'c, 'vm> {
    caller: &'c mut Caller<'vm>,
    /// After one, callbacks do nothing.
    failure: Option<Fault>,
}

thread_local! {
    static HANDLERS: RefCell<BTreeMap<usize, Rc<Handler>>> = const { RefCell::new(BTreeMap::new()) };
    static ACTIVE: Cell<*mut ()> = const { Cell::new(std::ptr::null_mut()) };
}

/// Holds an entry until it is dropped.
struct Lease(usize);

impl Drop for Lease {
    fn drop(&mut self) {
        _ = HANDLERS.try_with(|handlers| handlers.borrow_mut().remove(&self.0));
        IS_TAKEN[self.0].store(false, Relaxed);
    }
}

pub fn new(cx: &mut Context, prototype: Prototype, function: Callee) -> Result<CodePointer> {
    if prototype.is_variadic || prototype.layout.words() > ENTRY_WORDS {
        return Err(fault!("a callback can have up to {ENTRY_WORDS} parameters, and no `...`"));
    }
    let entries = if prototype.result.is_some_and(CType::is_float) {
        FIRST_FLOAT_ENTRY..ENTRIES
    } else {
        0..FIRST_FLOAT_ENTRY
    };
    let (count, made) = (entries.len(), MADE.fetch_add(1, Relaxed));
    let mut candidates = entries.cycle().skip(made % count).take(count);
    let free = candidates.find(|&entry| !IS_TAKEN[entry].swap(true, Relaxed));
    let lease = Lease(
        free.ok_or_else(|| fault!("no more than {count} callbacks with such a result can exist at once"))?,
    );
    cx.expect_callbacks();
    cx.count_outside(size_of::<Handler>(), made % COLLECTION_PERIOD == COLLECTION_PERIOD - 1)?;
    HANDLERS.with_borrow_mut(|handlers| handlers.insert(lease.0, Rc::new(Handler { prototype, function })));
    Ok(CodePointer { address: entry_address::<Script>(lease.0), owner: Box::new(lease) })
}

/// Lets callbacks run while `call` is in C, and then raises the first error among them.
#[inline(always)]
pub fn serving<T>(caller: &mut Caller, call: impl FnOnce() -> T) -> Result<T> {
    let mut active = Active { caller, failure: None };
    let outer = ACTIVE.replace((&raw mut active).cast());
    let result = call();
    ACTIVE.set(outer);
    if HAS_STRAYED.load(Relaxed) && HAS_STRAYED.swap(false, Relaxed) {
        return Err(fault!(
            "C has called a callback on another thread, between calls, or after the script had let go of it"
        ));
    }
    active.failure.map_or(Ok(result), Err)
}

struct Script;

impl Receiver for Script {
    fn receive(entry: usize, frame: &mut Frame) -> u64 {
        let handler =
            HANDLERS.try_with(|handlers| handlers.try_borrow().ok()?.get(&entry).cloned()).ok().flatten();
        // While the script runs, C is not waiting, and a call from a signal handler must find nothing.
        let pointer = ACTIVE.replace(std::ptr::null_mut());
        // SAFETY: `serving` keeps it alive and leaves it alone while it is set, and nothing else has it now.
        let outcome = match (unsafe { pointer.cast::<Active>().as_mut() }, handler) {
            (Some(Active { failure: Some(_), .. }), _) => None,
            (Some(active), Some(handler)) => {
                // SAFETY: it is this thread's.
                let errno = unsafe { *errno_place() };
                let outcome = Fault::catch_panic(|| handler.call(active.caller, frame));
                unsafe { *errno_place() = errno };
                outcome.map_err(|fault| active.failure = Some(fault)).ok()
            }
            _ => {
                HAS_STRAYED.store(true, Relaxed);
                None
            }
        };
        ACTIVE.set(pointer);
        outcome.unwrap_or(0)
    }
}

impl Handler {
    fn call(&self, caller: &mut Caller, frame: &mut Frame) -> Result<u64> {
        caller.call(
            &self.function,
            |cx, arguments| {
                let mut parameters = self.prototype.parameters.iter();
                parameters.try_for_each(|it| {
                    from_c(cx, it.kind, *frame.at(it.slot)).map(|value| arguments.push(value))
                })
            },
            |cx, result| {
                cx.prepare_for_c()?;
                let bits = self.prototype.result.map_or(Ok(0), |kind| to_c(kind, result));
                bits.map_err(|fault| crate::within(fault, "the result of the callback"))
            },
        )
    }
}
