//! Orders, equality and callbacks in `list`, and the assertions that build on them.

use proptest::prelude::*;
use zengl_vm::Limits;

use crate::harness::{assert_fails, assert_prints, new_vm, run, run_on, seeded, unlimited};

#[test]
fn a_map_stays_a_map() {
    let script = r#"m = jsonDecode('{"a": "x", "b": ""}'); print listMap(m, 'strLen'), listFilter(m, 'strLen'), listIndexOf(m, '');"#;
    assert_prints(script, "{'a': 1, 'b': 0} {'a': 'x'} b");
}

#[test]
fn a_callback_may_collect_and_change_the_array() {
    for (call, wanted) in [
        ("listMap(all, 'f')", "['a0!', 'a1!']"),
        ("listFilter(all, 'f')", "['a0', 'a1']"),
        ("listGroupBy(all, 'f')", "{'a0!': ['a0'], 'a1!': ['a1']}"),
        ("listSortBy(all, 'f', true)", "['a2', 'a1', 'a0']"),
        ("listReduce(all, 'f', 'b')", "b!!"),
        ("listMax(all, 'f')", "a1"),
    ] {
        let script = format!(
            "fun f(s, other) global all; listPop(all); return s + '!'; endfun for(i = 0; i < 3; i++) all[] = 'a' + i; endfor print {call};"
        );
        assert_eq!(
            run_on(new_vm(Limits { stress_collector: true, ..unlimited() }), &script).unwrap(),
            wanted
        );
    }
}

#[test]
fn a_bool_says_that_the_first_goes_first() {
    let script = "fun shorter(a, b) return strLen(a) < strLen(b); endfun print listSort(array('bb', 'aa', 'c', 'ab'), 'shorter');";
    assert_prints(script, "['c', 'bb', 'aa', 'ab']");
}

#[test]
fn keys_of_one_sort_are_of_one_kind() {
    assert_prints(
        r#"print listSort(jsonDecode('[[2, "a"], [1, "b", 0], [1, "b"], []]'));"#,
        "[[], [1, 'b'], [1, 'b', 0], [2, 'a']]",
    );
    assert_prints("print listSort(array(true, 0.5, null, -1));", "[-1, null, 0.5, true]");
    assert_prints("print listSort(array(9007199254740993, 9007199254740992.0, 1))[2];", "9007199254740993");
    assert_fails("listSort(array(1, '2'));", "have no order");
    assert_fails("listMax(array(1, sqrt(-1)));", "NaN");
    assert_fails("a = array(); a[0] = a; listSort(array(a, a));", "nested more than");
    assert_fails("listMin(array());", "no elements");
}

#[test]
fn sums_and_ranges_keep_integers_exact() {
    assert_prints(
        "print typeOf(listSum(array())), listSum(array(9007199254740993, 1)), listSum(array(1, 0.5));",
        "int 9007199254740994 1.5",
    );
    assert_fails("listSum(array(1, '2'));", "element 1 must be a number, but it is a string");
    assert_prints(
        "print listRange(3, 0), listRange(0, 3, -1), listRange(0, 9223372036854775807, 1 << 62);",
        "[] [] [0, 4611686018427387904]",
    );
    assert_fails("listRange(0, 1, 0);", "must not be 0");
}

#[test]
fn equality_is_deep_and_by_kind() {
    let equal = |left: &str, right: &str| {
        run(&format!("print listEqual(jsonDecode('{left}'), jsonDecode('{right}'));")).unwrap() == "1"
    };
    assert!(equal(r#"{"a": [1, null], "b": 2}"#, r#"{"b": 2.0, "a": [1, null]}"#));
    for (left, right) in [
        ("[]", "{}"),
        ("[0]", "[null]"),
        ("[1]", "[true]"),
        ("[1]", "[1, 2]"),
        (r#"{"a": null}"#, r#"{"b": null}"#),
    ] {
        assert!(!equal(left, right) && !equal(right, left), "{left} {right}");
    }
    assert_prints("a = array(); a[0] = a; b = array(); b[0] = array(b); print listEqual(a, b);", "1");
    assert_prints(
        "a = b = 1; for(i = 0; i < 99; i++) a = array(a, a); b = array(b, b); endfor print listEqual(a, b);",
        "1",
    );
}

#[test]
fn a_failed_assertion_says_where() {
    assert_fails(
        r#"assertEqual(jsonDecode('{"a": [1]}'), jsonDecode('{"a": [1, 2]}'));"#,
        "got {'a': [1]}, but wanted {'a': [1, 2]}\nat ['a', 1]: got nothing, but wanted 2",
    );
    assert_fails("assertEqual(0.1 + 0.2, 0.3);", "got 0.30000000000000004, but wanted 0.3");
    assert_fails("assert('');", "the value is ''");
    assert_fails(
        "fun fine() return 7; endfun assertThrows('fine');",
        "there was no error; the function gave 7",
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn sorting_by_any_kind_of_key_is_stable(
        keys in prop::collection::vec(-3..3_i32, 0..40),
        key in prop::sample::select(&["n", "n / 2", "'a long prefix ' + (n + 5)", "array(1, n)"][..]),
        is_reversed: bool,
    ) {
        let mut wanted: Vec<usize> = (0..keys.len()).collect();
        wanted.sort_by_key(|&index| if is_reversed { -keys[index] } else { keys[index] });
        let script = format!(
            "keys = jsonDecode('{keys:?}'); fun key(i) n = keys[i]; return {key}; endfun
            print listSortBy(listRange(0, bltCount(keys)), 'key', {is_reversed});"
        );
        prop_assert_eq!(run(&script).unwrap(), format!("{wanted:?}"));
    }
}
