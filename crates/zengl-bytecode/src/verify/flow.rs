//! Follows every path through a function, carrying the shape of the stack.

use std::ops::Range;

use super::shape::{Entry, ShapeId, Shapes};
use super::{Function, VerifyError, refuse};
use crate::Register::{Arg, ArgTmp, ArrayItem, Ax, Bx, Loc};
use crate::{
    Address, Constant, ConstantId, Instruction as I, MemberId, MemberKind, Program, Source, Variable,
};

const OPEN_CALL: [I; 3] = [I::Push(Arg), I::Push(Loc), I::Reset(ArgTmp)];
const OPEN_ELEMENT: [I; 2] = [I::Push(ArrayItem), I::Reset(ArrayItem)];
const ENTER_CALL: [I; 2] = [I::Load(Arg, Source::Register(ArgTmp)), I::Reset(Loc)];

pub(super) struct Flow<'a> {
    program: &'a Program,
    pub shapes: Shapes,
    pub shape_at: Vec<ShapeId>,
    pub runs: Vec<Range<Address>>,
    pub takes_addresses: bool,
    /// Instructions that an earlier function or a switch has taken for its own.
    claimed: Vec<bool>,
    /// Jumps still to follow: from where, to where, with what stack.
    pending: Vec<(Address, Address, ShapeId)>,
}

