//! Works out an instruction from what is known of its operands. The builder and the passes share this.

use super::{Binary, Condition, Graph, Inst, Type, Unary, V};

impl Graph {
    /// An existing value that `inst` would equal.
    pub fn fold(&mut self, inst: &Inst) -> Option<V> {
        match *inst {
            Inst::Unary(operation, a) => self.fold_unary(operation, a),
            Inst::Binary(operation, a, b) => self.fold_binary(operation, a, b),
            Inst::Select(condition, a, b) => match self.known(condition) {
                Some(truth) => Some(if truth != 0 { a } else { b }),
                None => (a == b).then_some(a),
            },
            Inst::Guard(condition, _) => (self.known(condition) == Some(1)).then_some(condition),
            Inst::Checked(value, guard) => self.known(guard).map(|_| value),
            _ => None,
        }
    }

    fn fold_unary(&mut self, operation: Unary, a: V) -> Option<V> {
        match (operation, &self[self.unchecked(a)]) {
            (Unary::Not, &Inst::Const(_, truth)) => Some(self.constant(Type::Bool, 1 - truth)),
            (Unary::BoolToInt | Unary::FloatToBits, &Inst::Const(_, bits)) => {
                Some(self.constant(Type::Int, bits))
            }
            (Unary::BitsToFloat, &Inst::Const(_, bits)) => Some(self.constant(Type::Float, bits)),
            (Unary::IntToFloat, &Inst::Const(_, n)) => {
                Some(self.constant(Type::Float, (n as i64 as f64).to_bits()))
            }
            (Unary::Not, &Inst::Unary(Unary::Not, inner))
            | (Unary::BitsToFloat, &Inst::Unary(Unary::FloatToBits, inner))
            | (Unary::FloatToBits, &Inst::Unary(Unary::BitsToFloat, inner)) => Some(inner),
            _ => None,
        }
    }

    fn fold_binary(&mut self, operation: Binary, a: V, b: V) -> Option<V> {
        use Binary::*;
        let [x, y] = [a, b].map(|value| self.known(value).map(|bits| bits as i64));
        let truth = match (operation, x, y) {
            (Add, Some(x), Some(y)) => return Some(self.int(x.wrapping_add(y))),
            (Sub, Some(x), Some(y)) => return Some(self.int(x.wrapping_sub(y))),
            (Mul, Some(x), Some(y)) => return Some(self.int(x.wrapping_mul(y))),
            (ShiftRight, Some(x), Some(y)) => return Some(self.int(x.wrapping_shr(y as u32))),
            (Add | Sub | Or | Xor | ShiftLeft | ShiftRight, _, Some(0))
            | (Mul | Div | NaturalDiv, _, Some(1)) => {
                return Some(a);
            }
            (Or, Some(x), Some(y)) => return Some(self.constant(self.type_of(a), (x | y) as u64)),
            (And | Or, ..) if a == b => return Some(a),
            (Add | Or | Xor, Some(0), _) | (Mul, Some(1), _) => return Some(b),
            (And, Some(x), Some(y)) => return Some(self.constant(self.type_of(a), (x & y) as u64)),
            (And, Some(1), _) if self.type_of(a) == Type::Bool => return Some(b),
            (And, _, Some(1)) if self.type_of(b) == Type::Bool => return Some(a),
            (Compare(Condition::Below), Some(x), Some(y)) => (x as u64) < y as u64,
            (Compare(Condition::Below), _, Some(0)) => false,
            (Compare(condition), Some(x), Some(y)) => holds(condition, x, y),
            (Compare(condition), ..) if a == b => holds(condition, 0, 0),
            (Compare(Condition::NotEqual), _, Some(0)) => {
                return if let Inst::Unary(Unary::BoolToInt, truth) = self[a] { Some(truth) } else { None };
            }
            (FloatCompare(condition), Some(x), Some(y)) => {
                holds(condition, f64::from_bits(x as u64), f64::from_bits(y as u64))
            }
            (FloatDiffers, Some(x), Some(y)) => f64::from_bits(x as u64)
                .partial_cmp(&f64::from_bits(y as u64))
                .is_some_and(|order| order.is_ne()),
            _ => return None,
        };
        Some(self.constant(Type::Bool, truth.into()))
    }

    pub fn type_of(&self, mut value: V) -> Type {
        use {Binary::*, Unary::*};
        loop {
            return match &self[value] {
                &Inst::Const(of, _) | &Inst::Param(of) => of,
                &Inst::Checked(inner, _) | &Inst::Select(_, inner, _) | &Inst::Binary(And | Or, _, inner) => {
                    value = inner;
                    continue;
                }
                Inst::Unary(Not, _) | Inst::Binary(Compare(_) | FloatCompare(_) | FloatDiffers, ..) => {
                    Type::Bool
                }
                Inst::Unary(IntToFloat | BitsToFloat | SingleToFloat | Sqrt | Abs | Floor | Ceil, _)
                | Inst::Binary(FloatAdd | FloatSub | FloatMul | FloatDiv | NumberToFloat, ..) => Type::Float,
                Inst::Load(address) if address.width == super::Width::F64 => Type::Float,
                Inst::Call(call) => call.result.unwrap_or(Type::Int),
                _ => Type::Int,
            };
        }
    }
}

fn holds<T: PartialOrd>(condition: Condition, x: T, y: T) -> bool {
    match condition {
        Condition::Equal => x == y,
        Condition::NotEqual => x != y,
        Condition::Less | Condition::Below => x < y,
        Condition::LessEqual => x <= y,
    }
}
