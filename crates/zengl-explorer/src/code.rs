//! The page's data about the instructions, the lowered code and the control flow.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use zengl_bytecode::listing::{VariableNames, instruction_text};
use zengl_bytecode::{Address, Constant, FORMS, FunctionId, Instruction, Verified};

use crate::Exploration;
use crate::syntax::Numbering;

pub(crate) fn instructions(page: &Exploration, numbering: &Numbering, first_lines: &[usize]) -> Vec<Value> {
    let program = page.program.program();
    let mut names = VariableNames::new(program);
    let mut table_entries = BTreeSet::new();
    let row = |(&instruction, address): (&Instruction, Address)| {
        let form = instruction.form();
        // How many of the operands, from the first, are addresses.
        let links = match instruction {
            Instruction::Switch { table, .. } | Instruction::SwitchText { table, .. } => {
                if let Some(&Instruction::Long(count, _)) = program.code.get(address as usize + 1)
                    && let Constant::Integer(count) = *page.program.constant(count)
                {
                    table_entries.extend(table..table + count as Address);
                }
                2
            }
            Instruction::Long(..) => usize::from(table_entries.contains(&address)),
            Instruction::PushInteger(_) => usize::from(page.program.width(address) > 1),
            _ => usize::from(form.operands == ["address"]),
        };
        json!([
            FORMS.iter().position(|other| other == form),
            instruction_text(program, instruction)[form.mnemonic.len()..].trim_start(),
            links,
            names.next(address),
            numbering.number(page.origins[address as usize]),
            program.line_at(address).map(|entry| first_lines[entry.file as usize] + entry.line as usize - 1),
        ])
    };
    program.code.iter().zip(0..).map(row).collect()
}

pub(crate) fn functions(page: &Exploration) -> Vec<Value> {
    let function = |((function, ops), id): ((&zengl_bytecode::Function, _), u32)| {
        let names = page.program.program().function_at(function.entry).filter(|_| id > 0);
        json!({
            "name": names.map_or("top level".to_owned(), |names| format!("fun {}", names.name)),
            "entry": function.entry,
            "ops": ops,
            "blocks": blocks(page.program, FunctionId(id)),
        })
    };
    page.program.functions().iter().zip(page.lowered).zip(0..).map(function).collect()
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
