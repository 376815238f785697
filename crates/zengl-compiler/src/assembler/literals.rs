//! Lists, maps and instances, and taking a list apart again.

use zengl_bytecode::{ClassId, Instruction, Register, Source};

use super::expressions::{POP_AX, PUSH_AX};
use super::{Assembler, Task};
use crate::symbols::{Meaning, Type};
use crate::{NodeId, NodeKind};

impl Assembler<'_> {
    pub fn start_literal(&mut self, literal: NodeId) {
        self.walker.schedule([Task::Finish(literal)]);
        if let Some(first) = self.tree[literal].child {
            self.walker.schedule([match self.tree[literal].kind {
                NodeKind::List => Task::Arguments(first),
                kind => Task::Entries(first, kind == NodeKind::Map),
            }]);
        }
    }

    pub fn entries(&mut self, entry: NodeId, with_keys: bool) {
        if let Some(next) = self.tree[entry].next {
            self.walker.schedule([Task::Entries(next, with_keys)]);
        }
        let [key, value] = self.tree.parts(entry);
        if with_keys && self.tree[key].kind == NodeKind::Word {
            self.origin = key;
            let name = self.name_constant(key);
            self.emit(Instruction::Load(Register::Ax, Source::Constant(name)));
            self.emit(PUSH_AX);
        }
        let is_key_pending = with_keys && self.tree[key].kind != NodeKind::Word;
        self.walker.schedule([Task::Arguments(if is_key_pending { key } else { value })]);
    }

    pub fn finish_literal(&mut self, literal: NodeId) {
        let count = self.tree.children(literal).count() as u32;
        let instruction = match (self.tree[literal].kind, self.symbols.meaning(literal)) {
            (_, Meaning::Type(Type::Class(class))) => {
                let fields: Vec<&str> =
                    self.tree.children(literal).map(|entry| self.name_of(entry)).collect();
                Instruction::NewInstance(ClassId(class), self.pool.string(fields.join(" ").as_bytes()))
            }
            (NodeKind::List, _) => Instruction::NewArray(count),
            _ if count == 0 => Instruction::NewMap,
            _ => Instruction::NewMapOf(count),
        };
        self.emit_marked(instruction);
    }

    /// `[a, b] = x`, once `x` is in AX. The first element ends on top.
    pub fn unpack(&mut self, node: NodeId) {
        self.origin = node;
        let [places] = self.tree.parts(node);
        self.emit_marked(Instruction::Read);
        self.emit(PUSH_AX);
        (0..self.tree.children(places).count() as u32)
            .rev()
            .for_each(|index| self.emit(Instruction::Unpack(index)));
        self.walker.schedule([Task::Places(self.tree.parts::<1>(places)[0]), Task::Emit(POP_AX, node)]);
    }

    pub fn places(&mut self, place: NodeId) {
        self.origin = place;
        if let Some(next) = self.tree[place].next {
            self.walker.schedule([Task::Places(next)]);
        }
        if self.tree[place].kind == NodeKind::Path {
            return self.walker.schedule([Task::StartPath(place), Task::SetElement(place)]);
        }
        self.emit(POP_AX);
        self.emit_marked(Instruction::Store(self.variable(place)));
    }
}
