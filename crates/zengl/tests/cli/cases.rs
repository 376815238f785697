//! The conformance cases and the examples, through `zengl compile` and `zenglrun`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::scratch::{Scratch, ZENGL, ZENGLRUN, project_root};

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

fn copy(from: &Path, to: &Path, scratch: &Scratch) {
    if from.is_dir() {
        entries(from).iter().for_each(|inner| copy(inner, &to.join(name(inner)), scratch));
    } else {
        scratch.write(to, fs::read(from).unwrap());
    }
}

/// What is wrong with the run of a case, if anything. `tests/conformance/README.md` has the format.
fn problem(case: &Path, companions: &[&PathBuf], flags: &[&str]) -> Option<String> {
    let scratch = Scratch::with(&[]);
    companions
        .iter()
        .map(|path| path.as_path())
        .chain([case])
        .for_each(|path| copy(path, Path::new(name(path)), &scratch));
    let optional = |extension| fs::read(case.with_extension(extension)).unwrap_or_default();
    let text = |extension| String::from_utf8(optional(extension)).unwrap().trim().to_owned();
    let (mut ran, mut reached) = (scratch.run(ZENGL, &["compile", name(case)], ""), "compile");
    if ran.status == Some(0) {
        let compiled = case.with_extension("zlc");
        (ran, reached) =
            (scratch.run(ZENGLRUN, &[flags, &[name(&compiled)]].concat(), optional("in")), "run");
    }
    let ends_right = match text("err").split_once(' ') {
        Some((phase, place)) => {
            let place =
                if place.contains(':') { format!("{place}:") } else { format!("{}:{place}:", name(case)) };
            (reached, ran.status) == (phase, Some(1)) && ran.err.contains(&place)
        }
        None => (reached, ran.status) == ("run", Some(text("status").parse().unwrap_or(0))),
    };
    let is_right = ends_right && (reached == "compile" || ran.bytes == optional("out"));
    (!is_right)
        .then(|| format!("{}: {reached} gave {:?}\n{}{}", case.display(), ran.status, ran.out, ran.err))
}

fn run_all(flags: &[&str], left_out: &[&str]) {
    let mut folders = entries(&project_root().join("tests/conformance"));
    folders.retain(|folder| folder.is_dir());
    folders.push(project_root().join("examples"));
    let (mut count, mut skipped, mut problems) = (0, 0, Vec::new());
    for paths in folders.iter().map(|folder| entries(folder)) {
        let (companions, others): (Vec<_>, Vec<_>) =
            paths.iter().partition(|path| name(path).starts_with('_'));
        for case in others.into_iter().filter(|path| name(path).ends_with(".zl")) {
            match left_out.iter().any(|name| case.ends_with(name)) {
                true => skipped += 1,
                false => problems.extend(problem(case, &companions, flags)),
            }
            count += 1;
        }
    }
    assert_eq!(skipped, left_out.len(), "a case that is left out does not exist");
    assert!(problems.is_empty() && count > 240, "{}", problems.join("\n"));
}

#[test]
fn with_the_jit_off() {
    run_all(&["--jit", "off"], &[]);
}

#[test]
fn with_the_jit_on_hot_code() {
    run_all(&["--jit", "auto"], &[]);
}

#[test]
fn with_the_jit_on_all_code() {
    run_all(&["--jit", "always"], &[]);
}

/// The case that is left out allocates 100,000 times, which would take minutes.
#[test]
fn with_a_collection_before_every_allocation() {
    run_all(&["--jit", "always", "--stress-collector"], &["modules/try_call.zl"]);
}

#[test]
fn the_examples_are_formatted_and_earn_no_warning() {
    let (scratch, examples) = (Scratch::with(&[]), project_root().join("examples"));
    for [command, flag] in [["fmt", "--check"], ["check", "--deny-warnings"]] {
        assert_eq!(scratch.run(ZENGL, &[command, flag, examples.to_str().unwrap()], "").succeeds(), "");
    }
}

#[cfg(unix)]
#[test]
fn the_examples_pass_their_own_tests() {
    let (scratch, examples) = (Scratch::with(&[]), project_root().join("examples"));
    let path = format!("{}:{}", Path::new(ZENGL).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let output =
        scratch.command(ZENGL, &["test", examples.to_str().unwrap()]).env("PATH", path).output().unwrap();
    assert!(output.status.success(), "{:?}", crate::scratch::Ran::from(output));
}

#[test]
fn a_program_of_each_format_runs() {
    let formats = project_root().join("tests/formats");
    for (program, output) in [("format-1.zlc", "tour.out"), ("format-2.zlc", "tour-2.out")] {
        let ran = Scratch::with(&[]).run(ZENGLRUN, &[formats.join(program).to_str().unwrap()], "");
        assert_eq!(ran.succeeds(), fs::read_to_string(formats.join(output)).unwrap());
    }
}
