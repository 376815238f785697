//! The text that is searched. PCRE2 trusts that it is valid UTF-8 if the pattern is for that, so only this file makes one.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use zengl_vm::module::{Context, Root, Str};
use zengl_vm::{Result, fault};

/// A longer subject is checked only once for a loop of searches.
const SHORT: usize = 256;

#[derive(Clone, Copy)]
pub struct Subject<'v> {
    bytes: &'v [u8],
    is_utf8: bool,
}

/// The latest long strings that were found valid. An object that nothing reaches holds each, so the next collection lets go.
type Checked = RefCell<[Weak<Root>; 4]>;

impl<'v> Subject<'v> {
    #[inline]
    pub fn new(cx: &mut Context<'v>, text: Str<'v>, is_utf8: bool) -> Result<Self> {
        if is_utf8 {
            check(cx, text)?;
        }
        Ok(Self { bytes: text.bytes(), is_utf8 })
    }

    #[inline]
    pub fn bytes(self) -> &'v [u8] {
        self.bytes
    }

    /// Whether a search may start there.
    #[inline]
    pub fn allows_start(self, offset: usize, needs_utf8: bool) -> bool {
        offset <= self.bytes.len() && (!needs_utf8 || (self.is_utf8 && starts_character(self.bytes, offset)))
    }
}

fn check<'v>(cx: &mut Context<'v>, text: Str<'v>) -> Result<()> {
    let validate = || match str::from_utf8(text.bytes()) {
        Ok(_) => Ok(()),
        Err(error) => Err(fault!("the subject is not valid UTF-8 at byte {}", error.valid_up_to())),
    };
    if text.len() <= SHORT {
        return validate();
    }
    let checked = cx.state::<Checked>();
    let mut checked = checked.borrow_mut();
    if checked
        .iter()
        .filter_map(Weak::upgrade)
        .any(|whole| whole.get_as(cx).is_ok_and(|whole| is_part(text.bytes(), whole)))
    {
        return Ok(());
    }
    let root = validate().map(|()| Rc::new(cx.root(text)))?;
    checked.rotate_right(1);
    checked[0] = Rc::downgrade(&root);
    cx.new_object(root).map(drop)
}

/// Whether `part` lies in the very bytes of `whole`, between characters.
fn is_part(part: &[u8], whole: &[u8]) -> bool {
    let start = part.as_ptr().addr().wrapping_sub(whole.as_ptr().addr());
    start <= whole.len()
        && part.len() <= whole.len() - start
        && [start, start + part.len()].iter().all(|&offset| starts_character(whole, offset))
}

#[inline]
fn starts_character(text: &[u8], offset: usize) -> bool {
    text.get(offset).is_none_or(|byte| byte >> 6 != 2)
}
