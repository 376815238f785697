//! The module `time`.

use crate::harness::{assert_fails, assert_prints};

#[test]
fn the_standard_forms_need_no_format() {
    for (text, seconds) in [
        ("2024-03-05T07:08:09Z", 1_709_622_489_i64),
        ("2024-03-05t08:08:09.999+01:00", 1_709_622_489),
        (" 2024-03-05 15:08:09\n", 1_709_622_489),
        ("2024-03-05 15:08", 1_709_622_480),
        ("2024-03-05", 1_709_568_000),
        ("Tue, 5 Mar 2024 07:08:09 GMT", 1_709_622_489),
        ("5 Mar 2024 02:08:09 -0500", 1_709_622_489),
        ("1969-12-31T23:59:59.5Z", -1),
        ("9999-12-31T23:59:59Z", 253_402_300_799),
    ] {
        assert_prints(&format!("print timeParse({text:?}, null, 'Asia/Shanghai');"), &seconds.to_string());
    }
    assert_fails("timeParse('03/05/2024');", "'03/05/2024' as a time: give a format");
    assert_fails("timeParse('2023-02-29');", "cannot read '2023-02-29'");
}

#[test]
fn what_a_format_writes_it_reads() {
    for format in
        ["%c", "%F %T %z", "%s", "%-d/%-m/%y %r", "%d/%b/%Y:%X %z", "%Y %j %T", "%A %e %B %EY %T", "%F %T %Z"]
    {
        let script =
            format!("print timeParse(timeFormat(1709622489, '{format}', 'CET'), '{format}', 'CET');");
        assert_prints(&script, "1709622489");
    }
    assert_prints("print timeParse('2024-03 +01:00', '%Y-%m %z');", "1709247600");
    assert_fails("timeParse('5 Mar', '%d %b');", "year");
    assert_fails("timeParse('2024-03-05 x', '%F');", "with the format '%F'");
}

#[test]
fn summer_time_skips_forward_and_repeats_the_first() {
    let paris = |expression: &str| {
        format!("bltSetTimeZone('Europe/Paris'); print timeFormat({expression}, '%F %R %z');")
    };
    assert_prints(&paris("timeParse('2024-03-31 02:30')"), "2024-03-31 03:30 +0200");
    assert_prints(&paris("timeParse('2024-10-27 02:30')"), "2024-10-27 02:30 +0200");
    assert_prints(&paris("timeMake(timeParts(1711848600))"), "2024-03-31 03:30 +0200");
    let add = |span: &str| paris(&format!("timeAdd(timeParse('2024-03-30 12:00'), jsonDecode('{span}'))"));
    assert_prints(&add(r#"{"days": 1}"#), "2024-03-31 12:00 +0200");
    assert_prints(&add(r#"{"hours": 24}"#), "2024-03-31 13:00 +0200");
    assert_prints(
        &add(r#"{"years": -1, "months": -1, "weeks": 1, "minutes": -1}"#),
        "2023-03-07 11:59 +0100",
    );
    assert_fails(&add(r#"{"day": 1}"#), "'day' is unknown in `span`");
    assert_fails(&add(r#"{"years": 9223372036854775807}"#), "no such time");
}

#[test]
fn zones_and_years_have_their_bounds() {
    assert_prints(
        "print timeFormat(1720000000, '%H %Z', 'CET-1CEST'), timeFormat(0, '%R', '-03:30');",
        "11 CEST 20:30",
    );
    assert_prints("print timeFormat(253402300799, '%F %T', 'UTC');", "9999-12-31 23:59:59");
    assert_fails("timeFormat(253402300800, '%F', 'UTC');", "outside the years");
    assert_fails("timeFormat(missing, '%F');", "it is null");
    assert_fails("timeParts(0, 'Mars/Olympus');", "not a time zone");
    assert_fails(r#"timeMake(jsonDecode('{"year": 2023, "month": 2, "day": 29}'));"#, "no such time");
}
