//! Ties function values and instances to the loaded program.
//!
//! They can outlive the program that made them, as at the prompt, where each entry is a new one. So their prototypes
//! and classes belong to the VM, and are looked for again in each program: by name, or else by place in the source.

use std::collections::hash_map::Entry;
use std::ptr::NonNull;

use foldhash::HashMap;
use zengl_bytecode::{ClassId, ConstantId, FunctionId, Verified};

use crate::loaded::text_of;
use crate::value::class::{Class, InstanceLayout};
use crate::value::function::{Callable, Prototype};
use crate::value::keys::Keys;
use crate::{Function, ModuleFunction, Result, Value, Vm};

/// What makes functions of two programs the same one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Module(Box<str>),
    Named(Box<str>),
    /// Its file, line and column, and whether each capture is shared.
    Anonymous(Box<str>, [u32; 2], Box<[bool]>),
    /// The program does not say.
    Unknown,
}

impl Identity {
    fn of(program: &Verified, id: FunctionId) -> Self {
        let (function, code) = (program.function(id), program.program());
        let identity = match function.made_at {
            None => code.function_at(function.entry).map(|names| Self::Named(names.name.as_str().into())),
            Some(at) => code.line_at(at).map(|place| {
                let captures = program.captures(id).map(|capture| capture.is_shared).collect();
                Self::Anonymous(
                    code.files[place.file as usize].as_str().into(),
                    [place.line, place.column],
                    captures,
                )
            }),
        };
        identity.unwrap_or(Self::Unknown)
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Module(name) | Self::Named(name) = self { Some(name) } else { None }
    }
}

/// What lasts as long as the VM. All is boxed, because values point to it.
#[derive(Default)]
#[expect(clippy::vec_box, reason = "as above")]
pub(crate) struct Definitions {
    prototypes: Vec<Box<Prototype>>,
    of_modules: HashMap<Box<[u8]>, (Box<ModuleFunction>, usize)>,
    /// Those that modules have made while the script ran.
    made: Vec<Box<ModuleFunction>>,
    /// By the name and the fields.
    classes: HashMap<(String, Vec<String>), Box<Class>>,
}

/// Which of those stand for the parts of one program.
#[derive(Default)]
pub(crate) struct Links {
    prototypes: HashMap<FunctionId, usize>,
    layouts: HashMap<(ClassId, ConstantId), Box<InstanceLayout>>,
    /// By the instance's class, the declared class and the name.
    methods: HashMap<(usize, Option<ClassId>, ConstantId), Option<FunctionId>>,
}

impl Definitions {
    /// For the collector.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        let functions = self.prototypes.iter().filter_map(|prototype| prototype.value.get().map(Value::from));
        functions.chain(self.classes.values().flat_map(|class| &class.shape.by_slot).map(|&key| key.into()))
    }

    fn add(&mut self, identity: Identity, body: Callable) -> usize {
        self.prototypes.push(Box::new(Prototype::new(self.prototypes.len(), identity, body)));
        self.prototypes.len() - 1
    }

    fn prototype<'a>(&self, number: usize) -> &'a Prototype {
        // SAFETY: the box is never moved or dropped while the VM lasts.
        unsafe { NonNull::from(&*self.prototypes[number]).as_ref() }
    }

    /// Points each prototype to its function in `program`, and gives the functions that have one.
    pub fn link(&self, program: &Verified, links: &mut Links) -> Vec<FunctionId> {
        let mut unlinked: HashMap<&Identity, Vec<usize>> = HashMap::default();
        let of_scripts =
            self.prototypes.iter().enumerate().filter(|(_, it)| !matches!(it.identity, Identity::Module(_)));
        of_scripts.clone().for_each(|(_, prototype)| prototype.body.set(None));
        let link = |id, number: usize| self.prototypes[number].body.set(Some(Callable::Script(id)));
        links.prototypes.iter().for_each(|(&id, &number)| link(id, number));
        for (number, prototype) in of_scripts.rev().filter(|(_, it)| it.body.get().is_none()) {
            unlinked.entry(&prototype.identity).or_default().push(number);
        }
        unlinked.remove(&Identity::Unknown);
        for id in (1..program.functions().len() as u32)
            .map(FunctionId)
            .take_while(|_| !unlinked.is_empty())
            .collect::<Vec<_>>()
        {
            if let Entry::Vacant(entry) = links.prototypes.entry(id)
                && let Some(number) = unlinked.get_mut(&Identity::of(program, id)).and_then(Vec::pop)
            {
                link(id, *entry.insert(number));
            }
        }
        links.prototypes.keys().copied().collect()
    }
}

