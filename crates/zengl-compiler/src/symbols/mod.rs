//! What each name means: variables, functions, classes and structs.
//!
//! One walk gathers the names that each scope mentions (`mentions`). Only then can they be resolved
//! (`resolve`), and what depends on them be worked out, in source order (`scanner`). A script with
//! anonymous functions gets a second walk, which finds what they capture (`captures`).
//!
//! The scan finds every error that the parser cannot, so a script without errors always assembles.

mod calls;
mod captures;
mod cases;
mod definitions;
mod function_names;
mod grouping;
mod literals;
mod meaning;
mod mentions;
mod paths;
mod resolve;
mod scanner;
mod scopes;
mod structs;
mod turns;
mod usage;

use zengl_bytecode::{Constant, FunctionNames, Member, Scalar, Variable};

pub use meaning::{Meaning, Type};
pub(crate) use scanner::scan;
pub use usage::Usage;

use crate::{Name, Names, NodeId, NodeKind, TokenId, Tree};

/// A table that keeps the order of the source, so that the same source gives the same program.
pub type Table<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

/// The result of the symbol scan.
#[derive(Debug, Default)]
pub struct Symbols {
    /// Globals, parameters and locals, in order of first mention.
    pub variables: Vec<VariableSymbol>,
    /// The named functions and then the anonymous ones, each in source order.
    pub functions: Vec<Function>,
    /// By name: the function outside all classes.
    plain_functions: Vec<Option<u32>>,
    /// By class and name.
    methods: Table<(Name, Name), u32>,
    /// The parameters and then the locals of each function, side by side.
    frames: Vec<u32>,
    /// What the top level needs beyond its globals.
    pub(crate) top_level: Extras,
    /// By anonymous function and variable: its position among the captures.
    capture_indexes: foldhash::HashMap<(u32, u32), u32>,
    /// By loop: the variables that it replaces when a turn ends.
    pub(crate) renewed: Table<NodeId, Vec<u32>>,
    /// By name.
    pub classes: Table<Name, Class>,
    /// By name.
    pub structs: Table<Name, Struct>,
    /// The end of each path into a struct.
    pub(crate) members: Vec<Member>,
    /// The item size and row length of each index in such a path.
    pub(crate) strides: Vec<(u64, u64)>,
    /// The values of `sizeof` and `offsetof`.
    pub(crate) sizes: Vec<u64>,
    pub(crate) switches: Vec<Cases>,
    meanings: meaning::Meanings,
}

impl Symbols {
    /// What the scan found out about a node.
    #[inline]
    pub fn meaning(&self, node: NodeId) -> Meaning {
        self.meanings.get(node)
    }

    /// The token that defines, or first mentions, what `meaning` stands for.
    pub fn definition(&self, tree: &Tree, meaning: Meaning) -> Option<TokenId> {
        Some(match meaning {
            Meaning::Variable(id) => self.variables[id as usize].token,
            Meaning::Function(id) => self.functions[id as usize].name_token(tree),
            Meaning::Type(Type::Class(id)) => tree[self.classes[id as usize].node].token + 1,
            Meaning::Type(Type::Struct(id)) => tree[self.structs[id as usize].node].token + 1,
            Meaning::Field { class, slot } => self.classes[class as usize].fields[slot as usize].token,
            Meaning::Member { owner, index } => self.structs[owner as usize].members[index as usize].token,
            _ => return None,
        })
    }

    /// `function`, `Class.function` for a method, or `<fun>`.
    pub fn function_name(&self, function: u32, names: &Names) -> String {
        let function = &self.functions[function as usize];
        match (function.class, function.name) {
            (Some(class), Some(name)) => [&names[class], ".", &names[name]].concat(),
            (_, name) => name.map_or(FunctionNames::ANONYMOUS, |name| &names[name]).to_owned(),
        }
    }

    /// The function with this name, in a class or outside all.
    pub fn function_named(&self, class: Option<Name>, name: Name) -> Option<u32> {
        class.map_or(self.plain_functions[name.0 as usize], |class| self.methods.get(&(class, name)).copied())
    }

    /// The function that `node` defines, in a script without errors.
    pub(crate) fn function_defined_by(&self, tree: &Tree, node: NodeId) -> u32 {
        let name = if tree[node].kind == NodeKind::Function { tree.parts::<1>(node)[0] } else { node };
        let Meaning::Function(id) = self.meaning(name) else { unreachable!("the scan numbers functions") };
        id
    }

    /// The methods of a class, or the named functions outside all classes.
    pub fn functions_in(&self, class: Option<Name>) -> impl Iterator<Item = (Name, u32)> + Clone {
        self.functions.iter().zip(0..).filter_map(move |(function, id)| {
            function.name.filter(|_| function.class == class).map(|name| (name, id))
        })
    }

    /// `function`, and the functions that it stands in, from the inside out.
    pub fn functions_around(&self, function: Option<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(function, |&id| self.functions[id as usize].parent)
    }

    /// All functions in the order of their code: an anonymous one follows the named one that holds it.
    pub fn functions_in_code_order(&self) -> impl Iterator<Item = u32> {
        let named = 0..self.functions.partition_point(|function| function.name.is_some()) as u32;
        let with_anonymous =
            |id: u32| std::iter::once(id).chain(self.functions[id as usize].extras.anonymous.iter().copied());
        named.flat_map(with_anonymous).chain(self.top_level.anonymous.iter().copied())
    }

    fn extras_of(&mut self, function: Option<u32>) -> &mut Extras {
        function.map_or(&mut self.top_level, |id| &mut self.functions[id as usize].extras)
    }

