//! A graph as text, for `--emit ir` and the passes' snapshots.

use std::fmt::{self, Display, Write};

use foldhash::HashMap;

use super::{Address, Binary, Callee, End, ExitId, Graph, Inst, Type, V};

/// No script's constant is shown as an address unless it is in the range where addresses are.
const ADDRESSES: std::ops::Range<u64> = 1 << 40..1 << 48;

impl Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let defined = self.blocks.iter().flat_map(|block| block.params.iter().chain(&block.body));
        let printer = Printer { graph: self, numbers: defined.copied().zip(0..).collect() };
        for (number, block) in
            self.blocks.iter().enumerate().filter(|(_, block)| !matches!(block.end, End::Open))
        {
            let params = if block.params.is_empty() {
                String::new()
            } else {
                format!("({})", printer.list(&block.params))
            };
            let is_loop = self.loops.iter().any(|found| found.header.0 as usize == number);
            let marks = [(is_loop, " loop"), (block.is_cold, " cold"), (block.is_out_of_line, " aside")];
            let mark = marks.into_iter().find_map(|(holds, mark)| holds.then_some(mark));
            writeln!(f, "b{number}{params}:{}", mark.unwrap_or_default())?;
            for &inst in &block.body {
                match self[inst] {
                    Inst::Store(..) => writeln!(f, "    {}", printer.inst(inst))?,
                    _ => writeln!(f, "    {} = {}", printer.value(inst), printer.inst(inst))?,
                }
            }
            writeln!(f, "    {}", printer.end(&block.end))?;
        }
        Ok(())
    }
}

struct Printer<'a> {
    graph: &'a Graph,
    /// Values are numbered as they stand, so that what a pass has dropped leaves no gaps.
    numbers: HashMap<V, usize>,
}

impl Printer<'_> {
    fn value(&self, value: V) -> String {
        match self.graph[value] {
            Inst::Const(Type::Int, bits) if ADDRESSES.contains(&bits) => "@".into(),
            Inst::Const(Type::Int, bits) => (bits as i64).to_string(),
            Inst::Const(Type::Float, bits) => format!("{:?}", f64::from_bits(bits)),
            Inst::Const(Type::Bool, bits) => (bits != 0).to_string(),
            _ => self.numbers.get(&value).map_or("?".into(), |number| format!("v{number}")),
        }
    }

    fn list(&self, values: &[V]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn address(&self, address: Address) -> String {
        let mut text = format!("{} {:?} [{}", address.memory.name(), address.width, self.value(address.base))
            .to_lowercase();
        if let Some((index, scale)) = address.index {
            _ = write!(text, " + {} * {scale}", self.value(index));
        }
        if address.offset != 0 {
            _ = write!(text, " + {}", address.offset);
        }
        text + "]"
    }

    fn exit(&self, exit: ExitId) -> String {
        let exit = self.graph[exit];
        let ops: Vec<String> =
            self.graph[exit.snapshot].frames.iter().map(|frame| frame.op.to_string()).collect();
        format!("{:?} op {}", exit.kind, ops.join(" > ")).to_lowercase()
    }

    fn inst(&self, inst: V) -> String {
        let operands = self.list(&self.graph[inst].operands());
        match &self.graph[inst] {
            Inst::Unary(operation, _) => format!("{operation:?} {operands}").to_lowercase(),
            Inst::Binary(Binary::Compare(condition), ..) => {
                format!("{condition:?} {operands}").to_lowercase()
            }
            Inst::Binary(Binary::FloatCompare(condition), ..) => {
                format!("float{condition:?} {operands}").to_lowercase()
            }
            Inst::Binary(operation, ..) => format!("{operation:?} {operands}").to_lowercase(),
            Inst::Select(..) => format!("select {operands}"),
            &Inst::Guard(_, exit) => format!("guard {operands} else {}", self.exit(exit)),
            Inst::Barrier(_) => format!("barrier {operands}"),
            Inst::Here => "here".into(),
            &Inst::Checked(value, guard) => format!("{} after {}", self.value(value), self.value(guard)),
            &Inst::Load(address) => format!("load {}", self.address(address)),
            &Inst::Store(address, value) => {
                format!("store {} = {}", self.address(address), self.value(value))
            }
            Inst::Call(call) => match call.callee {
                Callee::Helper(name, _) => format!("call {}({operands})", name.to_lowercase()),
                Callee::C(_) => format!("call c({operands})"),
                Callee::At(_) => format!("call native({operands})"),
            },
            Inst::Bits(_) => format!("bits of {operands}"),
            Inst::StackPointer => "stack pointer".into(),
            Inst::Const(..) | Inst::Param(_) => self.value(inst),
        }
    }

    fn end(&self, end: &End) -> String {
        match end {
            End::Open => "unreachable".into(),
            End::Jump(target, arguments) if arguments.is_empty() => format!("jump b{}", target.0),
            End::Jump(target, arguments) => format!("jump b{}({})", target.0, self.list(arguments)),
            &End::Branch(condition, then, otherwise) => {
                format!("if {} b{} else b{}", self.value(condition), then.0, otherwise.0)
            }
            End::Switch(subject, cases, otherwise) => {
                let cases: String =
                    cases.iter().map(|(value, target)| format!("{value}: b{}, ", target.0)).collect();
                format!("switch {} {cases}else b{}", self.value(*subject), otherwise.0)
            }
            &End::Return(tag, bits) => format!("return {}", self.list(&[tag, bits])),
            &End::Exit(exit) => format!("exit {}", self.exit(exit)),
        }
    }
}
