//! Lowers `listMap(arr, f)` and its kin to the loops that they stand for.
//!
//! Each use then has a call site of its own, where `f` can be inlined. Other arguments go to the module's function.

use zengl_bytecode::ConstantId;

use super::Lowering;
use super::machine::AX;
use crate::Value;
use crate::code::Operand::{Const, Reg};
use crate::code::{Construct, Location, Lookup, Op, OpIndex, Selector, Var, VarKind};
use crate::module::ListLoop;

impl Lowering<'_> {
    /// The arguments are in the slots from `base` on, and the result goes to the one below.
    pub(super) fn list_loop(&mut self, name: ConstantId, kind: ListLoop, base: u32) {
        self.machine.spill_from(0);
        self.machine.take(AX);
        let slots =
            [-1, 0, 1, 2, 3, 6, 7, 8, 9].map(|offset| self.machine.slot(base.strict_add_signed(offset)));
        let [result, first, function, third, state, element, outcome, argument, second_argument] = slots;
        let [body, next, done, fallback, end] = [(); 5].map(|()| self.new_label());
        let count = 2 + u32::from(kind == ListLoop::Reduce);

        self.machine.emit(Op::JumpIfListLoop { name, kind, first, when: false, target: fallback });
        self.machine.emit(match kind {
            ListLoop::Map | ListLoop::Filter => {
                Op::Construct { to: result, what: Construct::List, first, count: 0 }
            }
            ListLoop::Reduce => Op::Load { to: result, variable: through(third) },
            ListLoop::Find => Op::Move { to: result, from: Const(Value::NULL) },
            ListLoop::Any | ListLoop::All => {
                Op::Move { to: result, from: Const((kind == ListLoop::All).into()) }
            }
        });
        self.machine.emit(Op::IterStart { state, subject: Reg(first) });
        self.machine.emit(Op::IterNext { state, when: false, target: done });

        self.place_label(body);
        match kind {
            ListLoop::Map | ListLoop::Any | ListLoop::All => {
                self.machine.emit(Op::IterValue { to: argument, state })
            }
            ListLoop::Filter | ListLoop::Find => {
                self.machine.emit(Op::IterValue { to: element, state });
                self.machine.emit(Op::Move { to: argument, from: Reg(element) });
            }
            ListLoop::Reduce => {
                self.machine.emit(Op::Move { to: argument, from: Reg(result) });
                self.machine.emit(Op::IterValue { to: second_argument, state });
            }
        }
        let (to, site) = (if kind == ListLoop::Reduce { result } else { outcome }, self.new_call_site());
        let lookup = Lookup::Value(None);
        self.machine.emit(Op::CallDynamic {
            to,
            lookup,
            subject: function,
            first: argument,
            count: count - 1,
            site,
        });
        if self.vm.loaded.kinds.calls_give_references {
            self.machine.emit(Op::Load { to, variable: through(to) });
        }
        let append = |value| {
            let (by, index) = (Selector::Next, Const(Value::ZERO));
            Op::Set { container: result, by, index, value: Reg(value), result: None, capacity: 0 }
        };
        let skip = Op::JumpIf { value: Reg(outcome), when: kind == ListLoop::All, target: next };
        let found = |from| vec![skip, Op::Move { to: result, from }, Op::Jump { target: done }];
        let uses = match kind {
            ListLoop::Map => vec![append(outcome)],
            ListLoop::Filter => vec![skip, append(element)],
            ListLoop::Reduce => Vec::new(),
            ListLoop::Find => found(Reg(element)),
            ListLoop::Any | ListLoop::All => found(Const((kind == ListLoop::Any).into())),
        };
        uses.into_iter().for_each(|op| self.machine.emit(op));
        self.place_label(next);
        self.machine.emit(Op::IterNext { state, when: true, target: body });

        self.place_label(done);
        self.machine.emit(Op::Jump { target: end });
        self.place_label(fallback);
        self.machine.emit(Op::CallModule { to: result, name, first, count, capacity: 0 });
        self.place_label(end);
        self.machine.set(AX, Reg(result));
    }

    fn new_label(&mut self) -> u32 {
        self.label_places.push(None);
        self.label_places.len() as u32 - 1
    }

    fn place_label(&mut self, label: u32) {
        self.label_places[label as usize] = Some(self.machine.ops.len() as OpIndex);
    }
}

/// A register that may hold a reference.
fn through(register: crate::code::Reg) -> Var {
    Var { location: Location::Reg(register), kind: VarKind::Link }
}