    /// The address of a variable in the code of `function`, or in that of the top level.
    #[inline]
    pub fn place_in(&self, function: Option<u32>, variable: u32) -> Variable {
        let symbol = &self.variables[variable as usize];
        let capture = function
            .filter(|_| symbol.usage.is_in_closure)
            .and_then(|id| self.capture_indexes.get(&(id, variable)));
        capture.map_or(symbol.place, |&index| Variable::Capture(index))
    }

    /// A function's parameters and then its locals.
    pub fn variables_of(&self, function: u32) -> impl Iterator<Item = &VariableSymbol> {
        let function = &self.functions[function as usize];
        let ids = &self.frames[function.frame as usize..][..(function.parameters + function.locals) as usize];
        ids.iter().map(|&id| &self.variables[id as usize])
    }

    /// The class whose name `node` is, as before the `.` of `Class.method`.
    pub fn class_at(&self, tree: &Tree, node: NodeId) -> Option<u32> {
        match (tree[node].kind, self.meaning(node)) {
            (NodeKind::Variable, Meaning::Type(Type::Class(class))) => Some(class),
            _ => None,
        }
    }

    /// The name of a class or struct.
    pub fn type_name(&self, of: Type) -> Name {
        match of {
            Type::Class(class) => self.classes.keys()[class as usize],
            Type::Struct(owner) => self.structs.keys()[owner as usize],
        }
    }

    /// The names of its fields or members.
    pub fn field_names(&self, of: Type) -> Vec<Name> {
        match of {
            Type::Class(class) => self.classes[class as usize].fields.keys().copied().collect(),
            Type::Struct(owner) => self.structs[owner as usize].members.keys().copied().collect(),
        }
    }

    /// The field or member of `owner` with this name.
    pub fn field_meaning(&self, owner: Type, name: Name) -> Option<Meaning> {
        match owner {
            Type::Class(class) => {
                let slot = self.classes[class as usize].fields.get_index_of(&name)?;
                Some(Meaning::Field { class, slot: slot as u32 })
            }
            Type::Struct(owner) => {
                let index = self.structs[owner as usize].members.get_index_of(&name)?;
                Some(Meaning::Member { owner, index: index as u32 })
            }
        }
    }
}

/// A variable.
#[derive(Clone, Copy, Debug)]
pub struct VariableSymbol {
    /// Its name.
    pub name: Name,
    /// Its address.
    pub place: Variable,
    /// Its first mention.
    pub token: TokenId,
    /// The function that it belongs to, unless it is global.
    pub function: Option<u32>,
    /// What the script does with it.
    pub usage: Usage,
    /// Whether closures capture the variable itself, and not just its value.
    pub is_shared: bool,
}

impl VariableSymbol {
    /// `global`, `parameter` or `local`.
    pub fn kind(&self) -> &'static str {
        match self.place {
            Variable::Global(_) => "global",
            Variable::Argument(_) => "parameter",
            Variable::Local(_) | Variable::Capture(_) => "local",
        }
    }
}

/// A function or method of the script.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its definition.
    pub node: NodeId,
    /// `None` if it is anonymous.
    pub name: Option<Name>,
    /// The class of a method.
    pub class: Option<Name>,
    /// The function that an anonymous one stands in, unless that is the top level.
    pub parent: Option<u32>,
    /// The variables that an anonymous one takes from the code around it.
    pub captures: Vec<u32>,
    pub(crate) extras: Extras,
    /// How many parameters it has.
    pub parameters: u32,
    /// How many of them come up to the last without a default.
    pub required: u32,
    /// How many locals it has.
    pub locals: u32,
    /// Where its variables start in [`Symbols::frames`].
    frame: u32,
}

impl Function {
    /// Its name in its definition, or its first token if it has none.
    pub fn name_token(&self, tree: &Tree) -> TokenId {
        tree[self.node].token + TokenId::from(self.name.is_some())
    }
}

/// What the code of a function, or of the top level, needs beyond its statements and variables.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    /// How many variables of the compiler's own.
    pub temporaries: u32,
    /// The anonymous functions inside it at any depth, unless it is one itself.
    pub anonymous: Vec<u32>,
}

/// A class.
#[derive(Debug)]
pub struct Class {
    /// Its definition.
    pub node: NodeId,
    /// In order of slot.
    pub fields: Table<Name, Field>,
}

/// A field of a class.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its name in the class.
    pub token: TokenId,
    /// The class that it is declared with.
    pub class: Option<u32>,
}

/// A struct.
#[derive(Debug)]
pub struct Struct {
    /// Its definition.
    pub node: NodeId,
    /// In bytes, with padding.
    pub size: u64,
    /// What its offset in another struct is a multiple of.
    pub alignment: u64,
    /// In order of offset.
    pub members: Table<Name, StructMember>,
}

/// A member of a struct.
#[derive(Clone, Copy, Debug)]
pub struct StructMember {
    /// Its name in the struct.
    pub token: TokenId,
    /// In bytes.
    pub offset: u64,
    /// Its type, or that of its elements.
    pub item: Item,
    /// The number of elements, if it is an array.
    pub length: Option<u64>,
}

/// A type that a member or its elements may have.
#[derive(Clone, Copy, Debug)]
pub enum Item {
    /// A number.
    Scalar(Scalar),
    /// A C pointer.
    Address,
    /// An index into [`Symbols::structs`].
    Struct(u32),
}

/// The cases of a `switch`, in order of value, each with its position among the cases.
#[derive(Debug)]
pub(crate) struct Cases {
    pub by_text: bool,
    pub sorted: Vec<(Constant, u32)>,
    /// The position of `case null`, which is not among the sorted ones.
    pub null: Option<u32>,
}
