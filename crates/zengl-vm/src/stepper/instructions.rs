//! What each instruction does.

use zengl_bytecode::{
    Address, Capture, Constant, FunctionId, Instruction as I, Register, Source, Variable, Verified,
};

use super::{Entry, TO_HOST};
use crate::code::{Construct, Lookup};
use crate::loaded::text_of;
use crate::semantics::{self, iteration, member, path, variable};
use crate::{Fault, Result, Value, Vm};

impl Vm {
    pub(super) fn step(&mut self, program: &Verified, at: Address) -> Result<()> {
        let instruction = program.program().code[at as usize];
        let (ax, bx) = (self.stepper.registers.ax, self.stepper.registers.bx);
        let function_at = |entry| program.function_at(entry).expect("the verifier has found the function");
        let result = match instruction {
            I::Address(variable) => self.address(variable)?,
            I::Store(variable) => self.assign(variable, ax)?,
            I::Read => ax.read()?,
            I::Binary(operator) => semantics::binary(self, operator, ax, bx)?,
            I::Not => (!semantics::is_true(ax)?).into(),
            I::BitNot => semantics::bit_not(ax)?,
            I::AddOne => semantics::step(self, ax, 1)?,
            I::SubtractOne => semantics::step(self, ax, -1)?,
            I::StepVariable(step, variable) => {
                let old = self.held(variable).held.read()?;
                let new = semantics::step(self, old, step.amount())?;
                let new = self.assign(variable, new)?;
                if step.gives_old_value() { old } else { new }
            }
            I::IsNull => ax.read()?.is_null().into(),
            I::Show => self.show(ax)?.into(),
            I::NewMap => self.new_map(0)?.into(),
            I::NewArray(count) => self.construct_from_stack(Construct::List, count as usize)?,
            I::NewMapOf(pairs) => {
                self.construct_from_stack(Construct::Map { has_literal_keys: false }, 2 * pairs as usize)?
            }
            I::NewInstance(class, fields) => self.construct_from_stack(
                Construct::Instance(class, fields),
                program.instance_slots(class, fields).len(),
            )?,
            I::Format(directive) => {
                let format = self.new_string(&[b"%", text_of(program, directive)].concat())?;
                self.format(format, ax)?
            }
            I::Function(entry) => self.named_function(function_at(entry))?.into(),
            I::ModuleFunction(name) => self.module_function_value(name)?.into(),
            I::Closure(entry) => {
                let captures = program.captures(function_at(entry)).map(|capture| self.capture(capture));
                let captures = captures.collect::<Result<Vec<_>>>()?;
                self.stepper.registers.next = at + program.width(at);
                self.construct(Construct::Closure(function_at(entry)), &captures)?
            }
            I::IterKey => iteration::key(self.iteration()),
            I::IterValue => iteration::value(self, self.iteration())?,
            I::GetElement(_)
            | I::GetItem
            | I::SetElement(_)
            | I::PeekElement(_)
            | I::PutElement(_)
            | I::ElementAddress(_)
            | I::StepElement(..) => self.access_element(program, at)?,
            _ => return self.step_for_effect(program, at),
        };
        self.stepper.registers.ax = result;
        Ok(())
    }

