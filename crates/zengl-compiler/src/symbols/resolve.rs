//! Decides which variable or function each mention stands for, and numbers the variables.

use zengl_bytecode::Variable;

use super::scanner::Scanner;
use super::scopes::{Mention, Role, TOP_LEVEL};
use super::{Meaning, Symbols, VariableSymbol};
use crate::{Diagnostic, TokenKind};

impl Scanner<'_> {
    pub fn resolve_mentions(&mut self) {
        self.add_outside_globals();
        self.link_to_enclosing_scopes();
        for id in 0..self.scopes.mentions.len() {
            if let Some(global) = self.global_meant(&self.scopes.mentions[id]) {
                self.link(id as u32, global);
            }
        }
        self.symbols.variables.reserve(self.scopes.mentions.len());
        let mut global_count = 0;
        for id in 0..self.scopes.mentions.len() {
            let mention = self.scopes.mentions[id];
            if mention.outer.is_some() {
                continue;
            }
            self.scopes.mentions[id].meaning = self.function_meant(&mention).unwrap_or_else(|| {
                if mention.scope != TOP_LEVEL {
                    return self.add_to_function(mention);
                }
                global_count += 1;
                self.add_variable(mention, Variable::Global(global_count - 1))
            });
        }
        for id in 0..self.scopes.mentions.len() {
            // There are at most two links: to an enclosing function, and from there to a global.
            while let Some(outer) = self.scopes.mentions[id].outer {
                let Mention { meaning, outer, .. } = self.scopes.mentions[outer as usize];
                (self.scopes.mentions[id].meaning, self.scopes.mentions[id].outer) = (meaning, outer);
            }
        }
        self.symbols.meanings.replace_variables(|mention| self.scopes.mentions[mention as usize].meaning);
        self.list_frames();
    }

    fn list_frames(&mut self) {
        let Symbols { functions, variables, frames, .. } = &mut self.symbols;
        for function in functions.iter_mut() {
            function.frame = frames.len() as u32;
            frames.resize(frames.len() + (function.parameters + function.locals) as usize, 0);
        }
        for (variable, id) in variables.iter().zip(0..) {
            let Some(function) = variable.function.map(|id| &functions[id as usize]) else { continue };
            match variable.place {
                Variable::Argument(index) => frames[(function.frame + index) as usize] = id,
                Variable::Local(index) => {
                    frames[(function.frame + function.parameters + index) as usize] = id
                }
                Variable::Global(_) | Variable::Capture(_) => {}
            }
        }
    }
    /// Lets the script use the globals that are set from outside, though its top level does not mention them.
    fn add_outside_globals(&mut self) {
        if self.options.globals.is_empty() {
            return;
        }
        self.has_function_values = true;
        let mut is_outside = vec![false; self.tokens.names.count()];
        for name in self.options.globals.iter().filter_map(|name| self.tokens.names.find(name)) {
            is_outside[name.0 as usize] = true;
        }
        for (token, id) in self.tokens.list.iter().zip(0..).filter(|(token, _)| token.kind == TokenKind::Name)
        {
            let name = token.name();
            if std::mem::take(&mut is_outside[name.0 as usize]) {
                let global = self.scopes.globals[name.0 as usize];
                let global = global.unwrap_or_else(|| self.scopes.add(name, id, TOP_LEVEL, Role::Plain));
                let Mention { usage, role, .. } = &mut self.scopes.mentions[global as usize];
                usage.first_write.get_or_insert(id);
                (*role, usage.may_get_function) = (Role::Plain, true);
            }
        }
    }

    fn link(&mut self, inner: u32, outer: u32) {
        let mentions = &mut self.scopes.mentions;
        mentions[inner as usize].outer = Some(outer);
        let Mention { mut usage, scope, .. } = mentions[inner as usize];
        usage.is_in_closure |= self.scopes.list[scope as usize].parent.is_some();
        mentions[outer as usize].usage.merge(usage);
    }

    /// Links each name in an anonymous function that is not its own to the scope around it that has the name.
    fn link_to_enclosing_scopes(&mut self) {
        if self.scopes.list.iter().all(|scope| scope.parent.is_none()) {
            return;
        }
        for scope in 1..self.scopes.list.len() as u32 {
            let parent = self.scopes.list[scope as usize].parent;
            while self.scopes.current() > parent.unwrap_or(TOP_LEVEL) {
                self.scopes.leave();
            }
            self.scopes.enter(scope);
            for index in 0..parent.map_or(0, |_| self.scopes.hiding().len()) {
                let (id, hidden) = self.scopes.hiding()[index];
                self.link_outward(id, hidden);
            }
        }
        while self.scopes.current() != TOP_LEVEL {
            self.scopes.leave();
        }
    }

    /// `hidden` is the mention of the same name in the nearest enclosing function.
    fn link_outward(&mut self, id: u32, hidden: Option<u32>) {
        let mention = self.scopes.mentions[id as usize];
        let (name, is_declared) = (&self.tokens.names[mention.name], mention.role == Role::Outer);
        if mention.role != Role::Plain && !is_declared {
            return;
        }
        let global = self.scopes.globals[mention.name.0 as usize];
        let at_top_level = global.filter(|&global| {
            self.scopes.innermost().root == TOP_LEVEL
                && !self.predates_global(&mention)
                && (is_declared || self.scopes.mentions[global as usize].role == Role::Plain)
        });
        let Some(nearest) = hidden.or(at_top_level) else {
            if is_declared {
                let help = match global {
                    Some(_) => format!("for the global, write `global {name};`"),
                    None => format!("set it before this function, as with `{name} = null;`"),
                };
                let message = format!("the code around this function has no variable `{name}`");
                self.diagnostics.push(Diagnostic::error(self.tokens[mention.token].span, message).help(help));
            }
            return;
        };
        let around = self.scopes.mentions[nearest as usize];
        let owner = around.outer.unwrap_or(nearest);
        self.link(id, owner);
        if let Some(assignment) = mention.first_assignment.filter(|_| !is_declared) {
            let owner = &self.scopes.mentions[owner as usize];
            let keyword =
                if owner.scope == TOP_LEVEL || owner.role == Role::Imported { "global" } else { "outer" };
            let message =
                format!("`{name}` belongs to the code around this function, so `=` needs a declaration");
            self.diagnostics.push(
       Diagnostic::error(self.tokens[assignment].span, message)
         .related(self.tokens[around.token].span, "the same name")
         .help(format!("to change that variable, start a `fun(...)` with `{keyword} {name};`; for a new one, choose another name")));
        }
    }

    /// Whether an earlier input at a prompt writes this name, which was no global then.
    fn predates_global(&self, mention: &Mention) -> bool {
        let file = self.sources.file(self.tokens[mention.token].span);
        let known =
            self.options.earlier_inputs.get(&file.path).and_then(|&count| self.options.globals.get(..count));
        mention.usage.first_write.is_some()
            && known.is_some_and(|known| known.iter().all(|name| *name != self.tokens.names[mention.name]))
    }

    /// The top level's mention that a function's stands for, if the function imports the name or only reads it.
    fn global_meant(&self, mention: &Mention) -> Option<u32> {
        let may_be_global = mention.role == Role::Imported || mention.usage.first_write.is_none();
        let is_open = mention.scope != TOP_LEVEL && mention.outer.is_none();
        self.scopes.globals[mention.name.0 as usize].filter(|_| is_open && may_be_global)
    }

    fn add_to_function(&mut self, mention: Mention) -> Meaning {
        let Some(id) = self.scopes.list[mention.scope as usize].function else {
            return self.add_variable(mention, Variable::Local(0));
        };
        let function = &mut self.symbols.functions[id as usize];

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
        self.symbols.variables.push(VariableSymbol { name, place, token, function, usage, is_shared: false });
        Meaning::Variable(self.symbols.variables.len() as u32 - 1)
    }
}
