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
}

impl Usage {
    /// Adds what another scope does with the same variable.
    pub(super) fn merge(&mut self, other: Self) {
        let earlier = |a: Option<TokenId>, b| a.into_iter().chain(b).min();
        self.first_read = earlier(self.first_read, other.first_read);
        self.first_write = earlier(self.first_write, other.first_write);
        self.first_zero = earlier(self.first_zero, other.first_zero);
        self.escapes |= other.escapes;
    }
}
