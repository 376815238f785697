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
        let mut command = Command::new(ZENGL);
        command.args(["--timeout", timeout, "-e", &format!("use builtin, stdio; {script}")]);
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
