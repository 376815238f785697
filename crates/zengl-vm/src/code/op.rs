//! The three-address operations of lowered code, each declared once with what it reads, writes and changes.

use zengl_bytecode::{BinaryOperator, ConstantId, FunctionId, MemberId};

use super::facts::{Changes, Facts, Flow};
use crate::module::ListLoop;
use crate::semantics::call::Lookup;
use crate::semantics::case_number;
use crate::semantics::construct::Construct;
use crate::semantics::path::{NewContainer, Selector};
use crate::{Result, Str, TagSet, Value, Vm};

/// A register of the current frame.
pub type Reg = u32;
/// A position in [`Code::ops`](super::Code::ops).
pub type OpIndex = u32;

/// What an op reads.
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    /// A register.
    Reg(Reg),
    /// A value that lasts as long as the program.
    Const(Value),
}

/// A variable that is not simply a register of this frame.
#[derive(Clone, Copy, Debug)]
pub struct Var {
    /// Where it is.
    pub location: Location,
    /// What may be there.
    pub kind: VarKind,
}

/// Where a variable is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In this frame.
    Reg(Reg),
    /// Among the globals.
    Global(u32),
}

/// What references may do to a variable. Most variables are plain, and pay nothing for references.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum VarKind {
    /// It holds only plain values.
    #[default]
    Plain,
    /// It may hold a reference.
    Link,
    /// Its address is taken, so it lives in a box, and its location holds a reference to that.
    Boxed,
}

