//! Snapshots of what each stage makes, and of the messages.

#[path = "../../../tests/support/scripts.rs"]
mod scripts;

use std::io;
use std::path::Path;

use insta::assert_snapshot;
use zengl_bytecode::Constant;
use zengl_bytecode::listing::Listing;
use zengl_compiler::{
    Analysis, Content, Files, Options, SOURCE_LIMIT, analyze, compile, compile_source, host_value,
};

/// A folder with a few files to include.
struct Folder;

impl Files for Folder {
    fn read(&self, path: &Path) -> io::Result<Content> {
        Ok(Content::Text(match path.file_name().and_then(|name| name.to_str()) {
            Some("limits.zl") => "def MOST 9;\nprint MOST;".into(),
            Some("circle.zl") => "inc 'circle.zl';".into(),
            Some("ping.zl") => "inc 'pong.zl'; fun ping() endfun".into(),
            Some("pong.zl") => "inc 'ping.zl'; fun pong() endfun".into(),
            Some("half.zl") => format!("//{}", "x".repeat(SOURCE_LIMIT / 2 - 100)),
            _ => return Err(io::ErrorKind::NotFound.into()),
        }))
    }
}

fn analyzed(text: &str) -> Analysis {
    analyze(Path::new("main.zl"), Content::Text(text.into()), &Options::default(), &Folder)
}

fn messages(text: &str) -> String {
    let syntax = analyzed(text).syntax;
    syntax.diagnostics.render(&syntax.sources, false)
}

/// Each script, with what `show` makes of it.
fn each(scripts: &[&str], show: impl Fn(&str) -> String) -> String {
    scripts
        .iter()
        .map(|script| format!("==== {}\n{}\n", script.replace('\n', "\n==== "), show(script)))
        .collect()
}

#[test]
fn tokens() {
    let text = "#!/bin/zengl\ninc 'limits.zl'; // note\n名 <<= a+++0e17 - 1e3 + '\\d\\n' + MOST; i-->0xFFFFFFFFFFFFFFFF;";
    assert_snapshot!(analyzed(text).syntax.token_dump());
}

#[test]
fn trees() {
    let scripts =
        ["a && b || c < d == e << f | 1;", "'n=' + n += 1 + k, -a++;", "a ? b : c ? &d[1, 2][] : f(x)[0];"];
    assert_snapshot!("precedence", each(&scripts, |script| analyzed(script).syntax.tree_dump().to_string()));
    assert_snapshot!("tour_tree", analyzed(&scripts::tour()).syntax.tree_dump());
}

#[test]
fn symbols() {
    let analysis = analyzed(&scripts::tour());
    assert_snapshot!(analysis.symbol_dump(&analysis.assemble().unwrap()));
}

#[test]
fn listings() {
    let scripts = [
        "use builtin;\nprint 'Who is there?';\nprintf('> ');\nname = '';",
        "class P x; y; endclass P p; p.y = 5;",
        "fun f(a, b = 2) c = a - (b + 1); return c; endfun f(1);",
        "a[i] += 1; a[] = 2; a[1][] = 3; x = f()[0];",
        "if(a && !b || c) print 1; else print f() || -b; endif",
        "for(i = 0; i < 3; i++) continue; endfor do break; dowhile(a || b) for(k, v in a) endfor",
        "switch(a) case 2: case 1: break; default: endswitch switch(a) case 'b': case 1.50: endswitch",
        "struct In short n; endstruct struct T char c; In list[3]; endstruct T t; t[1].list[i].n = t[2];",
        "a = b ?? f(); a ??= {}; a[1] ??= -true; print 'a', null != a, b; if(a != null) a = a && b; endif",
        "switch(f()) case null: case true: endswitch switch(a) case 'b': case false: case 9.7: endswitch",
        "fun reads() return a + b + c; endfun fun writes() a[0] = b; endfun fun imports() global c; endfun a = b;",
    ];
    assert_snapshot!(each(&scripts, |script| Listing::new(&analyzed(script).assemble().unwrap()).to_string()));
}

