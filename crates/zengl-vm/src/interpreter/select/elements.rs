//! The forms of access to elements and members.

use zengl_bytecode::MemberKind;

use super::{Encoding, Form, field};
use crate::code::Operand::{self, Const, Reg};
use crate::code::{Code, Events, Op, OpIndex, TagSet};
use crate::interpreter::fast_paths::COMMON_SCALARS;
use crate::interpreter::threaded::offset;
use crate::{Tag, Vm};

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
    let makes_array = code.ops[at as usize].container().is_some() && profile.operands[0] != TagSet::ARRAY;
    let by_number =
        profile.operands[0].has(Tag::Array) && profile.operands[1].within(TagSet::INT) && !makes_array;
    let is_field =
        profile.shape != 0 && !makes_array && !profile.events.any(Events::MANY_SHAPES | Events::ABSENT);
    let (shape, slot) = (profile.shape as u64, u32::from(profile.slot));
    let by_byte = profile.operands[0] == TagSet::POINTER && profile.operands[1] == TagSet::INT;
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
                _ if is_field => (Form::GetField, slot, shape),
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
                (_, _, Reg(_)) if is_field => (Form::SetField, slot, shape),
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

fn small(index: Option<Operand>) -> Option<u32> {
    let Const(index) = index? else { return None };
    index.as_int()?.try_into().ok()
}
