//! Works out, for the whole program, which variables references can touch.
//!
//! Only `&` makes a reference, and reading a variable or slot never gives one. So a reference travels
//! only through AX, BX and the stack, into an assignment, an argument or a result, and following it
//! within each function is enough.

use foldhash::{HashMap, HashSet};
use zengl_bytecode::{Address, FunctionId, Instruction as I, Register, Source, Variable, Verified};

use crate::code::VarKind;

/// The variables that are not plain.
#[derive(Default)]
pub(crate) struct VarKinds {
    /// Globals are filed under the top level.
    kinds: HashMap<(FunctionId, Variable), VarKind>,
    /// If any function may return a reference, every call is taken to.
    pub calls_give_references: bool,
}

/// Which of the machine's values may be references.
#[derive(Clone, Copy, Default, PartialEq)]
struct State {
    ax: bool,
    bx: bool,
    /// A bit for each slot of the stack; the last stands for all the deeper ones.
    stack: u64,
}

impl State {
    fn at(self, slot: u32) -> bool {
        self.stack >> slot.min(63) & 1 != 0
    }

    fn put(&mut self, slot: u32, is_reference: bool) {
        if slot < 63 {
            self.stack &= (1 << slot) - 1;
        }
        self.stack |= u64::from(is_reference) << slot.min(63);
    }

    fn register(&mut self, register: Register) -> &mut bool {
        if register == Register::Ax { &mut self.ax } else { &mut self.bx }
    }
}

impl VarKinds {
    pub fn of(program: &Verified) -> Self {
        let mut kinds = Self::default();
        if program.takes_addresses() {
            let all = || (0..program.functions().len() as u32).map(FunctionId);
            all().filter(|&id| program.function(id).takes_addresses).for_each(|id| kinds.follow(program, id));
            if kinds.calls_give_references {
                all().for_each(|id| kinds.follow(program, id));
            }
        }
        kinds
    }

    pub fn get(&self, function: FunctionId, variable: Variable) -> VarKind {
        self.kinds.get(&key(function, variable)).copied().unwrap_or_default()
    }

    pub fn raise(&mut self, function: FunctionId, variable: Variable, kind: VarKind) {
        let known = self.kinds.entry(key(function, variable)).or_default();
        *known = kind.max(*known);
    }

    fn follow(&mut self, program: &Verified, function: FunctionId) {
        let labels = labels(program, function);
        let start = program.function(function).body;
        let mut states: HashMap<Address, State> = [(start, State::default())].into_iter().collect();
        let mut pending = vec![start];
        while let Some(mut at) = pending.pop() {
            let mut state = states[&at];
            loop {
                self.step(program, function, at, &mut state);
                let mut reach = |target: Address| {
                    let known = states.get(&target).copied();
                    let State { ax, bx, stack } = known.unwrap_or_default();
                    let joined = State { ax: ax | state.ax, bx: bx | state.bx, stack: stack | state.stack };
                    if known != Some(joined) {
                        states.insert(target, joined);
                        pending.push(target);
                    }
                };
                if !program.jumps(at, &mut reach) {
                    break;
                }
                at += program.width(at);
                if labels.contains(&at) {
                    reach(at);
                    break;
                }
            }
        }
    }

    fn step(&mut self, program: &Verified, function: FunctionId, at: Address, state: &mut State) {
        let code = &program.program().code;
        let Some(shape) = program.shape_at(at) else { return };
        let opened_at = program.shape(shape.opening).depth;
        match code[at as usize] {
            I::PushInteger(_) if program.width(at) > 1 => {
                let callee = match code[at as usize + 3] {
                    I::Jump(entry) => program.function_at(entry),
                    _ => None,
                };
                if let Some(callee) = callee {
                    for argument in 0..(shape.depth - opened_at).min(program.function(callee).parameters) {
                        if state.at(opened_at + argument) {
                            self.raise(callee, Variable::Argument(argument), VarKind::Link);
                        }
                    }
                }
                (state.ax, state.bx) = (callee.is_some() && self.calls_give_references, false);
            }
            I::Push(register @ (Register::Ax | Register::Bx)) => {
                let is_reference = *state.register(register);
                state.put(shape.depth, is_reference);
            }
            I::PushInteger(_) | I::PushField(..) => state.put(shape.depth, false),
            I::Pop(register) => *state.register(register) = state.at(shape.depth - 1),
            I::Load(to, Source::Register(from)) => *state.register(to) = *state.register(from),
            I::Load(to, _) => *state.register(to) = false,
            I::Store(variable) if state.ax => self.raise(function, variable, VarKind::Link),
            I::Address(variable) => {
                self.raise(function, variable, VarKind::Boxed);
                state.ax = true;
            }
            I::ElementAddress(_) => state.ax = true,
            I::SetElement(_) => state.ax = state.at(opened_at - 1),
            I::Return => self.calls_give_references |= state.ax,
            I::PutElement(_) => {}
            other => state.ax &= !super::accumulators::writes_ax(other),
        }
    }
}

fn key(function: FunctionId, variable: Variable) -> (FunctionId, Variable) {
    (if matches!(variable, Variable::Global(_)) { FunctionId::TOP_LEVEL } else { function }, variable)
}

/// The addresses of a function that a jump leads to.
fn labels(program: &Verified, function: FunctionId) -> HashSet<Address> {
    let mut labels = HashSet::default();
    for at in super::addresses(program, function) {
        program.jumps(at, |target| _ = labels.insert(target));
    }
    labels
}