macro_rules! ops {
    ($($(#[$doc:meta])* $name:ident $({ $($field:ident: $type:ty),* })? => $facts:expr;)*) => {
        /// One operation. It reads all its operands before it writes a register.
        ///
        /// A `container` register that holds no container first gets the one that `by` needs, of the given `capacity`.
        /// A `result` gets what the place holds after a store.
        #[derive(Clone, Copy, Debug)]
        #[expect(missing_docs, reason = "the fields are explained above")]
        pub enum Op {
            $($(#[$doc])* $name $({ $($field: $type),* })?,)*
        }

        impl Op {
            #[inline(always)]
            #[expect(unused_variables, reason = "not every field is a fact")]
            pub(super) fn facts(&mut self) -> Facts<'_> {
                use Changes::*;
                match self { $(Self::$name $({ $($field),* })? => $facts,)* }
            }
        }
    };
}

/// An op that changes nothing, with its operands.
#[inline(always)]
fn pure<'op, const N: usize>(operands: [Operand; N]) -> Facts<'op> {
    (0..N).fold(Facts::changes(Changes::Nothing), |facts, at| facts.operand(at, operands[at]))
}

ops! {
    /// Starts a function, and clears the `count` locals from `first` on.
    Enter { first: Reg, count: u32 } => pure([]).writes(*first, *count);
    /// Stores a default through a parameter that refers to an unset place.
    Default { parameter: Reg, value: Value } => Facts::changes(Heap).registers(*parameter, 1).gives(None, TagSet::PLAIN);
    /// Moves a variable to a new box. Unless it `is_parameter`, it starts unset.
    Box { variable: Reg, is_parameter: bool } => pure([]).registers(*variable, (*is_parameter).into()).writes(*variable, 1);
    /// What the box that `from` refers to holds: a value, a reference or nothing.
    Unbox { to: Reg, from: Operand } => pure([*from]).gives(to, TagSet::ANY);
    /// Copies the captures of a closure to the `count` variables from `first` on.
    Captures { closure: Reg, first: Reg, count: u32 } => pure([]).registers(*closure, 1).writes(*first, *count);
    Move { to: Reg, from: Operand } => pure([*from]).gives(to, TagSet::VALUES);
    /// Reads a variable, through any reference.
    Load { to: Reg, variable: Var } => pure([]).of(variable.location).gives(to, TagSet::PLAIN);
    /// Assigns to a variable.
    Store { variable: Var, value: Operand, result: Option<Reg> } =>
        Facts::assigns(*variable).operand(1, *value).gives(result.as_mut(), TagSet::VALUES);
    /// Makes a variable hold a container, and gives that.
    Container { to: Reg, variable: Var, new: NewContainer } => Facts::assigns(*variable).gives(to, TagSet::CONTAINERS);
    /// What a location holds. For a boxed variable that is `&variable`.
    Address { to: Reg, location: Location } => pure([]).of(*location).gives(to, TagSet::VALUES);

    Binary { to: Reg, operator: BinaryOperator, left: Operand, right: Operand } =>
        pure([*left, *right]).gives(to, TagSet::PLAIN);
    Not { to: Reg, from: Operand } => pure([*from]).gives(to, TagSet::BOOL);
    /// A reference is not null.
    IsNull { to: Reg, from: Operand } => pure([*from]).gives(to, TagSet::BOOL);
    /// The text that `print` shows.
    Show { to: Reg, from: Operand } => pure([*from]).gives(to, TagSet::STR);
    NewMap { to: Reg, capacity: u8 } => pure([]).gives(to, TagSet::MAP);
    /// Makes a value of the `count` in the registers from `first` on.
    Construct { to: Reg, what: Construct, first: Reg, count: u32 } =>
        pure([]).registers(*first, *count).gives(to, TagSet::of(what.kind()));
    Unpack { to: Reg, from: Operand, index: u32 } => pure([*from]).gives(to, TagSet::PLAIN);
    /// The text that `sprintf` makes of a value.
    Format { to: Reg, from: Operand, format: Str } => pure([*from]).gives(to, TagSet::STR);
    ModuleFunction { to: Reg, name: ConstantId } => pure([]).gives(to, TagSet::FUNCTION);
    BitNot { to: Reg, from: Operand } => pure([*from]).gives(to, TagSet::INT);
    /// What `++` or `--` makes of a value.
    Step { to: Reg, from: Operand, amount: i8 } => pure([*from]).gives(to, TagSet::PLAIN);

    Jump { target: OpIndex } => pure([]).then(Flow::Jump(target));
    /// Jumps if the truth of `value` is `when`.
    JumpIf { value: Operand, when: bool, target: OpIndex } => pure([*value]).then(Flow::Branch(when, target));
    /// Jumps if whether `value` is null is `when`.
    JumpIfNull { value: Operand, when: bool, target: OpIndex } => pure([*value]).then(Flow::Branch(when, target));
    /// Jumps if the truth of a comparison is `when`.
    JumpIfCompare { operator: BinaryOperator, left: Operand, right: Operand, when: bool, target: OpIndex } =>
        pure([*left, *right]).then(Flow::Branch(when, target));
    /// Jumps if whether the call of `name` with the two arguments from `first` on is this loop is `when`.
    JumpIfListLoop { name: ConstantId, kind: ListLoop, first: Reg, when: bool, target: OpIndex } =>
        pure([]).registers(*first, 2).then(Flow::Branch(when, target));
    Switch { subject: Operand, table: u32 } => pure([*subject]).then(Flow::Switch(*table));

    /// Puts the subject, the position and the cursor in the registers from `state` on.
    IterStart { state: Reg, subject: Operand } => pure([*subject]).writes(*state, 3);
    /// Moves to the next element, and jumps if whether there is one is `when`.
    IterNext { state: Reg, when: bool, target: OpIndex } =>
        pure([]).registers(*state, 3).writes(*state + 1, 2).then(Flow::Branch(when, target));
    IterKey { to: Reg, state: Reg } => pure([]).registers(*state, 3).gives(to, TagSet::PLAIN);
    IterValue { to: Reg, state: Reg } => pure([]).registers(*state, 3).gives(to, TagSet::PLAIN);

    Get { to: Reg, from: Operand, by: Selector, index: Operand } => pure([*from]).index(*by, *index).gives(to, TagSet::PLAIN);
    /// Makes an element hold a container, and gives that.
    Descend { to: Reg, container: Reg, by: Selector, index: Operand, new: NewContainer } =>
        Facts::changes(Heap).within(*container, by.new_container()).index(*by, *index).gives(to, TagSet::CONTAINERS);
    Set { container: Reg, by: Selector, index: Operand, value: Operand, result: Option<Reg>, capacity: u8 } =>
        Facts::changes(Heap).within(*container, NewContainer { capacity: *capacity, ..by.new_container() })
            .index(*by, *index).operand(2, *value).gives(result.as_mut(), TagSet::VALUES);
    ElementAddress { to: Reg, container: Reg, by: Selector, index: Operand } =>
        Facts::changes(Heap).within(*container, by.new_container()).index(*by, *index).gives(to, TagSet::REFERENCE);
/// `index` times `size`, for an index below `length` unless that is 0.
    Stride { to: Reg, index: Operand, size: i64, length: i64 } => pure([*index]).gives(to, TagSet::INT);
    AddStrides { to: Reg, left: Operand, right: Operand } => pure([*left, *right]).gives(to, TagSet::INT);
    GetMember { to: Reg, head: Operand, strides: Operand, member: MemberId } =>
        pure([*head, *strides]).gives(to, TagSet::PLAIN);
    SetMember { head: Operand, strides: Operand, member: MemberId, value: Operand, result: Option<Reg> } =>
        Facts::changes(RawMemory).operand(0, *head).operand(1, *strides).operand(2, *value)
            .gives(result.as_mut(), TagSet::NUMBER | TagSet::OBJECT | TagSet::POINTER);
    MemberAddress { to: Reg, head: Operand, strides: Operand, member: MemberId } =>
        pure([*head, *strides]).gives(to, TagSet::REFERENCE);

    /// The `count` arguments are in the registers from `first` on, where the callee's frame will start.
    Call { to: Reg, function: FunctionId, first: Reg, count: u32 } =>
        Facts::changes(ByCallee).registers(*first, *count).gives(to, TagSet::VALUES);
    /// If the function is `array` and has no arguments, the array gets this `capacity`.
    CallModule { to: Reg, name: ConstantId, first: Reg, count: u32, capacity: u8 } =>
        Facts::changes(ByCallee).registers(*first, *count).gives(to, TagSet::PLAIN);
    /// As `Call`, of what `lookup` finds from the subject. `site` is an index into the code's call sites.
    CallDynamic { to: Reg, lookup: Lookup, subject: Reg, first: Reg, count: u32, site: u32 } =>
        Facts::changes(ByCallee).subject_and_registers(*subject, *first, *count).gives(to, TagSet::VALUES);
    Throw { value: Operand } => Facts::changes(Heap).operand(0, *value).then(Flow::Leave);
    /// Starts a handler, and gives the error. Only unwinding leads here.
    Catch { to: Reg } => Facts::changes(Heap).gives(to, TagSet::MAP);
    Return { value: Operand } => pure([*value]).then(Flow::Leave);
    Print { value: Operand } => Facts::changes(Outside).operand(0, *value).gives(None, TagSet::PLAIN);
    Use { name: Str } => Facts::changes(Outside).gives(None, TagSet::PLAIN);
    End => Facts::changes(Outside).then(Flow::Leave);
}

/// The cases of a `switch`.
#[derive(Clone, Debug)]
pub struct SwitchTable {
    /// All integers or all strings, in rising order.
    pub cases: Vec<(Value, OpIndex)>,
    /// Where any other subject leads.
    pub otherwise: OpIndex,
    /// Whether the subject is taken as text.
    pub by_text: bool,
}

impl SwitchTable {
    /// Where `subject` leads.
    pub fn target(&self, vm: &mut Vm, subject: Value) -> Result<OpIndex> {
        let subject = subject.read()?;
        let found = if self.by_text {
            let text = subject.as_str().map_or_else(|| vm.concat(&[subject]), Ok)?;
            self.cases.binary_search_by_key(&Some(text), |(case, _)| case.as_str())
        } else {
            self.cases.binary_search_by_key(&case_number(subject)?, |(case, _)| Some(case.bits as i64))
        };
        Ok(found.map_or(self.otherwise, |case| self.cases[case].1))
    }
}

impl Location {
    /// The register, if it is one.
    pub fn register(self) -> Option<Reg> {
        match self {
            Self::Reg(register) => Some(register),
            Self::Global(_) => None,
        }
    }
}
