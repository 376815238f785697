//! Each limit that holds inside module functions, from both sides.

use std::time::Duration;

use zengl_vm::Limits;

use crate::harness::{assert_fails, assert_stopped, new_vm, run, run_on, unlimited};

fn nested_arrays(depth: usize) -> String {
    format!("a = array(); for(i = 1; i < {depth}; i++) a = array(a); endfor ")
}

#[test]
fn json_nests_ten_thousand_deep() {
    let round_trip = "print bltStrLen(bltJsonEncode(bltJsonDecode(bltJsonEncode(a))));";
    assert_eq!(run(&(nested_arrays(10_000) + round_trip)).unwrap(), "20000");
    assert_fails(&(nested_arrays(10_001) + "bltJsonEncode(a);"), "more than 10000 deep");
    assert_fails("bltJsonDecode(strRepeat('[', 10001) + strRepeat(']', 10001));", "more than 10000 deep");
    assert_fails("bltJsonDecode(strRepeat('[', 3000000), 9999999);", "more than 10000 deep");
}

#[test]
fn cycles_are_errors_at_any_depth_and_sharing_is_not() {
    let chain =
        "last = array(); a = last; for(i = 0; i < 40; i++) a = array(a); if(i == 5) loop = a; endif endfor";
    assert_fails(&format!("{chain} last[0] = loop; bltJsonEncode(a);"), "contains itself");
    assert_fails("a = array(); a[0] = a; bltPrintArray(a);", "contains itself");
    assert!(run(&format!("{chain} bltJsonEncode(array(a, a));")).is_ok());
}

#[test]
fn templates_nest_ten_thousand_deep() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let script = |depth: usize| {
        std::fs::write(&file, "{{^no}}".repeat(depth) + "x" + &"{{/no}}".repeat(depth)).unwrap();
        format!("print bltMustacheFileRender('{}');", file.path().display())
    };
    assert_eq!(run(&script(10_000)).unwrap(), "x");
    assert_fails(&script(10_001), "more than 10000 deep");
}

#[test]
fn widths_and_precisions_reach_a_million() {
    assert_eq!(run("print bltStrLen(sprintf('%1000000d%.*f', 1, 1000000, 0.1));").unwrap(), "2000002");
    assert_fails("sprintf('%1000001d', 1);", "at most 1000000");
    assert_fails("sprintf('%.*f', 1000001, 1);", "at most 1000000");
}

#[test]
fn sizes_are_refused_before_allocating() {
    // Untouched zero pages cost nothing.
    assert_eq!(run("print memSize(malloc(1 << 32));").unwrap(), "4294967296");
    assert_eq!(run("a[(1 << 28) - 1] = 7; print bltCount(a);").unwrap(), "1");
    assert_fails("malloc((1 << 32) + 1);", "4 GiB");
    assert_fails("listFill((1 << 28) + 1, 0);", "268435456 elements");
    for call in [
        "strRepeat('a', (1 << 32) + 1)",
        "strRepeat('abc', 1 << 62)",
        "bltIntToStr(1, 1 << 62, '中')",
        "bltRandomStr('a', 1 << 40)",
    ] {
        assert_fails(&format!("{call};"), "4 GiB");
    }
}

