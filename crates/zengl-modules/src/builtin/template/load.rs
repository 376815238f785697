//! Finds, reads and parses template files.
//!
//! Each render reads a file once, so an edit always shows. Parsing is cached by the text.

use std::cell::RefCell;
use std::fmt::Display;
use std::rc::Rc;

use foldhash::HashMap;
use zengl_vm::module::{Context, Str};
use zengl_vm::{Fault, Result, fault};

use super::parse::{Node, parse};
use crate::cache::Cache;
use crate::system;

pub struct Template {
    pub text: Vec<u8>,
    pub nodes: Vec<Node>,
}

/// A template, and the name that it was asked for by.
pub struct Named {
    pub template: Rc<Template>,
    name: Vec<u8>,
}

impl Named {
    pub fn error(&self, offset: usize, problem: impl Display) -> Fault {
        error_at(&self.name, &self.template.text, offset, problem)
    }
}

fn error_at(name: &[u8], text: &[u8], offset: usize, problem: impl Display) -> Fault {
    let line = memchr::memchr_iter(b'\n', &text[..offset]).count() + 1;
    fault!("{}:{line}: {problem}", String::from_utf8_lossy(name))
}

/// The templates of one render, by name.
#[derive(Default)]
pub struct Loader(HashMap<Vec<u8>, Rc<Named>>);

impl Loader {
    pub fn load(&mut self, cx: &mut Context, name: &[u8]) -> Result<Rc<Named>> {
        if let Some(known) = self.0.get(name) {
            return Ok(known.clone());
        }
        let file = read(cx, name)?.bytes();
        let text = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = text {
            return Err(error_at(name, text, 0, "the template is UTF-16; save it as UTF-8"));
        }
        let cache = cx.state::<RefCell<Cache<Template, 64, { 1 << 19 }>>>();
        let template = cache.borrow_mut().get(text, |text| {
            let nodes = parse(cx, text, |offset, problem| error_at(name, text, offset, problem))?;
            // It counts for the rest of this render, which may load many.
            cx.count_outside(size_of_val(&nodes[..]) + text.len(), false)?;
            Ok::<_, Fault>(Template { nodes, text: text.to_vec() })
        })?;
        Ok(self.0.entry(name.to_vec()).or_insert(Rc::new(Named { template, name: name.to_vec() })).clone())
    }
}

fn read<'v>(cx: &mut Context<'v>, name: &[u8]) -> Result<Str<'v>> {
    let path = system::path(cx, name)?;
    let first = match name.strip_prefix(b"/") {
        Some(under_site) => system::path(cx, under_site)?,
        None => system::program_folder(cx).join(system::as_path(name)?),
    };
    let text = match system::read_file(cx, &first)? {
        Err(error) if system::is_missing(&error) => system::read_file(cx, &path)?,
        outcome => outcome,
    };
    text.map_err(system::failure("read the template", &path))
}
