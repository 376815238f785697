//! A web server whose pages are a script: `cargo run --release --example http_host [PORT]`.
//!
//! The script is compiled once, and its threads share it. Each request gets a new VM in the sandbox, with limits, and what
//! that prints is the body of the answer.

mod modules;

use std::error::Error;
use std::io::Read;
use std::net::Ipv4Addr;
use std::time::Duration;

use modules::{Asked, Body, Reply};
use tiny_http::{Request, Response, ResponseBox, Server};
use zengl::{Compiler, ErrorKind, Limits, Program, SharedModule, Vm};

const THREADS: usize = 4;
const MAX_REQUEST_BYTES: usize = 1 << 20;

struct Site {
    program: Program,
    modules: [SharedModule; 2],
}

impl Site {
    fn new(script: &str) -> zengl::Result<Self> {
        let modules = [modules::request(), modules::response()];
        let program = Compiler::new().module(&modules[0]).module(&modules[1]).compile("site.zl", script)?;
        Ok(Self { program, modules })
    }

    /// Answers requests until the server is unblocked.
    fn serve(&self, server: &Server) {
        for mut request in server.incoming_requests() {
            let response = self.answer(&mut request);
            if let Err(error) = request.respond(response) {
                eprintln!("cannot answer: {error}");
            }
        }
    }

    fn answer(&self, request: &mut Request) -> ResponseBox {
        let refusal = |status: u16, why: &str| Response::from_string(why).with_status_code(status).boxed();
        let mut body = Vec::new();
        match request.as_reader().take(MAX_REQUEST_BYTES as u64 + 1).read_to_end(&mut body) {
            Ok(..=MAX_REQUEST_BYTES) => {}
            Ok(_) => return refusal(413, "the request is too large\n"),
            Err(_) => return refusal(400, "the request is incomplete\n"),
        }
        self.run(Asked::new(request, body)).unwrap_or_else(|error| {
            // The details are for the log, not for the visitor.
            eprintln!("{}: {error}", request.url());
            refusal(if error.kind() == ErrorKind::Limit { 503 } else { 500 }, "the page has failed\n")
        })
    }

    fn run(&self, asked: Asked) -> zengl::Result<ResponseBox> {
        let (mut vm, body) = (Vm::new(&self.program)?, Body::default());
        self.modules.iter().for_each(|module| vm.add_module(module));
        vm.allow_only(["builtin", "json", "list", "math", "request", "response", "string"]);
        vm.set_limits(Limits {
            timeout: Some(Duration::from_secs(2)),
            max_memory: Some(16 << 20),
            ..Limits::default()
        });
        vm.set_output(body.clone());
        vm.set_data(asked);
        vm.set_data(Reply::default());
        vm.run()?;
        Ok(modules::data::<Reply>(&vm.context()).finish(&body))
    }
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let port = std::env::args()
        .nth(1)
        .map_or(Ok(8080), |port| port.parse())
        .map_err(|_| "the port must be a number")?;
    let (site, server) = (Site::new(include_str!("site.zl"))?, Server::http((Ipv4Addr::LOCALHOST, port))?);
    println!("try http://{}/hello?name=you", server.server_addr());
    std::thread::scope(|scope| (0..THREADS).for_each(|_| _ = scope.spawn(|| site.serve(&server))));
    Ok(())
}

#[cfg(test)]
mod tests;
