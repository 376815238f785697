//! Rows that time the tools on a generated program, and the embedding API.

use super::{Bench, Row, sources};
use crate::{project_root, run};
use anyhow::Result;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::Command;

/// Three functions of twenty lines in all, so 20,000 copies make 400,000 lines. `#` is the copy's number.
const ZENGL_UNIT: &str = "fun scale#(a, b)
    c = a * # + b;
    if(c > 100)
        c = c - a % 7;
    endif
    return c;
endfun
fun sum#(n)
    total = 0;
    for(i = 0; i < n; i++)
        total = total + scale#(i, n);
    endfor
    return total;
endfun
fun label#(item)
    name = item['name'];
    size = sum#(item['size']);
    text = name + ' of unit #: ' + size;
    return text;
endfun
";

const LUA_UNIT: &str = "function scale#(a, b)
    local c = a * # + b
    if c > 100 then
        c = c - a % 7
    end
    return c
end
function sum#(n)
    local total = 0
    for i = 0, n - 1 do
        total = total + scale#(i, n)
    end
    return total
end
function label#(item)
    local name = item['name']
    local size = sum#(item['size'])
    local text = name .. ' of unit #: ' .. size
    return text
end
";

const PYTHON_UNIT: &str = "def scale#(a, b):
    c = a * # + b
    if c > 100:
        c = c - a % 7

    return c

def sum#(n):
    total = 0
    for i in range(n):
        total = total + scale#(i, n)

    return total

def label#(item):
    name = item['name']
    size = sum#(item['size'])
    text = name + ' of unit #: ' + str(size)
    return text

";

const UNITS: usize = 20_000;

pub fn large_program_rows(bench: &Bench) -> Result<Vec<Row>> {
    generate(bench, "large.zl", ZENGL_UNIT, UNITS)?;
    generate(bench, "large.lua", LUA_UNIT, UNITS)?;
    generate(bench, "tenth.zl", ZENGL_UNIT, UNITS / 10)?;
    generate(bench, "tenth.py", PYTHON_UNIT, UNITS / 10)?;
    if bench.wants_row("compile_x10") {
        generate(bench, "huge.zl", ZENGL_UNIT, UNITS * 10)?;
    }
    let compile = |script: &str| bench.ours("zengl", &[&"compile", &script]);
    let luac = || bench.command("luac5.4", &[&"-o", &"large.luac", &"large.lua"]);
    run(&mut compile("large.zl"))?;
    if which::which("luac5.4").is_ok() {
        run(&mut luac())?;
    }
    let load = ("zengl", bench.ours("zenglrun", &[&"large.zlc"]));
    let check = ("zengl", bench.ours("zengl", &[&"check", &"tenth.zl"]));
    let rows = [
        bench.row("compile", vec![("zengl", compile("large.zl")), ("lua5.4", luac())]),
        bench.row("compile_x10", vec![("zengl", compile("huge.zl"))]),
        bench.row("load", vec![load, ("lua5.4", bench.command("lua5.4", &[&"large.luac"]))]),
        bench.row(
            "check",
            vec![check, ("python", bench.command("python3", &[&"-m", &"py_compile", &"tenth.py"]))],
        ),
    ];
    Ok(rows.into_iter().filter(|row| bench.wants_row(&row.name)).collect())
}

fn generate(bench: &Bench, name: &str, unit: &str, copies: usize) -> Result<()> {
    let mut file = BufWriter::new(File::create(bench.scratch.join(name))?);
    for copy in 0..copies {
        file.write_all(unit.replace('#', &copy.to_string()).as_bytes())?;
    }
    Ok(file.flush()?)
}

pub fn embedding_rows(bench: &Bench) -> Result<Vec<Row>> {
    let lua_host = bench.scratch.join("lua_host");
    match Command::new("pkg-config").args(["--cflags", "--libs", "lua5.4"]).output() {
        Ok(flags) if flags.status.success() => {
            let source = sources("embedding").join("lua_host.c");
            let mut compile = bench.command("cc", &[&"-O2", &source, &"-o", &lua_host]);
            run(compile.args(String::from_utf8(flags.stdout)?.split_whitespace()))?;
        }
        _ => eprintln!("pkg-config does not find Lua 5.4, so zengl runs alone"),
    }
    let (c_host, script) = (bench.scratch.join("zengl_host"), sources("embedding").join("rows.zl"));
    let (source, headers) =
        (sources("embedding").join("zengl_host.c"), project_root().join("crates/zengl-c/include"));
    let library = bench.bin.join("libzengl_c.a");
    run(&mut bench.command("cc", &[&"-O2", &"-I", &headers, &source, &library, &"-lm", &"-o", &c_host]))?;
    let row = |name: &str| {
        let from_rust = ("zengl", bench.ours("examples/embed_bench", &[&name, &script]));
        let from_c = ("zengl-c", bench.command(&c_host, &[&name, &script]));
        bench.row(name, vec![from_rust, from_c, ("lua5.4", bench.command(&lua_host, &[&name]))])
    };
    let names = ["new_vm", "host_to_script", "script_to_host", "method_call"];
    Ok(names.into_iter().filter(|name| bench.wants_row(name)).map(row).collect())
}
