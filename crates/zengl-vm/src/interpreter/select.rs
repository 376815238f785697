//! Chooses each op's handler, from its operands and its feedback.

use zengl_bytecode::BinaryOperator::{self, *};
use zengl_bytecode::{FunctionId, MemberKind};

use super::general::{enter_native, general, unwatched};
use super::steps::*;
use super::thread::{Handler, Instr, offset};
use crate::code::Operand::{Const, Reg};
use crate::code::{Code, Events, Home, Op, OpIndex, Operand, TagSet, VarKind};
use crate::{Intrinsic, Tag, Value, Vm};

/// Declares every form of quick handler. A leader and any follower or leader after it share one handler:
/// dispatch costs more than most ops do.
macro_rules! forms {
    (leaders $leaders:tt followers $followers:tt loners $loners:tt) => {
        forms!(@enum $leaders $followers $loners);
        forms!(@pairs $leaders $leaders $followers);
    };
    (@enum $({$($form:ident = $step:ty;)*})*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(super) enum Form { $($($form,)*)* }

        fn single(form: Form) -> Handler {
            match form { $($(Form::$form => <Then<$step>>::go,)*)* }
        }
    };
    (@pairs {$($leader:ident = $first:ty;)*} $({$($form:ident = $step:ty;)*})*) => {
        fn pair(first: Form, second: Form) -> Option<Handler> {
            fn after<First: Step>(second: Form) -> Option<Handler> {
                match second {
                    $($(Form::$form => Some(<Then<First, Then<$step>>>::go),)*)*
                    _ => None,
                }
            }
            match first {
                $(Form::$leader => after::<$first>(second),)*
                _ => None,
            }
        }
    };
}

type Operate<B, const OPERATOR: u8> = Numeric<R<1>, B, OPERATOR>;
type Test<B, const OPERATOR: u8, const WHEN: bool> = Compare<R<1>, B, OPERATOR, WHEN>;

