//! Rows from a folder in which `NAME.zl` lies beside the same program in other languages.
//!
//! `NAME.54.lua` stands in for Lua 5.4, `NAME.jit.lua` is for LuaJIT alone,
//! `NAME.baseline.zl` is a second zengl program to compare with,
//! `NAME.input.zl` prints the input, and `NAME.out` is the expected output.

use super::{Bench, Row, sources};
use crate::run;
use anyhow::Result;
use std::path::{Path, PathBuf};

pub fn rows(bench: &Bench, folder: &str) -> Result<Vec<Row>> {
    let mut names = Vec::new();
    for entry in sources(folder).read_dir()? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        names.extend(file.strip_suffix(".zl").filter(|name| !name.contains('.')).map(str::to_owned));
    }
    names.retain(|name| bench.wants_row(name));
    names.sort();
    names.iter().map(|name| row(bench, folder, name)).collect()
}

fn row(bench: &Bench, folder: &str, name: &str) -> Result<Row> {
    let file =
        |extension| Some(sources(folder).join(format!("{name}.{extension}"))).filter(|path| path.exists());
    let whole_programs = matches!(folder, "apps" | "programs");
    let mut contenders = Vec::new();
    if let Some(script) = file("zl") {
        let program = compile(bench, &script)?;
        contenders.push(("zengl", bench.ours("zenglrun", &[&program])));
        if whole_programs {
            contenders.push(("zengl-nojit", bench.ours("zenglrun", &[&"--jit", &"off", &program])));
        }
    }
    if let Some(script) = file("baseline.zl") {
        contenders.push(("baseline", bench.ours("zenglrun", &[&compile(bench, &script)?])));
    }
    if let Some(script) = file("lua") {
        contenders.push(("luajit", bench.command("luajit", &[&script])));
        if whole_programs {
            contenders.push(("luajit-joff", bench.command("luajit", &[&"-joff", &script])));
        }
        contenders.push(("lua5.4", bench.command("lua5.4", &[&file("54.lua").unwrap_or(script)])));
    }
    if let Some(script) = file("jit.lua") {
        contenders.push(("luajit", bench.command("luajit", &[&script])));
    }
    if let Some(script) = file("py") {
        contenders.push(("python", bench.command("python3", &[&script])));
    }
    if let Some(script) = file("php") {
        contenders.push(("php", bench.command("php", &[&"-d", &"memory_limit=-1", &script])));
    }
    if let Some(script) = file("js") {
        contenders.push(("node", bench.command("node", &[&script])));
    }
    if let Some(source) = file("c").filter(|_| which::which("cc").is_ok()) {
        let program = bench.scratch.join(name);
        run(&mut bench.command("cc", &[&"-O2", &source, &"-o", &program, &"-lm"]))?;
        contenders.push(("c", bench.command(program, &[])));
    }
    let input = file("input.zl").map(|script| bench.ours("zengl", &[&"run", &script]));
    Ok(Row { input, expected: file("out"), ..bench.row(name, contenders) })
}

fn compile(bench: &Bench, script: &Path) -> Result<PathBuf> {
    let program = bench.scratch.join(script.file_name().unwrap_or_default()).with_extension("zlc");
    run(&mut bench.ours("zengl", &[&"compile", &script, &"-o", &program]))?;
    Ok(program)
}
