//! `osRun`.

use std::io::{Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use zengl_vm::module::{Array, Context, Value};
use zengl_vm::{Result, fault, module_functions};

use super::child::Child;
use crate::options::{Options, record};
use crate::system::background::{self, Arrival, BACKLOG, NAP};
use crate::system::{self, as_path, failure, reason};

/// How much of a child's output an error quotes.
const QUOTED_LINES: usize = 10;
const QUOTED_BYTES: usize = 2000;

module_functions! {
    extra_arguments: Refused;

    /// Runs a program and waits for it. `argv` is the list of its name and its arguments; no shell reads them. Gives a map of
    /// `status` (128 and the number, for a signal), `out` and `err`. A status other than 0 is an error that quotes the
    /// last output. A time limit or Ctrl-C ends the program, and those that it has started.
    ///
    /// | option | means |
    /// |---|---|
    /// | `input` | a string for its standard input, which is otherwise empty |
    /// | `dir` | its working directory |
    /// | `env` | a map of variables to add; null removes one |
    /// | `timeout` | the seconds after which it is ended, with an error |
    /// | `capture` | false lets it use the script's own streams; `out` and `err` are then empty |
    /// | `check` | false makes any status a result |
    /// ```zengl
    /// print strLines(osRun(['sort'], {input: 'pear\nfig\n'}).out); // ['fig', 'pear']
    /// ```
    "osRun" [Reads] => fn(cx, argv: Value, options: Option<Value>) -> Result<Array> {
        cx.require_system_access()?;
        let options = Options::new(cx, options, &["input", "dir", "env", "timeout", "capture", "check"])?;
        let (command, checks) = (command(cx, argv, options)?, options.get("check")?.unwrap_or(true));
        let name = command.get_program().to_string_lossy().into_owned();
        let (timeout, mut output) = (options.duration("timeout")?, Output::default());
        let Some(status) = run(cx, command, options, timeout, &mut output)? else {
            let seconds = timeout.unwrap_or_default().as_secs_f64();
            return Err(fault!("`{name}` timed out after {seconds} s (the option `timeout`){}", output.quoted()));
        };
        let (status, ending) = interpret(status);
        if status != 0 && checks {
            return Err(fault!("`{name}` {ending}{}", output.quoted()));
        }
        let [out, err] = output.streams.map(|bytes| cx.take_string(bytes));
        record(cx, &[("status", Value::int(status)), ("out", out?.into()), ("err", err?.into())])
    }
}

#[derive(Default)]
struct Output {
    streams: [Vec<u8>; 2],
    /// The end of both, as it arrived.
    latest: Vec<u8>,
}

const OUT: usize = 0;
const ERR: usize = 1;

impl Output {
    fn add(&mut self, cx: &Context, stream: usize, piece: &[u8]) -> Result<()> {
        self.latest.extend_from_slice(&piece[piece.len().saturating_sub(QUOTED_BYTES)..]);
        self.latest.drain(..self.latest.len().saturating_sub(QUOTED_BYTES));
        cx.check_memory(self.streams.iter().map(Vec::len).sum())?;
        cx.append(&mut self.streams[stream], piece)
    }

    fn quoted(&self) -> String {
        let text = self.latest.to_str_lossy();
        let lines: Vec<&str> = text.trim_end().lines().collect();
        let last = lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n");
        if last.is_empty() { last } else { format!(":\n{last}") }
    }
}

fn command<'v>(cx: &mut Context<'v>, argv: Value<'v>, options: Options<'v>) -> Result<Command> {
    let mut words = argv.as_table().map(Array::elements).ok_or_else(|| {
        fault!(
            "`argv` must be a list such as ['ls', '-l'], but it is {}; no shell is started",
            argv.describe()
        )
    })?;
    let mut bytes = 0;
    let mut word = |cx: &mut Context<'v>, value: Value<'v>| {
        if value.read()?.is_null() {
            return Err(fault!("`argv` holds null"));
        }
        let text = cx.to_text(value)?.bytes();
        bytes += text.len();
        cx.check_memory(bytes).and(crate::check_quotable(cx, text)).and(as_path(text))
    };
    let mut command = Command::new(word(cx, words.next().ok_or_else(|| fault!("`argv` is empty"))?.1)?);
    for (_, argument) in words {
        command.arg(word(cx, argument)?);
    }
    for (name, value) in options.get::<Array>("env")?.into_iter().flat_map(Array::entries) {
        if name.as_str().is_none_or(|name| name.is_empty() || name.bytes().contains(&b'=')) {
            return Err(fault!("{} cannot be the name of a variable in `env`", crate::brief(cx, name)?));
        }
        match value.read()?.is_null() {
            true => command.env_remove(word(cx, name)?),
            false => command.env(word(cx, name)?, word(cx, value)?),
        };
    }
    let folder = system::path(cx, options.get("dir")?.unwrap_or(b"."))?;
    if folder != std::path::Path::new(".") {
        // A failure to start would not say whether the folder or the program is missing.
        folder.join(".").metadata().map_err(failure("enter the folder", &folder))?;
        command.current_dir(folder);
    }
    Ok(command)
}