#[test]
fn listings_of_literals_closures_and_handlers() {
    let scripts = [
        "class P x; y; endclass\nprint [a, {k: 1, [b]: P{y: 2}}], f'n: {a} {b:.2f}';",
        "[a, b.c, f()[0]] = x; f()[g().i++] += 1;",
        "fun adder(by) return n => n + by; endfun",
        "for(i = 0; i < 2; i++) n = 0; steps[] = () => n += i; endfor",
        "class P m; fun n(p) endfun endclass P p; fun f(g) g(f); g[0](P.n); g.m(); p.n(); endfun",
        "try print 'body'; finally print 'finally'; endtry",
        "fun f() for(v in a) try if(v) break; endif return v; catch(e) throw e; finally return; endtry endfor endfun",
    ];
    assert_snapshot!(each(&scripts, |script| Listing::new(&analyzed(script).assemble().unwrap()).to_string()));
}

#[test]
fn mistakes_in_literals_closures_and_handlers() {
    let scripts = [
        "print f'{a';\nprint f'{}', f'a}';\nprint f'{a:>5}';\nprint f'{a, b}';\nprint r'open;",
        "a = {x, y};\nb = [k: 1];\nc = {k: 1 j: 2};\nd = {1: 0, 1.0: 0};\n[e, 1] = d;",
        "class P x; endclass\na = P{1};\nb = P{x: 1, x: 2};\nc = Q{x: 1};",
        "a = x => { return x; };\nb = x => print x;\nc = (x, y = 1) => x;\nfun(x) endfun\nd = fun(x)",
        "n = 0;\na = () => n = 1;\nfun f() m = 0; return fun() outer k; m = 1; endfun; endfun\nouter n;",
        "fun ready() endfun\nwhile(!ready) endwhile\nclass P fun m(self) self.m(); endfun endclass",
        "try catch(Error e) catch finally catch endtry\ntry endtry\nwhile(a) try finally break; endtry endwhile",
    ];
    assert_snapshot!(each(&scripts, messages));
}

#[test]
fn syntax_errors() {
    let scripts = [
        "名字 = '李白'；\nprint “你好”;",
        "x = 5\ny = (1 + ;\npritn y + 1;\nif(x print 2; endif",
        "fun f()\n    while(1)\nendfun\nendif",
        "print 0e18 + 9223372036854775808 + 1e999;\nprint 'open;\n/* open",
        "f() = 2;\ndefault = 1;\nbreak;\nnull = 0;\nif(a) {\nendif",
        "if(a)\nelse if(b)\nendif",
        "switch(a)\nprint 1;\ndefault:\ncase b:\nendswitch",
        "def A 1 + 2;\ndef B ___B___;\ninc 'limits.zl';\ninc 'limits.zl';\ninc 'none.zl';\ninc 'circle.zl';",
    ];
    assert_snapshot!(each(&scripts, messages));
}

#[test]
fn symbol_errors_and_warnings() {
    let scripts = [
        "class Point left; left; endclass\nPoint p;\nprint p.lefft + q.x + p->left;\nPointe r;\np.show();",
        "fun total(a, a) b = 1; global b; endfun\nfun total() endfun\nprint totl() + -n++;",
        "struct T\n    integer n;\n    char row[0], big[4294967297];\nendstruct\nT t;\nt->row = t->n[0] + sizeof(x);",
        "switch(a) case 1: case '1.5': case null: case null: endswitch",
        "print ready || a > 1 && b;\nprint a == b < c, a | b << 1;\nprint m[k] ?? 0 > 5, a + 1 ?? 2;",
    ];
    assert_snapshot!(each(&scripts, messages));
}

