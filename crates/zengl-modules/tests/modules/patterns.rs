//! Corners of `pcre` in which the engines beneath it differ from PCRE.

use proptest::prelude::*;

use crate::harness::{assert_fails, call_on_text, new_vm, run, seeded, unlimited};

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
        (r"[\d-z]+", "1-z a", "", "<1-z> a"),
        (r"[^\W\d]+", "ab1 _", "", "<ab>1 <_>"),
        ("[^k]", "kK-", "i", "kK<->"),
        ("k", "K\u{212a}", "iu", "<K>\u{212a}"),
        ("a{,2}|x{", "a{,2} x{", "", "<a{,2}> <x{>"),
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
        (r"\b+a(?=)", "a", "u", "<a>"),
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
    for pattern in ["(", ")", "[a", "*a", "a**", r"\", "[z-a]", r"\y", r"\2", "(?R)", r"\x{100}", "a{3,2}"] {
        assert!(replace(pattern, "a", "").expect_err(pattern).message().contains("bad pattern"), "{pattern}");
    }
    assert!(replace(&("(".repeat(50_000) + &")".repeat(50_000)), "a", "").is_err());
    assert_fails("pcreMatch('a', strChar(255), &m, 'u');", "not valid UTF-8");
}

#[test]
fn exponential_patterns_end() {
    assert_eq!(run("print pcreMatch('^(a+)+$', strRepeat('a', 5000) + 'b', &m);").unwrap(), "0");
    let outcome = run(r"print pcreMatch('^(a|aa)+\1b(?!x)c$', strRepeat('a', 200) + 'bxc', &m);");
    assert!(outcome.map_or_else(|fault| fault.message().contains("backtracks"), |output| output == "0"));
}

proptest! {
    #![proptest_config(seeded(400))]

    /// A lookahead that always holds moves a pattern from the automata to the backtracker.
    #[test]
    fn both_engines_agree(
        pattern in r"((\^|\$|\\b)|([ab.]|\\n|\\s|\[\^a\]|\(a\|ab\))(\*|\+\?|\?)?){1,4}",
        subject in "[ab \n]{0,6}",
        flags in "m?s?u?",
    ) {
        let forced = format!(r"(?!\x01){pattern}");
        prop_assert_eq!(replace(&pattern, &subject, &flags).unwrap(), replace(&forced, &subject, &flags).unwrap());
    }

    /// Most of these skip the automata when the match is near.
    #[test]
    fn direct_matches_agree_with_the_backtracker(
        pattern in concat!(
            r"\^?((a|b|-|[.]|\\d|\\w|\[\^a\]|\[ab\]|\((ab\|b|a\|ab|1-\|-1|a\+b|\\w-\?|\(a\)\|b)\))",
            r"(\*|\+|\?|\*\?|\+\?|\{2\}|\{1,2\})?|\((a|[.]|\\d|\\w)[*+]\??\)|é|\\b){1,4}\$?"
        ),
        subject in "( {150,170})?[ab1 é-]{0,10}",
        flags in "i?u?",
    ) {
        let vm = &mut new_vm(unlimited());
        let mut replace = |pattern: &str| {
            call_on_text(vm, "pcreReplace", &[pattern, "<{0}|{1}|{2}>", &subject, &flags]).unwrap()
        };
        prop_assert_eq!(replace(&pattern), replace(&format!(r"(?!\x01){pattern}")));
    }
}
