//! What an op makes of the values of its operands. This touches no register, so the general handler and
//! native code share it.

use zengl_bytecode::{Member, MemberId};

use crate::code::{Op, Operand, VarKind};
use crate::semantics::{self, iteration, member, path, variable};
use crate::{Result, Tag, Value, Vm};

impl Vm {
    /// The result of `op`. A variable's operand is what its location holds, and a container is one already.
    /// A branch gives its condition, and an iteration its next cursor or -1.
    #[inline(always)]
    pub(crate) fn evaluate_op(&mut self, op: &Op, [a, b, c]: [Value; 3]) -> Result<Value> {
        match *op {
            Op::Move { .. } | Op::Address { .. } => Ok(a),
            Op::Load { .. } => a.read(),
            Op::Store { variable, .. } => {
                Ok(variable::assign(self, a, variable.kind == VarKind::Boxed, b)?.1)
            }
            Op::Container { new, .. } => Ok(variable::container(self, a, new)?.1),
            Op::Default { value, .. } => variable::default_through(self, a, value).map(|()| Value::ZERO),
            Op::Box { is_parameter, .. } => {
                variable::boxed(self, if is_parameter { a } else { Value::VACANT })
            }
            Op::Unbox { .. } => Ok(variable::unboxed(a)),
            Op::Unpack { index, .. } => path::unpack(a, index),
            Op::Format { format, .. } => self.format(format, a),
            Op::ModuleFunction { name, .. } => self.module_function_value(name).map(Value::from),
            Op::Throw { .. } => Err(self.throw(a)),
            Op::Catch { .. } => {
                let fault = self.errors.caught.take().expect("only unwinding leads here");
                self.catch(fault)
            }
            Op::Binary { operator, .. } => semantics::binary(self, operator, a, b),
            Op::JumpIfCompare { operator, .. } => semantics::fold(operator, a, b),
            Op::JumpIf { .. } => semantics::is_true(a).map(Value::from),
            Op::Not { .. } => semantics::is_true(a).map(|truth| (!truth).into()),
            Op::BitNot { .. } => semantics::bit_not(a),
            Op::Step { amount, .. } => semantics::step(self, a, amount.into()),
            Op::IsNull { .. } | Op::JumpIfNull { .. } => Ok(a.is_null().into()),
            Op::JumpIfListLoop { name, kind, .. } => {
                Ok((a.tag == Tag::Array && b.tag == Tag::Function && self.is_list_loop(name, kind)).into())
            }
            Op::Show { .. } => self.show(a).map(Value::from),
            Op::NewMap { capacity, .. } => self.new_map(capacity.into()).map(Value::from),
            Op::IterStart { .. } => Ok(iteration::start(a)?[0]),
            Op::IterNext { .. } => {
                Ok(Value::int(iteration::advance(self, [a, b, c]).map_or(-1, |cursor| cursor as i64)))
            }
            Op::IterKey { .. } => Ok(iteration::key([a, b, c])),
            Op::IterValue { .. } => iteration::value(self, [a, b, c]),
            Op::Get { by, .. } => path::get(self, a, by, b),
            Op::Descend { by, new, .. } => path::descend(self, a, by, b, new),
            Op::Set { by, index, .. } => path::set(self, a, by, b, matches!(index, Operand::Const(_)), c),
            Op::ElementAddress { by, .. } => path::address(self, a, by, b),
            Op::Stride { size, length, .. } => member::stride(a, size, length),
            Op::AddStrides { .. } => member::add_strides(a, b),
            Op::GetMember { member, .. } => member::get_member(self, a, b, self.member(member)),
            Op::SetMember { member, .. } => member::set_member(self, a, b, self.member(member), c),
            Op::MemberAddress { member, .. } => member::member_address(self, a, b, self.member(member)),
            Op::Print { .. } => self.print(&[a]).map(|()| Value::ZERO),
            Op::Use { name } => self.use_module(name.bytes()).map(|()| Value::ZERO),
            Op::Enter { .. }
            | Op::Captures { .. }
            | Op::Jump { .. }
            | Op::Switch { .. }
            | Op::Return { .. }
            | Op::End => {
                unreachable!("it has no value")
            }
            Op::Call { .. } | Op::CallModule { .. } | Op::CallDynamic { .. } | Op::Construct { .. } => {
                unreachable!("it needs more than its operands")
            }
        }
    }

    /// A member of the loaded program. It lasts until another program is loaded.
    pub(crate) fn member<'a>(&self, id: MemberId) -> &'a Member {
        // SAFETY: the program stays loaded while it runs.
        unsafe { &*std::ptr::from_ref(&self.program().program().members[id.0 as usize]) }
    }
}
