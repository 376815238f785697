//! Any text as a template, which may include itself as `t`.
#![no_main]

use std::sync::LazyLock;

const SCRIPT: &str = r#"use builtin;
fun check(template)
    bltWriteFile('t', template);
    data = bltJsonDecode('{"a": [1, {"b": "<&amp;"}, []], "b": {"a": 0.5}, "c": ""}');
    data['cycle'] = data;
    bltMustacheFileRender('t', data);
    return 1;
endfun"#;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|template: &[u8]| {
    // Templates need file access, so a partial must not be able to name a file outside the folder.
    let may_leave = template.contains(&b'>')
        && (template.windows(2).any(|pair| pair == b"..")
            || template
                .split(|&byte| byte == b'>')
                .skip(1)
                .any(|name| name.trim_ascii_start().starts_with(b"/")));
    if !may_leave {
        std::env::set_current_dir(FOLDER.path()).unwrap();
        zengl_fuzz::check(SCRIPT, false, template, b"");
    }
});
