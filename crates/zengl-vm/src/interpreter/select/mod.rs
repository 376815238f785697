//! Chooses each op's handler, from its operands and its type profile.

mod elements;
mod forms;
mod operators;

use elements::element;
pub(super) use forms::Form;
use forms::{pair, single};
use operators::{any_comparison, arithmetic, comparison};
use zengl_bytecode::BinaryOperator::{Add, AddAssign};
use zengl_bytecode::FunctionId;

use super::general::{general, unprofiled};
use super::threaded::{Instr, offset};
use super::tiering::enter_native;
use crate::code::Operand::{Const, Reg};
use crate::code::{
    CallTarget, Callable, Code, Construct, Events, Location, Op, OpIndex, Operand, TagSet, VarKind,
};
use crate::semantics::Operation;
use crate::semantics::path::DEFAULT_CAPACITY;
use crate::{Intrinsic, Tag, Vm};

/// A form, with the fields and constant that it reads.
type Encoding = (Form, [u32; 3], u64);

/// Gives the op its best handler, and the op before it too, since that may run both.
pub(crate) fn choose_handler(vm: &mut Vm, code: &Code, index: OpIndex) {
    let encoding = encode(vm, code, index);
    code.threaded.forms[index as usize].set(encoding.map(|(form, ..)| form));
    // SAFETY: no handler is part-way through reading an instruction.
    let instr = |index| -> &mut Instr { unsafe { &mut *code.threaded.at(index) } };
    match encoding {
        Some((_, fields, constant)) => (instr(index).fields, instr(index).constant) = (fields, constant),
        None if vm.starts_native_code(code, index) => instr(index).handler = enter_native,
        None if code.profiles[index as usize].get().runs_to_record > 0 => instr(index).handler = general,
        None => instr(index).handler = unprofiled,
    }
    let form = |index: OpIndex| code.threaded.forms.get(index as usize)?.get();
    for index in index.saturating_sub(1)..=index {
        if let Some(first) = form(index) {
            instr(index).handler =
                form(index + 1).and_then(|next| pair(first, next)).unwrap_or_else(|| single(first));
        }
    }
    code.threaded
        .skip_entry(matches!(code.ops[0], Op::Enter { count: 0, .. }) && !vm.starts_native_code(code, 0));
}

/// The field for an operand: the offset of a register, or the tag of a constant.
fn field(operand: Operand) -> u32 {
    match operand {
        Reg(register) => offset(register),
        Const(value) => value.tag as u32,
    }
}

fn constant(operands: &[Operand]) -> u64 {
    operands
        .iter()
        .find_map(|operand| if let Const(value) = operand { Some(value.bits) } else { None })
        .unwrap_or(0)
}

