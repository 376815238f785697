//! What an op makes of the values of its operands. This touches no register, so the general handler and
//! native code share it.

use zengl_bytecode::{Member, MemberId};

use crate::code::{Op, Operand, VarKind};
use crate::semantics::{self, path, variable};
use crate::{Result, Value, Vm};

impl Vm {
    /// The result of `op`. A variable's operand is what its location holds, and a container is one already.
    /// A branch gives its condition, and an iteration its next position or -1.
    #[inline(always)]
    pub(crate) fn evaluate_op(&mut self, op: &Op, [a, b, c]: [Value; 3]) -> Result<Value> {
        match *op {
            Op::Move { .. } | Op::Address { .. } => Ok(a),
            Op::Load { .. } => a.read(),
            Op::Store { variable, .. } => {
                Ok(variable::assign(self, a, variable.kind == VarKind::Boxed, b)?.1)
            }
            Op::Container { capacity, .. } => Ok(variable::container(self, a, capacity.into())?.1),
            Op::Default { value, .. } => variable::default_through(self, a, value).map(|()| Value::ZERO),
            Op::Box { is_parameter, .. } => {
                variable::boxed(self, if is_parameter { a } else { Value::VACANT })
            }
            Op::Binary { operator, .. } => semantics::binary(self, operator, a, b),
            Op::JumpIfCompare { operator, .. } => semantics::fold(operator, a, b),
            Op::JumpIf { .. } => semantics::is_true(a).map(Value::from),
            Op::Not { .. } => semantics::is_true(a).map(|truth| (!truth).into()),
            Op::BitNot { .. } => semantics::bit_not(a),
            Op::Step { amount, .. } => semantics::step(self, a, amount.into()),
            Op::IterStart { .. } => path::iterated(a),
            Op::IterNext { .. } => Ok(path::iteration_next(a, b).unwrap_or(Value::int(-1))),
            Op::IterKey { .. } => Ok(path::iteration_key(a, b)),
            Op::IterValue { .. } => path::iteration_value(a, b),
            Op::Get { index, .. } => path::get(a, index.map(|_| b)),
            Op::Descend { index, capacity, .. } => path::descend(self, a, index.map(|_| b), capacity.into()),
            Op::Set { index, .. } => {
                path::set_by(self, a, index.map(|_| b), matches!(index, Some(Operand::Const(_))), c)
            }
            Op::ElementAddress { index, .. } => path::address(self, a, index.map(|_| b)),
            Op::Stride { size, length, .. } => path::stride(a, size, length),
            Op::AddStrides { .. } => path::add_strides(a, b),
            Op::GetMember { member, .. } => path::get_member(self, a, b, self.member(member)),
            Op::SetMember { member, .. } => path::set_member(a, b, self.member(member), c),
            Op::MemberAddress { member, .. } => path::member_address(self, a, b, self.member(member)),
            Op::Print { .. } => self.print(&[a]).map(|()| Value::ZERO),
            Op::Use { name } => self.use_module(name.bytes()).map(|()| Value::ZERO),
            Op::Enter { .. } | Op::Jump { .. } | Op::Switch { .. } | Op::Return { .. } | Op::End => {
                unreachable!("it has no value")
            }
            Op::Call { .. } | Op::CallModule { .. } => unreachable!("it needs more than its operands"),
        }
    }

    /// A member of the loaded program. It lasts until another program is loaded.
    pub(crate) fn member<'a>(&self, id: MemberId) -> &'a Member {
        // SAFETY: the program stays loaded while it runs.
        unsafe { &*std::ptr::from_ref(&self.program().program().members[id.0 as usize]) }
    }
}
