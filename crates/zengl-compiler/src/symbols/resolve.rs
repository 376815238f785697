//! Decides which variable each mention stands for, and numbers the variables.

use zengl_bytecode::Variable;

use super::mentions::{Mention, Role, TOP_LEVEL};
use super::scanner::Scanner;
use super::{Meaning, VariableSymbol};

impl Scanner<'_> {
    pub fn resolve_mentions(&mut self) {
        self.add_outside_globals();
        let mut global_count = 0;
        for id in 0..self.scopes.mentions.len() {
            let mention = self.scopes.mentions[id];
            if mention.scope == TOP_LEVEL {
                self.scopes.mentions[id].meaning = self.add_variable(mention, Variable::Global(global_count));
                global_count += 1;
            } else if self.global_meant(mention).is_none() {
                self.scopes.mentions[id].meaning = self.add_to_function(mention);
            }
        }
        for id in 0..self.scopes.mentions.len() {
            let mention = self.scopes.mentions[id];
            if mention.meaning == Meaning::None
                && let Some(meaning @ Meaning::Variable(global)) =
                    self.global_meant(mention).map(|global| global.meaning)
            {
                self.symbols.variables[global as usize].usage.merge(mention.usage);
                self.scopes.mentions[id].meaning = meaning;
            }
        }
        for meaning in &mut self.symbols.meanings {
            if let Meaning::Variable(mention) = *meaning {
                *meaning = self.scopes.mentions[mention as usize].meaning;
            }
        }
    }

    /// Lets functions read the globals that are set from outside, though the top level does not mention them.
    fn add_outside_globals(&mut self) {
        if self.options.globals.is_empty() {
            return;
        }
        let mut is_outside = vec![false; self.tokens.names.count()];
        for name in self.options.globals.iter().filter_map(|name| self.tokens.names.find(name)) {
            is_outside[name.0 as usize] = true;
        }
        for id in 0..self.scopes.mentions.len() {
            let Mention { name, token, .. } = self.scopes.mentions[id];
            if is_outside[name.0 as usize] {
                let global = self.scopes.globals[name.0 as usize];
                let global = global.unwrap_or_else(|| self.scopes.add(name, token, TOP_LEVEL, Role::Plain));
                self.scopes.mentions[global as usize].usage.first_write.get_or_insert(token);
            }
        }
    }

    /// The top level's mention that a function's stands for, if the function imports the name or only reads it.
    fn global_meant(&self, mention: Mention) -> Option<&Mention> {
        let may_be_global = mention.role == Role::Imported || mention.usage.first_write.is_none();
        let global = self.scopes.globals[mention.name.0 as usize].filter(|_| may_be_global)?;
        Some(&self.scopes.mentions[global as usize])
    }

    fn add_to_function(&mut self, mention: Mention) -> Meaning {
        let Some(id) = self.scopes.list[mention.scope as usize].function else {
            return self.add_variable(mention, Variable::Local(0));
        };
        let function = &mut self.symbols.functions[id as usize];
        function.variables.push(self.symbols.variables.len() as u32);
        let place = if mention.role == Role::Parameter {
            function.parameters += 1;
            Variable::Argument(function.parameters - 1)
        } else {
            function.locals += 1;
            Variable::Local(function.locals - 1)
        };
        self.add_variable(mention, place)
    }

    fn add_variable(
        &mut self,
        Mention { name, token, scope, usage, .. }: Mention,
        place: Variable,
    ) -> Meaning {
        let function = self.scopes.list[scope as usize].function;
        self.symbols.variables.push(VariableSymbol { name, place, token, function, usage });
        Meaning::Variable(self.symbols.variables.len() as u32 - 1)
    }
}
