//! Each conformance case either fails to compile at its line, or gives code that verifies and survives
//! a listing and a file.

use std::fs;
use std::path::Path;

use zengl_bytecode::file;
use zengl_bytecode::listing::{self, Listing};
use zengl_compiler::{Disk, Files, ModuleFunction, Options, Severity, compile, host_value};

#[test]
fn cases_compile_or_fail_where_expected() {
    let mut options = Options::default();
    for name in ["TRUE", "FALSE", "NULL", "WRITE_FILE_MODE_WRITE", "WRITE_FILE_MODE_APPEND"] {
        options.define(&format!("BUILTIN_{name}"), host_value("1"));
    }
    for (module, name) in [("math", "pi"), ("math", "sqrt"), ("builtin", "bltInt"), ("builtin", "bltStr")] {
        let function = ModuleFunction { module: module.into(), min_arguments: 0, max_arguments: None };
        options.functions.insert(name.into(), function);
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance");
    let mut checked = 0;
    for entry in ["language", "memory", "syntax", "values"]
        .iter()
        .flat_map(|folder| fs::read_dir(root.join(folder)).unwrap())
    {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        if !name.ends_with(".zl") || name.starts_with('_') {
            continue;
        }
        let compiled = compile(&path, Disk.read(&path).unwrap(), &options, &Disk);
        let failure = fs::read_to_string(path.with_extension("err")).unwrap_or_default();
        let messages = compiled.messages(false);
        if let Some(place) = failure.trim().strip_prefix("compile ") {
            let place = if place.contains(':') { format!("{place}:") } else { format!("{name}:{place}:") };
            assert!(messages.contains(&place), "{name}: {messages}");
            assert_eq!(compiled.diagnostics.count(Severity::Error), 1, "{name}: {messages}");
        } else {
            let program = compiled.program.unwrap_or_else(|| panic!("{messages}"));
            let reread = listing::assemble(&Listing::new(&program).to_string());
            assert_eq!(reread.unwrap_or_else(|error| panic!("{name}: {error}")).program(), &program);
            assert_eq!(file::decode(&file::encode(&program)), Ok(program));
        }
        checked += 1;
    }
    assert!(checked > 150);
}
