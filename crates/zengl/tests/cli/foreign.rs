//! `use ffi;` against a C library that is compiled here, and whose own calls say what is right.

use std::fmt::Write;
use std::process::Command;

use crate::scratch::{Ran, Scratch, ZENGL, project_root};

/// Each type with its extreme values.
const SCALARS: [(&str, [&str; 2]); 16] = [
    ("bool", ["true", "false"]),
    ("signed char", ["-128", "127"]),
    ("unsigned char", ["255", "1"]),
    ("short", ["-32768", "32767"]),
    ("unsigned short int", ["65535", "2"]),
    ("int", ["-2147483647", "2147483647"]),
    ("unsigned", ["4294967295", "3"]),
    ("long", ["-2147483647", "2147483647"]),
    ("unsigned long long", ["9223372036854775807", "4"]),
    ("int8_t", ["-1", "5"]),
    ("uint16_t", ["40000", "6"]),
    ("uint32_t", ["3000000000", "7"]),
    ("int64_t", ["-9223372036854775807", "8"]),
    ("size_t", ["6000000000", "0"]),
    ("float", ["-0.375", "16777216.0"]),
    ("double", ["0.1", "-1.5e300"]),
];

fn run_in_each_tier(scratch: &Scratch, script: &str) -> String {
    let [interpreted, others @ ..] = ["--jit off", "--jit auto", "--jit always"]
        .map(|flags| scratch.zengl(&format!("{flags} {script}")).succeeds().replace('\r', ""));
    others.iter().for_each(|native| assert_eq!(*native, interpreted));
    if std::env::var_os("ZENGL_VALGRIND").is_some() {
        for jit in ["off", "always"] {
            let ran = scratch.run(
                "valgrind",
                &["--quiet", "--error-exitcode=9", "--smc-check=all", ZENGL, "--jit", jit, script],
                "",
            );
            assert_eq!((ran.status, ran.out), (Some(0), interpreted.clone()), "{}", ran.err);
        }
    }
    interpreted
}

fn with_library(source: &str, script: &str) -> Scratch {
    let source = format!(
        "#include <stdarg.h>\n#include <stdbool.h>\n#include <stdint.h>\n#include <stdio.h>\n{source}"
    );
    let script = format!("use builtin, ffi, memory, stdio; c = ffiOpen('./libt.so');\n{script}");
    let scratch = Scratch::with(&[("t.c", &source), ("t.zl", &script)]);
    let mut compiler = Command::new(std::env::var_os("ZENGL_TEST_CC").unwrap_or("cc".into()));
    compiler.current_dir(scratch.path("")).args(["-O2", "-shared", "-fPIC", "-w", "t.c", "-o", "libt.so"]);
    Ran::from(compiler.output().unwrap()).succeeds();
    scratch
}

