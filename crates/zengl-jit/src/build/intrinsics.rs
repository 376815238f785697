//! The module functions whose common cases are done inline.

use zengl_vm::code::{Events, Op, TagSet};
use zengl_vm::native::{helpers, offsets};
use zengl_vm::native_abi;
use zengl_vm::{Intrinsic, Tag};

use super::Builder;
use super::emit::Otherwise;
use super::state::Val;
use crate::ir::{Binary, Callee, Condition, Memory, Type, Unary, V, Width};

/// `listPop` gives up empty storage only at lengths that are multiples of this.
const SHRINK_INTERVAL: i64 = 1 << 10;

macro_rules! float_function {
    ($method:ident($($x:ident),*)) => { float_function!($method = f64::$method, $($x),*) };
    ($name:ident = $function:path, $($x:ident),*) => {{
        native_abi! {
            fn run($($x: f64),*) -> f64 {
                $function($($x),*)
            }
        }
        Callee::Helper(stringify!($name), run as *const () as usize)
    }};
}

impl Builder<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Val], capacity: u8) -> Option<Val> {
        let mut profiled = self.profile().operands;
        match intrinsic {
            Intrinsic::NewArray => return self.new_list(arguments, capacity),
            Intrinsic::CallC(number) => return self.call_c(number, arguments),
            // The profile of a dynamic call starts with its subject, and has no events for these.
            Intrinsic::Iterate | Intrinsic::Count | Intrinsic::Push | Intrinsic::Pop
                if matches!(self.op(), Op::CallDynamic { .. }) =>
            {
                return None;
            }
            Intrinsic::Iterate => return self.iterate_by_call(arguments),
            _ if !self.may_speculate() || arguments.len() > 3 => return None,
            _ => {}
        }
        if let Op::CallDynamic { .. } = self.op() {
            profiled = self.profiled_arguments(self.argument_count() - arguments.len());
        }
        let narrowed = arguments
            .iter()
            .zip(profiled)
            .map(|(&argument, profiled)| self.speculate(argument, profiled, TagSet::PLAIN));
        let mut arguments: Vec<Val> = narrowed.collect::<Option<_>>()?;
        if !matches!(intrinsic, Intrinsic::KindName | Intrinsic::Push | Intrinsic::HasKey) {
            arguments.iter_mut().for_each(|argument| *argument = self.int_or_float(*argument));
        }
        let kinds: Vec<Option<Tag>> =
            arguments.iter().map(|&argument| self.kinds(argument).single()).collect();
        let result = match (intrinsic, &kinds[..]) {
            (Intrinsic::Count | Intrinsic::StringLength, [Some(Tag::Str)]) => {
                let string = self.bits_of(arguments[0]);
                self.string_length(string)
            }
            (Intrinsic::HasKey, [_, _]) => return self.has_key(arguments[0], arguments[1]),
            (Intrinsic::StartsWith, [Some(Tag::Str), _]) => {
                return self.starts_with(arguments[0], arguments[1]);
            }
            (Intrinsic::KindName, [_]) => return self.kind_name(arguments[0]),
            (Intrinsic::Substring, [Some(Tag::Str), Some(Tag::Int), Some(Tag::Int)]) => {
                let operands = [0, 1, 2].map(|at| self.bits_of(arguments[at]));
                return Some(self.substring(operands));
            }
            (Intrinsic::Character, [Some(Tag::Int)]) => {
                let byte = self.bits_of(arguments[0]);
                return self.character(byte);
            }
            (Intrinsic::Count, [_]) if self.kinds(arguments[0]).within(TagSet::TABLES) => {
                self.count(arguments[0])
            }
            (Intrinsic::StringByte, [Some(Tag::Str), Some(Tag::Int)]) => {
                let [string, offset] = [0, 1].map(|at| self.bits_of(arguments[at]));
                self.string_byte(string, offset)
            }
            (Intrinsic::Push, [Some(Tag::Array), _])
                if !self.profile().events.any(Events::HOLE | Events::SPARSE) =>
            {
                let (array, value) = (self.bits_of(arguments[0]), self.materialize(arguments[1]));
                self.guard_no_holes(array);
                let len = self.length(array);
                self.extend(array, len, value);
                self.binary_with(Binary::Add, len, 1)
            }
            (Intrinsic::Pop, [Some(Tag::Array)])
                if !self.profile().events.any(Events::HOLE | Events::KEYS | Events::SPARSE) =>
            {
                return Some(self.pop(arguments[0]));
            }
            (Intrinsic::IntDivide, [Some(Tag::Int), Some(Tag::Int)]) => {
                let [a, b] = [0, 1].map(|side| self.bits_of(arguments[side]));
                // The processor's division traps on 0, and on the one quotient by -1 that overflows.
                let shifted = self.binary_with(Binary::Add, b, 1);
                let one = self.int(1);
                let is_usable = self.test(one, Condition::Below, shifted);
                let guard = self.guard(is_usable);
                let b = self.checked(b, guard);
                self.divide_integers([Binary::Div, Binary::NaturalDiv], a, b)
            }
            _ if arguments.iter().all(|&argument| self.kinds(argument).within(TagSet::NUMBER)) => {
                return self.on_numbers(intrinsic, &arguments);
            }
            _ => return None,
        };
        Some(Val::Typed(Tag::Int, result))
    }

    fn on_numbers(&mut self, intrinsic: Intrinsic, numbers: &[Val]) -> Option<Val> {
        let floats: Vec<V> = numbers.iter().map(|&number| self.float_of(number)).collect();
        let is_square = floats.get(1).and_then(|&y| self.graph.known(y)) == Some(2.0_f64.to_bits());
        let mut call = |function| self.call_pure(function, &floats, Type::Float, Memory::NONE);
        let result = match (intrinsic, numbers) {
            (Intrinsic::Sin, [_]) => call(float_function!(sin(x))),
            (Intrinsic::Cos, [_]) => call(float_function!(cos(x))),
            (Intrinsic::Tan, [_]) => call(float_function!(tan(x))),
            (Intrinsic::Asin, [_]) => call(float_function!(asin(x))),
            (Intrinsic::Acos, [_]) => call(float_function!(acos(x))),
            (Intrinsic::Atan, [_]) => call(float_function!(atan(x))),
            (Intrinsic::Hypot, [_, _]) => call(float_function!(hypot(x, y))),
            (Intrinsic::Min | Intrinsic::Max, &[a, b, c]) => {
                let first = self.on_numbers(intrinsic, &[a, b])?;
                return self.on_numbers(intrinsic, &[first, c]);
            }
            (Intrinsic::Exp, [_]) => call(float_function!(exp(x))),
            (Intrinsic::Log, [_]) => call(float_function!(ln(x))),
            (Intrinsic::Pow, [_, _]) if is_square => self.binary(Binary::FloatMul, floats[0], floats[0]),
            (Intrinsic::Pow, [_, _]) => {
                call(float_function!(power = zengl_vm::semantics::number::power, x, y))
            }
            (Intrinsic::Sqrt, [_]) => self.unary(Unary::Sqrt, floats[0]),
            (Intrinsic::ToFloat, [_]) => floats[0],
            (Intrinsic::Abs, &[Val::Typed(Tag::Float, x)]) => self.unary(Unary::Abs, x),
            (Intrinsic::Min | Intrinsic::Max, &[Val::Typed(Tag::Float, x), Val::Typed(Tag::Float, y)]) => {
                let is_number = self.binary(Binary::FloatCompare(Condition::Equal), y, y);
                self.guard(is_number);
                self.extreme(intrinsic, Binary::FloatCompare(Condition::Less), x, y)
            }
            _ if let Some(n) = self.integer_result(intrinsic, numbers) => {
                return Some(Val::Typed(Tag::Int, n));
            }
            _ => return self.on_mixed_numbers(intrinsic, numbers),
        };
        Some(Val::Typed(Tag::Float, result))
    }

    fn on_mixed_numbers(&mut self, intrinsic: Intrinsic, numbers: &[Val]) -> Option<Val> {
        match (intrinsic, numbers) {
            (Intrinsic::Min | Intrinsic::Max, &[a, b]) => {
                let second = self.float_of(b);
                let is_number = self.binary(Binary::FloatCompare(Condition::Equal), second, second);
                self.guard(is_number);
                let (low, high) = if intrinsic == Intrinsic::Min { (b, a) } else { (a, b) };
                let second_wins = self.compare_numbers(Condition::Less, low, high);
                Some(self.choose(second_wins, Otherwise::Often, |_| b, |_| a))
            }
            (
                Intrinsic::Abs | Intrinsic::Floor | Intrinsic::Ceil | Intrinsic::Trunc | Intrinsic::Round,
                &[number @ Val::Tagged { bits, .. }],
            ) => {
                let (is_float, float) =
                    (self.has_kind(number, Tag::Float), self.unary(Unary::BitsToFloat, bits));
                let on = |number| {
                    move |this: &mut Self| {
                        this.on_numbers(intrinsic, &[number]).expect("it takes either kind")
                    }
                };
                Some(self.choose(
                    is_float,
                    Otherwise::Often,
                    on(Val::Typed(Tag::Float, float)),
                    on(Val::Typed(Tag::Int, bits)),
                ))
            }
            _ => None,
        }
    }

    fn integer_result(&mut self, intrinsic: Intrinsic, numbers: &[Val]) -> Option<V> {
        Some(match (intrinsic, numbers) {
            (Intrinsic::ToInt | Intrinsic::Floor | Intrinsic::Trunc, &[Val::Typed(Tag::Float, x)])
                if let Some(n) = self.whole_quotient(x) =>
            {
                n
            }
            (Intrinsic::ToInt, &[number]) => self.truncate(number),
            (
                Intrinsic::Floor | Intrinsic::Ceil | Intrinsic::Trunc | Intrinsic::Round,
                &[Val::Typed(Tag::Int, n)],
            ) => n,
            (
                Intrinsic::Floor | Intrinsic::Ceil | Intrinsic::Trunc | Intrinsic::Round,
                &[Val::Typed(Tag::Float, x)],
            ) => {
                self.guard_fits_integer(x);
                let whole = match intrinsic {
                    Intrinsic::Floor => self.unary(Unary::Floor, x),
                    Intrinsic::Ceil => self.unary(Unary::Ceil, x),
                    Intrinsic::Round => {
                        // The float just below a half, with the sign of `x`, takes ties away from zero and nothing else up.
                        let bits = self.unary(Unary::FloatToBits, x);
                        let sign = self.binary_with(Binary::And, bits, i64::MIN);
                        let half = self.binary_with(Binary::Or, sign, 0.5_f64.next_down().to_bits() as i64);
                        let half = self.unary(Unary::BitsToFloat, half);
                        self.binary(Binary::FloatAdd, x, half)
                    }
                    _ => x,
                };
                self.unary(Unary::FloatToInt, whole)
            }
            (Intrinsic::Abs, &[Val::Typed(Tag::Int, n)]) => {
                let zero = self.int(0);
                let (is_negative, negated) =
                    (self.test(n, Condition::Less, zero), self.binary(Binary::Sub, zero, n));
                self.select(is_negative, negated, n)
            }
            (Intrinsic::Min | Intrinsic::Max, &[Val::Typed(Tag::Int, a), Val::Typed(Tag::Int, b)]) => {
                self.extreme(intrinsic, Binary::Compare(Condition::Less), a, b)
            }
            _ => return None,
        })
    }

    /// The least or the greatest; the first of equals.
    fn extreme(&mut self, intrinsic: Intrinsic, less: Binary, a: V, b: V) -> V {
        let second_wins =
            if intrinsic == Intrinsic::Min { self.binary(less, b, a) } else { self.binary(less, a, b) };
        self.select(second_wins, b, a)
    }

    fn kind_name(&mut self, value: Val) -> Option<Val> {
        let (tag, mut name) = (self.tag_of(value), None);
        for kind in self.kinds(value).iter() {
            let text = self.analyses.string(self.vm, kind.name())?;
            let (text, is_it) =
                (self.int(text.bits() as i64), self.test_with(tag, Condition::Equal, kind as i64));
            name = Some(name.map_or(text, |other| self.select(is_it, text, other)));
        }
        Some(Val::Typed(Tag::Str, name?))
    }

    fn count(&mut self, array: Val) -> V {
        if let Some(object) = self.state.virtual_of(array) {
            return self
                .word(object.parts.iter().filter(|&&slot| !self.kinds(slot).has(Tag::Vacant)).count());
        }
        let array = self.bits_of(array);
        let is_flagged = self.profile().events.any(Events::SPARSE) || self.profile().runs == 0;
        let row = if is_flagged { self.row(array) } else { array };
        let (len, mut holes) = (self.length(row), self.holes(row));
        if is_flagged {
            holes = self.binary_with(Binary::And, holes, (offsets::HAS_SHIFT_LOG - 1).into());
        } else if !self.profile().events.any(Events::HOLE) {
            self.guard_no_holes(array);
            return len;
        } else {
            let is_count = self.test_with(holes, Condition::Below, offsets::HAS_SHIFT_LOG.into());
            self.guard(is_count);
        }
        self.binary(Binary::Sub, len, holes)
    }

    fn pop(&mut self, array: Val) -> Val {
        let array = self.bits_of(array);
        self.guard_no_keys(array);
        self.guard_no_holes(array);
        let len = self.length(array);
        let last = self.binary_with(Binary::Sub, len, 1);
        let exists = self.test(last, Condition::Below, len);
        let guard = self.guard(exists);
        let slot = self.slot(array, last, guard);
        let value = self.read_slot(slot);
        self.store(Memory::SIZE, Width::U32, array, offsets::ARRAY_LEN, last);
        let beyond = self.binary_with(Binary::And, len, SHRINK_INTERVAL - 1);
        let is_between = self.test_with(beyond, Condition::NotEqual, 0);
        self.choose(
            is_between,
            Otherwise::AlmostNever,
            |_| value,
            |this| {
                // An array that shrinks frees more than it takes, so this needs no safepoint.
                let has_allocated = this.state.has_allocated;
                let outcome = this.call_helper(helpers::SHRINK, [array], Memory::SIZE | Memory::STORAGE);
                this.state.has_allocated = has_allocated;
                this.unless_failed(outcome, TagSet::NULL);
                value
            },
        )
    }
}
