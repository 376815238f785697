//! Works out, for the whole program, which variables references can touch.
//!
//! Only `&` makes a reference, and reading a variable or slot never gives one. So a reference travels
//! only through AX, BX and the stack, into an assignment, an argument or a result, and following it
//! within each function is enough.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use zengl_bytecode::{
    Address, Capture, Constant, ConstantId, FunctionId, Instruction as I, Register, Source, Variable,
    Verified,
};

use crate::code::VarKind;

/// The variables that are not plain.
#[derive(Default)]
pub(crate) struct VarKinds {
    /// Globals are filed under the top level.
    kinds: HashMap<(FunctionId, Variable), VarKind>,
    /// If any function may return a reference, every call is taken to.
    pub calls_give_references: bool,
    /// The globals that get new boxes.
    pub renewed: HashSet<u32>,
    /// The positions at which a call of a function value may pass a reference.
    passed_to_values: BTreeSet<u32>,
    /// The same for calls by name, of methods or of functions.
    passed_by_name: HashSet<(ConstantId, u32)>,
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
    /// Values of the `inherited` functions have been made by earlier programs.
    pub fn of(program: &Verified, inherited: &[FunctionId]) -> Self {
        let mut kinds = Self::default();
        if program.takes_addresses() {
            let all = || (0..program.functions().len() as u32).map(FunctionId);
            all().filter(|&id| program.function(id).takes_addresses).for_each(|id| kinds.follow(program, id));
            if kinds.calls_give_references {
                all().for_each(|id| kinds.follow(program, id));
            }
            kinds.follow_dynamic_calls(program, inherited);
        }
        kinds
    }

    fn follow_dynamic_calls(&mut self, program: &Verified, inherited: &[FunctionId]) {
        let mut by_name: HashMap<&[u8], Vec<u32>> = HashMap::default();
        for &(name, position) in &self.passed_by_name {
            if let Constant::String(name) = program.constant(name) {
                by_name.entry(name).or_default().push(position);
            }
        }
        let code = program.program();
        let methods =
            code.classes.iter().flat_map(|class| &class.methods).map(|(name, entry)| (name, *entry));
        for (name, entry) in methods.chain(code.functions.iter().map(|names| (&names.name, names.entry))) {
            let positions = by_name.get(name.as_bytes()).into_iter().flatten();
            for (function, &position) in positions.filter_map(|at| Some((program.function_at(entry)?, at))) {
                self.raise(function, Variable::Argument(position), VarKind::Link);
            }
        }
        let value_made = |instruction: &I| match *instruction {
            I::Function(entry) | I::Closure(entry) => program.function_at(entry),
            _ => None,
        };
        let positions = std::mem::take(&mut self.passed_to_values);
        for function in code.code.iter().filter_map(value_made).chain(inherited.iter().copied()) {
            for &position in positions.range(..program.function(function).parameters) {
                self.raise(function, Variable::Argument(position), VarKind::Link);
            }
        }
    }

    /// Works out the captures, once all other variables are known.
    pub fn settle_captures(&mut self, program: &Verified, inherited: &[FunctionId]) {
        let functions = (0..program.functions().len() as u32).map(FunctionId);
        for function in functions.clone() {
            for (n, _) in (0..).zip(program.captures(function)).filter(|(_, capture)| capture.is_shared) {
                self.raise(function, Variable::Capture(n), VarKind::Boxed);
            }
        }
        for &function in inherited {
            (0..program.function(function).captures)
                .for_each(|n| self.raise(function, Variable::Capture(n), VarKind::Link));
        }
        if self.kinds.is_empty() {
            return;
        }
        let mut settled = HashSet::default();
        for maker in functions {
            for at in super::addresses(program, maker) {
                let I::Closure(entry) = program.program().code[at as usize] else { continue };
                let made = program.function_at(entry).expect("the verifier has found the function");
                for (n, Capture { variable, .. }) in (0..).zip(program.captures(made)) {
                    // Compiled code has each maker before what it makes.
                    let is_unknown = matches!(variable, Variable::Capture(_)) && !settled.contains(&maker);
                    if is_unknown || self.get(maker, variable) != VarKind::Plain {
                        self.raise(made, Variable::Capture(n), VarKind::Link);
                    }
                }
                settled.insert(made);
            }
        }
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

    fn pass_reference(&mut self, program: &Verified, call: I, position: u32) {
        match call {
            I::Jump(entry) if let Some(callee) = program.function_at(entry) => {
                self.raise(callee, Variable::Argument(position), VarKind::Link);
            }
            I::CallValue(name) | I::CallMethod(name) | I::CallMethodOf(name, _) => {
                self.passed_by_name.insert((name, position));
                // A function in a field does not get the first argument.
                self.passed_to_values
                    .extend(position.checked_sub(u32::from(!matches!(call, I::CallValue(_)))));
            }
            _ => {}
        }
    }

    fn step(&mut self, program: &Verified, function: FunctionId, at: Address, state: &mut State) {
        let code = &program.program().code;
        let Some(shape) = program.shape_at(at) else { return };
        let opened_at = program.shape(shape.opening).depth;
        match code[at as usize] {
            I::PushInteger(_) if program.width(at) > 1 => {
                let call = code[at as usize + 3];
                for position in (0..shape.depth - opened_at).filter(|position| state.at(opened_at + position))
                {
                    self.pass_reference(program, call, position);
                }
                (state.ax, state.bx) = (!matches!(call, I::Call(_)) && self.calls_give_references, false);
            }
            I::Push(register @ (Register::Ax | Register::Bx)) => {
                let is_reference = *state.register(register);
                state.put(shape.depth, is_reference);
            }
            I::PushInteger(_) | I::PushField(..) | I::PushName(_) | I::Unpack(_) => {
                state.put(shape.depth, false)
            }
            I::Pop(register) => *state.register(register) = state.at(shape.depth - 1),
            I::Load(to, Source::Register(from)) => *state.register(to) = *state.register(from),
            I::Load(to, _) => *state.register(to) = false,
            I::Store(variable) if state.ax => self.raise(function, variable, VarKind::Link),
            I::Address(variable) => {
                self.raise(function, variable, VarKind::Boxed);
                state.ax = true;
            }
            I::Renew(variable) => {
                self.raise(function, variable, VarKind::Boxed);
                self.renewed.extend(if let Variable::Global(global) = variable {
                    Some(global)
                } else {
                    None
                });
            }
            I::Closure(_) => {
                for capture in &code[at as usize..(at + program.width(at)) as usize] {
                    if let I::CaptureShared(variable) = *capture {
                        self.raise(function, variable, VarKind::Boxed);
                    }
                }
                state.ax = false;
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