impl Vm {
    /// The prototype of a function of the loaded program.
    pub(crate) fn prototype<'a>(&mut self, id: FunctionId) -> &'a Prototype {
        let add = || self.definitions.add(Identity::of(&self.loaded.program, id), Callable::Script(id));
        let number = *self.loaded.links.prototypes.entry(id).or_insert_with(add);
        self.definitions.prototype(number)
    }

    /// The value of a function of the loaded program that has a name.
    pub(crate) fn named_function(&mut self, id: FunctionId) -> Result<Function> {
        let prototype = self.prototype(id);
        self.function_value(prototype)
    }

    /// The value of the module function that `CALL name` calls.
    pub(crate) fn module_function_value(&mut self, name: ConstantId) -> Result<Function> {
        let name = text_of(&self.loaded.program, name);
        let number = match self.definitions.of_modules.get(name) {
            Some(&(_, number)) => number,
            None => {
                let function = Box::new(self.module_function(name)?.clone());
                let identity = Identity::Module(function.name.as_ref().into());
                let number = self.definitions.add(identity, Callable::Module(NonNull::from(&*function)));
                self.definitions.of_modules.insert(name.into(), (function, number));
                number
            }
        };
        self.function_value(self.definitions.prototype(number))
    }

    /// A function value for `function`, which lasts as long as the VM.
    pub(crate) fn new_module_function(&mut self, function: ModuleFunction) -> Result<Function> {
        let function = self.definitions.made.push_mut(Box::new(function));
        let (identity, body) = (Identity::Module(function.name.as_ref().into()), NonNull::from(&**function));
        let number = self.definitions.add(identity, Callable::Module(body));
        self.function_value(self.definitions.prototype(number))
    }

    /// For `NEW_INSTANCE` with these operands. It lasts until another program is loaded.
    pub(crate) fn instance_layout<'a>(
        &mut self,
        class: ClassId,
        fields: ConstantId,
    ) -> Result<&'a InstanceLayout> {
        if !self.loaded.links.layouts.contains_key(&(class, fields)) {
            let shape = self.class_shape(class)?;
            let mut sources = vec![None; self.program().class(class).fields.len()];
            (0..)
                .zip(self.program().instance_slots(class, fields))
                .for_each(|(at, &slot)| sources[slot as usize] = Some(at));
            let layout = InstanceLayout { shape, sources: sources.into() };
            self.loaded.links.layouts.insert((class, fields), Box::new(layout));
        }
        // SAFETY: the box is never moved or dropped while the program is loaded.
        Ok(unsafe { NonNull::from(&*self.loaded.links.layouts[&(class, fields)]).as_ref() })
    }

    fn class_shape(&mut self, id: ClassId) -> Result<usize> {
        let declared = self.program().class(id);
        let identity = (declared.name.clone(), declared.fields.clone());
        if !self.definitions.classes.contains_key(&identity) {
            let mut shape = Keys::numbered_shape(self.definitions.classes.len());
            for (slot, field) in identity.1.iter().enumerate() {
                shape.add(self.new_string(field.as_bytes())?.into(), slot);
            }
            let class = Class { shape, name: identity.0.as_str().into() };
            self.definitions.classes.insert(identity.clone(), Box::new(class));
        }
        Ok(std::ptr::from_ref(&*self.definitions.classes[&identity]) as usize)
    }

    /// The method of an instance's class, or else that of the declared class.
    pub(crate) fn find_method(
        &mut self,
        class: Option<&Class>,
        declared: Option<ClassId>,
        name: ConstantId,
    ) -> Option<FunctionId> {
        let (program, address) =
            (&self.loaded.program, class.map_or(0, |class| std::ptr::from_ref(class) as usize));
        *self.loaded.links.methods.entry((address, declared, name)).or_insert_with(|| {
            let own = class
                .and_then(|class| program.program().classes.iter().find(|known| *known.name == *class.name));
            let mut methods =
                own.into_iter().chain(declared.map(|id| program.class(id))).flat_map(|class| &class.methods);
            program.function_at(methods.find(|(known, _)| known.as_bytes() == text_of(program, name))?.1)
        })
    }
}
