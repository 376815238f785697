//! The language server, driven over channels. `neovim.lua` drives it with a real editor.

#[path = "../../../tests/support/scripts.rs"]
mod scripts;

use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};
use zengl_editor::Library;
use zengl_editor::lsp::{Connection, serve};

struct Editor {
    connection: Connection,
    uri: String,
    /// Tells whether the server ended well.
    server: std::thread::JoinHandle<bool>,
}

impl Editor {
    fn start(uri: String, capabilities: Value) -> Self {
        let (connection, server) = Connection::memory();
        let server = std::thread::spawn(move || serve(server, &Library::default()).is_ok());
        let editor = Self { connection, uri, server };
        editor.request("initialize", json!({ "capabilities": capabilities }));
        editor.notify("initialized", json!({}));
        editor
    }

    fn notify(&self, method: &str, parameters: Value) {
        self.connection.sender.send(Notification::new(method.into(), parameters).into()).unwrap();
    }

    fn request(&self, method: &str, parameters: Value) -> Value {
        self.connection.sender.send(Request::new(1.into(), method.into(), parameters).into()).unwrap();
        let Ok(Message::Response(Response { response_result, .. })) = self.connection.receiver.recv() else {
            panic!("no answer")
        };
        response_result.unwrap_or_else(|error| error.message.into())
    }

    /// Gives the diagnostics.
    fn open(&self, text: &str) -> Value {
        self.notify("textDocument/didOpen", json!({ "textDocument": { "uri": self.uri, "text": text } }));
        self.diagnostics()
    }

    fn diagnostics(&self) -> Value {
        let Ok(Message::Notification(published)) = self.connection.receiver.recv() else {
            panic!("no diagnostics")
        };
        published.params["diagnostics"].clone()
    }

    fn ask(&self, method: &str, (line, character): (usize, usize)) -> Value {
        let position = json!({ "line": line, "character": character });
        let parameters =
            json!({ "textDocument": { "uri": self.uri }, "position": position, "newName": "other" });
        self.request(&format!("textDocument/{method}"), parameters)
    }

    /// Opens `text`, and asks at the `|` in it.
    fn ask_in(&self, method: &str, text: &str) -> Value {
        self.open(&text.replace('|', ""));
        self.ask(method, end_of(text.split('|').next().unwrap()))
    }

    fn completions(&self, text: &str) -> Vec<String> {
        let items = self.ask_in("completion", text);
        items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap().to_owned()).collect()
    }
}

fn end_of(text: &str) -> (usize, usize) {
    (text.matches('\n').count(), text.rsplit('\n').next().unwrap().encode_utf16().count())
}

fn editor() -> (tempfile::TempDir, Editor) {
    let folder = tempfile::tempdir().unwrap();
    let parameters = json!({ "parameterInformation": { "labelOffsetSupport": true } });
    let capabilities = json!({ "hover": { "contentFormat": ["markdown"] }, "signatureHelp": { "signatureInformation": parameters } });
    let editor = Editor::start(
        format!("file://{}/main.zl", folder.path().display()),
        json!({ "textDocument": capabilities }),
    );
    (folder, editor)
}

#[test]
fn positions_count_utf_16_units() {
    let (_folder, editor) = editor();
    let diagnostics = editor.open("a = 1;\r\nprint '中😀' + missing;\r\n");
    assert_eq!(
        diagnostics[0]["range"],
        json!({ "start": { "line": 1, "character": 14 }, "end": { "line": 1, "character": 21 } })
    );
    assert_eq!(editor.open("a = 1;\rprint b;")[0]["range"]["start"], json!({ "line": 1, "character": 6 }));
    assert_eq!(editor.ask("hover", (1, 6))["range"]["end"], json!({ "line": 1, "character": 7 }));
    editor.open("/* 😀\r\n */ 名 = 1;");
    assert_eq!(
        editor.ask("semanticTokens/full", (0, 0))["data"],
        json!([0, 0, 5, 1, 0, 1, 0, 3, 1, 0, 0, 4, 1, 4, 0, 0, 4, 1, 3, 0])
    );
}

