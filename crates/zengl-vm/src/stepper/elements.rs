//! The `_ARRAY` instructions.

use zengl_bytecode::{Address, Entry, Instruction as I, Member, Verified};

use crate::semantics::path::{self, DEFAULT_CAPACITY};
use crate::semantics::{self, variable};
use crate::{Result, Value, Vm};

/// The last step of a path, with what it applies to.
#[derive(Clone, Copy)]
enum Element<'a> {
    Index(Value, Option<Value>),
    Member(Value, Value, &'a Member),
}

impl Vm {
    /// Runs the instruction at `at`, and gives the new AX.
    pub(super) fn access_element(&mut self, program: &Verified, at: Address) -> Result<Value> {
        let instruction = program.program().code[at as usize];
        let first = self.stepper.registers.array_item;
        // Under the indexes are the saved ARRAY_ITEM and, for some instructions, a value.
        let pushed = |vm: &Self| vm.stepper.stack[first - 2].held;
        let element = self.walk_path(program, at)?;
        let result = match instruction {
            I::SetElement(_) => self.set(element, pushed(self))?,
            I::PutElement(_) => self.set(element, self.stepper.registers.ax)?,
            I::StepElement(step, _) => {
                let old = self.get(element)?;
                let new = semantics::step(self, old, step.amount())?;
                let new = self.set(element, new)?;
                if step.gives_old_value() { old } else { new }
            }
            I::ElementAddress(_) => match element {
                Element::Index(container, index) => path::address(self, container, index)?,
                Element::Member(head, strides, member) => path::member_address(self, head, strides, member)?,
            },
            _ => self.get(element)?,
        };
        if !matches!(instruction, I::PeekElement(_)) {
            self.stepper.stack.truncate(first);
            self.stepper.registers.array_item = self.stepper.pop().bits as usize;
            if matches!(instruction, I::SetElement(_) | I::GetItem) {
                self.stepper.pop();
            }
        }
        Ok(result)
    }

    fn walk_path<'a>(&mut self, program: &'a Verified, at: Address) -> Result<Element<'a>> {
        let instruction = program.program().code[at as usize];
        let (stack, first) = (&self.stepper.stack, self.stepper.registers.array_item);
        let mut indexes: Vec<Option<Value>> =
            stack[first..].iter().map(|entry| Some(entry.held).filter(|index| index.is_set())).collect();
        let mut head =
            instruction.variable().map_or_else(|| stack[first - 2].held, |name| self.held(name).held);
        if let Some(Entry::Member(id)) = program.shape_at(at).map(|shape| shape.top) {
            let strides = indexes.into_iter().flatten().try_fold(Value::ZERO, path::add_strides)?;
            return Ok(Element::Member(head, strides, &program.program().members[id.0 as usize]));
        }
        let last = indexes.pop().flatten();
        match instruction {
            I::SetElement(name) | I::PutElement(name) | I::StepElement(_, name) | I::ElementAddress(name) => {
                let held;
                (held, head) = variable::container(self, head, DEFAULT_CAPACITY)?;
                self.hold(name, held);
                for index in indexes {
                    head = path::descend(self, head, index, DEFAULT_CAPACITY)?;
                }
            }
            _ => head = indexes.into_iter().try_fold(head, path::get)?,
        }
        Ok(Element::Index(head, last))
    }

    fn get(&mut self, element: Element) -> Result<Value> {
        match element {
            Element::Index(container, index) => path::get(container, index),
            Element::Member(head, strides, member) => path::get_member(self, head, strides, member),
        }
    }

    fn set(&mut self, element: Element, value: Value) -> Result<Value> {
        match element {
            Element::Index(container, index) => path::set(self, container, index, value),
            Element::Member(head, strides, member) => path::set_member(head, strides, member, value),
        }
    }
}
