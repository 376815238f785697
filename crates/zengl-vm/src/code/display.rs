//! Lowered code as text, for people.

use std::fmt::Write;

use zengl_bytecode::{FunctionId, Verified};

use super::{Code, Construct, Location, Lookup, Op, OpIndex, Operand, Reg, Selector, Var};
use crate::Frame;
use crate::loaded::text_of;
use crate::semantics::symbol;

impl Code {
    /// The function's name, or `(top level)`.
    pub fn name<'a>(&self, program: &'a Verified) -> &'a str {
        Frame::new(program, self.id, 0).function.unwrap_or("(top level)")
    }

    /// Each op as a line of text. Variables have their names, and other registers are `t0`, `t1` and so on.
    pub fn describe(&self, program: &Verified) -> Vec<String> {
        let names = self.names(program);
        self.ops.iter().map(|&op| names.op(op)).collect()
    }

    /// The name that [`Self::describe`] gives a register.
    pub fn register_name(&self, program: &Verified, register: Reg) -> String {
        self.names(program).register(register)
    }

    fn names<'a>(&'a self, program: &'a Verified) -> Names<'a> {
        let variables = match program.program().function_at(program.function(self.id).entry) {
            _ if self.id == FunctionId::TOP_LEVEL => {
                program.program().globals.iter().map(|name| &**name).collect()
            }
            Some(names) => {
                let mut variables: Vec<&str> = names.variables.split(' ').collect();
                if !self.captures.is_empty() {
                    variables.insert(variables.len().min(self.arity() as usize), "<closure>");
                }
                variables
            }
            None => Vec::new(),
        };
        Names { code: self, program, variables }
    }
}

struct Names<'a> {
    code: &'a Code,
    program: &'a Verified,
    variables: Vec<&'a str>,
}