#[test]
fn members_are_completed_in_unfinished_statements() {
    let (_folder, editor) = editor();
    let types = "class P x; self next; fun m() endfun endclass struct In int n; endstruct struct T In list[2]; endstruct\n";
    assert_eq!(
        editor.completions(&format!("{types}fun f(p) P p; p[a[1]].next.|\nendfun")),
        ["x", "next", "m"]
    );
    assert_eq!(editor.completions(&format!("{types}T t; print t->list[0].n|")), ["n"]);
    assert_eq!(editor.completions(&format!("{types}P.|")), ["m"]);
    assert_eq!(
        editor.completions(&format!("{types}a = {{key: 1}}; P p; fun f(p) p.|")),
        ["x", "next", "m", "key"]
    );
    assert_eq!(editor.completions(&format!("{types}a = {{key: 1}}; p = P{{}}; p.|")), ["x", "next", "m"]);
    assert_eq!(editor.completions(&format!("{types}p = P{{x: [1, 2], |")), ["x", "next"]);
    assert!(editor.completions("a = 1; print f'{a} te|xt';").is_empty());
    let names = editor.completions("fun f(a) g = fun(b) h((c, d) => e => | endfun; endfun fun i(j) endfun");
    assert_eq!(
        ["a", "b", "c", "d", "e", "h", "j"].map(|name| names.contains(&name.to_string())),
        [true, true, true, true, true, false, false]
    );
    let names = editor.completions("def MOST 1; outer = 1; fun f(inner) pri|");
    assert!(["inner", "outer", "f", "MOST", "print"].iter().all(|name| names.contains(&name.to_string())));
}

#[test]
fn functions_are_described() {
    let (_folder, editor) = editor();
    let function = "// Adds.\nfun add(a, b = -1) endfun\n";
    assert_eq!(
        editor.ask_in("hover", &format!("{function}ad|d(1);"))["contents"]["value"],
        "```zengl\nfun add(a, b = -1)\n```\nAdds."
    );
    let help = editor.ask_in("signatureHelp", &format!("{function}add(x[1, 2], (|"));
    assert_eq!(
        (&help["activeParameter"], &help["signatures"][0]["parameters"][1]["label"]),
        (&json!(1), &json!([11, 17]))
    );
    let help = editor.ask_in(
        "signatureHelp",
        &format!("{function}class P fun add(p, q) endfun endclass p.add({{a: 1, b: 2}}|"),
    );
    assert_eq!(
        (&help["activeParameter"], &help["signatures"][0]["label"]),
        (&json!(1), &json!("fun P.add(p, q)"))
    );
    assert_eq!(editor.ask("documentSymbol", (0, 0))[0]["name"], "add");
}

#[test]
fn rename_reaches_every_script_that_includes_the_definition() {
    let (folder, editor) = editor();
    std::fs::write(folder.path().join("lib.zl"), "class P fun m() self.m(); endfun endclass").unwrap();
    std::fs::write(folder.path().join("second.zl"), "inc 'lib.zl'; P a; P = 1;").unwrap();
    let edit = editor.ask_in("rename", "inc 'lib.zl'; |P.m(); P b;");
    let counts: Vec<_> = edit["changes"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(uri, edits)| (uri.rsplit('/').next().unwrap(), edits.as_array().unwrap().len()))
        .collect();
    assert_eq!(counts, [("lib.zl", 1), ("main.zl", 2), ("second.zl", 1)]);
    assert!(editor.ask("definition", (0, 14))["uri"].as_str().unwrap().ends_with("/lib.zl"));
    assert_eq!(editor.ask_in("rename", "fun f(|a, other) endfun"), "`other` is already in use");
}

#[test]
fn rename_follows_closures_and_keys_or_says_why_not() {
    let (_folder, editor) = editor();
    let shapes = "class A r; fun m(a) return a.r; endfun endclass class B fun m(b) endfun endclass";
    for (text, expected) in [
        ("fun f(|n) return [() => n(), n => n, f'{n}']; endfun", "3 edits"),
        ("fun |f() endfun g = [f, f()];", "3 edits"),
        (&format!("{shapes} x = A{{|r: 1}};"), "3 edits"),
        (&format!("{shapes} x.|m();"), "3 edits"),
        ("fun f(|n) return other => other + n; endfun", "`other` is already in use"),
        ("|n = 1; g = fun() other = 2; endfun;", "`other` is already in use"),
        ("m = {|k: 1, other: 2};", "`other` is already in use"),
        ("m = {|k: 1}; print m['k'];", "`k` is a key that the script has as a string too"),
        ("print decoded.|k;", "`k` may be a key of data from outside the script"),
        ("fun f() endfun fun g(|f) f(); endfun", "`f` is called where it may be a variable or a function"),
    ] {
        let answer = editor.ask_in("rename", text);
        let edits = answer["changes"][&editor.uri].as_array().map(|edits| format!("{} edits", edits.len()));
        assert_eq!(edits.as_deref().or(answer.as_str()), Some(expected), "{text}");
    }
}

