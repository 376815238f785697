//! The code of functions, the values that stand for them, and the table of classes.

use zengl_bytecode::{Class, FunctionNames, Instruction, Source, Variable};

use super::{Assembler, Task};
use crate::symbols::Meaning;
use crate::{Name, NodeId, NodeKind, Tree};

/// No name of the script's can be equal to it.
pub(super) fn temporary_name(index: u32) -> String {
    format!("<head{index}>")
}

impl Assembler<'_> {
    pub fn top_level(&mut self) {
        if !self.symbols.top_level.anonymous.is_empty() {
            let end = self.new_labels(1);
            self.walker.schedule([
                Task::Jump(end, Tree::ROOT),
                Task::AnonymousFunctions(None, 0),
                Task::EndFunctions(end),
            ]);
        }
        self.block(Tree::ROOT);
    }

    pub fn named_function(&mut self, node: NodeId) {
        let (id, after) = (self.symbols.function_defined_by(self.tree, node), self.new_labels(1));
        self.emit(Instruction::Jump(after));
        self.walker.schedule([Task::AnonymousFunctions(Some(id), 0), Task::EndFunctions(after)]);
        self.function_code(id);
    }

    pub fn anonymous_functions(&mut self, holder: Option<u32>, position: u32) {
        let extras = holder.map_or(&self.symbols.top_level, |id| &self.symbols.functions[id as usize].extras);
        if let Some(&id) = extras.anonymous.get(position as usize) {
            self.walker.schedule([Task::AnonymousFunctions(holder, position + 1)]);
            self.mark(self.tree[self.symbols.functions[id as usize].node].token);
            self.function_code(id);
        }
    }

    fn function_code(&mut self, id: u32) {
        let function = &self.symbols.functions[id as usize];
        let node = function.node;
        (self.function, self.origin) = (Some(id), node);
        self.bind(id);
        self.name_function(id);
        self.emit(Instruction::FunctionEntry(function.parameters));
        let parameters = self.tree.children(node).filter(|&part| self.tree[part].kind == NodeKind::Parameter);
        for (parameter, position) in parameters.zip(0..) {
            if let Some(default) = self.tree[parameter].child {
                let Some(Source::Constant(value)) = self.direct_source(default) else {
                    unreachable!("a constant")
                };
                self.origin = parameter;
                self.emit(Instruction::DefaultArgument(position, value));
            }
        }
        self.origin = node;
        (0..function.locals + function.extras.temporaries).for_each(|_| self.emit(Instruction::PushLocal));
        let (body, end) = (self.tree.last_part(node), Task::Emit(Instruction::ReturnNull, node));
        if self.tree[node].kind == NodeKind::ArrowFunction {
            return self.walker.schedule([Task::MarkStart(body), Task::Value(body), Task::Return(node), end]);
        }
        self.walker.schedule([Task::Mark(self.tree[node].last_token), end]);
        self.block(body);
    }

    fn name_function(&mut self, id: u32) {
        let (symbols, names) = (self.symbols, &self.tokens.names);
        let function = &symbols.functions[id as usize];
        let mut variables = String::with_capacity(
            symbols.variables_of(id).map(|variable| names[variable.name].len() + 1).sum(),
        );
        let mut add = |name: &str| variables.extend([if variables.is_empty() { "" } else { " " }, name]);
        symbols.variables_of(id).for_each(|variable| add(&names[variable.name]));
        (0..function.extras.temporaries).for_each(|index| add(&temporary_name(index)));
        function.captures.iter().for_each(|&variable| add(&names[symbols.variables[variable as usize].name]));
        self.functions.push(FunctionNames {
            entry: self.here(),
            name: symbols.function_name(id, names),
            variables,
        });
    }

    /// A variable of the compiler's own. They come after those of the script.
    pub fn temporary(&self, index: u32) -> Variable {
        match self.function {
            Some(id) => Variable::Local(self.symbols.functions[id as usize].locals + index),
            None => Variable::Global(self.global_count + index),
        }
    }

    pub fn closure(&mut self, node: NodeId) {
        let id = self.symbols.function_defined_by(self.tree, node);
        self.emit_marked(Instruction::Closure(id));
        for &variable in &self.symbols.functions[id as usize].captures {
            let place = self.symbols.place_in(self.function, variable);
            self.emit(match self.symbols.variables[variable as usize].is_shared {
                true => Instruction::CaptureShared(place),
                false => Instruction::CaptureValue(place),
            });
            self.record_variable(variable);
        }
    }

    /// The function that the name at `node` stands for.
    pub fn function_value(&mut self, node: NodeId) {
        self.origin = node;
        if let Meaning::Function(id) = self.symbols.meaning(node) {
            return self.emit(Instruction::Function(id));
        }
        let name = self.name_constant(node);
        self.emit_marked(Instruction::ModuleFunction(name));
    }

    /// Needs the address of every function.
    pub fn classes(&self) -> Vec<Class> {
        let text = |name: &Name| self.tokens.names[*name].to_owned();
        let class = |(name, class): (_, &crate::symbols::Class)| Class {
            name: text(name),
            fields: class.fields.keys().map(text).collect(),
            methods: Vec::new(),
        };
        let mut classes: Vec<Class> = self.symbols.classes.iter().map(class).collect();
        for (function, &entry) in self.symbols.functions.iter().zip(&self.labels) {
            let owner = function.class.and_then(|class| self.symbols.classes.get_index_of(&class));
            if let (Some(owner), Some(name)) = (owner, &function.name) {
                classes[owner].methods.push((text(name), entry));
            }
        }
        classes
    }
}
