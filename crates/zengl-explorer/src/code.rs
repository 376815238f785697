//! The page's data about the instructions, the lowered code and the control flow.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};
use zengl_bytecode::listing::{VariableNames, instruction_text};
use zengl_bytecode::{Address, FORMS, FunctionId, Instruction, Register, Source, Verified};
use zengl_vm::Vm;

/// What ties the code to its source. Without source, the lists are empty.
pub(crate) struct Links {
    /// By address: the node that the instruction was written for, and then those that it names.
    pub nodes: Vec<Vec<usize>>,
    /// Where each file starts among the page's lines.
    pub first_lines: Vec<usize>,
}

pub(crate) fn instructions(verified: &Verified, links: &Links) -> Value {
    let (program, reached) = (verified.program(), reached(verified));
    let mut names = VariableNames::new(program);
    let mut table_entries = BTreeSet::new();
    // Code that is never reached belongs with the code before it, up to where a jump over functions lands.
    let (mut owner, mut top_level_resumes) = (FunctionId::TOP_LEVEL, None);
    let row = |(&instruction, address): (&Instruction, Address)| {
        let resumed = (top_level_resumes == Some(address)).then_some(FunctionId::TOP_LEVEL);
        owner = reached[address as usize].or(resumed).unwrap_or(owner);
        let form = instruction.form();
        let cases: Vec<Address> = verified.cases(address).map(|(_, target)| target).collect();
        // How many of the operands, from the first, are addresses.
        let leading_addresses = match instruction {
            Instruction::Switch { table, .. } | Instruction::SwitchText { table, .. } => {
                table_entries.extend(table..table + cases.len() as Address);
                2
            }
            Instruction::Jump(target) if verified.function_at(address + 1).is_some() => {
                top_level_resumes = Some(target);
                1
            }
            Instruction::Long(..) => usize::from(table_entries.contains(&address)),
            Instruction::PushInteger(_) => usize::from(verified.width(address) > 1),
            _ => usize::from(form.operands == ["address"]),
        };
        let line = program.line_at(address);
        let mut row = json!({
            "form": FORMS.iter().position(|other| other == form),
            "operands": instruction_text(program, instruction)[form.mnemonic.len()..].trim_start(),
            "links": leading_addresses,
            "name": names.next(address),
            "nodes": links.nodes[address as usize],
            "line": line.and_then(|entry| Some(links.first_lines.get(entry.file as usize)? + entry.line as usize - 1)),
            "owner": owner.0,
            "isReached": reached[address as usize].is_some() || matches!(instruction, Instruction::Long(..)),
        });
        if !cases.is_empty() {
            row["cases"] = cases.into();
        }
        row
    };
    program.code.iter().zip(0..).map(row).collect()
}

/// By address: the function whose code reaches it.
fn reached(program: &Verified) -> Vec<Option<FunctionId>> {
    let mut owners = vec![None; program.program().code.len()];
    for (function, id) in program.functions().iter().zip((0..).map(FunctionId)) {
        for address in program.body(id).iter().cloned().flatten().chain(function.entry..function.body) {
            owners[address as usize] = Some(id);
        }
    }
    owners
}

pub(crate) fn functions(program: &Arc<Verified>, links: &Links) -> zengl_vm::Result<Value> {
    let mut vm = Vm::new();
    vm.load(program.clone())?;
    let op = |(text, addresses): (String, Vec<Address>)| {
        let carries = |&at: &Address| only_carries(program.program().code[at as usize]);
        let doers = addresses.iter().filter(|at| !carries(at) || addresses.iter().all(carries));
        let nodes: BTreeSet<_> = doers.flat_map(|&at| &links.nodes[at as usize]).collect();
        json!({"text": text, "addresses": addresses, "nodes": nodes})
    };
    let function = |(function, id): (&zengl_bytecode::Function, u32)| {
        let name = match program.program().function_at(function.entry) {
            _ if id == 0 => "top level".to_owned(),
            Some(names) => format!("fun {}", names.name),
            None => format!("fun at {}", function.entry),
        };
        let ops = vm.describe_ops(FunctionId(id))?.into_iter().map(op);
        let blocks = blocks(program, FunctionId(id));
        Ok(json!({"name": name, "entry": function.entry, "ops": ops.collect::<Value>(), "blocks": blocks}))
    };
    program.functions().iter().zip(0..).map(function).collect()
}

/// Whether it just moves a value between the registers and the stack. The op that uses that value is not its node's.
fn only_carries(instruction: Instruction) -> bool {
    use Instruction::{Load, Pop, Push};
    matches!(instruction, Push(Register::Ax | Register::Bx) | Pop(_) | Load(_, Source::Register(_)))
}

/// The basic blocks that can be reached: first address, end, jump targets, and whether it runs on.
fn blocks(program: &Verified, function: FunctionId) -> Vec<(Address, Address, BTreeSet<Address>, bool)> {
    let mut steps = Vec::new();
    for run in program.body(function) {
        let mut address = run.start;
        while address < run.end {
            let mut targets = BTreeSet::new();
            let runs_on = program.jumps(address, |target| _ = targets.insert(target));
            let end = address + program.width(address);
            steps.push((address, end, targets, runs_on));
            address = end;
        }
    }
    let leaders: BTreeSet<Address> = steps.iter().flat_map(|step| &step.2).copied().collect();
    let mut blocks: Vec<(Address, Address, BTreeSet<Address>, bool)> = Vec::new();
    for (start, end, targets, runs_on) in steps {
        match blocks.last_mut() {
            Some(last) if last.3 && last.2.is_empty() && !leaders.contains(&start) => {
                *last = (last.0, end, targets, runs_on)
            }
            _ => blocks.push((start, end, targets, runs_on)),
        }
    }
    blocks
}
