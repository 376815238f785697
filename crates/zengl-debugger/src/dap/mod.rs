//! `zengl dap`: the debugger for editors, over the Debug Adapter Protocol.
//!
//! One conversation runs one script. `launch` compiles it; only then is `initialized` sent, so breakpoints
//! always have code to be checked against; `configurationDone` starts it.

mod breaking;
mod connection;
mod looking;

use std::cell::Cell;
use std::io::Cursor;
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc::{RecvTimeoutError, TryRecvError};
use std::time::Duration;

use connection::{Connection, Request, Stream};
use serde_json::{Value as Json, json};
use zengl_vm::module::Caller;
use zengl_vm::{Fault, FaultKind, Result, Vm};

use crate::Script;
use crate::engine::{Engine, FrontEnd, Reason, Resume, Session};

const THREAD: u32 = 1;

/// Compiles the script at a path, and makes a VM for it with these arguments; or says what is wrong.
pub type Launch<'a> = &'a dyn Fn(&Path, Vec<String>) -> Result<(Script, Box<Vm>), String>;

/// Runs the script that a VM has loaded.
pub type Run<'a> = &'a dyn Fn(&mut Vm) -> Result<()>;

/// Serves one client on the standard streams, until it disconnects or the script is interrupted.
pub fn serve(launch: Launch, run: Run) {
    let client = Client {
        connection: Rc::new(Connection::open()),
        has_left: Rc::default(),
        first_line: 1,
        first_column: 1,
    };
    client.converse(launch, run);
}

#[derive(Clone)]
struct Client {
    connection: Rc<Connection>,
    has_left: Rc<Cell<bool>>,
    /// What the client calls the first line and the first column.
    first_line: u32,
    first_column: u32,
}

impl Client {
    fn converse(mut self, launch: Launch, run: Run) {
        let mut launched: Option<(Session, Box<Vm>, Resume)> = None;
        while let Some(request) = self.next_request() {
            let arguments = &request.arguments;
            match (&*request.command, &mut launched) {
                ("initialize", _) => {
                    self.first_line = (arguments["linesStartAt1"] != false).into();
                    self.first_column = (arguments["columnsStartAt1"] != false).into();
                    self.connection.respond(&request, Ok(capabilities()));
                }
                ("launch", _) => {
                    let outcome = self.launch(launch, arguments).map(|ready| launched = Some(ready));
                    self.connection.respond(&request, outcome.map(|()| Json::Null));
                    if launched.is_some() {
                        self.connection.event("initialized", Json::Null);
                    }
                }
                ("configurationDone", Some(_)) => {
                    self.connection.respond(&request, Ok(Json::Null));
                    launched
                        .take()
                        .into_iter()
                        .for_each(|(session, vm, resume)| self.run(session, vm, resume, run));
                }
                (_, launched) => {
                    _ = self.serve_at_any_time(&request, launched.as_mut().map(|(session, ..)| session))
                }
            }
        }
    }

    fn next_request(&self) -> Option<Request> {
        let request = (!self.has_left.get()).then(|| self.connection.requests.recv().ok()).flatten();
        self.has_left.set(request.is_none());
        request
    }

    /// A signal must get through while the script waits for its user.
    fn next_request_at_stop(&self, vm: &Vm) -> Result<Request> {
        loop {
            match self.connection.requests.recv_timeout(Duration::from_millis(50)) {
                Ok(request) => return Ok(request),
                Err(RecvTimeoutError::Timeout) => match vm.poll() {
                    Err(stop) if stop.kind() == FaultKind::Interrupted => return Err(stop),
                    _ => {}
                },
                Err(RecvTimeoutError::Disconnected) => return Err(Fault::exit(0)),
            }
        }
    }

    fn launch(&self, launch: Launch, arguments: &Json) -> Result<(Session, Box<Vm>, Resume), String> {
        if let Some(folder) = arguments["cwd"].as_str() {
            std::env::set_current_dir(folder)
                .map_err(|error| format!("cannot change to `{folder}`: {error}"))?;
        }
        let program = arguments["program"].as_str().ok_or("`program` must be the path of a script")?;
        let words = items(&arguments["args"]).filter_map(|word| Some(word.as_str()?.to_owned()));
        let (script, mut vm) = launch(Path::new(program), words.collect())?;
        let stream = |category| Box::new(Stream { connection: self.connection.clone(), category });
        vm.set_output(stream("stdout"));
        vm.set_errors(stream("stderr"));
        vm.set_immediate_output(true);
        vm.set_input(Box::new(Cursor::new(arguments["input"].as_str().unwrap_or_default().to_owned())));
        Ok((
            Session::new(script),
            vm,
            if arguments["stopOnEntry"] == true { Resume::Start } else { Resume::Continue },
        ))
    }

