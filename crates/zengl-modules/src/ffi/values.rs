//! Between the script's values and the bits of C's scalars.

use zengl_vm::module::{Argument, CType, CodePointer, Context, Value};
use zengl_vm::semantics::number::truncate_exactly;
use zengl_vm::{Fault, Result, fault};

/// The bits for a number, or for anything but a string or a place that can stand for a pointer.
#[inline(always)]
pub fn to_c(kind: CType, value: Value) -> Result<u64> {
    let whole = || {
        value.as_int().or_else(|| value.as_float().filter(|x| x.fract() == 0.0).and_then(truncate_exactly))
    };
    // An integer is extended to the whole register, which callees that Clang has compiled rely on.
    let fitting = || whole().map(|n| n as u64).filter(|&bits| normalized(kind, bits) == bits);
    let bits = match kind {
        CType::Signed { .. } | CType::Unsigned { .. } => fitting(),
        CType::Bool => whole().filter(|n| (0..=1).contains(n)).map(|n| n as u64),
        CType::Size => whole().and_then(|n| n.try_into().ok()),
        CType::Double => f64::accept(value).map(f64::to_bits),
        CType::Float => f64::accept(value)
            .filter(|&x| (x as f32).is_finite() || !x.is_finite())
            .map(|x| (x as f32).to_bits().into()),
        CType::Pointer { .. } => address(value)?.map(|address| address as u64),
    };
    bits.ok_or_else(|| misfit(kind, value))
}

/// Of a pointer, an address, a callback or null.
#[inline]
pub fn address(value: Value) -> Result<Option<usize>> {
    let callback = || Some(value.as_object()?.downcast_ref::<CodePointer>()?.address);
    value.as_pointer().map_or_else(
        || Ok(value.is_null().then_some(0).or_else(callback)),
        |pointer| pointer.address().map(Some),
    )
}

/// Text comes as an address too.
#[inline(always)]
pub fn from_c<'v>(cx: &mut Context<'v>, kind: CType, bits: u64) -> Result<Value<'v>> {
    Ok(match kind {
        CType::Signed { .. } | CType::Unsigned { .. } | CType::Size => {
            Value::int(normalized(kind, bits) as i64)
        }
        CType::Bool => (bits as u8 != 0).into(),
        CType::Float => Value::float(f32::from_bits(bits as u32).into()),
        CType::Double => Value::float(f64::from_bits(bits)),
        CType::Pointer { .. } => cx.new_address(bits as usize)?,
    })
}

/// An integer extended from its own width, above which a register holds anything.
#[inline(always)]
fn normalized(kind: CType, word: u64) -> u64 {
    match kind {
        CType::Signed { bits } => ((word << (64 - bits)) as i64 >> (64 - bits)) as u64,
        CType::Unsigned { bits } => word << (64 - bits) >> (64 - bits),
        _ => word,
    }
}

#[cold]
fn misfit(kind: CType, value: Value) -> Fault {
    let wanted = match kind {
        CType::Bool => "`bool`".to_owned(),
        CType::Signed { bits } => format!("`int{bits}_t`"),
        CType::Unsigned { bits } => format!("`uint{bits}_t`"),
        CType::Size => "`size_t`".to_owned(),
        CType::Float => "`float`".to_owned(),
        CType::Double => "`double`".to_owned(),
        CType::Pointer { .. } if value.as_str().is_some() => {
            return fault!(
                "a string cannot be passed here, since C may change or keep it; `memFromString` makes a copy"
            );
        }
        CType::Pointer { .. } if value.as_function().is_some() => {
            return fault!("a function cannot be passed as it is; `ffiCallback` makes a pointer to it");
        }
        CType::Pointer { .. } => {
            return fault!("{} is no pointer, address, callback or null", value.describe());
        }
    };
    match f64::accept(value) {
        Some(_) => fault!("{value:?} does not fit in {wanted}"),
        None => fault!("{} cannot be passed as {wanted}", value.describe()),
    }
}
