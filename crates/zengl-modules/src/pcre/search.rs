//! The matches of a pattern in a subject, one after another, as Perl finds them.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use zengl_vm::Result;
use zengl_vm::module::{Array, ArrayBuilder, Context, Str, Value};

use super::pattern::{Groups, Pattern, Searcher};
use super::subject::Subject;

/// It holds no handle, so script code may run between two matches.
pub struct Search {
    searcher: Rc<RefCell<Searcher>>,
    pattern: Rc<Pattern>,
    groups: Groups,
    pub position: usize,
    was_empty: bool,
}

impl Search {
    #[inline]
    pub fn new(cx: &mut Context, source: &[u8], flags: &[u8]) -> Result<Self> {
        let searcher = cx.state::<RefCell<Searcher>>();
        let pattern = searcher.borrow_mut().pattern(cx, source, flags)?;
        let groups = std::mem::take(&mut searcher.borrow_mut().spare);
        Ok(Self { searcher, pattern, groups, position: 0, was_empty: false })
    }

    #[inline]
    pub fn subject<'v>(&self, cx: &mut Context<'v>, text: Str<'v>) -> Result<Subject<'v>> {
        Subject::new(cx, text, self.pattern.is_utf)
    }

    #[inline]
    pub fn next(&mut self, cx: &Context, subject: Subject) -> Result<Option<Range<usize>>> {
        cx.poll()?;
        let start = (self.position, self.was_empty);
        self.searcher.borrow_mut().find(cx, &self.pattern, subject, start, &mut self.groups)?;
        let Some(Some(found)) = self.groups.first_mut() else { return Ok(None) };
        // `\K` in a group that a lookaround calls can put the match anywhere.
        *found = found.start.max(self.position)..found.end.max(self.position);
        let found = found.clone();
        (self.position, self.was_empty) = (found.end, found.is_empty());
        Ok((start != (found.end, true)).then_some(found))
    }

    /// Those of the latest match, up to the last that took part.
    #[inline]
    pub fn groups(&self) -> &Groups {
        &self.groups
    }

    /// The text of a group of the latest match; empty if it took no part.
    #[inline]
    pub fn text<'v>(&self, subject: Subject<'v>, group: usize) -> &'v [u8] {
        &subject.bytes()[self.groups.get(group).cloned().flatten().unwrap_or_default()]
    }

    /// The groups up to the last that took part, with `''` for the others among them.
    #[inline]
    pub fn matched_groups<'v>(&self, cx: &mut Context<'v>, subject: Subject<'v>) -> Result<Array<'v>> {
        self.list(cx, self.groups.len(), |cx, group| Ok(cx.new_string(self.text(subject, group))?.into()))
    }

    /// All groups, with null for those that took no part.
    pub fn all_groups<'v>(&self, cx: &mut Context<'v>, subject: Subject<'v>) -> Result<Array<'v>> {
        self.list(cx, self.pattern.names.len(), |cx, group| match self.took_part(group) {
            true => Ok(cx.new_string(self.text(subject, group))?.into()),
            false => Ok(Value::NULL),
        })
    }

    /// A list with something for each of the first `count` groups, under the group's name if it has one.
    #[inline]
    pub fn list<'v>(
        &self,
        cx: &mut Context<'v>,
        count: usize,
        mut item: impl FnMut(&mut Context<'v>, usize) -> Result<Value<'v>>,
    ) -> Result<Array<'v>> {
        let mut list: ArrayBuilder = cx.new_array(count)?;
        for group in 0..count {
            let value = item(cx, group)?;
            match self.pattern.names[group].as_deref().filter(|name| self.owner(name) == Some(group)) {
                Some(name) => cx.new_string(name).and_then(|name| list.set_key(cx, name, value))?,
                None => list.push(cx, value)?,
            }
        }
        Ok(list.finish())
    }

    fn took_part(&self, group: usize) -> bool {
        matches!(self.groups.get(group), Some(Some(_)))
    }

    /// Of several groups with one name, the first that took part has it.
    fn owner(&self, name: &[u8]) -> Option<usize> {
        let named =
            (0..self.pattern.names.len()).filter(|&group| self.pattern.names[group].as_deref() == Some(name));
        named.min_by_key(|&group| !self.took_part(group))
    }
}

impl Drop for Search {
    #[inline]
    fn drop(&mut self) {
        self.searcher.borrow_mut().spare = std::mem::take(&mut self.groups);
    }
}