    fn run(&self, session: Session, mut vm: Box<Vm>, resume: Resume, run: Run) {
        let code = session.script.code.clone();
        vm.set_observer(Box::new(Engine::new(session, self.clone(), resume)));
        let status = match vm.load(code).and_then(|()| run(&mut vm)).map_err(|fault| (fault.kind(), fault)) {
            Ok(()) => 0,
            Err((FaultKind::Exit(status), _)) => status,
            Err((kind, fault)) => {
                self.has_left.set(self.has_left.get() || kind == FaultKind::Interrupted);
                self.connection.output("stderr", &format!("error: {fault}\n"));
                1
            }
        };
        self.connection.event("exited", json!({"exitCode": status}));
        self.connection.event("terminated", Json::Null);
    }

    /// Answers a request that needs no stopped program. The error ends a running one.
    fn serve_at_any_time(&self, request: &Request, session: Option<&mut Session>) -> Result<()> {
        let outcome = match (&*request.command, session) {
            ("disconnect" | "terminate", _) => {
                self.connection.respond(request, Ok(Json::Null));
                self.has_left.set(request.command == "disconnect");
                return Err(Fault::exit(0));
            }
            ("threads", _) => Ok(json!({"threads": [{"id": THREAD, "name": "script"}]})),
            ("setExceptionBreakpoints" | "pause", _) => Ok(Json::Null),
            ("setBreakpoints", Some(session)) => Ok(self.set_line_breakpoints(session, &request.arguments)),
            ("setFunctionBreakpoints", Some(session)) => {
                Ok(self.set_function_breakpoints(session, &request.arguments))
            }
            (command, _) => {
                Err(format!("`{command}` is not supported, or not while the script is in this state"))
            }
        };
        self.connection.respond(request, outcome);
        Ok(())
    }
}

impl FrontEnd for Client {
    fn stopped(&mut self, session: &mut Session, vm: &mut Caller, reason: Reason) -> Result<Resume> {
        let mut body = match reason {
            Reason::Entry => json!({"reason": "entry"}),
            Reason::Step | Reason::Instruction | Reason::Returned(_) => json!({"reason": "step"}),
            Reason::Breakpoint(number) => json!({"reason": "breakpoint", "hitBreakpointIds": [number]}),
            Reason::Pause => json!({"reason": "pause"}),
            Reason::Error(fault) => json!({"reason": "exception", "text": fault.message()}),
        };
        (body["threadId"], body["allThreadsStopped"]) = (json!(THREAD), json!(true));
        self.connection.event("stopped", body);
        let mut stop = looking::Stop::new(self, session, vm.reborrow());
        loop {
            let (request, depth) = (self.next_request_at_stop(&stop.vm)?, stop.vm.calls().len());
            let resume = match &*request.command {
                "next" | "stepIn" if request.arguments["granularity"] == "instruction" => Resume::Instruction,
                "continue" => Resume::Continue,
                "next" => Resume::StepOver(depth),
                "stepIn" => Resume::StepInto,
                "stepOut" => Resume::Finish(depth),
                _ => {
                    match stop.answer(&request) {
                        Some(outcome) => self
                            .connection
                            .respond(&request, outcome.map_err(|fault| fault.message().to_owned())),
                        None => self.serve_at_any_time(&request, Some(stop.session))?,
                    }
                    continue;
                }
            };
            self.connection.respond(&request, Ok(json!({"allThreadsContinued": true})));
            return Ok(resume);
        }
    }

    fn wants_pause(&mut self, session: &mut Session, _: &mut Caller) -> Result<bool> {
        match self.connection.requests.try_recv() {
            Ok(request) => {
                self.serve_at_any_time(&request, Some(session)).map(|()| request.command == "pause")
            }
            Err(TryRecvError::Empty) => Ok(false),
            Err(TryRecvError::Disconnected) => Err(Fault::exit(0)),
        }
    }
}

fn capabilities() -> Json {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsHitConditionalBreakpoints": true,
        "supportsFunctionBreakpoints": true,
        "supportsLogPoints": true,
        "supportsSteppingGranularity": true,
        "supportsTerminateRequest": true,
    })
}

fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}