#[test]
fn bytes_are_decoded_by_their_mark_or_the_chosen_encoding() {
    let compiled = |bytes: &[u8], encoding| {
        compile(
            Path::new("main.zl"),
            Content::Bytes(bytes.to_vec()),
            &Options { encoding, ..Options::default() },
            &Folder,
        )
    };
    let (text, gbk) = ("\nprint '中';", zengl_compiler::Encoding::for_label(b"gbk"));
    let expected = compiled(text.as_bytes(), None).program;
    let utf_16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(compiled(&utf_16, gbk).program, expected);
    assert_eq!(compiled(format!("\u{feff}{text}").as_bytes(), gbk).program, expected);
    assert_eq!(compiled(b"\r\nprint '\xd6\xd0';", gbk).program, expected);
    let message = compiled(b"\nprint '\xd6\xd0';", None).messages(false);
    assert!(message.contains("main.zl:2:8") && message.contains("--encoding"), "{message}");
}

#[test]
fn a_comment_that_swallows_lines_ending_in_cr_earns_a_warning() {
    assert!(messages("// title\rprint 1;\n").contains("LF or CRLF"));
    assert_eq!(messages("// title\r\r\nprint 1;\r"), "");
}

#[test]
fn host_values_are_numbers_where_they_read_as_such() {
    let mut options = Options::default();
    [("A", "-12"), ("B", "2.5"), ("C", "3kg"), ("D", "true")]
        .iter()
        .for_each(|(name, text)| options.define(name, host_value(text)));
    let script = "def A ___A___; def B ___B___; def C ___C___; def D ___D___; A; B; C; D;";
    let constants = compile_source("main.zl", script, &options).program.unwrap().constants;
    assert_eq!(
        constants,
        [
            Constant::Integer(-12),
            Constant::Float(2.5),
            Constant::String((*b"3kg").into()),
            Constant::Bool(true)
        ]
    );
}

#[test]
fn a_function_reads_a_global_with_its_class_and_declares_it_for_itself_alone() {
    let classes = "class P x; endclass class Q y; endclass P p;";
    assert_eq!(
        messages(&format!("{classes} fun f() return p.x; endfun fun g() Q p; return p.y; endfun p.x;")),
        ""
    );
    let options = Options { globals: vec!["limit".into()], ..Options::default() };
    let program =
        compile_source("main.zl", "fun f() return limit + other; endfun", &options).program.unwrap();
    assert_eq!((&*program.globals[0], &*program.functions[0].variables), ("limit", "other"));
}

#[test]
fn a_program_names_its_files_from_the_main_scripts_folder() {
    let root = std::path::absolute("project").unwrap();
    let text =
        format!("inc '{}';", root.join("lib").join("limits.zl").display().to_string().replace('\\', "/"));
    let compiled =
        compile(&root.join("src").join("start.zl"), Content::Text(text), &Options::default(), &Folder);
    assert_eq!(compiled.program.unwrap().files, ["start.zl", "../lib/limits.zl"]);
}

#[test]
fn files_that_define_something_may_include_each_other() {
    let program = analyzed("inc 'ping.zl'; inc 'pong.zl';").assemble().unwrap();
    assert!(program.functions.iter().map(|function| &function.name).eq(["pong", "ping"]));
}

#[test]
fn the_size_limit_counts_every_inc() {
    assert_eq!(messages("inc 'half.zl'; inc 'half.zl';"), "");
    assert!(messages("inc 'half.zl'; inc 'half.zl'; inc 'half.zl';").contains("larger than 256 MiB"));
}

#[test]
fn habits_from_other_languages() {
    let scripts = [
        "print a and b;",
        "print not a;",
        "p = new Point(1);",
        "class P x; endclass p = P(1);",
        "throw new Error('why');",
        "f = lambda x: x;",
        "f = function(x) x;",
        "try f(); catch e print e; endtry",
        "try f(); catch(e) throw; endtry",
        "for(x of list) endfor",
        "for([a, b] in pairs) endfor",
        "for x in list\nendfor",
        "print 1 in list;",
        "print a?.b;",
        "print [...a];",
        "print a === b;",
        "print 2 ** 3;",
        "print a[1:2];",
        "{a, b} = m;",
        "import json;",
        "print len(a);",
    ];
    assert_snapshot!(each(&scripts, messages));
}