fn encode(vm: &mut Vm, code: &Code, index: OpIndex) -> Option<Encoding> {
    let (op, profile) = (code.ops[index as usize], code.profiles[index as usize].get());
    if profile.runs_to_record > 0 || vm.starts_native_code(code, index) {
        return None;
    }
    let distance = |target: OpIndex| {
        i32::try_from((i64::from(target) - i64::from(index)) * size_of::<Instr>() as i64)
            .ok()
            .map(|bytes| bytes as u32)
    };
    let globals = vm.loaded.globals();
    let global = |global: u32| globals.wrapping_add(global as usize) as u64;
    let through = |location, forms: [Form; 2], fields| match location {
        Location::Reg(register) => (forms[0], fields, offset(register).into()),
        Location::Global(n) => (forms[1], fields, global(n)),
    };
    let are_numbers = (profile.operands[0] | profile.operands[1]).within(TagSet::NUMBER);
    Some(match op {
        Op::Enter { first, count } => (Form::Clear, [offset(first), count, 0], 0),
        Op::Move { to, from } => {
            let form = if let Reg(_) = from { Form::Move } else { Form::MoveConst };
            (form, [offset(to), field(from), 0], constant(&[from]))
        }
        Op::Address { to, location: Location::Reg(from) } => (Form::Move, [offset(to), offset(from), 0], 0),
        Op::Address { to, location: Location::Global(n) } => {
            (Form::LoadGlobal, [offset(to), 0, 0], global(n))
        }
        Op::Load { to, variable } => match (variable.kind, variable.location) {
            (VarKind::Plain, Location::Global(n)) => (Form::LoadGlobal, [offset(to), 0, 0], global(n)),
            (_, location) => {
                through(location, [Form::LoadThrough, Form::LoadThroughGlobal], [offset(to), 0, 0])
            }
        },
        Op::Store { variable, value, result: None } => match (variable.kind, variable.location, value) {
            (VarKind::Plain, Location::Global(n), Reg(_)) => {
                (Form::StoreGlobal, [offset(n), field(value), 0], 0)
            }
            (VarKind::Plain, Location::Global(n), _) => {
                (Form::StoreGlobalConst, [offset(n), field(value), 0], constant(&[value]))
            }
            (_, location, Reg(_)) => {
                through(location, [Form::StoreThrough, Form::StoreThroughGlobal], [0, field(value), 0])
            }
            _ => return None,
        },
        Op::Not { to, from: Reg(from) } => (Form::Not, [offset(to), offset(from), 0], 0),
        Op::BitNot { to, from: Reg(from) } if profile.operands[0] == TagSet::INT => {
            (Form::XorInt, [offset(to), offset(from), 0], u64::MAX)
        }
        Op::Container { to, variable, .. } => {
            through(variable.location, [Form::Container, Form::ContainerGlobal], [offset(to), 0, 0])
        }
        Op::Step { to, from: from @ Reg(_), amount } if are_numbers => {
            (Form::AddInt, [offset(to), field(from), 0], i64::from(amount) as u64)
        }
        Op::Binary { to, operator, left: Reg(left), right }
            if are_numbers && Operation::of(operator).comparison().is_some() =>
        {
            match right {
                Reg(right) => (Form::Comparison, [to, left, right].map(offset), operator as u64),
                Const(right) => (
                    Form::ComparisonToConst,
                    [offset(to), offset(left), right.tag as u32 | (operator as u32) << 8],
                    right.bits,
                ),
            }
        }
        Op::IterStart { state, subject: Reg(subject) } => {
            (Form::IterStart, [state, subject, 0].map(offset), 0)
        }
        Op::JumpIfListLoop { name, kind, first, when: false, target } if vm.is_list_loop(name, kind) => {
            (Form::UnlessListLoop, [0, offset(first), distance(target)?], 0)
        }
        Op::IsNull { to, from: Reg(from) }
        | Op::Unbox { to, from: Reg(from) }
        | Op::Format { to, from: Reg(from), .. }
        | Op::Step { to, from: Reg(from), .. }
        | Op::Box { variable: to @ from, is_parameter: true } => {
            (Form::UnaryAny, [to, from, 0].map(offset), std::ptr::from_ref(&code.ops[index as usize]) as u64)
        }
        Op::Binary { to, operator, left, right } => {
            let joins = operator == Add && (profile.operands[0] | profile.operands[1]).has(Tag::Str);
            let extends = operator == AddAssign && profile.operands[0].has(Tag::Str);
            let (form, left, right) =
                are_numbers.then(|| arithmetic(operator, left, right)).flatten().or_else(|| {
                    let forms = if joins {
                        [Form::Concat, Form::ConcatConst, Form::ConstConcat]
                    } else if extends {
                        [Form::Extend, Form::ExtendConst, Form::ConstBinary]
                    } else {
                        [Form::Binary, Form::BinaryConst, Form::ConstBinary]
                    };
                    match (left, right) {
                        (Reg(_), Reg(_)) => Some((forms[0], left, right)),
                        (Reg(_), Const(_)) => Some((forms[1], left, right)),
                        (Const(_), Reg(_)) => Some((forms[2], left, right)),
                        (Const(_), Const(_)) => None,
                    }
                })?;
            (form, [offset(to), field(left), field(right)], constant(&[left, right]))
        }
        Op::Show { to, from: Reg(from) } => (Form::Show, [offset(to), offset(from), 0], 0),
        Op::NewMap { to, capacity } => (Form::NewMap, [offset(to), 0, 0], capacity.into()),
        Op::JumpIfNull { value: Reg(value), when, target } => {
            (if when { Form::IfNull } else { Form::UnlessNull }, [0, offset(value), distance(target)?], 0)
        }
        Op::Jump { target } => (Form::Jump, [0, 0, distance(target)?], 0),
        Op::JumpIf { value: Reg(value), when, target } => {
            (if when { Form::IfTrue } else { Form::UnlessTrue }, [0, offset(value), distance(target)?], 0)
        }
        Op::JumpIfCompare { operator, left, right, when, target } => {
            let are_integers = (profile.operands[0] | profile.operands[1]).within(TagSet::INTEGRAL);
            let quick = are_numbers.then(|| comparison(operator, left, right, when, are_integers)).flatten();
            if let Some((form, left, right)) = quick {
                return Some((form, [field(right), field(left), distance(target)?], constant(&[right])));
            }
            let (form, test) = any_comparison(operator, left, right, when, profile)?;
            let (first, constant) = match right {
                Reg(right) => (offset(right), test.into()),
                Const(right) => (right.tag as u32 | test, right.bits),
            };
            (form, [first, field(left), distance(target)?], constant)
        }
        Op::Switch { subject: Reg(subject), table } => {
            let targets =
                Some(&code.threaded.jump_tables[table as usize]).filter(|targets| !targets.is_empty())?;
            let lowest = i32::try_from(code.switches[table as usize].cases[0].0.bits as i64).ok()?;
            (Form::Switch, [lowest as u32, offset(subject), targets.len() as u32], targets.as_ptr() as u64)
        }
        Op::IterNext { state, when, target } => {
            let is_dense = profile.operands[0].within(TagSet::TABLES)
                && !profile.events.any(Events::HOLE | Events::SPARSE);
            let form = if !is_dense {
                Form::IterAdvance
            } else if when {
                Form::IfNext
            } else {
                Form::UnlessNext
            };
            (form, [offset(state + 1), offset(state), distance(target)?], when.into())
        }
        Op::IterKey { to, state } => (Form::IterKey, [to, state, 0].map(offset), 0),
        Op::IterValue { to, state } => (
            if profile.operands[0].has(Tag::Str) { Form::IterCharacter } else { Form::IterValue },
            [to, state, 0].map(offset),
            0,
        ),
        Op::Call { to, function, first, count } => {
            let may_overlap = code.id == FunctionId::TOP_LEVEL || code.liveness.is_exact();
            let callee =
                vm.loaded.lowered(function).filter(|callee| may_overlap && callee.liveness.is_exact())?;
            let form = match (code.id, count >= callee.parameters) {
                (FunctionId::TOP_LEVEL, true) => Form::CallFromTopLevel,
                (FunctionId::TOP_LEVEL, false) => return None,
                (_, true) => Form::Call,
                (_, false) => Form::CallShort,
            };
            (
                form,
                [offset(to), offset(first), count.min(callee.parameters)],
                std::ptr::from_ref(callee) as u64,
            )
        }
        Op::CallModule { to, name, first, count, capacity } => match vm.import(name).ok()? {
            function if function.intrinsic == Some(Intrinsic::NewArray) => (
                Form::NewArray,
                [offset(to), first, count],
                if count == 0 { capacity.into() } else { count.into() },
            ),
            function
                if count == 1
                    && let Some(intrinsic @ (Intrinsic::Count | Intrinsic::StringLength)) =
                        function.intrinsic
                    && profile.operands[0].within(TagSet::TABLES | TagSet::STR) =>
            {
                (Form::Count, [to, first, 0].map(offset), (intrinsic == Intrinsic::Count).into())
            }
            function => (Form::CallModule, [offset(to), first, count], std::ptr::from_ref(function) as u64),
        },
        Op::CallDynamic { to, subject, first, count, site, .. } => {
            let (site, is_top_level) = (&code.call_sites[site as usize], code.id == FunctionId::TOP_LEVEL);
            let is_quick = |target: &CallTarget| match target.callable {
                Callable::Script(function) => {
                    vm.loaded.lowered(function).is_some_and(|callee| callee.liveness.is_exact())
                }
                Callable::Module(_) => false,
            };
            let is_cached = !site.is_megamorphic()
                && site.targets().all(is_quick)
                && profile.operands[0].within(TagSet::SHAPED)
                && (is_top_level || code.liveness.is_exact());
            let form = match (is_cached, is_top_level) {
                (false, _) => Form::CallAny,
                (true, false) => Form::CallCached,
                (true, true) => Form::CallCachedFromTopLevel,
            };
            site.count.set(count);
            (form, [to, subject, first].map(offset), std::ptr::from_ref(site) as u64)
        }
        Op::Captures { closure, first, .. } => (Form::Captures, [offset(first), offset(closure), 0], 0),
        Op::Unpack { to, from: Reg(from), index } => (Form::Unpack, [offset(to), offset(from), index], 0),
        Op::Construct { to, what, first, count } => {
            let (form, constant) = match what {
                Construct::List => {
                    (Form::NewArray, if count == 0 { DEFAULT_CAPACITY.into() } else { count as usize })
                }
                Construct::Map { .. } => (Form::NewRecord, Some(profile.shape).filter(|&shape| shape != 0)?),
                Construct::Instance(class, fields) => {
                    (Form::NewInstance, std::ptr::from_ref(vm.instance_layout(class, fields).ok()?) as usize)
                }
                Construct::Closure(function) => {
                    (Form::NewClosure, std::ptr::from_ref(vm.prototype(function)) as usize)
                }
            };
            (form, [offset(to), first, count], constant as u64)
        }
        Op::Return { value } => (
            if let Reg(_) = value { Form::Return } else { Form::ReturnConst },
            [0, field(value), 0],
            constant(&[value]),
        ),
        Op::Print { value: Reg(value) } => (Form::Print, [0, offset(value), 0], 0),
        _ => {
            if profile.events.any(Events::KEYS) {
                vm.loaded.field_cache.prepare();
            }
            return element(vm, code, index);
        }
    })
}
