//! Joins the states of paths that meet.
//!
//! An object stays virtual if it is the same one, of the same shape, on every path. A global stays in a
//! register if it is in one on every path.

use std::collections::BTreeMap;

use zengl_vm::Tag;
use zengl_vm::code::{OpIndex, TagSet};

use super::Builder;
use super::state::{Apart, Binding, Edge, Key, State, Val, Virtual};
use crate::ir::{BlockId, End, Type, Unary, V};

impl Builder<'_> {
    pub(super) fn merge(&mut self, mut edges: Vec<Edge>, op: OpIndex) {
        edges.iter_mut().for_each(|edge| self.prune(&mut edge.state, op));
        self.resume_point = None;
        if edges.len() == 1 {
            let Edge { block, state } = edges.remove(0);
            (self.block, self.state) = (Some(block), state);
            return;
        }
        let is_shared = |key: &Key| edges.iter().all(|edge| edge.state.bindings.contains_key(key));
        let keys: Vec<Key> = edges[0].state.bindings.keys().copied().filter(is_shared).collect();
        for edge in &mut edges {
            let lone = edge
                .state
                .globals()
                .into_iter()
                .filter(|&global| keys.binary_search(&Key::Global(global)).is_err());
            self.on_edge(edge, |builder| lone.for_each(|global| builder.write_back(global)));
        }
        let column = |edges: &[Edge], key: &Key| -> Vec<Val> {
            edges.iter().map(|edge| edge.state.bindings[key].value).collect()
        };
        // Allocating one object may allocate others that it holds, which an earlier key has already passed.
        while keys.iter().fold(false, |changed, key| {
            let values = column(&edges, key);
            self.allocate_unlike(&mut edges, &values) | changed
        }) {}

        let join = self.graph.add_block();
        self.graph[join].is_cold = edges.iter().all(|edge| self.graph[edge.block].is_cold);
        edges.iter().for_each(|edge| self.graph[edge.block].end = End::Jump(join, Vec::new()));
        let mut virtuals = BTreeMap::new();
        let mut bindings = BTreeMap::new();
        for key in keys {
            let value = self.join_column(join, &edges, &column(&edges, &key), &mut virtuals);
            bindings.insert(
                key,
                Binding { value, is_dirty: edges.iter().any(|edge| edge.state.bindings[&key].is_dirty) },
            );
        }
        let call_free_since = edges[0]
            .state
            .call_free_since
            .filter(|&since| edges.iter().all(|edge| edge.state.call_free_since == Some(since)));
        let has_allocated = edges.iter().any(|edge| edge.state.has_allocated);
        (self.block, self.state, self.resume_point) =
            (Some(join), State { bindings, virtuals, call_free_since, has_allocated }, None);
    }

    /// Builds at the end of a waiting path.
    fn on_edge(&mut self, edge: &mut Edge, build: impl FnOnce(&mut Self)) {
        (self.block, self.state) = (Some(edge.block), std::mem::take(&mut edge.state));
        build(self);
        *edge = Edge {
            block: self.block.take().expect("the path is still open"),
            state: std::mem::take(&mut self.state),
        };
    }

    /// Allocates the virtual objects among `values`, one for each edge, unless they can be joined as they
    /// are. Tells whether it has allocated any.
    fn allocate_unlike(&mut self, edges: &mut [Edge], values: &[Val]) -> bool {
        if let Some(columns) = alike_parts(edges, values) {
            return columns.iter().fold(false, |changed, parts| self.allocate_unlike(edges, parts) | changed);
        }
        let mut changed = false;
        for (edge, &value) in edges.iter_mut().zip(values) {
            if edge.state.virtual_of(value).is_some() {
                self.on_edge(edge, |builder| _ = builder.materialize(value));
                changed = true;
            }
        }
        changed
    }

    fn join_column(
        &mut self,
        join: BlockId,
        edges: &[Edge],
        values: &[Val],
        virtuals: &mut BTreeMap<u32, Virtual>,
    ) -> Val {
        if let (Val::Virtual(id), Some(columns)) = (values[0], alike_parts(edges, values)) {
            if !virtuals.contains_key(&id) {
                let parts =
                    columns.iter().map(|parts| self.join_column(join, edges, parts, virtuals)).collect();
                virtuals.insert(id, Virtual { kind: edges[0].state.virtuals[&id].kind, parts, real: None });
            }
            return values[0];
        }
        let real: Vec<Val> =
            edges.iter().zip(values).map(|(edge, &value)| edge.state.resolve(value)).collect();
        self.join_values(join, &edges.iter().map(|edge| edge.block).collect::<Vec<_>>(), &real)
    }

    /// The value at `join` that is each of `values`, none virtual, when control comes from each of `ends`.
    pub(super) fn join_values(&mut self, join: BlockId, ends: &[BlockId], values: &[Val]) -> Val {
        if values.iter().all(|&value| value == values[0]) {
            return values[0];
        }
        let kinds = values.iter().fold(TagSet::EMPTY, |all, &value| all | self.kinds(value));
        for (&end, &value) in ends.iter().zip(values) {
            self.block = Some(end);
            let passed = self.pass_as(value, kinds);
            if let End::Jump(_, arguments) = &mut self.graph[end].end {
                arguments.extend(passed);
            }
        }
        self.add_params(join, kinds)
    }

    /// The parameters of a block for a value of these kinds.
    pub(super) fn add_params(&mut self, block: BlockId, kinds: TagSet) -> Val {
        let mut param = |of| self.graph.add_param(block, of);
        match kinds.single() {
            Some(Tag::Float) => Val::Typed(Tag::Float, param(Type::Float)),
            Some(kind) => Val::Typed(kind, param(Type::Int)),
            None if is_held_apart(kinds) => {
                let (tag, integer, float) = (param(Type::Int), param(Type::Int), param(Type::Float));
                self.block = Some(block);
                let (is_float, float_bits) =
                    (self.is_kind(tag, TagSet::FLOAT), self.unary(Unary::FloatToBits, float));
                let bits = self.select(is_float, float_bits, integer);
                Val::Tagged { kinds, tag, bits, apart: Some(Apart { integer, float }) }
            }
            None => Val::Tagged { kinds, tag: param(Type::Int), bits: param(Type::Int), apart: None },
        }
    }

    /// The arguments for [`Self::add_params`].
    pub(super) fn pass_as(&mut self, value: Val, kinds: TagSet) -> Vec<V> {
        match (kinds.single(), value) {
            (Some(_), Val::Typed(_, held)) => vec![held],
            _ if is_held_apart(kinds) => {
                vec![self.tag_of(value), self.integer_of(value), self.float_of(value)]
            }
            _ => vec![self.tag_of(value), self.bits_of(value)],
        }
    }
}

/// If the values are one virtual object that has the same shape on every edge: each of its parts, by edge.
fn alike_parts(edges: &[Edge], values: &[Val]) -> Option<Vec<Vec<Val>>> {
    let same = edges
        .iter()
        .zip(values)
        .map(|(edge, &value)| edge.state.virtual_of(value).filter(|_| value == values[0]));
    let objects: Vec<&Virtual> = same.collect::<Option<_>>()?;
    let holes = |object: &Virtual| {
        object.parts.iter().map(|part| matches!(part, Val::Typed(Tag::Vacant, _))).collect::<Vec<_>>()
    };
    objects.iter().all(|object| object.kind == objects[0].kind && holes(object) == holes(objects[0])).then(
        || {
            (0..objects[0].parts.len())
                .map(|part| objects.iter().map(|object| object.parts[part]).collect())
                .collect()
        },
    )
}

fn is_held_apart(kinds: TagSet) -> bool {
    kinds.within(TagSet::NUMBER) && kinds.has(Tag::Float)
}
