//! The program that a VM has loaded, with its globals and what has been made of it so far.

use std::cell::{Cell, OnceCell, UnsafeCell};
use std::ptr::NonNull;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use zengl_bytecode::{
    Address, Constant, ConstantId, FunctionId, Instruction, Program, Variable, Verified, verify,
};

use crate::code::{Code, VarKind};
use crate::interpreter::FieldCache;
use crate::link::Links;
use crate::lower::{VarKinds, lower, lower_with_trail};
use crate::module::{Intrinsic, ListLoop, Root};
use crate::semantics::variable;
use crate::value::string;
use crate::{ModuleFunction, Result, Str, Value, Vm, fault};

/// Registers above the deepest stack, which lowering uses within one access or one list loop.
const SCRATCH_REGISTERS: usize = 12;

static NO_PROGRAM: LazyLock<Arc<Verified>> = LazyLock::new(|| {
    Arc::new(
        verify(Program { code: vec![Instruction::End], ..Program::default() }).expect("END is a program"),
    )
});

pub(crate) struct Loaded {
    pub program: Arc<Verified>,
    pub kinds: VarKinds,
    pub links: Links,
    pub field_cache: FieldCache,
    pub max_stack_height: u32,
    /// The globals, and after them the other registers of the top level.
    top_level_frame: Box<[UnsafeCell<Value>]>,
    /// Boxed, and never dropped before this is, because handlers and native code point into them.
    functions: Vec<Option<Box<Code>>>,
    imports: HashMap<ConstantId, Box<ModuleFunction>>,
    strings: HashMap<ConstantId, Value>,
    /// The strings that code mentions.
    pub lasting: Vec<Value>,
    names: OnceCell<Names>,
    /// A host mostly calls one function again and again. Its name is here as bytes and a length.
    latest_function: Cell<Option<((u128, usize), FunctionId)>>,
}

struct Names {
    globals: HashMap<Box<str>, u32>,
    functions: HashMap<Box<str>, FunctionId>,
}

impl Default for Loaded {
    fn default() -> Self {
        Self::new(NO_PROGRAM.clone())
    }
}

impl Loaded {
    fn new(program: Arc<Verified>) -> Self {
        // A closure's captures are gathered above the stack.
        let captures = program.functions().iter().map(|function| function.captures).max().unwrap_or(0);
        let max_stack_height = program.max_stack_height().saturating_add(captures);
        let registers = program.program().globals.len() + max_stack_height as usize + SCRATCH_REGISTERS;
        Self {
            kinds: VarKinds::default(),
            links: Links::default(),
            field_cache: FieldCache::default(),
            max_stack_height,
            top_level_frame: (0..registers).map(|_| Value::NULL.into()).collect(),
            functions: program.functions().iter().map(|_| None).collect(),
            imports: HashMap::default(),
            strings: HashMap::default(),
            lasting: Vec::new(),
            latest_function: Cell::new(None),
            names: OnceCell::new(),
            program,
        }
    }

    pub fn globals(&self) -> *mut Value {
        UnsafeCell::raw_get(self.top_level_frame.as_ptr())
    }

    pub fn top_level_frame(&self) -> &[Value] {
        // SAFETY: nothing writes a register while the result is in use.
        unsafe { std::slice::from_raw_parts(self.globals(), self.top_level_frame.len()) }
    }

    pub fn global_values(&self) -> &[Value] {
        &self.top_level_frame()[..self.program.program().globals.len()]
    }

    pub fn global(&self, global: u32) -> Value {
        self.top_level_frame()[global as usize]
    }

    pub fn put_global(&mut self, global: u32, held: Value) {
        *self.top_level_frame[global as usize].get_mut() = held;
    }

    pub fn global_kind(&self, global: u32) -> VarKind {
        self.kinds.get(FunctionId::TOP_LEVEL, Variable::Global(global))
    }

