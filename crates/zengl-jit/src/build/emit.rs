//! Emits single instructions, and branches within one op.

use zengl_vm::code::TagSet;
use zengl_vm::native::helpers::{Fallible, Helper, Pure, Variadic};

use super::Builder;
use super::state::Val;
use crate::ir::{
    Address, Binary, BlockId, Call, Callee, Condition, End, Inst, Memory, Type, Unary, V, Width,
};

impl<Form, const WORDS: usize> From<Helper<Form, WORDS>> for Callee {
    fn from(helper: Helper<Form, WORDS>) -> Self {
        Self::Helper(helper.name, helper.address as usize)
    }
}

/// How often a branch within an op takes its second arm.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Otherwise {
    Often,
    /// Its code goes out of line.
    Seldom,
    /// Nothing is optimised for its sake, either.
    AlmostNever,
}

impl Address {
    pub(super) fn new(memory: Memory, width: Width, base: V, offset: i32) -> Self {
        Self { memory, width, base, index: None, offset }
    }
}

impl Builder<'_> {
    pub(super) fn emit(&mut self, inst: Inst) -> V {
        if let Some(known) = self.graph.fold(&inst) {
            return known;
        }
        if inst.has_effect() && !matches!(inst, Inst::Guard(..)) {
            (self.resume_point, self.had_effect) = (None, true);
        }
        let (value, block) = (self.graph.add(inst), self.block.expect("nothing is built after a jump"));
        self.graph[block].body.push(value);
        value
    }

    pub(super) fn int(&mut self, n: i64) -> V {
        self.graph.int(n)
    }

    pub(super) fn word(&mut self, address: usize) -> V {
        self.int(address as i64)
    }

    pub(super) fn truth(&mut self, truth: bool) -> V {
        self.graph.constant(Type::Bool, truth.into())
    }

    pub(super) fn float(&mut self, x: f64) -> V {
        self.graph.constant(Type::Float, x.to_bits())
    }

    pub(super) fn unary(&mut self, operation: Unary, a: V) -> V {
        self.emit(Inst::Unary(operation, a))
    }

    pub(super) fn binary(&mut self, operation: Binary, a: V, b: V) -> V {
        // Constants are gathered, so that `n - 1 - 1` and `n - 2` are one value and one instruction.
        let amount = match (operation, self.graph.known(b)) {
            (Binary::Add, Some(n)) => n,
            (Binary::Sub, Some(n)) => n.wrapping_neg(),
            _ => return self.emit(Inst::Binary(operation, a, b)),
        };
        let (base, earlier) = match self.graph[a] {
            Inst::Binary(Binary::Add, base, n) if let Some(n) = self.graph.known(n) => (base, n),
            _ => (a, 0),
        };
        let total = self.int(amount.wrapping_add(earlier) as i64);
        self.emit(Inst::Binary(Binary::Add, base, total))
    }

    pub(super) fn binary_with(&mut self, operation: Binary, a: V, n: i64) -> V {
        let b = self.int(n);
        self.binary(operation, a, b)
    }

    pub(super) fn test(&mut self, a: V, condition: Condition, b: V) -> V {
        self.binary(Binary::Compare(condition), a, b)
    }

    pub(super) fn test_with(&mut self, a: V, condition: Condition, n: i64) -> V {
        self.binary_with(Binary::Compare(condition), a, n)
    }

    /// Whether an integer is 0 or more.
    pub(super) fn is_natural(&mut self, n: V) -> V {
        let zero = self.int(0);
        self.test(zero, Condition::LessEqual, n)
    }

    pub(super) fn either(&mut self, a: V, b: V) -> V {
        match [a, b].map(|truth| self.graph.known(truth)) {
            [Some(1), _] | [_, Some(0)] => a,
            [Some(_), _] | [_, Some(_)] => b,
            [None, None] => self.binary(Binary::Or, a, b),
        }
    }

    pub(super) fn both(&mut self, a: V, b: V) -> V {
        match [a, b].map(|truth| self.graph.known(truth)) {
            [Some(0), _] | [_, Some(1)] => a,
            [Some(_), _] | [_, Some(_)] => b,
            [None, None] => self.binary(Binary::And, a, b),
        }
    }

    pub(super) fn select(&mut self, condition: V, a: V, b: V) -> V {
        self.emit(Inst::Select(condition, a, b))
    }

    /// `value`, to be used only where `guard` has passed.
    pub(super) fn checked(&mut self, value: V, guard: V) -> V {
        self.emit(Inst::Checked(value, guard))
    }

    /// What stands for the branches that have led here, where a guard would.
    pub(super) fn here(&mut self) -> V {
        self.emit(Inst::Here)
    }

    pub(super) fn load(&mut self, memory: Memory, width: Width, base: V, offset: i32) -> V {
        self.emit(Inst::Load(Address::new(memory, width, base, offset)))
    }

    pub(super) fn store(&mut self, memory: Memory, width: Width, base: V, offset: i32, value: V) {
        self.emit(Inst::Store(Address::new(memory, width, base, offset), value));
    }

    /// Calls a function that only computes, from its arguments and what it `reads`.
    pub(super) fn call_pure(&mut self, callee: Callee, arguments: &[V], result: Type, reads: Memory) -> V {
        let (arguments, result) = (arguments.to_vec(), Some(result));
        self.emit(Inst::Call(Box::new(Call {
            callee,
            arguments,
            values: None,
            result,
            pure_of: Some(reads),
            writes: Memory::NONE,
            roots: None,
        })))
    }

    pub(super) fn compute_with<const N: usize>(
        &mut self,
        helper: Helper<Pure, N>,
        words: [V; N],
        reads: Memory,
    ) -> V {
        self.call_pure(helper.into(), &words, Type::Int, reads)
    }

    /// Calls a function that gives a value. The caller must check that it has not failed.
    pub(super) fn call(
        &mut self,
        callee: Callee,
        arguments: &[V],
        values: Option<&[Val]>,
        writes: Memory,
    ) -> Val {
        let values = values.map(|values| {
            let real: Vec<Val> = values.iter().map(|&value| self.materialize(value)).collect();
            real.into_iter().flat_map(|value| [self.tag_of(value), self.bits_of(value)]).collect()
        });
        let arguments = arguments.to_vec();
        let tag = self.emit(Inst::Call(Box::new(Call {
            callee,
            arguments,
            values,
            result: None,
            pure_of: None,
            writes,
            roots: None,
        })));
        Val::Tagged { kinds: TagSet::ANY, tag, bits: self.emit(Inst::Bits(tag)), apart: None }
    }

    pub(super) fn call_helper<const N: usize>(
        &mut self,
        helper: Helper<Fallible, N>,
        words: [V; N],
        writes: Memory,
    ) -> Val {
        self.call_vm(helper.into(), &words, None, writes)
    }

    pub(super) fn call_with_values<const N: usize>(
        &mut self,
        helper: Helper<Variadic, N>,
        words: [V; N],
        values: &[Val],
        writes: Memory,
    ) -> Val {
        self.call_vm(helper.into(), &words, Some(values), writes)
    }

    fn call_vm(&mut self, callee: Callee, words: &[V], values: Option<&[Val]>, writes: Memory) -> Val {
        let vm = self.word(std::ptr::from_ref(self.vm) as usize);
        self.state.has_allocated = true;
        self.call(callee, &[&[vm], words].concat(), values, writes)
    }

    /// Notes that the call which has given `result` may collect.
    pub(super) fn keep_alive(&mut self, result: Val, roots: Vec<V>) {
        let call = self.tag_of(result);
        let Inst::Call(call) = &mut self.graph[call] else { unreachable!("a call is the tag of its result") };
        call.roots = Some(roots);
    }

    pub(super) fn end_block(&mut self, end: End) {
        let block = self.block.take().expect("nothing is built after a jump");
        self.graph[block].end = end;
    }

    pub(super) fn jump_to(&mut self, target: BlockId, arguments: Vec<V>) {
        self.end_block(End::Jump(target, arguments));
    }

    /// Ends the block with a branch, and gives the two new blocks that it leads to.
    pub(super) fn branch(&mut self, condition: V) -> [BlockId; 2] {
        let is_cold = self.block.is_some_and(|block| self.graph[block].is_cold);
        let arms = [(); 2].map(|()| self.graph.add_block());
        arms.into_iter().for_each(|arm| self.graph[arm].is_cold = is_cold);
        self.end_block(match self.graph[condition] {
            Inst::Unary(Unary::Not, opposite) => End::Branch(opposite, arms[1], arms[0]),
            _ => End::Branch(condition, arms[0], arms[1]),
        });
        arms
    }

    /// `if condition { then } else { otherwise }`. The arms must not change the state, nor give a virtual.
    pub(super) fn choose(
        &mut self,
        condition: V,
        how_often: Otherwise,
        then: impl FnOnce(&mut Self) -> Val,
        otherwise: impl FnOnce(&mut Self) -> Val,
    ) -> Val {
        if let Some(truth) = self.graph.known(condition) {
            return if truth != 0 { then(self) } else { otherwise(self) };
        }
        let [first, second] = self.branch(condition);
        let is_cold = self.graph[first].is_cold;
        self.graph[second].is_cold |= how_often == Otherwise::AlmostNever;
        self.graph[second].is_unlikely = how_often == Otherwise::Seldom;
        self.block = Some(first);
        let first = (then(self), self.block.take());
        self.block = Some(second);
        let second = (otherwise(self), self.block.take());
        let ends = [first.1, second.1].map(|block| block.expect("an arm does not jump"));
        let join = self.graph.add_block();
        self.graph[join].is_cold = is_cold;
        ends.into_iter().for_each(|end| self.graph[end].end = End::Jump(join, Vec::new()));
        let result = self.join_values(join, &ends, &[first.0, second.0]);
        self.block = Some(join);
        result
    }
}
