//! Errors as scripts see them: what `throw` makes of a value, and what a handler receives.
//!
//! An error travels as a [`Fault`], which can leave the VM and so holds no value. A thrown map waits here meanwhile.

use std::io::Write;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use zengl_bytecode::{Address, FunctionId};

use crate::{Array, Fault, FaultKind, Frame, Key, Result, Str, Value, Vm};

/// The innermost calls that a `trace` shows.
const MAX_TRACED: usize = 100;

type Calls = Vec<(FunctionId, Address)>;

#[derive(Default)]
pub(crate) struct Errors {
    /// Each with the ticket that its fault holds.
    thrown: Vec<(Weak<()>, Array)>,
    /// The fault that a handler is about to receive.
    pub caught: Option<Fault>,
    /// For each map that a handler has received, the calls that it had left, in case it is thrown again.
    backtraces: HashMap<Array, Calls>,
    /// The file, line and trace for some calls. A loop mostly fails at the same few places.
    places: HashMap<Calls, [Value; 3]>,
    /// `message`, `file`, `line`, `trace` and `value`.
    keys: Option<[Key; 5]>,
}

impl Errors {
    /// For the collector.
    pub fn in_flight(&self) -> impl Iterator<Item = Value> {
        let thrown = self.thrown.iter().filter(|(ticket, _)| ticket.strong_count() > 0);
        thrown.map(|&(_, map)| map.into()).chain(self.keys.into_iter().flatten().map(Value::from))
    }

    pub fn forget_dead(&mut self, is_alive: impl Fn(Array) -> bool) {
        self.thrown.retain(|(ticket, _)| ticket.strong_count() > 0);
        self.backtraces.retain(|&map, _| is_alive(map));
        self.places.clear();
    }

    /// Addresses mean nothing in another program.
    pub fn forget_places(&mut self) {
        self.backtraces.clear();
        self.places.clear();
    }
}

impl Vm {
    /// The fault for `throw value`.
    pub(crate) fn throw(&mut self, value: Value) -> Fault {
        self.fault_for(value).unwrap_or_else(|fault| fault)
    }

    fn fault_for(&mut self, value: Value) -> Result<Fault> {
        let ([message_key, .., value_key], value) = (self.error_keys()?, value.read()?);
        let (map, message) = match value.as_table().filter(|table| table.is_map()) {
            Some(map) if let Some(message) = map.lookup(message_key) => (map, self.show(message.read()?)?),
            Some(map) => {
                let message = self.new_string(b"error")?;
                map.set_key_and_get(self, message_key, true, message.into())?;
                (map, message)
            }
            None => {
                let message = self.show(value)?;
                let map = self.new_error(message)?;
                map.set_key_and_get(self, value_key, true, value)?;
                (map, message)
            }
        };
        let mut fault = Fault::new(FaultKind::Error, String::from_utf8_lossy(message.bytes()));
        let ticket = Arc::new(());
        self.errors.thrown.push((Arc::downgrade(&ticket), map));
        fault.carry(ticket, self.program(), self.errors.backtraces.get(&map).cloned().unwrap_or_default());
        Ok(fault)
    }

    fn new_error(&mut self, message: Str) -> Result<Array> {
        let keys = self.error_keys()?;
        let map = self.new_map(keys.len())?;
        map.set_key_and_get(self, keys[0], true, message.into()).map(|_| map)
    }

    /// The map that a handler gets for `fault`, which has left all calls up to the handler's own.
    pub(crate) fn catch(&mut self, fault: Fault) -> Result<Value> {
        let is_its = |(ticket, _): &(Weak<()>, Array)| {
            fault.ticket().is_some_and(|held| Arc::as_ptr(held) == ticket.as_ptr())
        };
        let map = match self.errors.thrown.iter().rposition(is_its) {
            Some(position) => self.errors.thrown.swap_remove(position).1,
            None => {
                self.new_string(fault.message().as_bytes()).and_then(|message| self.new_error(message))?
            }
        };
        let mut calls = fault.into_calls(self.program());
        calls.truncate(MAX_TRACED);
        calls.shrink_to(MAX_TRACED);
        let [_, keys @ .., _] = self.error_keys()?;
        if keys.iter().any(|&key| map.lookup(key).is_none()) {
            for (key, value) in keys.into_iter().zip(self.place_of(&calls)?) {
                if map.lookup(key).is_none() {
                    map.set_key_and_get(self, key, true, value)?;
                }
            }
        }
        self.heap.count_external(size_of_val(&calls[..]));
        self.errors.backtraces.insert(map, calls);
        Ok(map.into())
    }

    fn place_of(&mut self, calls: &Calls) -> Result<[Value; 3]> {
        if let Some(&known) = self.errors.places.get(calls) {
            return Ok(known);
        }
        let (program, mut trace) = (self.program().clone(), Vec::new());
        let frames = || calls.iter().map(|&(function, address)| Frame::new(&program, function, address));
        frames().for_each(|frame| _ = writeln!(trace, "{}", frame.trace_line()));
        let (file, line, _) = frames().next().and_then(|frame| frame.place).unwrap_or_default();
        let place = [
            self.new_string(file.as_bytes())?.into(),
            Value::int(line.into()),
            self.new_string(&trace)?.into(),
        ];
        self.errors.places.insert(calls.clone(), place);
        Ok(place)
    }

    fn error_keys(&mut self) -> Result<[Key; 5]> {
        if let Some(keys) = self.errors.keys {
            return Ok(keys);
        }
        let mut keys = [Key::NONE; 5];
        for (key, name) in keys.iter_mut().zip(["message", "file", "line", "trace", "value"]) {
            *key = self.new_string(name.as_bytes())?.into();
        }
        Ok(*self.errors.keys.insert(keys))
    }
}
