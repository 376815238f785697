//! Builds one op. Whatever has no fast path is a call of the VM's own function for it.

use zengl_vm::Tag;
use zengl_vm::code::{Op, Operand, TagSet};
use zengl_vm::native::{Value, helpers};
use zengl_vm::semantics::Operation;

use super::Builder;
use super::state::{Val, VirtualKind};
use crate::ir::Memory;

impl Builder<'_> {
    pub(super) fn build_op(&mut self, op: Op) {
        if let Some(result) = self.compute(op)
            && let Some(to) = op.result()
        {
            self.set(to, result);
        }
    }

    /// Gives the op's result, unless it has none or has put that in its place.
    fn compute(&mut self, op: Op) -> Option<Val> {
        match op {
            Op::Enter { first, count } => {
                let null = self.null();
                (first..first + count).for_each(|local| self.set(local, null));
            }
            Op::Box { variable, is_parameter } => self.box_variable(variable, is_parameter),
            Op::Jump { target } => self.go_to(target),
            Op::JumpIf { value, when, target } => {
                let value = self.operand(value);
                let truth = self.is_true(value);
                self.jump_if(truth, when, target);
            }
            Op::JumpIfNull { value, when, target } => self.jump_if_null(value, when, target),
            Op::JumpIfCompare { operator, left, right, when, target } => {
                let operands = [left, right].map(|operand| self.operand(operand));
                let truth =
                    self.compare(Operation::of(operator).comparison().expect("it compares"), operands);
                self.jump_if(truth, when, target);
            }
            Op::JumpIfListLoop { name, kind, first, when, target } => {
                let is_loop = self.is_list_loop(name, kind, first);
                self.jump_if(is_loop, when, target);
            }
            Op::Switch { subject, table } => {
                self.switch(subject, &self.frame().code.switches[table as usize])
            }
            Op::IterStart { state, subject } => self.start_iteration(state, subject),
            Op::IterNext { state, when, target } => self.next_element(state, when, target),
            Op::Call { to, function, first, count } => {
                let arguments = self.arguments(first, count);
                self.call_function(to, function, arguments, None, self.profile().operands);
            }
            Op::CallModule { to, name, first, count, capacity } => match self.vm.import(name) {
                Ok(function) => {
                    let arguments = self.arguments(first, count);
                    self.call_module(to, function, &arguments, capacity);
                }
                Err(_) => self.deoptimize(),
            },
            Op::CallDynamic { .. } => self.call_dynamic(op),
            Op::Captures { closure, first, .. } => self.spread_captures(closure, first),
            Op::Construct { what, first, count, .. } => return Some(self.construct(what, first, count)),
            // Handlers are the interpreter's, and no path that is built leads to one.
            Op::Throw { .. } | Op::Catch { .. } => self.hand_over(),
            Op::Unbox { .. } => return self.or_evaluate(|this, [a, ..]| this.unbox(a)),
            Op::Unpack { index, .. } => return self.or_evaluate(|this, [a, ..]| this.unpack(a, index)),
            Op::ModuleFunction { name, .. } => {
                return self.or_evaluate(|this, _| {
                    this.vm.module_function_value(name).ok().map(|it| this.constant(it))
                });
            }
            Op::Return { value } => self.build_return(value),
            Op::End => self.leave(self.frame().op),
            Op::Load { variable, .. } => return Some(self.load_variable(variable)),
            Op::Container { variable, new, .. } => return Some(self.container_variable(variable, new)),
            Op::Address { location, .. } => return Some(self.read(self.location_key(location))),
            Op::Store { variable, value, .. } => {
                let value = self.operand(value);
                return Some(self.store_variable(variable, value));
            }
            Op::NewMap { capacity, .. } => {
                return Some(self.new_table(Tag::Map, capacity.into(), Vec::new()));
            }
            Op::Move { from, .. } => return Some(self.operand(from)),
            Op::Not { .. } => {
                return self.or_evaluate(|this, [a, ..]| {
                    let truth = this.is_true(a);
                    let opposite = this.negate(truth);
                    Some(this.flag(opposite))
                });
            }
            Op::IsNull { .. } => {
                return self.or_evaluate(|this, [a, ..]| {
                    let truth = this.has_kind(a, Tag::Null);
                    Some(this.flag(truth))
                });
            }
            Op::Print { .. } => return self.or_evaluate(|this, [a, ..]| Some(this.print(a))),
            Op::Show { .. } => return self.or_evaluate(|this, [a, ..]| this.show(a)),
            Op::Binary { operator, .. } => {
                return self.or_evaluate(|this, [a, b, _]| this.operate(operator, [a, b]));
            }
            Op::BitNot { .. } => return self.or_evaluate(|this, [a, ..]| this.bit_not(a)),
            Op::Step { amount, .. } => return self.or_evaluate(|this, [a, ..]| this.step(a, amount.into())),
            Op::IterKey { .. } => return self.or_evaluate(Self::element_key),
            Op::IterValue { .. } => return self.or_evaluate(Self::element_value),
            Op::Get { by, .. } => return self.or_evaluate(|this, [a, b, _]| this.get_element(a, by, b)),
            Op::Descend { by, .. } => return self.or_evaluate(|this, [a, b, _]| this.descend(a, by, b)),
            Op::Set { by, .. } => return self.or_evaluate(|this, [a, b, c]| this.set_element(a, by, b, c)),
            Op::ElementAddress { by, .. } => {
                return self.or_evaluate(|this, [a, b, _]| this.element_address(a, by, b));
            }
            Op::Stride { size, length, .. } => {
                return self.or_evaluate(|this, [a, ..]| this.stride(a, size, length));
            }
            Op::AddStrides { .. } => return self.or_evaluate(|this, [a, b, _]| this.add_strides(a, b)),
            Op::GetMember { member, .. } => {
                return self.or_evaluate(|this, [a, b, _]| this.get_member(a, b, member));
            }
            Op::SetMember { member, .. } => {
                return self.or_evaluate(|this, [a, b, c]| this.set_member(a, b, member, c));
            }
            Op::Format { format, .. } => {
                return self.or_evaluate(|this, [a, ..]| Some(this.format(format, a)));
            }
            Op::Default { .. } | Op::MemberAddress { .. } | Op::Use { .. } => {
                return self.or_evaluate(|_, _| None);
            }
        }
        None
    }

    /// The result of the op's fast path on its operands, or else of the VM's running it.
    fn or_evaluate(&mut self, fast_path: impl FnOnce(&mut Self, [Val; 3]) -> Option<Val>) -> Option<Val> {
        let op = *self.op();
        let mut operands =
            op.operands().map(|operand| self.operand(operand.unwrap_or(Operand::Const(Value::ZERO))));
        if let Some((container, new)) = op.container() {
            operands[0] = self.make_container(self.key(container), new);
        }
        fast_path(self, operands).or_else(|| Some(self.evaluate(&operands, op.result_kinds())))
    }

    /// Has the VM run the op on these operands, and speculates on the kind of its result.
    pub(super) fn evaluate(&mut self, operands: &[Val], possible: TagSet) -> Val {
        let result = self.call_evaluate(operands);
        self.expect_result(result, self.profile().result & possible, possible)
    }

    /// As [`Self::evaluate`], for an op that has more to do afterwards.
    pub(super) fn evaluate_unspeculated(&mut self, operands: &[Val], possible: TagSet) -> Val {
        let result = self.call_evaluate(operands);
        self.unless_failed(result, possible)
    }

    fn call_evaluate(&mut self, operands: &[Val]) -> Val {
        let mut all = [self.integer(0); 3];
        all[..operands.len()].copy_from_slice(operands);
        let op = self.word(std::ptr::from_ref(self.op()) as usize);
        self.call_with_values(helpers::EVALUATE, [op], &all, Memory::changed_by(*self.op()))
    }

    /// A text that is only printed is never joined.
    fn print(&mut self, value: Val) -> Val {
        let text = self.state.virtual_of(value).filter(|object| object.kind == VirtualKind::Text);
        let parts = text.map_or(vec![value], |text| text.parts.clone());
        let outcome = self.call_with_values(helpers::PRINT, [], &parts, Memory::NONE);
        self.unless_failed(outcome, TagSet::INT)
    }
}
