//! The `_ARRAY` instructions.

use zengl_bytecode::{Address, Entry, Instruction as I, Member, Verified};

use crate::semantics::path::{self, Selector};
use crate::semantics::{self, member, variable};
use crate::{Result, Value, Vm};

/// The last step of a path, with what it applies to.
#[derive(Clone, Copy)]
enum Element<'a> {
    Index(Value, Selector, Value),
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
                Element::Index(container, by, index) => path::address(self, container, by, index)?,
                Element::Member(head, strides, member) => {
                    member::member_address(self, head, strides, member)?
                }
            },
            _ => self.get(element)?,
        };
        if !matches!(instruction, I::PeekElement(_)) {
            self.stepper.pop_path();
            if matches!(instruction, I::SetElement(_) | I::GetItem) {
                self.stepper.pop();
            }
        }
        Ok(result)
    }

    fn walk_path<'a>(&mut self, program: &'a Verified, at: Address) -> Result<Element<'a>> {
        let (instruction, first) = (program.program().code[at as usize], self.stepper.registers.array_item);
        let mut shape = program.shape_at(at).expect("it has been reached");
        let mut head = instruction
            .variable()
            .map_or_else(|| self.stepper.stack[first - 2].held, |name| self.held(name).held);
        if let Entry::Member(id) = shape.top {
            let strides =
                self.stepper.stack[first..].iter().map(|entry| entry.held).filter(|stride| stride.is_set());
            let strides = { strides }.try_fold(Value::ZERO, member::add_strides)?;
            return Ok(Element::Member(head, strides, &program.program().members[id.0 as usize]));
        }
        // The last index first.
        let mut indexes = Vec::new();
        for position in (first..self.stepper.stack.len()).rev() {
            let by = match shape.top {
                Entry::Next => Selector::Next,
                Entry::Name(_) => Selector::Name,
                Entry::Field(_, name) => {
                    Selector::Field(name.map(|name| self.string_constant(name)).transpose()?)
                }
                _ => Selector::Index,
            };
            indexes.push((by, self.stepper.stack[position].held));
            shape = program.shape(shape.below);
        }
        let (mut by, mut index) = indexes.pop().unwrap_or((Selector::Next, Value::ZERO));
        let written =
            instruction.variable().filter(|_| !matches!(instruction, I::GetElement(_) | I::PeekElement(_)));
        if let Some(name) = written {
            let held;
            (held, head) = variable::container(self, head, by.new_container())?;
            self.hold(name, held);
        }
        while let Some(next) = indexes.pop() {
            head = match written {
                Some(_) => path::descend(self, head, by, index, next.0.new_container())?,
                None => path::get(self, head, by, index)?,
            };
            (by, index) = next;
        }
        Ok(Element::Index(head, by, index))
    }

    fn get(&mut self, element: Element) -> Result<Value> {
        match element {
            Element::Index(container, by, index) => path::get(self, container, by, index),
            Element::Member(head, strides, member) => member::get_member(self, head, strides, member),
        }
    }

    fn set(&mut self, element: Element, value: Value) -> Result<Value> {
        match element {
            Element::Index(container, by, index) => path::set(self, container, by, index, false, value),
            Element::Member(head, strides, member) => member::set_member(self, head, strides, member, value),
        }
    }
}