forms! {
    leaders {
        Move = Move<R<1>>;
        MoveConst = Move<K<1>>;
        LoadGlobal = LoadGlobal;
        Add = Operate<R<2>, { code(Add) }>;
        AddInt = Operate<Int, { code(Add) }>;
        Subtract = Operate<R<2>, { code(Subtract) }>;
        Multiply = Operate<R<2>, { code(Multiply) }>;
        MultiplyInt = Operate<Int, { code(Multiply) }>;
        MultiplyFloat = Operate<Float, { code(Multiply) }>;
        Divide = Operate<R<2>, { code(Divide) }>;
        RemainderInt = Operate<Int, { code(Remainder) }>;
        Get = Get<R<2>>;
        GetSmall = Get<Small<2>>;
        Set = Set<R<1>, R<2>>;
        SetConst = Set<R<1>, K<2>>;
        SetSmall = Set<Small<1>, R<2>>;
    }
    followers {
        StoreGlobal = StoreGlobal<R<1>>;
        AndInt = Operate<Int, { code(BitAnd) }>;
        Xor = Operate<R<2>, { code(BitXor) }>;
        IfLess = Test<R<0>, { code(Less) }, true>;
        UnlessLess = Test<R<0>, { code(Less) }, false>;
        IfAtMost = Test<R<0>, { code(LessEqual) }, true>;
        UnlessAtMost = Test<R<0>, { code(LessEqual) }, false>;
        IfEqual = Test<R<0>, { code(Equal) }, true>;
        UnlessEqual = Test<R<0>, { code(Equal) }, false>;
        IfLessInt = CompareInts<{ code(Less) }, true>;
        UnlessLessInt = CompareInts<{ code(Less) }, false>;
        IfAtMostInt = CompareInts<{ code(LessEqual) }, true>;
        UnlessAtMostInt = CompareInts<{ code(LessEqual) }, false>;
        IfEqualInt = Test<Int, { code(Equal) }, true>;
        UnlessEqualInt = Test<Int, { code(Equal) }, false>;
        IfGreaterConst = Test<K<0>, { code(Greater) }, true>;
        IfTrue = Truth<true>;
        UnlessTrue = Truth<false>;
        Jump = Jump;
        Switch = Switch;
        Call = Call<false>;
        Return = Return<R<1>>;
    }
    loners {
        Clear = Clear;
        StoreGlobalConst = StoreGlobal<K<1>>;
        Not = Not;
        Stride = Stride;
        CallShort = CallShort;
        Container = Container<false>;
        ContainerGlobal = Container<true>;
        LoadThrough = LoadThrough<false>;
        LoadThroughGlobal = LoadThrough<true>;
        StoreThrough = StoreThrough<false>;
        StoreThroughGlobal = StoreThrough<true>;
        AddFloat = Operate<Float, { code(Add) }>;
        SubtractFrom = Numeric<K<1>, R<2>, { code(Subtract) }>;
        DivideByConst = Operate<K<2>, { code(Divide) }>;
        DivideConst = Numeric<K<1>, R<2>, { code(Divide) }>;
        Remainder = Operate<R<2>, { code(Remainder) }>;
        And = Operate<R<2>, { code(BitAnd) }>;
        Or = Operate<R<2>, { code(BitOr) }>;
        OrInt = Operate<Int, { code(BitOr) }>;
        XorInt = Operate<Int, { code(BitXor) }>;
        ShiftLeft = Operate<R<2>, { code(ShiftLeft) }>;
        ShiftLeftInt = Operate<Int, { code(ShiftLeft) }>;
        ShiftIntLeft = Numeric<Int, R<2>, { code(ShiftLeft) }>;
        ShiftRight = Operate<R<2>, { code(ShiftRight) }>;
        ShiftRightInt = Operate<Int, { code(ShiftRight) }>;
        IfLessConst = Test<K<0>, { code(Less) }, true>;
        UnlessLessConst = Test<K<0>, { code(Less) }, false>;
        UnlessGreaterConst = Test<K<0>, { code(Greater) }, false>;
        IfAtLeastConst = Test<K<0>, { code(GreaterEqual) }, true>;
        UnlessAtLeastConst = Test<K<0>, { code(GreaterEqual) }, false>;
        IfAtMostConst = Test<K<0>, { code(LessEqual) }, true>;
        UnlessAtMostConst = Test<K<0>, { code(LessEqual) }, false>;
        CompareValues = CompareValues<R<1>, R<0>>;
        CompareToConst = CompareValues<R<1>, K<0>>;
        Binary = Binary<R<1>, R<2>>;
        BinaryConst = Binary<R<1>, K<2>>;
        ConstBinary = Binary<K<1>, R<2>>;
        Concat = Concat<R<1>, R<2>>;
        ConcatConst = Concat<R<1>, K<2>>;
        ConstConcat = Concat<K<1>, R<2>>;
        IfNext = IterNext<true>;
        UnlessNext = IterNext<false>;
        IterKey = IterKey;
        Descend = Descend<R<2>>;
        DescendSmall = Descend<Small<2>>;
        SetSmallConst = Set<Small<1>, K<2>>;
        Append = Append<R<2>>;
        AppendConst = Append<K<2>>;
        GetField = GetField;
        SetField = SetField;
        GetAny = GetAny<R<2>>;
        GetConstKey = GetAny<K<2>>;
        SetAny = SetAny<R<1>, R<2>>;
        SetAnyConst = SetAny<R<1>, K<2>>;
        SetConstKey = SetAny<K<1>, R<2>>;
        ElementAddress = ElementAddress<R<2>>;
        GetMember = GetMember<R<2>>;
        GetFirstMember = GetMember<Small<2>>;
        SetMember = SetMember<R<1>>;
        SetFirstMember = SetMember<Small<1>>;
        GetByte = GetScalar<R<2>, 0>;
        GetFirstByte = GetScalar<Small<2>, 0>;
        SetByte = SetScalar<R<1>, 0>;
        SetFirstByte = SetScalar<Small<1>, 0>;
        GetInt = GetScalar<R<2>, 1>;
        GetFirstInt = GetScalar<Small<2>, 1>;
        SetInt = SetScalar<R<1>, 1>;
        SetFirstInt = SetScalar<Small<1>, 1>;
        GetLong = GetScalar<R<2>, 2>;
        GetFirstLong = GetScalar<Small<2>, 2>;
        SetLong = SetScalar<R<1>, 2>;
        SetFirstLong = SetScalar<Small<1>, 2>;
        GetDouble = GetScalar<R<2>, 3>;
        GetFirstDouble = GetScalar<Small<2>, 3>;
        SetDouble = SetScalar<R<1>, 3>;
        SetFirstDouble = SetScalar<Small<1>, 3>;
        CallFromTopLevel = Call<true>;
        ReturnConst = Return<K<1>>;
        NewArray = NewArray;
        CallModule = CallModule;
        Print = Print;
    }
}

