//! The warnings of `zengl check`: each trap is caught, and everyday code is left alone.

#[path = "../../../tests/support/scripts.rs"]
mod scripts;

use std::path::Path;

use zengl_compiler::{Content, Disk, ModuleFunction};
use zengl_editor::{Library, check};

fn messages(text: &str) -> String {
    let mut library = Library::default();
    library.modules.insert("math".into(), "");
    let sqrt = ModuleFunction { module: "math".into(), min_arguments: 1, max_arguments: Some(1) };
    library.options.functions.insert("sqrt".into(), sqrt);
    let syntax = check(Path::new("main.zl"), Content::Text(text.into()), &library, &Disk).syntax;
    syntax.diagnostics.render(&syntax.sources, false)
}

#[test]
fn traps() {
    let scripts = [
        "use maths;\nprint sqrt(2, 3);",
        "fun pair(a, b, c = 0) endfun\npair(1);\npair(1, 2, 3, 4);",
        "total = 1;\nprint totl + TRUE;",
        "count = limit = 0;\nfun bump() count++; return limit; endfun\nprint count;",
        "fun greet(times) endfun\ngreet(times = 3);",
        "next = 0;\nprint next != null;",
        "for(i = 0; i < 3; i++)\n    row['id'] = i;\n    rows[] = row;\nendfor",
        "fun sign(x)\n    if(x) return 1; else return 0; endif\n    print x;\nendfun",
        "fun f()\n    try throw 1; finally endtry\n    print 2;\nendfun",
        "class Point fun size(p) endfun endclass\nprint Point.sise;",
    ];
    let report: String = scripts.iter().map(|script| messages(script) + "\n").collect();
    insta::assert_snapshot!(report);
}

#[test]
fn everyday_code_is_left_alone() {
    for script in [
        "for(null; i < 3; null) i++; endfor",
        "fun sum(list) for(v in list) total += v; endfor return total; endfun list[] = 1; total = sum(list); print total;",
        "fun fill(out) out = 1; endfun fill(&x); print x;",
        "fun clear(grid) row = grid[0]; row[0] = 0; endfun row[0] = 1; clear(row);",
        "fun keys(a) for(k, v in a) print k; endfor endfun v = 1; keys(v);",
        "a = b = c = 1; print (a && b || c) + (a << 8 | b) + (a & b | c) + (a | b | c) + (a || (b && c));",
        "fun f(x) switch(x) case 1: return 1; break; default: return 2; endswitch return 3; endfun",
        "limit = 1; fun f(x) return x + limit; endfun f((limit = 2));",
        "for(i = 0; i < 3; i++) row = {}; row['id'] = i; rows[] = row; endfor",
        "rows[] = {}; for(row in rows) row['seen'] = true; kept[] = row; endfor",
        "fun included() return setting; endfun",
        "half = x => sqrt(x); use math; fun each(sqrt) sqrt(1, 2); endfun each(half); each(sqrt);",
        "class P fun m(p) return p; endfun endclass P p; p = P{}; p.m(); print P.m;",
        "n = 0; fun f() n = 1; return () => n; endfun print n;",
        "fun f() try throw 1; catch(e) endtry g = fun() return 1; endfun; return g; endfun",
        "fun f(x) if(x) return 1; endif return 0; endfun",
        "fun included(x) global setting; return sqrt(x + setting); endfun",
        "fun f(x) return sqrt(x); endfun use math; print f(2);",
    ] {
        assert_eq!(messages(script), "");
    }
}

#[test]
fn deep_nesting() {
    for script in scripts::nested(100_000) {
        assert!(!messages(&format!("fun f(x) endfun a = 1; {script}")).contains("error"));
    }
}
