//! `zengl dap`: the debugger for editors, over the Debug Adapter Protocol.
//!
//! One conversation runs one script. `launch` compiles it; only then is `initialized` sent, so breakpoints
//! always have code to be checked against; `configurationDone` starts it.

mod breaking;
mod connection;
mod looking;
mod sleep;
mod stream;

use std::cell::Cell;
use std::io::Cursor;
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc::{RecvTimeoutError, TryRecvError};
use std::time::Duration;

use connection::{Connection, Request};
use serde_json::{Value as Json, json};
use sleep::DeferredSleep;
use stream::Stream;
use zengl_vm::module::Caller;
use zengl_vm::{Fault, FaultKind, Result, Vm};

use crate::Script;
use crate::engine::{Engine, FrontEnd, Reason, Resume, Session};

const THREAD: u32 = 1;

/// How long the adapter waits for a request before it looks for a signal.
const PATIENCE: Duration = Duration::from_millis(50);

/// Compiles the script at a path, and makes a VM for it with these arguments; or says what is wrong.
pub type Launch<'a> = &'a dyn Fn(&Path, Vec<String>) -> Result<(Script, Box<Vm>), String>;

/// Runs the script that a VM has loaded.
pub type Run<'a> = &'a dyn Fn(&mut Vm) -> Result<()>;

/// Serves one client on the standard streams, until it disconnects or the script is interrupted.
pub fn serve(launch: Launch, run: Run) {
    let client = Client {
        connection: Rc::new(Connection::open()),
        has_left: Rc::default(),
        sleep: Rc::default(),
        is_debugging: true,
        first_line: 1,
        first_column: 1,
    };
    client.converse(launch, run);
}

#[derive(Clone)]
struct Client {
    connection: Rc<Connection>,
    has_left: Rc<Cell<bool>>,
    sleep: Rc<DeferredSleep>,
    /// False after a launch with `noDebug`: the script then never stops.
    is_debugging: bool,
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
                    self.is_debugging = arguments["noDebug"] != true;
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
            match self.connection.requests.recv_timeout(PATIENCE) {
                Ok(request) => return Ok(request),
                Err(RecvTimeoutError::Timeout) => match vm.poll() {
                    Err(stop) if stop.kind() == FaultKind::Interrupted => {
                        self.has_left.set(true);
                        return Err(stop);
                    }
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
        let stream = |category| Box::new(Stream::new(self.connection.clone(), category));
        zengl_modules::set_clock(&mut vm, self.sleep.clone());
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
        drop(vm);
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
            ("setBreakpoints" | "setFunctionBreakpoints", _) if !self.is_debugging => {
                let refused = |_| json!({"verified": false, "message": "the script runs without debugging"});
                Ok(
                    json!({"breakpoints": items(&request.arguments["breakpoints"]).map(refused).collect::<Json>()}),
                )
            }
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
        if !self.is_debugging {
            return Ok(Resume::Continue);
        }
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

    fn wants_pause(&mut self, session: &mut Session, vm: &mut Caller) -> Result<bool> {
        loop {
            let left = self.sleep.left();
            let requests = &self.connection.requests;
            // Asking with a time-out would read the clock at every instruction.
            let request = match left.is_zero() {
                true => requests.try_recv().map_err(|error| error == TryRecvError::Disconnected),
                false => requests
                    .recv_timeout(left.min(PATIENCE))
                    .map_err(|error| error == RecvTimeoutError::Disconnected),
            };
            match request {
                Ok(request) => {
                    self.serve_at_any_time(&request, Some(session))?;
                    if request.command == "pause" && self.is_debugging {
                        return Ok(true);
                    }
                }
                Err(true) => return Err(Fault::exit(0)),
                Err(false) if left.is_zero() => return Ok(false),
                Err(false) => vm.poll()?,
            }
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