/// A form, with the fields and constant that it reads.
type Encoding = (Form, [u32; 3], u64);

/// Gives the op its best handler, and the op before it too, since that may run both.
pub(crate) fn choose_handler(vm: &mut Vm, code: &Code, index: OpIndex) {
    let encoding = encode(vm, code, index);
    code.thread.forms[index as usize].set(encoding.map(|(form, ..)| form));
    // SAFETY: no handler is part-way through reading a cell.
    let instr = |index| -> &mut Instr { unsafe { &mut *code.thread.at(index) } };
    match encoding {
        Some((_, fields, constant)) => (instr(index).fields, instr(index).constant) = (fields, constant),
        None if starts_native_code(code, index) => instr(index).handler = enter_native,
        None if code.feedback[index as usize].get().watch > 0 => instr(index).handler = general,
        None => instr(index).handler = unwatched,
    }
    let form = |index: OpIndex| code.thread.forms.get(index as usize)?.get();
    for index in index.saturating_sub(1)..=index {
        if let Some(first) = form(index) {
            instr(index).handler =
                form(index + 1).and_then(|next| pair(first, next)).unwrap_or_else(|| single(first));
        }
    }
    code.thread.skip_entry(matches!(code.ops[0], Op::Enter { count: 0, .. }) && !starts_native_code(code, 0));
}

