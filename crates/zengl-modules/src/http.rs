//! The module `http`. A request runs on a thread of its own, since the library's waits cannot be interrupted.

use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use ureq::http::{HeaderMap, Request, StatusCode, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody, Error};
use zengl_vm::module::{Array, Context, Value};
use zengl_vm::{Module, Result, fault, module, module_functions};

use crate::options::{Options, record};
use crate::system::background::{self, Arrival, BACKLOG};
use crate::system::reason;

pub const MODULE: Module = module!(
    "http",
    "Requests over HTTP and HTTPS.

Certificates are checked against those that the system trusts, or that `SSL_CERT_FILE` names. `HTTPS_PROXY`, its kin and
`NO_PROXY` are obeyed. In the sandbox, a request is an error.",
    [FUNCTIONS]
);

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

module_functions! {
    extra_arguments: Refused;

    /// Sends a request, follows up to ten redirects, and gives a map of `status`, `headers` and `body`. A status such as 404
    /// is a result; no complete answer is an error. The names of the headers are in lower case, and repeated ones are
    /// joined by `', '`, or for `set-cookie` by a line end. A body that came as gzip is unpacked.
    ///
    /// | option | means |
    /// |---|---|
    /// | `method` | `'GET'`, or with a body `'POST'`, unless given |
    /// | `headers` | a map of names to values |
    /// | `body` | a string |
    /// | `timeout` | the seconds that all of it may take; 60 unless given |
    /// ```zengl
    /// fun latest(url) return jsonDecode(httpRequest(url)['body'])['version']; endfun
    /// tryCall('latest', &problem, 'example.org/release.json');
    /// print problem; // httpRequest: `example.org/release.json` must start with http:// or https://
    /// ```
    "httpRequest" [Reads] => fn(cx, url: &[u8], options: Option<Value>) -> Result<Array> {
        cx.require_system_access().and(crate::check_quotable(cx, url))?;
        let options = Options::new(cx, options, &["method", "headers", "body", "timeout"])?;
        let (request, timeout) = (prepare(cx, url, options)?, options.duration("timeout")?.unwrap_or(DEFAULT_TIMEOUT));
        let (agent, (sender, receiver)) = (cx.state::<Client>().0.clone(), sync_channel(BACKLOG));
        // The thread must not outlast the script's time by much, nor give up before it.
        let patience = cx.limits().timeout.map_or(timeout, |limit| limit.min(timeout)) + Duration::from_secs(1);
        cx.flush()?;
        background::spawn(move || {
            let outcome = match request.into_parts() {
                (head, Some(body)) => exchange(&agent, Request::from_parts(head, body), patience, &sender),
                (head, None) => exchange(&agent, Request::from_parts(head, ()), patience, &sender),
            };
            _ = sender.send(Part::End(outcome));
        })?;
        let (deadline, mut head, mut body) = (Instant::now() + timeout, None, Vec::new());
        let problem = loop {
            match background::receive(cx, &receiver, Some(deadline))? {
                Arrival::Message(Part::Head(status, headers)) => head = Some((status, headers)),
                Arrival::Message(Part::Body(piece)) => cx.append(&mut body, &piece)?,
                Arrival::Message(Part::End(Ok(()))) if let Some((status, headers)) = &head => {
                    return response(cx, *status, headers, body);
                }
                Arrival::Message(Part::End(Err(Error::Io(error)))) => break reason(&error),
                Arrival::Message(Part::End(Err(error))) => break error.to_string(),
                Arrival::Message(Part::End(Ok(()))) | Arrival::End => break "there was no answer".into(),
                Arrival::Overdue => break format!("it timed out after {} s (the option `timeout`)", timeout.as_secs_f64()),
            }
        };
        Err(fault!("the request to `{}` failed: {problem}", without_password(url)))
    }
}

/// Keeps connections open between a VM's requests.
struct Client(Agent);

impl Default for Client {
    #[allow(
        deprecated,
        reason = "the provider with post-quantum key exchange is several times the size, and slow to build"
    )]
    fn default() -> Self {
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .allow_non_standard_methods(true)
            .user_agent(concat!("zengl/", env!("CARGO_PKG_VERSION")))
            .tls_config(tls.build());
        Self(config.build().new_agent())
    }
}

enum Part {
    Head(StatusCode, HeaderMap),
    Body(Vec<u8>),
    End(Result<(), Error>),
}

fn prepare<'v>(cx: &mut Context<'v>, url: &[u8], options: Options<'v>) -> Result<Request<Option<Vec<u8>>>> {
    let scheme = url.split_once_str("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    if !matches!(scheme.as_deref(), Some(b"http" | b"https")) {
        return Err(fault!("`{}` must start with http:// or https://", without_password(url)));
    }
    let body: Option<&[u8]> = options.get("body")?;
    cx.check_memory(body.map_or(0, <[u8]>::len))?;
    let method: &[u8] = options.get("method")?.unwrap_or(if body.is_some() { b"POST" } else { b"GET" });
    let mut request = Request::builder().method(&*method.to_ascii_uppercase()).uri(url);
    for (name, value) in options.get::<Array>("headers")?.into_iter().flat_map(Array::entries) {
        let problem =
            |cx: &Context<'v>, what| Err(fault!("the header {} has a bad {what}", crate::brief(cx, name)?));
        let Some(Ok(checked)) = name.as_str().map(|name| header::HeaderName::from_bytes(name.bytes())) else {
            return problem(cx, "name");
        };
        match header::HeaderValue::from_bytes(cx.to_text(value)?.bytes()) {
            Ok(text) if !value.read()?.is_null() => request = request.header(checked, text),
            _ => return problem(cx, "value"),
        }
    }
    request
        .body(body.map(<[u8]>::to_vec))
        .map_err(|error| fault!("cannot ask for `{}`: {error}", without_password(url)))
}

fn exchange(
    agent: &Agent,
    request: Request<impl AsSendBody>,
    patience: Duration,
    sender: &SyncSender<Part>,
) -> Result<(), Error> {
    let (head, body) =
        agent.run(agent.configure_request(request).timeout_global(Some(patience)).build())?.into_parts();
    _ = sender.send(Part::Head(head.status, head.headers));
    Ok(background::relay(body.into_reader(), |piece| sender.send(Part::Body(piece)).is_ok())?)
}

fn response<'v>(
    cx: &mut Context<'v>,
    status: StatusCode,
    headers: &HeaderMap,
    body: Vec<u8>,
) -> Result<Array<'v>> {
    let mut by_name = cx.new_map(headers.keys_len())?;
    for name in headers.keys() {
        let joined = bstr::join(if name == header::SET_COOKIE { "\n" } else { ", " }, headers.get_all(name));
        let (name, value) = (cx.new_string(name.as_ref())?, cx.new_string(&joined)?);
        by_name.set_key(cx, name, value)?;
    }
    let (status, body) = (Value::int(status.as_u16().into()), cx.take_string(body)?);
    record(cx, &[("status", status), ("headers", by_name.finish().into()), ("body", body.into())])
}

/// Messages end up in logs.
fn without_password(url: &[u8]) -> String {
    let url = url.to_str_lossy();
    let start = url.find("://").map_or(0, |at| at + 3);
    let authority = url[start..].split(['/', '?', '#']).next().unwrap_or_default();
    authority
        .rfind('@')
        .map_or_else(|| url.to_string(), |at| [&url[..start], &url[start + at + 1..]].concat())
}
