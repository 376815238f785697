//! `zengl debug`: gdb's commands on the standard streams.
//!
//! Commands and the script share the VM's input and output, so piped commands and the script's own input can
//! be mixed, and everything appears in order.

mod breaking;
mod looking;

use zengl_vm::module::{Caller, Context};
use zengl_vm::{Fault, Result, Vm, fault};

use crate::Script;
use crate::engine::{Engine, FrontEnd, Reason, Resume, Session};
use crate::lines::Line;
use crate::show::{self, FULL};

const HELP: &str = "\
break PLACE        b    stop at LINE, FILE:LINE or FUNCTION; alone, list the breakpoints
  ... hits N            only from the Nth hit on
  ... if EXPR           only when EXPR is true
  ... log TEXT          print TEXT, with each {EXPR} evaluated, and go on
delete [N...]      d    remove these breakpoints, or all
continue           c    run to the next breakpoint
step               s    run to the next line, into calls
next               n    run to the next line, over calls
finish             fin  run until this call returns
stepi              si   run one instruction
print EXPR         p    evaluate in the selected frame
backtrace          bt   list the active calls
frame N, up, down  f    select a call
locals, globals         show the variables
registers          r    show the next instruction, the registers and the stack
list [PLACE]       l    show the source
quit               q    end the program
An empty line repeats a step, and `info` works as in gdb.
";

/// Has `vm` stop before the first statement of `script` and take commands. With `echo`, each command is also
/// written out, which makes a transcript of piped commands readable.
pub fn attach(vm: &mut Vm, script: Script, echo: bool) {
    let terminal = Terminal { echo, repeat: String::new() };
    vm.set_observer(Box::new(Engine::new(Session::new(script), terminal, Resume::Start)));
}

struct Terminal {
    echo: bool,
    /// What an empty line means.
    repeat: String,
}

/// The program at one stop.
struct Stop<'a> {
    session: &'a mut Session,
    vm: Caller<'a>,
    /// The selected call, counted from the innermost.
    frame: usize,
    /// Where a bare `list` goes on.
    listed_to: Option<Line>,
}

enum Reply {
    Text(String),
    Resume(Resume),
    Quit,
}

impl FrontEnd for Terminal {
    fn stopped(&mut self, session: &mut Session, vm: &mut Caller, reason: Reason) -> Result<Resume> {
        let mut stop = Stop { session, vm: vm.reborrow(), frame: 0, listed_to: None };
        let mut text = stop.announcement(reason);
        loop {
            stop.vm.write((text + "(zengl) ").as_bytes())?;
            let command = self.read_command(&mut stop.vm)?;
            text = match stop.execute(&command) {
                Ok(Reply::Text(text)) => text,
                Ok(Reply::Resume(resume)) => {
                    self.repeat = command;
                    return Ok(resume);
                }
                Ok(Reply::Quit) => return Err(Fault::exit(0)),
                Err(fault) => format!("error: {}\n", fault.message()),
            };
        }
    }
}

impl Terminal {
    /// The end of the input is `quit`.
    fn read_command(&self, vm: &mut Caller) -> Result<String> {
        let line = vm.scope(|cx| {
            let line = cx.with_input(|cx, buffer| buffer.read_line(cx, Context::read_input));
            line.map(|line| line.map(|line| String::from_utf8_lossy(line.bytes()).into_owned()))
        })?;
        let command = line.as_deref().unwrap_or("quit");
        let command = command.trim_start_matches('\u{feff}').trim();
        if self.echo || line.is_none() {
            vm.write(format!("{command}\n").as_bytes())?;
        }
        Ok(if command.is_empty() { &self.repeat } else { command }.to_owned())
    }
}

impl Stop<'_> {
    fn announcement(&self, reason: Reason) -> String {
        let heading = |cause: String| format!("{cause}{}\n{}", self.describe_frame(0), self.current_line());
        match reason {
            Reason::Entry | Reason::Pause => heading("Stopped at ".into()),
            Reason::Step => heading(String::new()),
            Reason::Instruction => self.current_line() + &self.next_instruction(),
            Reason::Returned(value) => {
                heading(format!("Returned {} to ", show::value(&self.vm, &value, FULL)))
            }
            Reason::Breakpoint(number) => heading(format!("Breakpoint {number}, ")),
            Reason::Error(fault) => heading(format!("Run-time error: {}\n", fault.message())),
        }
    }

    fn execute(&mut self, command: &str) -> Result<Reply> {
        let (word, rest) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
        let (rest, depth) = (rest.trim(), self.vm.calls().len() - self.frame);
        let resume = |resume| Ok(Reply::Resume(resume));
        Ok(Reply::Text(match word {
            "" => String::new(),
            "continue" | "c" | "run" => return resume(Resume::Continue),
            "step" | "s" => return resume(Resume::StepInto),
            "next" | "n" => return resume(Resume::StepOver(depth)),
            "stepi" | "si" => return resume(Resume::Instruction),
            "finish" | "fin" if depth == 1 => return Err(fault!("the top level has no caller")),
            "finish" | "fin" => return resume(Resume::Finish(depth)),
            "quit" | "q" => return Ok(Reply::Quit),
            "break" | "b" | "breakpoints" if rest.is_empty() => self.list_breakpoints(),
            "break" | "b" => self.add_breakpoint(rest)?,
            "delete" | "d" => self.delete_breakpoints(rest)?,
            "print" | "p" if rest.is_empty() => return Err(fault!("`print` needs an expression")),
            "print" | "p" => {
                let value = self.session.evaluate(&mut self.vm, Some(self.frame), rest)?;
                show::value(&self.vm, &value, FULL) + "\n"
            }
            "backtrace" | "bt" | "where" => self.backtrace(),
            "frame" | "f" if rest.is_empty() => self.select(Some(self.frame))?,
            "frame" | "f" => self.select(rest.parse().ok())?,
            "up" => self.select(Some(self.frame + 1))?,
            "down" => self.select(self.frame.checked_sub(1))?,
            "locals" | "args" => self.variables(self.call(self.frame).0)?,
            "globals" => self.variables(zengl_bytecode::FunctionId::TOP_LEVEL)?,
            "registers" | "r" => self.registers(),
            "list" | "l" => self.list(rest)?,
            "info" | "i"
                if matches!(rest, "break" | "b" | "breakpoints" | "locals" | "args" | "registers" | "r") =>
            {
                return self.execute(rest);
            }
            "help" | "h" => HELP.to_owned(),
            _ => return Err(fault!("there is no command `{command}`; `help` lists them")),
        }))
    }
}
