//! Where AX and BX hold a value that will still be read. Everywhere else they need no register.

use foldhash::HashMap;
use zengl_bytecode::{Address, Instruction as I, Register, Source, Verified};

/// Compiled code settles in two passes, since it never carries AX or BX round a loop.
const MAX_PASSES: usize = 8;

/// Whether AX and BX are live, in that order.
pub(super) type Live = [bool; 2];

pub(super) fn number(register: Register) -> usize {
    usize::from(register != Register::Ax)
}

/// What is live before each of `addresses`, and after the last. `labels` gives each target's position.
pub(super) fn liveness(
    program: &Verified,
    addresses: &[Address],
    labels: &HashMap<Address, u32>,
) -> Vec<Live> {
    let mut before = vec![[false; 2]; addresses.len() + 1];
    for _ in 0..MAX_PASSES {
        let mut changed = false;
        for (position, &at) in addresses.iter().enumerate().rev() {
            let mut live = [false; 2];
            let mut join = |other: Live| live = [live[0] | other[0], live[1] | other[1]];
            // A handler gets neither from its `TRY`.
            let is_try = matches!(program.program().code[at as usize], I::Try(_));
            if is_try || program.jumps(at, |target| join(before[labels[&target] as usize])) {
                join(before[position + 1]);
            }
            let live = step_back(program.program().code[at as usize], program.width(at), live);
            changed |= std::mem::replace(&mut before[position], live) != live;
        }
        if !changed || labels.is_empty() {
            return before;
        }
    }
    vec![[true; 2]; addresses.len() + 1]
}

fn step_back(instruction: I, width: u32, mut live: Live) -> Live {
    match instruction {
        I::PushInteger(_) if width > 1 => live = [false; 2],
        I::Load(to, _) | I::Pop(to) => live[number(to)] = false,
        _ => live[0] &= !writes_ax(instruction),
    }
    match instruction {
        I::Binary(_) => live = [true; 2],
        I::Push(from @ (Register::Ax | Register::Bx))
        | I::Load(_, Source::Register(from))
        | I::Print(Source::Register(from)) => {
            live[number(from)] = true;
        }
        I::Store(_)
        | I::IsNull
        | I::Show
        | I::JumpIfNotNull(_)
        | I::Read
        | I::Not
        | I::BitNot
        | I::AddOne
        | I::SubtractOne
        | I::PutElement(_) => live[0] = true,
        I::JumpIfFalse(_) | I::JumpIfTrue(_) | I::Switch { .. } | I::SwitchText { .. } => live[0] = true,
        I::Unpack(_) | I::Format(_) | I::Throw | I::IterStart | I::PushStride { .. } | I::Return => {
            live[0] = true
        }
        _ => {}
    }
    live
}

/// Whether an instruction other than `MOV`, `POP` or a call puts a new value in AX.
pub(super) fn writes_ax(instruction: I) -> bool {
    matches!(
        instruction,
        I::Address(_)
            | I::Read
            | I::Binary(_)
            | I::Not
            | I::BitNot
            | I::StepVariable(..)
            | I::AddOne
            | I::SubtractOne
            | I::IsNull
            | I::Show
            | I::NewMap
            | I::NewArray(_)
            | I::NewMapOf(_)
            | I::NewInstance(..)
            | I::Format(_)
            | I::Function(_)
            | I::ModuleFunction(_)
            | I::Closure(_)
            | I::IterKey
            | I::IterValue
            | I::GetElement(_)
            | I::GetItem
            | I::SetElement(_)
            | I::PeekElement(_)
            | I::PutElement(_)
            | I::ElementAddress(_)
            | I::StepElement(..)
    )
}
