//! What a script does with a variable, in brief.

use crate::TokenId;

/// Decides what a name means, and what warnings it earns.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Where its value is first used.
    pub first_read: Option<TokenId>,
    /// Where it is first assigned or changed, has an element stored, or has its address taken.
    pub first_write: Option<TokenId>,
    /// Where it is first assigned a literal 0.
    pub first_zero: Option<TokenId>,
    /// Whether something other than reading it can give its writes a purpose.
    pub escapes: bool,
    /// Whether it was given a value that may be a shared array or a reference, so that a later write
    /// may well be seen elsewhere.
    pub(super) may_be_shared: bool,
    /// Whether any write could give it a function.
    pub(super) may_get_function: bool,
    /// Whether `global`, `outer` or a class names it, which makes it a variable though nothing sets it.
    pub(super) is_declared: bool,
    /// Whether an anonymous function uses it that it does not belong to.
    pub(super) is_in_closure: bool,
}

/// What one mention does with a variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Access {
    #[default]
    Read,
    /// A parameter, or a name in a declaration.
    Declare,
    /// A plain `=`, or a header that sets it in the same way.
    Assign,
    /// `+=` and its kin, `++` and `--`.
    Update,
    /// A write to one of its elements, which gives it a new array if it has none.
    StoreElement,
    Address,
}

impl Usage {
    /// Adds what another scope does with the same variable.
    pub(super) fn merge(&mut self, other: Self) {
        let earlier = |a: Option<TokenId>, b| a.into_iter().chain(b).min();
        self.first_read = earlier(self.first_read, other.first_read);
        self.first_write = earlier(self.first_write, other.first_write);
        self.first_zero = earlier(self.first_zero, other.first_zero);
        self.escapes |= other.escapes;
        self.may_get_function |= other.may_get_function;
        self.is_declared |= other.is_declared;
        self.is_in_closure |= other.is_in_closure;
    }

    /// Whether the script shows it to be a variable, and not the name of a function.
    pub(super) fn is_variable(self) -> bool {
        self.first_write.is_some() || self.is_declared
    }
}
