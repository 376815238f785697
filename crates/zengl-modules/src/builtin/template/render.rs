//! Fills a parsed template. Open sections and partials lie on an explicit stack.

use std::ops::Range;
use std::rc::Rc;

use zengl_vm::module::{Array, Context, Passed, Value};
use zengl_vm::{FaultKind, Result};

use super::load::{Loader, Named};
use super::parse::{Filter, Node};
use crate::MAX_NESTING;
use crate::builtin::{encodings::append_html, value_if_set};

/// The body of a section or a partial, while it is being written.
struct Block<'v> {
    source: Rc<Named>,
    body: Range<usize>,
    /// The next node.
    position: usize,
    /// Where names are looked up first.
    context: Option<Value<'v>>,
    /// The list that the body repeats over, and the slot after the current element.
    repeats: Option<(Array<'v>, u64)>,
}

impl<'v> Block<'v> {
    fn new(source: Rc<Named>, body: Range<usize>, context: Option<Value<'v>>) -> Self {
        Self { source, position: body.start, body, context, repeats: None }
    }

    fn whole(source: Rc<Named>, context: Option<Value<'v>>) -> Self {
        let body = 0..source.template.nodes.len();
        Self::new(source, body, context)
    }

    /// Starts the body again with the next element, if there is one.
    fn repeat(&mut self) -> Result<bool> {
        let Some((list, next)) = &mut self.repeats else { return Ok(false) };
        let Some(index) = list.next_set(*next) else { return Ok(false) };
        (*next, self.context, self.position) = (index + 1, Some(list.get(index)?), self.body.start);
        Ok(true)
    }
}

pub fn render<'v>(cx: &mut Context<'v>, name: &[u8], data: Value<'v>, out: &mut Vec<u8>) -> Result<()> {
    let mut loader = Loader::default();
    let mut open = vec![Block::whole(loader.load(cx, name)?, Some(data))];
    while let Some(top) = open.len().checked_sub(1) {
        cx.poll()?;
        let block = &open[top];
        let (text, mut position) = (&block.source.template.text, block.position);
        let mut inner = None;
        while inner.is_none() && position < block.body.end {
            cx.poll()?;
            position += 1;
            match &block.source.template.nodes[position - 1] {
                Node::Text(span) => cx.append(out, &text[span.clone()])?,
                Node::Value(name, filter) => {
                    let value = look_up(cx, &open, &text[name.clone()], |value| value.as_table().is_none())?;
                    value.map_or(Ok(()), |value| write_value(cx, value, *filter, out))?;
                }
                Node::Section { name, inverted, end } => {
                    let value = look_up(cx, &open, &text[name.clone()], |_| true)?.unwrap_or(Value::ZERO);
                    let body = std::mem::replace(&mut position, *end)..*end;
                    inner = section(&block.source, body, value, *inverted)?.map(|inner| (inner, name.start));
                }
                Node::Partial(name) => {
                    let partial = loader.load(cx, &text[name.clone()]);
                    let partial = partial.map_err(|fault| match fault.kind() {
                        FaultKind::Error => block.source.error(name.start, fault.message()),
                        _ => fault,
                    })?;
                    inner = Some((Block::whole(partial, None), name.start));
                }
            }
        }
        open[top].position = position;
        match inner {
            Some((_, offset)) if top == MAX_NESTING => {
                let problem = format_args!("sections and partials are nested more than {MAX_NESTING} deep");
                return Err(open[top].source.error(offset, problem));
            }
            Some((inner, _)) => open.push(inner),
            None if open[top].repeat()? => {}
            None => open.truncate(top),
        }
    }
    Ok(())
}

/// The block for a section, unless its body is left out.
fn section<'v>(
    source: &Rc<Named>,
    body: Range<usize>,
    value: Value<'v>,
    inverted: bool,
) -> Result<Option<Block<'v>>> {
    if value.as_table().map_or(value.is_true()?, |array| array.count() > 0) == inverted {
        return Ok(None);
    }
    let mut block = Block::new(source.clone(), body, None);
    match value.as_table().filter(|_| !inverted) {
        Some(list)
            if !list.is_map() && list.next_set(0).is_some_and(|first| list.key_at(first).is_none()) =>
        {
            block.repeats = Some((list, 0));
            block.repeat()?;
        }
        _ => block.context = (!inverted).then_some(value),
    }
    Ok(Some(block))
}

/// The innermost value of that name that `suits`.
#[inline]
fn look_up<'v>(
    cx: &Context<'v>,
    open: &[Block<'v>],
    name: &[u8],
    suits: impl Fn(&Value<'v>) -> bool,
) -> Result<Option<Value<'v>>> {
    if name == b"." {
        return Ok(open.iter().rev().find_map(|block| block.context).filter(suits));
    }
    if !name.contains(&b'.') {
        return look_up_key(cx, open, name, suits);
    }
    let mut path = name.split(|&byte| byte == b'.');
    let head = look_up_key(cx, open, path.next().unwrap_or_default(), |_| true)?;
    Ok(path.try_fold(head, member)?.filter(suits))
}

#[inline]
fn look_up_key<'v>(
    cx: &Context<'v>,
    open: &[Block<'v>],
    key: &[u8],
    suits: impl Fn(&Value<'v>) -> bool,
) -> Result<Option<Value<'v>>> {
    for block in open.iter().rev() {
        if let Some(found) = member(block.context, key)?.filter(&suits) {
            return Ok(Some(found));
        }
        cx.poll()?;
    }
    Ok(None)
}

#[inline]
fn member<'v>(owner: Option<Value<'v>>, key: &[u8]) -> Result<Option<Value<'v>>> {
    let held = owner.and_then(Value::as_table).and_then(|array| array.element(array.find_bytes(key)?));
    held.map_or(Ok(None), |value| value_if_set(Passed(value)))
}

fn write_value<'v>(cx: &Context<'v>, value: Value<'v>, filter: Filter, out: &mut Vec<u8>) -> Result<()> {
    let Some(text) = value.as_str().map(|text| text.bytes()) else {
        return cx
            .reserve(out, 32)
            .and_then(|()| if value.is_null() { Ok(()) } else { cx.write_printed(value, out) });
    };
    match filter {
        Filter::Escape => append_html(cx, out, text),
        Filter::Verbatim => cx.append(out, text),
    }
}