    fn step_for_effect(&mut self, program: &Verified, at: Address) -> Result<()> {
        let stepper = &mut self.stepper;
        let (ax, height) = (stepper.registers.ax, stepper.stack.len());
        match program.program().code[at as usize] {
            I::Load(to, source) => {
                let value = self.source(source)?;
                self.stepper.registers.set(to, value);
            }
            I::Print(source) => {
                let value = self.source(source)?;
                self.print(&[value])?;
            }
            I::Push(from) => stepper.push(stepper.registers.get(from)),
            I::PushInteger(n) => stepper.push(Value::int(n.into())),
            I::Pop(to) => {
                let value = stepper.pop();
                stepper.registers.set(to, value);
            }
            I::Reset(register) => {
                if register == Register::ArgTmp {
                    stepper.outer_arguments.push(stepper.registers.arg_tmp);
                }
                stepper.registers.set(register, Value::int(height as i64));
            }
            I::Jump(target) => match program.function_at(target) {
                Some(function) => self.begin_call(function, None, false)?,
                None => stepper.registers.next = target,
            },
            I::JumpIfFalse(target) if !semantics::is_true(ax)? => stepper.registers.next = target,
            I::JumpIfTrue(target) if semantics::is_true(ax)? => stepper.registers.next = target,
            I::Switch { otherwise, .. } => self.switch(
                program,
                at,
                &semantics::case_number(ax)?.map_or(Constant::Null, Constant::Integer),
                otherwise,
            ),
            I::SwitchText { otherwise, .. } => {
                let mut text = Vec::new();
                semantics::write_text(ax, &mut text)?;
                self.switch(program, at, &Constant::String(text.into()), otherwise);
            }
            I::JumpIfNotNull(target) if !ax.is_null() => stepper.registers.next = target,
            I::IterStart => iteration::start(ax)?.into_iter().for_each(|value| stepper.push(value)),
            I::IterNext(exit) => {
                match iteration::advance(self, self.iteration()).map(|cursor| Value::int(cursor as i64)) {
                    Some(cursor) => {
                        let position = iteration::position(self.iteration()[0], cursor);
                        self.stepper.stack.truncate(height - 2);
                        [position, cursor].into_iter().for_each(|value| self.stepper.push(value));
                    }
                    None => self.stepper.registers.next = exit,
                }
            }
            I::IterEnd => stepper.stack.truncate(height - 3),
            I::Use(name) => self.use_module(text_of(program, name))?,
            I::PushField(slot, _) => stepper.push(Value::int(slot.into())),
            I::Call(name) => {
                let function = self.import(name)?;
                self.step_into_module(function, false)?;
            }
            I::CallValue(name) => self.step_into_value(Lookup::Value(
                Some(name).filter(|&name| *program.constant(name) != Constant::Null),
            ))?,
            I::CallMethod(name) => self.step_into_value(Lookup::Method(name, None))?,
            I::CallMethodOf(name, class) => self.step_into_value(Lookup::Method(name, Some(class)))?,
            I::PushName(name) => {
                let name = self.constant(name)?;
                self.stepper.push(name);
            }
            I::PopPath => stepper.pop_path(),
            I::Unpack(index) => stepper.push(path::unpack(ax, index)?),
            I::Renew(name) => {
                // A variable that has no box yet is shared with nothing.
                if let Entry { held, is_boxed: true } = self.held(name) {
                    let renewed = variable::boxed(self, variable::unboxed(held))?;
                    self.hold(name, renewed);
                }
            }
            I::Try(handler) => self.push_handler(handler),
            I::EndTry => _ = self.stepper.handlers.pop(),
            I::Throw => return Err(self.throw(ax)),
            I::FunctionEntry(parameters) => {
                let missing = (stepper.registers.arg + parameters as usize).saturating_sub(height - 1);
                let unset = Entry { held: Value::VACANT, is_boxed: false };
                stepper.stack.splice(height - 1..height - 1, std::iter::repeat_n(unset, missing));
                stepper.registers.loc += missing;
                stepper.calls.last_mut().expect("a call has begun").loc = stepper.registers.loc;
            }
            I::DefaultArgument(n, value) => {
                let (parameter, value) = (Variable::Argument(n), self.constant(value)?);
                match self.held(parameter).held {
                    held if held.is_set() => variable::default_through(self, held, value)?,
                    _ => self.hold(parameter, value),
                }
            }
            I::PushLocal | I::PushNext | I::PushMember(_) => stepper.push(Value::VACANT),
            I::PushStride { size, length } => {
                let (size, length) = (self.constant(size)?.bits as i64, self.constant(length)?.bits as i64);
                self.stepper.push(member::stride(ax, size, length)?);
            }
            I::Return => self.end_call(ax),
            I::ReturnNull => self.end_call(Value::NULL),
            I::End if stepper.calls.last().is_some_and(|call| call.function == FunctionId::TOP_LEVEL) => {
                stepper.registers.next = TO_HOST;
            }
            I::End => return Err(Fault::exit(0)),
            _ => {}
        }
        Ok(())
    }

    fn construct_from_stack(&mut self, what: Construct, count: usize) -> Result<Value> {
        let stack = &mut self.stepper.stack;
        let parts: Vec<Value> = stack.drain(stack.len() - count..).map(|entry| entry.held).collect();
        self.construct(what, &parts)
    }

    fn capture(&mut self, Capture { variable, is_shared }: Capture) -> Result<Value> {
        match self.held(variable) {
            _ if is_shared => self.address(variable),
            Entry { held, is_boxed: true } => Ok(variable::unboxed(held)),
            Entry { held, is_boxed: false } => Ok(held),
        }
    }

    fn iteration(&self) -> [Value; 3] {
        [3, 2, 1].map(|back| self.stepper.stack[self.stepper.stack.len() - back].held)
    }

    fn source(&mut self, source: Source) -> Result<Value> {
        match source {
            Source::Register(register) => Ok(self.stepper.registers.get(register)),
            Source::Variable(variable) => self.held(variable).held.read(),
            Source::Constant(id) => self.constant(id),
        }
    }

    fn switch(&mut self, program: &Verified, at: Address, subject: &Constant, otherwise: Address) {
        let found = program.cases(at).find(|&(value, _)| value == subject);
        self.stepper.registers.next = found.map_or(otherwise, |(_, target)| target);
    }
}
