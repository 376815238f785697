//! What `json` adds to the functions of `builtin`.

use crate::harness::{assert_fails, assert_prints};

#[test]
fn indenting_is_that_of_json_stringify() {
    let script = r#"print jsonEncode(jsonDecode('[[], {"a": [1, {}], "b": "x,"}]'), 1);"#;
    assert_prints(script, "[\n [],\n {\n  \"a\": [\n   1,\n   {}\n  ],\n  \"b\": \"x,\"\n }\n]");
    assert_prints("print jsonEncode(array('a/b</script>'), 0), jsonEncode(1, 2);", r#"["a/b<\/script>"] 1"#);
}

#[test]
fn what_would_change_is_an_error() {
    assert_fails(r#"jsonDecode('[\n"C:\\Users"]');"#, r"line 2, column 4: `\U` is no escape");
    assert_fails(r#"jsonDecode('[\n"' + strChar(0xE9) + '"]');"#, "line 2, column 2: the text is not UTF-8");
    assert_fails("jsonDecode(strEncode('[1]', 'utf-16le'));", "UTF-16");
    assert_fails("jsonEncode(strRepeat('a', 40) + strChar(0xE9));", "not UTF-8");
    assert_fails("m = {}; m[true] = 1; m['true'] = 2; jsonEncode(m);", "the same name");
    assert_prints(
        "m = {}; m[0.3] = 1; m[0.1 + 0.2] = 2; print jsonEncode(m);",
        r#"{"0.3":1,"0.30000000000000004":2}"#,
    );
}

#[test]
fn short_decimals_keep_their_digits() {
    let text = "[0.001,-2.5,100,10.01,999999999999.999,0.0001,0.30000000000000004,1e+20]";
    crate::harness::assert_prints(
        &format!("print jsonEncode(jsonDecode('{text}')), jsonEncode(100.0);"),
        &format!("{text} 100"),
    );
}
