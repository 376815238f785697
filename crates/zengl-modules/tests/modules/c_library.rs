//! Random formats and inputs against glibc, less the differences that `docs/stdio.md` lists.

use std::ffi::CString;

use proptest::prelude::*;
use zengl_vm::module::{Outcome, Value};

use crate::harness::{bytes, call, cell, new_vm, seeded, text, unlimited, value};

fn ours(function: &str, format: &str, argument: impl for<'v> Outcome<'v>) -> String {
    let vm = &mut new_vm(unlimited());
    let [format, argument, zone] = [text(vm, format), value(vm, argument), text(vm, "")];
    call(vm, "bltSetTimeZone", &[&zone]).unwrap();
    let result = call(vm, function, &[&format, &argument]).unwrap();
    String::from_utf8(bytes(vm, &result)).unwrap()
}

macro_rules! theirs {
    ($format:expr, $argument:expr) => {{
        let (format, mut buffer) = (CString::new($format.as_str()).unwrap(), vec![0_u8; 2048]);
        // SAFETY: the size is that of the buffer, and the format takes one argument of this type.
        let length = unsafe { libc::snprintf(buffer.as_mut_ptr().cast(), 2048, format.as_ptr(), $argument) };
        String::from_utf8(buffer[..length as usize].to_vec()).unwrap()
    }};
}

fn floats() -> impl Strategy<Value = f64> {
    prop_oneof![
        any::<u64>().prop_map(f64::from_bits).prop_filter("glibc prints -nan", |x| !x.is_nan()),
        (-99_999..99_999, 0..9).prop_map(|(digits, shift)| f64::from(digits) / 10_f64.powi(shift)),
        (-9_999..9_999, -70..70).prop_map(|(digits, shift)| f64::from(digits) * 2_f64.powi(shift)),
        proptest::sample::select(&[0.0, -0.0, f64::INFINITY, f64::MAX, 5e-324, 1e-310, 9.9999995][..]),
    ]
}

/// A conversion, and input that is a whole item for it wherever the width cuts, or no item at all.
fn conversions() -> impl Strategy<Value = (String, String)> {
    let pair = |format: &'static str, input: &'static str| (format, input);
    prop_oneof![
        pair(" ?%[2-9]?l[du]", "[ \t\n]{0,2}[-+]?[0-9]{1,17};"),
        pair("%li", " ?-?(0x[0-9a-fA-F]{1,14}|0[0-9]{0,9}|[1-9][0-9]{0,9});"),
        pair("%l[xX]", " ?-?(0[xX])?[0-9a-fA-F]{1,16};"),
        pair("%[2-9]?lo", "[0-9]{1,12};"),
        pair(
            "%l[aefg]",
            " ?[-+]?([0-9]{1,25}(\\.[0-9]{0,25})?|\\.[0-9]{1,9})([eE](-?[0-9]{1,2}|-3[0-3][0-9]))?;"
        ),
        pair("%l[aefg]", "-?0x[0-9a-f]{1,18}(\\.[0-9a-f]{0,18})?(p(-?[0-9]{1,2}|-1[01][0-9]{2}))?;"),
        pair("%lf", "-?(inf|INF|Infinity|[xyz]);"),
        pair("%[1-9]?s", " {0,2}[a-z0-9]{1,8} "),
        pair("%[1-3]?c", "[ a-c]{3}"),
        pair("%[1-9]?\\[\\^?\\]?(a-f|[0-9]|x-z){1,3}-?\\]", "[-a-z0-9\\]]{0,6};"),
    ]
}

