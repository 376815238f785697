//! Rewrites a graph's instructions as Cranelift's.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};

use super::translate::Translator;
use crate::ir::{Address, Binary, Condition, Inst, Type, Unary, V, Width};

/// Every address has been checked, though raw memory may be unaligned.
pub(super) const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();

impl Translator<'_> {
    pub fn instruction(&mut self, inst: V) -> Option<clif::Value> {
        Some(match &self.graph[inst] {
            Inst::Const(..) | Inst::Param(_) | Inst::Here | Inst::Checked(..) => return None,
            &Inst::Guard(condition, exit) => {
                self.guard(condition, exit);
                return None;
            }
            &Inst::Store(address, value) => {
                let (base, value) = (self.address(address), self.value(value));
                let ins = self.builder.ins();
                match address.width {
                    Width::I8 | Width::U8 => ins.istore8(ACCESS, value, base, address.offset),
                    Width::I16 | Width::U16 => ins.istore16(ACCESS, value, base, address.offset),
                    Width::I32 | Width::U32 => ins.istore32(ACCESS, value, base, address.offset),
                    Width::I64 | Width::F64 => ins.store(ACCESS, value, base, address.offset),
                };
                return None;
            }
            &Inst::Barrier(operands) => {
                self.barrier(operands);
                return None;
            }
            &Inst::Load(address) => {
                let (base, offset) = (self.address(address), address.offset);
                let ins = self.builder.ins();
                match address.width {
                    Width::I8 => ins.sload8(types::I64, ACCESS, base, offset),
                    Width::U8 => ins.uload8(types::I64, ACCESS, base, offset),
                    Width::I16 => ins.sload16(types::I64, ACCESS, base, offset),
                    Width::U16 => ins.uload16(types::I64, ACCESS, base, offset),
                    Width::I32 => ins.sload32(ACCESS, base, offset),
                    Width::U32 => ins.uload32(ACCESS, base, offset),
                    Width::I64 => ins.load(types::I64, ACCESS, base, offset),
                    Width::F64 => ins.load(types::F64, ACCESS, base, offset),
                }
            }
            &Inst::Unary(operation, a) => {
                let a = self.value(a);
                self.unary(operation, a)
            }
            &Inst::Binary(Binary::NumberToFloat, is_float, bits) => self.number_to_float(is_float, bits),
            &Inst::Binary(operation, a, b) => {
                let commutes =
                    matches!(operation, Binary::Add | Binary::Mul | Binary::FloatAdd | Binary::FloatMul);
                let (a, b) = if commutes && self.graph.known(a).is_some() { (b, a) } else { (a, b) };
                let (constant, a) = (self.graph.known(b).map(|bits| bits as i64), self.left_operand(a));
                match (operation, constant) {
                    (Binary::Mul, Some(factor)) => self.product(a, factor),
                    (
                        Binary::Div | Binary::Rem | Binary::NaturalDiv | Binary::NaturalRem,
                        Some(divisor @ 2..),
                    ) => self.divide(operation, a, divisor),
                    _ => {
                        let b = self.value(b);
                        self.binary(operation, a, b)
                    }
                }
            }
            &Inst::Select(condition, a, b) => {
                let [condition, a, b] = [condition, a, b].map(|value| self.value(value));
                self.builder.ins().select(condition, a, b)
            }
            Inst::Call(call) => self.with_tracker(inst, call),
            Inst::Bits(call) => self.call_bits[call],
            Inst::StackPointer => self.builder.ins().get_stack_pointer(types::I64),
        })
    }

    /// Cranelift would make a float constant in an integer register, and moving it across is slower than a load.
    fn left_operand(&mut self, value: V) -> clif::Value {
        match self.graph[value] {
            Inst::Const(Type::Float, bits @ 1..) => {
                let pair = self.builder.func.dfg.constants.insert(u128::from(bits).to_le_bytes()[..].into());
                let pair = self.builder.ins().vconst(types::F64X2, pair);
                self.builder.ins().extractlane(pair, 0)
            }
            _ => self.value(value),
        }
    }

    fn address(&mut self, address: Address) -> clif::Value {
        let base = self.value(address.base);
        let Some((index, scale)) = address.index else { return base };
        let index = self.value(index);
        if scale < 0 {
            return self.builder.ins().isub(base, index);
        }
        let scaled = if scale == 1 { index } else { self.product(index, scale.into()) };
        self.builder.ins().iadd(base, scaled)
    }

    pub fn unary(&mut self, operation: Unary, a: clif::Value) -> clif::Value {
        let ins = self.builder.ins();
        match operation {
            Unary::Not => ins.icmp_imm_u(IntCC::Equal, a, 0),
            Unary::BoolToInt => ins.uextend(types::I64, a),
            Unary::IntToFloat => ins.fcvt_from_sint(types::F64, a),
            Unary::FloatToInt => ins.fcvt_to_sint_sat(types::I64, a),
            Unary::FloatToBits => ins.bitcast(types::I64, MemFlagsData::new(), a),
            Unary::BitsToFloat => ins.bitcast(types::F64, MemFlagsData::new(), a),
            Unary::Sqrt => ins.sqrt(a),
            Unary::Abs => ins.fabs(a),
            Unary::Floor => ins.floor(a),
            Unary::Ceil => ins.ceil(a),
            Unary::SwapBytes(width) => self.at_width(width, a, true),
            Unary::Narrow(width) => self.at_width(width, a, false),
            Unary::SingleToFloat => {
                let bits = ins.ireduce(types::I32, a);
                let single = self.builder.ins().bitcast(types::F32, MemFlagsData::new(), bits);
                self.builder.ins().fpromote(types::F64, single)
            }
            Unary::FloatToSingle => {
                let single = ins.fdemote(types::F32, a);
                let bits = self.builder.ins().bitcast(types::I32, MemFlagsData::new(), single);
                self.builder.ins().uextend(types::I64, bits)
            }
        }
    }

    fn at_width(&mut self, width: Width, a: clif::Value, swaps: bool) -> clif::Value {
        let narrow = match width {
            Width::I8 | Width::U8 => types::I8,
            Width::I16 | Width::U16 => types::I16,
            Width::I32 | Width::U32 => types::I32,
            Width::I64 | Width::F64 => return if swaps { self.builder.ins().bswap(a) } else { a },
        };
        let mut kept = self.builder.ins().ireduce(narrow, a);
        if swaps && narrow != types::I8 {
            kept = self.builder.ins().bswap(kept);
        }
        match width {
            Width::I8 | Width::I16 | Width::I32 => self.builder.ins().sextend(types::I64, kept),
            _ => self.builder.ins().uextend(types::I64, kept),
        }
    }

    fn binary(&mut self, operation: Binary, a: clif::Value, b: clif::Value) -> clif::Value {
        let ins = self.builder.ins();
        match operation {
            Binary::Add => ins.iadd(a, b),
            Binary::Sub => ins.isub(a, b),
            Binary::Mul => ins.imul(a, b),
            Binary::Div => ins.sdiv(a, b),
            Binary::Rem => ins.srem(a, b),
            Binary::NaturalDiv => ins.udiv(a, b),
            Binary::NaturalRem => ins.urem(a, b),
            Binary::And => ins.band(a, b),
            Binary::Or => ins.bor(a, b),
            Binary::Xor => ins.bxor(a, b),
            Binary::ShiftLeft => ins.ishl(a, b),
            Binary::ShiftRight => ins.sshr(a, b),
            Binary::NumberToFloat => unreachable!("it branches"),
            Binary::FloatAdd => ins.fadd(a, b),
            Binary::FloatSub => ins.fsub(a, b),
            Binary::FloatMul => ins.fmul(a, b),
            Binary::FloatDiv => ins.fdiv(a, b),
            Binary::Compare(_) | Binary::FloatCompare(_) | Binary::FloatDiffers => {
                self.compare(operation, a, b, true)
            }
        }
    }

    /// Whether a comparison comes out as `wanted`.
    pub fn compare(
        &mut self,
        comparison: Binary,
        a: clif::Value,
        b: clif::Value,
        wanted: bool,
    ) -> clif::Value {
        fn turned<Code: CondCode>(code: Code, wanted: bool) -> Code {
            if wanted { code } else { code.complement() }
        }
        let ins = self.builder.ins();
        match comparison {
            Binary::Compare(condition) => ins.icmp(turned(codes(condition).0, wanted), a, b),
            Binary::FloatCompare(condition) => ins.fcmp(turned(codes(condition).1, wanted), a, b),
            _ => ins.fcmp(turned(FloatCC::OrderedNotEqual, wanted), a, b),
        }
    }
}

fn codes(condition: Condition) -> (IntCC, FloatCC) {
    match condition {
        Condition::Equal => (IntCC::Equal, FloatCC::Equal),
        Condition::NotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
        Condition::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
        Condition::LessEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        Condition::Below => (IntCC::UnsignedLessThan, FloatCC::LessThan),
    }
}
