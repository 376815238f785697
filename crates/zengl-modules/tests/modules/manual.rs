//! The reference in `docs/modules/` is what the declarations say, and its examples are true.

use std::{env, fs, path::Path};

#[test]
fn reference_is_up_to_date() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/modules");
    for module in zengl_modules::MODULES {
        let path = folder.join(format!("{}.md", module.name));
        let notice =
            "<!-- Written by `cargo xtask generate` from the declarations in crates/zengl-modules. -->\n";
        let page = notice.to_owned() + &zengl_modules::manual::module_page(module);
        if env::var_os("ZENGL_GENERATE").is_some() {
            fs::create_dir_all(&folder).and_then(|()| fs::write(&path, &page)).unwrap();
        }
        assert!(
            fs::read_to_string(&path).is_ok_and(|old| old == page),
            "{path:?} is stale: run `cargo xtask generate`"
        );
    }
}

/// Each comment in an example is one line of its output. This is the only test that uses relative paths.
#[test]
fn examples_print_their_comments() {
    for function in zengl_modules::MODULES.iter().flat_map(|module| module.functions.iter()) {
        let (folder, doc) = (tempfile::tempdir().unwrap(), function.markdown());
        env::set_current_dir(&folder).unwrap();
        let example = doc.split("```zengl\n").nth(1).and_then(|rest| rest.strip_suffix("```"));
        let example = example.unwrap_or_else(|| panic!("{} has no example", function.name));
        let expected: Vec<&str> =
            example.lines().filter_map(|line| Some(line.split_once("// ")?.1)).collect();
        assert_eq!(crate::harness::run(example).expect(example), expected.join("\n"), "{example}");
        env::set_current_dir(env!("CARGO_MANIFEST_DIR")).unwrap();
    }
}
