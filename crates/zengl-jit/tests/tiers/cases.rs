//! The conformance cases on every tier, with the collector running as often as it can; and the edges of
//! the limits, which native code must keep exactly.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use zengl_jit::Eagerness;
use zengl_vm::Limits;

use crate::tier::{FAST_TIERS, Tier, agreed, compile, run};

/// It allocates 100,000 times.
const TOO_LONG_UNDER_STRESS: &str = "modules/try_call.zl";

#[test]
fn conformance_on_the_stepper() {
    cases_pass_under_collector_stress(Tier::Stepper);
}

#[test]
fn conformance_on_the_interpreter() {
    cases_pass_under_collector_stress(Tier::Interpreter);
}

#[test]
fn conformance_with_native_code_when_warm() {
    cases_pass_under_collector_stress(Tier::Native(Eagerness::WhenWarm));
}

#[test]
fn conformance_with_native_code_always() {
    cases_pass_under_collector_stress(Tier::Native(Eagerness::Always));
}

fn cases_pass_under_collector_stress(tier: Tier) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance");
    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries(&root).filter(|path| path.is_dir()).flat_map(|area| entries(&area));
    let is_case =
        |path: &PathBuf| path.extension().is_some_and(|it| it == "zl") && path.with_extension("out").exists();
    let mut count = 0;
    for case in files.filter(is_case) {
        let fails_to_compile =
            fs::read(case.with_extension("err")).is_ok_and(|phase| phase.starts_with(b"compile"));
        let compiled = compile(&case, &fs::read_to_string(&case).unwrap());
        assert_eq!(compiled.is_err(), fails_to_compile, "{case:?}: {:?}", compiled.as_ref().err());
        let Ok(program) = compiled else { continue };
        let (input, expected) = (
            fs::read(case.with_extension("in")).unwrap_or_default(),
            fs::read(case.with_extension("out")).unwrap(),
        );
        // Here a case that needs files meets the sandbox, and must do so alike on every tier.
        let plain = run(&program, Tier::Stepper, &Limits::default(), &input);
        let needs_files = plain.ending.as_ref().is_some_and(|ending| ending.contains("sandbox"));
        assert!(needs_files || plain.output == expected, "{case:?} on the stepper");
        let stress_collector = !case.ends_with(TOO_LONG_UNDER_STRESS);
        let actual = run(&program, tier, &Limits { stress_collector, ..Limits::default() }, &input);
        assert!(actual.output == plain.output, "{case:?} on {tier:?}");
        assert_eq!(actual.ending, plain.ending, "{case:?} on {tier:?}");
        count += 1;
    }
    assert!(count > 180, "only {count} cases were found");
}

#[test]
fn the_depth_limit_is_exact_in_inlined_and_recursive_calls() {
    let text = "fun leaf(n) return n + 1; endfun
        fun down(n) if(n == 0) return leaf(0); endif return down(n - 1) + 1; endfun
        for(i = 0; i < 200; i++) print down(i); endfor";
    let (run, _) = agreed("depth.zl", text, &Limits { max_depth: Some(100), ..Limits::default() });
    assert!(run.output.ends_with(b"\n99\n"));
    assert!(run.ending.unwrap().contains("(101 calls)"));
}

#[test]
fn every_tier_stops_when_time_is_up() {
    let limits = Limits { timeout: Some(Duration::from_millis(50)), ..Limits::default() };
    let endless = [
        "while(1) endwhile",
        "for(i = 0; i != -1; i += 2) x = i * 3; endfor",
        "for(i = 0; i < 9999; i++) a[i] = 1; endfor for(i = 0; i < 9999; i++) if(a[i]) for(j = 0; j < 200000000; j++) x ^= j; endfor endif endfor",
        "a[0] = 1; for(i = 0; a[i & 0]; i++) endfor",
        "fun f(n) return n < 2 ? n : f(n - 1) + f(n - 2); endfun f(99);",
    ];
    for text in endless {
        let program = compile(Path::new("endless.zl"), text).unwrap();
        for tier in FAST_TIERS {
            assert!(
                run(&program, tier, &limits, b"").ending.unwrap().contains("time limit"),
                "{text} on {tier:?}"
            );
        }
    }
}

