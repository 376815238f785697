//! Finds what each anonymous function captures, from a walk that traces the variables which they use.

use std::collections::hash_map::Entry;
use std::ops::Range;

use zengl_bytecode::Variable;

use super::Meaning;
use super::scanner::Scanner;
use super::turns::{Loop, Site, Trace, Write};
use super::usage::Access;
use crate::{Diagnostic, Event, NodeId, NodeKind, TokenId};

/// Nested functions and loops can need captures and renewals by the square of the script's length.
const MOST_CAPTURES: usize = 1 << 22;

/// Where the walk is in one function, or in the top level.
#[derive(Default)]
struct Frame {
    function: Option<u32>,
    /// The first token of the latest statement. Order of evaluation is certain only between statements.
    statement: TokenId,
    /// The open loops.
    loops: Vec<u32>,
}

#[derive(Default)]
struct Tracer {
    /// The top level comes first.
    frames: Vec<Frame>,
    /// By function: its index in `frames` while it is open.
    depths: Vec<u32>,
    /// In source order.
    loops: Vec<Loop>,
    /// By variable.
    traces: Vec<Trace>,
    /// The captures and renewals so far.
    count: usize,
}

impl Scanner<'_> {
    pub fn find_captures(&mut self) {
        let is_anonymous = |function: &super::Function| function.name.is_none();
        if self.diagnostics.has_errors() || !self.symbols.functions.last().is_some_and(is_anonymous) {
            return;
        }
        let Tracer { loops, traces, mut count, .. } = self.trace();
        for (mut trace, id) in traces.into_iter().zip(0..).filter(|(trace, _)| !trace.sites.is_empty()) {
            let variable = &mut self.symbols.variables[id as usize];
            let plan = trace.plan(&loops);
            // A global that keeps its place needs no capture.
            if matches!(variable.place, Variable::Global(_)) && plan.renewing.is_empty() {
                continue;
            }
            variable.is_shared = plan.is_shared;
            let owner = variable.function;
            for renewing in plan.renewing.into_iter().filter(|_| plan.is_shared) {
                self.symbols.renewed.entry(loops[renewing as usize].node).or_default().push(id);
            }
            for site in &trace.sites {
                count += self.capture(id, site.function, owner);
                if count > MOST_CAPTURES {
                    let error =
                        Diagnostic::error(self.tokens[site.token].span, "too many variables are captured");
                    let help = "nest functions and loops less deeply, or pass the values in one array";
                    return self.diagnostics.push(error.help(help));
                }
            }
        }
    }

    /// Hands `variable` down from its `owner` to `function`, and gives the number of new captures.
    fn capture(&mut self, variable: u32, function: u32, owner: Option<u32>) -> usize {
        let (mut next, mut count) = (Some(function), 0);
        while let Some(id) = next.filter(|_| next != owner)
            && let Entry::Vacant(entry) = self.symbols.capture_indexes.entry((id, variable))
        {
            let function = &mut self.symbols.functions[id as usize];
            entry.insert(function.captures.len() as u32);
            function.captures.push(variable);
            (next, count) = (function.parent, count + 1);
        }
        count
    }

    fn trace(&self) -> Tracer {
        use NodeKind::*;
        let mut tracer = Tracer {
            frames: vec![Frame::default()],
            depths: vec![0; self.symbols.functions.len()],
            traces: std::iter::repeat_with(Trace::default).take(self.symbols.variables.len()).collect(),
            ..Tracer::default()
        };
        for event in self.tree.walk() {
            let (Event::Enter(node) | Event::Leave(node)) = event;
            let (this, frame) = (self.tree[node], tracer.frames.last_mut().expect("the top level stays"));
            match (event, this.kind) {
                (Event::Enter(_), Variable | Call) => self.trace_mention(&mut tracer, node),
                (Event::Enter(_), Evaluate | Print | Return | Throw | If | Switch) => {
                    frame.statement = this.token
                }
                (Event::Enter(_), For | ForIn | While | Do) => {
                    frame.statement = this.token;
                    frame.loops.push(tracer.loops.len() as u32);
                    tracer.loops.push(Loop {
                        node,
                        tokens: this.token..this.last_token + 1,
                        body: self.body_of(node),
                    });
                }
                (Event::Leave(_), For | ForIn | While | Do) => _ = frame.loops.pop(),
                (Event::Enter(_), Function | AnonymousFunction | ArrowFunction) => {
                    let id = self.symbols.function_defined_by(self.tree, node);
                    tracer.depths[id as usize] = tracer.frames.len() as u32;
                    tracer.frames.push(Frame { function: Some(id), ..Frame::default() });
                }
                (Event::Leave(_), Function | AnonymousFunction | ArrowFunction) => _ = tracer.frames.pop(),
                _ => {}
            }
        }
        tracer
    }

    fn body_of(&self, of_loop: NodeId) -> Range<TokenId> {
        let mut parts = self.tree.children(of_loop).map(|part| self.tree[part]);
        let block = parts.find(|part| part.kind == NodeKind::Block).expect("a loop has a block");
        block.token + 1..block.last_token + 1
    }

    fn trace_mention(&self, tracer: &mut Tracer, node: NodeId) {
        let (access, token) = (self.accesses[node.index()], self.tree[node].token);
        let Meaning::Variable(id) = self.symbols.meaning(node) else { return };
        if access == Access::Declare || !self.symbols.variables[id as usize].usage.is_in_closure {
            return;
        }
        let Tracer { frames, depths, loops, traces, count } = tracer;
        let (trace, owner) = (&mut traces[id as usize], self.symbols.variables[id as usize].function);
        let home = &frames[owner.map_or(0, |id| depths[id as usize] as usize)];
        let previous = trace.last_mention.replace(token);
        let user = frames.last().and_then(|frame| frame.function);
        trace.is_changed_unseen |= access == Access::Address || (user != owner && access != Access::Read);
        if let Some(function) = user.filter(|_| user != owner) {
            let is_named = |id: u32| self.symbols.functions[id as usize].name.is_some();
            if owner.is_none() && frames[1].function.is_some_and(is_named) {
                trace.is_used_afar |= !is_named(function);
                return;
            }
            let last_write = trace.writes.last().map_or(0, |write| write.token);
            let around_write = home.loops.partition_point(|&id| loops[id as usize].tokens.start < last_write);
            return trace.sites.push(Site {
                function,
                token,
                statement: home.statement,
                writing_loop: home.loops[..around_write].last().copied(),
                is_in_header: home.loops.last().is_some_and(|&id| !loops[id as usize].body.contains(&token)),
            });
        }
        if access != Access::Read {
            trace.writes.push(Write { token, statement: home.statement });
        }
        for &id in home.loops.iter().rev() {
            let body = &loops[id as usize].body;
            let is_set = match body.contains(&token) {
                true => access == Access::Assign && previous.is_none_or(|previous| previous < body.start),
                false => !matches!(access, Access::Read | Access::StoreElement),
            };
            if !is_set || *count > MOST_CAPTURES {
                break;
            }
            trace.setting_loops.push(id);
            *count += 1;
        }
    }
}