    /// The code of a function that has been lowered. It lasts until another program is loaded.
    #[inline(always)]
    pub fn lowered<'a>(&self, function: FunctionId) -> Option<&'a Code> {
        // SAFETY: the box is never moved or dropped while the program is loaded.
        self.functions[function.0 as usize].as_deref().map(|code| unsafe { NonNull::from(code).as_ref() })
    }

    fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let program = self.program.program();
            let named = program.functions.iter();
            Names {
                globals: (0..).zip(&program.globals).map(|(n, name)| (name.as_str().into(), n)).collect(),
                functions: named
                    .filter_map(|f| Some((f.name.as_str().into(), self.program.function_at(f.entry)?)))
                    .filter(|&(_, id)| self.program.function(id).made_at.is_none())
                    .collect(),
            }
        })
    }
}

impl Vm {
    /// Makes `program` the one that [`Self::run`] runs. A global keeps the value that the last program's
    /// global of its name had, and modules stay in use.
    pub fn load(&mut self, program: Arc<Verified>) -> Result<()> {
        if self.frames.is_running() {
            return Err(fault!("a program cannot be loaded while one is running"));
        }
        self.forget_native_code();
        self.replace_program(program).map(drop)
    }

    /// Gives the program that was loaded.
    pub(crate) fn replace_program(&mut self, program: Arc<Verified>) -> Result<Loaded> {
        let mut new = Loaded::new(program.clone());
        let inherited = self.definitions.link(&program, &mut new.links);
        new.kinds = VarKinds::of(&program, &inherited);
        let carried = self.carry_globals(&mut new);
        new.kinds.settle_captures(&program, &inherited);
        self.errors.forget_places();
        let old = std::mem::replace(&mut self.loaded, new);
        match carried {
            Ok(()) => Ok(old),
            Err(fault) => {
                self.restore_program(old);
                Err(fault)
            }
        }
    }

    /// Goes back to a program that has been replaced, and gives the one that was loaded.
    pub(crate) fn restore_program(&mut self, mut old: Loaded) -> Loaded {
        self.definitions.link(&old.program, &mut old.links);
        self.errors.forget_places();
        std::mem::replace(&mut self.loaded, old)
    }

    fn carry_globals(&mut self, new: &mut Loaded) -> Result<()> {
        let program = new.program.clone();
        let has_old = !self.program().program().globals.is_empty();
        for (global, name) in (0..).zip(&program.program().globals) {
            let old = (has_old && !name.is_empty()).then(|| self.find_global(name)).flatten();
            let (held, kind) = old.map_or((Value::VACANT, VarKind::Plain), |old| {
                (self.loaded.global(old), self.loaded.global_kind(old))
            });
            if kind != VarKind::Plain {
                new.kinds.raise(FunctionId::TOP_LEVEL, Variable::Global(global), kind);
            }
            let needs_cell = new.global_kind(global) == VarKind::Boxed && kind != VarKind::Boxed;
            new.put_global(global, if needs_cell { variable::boxed(self, held)? } else { held.or_null() });
        }
        Ok(())
    }

    /// The program that is loaded.
    pub fn program(&self) -> &Arc<Verified> {
        &self.loaded.program
    }

    /// The function called `name`, or `Class.name`.
    #[inline]
    pub fn find_function(&self, name: &str) -> Option<FunctionId> {
        let key = (name.len() <= string::SHORT).then(|| (string::pack(name.as_bytes()), name.len()));
        if let Some((latest, id)) = self.loaded.latest_function.get()
            && Some(latest) == key
        {
            return Some(id);
        }
        let id = self.loaded.names().functions.get(name).copied()?;
        self.loaded.latest_function.set(key.zip(Some(id)));
        Some(id)
    }

    /// The number of the global called `name`.
    pub fn find_global(&self, name: &str) -> Option<u32> {
        self.loaded.names().globals.get(name).copied()
    }

    /// What reading a global gives.
    pub fn global(&self, global: u32) -> Result<Root> {
        self.check_global(global)?;
        Ok(Root::new(self, self.loaded.global(global).read()?))
    }