impl<'a> Flow<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            shapes: Shapes::new(),
            shape_at: vec![ShapeId::UNKNOWN; program.code.len()],
            runs: Vec::new(),
            takes_addresses: false,
            claimed: vec![false; program.code.len()],
            pending: Vec::new(),
        }
    }

    pub fn check(&mut self, function: &mut Function) -> Result<(), VerifyError> {
        let first_run = self.runs.len();
        self.pending.push((function.entry, function.body, ShapeId::EMPTY));
        while let Some((from, start, shape)) = self.pending.pop() {
            let end = self.walk(function, from, start, shape)?;
            match self.runs[first_run..].last_mut() {
                Some(last) if last.end == start => last.end = end,
                _ if start < end => self.runs.push(start..end),
                _ => {}
            }
        }
        function.runs = first_run..self.runs.len();
        self.runs[first_run..].sort_unstable_by_key(|run| run.start);
        for run in &self.runs[first_run..] {
            self.claimed[run.start as usize..run.end as usize].fill(true);
        }
        self.takes_addresses |= function.takes_addresses;
        Ok(())
    }

    /// Checks instructions from `at` until the path ends or meets checked code, and gives that address.
    fn walk(
        &mut self,
        function: &mut Function,
        mut from: Address,
        mut at: Address,
        mut shape: ShapeId,
    ) -> Result<Address, VerifyError> {
        loop {
            let Some(known) = self.shape_at.get_mut(at as usize) else {
                return refuse(from, "the code runs off its end here; is an END missing, or a jump wrong?");
            };
            if known.is_known() {
                return if self.claimed[at as usize] {
                    refuse(from, format!("instruction {at} belongs to another function"))
                } else if *known != shape {
                    refuse(from, format!("this path reaches {at} with another stack than an earlier one"))
                } else {
                    Ok(at)
                };
            }
            *known = shape;
            let next = at + width(&self.program.code, at);
            match self.step(function, at, next - at, shape)? {
                Some(after) => (from, at, shape) = (at, next, after),
                None => return Ok(next),
            }
        }
    }

    /// Gives the stack after one instruction or sequence, unless the path ends there.
    #[inline]
    fn step(
        &mut self,
        function: &mut Function,
        at: Address,
        width: u32,
        shape: ShapeId,
    ) -> Result<Option<ShapeId>, VerifyError> {
        let instruction = self.program.code[at as usize];
        match instruction.variable() {
            Some(Variable::Argument(n)) if n >= function.parameters => {
                return refuse(at, format!("there is no arg({n}) here"));
            }
            Some(Variable::Local(n)) if n >= function.locals => {
                return refuse(at, format!("there is no loc({n}) here"));
            }
            _ => {}
        }
        Ok(Some(match instruction {
            I::Push(Arg) if width > 1 => self.shapes.push(shape, Entry::Call),
            I::Push(ArrayItem) if width > 1 => self.shapes.push(shape, Entry::Element),
            I::PushInteger(return_address) if width > 1 => self.call(at, return_address, shape)?,
            I::PushInteger(slot @ 0..) if self.shapes[self.shapes[shape].opening].top == Entry::Element => {
                self.push_index(at, shape, Entry::Field(slot as u32, None))?
            }
            I::Push(Ax | Bx) | I::PushInteger(_) => self.shapes.push(shape, Entry::Value),
            I::Pop(Ax | Bx) => self.pop_value(at, shape)?,
            I::Load(Ax | Bx, source) | I::Print(source)
                if !matches!(source, Source::Register(Arg | Loc | ArgTmp | ArrayItem)) =>
            {
                shape
            }
            I::Push(_) | I::Pop(_) | I::Reset(_) | I::Load(..) | I::Print(_) | I::Call(_) => {
                return refuse(at, "this may stand only in a whole call or element sequence");
            }
            I::Address(_) => {
                function.takes_addresses = true;
                shape
            }
            I::Store(_) | I::Read | I::Binary(_) | I::Not | I::BitNot | I::StepVariable(..) => shape,
            I::AddOne | I::SubtractOne | I::Use(_) | I::IsNull | I::Show | I::NewMap => shape,
            I::Jump(target) => {
                self.pending.push((at, target, shape));
                return Ok(None);
            }
            I::JumpIfFalse(target) | I::JumpIfTrue(target) | I::JumpIfNotNull(target) => {
                self.pending.push((at, target, shape));
                shape
            }
            I::Switch { otherwise, .. } | I::SwitchText { otherwise, .. } => {
                self.pending.push((at, otherwise, shape));
                self.switch(at, shape)?;
                return Ok(None);
            }
            I::IterStart => self.shapes.push(shape, Entry::Iteration),
            I::IterNext(_) | I::IterKey | I::IterValue | I::IterEnd
                if self.shapes[shape].top != Entry::Iteration =>
            {
                return refuse(at, "there is no iteration on top of the stack");
            }
            I::IterNext(target) => {
                self.pending.push((at, target, shape));
                shape
            }
            I::IterKey | I::IterValue => shape,
            I::IterEnd => self.shapes[shape].below,
            I::PushNext => self.push_index(at, shape, Entry::Next)?,
            I::PushField(slot, name) => self.push_index(at, shape, Entry::Field(slot, Some(name)))?,
            I::PushStride { .. } => self.push_index(at, shape, Entry::Stride)?,
            I::PushMember(member) => self.push_index(at, shape, Entry::Member(member))?,
            I::GetElement(_) => self.pop_path(at, shape, false)?,
            I::GetItem => self.pop_value(at, self.pop_path(at, shape, false)?)?,
            I::SetElement(_) => self.pop_value(at, self.pop_path(at, shape, true)?)?,
            I::PeekElement(_) => self.pop_path(at, shape, false).map(|_| shape)?,
            I::PutElement(_) | I::StepElement(..) => self.pop_path(at, shape, true)?,
            I::ElementAddress(_) => {
                function.takes_addresses = true;
                self.pop_path(at, shape, true)?
            }
            I::Return | I::ReturnNull if function.body == 0 => {
                return refuse(at, "the top level cannot return; it ends with END");
            }
            I::Return | I::ReturnNull | I::End => return Ok(None),
            I::Long(..) => return refuse(at, "LONG is data, but control reaches it"),
            I::FunctionEntry(_) => return refuse(at, "only a call may enter a function"),
            I::DefaultArgument(..) | I::PushLocal => {
                return refuse(at, "this may stand only at the start of a function, where no jump leads");
            }
        }))
    }

    fn pop_value(&self, at: Address, shape: ShapeId) -> Result<ShapeId, VerifyError> {
        match self.shapes[shape].top {
            Entry::Value => Ok(self.shapes[shape].below),
            _ => refuse(at, "there is no value on top of the stack"),
        }
    }

    fn call(&self, at: Address, return_address: i32, shape: ShapeId) -> Result<ShapeId, VerifyError> {
        let opening = &self.shapes[self.shapes[shape].opening];
        let code = &self.program.code;
        if opening.top != Entry::Call {
            return refuse(at, "no call has been opened with PUSH ARG, PUSH LOC and RESET ARGTMP");
        }
        if i64::from(return_address) != i64::from(at) + 4 {
            return refuse(at, format!("the return address must be {}", at + 4));
        }
        match code[at as usize + 3] {
            I::Call(_) => Ok(opening.below),
            I::Jump(entry) if matches!(code.get(entry as usize), Some(I::FunctionEntry(_))) => {
                Ok(opening.below)
            }
            _ => refuse(at + 3, "a call ends with CALL, or with a JMP to a FUNARG"),
        }
    }

    fn opening_of_element(&self, at: Address, shape: ShapeId) -> Result<ShapeId, VerifyError> {
        let opening = self.shapes[shape].opening;
        match self.shapes[opening].top {
            Entry::Element => Ok(opening),
            _ => refuse(at, "no element access has been opened with PUSH ARRAY_ITEM and RESET ARRAY_ITEM"),
        }
    }

    fn push_index(&mut self, at: Address, shape: ShapeId, index: Entry) -> Result<ShapeId, VerifyError> {
        self.opening_of_element(at, shape)?;
        let stack = &self.shapes[shape];
        let is_into_struct = matches!(index, Entry::Stride | Entry::Member(_));
        if matches!(stack.top, Entry::Member(_)) || (is_into_struct && stack.has_values) {
            return refuse(at, "a path into a struct is any number of strides and then one member");
        }
        Ok(self.shapes.push(shape, index))
    }

    fn pop_path(&self, at: Address, shape: ShapeId, writes: bool) -> Result<ShapeId, VerifyError> {
        let opening = self.opening_of_element(at, shape)?;
        let is_place =
            |id: MemberId| matches!(self.program.members[id.0 as usize].kind, MemberKind::Scalar(_));
        match self.shapes[shape].top {
            Entry::Member(id) if writes && !is_place(id) => refuse(at, "only a scalar member is a place"),
            Entry::Member(_) => Ok(self.shapes[opening].below),
            _ if self.shapes[shape].has_strides => {
                refuse(at, "a path into a struct must end with PUSH_MEMBER")
            }
            _ => Ok(self.shapes[opening].below),
        }
    }

    fn switch(&mut self, at: Address, shape: ShapeId) -> Result<(), VerifyError> {
        let program = self.program;
        let Some(entries) = table(program, at) else {
            return refuse(at, "a switch is followed by `LONG count count`, and its table has that many");
        };
        let by_text = matches!(program.code[at as usize], I::SwitchText { .. });
        let mut previous = None;
        for entry in entries.clone() {
            let Some((value, target)) = case(program, entry) else {
                return refuse(entry, "a table entry is `LONG address value`");
            };
            let in_order = match (previous, value) {
                (None, Constant::Integer(_)) => !by_text,
                (None, Constant::String(_)) => by_text,
                (Some(&Constant::Integer(before)), &Constant::Integer(now)) => before < now,
                (Some(Constant::String(before)), Constant::String(now)) => before < now,
                _ => false,
            };
            if !in_order {
                return refuse(entry, "the cases must be of the switch's kind, and in rising order");
            }
            if std::mem::replace(&mut self.claimed[entry as usize], true) {
                return refuse(entry, "two switches share this entry");
            }
            previous = Some(value);
            self.pending.push((entry, target, shape));
        }
        if !by_text && !entries.is_empty() {
            let range = long(program, at + 2);
            let first = case(program, entries.start).map(|(value, _)| value);
            if range != first.zip(previous) {
                return refuse(at, "the second LONG after SWITCH must hold the lowest and highest case");
            }
        }
        Ok(())
    }
}

