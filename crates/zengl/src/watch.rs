//! Watches a script instruction by instruction: a budget of steps, and a hook for breakpoints and stepping.
//!
//! Both run it on the VM's stepper, so neither depends on what is hot or native.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use zengl_bytecode::{Address, Variable};
use zengl_vm::{Fault, FaultKind, Frame, Observer};

use crate::convert::import;
use crate::{Context, Error, Holder, Place, Result, Value, Vm, raw};

type Hook = dyn FnMut(&mut Context, &Place) -> Result<()>;

#[derive(Default)]
struct Watch {
    steps_left: Cell<Option<u64>>,
    hook: RefCell<Option<Box<Hook>>>,
}

struct Watcher {
    watch: Rc<Watch>,
    /// For each active call, the latest instruction with its file and line.
    reached: Vec<(Address, u32, u32)>,
}

impl Vm {
    /// Lets later runs and calls take `steps` instructions of the listing between them, and then
    /// stops them with [`ErrorKind::Limit`](crate::ErrorKind::Limit). The count is the same on every machine. A call of a module
    /// function is one step. From now on this VM makes no native code, and runs several times slower than the interpreter.
    pub fn set_step_budget(&mut self, steps: u64) {
        self.watch().steps_left.set(Some(steps));
    }

    /// Calls `hook` before each line of the script, which waits meanwhile: that makes a breakpoint, or with
    /// [`call_depth`](Self::call_depth) a step. An error stops the script. It slows the VM as a budget of steps does.
    pub fn set_line_hook(&mut self, hook: impl FnMut(&mut Context, &Place) -> Result<()> + 'static) {
        self.watch().hook.replace(Some(Box::new(hook)));
    }

    fn watch(&mut self) -> Rc<Watch> {
        let watch = self.0.state::<Watch>();
        self.0.set_observer(Box::new(Watcher { watch: watch.clone(), reached: Vec::new() }));
        watch
    }
}

impl<H: Holder> Vm<H> {
    /// What is left of the budget of steps, if there is one.
    pub fn steps_left(&self) -> Option<u64> {
        self.0.existing_state::<Watch>()?.steps_left.get()
    }

    /// In a line hook: the number of calls that are active, with the top level.
    pub fn call_depth(&self) -> usize {
        self.0.calls().len()
    }

    /// In a line hook: the parameters and variables of the innermost function that are set.
    pub fn locals(&self) -> Result<Vec<(String, Value)>> {
        let Some((id, _)) = self.0.calls().next() else { return Ok(Vec::new()) };
        let (program, mut locals) = (self.0.program(), Vec::new());
        let function = program.function(id);
        let names = program.program().function_at(function.entry).map_or("", |names| &names.variables);
        let variables =
            (0..function.parameters).map(Variable::Argument).chain((0..function.locals).map(Variable::Local));
        for (name, variable) in names.split(' ').zip(variables).filter(|(name, _)| !name.is_empty()) {
            if let Some(held) = self.0.variable(0, variable)? {
                locals.push((name.to_owned(), self.0.inspect(|cx| import(cx, held.get(cx)?))?));
            }
        }
        Ok(locals)
    }
}

impl Observer for Watcher {
    fn before_instruction(&mut self, vm: &mut raw::Caller) -> raw::Result<()> {
        if let Some(left) = self.watch.steps_left.get() {
            let spent = || Fault::new(FaultKind::Limit, "the script has used up its budget of steps");
            self.watch.steps_left.set(Some(left.checked_sub(1).ok_or_else(spent)?));
        }
        let watch = &*self.watch;
        let Some(hook) = &mut *watch.hook.borrow_mut() else { return Ok(()) };
        let Some(place) = new_line(&mut self.reached, vm) else { return Ok(()) };
        hook(&mut Vm(vm.reborrow()), &place).map_err(Error::into_fault)
    }
}

/// The place of the next instruction, if that starts a line, or a new turn of a loop on one line.
fn new_line(reached: &mut Vec<(Address, u32, u32)>, vm: &raw::Vm) -> Option<Place> {
    let (depth, (function, address)) = (vm.calls().len(), vm.calls().next()?);
    let entry = vm.program().program().line_at(address)?;
    reached.resize(depth, Default::default());
    let (earlier, file, line) = std::mem::replace(reached.last_mut()?, (address, entry.file, entry.line));
    ((file, line) != (entry.file, entry.line) || address <= earlier)
        .then(|| Frame::new(vm.program(), function, address).into())
}