    /// Assigns a plain value to a global.
    pub fn set_global(&mut self, global: u32, value: &Root) -> Result<()> {
        self.check_global(global)?;
        let value = value.raw(self)?;
        let (held, _) = variable::assign(self, self.loaded.global(global), false, value.read()?)?;
        self.loaded.put_global(global, held);
        Ok(())
    }

    fn check_global(&self, global: u32) -> Result<()> {
        if global as usize >= self.program().program().globals.len() {
            return Err(fault!("there is no global ({global})"));
        }
        Ok(())
    }

    /// The ops of a function as text, each with all the instructions that it stands for.
    pub fn describe_ops(&mut self, function: FunctionId) -> Result<Vec<(String, Vec<Address>)>> {
        let (code, addresses) = lower_with_trail(self, function)?;
        Ok(code.describe(self.program()).into_iter().zip(addresses).collect())
    }

    /// The lowered code of a function. It lasts until another program is loaded.
    #[inline]
    pub(crate) fn code<'a>(&mut self, function: FunctionId) -> Result<&'a Code> {
        self.loaded.lowered(function).map_or_else(|| self.lower_for_first_call(function), Ok)
    }

    #[cold]
    fn lower_for_first_call<'a>(&mut self, function: FunctionId) -> Result<&'a Code> {
        let code = Box::new(lower(self, function)?);
        self.welcome(&code);
        self.loaded.functions[function.0 as usize] = Some(code);
        Ok(self.loaded.lowered(function).expect("it has just been lowered"))
    }

    /// The script's function that a `CALL_VALUE` with this name falls back on.
    pub(crate) fn function_called(&self, name: ConstantId) -> Option<FunctionId> {
        let name = str::from_utf8(text_of(&self.loaded.program, name)).ok()?;
        self.loaded.names().functions.get(name).copied()
    }

    /// The module function that `CALL name` calls. It lasts until another program is loaded.
    #[inline]
    pub(crate) fn import<'a>(&mut self, name: ConstantId) -> Result<&'a ModuleFunction> {
        if !self.loaded.imports.contains_key(&name) {
            let text = text_of(&self.loaded.program, name);
            let function = Box::new(self.module_function(text)?.clone());
            self.loaded.imports.insert(name, function);
        }
        // SAFETY: the box is never moved or dropped while the program is loaded.
        Ok(unsafe { NonNull::from(&*self.loaded.imports[&name]).as_ref() })
    }

    pub(crate) fn is_list_loop(&mut self, name: ConstantId, kind: ListLoop) -> bool {
        self.import(name).is_ok_and(|function| function.intrinsic == Some(Intrinsic::Loop(kind)))
    }

    pub(crate) fn constant(&mut self, id: ConstantId) -> Result<Value> {
        match *self.loaded.program.constant(id) {
            Constant::Integer(n) => Ok(Value::int(n)),
            Constant::Bool(truth) => Ok(truth.into()),
            Constant::Null => Ok(Value::NULL),
            Constant::Float(x) => Ok(Value::float(x)),
            Constant::String(_) if self.loaded.strings.contains_key(&id) => Ok(self.loaded.strings[&id]),
            Constant::String(ref text) => {
                let string = self.lasting_string(&text.clone())?;
                self.loaded.strings.insert(id, string);
                Ok(string)
            }
        }
    }

    /// A constant that the verifier allows only to be a string.
    pub(crate) fn string_constant(&mut self, id: ConstantId) -> Result<Str> {
        Ok(self.constant(id)?.as_str().expect("the verifier allows only a string"))
    }

    /// A string that lasts until another program is loaded.
    pub(crate) fn lasting_string(&mut self, text: &[u8]) -> Result<Value> {
        let string = self.new_string(text)?.into();
        self.loaded.lasting.push(string);
        Ok(string)
    }
}

pub(crate) fn text_of(program: &Verified, id: ConstantId) -> &[u8] {
    let Constant::String(text) = program.constant(id) else {
        unreachable!("the verifier allows only a string")
    };
    text
}
