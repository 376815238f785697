//! Calls of functions, methods and values.

use zengl_bytecode::{ClassId, Constant, Instruction, Register, Source};

use super::expressions::PUSH_AX;
use super::{Assembler, Task};
use crate::symbols::{Meaning, Type};
use crate::{NodeId, NodeKind};

impl Assembler<'_> {
    /// Starts on a call. Gives the expression for the function, if its value must come next.
    pub fn start_call(&mut self, call: NodeId) -> Option<NodeId> {
        if self.tree[call].kind == NodeKind::ValueCall {
            self.walker.schedule([Task::Emit(PUSH_AX, call), Task::OpenCall(call)]);
            return self.tree[call].child;
        }
        if let Meaning::Variable(_) = self.symbols.meaning(call) {
            self.emit(Instruction::Load(Register::Ax, Source::Variable(self.variable(call))));
            self.emit(PUSH_AX);
        }
        self.open_call(call);
        None
    }

    pub fn open_call(&mut self, call: NodeId) {
        self.origin = call;
        self.emit(Instruction::Push(Register::Arg));
        self.emit(Instruction::Push(Register::Loc));
        self.emit(Instruction::Reset(Register::ArgTmp));
        self.walker.schedule([Task::Finish(call)]);
        let has_object = self.tree[call].kind == NodeKind::MethodCall && self.named_class(call).is_none();
        if let Some(first) = if has_object { self.tree[call].child } else { self.tree.arguments(call).next() }
        {
            self.walker.schedule([Task::Arguments(first)]);
        }
    }

    /// The class in `Class.method(...)`.
    fn named_class(&self, call: NodeId) -> Option<u32> {
        self.symbols.class_at(self.tree, self.tree[call].child?)
    }

    pub fn arguments(&mut self, argument: NodeId) {
        if let Some(next) = self.tree[argument].next {
            self.walker.schedule([Task::Arguments(next)]);
        }
        self.walker.schedule([Task::Emit(PUSH_AX, argument)]);
        self.value(argument);
    }

    pub fn finish_call(&mut self, call: NodeId) {
        const LENGTH_OF_ENDING: i32 = 4;
        self.emit(Instruction::PushInteger(self.here() as i32 + LENGTH_OF_ENDING));
        self.emit(Instruction::Load(Register::Arg, Source::Register(Register::ArgTmp)));
        self.emit(Instruction::Reset(Register::Loc));
        let ending = match (self.tree[call].kind, self.symbols.meaning(call)) {
            (NodeKind::ValueCall, _) => Instruction::CallValue(self.pool.constant(&Constant::Null)),
            (NodeKind::MethodCall, meaning) => self.method_ending(call, meaning),
            (_, Meaning::Function(entry)) => Instruction::Jump(entry),
            (_, Meaning::Variable(_)) => Instruction::CallValue(self.name_constant(call)),
            _ => Instruction::Call(self.name_constant(call)),
        };
        self.emit_marked(ending);
    }

    fn method_ending(&mut self, call: NodeId, meaning: Meaning) -> Instruction {
        let symbols = self.symbols;
        let declared = match (self.named_class(call), meaning) {
            (Some(_), Meaning::Function(entry)) => return Instruction::Jump(entry),
            (Some(class), _) => {
                let name =
                    [&self.tokens.names[symbols.type_name(Type::Class(class))], self.name_of(call)].join(".");
                return Instruction::Call(self.pool.string(name.as_bytes()));
            }
            (None, Meaning::Function(method)) => {
                let class = symbols.functions[method as usize].class;
                class.and_then(|class| symbols.classes.get_index_of(&class)).map(|class| class as u32)
            }
            (None, Meaning::Field { class, .. }) => Some(class),
            (None, _) => None,
        };
        let name = self.name_constant(call);
        declared
            .map_or(Instruction::CallMethod(name), |class| Instruction::CallMethodOf(name, ClassId(class)))
    }
}
