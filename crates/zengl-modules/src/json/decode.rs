//! JSON to values, without recursion.
//!
//! The items of open containers wait on one stack, so each array is made once, at its final size.

use zengl_vm::module::{Array, Context, Str, Value};
use zengl_vm::{Result, fault};

use super::tokens::Tokens;

struct Decoder<'a, 'v> {
    cx: &'a mut Context<'v>,
    tokens: Tokens<'a>,
    items: Vec<Value<'v>>,
    keys: Vec<Str<'v>>,
    /// Records repeat their keys, which then share one string and its hash.
    recent_keys: [Option<Str<'v>>; 64],
    /// By depth: the latest object, whose key layout the next one there probably has too.
    models: Vec<Option<Array<'v>>>,
}

struct Container {
    closer: u8,
    first_item: usize,
}

pub fn decode<'v>(cx: &mut Context<'v>, text: &[u8], max_depth: usize) -> Result<Value<'v>> {
    let (items, keys, models) = (Vec::new(), Vec::with_capacity(16), Vec::new());
    let mut decoder = Decoder { cx, tokens: Tokens::new(text), items, keys, recent_keys: [None; _], models };
    let mut open = Vec::<Container>::new();
    loop {
        decoder.cx.poll()?;
        let mut item = match (decoder.tokens.peek()?, open.last()) {
            (Some(byte), Some(container)) if byte == container.closer => None,
            (_, container) => {
                if container.is_some_and(|container| container.closer == b'}') {
                    decoder.key()?;
                }
                if let Some(opener @ (b'[' | b'{')) = decoder.tokens.peek()? {
                    if open.len() == max_depth {
                        return Err(fault!("the JSON is nested more than {max_depth} deep"));
                    }
                    decoder.tokens.take(opener)?;
                    let closer = if opener == b'[' { b']' } else { b'}' };
                    open.push(Container { closer, first_item: decoder.items.len() });
                    continue;
                }
                Some(decoder.scalar()?)
            }
        };
        // Hands the item to its container, and closes all those that end here.
        loop {
            let Some(&Container { closer, first_item }) = open.last() else {
                return match decoder.tokens.peek()? {
                    None => Ok(item.unwrap_or(Value::NULL)),
                    Some(_) => Err(decoder.tokens.error("more text follows the value")),
                };
            };
            if let Some(item) = item {
                decoder.push(item)?;
                if decoder.tokens.take(b',')? {
                    break;
                }
            }
            if !decoder.tokens.take(closer)? {
                return Err(decoder.tokens.error(&format!("expected `,` or `{}`", char::from(closer))));
            }
            open.pop();
            let array = if closer == b']' {
                decoder.list(first_item)
            } else {
                decoder.object(first_item, open.len())
            };
            decoder.items.truncate(first_item);
            item = Some(array?.into());
        }
    }
}

impl<'v> Decoder<'_, 'v> {
    #[inline(always)]
    fn push(&mut self, item: Value<'v>) -> Result<()> {
        if self.items.len() == self.items.capacity() {
            if self.items.len() > 1024 {
                // The stack is about to double, and counts together with the values that are made of it.
                self.cx.count_outside(size_of_val(&self.items[..]), false)?;
            }
            self.items.try_reserve(32).map_err(|_| fault!("out of memory"))?;
        }
        self.items.push(item);
        Ok(())
    }

    #[inline(always)]
    fn scalar(&mut self) -> Result<Value<'v>> {
        Ok(match self.tokens.peek()? {
            Some(b'"') => self.cx.new_string(self.tokens.string()?)?.into(),
            Some(b'-' | b'0'..=b'9') => self.tokens.number()?,
            _ if self.tokens.take_word(b"true") => true.into(),
            _ if self.tokens.take_word(b"false") => false.into(),
            _ if self.tokens.take_word(b"null") => Value::NULL,
            _ => return Err(self.tokens.error("expected a value")),
        })
    }

    #[inline(always)]
    fn key(&mut self) -> Result<()> {
        if self.tokens.peek()? != Some(b'"') {
            return Err(self.tokens.error("expected a key in double quotes"));
        }
        let name = self.tokens.string()?;
        let byte = |byte: Option<&u8>| usize::from(*byte.unwrap_or(&0));
        let recent =
            &mut self.recent_keys[(name.len() * 5 + byte(name.first()) * 3 + byte(name.last())) % 64];
        self.keys.push(match *recent {
            Some(known) if known.bytes() == name => known,
            _ => *recent.insert(self.cx.new_string(name)?),
        });
        if self.tokens.take(b':')? { Ok(()) } else { Err(self.tokens.error("expected `:`")) }
    }

    #[inline]
    fn list(&mut self, first_item: usize) -> Result<Array<'v>> {
        let items = &self.items[first_item..];
        self.cx.new_list(items)
    }

    fn object(&mut self, first_item: usize, depth: usize) -> Result<Array<'v>> {
        let count = self.items.len() - first_item;
        let first_key = self.keys.len() - count;
        self.models.resize(self.models.len().max(depth + 1), None);
        let has_same_keys = |model: &Array<'v>| {
            let mut pairs = model.entries().zip(&self.keys[first_key..]);
            model.count() == count && pairs.all(|((known, _), &key)| known.as_str() == Some(key))
        };
        if let Some(model) = self.models[depth].filter(has_same_keys)
            && let Some(record) = self.cx.new_record_like(model, &self.items[first_item..])?
        {
            self.keys.truncate(first_key);
            return Ok(record);
        }
        let mut object = self.cx.new_map(count)?;
        for (key, &item) in self.keys.drain(first_key..).zip(&self.items[first_item..]) {
            self.cx.poll()?;
            object.set_key(self.cx, key, item)?;
        }
        let object = object.finish();
        self.models[depth] = Some(object);
        Ok(object)
    }
}
