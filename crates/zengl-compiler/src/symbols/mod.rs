//! What each name means: variables, functions, classes and structs.
//!
//! One walk gathers the names that each scope mentions (`mentions`). Only then can they be resolved
//! (`resolve`), and what depends on them be worked out, in source order (`scanner`).
//!
//! The scan finds every error that the parser cannot, so a script without errors always assembles.

mod calls;
mod cases;
mod definitions;
mod grouping;
mod mentions;
mod paths;
mod resolve;
mod scanner;
mod structs;
mod usage;

use zengl_bytecode::{Constant, Member, Scalar, Variable};

pub(crate) use scanner::scan;
pub use usage::Usage;

use crate::{Name, Names, NodeId, TokenId, Tree};

/// A table that keeps the order of the source, so that the same source gives the same program.
pub type Table<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

/// The result of the symbol scan.
#[derive(Debug, Default)]
pub struct Symbols {
    /// Globals, parameters and locals, in order of first mention.
    pub variables: Vec<VariableSymbol>,
    /// By class, if any, and name.
    pub functions: Table<(Option<Name>, Name), Function>,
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
    meanings: Vec<Meaning>,
}

impl Symbols {
    /// What the scan found out about a node.
    pub fn meaning(&self, node: NodeId) -> Meaning {
        self.meanings[node.index()]
    }

    /// The token that defines, or first mentions, what `meaning` stands for.
    pub fn definition(&self, tree: &Tree, meaning: Meaning) -> Option<TokenId> {
        Some(match meaning {
            Meaning::Variable(id) => self.variables[id as usize].token,
            Meaning::Function(id) => tree[self.functions[id as usize].node].token + 1,
            Meaning::Type(Type::Class(id)) => tree[self.classes[id as usize].node].token + 1,
            Meaning::Type(Type::Struct(id)) => tree[self.structs[id as usize].node].token + 1,
            Meaning::Field { class, slot } => self.classes[class as usize].fields[slot as usize].token,
            Meaning::Member { owner, index } => self.structs[owner as usize].members[index as usize].token,
            _ => return None,
        })
    }

    /// `function`, or `Class.function` for a method.
    pub fn function_name(&self, function: u32, names: &Names) -> String {
        match *self.functions.get_index(function as usize).expect("the id comes from this table").0 {
            (Some(class), name) => [&names[class], ".", &names[name]].concat(),
            (None, name) => names[name].to_owned(),
        }
    }

    /// A function's parameters and then its locals.
    pub fn variables_of(&self, function: u32) -> impl Iterator<Item = &VariableSymbol> {
        self.functions[function as usize].variables.iter().map(|&id| &self.variables[id as usize])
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

/// What a node stands for. The numbers index the tables of [`Symbols`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// Nothing, or something that was reported. For a call: not one of the script's functions.
    #[default]
    None,
    /// A variable or parameter.
    Variable(u32),
    /// A function, at its name or at a call.
    Function(u32),
    /// A class or struct, at its name or in a declaration.
    Type(Type),
    /// A field of a class.
    Field {
        /// The class.
        class: u32,
        /// The field's slot.
        slot: u32,
    },
    /// A member of a struct.
    Member {
        /// The struct.
        owner: u32,
        /// The member's position in it.
        index: u32,
    },
    /// A path into a struct.
    MemberPath(u32),
    /// An index in such a path.
    Stride(u32),
    /// A `sizeof` or `offsetof`.
    Size(u32),
    /// A `switch`.
    Switch(u32),
}

/// What a declaration says of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// An index into [`Symbols::classes`].
    Class(u32),
    /// An index into [`Symbols::structs`].
    Struct(u32),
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
}

/// A function or method of the script.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its definition.
    pub node: NodeId,
    /// How many parameters it has.
    pub parameters: u32,
    /// How many of them come up to the last without a default.
    pub required: u32,
    /// How many locals it has.
    pub locals: u32,
    /// Its parameters and then its locals.
    variables: Vec<u32>,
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
