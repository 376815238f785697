//! Code that is hot with usual values, and then meets those at the edge of what native code has assumed.

use zengl_vm::Limits;

use crate::tier::{FAST_TIERS, agreed, compile, run};

const USE: &str = "use builtin, list, math, string;";

/// What `expression` gives for each pair of `edges`, after many calls with the `usual` ones.
fn after_warming(expression: &str, usual: &str, edges: &str) -> String {
    let script = format!(
        "{USE} fun f(pair) a = pair[0]; b = pair[1]; return {expression}; endfun
        usual = [{usual}];
        for(edge in [{edges}])
            for(i = 0; i < 200; i++) f(usual[i * i % 7 % bltCount(usual)]); endfor
            try print [f(edge)]; catch print '[error]'; endtry
        endfor"
    );
    let (run, _) = agreed("edges.zl", &script, &Limits::default());
    assert_eq!(run.ending, None);
    String::from_utf8(run.output).unwrap().replace(['[', ']'], "").trim_end().replace('\n', " ")
}

const MIXED: &str = "[1, 2], [1.5, 2], [3, 4], [3, 0.5]";

#[test]
fn mixed_numbers_keep_whole_integers_and_the_sign_of_zero() {
    assert_eq!(after_warming("a * b * 1.0", MIXED, "[0, -5], [0.0, -5]"), "0 -0");
    assert_eq!(
        after_warming("a * b", MIXED, "[3037000501, 3037000499]"),
        3037000501_i64.wrapping_mul(3037000499).to_string()
    );
    assert_eq!(after_warming("a - b", MIXED, "[9007199254740993, 9007199254740992]"), "1");
    assert_eq!(
        after_warming("a > b", MIXED, "[9007199254740993, 9007199254740992], [true, 0.5]"),
        "true true"
    );
    assert_eq!(after_warming("a - b", "['1', 2], [1, 2]", "[' 2.5', 1], ['', 1], ['x', 1]"), "1.5 -1 error");
}

#[test]
fn a_truncated_quotient_is_that_of_the_floats() {
    let edges = "[-7, 2], [7, -2], [9007199254740993, 1], [18014398509481983, 2], [1, 0]";
    assert_eq!(
        after_warming("bltInt(a / b)", "[7, 2]", edges),
        "-3 -3 9007199254740992 9007199254740992 error"
    );
    assert_eq!(
        after_warming("floor(a / b)", "[7, 2]", "[-7, 2], [4503599627370495, 3]"),
        "-4 1501199875790165"
    );
}

#[test]
fn rounding_takes_only_ties_away_from_zero() {
    let edges = "[0.5], [-2.5], [0.49999999999999994], [4503599627370497.0]";
    assert_eq!(after_warming("round(a)", "[1.25]", edges), "1 -3 0 4503599627370497");
}

#[test]
fn keys_of_any_kind_and_prefixes_of_any_length() {
    let usual = "[{1: 'x', a: 'y'}, 1], [{1: 'x', a: 'y'}, 'a'], [{1: 'x'}, 2.5]";
    assert_eq!(
        after_warming("a[b]", usual, "[{1: 'x'}, 1.0], [{1: 'x'}, '1'], [{}, sqrt(-1)]"),
        "'x' null error"
    );
    let edges = "['a'], ['ab'], [''], [strRepeat('ab', 100)]";
    assert_eq!(after_warming("strStartsWith(a, 'ab')", "['abc']", edges), "false true false true");
}

#[test]
fn list_functions_do_the_same_as_loops_and_as_calls() {
    let edges = "[{k: 2}, x => x + 1], [[1, 2], 'bltFloat'], [[1], 5], [['2'], bltInt], [[0], x => 1 / x]";
    assert_eq!(after_warming("listMap(a, b)", "[[1, 2], x => x]", edges), "{'k': 3} 1, 2 error 2 error");
    let removing = "listFilter(a, x => x == b && listRemove(a, 0) || true)";
    assert_eq!(after_warming(removing, "[[1, 2], 0]", "[[1, 2, 3, 4], 2]"), "1, 2, 3, 4");
}