/// `None` if the time is up.
fn run<'v>(
    cx: &mut Context<'v>,
    mut command: Command,
    options: Options<'v>,
    timeout: Option<Duration>,
    output: &mut Output,
) -> Result<Option<ExitStatus>> {
    let (input, captures) = (options.get::<&[u8]>("input")?, options.get("capture")?.unwrap_or(true));
    cx.check_memory(input.map_or(0, <[u8]>::len))?;
    // What a host has put in place of a standard stream cannot be inherited.
    let [shares_input, shares_out, shares_err] = cx.has_process_streams().map(|is_own| is_own && !captures);
    let stream = |is_shared| if is_shared { Stdio::inherit() } else { Stdio::piped() };
    command.stdout(stream(shares_out)).stderr(stream(shares_err));
    command.stdin(if input.is_none() && !shares_input { Stdio::null() } else { stream(input.is_none()) });
    cx.flush().and_then(|()| crate::flush_files(cx))?;

    let has_time_limit = timeout.or(cx.limits().timeout).is_some();
    let mut child = Child::start(&mut command, has_time_limit)
        .map_err(|error| fault!("cannot run `{}`: {}", command.get_program().display(), reason(&error)))?;
    let (deadline, (sender, receiver)) =
        (timeout.map(|timeout| Instant::now() + timeout), sync_channel(BACKLOG));
    if let Some((mut pipe, input)) = child.process.stdin.take().zip(input.map(<[u8]>::to_vec)) {
        // A child need not read all of it.
        background::spawn(move || _ = pipe.write_all(&input))?;
    }
    listen(child.process.stdout.take(), OUT, sender.clone())?;
    listen(child.process.stderr.take(), ERR, sender)?;
    loop {
        match background::receive(cx, &receiver, deadline)? {
            Arrival::Message((stream, piece)) if captures => output.add(cx, stream, &piece)?,
            Arrival::Message((OUT, piece)) => cx.write(&piece).and_then(|()| cx.flush())?,
            Arrival::Message((_, piece)) => cx.write_error(&piece)?,
            Arrival::Overdue => return Ok(None),
            Arrival::End => break,
        }
    }
    let started = Instant::now();
    while deadline.is_none_or(|deadline| Instant::now() < deadline) {
        let status =
            child.status().map_err(|error| fault!("cannot wait for the program: {}", reason(&error)))?;
        cx.poll()?;
        if status.is_some() {
            return Ok(status);
        }
        std::thread::sleep((started.elapsed() / 8).min(NAP));
    }
    Ok(None)
}

fn listen(
    pipe: Option<impl Read + Send + 'static>,
    stream: usize,
    sender: SyncSender<(usize, Vec<u8>)>,
) -> Result<()> {
    let Some(pipe) = pipe else { return Ok(()) };
    background::spawn(move || _ = background::relay(pipe, |piece| sender.send((stream, piece)).is_ok()))
}

/// The status as a shell reports it, and in words.
fn interpret(status: ExitStatus) -> (i64, String) {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return (
            128 + i64::from(signal),
            format!("was killed by {}", status.to_string().replacen(':', "", 1)),
        );
    }
    let code = status.code().unwrap_or(-1);
    (code.into(), format!("ended with status {code}"))
}