#[test]
fn rename_reads_closed_files_as_they_are_now() {
    let (folder, editor) = editor();
    let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
    write("lib.zl", "fun f() endfun");
    editor.open("inc 'lib.zl'; f();");
    write("lib.zl", "// moved\nfun f() endfun");
    write("new.zl", "inc 'lib.zl'; f();");
    let edit = editor.ask("rename", (0, 14));
    let lines =
        edit["changes"].as_object().unwrap().values().map(|edits| &edits[0]["range"]["start"]["line"]);
    assert!(lines.eq(&[1, 0, 0].map(Value::from)));
}

#[test]
fn a_watched_include_is_checked_again_under_any_form_of_uri() {
    for scheme in ["file:", "file://localhost", "FILE://"] {
        let folder = tempfile::tempdir().unwrap();
        let capabilities =
            json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
        let editor = Editor::start(format!("{scheme}{}/main.zl", folder.path().display()), capabilities);
        assert!(
            matches!(editor.connection.receiver.recv(), Ok(Message::Request(asked)) if asked.method == "client/registerCapability")
        );
        assert_eq!(editor.open("inc 'lib.zl';")[0]["severity"], 1);
        std::fs::write(folder.path().join("lib.zl"), "").unwrap();
        editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
        assert_eq!(editor.diagnostics(), json!([]));
    }
}

#[test]
fn answers_use_only_what_the_editor_can_take() {
    let text = "struct T int n; endstruct fun f(a) endfun |f(1);";
    let plain = Editor::start("untitled:1".into(), json!({}));
    assert_eq!(plain.ask_in("hover", text)["contents"], json!({ "kind": "plaintext", "value": "fun f(a)" }));
    assert_eq!(plain.ask("signatureHelp", (0, 44))["signatures"][0]["parameters"][0]["label"], "a");
    let flat = plain.ask("documentSymbol", (0, 0));
    assert_eq!((&flat[1]["kind"], &flat[2]["containerName"]), (&json!(5), &json!("T")));
    let symbols = json!({ "hierarchicalDocumentSymbolSupport": true, "symbolKind": { "valueSet": [23] } });
    let edits = json!({ "workspaceEdit": { "documentChanges": true } });
    let rich = Editor::start(
        "untitled:1".into(),
        json!({ "textDocument": { "documentSymbol": symbols }, "workspace": edits }),
    );
    assert_eq!(rich.ask_in("rename", text)["documentChanges"][0]["textDocument"]["uri"], "untitled:1");
    let nested = rich.ask("documentSymbol", (0, 0));
    assert_eq!((&nested[1]["kind"], &nested[1]["children"][0]["name"]), (&json!(23), &json!("n")));
}

#[test]
fn after_shutdown_requests_are_refused_until_exit() {
    for asks_first in [true, false] {
        let (_folder, editor) = editor();
        if asks_first {
            editor.request("shutdown", Value::Null);
            editor.notify("$/cancelRequest", json!({ "id": 1 }));
            assert_eq!(editor.ask("hover", (0, 0)), "the server is shut down");
        }
        editor.notify("exit", Value::Null);
        assert_eq!(editor.server.join().unwrap(), asks_first);
    }
}

#[test]
fn an_included_file_sees_what_its_script_defines() {
    let (folder, editor) = editor();
    std::fs::write(folder.path().join("app.zl"), "class P x; endclass inc 'main.zl';").unwrap();
    assert_eq!(editor.open("P p; p.x = 1;"), json!([]));
}

#[test]
fn every_request_is_answered_for_every_prefix_and_deep_nesting() {
    let (_folder, editor) = editor();
    let (tour, nested) = (scripts::tour(), scripts::nested(100_000));
    for text in tour.char_indices().map(|(end, _)| &tour[..end]).chain(nested.iter().map(String::as_str)) {
        assert!(editor.open(text).is_array());
        let methods = "hover signatureHelp completion definition references prepareRename documentSymbol formatting semanticTokens/full";
        for method in methods.split(' ') {
            assert!(!editor.ask(method, end_of(text)).is_string(), "{method} failed");
        }
    }
}
