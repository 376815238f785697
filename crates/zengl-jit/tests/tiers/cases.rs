//! The conformance cases on every tier, with the collector running as often as it can; and the edges of
//! the limits, which native code must keep exactly.

use std::fs;
use std::path::Path;
use std::time::Duration;

use zengl_vm::Limits;

use crate::tier::{FAST_TIERS, Tier, agreed, compile, run};

#[test]
fn conformance_cases_pass_on_every_tier_under_collector_stress() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance");
    let files = ["language", "memory", "modules", "stdio"]
        .into_iter()
        .flat_map(|area| fs::read_dir(root.join(area)).unwrap());
    let mut count = 0;
    for case in files.map(|entry| entry.unwrap().path()).filter(|path| path.with_extension("out").exists()) {
        let is_script = case.extension().is_some_and(|extension| extension == "zl");
        let Some(program) = is_script.then(|| compile(&case, &fs::read_to_string(&case).ok()?)).flatten()
        else {
            continue;
        };
        let input = fs::read(case.with_extension("in")).unwrap_or_default();
        // Cases with files need a folder of their own, which the tests of the binaries give them.
        let plain = run(&program, Tier::Stepper, &Limits::default(), &input);
        let text = fs::read_to_string(&case).unwrap();
        if plain.ending.as_ref().is_some_and(|ending| ending.contains("sandbox")) || text.contains("bltDate")
        {
            continue;
        }
        let expected = fs::read(case.with_extension("out")).unwrap();
        assert!(plain.output == expected, "{case:?} on the stepper");
        // Collecting at every allocation is quadratic in what a case keeps.
        let is_large = text
            .split(|c: char| !c.is_ascii_digit())
            .any(|number| (4..8).contains(&number.len()) && number.ends_with("000"));
        for tier in [Tier::Stepper].into_iter().chain(FAST_TIERS) {
            let actual =
                run(&program, tier, &Limits { stress_collector: !is_large, ..Limits::default() }, &input);
            assert!(actual.output == expected, "{case:?} on {tier:?}");
            assert_eq!(actual.ending, plain.ending, "{case:?} on {tier:?}");
        }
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
fn a_call_changes_a_global_that_an_inner_loop_has_sent_home() {
    let text = "use builtin; fun lower() global n; n--; endfun
        for(i = 0; i < 300; i += 1 + (n & 0))
            seen = n;
            j = 0; do j += 2; dowhile(j < 6)
            tryCall('lower', &result);
        endfor
        print seen;";
    assert_eq!(agreed("global.zl", text, &Limits::default()).0.output, b"-299\n");
}