fn starts_native_code(code: &Code, index: OpIndex) -> bool {
    (index == 0 || code.loop_at(index).is_some()) && code.heat(code.loop_at(index)).is_native.get()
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

fn small(index: Option<Operand>) -> Option<u32> {
    let Const(index) = index? else { return None };
    index.as_int()?.try_into().ok()
}

fn encode(vm: &mut Vm, code: &Code, index: OpIndex) -> Option<Encoding> {
    let (op, seen) = (code.ops[index as usize], code.feedback[index as usize].get());
    if seen.watch > 0 || starts_native_code(code, index) {
        return None;
    }
    let distance = |target: OpIndex| {
        i32::try_from((i64::from(target) - i64::from(index)) * size_of::<Instr>() as i64)
            .ok()
            .map(|bytes| bytes as u32)
    };
    let global = |global: u32| vm.loaded.globals().wrapping_add(global as usize) as u64;
    let through = |home, forms: [Form; 2], fields| match home {
        Home::Reg(register) => (forms[0], fields, offset(register).into()),
        Home::Global(n) => (forms[1], fields, global(n)),
    };
    let are_numbers = (seen.operands[0] | seen.operands[1]).within(TagSet::NUMBER);
    Some(match op {
        Op::Enter { first, count } => (Form::Clear, [offset(first), count, 0], 0),
        Op::Move { to, from } => {
            let form = if let Reg(_) = from { Form::Move } else { Form::MoveConst };
            (form, [offset(to), field(from), 0], constant(&[from]))
        }
        Op::Address { to, home: Home::Reg(from) } => (Form::Move, [offset(to), offset(from), 0], 0),
        Op::Address { to, home: Home::Global(n) } => (Form::LoadGlobal, [offset(to), 0, 0], global(n)),
        Op::Load { to, variable } => match (variable.kind, variable.home) {
            (VarKind::Plain, Home::Global(n)) => (Form::LoadGlobal, [offset(to), 0, 0], global(n)),
            (_, home) => through(home, [Form::LoadThrough, Form::LoadThroughGlobal], [offset(to), 0, 0]),
        },
        Op::Store { variable, value, result: None } => match (variable.kind, variable.home, value) {
            (VarKind::Plain, Home::Global(n), Reg(_)) => (Form::StoreGlobal, [offset(n), field(value), 0], 0),
            (VarKind::Plain, Home::Global(n), _) => {
                (Form::StoreGlobalConst, [offset(n), field(value), 0], constant(&[value]))
            }
            (_, home, Reg(_)) => {
                through(home, [Form::StoreThrough, Form::StoreThroughGlobal], [0, field(value), 0])
            }
            _ => return None,
        },
        Op::Not { to, from: Reg(from) } => (Form::Not, [offset(to), offset(from), 0], 0),
        Op::BitNot { to, from: Reg(from) } if seen.operands[0] == TagSet::INT => {
            (Form::XorInt, [offset(to), offset(from), 0], u64::MAX)
        }
        Op::Container { to, variable, .. } => {
            through(variable.home, [Form::Container, Form::ContainerGlobal], [offset(to), 0, 0])
        }
        Op::Step { to, from: from @ Reg(_), amount } if are_numbers => {
            (Form::AddInt, [offset(to), field(from), 0], i64::from(amount) as u64)
        }
        Op::Binary { to, operator, left, right } => {
            let joins = operator == Add && (seen.operands[0] | seen.operands[1]).has(Tag::Str);
            let (form, left, right) =
                are_numbers.then(|| arithmetic(operator, left, right)).flatten().or_else(|| {
                    let forms = if joins {
                        [Form::Concat, Form::ConcatConst, Form::ConstConcat]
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
        Op::Jump { target } => (Form::Jump, [0, 0, distance(target)?], 0),
        Op::JumpIf { value: Reg(value), when, target } => {
            (if when { Form::IfTrue } else { Form::UnlessTrue }, [0, offset(value), distance(target)?], 0)
        }
        Op::JumpIfCompare { operator, left, right, when, target } => {
            let are_integers = (seen.operands[0] | seen.operands[1]) == TagSet::INT;
            let quick = are_numbers.then(|| comparison(operator, left, right, when, are_integers)).flatten();
            let (form, left, right) = quick.or(match (left, right) {
                (Reg(_), Reg(_)) => Some((Form::CompareValues, left, right)),
                (Reg(_), Const(_)) => Some((Form::CompareToConst, left, right)),
                _ => None,
            })?;
            (form, [field(right), field(left), distance(target)?], constant(&[right]))
        }
        Op::Switch { subject: Reg(subject), table } => {
            let targets =
                Some(&code.thread.jump_tables[table as usize]).filter(|targets| !targets.is_empty())?;
            let lowest = i32::try_from(code.switches[table as usize].cases[0].0.bits as i64).ok()?;
            (Form::Switch, [lowest as u32, offset(subject), targets.len() as u32], targets.as_ptr() as u64)
        }
        Op::IterNext { state, when, target } => (
            if when { Form::IfNext } else { Form::UnlessNext },
            [offset(state + 1), offset(state), distance(target)?],
            0,
        ),
        Op::IterKey { to, state } => (Form::IterKey, [to, state, state + 1].map(offset), 0),
        Op::IterValue { to, state } => (Form::Get, [to, state, state + 1].map(offset), 0),
        Op::Call { to, function, first, count } => {
            let callee = vm.loaded.lowered(function)?;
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
            function => (Form::CallModule, [offset(to), first, count], std::ptr::from_ref(function) as u64),
        },
        Op::Return { value } => (
            if let Reg(_) = value { Form::Return } else { Form::ReturnConst },
            [0, field(value), 0],
            constant(&[value]),
        ),
        Op::Print { value: Reg(value) } => (Form::Print, [0, offset(value), 0], 0),
        _ => return element(vm, code, index),
    })
}

/// For each of [`COMMON_SCALARS`] and then for any member: the forms with strides in a register, and without.
const GET_MEMBER: [[Form; 2]; 5] = [
    [Form::GetByte, Form::GetFirstByte],
    [Form::GetInt, Form::GetFirstInt],
    [Form::GetLong, Form::GetFirstLong],
    [Form::GetDouble, Form::GetFirstDouble],
    [Form::GetMember, Form::GetFirstMember],
];
const SET_MEMBER: [[Form; 2]; 5] = [
    [Form::SetByte, Form::SetFirstByte],
    [Form::SetInt, Form::SetFirstInt],
    [Form::SetLong, Form::SetFirstLong],
    [Form::SetDouble, Form::SetFirstDouble],
    [Form::SetMember, Form::SetFirstMember],
];

fn element(vm: &Vm, code: &Code, at: OpIndex) -> Option<Encoding> {
    let seen = code.feedback[at as usize].get();
    let by_number = seen.operands[0].has(Tag::Array) && seen.operands[1].within(TagSet::INT);
    let is_field = seen.layout != 0 && !seen.events.any(Events::MANY_LAYOUTS | Events::ABSENT);
    let (layout, slot) = (seen.layout as u64, u32::from(seen.slot));
    let by_byte = seen.operands[0] == TagSet::POINTER && seen.operands[1] == TagSet::INT;
    let member = |id, strides: Operand, forms: [[Form; 2]; 5]| {
        let member = vm.member(id);
        let common = COMMON_SCALARS.iter().position(|&scalar| member.kind == MemberKind::Scalar(scalar));
        let constant = common.map_or(std::ptr::from_ref(member) as u64, |_| member.offset);
        let forms = forms[common.unwrap_or(COMMON_SCALARS.len())];
        Some(if let Reg(strides) = strides {
            (forms[0], offset(strides), constant)
        } else {
            (forms[1], small(Some(strides))?, constant)
        })
    };
    Some(match code.ops[at as usize] {
        Op::Get { to, from: Reg(from), index: Some(Reg(index)) } if by_byte => {
            (Form::GetByte, [to, from, index].map(offset), 0)
        }
        Op::Set { container, index: Some(Reg(index)), value: Reg(value), result: None, .. } if by_byte => {
            (Form::SetByte, [container, index, value].map(offset), 0)
        }
        Op::Stride { to, index: Reg(index), size, length } if size <= 1 << 31 => {
            let limit = u32::try_from(length).ok().filter(|&length| length > 0).unwrap_or(u32::MAX);
            (Form::Stride, [offset(to), offset(index), limit], size as u64)
        }
        Op::Get { to, from: Reg(from), index } => {
            let (form, field, constant) = match (index?, small(index)) {
                (_, Some(index)) if by_number => (Form::GetSmall, index, 0),
                (Reg(index), _) => (if by_number { Form::Get } else { Form::GetAny }, offset(index), 0),
                _ if is_field => (Form::GetField, slot, layout),
                (Const(key), _) => (Form::GetConstKey, key.tag as u32, key.bits),
            };
            (form, [offset(to), offset(from), field], constant)
        }
        Op::Descend { to, container, index, .. } => match (index?, small(index)) {
            (_, Some(index)) => (Form::DescendSmall, [offset(to), offset(container), index], 0),
            (Reg(index), _) => (Form::Descend, [to, container, index].map(offset), 0),
            _ => return None,
        },
        Op::Set { container, index, value, result: None, .. } => {
            let (form, index_field, constant) = match (index, small(index), value) {
                (None, _, Reg(_)) => (Form::Append, 0, 0),
                (None, _, Const(value)) => (Form::AppendConst, 0, value.bits),
                (_, Some(index), Reg(_)) if by_number => (Form::SetSmall, index, 0),
                (_, Some(index), Const(value)) if by_number => (Form::SetSmallConst, index, value.bits),
                (Some(Reg(index)), _, Reg(_)) => {
                    (if by_number { Form::Set } else { Form::SetAny }, offset(index), 0)
                }
                (Some(Reg(index)), _, Const(value)) => {
                    (if by_number { Form::SetConst } else { Form::SetAnyConst }, offset(index), value.bits)
                }
                (_, _, Reg(_)) if is_field => (Form::SetField, slot, layout),
                (Some(Const(key)), _, Reg(_)) => (Form::SetConstKey, key.tag as u32, key.bits),
                (Some(Const(_)), _, Const(_)) => return None,
            };
            (form, [offset(container), index_field, field(value)], constant)
        }
        Op::ElementAddress { to, container, index: Some(Reg(index)) } => {
            (Form::ElementAddress, [to, container, index].map(offset), 0)
        }
        Op::GetMember { to, head: Reg(head), strides, member: id } => {
            let (form, field, constant) = member(id, strides, GET_MEMBER)?;
            (form, [offset(to), offset(head), field], constant)
        }
        Op::SetMember { head: Reg(head), strides, member: id, value: Reg(value), result: None } => {
            let (form, field, constant) = member(id, strides, SET_MEMBER)?;
            (form, [offset(head), field, offset(value)], constant)
        }
        _ => return None,
    })
}

/// The form for an operator on numbers, with its operands as that form wants them.
fn arithmetic(operator: BinaryOperator, left: Operand, right: Operand) -> Option<(Form, Operand, Operand)> {
    let form = match (left, right) {
        (Reg(_), Reg(_)) => match operator {
            Add => Form::Add,
            Subtract => Form::Subtract,
            Multiply => Form::Multiply,
            Divide => Form::Divide,
            Remainder => Form::Remainder,
            BitAnd => Form::And,
            BitOr => Form::Or,
            BitXor => Form::Xor,
            ShiftLeft => Form::ShiftLeft,
            ShiftRight => Form::ShiftRight,
            _ => return None,
        },
        (Reg(_), Const(value)) => match (operator, value.as_int(), value.as_float()) {
            // `x - 0` and `x + 0` differ when `x` is -0.0, and the least integer has no negation.
            (Subtract, Some(n), _) if n != 0 => {
                return arithmetic(Add, left, Const(Value::int(n.checked_neg()?)));
            }
            (Subtract, _, Some(x)) => return arithmetic(Add, left, Const(Value::float(-x))),
            (Add, Some(_), _) => Form::AddInt,
            (Add, _, Some(_)) => Form::AddFloat,
            (Multiply, Some(_), _) => Form::MultiplyInt,
            (Multiply, _, Some(_)) => Form::MultiplyFloat,
            (Divide, ..) => Form::DivideByConst,
            (Remainder, Some(_), _) => Form::RemainderInt,
            (BitAnd, Some(_), _) => Form::AndInt,
            (BitOr, Some(_), _) => Form::OrInt,
            (BitXor, Some(_), _) => Form::XorInt,
            (ShiftLeft, Some(_), _) => Form::ShiftLeftInt,
            (ShiftRight, Some(_), _) => Form::ShiftRightInt,
            _ => return None,
        },
        (Const(value), Reg(_)) => match operator {
            Add | Multiply | BitAnd | BitOr | BitXor => return arithmetic(operator, right, left),
            Subtract => Form::SubtractFrom,
            Divide => Form::DivideConst,
            ShiftLeft if value.tag == Tag::Int => Form::ShiftIntLeft,
            _ => return None,
        },
        (Const(_), Const(_)) => return None,
    };
    Some((form, left, right))
}

/// The form for a branch on comparing numbers, with its operands as that form wants them.
fn comparison(
    operator: BinaryOperator,
    left: Operand,
    right: Operand,
    when: bool,
    are_integers: bool,
) -> Option<(Form, Operand, Operand)> {
    let mirrored = match operator {
        Less => Greater,
        LessEqual => GreaterEqual,
        Greater => Less,
        GreaterEqual => LessEqual,
        other => other,
    };
    let forms = match (operator, left, right) {
        (_, Const(_), Const(_)) => return None,
        (NotEqual, ..) => return comparison(Equal, left, right, !when, are_integers),
        (_, Const(_), _) | (Greater | GreaterEqual, _, Reg(_)) => {
            return comparison(mirrored, right, left, when, are_integers);
        }
        (Less, _, Reg(_)) => [Form::UnlessLess, Form::IfLess],
        (LessEqual, _, Reg(_)) => [Form::UnlessAtMost, Form::IfAtMost],
        (_, _, Reg(_)) => [Form::UnlessEqual, Form::IfEqual],
        (_, _, Const(value)) => match (operator, value.tag) {
            (Less, Tag::Int) if are_integers => [Form::UnlessLessInt, Form::IfLessInt],
            (LessEqual, Tag::Int) if are_integers => [Form::UnlessAtMostInt, Form::IfAtMostInt],
            (Equal, Tag::Int) => [Form::UnlessEqualInt, Form::IfEqualInt],
            // These forms take only integers, among which not being less is being at least as great.
            (GreaterEqual, Tag::Int) if are_integers => [Form::IfLessInt, Form::UnlessLessInt],
            (Greater, Tag::Int) if are_integers => [Form::IfAtMostInt, Form::UnlessAtMostInt],
            (Less, _) => [Form::UnlessLessConst, Form::IfLessConst],
            (Greater, _) => [Form::UnlessGreaterConst, Form::IfGreaterConst],
            (GreaterEqual, _) => [Form::UnlessAtLeastConst, Form::IfAtLeastConst],
            (LessEqual, _) => [Form::UnlessAtMostConst, Form::IfAtMostConst],
            _ => return None,
        },
    };
    Some((forms[usize::from(when)], left, right))
}