#[inline]
pub(super) fn width(code: &[I], at: Address) -> u32 {
    let rest = &code[at as usize..];
    match rest[0] {
        I::Push(Arg) if rest.starts_with(&OPEN_CALL) => 3,
        I::Push(ArrayItem) if rest.starts_with(&OPEN_ELEMENT) => 2,
        I::PushInteger(_) if rest.len() > 3 && rest[1..].starts_with(&ENTER_CALL) => 4,
        _ => 1,
    }
}

/// The addresses of the table of the switch at `at`.
pub(super) fn table(program: &Program, at: Address) -> Option<Range<Address>> {
    let (I::Switch { table, .. } | I::SwitchText { table, .. }) = program.code[at as usize] else {
        return None;
    };
    let (&Constant::Integer(count), again) = long(program, at + 1)? else { return None };
    let end = table.checked_add(count.try_into().ok()?)?;
    (*again == Constant::Integer(count) && (count == 0 || end as usize <= program.code.len()))
        .then_some(table..end)
}

pub(super) fn case(program: &Program, at: Address) -> Option<(&Constant, Address)> {
    let (&Constant::Integer(target), value) = long(program, at)? else { return None };
    Some((value, target.try_into().ok()?))
}

fn long(program: &Program, at: Address) -> Option<(&Constant, &Constant)> {
    let &I::Long(first, second) = program.code.get(at as usize)? else { return None };
    let constant = |id: ConstantId| &program.constants[id.0 as usize];
    Some((constant(first), constant(second)))
}
