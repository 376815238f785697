//! Each pass on a small function that shows it at work: the graph before, and after.

use std::sync::Arc;

use zengl_bytecode::verify;
use zengl_compiler::{Options, compile_source};
use zengl_vm::Vm;
use zengl_vm::code::TagSet;
use zengl_vm::native::Internals;

use super::{PASSES, dead_code};
use crate::analyses::AnalysisCache;
use crate::build::{Subject, build};
use crate::{Eagerness, Jit};

/// Runs `script` in the interpreter for its type profile, and then optimises its function `f` up to `pass`.
fn before_and_after(pass: &str, script: &str, kinds: &[TagSet]) -> String {
    let program = compile_source("test.zl", script, &Options::default()).program.unwrap();
    let mut vm = Vm::new();
    zengl_modules::install(&mut vm);
    vm.set_output(Box::new(std::io::sink()));
    // With a tier, the interpreter profiles each op for long enough to see which way it leans.
    let jit = Jit::new(Eagerness::WhenHot, None);
    // SAFETY: this crate keeps the rules.
    unsafe { Internals::of(&mut vm) }.set_tier(jit.clone(), Eagerness::WhenHot);
    vm.load(Arc::new(verify(program).unwrap())).and_then(|()| vm.run()).unwrap();
    // SAFETY: as above.
    let vm = unsafe { Internals::of(&mut vm) };
    let code = vm.code(vm.find_function("f").unwrap()).unwrap();
    let mut graph =
        build(vm, &mut AnalysisCache::default(), &jit.entries, Subject::Function(code, kinds)).unwrap();
    let position = PASSES.iter().position(|&(name, _)| name == pass).unwrap();
    PASSES[..position].iter().for_each(|(_, earlier)| earlier(&mut graph));
    if !matches!(pass, "dead_code" | "params") {
        dead_code::remove(&mut graph);
    }
    let before = graph.to_string();
    PASSES[position].1(&mut graph);
    assert_ne!(before, graph.to_string());
    format!("{script}\n\n{before}\n---- {pass} ----\n\n{graph}")
}

const SUM: &str = "fun f(a, n) for(i = 0; i < n; i++) s += a[i]; endfor return s; endfun
a[0] = 1; a[1] = 2; f(a, 2);";

#[test]
fn params() {
    let script = "fun f(n) k = 1; while(n > 0) n -= k; k = 1; endwhile return k; endfun f(3);";
    insta::assert_snapshot!(before_and_after("params", script, &[TagSet::INT]));
}

#[test]
fn redundancy() {
    let script = "fun f(p) p[1] = p[0] * p[0]; return p[0] + p[1]; endfun\np[0] = 1.5; p[1] = 0.0; f(p);";
    insta::assert_snapshot!(before_and_after("redundancy", script, &[TagSet::ARRAY]));
}

#[test]
fn hoist() {
    insta::assert_snapshot!(before_and_after("hoist", SUM, &[TagSet::ARRAY, TagSet::INT]));
}

#[test]
fn polls() {
    insta::assert_snapshot!(before_and_after("polls", SUM, &[TagSet::ARRAY, TagSet::INT]));
}

/// The builder has also inlined the call, and made no array for the pair.
#[test]
fn dead_code() {
    let script = "use builtin; fun pair(x, y) return array(x * 2, y * 3); endfun
fun f(x, y) return pair(x, y)[1]; endfun f(1, 2);";
    insta::assert_snapshot!(before_and_after("dead_code", script, &[TagSet::INT, TagSet::INT]));
}

#[test]
fn selects() {
    let script = "fun f(a, b) return a < b ? b - a : a; endfun f(1, 2); f(2, 1);";
    insta::assert_snapshot!(before_and_after("selects", script, &[TagSet::INT, TagSet::INT]));
}

#[test]
fn bounds() {
    let script = "fun f(p) return p[0] + p[2] + p[1]; endfun p[] = 1; p[] = 2; p[] = 3; f(p);";
    insta::assert_snapshot!(before_and_after("bounds", script, &[TagSet::ARRAY]));
}

#[test]
fn ranges() {
    let script = "fun f(a, n) for(i = 1; i < n; i++) s += a[i - 1]; endfor return s; endfun
for(i = 0; i < 9; i++) a[i] = i; endfor f(a, 9);";
    insta::assert_snapshot!(before_and_after("ranges", script, &[TagSet::ARRAY, TagSet::INT]));
}

#[test]
fn block_order() {
    let script = "fun f(n) for(i = 0; i < n; i++) if(i == 8) print i; endif endfor endfun f(9);";
    insta::assert_snapshot!(before_and_after("block_order", script, &[TagSet::INT]));
}

#[test]
fn threading() {
    let script = "fun f(a) if(a[0] == 'x') print 1; endif endfun f(['x']); f([2]);";
    insta::assert_snapshot!(before_and_after("threading", script, &[TagSet::ARRAY]));
}