/// Function `n` prints its arguments, passes them to a callback that does the same, and gives the last one back.
#[test]
fn every_mix_of_scalars_arrives_as_from_c() {
    let (mut source, mut main, mut script, mut seed) = (String::new(), String::new(), String::new(), 1_usize);
    for n in 0..80 {
        let pick = |position: usize| {
            seed = (seed * 1_103_515_245 + 12_345) % (1 << 31);
            let kind = match n {
                ..16 => n,
                _ if n % 4 == 0 && !position.is_multiple_of(5) => 14 + (seed >> 9) % 2,
                _ => (seed >> 9) % 16,
            };
            (SCALARS[kind].0, SCALARS[kind].1[(seed >> 20) % 2])
        };
        let parameters: Vec<_> = (0..if n < 16 { 1 } else { 1 + n % 15 }).map(pick).collect();
        let each = |text: &dyn Fn(usize, &str, &str) -> String| {
            parameters
                .iter()
                .enumerate()
                .map(|(at, &(kind, value))| text(at, kind, value))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let (list, names, values) = (
            each(&|at, kind, _| format!("{kind} a{at}")),
            each(&|at, _, _| format!("a{at}")),
            each(&|_, _, value| value.into()),
        );
        let form = |kind: &str| {
            if ["float", "double"].contains(&kind) { ("%.17g", "double") } else { ("%lld", "long long") }
        };
        let (format, cast) = (
            each(&|_, kind, _| form(kind).0.into()),
            each(&|at, kind, _| format!("({})a{at}", form(kind).1)),
        );
        let (result, last) = (parameters[parameters.len() - 1].0, format!("a{}", parameters.len() - 1));
        let (shown, prototype) = (form(result), format!("{result} f{n}({list}, {result} (*back)({list}))"));
        _ = writeln!(source, "{prototype} {{ printf(\"{format}\\n\", {cast}); return back({names}); }}");
        _ = writeln!(source, "{result} b{n}({list}) {{ printf(\"{format}\\n\", {cast}); return {last}; }}");
        _ = writeln!(main, "printf(\"{}\\n\", ({})f{n}({values}, b{n}));", shown.0, shown.1);
        let callback = format!(
            "ffiCallback('{result} ({list})', fun({names}) print sprintf('{format}', {names}); return {last}; endfun)"
        );
        _ = writeln!(
            script,
            "print sprintf('{}', ffiFunction(c, '{prototype}')({values}, {callback}));",
            shown.0
        );
    }
    let scratch = with_library(&format!("{source} void all(void) {{ {main} }}"), &script);
    scratch.write("c.zl", "use ffi; ffiFunction(ffiOpen('./libt.so'), 'void all(void)')();");
    let from_c = scratch.zengl("c.zl").succeeds().replace('\r', "");
    assert_eq!((from_c.lines().count(), run_in_each_tier(&scratch, "t.zl")), (240, from_c));
}

/// Without callbacks, hot code calls C directly. Each function mixes all its arguments into what it gives.
#[test]
fn direct_calls_agree_with_c() {
    let (mut source, mut main, mut script) = (String::new(), String::new(), String::new());
    for n in 0..48 {
        let kind =
            |at: usize| if n >= 16 && n % 2 == 0 && at % 4 != 3 { 14 + at % 2 } else { (n + at * 7) % 16 };
        let parameters: Vec<_> =
            (0..if n < 16 { 1 } else { n / 2 }).map(|at| (at, SCALARS[kind(at)])).collect();
        let each = |text: &dyn Fn(usize, &str, [&str; 2]) -> String, between| {
            parameters
                .iter()
                .map(|&(at, (kind, values))| text(at, kind, values))
                .collect::<Vec<_>>()
                .join(between)
        };
        let result = parameters[0].1.0;
        let prototype = format!("{result} f{n}({})", each(&|at, kind, _| format!("{kind} a{at}"), ", "));
        let (mixing, values) = (
            each(&|at, _, _| format!("mix(a{at});"), " "),
            each(&|_, _, [a, b]| format!("i & 1 ? {a} : {b}"), ", "),
        );
        let (format, cast) = if kind(0) >= 14 { ("%.17g", "double") } else { ("%lld", "long long") };
        _ = writeln!(source, "{prototype} {{ {mixing} return a0; }}");
        let turns = "for(i = 0; i < 3000; i++)";
        _ = writeln!(
            main,
            "{turns} {{ {cast} got = f{n}({values}); if (i > 2997) printf(\"{format} %u\\n\", got, mixed()); }}"
        );
        _ = writeln!(
            script,
            "f{n} = ffiFunction(c, '{prototype}');
            {turns} got = f{n}({values}); if(i > 2997) print sprintf('{format} %d', got, mixed()); endif endfor"
        );
    }
    let hashing = "static unsigned hash; unsigned mixed(void) { return hash; }
        static void mix(double x) { union { double x; uint64_t bits; } it = {x}; hash = hash * 31 + it.bits % 1000003; }";
    let script = format!("mixed = ffiFunction(c, 'unsigned mixed(void)'); {script}");
    let scratch = with_library(&format!("{hashing} {source} void all(void) {{ int i; {main} }}"), &script);
    scratch.write("c.zl", "use ffi; ffiFunction(ffiOpen('./libt.so'), 'void all(void)')();");
    let from_c = scratch.zengl("c.zl").succeeds();
    assert_eq!((from_c.lines().count(), run_in_each_tier(&scratch, "t.zl")), (96, from_c));
}

#[test]
fn a_hot_call_keeps_every_rule() {
    let source = "#include <errno.h>
        static int (*kept)(int);
        void keep(int (*f)(int)) { kept = f; }
        int step(short n) { if (n == 9000) printf(\"C\\n\"); if (n % 2) errno = 7; return kept ? kept(n) : n; }
        char *put(char *to, const char *from) { return to ? (*to = *from, to) : 0; }
        const char *rest(const char *text) { return *text ? text + 1 : 0; }";
    let script = "use string;
        step = ffiFunction(c, 'int step(short)');
        put = ffiFunction(c, 'char *put(char *, const char *)');
        rest = ffiFunction(c, 'const char *rest(const char *)');
        bytes = malloc(1);
        try
            for(i = 0; true; i++)
                if(i == 9000 || i == 9001) print 'script'; endif
                if(i == 20000) negate = ffiCallback('int (int)', n => -n); ffiFunction(c, 'void keep(void *)')(negate); endif
                sum += step(i);
                errors += ffiErrno();
                seen += (put(i % 3 ? bytes : null, strChar(i & 127)) == bytes) * bytes[0];
                letters += strLen(rest(strRepeat('x', i % 40)) ?? 'none');
            endfor
        catch(e)
            print e.message;
        endtry
        print sum, errors, seen, letters;
        try for(i = 0; true; i++) if(i == 5000) free(bytes); endif put(bytes, 'a'); endfor catch(e) print i, e.message; endtry";
    let sum: i64 = (0..32768).map(|i| if i < 20000 { i } else { -i }).sum();
    let seen: i64 = (0..32768).filter(|i| i % 3 != 0).map(|i| i & 127).sum();
    let letters: i64 = (0..32768).map(|i| if i % 40 == 0 { 4 } else { i % 40 - 1 }).sum();
    let wanted = format!(
        "script\nC\nscript\nstep: argument 1: 32768 does not fit in `int16_t`\n{sum} {} {seen} {letters}\n\
         5000 put: argument 1: this memory has been freed\n",
        7 * 16384
    );
    assert_eq!(run_in_each_tier(&with_library(source, script), "t.zl"), wanted);
}

#[test]
fn pointers_places_and_variable_arguments_cross() {
    let source = "
        struct Node { char tag; const char *name; struct Node *next; int (*visit)(int); };
        static struct Node tail = {2, \"tail\"}, head = {1, \"head\", &tail};
        struct Node *first(void) { return &head; }
        int visit(struct Node *node) { return node->visit(node->name[0]); }
        void change(short *n, float *x, const char **text, const int *by) { *n -= *by; *x *= 2; *text += 1; }
        const char *nothing(void) { return 0; }";
    let script = r"
        struct Node char tag; const char *name; Node *next, *visit; endstruct
        Node node;
        for(at = ffiFunction(c, 'struct Node *first(void)')(); at; at = node->next)
            node = ffiView(at, sizeof(Node));
            print node->tag, ffiString(node->name), ffiString(node->name + 1, 2), node->name + 3 - node->name, at == node;
        endfor
        node = malloc(sizeof(Node)); node->name = name = memFromString('A'); node->visit = double = ffiCallback('int (*)(int)', n => 2 * n);
        print sizeof(Node), ffiFunction(c, 'int visit(struct Node *)')(node), ffiFunction(node->visit, 'int (int)')(4), node->name == name;
        x = 1.5; text = 'abc'; by = 7;
        ffiFunction(c, 'void change(short *n, float x[], const char **text, const int *restrict by); // comment')(&n, &x, &text, &by);
        print n, x, ffiString(text), show(ffiFunction(c, 'const char *nothing()')());
        snprintf = ffiFunction(ffiOpen(), 'int snprintf(char str[restrict .size], size_t size, const char *restrict format, ...);');
        buffer = malloc(99);
        snprintf(buffer, 99, '%d %s %ld %p %g %g %g %g %g %g %g %g %g %d', -1, 'é', 1 << 40, null, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.5, true);
        print memToString(buffer), ffiFunction(ffiOpen(), 'char *strchr(const char *, int)')(buffer, 32) - buffer;
        abs = ffiFunction(ffiOpen(), 'int abs(int)');
        for(i = 0; i < 3000; i++) sum += abs(-i); endfor
        print sum, abs;";
    let wanted = "1 head ea 3 1\n2 tail ai 3 1\n32 130 8 1\n-7 3 bc null\n-1 é 1099511627776 (nil) 1 2 3 4 5 6 7 8 9.5 1 2\n4498500 <fun abs>\n";
    assert_eq!(run_in_each_tier(&with_library(source, &format!("use string; {script}")), "t.zl"), wanted);
}

#[test]
fn a_callback_may_collect_nest_and_throw() {
    let source = "int times(int n, int (*f)(int), const char *s, char *p) { int sum = 0; while (n--) sum += f(n) + *s + *p; return sum; }";
    let script = "
        times = ffiFunction(c, 'int times(int n, int (*f)(int), const char *s, char *p)');
        fun run(n, f) return times(n, ffiCallback('int (int)', f), '\\x01' + n, memFromString('\\x02')); endfun
        print run(3, fun(n) for(i = 0; i < 9; i++) junk = [malloc(1 << 20), 'a' + i]; endfor return run(2, m => m); endfun);
        mine = {message: 'mine'}; calls = 0;
        try run(3, fun(n) calls++; throw mine; endfun); catch(e) print e == mine, calls; endtry
        try run(1, n => 'text'); catch(e) print e.message; endtry
        for(i = 0; i < 1000; i++) sum += run(1, n => i); endfor
        print sum;";
    let scratch = with_library(source, script);
    let wanted =
        "30\n1 1\ntimes: the result of the callback: a string cannot be passed as `int32_t`\n502500\n";
    assert_eq!(run_in_each_tier(&scratch, "t.zl"), wanted);
    assert_eq!(scratch.zengl("--stress-collector t.zl").succeeds(), wanted);
}

#[test]
fn what_cannot_be_right_is_an_error() {
    let scratch = Scratch::with(&[]);
    for (code, words) in [
        ("ffiOpen('no-such-library')", "cannot open the library `no-such-library`"),
        ("f('int nothing_here(void)')", "has no function `nothing_here`"),
        ("f('int abs')", "must end in a list of parameters"),
        ("f('int abs(int,)')", "a type is missing"),
        ("f('div_t div(int, int)')", "a struct cannot be passed by value"),
        ("f('char *inet_ntoa(struct in_addr in)')", "a struct cannot be passed by value"),
        ("f('int abs(int)')()", "abs: it takes 1 argument, and the call has 0"),
        ("f('int abs(int)')(1 << 31)", "argument 1: 2147483648 does not fit in `int32_t`"),
        ("f('int abs(int)')(1.5)", "does not fit"),
        ("f('int abs(int)')('1')", "a string cannot be passed"),
        ("f('void *malloc(size_t)')(-1)", "does not fit in `size_t`"),
        ("f('char *strcpy(char *, const char *)')('a', 'b')", "C may change"),
        ("f('size_t strlen(const char *)')(7)", "an integer is no pointer"),
        ("p = malloc(1); free(p); f('size_t strlen(const char *)')(p)", "freed"),
        ("f('size_t strlen(const char *)')(malloc(1) + 2)", "out of bounds"),
        ("f('void free(void *)')(&x)", "`&` needs a pointer to a number"),
        ("print ffiAddress(8)[0]", "`ffiView(address, size)`"),
        ("print ffiView(f('char *strdup(const char *)')('a'), 2)[2]", "out of bounds"),
        ("free(ffiAddress(8))", "belongs to a C library"),
        ("while(1) all[] = ffiCallback('void ()', f); endwhile", "no more than 448 callbacks"),
    ] {
        let script = format!("use ffi, memory; fun f(p) return ffiFunction(ffiOpen(), p); endfun {code};");
        scratch.run(ZENGL, &["-e", &script], "").fails(1, words);
    }
    for code in ["use ffi;", "use memory; struct S char *p; endstruct S s; s = malloc(8); s->p = s;"] {
        scratch.run(ZENGL, &["--sandbox", "-e", code], "").fails(1, "sandbox");
    }
}

/// CI installs the libraries, and sets this so that nothing is skipped there.
fn has_library(name: &str) -> bool {
    let is_there =
        Scratch::with(&[]).run(ZENGL, &["-e", &format!("use ffi; ffiOpen('{name}');")], "").status == Some(0);
    assert!(is_there || std::env::var_os("ZENGL_NEEDS_LIBRARIES").is_none(), "{name} is not installed");
    if !is_there {
        // The test runner hides what `eprintln!` writes.
        _ = std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped the example for {name}, which is not installed\n").as_bytes(),
        );
    }
    is_there
}

#[test]
fn the_examples_run_on_their_libraries() {
    for (library, example, arguments) in
        [("sqlite3", "sales_report", &[][..]), ("SDL2", "snake", &["--demo", "300"])]
    {
        let (scratch, script) =
            (Scratch::with(&[]), project_root().join(format!("examples/ffi/{example}.zl")));
        if has_library(library) {
            let output = scratch
                .command(ZENGL, &[script.to_str().unwrap()])
                .args(arguments)
                .env("SDL_VIDEODRIVER", "dummy")
                .output();
            let wanted = std::fs::read_to_string(script.with_extension("out")).unwrap();
            assert_eq!(Ran::from(output.unwrap()).succeeds(), wanted);
        }
    }
}