#[test]
fn the_memory_limit_holds_inside_functions() {
    let limits = || Limits { max_memory: Some(16 << 20), ..unlimited() };
    assert_eq!(run_on(new_vm(limits()), "print bltStrLen(strRepeat('a', 1 << 22));").unwrap(), "4194304");
    for body in [
        "strRepeat('a', 1 << 30);",
        "malloc(1 << 30);",
        "listFill(1 << 25, 0);",
        "strChars(strRepeat('a', 1 << 22));",
        "strJoin(listFill(1000, strRepeat('a', 1 << 20)), '');",
        "s = strRepeat('a', 1 << 16); bltStrReplace(s, 'a', s);",
        "s = strRepeat('a', 1 << 16); pcreReplace('a', s, s);",
        "a = strRepeat('x', 999); for(i = 0; i < 60; i++) a = array(a, a); endfor bltJsonEncode(a);",
        "sscanf('1', strRepeat('%*[a]', 1 << 20));",
        "sprintf(strRepeat('%d ', 1 << 20));",
        "pcreMatch(strRepeat('a?', 1 << 20), 'a', &m);",
        "pcreReplace('b', strRepeat('{', 1 << 21), 'a');",
        "listSort(listFill(1 << 20, 0.5));",
        "listRange(0, 1 << 25);",
        "a = listFill(1 << 16, 0); listFlatten(listFill(1000, a));",
        "a = listFill(1 << 19, 0); listConcat(a, a, a, a, a, a, a, a, a, a);",
        "listItems(listFill(1 << 20, 0));",
        "strPadLeft('a', 1 << 30);",
        "strWords(strRepeat('ab ', 1 << 21));",
        "strLines(strRepeat('ab\\n', 1 << 21));",
        "gunzip(strRepeat(gzip(strRepeat('a', 1 << 20)), 100));",
        "csvParse('a,b\\n' + strRepeat('12,34\\n', 1 << 20));",
        "csvFormat(listFill(1000, array(strRepeat('a', 1 << 20))));",
        "timeFormat(0, strRepeat('%60000d', 1000));",
        "jsonEncode(jsonDecode(strRepeat('[', 9000) + strRepeat(']', 9000)), 10);",
        "pcreMatch('(.|b)*', strRepeat('a', 1 << 22), &m);",
        "pcreSplit('b', strRepeat('aab', 1 << 21));",
        #[cfg(unix)]
        "fileText('/dev/zero');",
        #[cfg(unix)]
        "fileLines('/dev/zero');",
        #[cfg(unix)]
        "osRun(array('yes'));",
        "bltExit(strRepeat(strChar(255), 1 << 23));",
        #[cfg(unix)]
        "for(i = 0; i < 200; i++) all[] = f = fopen('/dev/zero', 'r'); fscanf(f, '%*500000c'); endfor",
        #[cfg(unix)]
        "bltReadFile('/dev/zero', &s);",
        #[cfg(unix)]
        "readLine(&s, fopen('/dev/zero', 'r'));",
    ] {
        assert_stopped(limits(), body, "memory limit");
    }
}

#[test]
fn the_time_limit_holds_inside_functions() {
    for body in [
        "bltSleep(1e18);",
        "a = array(); for(i = 0; i < 60; i++) a = array(a, a); endfor listFlatten(a, 99);",
        "a = array(); for(i = 0; i < 60; i++) a = array(a, a); endfor listSort(array(a, a));",
        "listMap(listFill(1 << 20, strRepeat('a', 1 << 20)), 'crc32');",
        "pcreMatch('(?:a*b|a)*c', strRepeat('a', 1 << 20) + 'bdc', &m); while(1) endwhile",
        #[cfg(unix)]
        "fileCopy('/dev/zero', '/dev/null');",
        "a = 1; for(i = 0; i < 60; i++) a = array(a, a); endfor bltJsonEncode(a);",
        r"pcreMatch('(?=(a+))\1\1', strRepeat('a', 300000), &m);",
        "bltTrim(strRepeat('z', 1 << 20), strRepeat('a', 1 << 20) + 'z'); while(1) endwhile",
        "s = strRepeat('a', 1 << 22); all = listFill(1 << 20, s + 1); all[9] = s + 0; listSort(all);",
        "sscanf(strRepeat('z', 1 << 21), '%*l[' + strRepeat('a', 1 << 17) + 'z]');",
    ] {
        assert_stopped(
            Limits { timeout: Some(Duration::from_millis(50)), ..unlimited() },
            body,
            "time limit",
        );
    }
}

