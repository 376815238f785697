//! The module `file`.

use crate::harness::{Folder, assert_prints, run};

#[test]
fn text_is_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{feff}é\r\n\r\nb".encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in ["é\n\nb\n".as_bytes(), "\u{feff}é\r\n\r\nb".as_bytes(), &utf16] {
        let script = "print fileLines('t'), strLines(fileText('t'));";
        assert_eq!(Folder::with(&[("t", bytes)]).run(script), "['é', '', 'b'] ['é', '', 'b']");
    }
    let folder =
        Folder::with(&[("old", b"a\n\xe9"), ("empty", b""), ("long", "中文\r\n".repeat(50_001).as_bytes())]);
    assert_eq!(folder.run("print fileLines('old', 'latin1'), fileLines('empty');"), "['a', 'é'] []");
    assert_eq!(
        folder.run("all = fileLines('long'); print bltCount(all), listUnique(all);"),
        "50001 ['中文']"
    );
    assert!(
        folder
            .run("fileText('old');")
            .contains("`old`: line 2 is not valid UTF-8; name its encoding in the argument `label`")
    );
    assert_eq!(folder.run("fileText('none');"), "fileText: cannot read `none`: No such file or directory");
}

#[test]
#[cfg(unix)]
fn patterns_match_as_in_a_shell() {
    let folder = Folder::with(
        &["a.c", "b.h", ".hidden.c", "d/e.c", "d/f/g.c", "d/.git/h.c"].map(|name| (name, &b""[..])),
    );
    std::os::unix::fs::symlink("..", folder.0.path().join("d/up")).unwrap();
    for (pattern, paths) in [
        ("**/*.c", "a.c d/e.c d/f/g.c"),
        ("./?.[ch]", "./a.c ./b.h"),
        (".*", ".hidden.c"),
        ("d/**", "d/e.c d/f d/f/g.c d/up"),
        ("*/", "d/"),
        ("*/*/a.c", "d/up/a.c"),
        ("a.c", "a.c"),
        ("none/*", ""),
        ("", ""),
    ] {
        assert_eq!(folder.run(&format!("print strJoin(fileGlob('{pattern}'), ' ');")), paths, "{pattern}");
    }
    assert_eq!(folder.run("print fileGlob(pathAbsolute('*.h')) [0] == pathAbsolute('b.h');"), "1");
    assert!(folder.run("fileGlob('[');").contains("bad pattern"));
}

#[test]
#[cfg(unix)]
fn copying_and_removing_lose_nothing_unasked() {
    let folder = Folder::with(&[("d/a", b"text"), ("longer", b"more text")]);
    std::os::unix::fs::symlink("d", folder.0.path().join("link")).unwrap();
    assert!(folder.run("fileCopy('d/a', 'link/a');").contains("are the same file"));
    let copy = "fileSetMode('d/a', 0e750); fileCopy('d/a', 'longer'); print fileRead('longer'), fileInfo('longer')['mode'];";
    assert_eq!(folder.run(copy), format!("text {}", 0o750));
    assert!(folder.run("fileRemove('d');").contains("the option `recursive`"));
    assert!(folder.run("fileRemove('none');").contains("No such file"));
    let remove = |path: &str| {
        folder.run(&format!("all['recursive'] = true; fileRemove('{path}', all); print fileGlob('**');"))
    };
    for path in ["", ".", "d/..", "d/./"] {
        assert!(remove(path).contains("does not end in a name"), "{path}");
    }
    assert_eq!(remove("link/"), "['d', 'd/a', 'longer']");
    assert_eq!(remove("d"), "['longer']");
}

#[test]
fn a_temporary_folder_ends_with_its_vm() {
    let path = run("folder = fileTempDir(); fileWrite(pathJoin(folder, 'a'), ''); print folder;").unwrap();
    assert!(path.contains("zengl-") && !std::path::Path::new(&path).exists());
}

#[test]
fn paths_come_apart() {
    let script = "for(p in array('a', '/', 'a/b.c/', '.rc')) print array(pathDir(p), pathName(p), pathExtension(p)); endfor";
    assert_prints(script, "['.', 'a', '']\n['/', '', '']\n['a', 'b.c', 'c']\n['.', '.rc', '']");
}
