//! Each function either is refused in the sandbox, or has been looked at and reaches nothing outside the process.

use zengl_vm::Limits;

use crate::harness::{new_vm, run_on};

/// Calls that would reach the system, beyond those of the functions whose first parameter is `path`.
const REFUSED: &[&str] = &[
    "bltMustacheFileRender('none')",
    "csvWrite('none', array())",
    "ffiAddress(1)",
    "ffiCallback('void ()', () => 0)",
    "ffiFunction(null, 'void f()')",
    "ffiOpen()",
    "ffiString(null)",
    "ffiView(malloc(1), 1)",
    "fileCopy('none', 'other')",
    "fileGlob('*')",
    "fileSetMode('none', 0)",
    "fileTempDir()",
    "httpRequest('none')",
    "osEnv('HOME')",
    "osRename('none', 'other')",
    "osRun(array('true'))",
    "osScriptDir()",
];

/// The other functions of the modules that reach the system.
const HARMLESS: &str = "csvFormat csvParse ffiErrno osArgs osClock osExit osOptions osTime pathDir pathExtension pathJoin pathName pathQuote pathStem";

#[test]
fn the_sandbox_closes_every_way_to_the_system() {
    for module in zengl_modules::MODULES {
        for function in module.functions.iter() {
            let (name, listed) = (
                &*function.name,
                REFUSED.iter().find(|call| call.starts_with(&format!("{}(", function.name))),
            );
            let call = match (listed, function.min_arguments) {
                (Some(call), _) => call.to_string(),
                _ if !function.parameters.starts_with("path") => {
                    let reaches_system = ["csv", "ffi", "file", "http", "os"].contains(&&*module.name);
                    assert!(
                        !reaches_system || HARMLESS.split(' ').any(|harmless| harmless == name),
                        "{name}"
                    );
                    continue;
                }
                (None, 1) => format!("{name}('none')"),
                (None, _) => format!(
                    "{name}('none', {})",
                    if function.parameters.contains('&') { "&r" } else { "'r'" }
                ),
            };
            let fault = run_on(new_vm(Limits::default()), &format!("{call};")).expect_err(&call);
            assert!(fault.message().contains("sandbox"), "{call}: {fault}");
        }
    }
    assert_eq!(run_on(new_vm(Limits::default()), "fprintf(stdout(), pathJoin('a', 'b'));").unwrap(), "a/b");
}

#[test]
fn the_name_of_a_time_zone_is_no_path() {
    for name in ["/usr/share/zoneinfo/UTC", "../zoneinfo/UTC", ":/etc/localtime"] {
        let fault = run_on(new_vm(Limits::default()), &format!("timeParts(0, '{name}');")).unwrap_err();
        assert!(fault.message().contains("is not a time zone"), "{fault}");
    }
}
