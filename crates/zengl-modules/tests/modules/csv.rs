//! Tables as people and spreadsheets save them.

use proptest::prelude::*;

use crate::harness::{Folder, assert_fails, assert_prints, in_mebibytes, seeded};

const ROWS: &str = "[{'name': 'Zoé', 'price': '3,50'}, {'name': 'Li', 'price': '2'}]";

fn read(bytes: impl AsRef<[u8]>, options: &str) -> String {
    Folder::with(&[("t.csv", bytes.as_ref())])
        .run(&format!("print csvRead('t.csv', jsonDecode('{{{options}}}'));"))
}

#[test]
fn every_usual_form_gives_the_same_rows() {
    let clean = "name,price\nZoé,\"3,50\"\nLi,2\n";
    for text in [
        clean,
        clean.trim_end(),
        &clean.replace('\n', "\r\n"),
        &clean.replace('\n', "\r"),
        &format!("\u{feff}{clean}"),
        &format!("\n{}  \n,\n", clean.replace('\n', "\n\n")),
        &format!("Prices\n{clean}"),
        &format!("Prices,\nMarch,\n,\n{clean}"),
        "name;price\nZoé;3,50\nLi;2",
        "name; price\nZoé; 3,50\nLi; 2",
        "name ;price \nZoé;3,50\nLi;2",
        "name;price;;\nZoé;3,50;;\nLi;2;;",
        "sep=;\nname;price\nZoé;3,50\nLi;2",
        "Prices, in euros\nname;price\nZoé;3,50\nLi;2",
        "name\tprice\nZoé\t3,50\nLi\t2",
        "\"name\",\"price\"\n\"Zoé\",\"3,50\"\n\"Li\",\"2\"",
    ] {
        assert_eq!(read(text, ""), ROWS, "{text:?}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(&utf16, ""), ROWS);
    assert_eq!(read(b"name,price\nZo\xe9,\"3,50\"\nLi,2", r#""encoding": "latin1""#), ROWS);
    assert_eq!(read(format!("a,\"b\r\nc\r{clean}"), r#""skip": 2"#), ROWS);
    assert_eq!(read("name|price\nZoé|3,50\nLi|2", r#""separator": "|""#), ROWS);
}

#[test]
fn small_tables_are_not_taken_for_titles() {
    assert_eq!(read("", ""), "[]");
    assert_eq!(read("a,b", ""), "[]");
    assert_eq!(read("a;b\nx;1,5", ""), "[{'a': 'x', 'b': '1,5'}]");
    assert_eq!(read("tags\na;b\nc", ""), "[{'tags': 'a;b'}, {'tags': 'c'}]");
    assert_eq!(read("a,\nb,c", r#""header": false"#), "[['a', ''], ['b', 'c']]");
    assert_eq!(read("a,b\n\"1\r\n\"\"2\",", ""), r#"[{'a': '1\r\n"2', 'b': ''}]"#);
}

#[test]
fn what_cannot_be_read_is_named_with_its_line() {
    let long = format!("a,b\r\n{}1\r\n", "1,2\r\n".repeat(50_000));
    for (text, words) in [
        (&b"a,b\n\"1\n\",2\n\n3\n"[..], "`t.csv`: line 5 has 1 field, but the header has 2"),
        (b"a,b\r1,2\r1,2,3", "line 3 has 3 fields"),
        (b"a;b\n1;2,5\n1;2,5;3\n1;2,5;3", "line 3 has 3 fields"),
        (long.as_bytes(), "line 50002 has 1 field"),
        (b"\na,a\n1,2", "line 2 repeats the column name 'a'"),
        (b"a,b\n1,\"2\n3,4\n", "line 2 has a quote that is never closed"),
        (b"a,b;c\n1,2;3", "ambiguous: both ',' and ';'"),
        (b"a,b\n1,\xe9\n", "line 2 is not valid UTF-8; name its encoding in the option `encoding`"),
        (b"a\0,\0b\0", "UTF-16"),
    ] {
        let message = read(text, "");
        assert!(message.contains(words), "{message}");
    }
    assert!(read("a", r#""seperator": ";""#).contains("'seperator' is unknown in `options`"));
}

#[test]
fn each_row_of_a_file_larger_than_memory_is_visited() {
    let text = format!("a,b\n{}", format!("{},2\n", "x".repeat(100)).repeat(100_000));
    let script = "fun ignore(row) endfun print csvEach('t.csv', 'ignore');";
    assert_eq!(
        Folder::with(&[("t.csv", text.as_bytes())]).run_within(in_mebibytes(2), script).unwrap(),
        "100000"
    );
}

#[test]
fn writing_follows_the_first_row_or_the_options() {
    let format = |rows: &str, options: &str| {
        format!("print show(csvFormat(jsonDecode('{rows}'), jsonDecode('{{{options}}}')));")
    };
    let rows = r#"[{"a": 1.5, "b": "x;y"}, {"b": "@x", "a": null}, {"a": "-5"}]"#;
    assert_prints(&format(rows, ""), r"'a,b\n1.5,x;y\n,\'@x\n-5,\n'");
    let options = r#""columns": ["b"], "separator": ";", "newline": "\\r\\n", "bom": true"#;
    assert_prints(&format(rows, options), "'\u{feff}b\\r\\n\"x;y\"\\r\\n\\'@x\\r\\n\"\"\\r\\n'");
    assert_prints(&format(r#"[{"a": 1}]"#, r#""header": false"#), r"'1\n'");
    assert_prints(&format("[]", r#""columns": ["a"]"#), r"'a\n'");
    assert_fails(&format(r#"[{"a": 1}, {"c": 2}]"#, ""), "row 2 has the key 'c'");
    assert_fails(&format("[[[1]]]", ""), "row 1: an array cannot be used as text");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn what_is_written_reads_back(cells in prop::collection::vec(["[-=@+'\",; \r\n\ta1é]{0,4}"; 2], 0..4)) {
        let rows: Vec<_> = cells.iter().map(|[a, b]| format!("{{\"a\":{a:?},\"b\":{b:?}}}").replace("\\'", "'")).collect();
        let json = format!("[{}]", rows.join(","));
        let script = "csvWrite('t.csv', jsonDecode(fileRead('t.json'))); print jsonEncode(csvRead('t.csv'));";
        prop_assert_eq!(Folder::with(&[("t.json", json.as_bytes())]).run(script), json);
    }
}

#[test]
fn a_loose_header_loses_no_data() {
    assert_prints(
        "print csvParse(csvFormat([{a: 1, ' b': ' 2', '': 3}]));",
        "[{'a': '1', ' b': ' 2', '': '3'}]",
    );
    assert_fails(r"csvParse('a,b,\n1,2,\n3,4,5');", "line 3 has text in a column without a name");
}
