//! What `pcre` adds to PCRE2: flags, iteration, groups and limits.

use proptest::prelude::*;
use zengl_vm::Limits;

use crate::harness::{assert_fails, assert_prints, call_on_text, new_vm, run, seeded, unlimited};

fn replace(pattern: &str, subject: &str, flags: &str) -> zengl_vm::Result<String> {
    call_on_text(&mut new_vm(unlimited()), "pcreReplace", &[pattern, "<{0}>", subject, flags])
}

#[test]
fn syntax_has_its_perl_meaning() {
    for (pattern, subject, flags, expected) in [
        ("^", "a\nb\n", "m", "<>a\n<>b\n"),
        ("a$", "a\na\n", "", "a\n<a>\n"),
        ("$", "a\n", "", "a<>\n<>"),
        ("[a&&b]+", "a&b", "", "<a&b>"),
        ("[[a]+", "[a]", "", "<[a>]"),
        ("[]a]+", "a]", "", "<a]>"),
        (r"[^\W\d]+", "ab1 _", "", "<ab>1 <_>"),
        ("[^k]", "kK-", "i", "kK<->"),
        ("k", "K\u{212a}", "iu", "<K><\u{212a}>"),
        ("a*", "baac", "", "<>b<aa><>c<>"),
        ("|a", "a", "", "<><a><>"),
        (r"\((?:[^()]|(?R))*\)", "f((a)b)", "", "f<((a)b)>"),
        ("\u{8}a[\u{8}]", "ba\u{8} a\u{8}", "", "ba\u{8} <a\u{8}>"),
        ("a b # c", "ab", "x", "<ab>"),
        ("a+", "aa", "U", "<a><a>"),
        ("a", "aaba", "Ag", "<a><a>ba"),
        ("a$", "a\n", "D", "a\n"),
        (r"\w", "éa", "u", "é<a>"),
        (r"\<a\>", "<a>", "", "<<a>>"),
        (r"\Q.*\E+", "a.**", "", "a<.**>"),
        ("(?x) a + # many\n b", "aab", "", "<aab>"),
        ("(a(?i)b)c", "aBC aBc", "", "aBC <aBc>"),
        (r"(?<q>['x])a\k<q>", "'ax 'a'", "", "'ax <'a'>"),
        (r"(a)\1", "aA", "i", "<aA>"),
        (r"(a)\1", "aA", "iu", "<aA>"),
        (r"\bb(?=\b)", "éb ab", "u", "é<b> ab"),
        (r"\p{Han}+", "a汉字b", "u", "a<汉字>b"),
        (r"(?<=价)\xe6[\x80-\xff]{2}", "价格", "", "价<格>"),
        (r"(?<=a)[^\x00-\x7f]", "a中b", "u", "a<中>b"),
        ("a(?:$)?", "x\na\n", "", "x\n<a>\n"),
        ("(?=a)?a", "ba", "", "b<a>"),
        (r"^[\p{L}\p{N}]{1,255}$", "é1", "u", "<é1>"),
        (r"\101\0", "A\0", "", "<A\0>"),
    ] {
        assert_eq!(replace(pattern, subject, flags).expect(pattern), expected, "{pattern}");
    }
}

#[test]
fn a_group_that_is_repeated_no_times_keeps_its_number() {
    let script = r"for(pair in array(array('(a){0}(b)$', 'x\nb\n'), array('(a){0}(b)$', 'b'), array('((a)c){0,0}?(b)(?=c)', 'bc')))
        n = pcreMatch(pair[0], pair[1], &m); printf(n, m[1], m[n - 1]); endfor";
    assert_eq!(run(script).unwrap(), "3b3b4b");
}

#[test]
fn bad_patterns_are_errors() {
    for pattern in ["(", ")", "[a", "*a", "a**", r"\", "[z-a]", r"\y", r"\2", r"\x{100}", "a{3,2}"] {
        assert!(replace(pattern, "a", "").expect_err(pattern).message().contains("bad pattern"), "{pattern}");
    }
    assert!(replace(&("(".repeat(50_000) + &")".repeat(50_000)), "a", "").is_err());
    assert_fails("pcreMatch('a', strChar(255), &m, 'u');", "not valid UTF-8");
}

#[test]
fn endless_backtracking_is_an_error() {
    assert_fails("pcreMatch('^(a+)+$', strRepeat('a', 5000) + 'b', &m);", "backtracks too much");
}

#[test]
fn a_repeated_group_matches_ten_megabytes() {
    assert_prints(r"print pcreFind('(.|\n)*', strRepeat('abcd\n', 2000000))['end'];", "10000000");
}

#[test]
fn flags_are_checked() {
    assert_fails("pcreMatch('a', 'a', &m, 'I');", "`I` is not a flag");
}

#[test]
fn named_groups_are_keys() {
    assert_prints(
        r"print pcreFind('(?<y>\d+)-(x)?(?<d>\d)', '24-3')['groups'];",
        "{0: '24-3', 'y': '24', 2: null, 'd': '3'}",
    );
    assert_prints(r"pcreMatchAll('(?<n>\d)', '1 2', &m); print m['n'];", "['1', '2']");
    assert_prints("pcreMatch('(?<v>a)|(?<v>b)', 'b', &m); print m['v'];", "b");
}

#[test]
fn a_search_starts_where_it_is_told() {
    assert_prints(
        "print pcreFind('(?<=a)a', 'aa', 1)['start'], show(pcreFind('', 'a', 2)), pcreFind('a', 'aa', -1)['start'];",
        "1 null 1",
    );
    assert_fails("pcreFind('.', 'é', 1, 'u');", "inside a character");
    assert_fails(
        "s = strRepeat('é', 999); pcreFind('.', s, 0, 'u'); pcreFind('.', strSub(s, 1), 0, 'u');",
        "not valid UTF-8",
    );
    // This would take hours if each search checked the whole subject.
    let script = "s = strRepeat('é', 500000); for(at = 0; m = pcreFind('.', s, at, 'u'); at = m['end']) n++; endfor print n;";
    assert_prints(script, "500000");
}

#[test]
fn splitting_keeps_empty_pieces_but_makes_none() {
    assert_prints(
        "print pcreSplit(',', ',a,'), pcreSplit('', 'é中', 'u'), pcreSplit(' *', 'a bc'), pcreSplit(',', '');",
        "['', 'a', ''] ['é', '中'] ['a', 'b', 'c'] ['']",
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_quoted_text_matches_itself(text in r"[ -~\x00-\x1fé]{1,12}", flags in "x?u?") {
        let quoted = call_on_text(&mut new_vm(unlimited()), "pcreQuote", &[&text]).unwrap();
        prop_assert_eq!(replace(&quoted, &text, &flags).unwrap(), format!("<{text}>"));
    }

    #[test]
    fn a_time_limit_changes_no_result(
        pattern in r"((\^|\$|\\b)|([ab.]|\\n|\\s|\[\^a\]|\(a\|ab\))(\*|\+\?|\?)?){1,4}",
        subject in "[ab \n]{0,6}( {600})?",
    ) {
        let vm = &mut new_vm(Limits { timeout: Some(std::time::Duration::MAX), ..unlimited() });
        prop_assert_eq!(call_on_text(vm, "pcreReplace", &[&pattern, "<{0}>", &subject]).unwrap(), replace(&pattern, &subject, "").unwrap());
    }
}
