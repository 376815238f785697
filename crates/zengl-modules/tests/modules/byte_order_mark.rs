//! Reads of text skip a mark at the start of a stream, and reads of bytes keep it.

use std::io::{Cursor, Read};

use crate::harness::{new_vm, run, run_on, unlimited};

const COLUMN: &str = "\u{feff}12\n3\n";

fn with_input(input: impl Read + 'static, script: &str) -> String {
    let mut vm = new_vm(unlimited());
    vm.set_input(Box::new(input));
    run_on(vm, script).unwrap()
}

#[test]
fn standard_input_may_start_with_a_mark() {
    for script in [
        "print bltInt(read()) + bltInt(read());",
        "while(readLine(&line)) sum += bltInt(line); endwhile print sum;",
        "while(scanf('%d', &n) == 1) sum += n; endwhile print sum;",
    ] {
        for cut in 0..=4 {
            let (first, rest) = COLUMN.as_bytes().split_at(cut);
            assert_eq!(with_input(first.chain(rest), script), "15", "{script} {cut}");
        }
    }
    assert_eq!(with_input(Cursor::new(COLUMN), "print fread(malloc(99), 1, 99, stdin());"), "8");
}

#[test]
fn only_a_whole_mark_at_the_start_is_skipped() {
    let lengths = "while(readLine(&line)) printf(bltStrLen(line), ' '); endwhile";
    assert_eq!(with_input("\u{feff}".as_bytes(), lengths), "");
    assert_eq!(with_input(&b"\xef\xbb"[..], lengths), "2");
    assert_eq!(with_input("\u{feff}\u{feff}\n\u{feff}".as_bytes(), lengths), "3 3");
}

#[test]
fn a_file_skips_its_mark_whenever_text_is_read_from_its_start() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, COLUMN).unwrap();
    let script = format!(
        "path = '{}'; f = fopen(path, 'r');
        fscanf(f, '%d', &n); printf(n, ' ', ftell(f), ' ');
        fseek(f, 0, 0); readLine(&line, f); printf(line, ' ');
        fseek(f, 0, 0); printf(fread(malloc(99), 1, 99, f), ' ');
        bltReadFile(path, &all); print bltStrLen(all);",
        file.path().display()
    );
    assert_eq!(run(&script).unwrap(), "12 5 12 8 8");
}
