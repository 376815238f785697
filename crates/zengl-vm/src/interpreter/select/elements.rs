//! The forms of access to elements and members.

use zengl_bytecode::MemberKind;

use super::{Encoding, Form, field};
use crate::code::Operand::{self, Const, Reg};
use crate::code::{Code, Events, Op, OpIndex, Selector, TagSet};
use crate::interpreter::fast_paths::COMMON_SCALARS;
use crate::interpreter::threaded::offset;
use crate::{Tag, Value, Vm};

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

pub(super) fn element(vm: &Vm, code: &Code, at: OpIndex) -> Option<Encoding> {
    let profile = code.profiles[at as usize].get();
    let (op, kinds) = (&code.ops[at as usize], profile.operands[0]);
    let makes_array = op.container().is_some() && !kinds.within(TagSet::TABLES);
    let is_dense =
        !kinds.meets(TagSet::STR | TagSet::MAP | TagSet::INSTANCE) && !profile.events.any(Events::SPARSE);
    let by_number =
        kinds.has(Tag::Array) && is_dense && profile.operands[1].within(TagSet::NUMBER) && !makes_array;
    let (sets_by_number, address) = (
        by_number && !profile.events.any(Events::KEYS | Events::HOLE | Events::ABSENT),
        std::ptr::from_ref(op) as u64,
    );
    let is_field =
        profile.shape != 0 && !makes_array && !profile.events.any(Events::MANY_SHAPES | Events::ABSENT);
    let (shape, slot) = (profile.shape as u64, u32::from(profile.slot));
    // A declared field of an array goes by its slot, and only a map may lack the key.
    let is_named = |by: Selector| !matches!(by, Selector::Field(_)) || !kinds.has(Tag::Array);
    let may_lack = kinds == TagSet::MAP && op.container().is_none();
    let name = op.index().and_then(|(by, index)| match index {
        Const(index) if is_named(by) && kinds.within(TagSet::TABLES) => by.name(index).as_str(),
        _ => None,
    });
    let name = name
        .filter(|_| profile.events.any(Events::KEYS))
        .filter(|_| may_lack || !profile.events.any(Events::ABSENT | Events::HOLE | Events::LINK));
    let name = name.map(|name| Value::from(name).bits);
    let by_byte = profile.operands[0] == TagSet::POINTER && profile.operands[1] == TagSet::INT;
    let member = |id, strides: Operand, forms: [[Form; 2]; 5]| {
        let member = vm.member(id);
        let common = COMMON_SCALARS.iter().position(|&scalar| member.kind == MemberKind::Scalar(scalar));
        let constant = common.map_or(std::ptr::from_ref(member) as u64, |_| member.offset);
        let forms = forms[common.unwrap_or(COMMON_SCALARS.len())];
        Some(if let Reg(strides) = strides {
            (forms[0], offset(strides), constant)
        } else {
            (forms[1], small(strides)?, constant)
        })
    };
    Some(match *op {
        Op::Get { to, from: Reg(from), index: Reg(index), .. } if by_byte => {
            (Form::GetByte, [to, from, index].map(offset), 0)
        }
        Op::Set { container, index: Reg(index), value: Reg(value), result: None, .. } if by_byte => {
            (Form::SetByte, [container, index, value].map(offset), 0)
        }
        Op::Get { to, from: Reg(from), by: Selector::Index, index: Reg(index) }
            if kinds == TagSet::STR && profile.operands[1] == TagSet::INT =>
        {
            (Form::Character, [to, from, index].map(offset), 0)
        }
        Op::Stride { to, index: Reg(index), size, length } if size <= 1 << 31 => {
            let limit = u32::try_from(length).ok().filter(|&length| length > 0).unwrap_or(u32::MAX);
            (Form::Stride, [offset(to), offset(index), limit], size as u64)
        }
        Op::Get { to, from: Reg(from), by, index } => {
            let (form, field, constant) = match (index, small(index)) {
                _ if by == Selector::Next => return None,
                (_, Some(index)) if by_number => (Form::GetSmall, index, 0),
                (Reg(index), _) => (if by_number { Form::Get } else { Form::GetAny }, offset(index), 0),
                _ if is_field => (Form::GetField, slot, shape),
                _ if let Some(name) = name => (Form::GetByName, 0, name),
                (Const(_), _) => (Form::GetConstKey, 0, address),
            };
            (form, [offset(to), offset(from), field], constant)
        }
        Op::Descend { to, container, by, index, .. } => match (index, small(index)) {
            _ if by == Selector::Next => return None,
            (_, Some(index)) if by_number => (Form::DescendSmall, [offset(to), offset(container), index], 0),
            (Reg(index), _) if by_number => (Form::Descend, [to, container, index].map(offset), 0),
            (Const(_), _)
                if is_field && profile.result.within(TagSet::TABLES) && !profile.events.any(Events::LINK) =>
            {
                (Form::DescendField, [offset(to), offset(container), slot], shape)
            }
            _ if let Some(name) = name => (Form::DescendByName, [offset(to), offset(container), 0], name),
            _ => (Form::DescendAny, [offset(to), offset(container), field(index)], address),
        },
        Op::Set { container, by, index, value, result: None, .. } => {
            let (form, index_field, constant) = match (index, small(index), value) {
                (_, _, Reg(_)) if by == Selector::Next && is_dense => (Form::Append, 0, 0),
                (_, _, Const(value)) if by == Selector::Next && is_dense => {
                    (Form::AppendConst, 0, value.bits)
                }
                (_, Some(index), Reg(_)) if sets_by_number && by != Selector::Next => {
                    (Form::SetSmall, index, 0)
                }
                (_, Some(index), Const(value)) if sets_by_number && by != Selector::Next => {
                    (Form::SetSmallConst, index, value.bits)
                }
                (Reg(index), _, Reg(_)) => {
                    (if sets_by_number { Form::Set } else { Form::SetAny }, offset(index), 0)
                }
                (Reg(index), _, Const(value)) => (
                    if sets_by_number { Form::SetConst } else { Form::SetAnyConst },
                    offset(index),
                    value.bits,
                ),
                (_, _, Reg(_)) if is_field => (Form::SetField, slot, shape),
                (_, _, Reg(_)) if let Some(name) = name => (Form::SetByName, 0, name),
                (Const(_), ..) => (Form::SetConstKey, 0, address),
            };
            (form, [offset(container), index_field, field(value)], constant)
        }
        Op::ElementAddress { to, container, index: Reg(index), .. } if by_number => {
            (Form::ElementAddress, [to, container, index].map(offset), 0)
        }
        Op::ElementAddress { to, .. } | Op::Set { result: Some(to), .. } if !makes_array => {
            (Form::AccessAny, [offset(to), 0, 0], address)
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

fn small(index: Operand) -> Option<u32> {
    let Const(index) = index else { return None };
    index.as_int()?.try_into().ok()
}
