//! Follows every path through a function, carrying the shape of the stack.

use std::ops::Range;

use super::classes::Classes;
use super::closures::{captures, check_variable};
use super::shape::{Entry, Shapes, StackShapeId};
use super::{Function, VerifyError, refuse};
use crate::Register::{Arg, ArgTmp, ArrayItem, Ax, Bx, Loc};
use crate::{Address, Instruction as I, MemberId, MemberKind, Program, Source};

const OPEN_CALL: [I; 3] = [I::Push(Arg), I::Push(Loc), I::Reset(ArgTmp)];
const OPEN_ELEMENT: [I; 2] = [I::Push(ArrayItem), I::Reset(ArrayItem)];
const ENTER_CALL: [I; 2] = [I::Load(Arg, Source::Register(ArgTmp)), I::Reset(Loc)];

pub(super) struct Flow<'a> {
    pub program: &'a Program,
    pub classes: Classes<'a>,
    pub shapes: Shapes,
    pub shape_at: Vec<StackShapeId>,
    pub runs: Vec<Range<Address>>,
    pub takes_addresses: bool,
    /// Instructions that an earlier function or a switch has taken for its own.
    pub claimed: Vec<bool>,
    /// Jumps still to follow: from where, to where, with what stack.
    pub pending: Vec<(Address, Address, StackShapeId)>,
}

impl<'a> Flow<'a> {
    pub fn new(program: &'a Program, classes: Classes<'a>) -> Self {
        Self {
            program,
            classes,
            shapes: Shapes::new(),
            shape_at: vec![StackShapeId::UNKNOWN; program.code.len()],
            runs: Vec::new(),
            takes_addresses: false,
            claimed: vec![false; program.code.len()],
            pending: Vec::new(),
        }
    }

