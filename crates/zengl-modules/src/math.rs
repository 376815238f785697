//! The module `math`.

use std::cmp::Ordering;

use zengl_vm::module::{Argument, Number, Rest, Value};
use zengl_vm::semantics::number::{power, truncate_exactly};
use zengl_vm::{Module, Result, fault, module, module_functions};

pub const MODULE: Module = module!(
    "math",
    "Roots, powers, angles and rounding.

`x` and `y` are integers or floats. A function that C also has gives a float; outside its domain that is NaN
or an infinity, not an error.",
    [FUNCTIONS]
);

module_functions! {
    extra_arguments: Refused;

    /// The square root.
    /// ```zengl
    /// print sqrt(2.25); // 1.5
    /// ```
    "sqrt" [Reads, Sqrt] => fn(_, x: f64) -> f64 { x.sqrt() }

    /// e to the power `x`.
    /// ```zengl
    /// print exp(0); // 1
    /// ```
    "exp" [Reads, Exp] => fn(_, x: f64) -> f64 { x.exp() }

    /// The natural logarithm.
    /// ```zengl
    /// print log(1); // 0
    /// ```
    "log" [Reads, Log] => fn(_, x: f64) -> f64 { x.ln() }

    /// The logarithm to base 2.
    /// ```zengl
    /// print log2(1024); // 10
    /// ```
    "log2" [Reads] => fn(_, x: f64) -> f64 { x.log2() }

    /// The logarithm to base 10.
    /// ```zengl
    /// print log10(1000); // 3
    /// ```
    "log10" [Reads] => fn(_, x: f64) -> f64 { x.log10() }

    /// The sine of `x` radians.
    /// ```zengl
    /// print sin(pi() / 2); // 1
    /// ```
    "sin" [Reads, Sin] => fn(_, x: f64) -> f64 { x.sin() }

    /// The cosine of `x` radians.
    /// ```zengl
    /// print cos(pi()); // -1
    /// ```
    "cos" [Reads, Cos] => fn(_, x: f64) -> f64 { x.cos() }

    /// The tangent of `x` radians.
    /// ```zengl
    /// print tan(0); // 0
    /// ```
    "tan" [Reads, Tan] => fn(_, x: f64) -> f64 { x.tan() }

    /// The arc sine, in radians.
    /// ```zengl
    /// print asin(1) * 2; // 3.141592653589793
    /// ```
    "asin" [Reads, Asin] => fn(_, x: f64) -> f64 { x.asin() }

    /// The arc cosine, in radians.
    /// ```zengl
    /// print acos(1); // 0
    /// ```
    "acos" [Reads, Acos] => fn(_, x: f64) -> f64 { x.acos() }

    /// The arc tangent, in radians.
    /// ```zengl
    /// print atan(1) * 4; // 3.141592653589793
    /// ```
    "atan" [Reads, Atan] => fn(_, x: f64) -> f64 { x.atan() }

    /// `x` to the power `y`.
    /// ```zengl
    /// print pow(2, 10); // 1024
    /// ```
    "pow" [Reads, Pow] => fn(_, x: f64, y: f64) -> f64 { power(x, y) }

    /// The angle of the point (`x`, `y`), from -pi to pi.
    /// ```zengl
    /// print atan2(0, -1); // 3.141592653589793
    /// ```
    "atan2" [Reads] => fn(_, y: f64, x: f64) -> f64 { y.atan2(x) }

    /// The distance of the point (`x`, `y`) from the origin.
    /// ```zengl
    /// print hypot(3, 4); // 5
    /// ```
    "hypot" [Reads, Hypot] => fn(_, x: f64, y: f64) -> f64 { x.hypot(y) }

    /// The remainder of `x / y`, with the sign of `x`.
    /// ```zengl
    /// print fmod(7.5, 2); // 1.5
    /// ```
    "fmod" [Reads] => fn(_, x: f64, y: f64) -> f64 { x % y }

    /// The integer at or below `x`. NaN and floats beyond 64 bits come back as they are.
    /// ```zengl
    /// print floor(-2.5); // -3
    /// ```
    "floor" [Reads, Floor] => fn(_, x: Number) -> Value { to_integer(x, f64::floor) }

    /// The integer at or above `x`; otherwise as `floor`.
    /// ```zengl
    /// print ceil(2.1); // 3
    /// ```
    "ceil" [Reads, Ceil] => fn(_, x: Number) -> Value { to_integer(x, f64::ceil) }

    /// `x` without its fraction; otherwise as `floor`.
    /// ```zengl
    /// print trunc(-2.9); // -2
    /// ```
    "trunc" [Reads, Trunc] => fn(_, x: Number) -> Value { to_integer(x, f64::trunc) }

    /// The nearest integer, with halves away from zero; otherwise as `floor`.
    /// ```zengl
    /// print round(2.5); // 3
    /// ```
    "round" [Reads, Round] => fn(_, x: Number) -> Value { to_integer(x, round) }

    /// `x` without its sign, and of the same type. The smallest integer stays as it is.
    /// ```zengl
    /// print abs(-7); // 7
    /// ```
    "abs" [Reads, Abs] => fn(_, x: Number) -> Value {
        x.0.as_float().map_or(Value::int((x.0.bits() as i64).wrapping_abs()), |x| x.abs().into())
    }

    /// The least argument, with its type; the first of equals; NaN if any is NaN.
    /// ```zengl
    /// print min(3, 1.5, 2); // 1.5
    /// ```
    "min" [Reads, Min] => fn(_, x: Rest<1>) -> Result<Value> { extreme(x.0, Ordering::Less) }

    /// The greatest argument; otherwise as `min`.
    /// ```zengl
    /// print max(3, 1.5, 2); // 3
    /// ```
    "max" [Reads, Max] => fn(_, x: Rest<1>) -> Result<Value> { extreme(x.0, Ordering::Greater) }

    /// The integer quotient, rounded towards zero. A zero divisor is an error.
    /// ```zengl
    /// print intdiv(-7, 2); // -3
    /// ```
    "intdiv" [Reads, IntDivide] => fn(_, n1: i64, n2: i64) -> Result<i64> {
        if n2 == 0 { Err(fault!("division by zero")) } else { Ok(n1.wrapping_div(n2)) }
    }

    /// Whether `x` is NaN.
    /// ```zengl
    /// print isNan(sqrt(-1)); // 1
    /// ```
    "isNan" [Reads] => fn(_, x: f64) -> bool { x.is_nan() }

    /// Whether `x` is an infinity of either sign.
    /// ```zengl
    /// print isInf(log(0)); // 1
    /// ```
    "isInf" [Reads] => fn(_, x: f64) -> bool { x.is_infinite() }

    /// The ratio of a circle's circumference to its diameter.
    /// ```zengl
    /// print pi(); // 3.141592653589793
    /// ```
    "pi" [Reads] => fn(_) -> f64 { std::f64::consts::PI }
}

fn to_integer<'v>(Number(x): Number<'v>, round: fn(f64) -> f64) -> Value<'v> {
    x.as_float().and_then(|x| truncate_exactly(round(x))).map_or(x, Value::int)
}

fn extreme<'v>(arguments: &[Value<'v>], wanted: Ordering) -> Result<Value<'v>> {
    let mut best = Number::check(arguments[0], "x")?.0;
    for &argument in &arguments[1..] {
        let Number(x) = Number::check(argument, "x")?;
        if x.as_float().is_some_and(f64::is_nan) || x.compare(best)? == Some(wanted) {
            best = x;
        }
    }
    Ok(best)
}

/// As `f64::round`, which with MinGW's library takes the float just below a half to 1.
fn round(x: f64) -> f64 {
    (x + 0.5_f64.next_down().copysign(x)).trunc()
}