#[test]
fn a_kind_that_changes_late_is_learnt() {
    let text = "x = 1; for(i = 0; i < 500; i++) if(i == 300) x = 0.5; endif sum += x; endfor print sum;";
    let (run, log) = agreed("late.zl", text, &Limits::default());
    assert_eq!(run.output, b"400\n");
    assert!(log.iter().any(|line| line.starts_with("dropped the loop at late.zl:1")), "{log:?}");
}

#[test]
fn a_call_changes_a_global_that_an_inner_loop_has_written_back() {
    let text = "use builtin; fun lower() global n; n--; endfun
        for(i = 0; i < 300; i += 1 + (n & 0))
            seen = n;
            j = 0; do j += 2; dowhile(j < 6)
            tryCall('lower', &result);
        endfor
        print seen;";
    assert_eq!(agreed("global.zl", text, &Limits::default()).0.output, b"-299\n");
}

#[test]
fn an_index_that_leaves_its_array_late_in_a_loop_is_caught() {
    let text = "fun sum(a, from, to) for(i = from; i < to; i++) s += a[i - 1]; endfor return s; endfun
        for(i = 0; i < 50; i++) a[i] = i; endfor
        for(i = 0; i < 50; i++) sum(a, 1, 51); endfor
        print sum(a, 1, 60);
        print sum(a, 0, 9);";
    let (run, _) = agreed("range.zl", text, &Limits::default());
    assert_eq!(run.output, b"1225\n");
    assert!(run.ending.unwrap().contains("-1"));
}

#[test]
fn division_by_constants_is_exact_at_the_ends_of_the_range() {
    let divisors = [2i64, 3, 7, 10, 641, 1 << 31, 1_000_000_007, (1 << 62) + 1, i64::MAX];
    let prints: String = divisors.map(|by| format!("print n % {by} + ' ' + intdiv(n, {by});")).concat();
    let text = format!(
        "use math; fun show(n) {prints} endfun
        for(i = 0; i < 60; i++) show(i); show(9223372036854775807 - i); endfor
        for(i = 0; i < 60; i++) show(-i); show(i - 9223372036854775807 - 1); endfor"
    );
    let output = String::from_utf8(agreed("divide.zl", &text, &Limits::default()).0.output).unwrap();
    assert!(output.contains(&format!("{} {}\n", (i64::MAX - 59) % 641, (i64::MAX - 59) / 641)));
}

#[test]
fn short_strings_are_ordered_by_their_bytes() {
    let text = "use builtin, string;
        texts = array('', 'a', 'a' + strChar(0), 'ab', 'abcdefg', 'abcdefgh', 'b', strChar(127), strChar(128), strChar(255));
        for(round = 0; round < 5; round++) for(i, a in texts) for(j, b in texts)
            wrong += ((a < b) != (i < j)) + ((a >= b) != (i >= j)) + ((a == b) != (i == j));
        endfor endfor endfor
        print wrong;";
    assert_eq!(agreed("order.zl", text, &Limits::default()).0.output, b"0\n");
}

#[test]
fn a_call_in_an_inner_loop_is_seen_by_the_outer_one() {
    let text = "fun raise(k) global n; n++; for(j = 0; j < k; j++) raise(0); endfor endfun
        fun sum() global n;
            for(i = 0; i < 400; i++)
                total += n;
                if(i % 3 == 0)
                    for(j = 0; j < 20 + (i & 0); j++) seen = n; if(j == 7) raise(0); endif endfor
                endif
            endfor
            return total;
        endfun
        n = 0; print sum();";
    let expected: u32 = (0..400u32).map(|i| i.div_ceil(3)).sum();
    assert_eq!(agreed("call_free.zl", text, &Limits::default()).0.output, format!("{expected}\n").as_bytes());
}
