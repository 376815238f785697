//! Transcripts of the debugger and the trace.

use crate::scratch::{Scratch, ZENGL};

const MAIN: &str = "\
use builtin;
inc 'shapes.zl';
def SIDES 4;
for(i = 1; i <= SIDES; i++)
    total += Box.area(array(i, 2));
endfor
print 'total: ' + total;
tryCall('share', &why, 0);
print share(read());
fun share(people)
    global total;
    return total / people;
endfun
";

const SHAPES: &str = "\
class Box
    width; height;
    fun area(box)
        self box;
        size = box.width * box.height;
        return size;
    endfun
endclass
";

fn transcript(commands: &[&str]) -> String {
    let scratch = Scratch::with(&[("main.zl", MAIN), ("shapes.zl", SHAPES)]);
    let ran = scratch.run(ZENGL, &["debug", "main.zl"], commands.join("\n"));
    format!("{}--- status {:?}\n{}", ran.out, ran.status, ran.err)
}

#[test]
fn stepping() {
    insta::assert_snapshot!(transcript(&[
        "next",
        "",
        "step",
        "n",
        "bt",
        "locals",
        "p box.width + SIDES",
        "up",
        "p i * 10",
        "globals",
        "down",
        "finish",
        "si",
        "registers",
        "n",
        "n",
        "list",
        "list",
        "finish",
        "q",
    ]));
}

#[test]
fn breakpoints() {
    insta::assert_snapshot!(transcript(&[
        "b Box.area if box.width == 3",
        "b shapes.zl:6 log size {size} of {box}",
        "b 5 hits 4",
        "b 6",
        "c",
        "c",
        "info break",
        "d 1 2",
        "p total = 100",
        "c",
        "delete",
        "b",
        "c",
        "8",
    ]));
}

#[test]
fn a_run_time_error_stops_unless_it_is_intercepted() {
    insta::assert_snapshot!(transcript(&["c", "0", "bt", "p people", "p why", "c"]));
}

#[test]
fn mistakes_leave_the_session_usable() {
    insta::assert_snapshot!(transcript(&[
        "b 99",
        "b nowhere",
        "b other.zl:1",
        "d 7",
        "p 1 +",
        "p 1 / 0",
        "p",
        "frame 3",
        "jump",
        "b 5 if 1 / 0",
        "c",
        "help",
    ]));
}

#[test]
fn trace() {
    let scratch = Scratch::with(&[("a.zl", "fun twice(n) return n * 2; endfun\nprint 'is ' + twice(21);\n")]);
    scratch.zengl("compile a.zl").succeeds();
    let ran = scratch.zenglrun("--trace a.zlc");
    assert_eq!(ran.out, "is 42\n");
    assert_eq!(ran.err, scratch.zengl("run --trace a.zl").err);
    insta::assert_snapshot!(ran.err);
}

#[test]
fn closures_and_throws() {
    let script = "class P x; endclass
fun counter(step, unused)
    count = {}.start = 0;
    return fun()
        count += step;
        return P{x: [count, {a: 'b'}]};
    endfun;
endfun
next = counter(2);
try throw 'caught'; catch endtry
throw next();
";
    let commands = "b 3\nc\nlocals\np step = 3\nb 6\nc\nlocals\np count += 10\np step = 1\np (n => n + count)(1)\nfinish\nc\nbt\nc";
    let ran = Scratch::with(&[("main.zl", script)]).run(ZENGL, &["debug", "main.zl"], commands);
    insta::assert_snapshot!(ran.out + &ran.err);
}
