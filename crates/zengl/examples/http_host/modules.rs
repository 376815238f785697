//! The modules `request` and `response`. All threads share them, so they find their request in the VM's data.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::rc::Rc;

use tiny_http::{Header, Request, Response, ResponseBox};
use zengl::{Bytes, Context, SharedModule};

const MAX_BODY_BYTES: usize = 4 << 20;
const MAX_HEADERS: usize = 100;
const MAX_HEADER_BYTES: usize = 8 << 10;

pub struct Asked {
    method: String,
    path: String,
    query: String,
    headers: Vec<Header>,
    body: Vec<u8>,
}

impl Asked {
    pub fn new(request: &Request, body: Vec<u8>) -> Self {
        let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
        let (method, headers) = (request.method().to_string(), request.headers().to_vec());
        Self { method, path: path.into(), query: query.into(), headers, body }
    }

    fn parameter(&self, name: &str) -> Option<String> {
        form_urlencoded::parse(self.query.as_bytes())
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into())
    }

    fn header(&self, name: &str) -> Option<String> {
        let found =
            self.headers.iter().find(|header| header.field.as_str().as_str().eq_ignore_ascii_case(name));
        found.map(|header| header.value.to_string())
    }
}

#[derive(Default)]
pub struct Reply {
    status: Cell<Option<u16>>,
    headers: RefCell<Vec<Header>>,
}

impl Reply {
    fn set_status(&self, status: u16) -> Result<(), &'static str> {
        (200..600)
            .contains(&status)
            .then(|| self.status.set(Some(status)))
            .ok_or("a status is from 200 to 599")
    }

    fn add_header(&self, name: &str, value: &str) -> Result<(), &'static str> {
        if self.headers.borrow().len() == MAX_HEADERS || name.len() + value.len() > MAX_HEADER_BYTES {
            return Err("the headers are too large");
        }
        let is_name =
            !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let header =
            Header::from_bytes(name, value).ok().filter(|_| is_name && !value.contains(char::is_control));
        self.headers.borrow_mut().push(header.ok_or("a header is a name and one line of ASCII")?);
        Ok(())
    }

    pub fn finish(&self, body: &Body) -> ResponseBox {
        let response = Response::from_data(body.0.take()).with_status_code(self.status.get().unwrap_or(200));
        self.headers.take().into_iter().fold(response, Response::with_header).boxed()
    }
}

/// What the script prints. The VM's memory limit does not count it, so it has its own.
#[derive(Clone, Default)]
pub struct Body(Rc<RefCell<Vec<u8>>>);

impl Write for Body {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.borrow().len() + bytes.len() > MAX_BODY_BYTES {
            return Err(io::Error::other("the page is too large"));
        }
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn data<T: 'static>(vm: &Context) -> Rc<T> {
    vm.data().expect("it is set before the script runs")
}

pub fn request() -> SharedModule {
    SharedModule::new("request")
        .with(|module| module.summary("What the visitor has asked for."))
        .function_with_context("requestMethod", |vm: &mut Context| data::<Asked>(vm).method.clone())
        .doc("", "Such as `'GET'`.")
        .function_with_context("requestPath", |vm: &mut Context| data::<Asked>(vm).path.clone())
        .doc("", "The URL up to its `?`.")
        .function_with_context("requestQuery", |vm: &mut Context, name: &str| {
            data::<Asked>(vm).parameter(name)
        })
        .doc("name", "A parameter of the URL, decoded; or null.")
        .function_with_context("requestHeader", |vm: &mut Context, name: &str| data::<Asked>(vm).header(name))
        .doc("name", "A header, whatever the case of its name; or null.")
        .function_with_context("requestBody", |vm: &mut Context| Bytes(data::<Asked>(vm).body.clone()))
        .doc("", "The bytes that came with the request.")
}

pub fn response() -> SharedModule {
    SharedModule::new("response")
        .with(|module| module.summary("The answer, whose body is what the script prints."))
        .function_with_context("responseStatus", |vm: &mut Context, status: u16| {
            data::<Reply>(vm).set_status(status)
        })
        .doc("status", "Sets the status, which is otherwise 200.")
        .function_with_context("responseHeader", |vm: &mut Context, name: &str, value: &str| {
            data::<Reply>(vm).add_header(name, value)
        })
        .doc("name, value", "Adds a header.")
}