proptest! {
    #![proptest_config(seeded(6000))]

    #[test]
    fn dates_have_the_flags_of_glibc(
        format in "%[-_0^#]?([1-9]|12)?(E[cCxXyY]|O[deHImMSuUVwWy]|[aAbBcCdDegGhHIjklmMnpPrRStTuUVwWxXyY])|%[-_0]?[zF]",
        time in -30_000_000_000_i64..=253_402_300_799,
    ) {
        let (c_format, mut buffer) = (CString::new(format.as_str()).unwrap(), [0_u8; 128]);
        // SAFETY: zeros are a valid `tm`, and the size is that of the buffer.
        let length = unsafe {
            let mut parts = std::mem::zeroed();
            libc::strftime(buffer.as_mut_ptr().cast(), 128, c_format.as_ptr(), libc::gmtime_r(&time, &mut parts))
        };
        prop_assert_eq!(ours("bltDate", &format, time), str::from_utf8(&buffer[..length]).unwrap());
    }

    #[test]
    fn integers_print_as_in_c(
        format in "<%[-+ #0]{0,3}([1-9][0-9]?)?(\\.[0-9]{0,2})?l[diuoxX]%%",
        n in (any::<i64>(), 0..64_u32).prop_map(|(n, shift)| n >> shift),
    ) {
        prop_assert_eq!(ours("sprintf", &format, n), theirs!(format, n));
    }

    #[test]
    fn floats_print_as_in_c(format in "%[-+ #0]{0,3}([1-9][0-9]?)?(\\.[0-9]{0,2})?[aAeEfFgG]", x in floats()) {
        // When rounding carries `%#g` into the exponent form, glibc drops the zeros that C asks for.
        let expected = theirs!(format, x);
        prop_assume!(!(format.contains('#') && expected.to_lowercase().contains("1.e+")));
        prop_assert_eq!(ours("sprintf", &format, x), expected);
    }

    #[test]
    fn strings_print_as_in_c(format in "%-?([1-9][0-9]?)?(\\.[0-9]?)?s", word in "[ -~]{0,12}") {
        let c_word = CString::new(word.as_str()).unwrap();
        prop_assert_eq!(ours("sprintf", &format, word), theirs!(format, c_word.as_ptr()));
    }

    #[test]
    fn scans_agree_with_c(
        first in conversions(),
        between in "(%\\*c|;| ; |%\\*\\[; \\])",
        second in "%([1-5]?s|ld|c)",
        rest in " ?[a-c0-9]{0,3}",
    ) {
        let (format, input) = (format!("{}{between}{second}%ln", first.0), first.1 + &rest);
        let vm = &mut new_vm(unlimited());
        let cells = [(); 3].map(|()| cell(vm));
        let texts = [text(vm, &input), text(vm, &format)];
        let count = call(vm, "sscanf", &texts.iter().chain(&cells).collect::<Vec<_>>()).unwrap();
        let count: i64 = vm.inspect(|cx| count.get_as(cx).unwrap());

        let (c_input, c_format) = (CString::new(input).unwrap(), CString::new(format).unwrap());
        let mut targets = [[0_u64; 16]; 3];
        let [a, b, c] = targets.each_mut().map(|target| target.as_mut_ptr());
        // SAFETY: there are three conversions, and no item is longer than a target.
        let expected = unsafe { libc::sscanf(c_input.as_ptr(), c_format.as_ptr(), a, b, c) };
        prop_assert_eq!(count, i64::from(expected));
        for (cell, target) in cells.iter().zip(targets) {
            let (scanned, bits) = vm.inspect(|cx| {
                let value = cell.get(cx).and_then(Value::read).unwrap();
                (value.as_str().map(|text| text.bytes().to_vec()), value.bits())
            });
            if let Some(scanned) = scanned {
                let stored = target.iter().flat_map(|word| word.to_ne_bytes()).take_while(|&byte| byte != 0);
                prop_assert_eq!(scanned, stored.collect::<Vec<_>>());
            } else {
                prop_assert_eq!(bits, target[0]);
            }
        }
    }

    #[test]
    fn dates_agree_with_c(time in -30_000_000_000_i64..250_000_000_000, format in "%-?[aAbBcCdDeFgGhHIjklmMpPrRSTuUVwWxXyYz]") {
        prop_assume!(format != "%-z");
        let date = ours("bltDate", &format, time);
        let (c_format, mut buffer) = (CString::new(format).unwrap(), [0_u8; 64]);
        // SAFETY: zeros are a valid `tm`, and the size is that of the buffer.
        let length = unsafe {
            let mut parts = std::mem::zeroed();
            libc::strftime(buffer.as_mut_ptr().cast(), 64, c_format.as_ptr(), libc::gmtime_r(&time, &mut parts))
        };
        prop_assert_eq!(Ok(&*date), str::from_utf8(&buffer[..length]));
    }
}
