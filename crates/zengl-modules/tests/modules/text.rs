//! Numbers, columns, encodings and compression.

use crate::harness::{assert_fails, assert_prints};

#[test]
fn only_a_whole_number_is_one() {
    for (arguments, wanted) in [
        ("''", "null"),
        ("' '", "null"),
        ("'1,204'", "null"),
        ("'0x10'", "null"),
        ("'-1e3'", "-1000"),
        ("'1,204.5', '.'", "1204.5"),
        ("'-1 204 000', ','", "-1204000"),
        ("',5', ','", "0.5"),
        ("'1.5', ','", "null"),
        ("'0.500', ','", "null"),
        ("'1,2.3', ','", "null"),
        ("2.5", "2.5"),
    ] {
        assert_prints(&format!("print show(toNumber({arguments}));"), wanted);
    }
}

#[test]
fn padding_counts_columns() {
    assert_prints(
        "print array(strPadLeft('é', 2), strPadRight('a', 4, '中'), strPadLeft('abc', -1), strPadLeft('', 3, '-='));",
        "[' é', 'a中 ', 'abc', '-=-']",
    );
    assert_fails("strPadLeft('a', 2, '');", "takes no room");
}

#[test]
fn case_and_words_leave_other_bytes_alone() {
    assert_prints(
        "print show(strLower('ΟΔΟΣ É' + strChar(255))), strWords('a\u{3000}b' + strChar(255));",
        r"'οδος é\xFF' ['a', 'b\xFF']",
    );
}

#[test]
fn encodings_lose_nothing_in_silence() {
    assert_prints(
        "for(label in array('gbk', 'utf-16be', 'shift_jis')) printf(strDecode(strEncode('中a', label), label)); endfor",
        "中a中a中a",
    );
    assert_fails("strEncode('中', 'latin1');", "has no `中`");
    assert_fails("strDecode('\\n' + strChar(0xD6), 'gbk');", "line 2 is not valid GBK");
    assert_fails("strDecode('', 'klingon');", "`klingon` is not an encoding");
}

#[test]
fn damaged_archives_are_errors() {
    assert_prints("print gunzip(gzip('a') + gzip('b'));", "ab");
    for call in [
        "gunzip('')",
        "gunzip('plain text here')",
        "gunzip(strSub(gzip(s), 0, 30))",
        "inflate(strSub(deflate(s), 0, 20))",
    ] {
        assert_fails(&format!("s = strJoin(listRange(0, 999), ' '); {call};"), "is not valid");
    }
}