#[test]
fn a_long_template_keeps_the_memory_limit() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "{{a}} ".repeat(1 << 17)).unwrap();
    let body = format!("bltMustacheFileRender('{}');", file.path().display());
    assert_stopped(Limits { max_memory: Some(4 << 20), ..unlimited() }, &body, "memory limit");
}

#[test]
fn dropped_files_give_their_memory_back() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "a\n").unwrap();
    let script = format!(
        "for(i = 0; i < 25000; i++) n += readLine(&line, fopen('{}', 'r')); endfor print n;",
        file.path().display()
    );
    assert_eq!(
        run_on(new_vm(Limits { max_memory: Some(4 << 20), ..unlimited() }), &script).unwrap(),
        "25000"
    );
}

#[test]
fn long_strings_sort_as_short_ones_do() {
    let script = "s = strRepeat('a', 1 << 22); for(i = 0; i < 10; i++) all[] = s + i * 7 % 10; endfor
        for(text in listSort(all)) printf(strSub(text, -1)); endfor";
    assert_eq!(run(script).unwrap(), "0123456789");
}

#[cfg(unix)]
fn named_pipe(folder: &tempfile::TempDir) -> String {
    let path = folder.path().join("pipe").display().to_string();
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    path
}

#[test]
#[cfg(target_os = "linux")]
fn the_time_limit_ends_a_wait_for_a_named_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = named_pipe(&folder);
    for body in [
        "bltReadFile(p, &s);",
        "bltMustacheFileRender(p);",
        "fileRead(p);",
        "fileText(p);",
        "fileLines(p);",
        "csvRead(p);",
        "fileWrite(p, 'x');",
        "fileCopy(p, '/dev/null');",
        "readLine(&s, fopen(p, 'r'));",
        "fopen(p, 'w');",
        "bltWriteFile(p, 'x');",
        "bltWriteFile(p, 'x', -1, 2);",
        "idle = fopen(p, 'r'); bltWriteFile(p, strRepeat('x', 1 << 22));",
        "idle = fopen(p, 'r'); f = fopen(p, 'w'); while(1) fprintf(f, 'x%999d', 1); endwhile",
    ] {
        let limits = Limits { timeout: Some(Duration::from_millis(50)), ..unlimited() };
        assert_stopped(limits, &format!("p = '{pipe}'; {body}"), "time limit");
    }
}

#[test]
#[cfg(unix)]
fn a_named_pipe_carries_everything_whichever_end_comes_first() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = named_pipe(&folder);
    for (writer_waits, reader_waits) in [(0.1, 0.0), (0.0, 0.1)] {
        let write = format!("bltSleep({writer_waits}); bltWriteFile('{pipe}', strRepeat('x', 1 << 20));");
        let writer = std::thread::spawn(move || run(&write).is_ok());
        let read = format!("bltSleep({reader_waits}); bltReadFile('{pipe}', &s); print bltStrLen(s);");
        assert_eq!(run(&read).unwrap(), "1048576");
        assert!(writer.join().unwrap());
    }
}

#[test]
fn recursion_through_module_functions_is_the_depth_error() {
    assert_fails("fun f(a, b) listSort(array(1, 2), 'f'); endfun f();", "nested too deeply");
    let script = "fun f() return tryCall('f', &r) ? r : 'caught: ' + r; endfun print f();";
    assert!(run(script).unwrap().contains("nested too deeply"));
}

#[test]
fn a_comparison_may_collect_and_empty_the_array() {
    let script = "fun byName(a, b) global names; names = 0; x = array(a + b); return strCompare(a, b); endfun
        for(i = 0; i < 12; i++) names[] = 'n' + i * 7 % 10; endfor
        print strJoin(listSort(names, 'byName'), '');";
    let vm = new_vm(Limits { stress_collector: true, ..unlimited() });
    assert_eq!(run_on(vm, script).unwrap(), "n0n0n1n2n3n4n5n6n7n7n8n9");
}
