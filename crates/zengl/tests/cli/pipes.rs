//! Conversations over pipes, full disks and signals. A test that waits for something that never comes fails
//! at the script's time limit.
#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use crate::scratch::{Ran, Scratch, ZENGL};

const SIGNALS: [i32; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

struct Conversation(Child);

impl Conversation {
    fn start(timeout: &str, script: &str) -> Self {
        Self::with(&["--timeout", timeout, "-e", &format!("use builtin, stdio; {script}")])
    }

    fn with(arguments: &[&str]) -> Self {
        let mut command = Command::new(ZENGL);
        command.args(arguments);
        // A shell's `&` and `nohup` leave signals ignored, and zengl respects that.
        // SAFETY: `signal` is safe between fork and exec.
        unsafe {
            command.pre_exec(|| {
                SIGNALS.iter().for_each(|&signal| _ = libc::signal(signal, libc::SIG_DFL));
                Ok(())
            })
        };
        Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    #[track_caller]
    fn hear(&mut self, expected: &str) {
        let mut heard = vec![0; expected.len()];
        self.0.stdout.as_mut().unwrap().read_exact(&mut heard).unwrap();
        assert_eq!(String::from_utf8_lossy(&heard), expected);
    }

    fn say(&mut self, text: &str) {
        self.0.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// Leaves the script's input open.
    fn end(mut self) -> Ran {
        let _input = self.0.stdin.take();
        self.0.wait_with_output().unwrap().into()
    }
}

#[test]
fn a_prompt_appears_before_input_is_awaited() {
    let script =
        "printf('n? '); scanf('%d', &n); printf(n * 2, ' name? '); scanf(' %[^\n]', &s); print s + '!';";
    let mut talk = Conversation::start("60", script);
    talk.hear("n? ");
    talk.say("21\n");
    talk.hear("42 name? ");
    talk.say("Li Na\n");
    assert_eq!(talk.end().succeeds(), "Li Na!\n");
}

#[test]
fn the_time_limit_ends_a_wait() {
    Conversation::start("0.1", "read();").end().fails(1, "time limit");
    Conversation::start("0.1", "bltReadFile('/dev/stdin', &all);").end().fails(1, "time limit");
}

#[test]
fn a_signal_stops_and_flushes() {
    let waits = [
        "while(1) endwhile",
        "read();",
        "bltSleep(99);",
        "fun spin() while(1) endwhile endfun tryCall('spin', &r);",
    ];
    for (signal, wait) in SIGNALS.into_iter().flat_map(|signal| waits.map(|wait| (signal, wait))) {
        // The signal may arrive at any time after the first line, so nothing follows that but the wait.
        let scratch = Scratch::with(&[]);
        let log = scratch.path("log");
        let script = format!(
            "fprintf(fopen('{}', 'w'), 'kept'); print 'ready'; fflush(stdout()); {wait}",
            log.display()
        );
        let mut talk = Conversation::start("60", &script);
        talk.hear("ready\n");
        // SAFETY: the process is our own child, which has not been waited for.
        unsafe { libc::kill(talk.0.id() as i32, signal) };
        talk.end().fails(128 + signal, "interrupted");
        assert_eq!(scratch.read("log"), b"kept");
    }
}

#[test]
fn the_time_limit_ends_a_write_that_nobody_reads() {
    let scratch = Scratch::with(&[]);
    let log = scratch.path("log");
    let script = format!("fprintf(fopen('{}', 'w'), 'kept'); while(1) print 'more'; endwhile", log.display());
    let mut talk = Conversation::start("1", &script);
    talk.0.wait().unwrap();
    talk.end().fails(1, "time limit of 1 s\n");
    assert_eq!(scratch.read("log"), b"kept");
}

#[test]
fn a_full_disk_is_never_silent() {
    for rest in ["fclose(f);", "fflush(f);", "", "bltExit();", "fwrite(sprintf('%99999d', 1), 1, 99999, f);"]
    {
        let script = format!("f = fopen('/dev/full', 'w'); fprintf(f, 'x'); {rest}");
        Conversation::start("60", &script).end().fails(1, "No space left on device");
    }
    Conversation::start("60", "bltWriteFile('/dev/full', 'x');").end().fails(1, "No space left on device");
}

#[test]
fn sigterm_flushes_the_files_of_a_script_under_the_debug_adapter() {
    // One is running when the signal comes, and the other is stopped at its error.
    for (ending, last_word) in [("print 'sp' + 'in'; while(1) endwhile", "spin"), ("print 1 / 0;", "stopped")]
    {
        let script = format!("use stdio; log = fopen('log', 'w'); fprintf(log, 'kept'); {ending}");
        let scratch = Scratch::with(&[("a.zl", &script)]);
        let mut talk = Conversation::with(&["dap"]);
        for (command, arguments) in [
            ("launch", serde_json::json!({"program": "a.zl", "cwd": scratch.path("")})),
            ("configurationDone", serde_json::json!({})),
        ] {
            let request =
                serde_json::json!({"seq": 1, "command": command, "arguments": arguments}).to_string();
            talk.say(&format!("Content-Length: {}\r\n\r\n{request}", request.len()));
        }
        let mut heard = Vec::new();
        while !heard.ends_with(last_word.as_bytes()) {
            let mut byte = [0];
            talk.0.stdout.as_mut().unwrap().read_exact(&mut byte).unwrap();
            heard.extend(byte);
        }
        // SAFETY: the process is this test's own child.
        unsafe { libc::kill(talk.0.id() as i32, libc::SIGTERM) };
        assert_eq!((talk.end().status, scratch.read("log")), (Some(143), b"kept".to_vec()));
    }
}
