//! For every token of every example and conformance case, the marked instructions and ops are those that use it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use zengl_bytecode::verify;
use zengl_compiler::{Content, Disk, Options, analyze};
use zengl_explorer::Exploration;

/// The page's data, with what the checks need to look up.
struct Page(Value);

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn has_word(line: &str, word: &str) -> bool {
    line.split(|each: char| !each.is_alphanumeric() && each != '_').any(|each| each == word)
}

impl Page {
    fn of(path: &Path, script: Vec<u8>) -> Option<Self> {
        let analysis = analyze(path, Content::Bytes(script), &Options::default(), &Disk);
        let (program, origins) = analysis.assemble_with_origins()?;
        let program = &Arc::new(verify(program).unwrap());
        Some(Self(Exploration { program, source: Some((&analysis, &origins)), heat: None }.data().unwrap()))
    }

    fn title(&self, node: usize) -> (&str, &str) {
        let title = text(&self.0["nodes"][node][0]);
        title.split_once(' ').unwrap_or((title, ""))
    }

    /// The kinds of the nodes that hold `node`, innermost first.
    fn ancestors(&self, node: usize) -> impl Iterator<Item = &str> {
        (0..node)
            .rev()
            .filter(move |&other| index(&self.0["nodes"][other][2]) > node)
            .map(|other| self.title(other).0)
    }

    fn ops(&self) -> impl Iterator<Item = &Value> {
        list(&self.0["functions"]).iter().flat_map(|function| list(&function["ops"]))
    }

    fn instructions_of(&self, node: usize) -> Vec<&Value> {
        list(&self.0["instructions"])
            .iter()
            .filter(|each| list(&each["nodes"]).contains(&node.into()))
            .collect()
    }

    fn ops_of(&self, node: usize) -> Vec<&str> {
        self.ops()
            .filter(|op| list(&op["nodes"]).contains(&node.into()))
            .map(|op| text(&op["text"]))
            .collect()
    }

    fn mnemonic(&self, instruction: &Value) -> &str {
        text(&self.0["forms"][index(&instruction["form"])][0])
    }

    fn is_variable(&self, node: usize) -> bool {
        let symbol = self.0["nodes"][node][3].as_u64().map(|symbol| &self.0["symbols"][symbol as usize]);
        symbol.is_some_and(|symbol| ["global", "local", "parameter"].contains(&text(&symbol["kind"])))
    }

    /// What is wrong with the marks of a node, if anything.
    fn fault_of(&self, node: usize) -> Option<&'static str> {
        let ((kind, word), instructions, ops) =
            (self.title(node), self.instructions_of(node), self.ops_of(node));
        let is_declaration =
            || self.ancestors(node).any(|kind| ["Declare", "Global", "Outer", "Struct"].contains(&kind));
        // A value that nothing uses needs no op.
        let is_discarded = || {
            self.ancestors(node).find(|&kind| kind != "Group").is_some_and(|kind| {
                ["Evaluate", "Comma", "For", "Conditional", "Coalesce", "Binary", "Assign"].contains(&kind)
            })
        };
        let is_reached = instructions.iter().any(|each| each["isReached"] == true);
        match kind {
            "Variable" if self.is_variable(node) && !is_declaration() => {
                if !instructions.iter().any(|each| each["name"] == word) {
                    return Some("no marked instruction names the variable");
                }
                // These take one op, so each of their ops must show the variable.
                let is_simple = |each: &&Value| ["MOV", "PUSH", "POP"].contains(&self.mnemonic(each));
                let is_read = instructions
                    .iter()
                    .all(|each| is_simple(each) && !text(&each["operands"]).ends_with(" AX"));
                if is_read && !ops.iter().all(|op| has_word(op, word)) {
                    return Some("a marked op does not use the variable");
                }
                let is_missed = is_reached && !ops.iter().any(|op| has_word(op, word));
                (is_missed && !(ops.is_empty() && is_discarded())).then_some("no marked op uses the variable")
            }
            "Literal" if word == "null" && self.ancestors(node).next() == Some("Case") => None,
            "Literal" | "Field" | "Call" | "MethodCall" if instructions.is_empty() && !is_declaration() => {
                Some("no instruction is marked")
            }
            "Literal" if word.parse::<u32>().is_ok() => {
                // Arithmetic on constants is done beforehand, and a default needs no operand.
                let is_plain = self.ancestors(node).next().is_some_and(|kind| {
                    ["Index", "Call", "Print", "Return", "List", "Update"].contains(&kind)
                });
                let is_wrong = ops.is_empty() || !ops.iter().any(|op| has_word(op, word));
                (is_plain && is_reached && is_wrong).then_some("no marked op uses the number")
            }
            "Call" | "MethodCall" | "Field" => (is_reached && ops.is_empty()).then_some("no op is marked"),
            _ => None,
        }
    }

    /// The other way round: whatever names a variable is marked by some token of that variable.
    fn unclaimed(&self) -> impl Iterator<Item = String> {
        let is_claimed = |item: &Value, name: &str| {
            list(&item["nodes"])
                .iter()
                .any(|node| self.is_variable(index(node)) && self.title(index(node)).1 == name)
        };
        let names_variable =
            |each: &&Value| text(&each["operands"]).contains('(') && each["name"].is_string();
        let instructions = list(&self.0["instructions"]).iter().filter(names_variable);
        let instructions = instructions.filter(|each| !text(&each["name"]).starts_with('<'));
        instructions
            .filter(move |each| !is_claimed(each, text(&each["name"])))
            .map(|each| format!("nothing marks {each}"))
    }
}

fn scripts_in(folder: PathBuf) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { scripts_in(path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "zl")).collect()
}

#[test]
fn every_token_marks_what_uses_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (mut faults, mut checked) = (Vec::new(), 0);
    for path in ["examples", "tests/conformance"].into_iter().flat_map(|folder| scripts_in(root.join(folder)))
    {
        // Some cases are about compile errors, and have no code.
        let Some(page) = Page::of(&path, fs::read(&path).unwrap()) else { continue };
        let name = path.file_name().unwrap().display();
        for line in list(&page.0["lines"]) {
            for node in list(&line[1]).iter().filter_map(|piece| piece[2].as_u64()).map(|node| node as usize)
            {
                let fault = page.fault_of(node);
                faults.extend(fault.map(|fault| {
                    format!("{name}:{} {:?}: {fault}: {:?}", line[0], page.title(node), page.ops_of(node))
                }));
                checked += 1;
            }
        }
        faults.extend(page.unclaimed().map(|fault| format!("{name}: {fault}")));
    }
    faults.dedup();
    assert!(
        faults.is_empty() && checked > 30_000,
        "{} in {checked} tokens:\n{}",
        faults.len(),
        faults.join("\n")
    );
}

#[test]
fn each_operand_marks_its_own_op() {
    let script = "fun f(rows, i) rows[i][i + 1].x = f(rows, i + 2); if(rows) return; endif while(i) if(i--) continue; endif i = 0; endwhile endfun";
    let page = Page::of(Path::new("a.zl"), script.into()).unwrap();
    let marked = |title: (&str, &str)| -> Vec<String> {
        let nodes = (0..list(&page.0["nodes"]).len()).filter(|&node| page.title(node) == title);
        nodes.map(|node| page.ops_of(node).join("; ")).collect()
    };
    insta::assert_debug_snapshot!(
        [("Variable", "rows"), ("Variable", "i"), ("Field", "x"), ("Continue", "")].map(marked)
    );
}
