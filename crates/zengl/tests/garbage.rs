//! What a script has let go of is collected, wherever an old copy of its handle may lie.
#![cfg(feature = "compiler")]

use std::rc::Rc;

use zengl::{Compiler, ErrorKind, Jit, Limits, Module, Vm};

const MODES: [Jit; 3] = [Jit::Off, Jit::Auto, Jit::Always];

/// Each script links a long list to `first()` and walks on, so that one stale handle would keep all of it.
const WALKS: [&str; 9] = [
    "t = first(); for(i = 0; i < N; i++) STEP endfor",
    "t = first(); head = t; for(i = 0; i < N; i++) STEP if(i > 100) head = head[1]; endif endfor",
    "fun f(t) for(i = 0; i < N; i++) STEP endfor endfun f(first());",
    "fun f(t, n) for(i = 0; i < n; i++) STEP endfor endfun for(j = 0; j < 3000; j++) f(array(), 9); endfor f(first(), N);",
    "fun f(n) t = n < N ? array() : first(); for(i = 0; i < n; i++) STEP endfor endfun for(j = 0; j < 3000; j++) f(9); endfor f(N);",
    "fun f(t) for(i = 0; i < N; i++) STEP endfor endfun fun g() old = first(); f(old); endfun g();",
    "fun f(t) for(i = 0; i < N; i++) STEP endfor endfun tryCall('f', &result, first());",
    "fun f() global t; for(i = 0; i < N; i++) STEP endfor endfun t = first(); f();",
    "fun grow(t, i) if(i < 0) grow(t, i + 1); endif STEP return t; endfun t = first(); for(i = 0; i < N; i++) t = grow(t, i); endfor",
];

#[test]
fn no_stale_handle_keeps_a_list_alive() {
    for (walk, jit) in WALKS.into_iter().flat_map(|walk| MODES.map(|jit| (walk, jit))) {
        let token = Rc::new(());
        let (given, watched) = (token.clone(), Rc::downgrade(&token));
        let host = Module::new("host")
            .function("token", move || given.clone())
            .function("holders", move || watched.strong_count() - 2);
        let walk =
            walk.replace("STEP", "t[1] = array(i, 0); t = t[1]; if(i == N - 1) print holders(); endif");
        let script =
            format!("use builtin, host; def N 150000; fun first() return array(token(), 0); endfun {walk}");
        let mut vm =
            Vm::with_jit(&Compiler::new().module(&host).compile("walk.zl", script).unwrap(), jit).unwrap();
        vm.add_module(&host);
        let output = vm.capture_output();
        vm.run().unwrap();
        assert_eq!(output.take(), "0\n", "{jit:?}: {walk}");
    }
}

fn printed(script: &str, jit: Jit, max_memory: Option<usize>) -> zengl::Result<String> {
    let mut vm = Vm::with_jit(&Compiler::new().compile("test.zl", script)?, jit)?;
    vm.set_limits(Limits { max_memory, ..Limits::default() });
    let output = vm.capture_output();
    vm.run().map(|()| output.take())
}

#[test]
fn deep_frames_keep_their_values_through_collections() {
    let wide = (0..200).map(|at| format!("'v' + (n + {at})")).collect::<Vec<_>>().join(", ");
    let script = format!(
        "use builtin;
        fun down(n) mine = array('at ' + n); if(n == 0) return 0; endif return down(n - 1) + (mine[0] == 'at ' + n); endfun
        fun wide(n) return n == 0 ? 0 : last(array({wide}, wide(n - 1))); endfun
        fun last(all) return all[200] + (all[199] == 'v' + (bltInt(bltStrReplace(all[0], 'v', '')) + 199)); endfun
        print down(200000) + ' ' + wide(500);"
    );
    for jit in MODES {
        assert_eq!(printed(&script, jit, None).unwrap(), "200000 500\n");
    }
}

#[test]
fn a_few_survivors_of_each_size_do_not_fill_the_memory_limit() {
    let script = "use builtin, string;
        for(n = 120; n < 8000; n += 1 + (n >> 3))
            batch = array();
            for(i = 0; i * (n + 40) < 2000000; i++)
                batch[] = strRepeat('x', n);
                if(i * (n + 40) % 50000 < n + 40) keep[] = batch[i]; endif
            endfor
        endfor
        print 'done';";
    assert_eq!(printed(script, Jit::Auto, Some(16 << 20)).unwrap(), "done\n");
}

#[test]
fn a_stack_that_the_memory_limit_has_filled_cannot_be_caught() {
    let script = "use builtin; fun f(n) tryCall('f', &why, n + 1); endfun f(0); print 'still running';";
    for jit in MODES {
        assert_eq!(printed(script, jit, Some(8 << 20)).unwrap_err().kind(), ErrorKind::Limit);
    }
}

/// Each of these would take many minutes if it were quadratic.
#[test]
fn strings_and_references_grow_and_shrink_in_linear_time() {
    let cases = [
        (
            "for(i = 0; i < 300000; i++) s = '' + s + 'abcdefghijklmnopqrst'; endfor print bltStrLen(s);",
            "6000001",
        ),
        (
            "s = ''; for(i = 0; i < 300000; i++) s = 'abcdefghij' + s + i % 10; endfor print strSub(s, 2999998, 5);",
            "ij012",
        ),
        (
            "s = strRepeat('abcdefghij', 1000000); while(s) n += strByte(s, 0) == 97; s = strSub(s, 25); endwhile print n;",
            "200000",
        ),
        (
            "fun f(r, n) r++; if(n > 1) f(&r, n - 1); endif r++; endfun f(&count, 200000); print count;",
            "400000",
        ),
        (
            "a = listFill(200001, 7); for(i = 0; i < 200000; i++) a[i] = &a[i + 1]; endfor print listValues(a)[5];",
            "7",
        ),
    ];
    for (script, expected) in cases {
        let script = format!("use builtin, list, string; {script}");
        assert_eq!(printed(&script, Jit::Auto, None).unwrap().trim_end(), expected, "{script}");
    }
}

#[test]
fn a_long_chain_follows_a_link_that_changes() {
    let script = "use builtin, list;
        a = listFill(101, 'end'); for(i = 0; i < 100; i++) a[i] = &a[i + 1]; endfor
        other = 'other'; further = 'further';
        print a[0]; a[100] = &further; print a[0];
        a[50] = &other; print a[0] + ' ' + a[51];
        unset(&a[30]); a[0] = 'cut'; print a[30] + ' ' + a[31];
        fun close(a) a[30] = &a[0]; endfun
        print tryCall('close', &why, a);";
    assert_eq!(printed(script, Jit::Off, None).unwrap(), "end\nfurther\nother further\ncut other\n0\n");
}

#[test]
fn strings_that_share_a_buffer_never_change() {
    let script = "use string;
        base = strRepeat('-', 200); s = '<' + base + '>'; inner = strSub(s, 1, 200);
        a = 'a' + s + 'a'; b = 'b' + s + 'b'; c = 'c' + inner + 'c';
        print (s == '<' + base + '>') + (a == 'a<' + base + '>a') + (b == 'b<' + base + '>b') + (c == 'c' + base + 'c');";
    assert_eq!(printed(script, Jit::Off, None).unwrap(), "4\n");
}