#[test]
fn a_call_with_many_targets_passes_what_each_wants() {
    let usual = (0..12).map(|n| format!("[x => x + {n}, 1]")).collect::<Vec<_>>().join(", ");
    let script = format!("{USE} fun all(k) sum = 0;
        calls = [{usual}, [() => k, 1], [fun(x, y = 7) return x + y + k; endfun, 1], [abs, -1], [x => x + k, 1]];
        for(i = 0; i < 3200; i++) call = calls[i % 16]; sum += call[0](call[1]) + {{run: call[0]}}.run(call[1]); endfor
        return sum; endfun print all(100);");
    assert_eq!(agreed("targets.zl", &script, &Limits::default()).0.output, b"155200\n");
}

/// Too large for one slice of the collector, so the script runs while it is marking.
#[test]
fn a_large_heap_loses_nothing_that_moves_during_a_collection() {
    let script = format!(
        "{USE} row = []; table = {{}};
        for(i = 0; i < 40000; i++) row[] = [i]; table['k' + i] = [i]; endfor
        for(i = 0; i < 60000; i++)
            at = i * 7919 % 40000;
            [row[at], table['k' + i % 40000]] = [listRemove(table, 'k' + i % 40000), row[at]];
            if(i % 500 == 0) listInsert(row, 0, listPop(row)); endif
            garbage = listFill(30, i);
        endfor
        print listSum(listMap(row, x => x[0])) + listSum(listMap(listValues(table), x => x[0]));"
    );
    let program = compile("heap.zl".as_ref(), &script).unwrap();
    for tier in FAST_TIERS {
        assert_eq!(run(&program, tier, &Limits::default(), b"").output, b"1599960000\n", "{tier:?}");
    }
}

#[test]
fn a_table_that_keeps_changing_its_keys_stays_small() {
    let limits = Limits { max_memory: Some(1 << 20), ..Limits::default() };
    for (new, walk) in [("{}", ""), ("[]", ""), ("{}", "for(v in t) endfor")] {
        let script = format!(
            "{USE} t = {new}; {walk}
            for(i = 0; i < 60000; i++) t['k' + i] = i; unset(&t['k' + (i - 100)]); endfor print bltCount(t);"
        );
        let program = compile("cache.zl".as_ref(), &script).unwrap();
        for tier in FAST_TIERS {
            assert_eq!(run(&program, tier, &limits, b"").output, b"100\n", "{new} on {tier:?}");
        }
    }
}

/// Each phase is long enough for the eager modes to renew the profiles, and then ends what those show.
#[test]
fn a_loop_whose_kinds_settle_and_change_again_gives_the_same() {
    let script = format!(
        "{USE} grid = [[0, 0.5, 0, 0], [0, 0, 0, 0]]; best = []; sum = 0;
        for(i = 0; i < 1200; i++)
            if(i % 400 == 399) grid[0] = i < 500 ? [1, 2, 3, 4] : [[1], 2.5, 'x', 4]; best = []; endif
            for(j = 0; j < 4; j++) grid[0, j] = j + 0.5; grid[1, j] = grid[1, j] + grid[0, j]; endfor
            for(c = 40000 + i % 3; c > 0; c -= 9999) best[c] = best[c] + 1; sum += best[c] > 0; endfor
        endfor
        print listSum(grid[1]), sum;"
    );
    assert_eq!(agreed("phases.zl", &script, &Limits::default()).0.output, b"9600 6000\n");
}

#[test]
fn integer_keys_are_found_whether_or_not_they_are_close_together() {
    let script = format!(
        "{USE} wrong = 0;
        for(spread in [1, 3, 100003, -1, 1])
            counts = {{true: 7, name: 8}};
            for(i = 0; i < 900; i++)
                counts[i % 300 * spread] += 1;
                if(i % 3 == 0 && i >= 600) listRemove(counts, i % 300 * spread * 1.0); endif
            endfor
            for(i = 0; i < 2000; i++) wrong += (counts[i * spread] ?? 0) != (i < 300 && i % 3 ? 3 : 0); endfor
            wrong += {{}}[spread] != null || counts[true] != 7 || bltCount(counts) != 202;
        endfor
        print wrong;"
    );
    assert_eq!(agreed("keys.zl", &script, &Limits::default()).0.output, b"0\n");
}

/// `END_TRY` makes no op, which leaves a label between a branch and the jump after it.
#[test]
fn a_branch_is_not_turned_over_across_a_label() {
    for (guarded, printed) in [
        ("try if(i > 2 && i < 9) break; endif catch endtry", "3\n"),
        ("try if(i > 2 && i < 9) continue; endif catch endtry if(i > 2) break; endif", "9\n"),
        ("try if(i > 2) if(i < 9) break; endif endif catch endtry", "3\n"),
    ] {
        let script = format!("for(i = 0; i < 20; i++) {guarded} endfor print i;");
        assert_eq!(
            agreed("labels.zl", &script, &Limits::default()).0.output,
            printed.as_bytes(),
            "{guarded}"
        );
    }
}