    pub fn check(&mut self, function: &mut Function) -> Result<(), VerifyError> {
        let first_run = self.runs.len();
        self.pending.push((function.entry, function.body, StackShapeId::EMPTY));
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
        mut shape: StackShapeId,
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
        shape: StackShapeId,
    ) -> Result<Option<StackShapeId>, VerifyError> {
        let instruction = self.program.code[at as usize];
        check_variable(&self.program.code, function, at, instruction)?;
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
            I::Push(_)
            | I::Pop(_)
            | I::Reset(_)
            | I::Load(..)
            | I::Print(_)
            | I::Call(_)
            | I::CallValue(_)
            | I::CallMethod(_)
            | I::CallMethodOf(..) => {
                return refuse(at, "this may stand only in a whole call or element sequence");
            }
            I::Address(_) | I::Renew(_) => {
                function.takes_addresses = true;
                shape
            }
            I::Store(_) | I::Read | I::Binary(_) | I::Not | I::BitNot | I::StepVariable(..) => shape,
            I::AddOne | I::SubtractOne | I::Use(_) | I::IsNull | I::Show | I::NewMap => shape,
            I::Format(_) | I::Function(_) | I::ModuleFunction(_) => shape,
            I::NewArray(count) => self.pop_values(at, shape, count)?,
            I::NewMapOf(count) => self.pop_values(at, shape, count.saturating_mul(2))?,
            I::NewInstance(class, fields) => {
                let count = self.classes.instance(at, class, fields)?;
                self.pop_values(at, shape, count)?
            }
            I::Unpack(_) => self.shapes.push(shape, Entry::Value),
            I::Closure(_) => {
                for address in at + 1..at + width {
                    let capture = self.program.code[address as usize];
                    check_variable(&self.program.code, function, address, capture)?;
                    function.takes_addresses |= matches!(capture, I::CaptureShared(_));
                }
                shape
            }
            I::CaptureValue(_) | I::CaptureShared(_) => {
                return refuse(at, "this may stand only after a CLOSURE, where no jump leads");
            }
            I::Try(_) if self.shapes[shape].is_in_sequence => {
                return refuse(at, "TRY cannot stand in a call or element sequence");
            }
            I::Try(handler) => {
                self.pending.push((at, handler, shape));
                self.shapes.push(shape, Entry::Handler(handler))
            }
            I::EndTry if matches!(self.shapes[shape].top, Entry::Handler(_)) => self.shapes[shape].below,
            I::EndTry => return refuse(at, "there is no handler on top of the stack"),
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
            I::PushName(name) => self.push_index(at, shape, Entry::Name(name))?,
            I::PushStride { .. } => self.push_index(at, shape, Entry::Stride)?,
            I::PushMember(member) => self.push_index(at, shape, Entry::Member(member))?,
            I::GetElement(_) | I::PopPath => self.pop_path(at, shape, false)?,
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
            I::Return | I::ReturnNull | I::Throw | I::End => return Ok(None),
            I::Long(..) => return refuse(at, "LONG is data, but control reaches it"),
            I::FunctionEntry(_) => return refuse(at, "only a call may enter a function"),
            I::DefaultArgument(..) | I::PushLocal => {
                return refuse(at, "this may stand only at the start of a function, where no jump leads");
            }
        }))
    }

    fn pop_value(&self, at: Address, shape: StackShapeId) -> Result<StackShapeId, VerifyError> {
        match self.shapes[shape].top {
            Entry::Value => Ok(self.shapes[shape].below),
            _ => refuse(at, "there is no value on top of the stack"),
        }
    }

    fn pop_values(&self, at: Address, shape: StackShapeId, count: u32) -> Result<StackShapeId, VerifyError> {
        let below = self.shapes.pop_values(shape, count);
        below.map_or_else(|| refuse(at, format!("there are not {count} values on top of the stack")), Ok)
    }

    fn call(
        &self,
        at: Address,
        return_address: i32,
        shape: StackShapeId,
    ) -> Result<StackShapeId, VerifyError> {
        let opening = &self.shapes[self.shapes[shape].opening];
        let code = &self.program.code;
        if opening.top != Entry::Call {
            return refuse(at, "no call has been opened with PUSH ARG, PUSH LOC and RESET ARGTMP");
        }
        if i64::from(return_address) != i64::from(at) + 4 {
            return refuse(at, format!("the return address must be {}", at + 4));
        }
        match code[at as usize + 3] {
            I::CallMethod(_) | I::CallMethodOf(..) if self.shapes[shape].top != Entry::Value => {
                refuse(at + 3, "a method call needs its object as the first argument")
            }
            I::Call(_) | I::CallMethod(_) | I::CallMethodOf(..) => Ok(opening.below),
            I::CallValue(_) => self.pop_value(at + 3, opening.below),
            I::Jump(entry) if matches!(code.get(entry as usize), Some(I::FunctionEntry(_))) => {
                Ok(opening.below)
            }
            _ => refuse(at + 3, "a call ends with CALL, CALL_VALUE, CALL_METHOD or a JMP to a FUNARG"),
        }
    }

    fn opening_of_element(&self, at: Address, shape: StackShapeId) -> Result<StackShapeId, VerifyError> {
        let opening = self.shapes[shape].opening;
        match self.shapes[opening].top {
            Entry::Element => Ok(opening),
            _ => refuse(at, "no element access has been opened with PUSH ARRAY_ITEM and RESET ARRAY_ITEM"),
        }
    }

    fn push_index(
        &mut self,
        at: Address,
        shape: StackShapeId,
        index: Entry,
    ) -> Result<StackShapeId, VerifyError> {
        self.opening_of_element(at, shape)?;
        let stack = &self.shapes[shape];
        let is_into_struct = matches!(index, Entry::Stride | Entry::Member(_));
        if matches!(stack.top, Entry::Member(_)) || (is_into_struct && stack.has_values) {
            return refuse(at, "a path into a struct is any number of strides and then one member");
        }
        Ok(self.shapes.push(shape, index))
    }

    fn pop_path(&self, at: Address, shape: StackShapeId, writes: bool) -> Result<StackShapeId, VerifyError> {
        let opening = self.opening_of_element(at, shape)?;
        let is_place = |id: MemberId| {
            matches!(self.program.members[id.0 as usize].kind, MemberKind::Scalar(_) | MemberKind::Address)
        };
        match self.shapes[shape].top {
            Entry::Member(id) if writes && !is_place(id) => refuse(at, "only a scalar member is a place"),
            Entry::Member(_) => Ok(self.shapes[opening].below),
            _ if self.shapes[shape].has_strides => {
                refuse(at, "a path into a struct must end with PUSH_MEMBER")
            }
            _ => Ok(self.shapes[opening].below),
        }
    }
}

#[inline]
pub(super) fn width(code: &[I], at: Address) -> u32 {
    let rest = &code[at as usize..];
    match rest[0] {
        I::Push(Arg) if rest.starts_with(&OPEN_CALL) => 3,
        I::Push(ArrayItem) if rest.starts_with(&OPEN_ELEMENT) => 2,
        I::PushInteger(_) if rest.len() > 3 && rest[1..].starts_with(&ENTER_CALL) => 4,
        I::Closure(_) => 1 + captures(code, at).count() as u32,
        _ => 1,
    }
}