impl Names<'_> {
    fn op(&self, op: Op) -> String {
        let [a, b, c] =
            op.operands().map(|operand| operand.map_or(String::new(), |operand| self.operand(operand)));
        let branch = |when: bool, test: String, target: OpIndex| {
            format!("{} {test} goto {target}", if when { "if" } else { "unless" })
        };
        let member = |id: zengl_bytecode::MemberId| {
            let member = &self.program.program().members[id.0 as usize];
            format!("({a} + {b})->{}@{}", member.name.escape_debug(), member.offset)
        };
        let element = |by| match by {
            Selector::Next => format!("{a}[]"),
            Selector::Index | Selector::Field(None) => format!("{a}[{b}]"),
            Selector::Field(Some(name)) => format!("{a}.{}@{b}", name.bytes().escape_ascii()),
            Selector::Name => format!("{a}.{}", b.trim_matches('"')),
        };
        let arguments = |first: Reg, count: u32| {
            (first..first + count).map(|at| self.register(at)).collect::<Vec<_>>().join(", ")
        };
        let effect = match op {
            Op::Enter { count: 0, .. } => "enter".into(),
            Op::Enter { first, count } => format!("enter, clearing {}", arguments(first, count)),
            Op::Default { value, .. } => format!("default {a} = {value:?}"),
            Op::Box { variable, .. } => format!("box {}", self.register(variable)),
            Op::Unbox { .. } => format!("unbox {a}"),
            Op::Captures { first, count, .. } => format!("{} = captures", arguments(first, count)),
            Op::Construct { what, first, count, .. } => match (what, arguments(first, count)) {
                (Construct::List, parts) => format!("[{parts}]"),
                (Construct::Map { .. }, parts) => format!("map of {parts}"),
                (Construct::Instance(class, _), parts) => {
                    format!("{}{{{parts}}}", self.program.class(class).name.escape_debug())
                }
                (Construct::Closure(function), parts) => {
                    format!("closure {}({parts})", self.program.function(function).entry)
                }
            },
            Op::Unpack { index, .. } => format!("unpack {a}[{index}]"),
            Op::Format { format, .. } => format!("format {a} as {format:?}"),
            Op::ModuleFunction { name, .. } => {
                format!("<fun {}>", text_of(self.program, name).escape_ascii())
            }
            Op::CallDynamic { lookup: Lookup::Value(_), first, count, .. } => {
                format!("call {a}({})", arguments(first, count))
            }
            Op::CallDynamic { lookup: Lookup::Method(name, _), first, count, .. } => {
                format!(
                    "{a}.{}({})",
                    text_of(self.program, name).escape_ascii(),
                    arguments(first + 1, count - 1)
                )
            }
            Op::Throw { .. } => format!("throw {a}"),
            Op::Catch { .. } => "catch".into(),
            Op::Move { .. } => a,
            Op::Load { variable, .. } => format!("load {}", self.variable(variable)),
            Op::Store { variable, .. } => format!("store {} = {b}", self.variable(variable)),
            Op::Container { variable, .. } => format!("container {}", self.variable(variable)),
            Op::Address { location, .. } => format!("&{}", self.location(location)),
            Op::Binary { operator, .. } => format!("{a} {} {b}", symbol(operator)),
            Op::Not { .. } => format!("!{a}"),
            Op::IsNull { .. } => format!("{a} is null"),
            Op::Show { .. } => format!("show {a}"),
            Op::NewMap { .. } => "{}".into(),
            Op::JumpIfNull { when, target, .. } => branch(when, format!("{a} is null"), target),
            Op::JumpIfListLoop { name, when, target, .. } => branch(
                when,
                format!("{}({a}, {b}) is a loop", text_of(self.program, name).escape_ascii()),
                target,
            ),
            Op::BitNot { .. } => format!("~{a}"),
            Op::Step { amount, .. } => format!("step {a} by {amount}"),
            Op::Jump { target } => format!("goto {target}"),
            Op::JumpIf { when, target, .. } => branch(when, a, target),
            Op::JumpIfCompare { operator, when, target, .. } => {
                branch(when, format!("{a} {} {b}", symbol(operator)), target)
            }
            Op::Switch { table, .. } => {
                let table = &self.code.switches[table as usize];
                let mut text = format!("switch {a}: ");
                table.cases.iter().for_each(|(value, target)| _ = write!(text, "{value:?} goto {target}, "));
                format!("{text}else goto {}", table.otherwise)
            }
            Op::IterStart { state, .. } => format!("{} = iterate {a}", self.register(state)),
            Op::IterNext { when, target, .. } => branch(when, format!("next {a}"), target),
            Op::IterKey { .. } => format!("key {a}"),
            Op::IterValue { .. } => format!("value {a}"),
            Op::Get { by, .. } => element(by),
            Op::Descend { by, .. } => format!("container {}", element(by)),
            Op::Set { by, .. } => format!("{} = {c}", element(by)),
            Op::ElementAddress { by, .. } => format!("&{}", element(by)),
            Op::Stride { size, length: 0, .. } => format!("stride {a} * {size}"),
            Op::Stride { size, length, .. } => format!("stride {a} * {size}, below {length}"),
            Op::AddStrides { .. } => format!("stride {a} + {b}"),
            Op::GetMember { member: id, .. } => member(id),
            Op::SetMember { member: id, .. } => format!("{} = {c}", member(id)),
            Op::MemberAddress { member: id, .. } => format!("&{}", member(id)),
            Op::Call { function, first, count, .. } => {
                let name = Frame::new(self.program, function, 0).function.unwrap_or_default();
                format!("{}({})", name.escape_debug(), arguments(first, count))
            }
            Op::CallModule { name, first, count, .. } => {
                format!("{}({})", text_of(self.program, name).escape_ascii(), arguments(first, count))
            }
            Op::Return { .. } => format!("return {a}"),
            Op::Print { .. } => format!("print {a}"),
            Op::Use { name } => format!("use {name:?}"),
            Op::End => "end".into(),
        };
        match op.result() {
            Some(to) => format!("{} = {effect}", self.register(to)),
            None => effect,
        }
    }

    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Reg(register) => self.register(register),
            Operand::Const(value) => format!("{value:?}"),
        }
    }

    fn register(&self, register: Reg) -> String {
        match register.checked_sub(self.code.variables) {
            Some(0) => "AX".into(),
            Some(1) => "BX".into(),
            Some(temporary) => format!("t{}", temporary - 2),
            None => named(self.variables.get(register as usize).copied(), register),
        }
    }

    fn variable(&self, variable: Var) -> String {
        self.location(variable.location)
    }

    fn location(&self, location: Location) -> String {
        match location {
            Location::Reg(register) => self.register(register),
            Location::Global(n) => {
                format!("global {}", named(Some(&self.program.program().globals[n as usize]), n))
            }
        }
    }
}

fn named(name: Option<&str>, number: u32) -> String {
    name.filter(|name| !name.is_empty())
        .map_or_else(|| format!("({number})"), |name| name.escape_debug().to_string())
}
